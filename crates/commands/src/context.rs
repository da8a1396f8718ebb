//! What every command is given, and what it gives back.

use recorder::Recorder;
use terms::{Actor, ChatId};

use crate::viewpoint::Viewpoint;

/// Who runs a command, and where.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The ledger and git.
    pub recorder: Recorder<'a>,
    /// How chats and files are named in the output.
    pub viewpoint: &'a Viewpoint,
    /// The chat or subagent for which the command acts. `None` in the person's own terminal.
    pub actor: Option<&'a Actor>,
    /// Who runs it.
    pub runner: Runner<'a>,
    /// The name under which `/guard` is registered.
    pub slash: &'a str,
    /// Known only under `/guard`.
    pub host: Option<&'a HostFacts>,
    /// Known only in a chat's shell.
    pub shell: ShellFacts,
}

/// Who runs a command. With `--chat`, that need not be the chat for which it acts.
#[derive(Debug, Clone, Copy)]
pub enum Runner<'a> {
    /// That chat itself.
    Itself,
    /// This other chat.
    OtherChat(&'a ChatId),
    /// The person, in a terminal.
    Person,
}

/// What a chat's shell shows about its surroundings.
#[derive(Debug, Clone, Copy, Default)]
pub struct ShellFacts {
    /// It runs in the host's sandbox, where the ledger and `.git/worktrees` are read-only.
    pub is_sandboxed: bool,
    /// The host does not run the guard's hooks for its chat.
    pub its_chat_is_unguarded: bool,
    /// The host runs only the hooks that the person has trusted.
    pub hooks_need_trust: bool,
}

/// What only the chat's host knows.
#[derive(Debug, Clone, Default)]
pub struct HostFacts {
    /// Its name and version, such as `Claude Code 2.1.358`.
    pub name_and_version: Option<String>,
    /// It holds the binary as a child, and does not start it for each call.
    pub holds_child: bool,
    /// No version of it can hold a child.
    pub never_holds_child: bool,
    /// The last failure that it told the person of.
    pub last_failure: Option<String>,
}

/// What a command prints.
#[derive(Debug)]
pub struct Shown {
    /// The text.
    pub text: String,
    /// It found something wrong, or could do only a part of its job.
    pub failed: bool,
}

impl From<String> for Shown {
    fn from(text: String) -> Shown {
        Shown { text, failed: false }
    }
}

/// What goes to a shell's standard output, byte for byte.
#[derive(Debug)]
pub struct Printed {
    /// The output, with its last line end.
    pub bytes: Vec<u8>,
    /// What goes to the standard error, so that the output can be used by a program.
    pub remarks: String,
    /// The command found something wrong, or could do only a part of its job.
    pub failed: bool,
}

impl From<Shown> for Printed {
    fn from(shown: Shown) -> Printed {
        let bytes = format!("{}\n", shown.text.trim_end()).into();
        Printed { bytes, remarks: String::new(), failed: shown.failed }
    }
}
