//! How long the question takes when it is about a file of nearly 5 MiB, the most that has lines.
//!
//! Each row is the time from sending the check of a call to reading the question.

use anyhow::Result;
use rig::{PINNED, World};

use super::direct_chat::DirectChat;
use super::memory::print_memory;
use super::setup::Setup;
use super::table::print_times;
use super::times::Times;

const FILE: &str = "large.js";
const FILE_BYTES: usize = 5_200_000;

/// What a committed file is filled with, and how often a peer has edited it.
struct Shape {
    name: &'static str,
    /// The text that comes at this place in the file.
    piece: fn(usize) -> String,
    peer_edits: usize,
}

const SHAPES: [Shape; 6] = [
    Shape { name: "source code", piece: source_line, peer_edits: 1 },
    Shape { name: "short lines", piece: |number| format!("{number}\n"), peer_edits: 1 },
    Shape {
        name: "repeated lines",
        piece: |number| format!("f({});\n", number % 7),
        peer_edits: 1,
    },
    Shape { name: "one long line", piece: |number| format!("f({number});"), peer_edits: 1 },
    Shape {
        name: "CRLF",
        piece: |number| source_line(number).replace('\n', "\r\n"),
        peer_edits: 1,
    },
    Shape { name: "200 earlier edits", piece: source_line, peer_edits: 200 },
];

fn source_line(number: usize) -> String {
    format!("const value{number:08} = compute(0000000);\n")
}

/// A file with the word `middle0` in its middle, and `last` at its end.
fn content(shape: &Shape) -> String {
    let mut text = String::new();
    let mut has_middle = false;
    for number in 0.. {
        text += &(shape.piece)(number);
        if text.len() >= FILE_BYTES {
            break;
        }
        if !has_middle && text.len() >= FILE_BYTES / 2 {
            text += "middle0";
            has_middle = true;
        }
    }
    text + "last"
}

pub fn questions(setup: &Setup) -> Result<()> {
    time_write_over_new_file(setup)?;
    for shape in &SHAPES {
        time_edits(setup, shape)?;
    }
    Ok(())
}

/// Every line of the file is the peer's, and every line is at stake.
fn time_write_over_new_file(setup: &Setup) -> Result<()> {
    let world = World::new(PINNED);
    let mut peer = DirectChat::start(setup, &world, "peer")?;
    let mut you = DirectChat::start(setup, &world, "you")?;
    peer.write(FILE, &content(&SHAPES[0]))?;
    peer.heartbeat()?;
    let times = Times::collect(setup.slow_calls(), |_| {
        Ok(you.write(FILE, "yours();\n")?.expect_field("ask")?.milliseconds)
    })?;
    print_times("The question: a Write over a new 5 MiB file", &times)?;
    print_memory("The child that asked", &you)
}

/// The peer has edited the middle of a committed file. One Edit is elsewhere, and one is there.
fn time_edits(setup: &Setup, shape: &Shape) -> Result<()> {
    let world = World::new(PINNED);
    world.write(FILE, content(shape));
    world.git(&["add", FILE]);
    world.git(&["commit", "-m", "Add a large file"]);

    let mut peer = DirectChat::start(setup, &world, "peer")?;
    let mut you = DirectChat::start(setup, &world, "you")?;
    let middle = |edits: usize| format!("middle{edits}");
    for edits in 0..shape.peer_edits {
        peer.edit(FILE, &middle(edits), &middle(edits + 1))?.expect_field("done")?;
        peer.heartbeat()?;
    }
    let peers_word = middle(shape.peer_edits);
    for (place, old) in [("elsewhere", "last"), ("of the peer's line", &peers_word)] {
        let times = Times::collect(setup.slow_calls(), |_| {
            Ok(you.edit(FILE, old, "yours")?.expect_field("ask")?.milliseconds)
        })?;
        print_times(&format!("The question: an Edit {place}, 5 MiB, {}", shape.name), &times)?;
    }
    print_memory("The child that asked", &you)
}
