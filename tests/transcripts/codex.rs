//! Codex's hooks, played without Codex. Unlike `tests/host`, these also run on Windows.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use story::Story;

/// Runs the hook for `event` in the chat `session` and its recording, and returns what it prints.
fn hook(story: &Story, session: &str, event: &str, input: Value) -> String {
    let pid = std::process::id().to_string();
    run(story, &["codex-hook", "--pid", &pid], session, event, input)
}

fn run(story: &Story, args: &[&str], session: &str, event: &str, mut input: Value) -> String {
    input["session_id"] = json!(session);
    input["hook_event_name"] = json!(event);
    if input["cwd"].is_null() {
        input["cwd"] = json!(story.repo);
    }
    let mut command = story.binary();
    command.args(args);
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    process.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap()
}

fn call(tool: &str, command: &str) -> Value {
    json!({ "tool_name": tool, "tool_use_id": "1", "tool_input": { "command": command } })
}

/// The chat `session` adds the file `name` with a patch.
fn add_file(story: &Story, session: &str, name: &str) {
    let patch = format!("*** Begin Patch\n*** Add File: {name}\n+new\n*** End Patch\n");
    hook(story, session, "PreToolUse", call("apply_patch", &patch));
    story.put(name, "new\n");
    hook(story, session, "PostToolUse", call("apply_patch", &patch));
}

#[test]
fn the_guards_commands_are_spelled_for_codex_and_the_users_text_is_left_alone() {
    let story = Story::default();
    let name = "Fix /guard and collision-guard status";
    hook(&story, "a", "UserPromptSubmit", json!({ "prompt": name }));
    add_file(&story, "a", "peer.js");
    add_file(&story, "b", "on collision-guard sync now.md");

    let line = "git add -A; git commit -m 'Explain /guard and collision-guard diff here'";
    let reply: Value =
        serde_json::from_str(&hook(&story, "b", "PreToolUse", call("Bash", line))).unwrap();
    let refusal = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    let program = story.binary().get_program().to_str().unwrap().to_owned();
    let program = if cfg!(windows) { format!("& '{program}'") } else { program };
    let command = format!(
        "{program} commit -m 'Explain /guard and collision-guard diff here' -- \
         'on collision-guard sync now.md'"
    );
    for expected in [name, &command, "type :guard allow"] {
        assert!(refusal.contains(expected), "no {expected:?} in:\n{refusal}");
    }
    let status = hook(&story, "b", "UserPromptSubmit", json!({ "prompt": ":guard" }));
    assert!(status.contains(name) && status.contains("on collision-guard sync now.md"), "{status}");
}

#[test]
#[cfg(unix)]
fn a_script_does_not_wait_for_its_recording() {
    let story = Story::default();
    add_file(&story, "a", "peer.js");
    let gate = fs::File::create(story.home.join("gate")).unwrap();
    gate.lock().unwrap();
    story.env("COLLISION_GUARD_GATE", story.home.join("gate"));

    let as_in_codex = |event| run(&story, &["codex-hook"], "b", event, call("Bash", "./build"));
    assert_eq!(as_in_codex("PreToolUse"), "");
    story.wait_for_the_file_clock();
    story.put("built.js", "built\n");
    assert_eq!(as_in_codex("PostToolUse"), "");

    drop(gate);
    let status = hook(&story, "b", "UserPromptSubmit", json!({ "prompt": ":guard" }));
    assert!(status.contains("built.js"), "{status}");
}

#[test]
fn input_that_cannot_be_read_is_a_failure_that_is_shown_once() {
    let story = Story::default();
    story.env("PLUGIN_DATA", story.home.join("data"));
    let is_shown = || hook(&story, "a", "Stop", json!({ "prompt": 1 })).contains(":guard doctor");
    assert_eq!([is_shown(), is_shown()], [true, false]);
    story.pass(61);
    assert!(is_shown());
}

