//! Replaces or deletes a file without losing a write that comes at the same instant.
//!
//! Looking at a file and then replacing it leaves a gap in which somebody may write. So the old file
//! is not destroyed but set aside, in the same step that puts the new one in its place. It is looked
//! at once more there, and goes back if it has changed.

use std::fs;
use std::io;
use std::path::Path;

use tempfile::TempPath;

#[derive(Debug, PartialEq)]
pub(crate) enum Outcome {
    Done,
    /// The file is as somebody else has left it.
    ChangedMeanwhile,
}

/// Puts `draft` at `path`, if there is no file there.
pub(crate) fn create(draft: TempPath, path: &Path) -> io::Result<Outcome> {
    match draft.persist_noclobber(path) {
        Ok(()) => Ok(Outcome::Done),
        Err(_) if path.is_file() || path.is_symlink() => Ok(Outcome::ChangedMeanwhile),
        // Some disks can only rename over whatever is there.
        Err(failed) => move_into_place(failed.path, path),
    }
}

/// Moves the file at `path` to `new_path`, if there is no file there.
pub(crate) fn rename(path: &Path, new_path: &Path) -> io::Result<Outcome> {
    fs::create_dir_all(new_path.parent().unwrap_or(new_path))?;
    if rename_to_free_name(path, new_path).is_ok() {
        return Ok(Outcome::Done);
    }
    if new_path.is_file() || new_path.is_symlink() {
        return Ok(Outcome::ChangedMeanwhile);
    }
    // Some systems and disks can only rename over whatever is there.
    fs::rename(path, new_path)?;
    Ok(Outcome::Done)
}

/// Puts `draft` in the place of the file at `path`, if that file `is_as_expected`.
pub(crate) fn replace(
    draft: TempPath,
    path: &Path,
    is_as_expected: impl Fn(&Path) -> bool,
) -> io::Result<Outcome> {
    if swap_names(&draft, path).is_err() {
        // Not every system or disk can do that. The caller has only just looked at the file.
        return move_into_place(draft, path);
    }
    if is_as_expected(&draft) {
        return Ok(Outcome::Done);
    }
    put_back(draft, path)
}

/// Deletes the file at `path`, if it `is_as_expected`. `spare_name` is an empty file beside it.
pub(crate) fn delete(
    spare_name: TempPath,
    path: &Path,
    is_as_expected: impl Fn(&Path) -> bool,
) -> io::Result<Outcome> {
    fs::rename(path, &spare_name)?;
    if is_as_expected(&spare_name) {
        return Ok(Outcome::Done);
    }
    put_back(spare_name, path)
}

fn move_into_place(draft: TempPath, path: &Path) -> io::Result<Outcome> {
    ledger::move_into_place(draft, path)?;
    Ok(Outcome::Done)
}

fn put_back(set_aside: TempPath, path: &Path) -> io::Result<Outcome> {
    // This is the only copy of somebody's write, so it must outlast a failure.
    let set_aside = set_aside.keep().map_err(|failed| failed.error)?;
    fs::rename(set_aside, path)?;
    Ok(Outcome::ChangedMeanwhile)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn swap_names(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn swap_names(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_to_free_name(path: &Path, new_path: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, path, CWD, new_path, RenameFlags::NOREPLACE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn rename_to_free_name(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_write_after_the_last_look_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let draft = || tempfile::NamedTempFile::new_in(folder.path()).unwrap().into_temp_path();
        let is_as_expected = |path: &Path| fs::read(path).unwrap() == b"as it was seen";
        fs::write(&path, "a peer's write").unwrap();

        assert_eq!(create(draft(), &path).unwrap(), Outcome::ChangedMeanwhile);
        assert_eq!(replace(draft(), &path, is_as_expected).unwrap(), Outcome::ChangedMeanwhile);
        assert_eq!(delete(draft(), &path, is_as_expected).unwrap(), Outcome::ChangedMeanwhile);
        assert_eq!(fs::read(&path).unwrap(), b"a peer's write");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_rename_that_cannot_be_done_leaves_both_files() {
        let folder = tempfile::tempdir().unwrap();
        let [file, taken, subfolder] = ["file", "taken", "sub"].map(|it| folder.path().join(it));
        fs::write(&file, "mine").unwrap();
        fs::write(&taken, "a peer's").unwrap();
        fs::create_dir(&subfolder).unwrap();

        assert_eq!(rename(&file, &taken).unwrap(), Outcome::ChangedMeanwhile);
        assert!(rename(&file, &subfolder).is_err());
        assert_eq!(fs::read(&file).unwrap(), b"mine");
        assert_eq!(fs::read(&taken).unwrap(), b"a peer's");
    }
}
