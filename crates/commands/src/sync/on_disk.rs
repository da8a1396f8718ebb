//! What each file is to become on disk after a `sync`.
//!
//! A file with no uncommitted changes becomes what git would check out. One that has some gets the
//! incoming change merged in. Whatever else stands where a file is to go is in the way, even if git
//! ignores it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use checkout::{BlobReader, Checkout, Export, Stored, TreeChange, TreeFile};
use decision::commands::SyncError;
use ledger::{Kind, Stamp};
use pathnorm::FileKey;
use recorder::files::{self, MAX_REPLACED_BYTES, Snapshot};
use recorder::{FileRecord, Recorder, SyncNote};

use super::folders;
use super::merging::{self, Sides, Update};
use crate::replacement::{NewContent, Replacement, Seen};
use crate::versions::{self, Exact};

#[derive(Default)]
pub struct DiskPlan {
    /// In the order in which they must be made. A deletion may make room for a new file, but a file
    /// with uncommitted changes loses its old name only once it has its new one.
    pub replacements: Vec<Replacement>,
    /// The [`fingerprint`] of what each of those files becomes.
    pub outcomes: BTreeMap<PathBuf, Option<String>>,
    /// The files with uncommitted changes that are replaced, as they are now.
    pub to_save: Vec<Seen>,
    /// The same files, by the names that they will have.
    pub merged: Vec<FileKey>,
    /// Those of them in which git would have seen a conflict.
    pub side_by_side: Vec<FileKey>,
    /// The old and the new name of those that are renamed.
    pub renamed: BTreeMap<PathBuf, PathBuf>,
    /// Git wants an empty folder for each new submodule.
    pub submodules: Vec<PathBuf>,
    pub in_the_way: BTreeSet<PathBuf>,
}

struct Planner<'a> {
    recorder: &'a Recorder<'a>,
    git: &'a Checkout,
    note: &'a SyncNote,
    export: Export,
    /// Taken before git said which files are `dirty`, so that no write can slip in between.
    seen: BTreeMap<PathBuf, Seen>,
    dirty: BTreeSet<PathBuf>,
    /// The files that are deleted before any is written.
    leaving: BTreeSet<FileKey>,
    plan: DiskPlan,
}

impl DiskPlan {
    pub fn make(
        recorder: &Recorder,
        git: &Checkout,
        changes: &[TreeChange],
        note: &SyncNote,
    ) -> Result<DiskPlan> {
        let mut plan = DiskPlan::default();
        for new in changes.iter().flat_map(|change| &change.new) {
            if Stored::from_entry(&new.entry).is_none() {
                plan.submodules.push(new.path.clone());
            }
        }
        let changes: Vec<TreeChange> = changes.iter().map(without_submodules).collect();
        let new_files = changes.iter().flat_map(|change| &change.new);
        let new_paths: Vec<PathBuf> = new_files.map(|file| file.path.clone()).collect();
        let export = git.export(&note.to, &new_paths)?;

        let mut seen = BTreeMap::new();
        for TreeFile { path, .. } in changes.iter().flat_map(TreeChange::files) {
            if files::size(path).max(files::size(&export.path_of(path))) > MAX_REPLACED_BYTES as u64
            {
                bail!(SyncError::TooLarge(path.clone()));
            }
            seen.insert(path.clone(), Seen::now(&FileKey::of_entry(path)));
        }
        let dirty = git.survey()?.dirty.into_iter().map(|status| status.path).collect();
        let leaving = BTreeSet::new();
        Planner { recorder, git, note, export, seen, dirty, leaving, plan }.plan_all(&changes)
    }
}

fn without_submodules(change: &TreeChange) -> TreeChange {
    let file_only = |side: &Option<TreeFile>| match side {
        Some(file) if Stored::from_entry(&file.entry).is_some() => Some(file.clone()),
        _ => None,
    };
    TreeChange { old: file_only(&change.old), new: file_only(&change.new) }
}

