//! `restore`.

use story::INDEX;

use crate::verbs::*;

const NOTHING_LOST: &str = "No lost work is known in this checkout.\n";

story!(restore_brings_back_what_a_script_reset_even_for_a_closed_chat, |story, a, b| {
    share_a_file(story, &mut a, &mut b);
    a.write("src/new.js", "new\n");
    a.edit("src/util.js", "one", "ONE");
    story.chat("c", "Tidy up").sh("perl -e 'system qq(git reset -q --hard; git clean -qfd)'");
    a.exit();
    story.person("sed -i s/one/other/ src/util.js");
    b.sh("collision-guard restore");
    b.guard("restore index.js");
    story.show("index.js");
    b.sh("collision-guard restore --all | sed 's/saved at .*/saved at …/'; cat src/new.js");
    story.show("src/util.js");
});

case!(a_deleted_file_comes_back_whole, |story, a, b| {
    a.edit("index.js", "five", "FIVE");
    b.sh("rm index.js");
    mentions(&succeeds(story, &mut b, "restore index.js"), "which had been deleted");
    holds(story, "index.js", &INDEX.replace("five", "FIVE"));
    prints(story, "collision-guard restore", NOTHING_LOST);
    succeeds(story, &mut a, "commit -m Still-mine");
    prints(story, "git status --short", "");
});

case!(neighbouring_lines_of_two_chats_come_back_together, |story, a, b| {
    a.edit("index.js", "two\n", "two\nof a\n");
    b.edit("index.js", "of a\n", "of a\nof b\n");
    let before = story.get("index.js");
    story.person("git checkout -- index.js");
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &before);
});

case!(each_chat_gets_its_own_line_back_after_the_next_line_was_edited, |story, a, b| {
    a.edit("index.js", "two\n", "two\nof a\n");
    b.edit("index.js", "of a\n", "of a\nof b\n");
    story.person("git checkout -- index.js");
    b.edit("index.js", "three", "THREE");
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &INDEX.replace("three", "of a\nTHREE"));
    succeeds(story, &mut b, "restore index.js");
    holds(story, "index.js", &INDEX.replace("three", "of a\nof b\nTHREE"));
});

case!(lines_that_came_with_the_loss_stay, |story, a, b| {
    a.edit("index.js", "two", "TWO");
    b.edit("index.js", "five", "FIVE");
    story.put("index.js", INDEX.replace("ten", "TEN"));
    story.person("collision-guard restore index.js");
    holds(
        story,
        "index.js",
        &INDEX.replace("two", "TWO").replace("five", "FIVE").replace("ten", "TEN"),
    );
});

case!(a_commit_since_the_loss_is_not_undone, |story, a, b| {
    story.person(
        "git switch -qc topic; sed -i s/ten/TEN/ index.js; git commit -qam Ten; git switch -q main",
    );
    a.edit("index.js", "two", "TWO");
    story.person("git switch -qf topic");
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &INDEX.replace("two", "TWO").replace("ten", "TEN"));
});

case!(folders_several_paths_and_everything_can_be_restored, |story, a, b| {
    let files = ["index.js", "src/index.js", "src/util.js", "my notes.md", "docs/new.md"];
    for file in files {
        a.write(file, &format!("{INDEX}more\n"));
    }
    let everything = story.person("git status --short");
    for arguments in [".", "--all", "src index.js 'my notes.md' docs"] {
        story.person("git reset -q --hard; git clean -qfd");
        succeeds(story, &mut b, &format!("restore {arguments}"));
        prints(story, "git status --short", &everything);
    }
    story.person("git reset -q --hard; git clean -qfd");
    succeeds(story, &mut b, "restore src");
    b.guard("restore my notes.md");
    prints(story, "git status --short", " M src/index.js\n M src/util.js\n?? \"my notes.md\"\n");
    b.guard("restore --all");
    prints(story, "git status --short", &everything);
});

case!(
    #[cfg(unix)]
    bytes_modes_and_links_come_back_exactly,
    |story, a, b| {
        story.person(
            "printf '\\0old' > logo.png; ln -s index.js link; git add -A; git commit -qm More",
        );
        a.sh("printf 'a\\r\\nb\\n\\xff' > run.sh; chmod 750 run.sh; chmod +x src/util.js; echo more >> src/util.js");
        a.sh("printf '\\0new' > logo.png; ln -sfn src link; ln -s nowhere new; printf '\\0' > new.bin");
        let describe = "git status --short; git diff --summary; cksum run.sh logo.png new.bin; readlink link new; find . -perm 750";
        let before = story.person(describe);
        story.person("git reset -q --hard; git clean -qfd");
        succeeds(story, &mut a, "restore --all");
        prints(story, describe, &before);
        prints(story, "collision-guard restore", NOTHING_LOST);
    }
);

