//! Reads single versions of a file, and says whether an earlier one can still be put back.

use anyhow::{Result, bail};
use checkout::{Blob, BlobReader, Mode, Stored};
use ledger::{Entry, Kind};
use recorder::FileRecord;

/// A version exactly as it was on disk.
pub struct Exact {
    pub kind: Kind,
    /// Empty if the file was absent.
    pub bytes: Vec<u8>,
}

impl Exact {
    pub const ABSENT: Exact = Exact { kind: Kind::Absent, bytes: Vec::new() };
}

/// The version at `index` in the journal, if its content was saved.
pub fn exact(record: &FileRecord, index: usize) -> Result<Option<Exact>> {
    let Some(version) = record.version(index) else { return Ok(None) };
    if version.kind == Kind::Absent {
        return Ok(Some(Exact::ABSENT));
    }
    Ok(record.journal.content(index)?.map(|bytes| Exact { kind: version.kind, bytes }))
}

/// The version that is on disk, if its content was saved.
pub fn latest(record: &FileRecord) -> Result<Option<Exact>> {
    match record.journal.latest_version() {
        Some((index, _)) => exact(record, index),
        None => Ok(None),
    }
}

/// Whether the file on disk has the very bytes of HEAD's blob.
pub fn is_exactly_as_committed(record: &FileRecord) -> bool {
    let journal = &record.journal;
    let head = journal.entries().rfind(|(_, entry)| matches!(entry, Entry::Committed(_)));
    let (Some((head, _)), Some((latest, _))) = (head, journal.latest_version()) else {
        return false;
    };
    journal.digest(latest).is_some() && journal.digest(latest) == journal.digest(head)
}

/// The version at `index` in line form, if it has lines. An absent file is empty.
pub fn text(record: &FileRecord, index: usize) -> Result<Option<Vec<u8>>> {
    if !record.has_lines(index) {
        return Ok(None);
    }
    match exact(record, index)? {
        Some(Exact { kind: Kind::Absent, .. }) => Ok(Some(Vec::new())),
        Some(version) => Ok(Some(record.conversion.of_version(&version.bytes)?.into_owned())),
        None => Ok(None),
    }
}

/// The content of a blob that git has just named.
pub fn read_blob(blobs: &mut BlobReader, stored: &Stored) -> Result<Vec<u8>> {
    match blobs.read(&stored.id)? {
        Blob::Bytes(bytes) => Ok(bytes),
        Blob::Absent | Blob::TooLarge => bail!("git's blob {} cannot be read", stored.id),
    }
}

/// Whether the version at `index` lacks something that has been committed since. To put it back
/// would then undo that commit on disk.
///
/// A commit does not always outdate a version: it may have taken only lines that the version has.
pub fn is_behind_head(record: &FileRecord, index: usize) -> Result<bool> {
    let is_commit = |at: &usize| matches!(record.journal.entry(*at), Entry::Committed(_));
    let Some(new_head) = (index..record.journal.len()).rfind(is_commit) else { return Ok(false) };
    let Some(old_head) = (0..index).rfind(is_commit) else { return Ok(false) };
    let (old_entry, new_entry) = (record.journal.entry(old_head), record.journal.entry(new_head));
    if old_entry == new_entry {
        return Ok(false);
    }

    let version_exists = record.version(index).is_some_and(|version| version.kind != Kind::Absent);
    if version_exists != (*new_entry != Entry::Committed(None)) {
        return Ok(true);
    }
    let (Some(view), Some(version)) = (&record.lines, text(record, index)?) else {
        let digest = record.journal.digest(index);
        return Ok(digest.is_none() || digest != record.journal.digest(new_head));
    };
    let old_text = match record.journal.content(old_head)? {
        Some(blob) => record.conversion.of_blob(&blob)?.into_owned(),
        None => Vec::new(),
    };
    Ok(!lies_between(&old_text, &view.head, &version))
}

/// Whether `middle` is `start` with some of the changes that lead to `end`, and with no others.
pub fn lies_between(start: &[u8], middle: &[u8], end: &[u8]) -> bool {
    lines::distance(start, middle) + lines::distance(middle, end) == lines::distance(start, end)
}

/// A blob of the file in line form, if it has lines.
pub fn text_of_blob(
    record: &FileRecord,
    blobs: &mut BlobReader,
    stored: &Stored,
) -> Result<Option<Vec<u8>>> {
    let Blob::Bytes(blob) = blobs.read(&stored.id)? else { return Ok(None) };
    let content = record.conversion.of_blob(&blob)?;
    if lines::is_text(&content) { Ok(Some(content.into_owned())) } else { Ok(None) }
}

/// `kind` with its executable bits as `mode` has them. Whoever may read the file may then run it.
pub fn with_mode(kind: Kind, mode: Mode) -> Kind {
    match (kind, mode) {
        (Kind::File(bits), Mode::Executable) if !kind.is_executable() => {
            Kind::File(bits | 0o100 | (bits & 0o044) >> 2)
        }
        (Kind::File(bits), Mode::File) if kind.is_executable() => Kind::File(bits & !0o111),
        _ => kind,
    }
}
