//! Files that must never be copied into the ledger.

use story::Story;

/// Whether any file of the ledger holds the secret that these stories use.
fn ledger_holds_secret(story: &Story) -> bool {
    story.run("grep -rq hunter2 ~/.claude").succeeded
}

story!(the_copies_of_a_file_go_when_git_begins_to_ignore_it, |story, a, b| {
    a.write("by-chat.json", "hunter2\n");
    assert!(ledger_holds_secret(story));
    a.edit(".gitignore", ".env\n", ".env\nby-chat.json\n");
    assert!(!ledger_holds_secret(story));

    a.write("by-person.json", "hunter2\n");
    story.person("echo by-person.json >> .git/info/exclude");
    a.prompt("Go on");
    assert!(!ledger_holds_secret(story));
    a.write("by-person.json", "hunter2, again\n");
    assert!(!ledger_holds_secret(story));
});

story!(files_with_the_usual_names_of_secrets_are_guarded_and_not_copied, |story, a, b| {
    story.person("echo KEY=hunter2 > .env; echo hunter2 > server.pem; git add server.pem; git commit -qm Key");
    a.sh("cp .env .env.bak");
    a.write("deploy/id_ed25519", "hunter2\n");
    a.edit("server.pem", "hunter2", "hunter2, renewed");
    story.person("echo hunter2 > .npmrc");
    a.prompt("Go on");
    assert!(!ledger_holds_secret(story));
    b.sh("git clean -fd");
    b.sh("git checkout .");
});

story!(a_copy_of_an_ignored_file_is_not_copied_again, |story, a, b| {
    story.person("echo KEY=hunter2 > .env");
    a.sh("cp .env settings.txt");
    a.edit("settings.txt", "KEY", "TOKEN");
    assert!(!ledger_holds_secret(story));
});

story!(
    #[cfg(unix)]
    a_file_is_not_copied_if_git_cannot_say_whether_it_is_ignored,
    |story, a, b| {
        let real_git = story.person("mkdir ~/bin; command -v git > ~/real-git");
        assert_eq!(real_git, "");
        let broken = "#!/bin/sh\ncase \"$*\" in *check-ignore*) echo 'fatal: not today' >&2; exit 128;; esac\nexec \"$(cat ~/real-git)\" \"$@\"\n";
        story.put("../bin/git", broken);
        story.person("chmod +x ~/bin/git");
        let path = std::env::var("PATH").unwrap();
        story.env("PATH", format!("{}:{path}", story.home.join("bin").display()));
        a.kill_child();
        a.write("notes.txt", "hunter2\n");
        assert!(!ledger_holds_secret(story));
        b.will("Cancel").write("notes.txt", "other\n");
    }
);

#[test]
fn a_private_key_and_a_file_that_gets_a_secrets_name_leave_no_copy() {
    let story = story::Story::default();
    let mut chat = story.chat("a", "Set up the deployment");
    chat.write("keys/deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n");
    chat.write("draft.txt", "hunter2\n");
    chat.sh("mv draft.txt .env.local");
    assert_eq!(story.person(&format!("grep -rl hunter2 {:?}", story.ledger())), "");
}
