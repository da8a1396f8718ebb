//! What lasts as long as the process: the ledger, and the places that the guard knows.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use ledger::{Ledger, Process, Settings};
use pathnorm::FileKey;

/// Any failure ends up as one line for the person, so its text is all that matters.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Guard {
    pub ledger: Ledger,
    pub home: FileKey,
    /// The Claude Code that this process serves.
    pub process: Process,
    /// Folders in which chats write side by side on purpose.
    unguarded: Vec<FileKey>,
    /// Files that git was lately found not to ignore, and when.
    unignored: Mutex<BTreeMap<FileKey, u64>>,
}

impl Guard {
    pub fn new(process: Process) -> Result<Guard> {
        // On Windows, Claude Code goes by USERPROFILE, which `dirs` does not read.
        let home = if cfg!(windows) { env::home_dir() } else { dirs::home_dir() }
            .ok_or("there is no home folder")?;
        let variable = |name| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
        let root = variable("COLLISION_GUARD_DIR")
            .unwrap_or_else(|| home.join(".claude").join("mods-data").join("collision-guard"));
        let configs =
            [Some(home.join(".claude")), variable("CLAUDE_CONFIG_DIR")].into_iter().flatten();
        let unguarded = configs
            .flat_map(|config| [config.join("projects"), config.join("mods-data")])
            .chain([root.clone()]);
        Ok(Guard {
            unguarded: unguarded.map(|dir| FileKey::of(&dir)).collect(),
            ledger: Ledger::at(&root),
            home: FileKey::of(&home),
            process,
            unignored: Mutex::default(),
        })
    }

    /// Whether another plugin says that the screen is being recorded.
    pub fn is_recording(&self) -> bool {
        let flag =
            std::fs::read_to_string(self.home.path().join(".claude/mods-data/recording.json"))
                .unwrap_or_default();
        serde_json::from_str::<serde_json::Value>(flag.trim_start_matches('\u{feff}'))
            .is_ok_and(|flag| flag["on"] == true)
    }

    /// Whether the guard leaves `file` alone.
    pub fn ignores(&self, settings: &Settings, file: &FileKey) -> bool {
        self.unguarded.iter().any(|folder| folder.holds(file))
            || (!settings.ignore.is_empty() && matches(&settings.ignore, file))
    }

    /// Those of `files` that may be copied: in a checkout, and not ignored by git as secrets are.
    pub fn copyable(
        &self,
        files: Vec<FileKey>,
        git: impl Fn(&FileKey) -> checkout::Checkout,
    ) -> Result<Vec<FileKey>> {
        let now = crate::clock::now();
        let unignored = || self.unignored.lock().unwrap_or_else(PoisonError::into_inner);
        unignored().retain(|_, at| now.abs_diff(*at) < ledger::MINUTE);
        let (mut copyable, unknown): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| unignored().contains_key(file));
        for (root, mut files) in by_checkout(unknown) {
            let ignored = git(&root).ignored(&paths(&files))?;
            files.retain(|file| !ignored.contains(file.path()));
            unignored().extend(files.iter().map(|file| (file.clone(), now)));
            copyable.extend(files);
        }
        Ok(copyable)
    }
}

/// `files` by the root of their checkout, without those that lie in none.
pub fn by_checkout(files: impl IntoIterator<Item = FileKey>) -> BTreeMap<FileKey, Vec<FileKey>> {
    let mut groups: BTreeMap<FileKey, Vec<FileKey>> = BTreeMap::new();
    for file in files {
        if let Some(root) = file.checkout() {
            groups.entry(root).or_default().push(file);
        }
    }
    groups
}

pub fn paths<'a>(files: impl IntoIterator<Item = &'a FileKey>) -> Vec<PathBuf> {
    files.into_iter().map(|file| file.path().to_owned()).collect()
}

/// As if `patterns` were the `.gitignore` at the top of the file's checkout, or else of the disk.
fn matches(patterns: &[String], file: &FileKey) -> bool {
    let root = file.checkout().or_else(|| file.path().ancestors().last().map(FileKey::of));
    let name = root.and_then(|root| file.below(&root)).unwrap_or_default();
    let case = if file.ignores_case() { Case::Fold } else { Case::Sensitive };
    let patterns: Vec<_> = patterns.iter().filter_map(gix_glob::parse).collect();
    let ends = name.match_indices('/').map(|(at, _)| at).chain([name.len()]);
    ends.into_iter().any(|end| {
        let (part, is_dir) = (&name[..end], Some(end < name.len()));
        let base = part.rfind('/').map(|at| at + 1);
        let last = patterns.iter().rfind(|pattern| {
            pattern.matches_repo_relative_path(
                part.into(),
                base,
                is_dir,
                case,
                Mode::NO_MATCH_SLASH_LITERAL,
            )
        });
        last.is_some_and(|pattern| !pattern.is_negative())
    })
}
