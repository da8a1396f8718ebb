//! The messages.

use serde::{Deserialize, Serialize};

/// One line from the module.
#[derive(Debug, Deserialize)]
pub struct Request {
    /// Its reply carries the same number.
    pub id: u64,
    /// Who sends it. Every request says so, because any of them may be a new process's first.
    pub chat: Sender,
    /// What happened.
    pub op: Op,
}

/// The chat that a request comes from.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Sender {
    /// Made up when the module loads, so it outlasts `/clear`.
    pub id: String,
    /// Claude Code's id for the conversation.
    pub session: String,
    /// What an earlier reply gave as [`Reply::name`].
    pub name: Option<String>,
    /// Its folder. Exact for shell commands and with [`Check::input`], otherwise as last seen.
    pub cwd: String,
    /// The name under which `/guard` is registered, if that is another.
    pub slash: Option<String>,
    /// Its subagents that are running.
    #[serde(default)]
    pub running: Vec<String>,
}

/// What happened.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// A tool call is about to run.
    Check(Box<Check>),
    /// A call for which [`Reply::done`] was set is over. The reply comes when it is recorded.
    Done(Done),
    /// A prompt was submitted.
    Prompt {
        /// Its start, with credentials masked. Only sent while the chat has no name.
        text: Option<String>,
        /// Claude Code's word for where it came from.
        origin: String,
    },
    /// `/guard` was run.
    Command {
        /// What followed it.
        args: String,
        /// Claude Code's word for where it came from.
        origin: String,
        /// Facts for `doctor` that only the module has.
        #[serde(default)]
        host: Host,
    },
    /// The chat started, or another minute passed. The reply comes when no work is left.
    Beat {},
    /// Claude Code's session ended.
    End {
        /// Claude Code's word for why.
        reason: String,
    },
}

/// A tool call that is about to run.
#[derive(Debug, Deserialize)]
pub struct Check {
    /// Claude Code's id for the call.
    pub call: String,
    /// The tool's name.
    pub tool: String,
    /// The subagent that makes the call.
    pub agent: Option<String>,
    /// The file that an editing tool is given.
    pub path: Option<String>,
    /// The text that a shell tool is given.
    pub command: Option<String>,
    /// The command goes on after the call returns.
    #[serde(default)]
    pub background: bool,
    /// Sent after [`Reply::more`].
    pub input: Option<Input>,
    /// Sent after [`Reply::ask`].
    pub answer: Option<Answer>,
}

/// An editing tool's text, under the tool's own names. It is left out where it would not fit a line.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Input {
    /// What Write writes.
    pub content: Option<String>,
    /// What Edit replaces.
    pub old_string: Option<String>,
    /// What Edit puts there.
    pub new_string: Option<String>,
    /// Edit replaces every match.
    pub replace_all: bool,
}

/// What became of a question. With neither `said` nor `error`, nobody was there to ask.
#[derive(Debug, Deserialize)]
pub struct Answer {
    /// The question's [`Ask::ticket`].
    pub ticket: String,
    /// The option chosen, or the text typed.
    pub said: Option<String>,
    /// Why the dialog gave no answer.
    pub error: Option<String>,
    /// It was given to a parallel call with the same [`Ask::topic`].
    #[serde(default)]
    pub shared: bool,
}

/// A call that is over.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Done {
    /// Claude Code's id for the call.
    pub call: String,
    /// It was an editing tool's, with this text (Edit's only).
    pub input: Option<Input>,
    /// It failed, or was not allowed to run.
    pub failed: bool,
    /// The start of what the model was told.
    pub output: String,
    /// Claude Code knows that the command changes nothing.
    pub read_only: bool,
}

/// What only the module knows.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Host {
    /// Claude Code's version.
    pub version: Option<String>,
    /// The binary is a held child.
    pub held: bool,
    /// The last failure that the person was told of.
    pub failure: Option<String>,
}

/// One line to the module. With none of `more`, `ask` and `deny`, the call runs.
#[derive(Debug, Default, Serialize)]
pub struct Reply {
    /// The request's number.
    pub id: u64,
    /// Send the check again with [`Check::input`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    /// Open this dialog, and send the check again with [`Check::answer`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ask: Option<Ask>,
    /// Refuse the call with this text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deny: Option<String>,
    /// Send [`Op::Done`] when the call is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub done: Option<Afterwards>,
    /// For the model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// For the person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
    /// For the person, unless already told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The chat's name, to send from now on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What `/guard` shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plain: Option<String>,
    /// The same, as Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// How to send [`Op::Done`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Afterwards {
    /// Return the call's result at once.
    Send,
    /// Wait for the reply first: a peer's file is involved.
    Await,
}

/// A question for the person.
#[derive(Debug, Serialize)]
pub struct Ask {
    /// The dialog's header.
    pub header: &'static str,
    /// Its text.
    pub text: String,
    /// Its options.
    pub options: Vec<&'static str>,
    /// The options that let the call run.
    pub passing: [&'static str; 2],
    /// How to refuse the call after any other answer, should the binary be out of reach by then.
    pub refusal: String,
    /// Parallel calls whose questions have the same topic share one dialog.
    pub topic: String,
    /// What was asked, for the binary to read back.
    pub ticket: String,
}
