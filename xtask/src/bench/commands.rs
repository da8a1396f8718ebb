//! The rows for the commands that a chat's shell runs.

use std::time::Instant;

use anyhow::Result;
use rig::{PINNED, World};

use super::binary_alone::{HUGE_FILE, USUAL_FILE, Workload, source_code};
use super::direct_chat::DirectChat;
use super::setup::Setup;
use super::table::print_times;
use super::times::{Times, milliseconds_since};

const MANY_FILES: Workload = Workload { name: "1,000 files", files: 1_000, lines_per_file: 200 };

/// `who`, `commit` and `restore`, as a chat's shell runs them.
pub fn measure(setup: &Setup) -> Result<()> {
    for workload in [USUAL_FILE, HUGE_FILE, MANY_FILES] {
        let world = World::new(PINNED);
        let mut you = DirectChat::start(setup, &world, "you")?;

        let mut who = Vec::new();
        let mut commit = Vec::new();
        let mut restore = Vec::new();
        for round in 0..setup.calls.min(5) {
            for file in 0..workload.files {
                you.write(&format!("{file}.js"), &source_code(workload.lines_per_file, round))?;
            }
            who.push(time_command(setup, &world, &["who", "0.js"]));
            commit.push(time_command(setup, &world, &["commit", "-m", "Change"]));

            // Make a change and lose it, so that `restore` has something to bring back.
            you.write("0.js", &source_code(workload.lines_per_file, 1_000 + round))?;
            world.git(&["restore", "0.js"]);
            restore.push(time_command(setup, &world, &["restore", "0.js"]));
        }
        print_times(&format!("`who`, {}", workload.name), &Times::new(who))?;
        print_times(&format!("`commit`, {}", workload.name), &Times::new(commit))?;
        print_times(&format!("`restore`, {}", workload.name), &Times::new(restore))?;
    }
    Ok(())
}

/// Runs `collision-guard` for the chat called "you", and returns how long it took.
fn time_command(setup: &Setup, world: &World, args: &[&str]) -> f64 {
    let start = Instant::now();
    World::run(world.command(&setup.binary).env("CLAUDE_CODE_SESSION_ID", "you").args(args));
    milliseconds_since(start)
}
