//! Questions about commits: what a revision names, and which commits lie behind which.

use std::collections::HashSet;
use std::path::PathBuf;

use super::checkout::{Checkout, Oid};
use super::error::Result;
use super::text::{records, text};

impl Checkout {
    /// The object that `revision` names, if there is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        if revision == "HEAD" {
            return self.head();
        }
        if revision.starts_with('-') {
            return Ok(None);
        }
        self.ask_about_revisions(&["rev-parse", "--quiet", "--verify", revision])
    }

    /// The files that `commit` changes. A merge changes none.
    pub fn files_of(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let diff = self.git().args(["diff-tree", "-r", "-z", "--root"]);
        let output = diff.args(["--no-commit-id", "--name-only", commit]).output()?;
        Ok(records(&output).map(|name| self.path_of(name)).collect())
    }

    /// The last `most` commits that the commit `tip` holds, itself included.
    pub fn latest_commits(&self, tip: &Oid, most: usize) -> Result<HashSet<Oid>> {
        self.commits(&[&format!("--max-count={most}"), tip])
    }

    /// The names of the tags that hold `commit`.
    pub fn tags_holding(&self, commit: &Oid) -> Result<Vec<String>> {
        self.refs_holding(commit, "refs/tags")
    }

    /// The names of the branches that hold `commit`.
    pub fn branches_holding(&self, commit: &Oid) -> Result<Vec<String>> {
        self.refs_holding(commit, "refs/heads")
    }

    fn refs_holding(&self, commit: &Oid, prefix: &str) -> Result<Vec<String>> {
        let list = self.git().args(["for-each-ref", "--format=%(refname:lstrip=2)"]);
        let output = list.args(["--contains", commit, prefix]).output()?;
        Ok(text(&output).lines().map(str::to_owned).collect())
    }

    /// The commit that is checked out; none before the first.
    pub(super) fn head(&self) -> Result<Option<Oid>> {
        // HEAD names nothing on a damaged branch either. Only a sound one can be named.
        let control = self.git().args(["symbolic-ref", "HEAD"]);
        let question = self.git().args(["rev-parse", "--quiet", "--verify", "HEAD"]);
        let output = question.output_unless_rejected(control)?;
        Ok(output.map(|id| text(&id).trim_end().to_owned()))
    }

    /// The branch that was checked out before this one, if there was one.
    pub(crate) fn previous_branch(&self) -> Result<Option<String>> {
        self.ask_about_revisions(&["rev-parse", "--abbrev-ref", "@{-1}"])
    }

    /// The tip of a branch called `name` on any remote, as last fetched.
    pub(crate) fn remote_branch(&self, name: &str) -> Result<Option<Oid>> {
        let list = self.git().args(["for-each-ref", "--format=%(objectname)"]);
        let output = list.arg(format!("refs/remotes/*/{name}")).output()?;
        Ok(text(&output).lines().next().map(str::to_owned))
    }

    /// Whether `newer` holds `older`. It does not if either names nothing.
    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        let (Some(older), Some(newer)) = (self.resolve_commit(older)?, self.resolve_commit(newer)?)
        else {
            return Ok(false);
        };
        Ok(self.commits(&["--max-count=1", &older, "--not", &newer])?.is_empty())
    }

    /// The latest commit that both revisions hold, if there is one.
    pub fn merge_base(&self, first: &str, second: &str) -> Result<Option<Oid>> {
        self.ask_about_revisions(&["merge-base", "--", first, second])
    }

    /// The commit that `revision` names or points to, if there is one.
    pub fn resolve_commit(&self, revision: &str) -> Result<Option<Oid>> {
        // In `:/text`, a suffix would be taken for a part of the text.
        if revision.starts_with(":/") {
            return self.resolve(revision);
        }
        self.resolve(&format!("{revision}^{{commit}}"))
    }

    /// The tree that `revision` names or points to, if there is one.
    pub(crate) fn resolve_tree(&self, revision: &str) -> Result<Option<Oid>> {
        // In two steps, because in `HEAD:src` a suffix would be taken for a part of the path.
        match self.resolve(revision)? {
            Some(id) => self.resolve(&format!("{id}^{{tree}}")),
            None => Ok(None),
        }
    }

    /// The commits that `git rev-list` lists for these arguments, whose revisions must exist.
    pub(crate) fn commits(&self, arguments: &[&str]) -> Result<HashSet<Oid>> {
        let output = self.git().arg("rev-list").args(arguments).arg("--").output()?;
        Ok(text(&output).lines().map(str::to_owned).collect())
    }

    /// The first line that git prints, unless a revision among `arguments` names nothing.
    pub(super) fn ask_about_revisions(&self, arguments: &[&str]) -> Result<Option<String>> {
        let control = self.git().args(["rev-parse", "--git-dir"]);
        let question = self.git().args(arguments);
        let output = question.output_unless_rejected(control)?.unwrap_or_default();
        Ok(text(&output).lines().next().map(str::to_owned))
    }
}
