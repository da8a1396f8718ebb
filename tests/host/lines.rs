//! The three ways in which Claude Code alone loses a peer's lines, and Keep both.

use rig::INDEX_JS;
use rig::tool::{bash, read, write};

use crate::*;

/// The whole file, from a view that lacks the peer's line.
fn stale() -> String {
    INDEX_JS.replace("// logout", "logout();")
}

#[track_caller]
fn check_both_kept(world: &World, you: &mut Chat) {
    check_told(you, false, &["merged back"]);
    assert_eq!(world.read("index.js"), stale().replace("// login", "login();"));
}

#[test]
fn a_write_from_an_old_view_keeps_the_peers_lines() {
    let world = world();
    let mut you = world.headless("Add a logout route");
    you.call(read("index.js"));
    let _peer = peer(&world);
    you.call(logout());
    you.start(write("index.js", &stale()));
    check_both_kept(&world, &mut you);
}

fn check_merged_back(call: Call) {
    let world = world();
    let mut peer = peer(&world);
    let mut you = world.headless("Add a logout route");
    you.start(call);
    check_both_kept(&world, &mut you);

    peer.start(bash("true"));
    check_told(&mut peer, false, &["lines were merged back"]);
}

#[test]
fn a_write_of_a_file_never_read_keeps_the_peers_lines() {
    check_merged_back(write("index.js", &stale()));
}

#[test]
fn a_shell_command_that_rewrites_the_file_keeps_the_peers_lines() {
    check_merged_back(bash(&format!("cat > index.js <<'END'\n{}END", stale())));
}

#[test]
fn keep_both_is_offered_first_and_leaves_both_changes() {
    let world = world();
    let _peer = peer(&world);
    let mut you = world.chat("Add a logout route");
    you.start(write("index.js", &stale()));
    eprintln!("{}", you.see("1. Keep both"));
    you.choose("Keep both");
    check_both_kept(&world, &mut you);
}
