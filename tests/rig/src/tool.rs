//! Tool calls for the scripted model to make.

use serde_json::{Value, json};

/// A tool and its input. A relative `file_path` or `notebook_path` lies in the world's checkout.
#[derive(Clone)]
pub struct Call {
    pub(crate) name: String,
    pub(crate) input: Value,
}

/// A call of any tool.
pub fn named(name: &str, input: Value) -> Call {
    Call { name: name.into(), input }
}

/// Reads a file.
pub fn read(file: &str) -> Call {
    named("Read", json!({ "file_path": file }))
}

/// Replaces one piece of text in a file.
pub fn edit(file: &str, old: &str, new: &str) -> Call {
    named("Edit", json!({ "file_path": file, "old_string": old, "new_string": new }))
}

/// Writes a whole file.
pub fn write(file: &str, content: &str) -> Call {
    named("Write", json!({ "file_path": file, "content": content }))
}

/// Runs a shell command.
pub fn bash(command: &str) -> Call {
    named("Bash", json!({ "command": command }))
}

/// Starts a subagent, whose part is played through [`Model::subagent`](crate::Model::subagent).
pub fn agent(name: &str) -> Call {
    let prompt = format!("{SUBAGENT}{name}.");
    named(
        "Agent",
        json!({ "description": name, "prompt": prompt, "subagent_type": "general-purpose" }),
    )
}

/// How a subagent's first message begins, which tells its requests from the chat's own.
pub(crate) const SUBAGENT: &str = "You are the scripted subagent ";
