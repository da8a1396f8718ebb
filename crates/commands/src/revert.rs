//! `revert`: takes this chat's changes out of the files and the index, and leaves the rest.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use checkout::Checkout;
use decision::commands::revert::{self, RevertError, Reverted};
use decision::commands::{Command, LeftOut};
use decision::text::Caller;
use ledger::Basis;
use pathnorm::FileKey;
use recorder::files;

use crate::context::{Context, Runner, Shown};
use crate::left_out::LeftOutPaths;
use crate::paths::{self, Selection, paths_of};
use crate::replacement::{self, Replacement, Seen};
use crate::share::{self, ChangedFile, Obstacle, OnDisk, Planned, Undo};
use crate::staging::IndexUpdate;
use crate::viewpoint::Viewpoint;
use crate::{chats, drafts, own_change, vacated};

pub fn run(context: &Context, paths: &[PathBuf]) -> Result<Shown> {
    chats::required_chat(context)?;
    let viewpoint = context.viewpoint;
    let selection = Selection::of(context, paths)?;
    let git = context.recorder.git(&selection.root);
    let _turn = git.take_turn()?;
    drafts::clear_in_checkout(context, &selection.root);

    let mut planned = share::plan_each(context, &selection, Command::Revert, plan_file)?;
    leave_blocked_moves(&mut planned, |undo| undo);
    let Planned { steps, presumed, mut left_out } = planned;
    let way_to_undo_presumed = way_to_undo_presumed(viewpoint, &left_out);
    if steps.is_empty() && left_out.holds_changes() {
        bail!(RevertError::AllLeftOut(left_out.explain(viewpoint) + &way_to_undo_presumed));
    }
    if steps.is_empty() {
        bail!(RevertError::NoChanges(viewpoint.caller, left_out.explain_briefly(viewpoint)));
    }

    for (file, _) in steps.iter().filter(|(_, undo)| undo.leaves_own_block) {
        left_out.add(LeftOut::BlockWithOthersEntries, file);
    }
    let files: Vec<FileKey> = steps.keys().cloned().collect();
    let copies = carry_out(context, &git, steps.into_values().collect())?;
    for file in vacated::tidy(&git, viewpoint, &files)? {
        left_out.add(LeftOut::Stranded, &file);
    }
    let reverted = Reverted {
        caller: viewpoint.caller,
        files: viewpoint.all_shown(&files),
        presumed: viewpoint.all_shown(&presumed),
        copies: copies.iter().map(|copy| FileKey::of(copy).with_forward_slashes()).collect(),
    };
    let text = reverted.text() + &left_out.explain(viewpoint) + &way_to_undo_presumed;
    Ok(Shown { text, failed: left_out.has_failure() })
}

fn plan_file(changed: &ChangedFile) -> Result<Option<Undo>, Obstacle> {
    let Some(undo) = Undo::of(changed)? else { return Ok(None) };
    match undo.obstacle_to_saving() {
        Some(reason) => Err(Obstacle::LeftOut(reason)),
        None => Ok(Some(undo)),
    }
}

/// Leaves out each file that cannot move back, because another has its old name and will keep it.
pub fn leave_blocked_moves<T>(planned: &mut Planned<T>, undo_of: impl Fn(&T) -> &Undo) {
    let mut blocked = Vec::new();
    for (file, step) in &planned.steps {
        let Some(old_name) = &undo_of(step).moved_back_to else { continue };
        let gives_way = planned.steps.get(old_name).is_some_and(|it| undo_of(it).deletes_file());
        if paths::exists(old_name) && !gives_way {
            blocked.push(file.clone());
        }
    }
    for file in blocked {
        planned.steps.remove(&file);
        planned.left_out.add(LeftOut::OldNameTaken, &file);
    }
}

fn way_to_undo_presumed(viewpoint: &Viewpoint, left_out: &LeftOutPaths) -> String {
    // Naming a file is of no use if no copy of it can be saved.
    let files = left_out
        .files_left_as(LeftOut::Presumed)
        .filter(|file| !paths::exists(file) || replacement::obstacle_to_copying(file).is_none());
    let mut arguments: Vec<String> = files.map(|file| viewpoint.argument(file)).collect();
    if let (Caller::NamedChat, Some(chat)) = (viewpoint.caller, &viewpoint.me)
        && !arguments.is_empty()
    {
        arguments.insert(0, format!("--chat {chat}"));
    }

    revert::way_to_undo_presumed(viewpoint.caller, &arguments)
}

