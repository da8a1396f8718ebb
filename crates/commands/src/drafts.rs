//! Removes the drafts that a killed command has left beside the files that it was replacing.
//!
//! Git shows them as untracked files. The caller must have taken its turn in the checkout, or they
//! could be those of a command that is still running.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use checkout::Checkout;
use ledger::Ledger;
use pathnorm::FileKey;
use recorder::files::DRAFT_PREFIX;
use tempfile::TempDir;

use crate::context::Context;
use crate::paths::paths_of;
use crate::replacement::{self, Seen};

/// A folder for drafts at the top of the checkout, which git does not show. It goes when dropped.
pub fn new_folder(git: &Checkout) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(git.root())?;
    fs::write(folder.path().join(".gitignore"), "*\n")?;
    Ok(folder)
}

/// Looks at the top, and beside each file that has a record, since `restore` and `revert` change no
/// others. A draft that cannot be removed is no reason to stop those.
pub fn clear_in_checkout(context: &Context, root: &FileKey) {
    let ledger = context.recorder.ledger();
    let paths = ledger.read(|state| paths_of(state.summaries_in(root).map(|(file, _)| file)));
    let at_the_top = root.path().join(DRAFT_PREFIX);
    clear_beside(ledger, paths.unwrap_or_default().iter().chain([&at_the_top])).ok();
}

/// One of them may be a file that was set aside, so a copy of each is saved.
pub fn clear_beside<'a>(ledger: &Ledger, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let folders: BTreeSet<&Path> = paths.filter_map(|path| path.parent()).collect();
    for entry in folders.into_iter().flat_map(fs::read_dir).flatten().flatten() {
        if !entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else {
            replacement::save_copy(ledger, &Seen::now(&FileKey::of_entry(&entry.path())))?;
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
