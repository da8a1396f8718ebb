//! `revert`.

use story::{INDEX, Story};

use crate::verbs::*;

story!(
    #[cfg(unix)]
    revert_undoes_only_this_chats_changes_and_keeps_modes,
    |story, a, b| {
        story.person(
            "chmod +x index.js src/util.js; ln -s index.js link; git add -A; git commit -qm Modes",
        );
        share_a_file(story, &mut a, &mut b);
        a.write("new.js", "new\n");
        a.sh("rm src/util.js");
        a.sh("collision-guard revert link new.js src | head -1");
        story
            .person(&format!("{STATE}; git diff --summary; find . -name '*.js' -perm -100 | sort"));
        a.read();
        b.read();
        a.guard("restore");
    }
);

/// `index.js` with a line that the person has not committed.
fn with_the_persons_line(story: &Story) -> String {
    story.person("echo mine >> index.js");
    format!("{INDEX}mine\n")
}

case!(stashing_the_persons_line_does_not_make_it_the_chats, |story, a, b| {
    let before = with_the_persons_line(story);
    a.sh("git stash -q");
    a.sh("git stash pop -q");
    fails(story, &mut a, "revert index.js");
    a.edit("index.js", "one", "ONE");
    a.sh("git stash -q && npm test > /dev/null 2>&1; git stash pop -q");
    succeeds(story, &mut a, "revert index.js");
    holds(story, "index.js", &before);
});

case!(a_moved_file_goes_back_with_everybody_elses_lines, |story, a, b| {
    let before = with_the_persons_line(story);
    b.edit("index.js", "five", "FIVE");
    a.sh("mv index.js main.js");
    a.edit("main.js", "one", "ONE");
    b.edit("main.js", "seven", "SEVEN");
    succeeds(story, &mut a, "revert main.js");
    holds(story, "index.js", &before.replace("five", "FIVE").replace("seven", "SEVEN"));
    prints(
        story,
        "git status --short; collision-guard restore",
        " M index.js\nNo lost work is known in this checkout.\n",
    );
    fails(story, &mut a, "revert .");
    succeeds(story, &mut b, "revert .");
    holds(story, "index.js", &before);
});

case!(a_peers_lines_go_back_with_a_file_whose_move_was_stashed_meanwhile, |story, a, b| {
    b.edit("index.js", "five", "FIVE");
    a.sh("mv index.js main.js");
    story.person("git stash -uq");
    b.prompt("Look around");
    b.sh("git status");
    story.authors("index.js");
    story.person("git stash pop -q");
    b.edit("main.js", "seven", "SEVEN");
    succeeds(story, &mut a, "revert .");
    prints(story, "collision-guard restore", "No lost work is known in this checkout.\n");
    succeeds(story, &mut b, "revert .");
    holds(story, "index.js", INDEX);
});

case!(a_peers_lines_go_back_with_a_file_whose_old_name_the_chat_had_used, |story, a, b| {
    b.edit("index.js", "five", "FIVE");
    a.sh("mv index.js main.js");
    a.write("index.js", "import main\n");
    succeeds(story, &mut a, "revert .");
    prints(story, "collision-guard restore", "No lost work is known in this checkout.\n");
    succeeds(story, &mut b, "revert .");
    holds(story, "index.js", INDEX);
});

case!(a_file_that_moves_again_after_a_committed_move_keeps_its_committed_lines, |story, a, b| {
    a.sh("mv index.js main.js");
    story.person("git add -A && git commit -qm Move");
    b.edit("main.js", "one", "ONE");
    a.sh("mv main.js app.js");
    succeeds(story, &mut b, "revert .");
    holds(story, "app.js", INDEX);
    succeeds(story, &mut a, "revert .");
    prints(story, "git status --short", "");
});

case!(a_move_and_a_new_file_are_undone_after_a_stash_has_changed_their_line_ends, |story, a, b| {
    story.person("git config core.autocrlf true");
    a.sh("mv index.js main.js");
    a.write("new.js", "new\n");
    a.sh("git stash -uq");
    a.sh("git stash pop -q");
    succeeds(story, &mut a, "revert .");
    prints(story, "ls *.js", "index.js\n");
});

