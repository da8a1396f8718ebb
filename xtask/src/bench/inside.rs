//! Rows that are measured on the binary alone. Times over the wire include both pipes.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use rig::{PINNED, World};
use serde_json::json;

use super::serve::{Serve, expect, milliseconds};
use super::{Bench, Times, line};

/// Inputs of the usual size and at the limit: a name, the lines of a file, and how many are changed.
const SIZES: [(&str, usize, usize); 3] =
    [("200 lines", 200, 1), ("a 5 MiB file", 130_000, 1), ("1,000 files", 200, 1_000)];

/// Lines of 40 bytes, which differ from one `version` to the next in the first line only.
fn source(lines: usize, version: usize) -> String {
    (0..lines)
        .map(|line| {
            format!("const value{line:08} = compute({:07});\n", if line == 0 { version } else { 0 })
        })
        .collect()
}

pub fn requests(bench: &Bench) -> Result<()> {
    let world = World::new(PINNED);
    let mut peer = Serve::peer(bench, &world)?;
    let mut you = Serve::start(bench, &world, "you")?;
    let (many, few) = (bench.calls, bench.calls.min(20));

    Times::of(many, |_| Ok(you.request(json!({ "beat": {} }))?.1))?
        .print("Wire: a heartbeat", None)?;
    for command in ["ls app.js", "echo line >> notes.txt", "sh script.sh", "git add app.js"] {
        Times::of(many, |_| Ok(you.bash(command)?.1))?
            .print(&format!("Wire: `{command}`"), None)?;
    }
    let heredoc = format!("cat > notes.txt <<'END'\n{}END", source(26_000, 0));
    Times::of(few, |_| expect("done", you.bash(&heredoc)?))?
        .print("Wire: a 1 MiB heredoc", None)?;

    for ((size, lines, _), count) in SIZES.into_iter().zip([many, few]) {
        Times::of(count, |round| {
            expect("done", you.write(&format!("yours{lines}.js"), &source(lines, round))?)
        })?
        .print(&format!("Wire: Write, {size}"), None)?;
        let theirs = format!("theirs{lines}.js");
        peer.write(&theirs, &source(lines, 0))?;
        Times::of(few, |_| expect("ask", you.write(&theirs, "yours();\n")?))?
            .print(&format!("Wire: the question, {size}"), None)?;
    }
    let guard = json!({ "command": { "args": "", "origin": "composer" } });
    Times::of(few, |_| expect("text", you.request(guard.clone())?))?
        .print("Wire: `/guard`", None)?;

    let start_up = |_| {
        let mut reply = Ok(0.0);
        let whole = milliseconds(|| {
            reply = Serve::start(bench, &world, "new").and_then(|mut new| Ok(new.bash("ls")?.1))
        });
        reply.map(|_| whole)
    };
    Times::of(few, start_up)?.print("Start, one request, end", None)
}

pub fn commands(bench: &Bench) -> Result<()> {
    for (size, lines, files) in SIZES {
        let world = World::new(PINNED);
        let mut you = Serve::start(bench, &world, "you")?;
        let run = |args: &[&str]| {
            milliseconds(|| {
                World::run(
                    world.command(&bench.binary).env("CLAUDE_CODE_SESSION_ID", "you").args(args),
                )
            })
        };
        let mut rounds = Vec::new();
        for round in 0..bench.calls.min(5) {
            for file in 0..files {
                you.write(&format!("{file}.js"), &source(lines, round))?;
            }
            let who = run(&["who", "0.js"]);
            let commit = run(&["commit", "-m", "Change"]);
            you.write("0.js", &source(lines, 1_000 + round))?;
            world.git(&["restore", "0.js"]);
            rounds.push([who, commit, run(&["restore", "0.js"])]);
        }
        for (index, verb) in ["who", "commit", "restore"].into_iter().enumerate() {
            Times::new(rounds.iter().map(|round| round[index]).collect())
                .print(&format!("`{verb}`, {size}"), None)?;
        }
    }
    Ok(())
}

pub fn child(bench: &Bench) -> Result<()> {
    const IDLE: Duration = Duration::from_secs(5);
    if !cfg!(target_os = "linux") {
        return line("The child: measured on Linux only | | | |");
    }
    let world = World::new(PINNED);
    let _peer = Serve::peer(bench, &world)?;
    let mut you = Serve::start(bench, &world, "you")?;
    for round in 0..bench.calls {
        you.write(&format!("{}.js", round % 20), &source(200, round))?;
        you.bash("echo line >> notes.txt")?;
    }
    you.request(json!({ "beat": {} }))?;

    let process = format!("/proc/{}", you.child.id());
    let busy = || -> Result<f64> {
        let mut nanoseconds = 0.0;
        for thread in fs::read_dir(format!("{process}/task"))? {
            let counts = fs::read_to_string(thread?.path().join("schedstat"))?;
            nanoseconds += counts.split(' ').next().unwrap_or_default().parse::<f64>()?;
        }
        Ok(nanoseconds / 1e6)
    };
    let before = busy()?;
    thread::sleep(IDLE);
    line(&format!(
        "The child: processor time in {IDLE:?} idle | {:.3} ms | | |",
        busy()? - before
    ))?;
    let status = fs::read_to_string(format!("{process}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    line(&format!("The child: most resident memory | {} | | |", peak.trim()))
}
