//! The plugin inside the real Codex, alone and beside Claude Code.

use rig::{Codex, PINNED, World};

use crate::support::*;

const ADD_LOGIN: &str = "*** Update File: index.js\n@@\n-// login\n+login();";
const ADD_LOGOUT: &str = "*** Update File: index.js\n@@\n-// logout\n+logout();";
const YOUR_NAME: &str = "Add a logout button";

#[track_caller]
fn assert_has(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

/// The installed guard, as a word for the shell.
const GUARD: &str = "$CODEX_HOME/plugins/cache/collision-guard/*/*/bin/collision-guard";

/// The command in `text` that runs `verb` of the guard, from the program's full path on.
#[track_caller]
fn printed_command(text: &str, verb: &str) -> String {
    let mut pieces = text.split(['\n', '`']).map(str::trim);
    let command = pieces.find(|it| it.starts_with('/') && it.contains(&format!("guard {verb}")));
    command.unwrap_or_else(|| panic!("no `{verb}` in:\n{text}")).to_owned()
}

fn untrusted_codex(world: &World) -> Codex<'_> {
    Codex::new(world).with_installed(&[&*MARKETPLACE])
}

fn trusted_codex(world: &World) -> Codex<'_> {
    untrusted_codex(world).with_trusted_hooks()
}

#[test]
fn claude_code_and_codex_guard_each_others_work() {
    let world = guarded_world();
    let codex = trusted_codex(&world);
    let mut peer = codex.exec(PEER_NAME);
    peer.model.patch(ADD_LOGIN);

    let mut you = world.chat(YOUR_NAME);
    you.start(add_logout());
    you.see(&format!("Another open Codex chat, \"{PEER_NAME}\""));
    you.choose("Proceed");
    assert_ran(&mut you, &[]);
    you.start(rig::tool::bash("git checkout ."));
    assert_refused(&mut you, &[PEER_NAME]);

    let refusal = peer.model.shell("git commit -am Login");
    assert_has(&refusal, YOUR_NAME);
    let told = peer.model.shell(&printed_command(&refusal, "commit"));
    assert_has(&told, "nothing was changed; run it again outside the sandbox");
    assert_eq!(world.git(&["rev-list", "--count", "HEAD"]).trim(), "1");
}

#[test]
fn a_stale_write_is_merged_back_and_a_killed_chat_is_closed_at_once() {
    let world = World::new(PINNED);
    let codex = trusted_codex(&world).with_plain_tools();
    let mut peer = codex.exec(PEER_NAME);
    let mut you = codex.exec(YOUR_NAME);
    // Codex runs this command as a patch, and does not report the command's own end.
    let patch = format!("apply_patch <<'EOF'\n*** Begin Patch\n{ADD_LOGIN}\n*** End Patch\nEOF");
    peer.model.shell(&patch);
    assert_has(&peer.model.shell(&format!("{GUARD} who index.js")), "line 3");

    let stale = rig::INDEX_JS.replace("// logout", "logout();");
    let lines: Vec<String> = stale.lines().map(|line| format!("+{line}")).collect();
    let told = you.model.patch(&format!("*** Add File: index.js\n{}", lines.join("\n")));
    assert_has(&told, PEER_NAME);
    assert_eq!(world.read("index.js"), stale.replace("// login", "login();"));
    assert_has(&peer.model.shell("awk 'BEGIN { print 1 > \"b.js\" }'"), YOUR_NAME);

    let status = format!("{GUARD} status");
    assert_has(&peer.model.shell(&status), "b.js");
    assert_has(&you.model.shell(&status), PEER_NAME);
    peer.kill();
    assert_has(&you.model.shell(&status), "No other open chat has changed a file.");
}

#[test]
fn a_patch_gets_its_own_lines_and_not_those_typed_while_it_waits_for_approval() {
    let world = World::new(PINNED);
    let typing = "echo 'typed();' >> index.js";
    let codex = untrusted_codex(&world).approving_everything(typing).with_trusted_hooks();
    let mut you = codex.exec(YOUR_NAME);
    // A file outside the checkout makes the patch wait for approval.
    let port = "@@\n-app.listen(3000);\n+app.listen(8080);";
    you.model.patch(&format!("{ADD_LOGIN}\n{port}\n*** Add File: ../notes.txt\n+note"));
    let told = you.model.shell(&format!("{GUARD} who index.js"));
    assert_has(&told, "): lines 3, 11\n  no known chat: line 12\n");

    // Codex does not report the end of a patch that does not fit.
    you.model.patch("*** Update File: app.js\n@@\n-no such line");
    you.model.shell("echo 'start();' >> app.js");
    you.model.patch("*** Update File: app.js\n*** Move to: main.js\n@@\n start();\n+stop();");
    let told = you.model.shell(&format!("{GUARD} who main.js"));
    assert!(told.contains("): lines 2-3") && !told.contains("no known chat"), "{told}");
}

