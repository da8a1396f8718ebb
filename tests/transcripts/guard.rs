//! `/guard`, and the status in a shell.

use serde_json::json;

story!(the_status_is_the_same_in_a_chat_and_in_a_shell, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    story.pass(5);
    a.edit("src/index.js", "one", "ONE");
    story.pass(2);
    b.will("Proceed").edit("index.js", "ten", "TEN");
    b.guard("");
    b.sh("collision-guard status --json");
    story.person("collision-guard status");
});

story!(settings_reach_every_chat_at_its_next_call, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.guard("OFF");
    b.edit("index.js", "ten", "TEN");
    b.edit("src/util.js", "ten", "TEN");
    b.guard(" On ");
    a.edit("src/util.js", "one", "ONE");
    a.guard("window 45m");
    story.pass(40);
    b.will("Cancel").edit("index.js", "nine", "NINE");
});

story!(ignore_takes_gitignore_patterns, |story, a, b| {
    for pattern in ["*.md", "!README.md", "\"my build/\""] {
        a.guard(&format!("ignore {pattern}"));
    }
    for chat in [&mut a, &mut b] {
        chat.write("docs/notes.md", "notes\n");
        chat.write("src/my build/out.js", "out\n");
    }
    a.write("README.md", "hello\n");
    b.will("Cancel").write("README.md", "hello\n");
    a.guard("unignore *.md");
    a.write("docs/notes.md", "notes\n");
    b.will("Cancel").write("docs/notes.md", "notes\n");
});

story!(a_bad_value_is_named_and_changes_nothing, |story, a, b| {
    for args in [
        "window soon",
        "window -5",
        "window 0",
        "window",
        "ask words",
        "unignore *.md",
        "ignore #x",
        "of",
        "off now",
        "allow",
        "help",
    ] {
        a.guard(args);
    }
    let reply = a.request(json!({ "command": { "args": "off", "origin": "plugin" } }));
    assert!(reply["text"].as_str().unwrap().contains("Only a person"));
    assert!(
        story
            .person("collision-guard status")
            .starts_with("Collision Guard is on. Window: 30 minutes. Ask: file.\n\n")
    );
});

#[test]
fn doctor_says_why_it_did_not_ask_and_how_to_fix_a_fault() {
    let story = story::Story::default();
    let (mut a, mut b) =
        (story.chat("a", "Refactor the login flow"), story.chat("b", "Fix the typos"));
    a.edit("index.js", "one", "ONE");
    story.pass(31);
    b.edit("index.js", "ten", "TEN");
    let healthy = b.guard("doctor");
    assert!(
        healthy.contains("index.js: ran: the peer's change is older than the window"),
        "{healthy}"
    );
    assert!(healthy.contains("held as a child") && !healthy.contains("FAULT"), "{healthy}");
    b.guard("off");
    let faulty = assert_cmd::Command::from_std(story.binary()).arg("doctor").assert().failure();
    let faulty = String::from_utf8_lossy(&faulty.get_output().stdout);
    assert!(
        faulty.contains("FAULT Settings: Collision Guard is off.")
            && faulty.contains("Fix: Type /guard on"),
        "{faulty}"
    );
}

story!(the_status_counts_uncommitted_lines_and_shows_what_closed_chats_left, |story, a, b| {
    let mut c = story.chat("c", "Commit everything");
    c.edit("src/index.js", "one", "ONE");
    c.sh("collision-guard commit -m Done");
    c.exit();
    a.edit("index.js", "one\n", "ONE\nmore\n");
    a.write("logo.png", "\0");
    a.exit();
    b.edit("src/util.js", "one", "ONE");
    b.sh("collision-guard commit -m Typos");
    b.edit("index.js", "ten\n", "");
    story.person("sed -i s/five/FIVE/ index.js");
    b.guard("");
    b.sh("collision-guard status --json | tr -d ' \\n'");
});

story!(the_status_follows_a_moved_file, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.will("Proceed").sh("git mv index.js main.js");
    b.will("Proceed").edit("main.js", "ten\n", "TEN\neleven\n");
    b.sh("mv src/util.js src/tools.js");
    b.guard("");
});
