//! One file, one key. `pathnorm`'s own tests cover the other systems' spellings.

story!(every_spelling_of_a_file_is_that_file, |story, a, b| {
    a.write("src/new/café.js", "new\n");
    b.cd("src");
    for path in ["new/café.js", "./new/../new//café.js", "~/repo/src/new/café.js"] {
        assert_eq!(b.will("Proceed").write(path, "new\n").asked.len(), 1);
        a.will("Proceed").write("src/new/café.js", "new\n");
    }
});

story!(
    #[cfg(unix)]
    a_symlink_leads_to_its_file_except_for_rm,
    |story, a, b| {
        story.person("ln -s src/util.js file-link && ln -s src folder-link");
        a.edit("src/util.js", "one", "ONE");
        b.will("Cancel").edit("file-link", "ten", "TEN");
        b.will("Cancel").sh("echo more >> folder-link/util.js");
        b.sh("rm file-link folder-link");
    }
);

story!(the_same_name_in_two_worktrees_is_two_files, |story, a, b| {
    story.person("git worktree add -q .claude/worktrees/side && echo .claude >> .git/info/exclude");
    a.cd(".claude/worktrees/side");
    a.edit("index.js", "one", "ONE");
    b.edit("index.js", "ten", "TEN");
    b.sh("git commit -qam Typos && git switch -qc topic");
    b.will("Cancel").edit(".claude/worktrees/side/index.js", "ten", "TEN");
    b.sh("git worktree remove --force .claude/worktrees/side");
});

story!(claude_codes_own_folders_are_ignored, |story, a, b| {
    story.env("CLAUDE_CONFIG_DIR", story.home.join("work"));
    for chat in [&mut a, &mut b] {
        chat.kill_child();
        for path in [
            "~/.claude/projects/p/MEMORY.md",
            "~/.claude/mods-data/x.json",
            "~/work/projects/p/MEMORY.md",
        ] {
            chat.write(path, "note\n");
        }
    }
    a.write("~/.claude/CLAUDE.md", "rule\n");
    b.will("Cancel").write("~/.claude/CLAUDE.md", "other rule\n");
});

crate::verbs::case!(
    #[cfg(unix)]
    replacing_a_link_changes_the_link_and_not_what_it_leads_to,
    |story, a, b| {
        story.run(
            "mkdir new; ln -s src folder; ln -s index.js file; git add -A; git commit -qm Links",
        );
        b.edit("index.js", "one", "ONE");
        b.edit("src/index.js", "one", "ONE");
        let outcome = a.sh("ln -sfn new folder; ln -sf src/util.js file");
        assert!(outcome.asked.is_empty() && outcome.notes.is_empty(), "{}", story.transcript());
        a.sh("collision-guard revert .");
        let links = story.run("readlink folder file").output;
        assert_eq!(links, "src\nindex.js\n", "{}", story.transcript());
    }
);
