//! The adapter for Codex.
//!
//! Codex starts a process for each hook in `plugin/hooks/codex.json`. It sends one JSON object, and
//! reads at most one back. It cannot show a question, and has no slash commands for plugins.

mod hooks;
mod output;
mod patch;
pub mod transcript;

use std::path::{Path, PathBuf};
use std::{env, fs};

use shell::Dialect;

pub use hooks::{EndedCommand, Happening, Hook, runs_alone};
pub use output::output;

use crate::event::ShellIdentity;

/// What the person calls this host.
pub const NAME: &str = "Codex";

/// What the person types as a prompt, in place of `/guard`. Codex rejects a slash command that it
/// does not know, and a plain `guard` begins too many real prompts.
pub const GUARD_COMMAND: &str = ":guard";

/// The language of a chat's shell. Codex calls the tool `Bash` on every system.
pub const DIALECT: Dialect = if cfg!(windows) { Dialect::PowerShell } else { Dialect::Posix };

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

/// On Linux, the files of which each Codex process keeps one locked. Nor is this promised.
pub fn process_locks(config_folder: &Path) -> Vec<PathBuf> {
    let folders =
        fs::read_dir(config_folder.join("tmp/arg0-linux")).into_iter().flatten().flatten();
    folders.map(|folder| folder.path().join(".lock")).collect()
}

/// Whether the Codex with this command line works for other programs, and has no terminal.
pub fn is_server(arguments: &[String]) -> bool {
    arguments.get(1).is_some_and(|command| command == "app-server")
}

/// Whether it is the server that the chats in terminals share.
pub fn is_daemon(arguments: &[String]) -> bool {
    let is_for_daemon = |word: &String| word == "--managed-daemon" || word.starts_with("unix://");
    arguments.iter().any(is_for_daemon)
}

/// The folder in which a hook may keep files.
pub fn data_folder() -> Option<PathBuf> {
    env::var_os("PLUGIN_DATA").map(PathBuf::from)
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
        dialect: DIALECT,
        is_sandboxed: false,
    })
}
