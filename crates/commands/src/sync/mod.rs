//! `sync`: brings other commits onto the branch, under everybody's uncommitted changes.
//!
//! Git cannot do that without a stash, and stops halfway if something conflicts. This works in three
//! steps, of which only the last changes the checkout:
//!
//! 1. `commits` builds the branch's new tip in a private worktree.
//! 2. `plan` works out what each file is to become, `on_disk` and `in_index`.
//! 3. `switch` changes the files, then the index, and then the branch.
//!
//! A kill during the last step leaves some incoming changes in the files, where they look
//! uncommitted. Nothing is lost by that, and the next `sync` finishes the job from its [`SyncNote`].

mod commits;
mod conflict;
mod folders;
mod in_index;
mod merging;
mod on_disk;
mod plan;
mod switch;

use anyhow::{Result, bail};
use decision::commands::{
    CommandError, Joining, SyncError, explain_finished_sync, explain_merged_files,
    explain_work_left_in_worktree,
};
use decision::spelling::PROGRAM;
use pathnorm::FileKey;
use recorder::SyncNote;
use recorder::files::ChangedMeanwhile;

use self::commits::Target;
use self::plan::Plan;
use self::switch::Switched;
use crate::context::{Context, Shown};
use crate::drafts;
use crate::paths::Selection;

/// How often a commit or a write to one of the files may come first.
const ATTEMPTS: usize = 8;

/// `reference` is what to sync with, if that is not the upstream.
pub fn run(context: &Context, reference: Option<&str>) -> Result<Shown> {
    let root = Selection::of(context, &[])?.root;
    let git = context.recorder.git(&root);
    let target = Target::find(&git, reference)?;
    let command = match reference {
        Some(reference) => format!("{PROGRAM} sync {}", context.viewpoint.quoted(reference)),
        None => format!("{PROGRAM} sync"),
    };
    let left_behind = work_left_in_worktree(context, &root, reference).unwrap_or_default();
    let _turn = git.take_turn()?;

    let mut text = String::new();
    for _ in 0..ATTEMPTS {
        if let Some(operation) = git.unfinished()? {
            bail!(CommandError::Unfinished(operation));
        }
        if let Some(note) = interrupted_sync(context, &root)? {
            if let Some(remarks) = move_checkout(context, &root, note, &command)? {
                text = explain_finished_sync(&remarks);
            }
            continue;
        }
        let (joined, note) = commits::join(context, &git, &target)?;
        if joined.joining == Joining::UpToDate || note.from == note.to {
            return Ok(Shown::from(text + &joined.text() + &left_behind));
        }
        if let Some(remarks) = move_checkout(context, &root, note, &command)? {
            return Ok(Shown::from(text + &joined.text() + &remarks + &left_behind));
        }
    }
    bail!(SyncError::Overtaken)
}

/// What there is to say if the branch `reference` is checked out in a worktree with uncommitted work.
fn work_left_in_worktree(
    context: &Context,
    root: &FileKey,
    reference: Option<&str>,
) -> Result<String> {
    let Some(reference) = reference else { return Ok(String::new()) };
    for worktree in context.recorder.git(root).linked_roots()? {
        let worktree = FileKey::of(&worktree);
        let git = context.recorder.git(&worktree);
        if worktree != *root
            && git.branch()?.as_deref() == Some(reference)
            && !git.survey()?.dirty.is_empty()
        {
            return Ok(explain_work_left_in_worktree(&context.viewpoint.shown(&worktree)));
        }
    }
    Ok(String::new())
}

/// Clears up after a `sync` that was killed. Returns its note if the branch is still where that one
/// found it.
fn interrupted_sync(context: &Context, root: &FileKey) -> Result<Option<SyncNote>> {
    let git = context.recorder.git(root);
    let Some(note) = SyncNote::read(&git) else { return Ok(None) };
    if note.is_finished {
        return Ok(None);
    }
    drafts::clear_beside(context.recorder.ledger(), note.on_disk.keys())?;
    // It may have got as far as moving the branch. A sandboxed shell cannot record that.
    note.hand_on(&context.recorder, root, None).ok();

    let can_be_finished = git.branch()? == note.branch
        && git.resolve("HEAD")?.as_ref() == Some(&note.from)
        && git.resolve_commit(&note.to)?.is_some();
    Ok(if can_be_finished { Some(note) } else { None })
}

/// Takes the files, the index and the branch to where `note` says. Returns what there is to say
/// about uncommitted changes, or `None` if somebody else's change came first.
fn move_checkout(
    context: &Context,
    root: &FileKey,
    note: SyncNote,
    command: &str,
) -> Result<Option<String>> {
    let git = context.recorder.git(root);
    let plan = match Plan::make(&context.recorder, &git, &note) {
        Ok(plan) => plan,
        Err(cause) if cause.is::<ChangedMeanwhile>() => return Ok(None),
        Err(cause) => return Err(cause),
    };
    if !plan.in_the_way.is_empty() {
        bail!(conflict::explain_work_in_the_way(context, root, &plan.in_the_way, &note, command)?);
    }
    match switch::carry_out(context, root, &plan, note) {
        Ok(Switched::Done) => {}
        Ok(Switched::Overtaken) => return Ok(None),
        Err(cause) if context.shell.is_sandboxed => {
            bail!(SyncError::InSandbox { cause: cause.to_string(), command: command.to_owned() })
        }
        Err(cause) => return Err(cause),
    }
    let shown = |files: &[FileKey]| context.viewpoint.all_shown(files);
    Ok(Some(explain_merged_files(&shown(&plan.disk.merged), &shown(&plan.disk.side_by_side))))
}