case!(a_staged_move_is_taken_out_of_the_index_too, |story, a, b| {
    let before = with_the_persons_line(story);
    a.sh("git mv index.js main.js");
    succeeds(story, &mut a, "revert .");
    holds(story, "index.js", &before);
    prints(story, "git status --short", " M index.js\n");
});

case!(a_moved_folder_goes_back_with_the_persons_files, |story, a, b| {
    story.person("echo mine >> src/util.js; echo notes > src/notes.txt");
    a.prompt("Move it");
    a.sh("mv src lib");
    succeeds(story, &mut a, "revert .");
    holds(story, "src/util.js", &format!("{INDEX}mine\n"));
    holds(story, "src/notes.txt", "notes\n");
    prints(story, "git status --short", " M src/util.js\n?? src/notes.txt\n");
});

case!(
    #[cfg(target_os = "linux")]
    a_folder_that_is_mounted_into_the_checkout_is_reverted_too,
    |story, a, b| {
        if !story.can_mount() {
            return;
        }
        let before = with_the_persons_line(story);
        story.person(r"printf '\0old' > src/logo.png; git add src; git commit -qm Logo");
        a.sh("mv index.js src/main.js");
        a.sh(r"printf '\0new' > src/logo.png");
        let outcome = a.sh("bwrap --dev-bind / / --bind src $PWD/src collision-guard revert .");
        assert!(!outcome.failed, "{}", outcome.output);
        holds(story, "index.js", &before);
        prints(story, "git status --short", " M index.js\n");
    }
);

case!(a_file_does_not_go_back_over_one_that_has_its_old_name, |story, a, b| {
    a.sh("mv index.js main.js");
    b.write("index.js", "new\n");
    mentions(&fails(story, &mut a, "revert ."), "another file now has the name");
    holds(story, "index.js", "new\n");
    holds(story, "main.js", INDEX);
});

case!(a_file_goes_back_in_place_of_the_chats_own_new_one, |story, a, b| {
    let before = with_the_persons_line(story);
    a.sh("mv index.js main.js");
    a.write("index.js", "import main\n");
    succeeds(story, &mut a, "revert .");
    holds(story, "index.js", &before);
    prints(story, "git status --short", " M index.js\n");
});

case!(what_the_chat_deleted_or_edited_of_the_persons_comes_back, |story, a, b| {
    let before = with_the_persons_line(story);
    story.person("echo notes > notes.txt; sed -i s/two/mine/ src/util.js");
    a.edit("index.js", "mine", "mine, edited");
    a.sh("rm notes.txt src/util.js");
    succeeds(story, &mut a, "revert .");
    holds(story, "index.js", &before);
    holds(story, "notes.txt", "notes\n");
    holds(story, "src/util.js", &INDEX.replace("two", "mine"));
});

case!(the_persons_edited_line_comes_back_after_a_peer_has_worked_elsewhere, |story, a, b| {
    let before = with_the_persons_line(story);
    a.edit("index.js", "mine", "mine, edited");
    b.edit("index.js", "two", "TWO");
    succeeds(story, &mut a, "revert .");
    holds(story, "index.js", &before.replace("two", "TWO"));
});

case!(what_is_committed_is_not_undone, |story, a, b| {
    a.sh("sed -i /two/d index.js; echo new > new.js; git add -A; git commit -qm Done");
    fails(story, &mut a, "revert .");
    a.edit("index.js", "ten", "TEN");
    succeeds(story, &mut a, "revert .");
    prints(story, "git status --short", "");
});

story!(presumed_changes_are_undone_only_where_their_file_is_named, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh_while("npm test > /dev/null 2>&1", || {
        story.person("echo mine >> index.js; echo mine > 'my notes.txt'");
    });
    let output = a.sh("collision-guard revert . | grep -v 'saved at'").output;
    story.person(STATE);
    a.sh(&format!("{} | head -1", suggested_command(&output)));
    story.person(STATE);
});

