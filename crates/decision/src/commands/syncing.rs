//! How `sync` joins two lines of commits, and what it says afterwards.

use std::path::PathBuf;

use crate::spelling::PROGRAM;
use crate::text::{count, list, quoted, word};

/// Why the branch stays where it is, other than a conflict.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    /// Nothing was named, and there is no upstream.
    #[error(
        "this checkout is on no branch that has an upstream; name what to sync with, as in \
         `{PROGRAM} sync main`"
    )]
    NoUpstream,
    /// Git does not know this name.
    #[error("there is no branch or commit {}", quoted(.0))]
    UnknownName(String),
    /// The branch has no commit.
    #[error("this branch has no commit yet; `git pull` can give it its first ones")]
    NoCommit,
    /// The branch and this one have histories of their own.
    #[error("this branch and {} have no commit in common", word(.0))]
    Unrelated(String),
    /// The new commits change this file, whose name cannot be noted.
    #[error("nothing was changed, because the name {0:?} is not UTF-8; use git itself")]
    NameNotUtf8(PathBuf),
    /// They change this file, in which git would not report uncommitted changes.
    #[error(
        "nothing was changed, because the new commits change {0:?}, which git was told not to look \
         at by --skip-worktree, --assume-unchanged or a sparse checkout. Take that back, or use \
         git itself."
    )]
    Unwatched(PathBuf),
    /// They change this file, of which no copy could be saved.
    #[error("nothing was changed, because {0:?} is too large; use git itself")]
    TooLarge(PathBuf),
    /// A write failed in a sandboxed shell.
    #[error(
        "{cause}\nThe branch was not moved. {}",
        super::errors::way_out_of_sandbox(&format!("`{command}`"))
    )]
    InSandbox {
        /// The failure.
        cause: String,
        /// The `sync` that was run.
        command: String,
    },
    /// Each attempt was overtaken by a commit or a write.
    #[error("other changes kept coming first, so the branch was not moved; try again")]
    Overtaken,
}

/// Where the other commits come from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SyncSource {
    /// The branch's own upstream, to which its commits are going to be pushed.
    Upstream,
    /// Any other branch or commit.
    Other,
}

/// The commits that one side has and the other lacks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OwnCommits {
    /// There are none.
    None,
    /// They are only in this repository, and none is a merge.
    Local,
    /// A remote has some of them.
    Pushed,
    /// One is a merge. A replay would drop it, and with it the way its conflicts were resolved.
    WithMerge,
}

/// How the branch gets the other commits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Joining {
    /// It has them already.
    UpToDate,
    /// It moves on to them.
    FastForward,
    /// Its own commits are replayed on top of them.
    ReplayOurs,
    /// They are replayed on top of it.
    ReplayTheirs,
    /// A merge commit joins the two.
    Merge,
}

/// The history stays a straight line where it can. Commits are never copied from a remote, and
/// pushed ones are replayed only as `git pull --rebase` would.
pub fn way_to_join(source: SyncSource, ours: OwnCommits, theirs: OwnCommits) -> Joining {
    match (source, ours, theirs) {
        (_, _, OwnCommits::None) => Joining::UpToDate,
        (_, OwnCommits::None, _) => Joining::FastForward,
        (SyncSource::Upstream, OwnCommits::WithMerge, _) => Joining::Merge,
        (SyncSource::Upstream, _, _) => Joining::ReplayOurs,
        (SyncSource::Other, _, OwnCommits::Local) => Joining::ReplayTheirs,
        (SyncSource::Other, OwnCommits::Local, _) => Joining::ReplayOurs,
        (SyncSource::Other, _, _) => Joining::Merge,
    }
}

