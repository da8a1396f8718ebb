//! What the index is to hold after a `sync`: the new commit, with the same changes staged as before.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use checkout::{BlobReader, Checkout, Entry, Mode, Stored, TreeChange};
use recorder::{FileRecord, Recorder, SyncNote};

use super::merging::{self, Sides, Update};
use crate::staging::{ForGit, IndexUpdate, Staging};

#[derive(Default)]
pub struct IndexPlan {
    /// The entries that change.
    pub update: IndexUpdate,
    /// What the index held for each path of the new commits while the plan was made.
    pub before: BTreeMap<PathBuf, Entry>,
    pub in_the_way: BTreeSet<PathBuf>,
}

struct Planner<'a> {
    recorder: &'a Recorder<'a>,
    git: &'a Checkout,
    note: &'a SyncNote,
    plan: IndexPlan,
}

impl IndexPlan {
    pub fn make(
        recorder: &Recorder,
        git: &Checkout,
        changes: &[TreeChange],
        note: &SyncNote,
    ) -> Result<IndexPlan> {
        let files = changes.iter().flat_map(TreeChange::files);
        let paths: Vec<PathBuf> = files.map(|file| file.path.clone()).collect();
        let before = paths.iter().cloned().zip(git.entries(&paths)?).collect();
        let plan = IndexPlan { before, ..IndexPlan::default() };
        let mut planner = Planner { recorder, git, note, plan };
        let mut to_merge = Vec::new();
        for change in changes {
            planner.add(change, &mut to_merge);
        }
        planner.merge(to_merge)?;
        planner.add_entries_that_would_be_displaced(changes)?;
        Ok(planner.plan)
    }
}

impl Planner<'_> {
    /// Adds the file to `to_merge` if it has staged changes.
    fn add<'a>(&mut self, change: &'a TreeChange, to_merge: &mut Vec<Sides<'a>>) {
        match (&change.old, &change.new) {
            (Some(old), Some(new)) if old.path == new.path => {
                if !self.try_to_set(&new.path, Some(&old.entry), Some(&new.entry)) {
                    to_merge.push((old, new));
                }
            }
            (Some(old), Some(new)) => {
                if self.try_to_set(&old.path, Some(&old.entry), None) {
                    self.set(&new.path, None, Some(&new.entry));
                } else if self.plan.before[&new.path].is_some() {
                    self.plan.in_the_way.insert(new.path.clone());
                } else {
                    // What is staged goes along to the new name.
                    self.push(&old.path, None);
                    to_merge.push((old, new));
                }
            }
            (Some(old), None) => self.set(&old.path, Some(&old.entry), None),
            (None, Some(new)) => self.set(&new.path, None, Some(&new.entry)),
            (None, None) => {}
        }
    }

    fn set(&mut self, path: &Path, old: Option<&String>, new: Option<&String>) {
        if !self.try_to_set(path, old, new) {
            self.plan.in_the_way.insert(path.to_owned());
        }
    }

    /// Takes the entry of `path` from `old` to `new`. False if something else is staged there.
    fn try_to_set(&mut self, path: &Path, old: Option<&String>, new: Option<&String>) -> bool {
        let current = &self.plan.before[path];
        if current.as_ref() == new || self.note.in_index.get(path) == Some(current) {
            return true;
        }
        if current.as_ref() != old {
            return false;
        }
        self.push(path, new.cloned());
        true
    }

    fn push(&mut self, path: &Path, entry: Entry) {
        // A key would follow links on disk, which the index knows nothing of.
        self.plan.update.paths.push(path.to_owned());
        self.plan.update.entries.push(entry);
    }

    fn merge(&mut self, changes: Vec<Sides>) -> Result<()> {
        let (mut new_paths, mut stagings) = (Vec::new(), Vec::new());
        merging::for_each(self.recorder, self.git, changes, |(old, new), record, blobs| {
            match self.merged((old, new), record, blobs)? {
                Some(content) => {
                    new_paths.push(new.path.clone());
                    stagings.push(Staging { file: record.file.clone(), content });
                }
                None => {
                    self.plan.in_the_way.insert(old.path.clone());
                }
            }
            Ok(())
        })?;
        let stored = IndexUpdate::prepare(self.git, &stagings.iter().collect::<Vec<_>>())?;
        for (path, entry) in new_paths.iter().zip(stored.entries) {
            self.push(path, entry);
        }
        Ok(())
    }

    /// `None` if what is staged conflicts with the change from `old` to `new`.
    fn merged(
        &self,
        (old, new): Sides,
        record: &FileRecord,
        blobs: &mut BlobReader,
    ) -> Result<Option<ForGit>> {
        let staged = self.plan.before[&old.path].as_deref().and_then(Stored::from_entry);
        let (Some(staged), Some(update)) = (staged, Update::between(&old.entry, &new.entry)) else {
            return Ok(None);
        };
        if staged.mode == Mode::Symlink {
            return Ok(None);
        }
        let local = merging::in_line_form(blobs, record, &staged)?;
        let Some(merged) = update.merge_into(self.git, blobs, record, &local)? else {
            return Ok(None);
        };
        let mode = update.new_mode().unwrap_or(staged.mode);
        Ok(Some(ForGit::of_lines(&merged.content, &record.conversion, mode)?))
    }

    /// Git would drop a staged `a/b` without a word to make room for a file `a`, and the other way
    /// round. A file with an unresolved conflict has no entry that could be compared.
    fn add_entries_that_would_be_displaced(&mut self, changes: &[TreeChange]) -> Result<()> {
        let new_files: BTreeSet<&Path> =
            changes.iter().flat_map(|change| &change.new).map(|new| new.path.as_path()).collect();
        let new_folders: BTreeSet<&Path> =
            new_files.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        for status in self.git.survey()?.dirty {
            let is_of_new_commits = self.plan.before.contains_key(&status.path);
            let is_displaced = !is_of_new_commits
                && status.index.is_some()
                && (new_folders.contains(status.path.as_path())
                    || status.path.ancestors().any(|above| new_files.contains(above)));
            if is_displaced || (is_of_new_commits && status.unmerged) {
                self.plan.in_the_way.insert(status.path);
            }
        }
        Ok(())
    }
}
