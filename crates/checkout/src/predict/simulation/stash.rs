//! The moves of the stash, which all worktrees of a repository share.

use std::collections::hash_map::Entry;

use shell::Word;

use super::context::Simulation;
use crate::predict::answers::What;
use crate::predict::model::StashEntry;
use crate::repository::Result;

/// The entries that a command takes off the stash.
#[derive(Clone, Copy)]
pub enum WhichStash {
    /// `stash@{n}`.
    At(usize),
    /// All of them, or one that cannot be known.
    All,
}

impl WhichStash {
    /// Reads `stash@{2}` or `2`. With no operand, git takes the newest entry.
    pub fn named(operand: Option<&Word>) -> WhichStash {
        let Some(operand) = operand else {
            return WhichStash::At(0);
        };
        let Some(name) = operand.known() else {
            return WhichStash::All;
        };
        if name == "stash" {
            return WhichStash::At(0);
        }
        let number =
            name.trim_start_matches("refs/").trim_start_matches("stash@{").trim_end_matches('}');
        match number.parse() {
            Ok(position) => WhichStash::At(position),
            Err(_) => WhichStash::All,
        }
    }
}

impl Simulation<'_, '_> {
    pub fn has_watched_stashes(&mut self) -> Result<bool> {
        let watched = self.line.watch.stashes;
        if watched.is_empty() {
            return Ok(false);
        }
        let is_watched =
            |entry: &StashEntry| matches!(entry, StashEntry::Existing(id) if watched.contains(id));
        Ok(self.stash()?.iter().any(is_watched))
    }

    /// The repository's stash by now, newest first.
    pub fn stash(&mut self) -> Result<&mut Vec<StashEntry>> {
        match self.line.stashes.entry(self.checkout.common_dir()) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(unread) => {
                let existing = self.checkout.stashes()?;
                Ok(unread.insert(existing.into_iter().map(StashEntry::Existing).collect()))
            }
        }
    }

    /// Takes entries off the stash, reports the watched ones, and returns them all.
    pub fn take_from_stash(&mut self, which: WhichStash) -> Result<Vec<StashEntry>> {
        let stash = self.stash()?;
        let taken = match which {
            WhichStash::At(position) if position < stash.len() => vec![stash.remove(position)],
            WhichStash::At(_) => Vec::new(),
            WhichStash::All => std::mem::take(stash),
        };
        let mut reached = Vec::new();
        for entry in &taken {
            if let StashEntry::Existing(id) = entry
                && self.line.watch.stashes.contains(id)
            {
                reached.push(id.clone());
            }
        }
        if !reached.is_empty() {
            self.report(What::Stashes(reached));
        }
        Ok(taken)
    }
}
