//! The real pre-commit framework and the real lint-staged. Both take unstaged changes out of the files
//! while a linter runs, and put them back afterwards.
//!
//! What the tools print holds times and temporary names, so it goes to `~/log`.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::thread;

use story::{Chat, INDEX, Outcome, Story, Tool};

const PRE_COMMIT_VERSION: &str = "4.3.0";
const LINT_STAGED_VERSION: &str = "16.1.2";

/// A local hook, so that the framework needs no network.
const PRE_COMMIT_CONFIG: &str = "\
repos:
  - repo: local
    hooks:
      - { id: lint, name: lint, entry: sh ../lint, language: system }
";

/// A linter that says when it has started, and then runs the line that the test sends it.
const LINTER: &str = r#"
exec 3< ~/orders
echo started > ~/progress
read -r order <&3
eval "$order"
"#;

const PASS: &str = "true";
const FAIL: &str = "false";
const REFORMAT: &str = r#"sed -i 's/TEN( )/TEN()/' "$@""#;

const GUARD_COMMIT: &str = "collision-guard commit -m Typos > ~/log 2>&1";

fn install_pre_commit(story: &Story) {
    let folder = rig::pypi::package("pre-commit", PRE_COMMIT_VERSION).unwrap();
    story.env("PYTHONPATH", &folder);
    story.put(".pre-commit-config.yaml", PRE_COMMIT_CONFIG);
    set_up(story, &format!("'{}/bin/pre-commit' install", folder.display()));
}

fn install_lint_staged(story: &Story) {
    let folder = rig::npm::package("lint-staged", LINT_STAGED_VERSION).unwrap();
    story.put(".lintstagedrc.json", r#"{ "*.js": "sh ../lint" }"#);
    let hook = format!("#!/bin/sh\nexec node '{}/bin/lint-staged.js'\n", folder.display());
    story.put(".git/hooks/pre-commit", hook);
    set_up(story, "chmod +x .git/hooks/pre-commit");
}

fn set_up(story: &Story, install_hook: &str) {
    story.put("../lint", LINTER);
    let commit_config = "git add -A && git commit -qnm Lint";
    let ran =
        story.run(&format!("mkfifo ~/orders ~/progress && {commit_config} && {install_hook}"));
    assert!(ran.succeeded, "{}", ran.output);
}

/// Has `chat` run `command`. Once the linter has started, `meanwhile` runs, and then the linter
/// carries out `order`.
fn commit(
    story: &Story,
    chat: &mut Chat,
    command: &str,
    order: &str,
    meanwhile: impl FnOnce(),
) -> Outcome {
    // Opened both ways, a named pipe does not wait for its other end.
    let open = |name| File::options().read(true).write(true).open(story.home.join(name)).unwrap();
    let progress = open("progress");
    let mut call = chat.start(Tool::bash(command));
    chat.beat();
    thread::scope(|threads| {
        // A panic closes this, which lets the linter go.
        let mut orders = open("orders");
        threads.spawn(|| {
            chat.run_tool(&mut call);
            writeln!(&progress, "ended").unwrap();
        });
        let mut lines = BufReader::new(&progress).lines();
        let first = lines.next().unwrap().unwrap();
        assert_eq!(first, "started", "{}{}", story.transcript(), story.get("../log"));
        meanwhile();
        story.tell(&format!("the linter runs: {order}"));
        writeln!(orders, "{order}").unwrap();
        lines.next();
    });
    eprintln!("{}", story.get("../log"));
    chat.end(call)
}

#[track_caller]
fn assert_silent(story: &Story, outcome: Outcome) {
    let is_silent = outcome.notes.is_empty() && outcome.logs.is_empty();
    assert!(is_silent && outcome.refused.is_none(), "{}", story.transcript());
}

/// Both chats change `index.js`, so that `b` commits only a part of it. `a` has more work elsewhere.
fn share_a_file(a: &mut Chat, b: &mut Chat) {
    a.edit("index.js", "one", "ONE");
    a.write("new.js", "new\n");
    a.sh("git add new.js");
    b.will("Proceed").edit("index.js", "ten", "TEN( )");
}

/// `a` still has all of its work, uncommitted, and hears of no loss.
#[track_caller]
fn assert_peers_work_is_safe(story: &Story, a: &mut Chat) {
    assert_silent(story, a.read());
    assert_eq!(story.authors("index.js").get("ONE").map(String::as_str), Some("a"));
    assert_eq!(story.get("new.js"), "new\n");
    story.show("index.js");
    story.person("echo $(git show HEAD:index.js); git status --short; git stash list");
}

fn write_while_hidden(story: &Story, a: &mut Chat, b: &mut Chat) {
    share_a_file(a, b);
    let outcome = commit(story, b, GUARD_COMMIT, PASS, || {
        story.show("index.js");
        assert_silent(story, a.read());
        assert!(a.edit("index.js", "five", "FIVE").refused.is_some(), "{}", story.transcript());
    });
    assert!(!outcome.failed);
    assert_silent(story, outcome);
    assert_peers_work_is_safe(story, a);
    assert_silent(story, a.edit("index.js", "five", "FIVE"));
}

fn fail_and_reformat(story: &Story, a: &mut Chat, b: &mut Chat) {
    share_a_file(a, b);
    let outcome = commit(story, b, GUARD_COMMIT, FAIL, || ());
    assert!(outcome.failed);
    assert_silent(story, outcome);
    assert_peers_work_is_safe(story, a);

    assert_silent(story, commit(story, b, GUARD_COMMIT, REFORMAT, || ()));
    assert_peers_work_is_safe(story, a);
}

story!(pre_commit_hides_a_peers_lines_and_they_come_back, |story, a, b| {
    install_pre_commit(story);
    write_while_hidden(story, &mut a, &mut b);
});

story!(lint_staged_hides_a_peers_lines_and_they_come_back, |story, a, b| {
    install_lint_staged(story);
    write_while_hidden(story, &mut a, &mut b);
});

story!(pre_commit_may_fail_or_reformat, |story, a, b| {
    install_pre_commit(story);
    fail_and_reformat(story, &mut a, &mut b);
    story.tell("the framework stages nothing itself, so the commit is made again");
    assert!(!commit(story, &mut b, GUARD_COMMIT, PASS, || ()).failed);
    assert_peers_work_is_safe(story, &mut a);
    assert_eq!(story.run("git show HEAD:index.js").output, INDEX.replace("ten", "TEN()"));
});

story!(lint_staged_may_fail_or_reformat, |story, a, b| {
    install_lint_staged(story);
    fail_and_reformat(story, &mut a, &mut b);
    assert_eq!(story.run("git show HEAD:index.js").output, INDEX.replace("ten", "TEN()"));
});

story!(pre_commit_hides_a_peers_lines_during_a_plain_commit_too, |story, a, b| {
    install_pre_commit(story);
    a.edit("index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    let command = "git add src/util.js && git commit -m Typos > ~/log 2>&1";
    let outcome = commit(story, &mut b, command, PASS, || {
        assert!(a.edit("index.js", "five", "FIVE").refused.is_some(), "{}", story.transcript());
    });
    assert_silent(story, outcome);
    assert_silent(story, a.edit("index.js", "five", "FIVE"));
    a.guard("who index.js");
});

// When a linter fails, lint-staged resets every file to how it was before the commit began.
story!(an_edit_that_lint_staged_could_roll_back_is_held_until_it_has_ended, |story, a, b| {
    install_lint_staged(story);
    a.edit("index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    commit(story, &mut b, GUARD_COMMIT, FAIL, || {
        assert!(a.edit("index.js", "five", "FIVE").refused.is_some());
        assert!(a.sh("echo more >> src/index.js").refused.is_some());
        story.tell("it leaves untracked files alone");
        assert_silent(story, a.write("new.js", "new\n"));
        story.tell("and needs its stash entry");
        let pop = a.start(Tool::bash("git stash pop"));
        assert!(pop.is_refused, "{}", story.transcript());
        a.take_outcome();
    });
    assert_silent(story, a.edit("index.js", "five", "FIVE"));
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("five", "FIVE"));
    assert_eq!(story.get("new.js"), "new\n");
});

