//! The rows for the commands that a chat's shell runs.

use std::time::Instant;

use anyhow::{Result, ensure};
use rig::{PINNED, World};

use super::binary_alone::{HUGE_FILE, USUAL_FILE, source_code};
use super::direct_chat::DirectChat;
use super::setup::Setup;
use super::table::{print_comparison, print_times};
use super::times::{Times, milliseconds_since};

const MANY_FILES: usize = 1_000;

/// How many times each command is timed, at most.
const ROUNDS: usize = 5;

pub fn measure(setup: &Setup) -> Result<()> {
    on_one_file(setup)?;
    beside_git(setup, MANY_FILES, setup.calls.min(ROUNDS))?;
    beside_git(setup, 10 * MANY_FILES, 1)
}

/// `who`, `commit` and `restore`, as a chat's shell runs them.
fn on_one_file(setup: &Setup) -> Result<()> {
    for workload in [USUAL_FILE, HUGE_FILE] {
        let world = World::new(PINNED);
        let mut you = DirectChat::start(setup, &world, "you")?;

        let mut who = Vec::new();
        let mut commit = Vec::new();
        let mut restore = Vec::new();
        for round in 0..setup.calls.min(ROUNDS) {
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

/// The commands for one chat's changes in many files, beside what git takes for everybody's. Git
/// gets a checkout of its own, so that neither finds objects that the other has stored.
fn beside_git(setup: &Setup, files: usize, rounds: usize) -> Result<()> {
    let jobs: [Job; 4] = [
        Job { command: &["diff"], with_git: &[&["diff", "HEAD"]] },
        Job {
            command: &["commit", "-m", "Change"],
            with_git: &[&["add", "-A"], &["commit", "-m", "Change"]],
        },
        Job { command: &["restore", "--all"], with_git: &[&["stash", "pop"]] },
        Job { command: &["sync"], with_git: &[&["pull", "--rebase", "--autostash"]] },
    ];
    let mut times = vec![(Vec::new(), Vec::new()); jobs.len()];
    for _ in 0..rounds {
        let (guarded, plain) = (checkout_behind_upstream(files), checkout_behind_upstream(files));
        let mut you = DirectChat::start(setup, &guarded, "you")?;
        for (job, (own_times, gits_times)) in jobs.iter().zip(&mut times) {
            // The first changes are committed. The second are lost, and then synced under.
            if let Some(version) = ["diff", "restore"].iter().position(|it| *it == job.command[0]) {
                for file in 0..files {
                    you.write(&name_of(file), &content_of(file, version + 1, 0))?;
                    plain.write(name_of(file), content_of(file, version + 1, 0));
                }
            }
            if job.command[0] == "restore" {
                guarded.git(&["restore", "."]);
                plain.git(&["stash"]);
            }
            you.heartbeat()?;
            own_times.push(time_command(setup, &guarded, job.command));
            let start = Instant::now();
            for args in job.with_git {
                plain.git(args);
            }
            gits_times.push(milliseconds_since(start));
        }
        // How far git shortens an id depends on the other objects in the repository.
        for state in [["diff", "--full-index", "HEAD"], ["diff", "--full-index", "incoming"]] {
            ensure!(guarded.git(&state) == plain.git(&state), "the commands did not do git's job");
        }
    }
    for (job, (own_times, gits_times)) in jobs.iter().zip(times) {
        let what = format!("`{}`, {files} files", job.command[0]);
        print_comparison(&what, &Times::new(own_times), "git", &Times::new(gits_times))?;
    }
    Ok(())
}

/// A command of the guard, and the git commands that do the same.
struct Job {
    command: &'static [&'static str],
    with_git: &'static [&'static [&'static str]],
}

/// A checkout whose upstream has changed the last line of each file.
fn checkout_behind_upstream(files: usize) -> World {
    let world = World::new(PINNED);
    world.git(&["config", "gc.auto", "0"]);
    for last_line in [0, 1] {
        for file in 0..files {
            world.write(name_of(file), content_of(file, 0, last_line));
        }
        world.git(&["add", "-A"]);
        world.git(&["commit", "-qm", "Files"]);
    }
    world.git(&["branch", "incoming"]);
    world.git(&["reset", "-q", "--hard", "HEAD~"]);
    world.git(&["branch", "-qu", "incoming"]);
    world
}

fn name_of(file: usize) -> String {
    format!("folder{}/{file}.js", file % 20)
}

/// No two files are alike, since git would store those only once.
fn content_of(file: usize, first_line: usize, last_line: usize) -> String {
    let code = source_code(USUAL_FILE.lines_per_file, first_line);
    format!("{code}export const file{file} = {last_line};\n")
}

/// Runs `collision-guard` for the chat called "you", and returns how long it took.
fn time_command(setup: &Setup, world: &World, args: &[&str]) -> f64 {
    let start = Instant::now();
    World::run(world.command(&setup.binary).env("CLAUDE_CODE_SESSION_ID", "you").args(args));
    milliseconds_since(start)
}
