//! Finds every changed file in a checkout, with one `git status`, and records it.
//!
//! A survey does not ask who changed anything. Each update works that out from the calls under way,
//! in the same way as for a file that a call names. So the same survey serves at a prompt, at the
//! start and the end of a script, and before a git command is judged.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use checkout::Dirty;
use decision::author::{MOST_FILES_FROM_COMMANDS, TooManyFiles};
use ledger::{Call, KEPT_FOR, Record, Settings, Stamp, Summary};
use pathnorm::FileKey;

use crate::attribution::may_have_changed;
use crate::files::{self, MAX_SAVED_BYTES};
use crate::notices;
use crate::recorder::{Recorder, is_under_way};
use crate::recording::{catch_up, record_files, with_records};
use crate::removed_checkouts::{self, is_checkout};
use crate::update::{Hints, Occasion};

/// The limits on saving uncommitted files that no chat has changed.
const MOST_FILES_OF_THE_PERSON: usize = 1000;
const MOST_BYTES_OF_THE_PERSON: u64 = 64 << 20;

/// A file that has a journal.
struct Recorded {
    summary: Summary,
    /// Its stamp just before `git status` ran.
    stamp: Stamp,
}

/// Records every file in the checkout at `root` that has changed since it was last recorded.
pub fn survey(recorder: &Recorder, root: &FileKey, occasion: Occasion) -> Result<()> {
    removed_checkouts::rescue_work(recorder)?;
    // A command may have removed the checkout, or have failed to create it.
    if !is_checkout(root) {
        return Ok(());
    }
    let settings = recorder.ledger().settings()?;
    let git = recorder.git(root);
    let recorded = recorded_files(recorder, root)?;
    let mut dirty = dirty_files(recorder, root, occasion)?;
    // Past a limit, tracked files are the ones to keep.
    dirty.sort_by_key(|file| file.untracked);

    let calls = calls_under_way(recorder, root)?;
    let found = Found::sort(recorder, &settings, &calls, &recorded, &dirty);
    let ending = match occasion {
        Occasion::CommandsEnded(calls) => calls,
        _ => &[],
    };

    let mut to_record = BTreeMap::new();
    let head_stamp = git.head_stamp();
    for (file, Recorded { summary, stamp }) in &recorded {
        let is_dirty = found.recorded_and_dirty.contains(file);
        // A file that `git status` does not list is clean, or else git has begun to ignore it.
        let may_have_news =
            summary.has_copies || summary.is_committed || summary.head.stamp != head_stamp;
        let is_newly_unlisted = !is_dirty && !summary.is_clean && may_have_news;
        // If this command's version was recorded while it ran, its losses have yet to be reported.
        let is_unreported = ending
            .iter()
            .any(|call| summary.call.as_ref() == Some(&call.id) && call.target(file).is_none());
        let has_changed = files::stamp(file.path()) != summary.stamp;
        if (has_changed || is_newly_unlisted || is_unreported) && file.is_in_checkout(root) {
            let clean_at = if is_dirty { None } else { Some(*stamp) };
            to_record.insert(file.clone(), Hints { clean_at, is_dirty, ..Hints::default() });
        }
    }
    let is_too_many = found.new_from_commands.len() > MOST_FILES_FROM_COMMANDS;
    let new_from_commands = if is_too_many { &[] } else { found.new_from_commands.as_slice() };
    for file in new_from_commands.iter().chain(&found.new_of_the_person) {
        to_record.insert(file.clone(), Hints { is_dirty: true, ..Hints::default() });
    }
    to_record.retain(|file, _| is_for_a_survey(recorder, &settings, &calls, file));
    record_files(recorder, to_record, occasion)?;
    report_stash_conflicts(recorder, root, ending, &dirty)?;
    release_old_claims(recorder, root)?;
    if is_too_many && !ending.is_empty() {
        bail!(TooManyFiles);
    }
    Ok(())
}

/// Records what has changed in the checkout at `root` before a script that has just begun, so that
/// the script does not get the credit.
///
/// In a large checkout a survey would take longer than most scripts do to write, and would compete
/// with them for the processor. So there only the files that have a record are looked at.
pub fn survey_before_script(recorder: &Recorder, root: &FileKey) -> Result<()> {
    if !recorder.git(root).is_large() {
        return survey(recorder, root, Occasion::Routine);
    }
    let settings = recorder.ledger().settings()?;
    let calls = calls_under_way(recorder, root)?;
    let mut changed = Vec::new();
    for (file, Recorded { summary, stamp }) in recorded_files(recorder, root)? {
        if stamp != summary.stamp
            && file.is_in_checkout(root)
            && is_for_a_survey(recorder, &settings, &calls, &file)
        {
            changed.push(file);
        }
    }
    catch_up(recorder, &changed, Occasion::Routine)
}

fn dirty_files(recorder: &Recorder, root: &FileKey, occasion: Occasion) -> Result<Vec<Dirty>> {
    let git = recorder.git(root);
    // Sharing a run may mean waiting for another to end, which a call that is being judged must not.
    let is_in_background = matches!(occasion, Occasion::CommandsEnded(_) | Occasion::PersonIsBack);
    if !is_in_background || !git.is_large() {
        return Ok(git.survey()?.dirty);
    }
    let output =
        recorder.ledger().ask_for_status(root).output(recorder.now, || git.run_survey())?;
    Ok(git.read_survey(&output)?.dirty)
}

