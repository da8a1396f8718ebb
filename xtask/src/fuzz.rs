//! `cargo xtask fuzz`: the parsers under cargo-fuzz.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

const TARGETS: [&str; 5] = ["ledger", "wire", "git", "shell", "lines"];

/// The default is every target.
#[derive(clap::Args)]
pub struct Args {
    /// Fuzz only these
    #[arg(value_parser = TARGETS)]
    targets: Vec<String>,
    /// How long each runs
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    cmd!(sh, "cargo fuzz --version").run().context("install it with `cargo install cargo-fuzz`")?;
    let time = format!("-max_total_time={}", args.seconds);
    for target in TARGETS.iter().filter(|target| {
        args.targets.is_empty() || args.targets.iter().any(|wanted| wanted == *target)
    }) {
        let corpus = sh.create_dir(format!("fuzz/corpus/{target}"))?;
        for (at, seed) in sh
            .read_file("tests/differential/commands.txt")?
            .lines()
            .chain(sh.read_file("fuzz/seeds.txt")?.lines())
            .enumerate()
        {
            sh.write_file(corpus.join(format!("seed-{at}")), format!("{seed}\n"))?;
        }
        // The code has no `unsafe` for a sanitizer to watch, and without one stable Rust will do.
        cmd!(
            sh,
            "cargo fuzz run --sanitizer none --debug-assertions {target} -- {time} -timeout=10"
        )
        .run()?;
    }
    Ok(())
}
