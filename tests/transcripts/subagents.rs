//! The subagents of one chat, and the chat that started them.

use serde_json::json;
use story::{Chat, INDEX};

/// Has `agent` make the next calls, while the `running` subagents run. `None` is the chat itself.
fn act_as(chat: &mut Chat, agent: Option<&'static str>, running: &[&str]) {
    chat.agent = agent;
    chat.sender["running"] = json!(running);
}

story!(a_running_subagents_work_is_guarded_from_its_parent_and_its_siblings, |story, a, b| {
    act_as(&mut a, Some("x"), &["x", "y"]);
    a.edit("src/util.js", "one", "ONE");
    a.sh("git commit -qam Util");
    a.edit("index.js", "one", "ONE");
    for agent in [Some("y"), None] {
        act_as(&mut a, agent, &["x", "y"]);
        for command in [
            "git add -A && git commit -m All",
            "git add index.js",
            "git commit --amend -m Mine",
            "git stash",
            "git checkout -- .",
            "git checkout -b other",
        ] {
            assert!(a.sh(command).refused.is_some(), "{}", story.transcript());
        }
    }
    story.tell("both subagents end");
    act_as(&mut a, None, &[]);
    assert!(a.sh("git checkout -qb other && git commit -qa --amend -m All").refused.is_none());
});

story!(a_subagent_may_edit_and_commit_its_chats_work_and_may_not_discard_it, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    act_as(&mut a, Some("done"), &["done"]);
    a.edit("src/util.js", "one", "ONE");
    act_as(&mut a, Some("x"), &["x"]);
    a.edit("index.js", "ONE", "ONE!");
    a.edit("src/util.js", "ten", "TEN");
    a.sh("git checkout -- src");
    a.write("src/util.js", &INDEX.replace("five", "FIVE"));
    story.show("src/util.js");
    a.sh("collision-guard commit -m All && git status --short");
});

story!(the_commands_know_which_subagent_calls_them, |story, a, b| {
    for (agent, line) in [("x", "one"), ("y", "five"), ("z", "ten")] {
        act_as(&mut a, Some(agent), &["x", "y", "z"]);
        a.edit("index.js", line, &line.to_uppercase());
    }
    a.sh("collision-guard revert index.js > /dev/null");
    story.show("index.js");
    act_as(&mut a, Some("y"), &["x", "y", "z"]);
    a.sh("collision-guard commit -m Five > /dev/null; echo $(git show HEAD:index.js)");
    act_as(&mut a, None, &["x", "y", "z"]);
    a.sh("collision-guard revert .");
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("five", "FIVE"));
});

story!(
    a_subagent_whose_lines_a_siblings_script_destroys_is_told_and_can_restore_them,
    |story, a, b| {
        act_as(&mut a, Some("x"), &["x", "y"]);
        a.edit("index.js", "one", "ONE");
        act_as(&mut a, Some("y"), &["x", "y"]);
        a.sh("perl -e 'system q(git reset -q --hard)'");
        act_as(&mut a, None, &["x", "y"]);
        assert!(a.read().notes.is_empty(), "the parent must leave the note for its subagent");
        act_as(&mut a, Some("x"), &["x", "y"]);
        assert_eq!(a.read().notes.len(), 1);
        a.sh("collision-guard restore && collision-guard restore index.js");
        assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE"));
    }
);

story!(diff_and_amend_tell_a_running_siblings_work_from_the_callers, |story, a, b| {
    act_as(&mut a, Some("x"), &["x", "y"]);
    a.edit("src/util.js", "one", "ONE");
    a.sh("collision-guard commit -m Util > /dev/null");
    a.edit("index.js", "one", "ONE");
    act_as(&mut a, Some("y"), &["x", "y"]);
    a.edit("index.js", "ten", "TEN");
    assert_eq!(a.sh("collision-guard diff | grep '^+[A-Z]'").output, "+TEN\n");
    for agent in [Some("y"), None] {
        act_as(&mut a, agent, &["x", "y"]);
        assert!(a.sh("collision-guard commit --amend --no-edit").failed);
    }
    act_as(&mut a, Some("x"), &["x", "y"]);
    assert!(!a.sh("collision-guard commit --amend --no-edit > /dev/null").failed);
    story.tell("x ends");
    act_as(&mut a, Some("y"), &["y"]);
    assert!(!a.sh("collision-guard commit --amend --no-edit > /dev/null").failed);
});

story!(a_git_hook_may_not_slip_in_a_running_siblings_lines, |story, a, b| {
    story.put(".git/hooks/pre-commit", "#!/bin/sh\ngit add index.js\n");
    story.person("chmod +x .git/hooks/pre-commit");
    for (agent, line) in [("x", "one"), ("y", "ten")] {
        act_as(&mut a, Some(agent), &["x", "y"]);
        a.edit("index.js", line, &line.to_uppercase());
    }
    a.sh("collision-guard commit -m Ten");
    assert_eq!(story.run("git show HEAD:index.js").output, story::INDEX.replace("ten", "TEN"));
    story.tell("x ends");
    act_as(&mut a, Some("y"), &["y"]);
    assert!(!a.sh("collision-guard commit -m Both > /dev/null").failed);
});

