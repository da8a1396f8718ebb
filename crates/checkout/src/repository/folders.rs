//! Where git keeps its own files for a checkout. This is read from the disk, with no process.
//!
//! Each worktree has a git folder for its HEAD and its index. All worktrees of a repository share
//! a common folder, which holds the objects, the branches and the stash. For the main worktree the
//! two are the same: `.git`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pathnorm::real;

use super::checkout::Checkout;
use super::error::Result;
use super::text::text;

/// A worktree that `git worktree add` made.
pub(crate) struct LinkedWorktree {
    /// Its top folder, which may be gone.
    pub root: PathBuf,
    pub git_dir: PathBuf,
}

impl Checkout {
    /// The git folder that all worktrees of the repository share.
    pub fn common_dir(&self) -> PathBuf {
        let git_dir = self.git_dir();
        match first_line(&git_dir.join("commondir")) {
            Some(common_dir) => real(&git_dir.join(common_dir)),
            None => git_dir,
        }
    }

    /// This checkout's own git folder.
    pub fn git_dir(&self) -> PathBuf {
        follow_git_file(&self.root().join(".git"))
    }

    /// Whether refs and reflogs are kept in binary tables, which only git can read.
    pub(super) fn uses_reftable(&self) -> bool {
        self.common_dir().join("reftable").is_dir()
    }

    /// The top folders of all linked worktrees of the repository.
    pub fn linked_roots(&self) -> Result<Vec<PathBuf>> {
        Ok(self.linked_worktrees()?.into_iter().map(|worktree| worktree.root).collect())
    }

    /// All linked worktrees of the repository.
    pub(crate) fn linked_worktrees(&self) -> Result<Vec<LinkedWorktree>> {
        let entries = match fs::read_dir(self.common_dir().join("worktrees")) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut worktrees = Vec::new();
        for entry in entries {
            let git_dir = entry?.path();
            if let Some(root) = root_of_linked_worktree(&git_dir) {
                worktrees.push(LinkedWorktree { root, git_dir });
            }
        }
        Ok(worktrees)
    }
}

/// The top folder of the checkout whose git folder is `git_dir`. A bare repository has none.
pub(crate) fn owner_of_git_dir(git_dir: &Path) -> Option<PathBuf> {
    let git_dir = follow_git_file(git_dir);
    if git_dir.ends_with(".git") {
        return git_dir.parent().map(Path::to_owned);
    }
    root_of_linked_worktree(&git_dir)
}

fn root_of_linked_worktree(git_dir: &Path) -> Option<PathBuf> {
    let dot_git = git_dir.join(first_line(&git_dir.join("gitdir"))?);
    Some(real(dot_git.parent()?))
}

/// The git folder that `dot_git` is, or that it points to if it is a file.
fn follow_git_file(dot_git: &Path) -> PathBuf {
    let line = first_line(dot_git).unwrap_or_default();
    match line.strip_prefix("gitdir: ") {
        Some(target) => real(&dot_git.with_file_name("").join(target)),
        None => dot_git.to_owned(),
    }
}

/// The first line of one of git's small files, if it can be read.
pub(crate) fn first_line(file: &Path) -> Option<String> {
    let content = text(&fs::read(file).ok()?);
    content.lines().next().map(str::to_owned)
}
