//! Why a command left out a path that the chat changed or named.

use crate::spelling::PROGRAM;
use crate::text::Caller;

/// Why a change is only presumed to be the chat's.
pub(super) const WHY_PRESUMED: &str =
    "They appeared while a command of this chat ran, so the person may have made them.";

/// The reason. Each has one line in the command's output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOut {
    /// Some of its changes are only presumed to be the chat's.
    Presumed,
    /// The chat's git command changed it, which makes nobody an author.
    MadeByGit,
    /// It holds a part of a merge, a rebase or the like that is not finished.
    InUnfinishedMerge,
    /// Its name is that of a secret, so no copy may be saved before it is changed.
    Secret,
    /// It is too large to save a copy of.
    TooLarge,
    /// The chat moved it, and another file now has its old name.
    OldNameTaken,
    /// The chat only moved it, and nothing in it is committed or is the chat's.
    OnlyMoved,
    /// The chat's changes in it cannot be parted from the others.
    NotSeparable,
    /// The chat opened a block of JSON in it, and others have added entries to that.
    BlockWithOthersEntries,
    /// `git rm --cached` has staged its removal, and it was not named.
    TakenOutOfIndex,
    /// Git ignores it, and the other files of its folder are gone.
    Stranded,
    /// Git ignores it.
    Ignored,
    /// It was named, and the chat has no changes there.
    NoChanges,
    /// It was named, and neither the disk nor git has it.
    NotFound,
}

impl LeftOut {
    /// Whether the command has failed at a part of what it was asked to do.
    pub fn is_failure(self) -> bool {
        matches!(self, LeftOut::Secret | LeftOut::TooLarge | LeftOut::OldNameTaken)
    }

    /// Whether the chat has changes in such a path.
    pub fn is_about_changes(self) -> bool {
        !matches!(self, LeftOut::NoChanges | LeftOut::NotFound)
    }

    /// The line for the files `names`.
    pub fn explain(self, names: &str, caller: Caller) -> String {
        match self {
            LeftOut::Presumed => format!("Left the presumed changes in {names}. {WHY_PRESUMED}"),
            LeftOut::MadeByGit => {
                format!("Left out {names}: what git brought into a file is not {caller}'s work.")
            }
            LeftOut::InUnfinishedMerge => format!(
                "Left out {names}: a merge there is not finished. Finish or abort it with git."
            ),
            LeftOut::Secret => format!(
                "Left out {names}: no copy is saved of a file that is named like a secret, so its \
                 content would be lost. Edit or delete it yourself."
            ),
            LeftOut::TooLarge => format!(
                "Left out {names}: too large to save a copy of. Move or delete it yourself."
            ),
            LeftOut::OldNameTaken => format!(
                "Left out {names}: another file now has the name that it was moved from. Move \
                 that one away first."
            ),
            LeftOut::OnlyMoved => format!(
                "Left out {names}: {caller} only moved it, and its content is somebody else's."
            ),
            LeftOut::NotSeparable => format!(
                "Left out {names}: the chat's changes cannot be separated from the others there. \
                 `git diff HEAD` shows them all."
            ),
            LeftOut::BlockWithOthersEntries => format!(
                "Left the first and last line of a block that {caller} opened in {names}: \
                 somebody else has an entry in it."
            ),
            LeftOut::TakenOutOfIndex => format!(
                "Left out {names}: the guard does not record who ran `git rm --cached`. If this \
                 chat did, commit the removal by giving `{PROGRAM} commit` each file's path."
            ),
            LeftOut::Stranded => format!(
                "Left {names} in a folder whose other files are gone: what git ignores is not \
                 moved back or deleted. Do that yourself if it is needed."
            ),
            LeftOut::Ignored => format!("Left out {names}: ignored by git."),
            LeftOut::NoChanges => {
                format!("Left out {names}: {caller} has no uncommitted changes there.")
            }
            LeftOut::NotFound => format!("Left out {names}: there is no such file or folder."),
        }
    }
}
