//! The three ways in which Claude Code alone loses a peer's lines, and Keep both.

use rig::INDEX_JS;
use rig::tool::{bash, named, read, write};
use serde_json::json;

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

#[test]
fn lines_that_a_script_reset_are_reported_and_restored() {
    let world = world();
    world.write("../tidy.sh", "git reset -q --hard");
    let mut you = world.chat(PEER);
    runs_silently(&mut you, login());
    let mut other = world.headless("Tidy up");
    other.call(bash("sh ../tidy.sh"));
    // A verb of the guard's waits for its chat's bookkeeping.
    other.call(bash("collision-guard commit -m Nothing"));
    assert_eq!(world.read("index.js"), INDEX_JS);

    you.start(bash("true"));
    check_told(
        &mut you,
        false,
        &["\"Tidy up\", removed 1 uncommitted line", "collision-guard restore index.js"],
    );
    you.finish();
    you.see("/guard restore index.js");
    you.enter("/guard restore index.js");
    eprintln!("{}", you.see("Restored 1 line to index.js"));
    assert_eq!(world.read("index.js"), INDEX_JS.replace("// login", "login();"));
}

#[test]
fn a_move_to_a_worktree_takes_the_chats_changes_along() {
    let world = world();
    let _peer = peer(&world);
    let mut you = world.chat("Add a logout route");
    runs_silently(&mut you, write("logout.js", "export {};\n"));
    you.start(logout());
    you.choose("Move to a worktree");
    check_told(&mut you, true, &["`collision-guard worktree`", "already changed logout.js"]);

    let tree = world.checkout().join(".claude/worktrees/chat-1");
    you.start(bash("collision-guard worktree"));
    check_told(&mut you, false, &[tree.to_str().unwrap()]);
    you.call(named("ToolSearch", json!({ "query": "select:EnterWorktree" })));
    runs_silently(&mut you, named("EnterWorktree", json!({ "path": tree })));
    runs_silently(
        &mut you,
        edit(tree.join("index.js").to_str().unwrap(), "// logout", "logout();"),
    );
    you.start(bash("collision-guard commit -m Logout"));
    check_told(&mut you, false, &["[worktree-chat-1 ", "2 files changed"]);
    assert_eq!(world.git(&["status", "--short"]), " M index.js\n");
    assert_eq!(world.read(tree.join("index.js")), stale());
}
