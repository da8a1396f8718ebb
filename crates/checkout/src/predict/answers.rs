//! What the predictions take and return.

use std::path::PathBuf;

use super::syntax::Invocation;
use crate::repository::{Layer, Oid};

/// What kind of thing a git command can do. Read-only forms have nothing set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Plan {
    /// It is not read-only, so [`reach`](crate::reach) has to judge it.
    pub may_reach: bool,
    /// It may change working files.
    pub changes_files: bool,
    /// It may commit, stash or switch.
    pub moves_refs: bool,
    /// It can destroy uncommitted work, or take it out of the files.
    pub may_discard: bool,
    /// It changes working files to content that git holds, which the chat did not write.
    pub brings_lines: bool,
}

impl Plan {
    pub(super) const READ_ONLY: Plan = Plan {
        may_reach: false,
        changes_files: false,
        moves_refs: false,
        may_discard: false,
        brings_lines: false,
    };
    /// It changes the index or git's set-up, but no working file and no ref.
    pub(super) const ONLY_INSIDE_GIT: Plan = Plan { may_reach: true, ..Plan::READ_ONLY };
    pub(super) const FILES: Plan = Plan { changes_files: true, ..Plan::ONLY_INSIDE_GIT };
    pub(super) const REFS: Plan = Plan { moves_refs: true, ..Plan::ONLY_INSIDE_GIT };
    pub(super) const FILES_AND_REFS: Plan = Plan { moves_refs: true, ..Plan::FILES };
    pub(super) const ANYTHING: Plan =
        Plan { may_discard: true, brings_lines: true, ..Plan::FILES_AND_REFS };
}

/// The work to look out for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Real paths, in any checkout, changed or not.
    pub files: &'a [PathBuf],
    /// Commits, in any repository.
    pub commits: &'a [Oid],
    /// Stash entries, in any repository.
    pub stashes: &'a [Oid],
}

/// One thing that one git command would do to watched work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reach {
    /// The command's place among the steps.
    pub step: usize,
    /// The checkout that it acts on.
    pub root: PathBuf,
    /// Git's name for the command, with aliases resolved: `add`, `stash`, `reset`.
    pub verb: String,
    /// The command, taken apart, with aliases resolved.
    pub command: Box<Invocation>,
    /// What it reaches.
    pub what: What,
}

/// The kinds of work that a command can reach.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum What {
    /// Uncommitted changes of watched files.
    Files {
        /// What is done to them.
        action: Action,
        /// The changes, by path. A file whose staged and unstaged changes both go is there twice.
        files: Vec<Reached>,
    },
    /// Watched commits are rewritten, or dropped from their branch.
    Commits(Vec<Oid>),
    /// Watched stash entries are taken off the stash.
    Stashes(Vec<Oid>),
    /// A checkout that holds watched files leaves its branch.
    Switch {
        /// The branch or commit that it goes to, if that is known.
        to: Option<String>,
    },
    /// This worktree is removed or moved, whether or not it holds watched files.
    RemoveWorktree(PathBuf),
}

/// A command line's choice of a branch, or of a commit to detach HEAD at.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Switch {
    /// Where that takes HEAD, as a revision from before the line runs. `None` if it cannot be known.
    pub revision: Option<String>,
}

/// What a command does to uncommitted changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Puts them in the index.
    Stage,
    /// Puts them in a commit.
    Commit,
    /// Takes them out of the index.
    Unstage,
    /// Throws them away.
    Discard,
    /// Deletes untracked files.
    Clean,
    /// Moves them to the stash.
    Stash,
}

/// The difference between two versions of a file, as they are before the command line runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reached {
    /// The watched file.
    pub path: PathBuf,
    /// The version without the change.
    pub older: Layer,
    /// The version with it.
    pub newer: Layer,
}
