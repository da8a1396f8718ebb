//! Users' files: looking at them, and replacing one without losing a byte.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use checkout::Checkout;
use ledger::{Kind, Ledger, Stamp};
use pathnorm::FileKey;
use tempfile::TempPath;
use terms::DiskTime;

use crate::clock;
use crate::exchange::{self, Outcome};

/// The largest version that is saved in a file's journal.
pub const MAX_SAVED_BYTES: usize = lines::MAX_BYTES;

/// The largest file that a command changes. It must be able to save a copy first.
pub const MAX_REPLACED_BYTES: usize = 64 << 20;

/// How the name of the file begins that lies beside another while that one is being replaced.
pub const DRAFT_PREFIX: &str = ".collision-guard-draft-";

/// A file as it was at one moment.
#[derive(Debug, Clone)]
pub struct Snapshot {
    /// The file.
    pub file: FileKey,
    /// What was there.
    pub kind: Kind,
    /// Its stamp.
    pub stamp: Stamp,
    /// When it last changed.
    pub changed: DiskTime,
    /// When this snapshot was taken.
    pub taken: DiskTime,
    /// Its bytes, or a link's target. `None` if it is absent, too large or unreadable.
    pub content: Option<Vec<u8>>,
}

impl Snapshot {
    /// Reads `file`, with its content if that is at most `max_bytes`.
    pub fn take(file: &FileKey, max_bytes: usize) -> Snapshot {
        // A write in the middle of the reading would pair one version's stamp with another's bytes.
        const ATTEMPTS: usize = 3;
        let mut snapshot = Snapshot::take_once(file, max_bytes);
        for _ in 1..ATTEMPTS {
            if stamp(file.path()) == snapshot.stamp {
                break;
            }
            snapshot = Snapshot::take_once(file, max_bytes);
        }
        snapshot
    }

    fn take_once(file: &FileKey, max_bytes: usize) -> Snapshot {
        let path = file.path();
        let metadata = metadata_of(path);
        let kind = metadata.as_ref().map_or(Kind::Absent, kind_of);
        let content = match &metadata {
            Some(found) if found.is_symlink() => read_link(path),
            Some(found) if found.len() <= max_bytes as u64 => read_up_to(path, found, max_bytes),
            _ => None,
        };
        Snapshot {
            file: file.clone(),
            kind,
            stamp: metadata.as_ref().map_or(Stamp::ABSENT, stamp_of),
            changed: metadata.as_ref().map_or_else(|| changed_at(path), change_time),
            taken: clock::disk_now(),
            content,
        }
    }
}

/// The metadata of a regular file or a link. Git holds nothing else, and reading a named pipe would
/// wait for ever, so everything else counts as absent.
fn metadata_of(path: &Path) -> Option<Metadata> {
    let metadata = path.symlink_metadata().ok()?;
    if metadata.is_file() || metadata.is_symlink() { Some(metadata) } else { None }
}

fn kind_of(metadata: &Metadata) -> Kind {
    if metadata.is_symlink() {
        return Kind::Symlink;
    }
    #[cfg(unix)]
    let permissions = std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777;
    #[cfg(not(unix))]
    let permissions = 0o644;
    Kind::File(permissions)
}

fn read_link(path: &Path) -> Option<Vec<u8>> {
    Some(fs::read_link(path).ok()?.into_os_string().into_encoded_bytes())
}

fn read_up_to(path: &Path, metadata: &Metadata, max_bytes: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path).ok()?.take(max_bytes as u64 + 1).read_to_end(&mut bytes).ok()?;
    if bytes.len() <= max_bytes { Some(bytes) } else { None }
}

/// The stamp that the file at `path` has now.
pub fn stamp(path: &Path) -> Stamp {
    metadata_of(path).as_ref().map_or(Stamp::ABSENT, stamp_of)
}

/// The size of the file at `path`, or zero if there is none.
pub fn size(path: &Path) -> u64 {
    metadata_of(path).map_or(0, |metadata| metadata.len())
}

/// Stamps are stored in the ledger, so this formula is a part of its format.
fn stamp_of(metadata: &Metadata) -> Stamp {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = 0;
    let modified = metadata.modified().map_or(0, |time| clock::disk_time(time).0);

    let mut mixed: u64 = 0;
    for fact in [inode, change_nanoseconds(metadata), metadata.len(), modified] {
        // Any odd multiplier spreads a fact over the whole number.
        mixed = (mixed ^ fact).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    // Zero is the stamp of an absent file.
    Stamp(mixed | 1)
}

/// When the file last changed. For one that is gone, the best guess is when its folder did.
pub fn changed_at(path: &Path) -> DiskTime {
    let nearest = path.ancestors().find_map(|known| known.symlink_metadata().ok());
    nearest.as_ref().map(change_time).unwrap_or_default()
}

fn change_time(metadata: &Metadata) -> DiskTime {
    DiskTime(change_nanoseconds(metadata) / 1_000_000)
}

/// Unlike the time of the last write, this one cannot be set back, and a rename moves it.
#[cfg(unix)]
fn change_nanoseconds(metadata: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    let seconds = metadata.ctime() as u64;
    seconds.wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec() as u64)
}

#[cfg(not(unix))]
fn change_nanoseconds(metadata: &Metadata) -> u64 {
    let latest = [metadata.modified(), metadata.created()].into_iter().flatten().max();
    let since_1970 = latest.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    since_1970.unwrap_or_default().as_nanos() as u64
}

/// Puts `content` in the place of the file that `expected` shows, in one step, or deletes that file
/// if `kind` is [`Kind::Absent`]. If the file is no longer as expected, nothing is changed.
///
/// The caller must have saved what is there: in the file's journal, or by [`save_plain_copy`].
pub fn replace(expected: &Snapshot, kind: Kind, content: &[u8]) -> Result<()> {
    replace_with_flush(expected, kind, content, Flush::First)
}

