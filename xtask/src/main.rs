//! The project's chores, one module a verb.

mod bench;
mod cross;
mod demo;
mod dist;
mod emulate;
mod fuzz;
mod install;
mod platform;
mod stress;
mod systems;
mod test;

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
    /// Assemble the marketplace and install the plugin in Claude Code
    Install(dist::Args),
    /// Watch two chats collide in the real Claude Code, with no account
    Demo(demo::Args),
    /// Run the lints and all tests
    Test,
    /// Measure what the plugin adds to a call, in the real Claude Code
    Bench(bench::Args),
    /// Run the endurance tests in their long form
    Stress,
    /// Fuzz the parsers with cargo-fuzz
    Fuzz(fuzz::Args),
    /// Check that the code for the other systems compiles
    Systems,
    /// Run the transcripts against another platform's binary
    Emulate(emulate::Args),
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
        Verb::Install(args) => install::run(&sh, &args),
        Verb::Demo(args) => demo::run(&sh, &args),
        Verb::Test => test::run(&sh),
        Verb::Bench(args) => bench::run(&sh, &args),
        Verb::Stress => stress::run(&sh),
        Verb::Fuzz(args) => fuzz::run(&sh, &args),
        Verb::Systems => systems::run(&sh),
        Verb::Emulate(args) => emulate::run(&sh, &args),
    }
}
