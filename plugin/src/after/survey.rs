//! Finding the files that a script changed, by comparing the checkout at its start and its end.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use checkout::{Layer, Survey};
use decision::author::{self as rule, Evidence};
use ledger::{Call, KEPT_FOR, Record, Scope, Seen};
use pathnorm::FileKey;
use serde::{Deserialize, Serialize};

use super::finish::{evidence, overlapping};
use super::track::{self, Change};
use crate::caller::Caller;
use crate::files::{self, ABSENT};
use crate::guard::{Result, paths};

/// Files are dated by a coarser clock than ours, which may lag by this much.
const LAG: u64 = 20;

/// More new claims than this from one command are a build's output, not a chat's work.
const MOST_FILES: usize = 5000;

pub enum Moment {
    Start,
    /// By the clock that dates files.
    End(u64),
}

/// How a checkout stood when a command started. Git is asked while it already runs.
#[derive(Serialize, Deserialize)]
struct Start {
    head: Option<String>,
    /// The stamp of each file with uncommitted changes; none if the command may have been faster.
    dirty: BTreeMap<String, Option<u64>>,
}

/// At most one `git status` for each checkout.
#[derive(Default)]
pub struct Surveys(BTreeMap<FileKey, Survey>);

fn name(scope: &Scope) -> String {
    format!("start-{}", ledger::digest(scope.root.as_str().as_bytes()))
}

impl Surveys {
    fn of(&mut self, caller: &Caller, root: &FileKey) -> Result<&Survey> {
        Ok(match self.0.entry(root.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(caller.git(root).survey()?),
        })
    }

    pub fn at_start(&mut self, caller: &Caller, call: &Call) -> Result<()> {
        for scope in call.scopes.iter().filter(|scope| scope.files) {
            let survey = self.of(caller, &scope.root)?;
            let earlier = |path: &Path| {
                Some(files::stamp(path))
                    .filter(|stamp| *stamp == ABSENT || files::changed_at(path) <= call.wall)
            };
            let dirty = survey
                .dirty
                .iter()
                .map(|file| (file.path.to_string_lossy().into_owned(), earlier(&file.path)))
                .collect();
            catch_up(caller, call, &scope.root, &dirty)?;
            let start = serde_json::to_vec(&Start { head: survey.head.clone(), dirty })?;
            if caller.guard.ledger.read(|state| state.calls.contains_key(&call.id))? {
                caller.guard.ledger.copies_before(&call.id).save(
                    &name(scope),
                    &start,
                    caller.now,
                )?;
            }
        }
        Ok(())
    }

    pub fn at_end(&mut self, caller: &Caller, call: &Call, end: u64) -> Result<()> {
        for scope in call.scopes.iter().filter(|scope| scope.files && scope.root.path().exists()) {
            let survey = self.of(caller, &scope.root)?;
            if end.saturating_sub(call.wall) <= rule::LONGEST_COMMAND {
                let start = caller.guard.ledger.copies_before(&call.id).read(&name(scope))?;
                let start = start.and_then(|start| serde_json::from_slice(&start).ok());
                Comparison { caller, call, scope, start, survey, end }.record()?;
            }
            release_old_claims(caller, &scope.root, survey)?;
        }
        Ok(())
    }
}

/// Records what the person did to tracked files before `call`, so that its own lines can be told.
fn catch_up(
    caller: &Caller,
    call: &Call,
    root: &FileKey,
    dirty: &BTreeMap<String, Option<u64>>,
) -> Result<()> {
    let behind: Vec<FileKey> = caller.guard.ledger.read(|state| {
        let tracked = state
            .seen
            .range(root..)
            .take_while(|(file, _)| file.as_str().starts_with(root.as_str()));
        let differs = |(file, seen): &(&FileKey, &Seen)| {
            dirty
                .get(&*file.path().to_string_lossy())
                .copied()
                .flatten()
                .is_some_and(|stamp| stamp != seen.stamp)
        };
        let is_expected = |file: &FileKey| {
            state
                .calls
                .values()
                .any(|other| evidence(other, file) > (other.id == call.id).then_some(Evidence::Ran))
        };
        tracked
            .filter(differs)
            .map(|(file, _)| file.clone())
            .filter(|file| !is_expected(file))
            .collect()
    })?;
    track::record(caller, None, behind.into_iter().map(Change::unknown).collect())
}

struct Comparison<'a> {
    caller: &'a Caller<'a>,
    call: &'a Call,
    scope: &'a Scope,
    start: Option<Start>,
    survey: &'a Survey,
    end: u64,
}