/// When a file's new content is flushed to the disk.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flush {
    /// Before the old content goes, so that a power cut leaves one of the two.
    First,
    /// When the system sees fit, which is many times faster.
    Later,
}

/// Like [`replace`], with a choice of when to flush.
pub fn replace_with_flush(
    expected: &Snapshot,
    kind: Kind,
    content: &[u8],
    flush: Flush,
) -> Result<()> {
    let path = expected.file.path();
    match swap(expected, kind, content, flush) {
        Ok(Outcome::Done) => Ok(()),
        Ok(Outcome::ChangedMeanwhile) => bail!(ChangedMeanwhile(path.to_owned())),
        Err(cause) => bail!("{path:?} was left as it is: {cause}"),
    }
}

/// Gives `file` the free name `new_name` in one step, so that it never has both names or neither.
pub fn rename(file: &FileKey, new_name: &FileKey) -> Result<()> {
    let (path, new_path) = (file.path(), new_name.path());
    match exchange::rename(path, new_path) {
        Ok(Outcome::Done) => Ok(()),
        Ok(Outcome::ChangedMeanwhile) => bail!(ChangedMeanwhile(new_path.to_owned())),
        Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => copy_over(file, new_name),
        Err(cause) => bail!("{path:?} was not moved to {new_path:?}: {cause}"),
    }
}

/// No rename leads into or out of a mounted folder. The old name goes once the new one is there.
fn copy_over(file: &FileKey, new_name: &FileKey) -> Result<()> {
    let original = Snapshot::take(file, MAX_REPLACED_BYTES);
    let Some(content) = &original.content else {
        bail!("{:?} was not moved: it is too large, or cannot be read", file.path());
    };
    let free_place = Snapshot::take(new_name, 0);
    if free_place.kind != Kind::Absent {
        bail!(ChangedMeanwhile(new_name.path().to_owned()));
    }
    replace(&free_place, original.kind, content)?;
    replace(&original, Kind::Absent, &[])
}

/// The error that a file was not replaced because somebody else's change came first.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} was left as it is: it changed meanwhile")]
pub struct ChangedMeanwhile(pub PathBuf);

fn swap(expected: &Snapshot, kind: Kind, content: &[u8], flush: Flush) -> io::Result<Outcome> {
    let path = expected.file.path();
    // The draft is written first, so that as little time as possible passes after the check.
    let draft = match kind {
        Kind::Absent => None,
        Kind::File(permissions) => Some(draft_file(path, content, permissions, flush)?),
        Kind::Symlink => Some(draft_link(path, content)?),
    };
    let expected_bytes = expected.content.as_ref().map_or(0, Vec::len);
    let now = Snapshot::take(&expected.file, expected_bytes);
    if now.kind != expected.kind || now.content != expected.content {
        return Ok(Outcome::ChangedMeanwhile);
    }
    if now.kind != Kind::Absent && now.content.is_none() {
        return Err(io::Error::other("no copy of it could be saved"));
    }
    let is_as_expected = |set_aside: &Path| {
        let found = Snapshot::take(&FileKey::of_entry(set_aside), expected_bytes);
        found.kind == expected.kind && found.content == expected.content
    };
    match (draft, now.kind) {
        (None, Kind::Absent) => Ok(Outcome::Done),
        (Some(draft), Kind::Absent) => exchange::create(draft, path),
        (None, _) => {
            exchange::delete(draft_file(path, b"", 0o600, Flush::Later)?, path, is_as_expected)
        }
        (Some(draft), _) => exchange::replace(draft, path, is_as_expected),
    }
}

/// Makes something with `create`, under a new name in the folder of `path`.
fn draft_beside<T>(
    path: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<tempfile::NamedTempFile<T>> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, create)
}

fn draft_file(path: &Path, content: &[u8], permissions: u32, flush: Flush) -> io::Result<TempPath> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut draft = draft_beside(path, |name| options.open(name))?;
    draft.write_all(content)?;
    set_permissions(draft.as_file(), permissions)?;
    if flush == Flush::First {
        draft.as_file().sync_data()?;
    }
    Ok(draft.into_temp_path())
}

#[cfg(unix)]
fn set_permissions(file: &File, permissions: u32) -> io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(permissions))
}

#[cfg(not(unix))]
fn set_permissions(_: &File, _: u32) -> io::Result<()> {
    Ok(())
}

fn draft_link(path: &Path, target: &[u8]) -> io::Result<TempPath> {
    #[cfg(unix)]
    let create = |name: &Path| {
        let target: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(target);
        std::os::unix::fs::symlink(target, name)
    };
    #[cfg(windows)]
    let create =
        |name: &Path| std::os::windows::fs::symlink_file(&*String::from_utf8_lossy(target), name);
    Ok(draft_beside(path, create)?.into_temp_path())
}

/// Saves `content` of `file` as a plain file that a user can open, and says where it is.
pub fn save_plain_copy(ledger: &Ledger, file: &FileKey, content: &[u8]) -> Result<PathBuf> {
    let now = clock::now();
    let cause = match ledger.copies().save_plain_copy(file, content, now) {
        Ok(path) => return Ok(path),
        Err(cause) => cause,
    };
    // A sandboxed shell cannot write to the ledger, but it can write to the repository.
    let root = file.checkout().ok_or(cause)?;
    let spare = Ledger::at(&Checkout::at(root.path()).common_dir().join("collision-guard"));
    spare.copies().trim(&[], now)?;
    Ok(spare.copies().save_plain_copy(file, content, now)?)
}
