//! Works out what a call would do to the peers' lines, for the question to say.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use decision::edit::{Concern, ContestedFile};
use decision::excerpt::{Hunk, MOST_LINE_BYTES, MOST_LINES};
use decision::question::Stake;
use hook_io::{CallStart, Messages};
use ledger::{State, Touch};
use lines::{Manner, Writer};
use pathnorm::FileKey;
use recorder::{FileRecord, LineView, Recorder, Rewrite};
use terms::{Actor, ChatId};

use super::claim::OpenChange;
use super::dialog::PeerChange;
use super::intent::Intent;
use crate::failure::or_report;
use crate::request::Request;

/// The call waits while lines are weighed, so that is done for at most this many of its files.
const MOST_FILES_WEIGHED: usize = 16;

/// The facts for [`decision::edit::judge`].
pub struct Contested {
    /// The latest changed first.
    pub files: Vec<ContestedFile>,
    /// The same files, in the same order.
    keys: Vec<FileKey>,
}

impl Contested {
    pub fn changes_that_raise_the_question(
        &self,
        open_changes: Vec<OpenChange>,
    ) -> Vec<PeerChange> {
        let files = self.keys.iter().zip(&self.files);
        let asked: BTreeSet<&FileKey> =
            files.filter(|(_, file)| file.excuse().is_none()).map(|(key, _)| key).collect();
        open_changes
            .into_iter()
            .map(|open| open.change)
            .filter(|change| asked.contains(&change.file))
            .collect()
    }
}

/// As a rule one file is contested, and each peer has uncommitted lines in it. If so, no peer has
/// finished, and this record is all that the question needs.
pub fn record_of_unfinished_file(
    request: &Request,
    open_changes: &[OpenChange],
) -> Result<Option<FileRecord>> {
    let Some(file) = open_changes.first().map(|open| &open.change.file) else { return Ok(None) };
    let is_settled_on_disk = |state: &State| {
        open_changes
            .iter()
            .all(|open| open.change.file == *file && !open.change.is_being_written(state))
    };
    if file.checkout().is_none() || !request.ledger().read(is_settled_on_disk)? {
        return Ok(None);
    }
    let record = recorder::with_record(&request.recorder(), file)?;
    let Some(view) = &record.lines else { return Ok(None) };
    let authors = view.authors_between(&view.head, &view.now);
    let has_lines =
        |open: &OpenChange| authors.iter().flatten().any(|it| it.actor.chat == open.change.chat);
    Ok(if open_changes.iter().all(has_lines) { Some(record) } else { None })
}

/// `open_changes` are in order, the latest first. `record` is that of their one file, if it has been
/// read already.
pub fn weigh(
    request: &Request,
    call: &CallStart,
    intent: &Intent,
    open_changes: &[OpenChange],
    mut record: Option<FileRecord>,
    messages: &mut Messages,
) -> Result<Contested> {
    let mut contested = Contested { files: Vec::new(), keys: Vec::new() };
    let mut index_of: BTreeMap<&FileKey, usize> = BTreeMap::new();
    let mut is_being_written = BTreeSet::new();
    request.ledger().read(|state| {
        for OpenChange { change, concern } in open_changes {
            let index = *index_of.entry(&change.file).or_insert(contested.files.len());
            if index == contested.files.len() {
                let name = request.viewpoint.shown(&change.file);
                let file = ContestedFile {
                    name,
                    concern: *concern,
                    peers: Vec::new(),
                    stake: None,
                    is_tracked: false,
                };
                contested.files.push(file);
                contested.keys.push(change.file.clone());
            }
            let file = &mut contested.files[index];
            file.concern = file.concern.max(*concern);
            file.peers.push(change.peer(state, &request.viewpoint));
            if change.is_being_written(state) {
                is_being_written.insert(&change.file);
            }
        }
    })?;

    let recorder = request.recorder();
    let file_count = contested.files.len();
    for (key, file) in contested.keys.iter().zip(&mut contested.files) {
        // A stake is shown only in a question about one file, but may also spare a question.
        let is_of_use = file_count == 1
            || (file.concern != Concern::Always && file_count <= MOST_FILES_WEIGHED);
        // The lines of a peer's call that is still under way are not known yet.
        if is_of_use && !is_being_written.contains(key) && key.checkout().is_some() {
            let peers: BTreeSet<&ChatId> = file.peers.iter().map(|peer| &peer.id).collect();
            let stake = stake_in(&recorder, key, record.take(), &peers, &call.actor, intent);
            file.stake = or_report(stake, request, messages).flatten();
        }
    }
    let mut files = contested.keys.iter().zip(&mut contested.files);
    if let Some((key, first_asked)) = files.find(|(_, file)| file.excuse().is_none())
        && let Some(root) = key.checkout()
    {
        let is_tracked = recorder.git(&root).tracks(key.path()).map_err(Into::into);
        first_asked.is_tracked = or_report(is_tracked, request, messages).unwrap_or(false);
    }
    Ok(contested)
}