impl Comparison<'_> {
    /// Its entry in the survey at the start: `Some(None)` if it had no uncommitted changes.
    fn at_start(&self, path: &Path) -> Option<Option<Option<u64>>> {
        Some(self.start.as_ref()?.dirty.get(&*path.to_string_lossy()).copied())
    }

    /// Whether it lies in a folder that the command deleted, or made by moving another.
    fn in_moved_folder(&self, path: &Path) -> bool {
        self.scope.folders.iter().any(|(folder, existed)| {
            path.starts_with(folder.path()) && folder.path().exists() != *existed
        })
    }

    fn changed_meanwhile(&self, path: &Path, known: bool) -> bool {
        let (stamp, at) = (files::stamp(path), files::changed_at(path));
        let started = self.call.wall;
        self.in_moved_folder(path)
            || match self.at_start(path) {
                Some(Some(Some(earlier))) if earlier == stamp => false,
                // Any new file beside it would date a deletion anew.
                None if stamp == ABSENT => known && at > started,
                None => at > started && at <= self.end,
                Some(_) => at + LAG > started && (stamp == ABSENT || at <= self.end),
            }
    }

    fn record(&self) -> Result<()> {
        let Comparison { caller, call, scope, .. } = self;
        let (ledger, root) = (&caller.guard.ledger, &scope.root);
        let settings = ledger.settings()?;
        let claimed: BTreeSet<FileKey> = ledger.read(|state| {
            state
                .unended()
                .flat_map(|entry| entry.claims_in(root))
                .map(|(file, _)| file.clone())
                .collect()
        })?;
        let changed = self
            .survey
            .dirty
            .iter()
            .filter(|file| self.changed_meanwhile(&file.path, false) && !file.path.is_dir());
        let mut dirty: BTreeMap<FileKey, _> =
            changed.map(|file| (FileKey::of_entry(&file.path), Some(file))).collect();
        if dirty.len() > MOST_FILES {
            dirty.retain(|file, _| claimed.contains(file));
            caller.survive::<()>(Err(format!(
                "a command changed more than {MOST_FILES} files, so they were not claimed"
            )
            .into()));
        }
        // A file that was put back as committed is in no survey, and may have held a chat's lines.
        for file in claimed.iter().filter(|file| {
            self.changed_meanwhile(file.path(), true) && file.checkout().as_ref() == Some(root)
        }) {
            dirty.entry(file.clone()).or_insert_with(|| {
                self.survey.dirty.iter().find(|dirty| dirty.path == file.path())
            });
        }
        let (mut mine, mut nobodys, mut as_committed) = (Vec::new(), Vec::new(), Vec::new());
        for (file, dirty) in
            dirty.into_iter().filter(|(file, _)| !caller.guard.ignores(&settings, file))
        {
            let (stamp, at) = (files::stamp(file.path()), files::changed_at(file.path()));
            let (seen, named, rival) = ledger.read(|state| {
                let live = |other: &&Call| {
                    other.id != call.id && caller.now.abs_diff(other.at) <= rule::LONGEST_COMMAND
                };
                let named = state
                    .calls
                    .values()
                    .filter(live)
                    .any(|other| evidence(other, &file) == Some(Evidence::Writes));
                let rival = overlapping(caller, state, root, at, at + LAG)
                    .filter_map(|other| evidence(other, &file))
                    .max();
                (state.seen.get(&file).cloned(), named, rival)
            })?;
            let own = if self.in_moved_folder(file.path()) {
                Evidence::Writes
            } else {
                evidence(call, &file).unwrap_or(Evidence::Ran)
            };
            let recorded = seen.as_ref().is_some_and(|seen| seen.stamp == stamp);
            if recorded || named || rival > Some(own) || (dirty.is_none() && seen.is_none()) {
                continue;
            }
            let mut change = Change { claim: dirty.is_some(), ..Change::unknown(file) };
            if !rule::is_mine(own, rival) {
                nobodys.push(Change { claim: false, ..change });
                continue;
            }
            let at_start = self.at_start(change.file.path());
            let same_head = self.start.as_ref().is_some_and(|start| start.head == self.survey.head);
            let last_known = seen.is_some_and(|seen| {
                dirty.is_none()
                    || seen.wall >= call.wall
                    || at_start
                        .flatten()
                        .is_some_and(|stamp| stamp.is_none_or(|stamp| stamp == seen.stamp))
                    || at_start.is_none()
            });
            if last_known {
                change.before = track::last_seen(caller, &change.file)?;
            } else if (at_start == Some(None) && same_head)
                || self.in_moved_folder(change.file.path())
            {
                change.existed = dirty.is_some_and(|dirty| dirty.head.is_some());
                as_committed.push(change);
                continue;
            }
            mine.push(change);
        }
        track::record(caller, Some(call), mine)?;
        track::record(caller, None, nobodys)?;
        while !as_committed.is_empty() {
            let mut changes: Vec<Change> =
                as_committed.drain(..as_committed.len().min(crate::work::BATCH)).collect();
            let blobs = caller
                .git(root)
                .read(Layer::Head, &paths(changes.iter().map(|change| &change.file)))?;
            for (change, blob) in changes.iter_mut().zip(blobs) {
                change.before = crate::work::text_of(blob);
            }
            track::record(caller, Some(call), changes)?;
        }
        Ok(())
    }
}

/// A chat that stays open for weeks would otherwise hold every file that it ever changed.
fn release_old_claims(caller: &Caller, root: &FileKey, survey: &Survey) -> Result<()> {
    let (ledger, id) = (&caller.guard.ledger, &caller.chat.id);
    let old: Vec<FileKey> = ledger.read(|state| {
        let claims = state.entry(id).into_iter().flat_map(|me| me.claims_in(root));
        claims
            .filter(|(_, claim)| caller.now.saturating_sub(claim.at) > KEPT_FOR)
            .map(|(file, _)| file.clone())
            .collect()
    })?;
    if old.is_empty() {
        return Ok(());
    }
    let dirty: BTreeSet<&Path> = survey.dirty.iter().map(|file| file.path.as_path()).collect();
    let clean = old
        .into_iter()
        .filter(|file| !dirty.contains(file.path()) && file.checkout().as_ref() == Some(root));
    Ok(ledger.append(clean.map(|file| Record::Release(id.clone(), file)))?)
}
