//! The moves of HEAD and the branches, and the watched commits that a branch then no longer holds.

use shell::Word;

use super::context::Simulation;
use crate::predict::answers::What;
use crate::predict::model::Tip;
use crate::repository::{Oid, Result};

impl Simulation<'_, '_> {
    pub fn head(&self) -> Tip {
        self.state.refs.head.clone()
    }

    /// None when HEAD is detached.
    pub fn current_branch(&self) -> Option<String> {
        self.state.refs.branch.clone()
    }

    /// The commit that `word` would name by now, whether or not there is such a commit.
    pub fn tip_named(&self, word: &Word) -> Tip {
        self.state.refs.tip_named(word)
    }

    /// Whether git would find `tip`. One that cannot be known is taken to exist.
    pub fn exists(&self, tip: &Tip) -> Result<bool> {
        match tip.revision.as_deref() {
            None | Some("HEAD") => Ok(true),
            // This is the pathspec for the top folder, though `:/text` would be a revision.
            Some(":/") => Ok(false),
            Some(revision) => Ok(self.checkout.resolve(revision)?.is_some()),
        }
    }

    /// The commit that `word` names, or `None` if git would give up for want of it.
    pub fn find_commit(&self, word: &Word) -> Result<Option<Tip>> {
        let tip = self.tip_named(word);
        if self.exists(&tip)? { Ok(Some(tip)) } else { Ok(self.commit_that_is_missing_now()) }
    }

    /// Like [`Simulation::find_commit`], for the verbs that go by HEAD when they are given none.
    pub fn find_commit_or_head(&self, word: Option<&Word>) -> Result<Option<Tip>> {
        match word {
            Some(word) => self.find_commit(word),
            None => Ok(Some(self.head())),
        }
    }

    /// A commit that is missing now may still be there in time, if an earlier step fetches it.
    pub fn commit_that_is_missing_now(&self) -> Option<Tip> {
        if self.line.is_at_start { None } else { Some(Tip::UNKNOWN) }
    }

    /// The tip of the local branch `name`, if there is one.
    pub fn find_branch(&self, name: &str) -> Result<Option<Tip>> {
        if let Some(moved) = self.state.refs.moved.get(name) {
            return Ok(Some(moved.clone()));
        }
        let tip = Tip::of_branch(name);
        if self.exists(&tip)? { Ok(Some(tip)) } else { Ok(None) }
    }

    /// Whether `newer` is known to hold `older`.
    pub fn is_ancestor(&self, older: &Tip, newer: &Tip) -> Result<bool> {
        match (&older.revision, &newer.revision) {
            (Some(older_revision), Some(newer_revision)) if !older.has_new_commits() => {
                self.checkout.is_ancestor(older_revision, newer_revision)
            }
            _ => Ok(false),
        }
    }

    /// Whether another worktree has `branch` checked out, which makes git leave it alone.
    pub fn is_checked_out_elsewhere(&self, branch: &str) -> Result<bool> {
        // An earlier step may have freed it.
        if !self.line.is_at_start {
            return Ok(false);
        }
        let linked = self.checkout.linked_worktrees()?;
        let mut git_dirs: Vec<_> = linked.into_iter().map(|worktree| worktree.git_dir).collect();
        let common_dir = self.checkout.common_dir();
        // A bare repository has a HEAD too, but no branch is checked out there.
        if common_dir.ends_with(".git") {
            git_dirs.push(common_dir);
        }
        let own = self.checkout.git_dir();
        for git_dir in git_dirs {
            if git_dir != own && self.checkout.branch_in(&git_dir)?.as_deref() == Some(branch) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts HEAD on `branch`. If its name cannot be known, HEAD is taken to be detached.
    pub fn switch_to_branch(&mut self, branch: Option<&str>, tip: Tip) {
        if branch.is_none() || !self.state.refs.is_current(branch) {
            self.leave_branch(branch, branch, tip);
        } else {
            self.state.refs.switched_to = Some(self.head());
        }
    }

    /// Detaches HEAD at `tip`, which the command calls `label`.
    pub fn detach(&mut self, label: Option<&str>, tip: Tip) {
        self.leave_branch(None, label, tip);
    }

    /// Points `branch`, or a detached HEAD, at `new`.
    pub fn move_branch(&mut self, branch: Option<&str>, new: Tip) -> Result<()> {
        let old = self.state.refs.tip_of(branch);
        self.report_dropped_commits(branch, &old, &new)?;
        if self.target.uses_its_repository {
            self.state.refs.set(branch, new);
        }
        Ok(())
    }

    /// Points the current branch, or a detached HEAD, at `new`.
    pub fn move_head(&mut self, new: Tip) -> Result<()> {
        self.move_branch(self.current_branch().as_deref(), new)
    }

    /// Reports the watched commits that `branch` lets go of: those in `old` and not in `kept`.
    pub fn report_dropped_commits(
        &mut self,
        branch: Option<&str>,
        old: &Tip,
        kept: &Tip,
    ) -> Result<()> {
        let watched = self.line.watch.commits;
        if watched.is_empty() || !self.target.uses_its_repository || old.revision == kept.revision {
            return Ok(());
        }
        let Some(old) = self.existing_commit(old)? else {
            return Ok(());
        };
        let kept = self.existing_commit(kept)?;
        let mut range = vec![old.as_str(), "--not"];
        range.extend(kept.as_deref());
        let dropped = self.checkout.commits(&range)?;
        let mut reached = watched.to_vec();
        reached.retain(|commit| dropped.contains(commit));
        if reached.is_empty() {
            return Ok(());
        }

        // A commit that another branch holds is not lost, unless it leaves the very branch that
        // its author works on: the one of the checkout where it was made.
        let but_this_branch = format!("--exclude={}", branch.unwrap_or("HEAD"));
        range.extend([but_this_branch.as_str(), "--branches"]);
        let mut lost = self.checkout.commits(&range)?;
        if branch.is_some() && branch == self.checkout.branch()?.as_deref() {
            lost.extend(self.checkout.commits_made_here()?);
        }
        reached.retain(|commit| lost.contains(commit));
        if !reached.is_empty() {
            self.report(What::Commits(reached));
        }
        Ok(())
    }

    /// The commit under `tip` that exists before the line runs.
    fn existing_commit(&self, tip: &Tip) -> Result<Option<Oid>> {
        match &tip.revision {
            Some(revision) => self.checkout.resolve_commit(revision),
            None => Ok(None),
        }
    }

    fn leave_branch(&mut self, new_branch: Option<&str>, label: Option<&str>, tip: Tip) {
        if !self.target.uses_its_repository {
            return;
        }
        let refs = &mut self.state.refs;
        refs.previous_branch = refs.branch.take();
        refs.branch = new_branch.map(str::to_owned);
        refs.switched_to = Some(tip.clone());
        refs.head = tip;
        if self.has_watched_files() {
            self.report(What::Switch { to: label.map(str::to_owned) });
        }
    }
}