case!(a_clash_shows_the_lost_lines_and_names_a_version_that_existed, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.edit("index.js", "ten", "TEN");
    let before = story.get("index.js");
    story.person("git checkout -- index.js; sed -i s/one/other/ index.js");
    let output = fails(story, &mut a, "restore index.js");
    mentions(&output, "| ONE\n");
    assert_eq!(saved_copy(&output), before.as_bytes());
    holds(story, "index.js", &INDEX.replace("one", "other"));
});

case!(a_picture_that_was_changed_again_is_left_and_its_lost_version_is_named, |story, a, b| {
    a.write("logo.png", "\0first");
    b.write("logo.png", "\0second");
    b.write("logo.png", "\0third");
    assert_eq!(saved_copy(&fails(story, &mut a, "restore logo.png")), b"\0first");
    holds(story, "logo.png", "\0third");
});

case!(what_a_chat_discarded_of_the_persons_is_lost_work, |story, a, b| {
    story.person("echo mine | tee -a index.js src/index.js src/util.js > notes.txt");
    a.prompt("Tidy up");
    a.sh("git checkout -- index.js");
    a.sh("rm notes.txt");
    a.write("src/index.js", &INDEX.replace("one", "ONE"));
    a.edit("src/util.js", "mine\n", "");
    let list = a.guard("restore");
    mentions(&list, "notes.txt: 1 line of the person's own");
    assert!(!list.contains("util.js"), "{list}");
    succeeds(story, &mut a, "restore --all");
    holds(story, "index.js", &format!("{INDEX}mine\n"));
    holds(story, "notes.txt", "mine\n");
    holds(story, "src/index.js", &format!("{}mine\n", INDEX.replace("one", "ONE")));
    holds(story, "src/util.js", INDEX);
});

case!(what_the_person_removed_or_a_merge_had_brought_is_not_lost, |story, a, b| {
    crate::revert::with_a_branch_to_merge(story);
    story.person("echo mine >> src/util.js");
    a.edit("src/util.js", "one", "ONE");
    story.person("sed -i /mine/d src/util.js");
    a.sh("git merge -q --no-commit --no-ff topic");
    a.sh("git merge --abort");
    prints(story, "collision-guard restore", NOTHING_LOST);
});

case!(what_the_chats_own_script_took_comes_back_when_the_file_is_named, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    put_script(story, "git checkout -q -- .");
    a.sh(RUN_SCRIPT);
    assert_eq!(succeeds(story, &mut a, "restore --all"), NOTHING_LOST);
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &INDEX.replace("one", "ONE"));
});

case!(a_file_that_was_deleted_after_the_loss_comes_back_with_the_lines, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    story.put("index.js", INDEX.replace("ten", "TEN"));
    a.read();
    b.sh("rm index.js");
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &INDEX.replace("one", "ONE").replace("ten", "TEN"));
});

case!(a_deletion_that_was_undone_is_restored_too, |story, a, b| {
    a.sh("rm index.js");
    story.person("git checkout -- index.js");
    succeeds(story, &mut a, "restore index.js");
    prints(story, "git status --short", " D index.js\n");
});

case!(line_ends_that_git_converts_come_back_as_they_were, |story, a, b| {
    story.person("git config core.autocrlf true; rm index.js; git checkout -q .");
    a.edit("index.js", "one", "ONE");
    story.person("echo mine >> index.js");
    let before = story.get("index.js");
    b.sh("rm index.js");
    story.person("git checkout -q -- index.js");
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &before);
});

case!(a_new_file_is_not_restored_over_another_of_that_name, |story, a, b| {
    a.write("new.js", "of a\n");
    story.person("rm new.js");
    b.write("new.js", "of b\n");
    a.sh("collision-guard restore new.js");
    mentions(&story.get("new.js"), "of b\n");
});

case!(
    #[cfg(unix)]
    a_mode_that_was_all_the_work_comes_back,
    |story, a, b| {
        a.sh("chmod +x index.js");
        story.person("git checkout -- index.js");
        succeeds(story, &mut a, "restore index.js");
        prints(story, "git diff --summary", " mode change 100644 => 100755 index.js\n");
        succeeds(story, &mut a, "commit -m Still-mine");
    }
);

