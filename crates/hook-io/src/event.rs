//! What happens in a chat, in terms that fit any host.

use std::path::PathBuf;

use shell::Dialect;
use terms::{Actor, AgentId, CallId, ChatId, Statement};

/// One thing that happened in a chat.
#[derive(Debug)]
pub struct Event {
    /// The reply must carry this number.
    pub id: u64,
    /// The chat. Every event says all of this, because any event may be a new process's first.
    pub chat: ChatInfo,
    /// What happened.
    pub kind: EventKind,
}

/// A message that could not be turned into an event.
#[derive(Debug)]
pub struct Unreadable {
    /// The number that a reply must carry, or 0 if not even that can be read.
    pub id: u64,
    /// What is wrong with it.
    pub cause: String,
}

/// The chat that an event comes from.
#[derive(Debug, Clone)]
pub struct ChatInfo {
    /// Its id, which outlasts `/clear`.
    pub id: ChatId,
    /// The host's id for the conversation.
    pub session: String,
    /// What an earlier reply gave as its name.
    pub name: Option<String>,
    /// What the person has called it.
    pub title: Option<String>,
    /// It has no terminal of its own, so a dialog would wait until somebody attaches one.
    pub is_in_background: bool,
    /// It is in the middle of a turn. `None` if that is not known.
    pub is_working: Option<bool>,
    /// The language of the shell that it used last.
    pub dialect: Dialect,
    /// Its folder. That is exact for a command, and for an edit that comes with its text. Otherwise
    /// it is the folder as last seen.
    pub folder: String,
    /// The name under which `/guard` is registered.
    pub slash: String,
    /// Its subagents that are running.
    pub running_agents: Vec<AgentId>,
}

/// What happened.
#[derive(Debug)]
pub enum EventKind {
    /// A tool call is about to run.
    CallStarting(Box<CallStart>),
    /// A call whose end was asked for is over. The reply comes when its files are recorded.
    CallEnded(CallResult),
    /// A turn is over, and the user's own hooks for that are about to run, if there are any. Their
    /// end is reported like a call's.
    UserHooksStarting {
        /// An id that was made up for this run of them.
        id: CallId,
        /// The chat or subagent whose turn it was.
        actor: Actor,
    },
    /// A command has failed. Its result is held back for the reply.
    CommandFailed {
        /// The command line.
        line: String,
        /// What it printed.
        output: String,
    },
    /// The model has used a tool that changes nothing. Nobody waits for the reply.
    Looked {
        /// The chat or subagent.
        actor: Actor,
        /// The file that it has now seen all of, if any.
        whole_file: Option<String>,
    },
    /// A prompt was submitted.
    Prompt {
        /// Its start, with credentials masked. Only sent while the chat has no name.
        text: Option<String>,
        /// A person typed it.
        is_from_person: bool,
        /// As in [`EventKind::Heartbeat`].
        open_calls: Vec<CallId>,
    },
    /// `/guard` was run.
    Slash {
        /// What followed it.
        args: String,
        /// A person typed it.
        is_from_person: bool,
        /// Facts for `doctor`.
        host: HostInfo,
    },
    /// The chat has started, or another minute has passed. The reply comes when no work is left.
    Heartbeat {
        /// The chat's calls that are really under way. The end of any other will never be reported.
        open_calls: Vec<CallId>,
    },
    /// The chat has a new title or a new session, or a turn has begun or ended.
    IdentityChanged,
    /// The person chose to move to a worktree, and the chat's shell could not make one. This is an
    /// event of its own because it takes far longer than the host waits for a call's verdict.
    MoveToWorktree(Actor),
    /// The host's session has ended.
    SessionEnded {
        /// The same process goes on under another session, as after `/clear`.
        chat_goes_on: bool,
    },
}

/// A tool call that is about to run.
#[derive(Debug)]
pub struct CallStart {
    /// Its id.
    pub id: CallId,
    /// Who makes it.
    pub actor: Actor,
    /// The host's name for the tool. It is only ever shown, in `doctor`.
    pub tool_name: String,
    /// What it does.
    pub action: Action,
    /// What became of the question that the last reply about this call asked for.
    pub answer: Option<Answer>,
}

/// What a call does.
#[derive(Debug)]
pub enum Action {
    /// It changes one file.
    Edit {
        /// The file, as the model spelled it.
        path: String,
        /// It replaces the file whole.
        replaces_whole: bool,
        /// Its effect.
        text: EditText,
    },
    /// It applies a patch. If a part of that does not fit, none of it is applied.
    Patch {
        /// Its writes.
        writes: Vec<shell::Write>,
        /// As in [`Ending::Patched`].
        statements: Vec<(PathBuf, Statement)>,
    },
    /// It runs a shell command.
    Command {
        /// The command line.
        line: String,
        /// Its language.
        dialect: Dialect,
        /// It goes on after the tool has returned.
        in_background: bool,
    },
    /// It runs a tool whose effect is not known, such as an MCP server's, on these paths.
    UnknownTool {
        /// What looks like a path in its input, as the model spelled it.
        paths: Vec<String>,
    },
    /// It changes nothing that the guard can see.
    Other,
}

/// The effect of an edit. It may be large, so it is sent only when it is asked for.
#[derive(Debug)]
pub enum EditText {
    /// It has not been asked for.
    NotSent,
    /// The tool does not state it, or it is too large to send.
    Unknown,
    /// This is it.
    Stated(Statement),
}

/// What became of a question.
#[derive(Debug)]
pub struct Answer {
    /// The ticket of the dialog.
    pub ticket: String,
    /// What the person did.
    pub response: Response,
    /// The dialog was opened for another call that raised the same question.
    pub is_shared: bool,
    /// The chat's shell runs in a sandbox, which limits what the model can do about the answer.
    pub shell_is_sandboxed: bool,
}

/// What the person did with a dialog.
#[derive(Debug, PartialEq)]
pub enum Response {
    /// They picked this option, or typed this text.
    Said(String),
    /// They closed it.
    Dismissed,
    /// It could not be shown.
    NobodyThere,
}

/// A call that is over.
#[derive(Debug)]
pub struct CallResult {
    /// Its id.
    pub id: CallId,
    /// How it ended.
    pub ending: Ending,
}

/// How a call ended.
#[derive(Debug, PartialEq)]
pub enum Ending {
    /// It was denied, or it was an edit that failed, or the host knows that it only read.
    ChangedNothing,
    /// An edit succeeded, and may have stated its effect.
    Edited(Option<Statement>),
    /// A patch was applied, with this effect on each file that it has not deleted.
    Patched(Vec<(PathBuf, Statement)>),
    /// A command ran, and this is the start of its output.
    Ran(String),
}

/// What only the host knows about itself.
#[derive(Debug)]
pub struct HostInfo {
    /// Its name and version.
    pub name_and_version: Option<String>,
    /// It holds the binary as a child, and does not start it for each call.
    pub holds_child: bool,
    /// The last failure that it told the person of.
    pub last_failure: Option<String>,
}

/// What a host tells the shell in which it runs a command.
#[derive(Debug)]
pub struct ShellIdentity {
    /// The host's id for the conversation.
    pub session: String,
    /// The host's process.
    pub host_pid: Option<u32>,
    /// The host runs the guard's hooks for this conversation.
    pub is_guarded: bool,
    /// The shell's language.
    pub dialect: Dialect,
    /// The shell runs in the host's sandbox.
    pub is_sandboxed: bool,
}
