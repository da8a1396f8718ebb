//! Changes users' files: only if they are still as the command saw them, and after saving a copy.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use decision::commands::{CommandError, LeftOut};
use decision::privacy::{self, InGit};
use ledger::{Kind, Ledger, Stamp};
use pathnorm::FileKey;
use recorder::FileRecord;
use recorder::files::{self, ChangedMeanwhile, Flush, MAX_REPLACED_BYTES, Snapshot};

use crate::context::Context;
use crate::paths;
use crate::spool::Spooled;
use crate::versions::Exact;

/// A file as a command saw it while it made its plan.
#[derive(Clone)]
pub struct Seen {
    pub file: FileKey,
    pub stamp: Stamp,
    /// Two writes within one tick of the clock can have the same stamp.
    digest: Option<String>,
    /// The file has no uncommitted changes, so nothing can be lost with it.
    is_held_by_git: bool,
}

impl Seen {
    /// `stamp` must have been taken before the record was, so that no write can slip in between.
    pub fn new(record: &FileRecord, stamp: Stamp) -> Seen {
        let latest = record.journal.latest_version();
        let digest = latest.and_then(|(index, _)| record.journal.digest(index));
        Seen { stamp, digest: digest.map(str::to_owned), ..Seen::absent(&record.file) }
    }

    /// `file` as it is now, whatever it holds.
    pub fn now(file: &FileKey) -> Seen {
        Seen { stamp: files::stamp(file.path()), ..Seen::absent(file) }
    }

    pub fn absent(file: &FileKey) -> Seen {
        Seen { file: file.clone(), stamp: Stamp::ABSENT, digest: None, is_held_by_git: false }
    }

    /// The same for a file with no uncommitted changes. It is replaced with no copy and no wait for
    /// the disk, as git would replace it.
    pub fn held_by_git(self) -> Seen {
        Seen { is_held_by_git: true, ..self }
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
        NewContent::Bytes(Kind::Absent, Spooled::EMPTY)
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
        let (kind, bytes) = match &self.new {
            NewContent::Bytes(kind, bytes) => (*kind, bytes.read()?),
            NewContent::SameAs(kind, source) => (*kind, source.read()?.content.unwrap_or_default()),
        };
        let flush = if self.old.is_held_by_git { Flush::Later } else { Flush::First };
        files::replace_with_flush(&self.old.read()?, kind, &bytes, flush)
    }
}

/// Adds what to do about the sandbox to a failure to write a file, unless it has another reason.
pub fn with_sandbox_advice(context: &Context, cause: anyhow::Error) -> anyhow::Error {
    let has_other_reason = cause.is::<ChangedMeanwhile>() || cause.is::<CommandError>();
    if !context.shell.is_sandboxed || has_other_reason {
        return cause;
    }
    CommandError::InSandbox(cause.to_string()).into()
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
    if seen.is_held_by_git || obstacle_to_copying(&seen.file).is_some() {
        return Ok(None);
    }
    match seen.read()?.content {
        Some(content) => Ok(Some(files::save_plain_copy(ledger, &seen.file, &content)?)),
        None => Ok(None),
    }
}
