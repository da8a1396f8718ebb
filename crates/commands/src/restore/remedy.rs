//! Works out how lost work comes back into a file.

use anyhow::Result;
use decision::commands::{self, Aftermath, Way};
use decision::removal::WordsKept;
use ledger::Kind;
use lines::Writer;
use recorder::{FileRecord, LineView, Recorder};

use super::losses::{OwnedLoss, meant_it};
use crate::checks;
use crate::versions::{self, Exact};

/// The permissions of a file of which no version tells them.
const USUAL_PERMISSIONS: u32 = 0o644;

pub enum Remedy {
    /// The file becomes `version`, which brings back this many lines.
    Write {
        version: Exact,
        lines: usize,
        /// Some of the wanted work was lost before that version, and is still missing from it.
        leaves_earlier_loss: bool,
    },
    /// Later changes are in the way.
    Clash { lost_lines: Vec<Vec<u8>>, saved_version: Option<Exact> },
}

/// Whether later changes are in the way of `loss`.
pub fn is_clash(recorder: &Recorder, record: &FileRecord, loss: &OwnedLoss) -> Result<bool> {
    // The other losses serve only to count the lines that come back.
    Ok(matches!(find(recorder, record, &[], &[loss])?, Remedy::Clash { .. }))
}

/// The remedy for the `wanted` ones among `all` losses in the file.
pub fn find(
    recorder: &Recorder,
    record: &FileRecord,
    all: &[OwnedLoss],
    wanted: &[&OwnedLoss],
) -> Result<Remedy> {
    let Some(taker) = start_of_latest_loss(record, wanted) else { return clash(record, wanted) };
    let Some((before, _)) = record.journal.version_before(taker) else {
        return clash(record, wanted);
    };

    let has_lines = wanted.iter().all(|owned| owned.loss.lines > 0 && !owned.loss.is_of_the_taker);
    let has_open_owner = recorder.ledger().read(|state| {
        wanted.iter().flat_map(|owned| owned.chat()).any(|chat| state.is_open(chat, recorder.now))
    })?;
    let aftermath = Aftermath {
        has_lines,
        was_pure_discard: was_pure_discard(record, before, taker)?,
        overwrote_work_left_behind: !has_open_owner
            && record.words_kept_by(taker)?.is_some_and(WordsKept::are_few),
        has_changed_since: has_changed_since(record, taker),
        is_behind_head: versions::is_behind_head(record, before)?,
    };
    let remedy = match (commands::way_to_restore(aftermath), &record.lines) {
        (Way::ExactVersion, _) => {
            let mut lines = 0;
            for OwnedLoss { loser, loss, .. } in all {
                if loss.is_of_the_taker {
                    lines += loss.lines;
                } else if let Some(taken_then) =
                    record.loss(taker, |it| loser.owns(it), |it| meant_it(loser, it))
                {
                    lines += taken_then.lines;
                }
            }
            let leaves_earlier_loss = wanted.iter().any(|owned| owned.first_taken_by < taker);
            let version = versions::exact(record, before)?;
            version.map(|version| Remedy::Write { version, lines, leaves_earlier_loss })
        }
        (Way::MergeLines, Some(view)) => merge_lines(record, view, wanted)?,
        (Way::MergeLines | Way::NameCopy, _) => None,
    };
    match remedy {
        Some(remedy) => Ok(remedy),
        None => clash(record, wanted),
    }
}

/// The index of the version that took the latest of the `wanted` work. An `rm` that is followed by
/// a `git checkout`, or the other way round, is still one loss, and starts with the first of them.
fn start_of_latest_loss(record: &FileRecord, wanted: &[&OwnedLoss]) -> Option<usize> {
    let mut takers = Vec::new();
    for owned in wanted {
        for taker in &owned.loss.taken_by {
            // A line that the owner had removed is back only after the checkout. The owner's
            // version is still the one before the `rm`.
            let taker = match record.journal.version_before(*taker) {
                Some((before, version)) if version.kind == Kind::Absent => {
                    let is_own_deletion = owned.loser.owns(record.author_of_work(before));
                    if is_own_deletion { *taker } else { before }
                }
                _ => *taker,
            };
            takers.push(taker);
        }
    }
    takers.sort_unstable();
    takers.iter().find(|taker| !has_changed_since(record, **taker)).or(takers.last()).copied()
}

/// Whether the version at `taker` only took uncommitted changes out of the one at `before`, or
/// left no line at all.
fn was_pure_discard(record: &FileRecord, before: usize, taker: usize) -> Result<bool> {
    let (Some(view), Some(old), Some(new)) =
        (&record.lines, versions::text(record, before)?, versions::text(record, taker)?)
    else {
        return Ok(false);
    };
    Ok(new.is_empty() || versions::lies_between(&view.head, &new, &old))
}

