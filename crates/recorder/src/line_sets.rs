//! The lines of a change that only git held, and who wrote them.
//!
//! The change may never have been on disk while the guard looked, so the file's line authors do not
//! cover it. Lines are compared by their text alone, without their indentation.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use checkout::Blob;
use ledger::{Entry, Kind};
use terms::Actor;

use crate::record::FileRecord;

/// The different lines of one version of a file.
pub(crate) type Lines = HashSet<Vec<u8>>;

/// The lines that the blob `after` has and the blob `before` lacks.
pub(crate) fn lines_added(record: &FileRecord, before: &Blob, after: &Blob) -> Result<Lines> {
    Ok(&lines_of_blob(record, after)? - &lines_of_blob(record, before)?)
}

/// A blob that is absent or too large has none.
pub(crate) fn lines_of_blob(record: &FileRecord, blob: &Blob) -> Result<Lines> {
    match blob {
        Blob::Bytes(bytes) => Ok(lines_of(&record.conversion.of_blob(bytes)?)),
        Blob::Absent | Blob::TooLarge => Ok(Lines::new()),
    }
}

/// The lines of the entry at `index`. `None` if it was not saved.
pub(crate) fn lines_at(record: &FileRecord, index: usize) -> Result<Option<Lines>> {
    Ok(match (record.journal.entry(index), record.journal.content(index)?) {
        (Entry::Version(version), _) if version.kind == Kind::Absent => Some(Lines::new()),
        (Entry::Version(_), Some(bytes)) => Some(lines_of(&record.conversion.of_version(&bytes)?)),
        (_, Some(bytes)) => Some(lines_of(&record.conversion.of_blob(&bytes)?)),
        (_, None) => None,
    })
}

fn lines_of(content: &[u8]) -> Lines {
    let trimmed = content.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    trimmed.filter(|line| !line.is_empty()).map(<[u8]>::to_vec).collect()
}

/// Who first had some lines in a file.
pub(crate) struct Writers {
    /// `None` is the person. Lines that came from a commit have no writer.
    pub known: BTreeSet<Option<Actor>>,
    /// Some of the lines are in no saved version.
    pub has_unseen_lines: bool,
    /// Some came from a commit.
    pub has_lines_from_git: bool,
}

impl Writers {
    /// Whether there are lines, and each has a known writer.
    pub fn are_all_known(&self) -> bool {
        !self.known.is_empty() && !self.has_unseen_lines && !self.has_lines_from_git
    }
}

pub(crate) fn writers_of(record: &FileRecord, mut lines: Lines) -> Result<Writers> {
    let mut known = BTreeSet::new();
    let mut has_lines_from_git = false;
    for (index, entry) in record.journal.entries() {
        if lines.is_empty() {
            break;
        }
        let in_entry = lines_at(record, index)?.unwrap_or_default();
        if lines.is_disjoint(&in_entry) {
            continue;
        }
        lines = &lines - &in_entry;
        if let Some(author) = record.author_of_work(index) {
            known.insert(Some(author.actor.clone()));
        } else if entry.version().is_some_and(|version| version.maker.is_none()) {
            known.insert(None);
        } else {
            has_lines_from_git = true;
        }
    }
    Ok(Writers { known, has_unseen_lines: !lines.is_empty(), has_lines_from_git })
}
