//! `cargo xtask systems`: the code for the other two systems compiles and passes the lints.

use std::env::consts::OS;

use anyhow::Result;
use xshell::Shell;

use crate::cross;
use crate::platform::ALL;

/// No code depends on the processor, so arm64 stands for each system: on x64, the standard library
/// for Windows cannot be built from source without MinGW's tools.
pub fn run(sh: &Shell) -> Result<()> {
    let others: Vec<_> = ALL
        .into_iter()
        .filter(|platform| platform.name.ends_with("arm64") && !platform.name.starts_with(OS))
        .collect();
    Ok(cross::cargo(sh, "clippy", &others)?.args(["--", "--deny=warnings"]).run()?)
}