/// What a `sync` did with the commits.
#[derive(Debug)]
pub struct Joined {
    /// The way.
    pub joining: Joining,
    /// The branch, or `HEAD`.
    pub branch: String,
    /// The name of what it was synced with.
    pub other: String,
    /// How many commits of that it lacked.
    pub incoming: usize,
    /// How many commits were replayed.
    pub replayed: usize,
    /// How many were not, because their changes were there already.
    pub dropped: usize,
    /// How many commits of the branch the upstream once had, and has since taken back.
    pub withdrawn: usize,
}

impl Joined {
    /// What the command prints.
    pub fn text(&self) -> String {
        let (branch, other) = (word(&self.branch), word(&self.other));
        let incoming = count(self.incoming, "commit");
        let replayed = count(self.replayed, "commit");
        let mut text = match self.joining {
            Joining::UpToDate => return format!("{branch} has all that {other} has."),
            Joining::FastForward => format!("Brought {incoming} of {other} onto {branch}."),
            Joining::ReplayOurs => format!(
                "Brought {incoming} of {other} onto {branch}, and replayed {replayed} on top."
            ),
            Joining::ReplayTheirs => format!("Replayed {replayed} of {other} on top of {branch}."),
            Joining::Merge => format!(
                "Brought {incoming} of {other} onto {branch} with a merge commit, because a \
                 replay would have dropped a merge or rewritten pushed commits."
            ),
        };
        if self.dropped > 0 {
            let dropped = count(self.dropped, "commit");
            text += &format!(" Left out {dropped} whose changes were there already.");
        }
        if self.withdrawn > 0 {
            let withdrawn = count(self.withdrawn, "commit");
            text += &format!(" Left out {withdrawn} that a forced push took off {other}.");
        }
        text
    }
}

/// The line that comes first if a killed `sync` had to be finished, with the `remarks` about that.
pub fn explain_finished_sync(remarks: &str) -> String {
    format!("Finished a sync that was interrupted.{remarks}\n")
}

/// The lines about files that held uncommitted changes. Each starts with a line end. In the files
/// `side_by_side`, which are among `merged`, git would have seen a conflict.
pub fn explain_merged_files(merged: &[String], side_by_side: &[String]) -> String {
    let mut text = String::new();
    if !merged.is_empty() {
        text += &format!("\nKept the uncommitted changes in {}.", list(merged));
    }
    if !side_by_side.is_empty() {
        text += &format!(
            "\nIn {}, they are right next to new lines. Check that the two fit together.",
            list(side_by_side)
        );
    }
    text
}

/// The line about uncommitted work in the `worktree` that was synced with. It starts with a line end.
pub fn explain_work_left_in_worktree(worktree: &str) -> String {
    format!(
        "\nThe worktree {} has uncommitted changes. To bring those too, commit them there and \
         sync again.",
        word(worktree)
    )
}

#[cfg(test)]
mod tests {
    use super::Joining::{FastForward, Merge, ReplayOurs, ReplayTheirs, UpToDate};
    use super::OwnCommits::{Local, None, Pushed, WithMerge};
    use super::SyncSource::{Other, Upstream};
    use super::*;

    #[test]
    fn how_commits_are_joined() {
        // The source, this branch's own commits, the other side's, and the way.
        let table = [
            (Upstream, Local, None, UpToDate),
            (Other, None, None, UpToDate),
            (Upstream, None, WithMerge, FastForward),
            (Other, None, Local, FastForward),
            (Upstream, Local, Pushed, ReplayOurs),
            (Upstream, Pushed, WithMerge, ReplayOurs),
            (Upstream, WithMerge, Pushed, Merge),
            (Other, Local, Local, ReplayTheirs),
            (Other, WithMerge, Local, ReplayTheirs),
            (Other, Local, Pushed, ReplayOurs),
            (Other, Pushed, Pushed, Merge),
            (Other, Local, WithMerge, ReplayOurs),
            (Other, Pushed, WithMerge, Merge),
        ];
        for (source, ours, theirs, expected) in table {
            let way = way_to_join(source, ours, theirs);
            assert_eq!(way, expected, "{source:?}, {ours:?}, {theirs:?}");
        }
    }
}
