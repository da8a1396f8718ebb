//! Rows that are measured in the real Claude Code.

use anyhow::Result;
use rig::PINNED;
use rig::tool::{Call, bash, edit, write};
use serde_json::json;

use super::chain::{Chain, added};
use super::serve::{Serve, expect, milliseconds};
use super::{Bench, Times};

/// Switches the port back and forth.
fn an_edit(index: usize) -> Call {
    let ports = ["3000", "8080"];
    edit("index.js", ports[index % 2], ports[(index + 1) % 2])
}

/// Prints an edit's cost and the baseline's, and gives the former.
fn against_baseline(
    bench: &Bench,
    version: &str,
    what: &str,
    call: fn(usize) -> Call,
) -> Result<Times> {
    let guard = Chain::plugin(version, &bench.plugin);
    let _peer = Serve::peer(bench, &guard.0)?;
    let [ours, baseline] =
        added(&Chain::empty(version), [&guard, &Chain::baseline(version)], bench.calls, call)?;
    baseline.print(&format!("{what}: the baseline"), None)?;
    ours.print(what, Some(("the baseline", &baseline)))?;
    Ok(ours)
}

fn shell_commands(bench: &Bench, guard: &Chain, place: &str, edit: &Times) -> Result<()> {
    for command in ["ls app.js", "echo line >> notes.txt", "sh script.sh", "git add app.js"] {
        let empty = Chain::empty(PINNED);
        for chain in [guard, &empty] {
            chain.0.write("script.sh", "echo line >> made.txt\n");
        }
        let [times] = added(&empty, [guard], bench.calls, |_| bash(command))?;
        times.print(&format!("`{command}`{place}"), Some(("an Edit", edit)))?;
    }
    Ok(())
}

pub fn calls(bench: &Bench) -> Result<()> {
    let edit = against_baseline(bench, PINNED, "Edit", an_edit)?;
    against_baseline(bench, PINNED, "Write", |index| {
        write("index.js", &format!("listen({index});\n"))
    })?;
    let guard = Chain::plugin(PINNED, &bench.plugin);
    let _peer = Serve::peer(bench, &guard.0)?;
    shell_commands(bench, &guard, "", &edit)
}

pub fn one_line(bench: &Bench) -> Result<()> {
    against_baseline(bench, "2.1.310", "Edit on 2.1.310", an_edit).map(drop)
}

pub fn crowded(bench: &Bench) -> Result<()> {
    let [quiet, crowded] = [(); 2].map(|()| Chain::plugin(PINNED, &bench.plugin));
    let _peer = Serve::peer(bench, &quiet.0)?;
    eprintln!("Ending 10,000 chats");
    let mut chat = Serve::start(bench, &crowded.0, "")?;
    for number in 0..10_000 {
        chat.chat = format!("ended{number}");
        chat.write(&format!("ended/{number}.js"), "ended();\n")?;
        chat.request(json!({ "end": { "reason": "other" } }))?;
    }
    drop(chat);
    let mut peers = Vec::new();
    for number in 0..50 {
        let mut peer = Serve::start(bench, &crowded.0, &format!("peer{number}"))?;
        for file in 0..200 {
            peer.write(&format!("peer{number}/{file}.js"), "peer();\n")?;
        }
        peers.push(peer);
    }
    let [one, fifty] = added(&Chain::empty(PINNED), [&quiet, &crowded], bench.calls, an_edit)?;
    one.print("Edit, one peer", None)?;
    let mut you = Serve::start(bench, &crowded.0, "you")?;
    let [first, rest] = [1, bench.calls].map(|count| {
        Times::of(count, |round| expect("done", you.write("yours.js", &round.to_string())?))
    });
    first?.print("Wire: a new child's first Write in that crowd", None)?;
    rest?.print("Wire: Write in that crowd", None)?;
    Times::of(bench.calls, |_| Ok(you.bash("git add app.js")?.1))?
        .print("Wire: `git add app.js` in that crowd", None)?;
    fifty.print("Edit, 50 peers, 10,000 claims, 10,000 ended chats", Some(("one peer", &one)))
}

pub fn large(bench: &Bench) -> Result<()> {
    let guard = Chain::plugin(PINNED, &bench.plugin);
    let world = &guard.0;
    eprintln!("Committing 100,000 files");
    for number in 0..100_000 {
        world.write(format!("lib/{}/{number}.js", number / 100), "lib();\n");
    }
    world.git(&["add", "."]);
    world.git(&["commit", "--quiet", "--message=Grow"]);
    let _peer = Serve::peer(bench, world)?;

    let [edit] = added(&Chain::empty(PINNED), [&guard], bench.calls, an_edit)?;
    edit.print("Edit, 100,000 files", None)?;
    shell_commands(bench, &guard, ", 100,000 files", &edit)?;

    let (mut you, rounds) = (Serve::start(bench, world, "you")?, bench.calls.min(20));
    let status = Times::of(rounds, |_| Ok(milliseconds(|| world.git(&["status", "--porcelain"]))))?;
    status.print("`git status`, 100,000 files", None)?;
    let against = Some(("`git status`", &status));
    Times::of(rounds, |_| expect("deny", you.bash("git add -A")?))?
        .print("Refusing `git add -A`", against)?;
    Times::of(rounds, |_| {
        expect("done", you.bash("sh script.sh")?)?;
        // A heartbeat is answered when no work is left.
        Ok(you.request(json!({ "beat": {} }))?.1)
    })?
    .print("Background work left after a script", against)?;
    Times::of(rounds, |_| {
        (0..20).try_for_each(|_| you.bash("sh script.sh").map(drop))?;
        Ok(you.request(json!({ "beat": {} }))?.1)
    })?
    .print("Background work left after 20 scripts in a row", against)
}
