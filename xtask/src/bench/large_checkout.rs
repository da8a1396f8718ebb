//! Whether calls get slower in a checkout where git itself is slow, and how often git runs there.

use std::thread;
use std::time::Instant;

use anyhow::Result;
use rig::{PINNED, World};

use super::chain::Chain;
use super::direct_chat::DirectChat;
use super::in_claude::compare_other_calls_with_edit;
use super::setup::Setup;
use super::table::{print_comparison, print_figure, print_times};
use super::times::{Times, milliseconds_since};

const FILES: usize = 100_000;

/// Where git notes each of its runs, in the world's home.
const TRACE_FILE: &str = "git-trace";

pub fn measure(setup: &Setup) -> Result<()> {
    let guard = Chain::with_plugin(PINNED, &setup.plugin)?;
    let world = &guard.world;
    eprintln!("Committing {FILES} files");
    for number in 0..FILES {
        world.write(format!("lib/{}/{number}.js", number / 100), "lib();\n");
    }
    world.git(&["add", "."]);
    world.git(&["-c", "gc.auto=0", "commit", "--quiet", "--message=Grow"]);
    let _peer = DirectChat::start_peer(setup, world)?;

    compare_other_calls_with_edit(setup, &guard, ", 100,000 files")?;
    compare_git_work_with_status(setup, world)?;
    count_runs_of_status(setup, world, 1)?;
    count_runs_of_status(setup, world, 5)
}

/// Times the work for which the guard has to run git, beside a plain `git status`.
fn compare_git_work_with_status(setup: &Setup, world: &World) -> Result<()> {
    let mut you = DirectChat::start(setup, world, "you")?;
    let rounds = setup.slow_calls();
    let status = Times::collect(rounds, |_| {
        let start = Instant::now();
        world.git(&["status", "--porcelain"]);
        Ok(milliseconds_since(start))
    })?;
    print_times("`git status`, 100,000 files", &status)?;

    // The very same command again would be put to the person, so each has a comment of its own.
    let refusal = Times::collect(rounds, |round| {
        Ok(you.bash(&format!("git add -A # {round}"))?.expect_field("deny")?.milliseconds)
    })?;
    print_comparison("Refusing `git add -A`", &refusal, "`git status`", &status)?;

    let background = Times::collect(rounds, |_| {
        let start = Instant::now();
        you.script(|| {})?;
        Ok(milliseconds_since(start))
    })?;
    print_comparison("All background work for a script", &background, "`git status`", &status)
}

/// Has `chats` chats run scripts side by side, and counts the runs of `git status` for each script.
fn count_runs_of_status(setup: &Setup, world: &World, chats: usize) -> Result<()> {
    let trace = world.home().join(TRACE_FILE);
    world.write(&trace, "");
    world.git(&["config", "--global", "trace2.normalTarget", &trace.to_string_lossy()]);

    let run_scripts = |number: usize| -> Result<()> {
        let mut chat = DirectChat::start(setup, world, &format!("scripts{chats}-{number}"))?;
        (0..setup.slow_calls()).try_for_each(|_| chat.script(|| {}))
    };
    thread::scope(|threads| {
        let running: Vec<_> =
            (0..chats).map(|number| threads.spawn(move || run_scripts(number))).collect();
        running.into_iter().try_for_each(|chat| chat.join().expect("it does not panic"))
    })?;

    let runs = world.read(&trace).matches("cmd_name status").count();
    let for_each_script = runs as f64 / (chats * setup.slow_calls()) as f64;
    let what = format!("Runs of `git status` for a script, with {chats} chats at once");
    print_figure(&what, &format!("{for_each_script:.2}"))
}
