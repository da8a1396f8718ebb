//! Removes the drafts that a killed command has left beside the files that it was replacing.
//!
//! Git shows them as untracked files. The caller must have taken its turn in the checkout, or they
//! could be those of a command that is still running.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ledger::Ledger;
use pathnorm::FileKey;
use recorder::files::DRAFT_PREFIX;

use crate::context::Context;
use crate::paths::paths_of;
use crate::replacement::{self, Seen};

/// Looks beside each file that has a record, since `restore` and `revert` change no others. A
/// draft that cannot be removed is no reason to stop those.
pub fn clear_in_checkout(context: &Context, root: &FileKey) {
    let ledger = context.recorder.ledger();
    let paths = ledger.read(|state| paths_of(state.summaries_in(root).map(|(file, _)| file)));
    clear_beside(ledger, paths.unwrap_or_default().iter()).ok();
}

/// One of them may be a file that was set aside, so a copy of each is saved.
pub fn clear_beside<'a>(ledger: &Ledger, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let folders: BTreeSet<&Path> = paths.filter_map(|path| path.parent()).collect();
    for entry in folders.into_iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            replacement::save_copy(ledger, &Seen::now(&FileKey::of_entry(&entry.path())))?;
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
