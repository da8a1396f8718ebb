//! The adapter for Codex.
//!
//! Codex starts a process for each hook in `plugin/hooks/codex.json`. It sends one JSON object, and
//! reads at most one back. It cannot show a question, and has no slash commands for plugins.

mod hooks;
mod output;
mod patch;

use std::env;
use std::path::{Path, PathBuf};

use shell::Dialect;

pub use hooks::{Happening, Hook, runs_alone};
pub use output::output;

use crate::event::ShellIdentity;

/// What the person calls this host.
pub const NAME: &str = "Codex";

/// What the person types as a prompt, in place of `/guard`. Codex rejects a slash command that it
/// does not know, and a plain `guard` begins too many real prompts.
pub const GUARD_COMMAND: &str = ":guard";

/// Codex sets this in a chat's shell, and not in its hooks.
const SESSION_VARIABLE: &str = "CODEX_SESSION_ID";

/// The folder that holds Codex's settings and plugins.
pub fn config_folder(home: &Path) -> PathBuf {
    match env::var_os("CODEX_HOME") {
        Some(folder) if !folder.is_empty() => folder.into(),
        _ => home.join(".codex"),
    }
}

/// The file that Codex keeps locked while `session` is open. This is not a promised interface.
pub fn session_lock(config_folder: &Path, session: &str) -> PathBuf {
    config_folder.join("thread-writer-locks").join(format!("{session}.lock"))
}

/// Whether this process, or the Codex that started it, was started from a Codex chat's shell.
pub fn is_below_a_chats_shell() -> bool {
    env::var_os(SESSION_VARIABLE).is_some()
}

/// Which chat this process's shell belongs to, if Codex started that shell.
///
/// The environment does not show whether the hooks run or the sandbox is on, so those two are
/// `false` here, and the caller has to find out.
pub fn shell_identity() -> Option<ShellIdentity> {
    Some(ShellIdentity {
        session: env::var(SESSION_VARIABLE).ok()?,
        host_pid: None,
        is_guarded: false,
        dialect: Dialect::Posix,
        is_sandboxed: false,
    })
}
