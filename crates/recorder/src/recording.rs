//! The ways into [`update_file`] that need nothing more than a report of any loss.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use ledger::{Call, Entry, Maker};
use pathnorm::FileKey;

use crate::batch::Batch;
use crate::files::Snapshot;
use crate::record::FileRecord;
use crate::recorder::Recorder;
use crate::reporting::{first_version_to_report, record_and_report};
use crate::update::{Hints, Occasion, Updated, update_file};
use crate::{change_note, notices, removed_checkouts};

/// Records files as they were just before `call` ran. Whatever somebody else had changed by then
/// does not become the call's, and whatever the call destroys can be brought back.
pub fn record_start(recorder: &Recorder, call: &Call, snapshots: Vec<Snapshot>) -> Result<()> {
    let with_hints = |snapshot: Snapshot| {
        (snapshot.file.clone(), Hints { snapshot: Some(snapshot), ..Hints::default() })
    };
    record_files(
        recorder,
        snapshots.into_iter().map(with_hints).collect(),
        Occasion::CallStart(call),
    )
}

/// Records `files` as they are on disk now.
pub fn catch_up(recorder: &Recorder, files: &[FileKey], occasion: Occasion) -> Result<()> {
    removed_checkouts::rescue_work(recorder)?;
    let files = files.iter().map(|file| (file.clone(), Hints::default()));
    record_files(recorder, files.collect(), occasion)
}

/// Records that the guard itself has just changed `files`, on behalf of `maker`.
pub fn record_own_change(recorder: &Recorder, files: &[FileKey], maker: &Maker) -> Result<()> {
    catch_up(recorder, files, Occasion::OwnChange(maker))
}

/// Records that the last commit, which changed `files`, has just been taken back. What it held would
/// otherwise count as safely committed, and could never be restored.
pub fn record_commit_taken_back(recorder: &Recorder, files: &[FileKey]) -> Result<()> {
    catch_up(recorder, files, Occasion::Routine)?;
    let copies = recorder.ledger().copies();
    for file in files {
        let _lock = copies.lock(file)?;
        let mut journal = copies.journal(file)?;
        let is_commit = |index: &usize| matches!(journal.entry(*index), Entry::Committed(_));
        let commits: Vec<usize> = (0..journal.len()).filter(is_commit).collect();
        if let [.., before, taken_back, after] = commits[..]
            && journal.entry(before) == journal.entry(after)
        {
            journal.remove(after);
            journal.remove(taken_back);
            copies.save(&mut journal, recorder.now)?;
        }
    }
    Ok(())
}

/// Shows `visit` the current record of each of `files`, one at a time, so that memory does not grow
/// with their number. Files that lie in no checkout have no record, and are left out.
pub fn with_records(
    recorder: &Recorder,
    files: &[FileKey],
    visit: impl FnMut(FileRecord) -> Result<()>,
) -> Result<()> {
    with_records_sparing_lines(recorder, files, |_| false, visit)
}

/// Like [`with_records`], and faster for the files that `may_spare` picks. If such a file
/// [has a sole author](crate::sole_author()), its record has no lines.
pub fn with_records_sparing_lines(
    recorder: &Recorder,
    files: &[FileKey],
    may_spare: impl Fn(&FileKey) -> bool,
    mut visit: impl FnMut(FileRecord) -> Result<()>,
) -> Result<()> {
    for mut batch in Batch::for_each_checkout(recorder, files) {
        change_note::follow_all(recorder, &batch.git);
        for file in batch.files.clone() {
            let updated = update_file(&mut batch, &file, Occasion::Needed, Hints::default())?;
            if let Some(failure) = updated.failure {
                return Err(failure);
            }
            let since = first_version_to_report(recorder, &updated)?;
            let Updated { journal, summary, .. } = updated;
            let spares = since.is_none() && may_spare(&file);
            let record =
                FileRecord::read_sparing_lines(&mut batch, &file, journal, &summary, spares)?;
            if let Some(since) = since {
                // In a sandboxed shell this fails, and the chat's own process reports the loss.
                notices::report_losses(recorder, &record, since).ok();
            }
            visit(record)?;
        }
    }
    Ok(())
}

/// The current record of `file`, which must lie in a checkout.
pub fn with_record(recorder: &Recorder, file: &FileKey) -> Result<FileRecord> {
    let mut found = None;
    with_records(recorder, std::slice::from_ref(file), |record| {
        found = Some(record);
        Ok(())
    })?;
    found.with_context(|| format!("{:?} is in no git checkout", file.path()))
}

/// A failure with one file does not keep the others from being recorded. The first is returned.
pub(crate) fn record_files(
    recorder: &Recorder,
    mut files: BTreeMap<FileKey, Hints>,
    occasion: Occasion,
) -> Result<()> {
    let mut outcome = Ok(());
    for mut batch in Batch::for_each_checkout(recorder, files.keys()) {
        // A command that records its own changes settles its note itself.
        if !matches!(occasion, Occasion::OwnChange(_)) {
            change_note::follow_all(recorder, &batch.git);
        }
        for file in batch.files.clone() {
            let hints = files.remove(&file).unwrap_or_default();
            outcome = outcome.and(record_and_report(&mut batch, &file, occasion, hints));
        }
    }
    outcome
}
