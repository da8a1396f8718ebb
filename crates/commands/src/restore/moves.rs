//! Brings back a move that was undone, as by `git reset --hard` after a `git mv`.
//!
//! A move is in two journals: the old name's has the deletion, and the new name's has the content.
//! To restore only the deletion would leave no file at all, so the two come back together.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use decision::commands::restore;
use decision::text::word;
use ledger::{Basis, Kind};
use pathnorm::FileKey;
use recorder::{Author, FileRecord, Loser, Recorder, files};

use super::losses;
use super::remedy::{self, Remedy};
use crate::context::Context;
use crate::replacement::{self, NewContent, Replacement, Seen};
use crate::{own_change, paths, versions};

/// A chat's move of a file that is back under its old name, and gone from its new one.
pub struct LostMove {
    pub from: FileKey,
    pub to: FileKey,
    mover: Loser,
}

/// The lost moves from or to any of `files`.
pub fn find(recorder: &Recorder, files: &[FileKey]) -> Result<Vec<LostMove>> {
    let mut old_names = BTreeSet::new();
    for file in files {
        for (_, version) in recorder.ledger().copies().journal(file)?.versions() {
            old_names.extend(version.moved_from.clone());
            if version.moved_to.is_some() {
                old_names.insert(file.clone());
            }
        }
    }
    let old_names: Vec<FileKey> = old_names.into_iter().filter(paths::exists).collect();
    let mut undone = Vec::new();
    recorder::with_records(recorder, &old_names, |record| {
        for owned in losses::find(&record)? {
            if let Some(comeback) = record.undoing_of_deletion(&owned.loser, &owned.loss)
                && let Some((_, deletion)) = record.journal.version_before(comeback)
                && let Some(to) = deletion.moved_to.clone()
            {
                undone.push((owned.loser, record.file.clone(), to));
            }
        }
        Ok(())
    })?;

    let endings = endings(recorder, undone.iter().map(|(_, _, to)| to.clone()).collect())?;
    let mut lost = Vec::new();
    for (mover, from, to) in undone {
        if let Some(to) = name_when_lost(&endings, &mover, to)
            && (files.contains(&from) || files.contains(&to))
        {
            lost.push(LostMove { from, to, mover });
        }
    }
    Ok(lost)
}

/// How a name came to be without a file.
enum Ending {
    MovedTo(FileKey),
    DeletedBy(Option<Author>),
}

/// The endings of those of `names` that are gone, and of the names that their files went on to.
fn endings(recorder: &Recorder, mut names: Vec<FileKey>) -> Result<BTreeMap<FileKey, Ending>> {
    let mut endings = BTreeMap::new();
    while !names.is_empty() {
        let mut gone = std::mem::take(&mut names);
        gone.retain(|name| !paths::exists(name) && !endings.contains_key(name));
        recorder::with_records(recorder, &gone, |record| {
            let Some((latest, deletion)) = record.journal.latest_version() else { return Ok(()) };
            names.extend(deletion.moved_to.clone());
            let ending = match deletion.moved_to.clone() {
                Some(next) => Ending::MovedTo(next),
                None => Ending::DeletedBy(record.author_of_work(latest).cloned()),
            };
            endings.insert(record.file, ending);
            Ok(())
        })?;
    }
    Ok(endings)
}

/// The last name of a file that was moved to `name`. `None` if the file is still there, or if its
/// `mover` deleted it. All that is lost is then the deletion of the old name.
fn name_when_lost(
    endings: &BTreeMap<FileKey, Ending>,
    mover: &Loser,
    mut name: FileKey,
) -> Option<FileKey> {
    let mut passed = BTreeSet::new();
    while passed.insert(name.clone()) {
        match endings.get(&name) {
            Some(Ending::MovedTo(next)) => name = next.clone(),
            Some(Ending::DeletedBy(deleter)) if mover.owns(deleter.as_ref()) => return None,
            _ => break,
        }
    }
    if paths::exists(&name) { None } else { Some(name) }
}

