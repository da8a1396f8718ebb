//! Tells chats and the person what a new version of a file took from them.

use std::collections::BTreeSet;

use anyhow::Result;
use checkout::Place;
use decision::Relation;
use decision::audience::{self, InDoersChat};
use ledger::{Basis, Call, Event, Journal, Kind, Notice, Record, State, Version};
use pathnorm::FileKey;
use terms::Actor;

use crate::line_view::Author;
use crate::losses::{Loser, Loss};
use crate::record::FileRecord;
use crate::recorder::Recorder;
use crate::{backups, whole_file};

/// Whether the versions from `since` on may have taken work from somebody other than their maker.
/// As a rule one chat edits a file alone, and this spares reading the record.
pub(crate) fn may_affect_others(journal: &Journal, since: usize) -> bool {
    let committed = whole_file::last_commit(journal).and_then(|index| journal.digest(index));
    let mut authors: BTreeSet<&Actor> = BTreeSet::new();
    let mut person_has_worked = false;
    for (index, version) in journal.versions() {
        let actor = version.maker.as_ref().map(|maker| &maker.actor);
        let may_affect_a_chat = authors.iter().any(|author| Some(*author) != actor);
        if index >= since && (may_affect_a_chat || (person_has_worked && may_destroy(version))) {
            return true;
        }
        match &version.maker {
            None => person_has_worked |= journal.digest(index) != committed,
            Some(maker) if maker.basis != Basis::Rearranged => {
                person_has_worked |= maker.is_late;
                authors.insert(&maker.actor);
            }
            Some(_) => {}
        }
    }
    false
}

/// Whether a chat made `version` by anything but an editing tool's change to a part of the file.
fn may_destroy(version: &Version) -> bool {
    version.maker.as_ref().is_some_and(|maker| {
        let is_targeted = maker.basis == Basis::Stated && !maker.replaced_whole;
        !is_targeted || version.kind == Kind::Absent
    })
}

/// Posts notices about the work that the entries from `since` on have taken.
pub(crate) fn report_losses(recorder: &Recorder, record: &FileRecord, since: usize) -> Result<()> {
    let last_maker = record.journal.latest_version().and_then(|(index, _)| record.maker_of(index));
    let mut losers = BTreeSet::from([Loser::Person]);
    for Author { actor, .. } in record.all_authors() {
        let is_within_chat = last_maker.is_some_and(|maker| maker.actor.chat == actor.chat);
        losers.insert(if is_within_chat {
            Loser::PartOfChat(actor.clone())
        } else {
            Loser::Chat(actor.chat.clone())
        });
    }
    for loser in losers {
        let mut loss = record.loss_of(&loser, since)?;
        // A file that is back with somebody's work in it has been restored, and stays.
        if let Some(comeback) = loss.as_ref().and_then(|it| record.undoing_of_deletion(&loser, it))
            && !record.is_as_committed(comeback)
        {
            loss = record.loss_besides_deletion(&loser, since, comeback)?;
        }
        if let Some(loss) = loss {
            report_loss(recorder, record, loser.actor(), &loss)?;
        }
    }
    Ok(())
}

fn report_loss(
    recorder: &Recorder,
    record: &FileRecord,
    owner: Option<Actor>,
    loss: &Loss,
) -> Result<()> {
    let Some(&taken_by) = loss.taken_by.last() else { return Ok(()) };
    let file = &record.file;
    let doer = record.maker_of(taken_by).map(|author| &author.actor);
    let removal = record.removal_by(taken_by)?;
    if owner.is_none()
        && (backups::was_only_a_backup(recorder, record, taken_by)?
            || backups::was_moved_over_another(recorder, record, taken_by)?)
    {
        return Ok(());
    }
    let audience = audience::of(match doer {
        Some(doer) => audience::Loss::ToCall {
            owner: recorder
                .ledger()
                .read(|state| recorder.relation(state, doer, owner.as_ref()))?,
            is_by_subagent: doer.agent.is_some(),
            removal,
        },
        None => audience::Loss::ToNobodyKnown(record.text_in_place_of(loss, taken_by)?),
    });

    let only_undid_deletions = loss.lines > 0 && loss.text.is_empty();
    let event =
        if only_undid_deletions { Event::PutBack(loss.lines) } else { Event::Lost(loss.lines) };
    let event_for_doer = match audience.in_doers_chat {
        InDoersChat::Nobody => None,
        InDoersChat::Model => Some(event.clone()),
        InDoersChat::Person => Some(Event::Destroyed {
            lines: loss.lines,
            is_discard: audience::is_model_told_too(removal),
            stash: stash_that_holds(recorder, record, taken_by)?,
        }),
    };
    recorder.ledger().write(|state, records| {
        if let Some(owner) = &owner
            && audience.owner
            && state.chat(&owner.chat).is_some()
        {
            records.push(notice_to_owner(owner, doer, file, event));
        }
        if let (Some(doer), Some(event)) = (doer, event_for_doer) {
            records.push(notice_to_doer(doer, owner.as_ref(), file, event));
        }
    })?;
    Ok(())
}