/// Changes the files and the index. Returns where the files' earlier contents are saved.
pub fn carry_out(context: &Context, git: &Checkout, mut undos: Vec<Undo>) -> Result<Vec<PathBuf>> {
    // A file that moves back undoes the deletion of its old name.
    let old_names: BTreeSet<FileKey> =
        undos.iter().filter_map(|undo| undo.moved_back_to.clone()).collect();
    undos.retain(|undo| undo.deletes_file() || !old_names.contains(&undo.seen.file));
    // A new file may be in the way of one that comes back, so deletions go first.
    undos.sort_by_key(|undo| !undo.deletes_file());

    // All that can fail without harm comes first.
    let stagings: Vec<_> = undos.iter().flat_map(|undo| &undo.in_index).collect();
    let index_update = IndexUpdate::prepare(git, &stagings)?;
    let mut copies = Vec::new();
    for undo in undos.iter().filter(|undo| !matches!(undo.on_disk, OnDisk::Unchanged)) {
        copies.extend(replacement::save_copy(context.recorder.ledger(), &undo.seen)?);
    }

    let renames =
        undos.iter().filter_map(|it| Some((it.seen.file.clone(), it.renamed_to()?.clone())));
    let note = own_change::announce_moves(context, git, renames.collect());

    // The index goes first. Once a file is back, nothing says whose its staged move was.
    index_update.apply(git)?;
    let mut changed_files = Vec::new();
    let outcome = change_files(git, undos, &mut changed_files);
    if let Some(note) = note {
        note.settle(&context.recorder);
    }
    // What another chat undoes is put down to that chat's command, so it is a loss that can be restored.
    let maker = if matches!(context.runner, Runner::OtherChat(_)) { None } else { context.actor };
    own_change::record(&Context { actor: maker, ..*context }, &changed_files, Basis::Rearranged);
    outcome.map_err(|cause| replacement::with_sandbox_advice(context, cause))?;
    Ok(copies)
}

/// Adds each file that it changes to `changed_files`, so that those are known after a failure too.
fn change_files(git: &Checkout, undos: Vec<Undo>, changed_files: &mut Vec<FileKey>) -> Result<()> {
    let mut to_check_out = Vec::new();
    for undo in undos {
        if let Some(old_name) = undo.renamed_to().cloned() {
            move_back(undo, &old_name, changed_files, &mut to_check_out)?;
            continue;
        }
        // A file that was moved and then deleted comes back under its old name.
        let destination = match &undo.moved_back_to {
            Some(old_name) if !undo.deletes_file() => Seen::absent(old_name),
            _ => undo.seen,
        };
        match undo.on_disk {
            OnDisk::Unchanged => continue,
            OnDisk::AsCommitted => to_check_out.push(destination.clone()),
            OnDisk::Replaced(new) => Replacement { old: destination.clone(), new }.write()?,
        }
        changed_files.push(destination.file);
    }

    if to_check_out.is_empty() {
        return Ok(());
    }
    let drafts = drafts::new_folder(git)?;
    // Git overwrites whatever it finds.
    for seen in &to_check_out {
        seen.require_unchanged()?;
        replacement::make_room_for(&seen.file)?;
    }
    let paths = paths_of(to_check_out.iter().map(|seen| &seen.file));
    Ok(git.check_out(&paths, &drafts.path().join("files"))?)
}

/// Changes the content and the name in a step each. After a kill between the two there is still one
/// file, and what is left to undo in it is still the chat's.
fn move_back(
    undo: Undo,
    old_name: &FileKey,
    changed_files: &mut Vec<FileKey>,
    to_check_out: &mut Vec<Seen>,
) -> Result<()> {
    let Undo { seen, on_disk, .. } = undo;
    replacement::make_room_for(old_name)?;
    let is_left_to_git = matches!(on_disk, OnDisk::AsCommitted);
    match on_disk {
        OnDisk::Replaced(new) => Replacement { old: seen.clone(), new }.write()?,
        _ => seen.require_unchanged()?,
    }
    changed_files.push(seen.file.clone());
    files::rename(&seen.file, old_name)?;
    changed_files.push(old_name.clone());
    if is_left_to_git {
        to_check_out.push(Seen::now(old_name));
    }
    Ok(())
}
