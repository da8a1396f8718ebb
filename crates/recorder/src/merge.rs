//! The three-way merge for a write that replaces a whole file from an old view of it.
//!
//! B reads a file, A changes a line, and B writes the whole file from what it read. Then:
//!
//! ```text
//! base    the version that B last saw, with B's own later edits in it
//! ours    the version that B's write replaces, which has A's line
//! theirs  what B writes
//! ```
//!
//! `git merge-file` does the merging, so the result is git's own, and so is every conflict.

use std::collections::BTreeSet;

use anyhow::Result;
use checkout::Checkout;
use decision::merge::{self, CleanMerge, Replacement, Writer};
use ledger::{Basis, Kind, Reading};
use pathnorm::FileKey;
use terms::Actor;

use crate::line_view::{Author, replay_in_line_form, text_of};
use crate::record::FileRecord;
use crate::recorder::Recorder;

/// Among how many of the latest entries the closest version is sought.
const MOST_ENTRIES_COMPARED: usize = 64;

/// How many runs of the writer's own edits are carried into the base.
const MOST_OWN_RUNS: usize = 8;

/// A merge that the rules allow.
pub struct Merge {
    /// The file with both sets of changes, in line form.
    pub content: Vec<u8>,
    /// Those for whose sake the merge is made.
    pub rescued: BTreeSet<Actor>,
}

/// A write that replaces a whole file.
pub struct Rewrite<'a> {
    /// Who writes.
    pub writer: &'a Actor,
    /// The index in the journal of the version that it replaces.
    pub replaced: usize,
    /// What it writes, in line form.
    pub written: &'a [u8],
    /// The model spelled that out. Otherwise a program made it.
    pub is_spelled_out: bool,
    /// The person saw what it drops, and let it.
    pub is_approved: bool,
}

/// The merge to make after `rewrite`. `None` means that the file is left as it is written.
pub fn merge_for(
    recorder: &Recorder,
    record: &FileRecord,
    rewrite: &Rewrite,
) -> Result<Option<Merge>> {
    let Rewrite { writer, replaced, written, is_spelled_out, is_approved } = *rewrite;
    let (Some(view), Some(root)) = (&record.lines, record.file.checkout()) else { return Ok(None) };
    let Some(ours) = text_at(record, replaced)? else { return Ok(None) };
    let git = recorder.git(&root);
    let writer = recorder.ledger().read(|state| Actor {
        chat: state.current_chat_id(&writer.chat).clone(),
        ..writer.clone()
    })?;
    let Some(base) = base_of(recorder, &git, record, rewrite)? else { return Ok(None) };

    let is_by_subagent = writer.agent.is_some();
    let mut replacement = Replacement { is_approved, is_by_subagent, missed_authors: Vec::new() };
    let mut rescued = BTreeSet::new();
    let authors = view.authors_between(&base, &ours);
    recorder.ledger().read(|state| {
        for author in &authors {
            let actor = author.as_ref().map(|author| &author.actor);
            let relation = recorder.relation(state, &writer, actor);
            replacement.missed_authors.push(relation);
            if replacement.brings_back(relation) {
                rescued.extend(actor.cloned());
            }
        }
    })?;
    if !merge::is_worth_trying(&replacement) {
        return Ok(None);
    }

    // Two files that were written from nothing can only conflict, or be the same.
    if base.is_empty() && !written.is_empty() {
        return Ok(None);
    }
    let Some(content) = git.merge_file(&base, &ours, written)? else { return Ok(None) };
    let clean_merge = CleanMerge {
        writer: if is_spelled_out { Writer::Model } else { Writer::Script },
        changes_something: content != written,
        lines_turn_up_elsewhere: lines::turns_up_elsewhere(&base, &ours, written),
        empties_committed_file: written.is_empty() && !view.head.is_empty(),
        is_well_formed: is_well_formed(&record.file, &content),
    };
    Ok(if merge::is_written(clean_merge) { Some(Merge { content, rescued }) } else { None })
}

/// The authors of the changes that the writer has not seen, if `rewrite` would undo any of those.
pub fn authors_undone_by(
    recorder: &Recorder,
    record: &FileRecord,
    rewrite: &Rewrite,
) -> Result<BTreeSet<Author>> {
    let (Some(view), Some(root)) = (&record.lines, record.file.checkout()) else {
        return Ok(BTreeSet::new());
    };
    let git = recorder.git(&root);
    if let Some(ours) = text_at(record, rewrite.replaced)?
        && let Some(base) = base_of(recorder, &git, record, rewrite)?
        && base != ours
        && git.merge_file(&base, &ours, rewrite.written)?.as_deref() != Some(rewrite.written)
    {
        return Ok(view.authors_between(&base, &ours).into_iter().flatten().collect());
    }
    Ok(BTreeSet::new())
}

