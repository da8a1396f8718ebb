//! `cargo xtask systems`: the code for the other two systems compiles and passes the lints.

use std::env::consts::OS;

use anyhow::Result;
use xshell::Shell;

use crate::cross;
use crate::platform::ALL;

/// No code depends on the processor, so one platform stands for each system. Nothing is linked.
pub fn run(sh: &Shell) -> Result<()> {
    let others: Vec<_> = ALL
        .into_iter()
        .filter(|platform| platform.name.ends_with("x64") && !platform.name.starts_with(OS))
        .collect();
    Ok(cross::cargo(sh, "clippy", &others)?.args(["--", "--deny=warnings"]).run()?)
}
