//! Many processes at once, and kills at any moment.

use std::collections::BTreeSet;
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use story::INDEX;

use crate::*;

#[test]
fn of_sixteen_chats_racing_for_a_file_exactly_one_passes_and_no_claim_is_lost() {
    let story = Story::bare();
    let mut chats: Vec<Serve> = (0..16).map(|n| Serve::new(&story, &format!("chat-{n}"))).collect();
    let (names, mut random) = (
        (0..rounds(200, 10_000)).map(|round| format!("file-{round}")),
        fastrand::Rng::with_seed(1),
    );
    let mut unanswered = None;
    for (round, name) in names.clone().enumerate() {
        // The last winner then compacts the log while this round is run.
        if round % 50 == 49 {
            story.pass(61);
        }
        let last = unanswered.take().map(|(winner, done): (usize, Value)| {
            chats[winner].send(done);
            chats[winner].reply()
        });
        assert!(last.flatten().is_none_or(|reply| reply["failure"].is_null()));
        let [check, done] = write_ops(&story, &name);
        random.shuffle(&mut chats);
        chats.iter_mut().for_each(|chat| chat.send(check.clone()));
        let replies: Vec<Value> = chats.iter_mut().map(|chat| chat.reply().unwrap()).collect();
        let passed: Vec<usize> = (0..16).filter(|at| replies[*at]["more"] != true).collect();
        assert!(
            passed.len() == 1 && replies[passed[0]]["done"] == "send",
            "round {round}: {replies:?}"
        );
        unanswered = Some((passed[0], done));
    }
    assert_eq!(claimed(&story), names.collect());
}

/// Spends a random part of `most`. The moment is the test's input, so there is no cause to wait for.
fn random_moment(random: &mut fastrand::Rng, most: Duration) {
    let moment = Instant::now() + most.mul_f64(random.f64());
    while Instant::now() < moment {
        std::thread::yield_now();
    }
}

#[test]
fn a_child_killed_at_any_moment_keeps_every_claim_that_it_acknowledged() {
    let (story, mut random) = (Story::default(), fastrand::Rng::with_seed(2));
    let mut acknowledged = BTreeSet::new();
    for round in 0..rounds(25, 600) {
        // The first call to end will compact the log.
        story.pass(61);
        let mut chat = Serve::new(&story, "a");
        for call in 0..random.usize(1..4) {
            let name = format!("file-{round}-{call}");
            let [check, done] = write_ops(&story, &name);
            assert!(chat.request(check)["failure"].is_null());
            story.put(&name, INDEX);
            if call == 0 && round % 2 == 0 {
                chat.send(done);
                break;
            }
            assert!(chat.request(done)["failure"].is_null());
            acknowledged.insert(name);
        }
        random_moment(&mut random, Duration::from_millis(8));
        drop(chat);
        assert!(claimed(&story).is_superset(&acknowledged), "round {round}");
    }
}

#[test]
fn a_verb_killed_at_any_moment_leaves_no_file_half_written_and_no_line_lost() {
    let mut random = fastrand::Rng::with_seed(3);
    let verbs = [
        &["commit", "-m", "Mine"][..],
        &["restore", "index.js"],
        &["revert", "."],
        &["worktree", "side"],
    ];
    let mut lengths = [None; 4];
    for round in 0..rounds(16, 404) {
        let (story, verb) = (Story::default(), verbs[round % 4]);
        let (mut a, mut b) = (story.chat("a", "a"), story.chat("b", "b"));
        a.edit("index.js", "one", "ONE");
        b.edit("index.js", "ten", "TEN");
        let (theirs, both) = (INDEX.replace("ten", "TEN"), story.get("index.js"));
        if verb[0] == "restore" {
            story.put("index.js", &theirs);
        }
        let started = Instant::now();
        let mut running = story
            .binary()
            .args(["--chat", "a"])
            .args(verb)
            .process_group(0)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The first run of each verb shows how long it takes.
        if let Some(length) = lengths[round % 4] {
            random_moment(&mut random, length);
            story
                .command("bash")
                .args(["-c", &format!("kill -9 -- -{}", running.id())])
                .output()
                .unwrap();
        }
        running.wait().unwrap();
        lengths[round % 4].get_or_insert(started.elapsed());

        let now = story.get("index.js");
        assert!(now == both || now == theirs, "round {round}: {now:?}");
        assert!(claimed(&story).contains("index.js"));
        let has_mine =
            |version| story.person(&format!("git show {version}:index.js")).contains("ONE");
        assert!(!story.person("git show HEAD:index.js :index.js").contains("TEN"), "round {round}");
        assert!(
            has_mine("") || !has_mine("HEAD"),
            "round {round}: the index would undo the commit"
        );
        if verb[0] == "worktree" {
            assert!(
                now == both || story.get(".claude/worktrees/side/index.js").contains("ONE"),
                "round {round}"
            );
        }
    }
}
