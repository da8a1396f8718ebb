//! The folders that hold copies of users' files, and keeping them within their limits.
//!
//! Each file has one folder. It holds the file's journal, and any plain copies that a command has
//! named to the user. The folder is kept or dropped as a whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use pathnorm::FileKey;
use terms::Time;

use crate::disk::{self, digest};
use crate::error::{Error, Result};
use crate::expiry::KEPT_FOR;
use crate::journal::Journal;
use crate::layout;
use crate::migration::Migration;

/// The most that the copies may take up.
pub const MAX_COPY_BYTES: u64 = 256 << 20;

/// Their size is checked each time that this process has added this much.
const BYTES_BETWEEN_CHECKS: u64 = 1 << 20;

const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// All copies in one ledger.
pub struct Copies {
    /// The ledger's versioned folder.
    ledger: PathBuf,
    migration: Arc<Migration>,
    /// What this process has added since it last checked their size.
    added_bytes: AtomicU64,
}

impl Copies {
    pub(crate) fn in_folder(ledger: &Path, migration: Arc<Migration>) -> Copies {
        Copies { ledger: ledger.to_owned(), migration, added_bytes: AtomicU64::new(0) }
    }

    /// Keeps other processes from changing the journal of `file`, until the result is dropped.
    ///
    /// Never hold two of these at once, since two files may share a lock.
    pub fn lock(&self, file: &FileKey) -> Result<File> {
        self.migration.run_if_needed()?;
        disk::lock(&layout::lock_of(&self.ledger, file), LOCK_PATIENCE)
    }

    /// The journal of `file`. Reading it needs no lock.
    pub fn journal(&self, file: &FileKey) -> Result<Journal> {
        self.migration.run_if_needed()?;
        Journal::open(layout::journal_of(&self.ledger, file))
    }

    /// Writes the changes to a journal that was opened under [`Copies::lock`].
    pub fn save(&self, journal: &mut Journal, now: Time) -> Result<()> {
        self.added_bytes.fetch_add(journal.save(now)?, Ordering::Relaxed);
        Ok(())
    }

    /// Hands `journal` over to `file`. When it is saved, it takes the place of that file's own.
    pub fn reassign(&self, journal: &mut Journal, file: &FileKey) {
        journal.move_to(layout::journal_of(&self.ledger, file));
    }

    /// Saves `content` of `file` as a plain file that a user can open, and says where it is.
    pub fn save_plain_copy(&self, file: &FileKey, content: &[u8], now: Time) -> Result<PathBuf> {
        self.migration.run_if_needed()?;
        let path = layout::plain_copy_of(&self.ledger, file, &digest(content)[..12]);
        self.write_copy(&path, content, now)?;
        Ok(path)
    }

    /// Saves `files` of the checkout at `root` in one folder, laid out as they are in the checkout,
    /// and says where that is.
    pub fn save_plain_folder(
        &self,
        root: &FileKey,
        files: &[(FileKey, Vec<u8>)],
        now: Time,
    ) -> Result<FileKey> {
        self.migration.run_if_needed()?;
        let digests: String = files.iter().map(|(_, content)| digest(content)).collect();
        let folder = layout::plain_copy_of(&self.ledger, root, &digest(digests.as_bytes())[..12]);
        for (file, content) in files {
            self.write_copy(&folder.join(file.below(root).unwrap_or_default()), content, now)?;
        }
        Ok(FileKey::of(&folder))
    }

    fn write_copy(&self, path: &Path, content: &[u8], now: Time) -> Result<()> {
        disk::replace_with(path, |copy| {
            copy.write_all(content).map_err(Error::at(path))?;
            disk::set_date(copy, now).map_err(Error::at(path))
        })?;
        self.added_bytes.fetch_add(content.len() as u64, Ordering::Relaxed);
        Ok(())
    }

    /// Deletes everything in the folder of `file` but its journal.
    pub fn remove_plain_copies(&self, file: &FileKey) -> Result<()> {
        self.migration.run_if_needed()?;
        let folder = layout::folder_of(&self.ledger, file);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name() != layout::JOURNAL_NAME {
                disk::if_found(&entry.path(), fs::remove_file(entry.path()))?;
            }
        }
        Ok(())
    }

    /// Drops the folders that are too old, and then the oldest until the rest fit. The folders of
    /// the files `in_use` never count as too old, and go last.
    pub fn trim(&self, in_use: &[FileKey], now: Time) -> Result<()> {
        self.migration.run_if_needed()?;
        self.added_bytes.store(0, Ordering::Relaxed);
        let in_use: BTreeSet<PathBuf> =
            in_use.iter().map(|file| layout::folder_of(&self.ledger, file)).collect();
        let mut folders: Vec<_> = self.folders().map(|path| (disk::measure(&path), path)).collect();
        folders.sort_by_key(|(usage, path)| (in_use.contains(path), usage.last_written));

        let mut total: u64 = folders.iter().map(|(usage, _)| usage.bytes).sum();
        for (usage, path) in folders {
            let is_too_old = !in_use.contains(&path) && now.since(usage.last_written) > KEPT_FOR;
            // The margin leaves room for what is added before the next check.
            let is_too_much = total > MAX_COPY_BYTES - BYTES_BETWEEN_CHECKS;
            if is_too_old || is_too_much {
                disk::if_found(&path, fs::remove_dir_all(&path))?;
                total -= usage.bytes;
            }
        }
        Ok(())
    }

    pub(crate) fn have_grown(&self) -> bool {
        self.added_bytes.load(Ordering::Relaxed) >= BYTES_BETWEEN_CHECKS
    }

    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(layout::copies_folder(&self.ledger));
        entries.into_iter().flatten().flatten().map(|entry| entry.path())
    }
}
