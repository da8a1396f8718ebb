//! Work that git holds only weakly: commits that are on no ref, and versions that are only staged.

use std::path::{Path, PathBuf};

use super::checkout::{Checkout, Oid};
use super::error::Result;
use super::mark::Mark;
use super::text::{records, text};

/// Every ref and every worktree's HEAD. The stash is no safe place, and holds the commit under it.
const ALL_REFS: [&str; 2] = ["--exclude=refs/stash", "--all"];

/// The reflog messages of a move to a commit that came from another repository.
const FETCHING_MESSAGES: [&str; 3] = [
    "--grep-reflog=^(fetch|pull).*: (storing [a-z]+|forced-update|fast-forward)$",
    "--grep-reflog=^branch: Created from (refs/remotes/|FETCH_HEAD)",
    "--grep-reflog=^checkout: moving from .* to FETCH_HEAD$",
];

/// A mark is stored, so it keeps only this many of the latest fetches.
const MOST_FETCHES_MARKED: usize = 100;

impl Checkout {
    /// The commits of `tip` that no ref holds, newest first and without merges.
    pub fn abandoned_commits(&self, tip: &str) -> Result<Vec<Oid>> {
        let walk = self.git().args(["rev-list", "--topo-order", "--no-merges", "--ignore-missing"]);
        let output = walk.args([tip, "--not"]).args(ALL_REFS).arg("--").output()?;
        Ok(text(&output).lines().map(str::to_owned).collect())
    }

    /// Those of the abandoned commits of `tip` that a fetch brought, and that were not made here.
    /// `mark` knows of the fetches to branches that have been deleted since.
    pub fn abandoned_commits_from_elsewhere(&self, tip: &str, mark: &Mark) -> Result<Vec<Oid>> {
        let mut fetched = self.fetched_tips(&["--branches", "--remotes", "HEAD"])?;
        fetched.extend(self.resolve("FETCH_HEAD")?);
        fetched.extend(mark.fetched_tips.iter().cloned());
        let walk = self.git().args(["rev-list", "--ignore-missing", "--stdin", tip, "--not"]);
        let walk = walk.args(ALL_REFS).input(fetched.iter().map(|id| format!("^{id}")), b'\n');
        let never_fetched = text(&walk.output()?);
        let made_here = self.commits_made_here()?;
        let mut commits = self.abandoned_commits(tip)?;
        commits.retain(|commit| !never_fetched.contains(commit) && !made_here.contains(commit));
        Ok(commits)
    }

    pub(super) fn tips_fetched_to_branches(&self) -> Result<Vec<Oid>> {
        self.fetched_tips(&["--branches", &format!("--max-count={MOST_FETCHES_MARKED}")])
    }

    /// The commits that came from another repository, by the reflogs of `refs`. The latest is first.
    fn fetched_tips(&self, refs: &[&str]) -> Result<Vec<Oid>> {
        let walk =
            self.git().args(["log", "--walk-reflogs", "--ignore-missing", "--no-show-signature"]);
        let walk = walk.args(["--format=%H", "--extended-regexp"]).args(FETCHING_MESSAGES);
        Ok(text(&walk.args(refs).arg("--").output()?).lines().map(str::to_owned).collect())
    }

    /// Whether a commit that some ref holds, and `tip` does not, has had `blob` for the file at
    /// `path`. That is so once `tip` has been squashed or picked into another branch.
    pub fn is_committed_apart_from(&self, tip: &str, path: &Path, blob: &str) -> Result<bool> {
        let log = self.git().args(["log", "-1", "--format=%H", "--no-show-signature"]);
        let log =
            log.arg(format!("--find-object={blob}")).args(ALL_REFS).args(["--not", tip, "--"]);
        Ok(!log.arg(format!(":(literal){}", path.display())).output()?.is_empty())
    }

    /// Whether the file at `path` would be stored as `blob`.
    pub fn is_on_disk(&self, path: &Path, blob: &str) -> Result<bool> {
        if !path.is_file() {
            return Ok(false);
        }
        let id = self.git().args(["hash-object", "--"]).arg(path).output()?;
        Ok(text(&id).trim_end() == blob)
    }

    pub(super) fn branch_tips(&self) -> Result<Vec<Oid>> {
        let list = self.git().args(["for-each-ref", "--format=%(objectname)", "refs/heads"]);
        Ok(text(&list.output()?).lines().map(str::to_owned).collect())
    }

    /// The files whose staged version is not the committed one.
    pub(super) fn staged_files(&self) -> Result<Vec<PathBuf>> {
        let diff = self.git().args(["diff", "--cached", "--name-only", "-z", "--no-renames"]);
        Ok(records(&diff.output()?).map(|name| self.path_of(name)).collect())
    }
}
