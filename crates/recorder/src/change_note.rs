//! The moves and deletions that a command of the guard is about to make, written down beforehand.
//!
//! Lines are known again by their text, but nothing on disk says where a file came from or whose
//! deletion was restored. If the command is killed before it has recorded that, or is sandboxed and
//! cannot, then whoever records a file of the checkout next does it from the note.
//!
//! Notes lie in the git folder, where a sandboxed shell can write. A command holds a lock on its
//! note for as long as it runs.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use checkout::Checkout;
use ledger::{Maker, Stamp};
use pathnorm::FileKey;
use serde::{Deserialize, Serialize};

use crate::batch::Batch;
use crate::recorder::Recorder;
use crate::reporting::record_and_report;
use crate::update::{Hints, Occasion};
use crate::{files, moves};

/// Changes that are about to be made on behalf of one maker.
#[derive(Debug, Serialize, Deserialize)]
pub struct ChangeNote {
    /// Whose changes they are.
    pub maker: Maker,
    /// Each file that is renamed, with its new name.
    pub moves: Vec<(FileKey, FileKey)>,
    /// The files that are deleted.
    pub deletions: Vec<FileKey>,
}

/// A note whose command is still running.
#[must_use]
pub struct PostedNote {
    note: ChangeNote,
    /// Where it lies, and the lock on it. `None` if it could not be written.
    written: Option<(PathBuf, File)>,
}

impl ChangeNote {
    /// Call this before the first of the changes, and [`PostedNote::settle`] after the last.
    ///
    /// It does not fail where the git folder is read-only, since lost work must come back there too.
    pub fn post(self, git: &Checkout) -> PostedNote {
        PostedNote { written: self.write(git).ok(), note: self }
    }

    fn write(&self, git: &Checkout) -> Result<(PathBuf, File)> {
        let mut draft = tempfile::NamedTempFile::new_in(git.git_dir())?;
        draft.write_all(&serde_json::to_vec(self)?)?;
        draft.as_file().lock_shared()?;
        fs::create_dir_all(folder_in(git))?;
        let path = folder_in(git).join(draft.path().file_name().unwrap_or_default());
        let lock = draft.persist(&path)?;
        Ok((path, lock))
    }

    /// Records those of the changes that have been made. A second call changes nothing.
    fn record(&self, recorder: &Recorder) -> Result<()> {
        for (source, file) in &self.moves {
            moves::record_own_move(recorder, &self.maker, source, file)?;
        }
        let gone = self.deletions.iter().filter(|file| files::stamp(file.path()) == Stamp::ABSENT);
        let occasion = Occasion::OwnChange(&self.maker);
        let mut outcome = Ok(());
        for mut batch in Batch::for_each_checkout(recorder, gone) {
            for file in batch.files.clone() {
                let recorded = record_and_report(&mut batch, &file, occasion, Hints::default());
                outcome = outcome.and(recorded);
            }
        }
        outcome
    }
}

impl PostedNote {
    /// Records what was done, and removes the note. If that fails, it stays for another process.
    pub fn settle(self, recorder: &Recorder) {
        if self.note.record(recorder).is_ok()
            && let Some((path, _)) = &self.written
        {
            fs::remove_file(path).ok();
        }
    }
}

/// Records what the notes of a checkout say, and removes those whose commands have ended. A note
/// that cannot be followed is no reason to leave other files unrecorded.
///
/// Call this before any file of that checkout is recorded.
pub(crate) fn follow_all(recorder: &Recorder, git: &Checkout) {
    for entry in fs::read_dir(folder_in(git)).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_file()) {
            follow(recorder, &entry.path()).ok();
        }
    }
}

fn follow(recorder: &Recorder, path: &Path) -> Result<()> {
    let mut file = File::open(path)?;
    let has_command_ended = file.try_lock().is_ok();
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    // A power cut may have left the note empty.
    if let Ok(note) = serde_json::from_slice::<ChangeNote>(&bytes) {
        note.record(recorder)?;
    }
    if has_command_ended {
        fs::remove_file(path)?;
    }
    Ok(())
}

fn folder_in(git: &Checkout) -> PathBuf {
    git.git_dir().join("collision-guard-notes")
}
