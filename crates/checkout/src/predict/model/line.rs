//! What the steps so far leave for the next one, for the whole line and for each checkout.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::files::ChangedFile;
use super::refs::Refs;
use crate::predict::answers::{Reach, Watch};
use crate::repository::{Config, Oid};

/// A command line, part of the way through.
pub struct Line<'w> {
    pub watch: Watch<'w>,
    /// Commands are played even in a checkout that has no watched work.
    pub plays_everything: bool,
    /// The position of the step that is being played.
    pub step: usize,
    pub found: Vec<Reach>,
    /// No step has run, so this one will find everything as it is now. Only then can it be known
    /// that git will give up over a file or a branch that is missing.
    pub is_at_start: bool,
    /// A program ran that may have written any file.
    pub ran_script: bool,
    pub written: Vec<PathBuf>,
    pub moves: Vec<Move>,
    /// Each repository's stash by its common git folder, newest first. It is read on first need.
    pub stashes: HashMap<PathBuf, Vec<StashEntry>>,
    /// The folders that `git init` made checkouts of their own.
    pub new_repositories: Vec<PathBuf>,
    /// What `git config` set.
    pub config: Config,
}

/// A file or folder that a step moves.
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

pub enum StashEntry {
    /// It was there before the command line.
    Existing(Oid),
    /// An earlier step made it, from these files as they were then.
    New(Vec<ChangedFile>),
}

/// One checkout, part of the way through. Git is asked for each part on first need.
pub struct CheckoutState {
    /// The watched files that have changes, once `has_surveyed` is set.
    pub files: Vec<ChangedFile>,
    pub has_surveyed: bool,
    /// The watched files that git ignores have been added to `files`.
    pub has_listed_ignored: bool,
    /// If a step left no tracked file changed, how many files had been written by then.
    pub writes_when_last_clean: Option<usize>,
    pub refs: Refs,
    pub config: Option<Config>,
}

impl<'w> Line<'w> {
    pub fn new(watch: Watch<'w>) -> Line<'w> {
        Line {
            watch,
            plays_everything: false,
            step: 0,
            found: Vec::new(),
            is_at_start: true,
            ran_script: false,
            written: Vec::new(),
            moves: Vec::new(),
            stashes: HashMap::new(),
            new_repositories: Vec::new(),
            config: Config::default(),
        }
    }

    /// Where `file` is by now, if the steps so far have moved it.
    pub fn new_place_of(&self, file: &Path) -> Option<PathBuf> {
        if self.moves.is_empty() {
            return None;
        }
        let mut place = file.to_owned();
        for Move { from, to } in &self.moves {
            if let Ok(rest) = place.strip_prefix(from) {
                place = to.join(rest);
            }
        }
        if place == file { None } else { Some(place) }
    }
}

impl CheckoutState {
    pub fn on_branch(branch: Option<String>) -> CheckoutState {
        CheckoutState {
            files: Vec::new(),
            has_surveyed: false,
            has_listed_ignored: false,
            writes_when_last_clean: None,
            refs: Refs::on_branch(branch),
            config: None,
        }
    }
}
