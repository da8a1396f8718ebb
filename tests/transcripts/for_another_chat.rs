//! `collision-guard --chat`, run in the shell of a different chat.

use story::INDEX;

use crate::verbs::*;

story!(reverting_a_peers_work_takes_the_persons_yes_and_can_be_undone, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.write("new.js", "new\n");
    assert!(b.sh("collision-guard --chat a revert .").refused.is_some());
    b.will("Proceed").sh("collision-guard --chat a revert .");
    holds(story, "index.js", INDEX);
    a.read();
    succeeds(story, &mut a, "restore --all");
    holds(story, "index.js", &INDEX.replace("one", "ONE"));
    holds(story, "new.js", "new\n");
});

story!(a_chat_is_told_of_a_commit_that_was_made_for_it, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    assert!(b.sh("collision-guard --chat login commit -m Login").refused.is_some());
    b.will("Proceed").sh("collision-guard --chat login commit -m Login");
    a.read();
    a.edit("index.js", "two", "TWO");
    story.person("collision-guard --chat a commit -m More");
    a.read();
});

case!(the_way_to_undo_presumed_changes_names_the_chat_too, |story, a, b| {
    a.sh_while("perl -e 1", || story.put("index.js", INDEX.replace("one", "ONE")));
    a.prompt("Go on");
    let refusal = story.person("collision-guard --chat a revert .");
    mentions(&refusal, "are all that chat's");
    story.person(refusal.lines().last().unwrap());
    holds(story, "index.js", INDEX);
});

case!(only_what_changes_an_open_peers_work_is_refused, |story, a, b| {
    a.edit("src/util.js", "one", "ONE");
    succeeds(story, &mut a, "commit -m Util");
    a.edit("index.js", "one", "ONE");
    b.edit("src/index.js", "one", "ONE");
    let table = [
        ("--chat a worktree side", true),
        ("revert --chat=a index.js", true),
        ("--chat \"$(whoami)\" revert .", true),
        ("--chat a revert $(ls)", true),
        ("--chat a commit --amend -m Other src", true),
        ("--chat a revert src", false),
        ("--chat a commit --dry-run", false),
        ("--chat a diff", false),
        ("--chat b revert .", false),
    ];
    for (arguments, is_refused) in table {
        let outcome = b.sh(&format!("collision-guard {arguments}"));
        assert_eq!(outcome.refused.is_some(), is_refused, "{}", story.transcript());
    }
    a.exit();
    succeeds(story, &mut b, "--chat a revert .");
    prints(story, "git status --short", "");
});