fn calls_under_way(recorder: &Recorder, root: &FileKey) -> Result<Vec<Call>> {
    let is_here = |call: &&Call| {
        call.scopes.iter().any(|scope| scope.root == *root)
            || call.written_files().any(|file| root.holds(file))
    };
    Ok(recorder.ledger().read(|state| {
        let calls = state.calls.values().filter(is_here);
        calls.filter(|call| is_under_way(state, call, recorder.now)).cloned().collect()
    })?)
}

fn is_for_a_survey(
    recorder: &Recorder,
    settings: &Settings,
    calls: &[Call],
    file: &FileKey,
) -> bool {
    // A call that is writing a file will record it. Reading it now might catch it half written.
    let is_being_written = calls.iter().any(|call| call.writes(file) && !call.background);
    !is_being_written && !recorder.store.ignores(settings, file)
}

/// A conflict with no merge or rebase in progress comes from the stash, by a pop or an autostash.
fn report_stash_conflicts(
    recorder: &Recorder,
    root: &FileKey,
    ending: &[Call],
    dirty: &[Dirty],
) -> Result<()> {
    let unmerged = dirty.iter().filter(|file| file.unmerged);
    let unmerged: Vec<FileKey> = unmerged.map(|file| FileKey::of_entry(&file.path)).collect();
    if ending.is_empty() || unmerged.is_empty() {
        return Ok(());
    }
    let git = recorder.git(root);
    if git.unfinished()?.is_some() || git.stashes()?.is_empty() {
        return Ok(());
    }
    with_records(recorder, &unmerged, |record| {
        ending.iter().try_for_each(|call| notices::report_stash_conflict(recorder, &record, call))
    })
}

fn recorded_files(recorder: &Recorder, root: &FileKey) -> Result<BTreeMap<FileKey, Recorded>> {
    let summaries: Vec<(FileKey, Summary)> = recorder.ledger().read(|state| {
        state.summaries_in(root).map(|(file, summary)| (file.clone(), summary.clone())).collect()
    })?;
    let mut recorded = BTreeMap::new();
    for (file, summary) in summaries {
        let stamp = files::stamp(file.path());
        recorded.insert(file, Recorded { summary, stamp });
    }
    Ok(recorded)
}

/// The files that `git status` lists, sorted by what is to be done with them.
#[derive(Default)]
struct Found {
    recorded_and_dirty: BTreeSet<FileKey>,
    /// Not recorded yet, and changed while a command ran.
    new_from_commands: Vec<FileKey>,
    /// Not recorded yet, changed before that, and within the limits.
    new_of_the_person: Vec<FileKey>,
}

impl Found {
    fn sort(
        recorder: &Recorder,
        settings: &Settings,
        calls: &[Call],
        recorded: &BTreeMap<FileKey, Recorded>,
        dirty: &[Dirty],
    ) -> Found {
        let mut found = Found::default();
        let mut files_of_the_person = 0;
        let mut bytes_of_the_person = 0;
        // A submodule, or a repository within this one, is listed as a folder.
        for path in
            dirty.iter().map(|file| &file.path).filter(|path| path.is_symlink() || !path.is_dir())
        {
            let file = FileKey::of_entry(path);
            if recorder.store.ignores(settings, &file) {
                continue;
            }
            let summary = recorded.get(&file).map(|known| &known.summary);
            let changed = files::changed_at(path);
            let may_be_by = |call: &Call| may_have_changed(call, &file, changed);
            if summary.is_none() && calls.iter().any(may_be_by) {
                found.new_from_commands.push(file);
                continue;
            }
            // Files that are saved already count too. Otherwise each survey would save as many again.
            if summary.is_none_or(|summary| summary.call.is_none()) {
                let bytes = files::size(path);
                files_of_the_person += 1;
                bytes_of_the_person += if bytes <= MAX_SAVED_BYTES as u64 { bytes } else { 0 };
            }
            if summary.is_some() {
                found.recorded_and_dirty.insert(file);
            } else if files_of_the_person <= MOST_FILES_OF_THE_PERSON
                && bytes_of_the_person <= MOST_BYTES_OF_THE_PERSON
            {
                found.new_of_the_person.push(file);
            }
        }
        found
    }
}

/// A chat that stays open for weeks would otherwise hold every file that it ever changed.
fn release_old_claims(recorder: &Recorder, root: &FileKey) -> Result<()> {
    let mut releases = Vec::new();
    recorder.ledger().read(|state| {
        for chat in state.chats_not_ended() {
            for (file, claim) in chat.claims_in(root) {
                let is_clean = state.summaries.get(file).is_some_and(|summary| summary.is_clean);
                if is_clean && recorder.now.since(claim.at) > KEPT_FOR {
                    releases.push(Record::Release(chat.chat.id.clone(), file.clone()));
                }
            }
        }
    })?;
    if !releases.is_empty() {
        recorder.ledger().append(releases)?;
    }
    Ok(())
}