/// The file as the writer of `rewrite` believes it to be.
fn base_of(
    recorder: &Recorder,
    git: &Checkout,
    record: &FileRecord,
    rewrite: &Rewrite,
) -> Result<Option<Vec<u8>>> {
    let Rewrite { writer, replaced, written, is_spelled_out, .. } = *rewrite;
    let (writer, reading) = recorder.ledger().read(|state| {
        let chat = state.chat(&writer.chat);
        let key = (record.file.clone(), writer.agent.clone());
        let current = Actor { chat: state.current_chat_id(&writer.chat).clone(), ..writer.clone() };
        (current, chat.and_then(|chat| chat.readings.get(&key).copied()))
    })?;

    let seen = match last_seen_by(record, &writer, reading, replaced) {
        Some(seen) if is_spelled_out => seen,
        // A program may have read a later version than the model did. But what the model had seen
        // when it wrote the command is removed on purpose.
        Some(seen) => seen.max(closest_to(record, written, replaced)?),
        None => closest_to(record, written, replaced)?,
    };
    with_own_edits(git, record, &writer, seen, replaced)
}

/// Whether `file` may be given `content`, which the guard has put together. A notebook that is no
/// longer JSON cannot even be opened to be mended.
pub fn is_well_formed(file: &FileKey, content: &[u8]) -> bool {
    let extension = file.path().extension().unwrap_or_default();
    !extension.eq_ignore_ascii_case("ipynb")
        || serde_json::from_slice::<serde::de::IgnoredAny>(content).is_ok()
}

/// The last version up to `replaced` that `writer` read, or wrote whole.
fn last_seen_by(
    record: &FileRecord,
    writer: &Actor,
    reading: Option<Reading>,
    replaced: usize,
) -> Option<usize> {
    let versions = || record.journal.versions().rev().filter(|(index, _)| *index <= replaced);
    let last_written = versions().find(|(index, version)| {
        let is_own = record.maker_of(*index).is_some_and(|author| author.actor == *writer);
        let maker = version.maker.as_ref();
        is_own && maker.is_some_and(|maker| maker.replaced_whole && maker.basis == Basis::Stated)
    });
    let last_read = reading.and_then(|reading| {
        let exact = versions().find(|(_, version)| version.stamp == reading.stamp);
        exact.or_else(|| versions().find(|(_, version)| version.seen < reading.at))
    });
    [last_written, last_read].into_iter().flatten().map(|(index, _)| index).max()
}

/// The entry up to `replaced` whose content differs least from `written`.
fn closest_to(record: &FileRecord, written: &[u8], replaced: usize) -> Result<usize> {
    let mut closest = replaced;
    let mut least_distance = usize::MAX;
    let range = replaced.saturating_sub(MOST_ENTRIES_COMPARED)..replaced + 1;
    replay_in_line_form(
        &record.journal,
        range,
        &record.conversion,
        &mut |index, entry, content| {
            if let Some(text) = text_of(entry, content) {
                let distance = lines::distance(text, written);
                // Of two that are equally close, the older one is taken. That errs towards keeping lines.
                if distance < least_distance {
                    (closest, least_distance) = (index, distance);
                }
            }
            Ok(())
        },
    )?;
    Ok(closest)
}

/// The content at `seen`, with the edits that `writer` itself made after that. A writer knows of its
/// own edits, so if it leaves one out, it means to.
fn with_own_edits(
    git: &Checkout,
    record: &FileRecord,
    writer: &Actor,
    seen: usize,
    replaced: usize,
) -> Result<Option<Vec<u8>>> {
    let Some(mut base) = text_at(record, seen)? else { return Ok(None) };
    let is_own = |index: usize| {
        record.author_of_work(index).is_some_and(|author: &Author| author.actor == *writer)
    };
    let later: Vec<usize> =
        (seen + 1..=replaced).filter(|index| record.version(*index).is_some()).collect();
    let runs = later.chunk_by(|one, next| is_own(*one) == is_own(*next));
    for run in runs.filter(|run| is_own(run[0])).take(MOST_OWN_RUNS) {
        let start = record.journal.version_before(run[0]).map_or(seen, |(index, _)| index);
        if let (Some(before), Some(after)) =
            (text_at(record, start)?, text_at(record, run[run.len() - 1])?)
            && let Some(merged) = git.merge_file(&before, &base, &after)?
        {
            base = merged;
        }
    }
    Ok(Some(base))
}

/// The content of the entry at `index` in line form, if it has lines.
pub(crate) fn text_at(record: &FileRecord, index: usize) -> Result<Option<Vec<u8>>> {
    if record.version(index).is_some_and(|version| version.kind == Kind::Absent) {
        return Ok(Some(Vec::new()));
    }
    let mut text = None;
    let only = index..index + 1;
    replay_in_line_form(&record.journal, only, &record.conversion, &mut |_, entry, content| {
        text = text_of(entry, content).map(<[u8]>::to_vec);
        Ok(())
    })?;
    Ok(text)
}
