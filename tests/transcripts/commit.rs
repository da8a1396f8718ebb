//! `commit`.

use story::{INDEX, Story};

use crate::verbs::*;

story!(commit_takes_only_this_chats_changes, |story, a, b| {
    share_a_file(story, &mut a, &mut b);
    a.edit("src/util.js", "one", "ONE");
    a.sh("git add src/util.js");
    b.write("new dir/new.js", "new\n");
    b.write("logo.png", "\0");
    b.sh("rm src/index.js");
    b.sh("collision-guard commit -m Typos -m 'All of them.'");
    story.person(STATE);
    a.sh("git commit --amend -m Mine");
    b.sh("collision-guard commit -m Again");
    story.person(
        "collision-guard commit -m Login; collision-guard --chat LOGIN commit -m Login index.js",
    );
    story.person(STATE);
});

story!(what_others_staged_in_a_shared_file_stays_staged, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("git add index.js");
    a.edit("index.js", "five", "FIVE");
    b.will("Proceed").edit("index.js", "ten", "TEN");
    b.sh("collision-guard commit -m Typos");
    story.person(STATE);
    a.sh("collision-guard revert index.js | head -1");
    story.person(STATE);
});

story!(
    #[cfg(unix)]
    hooks_run_and_may_not_slip_in_a_peers_lines,
    |story, a, b| {
        share_a_file(story, &mut a, &mut b);
        for hook in
            ["echo not today; exit 1", "git add index.js", "echo checked > log; git add log"]
        {
            b.sh("echo more >> src/util.js");
            story.person(&format!("printf '#!/bin/sh\\n{hook}' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"));
            b.sh("collision-guard commit -m Typos");
            story.person(STATE);
        }
    }
);

story!(changes_that_cannot_be_separated_are_left_alone, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.edit("src/util.js", "one", "ONE");
    b.will("Proceed").edit("index.js", "ONE", "ONE!");
    a.sh("collision-guard commit -m Login");
    b.sh("collision-guard revert .");
    story.person(STATE);
    story.tell("each part of this notebook is broken without the other");
    story.put("n.ipynb", "[\n1\n]\n");
    story.person("git add n.ipynb; git commit -qm Notebook");
    a.edit("n.ipynb", "1\n", "1,\n");
    b.will("Proceed").edit("n.ipynb", "]", "2\n]");
    b.sh("collision-guard commit -m Cell n.ipynb");
});

