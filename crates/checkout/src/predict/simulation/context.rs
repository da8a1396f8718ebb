//! One git command on one checkout: what it works on, its settings, and how it reports.

use std::path::PathBuf;

use pathnorm::real;

use crate::predict::answers::{Reach, What};
use crate::predict::model::{CheckoutState, Line, Slot};
use crate::predict::syntax::Invocation;
use crate::repository::{Checkout, Result, is_true};

/// A checkout that a command acts on, and the parts of it that the command uses.
pub struct Target {
    pub root: PathBuf,
    /// The folder in it that the command's pathspecs start from.
    pub cwd: PathBuf,
    /// False if `--git-dir` names another repository.
    pub uses_its_repository: bool,
    /// False if `--work-tree` names another folder.
    pub uses_its_files: bool,
}

/// One git command on one checkout.
pub struct Simulation<'a, 'w> {
    pub args: &'a Invocation,
    pub checkout: Checkout,
    pub target: Target,
    pub line: &'a mut Line<'w>,
    pub state: &'a mut CheckoutState,
    /// The index that the command works on, which need not be the checkout's.
    pub index: Slot,
    /// The files that the command works on, which need not be the checkout's.
    pub disk: Slot,
}

impl<'a, 'w> Simulation<'a, 'w> {
    pub fn new(
        args: &'a Invocation,
        checkout: Checkout,
        target: Target,
        line: &'a mut Line<'w>,
        state: &'a mut CheckoutState,
    ) -> Self {
        let uses_its_index = target.uses_its_repository && !has_private_index(args, &checkout);
        let index = if uses_its_index { Slot::Index } else { Slot::OtherIndex };
        let disk = if target.uses_its_files { Slot::Disk } else { Slot::OtherDisk };
        Simulation { args, checkout, target, line, state, index, disk }
    }

    pub fn report(&mut self, what: What) {
        self.line.found.push(Reach {
            step: self.line.step,
            root: self.target.root.clone(),
            verb: self.args.verb.clone(),
            command: Box::new(self.args.clone()),
            what,
        });
    }

    /// Whether there is anything here to reach. If not, git need not be asked a thing.
    pub fn has_watched_work(&mut self) -> Result<bool> {
        Ok(self.line.plays_everything
            || !self.line.watch.commits.is_empty()
            || self.has_watched_files()
            || self.has_watched_stashes()?)
    }

    /// A value from git's configuration. The command's own `-c` is laid over it here and never
    /// passed to git, because a setting can name a program to run.
    pub fn setting(&mut self, key: &str) -> Result<Option<String>> {
        if let Some(value) = self.args.config.get(key).or(self.line.config.get(key)) {
            return Ok(Some(value.to_owned()));
        }
        let config = match &mut self.state.config {
            Some(config) => config,
            unread => unread.insert(self.checkout.config()?),
        };
        Ok(config.get(key).map(str::to_owned))
    }

    /// Whether the first of these settings that is set is on.
    pub fn is_enabled(&mut self, keys: &[&str]) -> Result<Option<bool>> {
        for key in keys {
            if let Some(value) = self.setting(key)? {
                return Ok(Some(is_true(&value)));
            }
        }
        Ok(None)
    }
}

fn has_private_index(args: &Invocation, checkout: &Checkout) -> bool {
    let Some(index_file) = args.variable("GIT_INDEX_FILE") else {
        return false;
    };
    let Some(index_file) = index_file.known() else {
        return true;
    };
    real(&args.path_from(checkout.root(), index_file)) != checkout.git_dir().join("index")
}