case!(a_file_that_the_chats_script_reworked_is_left_and_the_rest_is_undone, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.edit("src/util.js", "one", "ONE");
    put_script(story, "sed -i s/ONE/uno/ index.js");
    a.sh(RUN_SCRIPT);
    let output = succeeds(story, &mut a, "revert .");
    prints(story, "git status --short", " M index.js\n");
    assert!(!a.sh(suggested_command(&output)).failed);
    prints(story, "git status --short", "");
});

case!(what_the_person_saves_while_a_permission_prompt_is_open_stays, |story, a, b| {
    let check = serde_json::json!({ "tool": "Bash", "command": "sed -i s/one/ONE/ index.js" });
    let call = a.begin(check, &serde_json::json!({}), || ());
    story.pass(1);
    story.person("echo mine >> index.js; sed -i s/one/ONE/ index.js");
    a.finish(call, serde_json::json!({}));
    mentions(&fails(story, &mut a, "revert ."), "presumed changes in index.js");
    mentions(&story.get("index.js"), "mine");
});

/// Makes the branch `topic`, which changes `index.js`, adds a file and deletes one.
pub fn with_a_branch_to_merge(story: &Story) {
    story.person("git switch -qc topic; sed -i s/one/uno/ index.js; echo new > new.js; git rm -q src/index.js");
    story.person("git add -A; git commit -qm Topic; git switch -q main");
}

/// What `git status --short` says in the middle of merging that branch.
pub const MERGE_IN_PROGRESS: &str = "M  index.js\nA  new.js\nD  src/index.js\n";

case!(a_merge_in_progress_stays_whole, |story, a, b| {
    with_a_branch_to_merge(story);
    a.edit("src/util.js", "one", "ONE");
    a.sh("git merge -q --no-commit --no-ff topic");
    a.edit("index.js", "ten", "TEN");
    mentions(&succeeds(story, &mut a, "revert ."), "what git brought into a file");
    prints(story, "git status --short", MERGE_IN_PROGRESS);
    holds(story, "index.js", &INDEX.replace("one", "uno"));
});

case!(a_conflict_that_the_chat_has_settled_stays_settled, |story, a, b| {
    with_a_branch_to_merge(story);
    story.person("sed -i s/one/eins/ index.js; git commit -qam Main");
    a.sh("git merge -q topic");
    a.write("index.js", &INDEX.replace("one", "both"));
    mentions(&fails(story, &mut a, "revert ."), "a merge there is not finished");
    a.sh("git add index.js");
    mentions(&fails(story, &mut a, "revert ."), "a merge there is not finished");
    prints(story, "git status --short", MERGE_IN_PROGRESS);
});

case!(
    #[cfg(unix)]
    modes_links_and_binaries_go_back_exactly,
    |story, a, b| {
        story.person("ln -s index.js link; ln -s index.js gone; printf '\\0old' > logo.png; seq 1000000 > large.txt");
        story.person(
            "git add -A; git commit -qm More; printf '\\0mine' > logo.png; chmod 600 logo.png",
        );
        b.edit("index.js", "one", "ONE");
        a.sh("chmod +x index.js; ln -sfn src link; rm gone logo.png; ln -s src new; echo x >> large.txt");
        a.sh("touch empty");
        succeeds(story, &mut a, "revert . link large.txt");
        prints(story, "git status --short; git diff --summary", " M index.js\n M logo.png\n");
        prints(story, "find logo.png -perm 600", "logo.png\n");
        holds(story, "logo.png", "\0mine");
    }
);

case!(a_secret_is_neither_copied_nor_changed, |story, a, b| {
    a.write("server.key", "hunter2\n");
    a.write(".env", "hunter2\n");
    a.edit("index.js", "one", "ONE");
    let output = fails(story, &mut a, "revert .");
    mentions(&output, "Left out server.key: no copy is saved");
    mentions(&output, "Left out .env: ignored by git.");
    prints(
        story,
        "git status --short; cat .env; grep -rl hunter2 ~/.claude .git",
        "?? server.key\nhunter2\n",
    );
});

