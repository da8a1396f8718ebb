//! Whether a call is held back while somebody else's command has work out of the files.
//!
//! The pre-commit framework and lint-staged take all unstaged changes out of the files while they
//! run, and put them back afterwards. A chat that edits, commits or restores meanwhile would find its
//! work gone, and what it changes might be rolled back. When a linter fails, lint-staged rolls back
//! every tracked file, so while it runs, changes to all of those are held back.

use std::time::Duration;

use crate::calls::Kind;
use crate::text::{Who, list};

/// What a call wants with a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Use {
    /// It may change the file.
    Changes,
    /// It goes by the caller's uncommitted work in the file, as `diff` does.
    ReadsOwnWork,
}

/// What a running command of somebody else does to a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Danger {
    /// It has taken the caller's lines out.
    HidesLines,
    /// It runs lint-staged, and the file is in that tool's backup.
    MayRollBack,
}

/// Whether a call that has this use for a file is held back by `danger`.
pub fn is_held(use_of_file: Use, danger: Danger) -> bool {
    danger == Danger::HidesLines || use_of_file == Use::Changes
}

/// What becomes of a call that is held.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Next {
    /// It runs.
    Run,
    /// It waits on.
    Wait,
    /// It is refused, and may be tried again.
    Refuse,
}

/// How far the command in the way has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    /// It is running.
    Running,
    /// It has ended, and what it did is being recorded.
    Ended,
    /// That is done too.
    Recorded,
}

/// What becomes of a call of this `kind` that has `waited` so long.
pub fn next(kind: Kind, waited: Duration, command: Progress) -> Next {
    match command {
        Progress::Recorded => Next::Run,
        _ if waited < kind.longest_wait() => Next::Wait,
        Progress::Ended => Next::Run,
        Progress::Running => Next::Refuse,
    }
}

/// A call that is refused.
#[derive(Debug)]
pub struct Refused {
    /// Why.
    pub danger: Danger,
    /// In which files.
    pub files: Vec<String>,
    /// The chat whose command is in the way.
    pub chat: Who,
    /// A subagent of that chat runs the command.
    pub is_run_by_subagent: bool,
}

impl Refused {
    /// What the model is told.
    pub fn for_model(&self) -> String {
        let warning = match self.danger {
            Danger::HidesLines => {
                " A change made meanwhile may be rolled back. Do not write those lines again."
            }
            Danger::MayRollBack => "",
        };
        format!(
            "Collision Guard did not run this call. {}{warning} Wait a little, read the file, and \
             try again.",
            self.reason()
        )
    }

    /// What the person is told, who has typed a `/guard` command.
    pub fn for_person(&self) -> String {
        format!("{} Wait a little, and try again.", self.reason())
    }

    fn reason(&self) -> String {
        let who = match &self.chat {
            Who::Me if self.is_run_by_subagent => Who::Subagent.subject(),
            Who::Me => Who::OtherPartOfChat.subject(),
            peer => peer.subject(),
        };
        let files = list(&self.files);
        match self.danger {
            Danger::HidesLines => format!(
                "{who} is running a command that has taken this chat's uncommitted lines out of \
                 {files} for now, as git hooks do."
            ),
            Danger::MayRollBack => format!(
                "{who} is running lint-staged, which would roll a change to {files} back if a \
                 linter fails."
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_that_only_reads_is_held_only_while_lines_are_hidden() {
        let table = [
            (Use::Changes, Danger::HidesLines, true),
            (Use::Changes, Danger::MayRollBack, true),
            (Use::ReadsOwnWork, Danger::HidesLines, true),
            (Use::ReadsOwnWork, Danger::MayRollBack, false),
        ];
        for (use_of_file, danger, expected) in table {
            assert_eq!(is_held(use_of_file, danger), expected, "{use_of_file:?} {danger:?}");
        }
    }

    #[test]
    fn a_held_call_waits_briefly_and_is_refused_only_if_the_command_still_runs() {
        // The kind, the seconds waited, the command's progress, and what follows.
        let table = [
            (Kind::Edit, 0, Progress::Recorded, Next::Run),
            (Kind::Edit, 0, Progress::Ended, Next::Wait),
            (Kind::Edit, 1, Progress::Ended, Next::Run),
            (Kind::Edit, 1, Progress::Running, Next::Refuse),
            (Kind::Command, 1, Progress::Running, Next::Wait),
            (Kind::Command, 3, Progress::Running, Next::Refuse),
        ];
        for (kind, seconds, command, expected) in table {
            let waited = Duration::from_secs(seconds);
            assert_eq!(next(kind, waited, command), expected, "{kind:?} {waited:?} {command:?}");
        }
    }
}