story!(a_stop_hook_that_commits_a_running_subagents_lines_is_told, |story, a, b| {
    act_as(&mut a, Some("x"), &["x"]);
    a.edit("index.js", "one", "ONE");
    act_as(&mut a, None, &["x"]);
    assert_eq!(a.stop_hook("git commit -qam Turn").logs.len(), 1);
    act_as(&mut a, Some("x"), &["x"]);
    assert_eq!(a.read().notes.len(), 1);
});

story!(a_running_subagents_commit_cannot_be_dropped_by_the_rest_of_its_chat, |story, a, b| {
    act_as(&mut a, Some("x"), &["x", "y"]);
    a.edit("index.js", "one", "ONE");
    a.sh("git commit -qam Login");
    for agent in [Some("y"), None] {
        act_as(&mut a, agent, &["x", "y"]);
        assert!(a.sh("git reset --hard HEAD~").refused.is_some(), "{}", story.transcript());
    }
});

#[test]
fn a_subagent_may_rewrite_and_delete_its_parents_files_in_silence() {
    let story = story::Story::default();
    let mut chat = story.chat("a", "Plan and build");
    chat.write("draft.js", "a first draft\n");
    chat.write("plan.md", "the plan\n");
    act_as(&mut chat, Some("x"), &["x"]);
    chat.sh("cat draft.js");
    chat.write("draft.js", "something better\n");
    chat.sh("rm plan.md");
    act_as(&mut chat, None, &[]);
    chat.prompt("Go on");
    assert!(!story.transcript().contains("to the "), "{}", story.transcript());
}

#[test]
fn a_loss_to_a_sibling_is_restored_beside_a_loss_to_a_peer() {
    const RESET: &str = "perl -e 'system q(git reset -q --hard)'";
    let story = story::Story::default();
    let (mut chat, mut peer) = (story.chat("a", "Login"), story.chat("b", "Typos"));
    act_as(&mut chat, Some("x"), &["x", "y"]);
    chat.edit("index.js", "one", "ONE");
    peer.sh(RESET);
    chat.edit("index.js", "ten", "TEN");
    act_as(&mut chat, Some("y"), &["x", "y"]);
    chat.sh(RESET);
    act_as(&mut chat, Some("x"), &["x", "y"]);
    chat.sh("collision-guard restore index.js; collision-guard restore index.js");
    let expected = INDEX.replace("one", "ONE").replace("ten", "TEN");
    assert_eq!(story.get("index.js"), expected, "{}", story.transcript());
}

#[test]
fn a_loss_to_a_peer_that_cannot_be_restored_does_not_hide_one_to_a_sibling() {
    let story = story::Story::default();
    let (mut chat, mut peer) = (story.chat("a", "Login"), story.chat("b", "Typos"));
    act_as(&mut chat, Some("x"), &["x", "y"]);
    chat.edit("index.js", "one", "ONE");
    peer.will("Proceed").edit("index.js", "ONE", "uno");
    chat.will("Proceed").edit("index.js", "six\n", "six\nadded\n");
    act_as(&mut chat, Some("y"), &["x", "y"]);
    chat.edit("index.js", "added\n", "");
    act_as(&mut chat, Some("x"), &["x", "y"]);
    chat.sh("collision-guard restore index.js");
    let expected = INDEX.replace("one", "uno").replace("six\n", "six\nadded\n");
    assert_eq!(story.get("index.js"), expected, "{}", story.transcript());
}

#[test]
fn lines_that_came_back_after_their_author_emptied_the_file_can_be_lost_again() {
    let story = story::Story::default();
    story.person("sed -i s/ten/typed/ index.js");
    let mut a = story.chat("a", "Work in parallel");
    act_as(&mut a, Some("x"), &["x", "y"]);
    a.edit("index.js", "one", "ONE");
    a.sh(": > index.js");
    story.person("collision-guard restore index.js");
    act_as(&mut a, Some("y"), &["x", "y"]);
    let notes = a.sh("rm index.js").notes.concat();
    assert!(notes.contains("written by another part of this chat"), "{}", story.transcript());
    act_as(&mut a, Some("x"), &["x", "y"]);
    a.sh("collision-guard restore index.js");
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("ten", "typed"));
}

story!(a_subagent_reads_of_its_own_changes_and_not_of_its_chats, |story, a, b| {
    a.sender["running"] = serde_json::json!(["x", "y"]);
    a.agent = Some("x");
    a.edit("index.js", "one", "ONE");
    a.agent = Some("y");
    a.edit("src/util.js", "ten", "TEN");
    for command in [
        "git add -A",
        "collision-guard revert index.js src/util.js",
        "collision-guard revert .",
        "collision-guard commit -m Typos",
    ] {
        a.sh(command);
    }
    let transcript = story.transcript();
    assert!(!transcript.contains("this chat's") && !transcript.contains("this chat has"));
});
