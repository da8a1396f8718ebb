//! The ways in which any command can fail to make sense of its chat, its paths or its checkout.

use std::path::PathBuf;

use crate::spelling::PROGRAM;
use crate::text::{list, quoted, word};

/// What to do when a sandboxed shell cannot write a file.
pub(super) fn way_out_of_sandbox(command: &str) -> String {
    format!(
        "The sandbox protects some files, such as .mcp.json. Ask the person to let {command} run \
         outside the sandbox."
    )
}

/// Why a command stops. A path that is a `String` is as the reader knows it.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// This verb is for a host.
    #[error("`{0}` is not a command for a chat")]
    NotForChats(&'static str),
    /// No chat goes by this name.
    #[error(
        "no chat has the id or name {}; `{guard} status` lists the open ones",
        quoted(.wanted)
    )]
    UnknownChat {
        /// The name.
        wanted: String,
        /// How the reader runs the guard's commands.
        guard: String,
    },
    /// The command was run in the person's own terminal.
    #[error("this shell belongs to no chat; pick one with --chat (`{PROGRAM} status` lists them)")]
    NoChat,
    /// The shell's session id fits the chats with these ids.
    #[error("several open chats go by this shell's session; pick one with --chat: {}", list(.0))]
    SeveralChats(Vec<String>),
    /// The shell may belong to any of several subagents.
    #[error(
        "another subagent of this chat is running a command too, so it is not clear whose \
         changes are meant; nothing was done, so run this command again, by itself"
    )]
    SeveralSubagents,
    /// This path has no repository.
    #[error("{} is in no git checkout", word(.0))]
    NoCheckout(String),
    /// This path has another repository than the first one.
    #[error("{} lies in another checkout; name one checkout's files at a time", word(.0))]
    AnotherCheckout(String),
    /// Neither the disk nor git has this file.
    #[error("there is no file {}", word(.0))]
    NoFile(String),
    /// This merge, rebase or the like is not finished.
    #[error("git is in the middle of a {0} here; finish that first")]
    Unfinished(&'static str),
    /// A write failed in this way in a sandboxed shell.
    #[error("{0}\n{advice}", advice = way_out_of_sandbox("this command"))]
    InSandbox(String),
    /// No copy of this file can be saved.
    #[error("{0:?} was left as it is: it cannot be read, or is too large")]
    Unreadable(PathBuf),
    /// This file holds text that git does not store, and the new content has no place for it.
    #[error("{0:?} was left as it is: git's filter for it drops a part of it, which would be lost")]
    LossyFilter(PathBuf),
    /// A folder with files in it stands where this file is to go.
    #[error("{0:?} was left as it is: a folder of that name is in the way")]
    FolderInTheWay(PathBuf),
    /// The first path needs a folder where the second, a file, is.
    #[error("{0:?} was left as it is: the file {1:?} is in the way")]
    FileInTheWay(PathBuf, PathBuf),
}
