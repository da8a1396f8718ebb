//! `cargo xtask stress`: the endurance tests in their long form.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo test --locked --release --test stress").env("STRESS_LONG", "1").run()?)
}
