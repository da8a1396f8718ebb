//! The project's chores, one module a verb.

mod dist;
mod platform;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use xshell::Shell;

/// Builds, installs and tests Collision Guard.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Verb {
    /// Assemble the marketplace that holds the plugin
    Dist(dist::Args),
}

fn main() -> ExitCode {
    match run(Verb::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(verb: Verb) -> anyhow::Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask lies in the project")?,
    );
    match verb {
        Verb::Dist(args) => dist::run(&sh, &args).map(drop),
    }
}
