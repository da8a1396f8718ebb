//! What was committed, stashed or switched between two moments.
//!
//! The caller takes a [`Mark`] before a command runs, stores it, and asks afterwards what has
//! happened since. In an ordinary repository neither step starts a process, unless
//! the mark has [`Extras`].

use std::collections::BTreeMap;

use pathnorm::FileKey;
use serde::{Deserialize, Serialize};

use super::checkout::{Checkout, Oid};
use super::error::Result;
use super::reflog::Move;
use super::survey::Dirty;

/// How a reflog's actions end when a rebase, or an amend, makes a commit.
const COMMITTING_STEPS: [&str; 8] =
    ["(amend)", "(squash)", "(fixup)", "(pick)", "(reword)", "(edit)", "(continue)", "(merge)"];

/// How a reflog's messages begin when `git commit` finishes no other operation.
const PLAIN_COMMITS: [&str; 3] = ["commit: ", "commit (amend): ", "commit (initial): "];

/// A moment in a checkout's history. Marks are stored, so the names of the fields must stay.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    branch: Option<String>,
    /// The size of HEAD's reflog.
    size: u64,
    /// The two commits of its last entry, to find the place again after `git gc` has cut it.
    last: String,
    stashes: Vec<Oid>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    branch_tips: Vec<Oid>,
    /// The commits that a fetch put on a branch. Empty unless the branches were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) fetched_tips: Vec<Oid>,
    /// Empty unless it was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub staged_only: Vec<StagedOnly>,
}

/// What a mark holds only for the commands that need it, since git has to be run for it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extras {
    /// Where each branch stands. A deleted branch leaves no reflog.
    pub branches: bool,
    /// The versions of files that only the index has.
    pub staged: bool,
}

/// A staged version of a file that is neither the committed one nor the one on disk.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StagedOnly {
    /// The file.
    pub file: FileKey,
    /// Its blob in HEAD.
    pub head: Option<Oid>,
    /// Its blob in the index.
    pub index: Oid,
}

/// What happened in a checkout after a [`Mark`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Since {
    /// The commits made here, oldest first; not those that were fetched or checked out.
    pub commits: Vec<Oid>,
    /// Those of them that `git commit` made, outside a merge, a rebase or the like.
    pub plain_commits: Vec<Oid>,
    /// For each of the commits but a repository's first, where HEAD was before the steps that made it.
    /// After `commit --amend`, or `reset --soft` and `commit`, that is not its parent.
    pub heads_before: BTreeMap<Oid, Oid>,
    /// The new stash entries, from any worktree of the repository.
    pub stashes: Vec<Oid>,
    /// The stash entries that are gone.
    pub former_stashes: Vec<Oid>,
    /// The commits that HEAD or a branch has left other than by making a new one. Another ref may
    /// still hold them.
    pub former_tips: Vec<Oid>,
    /// The branch before and after, if it is another now. A detached HEAD is `None`.
    pub switched: Option<(Option<String>, Option<String>)>,
}

impl Checkout {
    /// The present moment, for [`Checkout::since`].
    pub fn mark(&self) -> Result<Mark> {
        let mut mark = Mark { branch: self.branch()?, stashes: self.stashes()?, ..Mark::default() };
        if let Some(last) = self.last_head_move()? {
            mark.size = last.end;
            mark.last = both_commits(&last);
        }
        Ok(mark)
    }

    /// The present moment, with `extras`.
    pub fn mark_with(&self, extras: Extras) -> Result<Mark> {
        let mut mark = self.mark()?;
        if extras.branches {
            mark.branch_tips = self.branch_tips()?;
            mark.fetched_tips = self.tips_fetched_to_branches()?;
        }
        if extras.staged {
            mark.staged_only = self.staged_only()?;
        }
        Ok(mark)
    }

    /// The stash entries that lint-staged has made since `mark`, and has yet to drop. If a linter
    /// fails, it resets every tracked file to such an entry.
    pub fn lint_staged_backups_since(&self, mark: &Mark) -> Result<Vec<Oid>> {
        let mut entries = self.stash_moves()?;
        entries.retain(|entry| {
            entry.message.contains("lint-staged automatic backup")
                && !mark.stashes.contains(&entry.new)
        });
        Ok(entries.into_iter().map(|entry| entry.new).collect())
    }

