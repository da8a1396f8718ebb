//! Gives a new worktree the ignored files that it needs in order to run, which git leaves behind.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use checkout::Checkout;
use decision::commands::worktree::{INCLUDE_LIST, explain_included, explain_none_included};
use ledger::Kind;
use pathnorm::FileKey;

use crate::replacement::{NewContent, Replacement, Seen};

/// Copies the files that match `.worktreeinclude`, and that git ignores, to the worktree at `folder`.
/// Returns what there is to say about that. Each sentence starts with a line end.
///
/// The worktree is of use without them, so a failure is only told.
pub fn copy_included(git: &Checkout, folder: &Path) -> String {
    let patterns = git.root().join(INCLUDE_LIST);
    if !patterns.is_file() {
        return String::new();
    }
    let paths = match git.ignored_files_matching(&patterns) {
        Ok(paths) => paths,
        Err(cause) => return explain_none_included(&cause.to_string()),
    };
    let (mut copied, mut failed) = (Vec::new(), Vec::new());
    for path in paths {
        let name = path.strip_prefix(git.root()).unwrap_or(&path);
        let Some(destination) = free_place(folder, name) else { continue };
        match copy(&path, &destination) {
            Ok(()) => copied.push(name.display().to_string()),
            Err(_) => failed.push(name.display().to_string()),
        }
    }
    explain_included(&copied, &failed)
}

/// The path of `name` in `folder`, unless something is there or a link leads it out of the folder.
pub fn free_place(folder: &Path, name: &Path) -> Option<PathBuf> {
    let place = folder.join(name);
    let is_free = place.symlink_metadata().is_err();
    if is_free && FileKey::of(folder).holds(&FileKey::of(&place)) { Some(place) } else { None }
}

fn copy(source: &Path, destination: &Path) -> Result<()> {
    if source.is_symlink() {
        let new = NewContent::SameAs(Kind::Symlink, Seen::now(&FileKey::of_entry(source)));
        return Replacement { old: Seen::absent(&FileKey::of(destination)), new }.write();
    }
    fs::create_dir_all(destination.with_file_name(""))?;
    fs::copy(source, destination)?;
    Ok(())
}
