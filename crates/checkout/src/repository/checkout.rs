//! The handle on one working tree, to which the other files of this module add their methods.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pathnorm::Folding;

use super::command::Git;
use super::config::{Config, is_true};
use super::conversion::KnownConversions;
use super::error::{Error, Result};
use super::known_index::IndexLineEnds;
use super::text::{records, text};

/// How long each run of git may take when the caller has set no deadline.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(8);

/// The full name of a git object, in hexadecimal.
pub type Oid = String;

/// One of the three versions that a checkout has of each file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// As last committed.
    Head,
    /// As staged.
    Index,
    /// As on disk.
    Worktree,
}

/// One git working tree. Paths in and out are absolute.
#[derive(Debug, Clone)]
pub struct Checkout {
    root: PathBuf,
    deadline: Option<Instant>,
    folding: Option<Folding>,
    pub(super) runs_hooks: bool,
    pub(super) known_conversions: KnownConversions,
    pub(super) known_index: Option<IndexLineEnds>,
}

impl Checkout {
    /// The checkout whose top folder is `root`. Each run of git gets 8 seconds.
    pub fn at(root: &Path) -> Self {
        Checkout {
            root: root.to_owned(),
            deadline: None,
            folding: None,
            runs_hooks: true,
            known_conversions: KnownConversions::default(),
            known_index: None,
        }
    }

    /// Ends every run of git at `deadline`.
    pub fn until(self, deadline: Instant) -> Self {
        Checkout { deadline: Some(deadline), ..self }
    }

    /// Makes its changes without running any of git's hooks.
    pub fn without_hooks(self) -> Self {
        Checkout { runs_hooks: false, ..self }
    }

    /// Says which names the disk takes for the same, which is otherwise asked of the disk. This
    /// lets the behaviour on macOS and Windows be tested anywhere.
    pub fn with_folding(self, folding: Folding) -> Self {
        Checkout { folding: Some(folding), ..self }
    }

    /// Its top folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What `git --version` says.
    pub fn version(&self) -> Result<String> {
        let version = text(&self.git().arg("--version").output()?);
        if !version.starts_with("git version ") {
            return Err(Error::unexpected_output("--version"));
        }
        Ok(version.trim().to_owned())
    }

    /// A question to git, asked in the top folder.
    pub(crate) fn git(&self) -> Git {
        Git::new(&self.root, self.deadline())
    }

    /// When a question that is asked now has to be answered.
    pub(crate) fn deadline(&self) -> Instant {
        self.deadline.unwrap_or_else(|| Instant::now() + DEFAULT_PATIENCE)
    }

    /// Which names this checkout's disk takes for the same.
    pub(crate) fn folding(&self) -> Folding {
        self.folding.unwrap_or_else(|| Folding::at(&self.root))
    }

    /// Whether `core.fileMode` is on, so that git takes the executable bit from the disk.
    pub fn trusts_file_modes(&self) -> Result<bool> {
        Ok(self.config()?.get("core.fileMode").is_none_or(is_true))
    }

    /// The settings that apply here, from all of git's files.
    pub(crate) fn config(&self) -> Result<Config> {
        let list = self.git().args(["config", "-z", "--list"]).output()?;
        let mut config = Config::default();
        for record in records(&list) {
            let record = text(record);
            match record.split_once('\n') {
                Some((key, value)) => config.set(key, value),
                None => config.set(&record, "true"),
            }
        }
        Ok(config)
    }
}
