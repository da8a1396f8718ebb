//! What a chat's `collision-guard serve` costs just by staying open. The figures come from `/proc`.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use rig::{PINNED, World};

use super::binary_alone::source_code;
use super::direct_chat::DirectChat;
use super::setup::Setup;
use super::table::print_figure;

/// How long the process is watched while it has nothing to do.
const IDLE_TIME: Duration = Duration::from_secs(5);

/// Measures a child that has done some usual work.
pub fn idle_cost(setup: &Setup) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return print_figure("The child", "measured on Linux only");
    }
    let world = World::new(PINNED);
    let _peer = DirectChat::start_peer(setup, &world)?;
    let mut you = DirectChat::start(setup, &world, "you")?;
    for round in 0..setup.calls {
        you.write(&format!("{}.js", round % 20), &source_code(200, round))?;
        you.bash("echo line >> notes.txt")?;
    }
    // Wait for the background work to end.
    you.heartbeat()?;

    let before = processor_milliseconds(you.pid())?;
    thread::sleep(IDLE_TIME);
    let used = processor_milliseconds(you.pid())? - before;
    print_figure(
        &format!("The child: processor time in {IDLE_TIME:?} idle"),
        &format!("{used:.3} ms"),
    )?;
    print_memory("The child", &you)
}

/// Prints how much memory the child of `chat` has resident, and the most that it has had.
pub fn print_memory(what: &str, chat: &DirectChat) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let status = fs::read_to_string(format!("/proc/{}/status", chat.pid()))?;
    let mebibytes = |field: &str| -> Result<f64> {
        let value = status.lines().find_map(|line| line.strip_prefix(field));
        let kibibytes = value.context("no such field")?.trim().trim_end_matches(" kB");
        Ok(kibibytes.parse::<f64>()? / 1024.0)
    };
    let (now, peak) = (mebibytes("VmRSS:")?, mebibytes("VmHWM:")?);
    print_figure(&format!("{what}: memory"), &format!("{now:.1} MiB at rest, {peak:.1} at most"))
}

/// The processor time that all the threads of a process have used so far.
fn processor_milliseconds(pid: u32) -> Result<f64> {
    let mut nanoseconds = 0.0;
    for thread in fs::read_dir(format!("/proc/{pid}/task"))? {
        let statistics = fs::read_to_string(thread?.path().join("schedstat"))?;
        let time_running = statistics.split(' ').next().unwrap_or_default();
        nanoseconds += time_running.parse::<f64>()?;
    }
    Ok(nanoseconds / 1e6)
}