#[test]
fn two_chats_that_commit_at_once_both_land_even_as_the_first_commit() {
    let story = Story::bare();
    story.person("git init -q; git config core.autocrlf true");
    for id in ["a", "b"] {
        story.chat(id, id).write(&format!("{id}.txt"), "line\r\n");
    }
    let commit = |id| {
        story
            .binary()
            .args(["commit", "--chat", id, "-m", id])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    assert!(["a", "b"].map(commit).iter_mut().all(|commit| commit.wait().unwrap().success()));
    assert_eq!(
        story.person(
            "git status --short; git log --format=%s | sort; git show HEAD:a.txt HEAD:b.txt"
        ),
        "a\nb\nline\nline\n"
    );
}

story!(line_ends_that_git_converts_are_no_change, |story, a, b| {
    story.person("git config core.autocrlf true; rm index.js; git checkout -q .");
    a.edit("index.js", "one", "ONE");
    b.will("Proceed").edit("index.js", "ten", "TEN");
    b.sh("collision-guard commit -m Typos");
    a.sh("collision-guard revert index.js | head -1");
    assert_eq!(story.get("index.js"), INDEX.replace("ten", "TEN").replace('\n', "\r\n"));
    assert_eq!(story.person("git diff HEAD; git show HEAD:index.js"), INDEX.replace("ten", "TEN"));
});

/// Commits `index.js` under these attributes, and checks it out anew.
fn with_attributes(story: &Story, attributes: &str) {
    story.put(".gitattributes", format!("{attributes}\n"));
    story.person("git add .gitattributes; git add --renormalize .; git commit -qm Attributes");
    story.person("rm index.js; git checkout -q index.js");
}

case!(a_line_keeps_its_place_where_the_disk_has_other_line_ends_than_git, |story, a, b| {
    with_attributes(story, "* text=auto");
    story.put("index.js", INDEX.replace('\n', "\r\n"));
    a.edit("index.js", "eight", "EIGHT");
    b.edit("index.js", "three\r\n", "three\r\nnew\r\n");
    succeeds(story, &mut b, "commit -m New");
    prints(story, "git show HEAD:index.js", &INDEX.replace("three\n", "three\nnew\n"));
    succeeds(story, &mut a, "revert index.js");
    holds(story, "index.js", &INDEX.replace("three\n", "three\nnew\n").replace('\n', "\r\n"));
});

case!(a_file_that_is_written_with_other_line_ends_can_be_committed, |story, a, b| {
    story.person("git config core.autocrlf true; rm index.js; git checkout -q .");
    a.edit("index.js", "one", "ONE");
    b.write("index.js", &INDEX.replace("one", "ONE").replace("ten", "TEN"));
    succeeds(story, &mut b, "commit -m Typos");
    prints(story, "git show HEAD:index.js", &INDEX.replace("ten", "TEN"));
    succeeds(story, &mut a, "commit -m Login");
    prints(story, "git show HEAD:index.js", &INDEX.replace("one", "ONE").replace("ten", "TEN"));
});

case!(a_clean_filter_is_applied_once, |story, a, b| {
    story.person(
        "git config filter.rot.clean 'tr a-z b-za'; git config filter.rot.smudge 'tr b-za a-z'",
    );
    with_attributes(story, "/index.js filter=rot");
    a.edit("index.js", "eight", "EIGHT");
    b.edit("index.js", "three\n", "three\nnew\n");
    succeeds(story, &mut b, "commit -m New");
    prints(
        story,
        "git show HEAD:index.js | tr b-za a-z",
        &INDEX.replace("three\n", "three\nnew\n"),
    );
});

case!(what_a_clean_filter_strips_stays_on_disk_and_out_of_the_commit, |story, a, b| {
    story.person("git config filter.strip.clean 'sed /^output/d'");
    with_attributes(story, "/index.js filter=strip");
    story.put("index.js", INDEX.replace("five\n", "five\noutput\n"));
    a.edit("index.js", "nine", "NINE");
    b.edit("index.js", "one\n", "one\nnew\n");
    succeeds(story, &mut b, "commit -m New");
    let committed = INDEX.replace("one\n", "one\nnew\n");
    prints(story, "git show HEAD:index.js", &committed);
    succeeds(story, &mut a, "revert index.js");
    holds(story, "index.js", &committed.replace("five\n", "five\noutput\n"));
});

case!(a_file_in_git_lfs_is_parted_by_its_lines_and_committed_as_a_pointer, |story, a, b| {
    story.person("git lfs install --local");
    with_attributes(story, "/index.js filter=lfs -text\n*.bin filter=lfs -text");
    a.edit("index.js", "eight", "EIGHT");
    b.edit("index.js", "three\n", "three\nnew\n");
    b.write("model.bin", "\0weights");
    succeeds(story, &mut b, "commit -m New");
    let committed = INDEX.replace("three\n", "three\nnew\n");
    mentions(&story.person("git show HEAD:index.js"), "oid sha256:");
    mentions(&story.person("git show HEAD:model.bin"), "oid sha256:");
    prints(story, "git cat-file --filters HEAD:index.js", &committed);
    succeeds(story, &mut a, "revert .");
    holds(story, "index.js", &committed);
    prints(story, "git diff HEAD", "");
});

case!(
    #[cfg(unix)]
    a_file_in_another_encoding_is_committed_as_git_would_store_it,
    |story, a, b| {
        let committed = INDEX.replace("three", "drei Äpfel").replace("four", "vier Äpfel");
        story.put("index.js", &committed);
        story.person("git add -A; git commit -qm German");
        story.put(".gitattributes", "/index.js working-tree-encoding=UTF-16LE\n");
        story.person(
            "git add .gitattributes; git commit -qm Attributes; rm index.js; git checkout -q .",
        );
        let edit = |old, new| {
            format!(
                "iconv -f UTF-16LE -t UTF-8 index.js | sed s/{old}/{new}/ | iconv -f UTF-8 -t UTF-16LE > ~/new"
            )
        };
        story.person(&edit("eight", "acht"));
        a.sh("cp ~/new index.js");
        story.person(&edit("two", "zwö"));
        b.sh("cp ~/new index.js");
        succeeds(story, &mut b, "commit -m Two");
        prints(story, "git show HEAD:index.js", &committed.replace("two", "zwö"));
        succeeds(story, &mut a, "revert .");
        prints(story, "git status --short", "");
    }
);

case!(
    #[cfg(unix)]
    modes_and_links_are_committed_by_whoever_made_them,
    |story, a, b| {
        a.edit("index.js", "one", "ONE");
        a.sh("chmod +x src/util.js");
        b.edit("src/util.js", "ten", "TEN");
        b.sh("chmod +x index.js; ln -s index.js link");
        succeeds(story, &mut b, "commit -m Modes");
        let modes = "git ls-tree -r HEAD index.js link src/util.js | cut -c1-6";
        prints(story, modes, "100755\n120000\n100644\n");
        prints(story, "git show HEAD:index.js", INDEX);
        succeeds(story, &mut a, "commit -m Rest");
        prints(story, modes, "100755\n120000\n100755\n");
        prints(story, "git status --short", "");
    }
);

case!(
    #[cfg(unix)]
    a_mode_that_git_does_not_trust_is_not_committed,
    |story, a, b| {
        story.person("git config core.fileMode false");
        a.edit("index.js", "one", "ONE");
        b.sh("chmod +x index.js; sed -i s/ten/TEN/ index.js");
        succeeds(story, &mut b, "commit -m Ten");
        prints(story, "git ls-tree HEAD index.js | cut -c1-6", "100644\n");
    }
);

case!(many_files_binaries_large_files_and_secrets_commit_when_they_are_one_chats, |story, a, b| {
    story.person("mkdir many; for n in $(seq 60); do cp index.js many/$n.js; done");
    story.person("printf '\\0old' > logo.png; seq 1000000 > large.txt; echo A=1 > .env.example");
    story.person("git add -A; git commit -qm More");
    a.edit("index.js", "one", "ONE");
    b.sh("sed -i s/two/TWO/ many/*.js");
    b.sh("printf '\\0new' > logo.png; echo more >> large.txt; echo B=2 >> .env.example");
    put_script(story, "printf '\\0' > built.bin; echo built >> src/util.js");
    b.sh(RUN_SCRIPT);
    mentions(&succeeds(story, &mut b, "commit -m All"), "65 files changed");
    prints(story, "git status --short", " M index.js\n");
});

case!(what_a_script_wrote_earlier_in_the_same_command_is_committed, |story, a, b| {
    put_script(story, "echo built > built.txt");
    b.sh(&format!("{RUN_SCRIPT} && collision-guard commit -m Built"));
    prints(story, "git show HEAD:built.txt; git status --short", "built\n");
});

case!(moving_a_block_does_not_commit_the_peers_function_in_it, |story, a, b| {
    let function = "function peers() {\n  return 1;\n}\n";
    a.edit("index.js", "two\n", &format!("two\n{function}"));
    let block = format!("one\ntwo\n{function}three\n");
    let rest = INDEX.replace("one\ntwo\nthree\n", "");
    b.write("index.js", &format!("{rest}{block}"));
    succeeds(story, &mut b, "commit -m Move");
    prints(story, "git show HEAD:index.js", &format!("{rest}one\ntwo\nthree\n"));
    succeeds(story, &mut a, "commit -m Function");
    prints(story, "git status --short", "");
});

case!(the_mover_commits_the_move_and_the_peer_its_lines, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.sh("mv index.js main.js");
    b.edit("main.js", "ten", "TEN");
    succeeds(story, &mut b, "commit -m Move main.js");
    prints(
        story,
        "git show HEAD:main.js; git status --short",
        &(INDEX.replace("ten", "TEN") + " M main.js\n"),
    );
    succeeds(story, &mut a, "commit -m Login");
    prints(story, "git status --short", "");
});

