//! Makes a commit again, without what a git hook should not have staged.
//!
//! Say the hook is `prettier --write app.js && git add app.js`, and the person has a line in that
//! file. The commit is taken back. Lines keep their authors through a formatter, so the chat's part
//! is parted from the file once more, as it is formatted now. That is committed with no hooks.

use anyhow::Result;
use checkout::{Attempt, Checkout, CommitOptions, Draft};
use decision::commands::Command;
use pathnorm::FileKey;

use super::hooks::BeforeHooks;
use super::step::Step;
use super::update_of_shared_index;
use crate::context::Context;
use crate::paths::{Selection, paths_of};
use crate::{share, staging};

/// Replaces `commit`, which was made from `draft`, by one that has only the chat's part of `files`.
pub fn with_only_own_part_of(
    context: &Context,
    git: &Checkout,
    draft: &Draft,
    commit: &str,
    files: &[FileKey],
    before_hooks: &BeforeHooks,
    amend: bool,
) -> Result<Attempt> {
    let in_commit: Vec<FileKey> =
        draft.files_of(commit)?.iter().map(|path| FileKey::of_entry(path)).collect();
    draft.take_back(commit)?;
    // A sandboxed shell cannot record this, and the commit can still be found in git's reflog.
    recorder::record_commit_taken_back(&context.recorder, &in_commit).ok();

    let paths = paths_of(files);
    let mut entries = git.draft()?.entries(&paths)?;
    let mut shared_files = Vec::new();
    for (file, entry) in files.iter().zip(&mut entries) {
        let Some((step, planned)) = before_hooks.planned.get(file) else { continue };
        *entry = planned.clone();
        if step.partly_committed.is_some() {
            shared_files.push(file.clone());
        }
    }
    draft.set_entries(&paths, &entries)?;

    let steps = formatted_parts(context, git, shared_files)?;
    let stagings: Vec<_> = steps.iter().map(|step| &step.in_commit).collect();
    let drafted = staging::stage(git, draft, &stagings)?;
    update_of_shared_index(git, &steps, &drafted)?.apply(git)?;
    Ok(draft.commit(CommitOptions { amend, in_place_of: Some(commit), ..Default::default() })?)
}

/// The chat's lines in `files` as they are now. A file in which the hook did more to them than to
/// format is left out, so they are committed as the chat wrote them.
fn formatted_parts(context: &Context, git: &Checkout, files: Vec<FileKey>) -> Result<Vec<Step>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let selection = Selection { root: FileKey::of(git.root()), named: files };
    let planned = share::plan_each(context, &selection, Command::Commit, |changed| {
        Ok(Step::plan(changed).unwrap_or(None))
    })?;
    Ok(planned.steps.into_values().filter(|step| step.partly_committed.is_some()).collect())
}
