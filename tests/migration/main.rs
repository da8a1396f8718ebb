//! An update from the first release. That release's real binary writes a ledger, and today's takes
//! over while one of the old chats is still open.
#![cfg(unix)]

mod interrupted;
mod released;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use story::{Chat, INDEX, Story};

/// Works with the released binary, and then puts today's in its place.
///
/// Returns the chat `old`, which stays open and still runs the released binary. The chat `done` has
/// been closed.
fn work_and_then_update(story: &Story) -> Chat<'_> {
    let todays_binary = story.switch_binary(released::BINARY.clone());
    let mut old = story.chat("old", "Refactor the login flow").with_own_process();
    let mut done = story.chat("done", "Fix the typos").with_own_process();
    old.guard("window 45");
    old.guard("ignore *.log");

    // A commit, after which the other chat works on the same file.
    old.edit("src/index.js", "one", "committed");
    assert!(!old.sh("git commit -qam Committed").failed);
    done.will("Proceed").edit("src/index.js", "ten", "later");

    // A file with the lines of both chats and of the person, and with a deleted line.
    old.edit("index.js", "one", "old");
    old.edit("index.js", "five\n", "");
    done.will("Proceed").edit("index.js", "three", "done");
    story.person("sed -i s/ten/person/ index.js");

    // A lost line and an undone deletion.
    done.edit("src/util.js", "two\n", "two\nlost\n");
    done.edit("src/util.js", "eight\n", "");
    story.person("git checkout -q src/util.js");

    old.write("logo.png", "\0picture");
    old.write("new.js", "new\n");
    old.beat();
    done.beat();
    done.exit();

    story.switch_binary(todays_binary);
    old
}

/// The chat `id` after a restart, which gives it today's binary.
fn restarted<'a>(story: &'a Story, id: &str) -> Chat<'a> {
    let mut chat = story.resume(&format!("{id}-again"), &format!("session-{id}"));
    chat.prompt("Go on");
    chat
}

fn old_ledger(story: &Story) -> PathBuf {
    story.ledger().with_file_name("v1")
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.append(&mut files_below(&path));
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

/// The line of `text` that holds `needle`.
#[track_caller]
fn line_with<'a>(text: &'a str, needle: &str) -> &'a str {
    let line = text.lines().find(|line| line.contains(needle));
    line.unwrap_or_else(|| panic!("no line holds {needle:?}:\n{text}"))
}

#[track_caller]
fn run_successfully(chat: &mut Chat, command: &str) {
    let outcome = chat.sh(command);
    assert!(outcome.refused.is_none() && !outcome.failed, "{outcome:?}");
    assert!(outcome.failures.is_empty(), "{outcome:?}");
}

#[test]
fn the_status_shows_the_settings_the_counts_and_the_open_chat() {
    let story = Story::default();
    let _old = work_and_then_update(&story);
    let status: Value =
        serde_json::from_str(&story.person("collision-guard status --json")).unwrap();
    assert_eq!(status["window_minutes"], 45);
    assert_eq!(status["ignore"], json!(["*.log"]));
    assert_eq!(status["counts"]["proceeded"], 2);
    let peers = status["peers"].as_array().unwrap();
    assert_eq!(peers.len(), 1);
    assert_eq!(peers[0]["name"], "Refactor the login flow");
    let files = peers[0]["files"].as_array().unwrap();
    assert!(files.iter().any(|file| file["path"] == "logo.png"), "{status}");
}

#[test]
fn every_line_keeps_its_author() {
    let story = Story::default();
    let _old = work_and_then_update(&story);
    let who = story.person("collision-guard who index.js");
    assert!(line_with(&who, "login flow").contains("line 1; 1 line deleted after line 4"), "{who}");
    assert!(line_with(&who, "typos").ends_with("line 3"), "{who}");
    assert!(!line_with(&who, "line 9").contains('"'), "{who}");

    let who = story.person("collision-guard who logo.png");
    assert!(who.contains("login flow"), "{who}");
    let who = story.person("collision-guard who src/index.js");
    assert!(who.contains("typos") && !who.contains("login flow"), "{who}");
}

#[test]
fn a_restarted_chat_commits_exactly_its_own_work() {
    let story = Story::default();
    work_and_then_update(&story).kill();
    let before = story.get("index.js");
    run_successfully(&mut restarted(&story, "old"), "collision-guard commit -m Mine");

    let committed = story.person("git show HEAD:index.js");
    assert_eq!(committed, INDEX.replace("one", "old").replace("five\n", ""));
    assert_eq!(story.person("git show --name-only --format="), "index.js\nlogo.png\nnew.js\n");
    assert_eq!(story.get("index.js"), before);
}

