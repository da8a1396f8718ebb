//! `restore`: lists lost work, or brings it back.
//!
//! `losses` finds what is missing from a file and whose it was, and `remedy` works out what the file
//! is to become. Each file is restored by itself, so one that cannot be does not stop the others.

mod losses;
mod moves;
mod remedy;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use decision::commands::restore::{self, Restored};
use decision::commands::{Naming, whose_loss_is_merged};
use decision::text::word;
use guard_cmd::{Losses, LostWork};
use ledger::{Basis, Kind, Stamp};
use pathnorm::FileKey;
use recorder::{FileRecord, files};
use terms::ChatId;

use self::losses::OwnedLoss;
use self::remedy::Remedy;
use crate::context::{Context, Shown};
use crate::paths::{self, Selection};
use crate::replacement::{self, NewContent, Replacement, Seen};
use crate::{chats, drafts, own_change, versions};

/// The lost work in the reader's checkout.
pub fn list(context: &Context) -> Result<String> {
    let Context { recorder, viewpoint, .. } = context;
    let files = recorded_files(context, &Selection::of(context, &[])?)?;
    let mut listed = Vec::new();
    recorder::with_records(recorder, &files, |record| {
        let all = losses::find(&record)?;
        for loss in &all {
            listed.push(LostWork {
                argument: viewpoint.argument(&record.file),
                who: recorder.ledger().read(|state| Some(viewpoint.who(state, loss.chat()?)))?,
                lines: loss.loss.lines,
                clash: remedy::is_clash(recorder, &record, loss)?,
            });
        }
        Ok(())
    })?;
    Ok(Losses(listed).to_string())
}

/// Restores the files and folders at `paths`. With none, it restores the whole checkout.
pub fn run(context: &Context, paths: &[PathBuf]) -> Result<Shown> {
    let chat = chats::current_chat(context)?;
    let selection = Selection::of(context, paths)?;
    // Lost work comes back without waiting for a peer's commit and its hooks.
    let turn = context.recorder.git(&selection.root).take_turn_if_free();
    if turn.is_some() {
        drafts::clear_in_checkout(context, &selection.root);
    }
    let mut files = recorded_files(context, &selection)?;
    let lost_moves = moves::find(&context.recorder, &files)?;
    let mut outcomes = moves::restore_all(context, &lost_moves)?;
    let mut with_losses: Vec<_> = lost_moves.into_iter().flat_map(|it| [it.from, it.to]).collect();
    files.retain(|file| !with_losses.contains(file));
    let stamps: BTreeMap<&FileKey, Stamp> =
        files.iter().map(|file| (file, files::stamp(file.path()))).collect();

    let mut restored = Vec::new();
    let reading = recorder::with_records(&context.recorder, &files, |record| {
        let naming = selection.naming_of(&record.file);
        let losses = losses_to_consider(context, &record, chat.as_ref(), naming)?;
        if losses.is_empty() {
            return Ok(());
        }
        let mut seen = Seen::new(&record, stamps[&record.file]);
        if versions::is_exactly_as_committed(&record) {
            seen = seen.held_by_git();
        }
        let is_own = |loss: &OwnedLoss| chat.is_some() && loss.chat() == chat.as_ref();
        let wanted = whose_loss_is_merged(&losses, naming, is_own);
        let outcome = restore_file(context, &record, seen, &losses, &wanted);
        if outcome.is_ok() {
            restored.push(record.file.clone());
        }
        outcomes.push(outcome);
        with_losses.push(record.file);
        Ok(())
    });
    own_change::record(context, &restored, Basis::Rearranged);
    if let Err(cause) = reading {
        outcomes.push(Err(cause));
        return report(outcomes);
    }

    for place in &selection.named {
        if !with_losses.iter().any(|file| place.holds(file)) {
            outcomes.push(Err(anyhow!(restore::explain_no_loss(&context.viewpoint.shown(place)))));
        }
    }
    report(outcomes)
}

/// The files in `selection` that have a journal. No other file can have lost anything.
fn recorded_files(context: &Context, selection: &Selection) -> Result<Vec<FileKey>> {
    let mut files = BTreeSet::new();
    context.recorder.ledger().read(|state| {
        for (file, summary) in state.summaries_in(&selection.root) {
            if summary.has_copies && selection.holds(file) {
                files.insert(file.clone());
            }
        }
    })?;
    files.retain(|file| file.is_in_checkout(&selection.root) && !paths::is_folder(file));
    Ok(files.into_iter().collect())
}

