//! Carries a plan out: first the files, then the index, and last the branch.
//!
//! In that order, a checkout that is caught halfway only has more than its branch. The other way
//! round, it would seem to undo the new commits, and the next commit would really do so.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use checkout::Checkout;
use ledger::{Basis, Kind};
use pathnorm::FileKey;
use recorder::files::{self, ChangedMeanwhile};
use recorder::{SyncNote, clock};

use super::folders;
use super::on_disk::{fingerprint, read};
use super::plan::Plan;
use crate::context::Context;
use crate::own_change;
use crate::replacement::{self, NewContent, Replacement, Seen};
use crate::spool::Spooled;
use crate::versions::Exact;

/// How many replaced files are kept open. Some systems allow a process only 256 open files.
const MOST_KEPT_OPEN: usize = 128;

#[derive(PartialEq)]
pub enum Switched {
    Done,
    /// Somebody's write, `git add` or commit came first, so the plan has to be made again.
    Overtaken,
}

/// A file that has been replaced.
struct Replaced {
    file: FileKey,
    /// The fingerprint of what was put there.
    outcome: Option<String>,
    kind_before: Kind,
    bytes_before: Spooled,
    /// The old file, which has no name any more.
    old_file: Option<File>,
    /// Somebody wrote to the old file all the same. `bytes_before` holds that write.
    has_late_write: bool,
}

pub fn carry_out(
    context: &Context,
    root: &FileKey,
    plan: &Plan,
    mut note: SyncNote,
) -> Result<Switched> {
    let git = context.recorder.git(root);
    let was_interrupted = !note.on_disk.is_empty() || !note.in_index.is_empty();
    let update = &plan.index.update;
    note.at = clock::disk_now();
    note.renamed.extend(plan.disk.renamed.clone());
    note.on_disk.extend(plan.disk.outcomes.clone());
    note.in_index.extend(update.paths.iter().cloned().zip(update.entries.iter().cloned()));
    note.write(&git)?;

    let mut replaced = Vec::new();
    if let Err(cause) = switch_over(context, &git, plan, &note, &mut replaced) {
        // Whatever went wrong, a late write must be in what is put back.
        check_for_late_writes(context, &mut replaced).ok();
        let files: Vec<FileKey> = replaced.iter().map(|it| it.file.clone()).collect();
        if take_back(context, replaced) && !was_interrupted {
            SyncNote::remove(&git)?;
        }
        record(context, files);
        return if cause.is::<ChangedMeanwhile>() { Ok(Switched::Overtaken) } else { Err(cause) };
    }

    for folder in &plan.disk.submodules {
        fs::create_dir_all(folder).ok();
    }
    // Somebody else's git may hold the index, and will then refresh it too.
    git.refresh_index().ok();
    // From a sandboxed shell this fails, and the chat's own process does it.
    let maker = own_change::maker(context, Basis::Rearranged);
    note.hand_on(&context.recorder, root, maker.as_ref()).ok();
    let files: Vec<FileKey> = note.on_disk.keys().map(|path| FileKey::of_entry(path)).collect();
    record(context, files);
    note.is_finished = true;
    note.write(&git)?;
    Ok(Switched::Done)
}

/// Adds each file that it changes to `replaced`, so that those are known after a failure too.
fn switch_over(
    context: &Context,
    git: &Checkout,
    plan: &Plan,
    note: &SyncNote,
    replaced: &mut Vec<Replaced>,
) -> Result<()> {
    for seen in &plan.disk.to_save {
        replacement::save_copy(context.recorder.ledger(), seen)?;
    }
    check_that_git_has_not_moved(git, plan, note)?;
    for replacement in &plan.disk.replacements {
        let outcome = plan.disk.outcomes.get(replacement.old.file.path()).cloned().flatten();
        write(context, replacement, outcome, replaced)?;
    }

    check_that_git_has_not_moved(git, plan, note)?;
    check_for_late_writes(context, replaced)?;
    let way_back = plan.index.update.inverse(git)?;
    plan.index.update.apply(git)?;
    // The recorder would take a reason such as "rebase (pick)" for a commit of the caller's own.
    // With no colon in the reason, a step to the next commit would pass for the making of that commit.
    let Err(cause) = git.move_head(&note.from, &note.to, "collision-guard: sync") else {
        return Ok(());
    };
    if git.resolve("HEAD")?.as_ref() == Some(&note.from) {
        way_back.apply(git)?;
        return Err(cause.into());
    }
    // The commit that came first may have been made from the new index, so all stays as it is.
    replaced.clear();
    Err(ChangedMeanwhile(git.root().to_owned()).into())
}

