//! The one door to git. Only `write.rs` takes a lock or changes a repository.

mod args;
mod blobs;
mod branches;
mod changes;
mod git;
mod history;
mod line;
mod plan;
mod reach;
mod refs;
mod staging;
mod stash;
mod survey;
mod write;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use args::{Invocation, parse};
pub use blobs::{Blob, MAX_BLOB};
use git::Git;
pub use git::{Error, Result};
pub use plan::{Disk, Plan, plan, writes};
pub use reach::{Action, Reach, Reached, Watch, What, reach};
pub use refs::{Mark, Since};
pub use survey::{Dirty, Survey};
pub use write::{Attempt, Draft, Entry, Source};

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
}

impl Checkout {
    /// The checkout whose top folder is `root`. Each run of git gets 8 seconds.
    pub fn at(root: &Path) -> Self {
        Checkout { root: root.into(), deadline: None }
    }

    /// Ends every run of git at `deadline`.
    pub fn until(self, deadline: Instant) -> Self {
        Checkout { deadline: Some(deadline), ..self }
    }

    /// Its top folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What `git --version` says.
    pub fn version(&self) -> Result<String> {
        Ok(git::text(&self.git().args(["--version"]).bytes()?).trim().into())
    }

    fn git(&self) -> Git {
        let deadline = self.deadline.unwrap_or_else(|| Instant::now() + Duration::from_secs(8));
        Git::new(&self.root, deadline)
    }

    /// Git's name for `path`, if that lies in this checkout.
    fn name(&self, path: &Path) -> Option<Vec<u8>> {
        let parts = path.strip_prefix(&self.root).ok()?.iter();
        Some(parts.map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/'))
    }

    /// The path that git calls `name`.
    fn path(&self, name: &[u8]) -> PathBuf {
        let mut path = self.root.clone();
        path.extend(Path::new(&git::os_text(name)));
        path
    }
}