/// Whether anybody has worked on the file from the version at `taker` on, other than in that one.
fn has_changed_since(record: &FileRecord, taker: usize) -> bool {
    let since: Vec<_> = record.journal.versions().filter(|(index, _)| *index >= taker).collect();
    let holds_no_work = since
        .iter()
        .all(|(index, version)| version.kind == Kind::Absent || record.is_as_committed(*index));
    since.len() > 1 && !holds_no_work
}

/// Puts each owner's lines back in turn. An owner whose lines clash is passed over, and stays on
/// the list of lost work. `None` if no line at all can be put back.
fn merge_lines(
    record: &FileRecord,
    view: &LineView,
    wanted: &[&OwnedLoss],
) -> Result<Option<Remedy>> {
    const PUT_BACK: Writer = Writer::Rearranges(lines::Author::NOBODY);
    let Some(start) = version_to_merge_into(record, view)? else { return Ok(None) };
    let mut history = view.history.clone();
    let mut text = record.conversion.of_version(&start.bytes)?.into_owned();
    if text != view.now {
        history.push(&text, PUT_BACK);
    }

    let mut lines = 0;
    for OwnedLoss { loser, loss, first_taken_by } in wanted {
        let since = view.first_step_from(*first_taken_by);
        let is_owner = |author| loser.owns(view.author(author));
        let is_meant = |author| meant_it(loser, view.author(author));
        let still_lost = match record.undoing_of_deletion(loser, loss) {
            Some(_) => history.lost(since, is_owner, is_meant),
            None => history.lost_apart_from_emptying(since, is_owner, is_meant),
        };

        if still_lost.lines == 0 {
            lines += loss.lines;
        } else if let Some(restored) = still_lost.restored
            && checks::keeps_lines_of(view, &view.now, &restored, &|author| !loser.owns(author))
        {
            history.push(&restored, PUT_BACK);
            text = restored;
            lines += loss.lines;
        }
    }
    if lines == 0 || !checks::is_well_formed(&record.file, view, &text) {
        return Ok(None);
    }
    let bytes = record.conversion.to_disk(&text, &start.bytes)?;
    let version = Exact { kind: start.kind, bytes };
    Ok(Some(Remedy::Write { version, lines, leaves_earlier_loss: false }))
}

/// The file as it is. A deleted file comes back whole: as it last was, or else as it is committed.
fn version_to_merge_into(record: &FileRecord, view: &LineView) -> Result<Option<Exact>> {
    if record.kind() != Kind::Absent {
        return versions::latest(record);
    }
    let mut kind = Kind::File(USUAL_PERMISSIONS);
    let last =
        record.journal.versions().rfind(|(_, version)| matches!(version.kind, Kind::File(_)));
    if let Some((index, version)) = last {
        let is_outdated = !view.head.is_empty() && versions::is_behind_head(record, index)?;
        if record.has_lines(index) && !is_outdated {
            return versions::exact(record, index);
        }
        kind = version.kind;
    }
    Ok(Some(Exact { kind, bytes: record.conversion.to_disk(&view.head, &[])? }))
}

fn clash(record: &FileRecord, wanted: &[&OwnedLoss]) -> Result<Remedy> {
    let lost_lines: Vec<Vec<u8>> =
        wanted.iter().flat_map(|owned| owned.loss.text.iter().cloned()).collect();
    let first_taker = wanted.iter().map(|owned| owned.first_taken_by).min().unwrap_or(0);
    Ok(Remedy::Clash {
        saved_version: version_to_name(record, first_taker, &lost_lines)?,
        lost_lines,
    })
}

/// The version before the one at `taker`. If the guard only worked that one out, the last one that
/// it saw on disk is better, as long as that has the lost lines too.
fn version_to_name(
    record: &FileRecord,
    taker: usize,
    lost_lines: &[Vec<u8>],
) -> Result<Option<Exact>> {
    let Some((before, _)) = record.journal.version_before(taker) else { return Ok(None) };
    let mut earlier = record.journal.versions().filter(|(index, _)| *index <= before);
    let mut chosen = before;
    if let Some((seen, _)) = earlier.rfind(|(_, version)| !version.is_inferred)
        && let Some(text) = versions::text(record, seen)?
        && lines::holds_all_lines(&text, &lost_lines.concat())
    {
        chosen = seen;
    }
    match versions::exact(record, chosen)? {
        Some(Exact { kind: Kind::Absent, .. }) => Ok(None),
        version => Ok(version),
    }
}
