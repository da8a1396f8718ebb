//! Brings back a move that was undone, as by `git reset --hard` after a `git mv`.
//!
//! A move is in two journals: the old name's has the deletion, and the new name's has the content.
//! To restore only the deletion would leave no file at all, so the two come back together.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use decision::commands::restore;
use decision::text::word;
use ledger::{Basis, Kind};
use pathnorm::FileKey;
use recorder::{FileRecord, Loser, Recorder, files};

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

    let mut lost = Vec::new();
    for (mover, from, to) in undone {
        if let Some(to) = name_when_lost(recorder, &mover, to)?
            && (files.contains(&from) || files.contains(&to))
        {
            lost.push(LostMove { from, to, mover });
        }
    }
    Ok(lost)
}

/// The last name of a file that was moved to `name`. `None` if the file is still there, or if its
/// `mover` deleted it. All that is lost is then the deletion of the old name.
fn name_when_lost(
    recorder: &Recorder,
    mover: &Loser,
    mut name: FileKey,
) -> Result<Option<FileKey>> {
    let mut passed = BTreeSet::new();
    while !paths::exists(&name) && passed.insert(name.clone()) {
        let record = recorder::with_record(recorder, &name)?;
        let Some((latest, deletion)) = record.journal.latest_version() else { break };
        match &deletion.moved_to {
            Some(next) => name = next.clone(),
            None if mover.owns(record.author_of_work(latest)) => return Ok(None),
            None => break,
        }
    }
    Ok(if paths::exists(&name) { None } else { Some(name) })
}

impl LostMove {
    /// Returns the sentence that says what was done.
    pub fn restore(&self, context: &Context) -> Result<String> {
        let LostMove { from, to, mover } = self;
        let recorder = &context.recorder;
        let (old_name, new_name) = (context.viewpoint.shown(from), context.viewpoint.shown(to));
        let stamp = files::stamp(from.path());
        let old = recorder::with_record(recorder, from)?;
        let new = recorder::with_record(recorder, to)?;
        let last = new.journal.versions().rfind(|(_, version)| version.kind != Kind::Absent);
        let mut content = None;
        if let Some((index, _)) = last {
            content = versions::exact(&new, index)?;
        }
        let Some(content) = content else {
            bail!(restore::explain_unsaved_move(&old_name, &new_name));
        };
        if !may_be_deleted_again(recorder, &old)? {
            let copy = files::save_plain_copy(recorder.ledger(), to, &content.bytes)?;
            let copy = FileKey::of(&copy).with_forward_slashes();
            bail!(restore::explain_outdated_move(&old_name, &new_name, &copy));
        }
        if let Some(reason) = replacement::obstacle_to_copying(from) {
            bail!(reason.explain(&word(&old_name), context.viewpoint.caller));
        }

        let seen = Seen::new(&old, stamp);
        replacement::save_copy(recorder.ledger(), &seen)?;
        // The old name goes only once the new one is there.
        Replacement { old: Seen::absent(to), new: NewContent::of(&content)? }.write()?;
        own_change::record(context, std::slice::from_ref(to), Basis::Rearranged);
        Replacement { old: seen, new: NewContent::absent() }.write()?;
        own_change::record_restored_deletion(context, from, mover);
        Ok(restore::explain_restored_move(&old_name, &new_name))
    }
}

/// Whether the file under the old name holds nothing that came after the move.
fn may_be_deleted_again(recorder: &Recorder, old: &FileRecord) -> Result<bool> {
    let all = losses::find(old)?;
    let remedy = remedy::find(recorder, old, &all, &all.iter().collect::<Vec<_>>())?;
    Ok(matches!(remedy, Remedy::Write { version, .. } if version.kind == Kind::Absent))
}
