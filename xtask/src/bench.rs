//! `cargo xtask bench`: measures what the plugin costs, and prints a Markdown table.
//!
//! There are two kinds of measurement. Those in [`in_claude`] time the plugin inside the real
//! Claude Code, which is the delay that a person meets. Those in [`binary_alone`] talk straight to
//! the binary, and show how much of that delay is its own. `docs/performance.md` has the results.

mod binary_alone;
mod chain;
mod commands;
mod crowd;
mod direct_chat;
mod growth;
mod in_claude;
mod in_codex;
mod large_checkout;
mod large_file;
mod memory;
mod setup;
mod table;
mod times;

use anyhow::Result;
use clap::ValueEnum;
use xshell::Shell;

use self::setup::Setup;
use crate::dist;
use crate::platform::{NAME, Platform};

/// The default is every row, with a release build.
#[derive(clap::Args)]
pub struct Args {
    /// Measure only these
    rows: Vec<Row>,
    /// How many times each call is timed
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    calls: u16,
    /// Build as for a release on this target, which must be this machine's
    #[arg(long, value_name = "TRIPLE", value_parser = Platform::parse)]
    target: Option<Platform>,
    /// Build without optimising, to try the bench itself
    #[arg(long)]
    debug: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Row {
    /// An Edit, a Write, a Read and shell commands, against the baseline
    Calls,
    /// An Edit among 50 peers, 10,000 claims and 10,000 ended chats
    Crowded,
    /// Shell commands and `git add -A` in a checkout of 100,000 files
    Large,
    /// An Edit on a version that cannot hold a child
    OneLine,
    /// A patch and shell commands in Codex, against hooks that do nothing
    Codex,
    /// Request to reply over the binary's pipes, on usual and on large inputs
    Inside,
    /// The question about a 5 MiB file, in several shapes
    LargeFile,
    /// The commands that a chat's shell runs
    Commands,
    /// The child's memory, and its processor time when idle
    Child,
    /// Time and memory at ten times the usual number of files, edits and chats
    Growth,
}

/// Prints each line of the table as soon as it is measured.
pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let out = tempfile::tempdir()?;
    let targets = args.target.into_iter().collect();
    let dist_args =
        dist::Args { targets, all: false, debug: args.debug, out: Some(out.path().into()) };
    let plugin = dist::run(sh, &dist_args)?.join(NAME);
    let binary = Platform::host()?.binary_in(&plugin);
    let setup = Setup { plugin, binary, calls: args.calls.into() };

    table::print_header()?;
    for row in Row::value_variants() {
        if args.rows.is_empty() || args.rows.contains(row) {
            measure(*row, &setup)?;
        }
    }
    Ok(())
}

fn measure(row: Row, setup: &Setup) -> Result<()> {
    match row {
        Row::Calls => in_claude::usual_calls(setup),
        Row::Crowded => crowd::measure(setup),
        Row::Large => large_checkout::measure(setup),
        Row::OneLine => in_claude::process_per_request(setup),
        Row::Codex => in_codex::usual_calls(setup),
        Row::Inside => binary_alone::requests(setup),
        Row::LargeFile => large_file::questions(setup),
        Row::Commands => commands::measure(setup),
        Row::Child => memory::idle_cost(setup),
        Row::Growth => growth::measure(setup),
    }
}