case!(restoring_twice_does_not_bring_the_damage_back, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.write("logo.png", "\0of a");
    b.sh("rm index.js");
    b.write("logo.png", "\0of b");
    for _ in 0..2 {
        succeeds(story, &mut a, "restore --all");
        holds(story, "index.js", &INDEX.replace("one", "ONE"));
        holds(story, "logo.png", "\0of a");
    }
    fails(story, &mut b, "restore index.js");
    succeeds(story, &mut b, "restore logo.png");
    holds(story, "logo.png", "\0of b");
});

case!(a_notebook_is_restored_only_if_it_stays_json, |story, a, b| {
    let notebook = "[1,\n2,\n3,\n4,\n5]\n";
    story.put("n.ipynb", notebook);
    story.person("git add n.ipynb; git commit -qm Notebook");
    a.edit("n.ipynb", "[1", "[[1");
    b.edit("n.ipynb", "5]", "5]]");
    story.put("n.ipynb", notebook.replace('3', "9"));
    fails(story, &mut a, "restore n.ipynb");
    story.person("collision-guard restore n.ipynb");
    holds(story, "n.ipynb", "[[1,\n2,\n9,\n4,\n5]]\n");
});

case!(a_removed_line_goes_again_after_the_file_was_deleted_and_checked_out, |story, a, b| {
    a.edit("index.js", "five\n", "");
    b.sh("rm index.js");
    story.person("git checkout -- index.js");
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &INDEX.replace("five\n", ""));
});

#[test]
fn restore_all_brings_back_everybodys_lines_in_one_run() {
    let story = story::Story::default();
    let (mut a, mut b) = (story.chat("a", "Login"), story.chat("b", "Typos"));
    a.edit("index.js", "one", "ONE");
    b.edit("index.js", "ten", "TEN");
    story.person("git checkout -q .; sed -i s/five/typed/ index.js");
    a.guard("restore --all");
    let expected =
        story::INDEX.replace("one", "ONE").replace("five", "typed").replace("ten", "TEN");
    assert_eq!(story.get("index.js"), expected);
}

story!(a_moved_file_that_is_deleted_and_restored_still_counts_as_moved, |story, a, b| {
    a.sh("mv index.js moved.js");
    a.edit("moved.js", "one", "ONE");
    b.will("Proceed").sh("rm moved.js");
    a.sh("collision-guard restore moved.js");
    b.edit("moved.js", "ten", "TEN");
    b.sh("collision-guard commit -m Ten");
    assert_eq!(
        story.run("git show HEAD:index.js").output,
        INDEX.replace("ten", "TEN"),
        "{}",
        story.transcript()
    );
});

case!(a_closed_chats_file_that_was_overwritten_whole_comes_back, |story, a, b| {
    a.write("notes.md", "the first plan\nin two lines\n");
    a.exit();
    mentions(&b.write("notes.md", "something else\n").logs[0], "/guard restore notes.md");
    b.guard("restore notes.md");
    holds(story, "notes.md", "the first plan\nin two lines\n");
});

#[test]
fn a_second_restore_does_not_empty_the_file_again() {
    for is_by_subagent in [true, false] {
        let story = &story::Story::default();
        let (mut a, mut b) = (story.chat("a", "Login"), story.chat("b", "Typos"));
        a.sender["running"] = serde_json::json!(["x", "y"]);
        a.agent = Some("x");
        a.edit("index.js", "one", "ONE");
        a.agent = Some("y");
        (if is_by_subagent { &mut a } else { &mut b }).sh(": > index.js");
        for agent in [Some("x"), Some("y"), None] {
            a.agent = agent;
            for chat in [&mut a, &mut b] {
                chat.sh("collision-guard restore index.js");
                holds(story, "index.js", &INDEX.replace("one", "ONE"));
            }
        }
    }
}

case!(restoring_a_deleted_file_is_no_loss_for_whoever_deleted_it, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    for deletion in ["rm index.js", ": > index.js"] {
        b.will("Proceed").sh(deletion);
        a.read();
        let notes = [a.sh("collision-guard restore index.js").notes, b.read().notes];
        assert!(notes.concat().is_empty(), "{}", story.transcript());
    }
});

