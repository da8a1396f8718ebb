//! What lasts as long as the process: the ledger, what git has lately said, and some replays.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use checkout::Oid;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use ledger::{Ledger, Settings, Stamp};
use pathnorm::FileKey;
use terms::Time;

use crate::kept_replays::KeptReplays;

/// The ledger, and the places that the guard leaves alone.
pub struct Store {
    /// The ledger.
    pub ledger: Ledger,
    pub(crate) replays: KeptReplays,
    unguarded_folders: Vec<FileKey>,
    cache: Mutex<GitCache>,
}

/// Answers of git that are worth keeping between calls. Any of them may be forgotten.
#[derive(Default)]
pub(crate) struct GitCache {
    /// By checkout.
    pub recent_heads: HashMap<FileKey, RecentHeads>,
    /// The files that git was found not to ignore.
    pub not_ignored: HashMap<FileKey, NotIgnored>,
}

pub(crate) struct RecentHeads {
    /// The stamp of HEAD for which they hold.
    pub head_stamp: u64,
    /// The commits that HEAD has been at, the newest first.
    pub commits: Vec<Oid>,
}

pub(crate) struct NotIgnored {
    pub at: Time,
    /// The stamps of the ignore files that bear on the file.
    pub ignore_files: Vec<Stamp>,
}

impl Store {
    /// `unguarded_folders` are those in which chats write side by side on purpose.
    pub fn new(ledger: Ledger, unguarded_folders: Vec<FileKey>) -> Store {
        Store {
            ledger,
            replays: KeptReplays::default(),
            unguarded_folders,
            cache: Mutex::default(),
        }
    }

    /// Whether the guard leaves `file` alone.
    pub fn ignores(&self, settings: &Settings, file: &FileKey) -> bool {
        if self.unguarded_folders.iter().any(|folder| folder.holds(file)) {
            return true;
        }
        !settings.ignore.is_empty() && matches_patterns(&settings.ignore, file)
    }

    pub(crate) fn cache(&self) -> MutexGuard<'_, GitCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether git would ignore `file` if `patterns` were the `.gitignore` at the top of its checkout.
/// For a file in no checkout, they stand at the top of the disk.
fn matches_patterns(patterns: &[String], file: &FileKey) -> bool {
    let top = file.checkout().or_else(|| file.path().ancestors().last().map(FileKey::of));
    let name = top.and_then(|top| file.below(&top)).unwrap_or_default();
    let case = if file.ignores_case() { Case::Fold } else { Case::Sensitive };
    let patterns: Vec<_> = patterns.iter().filter_map(gix_glob::parse).collect();

    let is_excluded = |path: &str, is_folder: bool| {
        let file_name_start = path.rfind('/').map(|slash| slash + 1);
        let mode = Mode::NO_MATCH_SLASH_LITERAL;
        let last_match = patterns.iter().rfind(|pattern| {
            pattern.matches_repo_relative_path(
                path.into(),
                file_name_start,
                Some(is_folder),
                case,
                mode,
            )
        });
        last_match.is_some_and(|pattern| !pattern.is_negative())
    };
    // As in git, a file in an excluded folder is excluded, whatever later patterns say.
    let mut folders = name.match_indices('/').map(|(slash, _)| &name[..slash]);
    folders.any(|folder| is_excluded(folder, true)) || is_excluded(&name, false)
}
