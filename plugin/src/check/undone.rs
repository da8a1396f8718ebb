//! Gathers the facts about a `git commit` that may undo somebody else's commit by accident.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use checkout::{Action, Layer, Watch, What};
use commands::Viewpoint;
use decision::text::short_id;
use decision::undoing::{self, Accident, BeforeCommit, LeftBehind};
use pathnorm::FileKey;
use recorder::{Candidate, MOST_COMMITS_EXAMINED, MOST_COMMITS_SEARCHED, Recorder};
use shell::Step;

use super::intent::PlannedCommit;

pub struct Undone {
    /// The commits that would be undone, the oldest first.
    pub commits: Vec<String>,
    pub left_behind: LeftBehind,
}

/// Those of `commits_of_others` that `commit` would undo. They are in order, the oldest first.
pub fn by(
    recorder: &Recorder,
    viewpoint: &Viewpoint,
    commit: &PlannedCommit,
    steps: &[Step],
    commits_of_others: &[String],
) -> Result<Option<Undone>> {
    if commits_of_others.is_empty() {
        return Ok(None);
    }
    let git = recorder.git(&commit.root);
    let reset_to = commit.soft_reset_to.as_deref();
    let head = git.resolve("HEAD")?;
    let switch =
        checkout::last_switch(&commit.earlier_steps, commit.root.path(), recorder.deadline)?;
    let head_after_switch = match switch.and_then(|switch| switch.revision) {
        Some(revision) => git.resolve_commit(&revision)?,
        None => head.clone(),
    };
    let before = BeforeCommit {
        is_unfinished: git.unfinished()?.is_some(),
        switches_to_other_commit: head_after_switch != head,
        resets_softly: reset_to.is_some(),
    };
    if !undoing::can_be_foreseen(before) {
        return Ok(None);
    }
    let parent = match reset_to {
        Some(target) => git.resolve(target)?,
        None => head_after_switch,
    };
    let Some(parent) = parent else { return Ok(None) };
    let in_branch = git.latest_commits(&parent, MOST_COMMITS_SEARCHED)?;
    let latest = commits_of_others.iter().rev().filter(|other| in_branch.contains(*other));

    let mut commits = Vec::new();
    let mut files = BTreeSet::new();
    let mut is_all_on_disk = true;
    for other in latest.take(MOST_COMMITS_EXAMINED) {
        let changed = git.files_of(other)?;
        let candidates = match reset_to {
            Some(_) => changed
                .iter()
                .map(|path| Candidate { file: FileKey::of_entry(path), layer: Layer::Index })
                .collect(),
            None => files_committed(recorder, steps, &changed)?,
        };
        if candidates.is_empty() {
            continue;
        }
        let undone =
            recorder::undone_by_accident(recorder, &commit.root, other, &parent, &candidates)?;
        if !undone.is_empty() {
            commits.insert(0, other.clone());
        }
        for change in undone {
            is_all_on_disk &= change.is_on_disk;
            files.insert(viewpoint.argument(&change.file));
        }
    }
    if commits.is_empty() {
        return Ok(None);
    }
    let left_behind = undoing::left_behind(Accident {
        commits: commits.iter().map(|oid| short_id(oid)).collect(),
        files: files.into_iter().collect(),
        is_all_on_disk,
        soft_reset_to: reset_to.map(|target| viewpoint.quoted(target)),
    });
    Ok(Some(Undone { commits, left_behind }))
}

/// Those of `files` that the commit among `steps` changes, each with the place that it takes it from.
fn files_committed(
    recorder: &Recorder,
    steps: &[Step],
    files: &[PathBuf],
) -> Result<Vec<Candidate>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for reach in checkout::reach(steps, &Watch { files, ..Watch::default() }, recorder.deadline)? {
        let What::Files { action: Action::Commit, files } = reach.what else { continue };
        for reached in files {
            let file = FileKey::of_entry(&reached.path);
            // A file may be listed with its staged and its unstaged changes. The later layer counts.
            match candidates.iter_mut().find(|candidate| candidate.file == file) {
                Some(known) => known.layer = known.layer.max(reached.newer),
                None => candidates.push(Candidate { file, layer: reached.newer }),
            }
        }
    }
    Ok(candidates)
}
