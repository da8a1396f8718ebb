//! Gathers what the message about a conflict needs: whose work is in the way, and names for the steps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use checkout::{Checkout, Layer, Place, Reached};
use decision::commands::{self, ASIDE_SUFFIX, BlockingFile, CommitConflict, InTheWay};
use decision::text::short_id;
use pathnorm::FileKey;
use recorder::files::MAX_REPLACED_BYTES;
use recorder::{Author, Holder, Recorder, SyncNote};
use shell::Dialect;
use terms::ChatId;

use super::merging::Update;
use crate::context::Context;
use crate::{chats, paths};

/// The branch and `other` conflict in `paths`. That showed when `commit` was replayed, if it was.
pub fn explain_commits(
    context: &Context,
    git: &Checkout,
    other: &str,
    commit: Option<&str>,
    paths: &[PathBuf],
) -> Result<String> {
    let viewpoint = context.viewpoint;
    let mut owner = None;
    if let Some(commit) = commit
        && let Some(maker) = chats::maker_of_commit(context, commit)?
    {
        owner = Some(context.recorder.ledger().read(|state| viewpoint.who(state, &maker.chat))?);
    }

    let mut number = 1;
    let (spare_branch, spare_folder) = loop {
        let name = format!("sync-{number}");
        let folder = git.root().join(".claude").join("worktrees").join(&name);
        if !folder.exists() && git.resolve(&format!("refs/heads/{name}"))?.is_none() {
            break (name, folder);
        }
        number += 1;
    };
    let conflict = CommitConflict {
        files: paths.iter().map(|path| viewpoint.shown(&FileKey::of_entry(path))).collect(),
        commit: commit.map(short_id),
        owner,
        other: viewpoint.quoted(other),
        spare_branch,
        spare_folder: viewpoint.argument(&FileKey::of(&spare_folder)),
        is_for_powershell: viewpoint.dialect == Dialect::PowerShell,
    };
    Ok(conflict.text())
}

/// Uncommitted work at `paths` conflicts with the new commits. `command` is the `sync` that was run.
pub fn explain_work_in_the_way(
    context: &Context,
    root: &FileKey,
    paths: &BTreeSet<PathBuf>,
    note: &SyncNote,
    command: &str,
) -> Result<String> {
    let viewpoint = context.viewpoint;
    let mut work: BTreeMap<InTheWay, Vec<BlockingFile>> = BTreeMap::new();
    for path in paths {
        let file = FileKey::of_entry(path);
        let mut aside = path.clone().into_os_string();
        aside.push(ASIDE_SUFFIX);
        for owner in owners_of(context, root, &file, note)? {
            let blocking = BlockingFile {
                shown: viewpoint.shown(&file),
                argument: viewpoint.argument(&file),
                aside: viewpoint.argument(&FileKey::of_entry(aside.as_ref())),
            };
            work.entry(owner).or_default().push(blocking);
        }
    }
    Ok(commands::explain_work_in_the_way(&work, command, viewpoint.dialect == Dialect::PowerShell))
}

fn owners_of(
    context: &Context,
    root: &FileKey,
    file: &FileKey,
    note: &SyncNote,
) -> Result<BTreeSet<InTheWay>> {
    let Context { recorder, viewpoint, .. } = context;
    let path = file.path().to_owned();
    let status = recorder.git(root).survey_of(std::slice::from_ref(&path))?.dirty.pop();
    let Some(status) = status else { return Ok([InTheWay::Untracked].into()) };
    if paths::is_folder(file) {
        return Ok([InTheWay::Untracked].into());
    }

    let reached = [Layer::Index, Layer::Worktree].map(|newer| Reached {
        path: path.clone(),
        older: Layer::Head,
        newer,
    });
    let mut holders = recorder::holders(recorder, root, &reached)?;
    let bystanders = bystanders_in(recorder, root, file, note)?;
    let is_in_the_way = |holder: &Holder| !bystanders.contains(&chat_of(holder.author.as_ref()));
    // Git would commit the chats' lines along with the person's, so then all of them go first.
    let is_person_in_the_way = holders.iter().any(|it| it.author.is_none() && is_in_the_way(it));
    if !is_person_in_the_way && holders.iter().any(is_in_the_way) {
        holders.retain(is_in_the_way);
    }
    let mut owners = BTreeSet::new();
    recorder.ledger().read(|state| {
        for holder in &holders {
            owners.insert(match &holder.author {
                Some(author) => {
                    let chat = &author.actor.chat;
                    InTheWay::Chat(viewpoint.who(state, chat), viewpoint.quoted(chat.as_str()))
                }
                None => InTheWay::Person,
            });
        }
    })?;
    if owners.iter().all(|owner| *owner == InTheWay::Person) {
        let is_tracked = status.head.is_some() || !status.untracked;
        return Ok([if is_tracked { InTheWay::Person } else { InTheWay::Untracked }].into());
    }
    Ok(owners)
}

/// The chats whose changes to `file`, taken alone, fit with the new commits. `None` is the person.
fn bystanders_in(
    recorder: &Recorder,
    root: &FileKey,
    file: &FileKey,
    note: &SyncNote,
) -> Result<BTreeSet<Option<ChatId>>> {
    let git = recorder.git(root);
    let record = recorder::with_record(recorder, file)?;
    let stored_in = |commit| -> Result<_> {
        Ok(git.stored(Place::Commit(commit), &[file.path().to_owned()])?.pop().flatten())
    };
    let mut bystanders = BTreeSet::new();
    let (Some(view), Some(old), Some(new)) =
        (&record.lines, stored_in(&note.from)?, stored_in(&note.to)?)
    else {
        return Ok(bystanders);
    };
    let update = Update { old, new };
    let mut blobs = git.blob_reader(MAX_REPLACED_BYTES as u64);
    let authors = view.authors_between(&view.head, &view.now);
    for chat in authors.iter().map(|author| chat_of(author.as_ref())) {
        let is_its_own = |number| chat_of(view.author(number)) == chat;
        if let Ok(part) = view.history.only(&view.head, &view.now, is_its_own)
            && update.merge_into(&git, &mut blobs, &record, &part)?.is_some()
        {
            bystanders.insert(chat);
        }
    }
    Ok(bystanders)
}

fn chat_of(author: Option<&Author>) -> Option<ChatId> {
    author.map(|author| author.actor.chat.clone())
}
