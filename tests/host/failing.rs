//! Any failure of the guard lets the call run, and the person is told once.

use std::fs;

use rig::tool::{bash, read, write};
use rig::{Chat, PINNED, World};
use serde_json::json;

use crate::support::*;

/// A word from the warning that calls may run unchecked.
const WARNING: &str = "unchecked";

#[test]
fn without_its_binary_edits_run_and_the_person_is_told_once() {
    let world = World::new(PINNED);
    let plugin = world.home().join("plugin");
    // Copy only the manifest and the hooks, which leaves `native/` behind.
    for folder in [".claude-plugin", "hooks"] {
        let source = MARKETPLACE.join("collision-guard").join(folder);
        for entry in fs::read_dir(source).unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                let content = fs::read(entry.path()).unwrap();
                world.write(plugin.join(folder).join(entry.file_name()), content);
            }
        }
    }
    let world = world.with_plugin_dir(plugin);

    let mut you = world.chat("Add two routes");
    assert_runs_silently(&mut you, add_login());
    assert_runs_silently(&mut you, add_logout());
    you.finish();
    let screen = you.see(WARNING);
    eprintln!("{screen}");
    assert_eq!(screen.matches(WARNING).count(), 1);
}

/// The process id of the chat's `collision-guard serve`.
#[cfg(unix)]
fn child_of(world: &World, chat: &Chat) -> String {
    let chat_pid = chat.pid().to_string();
    World::run(world.command("pgrep").args(["-P", &chat_pid, "collision-guard"])).trim().to_owned()
}

/// Sends `signal` to a chat's `collision-guard serve`. The next call must still run, and the guard
/// must be back in time to catch the collision after it.
#[cfg(unix)]
fn check_recovery(signal: &str) {
    let world = guarded_world();
    let _peer = start_peer(&world);
    let mut you = world.chat("Add a logout route");
    assert_runs_silently(&mut you, write("a.js", "a\n"));
    let child_pid = &child_of(&world, &you);
    World::run(world.command("kill").args([signal, child_pid]));

    assert_runs_silently(&mut you, write("b.js", "b\n"));
    // A stopped child cannot see the end of its input, and would outlive the test.
    world.command("kill").args(["-CONT", child_pid]).output().unwrap();
    you.start(add_logout());
    eprintln!("{}", you.see(QUESTION));
}

#[cfg(unix)]
#[test]
fn a_killed_child_is_started_again() {
    check_recovery("-KILL");
}

#[cfg(unix)]
#[test]
fn a_stopped_child_does_not_hold_up_the_edit() {
    check_recovery("-STOP");
}

#[cfg(unix)]
#[test]
fn a_read_does_not_wait_for_a_stopped_child() {
    let world = guarded_world();
    let mut you = world.chat("Look around");
    assert_runs_silently(&mut you, bash("collision-guard status > /dev/null"));
    let child_pid = &child_of(&world, &you);
    World::run(world.command("kill").args(["-STOP", child_pid]));
    let told = you.call(read("app.js"));
    you.finish();
    let screen = you.screen();
    World::run(world.command("kill").args(["-CONT", child_pid]));
    // A call that waited would have given up, and said so.
    assert!(!told.is_error && !screen.contains(WARNING), "{told:?}\n{screen}");
}

#[cfg(unix)]
#[test]
fn escape_refuses_the_edit_even_if_the_binary_is_gone_by_then() {
    let world = World::new(PINNED);
    let plugin = world.home().join("plugin");
    World::run(world.command("cp").arg("-R").arg(MARKETPLACE.join("collision-guard")).arg(&plugin));
    let world = world.with_plugin_dir(&plugin);
    let _peer = start_peer(&world);
    let mut you = world.chat("Add a logout route");
    you.start(add_logout());
    you.see(QUESTION);

    World::run(world.command("chmod").args(["-R", "a-x+X"]).arg(plugin.join("native")));
    World::run(world.command("kill").args(["-KILL", &child_of(&world, &you)]));
    you.press(rig::ESC);
    assert_refused(&mut you, &["The person cancelled"]);
    you.see(WARNING);
    assert!(!world.read("index.js").contains("logout();"));
}

/// Runs `doctor` in the shell of a chat that is started with `args`, and returns its report.
fn doctor_in_shell(world: &World, args: &[&str]) -> String {
    // Without plugins the launcher is not on the PATH.
    let launcher = MARKETPLACE.join("collision-guard/bin/collision-guard");
    let mut you = world.launch(&[args, &["-p", "Check the guard"]].concat());
    let report = you.call(bash(&format!("'{}' doctor", launcher.display()))).text;
    eprintln!("With {args:?}:\n{report}");
    report
}

#[test]
fn doctor_in_a_chats_shell_finds_out_that_the_hooks_do_not_run() {
    const FAULT: &str = "they do not run in this chat";
    let world = guarded_world();
    assert!(!doctor_in_shell(&world, &[]).contains("FAULT"));
    assert!(!doctor_in_shell(&guarded_world_on(OLDEST_VERSION), &[]).contains("FAULT"));
    assert!(doctor_in_shell(&world, &["--bare"]).contains(FAULT));
    assert!(doctor_in_shell(&world, &["--safe-mode"]).contains(FAULT));
    let world = world.with_setting("disableAllHooks", json!(true));
    assert!(doctor_in_shell(&world, &[]).contains(FAULT));
}
