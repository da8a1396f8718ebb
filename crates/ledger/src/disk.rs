//! Private files, locks with a deadline, and replacement that a kill cannot tear.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, Instant, UNIX_EPOCH};

use tempfile::NamedTempFile;
use terms::Time;

use crate::error::{Error, Result};

/// A name for `bytes` that is safe as a file name.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// Turns "there is no such file" into `None`. Every other failure stays an error.
pub(crate) fn if_found<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::Io(path.to_owned(), cause)),
    }
}

/// Runs `create` with the folder of `path`. If that folder is missing, makes it and tries again.
fn create_in_folder<T>(path: &Path, create: impl Fn(&Path) -> io::Result<T>) -> Result<T> {
    let folder = path.parent().unwrap_or(path);
    if let Some(created) = if_found(folder, create(folder))? {
        return Ok(created);
    }
    create_folder(folder)?;
    create(folder).map_err(Error::at(folder))
}

/// Makes `folder` and those above it, for this user alone, where they are missing.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(Error::at(folder))
}

/// Opens `path`, and creates it for this user alone if it is missing.
pub(crate) fn open_or_create(path: &Path, options: &mut OpenOptions) -> Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    let options = options.create(true);
    create_in_folder(path, |_| options.open(path))
}

/// Takes the lock at `path`. Dropping the file frees it, and so does the death of the process.
pub(crate) fn lock(path: &Path, patience: Duration) -> Result<File> {
    let file = open_or_create(path, File::options().write(true))?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(Error::Io(path.to_owned(), cause)),
            Err(TryLockError::WouldBlock) => {}
        }
        if start.elapsed() > patience {
            return Err(Error::Locked(path.to_owned()));
        }
        // The system offers no wait with a deadline. Most holders are done in microseconds, so the
        // pauses start short.
        std::thread::sleep((start.elapsed() / 4).min(Duration::from_millis(2)));
    }
}

/// Has `fill` write a new file, which then takes the place of `path` whole or not at all.
pub(crate) fn replace_with(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let mut draft = create_in_folder(path, |folder| NamedTempFile::new_in(folder))?;
    fill(draft.as_file_mut())?;
    move_into_place(draft.into_temp_path(), path).map_err(Error::at(path))
}

/// Puts `bytes` at `path`, whole or not at all, even if the power fails.
pub(crate) fn replace_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| {
        file.write_all(bytes).map_err(Error::at(path))?;
        file.sync_data().map_err(Error::at(path))
    })
}

/// Renames `draft` to `path`, in the place of whatever is there.
///
/// `tempfile` has `persist` for this. But on Windows that fails if another program has the old file
/// open, and the standard library's `rename` does not.
pub fn move_into_place(draft: tempfile::TempPath, path: &Path) -> io::Result<()> {
    let draft = draft.keep().map_err(|failed| failed.error)?;
    let mut renamed = fs::rename(&draft, path);
    let is_denied = renamed.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::PermissionDenied);
    if cfg!(windows) && is_denied && path.is_file() {
        renamed = replace_in_two_steps(&draft, path);
    }
    if renamed.is_err() {
        fs::remove_file(&draft).ok();
    }
    renamed
}

/// Windows renames over an open file only on some disks, such as NTFS. On others, such as FAT, and
/// under Wine, it can still rename that file away. For an instant there is then no file at `path`.
fn replace_in_two_steps(draft: &Path, path: &Path) -> io::Result<()> {
    let set_aside = draft.with_added_extension("old");
    fs::rename(path, &set_aside)?;
    if let Err(cause) = fs::rename(draft, path) {
        fs::rename(&set_aside, path)?;
        return Err(cause);
    }
    fs::remove_file(&set_aside).ok();
    Ok(())
}

/// Whether a file of this name is a draft that [`replace_with`] made.
pub(crate) fn is_temporary(name: &OsStr) -> bool {
    name.to_string_lossy().starts_with(".tmp")
}

/// Deletes the drafts that killed processes left in `folder`.
pub(crate) fn remove_temporary_files(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_temporary(&entry.file_name()) {
            if_found(&entry.path(), fs::remove_file(entry.path()))?;
        }
    }
    Ok(())
}

/// Dates `file` by the guard's clock, which is the one that decides when it is too old to keep.
pub(crate) fn set_date(file: &File, now: Time) -> io::Result<()> {
    file.set_modified(UNIX_EPOCH + Duration::from_millis(now.0))
}

/// The files directly in one folder.
pub(crate) struct Usage {
    pub bytes: u64,
    pub last_written: Time,
}

pub(crate) fn measure(folder: &Path) -> Usage {
    let mut bytes = 0;
    let mut last_written = None;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(metadata) = entry.metadata() else { continue };
        if metadata.is_dir() {
            let inner = measure(&entry.path());
            bytes += inner.bytes;
            last_written = last_written.max(Some(inner.last_written));
        } else if metadata.is_file() {
            bytes += metadata.len();
            last_written = last_written.max(date_of(&metadata));
        }
    }
    // An empty folder is about to be filled, so its own date counts.
    let last_written = last_written.or_else(|| date_of(&folder.metadata().ok()?));
    Usage { bytes, last_written: last_written.unwrap_or_default() }
}

/// When a file was last written.
pub(crate) fn date_of(metadata: &fs::Metadata) -> Option<Time> {
    let since_1970 = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(Time(since_1970.as_millis() as u64))
}
