//! What several of the stress tests need.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use story::{Chat, Story};

/// The number for the quick form of a test, or the one for its long form.
pub fn rounds(quick: usize, long: usize) -> usize {
    if std::env::var_os("STRESS_LONG").is_some() { long } else { quick }
}

/// A line that starts with `name`, and is too unlike any other to pass for an edit of it.
pub fn unique_line(name: &str, random: &mut fastrand::Rng) -> String {
    let letters: String = (0..12).map(|_| random.lowercase()).collect();
    format!("{name}-{letters}")
}

/// A chat that is called `id`, and has sent nothing yet.
pub fn new_chat<'a>(story: &'a Story, id: &str) -> Chat<'a> {
    let mut chat = story.resume(id, id);
    chat.sender["name"] = json!(id);
    chat
}

/// The request that checks a Write to `file`. The file's name is also the call's id.
pub fn check_of_write(story: &Story, file: &str) -> Value {
    json!({ "check": { "call": file, "tool": "Write", "path": story.repo.join(file) } })
}

/// The request that reports the end of that Write.
pub fn end_of_write(file: &str) -> Value {
    json!({ "done": { "call": file, "input": {} } })
}

/// The request that checks a shell command.
pub fn check_of_command(call: &str, command: &str) -> Value {
    json!({ "check": { "call": call, "tool": "Bash", "command": command } })
}

/// The files that open chats have claims on, as a new process sees them.
pub fn claimed_files(story: &Story) -> BTreeSet<String> {
    let output = story.binary().args(["status", "--json"]).output().unwrap();
    let status: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let mut claimed = BTreeSet::new();
    for peer in status["peers"].as_array().unwrap() {
        for file in peer["files"].as_array().unwrap() {
            claimed.insert(file["path"].as_str().unwrap().to_owned());
        }
    }
    claimed
}
