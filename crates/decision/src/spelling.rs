//! How the guard's commands are typed in the host that this process serves.
//!
//! In Codex, `collision-guard` is not on the PATH, and there is no `/guard`. So a message never spells
//! them out. It is put together with [`PROGRAM`] and [`slash_command`], and is not touched afterwards,
//! when the user's own text is in it.
//!
//! A process serves one host from start to end. So the host is set once, and is not passed to each
//! function that words a message. Until then it is Claude Code.

use std::fmt;
use std::sync::OnceLock;

static CODEX: OnceLock<CodexSpelling> = OnceLock::new();

/// How the guard's commands are typed in Codex.
#[derive(Debug)]
pub struct CodexSpelling {
    /// In place of `collision-guard`: what runs it by its full path.
    pub program: String,
    /// In place of `/guard`.
    pub persons_command: &'static str,
}

/// Words all messages for Codex from now on.
pub fn spell_for_codex(spelling: CodexSpelling) {
    CODEX.set(spelling).ok();
}

/// `collision-guard`, as it is typed in a chat's shell.
pub const PROGRAM: Program = Program;

/// The type of [`PROGRAM`].
#[derive(Debug, Clone, Copy)]
pub struct Program;

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(CODEX.get().map_or("collision-guard", |codex| &codex.program))
    }
}

/// `/guard`, as the person types it. `name` is the name under which it is registered.
pub fn slash_command(name: &str) -> String {
    CODEX.get().map_or_else(|| format!("/{name}"), |codex| codex.persons_command.to_owned())
}

/// The one of two phrases that fits the host.
pub(crate) fn by_host(in_claude_code: &'static str, in_codex: &'static str) -> &'static str {
    if CODEX.get().is_some() { in_codex } else { in_claude_code }
}

/// What a command says when it would have to write to `.git`, and the sandbox forbids that.
pub const NEEDS_APPROVAL: &str = "the sandbox does not let this command write to .git, so nothing \
    was changed; run it again outside the sandbox, with the person's approval";
