//! Any failure of the guard lets the call run, and the person is told once.

use std::fs;

use rig::tool::write;

use crate::*;

const WARNING: &str = "unchecked";

#[test]
fn without_its_binary_edits_run_and_the_person_is_told_once() {
    let world = World::new(PINNED);
    let plugin = world.home().join("plugin");
    for part in [".claude-plugin", "hooks"] {
        for file in fs::read_dir(MARKETPLACE.join("collision-guard").join(part)).unwrap().flatten()
        {
            if let Ok(bytes) = fs::read(file.path()) {
                world.write(plugin.join(part).join(file.file_name()), bytes);
            }
        }
    }
    let world = world.with_plugin_dir(plugin);

    let mut you = world.chat("Add two routes");
    runs_silently(&mut you, login());
    runs_silently(&mut you, logout());
    you.finish();
    let screen = you.see(WARNING);
    eprintln!("{screen}");
    assert_eq!(screen.matches(WARNING).count(), 1);
}

/// Signals a chat's child, after which one call runs and the next collision is caught again.
#[cfg(unix)]
fn check_recovery(signal: &str) {
    let world = world();
    let _peer = peer(&world);
    let mut you = world.chat("Add a logout route");
    runs_silently(&mut you, write("a.js", "a\n"));
    let parent = you.pid().to_string();
    let child = World::run(world.command("pgrep").args(["-P", &parent, "collision-guard"]));
    World::run(world.command("kill").args([signal, child.trim()]));

    runs_silently(&mut you, write("b.js", "b\n"));
    // A stopped child cannot see the end of its input, and would outlive the test.
    world.command("kill").args(["-CONT", child.trim()]).output().unwrap();
    you.start(logout());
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
