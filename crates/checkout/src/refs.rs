//! The branch, and what was committed or stashed, read from git's files with no process.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::git::text;
use crate::{Checkout, Oid};

/// A moment in a checkout's history.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    branch: Option<String>,
    /// The size of HEAD's reflog.
    size: u64,
    /// The two commits of its last entry, to find the place again after `git gc` has cut it.
    last: String,
    stashes: Vec<Oid>,
}

/// What happened in a checkout after a [`Mark`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Since {
    /// The commits made here, oldest first; not those that were fetched or checked out.
    pub commits: Vec<Oid>,
    /// The new stash entries, from any worktree of the repository.
    pub stashes: Vec<Oid>,
    /// The branch before and after, if it is another now. A detached HEAD is `None`.
    pub switched: Option<(Option<String>, Option<String>)>,
}

impl Checkout {
    /// The branch that is checked out or being rebased; none when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        branch_in(&self.git_dir())
    }

    /// The git folder that all worktrees of the repository share.
    pub fn common_dir(&self) -> PathBuf {
        common_dir_of(&self.git_dir())
    }

    /// The repository's stash entries, newest first.
    pub fn stashes(&self) -> Vec<Oid> {
        stashes_in(&self.git_dir())
    }

    /// The size of HEAD's reflog, which changes whenever HEAD does.
    pub fn reflog_size(&self) -> u64 {
        fs::metadata(self.git_dir().join("logs/HEAD")).map_or(0, |file| file.len())
    }

    /// The last few commits that HEAD left after its reflog had the size `from`, oldest first, each
    /// with the reflog's size before that move.
    pub fn left_since(&self, from: u64) -> Vec<(u64, Oid)> {
        const MOST: usize = 16;
        let (log, mut size) = (read_from(&self.git_dir().join("logs/HEAD"), from), from);
        let moves = log.split_inclusive('\n').filter_map(|line| {
            let before = size;
            size += line.len() as u64;
            entry(line).filter(|(old, new, _)| old != new).map(|(old, ..)| (before, old.into()))
        });
        let mut left: Vec<(u64, Oid)> = moves.collect();
        left.drain(1.min(left.len())..left.len().saturating_sub(MOST).max(1.min(left.len())));
        left
    }

    /// The present moment, for [`Checkout::since`].
    pub fn mark(&self) -> Mark {
        let git_dir = self.git_dir();
        let log = git_dir.join("logs/HEAD");
        let size = fs::metadata(&log).map_or(0, |file| file.len());
        let tail = read_from(&log, size.saturating_sub(4096));
        let last = tail.lines().last().and_then(entry);
        Mark {
            branch: branch_in(&git_dir),
            size,
            last: last.map(|(old, new, _)| format!("{old} {new}")).unwrap_or_default(),
            stashes: stashes_in(&git_dir),
        }
    }

    /// What has happened after `mark`.
    pub fn since(&self, mark: &Mark) -> Since {
        let now = self.mark();
        let mut since = Since { stashes: now.stashes, ..Since::default() };
        since.stashes.retain(|id| !mark.stashes.contains(id));
        since.switched = (now.branch != mark.branch).then(|| (mark.branch.clone(), now.branch));
        if (now.size, &now.last) == (mark.size, &mark.last) {
            return since;
        }
        let log = fs::read(self.git_dir().join("logs/HEAD")).unwrap_or_default();
        let (before, after) = log.split_at(log.len().min(mark.size as usize));
        let known =
            text(before).lines().rev().take_while(|line| !line.starts_with(&mark.last)).count();
        let recent = match known {
            0 if before.is_empty() || before.ends_with(b"\n") && !after.is_empty() => text(after),
            _ => {
                text(&log).rsplit_once(&mark.last).map(|(_, rest)| rest.into()).unwrap_or_default()
            }
        };
        for (old, new, message) in recent.lines().filter_map(entry) {
            let (action, detail) = message.split_once(": ").unwrap_or((message, ""));
            let any = |ends: &[&str]| ends.iter().any(|end| action.ends_with(end));
            let rewrote = any(&["(amend)", "(squash)", "(fixup)"]);
            let made = rewrote
                || action.starts_with("commit")
                || any(&["(pick)", "(reword)", "(edit)", "(continue)", "(merge)"])
                || matches!(action, "cherry-pick" | "revert" | "am") && detail != "fast-forward"
                || detail.starts_with("Merge made by");
            if made && old != new {
                since.commits.push(new.into());
            }
        }
        since
    }

    /// This checkout's own git folder.
    pub(crate) fn git_dir(&self) -> PathBuf {
        follow(&self.root.join(".git"))
    }
}

/// The git folder that `dot_git` is, or points to.
pub(crate) fn follow(dot_git: &Path) -> PathBuf {
    match line_of(dot_git).as_deref().and_then(|line| line.strip_prefix("gitdir: ")) {
        Some(target) => pathnorm::real(&dot_git.with_file_name("").join(target)),
        None => dot_git.into(),
    }
}

pub(crate) fn common_dir_of(git_dir: &Path) -> PathBuf {
    line_of(&git_dir.join("commondir"))
        .map_or(git_dir.into(), |up| pathnorm::real(&git_dir.join(up)))
}

pub(crate) fn branch_in(git_dir: &Path) -> Option<String> {
    ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"].iter().find_map(|file| {
        let line = line_of(&git_dir.join(file))?;
        Some(line.trim_start_matches("ref: ").strip_prefix("refs/heads/")?.into())
    })
}

pub(crate) fn stashes_in(git_dir: &Path) -> Vec<Oid> {
    let log = read_from(&common_dir_of(git_dir).join("logs/refs/stash"), 0);
    log.lines().rev().filter_map(entry).map(|(_, new, _)| new.into()).collect()
}

pub(crate) fn line_of(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.lines().next()?.into())
}

/// A file from `offset` on. A missing reflog is an empty one.
fn read_from(file: &Path, offset: u64) -> String {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|mut file| {
        file.seek(SeekFrom::Start(offset))?;
        file.read_to_end(&mut bytes)
    });
    read.map(|_| text(&bytes)).unwrap_or_default()
}

/// The old commit, the new commit and the message of a reflog line.
fn entry(line: &str) -> Option<(&str, &str, &str)> {
    let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
    let mut ids = fields.split(' ').take_while(|id| id.len() >= 40);
    Some((ids.next()?, ids.next()?, message))
}
