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
    input["cwd"] = json!(story.repo);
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
