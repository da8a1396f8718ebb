//! What is different when `collision-guard` is run from a Codex chat's shell.

use std::env;

use anyhow::{Result, ensure};
use checkout::Checkout;
use commands::Viewpoint;
use decision::identity::{hooks_are_heard, shell_is_codexs};
use guard_cmd::{Common, ShellVerb};
use hook_io::{ShellIdentity, claude_code, codex};
use pathnorm::FileKey;
use terms::Time;

use crate::guard::Guard;

/// Which chat this process's shell belongs to, if that is a Codex chat.
pub fn identity(guard: &Guard, now: Time) -> Option<ShellIdentity> {
    let mut shell = codex::shell_identity()?;
    let codex_folder = FileKey::of(&codex::config_folder(guard.home.path()));
    let is_codexs_copy = env::current_exe().is_ok_and(|it| codex_folder.holds(&FileKey::of(&it)));
    if !shell_is_codexs(claude_code::shell_identity().is_some(), is_codexs_copy) {
        return None;
    }
    let ledger = &guard.store.ledger;
    let last_heard = ledger.read(|state| {
        let chat = &state.chats_with_session(&shell.session).first()?.chat;
        if chat.ended { None } else { Some(now.distance(chat.at)) }
    });
    // A ledger that cannot be read says nothing about the hooks, and is a fault of its own.
    shell.is_guarded = last_heard.map_or(true, hooks_are_heard);
    shell.is_sandboxed = ledger.probe().is_err();
    Some(shell)
}

/// Fails if `verb` may have to write to `.git`, and cannot. It has then not begun to change files.
pub fn ensure_git_is_writable(verb: &ShellVerb, viewpoint: &Viewpoint) -> Result<()> {
    let writes = match verb {
        ShellVerb::Common(Common::Restore { all, paths }) => *all || !paths.is_empty(),
        // Even to show a patch, git has to store the chat's versions of the files.
        ShellVerb::Commit(_) | ShellVerb::Diff(_) => true,
        ShellVerb::Revert { .. } | ShellVerb::Sync { .. } => true,
        ShellVerb::Worktree { temporary, .. } => !temporary,
        _ => false,
    };
    if writes && let Some(root) = viewpoint.checkout() {
        let git_dir = Checkout::at(root.path()).git_dir();
        ensure!(tempfile::tempfile_in(git_dir).is_ok(), decision::spelling::NEEDS_APPROVAL);
    }
    Ok(())
}
