//! What the git commands of one command line would really reach.

use std::path::PathBuf;
use std::time::Instant;

use shell::Step;

use crate::line::Line;
use crate::{Layer, Oid, Result};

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
    /// A commit's message options, such as `["-m", "Fix it"]`; empty unless all are known.
    pub message: Vec<String>,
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

/// What `steps` would do to the watched work, in their order.
pub fn reach(steps: &[Step], watch: &Watch, deadline: Instant) -> Result<Vec<Reach>> {
    let mut line = Line::new(*watch, deadline);
    for (at, step) in steps.iter().enumerate() {
        line.step = at;
        line.take(step, 0)?;
    }
    Ok(line.found)
}
