//! Copying, moving and linking: `cp`, `mv`, `install`, `ln`, and PowerShell's forms of them.
//!
//! They share one rule for where a file ends up. `cp a b` writes `b/a` if `b` is a folder, and
//! otherwise `b`.

use std::path::{Path, PathBuf};

use super::reading::Reading;
use crate::effect::{How, Word};
use crate::options::Options;
use crate::state::{MAX_LISTED_ENTRIES, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Copy,
    Move,
    Install,
    Link,
}

/// What happens to a file that is already at the destination.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Overwritten,
    /// It is left alone, as with `cp -n`.
    Kept,
}

/// One command that copies, moves or links.
pub struct Transfer<'a> {
    pub kind: Kind,
    pub sources: &'a [Word],
    pub target: &'a Word,
    pub existing: Existing,
    /// Whether the target is the destination itself even if it is a folder, as with `mv -T`.
    pub target_is_destination: bool,
}

/// Reads the arguments of `cp`, `mv`, `install` or `ln`.
pub fn from_args(state: &mut State, kind: Kind, args: &[Word]) -> Reading {
    let with_value = ["t", "S", "m", "o", "g", "target-directory", "suffix", "mode"];
    let options = Options::parse(args, &with_value);
    let only_makes_folders = kind == Kind::Install && options.has(&["d"]);
    if only_makes_folders {
        return Reading::complete();
    }
    let target_option = options.value(&["t", "target-directory"]);
    let (sources, target) = match (target_option, &options.operands[..]) {
        (Some(target), sources) => (sources, target),
        (None, [sources @ .., target]) if !sources.is_empty() => (sources, target),
        (None, _) => return Reading::Incomplete,
    };
    let keeps_existing = match kind {
        Kind::Link => !options.has(&["f", "force"]),
        Kind::Copy | Kind::Move | Kind::Install => options.has(&["n", "no-clobber"]),
    };
    let existing = if keeps_existing { Existing::Kept } else { Existing::Overwritten };
    // `ln -n` replaces a link to a folder, and does not go into that folder. BSD calls it `-h`.
    let replaces_link = kind == Kind::Link
        && options.has(&["n", "h", "no-dereference"])
        && state.path_of(target).is_some_and(|target| state.disk.is_link(&target));
    let target_is_destination = replaces_link || options.has(&["T", "no-target-directory"]);
    Transfer { kind, sources, target, existing, target_is_destination }.record(state)
}

impl Transfer<'_> {
    pub fn record(&self, state: &mut State) -> Reading {
        let mut is_complete = true;
        for source in self.sources {
            is_complete &= self.record_source(state, source).is_complete();
        }
        Reading::complete_if(is_complete)
    }

    fn record_source(&self, state: &mut State, source: &Word) -> Reading {
        let from = state.path_of(source);
        let to = self.destination_of(state, source);
        if self.existing == Existing::Kept
            && to.as_ref().is_some_and(|to| state.disk.is_still_there(to))
        {
            return Reading::complete();
        }
        if self.kind == Kind::Move
            && let Some(from) = &from
        {
            state.record_write(from.clone(), How::Delete, None);
        }
        let Some(to) = to else {
            return Reading::Incomplete;
        };
        match (self.kind, from) {
            (Kind::Move, Some(from)) => state.record_write(to, How::MoveFrom(from), None),
            (Kind::Move, None) => {
                state.record_write(to, How::Replace, None);
                return Reading::Incomplete;
            }
            (Kind::Copy, Some(from)) if state.disk.is_folder(&from) => {
                record_overwritten_files(state, &from, &to);
                return Reading::Incomplete;
            }
            (Kind::Copy, Some(from)) => {
                let text = state.disk.text_of(&from);
                state.record_write(to.clone(), How::Replace, text.as_deref());
                state.record_copy(from, to);
            }
            // `ln -f` may replace a link at the destination, where other writes go through it.
            (Kind::Link, _) if self.existing == Existing::Overwritten => {
                state.record_write(to.clone(), How::Delete, None);
                if !state.disk.is_link(&to) {
                    state.record_write(to, How::Replace, None);
                }
                return Reading::Incomplete;
            }
            (Kind::Copy, None) | (Kind::Install | Kind::Link, _) => {
                state.record_write(to, How::Replace, None);
            }
        }
        Reading::complete()
    }

    /// Where `source` ends up, if that is known.
    fn destination_of(&self, state: &State, source: &Word) -> Option<PathBuf> {
        let target = state.path_of(self.target)?;
        let must_be_folder = self.sources.len() > 1 && self.target.known()?.ends_with('/');
        let is_folder = must_be_folder || state.disk.is_folder(&target);
        if self.target_is_destination || !is_folder {
            return Some(target);
        }
        // The name is taken from the text, so that `cp -r a/. b` copies into `b` itself.
        let name = source.known()?.trim_end_matches('/').rsplit('/').next()?;
        Some(target.join(name).components().collect())
    }
}

/// Records the files that a copy of the folder `from` overwrites in `to`.
///
/// Only those can hold somebody's work. New files are found afterwards, as they are for a script.
fn record_overwritten_files(state: &mut State, from: &Path, to: &Path) {
    let mut entries_listed = 0;
    let mut waiting = vec![PathBuf::new()];
    while let Some(subfolder) = waiting.pop() {
        for name in state.disk.before.list(&from.join(&subfolder)) {
            entries_listed += 1;
            if entries_listed > MAX_LISTED_ENTRIES || !state.budget.spend(1) {
                return;
            }
            let entry = subfolder.join(name);
            match state.disk.before.is_dir(&to.join(&entry)) {
                Some(true) => waiting.push(entry),
                Some(false) => {
                    state.record_write(to.join(&entry), How::Replace, None);
                    state.record_copy(from.join(&entry), to.join(&entry));
                }
                None => {}
            }
        }
    }
}
