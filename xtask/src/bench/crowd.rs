//! Whether calls get slower when the ledger holds many chats and claims.

use anyhow::Result;
use rig::{PINNED, World};
use serde_json::json;

use super::chain::{Chain, time_added};
use super::direct_chat::DirectChat;
use super::in_claude::edit_for_round;
use super::memory::print_memory;
use super::setup::Setup;
use super::table::{print_comparison, print_times};
use super::times::Times;

const ENDED_CHATS: usize = 10_000;
const PEERS: usize = 50;
const FILES_OF_A_PEER: usize = 200;

pub fn measure(setup: &Setup) -> Result<()> {
    let quiet = Chain::with_plugin(PINNED, &setup.plugin)?;
    let _peer = DirectChat::start_peer(setup, &quiet.world)?;
    let crowded = Chain::with_plugin(PINNED, &setup.plugin)?;
    add_ended_chats(setup, &crowded.world)?;
    let _peers = start_many_peers(setup, &crowded.world)?;

    let chains = [&quiet, &crowded];
    let times = time_added(&Chain::empty(PINNED)?, chains, setup.calls, &[&edit_for_round])?;
    let [quiet_edit, crowded_edit] = &times[0];
    print_times("Edit, one peer", quiet_edit)?;
    let what = "Edit, 50 peers, 10,000 claims, 10,000 ended chats";
    print_comparison(what, crowded_edit, "one peer", quiet_edit)?;

    time_binary(setup, &quiet.world, "with one peer")?;
    time_binary(setup, &crowded.world, "in that crowd")
}

fn time_binary(setup: &Setup, world: &World, place: &str) -> Result<()> {
    let write = |chat: &mut DirectChat, round: usize| -> Result<f64> {
        Ok(chat.write("src/100/yours.js", &round.to_string())?.expect_field("done")?.milliseconds)
    };
    // The request is sent at once, so its time includes the start of the process.
    let first_writes = Times::collect(setup.calls, |round| {
        write(&mut DirectChat::start(setup, world, "you")?, round)
    })?;
    print_times(&format!("Wire: a new process's first Write, {place}"), &first_writes)?;

    let mut you = DirectChat::start(setup, world, "you")?;
    let later_writes = Times::collect(setup.calls, |round| write(&mut you, round))?;
    print_times(&format!("Wire: Write, {place}"), &later_writes)?;
    let git_add =
        Times::collect(setup.calls, |_| Ok(you.bash("git add src/100/yours.js")?.milliseconds))?;
    print_times(&format!("Wire: `git add` of one file, {place}"), &git_add)?;
    print_memory(&format!("The child {place}"), &you)
}

/// Leaves the records of chats that each wrote a file and ended.
fn add_ended_chats(setup: &Setup, world: &World) -> Result<()> {
    eprintln!("Ending {ENDED_CHATS} chats");
    // One process plays all of them.
    let mut chat = DirectChat::start(setup, world, "")?;
    for number in 0..ENDED_CHATS {
        chat.id = format!("ended{number}");
        chat.write(&format!("ended/{number}.js"), "ended();\n")?;
        chat.request(json!({ "end": { "reason": "other" } }))?;
    }
    Ok(())
}

/// Each of them has a file in every folder, so no claim can be ruled out by its folder alone.
fn start_many_peers<'a>(setup: &Setup, world: &'a World) -> Result<Vec<DirectChat<'a>>> {
    let mut peers = Vec::new();
    for number in 0..PEERS {
        let mut peer = DirectChat::start(setup, world, &format!("peer{number}"))?;
        for folder in 0..FILES_OF_A_PEER {
            peer.write(&format!("src/{folder}/peer{number}.js"), "peer();\n")?;
        }
        peers.push(peer);
    }
    Ok(peers)
}