case!(
    a_peer_commits_its_lines_under_the_old_name_while_the_move_is_not_committed,
    |story, a, b| {
        a.edit("index.js", "one", "ONE");
        b.sh("mv index.js main.js");
        succeeds(story, &mut a, "commit -m Login");
        prints(
            story,
            "git show HEAD:index.js; git ls-tree HEAD main.js",
            &INDEX.replace("one", "ONE"),
        );
        succeeds(story, &mut b, "commit -m Move");
        prints(story, "git show HEAD:main.js; git status --short", &INDEX.replace("one", "ONE"));
    }
);

case!(a_deletion_is_committed_whole_whatever_others_had_changed, |story, a, b| {
    story.person("sed -i s/three/THREE/ index.js");
    b.sh("rm index.js");
    succeeds(story, &mut b, "commit -m Gone");
    prints(story, "git ls-tree HEAD index.js; git status --short", "");
});

story!(presumed_changes_and_paths_that_are_left_out_are_listed, |story, a, b| {
    a.edit("src/util.js", "one", "ONE");
    b.edit("index.js", "ten", "TEN");
    b.write(".env", "KEY=1\n");
    put_script(story, "echo built > built.txt");
    b.sh(RUN_SCRIPT);
    b.sh("collision-guard commit -m Typos index.js built.txt .env src typo.js");
    b.sh("collision-guard commit -m Again");
});

