//! Records one file, and reports the losses that are due.

use anyhow::Result;
use ledger::{Call, Record, Version};
use pathnorm::FileKey;

use crate::batch::Batch;
use crate::notices;
use crate::record::FileRecord;
use crate::recorder::{Recorder, is_under_way};
use crate::update::{Hints, Occasion, Updated, update_file};

pub(crate) fn record_and_report(
    batch: &mut Batch,
    file: &FileKey,
    occasion: Occasion,
    hints: Hints,
) -> Result<()> {
    let recorder = batch.recorder;
    let updated = update_file(batch, file, occasion, hints)?;
    if let Some(failure) = updated.failure {
        return Err(failure);
    }
    let mut since = first_version_to_report(&recorder, &updated)?;
    if let Occasion::CommandsEnded(calls) = occasion {
        for call in calls {
            release_if_put_back(&recorder, file, &updated, call)?;
            since = [since, first_unreported(file, &updated, call)].into_iter().flatten().min();
        }
    }
    if let Some(since) = since {
        let record = FileRecord::read(batch, file, updated.journal, &updated.summary)?;
        notices::report_losses(&recorder, &record, since)?;
    }
    Ok(())
}

/// A git hook may change a file and then put it back. If the guard looked in between, the call got a
/// claim, which would now raise questions about nothing.
fn release_if_put_back(
    recorder: &Recorder,
    file: &FileKey,
    updated: &Updated,
    call: &Call,
) -> Result<()> {
    let journal = &updated.journal;
    let is_by_chat = |version: &Version| {
        version.maker.as_ref().is_some_and(|it| it.actor.chat == call.actor.chat)
    };
    let Some((first, version)) = journal.versions().find(|(_, version)| is_by_chat(version)) else {
        return Ok(());
    };
    if let (Some((before, as_found)), Some((latest, as_left))) =
        (journal.version_before(first), journal.latest_version())
        && had_a_part(call, version)
        && as_found.kind == as_left.kind
        && journal.digest(before).is_some()
        && journal.digest(before) == journal.digest(latest)
    {
        recorder.ledger().append([Record::Release(call.actor.chat.clone(), file.clone())])?;
    }
    Ok(())
}

/// The first new version, if the losses from there on must be reported now.
///
/// While the call that made a version is under way, they are not. It may yet put the lines back, as
/// `git stash && npm test; git stash pop` does, and it reports what is missing when it ends.
pub(crate) fn first_version_to_report(
    recorder: &Recorder,
    updated: &Updated,
) -> Result<Option<usize>> {
    let journal = &updated.journal;
    let Some((index, version)) = journal.versions().find(|(index, _)| *index >= updated.first_new)
    else {
        return Ok(None);
    };
    if !notices::may_affect_others(journal, index) {
        return Ok(None);
    }
    let will_report_itself = recorder.ledger().read(|state| {
        let mut calls = state.calls.values().filter(|call| had_a_part(call, version));
        calls.any(|call| !call.background && is_under_way(state, call, recorder.now))
    })?;
    Ok(if will_report_itself { None } else { Some(index) })
}

/// Where the losses begin that the survey after `call` has to report. Those in the call's targets
/// were reported when it ended, and those of a call in the background as soon as they were seen.
fn first_unreported(file: &FileKey, updated: &Updated, call: &Call) -> Option<usize> {
    let first = first_version_of(updated, call)?;
    let has_reported = call.target(file).is_some() || call.background;
    Some(if has_reported { first.max(updated.first_new) } else { first })
}

/// The first version that `call` had a part in, if others may have lost work from there on.
pub(crate) fn first_version_of(updated: &Updated, call: &Call) -> Option<usize> {
    let (index, _) = updated.journal.versions().find(|(_, version)| had_a_part(call, version))?;
    if notices::may_affect_others(&updated.journal, index) { Some(index) } else { None }
}

fn had_a_part(call: &Call, version: &Version) -> bool {
    let is_maker = version.maker.as_ref().is_some_and(|maker| maker.call == call.id);
    is_maker || version.edits_under_way.contains(&call.id)
}
