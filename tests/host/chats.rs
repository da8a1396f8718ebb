//! Which chats are peers, and which calls leave a claim.

use rig::tool::{bash, edit, read, write};
use rig::{ESC, INDEX_JS};

use crate::*;

#[cfg(unix)]
#[test]
fn a_killed_peer_is_closed_at_once() {
    let world = world();
    let mut peer = peer(&world);
    World::run(world.command("kill").args(["-KILL", &peer.pid().to_string()]));
    peer.wait();
    runs_silently(&mut world.chat("Add a logout route"), logout());
}

#[test]
fn a_peer_that_ended_is_closed() {
    let world = world();
    let mut peer = peer(&world);
    peer.finish();
    peer.wait();
    runs_silently(&mut world.chat("Add a logout route"), logout());
}

#[test]
fn work_stays_a_chats_own_and_guarded_after_clear() {
    let world = world();
    let mut you = world.chat(PEER);
    you.call(login());
    you.finish();
    you.enter("/clear");
    you.see_no("Done after");
    you.enter("Change the port");

    let mut other = world.headless("Commit everything");
    other.start(bash("git add -A"));
    check_told(&mut other, true, &["index.js"]);
    runs_silently(&mut you, edit("index.js", "3000", "8080"));
}

#[test]
fn an_edit_that_the_person_denies_leaves_no_claim() {
    let world = world();
    let ask_first = r#"{"permissions": {"ask": ["Edit"]}}"#;
    let mut denied = world.launch(&["--settings", ask_first, PEER]);
    denied.start(login());
    denied.see("1. Yes");
    denied.press(ESC);
    denied.see_no("1. Yes");
    assert_eq!(world.read("index.js"), INDEX_JS);
    runs_silently(&mut world.chat("Add a logout route"), logout());
}

#[test]
fn the_models_requests_match_those_without_the_plugin() {
    let last_request = |world: World| {
        let mut other = world.headless(PEER);
        other.call(write("login.js", "login();\n"));
        let mut you = world.headless("Add a logout route");
        for call in [
            read("index.js"),
            logout(),
            write("a.js", "a\n"),
            bash("echo b > b.js"),
            bash("git add a.js"),
        ] {
            you.call(call);
        }
        let request = you.request().clone();
        let text = format!(
            "{:#}",
            serde_json::json!([request["system"], request["tools"], request["messages"]])
        );
        let folder =
            world.home().parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
        // Ids, ports and commits differ from run to run, and all are spelled in hexadecimal digits.
        text.replace(&folder, "").replace(|c: char| c.is_ascii_hexdigit(), "")
    };
    let (with, without) = (last_request(world()), last_request(World::new(PINNED)));
    let difference = with.lines().zip(without.lines()).find(|(with, without)| with != without);
    assert_eq!((difference, with.len()), (None, without.len()));
}

#[test]
fn a_continued_chat_takes_its_work_up_again() {
    let world = world();
    let mut first = peer(&world);
    first.finish();
    first.wait();
    let mut again = world.launch(&["--continue", "-p", "Go on"]);
    again.request();
    let mut you = world.headless("Tidy up");
    you.start(rig::tool::bash("git checkout ."));
    check_told(&mut you, true, &[PEER]);
    runs_silently(&mut again, logout());
}

#[test]
fn a_subagent_may_not_discard_the_work_of_one_that_still_runs() {
    use rig::tool::{agent, bash};
    let world = world();
    let mut you = world.chat("Work in parallel");
    you.start_all([agent("one"), agent("two")]);
    let (mut one, mut two) = (you.subagent("one"), you.subagent("two"));
    assert!(!one.call(login()).is_error);
    let told = two.call(bash("git checkout ."));
    assert!(told.is_error && told.text.contains("a subagent of this chat"), "{told:?}");
}

#[test]
fn a_credential_in_the_first_prompt_is_not_in_the_name() {
    let (world, secret) = (world(), format!("ghp_{}", "a1B2".repeat(9)));
    let mut peer = world.headless(&format!("Deploy with {secret}"));
    runs_silently(&mut peer, login());
    let mut you = world.headless("Add a logout route");
    you.start(logout());
    let told = you.told().text;
    assert!(told.contains("Deploy with") && !told.contains(&secret), "{told}");
}