#[test]
fn a_running_subagents_work_is_guarded_from_its_parent() {
    let world = World::new(PINNED);
    let codex = trusted_codex(&world);
    let mut you = codex.exec(YOUR_NAME);
    // A prompt that a model wrote must not switch the guard off.
    let mut subagent = you.model.spawn_subagent(":guard off");
    subagent.patch(ADD_LOGIN);
    assert_has(&subagent.shell(&format!("{GUARD} status")), "This chat changed");
    assert_has(&you.model.shell("git checkout ."), "subagent of this chat");
}

#[test]
fn doctor_finds_out_whether_the_hooks_are_trusted() {
    let world = World::new(PINNED);
    let codex = untrusted_codex(&world);
    let doctor = format!("{GUARD} doctor");
    assert_has(&codex.exec(PEER_NAME).model.shell(&doctor), "Type /hooks in Codex");

    let told = codex.with_trusted_hooks().exec(YOUR_NAME).model.shell(&doctor);
    assert!(told.contains("enough in the sandbox") && !told.contains("FAULT"), "{told}");
}

#[test]
fn under_the_daemon_a_chat_closes_with_its_terminal_unless_its_turn_goes_on() {
    let world = World::new(PINNED);
    let codex = trusted_codex(&world);
    let _daemon = codex.daemon();
    let mut busy = codex.chat("Start the app");
    busy.model.patch("*** Add File: start.js\n+start();");
    let mut peer = codex.chat(PEER_NAME);
    peer.model.patch(ADD_LOGIN);
    peer.finish();
    let mut you = codex.chat(YOUR_NAME);

    let error = "echo 'index.js:3 start.js:1 error'";
    assert!(!you.model.shell(error).contains("Collision Guard"));
    let told = you.model.shell(&format!("{error}; exit 1"));
    assert_has(&told, &format!("{PEER_NAME}\", has uncommitted changes. That chat is idle."));
    assert_has(&told, "the app\", has uncommitted changes. That chat is working.");

    busy.kill();
    let who = format!("{GUARD} who index.js");
    assert_has(&you.model.shell(&who), "another open Codex chat");
    peer.kill();
    assert_has(&you.model.shell(&who), "a closed chat");
    assert_has(&you.model.shell(&format!("{GUARD} who start.js")), "another open Codex chat");
}

#[test]
fn a_failure_is_shown_once_even_if_it_comes_after_the_reply() {
    let world = World::new(PINNED);
    let codex = trusted_codex(&world);
    // Versions are saved in the background, and this file is where their folder should be.
    world.write(world.home().join(".claude/mods-data/collision-guard/v2/copies"), "");
    let mut you = codex.chat(YOUR_NAME);
    you.model.patch(ADD_LOGIN);
    // A command of the guard waits for the recording.
    you.model.shell(&format!("{GUARD} status"));
    you.model.patch(ADD_LOGOUT);
    you.model.shell(&format!("{GUARD} status"));
    let screen = you.finish();
    assert_eq!(screen.matches("Calls may run unchecked").count(), 1, "{screen}");
}

#[test]
fn under_the_daemon_a_chat_commits_and_the_person_sees_the_news_and_lifts_a_refusal() {
    let world = World::new(PINNED);
    let codex = untrusted_codex(&world).approving_everything("").with_trusted_hooks();
    let daemon = codex.daemon();
    let mut peer = codex.chat(PEER_NAME);
    let mut you = codex.chat(YOUR_NAME);
    let log = world.read(world.home().join(".claude/mods-data/collision-guard/v2/log.jsonl"));
    assert_has(&log, &format!("\"pid\":{},", daemon.pid()));

    peer.model.patch(ADD_LOGIN);
    assert_has(&you.model.patch(ADD_LOGOUT), PEER_NAME);
    assert_has(&peer.model.shell("true"), YOUR_NAME);
    peer.see(&format!("Collision Guard: Another open Codex chat, \"{YOUR_NAME}\""));

    let refusal = you.model.shell("git commit -am Logout");
    you.model.shell_outside_sandbox(&printed_command(&refusal, "commit"));
    assert_eq!(
        world.git(&["show", "HEAD:index.js"]),
        rig::INDEX_JS.replace("// logout", "logout();")
    );

    assert_has(&you.model.shell("git checkout ."), ":guard allow");
    you.finish();
    you.enter(":guard allow");
    you.see("may run once");
    you.enter("Try again");
    assert_has(&you.model.shell_outside_sandbox("git checkout ."), "restore");
    assert!(!world.read("index.js").contains("login();"));
}

#[test]
fn a_turn_goes_on_after_the_persons_command_and_work_survives_clear() {
    for has_daemon in [false, true] {
        let world = World::new(PINNED);
        let codex = trusted_codex(&world);
        let _daemon = has_daemon.then(|| codex.daemon());
        let mut chat = codex.chat("Refactor the login flow");
        chat.model.patch("*** Add File: login.js\n+login();");

        chat.enter_at_once(":guard who login.js");
        chat.see("Messages to be submitted");
        assert_has(&chat.model.shell("true"), "Go on with your work");
        chat.see("login.js has uncommitted changes by");
        chat.finish();

        chat.clear_and_enter("Start afresh");
        chat.model.news();
        chat.finish();
        chat.enter(":guard");
        chat.see("This chat changed:");
    }
}