case!(an_earlier_loss_outlives_the_chats_undone_emptying_of_the_file, |story, a, b| {
    b.edit("index.js", "seven\n", "seven\nlost\n");
    story.person("git checkout -q index.js");
    b.beat();
    a.edit("index.js", "one", "ONE");
    b.sh(": > index.js");
    succeeds(story, &mut a, "restore index.js");
    succeeds(story, &mut b, "restore index.js");
    holds(story, "index.js", &INDEX.replace("one", "ONE").replace("seven\n", "seven\nlost\n"));
});

#[test]
fn a_lost_move_comes_back_whole_and_can_be_committed() {
    let moves = ["git mv index.js lib.js", "mv index.js lib.js", "mv index.js x && mv x lib.js"];
    let discards = ["git reset -q --hard; git clean -fdq", "git reset -q; git checkout -q ."];
    let cases = [
        (moves[0], false, discards[0], "--all"),
        (moves[1], false, discards[0], "index.js"),
        (moves[2], false, discards[1], "--all"),
        (moves[0], true, discards[0], "lib.js"),
        (moves[1], true, discards[0], "--all"),
    ];
    for (command, is_edited, discard, argument) in cases {
        let story = &story::Story::default();
        let mut a = story.chat("a", "Refactor the login flow");
        a.sh(command);
        if is_edited {
            a.edit("lib.js", "one", "ONE");
        }
        let moved = story.get("lib.js");
        story.person(discard);
        a.prompt("Go on");
        succeeds(story, &mut a, &format!("restore {argument}"));
        prints(story, "ls *.js; cat lib.js", &format!("lib.js\n{moved}"));
        mentions(&succeeds(story, &mut a, "restore"), "No lost work");
        succeeds(story, &mut a, "commit -m Move");
        prints(story, "git status --short", "");
    }
}

#[test]
fn a_lost_move_of_a_picture_or_a_link_comes_back_whole() {
    let picture = r"printf '\0old' > old";
    let cases = [
        (picture, "git mv old new"),
        (picture, r"git mv old new; printf '\0changed' >> new"),
        (picture, "mv old new"),
        ("ln -s index.js old", "git mv old new"),
    ];
    for (creation, change) in cases {
        if cfg!(windows) && creation != picture {
            continue;
        }
        let story = &story::Story::default();
        story.person(&format!("{creation}; git add old; git commit -qm Add"));
        let mut a = story.chat("a", "Refactor the login flow");
        for command in change.split("; ") {
            a.sh(command);
        }
        let moved = story.get("new");
        story.person("git reset -q --hard; git clean -fdq");
        a.prompt("Go on");
        succeeds(story, &mut a, "restore --all");
        holds(story, "new", &moved);
        mentions(&succeeds(story, &mut a, "restore"), "No lost work");
        succeeds(story, &mut a, "commit -m Move");
        prints(story, "git status --short; git ls-files old new", "new\n");
    }
}

case!(a_restored_deletion_is_still_its_chats_to_commit, |story, a, b| {
    a.sh("rm index.js");
    story.person("git checkout -q .");
    succeeds(story, &mut b, "restore --all");
    succeeds(story, &mut a, "commit -m Gone");
    prints(story, "git status --short; git ls-files index.js", "");
});

case!(the_lines_in_a_restored_move_keep_their_authors, |story, a, b| {
    b.edit("index.js", "ten", "TEN");
    a.sh("git mv index.js lib.js");
    story.person("git reset -q --hard");
    succeeds(story, &mut a, "restore --all");
    holds(story, "lib.js", &INDEX.replace("ten", "TEN"));
    succeeds(story, &mut a, "commit -m Move");
    prints(story, "git ls-files index.js; git show HEAD:lib.js", INDEX);
    succeeds(story, &mut b, "commit -m Typos");
    prints(story, "git status --short", "");
});

case!(a_chats_line_that_comes_back_with_all_that_it_discarded_is_guarded_again, |story, a, b| {
    a.edit("index.js", "one\n", "one\nby a\n");
    let before = story.get("index.js").replace("nine\n", "nine\nby b\n");
    b.sh_while("perl -e 1", || story.put("index.js", &before));

    b.sh("perl -e 'system q(git checkout -q .)'");
    succeeds(story, &mut a, "restore index.js");
    assert!(b.read().notes.is_empty(), "{}", story.transcript());
    story.person("sed -i '/by b/d' index.js");
    succeeds(story, &mut b, "restore index.js");
    holds(story, "index.js", &before);
});
