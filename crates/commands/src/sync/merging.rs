//! Merges an incoming change of one file with the uncommitted changes in it.

use std::collections::BTreeMap;

use anyhow::Result;
use checkout::{BlobReader, Checkout, Mode, Stored, TreeFile};
use pathnorm::FileKey;
use recorder::files::MAX_REPLACED_BYTES;
use recorder::{FileRecord, Recorder};

use crate::{checks, versions};

/// A file as the old commit has it, and as the new one does.
pub type Sides<'a> = (&'a TreeFile, &'a TreeFile);

/// Shows `merge` each of `changes` with the record of its old name. Git is asked about all at once.
pub fn for_each(
    recorder: &Recorder,
    git: &Checkout,
    changes: Vec<Sides>,
    mut merge: impl FnMut(Sides, &FileRecord, &mut BlobReader) -> Result<()>,
) -> Result<()> {
    // Where the disk ignores case, two of git's files can be one.
    let mut by_file: BTreeMap<FileKey, Vec<Sides>> = BTreeMap::new();
    for (old, new) in changes {
        by_file.entry(FileKey::of_entry(&old.path)).or_default().push((old, new));
    }
    let files: Vec<FileKey> = by_file.keys().cloned().collect();
    let mut blobs = git.blob_reader(MAX_REPLACED_BYTES as u64);
    recorder::with_records(recorder, &files, |record| {
        by_file[&record.file].iter().try_for_each(|sides| merge(*sides, &record, &mut blobs))
    })
}

/// What the new commits do to a file that they keep.
pub struct Update {
    pub old: Stored,
    pub new: Stored,
}

/// The file with both sets of changes, in line form.
pub struct Merged {
    pub content: Vec<u8>,
    /// Git would have seen a conflict, because some of the changes are next to each other.
    pub is_side_by_side: bool,
}

impl Update {
    /// `None` if either side is a link or a submodule, whose changes cannot be merged.
    pub fn between(old_entry: &str, new_entry: &str) -> Option<Update> {
        let (old, new) = (Stored::from_entry(old_entry)?, Stored::from_entry(new_entry)?);
        if old.mode == Mode::Symlink || new.mode == Mode::Symlink {
            return None;
        }
        Some(Update { old, new })
    }

    /// The mode that the new commits give the file, if they change it.
    pub fn new_mode(&self) -> Option<Mode> {
        if self.old.mode == self.new.mode { None } else { Some(self.new.mode) }
    }

    /// Applies it to `local`, which is in line form. `None` if the two conflict.
    pub fn merge_into(
        &self,
        git: &Checkout,
        blobs: &mut BlobReader,
        record: &FileRecord,
        local: &[u8],
    ) -> Result<Option<Merged>> {
        let base = in_line_form(blobs, record, &self.old)?;
        let incoming = in_line_form(blobs, record, &self.new)?;
        if local == base || local == incoming {
            return Ok(Some(Merged { content: incoming, is_side_by_side: false }));
        }
        if incoming == base {
            return Ok(Some(Merged { content: local.to_vec(), is_side_by_side: false }));
        }

        let mut content = git.merge_file(&base, local, &incoming)?;
        let is_side_by_side = content.is_none();
        if let (None, Some(view)) = (&content, &record.lines)
            && lines::is_text(local)
            && lines::is_text(&incoming)
        {
            content = view.history.interleave(&base, local, &incoming);
        }
        match content {
            Some(content) if is_sound(record, local, &content) => {
                Ok(Some(Merged { content, is_side_by_side }))
            }
            _ => Ok(None),
        }
    }
}

/// A blob of the file of `record`, in line form.
pub fn in_line_form(
    blobs: &mut BlobReader,
    record: &FileRecord,
    stored: &Stored,
) -> Result<Vec<u8>> {
    let blob = versions::read_blob(blobs, stored)?;
    Ok(record.conversion.of_blob(&blob)?.into_owned())
}

fn is_sound(record: &FileRecord, local: &[u8], merged: &[u8]) -> bool {
    let keeps_every_line = match &record.lines {
        Some(view) => checks::keeps_lines_of(view, local, merged, &|_| true),
        None => true,
    };
    keeps_every_line && recorder::is_well_formed(&record.file, merged)
}
