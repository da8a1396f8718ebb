//! Recognises a backup, such as the `app.js.bak` that `sed -i.bak` leaves.
//!
//! A backup holds the person's lines if its original did. Deleting it still loses nothing.

use anyhow::Result;
use decision::audience::may_be_backup_of;
use pathnorm::FileKey;

use crate::record::FileRecord;
use crate::recorder::Recorder;

/// Whether the version that the one at `index` replaced is saved as a version of its original too.
pub(crate) fn was_only_a_backup(
    recorder: &Recorder,
    record: &FileRecord,
    index: usize,
) -> Result<bool> {
    let replaced = record.journal.version_before(index);
    let digest = replaced.and_then(|(replaced, _)| record.journal.digest(replaced));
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
