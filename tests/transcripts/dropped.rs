//! Work that is in no file of the checkout when it goes: commits, staged lines, stash entries, and
//! all that another checkout holds.

use story::{INDEX, Outcome, Story};

/// Runs the command that the person was told of.
fn follow_advice(story: &Story, outcome: Outcome) {
    assert_eq!(outcome.logs.len(), 1, "{}", story.transcript());
    story.person(outcome.logs[0].split('`').nth(1).unwrap());
}

/// The copy of `file` in the folder that the person was told of.
fn saved_copy(story: &Story, outcome: &Outcome, file: &str) -> String {
    assert_eq!(outcome.logs.len(), 1, "{}", story.transcript());
    let folder = outcome.logs[0].rsplit('"').nth(1).unwrap();
    story.get(&format!("{folder}/{file}"))
}

#[track_caller]
fn assert_all_silent(story: &Story, chat: &mut story::Chat, commands: &[&str]) {
    for command in commands {
        let Outcome { logs, notes, failures, failed, .. } = chat.sh(command);
        let is_silent = logs.is_empty() && notes.is_empty() && failures.is_empty();
        assert!(is_silent && !failed, "{}", story.transcript());
    }
}

story!(the_persons_work_that_a_chat_commits_and_then_drops_is_told, |story, a, b| {
    story.person("sed -i s/one/typed/ index.js");
    a.prompt("Try something");
    a.edit("src/util.js", "ten", "TEN");
    a.sh("git commit -qam All");
    follow_advice(story, a.sh("git reset -q --hard HEAD~"));
    assert!(story.run("git log -p --branches").output.contains("+typed"));
});

story!(
    commits_of_the_person_or_a_closed_chat_that_no_branch_holds_any_more_are_told,
    |story, a, b| {
        story.person("sed -i s/one/typed/ index.js; git commit -qam One; echo x > new.js; git add .; git commit -qm Two");
        follow_advice(story, a.sh("perl -e 'system q(git reset -q --hard HEAD~2)'"));
        b.sh("git switch -qc side && echo side > side.js && git add . && git commit -qm Side && git switch -q main");
        b.exit();
        follow_advice(story, a.sh("git branch -qD side"));
        story.person("git log --format=%s --branches --topo-order | sort");
    }
);

#[test]
fn dropping_commits_is_no_news_if_their_work_is_kept_or_is_the_chats_own() {
    let story = &Story::default();
    story.person("git switch -qc side; sed -i s/five/SIDE/ src/util.js; git commit -qam Side; git switch -q main");
    story.person(
        "sed -i s/one/typed/ index.js; echo mine > notes.md; git add .; git commit -qm Mine",
    );
    let mut a = story.chat("a", "Work alone");
    let commands = [
        "git commit -q --amend -m Reworded",
        "git reset -q --soft HEAD~ && git commit -qm Squashed",
        "git reset -q HEAD~",
        "git add -A && git commit -qm Again",
        "git rebase -q main side && git switch -q main",
        "git cherry-pick side > /dev/null",
        "git reset -q --hard HEAD~",
        "git merge -q --no-ff side -m Merge && git reset -q --hard HEAD~",
        "git merge -q --squash side > /dev/null && git commit -qm Squashed && git switch -qc old HEAD~",
        "git branch -qD side",
        "sed -i s/ten/TEN/ index.js && echo own > own.js",
        "git add -A && git commit -qm Own",
        "git reset -q --hard HEAD~",
    ];
    assert_all_silent(story, &mut a, &commands);
}

story!(the_persons_lines_that_were_only_staged_are_saved_and_told, |story, a, b| {
    for command in
        ["git reset -q --hard", "git checkout -q HEAD -- index.js", "git restore --staged ."]
    {
        story.person(
            "sed -i s/one/typed/ index.js; git add index.js; git restore -W -s HEAD index.js",
        );
        let outcome = a.sh(command);
        assert_eq!(saved_copy(story, &outcome, "index.js"), INDEX.replace("one", "typed"));
    }
});

#[test]
fn unstaging_is_no_news_if_the_lines_are_in_the_file_or_are_the_chats_own() {
    let story = &Story::default();
    story.person("sed -i s/one/typed/ index.js; git add index.js; echo more >> index.js");
    let mut a = story.chat("a", "Work alone");
    let commands = [
        "git reset -q",
        "sed -i s/ten/first/ src/util.js",
        "git add src/util.js",
        "sed -i s/first/second/ src/util.js",
        "git restore --staged src/util.js",
    ];
    assert_all_silent(story, &mut a, &commands);
}

story!(the_work_in_a_checkout_that_a_chat_deletes_is_saved_and_told, |story, a, b| {
    story.put(".git/info/exclude", "trees\n");
    for (place, command) in [
        ("../side", "git worktree remove --force side"),
        ("../other", "rm -rf ../other"),
        ("trees/nested", "rm -rf trees"),
    ] {
        story.person(&format!("git worktree add -q {place}; cd {place}; sed -i s/one/typed/ index.js; echo mine > src/notes.md"));
        let outcome = a.sh(command);
        assert_eq!(saved_copy(story, &outcome, "index.js"), INDEX.replace("one", "typed"));
        assert_eq!(saved_copy(story, &outcome, "src/notes.md"), "mine\n");
    }
    story.person("git worktree add -q ../closed");
    b.write("../closed/new.js", "new\n");
    b.exit();
    let outcome = a.sh("git worktree remove -f ../closed");
    assert_eq!(saved_copy(story, &outcome, "new.js"), "new\n");
});