fn check_that_git_has_not_moved(git: &Checkout, plan: &Plan, note: &SyncNote) -> Result<()> {
    let paths: Vec<PathBuf> = plan.index.before.keys().cloned().collect();
    let is_as_planned = git.entries(&paths)?.iter().eq(plan.index.before.values())
        && git.branch()? == note.branch
        && git.resolve("HEAD")?.as_ref() == Some(&note.from);
    if is_as_planned { Ok(()) } else { Err(ChangedMeanwhile(git.root().to_owned()).into()) }
}

/// A program that had a file open when it was replaced goes on to write to the old one. What it has
/// written by now becomes a part of the content that is put back.
fn check_for_late_writes(context: &Context, replaced: &mut [Replaced]) -> Result<()> {
    let mut outcome = Ok(());
    for Replaced { file, bytes_before, old_file, has_late_write, .. } in replaced {
        let Some(mut old_file) = old_file.take() else { continue };
        let mut bytes = Vec::new();
        old_file.read_to_end(&mut bytes)?;
        if bytes == bytes_before.read()? {
            continue;
        }
        *bytes_before = Spooled::new(&bytes)?;
        *has_late_write = true;
        if replacement::obstacle_to_copying(file).is_none() {
            files::save_plain_copy(context.recorder.ledger(), file, &bytes)?;
        }
        outcome = Err(ChangedMeanwhile(file.path().to_owned()).into());
    }
    outcome
}

/// Replaces one file, and adds it to `replaced`. `outcome` is the fingerprint of its new content.
fn write(
    context: &Context,
    replacement: &Replacement,
    outcome: Option<String>,
    replaced: &mut Vec<Replaced>,
) -> Result<()> {
    let file = replacement.old.file.clone();
    let before = read(&replacement.old)?;
    let mut old_file = None;
    if matches!(before.kind, Kind::File(_)) && replaced.len() < MOST_KEPT_OPEN {
        old_file = File::open(file.path()).ok();
    }
    let (kind_before, bytes_before) = (before.kind, Spooled::new(&before.bytes)?);
    replacement.write()?;
    folders::remove_emptied_above(file.path(), context.viewpoint.folder().path());
    let has_late_write = false;
    replaced.push(Replaced { file, outcome, kind_before, bytes_before, old_file, has_late_write });
    Ok(())
}

/// Gives the files their earlier contents, the last one first. Returns whether all have them.
///
/// It stops at a file that somebody has written to since. The note then lets the next attempt go on
/// from here. Only files that are missing a late write are still put back after that.
fn take_back(context: &Context, replaced: Vec<Replaced>) -> bool {
    let mut is_complete = true;
    let mut taken_back = Vec::new();
    for file in replaced.into_iter().rev() {
        if is_complete || file.has_late_write {
            is_complete &= take_back_file(context, file, &mut taken_back).is_ok();
        }
    }
    // The files that were just taken away may have been open too.
    if check_for_late_writes(context, &mut taken_back).is_err() {
        is_complete = false;
        for file in taken_back.into_iter().filter(|file| file.has_late_write) {
            take_back_file(context, file, &mut Vec::new()).ok();
        }
    }
    is_complete
}

fn take_back_file(
    context: &Context,
    replaced: Replaced,
    taken_back: &mut Vec<Replaced>,
) -> Result<()> {
    let Replaced { file, outcome, kind_before, bytes_before, .. } = replaced;
    let old = Seen::now(&file);
    if fingerprint(&read(&old)?) != outcome {
        return Err(ChangedMeanwhile(file.path().to_owned()).into());
    }
    let earlier = fingerprint(&Exact { kind: kind_before, bytes: bytes_before.read()? });
    let new = NewContent::Bytes(kind_before, bytes_before);
    write(context, &Replacement { old, new }, earlier, taken_back)
}

/// Records those of `files` that have a record. The others hold nobody's work, and may be thousands.
fn record(context: &Context, files: Vec<FileKey>) {
    let recorded = context.recorder.ledger().read(|state| {
        files.into_iter().filter(|file| state.summaries.contains_key(file)).collect::<Vec<_>>()
    });
    own_change::record(context, &recorded.unwrap_or_default(), Basis::Rearranged);
}
