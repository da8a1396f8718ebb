//! `sync` while it is killed, and while a peer writes.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use story::{INDEX, Story};

use crate::support::rounds;

/// Enough files that replacing them takes a while.
const FILES: usize = 12;

/// What must be the same after an interrupted `sync` and its repeat as after an undisturbed one.
const STATE: &str = "git log --format='%T %s'; git status --porcelain; git diff; git diff --cached
    collision-guard who index.js; collision-guard restore";

fn run(story: &Story, script: &str) -> String {
    let output = story.command("bash").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// A branch with a commit to replay, and a branch `incoming` that changes every file.
fn story_with_incoming_commit() -> Story {
    let story = Story::default();
    for number in 0..FILES {
        story.put(&format!("files/{number}"), INDEX);
    }
    run(
        &story,
        "git add -A; git commit -qm Files; git switch -qc incoming
         sed -i.old s/two/2/ index.js files/*; rm index.js.old files/*.old
         git rm -q src/index.js; echo new > new.js; git add -A; git commit -qm Incoming
         git switch -q main; git branch -qu incoming; echo ours > ours.js; git add -A; git commit -qm Ours",
    );
    story
}

/// Kills `sync` and its process group as soon as `is_time` says so.
fn sync_and_kill(story: &Story, mut is_time: impl FnMut() -> bool) {
    let mut command = story.binary();
    command.arg("sync").process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    while !is_time() {
        if child.try_wait().unwrap().is_some() {
            return;
        }
        std::thread::yield_now();
    }
    child.kill().unwrap();
    // Until the child has been waited for, nobody else can have the id of its group.
    run(story, &format!("kill -KILL -- -{} 2>/dev/null || true", child.id()));
    child.wait().unwrap();
}

/// Interrupts a `sync` with `interrupt`, checks the checkout, and returns its state after a repeat.
fn state_after(interrupt: impl FnOnce(&Story)) -> String {
    let story = story_with_incoming_commit();
    let mut a = story.chat("a", "The first chat");
    a.edit("index.js", "one", "ONE");
    run(
        &story,
        "sed -i.old s/three/THREE/ index.js files/5; rm index.js.old files/5.old; git add files/5",
    );

    interrupt(&story);
    assert!(story.get("index.js").contains("ONE") && story.get("index.js").contains("THREE"));
    assert!(run(&story, "git show :files/5").contains("THREE"));
    assert!(!run(&story, "git status").contains("rebas"));
    assert_eq!(
        run(&story, "git branch --show-current; git worktree list | wc -l | xargs"),
        "main\n1\n"
    );

    run(&story, "collision-guard sync");
    assert_eq!(a.read().notes, Vec::<String>::new());
    run(&story, STATE)
}

#[test]
fn a_kill_at_any_moment_loses_nothing_and_the_next_sync_completes_it() {
    let mut duration = Duration::ZERO;
    let expected = state_after(|story| {
        let start = Instant::now();
        run(story, "collision-guard sync");
        duration = start.elapsed();
    });

    // The switch is short, so each of its steps is aimed at.
    let signs: [fn(&Story) -> bool; 5] = [
        |story| story.repo.join(".git/collision-guard-sync.json").exists(),
        |story| story.repo.join("new.js").exists(),
        |story| story.get("files/5").contains('2'),
        |story| story.get("index.js").contains('2'),
        |story| story.get(".git/index").contains("new.js"),
    ];
    for sign in signs {
        assert_eq!(state_after(|story| sync_and_kill(story, || sign(story))), expected);
    }
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..rounds(5, 200) {
        let delay = duration.mul_f64(random.f64());
        let state = state_after(|story| {
            let start = Instant::now();
            sync_and_kill(story, || start.elapsed() >= delay);
        });
        assert_eq!(state, expected, "killed after {delay:?}");
    }
}

#[test]
fn a_peer_that_writes_during_the_switch_loses_no_write() {
    for _ in 0..rounds(2, 50) {
        let story = story_with_incoming_commit();
        let mut sync = story.binary().arg("sync").stdout(Stdio::null()).spawn().unwrap();
        // New files are written first, so this is when the others are being replaced.
        while !story.repo.join("new.js").exists() && sync.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        let mut written = Vec::new();
        for name in (0..FILES).map(|number| format!("files/{number}")) {
            let mut file = File::options().append(true).open(story.repo.join(&name)).unwrap();
            file.write_all(b"late\n").unwrap();
            // If the file has lost its name since it was opened, this thread was held up in between,
            // perhaps until the `sync` was over. The next test is about such writes.
            if file.metadata().unwrap().nlink() > 0 {
                written.push(name);
            }
        }
        assert!(sync.wait().unwrap().success());
        for name in written {
            assert_eq!(story.get(&name), INDEX.replace("two", "2") + "late\n");
        }
    }
}

#[test]
fn a_write_to_a_replaced_file_that_was_still_open_is_kept_beside_other_writes() {
    let story = story_with_incoming_commit();
    // The first git that runs after the files are replaced does the writing.
    let writing_git = "#!/bin/sh
        if grep -q 2 index.js && mkdir ~/done 2>/dev/null; then
            echo late >&3; echo late >> files/5
        fi
        PATH=${PATH#*:} exec git \"$@\"";
    story.put("../shim/git", writing_git);
    run(&story, "chmod +x ../shim/git; PATH=$PWD/../shim:$PATH collision-guard sync 3>> files/1");
    for name in ["files/1", "files/5"] {
        assert_eq!(story.get(name), INDEX.replace("two", "2") + "late\n", "{name}");
    }
    assert_eq!(run(&story, "git status --porcelain"), " M files/1\n M files/5\n");
}