/// What the call of `caller` would do to the lines of `peers` in `file`, if those lines are known.
fn stake_in(
    recorder: &Recorder,
    file: &FileKey,
    record: Option<FileRecord>,
    peers: &BTreeSet<&ChatId>,
    caller: &Actor,
    intent: &Intent,
) -> Result<Option<Stake>> {
    let mut record = match record {
        Some(record) => record,
        None => recorder::with_record(recorder, file)?,
    };
    let Some((latest, _)) = record.journal.latest_version() else { return Ok(None) };
    let has_every_peer =
        peers.iter().all(|peer| record.all_authors().iter().any(|it| it.actor.chat == **peer));
    if record.lines.is_none() || !has_every_peer {
        return Ok(None);
    }
    let proposed = proposed_content(&record, latest, intent)?;
    let planned = &intent.targets[file];
    let mut merge = None;
    if let (Some(written), Touch::Replace) = (&proposed, &planned.touch) {
        let rewrite = Rewrite {
            writer: caller,
            replaced: latest,
            written,
            is_spelled_out: planned.is_spelled_out,
            is_approved: false,
        };
        merge = recorder::merge_for(recorder, &record, &rewrite)?;
    }

    let Some(view) = &record.lines else { return Ok(None) };
    let mut stake = Stake::default();
    let mut peers_changes = view.history.changes(&view.head, &view.now);
    peers_changes.retain(|change| is_by(view, change.author, peers));
    for change in &peers_changes {
        // A deletion is shown as the line that now stands in its place.
        let first = change.added.start + 1;
        stake.lines.push(first..=change.added.end.max(first));
    }
    stake.hunks = hunks_of(&peers_changes, &view.head, &view.now);
    if stake.lines.is_empty() {
        let undone = chats_undone(recorder, &record, caller, intent)?;
        stake.undoes_finished_work = undone.iter().any(|chat| peers.contains(chat));
    }

    let Some(view) = &mut record.lines else { return Ok(None) };
    // The record is only in memory, so the call's effect can be tried out on it.
    if let Some(proposed) = proposed {
        let step = view.first_step_from(latest + 1);
        let manner =
            if planned.touch == Touch::Change { Manner::TargetedEdit } else { Manner::MayBeStale };
        let mut changes = view.history.push_and_compare(&proposed, manner);
        stake.removed = Some(lines_lost(view, step, peers));
        if stake.is_harmed() {
            // There is room for only a few, so those that hit the peers' lines are picked out.
            let hits = |change: &lines::Change| {
                peers_changes.iter().any(|peers| overlap(&peers.added, &change.removed))
            };
            if changes.iter().any(hits) {
                changes.retain(hits);
            }
            stake.hunks = hunks_of(&changes, &view.now, &proposed);
        }
        if let Some(merge) = merge {
            view.history.push(&merge.content, Writer::Rearranges(lines::Author::NOBODY));
            stake.can_keep_both = lines_lost(view, step, peers) == 0;
        }
    }
    Ok(Some(stake))
}