#[test]
fn a_checkout_that_is_emptied_with_its_git_folder_is_told_and_its_secrets_are_not_copied() {
    let story = &Story::default();
    story.person("echo saved-key > server.pem; git add server.pem; rm server.pem");
    story.person("echo saved-key > other.pem; echo mine >> index.js");
    let mut a = story.chat("a", "Start afresh");
    a.sh("git reset -q");
    let outcome = a.sh("rm -rf ./* .git");
    assert!(saved_copy(story, &outcome, "index.js").contains("mine"));
    assert_eq!(story.run("grep -rl saved-key ~/.claude").output, "");
}

story!(the_persons_work_in_a_clone_that_is_made_anew_can_be_restored, |story, a, b| {
    story.person("git clone -q . ../clone; sed -i s/one/typed/ ../clone/index.js");
    assert_eq!(a.sh("rm -rf ../clone && git clone -q . ../clone").logs.len(), 1);
    a.guard("restore ../clone/index.js");
    assert_eq!(story.get("../clone/index.js"), INDEX.replace("one", "typed"));
});

story!(a_chat_whose_worktree_is_removed_behind_its_back_is_told_once, |story, a, b| {
    story.person("git worktree add -q ../side");
    a.edit("../side/index.js", "one", "ONE");
    story.person("git worktree remove --force ../side");
    let outcome = a.prompt("Go on");
    assert_eq!(saved_copy(story, &outcome, "index.js"), INDEX.replace("one", "ONE"));
    assert!(a.prompt("And on").logs.is_empty());
});

#[test]
fn removing_a_worktree_is_no_news_if_its_work_is_kept_or_is_the_chats_own() {
    let story = &Story::default();
    story.person("for name in clean own copied moved; do git worktree add -q ../$name; done");
    story.person("echo mine > ../copied/notes.md; echo mine > ../moved/plan.md");
    let mut a = story.chat("a", "Work alone");
    let commands = [
        "git worktree remove --force ../clean",
        "sed -i s/one/ONE/ ../own/index.js",
        "git worktree remove --force ../own",
        "cp ../copied/notes.md . && git worktree remove --force ../copied",
        "sed -i s/one/ONE/ ../moved/index.js",
        "git worktree move ../moved ../elsewhere",
        "git worktree add -q ../built && cd ../built && perl -e 'system q(echo x > lock)'",
        "git worktree remove --force ../built",
    ];
    assert_all_silent(story, &mut a, &commands);
}

#[test]
fn a_chats_experiments_in_the_temporary_folder_are_no_news() {
    let story = &Story::default();
    story.env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, story.home.join("tmp"));
    story.person("mkdir ../tmp");
    let mut a = story.chat("a", "Work alone");
    let set_up =
        "git clone -q . ../tmp/try; cd ../tmp/try; echo x | tee a b; git add a; git commit -qm Try";
    let commands = [
        "sed -i s/one/ONE/ index.js",
        &format!("perl -e 'system q({set_up})'"),
        "git -C ../tmp/try reset -q --hard HEAD~",
        "rm -rf ../tmp/try",
    ];
    assert_all_silent(story, &mut a, &commands);
}

story!(the_persons_stash_entry_is_still_theirs_once_a_chat_has_popped_it, |story, a, b| {
    story.person("sed -i s/one/typed/ index.js; git stash -q");
    assert!(a.sh("git stash pop -q").logs.is_empty());
    a.sh("git reset -q --hard");
    a.guard("restore index.js");
    assert_eq!(story.get("index.js"), INDEX.replace("one", "typed"));

    story.person("git checkout -q .; echo mine > notes.md; git stash -qu");
    follow_advice(story, a.sh("git stash pop -q && git clean -qfd"));
    story.tell("an entry that was applied may be dropped");
    assert_all_silent(story, &mut a, &["git stash apply -q", "git stash drop -q"]);
});

story!(a_chat_that_drops_its_stash_entry_after_a_failed_pop_is_told, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("git stash -q");
    b.edit("index.js", "one", "UNO");
    a.sh("git stash pop > /dev/null 2>&1");
    let outcome = a.sh("git stash drop -q");
    assert!(outcome.logs.is_empty());
    a.sh(outcome.notes[0].split('`').nth(1).unwrap());
    assert!(story.run("git stash show -p").output.contains("+ONE"));
});

story!(a_commit_that_was_only_fetched_is_nobodys_work_here, |story, a, b| {
    story.person("git clone -q . ../theirs; git remote add origin ../theirs");
    let colleague_commits = |text: &str| {
        let commit = format!("echo {text} > pr.js; git add .; git commit -qm {text}");
        let publish = "git update-ref refs/pull/1/head HEAD";
        story.person(&format!("cd ../theirs; git checkout -qB pr main; {commit}; {publish}"));
    };
    colleague_commits("first");
    a.sh("git fetch -q && git switch -q pr");
    colleague_commits("second");
    let after_force_push = ["git fetch -q && git reset -q --hard origin/pr", "git switch -q main"];
    assert_all_silent(story, &mut a, &after_force_push);
    colleague_commits("third");
    let reviews = [
        "git fetch -q origin pull/1/head && git checkout -q FETCH_HEAD",
        "git switch -q main",
        "git fetch -q origin pull/1/head:review",
        "git fetch -q origin main",
        "git branch -qD review",
        "git fetch -q origin pull/1/head:review",
    ];
    assert_all_silent(story, &mut a, &reviews);
    story.tell("what the person commits on top of it is theirs");
    story.person("git switch -q review; echo x > mine.js; git add .; git commit -qm Mine; git switch -q main");
    follow_advice(story, a.sh("git branch -qD review"));
});
