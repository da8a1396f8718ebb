//! `worktree`.

use story::INDEX;

use crate::verbs::*;

story!(worktree_moves_this_chats_changes_and_leaves_the_peers, |story, a, b| {
    share_a_file(story, &mut a, &mut b);
    b.write("new.js", "new\n");
    b.sh("collision-guard worktree ../up; collision-guard worktree 'the typos'");
    story.person(STATE);
    a.read();
    b.cd(".claude/worktrees/the-typos");
    b.sh(STATE);
    b.sh("collision-guard commit -m Typos");
});

const THERE: &str = ".claude/worktrees/chat-1";

case!(a_merge_in_progress_stays_here_whole, |story, a, b| {
    crate::revert::with_a_branch_to_merge(story);
    a.edit("src/util.js", "one", "ONE");
    a.sh("git merge -q --no-commit --no-ff topic");
    succeeds(story, &mut a, "worktree");
    prints(story, "git status --short", crate::revert::MERGE_IN_PROGRESS);
    prints(story, &format!("git -C {THERE} status --short"), " M src/util.js\n");
});

case!(presumed_changes_are_listed_and_stay_here, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh_while("npm test > /dev/null 2>&1", || {
        story.person("echo mine >> index.js");
    });
    mentions(&succeeds(story, &mut a, "worktree"), "Left the presumed changes in index.js.");
    holds(story, "index.js", &format!("{INDEX}mine\n"));
    holds(story, &format!("{THERE}/index.js"), &INDEX.replace("one", "ONE"));
});

case!(a_move_goes_along_and_the_persons_line_stays_under_the_old_name, |story, a, b| {
    story.person("echo mine >> index.js");
    a.sh("mv index.js main.js");
    succeeds(story, &mut a, "worktree");
    holds(story, "index.js", &format!("{INDEX}mine\n"));
    prints(story, "git status --short", " M index.js\n");
    holds(story, &format!("{THERE}/main.js"), INDEX);
    prints(story, &format!("git -C {THERE} status --short"), " D index.js\n?? main.js\n");
});

case!(
    #[cfg(unix)]
    modes_links_binaries_and_secrets_go_along,
    |story, a, b| {
        a.sh(
            "chmod +x index.js; ln -s index.js link; printf '\\0' > logo.png; echo hunter2 > a.key",
        );
        succeeds(story, &mut a, "worktree");
        prints(story, "git status --short; grep -rl hunter2 ~/.claude", "");
        a.cd(THERE);
        let output = succeeds(story, &mut a, "commit -m All");
        for change in ["100755 index.js", "120000 link", "100644 logo.png", "100644 a.key"] {
            mentions(&output, change);
        }
    }
);

case!(
    #[cfg(unix)]
    a_worktree_that_cannot_be_made_leaves_nothing_behind,
    |story, a, b| {
        story.put(".git/hooks/post-checkout", "#!/bin/sh\necho not today; exit 1\n");
        story.person("chmod +x .git/hooks/post-checkout");
        a.edit("index.js", "one", "ONE");
        mentions(&fails(story, &mut a, "worktree"), "No worktree was made");
        prints(
            story,
            "git branch; git status --short; ls -A",
            "* main\n M index.js\n.git\n.gitignore\nindex.js\nsrc\n",
        );
    }
);

case!(
    #[cfg(unix)]
    a_worktree_that_cannot_be_filled_is_removed_by_the_suggested_command,
    |story, a, b| {
        story.put(".git/hooks/post-checkout", "#!/bin/sh\ntouch docs\n");
        story.person("chmod +x .git/hooks/post-checkout");
        a.write("docs/new.md", "new\n");
        let output = fails(story, &mut a, "worktree");
        assert!(!a.sh(suggested_command(&output)).failed, "{}", story.transcript());
        prints(story, "git branch; git status --short", "* main\n?? docs/\n");
    }
);

case!(
    #[cfg(unix)]
    a_worktree_gets_the_ignored_files_that_worktreeinclude_lists,
    |story, a, b| {
        story.put(".gitignore", ".env\n*.key\nlocal/\n");
        story.put(".worktreeinclude", ".env\nlocal/\n*.txt\n");
        story.person("git add -A; git commit -qm Include; mkdir local; ln -s ../.env local/link");
        for path in [".env", "src/.env", "local/settings", "unlisted.key", "not ignored.txt"] {
            story.put(path, "secret\n");
        }
        story.person("chmod 600 .env");
        for name in ["first", "second"] {
            let output = a.sh(&format!("collision-guard worktree {name}")).output;
            mentions(&output, "lists: .env, local/link, local/settings, src/.env.");
        }
        prints(
            story,
            "cd .claude/worktrees/second; git status -s; readlink local/link; find .env -perm 600; ls",
            "../.env\n.env\nindex.js\nlocal\nsrc\n",
        );
    }
);

case!(
    #[cfg(unix)]
    a_chat_that_would_stash_gets_old_code_whose_tests_run,
    |story, a, b| {
        story.put(".gitignore", ".env\nnode_modules/\ndist/\n");
        story.put(".worktreeinclude", ".env\n");
        story.put(
            "test.sh",
            "cat node_modules/x src/node_modules/y .env; head -1 index.js; ls -d d*\n",
        );
        story.put("docs", "");
        story.person("git add -A; git commit -qm Tests");
        for path in ["node_modules/x", "src/node_modules/y", ".env", "dist/built"] {
            story.put(path, format!("{path}\n"));
        }
        a.edit("index.js", "one", "ONE");

        let refusal = b.sh("git stash && sh test.sh; git stash pop").refused.unwrap();
        let output = b.sh(suggested_command(&refusal)).output;
        let folder = output.lines().next().unwrap();
        let tested = b.sh(&format!("cd {folder} && sh test.sh; cd; rm -rf {folder}"));
        assert_eq!(tested.output, "node_modules/x\nsrc/node_modules/y\n.env\none\ndocs\n");
        assert!(tested.failures.is_empty(), "{}", story.transcript());
        prints(story, "git status --short; cat node_modules/x", " M index.js\nnode_modules/x\n");
    }
);