#[test]
fn a_restarted_chat_reverts_exactly_its_own_work() {
    let story = Story::default();
    let _old = work_and_then_update(&story);
    let mut done = restarted(&story, "done");
    run_successfully(&mut done, "collision-guard revert index.js src/index.js");
    let expected = INDEX.replace("one", "old").replace("five\n", "").replace("ten", "person");
    assert_eq!(story.get("index.js"), expected);
    assert_eq!(story.get("src/index.js"), INDEX.replace("one", "committed"));
}

#[test]
fn lost_work_is_still_listed_and_comes_back() {
    let story = Story::default();
    let _old = work_and_then_update(&story);
    let listed = story.person("collision-guard restore");
    assert!(listed.contains("src/util.js") && !listed.contains("index.js"), "{listed}");
    story.person("collision-guard restore src/util.js");
    assert_eq!(
        story.get("src/util.js"),
        INDEX.replace("two\n", "two\nlost\n").replace("eight\n", "")
    );
}

#[test]
fn the_work_of_a_chat_on_the_old_release_is_guarded() {
    let story = Story::default();
    let _old = work_and_then_update(&story);
    let mut new = story.chat("new", "Tidy up");
    for command in
        ["git checkout index.js", "git clean -fq logo.png", "git add new.js", "git reset HEAD~"]
    {
        let refusal = new.sh(command).refused.unwrap_or_default();
        assert!(refusal.contains("login flow"), "{}", story.transcript());
    }
    assert_eq!(new.will("Cancel").edit("index.js", "two", "new").asked.len(), 1);

    // All that the old chat did in this file is committed, so nothing of its own is at stake.
    run_successfully(&mut new, "git checkout src/index.js");
}

#[test]
fn a_chat_on_the_old_release_is_told_to_restart_and_writes_nothing_more() {
    let story = Story::default();
    let mut old = work_and_then_update(&story);
    story.person("collision-guard status");
    let root = old_ledger(&story).with_file_name("");
    let before = files_below(&root);

    story.pass(90);
    let edit = old.edit("index.js", "two", "unrecorded");
    assert!(edit.failures.concat().contains("restart this chat"), "{edit:?}");
    assert!(story.get("index.js").contains("unrecorded"));
    old.sh("echo more >> new.js");
    old.guard("off");
    old.exit();
    assert!(files_below(&root) == before, "{}", story.transcript());
}

#[test]
fn line_ends_that_git_converts_are_nobodys_change() {
    let story = Story::default();
    story.person("git config core.autocrlf true; rm index.js; git checkout -q index.js");
    let todays_binary = story.switch_binary(released::BINARY.clone());
    let mut first = story.chat("first", "Refactor the login flow");
    let mut second = story.chat("second", "Fix the typos");
    first.edit("index.js", "one", "first");
    second.will("Proceed").edit("index.js", "three", "second");
    first.exit();
    story.switch_binary(todays_binary);

    run_successfully(&mut restarted(&story, "first"), "collision-guard commit -m Mine");
    assert_eq!(story.person("git show HEAD:index.js"), INDEX.replace("one", "first"));
}

#[test]
fn a_scripts_change_whose_lines_were_not_known_is_still_guarded() {
    let story = Story::default();
    let todays_binary = story.switch_binary(released::BINARY.clone());
    let mut old = story.chat("old", "Refactor the login flow").with_own_process();
    story.person("sed -i s/ten/person/ index.js");
    // The guard cannot tell from this command which file it will change.
    old.sh("perl -e 'system qq(sed -i s/one/script/ in*)'");
    let log = fs::read_to_string(old_ledger(&story).join("log.jsonl")).unwrap();
    assert!(log.contains("\"whole\""), "{log}");
    story.switch_binary(todays_binary);

    let refusal = story.chat("new", "Tidy up").sh("git checkout index.js").refused;
    assert!(refusal.unwrap_or_default().contains("login flow"), "{}", story.transcript());
}

#[test]
fn what_a_call_under_way_has_written_is_guarded() {
    let story = Story::default();
    let todays_binary = story.switch_binary(released::BINARY.clone());
    let mut old = story.chat("old", "Refactor the login flow").with_own_process();
    old.sh_while("sed -i s/one/old/ index.js", || {
        story.switch_binary(todays_binary);
        story.person("collision-guard status");
    });

    let refusal = story.chat("new", "Tidy up").sh("git checkout index.js").refused;
    assert!(refusal.unwrap_or_default().contains("login flow"), "{}", story.transcript());
}

#[test]
fn a_binary_file_that_was_committed_since_is_no_longer_the_chats() {
    let story = Story::default();
    let _old = work_and_then_update(&story);
    story.person("git add logo.png; git commit -qm Logo; printf '\\0retouched' > logo.png");
    run_successfully(&mut story.chat("new", "Tidy up"), "git checkout logo.png");
}
