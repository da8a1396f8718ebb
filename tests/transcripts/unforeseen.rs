//! Commits that the guard did not see coming, and git hooks that hide work for a while.

use story::{INDEX, Outcome, Tool};

/// The command that a refusal suggests.
fn suggested(outcome: Outcome) -> String {
    outcome.refused.unwrap().lines().find_map(|line| line.strip_prefix("  ")).unwrap().to_owned()
}

story!(
    a_script_that_commits_a_peers_lines_is_told_to_both_and_can_be_taken_apart,
    |story, a, b| {
        story.put("../release", "git add -A && git commit -qm Release");
        a.edit("index.js", "one", "ONE");
        b.edit("src/util.js", "ten", "TEN");
        let note = b.sh("perl -e 'system qq(sh $ENV{HOME}/release)'").notes.remove(0);
        a.read();
        b.sh(note.split('`').nth(1).unwrap());
        b.sh("collision-guard commit -m Typos && git status --short");
        a.sh("collision-guard commit -m Login && git status --short");
    }
);

story!(a_peers_own_commit_during_a_script_is_no_news, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    let outcome = b.sh_while("perl -e 1", || drop(a.sh("git commit -qam Login")));
    assert!(outcome.notes.is_empty() && a.read().notes.is_empty());
});

story!(a_commit_from_an_index_that_a_peer_left_stale_is_refused, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("export GIT_INDEX_FILE=~/own-index; git read-tree HEAD && git add index.js && git commit -qm Login");
    b.edit("src/util.js", "ten", "TEN");
    let command = "git add src/util.js && git commit -qm Typos";
    let safe = suggested(b.sh(command));
    b.sh(&safe);
    b.sh(command);
    assert_eq!(story.person("git show HEAD:index.js"), INDEX.replace("one", "ONE"));
});

story!(a_commit_after_a_soft_reset_to_a_ref_that_has_moved_is_refused, |story, a, b| {
    story.person("git worktree add -q -b side ../side");
    b.cd("../side");
    b.edit("src/util.js", "ten", "TEN");
    b.sh("git commit -qam Typos");
    a.edit("index.js", "one", "ONE");
    a.write("new.js", "new\n");
    a.sh("git add -A && git commit -qm Login");

    story.tell("b squashes its branch, in one command");
    let safe = suggested(b.sh("git reset --soft main && git commit -qm Squashed"));
    b.sh(&format!("{safe} && git commit -qm Squashed && git show --stat --format="));
    story.tell("and in two");
    b.sh("git reset --soft main");
    let safe = suggested(b.sh("git commit -qm Squashed"));
    assert!(b.sh(&safe).logs.is_empty());
    b.sh("git commit -qm Squashed && git show --stat --format=");
});

story!(a_peers_commit_can_still_be_undone_on_purpose, |story, a, b| {
    for file in ["index.js", "src/index.js", "src/util.js"] {
        a.edit(file, "one", "ONE");
        a.sh("git commit -qam Login");
    }
    story.pass(60);
    b.edit("index.js", "ONE", "one");
    let commands = [
        "git commit -qam Undo",
        "git revert --no-edit HEAD~1",
        "git revert -n HEAD~3",
        "git commit -qm Undo",
    ];
    for command in commands {
        let outcome = b.sh(&format!("{command} > /dev/null"));
        assert!(outcome.refused.is_none() && !outcome.failed, "{}", story.transcript());
    }
});

story!(a_commit_after_a_switch_that_the_chat_has_not_heard_of_is_refused_once, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.sh("git switch -qc topic");
    a.read();
    assert!(a.sh("git commit -qam Login").refused.is_some());
    assert!(a.sh("git commit -qam Login").refused.is_none());

    a.edit("index.js", "two", "TWO");
    story.person("git switch -qc by-hand");
    assert!(a.sh("collision-guard commit -m More").refused.is_some());

    story.tell("a switch by the chat itself, or by the person between turns, is no surprise");
    a.sh("git switch -qc own");
    assert!(a.sh("git commit -qam More").refused.is_none());
    story.person("git switch -qc between-turns");
    a.prompt("Commit again");
    assert!(a.sh("git commit -q --allow-empty -m Again").refused.is_none());
});

story!(a_write_is_refused_for_as_long_as_a_hook_hides_the_writers_lines, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    story.tell("b runs a hook, which takes unstaged changes out of the files");
    let hook = b.start(Tool::bash("pre-commit run"));
    b.beat();
    story.put("index.js", INDEX);
    let outcome = a.edit("index.js", "ten", "TEN");
    assert!(outcome.refused.is_some() && outcome.notes.is_empty());
    a.edit("src/util.js", "ten", "TEN");
    story.tell("the hook puts them back, and ends");
    story.put("index.js", INDEX.replace("one", "ONE"));
    b.end(hook);
    let outcome = a.edit("index.js", "ten", "TEN");
    assert!(outcome.refused.is_none() && outcome.asked.is_empty() && outcome.notes.is_empty());
    a.guard("who index.js");
});

