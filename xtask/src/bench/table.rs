//! Prints the bench's results as the rows of a Markdown table.

use std::io::{self, Write};

use anyhow::Result;

use super::times::Times;

pub fn print_header() -> Result<()> {
    print_row("What | Median | p95 | p99 | Ratio of medians")?;
    print_row("--- | ---: | ---: | ---: | ---")
}

pub fn print_times(what: &str, times: &Times) -> Result<()> {
    print_times_and_ratio(what, times, "")
}

/// Prints `times`, and how their median compares with that of `other`.
pub fn print_comparison(what: &str, times: &Times, other_name: &str, other: &Times) -> Result<()> {
    let ratio = format!("{:.2} × {other_name}", times.median() / other.median());
    print_times_and_ratio(what, times, &ratio)
}

fn print_times_and_ratio(what: &str, times: &Times, ratio: &str) -> Result<()> {
    let median = times.median();
    let p95 = times.percentile(95);
    let p99 = times.percentile(99);
    print_row(&format!("{what} | {median:.3} ms | {p95:.3} ms | {p99:.3} ms | {ratio}"))
}

/// Prints a result that is no time.
pub fn print_figure(what: &str, figure: &str) -> Result<()> {
    print_row(&format!("{what} | {figure} | | |"))
}

/// Prints cells that are already separated by `|`.
fn print_row(cells: &str) -> Result<()> {
    writeln!(io::stdout(), "| {cells} |")?;
    Ok(())
}