fn losses_to_consider(
    context: &Context,
    record: &FileRecord,
    chat: Option<&ChatId>,
    naming: Naming,
) -> Result<Vec<OwnedLoss>> {
    let mut losses = losses::find(record)?;
    if naming == Naming::ThroughFolder {
        // Otherwise each `restore --all` would swap two chats' versions of a picture once more.
        losses.retain(|owned| !was_taken_by_restore(record, owned));
        return Ok(losses);
    }
    if let Some(chat) = chat
        && !can_any_come_back(context, record, &losses)?
    {
        let within_chat = losses::find_within_chat(record, chat)?;
        if !within_chat.is_empty() {
            losses = within_chat;
        }
    }

    if losses.is_empty() {
        losses.extend(losses::find_thrown_away(record));
    }
    Ok(losses)
}

/// A loss whose place is taken stays for good, and must not hide those that are looked for after it.
fn can_any_come_back(context: &Context, record: &FileRecord, losses: &[OwnedLoss]) -> Result<bool> {
    for loss in losses {
        if !remedy::is_clash(&context.recorder, record, loss)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn was_taken_by_restore(record: &FileRecord, owned: &OwnedLoss) -> bool {
    let maker = record.version(owned.first_taken_by).and_then(|version| version.maker.as_ref());
    maker.is_some_and(own_change::is_own_command)
}

/// Returns the sentence that says what was done.
fn restore_file(
    context: &Context,
    record: &FileRecord,
    seen: Seen,
    losses: &[OwnedLoss],
    wanted: &[&OwnedLoss],
) -> Result<String> {
    let ledger = context.recorder.ledger();
    let name = context.viewpoint.shown(&record.file);

    let (version, lines, leaves_earlier_loss) =
        match remedy::find(&context.recorder, record, losses, wanted)? {
            Remedy::Write { version, lines, leaves_earlier_loss } => {
                (version, lines, leaves_earlier_loss)
            }
            Remedy::Clash { lost_lines, saved_version } => {
                let mut copy = None;
                if let Some(version) = saved_version {
                    let path = files::save_plain_copy(ledger, &record.file, &version.bytes)?;
                    copy = Some(FileKey::of(&path).with_forward_slashes());
                }
                bail!(restore::explain_clash(&name, &lost_lines, copy.as_deref()));
            }
        };

    if let Some(reason) = replacement::obstacle_to_copying(&record.file) {
        bail!(reason.explain(&word(&name), context.viewpoint.caller));
    }
    replacement::save_copy(ledger, &seen)?;
    let mut note = None;
    if let (Kind::Absent, [only]) = (version.kind, wanted) {
        note = own_change::announce_deletions(context, vec![record.file.clone()], &only.loser);
    }
    Replacement { old: seen, new: NewContent::of(&version)? }
        .write()
        .map_err(|cause| replacement::with_sandbox_advice(context, cause))?;
    let restored = match (record.kind(), version.kind) {
        (Kind::Absent, _) => Restored::File,
        (_, Kind::Absent) => Restored::Deletion,
        _ => Restored::Lines(lines),
    };
    if let Some(note) = note {
        note.settle(&context.recorder);
    }
    let mut text = restore::explain_restored(&name, restored);
    if leaves_earlier_loss {
        text += &restore::explain_earlier_loss(&context.viewpoint.argument(&record.file));
    }
    Ok(text)
}

/// One line for each file. If a single file was asked for, its failure is the command's error.
fn report(mut outcomes: Vec<Result<String>>) -> Result<Shown> {
    match outcomes.len() {
        0 => return Ok(Losses(Vec::new()).to_string().into()),
        1 => return outcomes.remove(0).map(Shown::from),
        _ => {}
    }
    let failed = outcomes.iter().any(Result::is_err);
    let mut lines = Vec::new();
    for outcome in outcomes {
        lines.push(outcome.unwrap_or_else(|cause| format!("error: {cause}")));
    }
    Ok(Shown { text: lines.join("\n"), failed })
}
