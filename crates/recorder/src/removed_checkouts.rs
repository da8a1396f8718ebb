//! Rescues the uncommitted work of a checkout that was deleted whole.
//!
//! `restore` needs git, and a place to put each file. With the checkout gone there is neither. So the
//! last saved version of each uncommitted file goes into a plain folder, which the notices name.

use std::collections::BTreeSet;
use std::env;

use anyhow::Result;
use decision::audience::{self, InDoersChat};
use decision::removal::{Removal, TextInPlace};
use ledger::{Basis, Call, Event, Record, Scope, Stamp, State, Summary};
use pathnorm::FileKey;
use terms::Actor;

use crate::attribution::lies_in_moved_folder;
use crate::files::{self, MAX_SAVED_BYTES, Snapshot};
use crate::notices::{notice_to_doer, notice_to_owner};
use crate::recorder::Recorder;
use crate::whole_file;

/// Whether there is a checkout at `root` now.
pub(crate) fn is_checkout(root: &FileKey) -> bool {
    root.path().join(".git").exists()
}

/// Whether the checkout of `scope` was there when its call began, and is not now.
pub(crate) fn has_lost_its_checkout(scope: &Scope) -> bool {
    !scope.mark.is_null() && !is_checkout(&scope.root)
}

/// Whether the checkout at `root` lies in the system's temporary folder, while chats work outside it.
/// A chat has then made it for an experiment, and what has no known author there is not the person's.
pub(crate) fn is_for_experiments(state: &State, root: &FileKey) -> bool {
    [env::temp_dir(), "/tmp".into()].iter().map(|folder| FileKey::of(folder)).any(|temporary| {
        let mut workplaces = state.chats_not_ended().flat_map(|chat| chat.branches.keys());
        temporary.holds(root) && workplaces.any(|workplace| !temporary.holds(workplace))
    })
}

/// Looks for checkouts that are gone. This comes before any recording, because the files of a nested
/// worktree would by then pass for files of the checkout around it.
pub(crate) fn rescue_work(recorder: &Recorder) -> Result<()> {
    let mut left = BTreeSet::new();
    let mut removed = BTreeSet::new();
    recorder.ledger().read(|state| {
        for chat in state.chats_not_ended() {
            let calls = state.calls.values().filter(|call| call.actor.chat == chat.chat.id);
            let scopes: Vec<&Scope> = calls.flat_map(|call| &call.scopes).collect();
            let marked = scopes.iter().filter(|scope| !scope.mark.is_null());
            for root in chat.branches.keys().chain(marked.map(|scope| &scope.root)) {
                if is_checkout(root) {
                    left.insert(root.clone());
                // The checkout of a chat in another container may merely be out of sight.
                } else if chat.chat.process.is_alive().is_some() {
                    removed.insert(root.clone());
                }
            }
            let moved = scopes.iter().flat_map(|scope| &scope.folders);
            left.extend(moved.map(|it| it.folder.clone()).filter(is_checkout));
        }
    })?;
    removed.iter().try_for_each(|root| rescue_work_in(recorder, root, &left))
}

fn rescue_work_in(
    recorder: &Recorder,
    root: &FileKey,
    checkouts_left: &BTreeSet<FileKey>,
) -> Result<()> {
    let ledger = recorder.ledger();
    let gone: Vec<(FileKey, Summary)> = ledger.read(|state| {
        let is_gone = |(file, summary): &(&FileKey, &Summary)| {
            summary.has_copies && files::stamp(file.path()) == Stamp::ABSENT
        };
        let summaries = state.summaries_in(root).filter(is_gone);
        summaries.map(|(file, summary)| (file.clone(), summary.clone())).collect()
    })?;
    if gone.is_empty() {
        return Ok(());
    }
    let mut other_roots = checkouts_left.clone();
    for left in checkouts_left {
        other_roots.extend(recorder.git(left).linked_roots()?.iter().map(|it| FileKey::of(it)));
    }

    let mut copies = Vec::new();
    let mut losses = BTreeSet::new();
    for (file, _) in gone.iter().filter(|(_, summary)| !summary.is_clean) {
        let journal = ledger.copies().journal(file)?;
        let Some((latest, _)) = journal.latest_version() else { continue };
        let Some(content) = journal.content(latest)? else { continue };
        // The work was copied or merged into another checkout first, or this one was only moved.
        let name = file.below(root).unwrap_or_default();
        let has_the_same = |other: &FileKey| {
            let twin = FileKey::of_entry(&other.path().join(&name));
            Snapshot::take(&twin, MAX_SAVED_BYTES).content.as_ref() == Some(&content)
        };
        if other_roots.iter().any(has_the_same) {
            continue;
        }
        let committed = whole_file::last_commit(&journal).and_then(|index| journal.digest(index));
        for index in whole_file::uncommitted_versions(&journal, latest, committed) {
            match journal.entry(index).version().and_then(|version| version.maker.as_ref()) {
                Some(maker) if maker.basis == Basis::Rearranged => {}
                maker => drop(losses.insert((file, maker.map(|maker| maker.actor.clone())))),
            }
        }
        copies.push((file.clone(), content));
    }
    let event =
        Event::CheckoutRemoved(ledger.copies().save_plain_folder(root, &copies, recorder.now)?);

    ledger.write(|state, records| {
        // Another process has been quicker.
        if gone.iter().any(|(file, summary)| state.summaries.get(file) != Some(summary)) {
            return;
        }
        for (file, owner) in &losses {
            if owner.is_none() && is_for_experiments(state, root) {
                continue;
            }
            let remover =
                state.calls.values().find(|call| deletes(call, file)).map(|call| &call.actor);
            records.extend(notices(recorder, state, remover, owner.as_ref(), file, &event));
        }
        for (file, _) in &gone {
            records.push(Record::Summary(
                file.clone(),
                Summary { is_clean: true, at: recorder.now, ..Summary::default() },
            ));
        }
    })?;
    Ok(())
}

fn deletes(call: &Call, file: &FileKey) -> bool {
    call.writes(file) || lies_in_moved_folder(call, file)
}

fn notices(
    recorder: &Recorder,
    state: &State,
    remover: Option<&Actor>,
    owner: Option<&Actor>,
    file: &FileKey,
    event: &Event,
) -> Vec<Record> {
    let audience = audience::of(match remover {
        Some(remover) => audience::Loss::ToCall {
            owner: recorder.relation(state, remover, owner),
            is_by_subagent: remover.agent.is_some(),
            removal: Removal::Deletion,
        },
        None => audience::Loss::ToNobodyKnown(TextInPlace::default()),
    });
    let mut notices = Vec::new();
    if let Some(owner) = owner
        && audience.owner
        && state.chat(&owner.chat).is_some()
    {
        notices.push(notice_to_owner(owner, remover, file, event.clone()));
    }
    if let Some(remover) = remover
        && audience.in_doers_chat != InDoersChat::Nobody
    {
        notices.push(notice_to_doer(remover, owner, file, event.clone()));
    }
    notices
}