story!(
    lines_that_a_hook_does_not_put_back_are_told_and_so_is_an_undone_change_that_it_does,
    |story, a, b| {
        a.edit("index.js", "one", "ONE");
        a.edit("src/util.js", "one\n", "one\nmistake\n");
        let backup = story.get("src/util.js");
        let hook = b.start(Tool::bash("npx lint-staged"));
        b.beat();
        a.edit("src/util.js", "mistake\n", "");
        story
            .tell("the hook fails, and restores one file from its backup and the other not at all");
        story.put("src/util.js", backup);
        story.put("index.js", INDEX);
        b.end(hook);
        a.read();
        a.sh("collision-guard restore --all");
        assert_eq!(
            [story.get("index.js"), story.get("src/util.js")],
            [INDEX.replace("one", "ONE"), INDEX.into()]
        );
    }
);

story!(a_stop_hook_that_commits_a_peers_lines_is_told_to_both, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    assert_eq!(b.stop_hook("git add -A && git commit -qm Turn").logs.len(), 1);
    assert_eq!(a.read().notes.len(), 1);
});

story!(a_stop_hook_that_formats_or_commits_only_its_chats_work_is_no_news, |story, a, b| {
    a.edit("index.js", "one", "ONE( )");
    b.edit("src/util.js", "ten", "TEN( )");
    let outcomes = [
        b.stop_hook("sed -i 's/( )/()/' index.js src/util.js"),
        b.stop_hook("git commit -qm Turn src/util.js"),
        a.prompt("Go on"),
        b.prompt("Go on"),
    ];
    assert!(outcomes.iter().all(|outcome| outcome.logs.is_empty() && outcome.notes.is_empty()));
    a.guard("who index.js");
});

#[test]
fn the_stop_hooks_of_a_chat_that_works_alone_are_not_watched() {
    let story = story::Story::default();
    let mut a = story.chat("a", "Work alone");
    a.edit("index.js", "one", "ONE");
    assert!(a.request(serde_json::json!({ "hooks": { "call": "stop" } }))["done"].is_null());
}

story!(a_soft_reset_to_a_remote_branch_that_a_peer_pushed_to_is_caught_too, |story, a, b| {
    story.person("git init -q --bare ../origin && git remote add origin ../origin && git push -q origin main");
    story.person("git worktree add -q -b side ../side");
    b.cd("../side");
    b.edit("src/util.js", "ten", "TEN");
    b.sh("git commit -qam Typos");
    a.edit("index.js", "one", "ONE");
    assert!(a.sh("git commit -qam Login && git push -q origin main").refused.is_none());
    let safe = suggested(b.sh("git reset --soft origin/main && git commit -qm Squashed"));
    b.sh(&format!("{safe} && git commit -qm Squashed && git show --stat --format="));
});

story!(a_stop_hook_is_watched_though_a_peer_has_just_ended_its_turn_too, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    story.tell("a's Stop hook runs the tests, which takes a while");
    a.request(serde_json::json!({ "hooks": { "call": "tests" } }));
    assert_eq!(b.stop_hook("git commit -qam Turn").logs.len(), 1, "{}", story.transcript());
});

story!(the_commits_of_a_script_that_makes_several_are_taken_apart_at_once, |story, a, b| {
    story.put(
        "../release",
        "git commit -qm One index.js; git commit -qam Two; git commit -q --allow-empty -m Tag",
    );
    a.edit("index.js", "one", "ONE");
    a.edit("src/index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    let notes = b.sh("perl -e 'system qq(sh $ENV{HOME}/release)'").notes;
    assert_eq!(notes.len(), 1);
    a.read();
    b.sh(notes[0].split('`').nth(1).unwrap());
    b.sh("collision-guard commit -m Typos && git status --short");
    a.sh("collision-guard commit -m Login && git status --short");
    assert_eq!(story.run("git log --format=%s").output, "Login\nTypos\nStart\n");
});

story!(a_commit_that_undoes_a_peers_after_a_computed_reset_is_told_to_both, |story, a, b| {
    story.person("git worktree add -q -b side ../side");
    b.edit("../side/src/util.js", "ten", "TEN");
    a.edit("index.js", "one", "ONE");
    a.sh("git commit -qam Login");
    let squash =
        |target| format!("cd ../side && git reset --soft $({target}) && git commit -qam Squashed");
    assert!(b.sh(&squash("git merge-base HEAD main")).notes.is_empty());
    let note = b.sh(&squash("git rev-parse main")).notes.remove(0);
    a.read();
    b.sh(&format!("{} > /dev/null", note.split('`').nth(1).unwrap()));
    assert_eq!(story.run("git show side:index.js").output, INDEX.replace("one", "ONE"));
});

story!(a_commit_that_a_peer_made_with_plumbing_is_guarded_too, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("export GIT_INDEX_FILE=~/own-index; git read-tree HEAD && git add index.js && git update-ref HEAD $(git commit-tree -p HEAD -m Login $(git write-tree))");
    b.edit("src/util.js", "ten", "TEN");
    assert!(b.sh("git add src/util.js && git commit -qm Typos").refused.is_some());
});

