//! The key under which a file is known, whichever way its path was spelled.
//!
//! A key holds two forms of the path. One is spelled as on disk, to open the file and to show it.
//! The other is folded, and is the only one that is compared. An inode would not do as a key,
//! because editors save a file by putting a new one in its place.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::hash::{Hash, Hasher};
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::checkout::checkout_of;
use crate::folding::Folding;
use crate::links::real;

/// A file or folder. Two keys are equal when they name the same one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct FileKey {
    path: Arc<str>,
    folded: Arc<str>,
}

impl FileKey {
    /// The file that a write to the absolute `path` would change.
    pub fn of(path: &Path) -> FileKey {
        FileKey::of_real(&real(path))
    }

    /// Like [`FileKey::of`], but a symlink is itself the file, as it is for `rm` and git.
    pub fn of_entry(path: &Path) -> FileKey {
        if path.is_symlink()
            && let Some(folder) = path.parent()
            && let Some(name) = path.file_name()
        {
            return FileKey::of_real(&real(folder).join(name));
        }
        FileKey::of(path)
    }

    fn of_real(path: &Path) -> FileKey {
        FileKey::with_folding(&path.to_string_lossy(), Folding::at(path))
    }

    fn with_folding(path: &str, folding: Folding) -> FileKey {
        FileKey::from_forms(path, &folding.fold(path))
    }

    fn from_forms(path: &str, folded: &str) -> FileKey {
        let path: Arc<str> = path.into();
        // The two are the same on most disks, and then they share their memory.
        let folded = if *path == *folded { path.clone() } else { folded.into() };
        FileKey { path, folded }
    }

    /// Where the file is, spelled as on disk.
    pub fn path(&self) -> &Path {
        Path::new(&*self.path)
    }

    /// The last part of the path, spelled as on disk. It is empty for the root of a disk.
    pub fn name(&self) -> &str {
        self.path().file_name().and_then(OsStr::to_str).unwrap_or_default()
    }

    /// The folded path, which all spellings share.
    pub fn as_str(&self) -> &str {
        &self.folded
    }

    /// The whole path with forward slashes, which every shell takes as they are.
    pub fn with_forward_slashes(&self) -> String {
        self.path.replace(MAIN_SEPARATOR, "/")
    }

    /// The root of the innermost checkout that this lies in.
    pub fn checkout(&self) -> Option<FileKey> {
        Some(FileKey::of_real(&checkout_of(self.path())?))
    }

    /// Whether this lies in the checkout at `root`, and not in a worktree or submodule inside it.
    pub fn is_in_checkout(&self, root: &FileKey) -> bool {
        // The first test needs no disk.
        root.holds(self) && self.checkout().as_ref() == Some(root)
    }

    /// Whether `other` is this, or lies below it.
    pub fn holds(&self, other: &FileKey) -> bool {
        // Only the root of a disk ends in a separator.
        let folder = self.folded.trim_end_matches(MAIN_SEPARATOR);
        match other.folded.strip_prefix(folder) {
            Some(rest) => rest.is_empty() || rest.starts_with(MAIN_SEPARATOR),
            None => false,
        }
    }

    /// The path from `folder` down to this, with forward slashes. `None` if this is not in
    /// `folder`.
    pub fn below(&self, folder: &FileKey) -> Option<String> {
        if !folder.holds(self) {
            return None;
        }
        // Parts are counted, since the two may spell the folder differently.
        let parts = self.path().iter().skip(folder.path().iter().count());
        let names: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        Some(names.join("/"))
    }

    /// Whether the disk here takes `A` and `a` for the same.
    pub fn ignores_case(&self) -> bool {
        Folding::at(self.path()).case
    }
}

impl PartialEq for FileKey {
    fn eq(&self, other: &FileKey) -> bool {
        self.folded == other.folded
    }
}

impl Eq for FileKey {}

impl Hash for FileKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded.hash(state);
    }
}

impl PartialOrd for FileKey {
    fn partial_cmp(&self, other: &FileKey) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for FileKey {
    fn cmp(&self, other: &FileKey) -> Ordering {
        self.folded.cmp(&other.folded)
    }
}

/// A key as it is written in the ledger. Other versions read this, so it must not change.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    /// The path, where folding leaves it as it is.
    Plain(String),
    /// The path, and then the folded path.
    Folded(String, String),
}

impl From<Stored> for FileKey {
    fn from(stored: Stored) -> FileKey {
        match stored {
            Stored::Plain(path) => FileKey::from_forms(&path, &path),
            Stored::Folded(path, folded) => FileKey::from_forms(&path, &folded),
        }
    }
}

impl From<FileKey> for Stored {
    fn from(key: FileKey) -> Stored {
        if key.path == key.folded {
            Stored::Plain(key.path.to_string())
        } else {
            Stored::Folded(key.path.to_string(), key.folded.to_string())
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::collections::HashSet;
    use std::fs;

    use super::*;

    fn on_mac(path: &str) -> FileKey {
        FileKey::with_folding(path, Folding { case: true, unicode: true })
    }

    fn on_linux(path: &str) -> FileKey {
        FileKey::with_folding(path, Folding::default())
    }

    #[test]
    fn names_are_the_same_only_where_the_disk_says_so() {
        for (one, other) in [
            ("/r/Read.ME", "/r/read.me"),
            ("/r/caf\u{e9}", "/r/cafe\u{301}"),
            ("/r/Журнал", "/r/журнал"),
        ] {
            assert_eq!(on_mac(one), on_mac(other));
            assert!(HashSet::from([on_mac(one)]).contains(&on_mac(other)));
            assert_ne!(on_linux(one), on_linux(other));
        }
    }

    #[test]
    fn a_folder_holds_its_files_and_not_its_neighbours() {
        for (file, folder, expected) in [
            ("/R/Src/A.js", "/r", Some("Src/A.js")),
            ("/r/a.js", "/", Some("r/a.js")),
            ("/repo/a.js", "/r", None),
        ] {
            assert_eq!(on_mac(file).below(&on_mac(folder)).as_deref(), expected);
        }
    }

    #[test]
    fn a_file_is_only_in_its_innermost_checkout() {
        let temp = tempfile::tempdir().unwrap();
        let key = |path: &str| FileKey::of(&temp.path().join(path));
        fs::create_dir_all(temp.path().join("outer/inner")).unwrap();
        fs::write(temp.path().join("outer/.git"), "").unwrap();
        fs::write(temp.path().join("outer/inner/.git"), "").unwrap();

        assert!(key("outer/src/a.js").is_in_checkout(&key("outer")));
        assert!(key("outer/inner/a.js").is_in_checkout(&key("outer/inner")));
        assert!(!key("outer/inner/a.js").is_in_checkout(&key("outer")));
        assert!(!key("outer/src/a.js").is_in_checkout(&key("outer/src")));
        assert!(!key("a.js").is_in_checkout(&key("outer")));
    }

    #[test]
    fn the_stored_form_is_a_path_or_a_pair() {
        for (key, stored) in
            [(on_linux("/r/A.js"), r#""/r/A.js""#), (on_mac("/r/A.js"), r#"["/r/A.js","/r/a.js"]"#)]
        {
            assert_eq!(serde_json::to_string(&key).unwrap(), stored);
            let read_back: FileKey = serde_json::from_str(stored).unwrap();
            assert_eq!((read_back.path(), read_back.as_str()), (key.path(), key.as_str()));
        }
    }
}
