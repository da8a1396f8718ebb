//! What a patch will make of a file, and what it did make of it if its end is never reported.
//!
//! A host may say nothing of a patch that failed, though that may have written its first files. So the
//! digest of each file's result is noted at the start. Later only that very content is the patch's,
//! and not a line that the person has typed in the meantime.

use std::collections::BTreeMap;

use anyhow::Result;
use ledger::{Call, Kind, Stamp, Target, Touch};
use pathnorm::FileKey;
use terms::Statement;

use crate::files::{self, MAX_SAVED_BYTES, Snapshot};
use crate::recorder::Recorder;
use crate::substitution::apply_statement;

/// What a patch will do to one file.
pub enum Forecast {
    /// It will leave the content that has this digest.
    Writes(String),
    /// It will fail.
    DoesNotFit,
    /// The file is too large to tell.
    Unknown,
}

/// What will come of applying `statement` to `file` as it is now.
pub fn forecast(statement: &Statement, file: &FileKey) -> Forecast {
    if let Statement::WholeFile(text) = statement {
        return Forecast::Writes(ledger::digest(text.as_bytes()));
    }
    let snapshot = Snapshot::take(file, MAX_SAVED_BYTES);
    if snapshot.kind == Kind::Absent {
        return Forecast::DoesNotFit;
    }
    let Some(content) = snapshot.content else { return Forecast::Unknown };
    match apply_statement(statement, &content) {
        Some(result) => Forecast::Writes(ledger::digest(&result)),
        None => Forecast::DoesNotFit,
    }
}

/// Whether `call` is a patch that cannot have left `file` with the stamp `now`: it does not fit, or
/// it would have deleted the file.
pub(crate) fn is_ruled_out(call: &Call, file: &FileKey, now: Stamp) -> bool {
    match call.target(file).map(|target| &target.touch) {
        Some(Touch::Name) => call.is_patch,
        Some(Touch::Delete) => call.is_patch && now != Stamp::ABSENT,
        _ => false,
    }
}

/// The files that the unreported patch `call` has written, each with the content that it left.
pub(crate) fn written_by(recorder: &Recorder, call: &Call) -> Result<BTreeMap<FileKey, Statement>> {
    let mut written = BTreeMap::new();
    for target in &call.targets {
        if let Some(content) = foreseen_content(recorder, call, target)?
            && let Ok(text) = String::from_utf8(content)
        {
            written.insert(target.file.clone(), Statement::WholeFile(text));
        }
    }
    Ok(written)
}

/// The content that was foreseen for `target`, if the file has it, or has had it during `call`.
fn foreseen_content(recorder: &Recorder, call: &Call, target: &Target) -> Result<Option<Vec<u8>>> {
    let Some(digest) = &target.foreseen else { return Ok(None) };
    if files::stamp(target.file.path()) == target.stamp {
        return Ok(None);
    }
    let on_disk = Snapshot::take(&target.file, MAX_SAVED_BYTES).content;
    if on_disk.as_ref().is_some_and(|content| ledger::digest(content) == *digest) {
        return Ok(on_disk);
    }
    let journal = recorder.ledger().copies().journal(&target.file)?;
    for (index, version) in journal.versions() {
        if version.edits_under_way.contains(&call.id) && journal.digest(index) == Some(digest) {
            return Ok(journal.content(index)?);
        }
    }
    Ok(None)
}