story!(a_subagent_may_not_undo_its_chats_commit_by_accident, |story, a, b| {
    story.person("git worktree add -q -b side ../side");
    a.edit("index.js", "one", "ONE");
    a.sh("git commit -qam Login");
    a.agent = Some("x");
    a.edit("../side/src/util.js", "ten", "TEN");
    assert!(a.sh("cd ../side && git reset --soft main && git commit -qam Typos").refused.is_some());
});

story!(a_held_write_goes_on_if_the_hook_ends_within_the_wait, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    let hook = b.start(Tool::bash("pre-commit run"));
    b.beat();
    story.put("index.js", INDEX);
    let journal_size = || story.run("cat ~/.claude/mods-data/*/v2/copies/*/journal | wc -c").output;
    let size_before = journal_size();
    let outcome = std::thread::scope(|threads| {
        let write = threads.spawn(|| a.sh("sed -i s/ten/TEN/ index.js"));
        // The guard saves the version without a's line when it looks at a's write.
        while journal_size() == size_before && !write.is_finished() {}
        story.tell("while that waits, the hook puts the line back, and ends");
        story.put("index.js", INDEX.replace("one", "ONE"));
        b.end(hook);
        write.join().unwrap()
    });
    assert!(outcome.refused.is_none() && outcome.notes.is_empty(), "{}", story.transcript());
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("ten", "TEN"));
});

story!(a_checkout_before_the_commit_does_not_excuse_a_stale_index, |story, a, b| {
    story.person("git branch old");
    a.edit("index.js", "one", "ONE");
    a.sh("export GIT_INDEX_FILE=~/own-index; git read-tree HEAD && git add index.js && git commit -qm Login");
    story.person("git branch same");
    b.edit("src/util.js", "ten", "TEN");
    let commit_after = |step| format!("git {step} && git add src/util.js && git commit -qm Typos");
    for step in ["checkout -- .gitignore", "checkout .gitignore", "checkout -qb fix", "switch same"]
    {
        assert!(b.sh(&commit_after(step)).refused.is_some(), "{}", story.transcript());
    }
    story.tell("a branch that lacks the commit cannot undo it");
    assert!(b.will("Proceed").sh(&commit_after("switch -q old")).refused.is_none());
});

story!(only_a_switch_of_its_own_shows_that_a_chat_knows_the_branch, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    story.person("git switch -qc topic");
    assert!(a.sh("git checkout -- src/util.js && git commit -qam Login").refused.is_some());
    story.person("git switch -qc other");
    assert!(a.sh("git checkout -q other && git commit -qam Login").refused.is_none());
});

story!(taking_a_scripts_commit_apart_keeps_the_commit_that_it_replaced, |story, a, b| {
    story.person("sed -i s/ten/TEN/ src/util.js; git commit -qam 'By hand'");
    a.edit("index.js", "one", "ONE");
    for script in [
        "git commit -qa --amend --no-edit",
        "git reset -q --soft HEAD~; git commit -qam Squashed",
        "git commit -qam One; git commit -q --amend -m Two; git tag v1",
    ] {
        story.put("../release", script);
        story.tell(&format!("the script is: {script}"));
        let note = b.sh("sh ../release").notes.remove(0);
        b.sh(note.split('`').nth(1).unwrap());
        assert_eq!(story.run("git log --format=%s").output, "By hand\nStart\n");
        assert_eq!(story.run("git status --short").output, " M index.js\n");
    }
});

story!(a_script_that_carries_a_peers_work_off_to_another_branch_is_told_to_both, |story, a, b| {
    story.put("../release", "git switch -qc rel; git add -A; git commit -qm Rel; git switch -q -");
    a.edit("index.js", "one", "ONE");
    a.edit("index.js", "five\n", "");
    a.write("new.js", "new\n");
    b.edit("src/util.js", "ten", "TEN");
    assert_eq!(b.sh("sh ../release").notes.len(), 1, "{}", story.transcript());
    let note = a.read().notes.remove(0);
    story.tell("the work is still known to be a's when its branch goes");
    assert!(!b.sh("git branch -qD rel").notes.concat().contains("probably by the person"));
    a.sh(note.split('`').nth(1).unwrap());
    a.sh("collision-guard commit -m Login && git status --short");
    b.sh("collision-guard commit -m Typos && git status --short");
    assert_eq!(
        story.run("git show HEAD~:index.js").output,
        INDEX.replace("one", "ONE").replace("five\n", "")
    );
    assert_eq!(story.run("git show HEAD~:src/util.js").output, INDEX);
});

story!(a_scripts_commit_is_told_though_the_command_checks_something_out_first, |story, a, b| {
    story.put("../release", "git commit -qam Release");
    a.edit("index.js", "one", "ONE");
    assert_eq!(b.sh("git checkout -- .gitignore && sh ../release").notes.len(), 1);
    assert_eq!(a.read().notes.len(), 1);
});