/// A command that is spelled out in a message would not run in Codex.
#[test]
fn messages_take_the_guards_commands_from_its_spelling() {
    fn check(path: &Path) {
        if let Ok(entries) = fs::read_dir(path) {
            return entries.for_each(|entry| check(&entry.unwrap().path()));
        }
        let source = fs::read_to_string(path).unwrap();
        let code = source.lines().take_while(|line| *line != "#[cfg(test)]");
        for line in code.filter(|line| !line.trim_start().starts_with("//")) {
            let verbs = [
                "--chat", "commit", "diff", "restore", "revert", "status", "sync", "who",
                "worktree",
            ];
            let names_command = |verb: &str| line.contains(&format!("collision-guard {verb}"));
            let names_slash = line.contains("/guard") || line.contains("/{slash}");
            assert!(!verbs.into_iter().any(names_command) && !names_slash, "{path:?}: {line}");
        }
    }
    check(&Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/decision/src"));
}

/// The chat `session` starts a patch with these lines. Its end is not reported.
fn start_patch(story: &Story, session: &str, id: &str, lines: &str) -> String {
    let mut input = call("apply_patch", &format!("*** Begin Patch\n{lines}\n*** End Patch\n"));
    input["tool_use_id"] = json!(id);
    hook(story, session, "PreToolUse", input)
}

fn prompt(story: &Story, session: &str, turn: &str, text: &str) -> String {
    hook(story, session, "UserPromptSubmit", json!({ "prompt": text, "turn_id": turn }))
}

fn assert_has(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

fn story_with_two_files() -> Story {
    let story = Story::default();
    story.put("one", "1\n");
    story.put("two", "2\n");
    story.person("git add . && git commit -qm Two");
    story
}

#[test]
fn an_unreported_patch_gets_only_what_its_text_explains() {
    let update = "*** Update File: one\n@@\n-1\n+first";
    let table = [
        ("*** Update File: one\n@@\n-no such line\n+first", "1\nperson\n", "no known chat"),
        (update, "1\nperson\n", "no known chat"),
        ("*** Delete File: one", "1\nperson\n", "no known chat"),
        (update, "first\n", "this chat"),
    ];
    for (patch, content, author) in table {
        let story = story_with_two_files();
        start_patch(&story, "a", "1", patch);
        story.wait_for_the_file_clock();
        story.put("one", content);
        hook(&story, "a", "Stop", json!({}));
        let answer = prompt(&story, "a", "2", ":guard who one");
        assert!(answer.contains(author), "{patch:?} and {content:?}: {answer}");
    }
}

#[test]
fn a_patch_that_does_not_fit_is_no_edit_of_any_of_its_files() {
    let story = story_with_two_files();
    let misfit = "*** Update File: one\n@@\n-1\n+x\n*** Update File: two\n@@\n-no such line\n+x";
    start_patch(&story, "a", "1", misfit);

    let command = call("Bash", "echo b >> one; echo b >> two");
    assert_eq!(hook(&story, "b", "PreToolUse", command.clone()).trim(), "");
    story.put("one", "1\nb\n");
    story.put("two", "2\nb\n");
    hook(&story, "b", "PostToolUse", command);

    assert_eq!(start_patch(&story, "a", "2", misfit).trim(), "");
    hook(&story, "a", "Stop", json!({}));
    assert_eq!(prompt(&story, "b", "1", "Go on").trim(), "");
    assert_has(&prompt(&story, "b", "2", ":guard who two"), "this chat");
}

#[test]
fn a_patch_that_seemed_not_to_fit_is_recorded_if_it_succeeds() {
    let story = story_with_two_files();
    let lines = "*** Update File: one\n@@\n-late\n+first";
    start_patch(&story, "a", "1", lines);
    story.put("one", "first\n");
    let patch = format!("*** Begin Patch\n{lines}\n*** End Patch\n");
    hook(&story, "a", "PostToolUse", call("apply_patch", &patch));
    assert_has(&prompt(&story, "a", "2", ":guard who one"), "this chat");
}

#[test]
fn the_persons_command_lets_a_turn_go_on_and_starts_none() {
    let story = Story::default();
    prompt(&story, "a", "1", "Add a file");
    add_file(&story, "a", "a.js");

    let reply: Value = serde_json::from_str(&prompt(&story, "a", "1", ":guard")).unwrap();
    assert_eq!(reply["decision"], Value::Null);
    assert_has(reply["systemMessage"].as_str().unwrap(), "a.js");
    assert_has(&prompt(&story, "b", "1", ":guard"), "is working");

    // No hook reports a turn that has ended in an error.
    assert_has(&prompt(&story, "a", "2", ":guard"), r#""decision":"block""#);
    assert_has(&prompt(&story, "b", "2", ":guard"), "is idle");
}

#[test]
#[cfg(unix)]
fn work_survives_clear_unless_it_may_be_another_chats() {
    let commit_after_clear = |earlier_sessions: &[&str]| {
        let story = Story::default();
        for session in earlier_sessions {
            prompt(&story, session, "1", "Add a file");
            add_file(&story, session, &format!("{session}.js"));
            hook(&story, session, "Stop", json!({}));
        }
        hook(&story, "new", "SessionStart", json!({ "source": "clear" }));
        assert_eq!(prompt(&story, "new", "1", "Commit it").trim(), "");
        let reply = hook(&story, "new", "PreToolUse", call("Bash", "git add -A; git commit -m x"));
        (story, reply)
    };
    assert_has(&commit_after_clear(&["a", "b"]).1, "refused");

    let (story, reply) = commit_after_clear(&["a"]);
    assert_eq!(reply.trim(), "");
    assert_has(&prompt(&story, "new", "2", ":guard who a.js"), "this chat");
    // The cleared conversation may be resumed beside the new one, and is then another chat.
    assert_has(&prompt(&story, "a", "2", ":guard who a.js"), "another open Codex chat");
}

#[test]
#[cfg(unix)]
fn a_printed_command_works_from_the_chats_folder_too() {
    let story = Story::default();
    story.put("src/old.js", "old\n");
    prompt(&story, "b", "1", "Add a file");
    add_file(&story, "a", "src/a.js");
    add_file(&story, "b", "src/b.js");

    let mut input = call("Bash", "git add . && git commit -m x");
    input["cwd"] = json!(story.repo.join("src"));
    let refusal = hook(&story, "b", "PreToolUse", input);
    assert_has(&refusal, &format!("commit -m x -- {}", story.repo.join("src/b.js").display()));
}

#[test]
fn news_that_comes_late_is_not_put_down_to_the_call_that_brings_it() {
    let story = Story::default();
    add_file(&story, "a", "a.js");
    hook(&story, "b", "PreToolUse", call("Bash", "./build"));
    story.wait_for_the_file_clock();
    story.put("a.js", "");
    hook(&story, "b", "PostToolUse", call("Bash", "./build"));
    assert_has(&hook(&story, "b", "PreToolUse", call("Bash", "true")), "an earlier call removed");
}

#[test]
fn the_person_is_given_their_own_command_for_listing_chats() {
    assert_has(&prompt(&Story::default(), "a", "1", ":guard take zzz"), "`:guard status` lists");
}

#[test]
fn status_says_that_the_hooks_do_not_run() {
    let story = Story::default();
    let status = || {
        let output = story.binary().arg("status").env("CODEX_SESSION_ID", "a").output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_has(&status(), "hooks do not run");
    prompt(&story, "a", "1", "Add a file");
    assert!(!status().contains("hooks do not run"));
}
