//! The names of the folders and files in a ledger.

use std::fs;
use std::path::{Path, PathBuf};

use pathnorm::FileKey;

use crate::disk::digest;

pub(crate) const JOURNAL_NAME: &str = "journal";

/// The folder in `root` that holds a ledger of this format.
pub(crate) fn versioned_folder(root: &Path, format: u32) -> PathBuf {
    root.join(format!("v{format}"))
}

/// The highest number among the folders `v1`, `v2` and so on in `root`. Zero if there is none.
pub(crate) fn newest_format_in(root: &Path) -> u32 {
    let mut newest = 0;
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        if let Some(number) = entry.file_name().to_string_lossy().strip_prefix('v') {
            newest = newest.max(number.parse().unwrap_or(0));
        }
    }
    newest
}

/// The folder that holds one folder for each file.
pub(crate) fn copies_folder(ledger: &Path) -> PathBuf {
    ledger.join("copies")
}

/// The folder that holds the journal and the plain copies of `file`.
pub(crate) fn folder_of(ledger: &Path, file: &FileKey) -> PathBuf {
    copies_folder(ledger).join(folder_name(file))
}

pub(crate) fn journal_of(ledger: &Path, file: &FileKey) -> PathBuf {
    folder_of(ledger, file).join(JOURNAL_NAME)
}

/// A lock file must never be deleted, so sixteen of them serve all files.
pub(crate) fn lock_of(ledger: &Path, file: &FileKey) -> PathBuf {
    ledger.join("locks").join(&folder_name(file)[..1])
}

/// The lock by which chats take turns at `git status` in the checkout at `root`.
pub(crate) fn status_lock_of(ledger: &Path, root: &FileKey) -> PathBuf {
    lock_of(ledger, root).with_added_extension("status")
}

/// The place for a plain copy of `file`. `label` tells it from the other copies of that file.
///
/// Every system takes the name. It needs no quoting, and it keeps the file's extension.
pub(crate) fn plain_copy_of(ledger: &Path, file: &FileKey, label: &str) -> PathBuf {
    const MOST_CHARS: usize = 50;
    let file_name = file.name();
    let is_harmless = |c: char| c.is_alphanumeric() || c == '-' || c == '.';
    let surplus = file_name.chars().count().saturating_sub(MOST_CHARS);
    let end: String =
        file_name.chars().skip(surplus).map(|c| if is_harmless(c) { c } else { '_' }).collect();
    // Windows drops dots at the end of a name.
    folder_of(ledger, file).join(format!("{label}-{}", end.trim_end_matches('.')))
}

fn folder_name(file: &FileKey) -> String {
    digest(file.as_str().as_bytes())
}