impl Planner<'_> {
    fn plan_all(mut self, changes: &[TreeChange]) -> Result<DiskPlan> {
        let mut additions = Vec::new();
        let mut updates = Vec::new();
        for change in changes {
            match (&change.old, &change.new) {
                (Some(old), Some(new))
                    if old.path == new.path || self.has_changes(&old.path)? =>
                {
                    updates.push((old, new));
                }
                (old, new) => {
                    if let Some(old) = old {
                        self.delete(&old.path);
                    }
                    additions.extend(new);
                }
            }
        }
        for new in additions {
            if !self.is_done(&new.path)? {
                self.create(&new.path, self.exported(&new.path)?)?;
            }
        }
        let mut to_merge = Vec::new();
        for (old, new) in updates {
            self.update(old, new, &mut to_merge)?;
        }
        merging::for_each(self.recorder, self.git, to_merge, |sides, record, blobs| {
            self.merge(sides, record, blobs)
        })?;
        Ok(self.plan)
    }

    fn delete(&mut self, path: &Path) {
        if !self.exists(path) {
            return;
        }
        if self.dirty.contains(path) {
            self.plan.in_the_way.insert(path.to_owned());
            return;
        }
        self.leaving.insert(self.seen[path].file.clone());
        self.push_deletion(path, self.seen[path].clone());
    }

    /// Puts `content` at `path`, where the old commit has nothing.
    fn create(&mut self, path: &Path, content: Exact) -> Result<()> {
        let file = self.seen[path].file.clone();
        if let Some(above) = folders::file_above(self.git.root(), path) {
            // The key of a path below a link is that of a file somewhere else.
            if above.is_symlink() || !self.leaving.contains(&FileKey::of_entry(above)) {
                self.plan.in_the_way.insert(above.to_owned());
                return Ok(());
            }
        } else if self.exists(path) && !self.leaving.contains(&file) {
            if self.fingerprint_now(path)? != fingerprint(&content) {
                self.plan.in_the_way.insert(path.to_owned());
            }
            return Ok(());
        } else if !self.exists(path) && path.is_dir() && folders::keeps_a_file(path, &self.leaving)?
        {
            self.plan.in_the_way.insert(path.to_owned());
            return Ok(());
        }
        self.push(path, Seen::absent(&file), &content)
    }

    /// Adds the file to `to_merge` if it has uncommitted changes.
    fn update<'a>(
        &mut self,
        old: &'a TreeFile,
        new: &'a TreeFile,
        to_merge: &mut Vec<Sides<'a>>,
    ) -> Result<()> {
        let is_renamed = self.is_renamed(old, new);
        if !is_renamed && self.is_done(&new.path)? {
            return Ok(());
        }
        if !self.exists(&old.path) {
            self.plan.in_the_way.insert(old.path.clone());
            return Ok(());
        }
        let mut incoming = self.exported(&new.path)?;
        if !self.dirty.contains(&old.path) {
            let seen = self.seen[&old.path].clone();
            // Git would forget that only its owner may read the file.
            if let (Some(update), kind @ Kind::File(_)) =
                (Update::between(&old.entry, &new.entry), seen.read()?.kind)
            {
                incoming.kind = versions::with_mode(kind, update.new.mode);
            }
            return self.push(&new.path, seen.held_by_git(), &incoming);
        }
        if is_renamed || self.fingerprint_now(&old.path)? != fingerprint(&incoming) {
            to_merge.push((old, new));
        }
        Ok(())
    }

    fn is_renamed(&self, old: &TreeFile, new: &TreeFile) -> bool {
        self.seen[&old.path].file != self.seen[&new.path].file
    }

    fn merge(
        &mut self,
        (old, new): Sides,
        record: &FileRecord,
        blobs: &mut BlobReader,
    ) -> Result<()> {
        let seen = Seen::new(record, self.seen[&old.path].stamp);
        let Some(merged) = self.merged((old, new), &seen, record, blobs)? else {
            self.plan.in_the_way.insert(old.path.clone());
            return Ok(());
        };
        self.plan.to_save.push(seen.clone());
        if !self.is_renamed(old, new) {
            return self.push(&new.path, seen, &merged);
        }
        self.create(&new.path, merged)?;
        self.push_deletion(&old.path, seen);
        self.plan.renamed.insert(old.path.clone(), new.path.clone());
        Ok(())
    }

    /// The file with the incoming change. `None` if that conflicts with what it holds.
    fn merged(
        &mut self,
        (old, new): Sides,
        seen: &Seen,
        record: &FileRecord,
        blobs: &mut BlobReader,
    ) -> Result<Option<Exact>> {
        let Snapshot { kind, content, .. } = seen.read()?;
        let (Some(update), Kind::File(_), Some(on_disk)) =
            (Update::between(&old.entry, &new.entry), kind, content)
        else {
            return Ok(None);
        };
        let local = record.conversion.of_version(&on_disk)?;
        let Some(merged) = update.merge_into(self.git, blobs, record, &local)? else {
            return Ok(None);
        };

        let new_name = self.seen[&new.path].file.clone();
        if merged.is_side_by_side {
            self.plan.side_by_side.push(new_name.clone());
        }
        self.plan.merged.push(new_name);
        let kind = update.new_mode().map_or(kind, |mode| versions::with_mode(kind, mode));
        let bytes = record.conversion.to_disk(&merged.content, &on_disk)?;
        Ok(Some(Exact { kind, bytes }))
    }

    fn push(&mut self, path: &Path, old: Seen, content: &Exact) -> Result<()> {
        self.plan.outcomes.insert(path.to_owned(), fingerprint(content));
        self.plan.replacements.push(Replacement { old, new: NewContent::of(content)? });
        Ok(())
    }

    fn push_deletion(&mut self, path: &Path, old: Seen) {
        self.plan.outcomes.insert(path.to_owned(), None);
        self.plan.replacements.push(Replacement { old, new: NewContent::absent() });
    }

    fn exported(&self, path: &Path) -> Result<Exact> {
        read(&Seen::now(&FileKey::of_entry(&self.export.path_of(path))))
    }

    /// Whether there is a file or a link at `path`, and not merely behind a link to a folder.
    fn exists(&self, path: &Path) -> bool {
        files::stamp(path) != Stamp::ABSENT && folders::file_above(self.git.root(), path).is_none()
    }

    fn has_changes(&self, path: &Path) -> Result<bool> {
        Ok(self.dirty.contains(path) && !self.is_done(path)?)
    }

    /// Whether a killed `sync` has changed the file already.
    fn is_done(&self, path: &Path) -> Result<bool> {
        match self.note.on_disk.get(path) {
            Some(outcome) => Ok(self.fingerprint_now(path)? == *outcome),
            None => Ok(false),
        }
    }

    fn fingerprint_now(&self, path: &Path) -> Result<Option<String>> {
        if self.exists(path) { Ok(fingerprint(&read(&self.seen[path])?)) } else { Ok(None) }
    }
}

/// The file, which must not have changed since it was seen.
pub fn read(seen: &Seen) -> Result<Exact> {
    let snapshot = seen.read()?;
    Ok(Exact { kind: snapshot.kind, bytes: snapshot.content.unwrap_or_default() })
}

/// The same for two versions that git could not tell apart. `None` for an absent file.
pub fn fingerprint(version: &Exact) -> Option<String> {
    let kind = match version.kind {
        Kind::Absent => return None,
        Kind::Symlink => "link",
        kind if kind.is_executable() => "executable",
        Kind::File(_) => "file",
    };
    Some(format!("{kind} {}", ledger::digest(&version.bytes)))
}