case!(a_move_in_the_same_command_does_not_commit_the_peers_lines, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.sh("git mv index.js main.js && collision-guard commit -m Move");
    prints(story, "git show HEAD:main.js; git status --short", &format!("{INDEX} M main.js\n"));
    succeeds(story, &mut a, "commit -m Login");
    prints(story, "git status --short", "");
});

case!(a_new_file_under_the_old_name_is_committed_with_the_move, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.sh("mv index.js main.js");
    b.write("index.js", "import main\n");
    succeeds(story, &mut b, "commit -m Move");
    prints(story, "git show HEAD:main.js HEAD:index.js", &format!("{INDEX}import main\n"));
});

case!(what_the_person_staged_of_a_line_that_the_chat_went_on_to_edit_is_replaced, |story, a, b| {
    story.person("sed -i s/one/uno/ index.js; git add index.js");
    a.edit("index.js", "ten", "TEN");
    a.sh("git add index.js");
    a.edit("index.js", "TEN", "TEN!");
    succeeds(story, &mut a, "commit -m Ten");
    prints(story, "git show HEAD:index.js", &INDEX.replace("ten", "TEN!"));
    prints(story, "git status --short", "M  index.js\n");
});

case!(
    #[cfg(unix)]
    a_commit_that_was_made_again_leaves_the_peers_lines_its_own_and_guarded,
    |story, a, b| {
        a.edit("index.js", "one", "ONE");
        b.edit("index.js", "ten", "TEN");
        story.put(".git/hooks/pre-commit", "#!/bin/sh\ngit add index.js\n");
        story.person("chmod +x .git/hooks/pre-commit");
        succeeds(story, &mut b, "commit -m Typos");
        prints(story, "git show HEAD:index.js", &INDEX.replace("ten", "TEN"));
        assert!(b.sh("git reset --hard").refused.is_some());
        story.person("git checkout -q -- index.js");
        succeeds(story, &mut a, "restore index.js");
        holds(story, "index.js", &INDEX.replace("one", "ONE").replace("ten", "TEN"));
    }
);

case!(the_first_commit_of_a_picture_does_not_hide_who_changed_it_next, |story, a, b| {
    a.write("logo.png", "\0first");
    succeeds(story, &mut a, "commit -m First");
    b.sh("printf second >> logo.png");
    fails(story, &mut a, "commit -m Nothing");
    succeeds(story, &mut b, "commit -m Second");
    a.sh("printf third >> logo.png");
    succeeds(story, &mut a, "revert .");
    prints(story, "git status --short", "");
});

case!(a_file_that_replaces_a_folder_is_committed, |story, a, b| {
    a.sh("rm -r src");
    a.write("src", "now a file\n");
    succeeds(story, &mut a, "commit -m Flatten");
    prints(story, "git status --short", "");
});

case!(a_folder_that_replaces_a_file_is_committed, |story, a, b| {
    a.sh("rm index.js");
    a.write("index.js/main.js", "now a folder\n");
    succeeds(story, &mut a, "commit -m Nest");
    prints(story, "git status --short", "");
});

story!(the_message_may_come_from_a_file_and_a_dry_run_changes_nothing, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.edit("src/util.js", "one", "ONE");
    b.edit("src/index.js", "one", "ONE");
    a.sh("collision-guard commit --dry-run; git status --short");
    a.sh("collision-guard commit; collision-guard commit -F nothing");
    story.put("../message", "From a file\n\nWith a body.\n");
    a.sh("cd src && collision-guard commit -F ../../message util.js");
    a.sh("collision-guard commit -F - <<'END'\nFrom standard input\nEND");
    story.person("git log --format=%B -2");
});

story!(only_this_chats_own_commit_is_amended, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("collision-guard commit --amend --no-edit");
    a.sh("collision-guard commit -m Login");
    b.edit("index.js", "ten", "TEN");
    b.sh("git add index.js");
    b.sh("collision-guard commit --amend -m Mine");
    a.edit("src/util.js", "one", "ONE");
    a.sh("collision-guard commit --amend --no-edit");
    a.sh("collision-guard commit --amend -m Reworded");
    a.sh("collision-guard commit --amend --no-edit >/dev/null");
    story.person("git log --format=%s; git status --short; echo $(git show :index.js)");
    b.sh("git reset --soft HEAD^");
});

