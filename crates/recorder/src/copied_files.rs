//! Whose lines are in a file that was made as a copy of another.

use anyhow::Result;
use ledger::{Call, Entry, Version};
use pathnorm::FileKey;

use crate::recorder::Recorder;
use crate::recording::with_record;

/// Takes other people's uncommitted lines in `source` out of what `call` is credited with in `copy`.
///
/// Call this after the copy is recorded. Those lines are nobody's in the copy: their author did not
/// put them there, and the copier did not write them.
pub(crate) fn follow_copy(
    recorder: &Recorder,
    call: &Call,
    source: &FileKey,
    copy: &FileKey,
) -> Result<()> {
    let ledger = recorder.ledger();
    // Only a committed file has a version without anybody's work in it.
    let summary = ledger.read(|state| state.summaries.get(source).cloned())?;
    if !summary.is_some_and(|summary| summary.is_committed) {
        return Ok(());
    }
    let original = with_record(recorder, source)?;
    let (Some(view), Some((latest, _))) = (&original.lines, original.journal.latest_version())
    else {
        return Ok(());
    };
    let is_copiers =
        |number| view.author(number).is_some_and(|it| it.actor.chat == call.actor.chat);
    let own_part =
        view.history.only(&view.head, &view.now, is_copiers).unwrap_or(view.head.clone());
    if own_part == view.now {
        return Ok(());
    }
    let on_disk = original.journal.content(latest)?.unwrap_or_default();
    let own_part = original.conversion.to_disk(&own_part, &on_disk)?;

    let _lock = ledger.copies().lock(copy)?;
    let mut journal = ledger.copies().journal(copy)?;
    let Some((index, version)) = journal.latest_version() else { return Ok(()) };
    let is_this_copy = version.maker.as_ref().is_some_and(|maker| maker.call == call.id)
        && journal.digest(index) == original.journal.digest(latest);
    if is_this_copy {
        let inferred = Version { is_inferred: true, ..version.clone() };
        journal.amend(index, |version| version.maker = None);
        journal.insert(index, Entry::Version(inferred), Some(own_part));
        ledger.copies().save(&mut journal, recorder.now)?;
    }
    Ok(())
}
