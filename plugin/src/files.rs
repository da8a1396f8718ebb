//! Users' files: looking at them, and replacing one without losing a byte.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use ledger::Ledger;
use pathnorm::FileKey;
use tempfile::NamedTempFile;

use crate::guard::{Guard, Result};

/// The stamp of a file that does not exist.
pub const ABSENT: u64 = 0;

/// The largest file that the guard saves a copy of, and so the largest that it changes.
pub const MAX_RESCUED: usize = 64 << 20;

/// A number that changes whenever the file does.
pub fn stamp(path: &Path) -> u64 {
    path.symlink_metadata().map_or(ABSENT, |found| {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&found);
        #[cfg(not(unix))]
        let inode = 0;
        let facts = [
            inode,
            changed_ns(&found),
            found.len(),
            found.modified().map_or(0, crate::clock::millis),
        ];
        // Any odd multiplier spreads them over the whole number.
        facts.iter().fold(0u64, |sum, fact| (sum ^ fact).wrapping_mul(0x9e37_79b9_7f4a_7c15)) | 1
    })
}

/// When the file last changed. For one that is gone, that is when its nearest folder did.
pub fn changed_at(path: &Path) -> u64 {
    path.ancestors()
        .find_map(|path| path.symlink_metadata().ok())
        .map_or(0, |found| changed_ns(&found) / 1_000_000)
}

/// Unlike the time of the last write, this cannot be set back, and a rename moves it.
#[cfg(unix)]
fn changed_ns(found: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    (found.ctime() as u64).wrapping_mul(1_000_000_000).wrapping_add(found.ctime_nsec() as u64)
}

#[cfg(not(unix))]
fn changed_ns(found: &Metadata) -> u64 {
    let times = [found.modified(), found.created()].into_iter().flatten();
    times
        .filter_map(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
        .max()
        .map_or(0, |since| since.as_nanos() as u64)
}

/// The content of a regular file of at most `most` bytes. A missing file is empty.
pub fn read(path: &Path, most: usize) -> Option<Vec<u8>> {
    let Ok(found) = path.symlink_metadata() else { return Some(Vec::new()) };
    // Opening a named pipe would wait for ever.
    if !found.is_file() || found.len() > most as u64 {
        return None;
    }
    let mut bytes = Vec::with_capacity(found.len() as usize + 1);
    File::open(path).ok()?.take(most as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(bytes).filter(|bytes| bytes.len() <= most)
}

/// The content of a file whose lines can be tracked.
pub fn text(file: &FileKey) -> Option<Vec<u8>> {
    read(file.path(), lines::MAX_BYTES).filter(|bytes| lines::is_text(bytes))
}

/// Whether the file is there, and is a link or binary.
pub fn has_no_lines(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_symlink()
        || File::open(path).and_then(|file| file.take(8000).read_to_end(&mut start)).is_err()
        || start.contains(&0)
}

/// Puts `content` in the place of `expected` in one step, or deletes the file if there is none.
/// Gives up, with nothing changed, if the file holds something else by then. Returns where
/// `expected` is saved.
pub fn replace(
    guard: &Guard,
    file: &FileKey,
    expected: &[u8],
    content: Option<&[u8]>,
) -> Result<Option<PathBuf>> {
    let path = file.path();
    if content == Some(expected) && path.exists() {
        return Ok(None);
    }
    let copy = (!expected.is_empty()).then(|| rescue(guard, file, expected)).transpose()?;
    let swap = || -> io::Result<()> {
        let temp = content.map(|content| draft(path, content)).transpose()?;
        if read(path, expected.len()).is_none_or(|now| now != expected) {
            return Err(io::Error::other("it changed meanwhile"));
        }
        match temp {
            Some(temp) => temp.persist(path).map(drop).map_err(Into::into),
            None if path.exists() => fs::remove_file(path),
            None => Ok(()),
        }
    };
    swap().map(|()| copy).map_err(|cause| format!("{path:?} was left as it is: {cause}").into())
}

/// Saves a copy, and says where. A sandboxed shell cannot write to the ledger, but it can to the repository.
pub fn rescue(guard: &Guard, file: &FileKey, content: &[u8]) -> Result<PathBuf> {
    let now = crate::clock::now();
    guard.ledger.rescue(file, content, now).or_else(|cause| {
        let root = file.checkout().ok_or(cause)?;
        let spare =
            Ledger::at(&checkout::Checkout::at(root.path()).common_dir().join("collision-guard"));
        spare.trim_copies(now, true)?;
        Ok(spare.rescue(file, content, now)?)
    })
}

/// `content` in a file beside `path`, with that one's mode or else the usual one.
fn draft(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let (dir, mut builder) = (path.with_file_name(""), tempfile::Builder::new());
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if path.exists() {
        0o600
    } else {
        0o666
    }));
    fs::create_dir_all(&dir)?;
    let mut temp = builder.prefix(".collision-guard-").tempfile_in(dir)?;
    temp.write_all(content)?;
    if let Ok(found) = path.metadata() {
        temp.as_file().set_permissions(found.permissions())?;
    }
    temp.as_file().sync_data().map(|()| temp)
}