/// Makes each of the moves again. Returns for each the sentence that says what was done.
pub fn restore_all(context: &Context, lost: &[LostMove]) -> Result<Vec<Result<String>>> {
    let recorder = &context.recorder;
    let deletable = deletable_old_names(recorder, lost)?;
    let mut by_mover: BTreeMap<&Loser, Vec<FileKey>> = BTreeMap::new();
    let mut by_new_name: BTreeMap<FileKey, Vec<&LostMove>> = BTreeMap::new();
    for lost_move in lost {
        by_mover.entry(&lost_move.mover).or_default().push(lost_move.from.clone());
        by_new_name.entry(lost_move.to.clone()).or_default().push(lost_move);
    }
    let mut notes = Vec::new();
    for (mover, old_names) in by_mover {
        notes.extend(own_change::announce_deletions(context, old_names, mover));
    }

    let new_names: Vec<FileKey> = by_new_name.keys().cloned().collect();
    let mut outcomes = Vec::new();
    let mut changed_files = Vec::new();
    let reading = recorder::with_records(recorder, &new_names, |new| {
        for lost_move in &by_new_name[&new.file] {
            let old = deletable.get(&lost_move.from);
            outcomes.push(lost_move.restore(context, old, &new, &mut changed_files));
        }
        Ok(())
    });
    for note in notes {
        note.settle(recorder);
    }
    own_change::record(context, &changed_files, Basis::Rearranged);
    outcomes.extend(reading.err().map(Err));
    Ok(outcomes)
}

fn deletable_old_names(recorder: &Recorder, lost: &[LostMove]) -> Result<BTreeMap<FileKey, Seen>> {
    let stamps: BTreeMap<_, _> =
        lost.iter().map(|it| (it.from.clone(), files::stamp(it.from.path()))).collect();
    let old_names: Vec<FileKey> = stamps.keys().cloned().collect();
    let mut deletable = BTreeMap::new();
    recorder::with_records(recorder, &old_names, |old| {
        if may_be_deleted_again(recorder, &old)? {
            deletable.insert(old.file.clone(), Seen::new(&old, stamps[&old.file]));
        }
        Ok(())
    })?;
    Ok(deletable)
}

impl LostMove {
    /// `old` is the file under the old name, if it may be deleted. Adds each file that it changes
    /// to `changed_files`, so that those are known after a failure too.
    fn restore(
        &self,
        context: &Context,
        old: Option<&Seen>,
        new: &FileRecord,
        changed_files: &mut Vec<FileKey>,
    ) -> Result<String> {
        let LostMove { from, to, .. } = self;
        let ledger = context.recorder.ledger();
        let (old_name, new_name) = (context.viewpoint.shown(from), context.viewpoint.shown(to));
        let last = new.journal.versions().rfind(|(_, version)| version.kind != Kind::Absent);
        let mut content = None;
        if let Some((index, _)) = last {
            content = versions::exact(new, index)?;
        }
        let Some(content) = content else {
            bail!(restore::explain_unsaved_move(&old_name, &new_name));
        };
        let Some(old) = old else {
            let copy = files::save_plain_copy(ledger, to, &content.bytes)?;
            let copy = FileKey::of(&copy).with_forward_slashes();
            bail!(restore::explain_outdated_move(&old_name, &new_name, &copy));
        };
        if let Some(reason) = replacement::obstacle_to_copying(from) {
            bail!(reason.explain(&word(&old_name), context.viewpoint.caller));
        }

        replacement::save_copy(ledger, old)?;
        // The old name goes only once the new one is there.
        Replacement { old: Seen::absent(to), new: NewContent::of(&content)? }.write()?;
        changed_files.push(to.clone());
        Replacement { old: old.clone(), new: NewContent::absent() }.write()?;
        changed_files.push(from.clone());
        Ok(restore::explain_restored_move(&old_name, &new_name))
    }
}

/// Whether the file under the old name holds nothing that came after the move.
fn may_be_deleted_again(recorder: &Recorder, old: &FileRecord) -> Result<bool> {
    let all = losses::find(old)?;
    let remedy = remedy::find(recorder, old, &all, &all.iter().collect::<Vec<_>>())?;
    Ok(matches!(remedy, Remedy::Write { version, .. } if version.kind == Kind::Absent))
}
