//! `cargo xtask bench`: what the plugin costs, beside the least that a plain mod can do.

mod chain;
mod host;
mod inside;
mod serve;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use xshell::Shell;

use crate::dist::{self, NAME};
use crate::platform::Platform;

/// The default is every row, with a release build.
#[derive(clap::Args)]
pub struct Args {
    /// Measure only these
    rows: Vec<Row>,
    /// How many times each call is timed
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    calls: u16,
    /// Build without optimising, to try the bench itself
    #[arg(long)]
    debug: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Row {
    /// An Edit, a Write and shell commands, against the baseline
    Calls,
    /// An Edit among 50 peers, 10,000 claims and 10,000 ended chats
    Crowded,
    /// Shell commands and `git add -A` in a checkout of 100,000 files
    Large,
    /// An Edit on a version that cannot hold a child
    OneLine,
    /// Request to reply over the binary's pipes, on usual and on large inputs
    Inside,
    /// The commands that a chat's shell runs
    Commands,
    /// The child's memory, and its processor time when idle
    Child,
}

/// What every row needs.
struct Bench {
    plugin: PathBuf,
    binary: PathBuf,
    calls: usize,
}

/// Prints a Markdown table, a line as soon as it is measured.
pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let out = tempfile::tempdir()?;
    let build =
        dist::Args { debug: args.debug, out: Some(out.path().into()), ..Default::default() };
    let plugin = dist::run(sh, &build)?.join(NAME);
    let platform = Platform::host()?;
    let binary = plugin.join("native").join(platform.name).join(platform.binary());
    let bench = Bench { plugin, binary, calls: args.calls.into() };

    line("What | Median | p95 | p99 | Ratio of medians")?;
    line("--- | ---: | ---: | ---: | ---")?;
    for row in
        Row::value_variants().iter().filter(|row| args.rows.is_empty() || args.rows.contains(row))
    {
        match row {
            Row::Calls => host::calls(&bench),
            Row::Crowded => host::crowded(&bench),
            Row::Large => host::large(&bench),
            Row::OneLine => host::one_line(&bench),
            Row::Inside => inside::requests(&bench),
            Row::Commands => inside::commands(&bench),
            Row::Child => inside::child(&bench),
        }?;
    }
    Ok(())
}

fn line(cells: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "| {cells} |")?)
}

/// Times in milliseconds, in rising order.
struct Times(Vec<f64>);

impl Times {
    fn new(mut milliseconds: Vec<f64>) -> Self {
        milliseconds.sort_by(f64::total_cmp);
        Self(milliseconds)
    }

    fn of(count: usize, mut measure: impl FnMut(usize) -> Result<f64>) -> Result<Self> {
        (0..count).map(&mut measure).collect::<Result<_>>().map(Self::new)
    }

    fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }

    fn median(&self) -> f64 {
        self.percentile(50)
    }

    fn print(&self, what: &str, against: Option<(&str, &Times)>) -> Result<()> {
        let [median, p95, p99] = [50, 95, 99].map(|percent| self.percentile(percent));
        let ratio = against.map(|(name, other)| format!("{:.2} × {name}", median / other.median()));
        line(&format!(
            "{what} | {median:.3} ms | {p95:.3} ms | {p99:.3} ms | {}",
            ratio.unwrap_or_default()
        ))
    }
}
