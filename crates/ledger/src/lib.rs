//! Everything that the guard keeps on disk. `docs/ledger.md` describes the format.
//!
//! There are three parts:
//!
//! - The **log** holds small [`Record`]s about chats, calls and claims. Added up, they give a
//!   [`State`]. An *index* spares a new process from reading most of them.
//! - A **[`Journal`]** for each changed file holds the exact versions of that file, and who made them.
//! - The **[`Settings`]** have a file of their own.
//!
//! Many processes use one ledger at the same time, and any of them may be killed at any moment.
//! A ledger in an older format is migrated at its first use.

mod backlog;
mod copies;
mod disk;
mod error;
mod expiry;
mod index;
mod journal;
mod layout;
mod log;
mod migration;
mod pages;
mod process;
mod record;
mod settings;
mod shared_status;
mod state;
mod table;
mod version;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pathnorm::FileKey;
use terms::{ChatId, Time};

pub use backlog::{Backlog, is_locked};
pub use copies::{Copies, MAX_COPY_BYTES};
pub use disk::{digest, move_into_place};
pub use error::{Error, FORMAT, Result};
pub use expiry::KEPT_FOR;
pub use journal::{Journal, MAX_JOURNAL_BYTES};
pub use process::Process;
pub use record::*;
pub use settings::Settings;
pub use shared_status::StatusRequest;
pub use state::{ChatState, State};
pub use table::{Storable, Table};
pub use version::*;

use log::Log;
use migration::Migration;

/// How long a write waits for the log's lock. That is half of the time that an edit may be held.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// The same after a wait that was in vain, so that not every call sits through a full one.
const LOCK_PATIENCE_WHEN_STUCK: Duration = Duration::from_millis(20);

/// The ledger in one folder. Nothing is made there before the first write.
pub struct Ledger {
    dir: PathBuf,
    log: Mutex<Log>,
    copies: Copies,
    migration: Arc<Migration>,
    /// The last wait for the log's lock was in vain.
    is_stuck: AtomicBool,
}

impl Ledger {
    /// The ledger whose versioned folder lies in `root`.
    pub fn at(root: &Path) -> Ledger {
        let dir = layout::versioned_folder(root, FORMAT);
        let migration = Arc::new(Migration::in_root(root));
        Ledger {
            log: Mutex::new(Log::in_folder(&dir)),
            copies: Copies::in_folder(&dir, Arc::clone(&migration)),
            migration,
            is_stuck: AtomicBool::new(false),
            dir,
        }
    }

    /// The versioned folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The saved versions of files.
    pub fn copies(&self) -> &Copies {
        &self.copies
    }

    /// The processes that still have recording to do for `chat`.
    pub fn backlog_of(&self, chat: &ChatId) -> Backlog {
        Backlog::new(&self.dir, chat)
    }

    /// Asks for the status of the checkout at `root`, by a run of git that other chats may share.
    pub fn ask_for_status(&self, root: &FileKey) -> StatusRequest {
        StatusRequest::new(&self.dir, root)
    }

    /// Looks at the records as they are now. Once the ledger is in this format, that takes no lock
    /// and needs no right to write.
    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> Result<T> {
        self.migration.run_if_needed()?;
        let mut log = self.log();
        log.catch_up()?;
        log.look(look)
    }

    /// Looks at the records and adds to them, as one step that no other process can come between.
    pub fn write<T>(&self, step: impl FnOnce(&State, &mut Vec<Record>) -> T) -> Result<T> {
        let (_lock, mut log) = self.locked_log()?;
        let mut new_records = Vec::new();
        let result = log.look(|state| step(state, &mut new_records))?;
        log.append(new_records)?;
        Ok(result)
    }

    /// Adds records that do not depend on the ones that are there.
    pub fn append(&self, records: impl IntoIterator<Item = Record>) -> Result<()> {
        self.write(|_, new_records| new_records.extend(records))
    }

    /// The settings as they are now. A damaged file is set aside, so its error comes only once.
    pub fn settings(&self) -> Result<Settings> {
        self.migration.run_if_needed()?;
        Settings::load(&self.dir)
    }

    /// Changes the settings, without losing a change that another process makes at the same time.
    pub fn change_settings<T>(&self, change: impl FnOnce(&mut Settings) -> T) -> Result<T> {
        let _lock = self.locked_log()?;
        let mut settings = self.settings()?;
        let result = change(&mut settings);
        settings.save(&self.dir)?;
        Ok(result)
    }

    /// Finds out whether a write would work, without changing any record.
    pub fn probe(&self) -> Result<()> {
        let _lock = self.locked_log()?;
        let path = self.dir.join(".tmp-probe");
        disk::replace_durably(&path, b"probe")?;
        fs::remove_file(&path).map_err(Error::at(&path))
    }

    /// The size of the whole ledger.
    pub fn bytes(&self) -> u64 {
        disk::measure(&self.dir).bytes
    }

    /// Drops old and damaged records and old copies, if it is time to. Call it after a write.
    pub fn tidy(&self, now: Time) -> Result<()> {
        let was_compacted = self.keep_log_short(now)?;
        if was_compacted || self.copies.have_grown() {
            let in_use = self.read(|state| state.files_of_open_chats(now))?;
            self.copies.trim(&in_use, now)?;
        }
        if was_compacted {
            self.migration.remove_leftovers(now)?;
        }
        Ok(())
    }

    /// Compacts the log, or brings its index up to date, if either is due. Returns whether it
    /// compacted. The work is done on a second reading of the log, so that no call waits for it.
    fn keep_log_short(&self, now: Time) -> Result<bool> {
        let wants_compacting = self.log().wants_compacting(now);
        if !wants_compacting && !self.log().wants_indexing() {
            return Ok(false);
        }
        self.log().put_off_indexing();
        let _turn = match disk::lock(&self.dir.join("upkeep.lock"), Duration::ZERO) {
            Ok(turn) => turn,
            Err(Error::Locked(_)) => return Ok(false),
            Err(cause) => return Err(cause),
        };
        // Another process may have done the work since this one last read the log.
        self.log().catch_up()?;
        if self.log().wants_compacting(now) {
            self.compact(now)?;
            return Ok(true);
        }
        let mut log = Log::in_folder(&self.dir);
        log.catch_up()?;
        if log.wants_indexing() {
            log.write_index()?;
        }
        Ok(false)
    }

    fn compact(&self, now: Time) -> Result<()> {
        // What is left out here is gone for good, so it is decided from the log itself.
        let mut log = Log::in_folder(&self.dir).without_index();
        log.catch_up()?;
        log.compact(now, || self.lock_log())?;
        // Whoever writes a temporary file here holds one of the two locks, so these were left by a
        // kill.
        let _lock = self.locked_log()?;
        disk::remove_temporary_files(&self.dir)
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn locked_log(&self) -> Result<(File, MutexGuard<'_, Log>)> {
        self.migration.run_if_needed()?;
        // The first reading is long, so it comes before the lock that others would wait for.
        if self.log().is_unread() {
            self.log().catch_up()?;
        }
        let lock = self.lock_log()?;
        let mut log = self.log();
        log.catch_up()?;
        Ok((lock, log))
    }

    fn lock_log(&self) -> Result<File> {
        let was_stuck = self.is_stuck.load(Ordering::Relaxed);
        let patience = if was_stuck { LOCK_PATIENCE_WHEN_STUCK } else { LOCK_PATIENCE };
        let lock = disk::lock(&self.dir.join("log.lock"), patience);
        self.is_stuck.store(matches!(lock, Err(Error::Locked(_))), Ordering::Relaxed);
        lock
    }
}
