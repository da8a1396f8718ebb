//! Gathers the facts about a `git commit` that may undo somebody else's commit by accident.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use checkout::{Action, Layer, Watch, What};
use commands::Viewpoint;
use decision::refusal::LeftBehind;
use decision::text::short_id;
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
    let git = recorder.git(&commit.root);
    let reset_to = commit.branch_moves.soft_reset_to.as_deref();
    // In the middle of a revert or a merge, the index is meant to differ from the branch.
    if commits_of_others.is_empty()
        || commit.branch_moves.may_have_switched
        || git.unfinished()?.is_some()
    {
        return Ok(None);
    }
    let Some(parent) = git.resolve(reset_to.unwrap_or("HEAD"))? else { return Ok(None) };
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
    let left_behind = match reset_to {
        _ if is_all_on_disk => LeftBehind::Index(files.into_iter().collect()),
        Some(target) => LeftBehind::AfterReset(viewpoint.quoted(target)),
        None => LeftBehind::Files(commits.iter().map(|oid| short_id(oid)).collect()),
    };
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
