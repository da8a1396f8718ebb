//! The disk as it will be at the present point of the line.
//!
//! In `mkdir new && mv a new`, the folder `new` does not exist when the line is read, but it will
//! when `mv` runs. So what the line makes is laid over what is really there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::context::Files;

/// How many entries one command may have listed, as `find` and `cp -r` do. The call waits
/// meanwhile.
pub const MAX_LISTED_ENTRIES: usize = 3000;

/// How many levels of folders one `mkdir -p` is taken to make.
const MAX_NEW_LEVELS: usize = 64;

pub struct Disk<'a> {
    /// The disk before the line runs.
    pub before: &'a dyn Files,
    new_folders: BTreeSet<PathBuf>,
    /// The files that the line has changed, each with its new text if that is known.
    written: BTreeMap<PathBuf, Option<String>>,
}

impl<'a> Disk<'a> {
    pub fn new(before: &'a dyn Files) -> Disk<'a> {
        Disk { before, new_folders: BTreeSet::new(), written: BTreeMap::new() }
    }

    /// Whether a file or folder is at `path` before the line runs.
    pub fn existed(&self, path: &Path) -> bool {
        self.before.is_dir(path).is_some()
    }

    /// Whether something is at `path` that the line has not touched. If the line has, it may be
    /// gone.
    pub fn is_still_there(&self, path: &Path) -> bool {
        self.existed(path) && !self.written.contains_key(path)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.new_folders.contains(path) || self.before.is_dir(path) == Some(true)
    }

    /// Whether `path` is a symlink before the line runs.
    pub fn is_link(&self, path: &Path) -> bool {
        self.before.is_link(path)
    }

    pub fn text_of(&self, file: &Path) -> Option<String> {
        match self.written.get(file) {
            Some(text) => text.clone(),
            None => self.before.read(file),
        }
    }

    /// What the line itself has written to `file`, if it has and that is known.
    pub fn text_written_to(&self, file: &Path) -> Option<&str> {
        self.written.get(file)?.as_deref()
    }

    /// The names in `folder`, in no order. A name may come twice.
    pub fn list(&self, folder: &Path) -> Vec<String> {
        let mut names = self.before.list(folder);
        for file in self.written.keys() {
            if file.parent() == Some(folder)
                && let Some(name) = file.file_name()
            {
                names.push(name.to_string_lossy().into_owned());
            }
        }
        names
    }

    pub fn count_written(&self) -> usize {
        self.written.len()
    }

    pub fn note_written(&mut self, file: PathBuf, text: Option<String>) {
        self.written.insert(file, text);
    }

    /// Notes that `folder` and its parents exist from now on.
    pub fn note_folder(&mut self, folder: &Path) {
        self.new_folders.extend(folder.ancestors().take(MAX_NEW_LEVELS).map(Path::to_owned));
    }
}
