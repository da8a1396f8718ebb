//! When `commit` commits nothing, and what it and `diff` say.

use std::path::PathBuf;

use super::left_out::WHY_PRESUMED;
use crate::text::{Caller, Who, list};

/// Why nothing is committed.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum CommitError {
    /// The command line has no message.
    #[error("give the message with -m <message> or -F <file>")]
    NoMessage,
    /// This file, which is to hold the message, cannot be read for this reason.
    #[error("the message in {0:?} could not be read: {1}")]
    UnreadableMessage(PathBuf, String),
    /// There is nothing to take. The text holds the lines about what was left out.
    #[error(
        "{0} has no uncommitted changes there. Changes whose author is not known are left to \
         git itself.{1}"
    )]
    NoChanges(Caller, String),
    /// Each attempt was overtaken by a commit or a write.
    #[error("other changes kept coming first, so nothing was committed; try again")]
    Overtaken,
    /// The branch has no commit.
    #[error("there is no commit to amend yet")]
    NothingToAmend,
    /// The last commit is this stranger's.
    #[error(
        "nothing was amended. The last commit was made by {0}. Make a new one, without --amend."
    )]
    AmendsStrangers(Who),
    /// The last commit has no known maker.
    #[error(
        "nothing was amended. The last commit is not known to be this chat's. Make a new one, \
         without --amend."
    )]
    AmendsUnknown,
    /// Git gives a reason for each failure of its own, and none for a hook's.
    #[error(
        "nothing was committed, because a git hook failed and printed no reason. It is the \
         pre-commit, prepare-commit-msg or commit-msg hook, in the folder that \
         `git rev-parse --git-path hooks` names."
    )]
    SilentHook,
}

/// What a command line asks of `commit`.
#[derive(Debug, Clone, Copy)]
pub struct Wanted {
    /// It has `--amend`.
    pub amends: bool,
    /// It has `--dry-run`.
    pub is_dry_run: bool,
    /// It names files or folders.
    pub has_paths: bool,
}

impl Wanted {
    /// Whether it must give a message. No editor is ever opened, because a chat could not use one.
    pub fn needs_message(self) -> bool {
        !self.amends && !self.is_dry_run
    }

    /// Whether the chat must have changes. An amend may change only the message.
    pub fn needs_changes(self) -> bool {
        !self.amends || self.has_paths
    }
}

/// Whose the commit is that `--amend` would replace.
#[derive(Debug)]
pub enum LastCommit {
    /// The branch has none.
    None,
    /// The caller's.
    Own,
    /// That of another chat, or of a running subagent.
    Strangers(Who),
    /// No chat is known to have made it.
    Unknown,
}

/// A chat may amend only its own commit.
pub fn may_amend(last: LastCommit) -> Result<(), CommitError> {
    match last {
        LastCommit::Own => Ok(()),
        LastCommit::None => Err(CommitError::NothingToAmend),
        LastCommit::Strangers(who) => Err(CommitError::AmendsStrangers(who)),
        LastCommit::Unknown => Err(CommitError::AmendsUnknown),
    }
}

/// What a file held before a git hook staged it, apart from what was to be committed.
#[derive(Debug, Clone, Copy)]
pub enum BeforeHook {
    /// Nothing. Any change in it that no chat made is the hook's own.
    NothingElse,
    /// Other changes, beside lines that were to be committed.
    OtherLines {
        /// The hook staged what is on disk. lint-staged, for one, hides the other lines first.
        is_staged_whole: bool,
    },
    /// Changes, and none of its lines were to be committed.
    OnlyOtherChanges,
}

/// Whether what a hook staged for a file may stay in the commit. `has_strangers_lines` is set if it
/// holds lines of another chat, or of a running subagent.
pub fn may_stay_in_commit(before: BeforeHook, has_strangers_lines: bool) -> bool {
    let took_what_was_there = match before {
        BeforeHook::NothingElse => false,
        BeforeHook::OtherLines { is_staged_whole } => is_staged_whole,
        BeforeHook::OnlyOtherChanges => true,
    };
    !took_what_was_there && !has_strangers_lines
}

/// The line about the `files` in which a hook staged too much. It starts with a line end.
pub fn explain_made_again(files: &[String]) -> String {
    format!(
        "\nA git hook also staged other uncommitted changes in {}. The commit was made without \
         those, and they are still on disk.",
        list(files)
    )
}

/// What `--dry-run` prints. `stat` is git's summary of the changes.
pub fn explain_dry_run(stat: &str) -> String {
    if stat.is_empty() {
        return "Nothing was committed. The commit would change no file.".to_owned();
    }
    format!("Nothing was committed. The commit would get:\n{stat}")
}

/// The line about the `files` whose presumed changes were committed. It starts with a line end.
pub fn explain_presumed(files: &[String]) -> String {
    if files.is_empty() {
        return String::new();
    }
    format!("\nThe commit holds presumed changes in {}. {WHY_PRESUMED}", list(files))
}

/// What `diff` prints in place of a patch. `left_out` holds the lines about what was left out.
pub fn explain_empty_diff(caller: Caller, left_out: &str) -> String {
    // The person can ask for another chat's changes.
    let whose = if caller == Caller::Subagent { "This subagent" } else { "The chat" };
    format!("{whose} has no uncommitted changes there.{left_out}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_commit_needs() {
        // --amend, --dry-run and paths, and whether a message and changes are needed.
        let table = [
            (false, false, false, true, true),
            (false, true, false, false, true),
            (true, false, false, false, false),
            (true, false, true, false, true),
        ];
        for (amends, is_dry_run, has_paths, message, changes) in table {
            let wanted = Wanted { amends, is_dry_run, has_paths };
            let needs = (wanted.needs_message(), wanted.needs_changes());
            assert_eq!(needs, (message, changes), "{wanted:?}");
        }
    }

    #[test]
    fn a_hook_may_stage_only_its_own_changes_and_the_chats() {
        let table = [
            (BeforeHook::NothingElse, false, true),
            (BeforeHook::NothingElse, true, false),
            (BeforeHook::OtherLines { is_staged_whole: false }, false, true),
            (BeforeHook::OtherLines { is_staged_whole: true }, false, false),
            (BeforeHook::OnlyOtherChanges, false, false),
        ];
        for (before, has_strangers_lines, expected) in table {
            assert_eq!(may_stay_in_commit(before, has_strangers_lines), expected, "{before:?}");
        }
    }

    #[test]
    fn only_a_chats_own_commit_is_amended() {
        let table = [
            (LastCommit::Own, Ok(())),
            (LastCommit::None, Err(CommitError::NothingToAmend)),
            (LastCommit::Unknown, Err(CommitError::AmendsUnknown)),
            (
                LastCommit::Strangers(Who::Subagent),
                Err(CommitError::AmendsStrangers(Who::Subagent)),
            ),
        ];
        for (last, expected) in table {
            assert_eq!(may_amend(last), expected);
        }
    }
}