story!(
    #[cfg(unix)]
    hooks_can_be_skipped_and_may_not_add_to_an_amend,
    |story, a, b| {
        let hook = |script: &str| {
            story.person(&format!("printf '#!/bin/sh\\n{script}' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"));
        };
        a.edit("index.js", "one", "ONE");
        b.edit("src/util.js", "one", "ONE");
        hook("exit 1");
        a.sh("collision-guard commit --no-verify -m Login");
        a.edit("index.js", "two", "TWO");
        hook("git add src/util.js");
        a.sh("collision-guard commit --amend -m Reworded");
        story.person("git log --format=%s; git status --short");
    }
);

#[test]
fn changes_that_cannot_be_separated_are_committed_after_a_take() {
    let story = &Story::default();
    let mut a = story.chat("a", "Refactor the login flow");
    let mut b = story.chat("b", "Fix the typos");
    a.edit("index.js", "one", "ONE");
    b.will("Proceed").edit("index.js", "ONE", "ONE!");
    let error = a.sh("collision-guard commit -m Login").output;
    assert!(error.contains("`/guard take <chat>`"), "{error}");
    a.guard("take b");
    a.sh("collision-guard commit -m Login");
    assert_eq!(story.run("git status --short").output, "", "{}", story.transcript());
}

story!(a_hook_that_fails_without_a_word_is_named_as_the_cause, |story, a, b| {
    story.put(".git/hooks/commit-msg", "#!/bin/sh\nexit 3\n");
    story.run("chmod +x .git/hooks/commit-msg");
    a.edit("index.js", "one", "ONE");
    a.sh("collision-guard commit -m Login; git status --short");
});

case!(
    #[cfg(unix)]
    a_hook_that_formats_and_stages_whole_files_commits_only_this_chats_part,
    |story, a, b| {
        let with = |[first, second, third]: [&str; 3]| {
            format!("a({first});\n// one\nb({second});\n// two\nc({third});\n")
        };
        story.put("app.js", with(["", "", ""]));
        story.person("git add -A; git commit -qm App");
        let prettier = rig::formatters::prettier();
        let hook =
            format!("{prettier} --write app.js && date > built && git add -u && git add built");
        story.put(".git/hooks/pre-commit", format!("#!/bin/sh\n{hook}\n"));
        story.put(".git/hooks/prepare-commit-msg", "#!/bin/sh\nsed -i '1s/^/T-1 /' \"$1\"\n");
        story.person("chmod +x .git/hooks/pre-commit .git/hooks/prepare-commit-msg");
        a.edit("app.js", "a()", "a('a')");
        b.edit("app.js", "b()", "b('b')");
        story.person("sed -i \"s/c()/c('person')/\" app.js; echo mine >> index.js");

        mentions(&succeeds(story, &mut a, "commit -m Login"), "app.js, index.js");
        prints(story, "git show HEAD:app.js", &with(["\"a\"", "", ""]));
        prints(story, "git show --format=%s --name-only", "T-1 Login\n\napp.js\nbuilt\n");
        succeeds(story, &mut b, "commit -m Typos");
        prints(story, "git show HEAD:app.js", &with(["\"a\"", "\"b\"", ""]));
        holds(story, "app.js", &with(["\"a\"", "\"b\"", "\"person\""]));
        prints(story, "git status --short", " M app.js\n M index.js\n");
        a.read();
        assert!(!story.transcript().contains("to the person: Commit"), "{}", story.transcript());
    }
);

case!(
    #[cfg(unix)]
    a_mode_is_still_the_chats_after_the_persons_stash,
    |story, a, b| {
        a.sh("chmod +x index.js");
        story.person("git stash -q");
        a.prompt("Wait");
        story.person("git stash pop -q");
        succeeds(story, &mut a, "commit -m Mine");
        prints(story, "git status --short", "");
    }
);

case!(a_deletion_and_a_move_are_still_the_chats_after_a_stash, |story, a, b| {
    a.sh("mv index.js main.js && rm src/util.js");
    a.sh("git stash -uq");
    a.sh("git stash pop -q");
    story.person("git stash -uq");
    a.prompt("Wait");
    story.person("git stash pop -q");
    succeeds(story, &mut a, "commit -m Mine");
    prints(story, "git status --short", "");
});
