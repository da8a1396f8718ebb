//! The rows that compare kinds of call, and the plugin with other mods, in the real Claude Code.

use anyhow::Result;
use rig::PINNED;
use rig::tool::{Call, bash, edit, read, write};

use super::chain::{CallForRound, Chain, time_added};
use super::direct_chat::DirectChat;
use super::setup::{SHELL_COMMANDS, Setup};
use super::table::{print_comparison, print_times};

/// An Edit, a Write, a Read and shell commands, in a small checkout with one peer.
pub fn usual_calls(setup: &Setup) -> Result<()> {
    let guard = Chain::with_plugin(PINNED, &setup.plugin)?;
    let _peer = DirectChat::start_peer(setup, &guard.world)?;
    let (baseline, round_trip) = (Chain::with_baseline(PINNED)?, Chain::with_round_trip(PINNED)?);

    let chains = [&guard, &baseline, &round_trip];
    let calls: [CallForRound; 2] = [&edit_for_round, &write_for_round];
    let times = time_added(&Chain::empty(PINNED)?, chains, setup.calls, &calls)?;
    for (what, [guard, baseline, round_trip]) in ["Edit", "Write"].iter().zip(&times) {
        print_times(&format!("{what}: the baseline"), baseline)?;
        print_times(&format!("{what}: a round trip to `cat`"), round_trip)?;
        print_comparison(what, guard, "the baseline", baseline)?;
        print_comparison(what, guard, "the round trip", round_trip)?;
    }
    compare_other_calls_with_edit(setup, &guard, "")
}

/// An Edit on a version of Claude Code that has to start the binary for each request.
pub fn process_per_request(setup: &Setup) -> Result<()> {
    const VERSION: &str = "2.1.310";
    let guard = Chain::with_plugin(VERSION, &setup.plugin)?;
    let _peer = DirectChat::start_peer(setup, &guard.world)?;
    let chains = [&guard, &Chain::with_baseline(VERSION)?];
    let times = time_added(&Chain::empty(VERSION)?, chains, setup.calls, &[&edit_for_round])?;
    let [guard, baseline] = &times[0];
    print_comparison(&format!("Edit on {VERSION}"), guard, "the baseline", baseline)
}

/// Prints a row for a Read and for each shell command, with `label_suffix` after its name.
pub fn compare_other_calls_with_edit(
    setup: &Setup,
    guard: &Chain,
    label_suffix: &str,
) -> Result<()> {
    let empty = Chain::empty(PINNED)?;
    for chain in [guard, &empty] {
        chain.world.write("script.sh", "echo line >> made.txt\n");
    }
    // Claude Code does not read a file again unless it has changed, as the Edits change this one.
    let read_for_round = |_| read("index.js");
    let commands = SHELL_COMMANDS.map(|command| move |_| bash(command));
    let mut calls: Vec<CallForRound> = vec![&edit_for_round, &read_for_round];
    calls.extend(commands.iter().map(|command| command as CallForRound));

    let times = time_added(&empty, [guard], setup.calls, &calls)?;
    let [edit_times] = &times[0];
    print_times(&format!("Edit{label_suffix}"), edit_times)?;
    let names = SHELL_COMMANDS.map(|command| format!("`{command}`"));
    for (name, [times]) in ["Read".to_owned()].iter().chain(&names).zip(&times[1..]) {
        print_comparison(&format!("{name}{label_suffix}"), times, "an Edit", edit_times)?;
    }
    Ok(())
}

/// Switches the port back and forth, so that each Edit finds the text that it replaces.
pub fn edit_for_round(round: usize) -> Call {
    if round.is_multiple_of(2) {
        edit("index.js", "3000", "8080")
    } else {
        edit("index.js", "8080", "3000")
    }
}

fn write_for_round(round: usize) -> Call {
    write("written.js", &format!("listen({round});\n"))
}