/// The stash entry into which the call that made the version at `index` put the file's changes.
fn stash_that_holds(
    recorder: &Recorder,
    record: &FileRecord,
    index: usize,
) -> Result<Option<String>> {
    let maker = record.version(index).and_then(|version| version.maker.as_ref());
    let call = recorder.ledger().read(|state| state.calls.get(&maker?.call).cloned())?;
    let (Some(call), Some(root)) = (call, record.file.checkout()) else { return Ok(None) };
    let git = recorder.git(&root);
    let held_by = |revision: String| -> Result<_> {
        let Some(commit) = git.resolve(&revision)? else { return Ok(None) };
        Ok(git.stored(Place::Commit(&commit), &[record.file.path().to_owned()])?.pop().flatten())
    };
    for stash in call.stashes {
        // A stash entry's first parent is the commit that it was made on. Its third holds the
        // untracked files.
        let has_changes = held_by(stash.clone())? != held_by(format!("{stash}^1"))?;
        if has_changes || held_by(format!("{stash}^3"))?.is_some() {
            return Ok(Some(stash));
        }
    }
    Ok(None)
}

/// Posts a notice if `call` has left a conflict from the stash in the file, and the file held work
/// that no open chat speaks for.
pub(crate) fn report_stash_conflict(
    recorder: &Recorder,
    record: &FileRecord,
    call: &Call,
) -> Result<()> {
    let Some((latest, version)) = record.journal.latest_version() else { return Ok(()) };
    if version.maker.as_ref().is_none_or(|maker| maker.call != call.id) {
        return Ok(());
    }
    // `cherry-pick --no-commit` and `apply --3way` leave conflicts too, under other labels.
    let content = record.journal.content(latest)?.unwrap_or_default();
    let mut lines = content.split(|byte| *byte == b'\n');
    let last_marker = lines.rfind(|line| line.starts_with(b">>>>>>> "));
    if last_marker.is_some_and(|marker| marker.trim_ascii_end() != b">>>>>>> Stashed changes") {
        return Ok(());
    }
    recorder.ledger().write(|state, records| {
        let is_closed = |author: &&Author| {
            recorder.relation(state, &call.actor, Some(&author.actor)) == Relation::ClosedChat
        };
        let closed_chat =
            record.all_authors().into_iter().find(is_closed).map(|author| &author.actor);
        if record.person_had_worked_before(latest) {
            records.push(notice_to_doer(&call.actor, None, &record.file, Event::StashConflict));
        } else if closed_chat.is_some() {
            records.push(notice_to_doer(
                &call.actor,
                closed_chat,
                &record.file,
                Event::StashConflict,
            ));
        }
    })?;
    Ok(())
}

/// Who is told about the work of `author`: its chat, or `author` itself if `doer` is of that chat.
pub(crate) fn owner_for(state: &State, doer: &Actor, author: &Actor) -> Actor {
    if state.is_same_chat(&doer.chat, &author.chat) {
        author.clone()
    } else {
        author.chat.clone().into()
    }
}

pub(crate) fn notice_to_owner(
    owner: &Actor,
    doer: Option<&Actor>,
    file: &FileKey,
    event: Event,
) -> Record {
    let other = doer.map(|doer| doer.chat.clone());
    let notice =
        Notice { agent: owner.agent.clone(), other, doer: false, file: file.clone(), event };
    Record::Notice(owner.chat.clone(), notice)
}

pub(crate) fn notice_to_doer(
    doer: &Actor,
    owner: Option<&Actor>,
    file: &FileKey,
    event: Event,
) -> Record {
    let other = owner.map(|owner| owner.chat.clone());
    let notice = Notice { agent: doer.agent.clone(), other, doer: true, file: file.clone(), event };
    Record::Notice(doer.chat.clone(), notice)
}
