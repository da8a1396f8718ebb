//! Looks at what git's hooks added to a commit.
//!
//! A hook that formats files runs `git add` on them, which stages them whole. That may stand, unless
//! it has brought in changes that were not to be committed, such as a peer's or the person's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use checkout::{Checkout, Draft, Entry, Place, Stored};
use decision::commands::commit::{BeforeHook, may_stay_in_commit};
use pathnorm::FileKey;
use recorder::files::MAX_SAVED_BYTES;
use recorder::{Author, FileRecord};

use super::step::Step;
use crate::context::Context;
use crate::paths::paths_of;
use crate::staging::{ForGit, IndexUpdate};
use crate::{chats, versions};

/// How things stood before the hooks ran.
pub struct BeforeHooks<'a> {
    /// For each file that was to be committed, its step and its entry in the draft.
    pub planned: BTreeMap<&'a FileKey, (&'a Step, Entry)>,
    /// All files that had uncommitted changes.
    pub dirty: BTreeSet<FileKey>,
}

/// What the hooks staged.
#[derive(Default)]
pub struct StagedByHooks {
    /// What may stay in the commit.
    pub accepted: IndexUpdate,
    /// The files in which they staged too much.
    pub rejected: Vec<FileKey>,
}

/// `commit` has just been made from `draft`.
pub fn review(
    context: &Context,
    git: &Checkout,
    draft: &Draft,
    commit: &str,
    before_hooks: &BeforeHooks,
) -> Result<StagedByHooks> {
    let paths = draft.files_of(commit)?;
    let mut entries = BTreeMap::new();
    for (path, entry) in paths.iter().zip(draft.entries(&paths)?) {
        let file = FileKey::of_entry(path);
        if before_hooks.planned.get(&file).is_none_or(|(_, planned)| *planned != entry) {
            entries.insert(file, entry);
        }
    }
    let mut staged = StagedByHooks::default();
    if entries.is_empty() {
        return Ok(staged);
    }

    let files: Vec<FileKey> = entries.keys().cloned().collect();
    let in_base = match &draft.base {
        Some(base) => git.stored(Place::Commit(base), &paths_of(&files))?,
        None => vec![None; files.len()],
    };
    let in_commit = git.stored(Place::Commit(commit), &paths_of(&files))?;
    let stored: BTreeMap<_, _> = files.iter().zip(in_base.into_iter().zip(in_commit)).collect();
    let mut blobs = git.blob_reader(MAX_SAVED_BYTES as u64);
    recorder::with_records(&context.recorder, &files, |record| {
        let mut text_of = |stored: &Option<Stored>| match stored {
            Some(stored) => versions::text_of_blob(&record, &mut blobs, stored),
            None => Ok(Some(Vec::new())),
        };
        let (in_base, in_commit) = &stored[&record.file];
        let (old, new) = (text_of(in_base)?, text_of(in_commit)?);
        let mut has_strangers_lines = false;
        for author in authors_of(&record, old.as_deref(), new.as_deref()).iter().flatten() {
            has_strangers_lines |= chats::as_stranger(context, &author.actor)?.is_some();
        }
        if !may_stay_in_commit(before_hooks.of(&record, new.as_deref())?, has_strangers_lines) {
            staged.rejected.push(record.file);
        }
        Ok(())
    })?;
    for (file, entry) in entries {
        if !staged.rejected.contains(&file) {
            staged.accepted.add(&file, entry);
        }
    }
    Ok(staged)
}

impl BeforeHooks<'_> {
    /// `committed` is what the commit holds for the file, if that has lines.
    fn of(&self, record: &FileRecord, committed: Option<&[u8]>) -> Result<BeforeHook> {
        let Some((step, _)) = self.planned.get(&record.file) else {
            let was_dirty = self.dirty.contains(&record.file);
            return Ok(if was_dirty {
                BeforeHook::OnlyOtherChanges
            } else {
                BeforeHook::NothingElse
            });
        };
        if matches!(step.in_commit.content, ForGit::Disk) {
            return Ok(BeforeHook::NothingElse);
        }
        let (Some(before), Some(committed)) = (&step.partly_committed, committed) else {
            return Ok(BeforeHook::OnlyOtherChanges);
        };
        let is_as_on_disk = record.lines.as_ref().is_some_and(|view| view.now == committed);
        // The hook may have changed the file once more after it had staged it.
        let is_more_like_whole = lines::distance(committed, &before.whole.read()?)
            < lines::distance(committed, &before.part.read()?);
        Ok(BeforeHook::OtherLines { is_staged_whole: is_as_on_disk || is_more_like_whole })
    }
}

/// The authors of what the commit changed, from the text `old` to the text `new`.
fn authors_of(
    record: &FileRecord,
    old: Option<&[u8]>,
    new: Option<&[u8]>,
) -> BTreeSet<Option<Author>> {
    if let (Some(view), Some(old), Some(new)) = (&record.lines, old, new) {
        return view.authors_between(old, new);
    }
    // The file counts as committed by now, so only its last version says whose it was.
    let latest = record.journal.latest_version();
    [latest.and_then(|(index, _)| record.author_of_work(index).cloned())].into()
}
