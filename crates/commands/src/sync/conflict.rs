//! Gathers what the message about a conflict needs: whose work is in the way, and names for the steps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use checkout::{Checkout, Layer, Reached};
use decision::commands::{self, ASIDE_SUFFIX, BlockingFile, CommitConflict, InTheWay};
use decision::text::short_id;
use pathnorm::FileKey;
use shell::Dialect;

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
    command: &str,
) -> Result<String> {
    let viewpoint = context.viewpoint;
    let mut work: BTreeMap<InTheWay, Vec<BlockingFile>> = BTreeMap::new();
    for path in paths {
        let file = FileKey::of_entry(path);
        let mut aside = path.clone().into_os_string();
        aside.push(ASIDE_SUFFIX);
        for owner in owners_of(context, root, &file)? {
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

fn owners_of(context: &Context, root: &FileKey, file: &FileKey) -> Result<BTreeSet<InTheWay>> {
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
    let holders = recorder::holders(recorder, root, &reached)?;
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
