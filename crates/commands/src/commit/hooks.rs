//! Looks at what git's hooks added to a commit.
//!
//! A hook that formats files runs `git add` on them, which stages them whole. That may stand,
//! unless it has brought in the work of another chat, or of a subagent that is still running.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use checkout::{BlobReader, Checkout, Draft, Entry, Place, Stored};
use decision::commands::commit::CommitError;
use decision::text::Who;
use pathnorm::FileKey;
use recorder::files::MAX_SAVED_BYTES;
use recorder::{Author, FileRecord};

use crate::context::Context;
use crate::staging::IndexUpdate;
use crate::{chats, versions};

/// Takes `commit` back if a hook staged such work. Otherwise the shared index gets what
/// the hooks staged. `planned` holds the entries that the draft had before they ran.
///
/// Returns the files that the hooks changed.
pub fn review(
    context: &Context,
    git: &Checkout,
    draft: &Draft,
    commit: &str,
    planned: &BTreeMap<FileKey, Entry>,
) -> Result<Vec<FileKey>> {
    let paths = draft.files_of(commit)?;
    let mut by_hooks = IndexUpdate::default();
    for (path, entry) in paths.iter().zip(draft.entries(&paths)?) {
        let file = FileKey::of_entry(path);
        if planned.get(&file) != Some(&entry) {
            by_hooks.add(&file, entry);
        }
    }
    if by_hooks.paths.is_empty() {
        return Ok(Vec::new());
    }

    let before = match &draft.base {
        Some(base) => git.stored(Place::Commit(base), &by_hooks.paths)?,
        None => vec![None; by_hooks.paths.len()],
    };
    let after = git.stored(Place::Commit(commit), &by_hooks.paths)?;
    let mut differences = BTreeMap::new();
    for ((path, before), after) in by_hooks.paths.iter().zip(before).zip(after) {
        differences.insert(FileKey::of_entry(path), Difference { before, after });
    }

    if let Some((file, who)) = find_strangers_work(context, git, &differences)? {
        draft.take_back(commit)?;
        let files: Vec<FileKey> = paths.iter().map(|path| FileKey::of_entry(path)).collect();
        // A sandboxed shell cannot record this, and the commit can still be found in git's reflog.
        recorder::record_commit_taken_back(&context.recorder, &files).ok();
        bail!(CommitError::HookStagedStrangers(context.viewpoint.shown(&file), who));
    }
    by_hooks.apply(git)?;
    Ok(differences.into_keys().collect())
}

/// What the commit did to one file.
struct Difference {
    before: Option<Stored>,
    after: Option<Stored>,
}

/// The first of the files in which the commit took work that is not the caller's, and whose that is.
fn find_strangers_work(
    context: &Context,
    git: &Checkout,
    differences: &BTreeMap<FileKey, Difference>,
) -> Result<Option<(FileKey, Who)>> {
    let files: Vec<FileKey> = differences.keys().cloned().collect();
    let mut blobs = git.blob_reader(MAX_SAVED_BYTES as u64);
    let mut found = None;
    recorder::with_records(&context.recorder, &files, |record| {
        let authors = authors_of(&record, &differences[&record.file], &mut blobs)?;
        for author in authors.iter().flatten() {
            if let Some(who) = chats::as_stranger(context, &author.actor)? {
                found.get_or_insert((record.file.clone(), who));
            }
        }
        Ok(())
    })?;
    Ok(found)
}

fn authors_of(
    record: &FileRecord,
    difference: &Difference,
    blobs: &mut BlobReader,
) -> Result<BTreeSet<Option<Author>>> {
    let mut text_of = |stored: &Option<Stored>| match stored {
        Some(stored) => versions::text_of_blob(record, blobs, stored),
        None => Ok(Some(Vec::new())),
    };
    if let Some(view) = &record.lines
        && let Some(before) = text_of(&difference.before)?
        && let Some(after) = text_of(&difference.after)?
    {
        return Ok(view.authors_between(&before, &after));
    }
    // The file counts as committed by now, so only its last version says whose it was.
    let latest = record.journal.latest_version();
    Ok([latest.and_then(|(index, _)| record.author_of_work(index).cloned())].into())
}
