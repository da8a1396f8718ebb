//! The question and its answers.

use rig::ESC;
use rig::tool::edit;

use crate::*;

fn check_proceed(version: &str) {
    let world = World::new(version).with_installed(&*MARKETPLACE);
    let (_peer, mut you) = collide(&world);
    you.see("Another open chat, \"Refactor the login flow\", edited index.js");
    you.choose("Proceed");
    check_told(&mut you, false, &[]);
    runs_silently(&mut you, edit("index.js", "3000", "8080"));

    let text = world.read("index.js");
    assert!(["login();", "logout();", "8080"].iter().all(|line| text.contains(line)), "{text}");
}

#[test]
fn proceed_runs_the_edit_and_holds_for_the_next() {
    check_proceed(PINNED);
}

#[test]
fn it_asks_where_no_child_can_be_held() {
    check_proceed("2.1.310");
}

#[test]
fn it_asks_in_the_first_version_with_mods() {
    check_proceed("2.1.287");
}

fn check_refused(answer: impl Fn(&Chat), pieces: &[&str]) {
    let world = world();
    let (_peer, mut you) = collide(&world);
    answer(&you);
    check_told(&mut you, true, pieces);
    assert!(!world.read("index.js").contains("logout();"));
}

#[test]
fn cancel_refuses_and_has_the_model_ask() {
    check_refused(|you| you.choose("Cancel"), &[PEER, "by any other means", "Ask the person"]);
}

#[test]
fn escape_is_cancel() {
    check_refused(|you| you.press(ESC), &["The person cancelled"]);
}

#[test]
fn moving_to_a_worktree_refuses_and_says_how() {
    check_refused(|you| you.choose("Move to a worktree"), &["EnterWorktree"]);
}

#[test]
fn typed_text_reaches_the_model_whole() {
    let words = "Put it in \"routes.js\", please";
    let answer = |you: &Chat| {
        you.choose("Type something else");
        you.see("❯ 4.");
        you.enter(words);
    };
    check_refused(answer, &[words]);
}

#[test]
fn two_edits_in_one_answer_get_one_question() {
    let world = world();
    let _peer = peer(&world);
    let mut you = world.chat("Add a logout route");
    you.start_all([logout(), edit("index.js", "3000", "8080")]);
    you.choose("Proceed");
    let told = you.told_all();
    assert!(told.iter().all(|told| !told.is_error), "{told:?}");
}

#[test]
fn one_cancel_refuses_both_edits_of_one_answer() {
    let world = world();
    let _peer = peer(&world);
    let mut you = world.chat("Add a logout route");
    you.start_all([logout(), edit("index.js", "3000", "8080")]);
    you.choose("Cancel");
    let told = you.told_all();
    assert!(told.iter().all(|told| told.is_error), "{told:?}");
}

fn check_unattended(world: &World, args: &[&str]) {
    let mut peer = peer(world);
    let mut you = world.launch(args);
    you.start(logout());
    check_told(&mut you, false, &[PEER, "Nobody could be asked"]);
    assert!(world.read("index.js").contains("logout();"));

    peer.start(edit("app.js", "express()", "express({})"));
    check_told(&mut peer, false, &["also edited index.js"]);
}

#[test]
fn a_print_run_edits_and_both_chats_are_told() {
    check_unattended(&world(), &["-p", "Add a logout route"]);
}

#[test]
fn a_chat_that_may_not_ask_edits_and_both_chats_are_told() {
    check_unattended(&world(), &["--permission-mode", "dontAsk", "Add a logout route"]);
}

#[test]
fn a_background_chat_is_not_left_waiting() {
    /// Background chats belong to a daemon of the world's home, which outlives `claude --bg`.
    struct WithDaemon(World);
    impl Drop for WithDaemon {
        fn drop(&mut self) {
            self.0.claude().args(["daemon", "stop", "--any"]).output().ok();
        }
    }
    check_unattended(&WithDaemon(world()).0, &["--bg", "Add a logout route"]);
}

#[test]
fn an_old_versions_offer_to_chat_about_it_is_cancel() {
    let world = World::new("2.1.310").with_installed(&*MARKETPLACE);
    let (_peer, mut you) = collide(&world);
    you.choose("Chat about this");
    check_told(&mut you, true, &["The person cancelled"]);
}
