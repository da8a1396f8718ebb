//! All that moving the checkout to another commit takes, worked out before anything is changed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use checkout::{Checkout, TreeChange};
use decision::commands::SyncError;
use pathnorm::FileKey;
use recorder::{Recorder, SyncNote};

use super::in_index::IndexPlan;
use super::on_disk::DiskPlan;

pub struct Plan {
    pub disk: DiskPlan,
    pub index: IndexPlan,
    /// Where uncommitted work conflicts with the new commits. If there is any, the plan is void.
    pub in_the_way: BTreeSet<PathBuf>,
}

impl Plan {
    /// If `note` is that of a killed `sync`, what that one has done already is left out.
    pub fn make(recorder: &Recorder, git: &Checkout, note: &SyncNote) -> Result<Plan> {
        let changes = git.tree_changes(&note.from, &note.to)?;
        check_that_changes_can_be_seen(git, &changes)?;
        let disk = DiskPlan::make(recorder, git, &changes, note)?;
        let index = IndexPlan::make(recorder, git, &changes, note)?;
        let in_the_way = disk.in_the_way.union(&index.in_the_way).cloned().collect();
        Ok(Plan { disk, index, in_the_way })
    }
}

/// A file that merely seems to have no uncommitted changes would be overwritten.
fn check_that_changes_can_be_seen(git: &Checkout, changes: &[TreeChange]) -> Result<()> {
    let unwatched = git.unwatched_files()?;
    for file in changes.iter().flat_map(TreeChange::files) {
        let path = &file.path;
        if path.to_str().is_none() {
            bail!(SyncError::NameNotUtf8(path.clone()));
        }
        if unwatched.contains(path) {
            bail!(SyncError::Unwatched(FileKey::of_entry(path).with_forward_slashes().into()));
        }
    }
    Ok(())
}
