//! The folders around the files that `sync` changes. A commit may turn a file into a folder, or back.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use pathnorm::FileKey;

/// The file or link that stands where `path` needs a folder, if there is one.
pub fn file_above<'a>(root: &Path, path: &'a Path) -> Option<&'a Path> {
    let above = path.ancestors().skip(1).take_while(|folder| *folder != root);
    above.filter(|folder| folder.symlink_metadata().is_ok_and(|found| !found.is_dir())).last()
}

/// Whether `folder` holds a file, at any depth, that is not among `leaving`.
pub fn keeps_a_file(folder: &Path, leaving: &BTreeSet<FileKey>) -> Result<bool> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let stays = if entry.file_type()?.is_dir() {
            keeps_a_file(&entry.path(), leaving)?
        } else {
            !leaving.contains(&FileKey::of_entry(&entry.path()))
        };
        if stays {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Removes the folders that the deletion of `path` has left empty, as git does.
pub fn remove_emptied_above(path: &Path, shells_folder: &Path) {
    for folder in path.ancestors().skip(1) {
        if folder == shells_folder || fs::remove_dir(folder).is_err() {
            return;
        }
    }
}
