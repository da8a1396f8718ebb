//! The rows that are measured on the binary alone, with no Claude Code.
//!
//! A row that starts with "Wire" is the time from sending a request to reading its reply, so it
//! includes both pipes.

use std::time::Instant;

use anyhow::Result;
use rig::{PINNED, World};
use serde_json::json;

use super::direct_chat::DirectChat;
use super::setup::{SHELL_COMMANDS, Setup};
use super::table::print_times;
use super::times::{Times, milliseconds_since};

/// How much a chat has changed.
pub struct Workload {
    pub name: &'static str,
    pub files: usize,
    pub lines_per_file: usize,
}

pub const USUAL_FILE: Workload = Workload { name: "200 lines", files: 1, lines_per_file: 200 };
pub const HUGE_FILE: Workload =
    Workload { name: "a 5 MiB file", files: 1, lines_per_file: 130_000 };

/// A file with lines of 40 bytes. Only the first line depends on `version`.
pub fn source_code(line_count: usize, version: usize) -> String {
    let mut text = String::new();
    for line in 0..line_count {
        let argument = if line == 0 { version } else { 0 };
        text += &format!("const value{line:08} = compute({argument:07});\n");
    }
    text
}

/// Each kind of request that the hooks module sends.
pub fn requests(setup: &Setup) -> Result<()> {
    let world = World::new(PINNED);
    let mut peer = DirectChat::start_peer(setup, &world)?;
    let mut you = DirectChat::start(setup, &world, "you")?;

    let times = Times::collect(setup.calls, |_| Ok(you.heartbeat()?.milliseconds))?;
    print_times("Wire: a heartbeat", &times)?;

    for command in SHELL_COMMANDS {
        let times = Times::collect(setup.calls, |_| Ok(you.bash(command)?.milliseconds))?;
        print_times(&format!("Wire: `{command}`"), &times)?;
    }

    let heredoc = format!("cat > notes.txt <<'END'\n{}END", source_code(26_000, 0));
    let times = Times::collect(setup.slow_calls(), |_| {
        Ok(you.bash(&heredoc)?.expect_field("done")?.milliseconds)
    })?;
    print_times("Wire: a 1 MiB heredoc", &times)?;

    time_writes(&mut you, &USUAL_FILE, setup.calls)?;
    time_questions(&mut you, &mut peer, &USUAL_FILE, setup.slow_calls())?;
    time_writes(&mut you, &HUGE_FILE, setup.slow_calls())?;

    let times = Times::collect(setup.slow_calls(), |_| {
        let slash_guard = json!({ "command": { "args": "", "origin": "composer" } });
        Ok(you.request(slash_guard)?.expect_field("text")?.milliseconds)
    })?;
    print_times("Wire: `/guard`", &times)?;

    let times = Times::collect(setup.slow_calls(), |_| {
        let start = Instant::now();
        let mut chat = DirectChat::start(setup, &world, "new")?;
        chat.bash("ls")?;
        drop(chat);
        Ok(milliseconds_since(start))
    })?;
    print_times("Start, one request, end", &times)
}

/// Times a Write to a file that no other chat has changed.
fn time_writes(you: &mut DirectChat, workload: &Workload, rounds: usize) -> Result<()> {
    let file = format!("yours{}.js", workload.lines_per_file);
    let times = Times::collect(rounds, |round| {
        let content = source_code(workload.lines_per_file, round);
        Ok(you.write(&file, &content)?.expect_field("done")?.milliseconds)
    })?;
    print_times(&format!("Wire: Write, {}", workload.name), &times)
}

/// Times a Write over a peer's file, which raises the question.
fn time_questions(
    you: &mut DirectChat,
    peer: &mut DirectChat,
    workload: &Workload,
    rounds: usize,
) -> Result<()> {
    let file = format!("theirs{}.js", workload.lines_per_file);
    peer.write(&file, &source_code(workload.lines_per_file, 0))?;
    let times = Times::collect(rounds, |_| {
        Ok(you.write(&file, "yours();\n")?.expect_field("ask")?.milliseconds)
    })?;
    print_times(&format!("Wire: the question, {}", workload.name), &times)
}
