//! Recognises a file whose going loses nothing, since another file has the same content.
//!
//! That is so for a backup, such as the `app.js.bak` that `sed -i.bak` leaves, and for a draft that
//! is moved over the file that it is a draft of.

use anyhow::Result;
use decision::audience::may_be_backup_of;
use ledger::Touch;
use pathnorm::FileKey;

use crate::files::{MAX_SAVED_BYTES, Snapshot};
use crate::record::FileRecord;
use crate::recorder::Recorder;

/// Whether the version that the one at `index` replaced is saved as a version of its original too.
pub(crate) fn was_only_a_backup(
    recorder: &Recorder,
    record: &FileRecord,
    index: usize,
) -> Result<bool> {
    let digest = digest_replaced_by(record, index);
    let (Some(digest), Some(root)) = (digest, record.file.checkout()) else { return Ok(false) };

    let may_be_original = |file: &&FileKey| {
        file.path().parent() == record.file.path().parent()
            && may_be_backup_of(record.file.name(), file.name())
    };
    let originals: Vec<FileKey> = recorder.ledger().read(|state| {
        let recorded = state.summaries_in(&root).map(|(file, _)| file);
        recorded.filter(may_be_original).cloned().collect()
    })?;
    for original in originals {
        let journal = recorder.ledger().copies().journal(&original)?;
        if journal.versions().any(|(version, _)| journal.digest(version) == Some(digest)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the call that made the version at `index` put what that replaced into another file.
pub(crate) fn was_moved_over_another(
    recorder: &Recorder,
    record: &FileRecord,
    index: usize,
) -> Result<bool> {
    let maker = record.version(index).and_then(|version| version.maker.as_ref());
    let call = recorder.ledger().read(|state| state.calls.get(&maker?.call).cloned())?;
    let (Some(call), Some(digest)) = (call, digest_replaced_by(record, index)) else {
        return Ok(false);
    };
    let mut replaced = call.targets.iter().filter(|target| target.touch == Touch::Replace);
    Ok(replaced.any(|target| {
        let content = Snapshot::take(&target.file, MAX_SAVED_BYTES).content;
        content.is_some_and(|content| ledger::digest(&content) == digest)
    }))
}

fn digest_replaced_by(record: &FileRecord, index: usize) -> Option<&str> {
    record.journal.digest(record.journal.version_before(index)?.0)
}
