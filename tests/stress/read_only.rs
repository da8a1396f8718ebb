//! The commands in a sandbox that does not let them write to a part of the checkout.

use story::Story;

/// What each host sets in a sandboxed shell.
const CLAUDE_CODE: &str = "CLAUDE_CODE_SESSION_ID=session-a SANDBOX_RUNTIME=1";
const CODEX: &str = "CODEX_SESSION_ID=session-a";

const STATE: &str = "git log --format=%s; git status --porcelain; git diff HEAD";

/// Runs `command` while `path` is read-only. It must say `expected`, and change nothing.
fn check(host: &str, path: &str, command: &str, expected: &str) {
    let story = Story::default();
    if !story.can_mount() {
        return;
    }
    story.run(
        "echo old > .mcp.json; git add -A; git commit -qm Settings; git switch -qc incoming
         echo new > .mcp.json; echo new > .a-new-file; git add -A; git commit -qm Incoming
         git switch -q main; git branch -qu incoming",
    );
    let mut a = story.chat("a", "The first chat");
    a.edit("index.js", "one", "ONE");
    let before = story.run(STATE).output;

    let sandbox = format!("bwrap --dev-bind / / --ro-bind {path} \"$PWD\"/{path}");
    let ran = story.run(&format!("{host} {sandbox} collision-guard {command}"));
    assert!(!ran.succeeded && ran.output.contains(expected), "{host} {command}: {}", ran.output);
    assert_eq!(story.run(STATE).output, before);
    assert!(!a.sh(&format!("collision-guard {command}")).failed, "{}", story.transcript());
}

#[test]
fn a_command_that_cannot_write_to_the_repository_asks_to_run_outside() {
    for host in [CLAUDE_CODE, CODEX] {
        for command in ["sync", "commit -m Mine", "revert ."] {
            check(host, ".git", command, "nothing was changed; run it again outside the sandbox");
        }
    }
}

#[test]
fn a_sync_that_cannot_replace_a_file_takes_the_others_back() {
    check(CLAUDE_CODE, ".mcp.json", "sync", "let `collision-guard sync` run outside the sandbox");
}

#[test]
fn a_revert_or_a_restore_that_cannot_replace_a_file_asks_to_run_outside() {
    let story = Story::default();
    if !story.can_mount() {
        return;
    }
    let check = |command: &str| {
        let sandbox = "bwrap --dev-bind / / --ro-bind index.js \"$PWD\"/index.js";
        let ran = story.run(&format!("{CLAUDE_CODE} {sandbox} collision-guard {command}"));
        let gives_advice = ran.output.contains("let this command run outside the sandbox");
        assert!(!ran.succeeded && gives_advice, "{command}: {}", ran.output);
    };
    let mut a = story.chat("a", "The first chat");
    a.edit("index.js", "one", "ONE");
    check("revert .");
    story.run("echo 'git reset --hard' > ../undo.sh");
    let mut b = story.chat("b", "The second chat");
    b.sh("sh ../undo.sh");
    check("restore index.js");
}