/// The chats whose changes the call would undo, by writing the whole file from an old view of it.
pub fn chats_undone(
    recorder: &Recorder,
    record: &FileRecord,
    caller: &Actor,
    intent: &Intent,
) -> Result<BTreeSet<ChatId>> {
    let planned = &intent.targets[&record.file];
    if planned.touch == Touch::Replace
        && let Some((latest, _)) = record.journal.latest_version()
        && let Some(written) = proposed_content(record, latest, intent)?
    {
        let rewrite = Rewrite {
            writer: caller,
            replaced: latest,
            written: &written,
            is_spelled_out: planned.is_spelled_out,
            is_approved: false,
        };
        let authors = recorder::authors_undone_by(recorder, record, &rewrite)?;
        return Ok(authors.into_iter().map(|author| author.actor.chat).collect());
    }
    Ok(BTreeSet::new())
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// The lines of `changes`, which lead from `older` to `newer`. Changes that touch make one hunk.
fn hunks_of(changes: &[lines::Change], older: &[u8], newer: &[u8]) -> Vec<Hunk> {
    let (mut older, mut newer) = (lines::split(older).enumerate(), lines::split(newer).enumerate());
    let mut hunks = Vec::new();
    for run in changes.chunk_by(|one, next| {
        one.removed.end == next.removed.start && one.added.end == next.added.start
    }) {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let (going, coming) =
            (first.removed.start..last.removed.end, first.added.start..last.added.end);
        let (removed, added) = (first_lines(&mut older, &going), first_lines(&mut newer, &coming));
        hunks.push(Hunk {
            unlisted_lines: going.len() + coming.len() - removed.len() - added.len(),
            lines_before_removed: going.start,
            removed,
            lines_before_added: coming.start,
            added,
        });
    }
    hunks
}

/// As many lines of `range` as a question can show. `lines` are numbered, and have not passed it.
fn first_lines<'a>(
    lines: impl Iterator<Item = (usize, &'a [u8])>,
    range: &Range<usize>,
) -> Vec<String> {
    let shown =
        lines.skip_while(|(number, _)| *number < range.start).take(range.len().min(MOST_LINES));
    let start_of = |line: &[u8]| {
        let start = String::from_utf8_lossy(&line[..line.len().min(MOST_LINE_BYTES)]);
        start.trim_end_matches(['\r', '\n']).to_owned()
    };
    shown.map(|(_, line)| start_of(line)).collect()
}

/// The file after the call, in line form, if that can be told beforehand.
fn proposed_content(
    record: &FileRecord,
    latest: usize,
    intent: &Intent,
) -> Result<Option<Vec<u8>>> {
    let planned = &intent.targets[&record.file];
    if intent.deletes(&record.file) {
        return Ok(Some(Vec::new()));
    }
    // Whatever is appended, the lines that are there stay.
    if planned.touch == Touch::Append {
        return Ok(record.lines.as_ref().map(|view| view.now.clone()));
    }
    let Some(statement) = &planned.statement else { return Ok(None) };
    if let Some(view) = &record.lines
        && !record.conversion.converts_versions()
    {
        return Ok(recorder::apply_statement(statement, &view.now));
    }
    let on_disk = record.journal.content(latest)?.unwrap_or_default();
    let Some(edited) = recorder::apply_statement(statement, &on_disk) else { return Ok(None) };
    Ok(Some(record.conversion.of_version(&edited)?.into_owned()))
}

fn lines_lost(view: &LineView, since_step: usize, peers: &BTreeSet<&ChatId>) -> usize {
    view.history.lines_touched(since_step, |author| is_by(view, author, peers), |_| false)
}

fn is_by(view: &LineView, author: lines::Author, peers: &BTreeSet<&ChatId>) -> bool {
    view.author(author).is_some_and(|author| peers.contains(&author.actor.chat))
}
