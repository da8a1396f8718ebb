//! Whether time and memory grow faster than the job. Each job is done at a usual size, and at ten
//! times that. The times include all background work.

use std::time::Instant;

use anyhow::Result;
use rig::{PINNED, World};
use serde_json::json;

use super::binary_alone::source_code;
use super::direct_chat::DirectChat;
use super::memory::print_memory;
use super::setup::Setup;
use super::table::{print_comparison, print_times};
use super::times::{Times, milliseconds_since};

/// Does a job of some size in a new world. Returns the chat that did most of it.
type Job = for<'a> fn(&Setup, &'a World, usize) -> Result<DirectChat<'a>>;

pub fn measure(setup: &Setup) -> Result<()> {
    compare_sizes(setup, "files that a script changes", 400, script_changes_files)?;
    compare_sizes(setup, "edits to one file by one chat", 200, one_chat_edits)?;
    compare_sizes(setup, "edits to one file by two chats in turn", 40, two_chats_edit)?;
    compare_sizes(setup, "open chats, with 20 writes each", 10, many_chats_write)
}

fn compare_sizes(setup: &Setup, what: &str, usual_size: usize, job: Job) -> Result<()> {
    let mut usual_time = None;
    for size in [usual_size, 10 * usual_size] {
        let world = World::new(PINNED);
        let start = Instant::now();
        let mut chat = job(setup, &world, size)?;
        chat.heartbeat()?;
        let time = Times::new(vec![milliseconds_since(start)]);

        let what = format!("{size} {what}");
        match &usual_time {
            None => print_times(&what, &time)?,
            Some(usual_time) => print_comparison(&what, &time, "a tenth as many", usual_time)?,
        }
        print_memory(&what, &chat)?;
        usual_time = Some(time);
    }
    Ok(())
}

fn script_changes_files<'a>(
    setup: &Setup,
    world: &'a World,
    files: usize,
) -> Result<DirectChat<'a>> {
    let mut you = DirectChat::start(setup, world, "you")?;
    let content = source_code(200, 0);
    you.script(|| {
        for file in 0..files {
            world.write(format!("src/{}/{file}.js", file / 50), &content);
        }
    })?;
    Ok(you)
}

fn one_chat_edits<'a>(setup: &Setup, world: &'a World, edits: usize) -> Result<DirectChat<'a>> {
    let mut you = DirectChat::start(setup, world, "you")?;
    commit_file_to_edit(world);
    (0..edits).try_for_each(|number| edit_line(&mut you, number))?;
    Ok(you)
}

fn two_chats_edit<'a>(setup: &Setup, world: &'a World, edits: usize) -> Result<DirectChat<'a>> {
    let mut you = DirectChat::start(setup, world, "you")?;
    let mut peer = DirectChat::start(setup, world, "peer")?;
    commit_file_to_edit(world);
    // Each edit is then weighed against the other chat's lines, and runs.
    let command = json!({ "args": "ask lines", "origin": "composer" });
    you.request(json!({ "command": command }))?.expect_field("text")?;
    for number in 0..edits {
        edit_line(if number.is_multiple_of(2) { &mut you } else { &mut peer }, 3 * number)?;
    }
    Ok(you)
}

fn commit_file_to_edit(world: &World) {
    world.write("edited.js", source_code(2_000, 0));
    world.git(&["add", "edited.js"]);
    world.git(&["commit", "--quiet", "--message=Add"]);
}

fn edit_line(chat: &mut DirectChat, line: usize) -> Result<()> {
    let (old, new) = (format!("value{line:08}"), format!("renamed{line}"));
    chat.edit("edited.js", &old, &new)?.expect_field("done")?;
    Ok(())
}

fn many_chats_write<'a>(setup: &Setup, world: &'a World, chats: usize) -> Result<DirectChat<'a>> {
    // One process plays all of them.
    let mut chat = DirectChat::start(setup, world, "")?;
    for number in 0..chats {
        chat.id = format!("chat{number}");
        for file in 0..20 {
            chat.write(&format!("src/{file}/{number}.js"), "written();\n")?;
        }
    }
    Ok(chat)
}