case!(what_was_there_is_saved_first, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    let output = succeeds(story, &mut a, "revert index.js");
    assert_eq!(saved_copy(&output), INDEX.replace("one", "ONE").as_bytes());
});

case!(a_file_and_a_folder_that_took_each_others_place_go_back, |story, a, b| {
    a.sh("rm -r src index.js");
    a.write("src", "now a file\n");
    a.write("index.js/main.js", "now a folder\n");
    succeeds(story, &mut a, "revert .");
    prints(story, "git status --short", "");
});

case!(a_file_that_was_moved_over_another_gives_both_back, |story, a, b| {
    story.person("echo notes > notes.txt");
    b.edit("index.js", "one", "ONE");
    a.sh("mv notes.txt index.js");
    succeeds(story, &mut a, "revert .");
    holds(story, "index.js", &INDEX.replace("one", "ONE"));
    holds(story, "notes.txt", "notes\n");
});

case!(a_deleted_folder_comes_back_with_the_persons_work, |story, a, b| {
    story.person("echo mine >> src/util.js; echo notes > src/notes.txt");
    a.sh("rm -r src");
    succeeds(story, &mut a, "revert src");
    prints(story, "git status --short", " M src/util.js\n?? src/notes.txt\n");
});

case!(a_staged_deletion_and_a_staged_new_file_are_unstaged, |story, a, b| {
    a.write("new.js", "new\n");
    a.write("planned.js", "planned\n");
    a.sh("git rm -q index.js; git add new.js; git add -N planned.js");
    succeeds(story, &mut a, "revert .");
    prints(story, "git status --short", "");
});

case!(a_peers_lines_in_the_chats_new_file_stay, |story, a, b| {
    a.write("new.js", "of a\n");
    b.edit("new.js", "of a\n", "of a\nof b\n");
    succeeds(story, &mut a, "revert .");
    holds(story, "new.js", "of b\n");
});

case!(a_peers_file_that_is_in_the_way_is_not_destroyed, |story, a, b| {
    put_script(story, "rm -r src");
    a.sh(RUN_SCRIPT);
    b.write("src", "of b\n");
    mentions(&fails(story, &mut a, "revert src/util.js"), "is in the way");
    holds(story, "src", "of b\n");
});

case!(
    #[cfg(unix)]
    a_mode_is_still_the_chats_after_a_stash,
    |story, a, b| {
        a.sh("chmod +x index.js");
        a.sh("git stash -q");
        a.sh("git stash pop -q");
        succeeds(story, &mut a, "revert .");
        prints(story, "git status --short", "");
    }
);

/// On Windows, some ways to rename fail while another program has the old file open.
#[test]
fn a_file_that_another_program_has_open_is_reverted() {
    let story = story::Story::default();
    let mut chat = story.chat("a", "Login");
    chat.edit("index.js", "one", "ONE");
    story.person("sed -i s/ten/typed/ index.js");
    let _in_an_editor = std::fs::File::open(story.repo.join("index.js")).unwrap();
    chat.sh("collision-guard revert index.js");
    assert_eq!(
        story.get("index.js"),
        story::INDEX.replace("ten", "typed"),
        "{}",
        story.transcript()
    );
}

/// The other name may be a backup, or a package manager's store.
#[test]
fn as_with_git_a_hard_link_keeps_the_old_content() {
    for undo in ["git checkout index.js", "collision-guard revert index.js"] {
        let story = story::Story::default();
        let mut a = story.chat("a", "A");
        a.edit("index.js", "one", "ONE");
        std::fs::hard_link(story.repo.join("index.js"), story.home.join("link")).unwrap();
        a.sh(undo);
        assert_eq!(story.get("index.js"), story::INDEX);
        assert_eq!(story.get("../link"), story::INDEX.replace("one", "ONE"));
    }
}
