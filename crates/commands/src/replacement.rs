//! Changes users' files: only if they are still as the command saw them, and after saving a copy.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use decision::commands::{CommandError, LeftOut};
use decision::privacy::{self, InGit};
use ledger::{Kind, Ledger, Stamp};
use pathnorm::FileKey;
use recorder::FileRecord;
use recorder::files::{self, ChangedMeanwhile, MAX_REPLACED_BYTES, Snapshot};

use crate::paths;
use crate::spool::Spooled;
use crate::versions::Exact;

/// A file as a command saw it while it made its plan.
#[derive(Clone)]
pub struct Seen {
    pub file: FileKey,
    stamp: Stamp,
    /// Two writes within one tick of the clock can have the same stamp.
    digest: Option<String>,
}

impl Seen {
    /// `stamp` must have been taken before the record was, so that no write can slip in between.
    pub fn new(record: &FileRecord, stamp: Stamp) -> Seen {
        let latest = record.journal.latest_version();
        let digest = latest.and_then(|(index, _)| record.journal.digest(index));
        Seen { file: record.file.clone(), stamp, digest: digest.map(str::to_owned) }
    }

    /// `file` as it is now, whatever it holds.
    pub fn now(file: &FileKey) -> Seen {
        Seen { file: file.clone(), stamp: files::stamp(file.path()), digest: None }
    }

    pub fn absent(file: &FileKey) -> Seen {
        Seen { file: file.clone(), stamp: Stamp::ABSENT, digest: None }
    }

    pub fn is_unchanged(&self) -> bool {
        let max_bytes = if self.digest.is_some() { files::MAX_SAVED_BYTES } else { 0 };
        self.matches(&Snapshot::take(&self.file, max_bytes))
    }

    pub fn require_unchanged(&self) -> Result<()> {
        if self.is_unchanged() { Ok(()) } else { Err(self.changed_meanwhile()) }
    }

    /// Reads the file, which must not have changed.
    pub fn read(&self) -> Result<Snapshot> {
        let snapshot = Snapshot::take(&self.file, MAX_REPLACED_BYTES);
        if !self.matches(&snapshot) {
            return Err(self.changed_meanwhile());
        }
        if snapshot.kind != Kind::Absent && snapshot.content.is_none() {
            bail!(CommandError::Unreadable(self.file.path().to_owned()));
        }
        Ok(snapshot)
    }

    fn changed_meanwhile(&self) -> anyhow::Error {
        ChangedMeanwhile(self.file.path().to_owned()).into()
    }

    fn matches(&self, snapshot: &Snapshot) -> bool {
        if snapshot.stamp != self.stamp {
            return false;
        }
        self.digest.is_none() || snapshot.content.as_deref().map(ledger::digest) == self.digest
    }
}

/// What a file is to become.
pub enum NewContent {
    /// These bytes. With [`Kind::Absent`], the file is deleted.
    Bytes(Kind, Spooled),
    /// The bytes of this file, which need no copy that way.
    SameAs(Kind, Seen),
}

impl NewContent {
    pub fn of(version: &Exact) -> Result<NewContent> {
        Ok(NewContent::Bytes(version.kind, Spooled::new(&version.bytes)?))
    }

    pub fn absent() -> NewContent {
        NewContent::Bytes(Kind::Absent, Spooled::InMemory(Vec::new()))
    }
}

/// One planned change of a file.
pub struct Replacement {
    pub old: Seen,
    pub new: NewContent,
}

impl Replacement {
    /// Replaces the file in one step. The caller has seen to it that nothing is lost by that.
    pub fn write(&self) -> Result<()> {
        if !matches!(self.new, NewContent::Bytes(Kind::Absent, _)) {
            make_room_for(&self.old.file)?;
        }
        match &self.new {
            NewContent::Bytes(kind, bytes) => {
                files::replace(&self.old.read()?, *kind, &bytes.read()?)
            }
            NewContent::SameAs(kind, source) => {
                let bytes = source.read()?.content.unwrap_or_default();
                files::replace(&self.old.read()?, *kind, &bytes)
            }
        }
    }
}

/// Sees to it that a file can be put at `file` without destroying another. That takes more than a
/// look at the file itself where a folder has its name, or a file has the name of its folder.
pub fn make_room_for(file: &FileKey) -> Result<()> {
    let path = file.path();
    if paths::is_folder(file) && remove_empty_folders(path).is_err() {
        bail!(CommandError::FolderInTheWay(path.to_owned()));
    }
    let is_no_folder = |above: &&Path| above.symlink_metadata().is_ok_and(|it| !it.is_dir());
    if let Some(in_the_way) = path.ancestors().skip(1).find(is_no_folder) {
        bail!(CommandError::FileInTheWay(path.to_owned(), in_the_way.to_owned()));
    }
    Ok(())
}

/// Fails if there is any file in `folder` or below it.
fn remove_empty_folders(folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}

/// Why no copy of `file`, which git does not ignore, can be saved.
pub fn obstacle_to_copying(file: &FileKey) -> Option<LeftOut> {
    if files::size(file.path()) > MAX_REPLACED_BYTES as u64 {
        Some(LeftOut::TooLarge)
    } else if !privacy::may_copy(file.name(), InGit::Visible) {
        Some(LeftOut::Secret)
    } else {
        None
    }
}

/// Saves a plain copy of a file that is about to be replaced, if there is one and it may be copied.
///
/// Its journal is not enough, because a sandboxed shell cannot add to that.
pub fn save_copy(ledger: &Ledger, seen: &Seen) -> Result<Option<PathBuf>> {
    if obstacle_to_copying(&seen.file).is_some() {
        return Ok(None);
    }
    match seen.read()?.content {
        Some(content) => Ok(Some(files::save_plain_copy(ledger, &seen.file, &content)?)),
        None => Ok(None),
    }
}