    /// What has happened after `mark`.
    pub fn since(&self, mark: &Mark) -> Result<Since> {
        let now = self.mark()?;
        let mut since = Since::default();
        for stash in mark.stashes.iter().filter(|stash| !now.stashes.contains(stash)) {
            since.former_stashes.push(stash.clone());
        }
        for stash in now.stashes {
            if !mark.stashes.contains(&stash) {
                since.stashes.push(stash);
            }
        }
        if now.branch != mark.branch {
            since.switched = Some((mark.branch.clone(), now.branch));
        }
        if now.size != mark.size || now.last != mark.last {
            let all_moves = self.head_moves()?;
            let moves = moves_after(mark, &all_moves);
            for (position, entry) in moves.iter().enumerate() {
                if makes_commit(entry) || self.is_commit_by_plumbing(entry)? {
                    since.commits.push(entry.new.clone());
                    if PLAIN_COMMITS.iter().any(|it| entry.message.starts_with(it)) {
                        since.plain_commits.push(entry.new.clone());
                    }
                    if let Some(head) = head_before(entry, &moves[..position]) {
                        since.heads_before.insert(entry.new.clone(), head.clone());
                    }
                } else if leaves_commit(entry) {
                    since.former_tips.push(entry.old.clone());
                }
            }
        }
        if !mark.branch_tips.is_empty() {
            let tips = self.branch_tips()?;
            since
                .former_tips
                .extend(mark.branch_tips.iter().filter(|it| !tips.contains(it)).cloned());
        }
        since.former_tips.sort();
        since.former_tips.dedup();
        Ok(since)
    }

    fn staged_only(&self) -> Result<Vec<StagedOnly>> {
        let mut versions = Vec::new();
        for file in self.survey_of(&self.staged_files()?)?.dirty {
            if let Dirty { path, head, index: Some(index), unstaged: true, .. } = file {
                versions.push(StagedOnly { file: FileKey::of_entry(&path), head, index });
            }
        }
        Ok(versions)
    }

    /// `git commit-tree` and `git update-ref` make a commit with none of git's usual messages.
    fn is_commit_by_plumbing(&self, entry: &Move) -> Result<bool> {
        if entry.message.contains(": ") {
            return Ok(false);
        }
        Ok(self.resolve(&format!("{}^", entry.new))?.as_ref() == Some(&entry.old))
    }

    /// All commits that were made in this checkout, as far as its reflog remembers.
    pub(crate) fn commits_made_here(&self) -> Result<Vec<Oid>> {
        Ok(commits_made_by(&self.head_moves()?))
    }
}

fn both_commits(entry: &Move) -> String {
    format!("{} {}", entry.old, entry.new)
}

fn moves_after<'a>(mark: &Mark, moves: &'a [Move]) -> &'a [Move] {
    if mark.size == 0 {
        return moves;
    }
    let is_marked = |entry: &Move| both_commits(entry) == mark.last;
    let in_place = moves.iter().position(|entry| entry.end == mark.size && is_marked(entry));
    // If `git gc` has dropped older entries, the marked one has moved up.
    match in_place.or_else(|| moves.iter().rposition(is_marked)) {
        Some(position) => &moves[position + 1..],
        // To credit a chat with no commit is better than with somebody else's.
        None => &[],
    }
}

/// Where HEAD was before `commit`, and before those of the `earlier` moves that only led up to it:
/// a reset, or a commit that was then replaced.
fn head_before<'a>(commit: &'a Move, earlier: &'a [Move]) -> Option<&'a Oid> {
    let is_reset = |entry: &Move| entry.message.starts_with("reset: ");
    let mut first = commit;
    for entry in earlier.iter().rev().filter(|entry| entry.old != entry.new) {
        let is_replaced = is_reset(first) || first.message.starts_with("commit (amend)");
        if !(is_reset(entry) || (is_replaced && makes_commit(entry))) {
            break;
        }
        first = entry;
    }
    let is_unborn = first.old.bytes().all(|digit| digit == b'0');
    if is_unborn { None } else { Some(&first.old) }
}

fn commits_made_by(moves: &[Move]) -> Vec<Oid> {
    moves.iter().filter(|entry| makes_commit(entry)).map(|entry| entry.new.clone()).collect()
}

/// Whether HEAD moved to a commit that was made just then, and not to one that already existed.
fn makes_commit(entry: &Move) -> bool {
    if entry.old == entry.new {
        return false;
    }
    let (action, detail) = entry.message.split_once(": ").unwrap_or((&entry.message, ""));
    if matches!(action, "cherry-pick" | "revert" | "am") {
        return detail != "fast-forward";
    }
    action.starts_with("commit")
        || COMMITTING_STEPS.iter().any(|step| action.ends_with(step))
        || detail.starts_with("Merge made by")
}

/// Whether HEAD jumped away from a commit. A rebase does too, but it takes the changes along.
fn leaves_commit(entry: &Move) -> bool {
    entry.old != entry.new
        && ["reset: ", "checkout: ", "branch: "].iter().any(|it| entry.message.starts_with(it))
}
