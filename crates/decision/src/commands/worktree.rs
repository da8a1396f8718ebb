//! What a new worktree is called and what it gets, and what `worktree` says.

use std::path::{Path, PathBuf};

use super::left_out::LeftOut;
use crate::spelling::{PROGRAM, by_host};
use crate::text::{Caller, capitalized, list, quoted};

/// Claude Code copies the files that this lists into its own worktrees.
pub const INCLUDE_LIST: &str = ".worktreeinclude";

/// The folders in which tools install what a project depends on.
const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];

/// Why the chat has no new worktree, or not all of its changes are there alone.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum WorktreeError {
    /// There is nothing to start a worktree from.
    #[error("this repository has no commit yet, and a worktree starts from one")]
    NoCommit,
    /// There is nothing to make a temporary copy of.
    #[error("this repository has no commit yet")]
    NothingToCopy,
    /// All of the numbered names are taken.
    #[error("give the worktree a name")]
    NeedsName,
    /// This name would not do for a folder and a branch.
    #[error(
        "{} is no name for a worktree; use letters, digits, dots, dashes and underscores",
        quoted(.0)
    )]
    BadName(String),
    /// This name is in use.
    #[error("there is a worktree or branch for {} already; pick another name", quoted(.0))]
    NameTaken(String),
    /// This folder for worktrees is a link to somewhere else.
    #[error("{} leads out of this checkout", .0.display())]
    LeadsOut(PathBuf),
    /// A link in the commit would put this file somewhere else.
    #[error("{} lies outside the new worktree", .0.display())]
    LiesOutside(PathBuf),
    /// Git could not make it.
    #[error(
        "{cause}\nNo worktree was made, and this chat's changes are all still here. {}",
        way_to_make(*.is_sandboxed)
    )]
    NotMade {
        /// The failure.
        cause: String,
        /// The command ran in the host's sandbox.
        is_sandboxed: bool,
    },
    /// The changes could not be written there.
    #[error(
        "{cause}\nThis chat's changes are all still here. To remove the new worktree:\n  \
         git worktree remove --force {folder}; git branch -D {branch}"
    )]
    NotFilled {
        /// The failure.
        cause: String,
        /// The worktree, quoted for the shell.
        folder: String,
        /// Its branch.
        branch: String,
    },
    /// They could not be taken out of the old checkout.
    #[error(
        "{cause}\nThis chat's changes are all in the new worktree at {}, but some are still here \
         too. To undo those:\n  {PROGRAM} revert {old_checkout}",
        quoted(.folder)
    )]
    NotUndone {
        /// The failure.
        cause: String,
        /// The worktree.
        folder: String,
        /// Quoted for the shell.
        old_checkout: String,
    },
}

fn way_to_make(is_sandboxed: bool) -> &'static str {
    if is_sandboxed {
        "The sandbox does not let git make worktrees. Ask the person to let this command run \
         outside the sandbox, or go on in this checkout."
    } else {
        "Remove that cause and try again, or go on in this checkout."
    }
}

/// The name of the worktree for which `wanted` was given.
pub fn name_for(wanted: &str) -> Result<String, WorktreeError> {
    let name = wanted.split_whitespace().collect::<Vec<_>>().join("-");
    let is_allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if name.is_empty() || name.starts_with('.') || !name.chars().all(is_allowed) {
        return Err(WorktreeError::BadName(name));
    }
    Ok(name)
}

/// Whether a file stays behind because no copy of it can be saved, for which `obstacle` is the
/// reason. A secret needs no copy if all of it goes to the worktree.
pub fn stays_behind(obstacle: LeftOut, moves_every_byte: bool) -> bool {
    !(obstacle == LeftOut::Secret && moves_every_byte)
}

/// Whether a temporary copy shares this ignored folder with the checkout. One such as `dist` is not
/// shared, because a build of the old code would overwrite it.
pub fn is_shared_with_copy(folder: &Path) -> bool {
    DEPENDENCY_FOLDERS.iter().any(|name| folder.ends_with(name))
}

/// What `worktree` prints. Each of the `remarks` starts with a line end.
pub fn explain_made(
    caller: Caller,
    branch: &str,
    moved: &[String],
    remarks: &str,
    folder: &str,
) -> String {
    let moved = if moved.is_empty() {
        capitalized(&format!("{caller} had no changes to move."))
    } else {
        format!("Moved {caller}'s changes in {} there.", list(moved))
    };
    let way_in = by_host(
        "Call EnterWorktree with this path",
        "From now on, run commands and change files only in",
    );
    // The path comes last, on a line of its own, where it is easiest to pick up.
    format!(
        "Made a worktree on the new branch {branch}. {moved}{remarks}\n\
         {way_in}:\n{folder}"
    )
}

/// What `worktree --temporary` says beside the path. Each of the `remarks` starts with a line end.
pub fn explain_copy(remarks: &str) -> String {
    format!(
        "Made a copy of HEAD, with nobody's uncommitted changes.{remarks}\n\
         Run the test in the folder that this command prints, and then delete that folder.\n"
    )
}

/// The remarks about the folders that a temporary copy was to share.
pub fn explain_shared(linked: &[String], failed: &[String]) -> String {
    let mut text = String::new();
    if !linked.is_empty() {
        let folders = list(linked);
        text += &format!("\nIt shares {folders} with this checkout, so install nothing there.");
    }
    if !failed.is_empty() {
        text += &format!("\nIt lacks {}, so install its dependencies first.", list(failed));
    }
    text
}

/// The remarks about the files in the [`INCLUDE_LIST`].
pub fn explain_included(copied: &[String], failed: &[String]) -> String {
    let mut text = String::new();
    if !copied.is_empty() {
        text += &format!("\nCopied what {INCLUDE_LIST} lists: {}.", list(copied));
    }
    if !failed.is_empty() {
        text += &format!("\nCould not copy {}, which {INCLUDE_LIST} lists.", list(failed));
    }
    text
}

/// The remark if git could not say which files those are.
pub fn explain_none_included(cause: &str) -> String {
    format!("\nThe files in {INCLUDE_LIST} were not copied: {cause}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_plain_word() {
        let table = [
            ("login_2.0", Some("login_2.0")),
            (" fix  the login", Some("fix-the-login")),
            ("", None),
            ("..", None),
            ("a/b", None),
        ];
        for (wanted, expected) in table {
            assert_eq!(name_for(wanted).ok().as_deref(), expected, "{wanted:?}");
        }
    }

    #[test]
    fn a_file_without_a_copy_moves_only_if_it_is_a_whole_secret() {
        let table = [
            (LeftOut::Secret, true, false),
            (LeftOut::Secret, false, true),
            (LeftOut::TooLarge, true, true),
        ];
        for (obstacle, moves_every_byte, expected) in table {
            assert_eq!(stays_behind(obstacle, moves_every_byte), expected, "{obstacle:?}");
        }
    }

    #[test]
    fn a_copy_shares_dependencies_and_no_build() {
        let table =
            [("web/node_modules", true), (".venv", true), ("dist", false), ("my_venv", false)];
        for (folder, expected) in table {
            assert_eq!(is_shared_with_copy(Path::new(folder)), expected, "{folder}");
        }
    }
}