// A write that waits at its permission prompt was let through before lint-staged began.
story!(an_edit_that_lint_staged_rolls_back_is_told_and_can_be_restored, |story, a, b| {
    install_lint_staged(story);
    a.edit("index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    let mut edit = a.start(Tool::edit("index.js", "five", "FIVE"));
    a.beat();
    commit(story, &mut b, GUARD_COMMIT, FAIL, || {
        a.run_tool(&mut edit);
        a.end(edit);
    });
    assert_eq!(a.read().notes.len(), 1, "{}", story.transcript());
    a.sh("collision-guard restore --all");
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("five", "FIVE"));
});

story!(a_peers_line_that_lint_staged_puts_back_in_the_wrong_place_is_moved, |story, a, b| {
    install_lint_staged(story);
    a.edit("index.js", "five\n", "five\nbelow-five\n");
    b.will("Proceed").edit("index.js", "one", "f(long, call)");
    let wrap = r#"sed -i 's/(long, /(long,\n/' "$@""#;
    assert_silent(story, commit(story, &mut b, GUARD_COMMIT, wrap, || ()));
    story.person("tail -n 1 ~/log");
    let formatted = INDEX.replace("one", "f(long,\ncall)");
    assert_eq!(story.get("index.js"), formatted.replace("five\n", "five\nbelow-five\n"));
    assert_eq!(story.run("git show HEAD:index.js").output, formatted);
    assert_silent(story, a.read());
    a.guard("who index.js");

    story.tell("a change right beside the peer's line cannot be checked");
    b.edit("index.js", "ten", "TEN");
    commit(story, &mut b, GUARD_COMMIT, r#"sed -i s/six/SIX/ "$@""#, || ());
    story.person("tail -n 1 ~/log");
    story.show("index.js");
});

story!(commands_that_go_by_a_chats_work_are_held_while_a_hook_hides_it, |story, a, b| {
    install_pre_commit(story);
    a.edit("index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    let command = "git add src/util.js && git commit -m Typos > ~/log 2>&1";
    let outcome = commit(story, &mut b, command, PASS, || {
        for verb in ["commit -m Login", "restore", "restore index.js"] {
            let outcome = a.sh(&format!("collision-guard {verb}"));
            assert!(outcome.refused.is_some(), "{}", story.transcript());
        }
        a.guard("restore index.js");
        assert_eq!(story.get("index.js"), INDEX);
    });
    assert!(!outcome.failed);
    assert!(!a.sh("collision-guard commit --no-verify -m Login").failed);
});
