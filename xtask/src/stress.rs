//! `cargo xtask stress`: runs the endurance tests in their long form.
//!
//! `cargo xtask test` runs the same tests, but only briefly.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo test --locked --release --test stress --test migration")
        .env("STRESS_LONG", "1")
        .run()?;
    cmd!(sh, "cargo test --locked --release --package lines --test lines properties")
        .env("PROPTEST_CASES", "5000")
        .run()?;
    // These are too slow for a build without optimisation, and have no short form.
    cmd!(sh, "cargo test --locked --release --test transcripts -- --ignored").run()?;
    Ok(())
}
