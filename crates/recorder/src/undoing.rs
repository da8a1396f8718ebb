//! Finds the changes of an earlier commit that a new commit would undo by accident.
//!
//! A commit records the index, or the files on disk. If the branch moves on and those do not, they
//! lack what the newer commits changed, and the next commit takes all of that out again. This happens
//! after `git reset --soft` to a ref that has moved, and after a commit through another index file.

use anyhow::Result;
use checkout::{BlobReader, Checkout, Layer, Place, Stored};
use decision::undoing::{CommittedChange, is_undone_by_accident};
use ledger::Entry;
use pathnorm::FileKey;

use crate::batch::paths_of;
use crate::files::MAX_SAVED_BYTES;
use crate::holders::{committed_text, text_of_blob};
use crate::merge::text_at;
use crate::record::FileRecord;
use crate::recorder::Recorder;
use crate::recording::with_records;

/// How many of a file's latest entries are searched for one that held the change.
const MOST_ENTRIES_SEARCHED: usize = 16;

/// A file as it is about to be committed.
pub struct Candidate {
    /// The file.
    pub file: FileKey,
    /// Where its content is taken from.
    pub layer: Layer,
}

/// A file in which a commit's change would be undone.
pub struct UndoneChange {
    /// The file.
    pub file: FileKey,
    /// The file on disk has the change. Only the index lacks it.
    pub is_on_disk: bool,
}

/// What one commit did to one file, in line form.
struct Change<'a> {
    git: &'a Checkout,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Change<'_> {
    /// Whether `content` has the change in it. `None` if it has other changes in the same place.
    fn is_in(&self, content: &[u8]) -> Result<Option<bool>> {
        if content == self.after || content == self.before {
            return Ok(Some(content == self.after));
        }
        let merged = self.git.merge_file(&self.before, content, &self.after)?;
        Ok(merged.map(|merged| merged == content))
    }
}

/// The `candidates` in which a commit on top of `parent` would undo what `commit` changed.
pub fn undone_by_accident(
    recorder: &Recorder,
    root: &FileKey,
    commit: &str,
    parent: &str,
    candidates: &[Candidate],
) -> Result<Vec<UndoneChange>> {
    let git = recorder.git(root);
    let before_commit = git.resolve(&format!("{commit}^"))?;
    let files: Vec<FileKey> = candidates.iter().map(|candidate| candidate.file.clone()).collect();
    let in_index = git.stored(Place::Index, &paths_of(&files))?;
    let mut blobs = git.blob_reader(MAX_SAVED_BYTES as u64);
    let mut undone = Vec::new();

    with_records(recorder, &files, |record| {
        let Some(position) = files.iter().position(|file| *file == record.file) else {
            return Ok(());
        };
        let before = match &before_commit {
            Some(before_commit) => committed_text(&record, before_commit, &mut blobs)?,
            None => Some(Vec::new()),
        };
        let after = committed_text(&record, commit, &mut blobs)?;
        let in_parent = committed_text(&record, parent, &mut blobs)?;
        let (Some(view), Some(before), Some(after), Some(in_parent)) =
            (&record.lines, before, after, in_parent)
        else {
            return Ok(());
        };
        let to_commit = match candidates[position].layer {
            Layer::Worktree => Some(view.now.clone()),
            Layer::Index | Layer::Head => staged_text(&record, &in_index[position], &mut blobs)?,
        };
        let Some(to_commit) = to_commit else { return Ok(()) };

        let change = Change { git: &git, before, after };
        let would_be_undone =
            change.is_in(&in_parent)? == Some(true) && change.is_in(&to_commit)? == Some(false);
        let is_on_disk = would_be_undone && change.is_in(&view.now)? == Some(true);
        let was_taken_out_on_disk =
            would_be_undone && !is_on_disk && was_once_on_disk(&record, &change)?;
        if is_undone_by_accident(CommittedChange { would_be_undone, was_taken_out_on_disk }) {
            undone.push(UndoneChange { file: record.file.clone(), is_on_disk });
        }
        Ok(())
    })?;
    Ok(undone)
}

fn staged_text(
    record: &FileRecord,
    staged: &Option<Stored>,
    blobs: &mut BlobReader,
) -> Result<Option<Vec<u8>>> {
    match staged {
        Some(stored) => text_of_blob(record, blobs.read(&stored.id)?),
        None => Ok(Some(Vec::new())),
    }
}

fn was_once_on_disk(record: &FileRecord, change: &Change) -> Result<bool> {
    // If the first version is a call's, the file was as committed until then.
    let first_version = record.journal.versions().next();
    let began_as_committed = first_version.filter(|(_, version)| version.maker.is_some());
    for (index, entry) in record.journal.entries().rev().take(MOST_ENTRIES_SEARCHED) {
        let was_on_disk = match entry {
            Entry::Version(_) => true,
            Entry::Committed(_) => began_as_committed.is_some_and(|(first, _)| index + 1 == first),
            Entry::Clean => false,
        };
        if was_on_disk
            && let Some(content) = text_at(record, index)?
            && change.is_in(&content)? == Some(true)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
