//! Git commands. The differential test tries hundreds more against real git.

use serde_json::json;

/// The command that a refusal suggests first.
fn suggested(outcome: story::Outcome) -> String {
    outcome.refused.unwrap().lines().find_map(|line| line.strip_prefix("  ")).unwrap().to_owned()
}

story!(a_peers_uncommitted_work_is_out_of_reach_however_old, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.write("new.js", "new\n");
    b.write("my notes.md", "notes\n");
    b.edit("src/util.js", "ten", "TEN");
    story.pass(600);
    for command in [
        "git add -A && git commit -m \"It's done\"",
        "git reset --hard HEAD 2>&1",
        "git clean -fd",
        "git pull --autostash . main",
    ] {
        b.sh(command);
    }
    let safe = suggested(b.sh("git stash && npm test; git stash pop"));
    assert!(safe.contains("worktree --temporary"));
    b.cd("src");
    let safe = suggested(b.sh("git add -A"));
    b.sh(&safe);
    b.sh("git commit -qm Notes && git status --short");
});

story!(what_reaches_no_peer_is_silent, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.edit("src/util.js", "ten", "TEN");
    b.sh("git stash list; git add -An; git clean -n; echo 'git reset --hard'");
    b.sh("git stash push -q src && git stash pop -q && git checkout -- src");
    a.sh("git commit -qam Login");
    story.person("echo mine >> index.js");
    b.sh("git add -A && git reset -q --hard");
    a.edit("index.js", "two", "TWO");
    a.exit();
    b.sh("git commit -qam Everything");
});

story!(what_a_peer_staged_is_its_own, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("git add index.js");
    b.edit("src/util.js", "ten", "TEN");
    b.sh("git add src/util.js");
    b.sh("git commit -m Typos");
    b.sh("git reset");
    b.sh("git commit -qm Typos src/util.js && git status --short");
});

story!(a_peers_commit_and_stash_entry_are_its_own, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("git commit -qam Login");
    a.edit("index.js", "two", "TWO");
    a.sh("git stash -q");
    for command in [
        "git commit --amend -m Mine",
        "git reset --soft HEAD~1",
        "git stash pop",
        "git stash clear",
    ] {
        b.sh(command);
    }
    story.person("git worktree add -q ../side");
    b.sh("git -C ../side stash drop");
    b.sh("git commit -q --allow-empty -m Mine && git commit -q --amend --allow-empty -m Still");
    a.sh("git stash pop -q");
    b.sh("git checkout .");
});

story!(a_branch_switch_under_a_peer_is_asked_and_the_peer_is_told, |story, a, b| {
    b.sh("git switch -qc first");
    a.edit("index.js", "one", "ONE");
    b.will("Cancel").sh("git checkout -qb topic");
    b.will("Move to a worktree").sh("gh pr checkout 7");
    b.will("Proceed").sh("git checkout -qb topic");
    a.edit("index.js", "two", "TWO");
    story.pass(60);
    b.sh("git switch -q main");
    a.prompt("Go on");
    a.sh("git commit -qam Login");
    b.sh("git switch -qc last");
});

story!(allow_lets_the_last_refused_command_through_once, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    for (command, line) in [("git commit -qam Everything", "two"), ("git add -A", "three")] {
        b.sh(command);
        b.guard("allow");
        b.sh(command);
        a.edit("index.js", line, "changed");
        b.sh(command);
    }
    b.guard("");
});

story!(a_subagent_may_not_discard_a_running_siblings_work, |story, a, b| {
    a.sender["running"] = json!(["x", "y"]);
    a.agent = Some("x");
    a.edit("index.js", "one", "ONE");
    a.agent = Some("y");
    a.edit("index.js", "ten", "TEN");
    a.edit("src/util.js", "ten", "TEN");
    a.sh("git checkout .");
    a.sh("git stash");
    a.sh("git add -A");
    story.tell("x ends");
    a.sender["running"] = json!(["y"]);
    a.sh("git reset -q --hard");
});

story!(a_file_whose_lines_are_not_tracked_is_guarded_whole, |story, a, b| {
    a.write("logo.png", "\0\u{1}\u{2}");
    a.write(".env", "SECRET=hunter2\n");
    a.write("empty", "");
    b.sh("git clean -fdx");
    a.sh("git add -A && git commit -qm Logo");
    story.person("printf '\\0' >> logo.png; grep -rl hunter2 ~/.claude");
    b.sh("git checkout .");
});

story!(
    #[cfg(unix)]
    a_command_that_goes_into_a_submodule_is_judged_there,
    |story, a, b| {
        story.person(
        "for name in lib other; do git -c protocol.file.allow=always submodule -q add ./ $name; done \
         && git commit -qm Submodules",
    );
        a.edit("lib/index.js", "one", "ONE");
        for command in [
            "git submodule foreach git reset --hard",
            "git submodule foreach --recursive 'git checkout . && git clean -fd'",
            "git submodule update --init --force",
            "git submodule deinit -f lib",
            "git reset --hard --recurse-submodules",
            "git -c submodule.recurse=true checkout -f",
        ] {
            assert!(b.sh(command).refused.is_some(), "{command}");
        }
        for command in [
            "git submodule -q update --init",
            "git submodule -q update --force other",
            "git submodule -q foreach git status --short",
            "git reset -q --hard",
            "git -c submodule.recurse=true reset -q --hard --no-recurse-submodules",
        ] {
            assert!(b.sh(command).refused.is_none(), "{command}");
        }
        story.person("git -C lib status --short");
    }
);

story!(a_refusal_says_that_it_rests_on_an_unknown_argument, |_story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.sh("$(which git) checkout -- $(git diff --name-only)");
});
