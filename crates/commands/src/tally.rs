//! Counts each chat's uncommitted lines, file by file, for the status.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use checkout::{Layer, Reached};
use guard_cmd::Work;
use ledger::State;
use pathnorm::FileKey;
use recorder::Recorder;
use terms::{ChatId, Time};

use crate::context::Context;
use crate::paths::{self, paths_of};
use crate::viewpoint::Viewpoint;

/// Counting reads a file's whole record, and the status has to appear at once.
const MOST_FILES_COUNTED: usize = 100;

/// For each file that was looked at, the chats that have uncommitted work in it.
#[derive(Default)]
pub struct Tally {
    by_file: BTreeMap<FileKey, BTreeMap<ChatId, Work>>,
    /// For each chat and each file that it has moved, the name that the file had.
    former_names: BTreeMap<(ChatId, FileKey), FileKey>,
}

impl Tally {
    pub fn take(context: &Context) -> Result<Tally> {
        let claimed = context.recorder.ledger().read(|state| claimed(state, context.viewpoint))?;
        let mut by_checkout: BTreeMap<FileKey, Vec<FileKey>> = BTreeMap::new();
        for file in claimed {
            if let Some(root) = file.checkout() {
                by_checkout.entry(root).or_default().push(file);
            }
        }
        let mut tally = Tally::default();
        for (root, files) in by_checkout {
            // The status must appear when git is broken too. Those files then have no counts.
            if let Ok(counted) = Tally::of_checkout(&context.recorder, &root, &files) {
                tally.by_file.extend(counted.by_file);
                tally.former_names.extend(counted.former_names);
            }
        }
        Ok(tally)
    }

    pub fn work(&self, chat: &ChatId, file: &FileKey) -> Work {
        match self.by_file.get(file) {
            Some(by_chat) => by_chat.get(chat).copied().unwrap_or(Work::None),
            None => Work::Unknown,
        }
    }

    /// The name from which `chat` has moved `file`, if that is not committed.
    pub fn former_name(&self, chat: &ChatId, file: &FileKey) -> Option<&FileKey> {
        self.former_names.get(&(chat.clone(), file.clone()))
    }

    fn of_checkout(recorder: &Recorder, root: &FileKey, files: &[FileKey]) -> Result<Tally> {
        let survey = recorder.git(root).survey_of(&paths_of(files))?;
        let listed: BTreeSet<PathBuf> =
            survey.dirty.into_iter().map(|status| status.path).collect();
        let mut dirty = Vec::new();
        let mut tally = Tally::default();
        for file in files {
            if !listed.contains(file.path()) {
                tally.by_file.insert(file.clone(), BTreeMap::new());
            } else if dirty.len() < MOST_FILES_COUNTED {
                tally.by_file.insert(file.clone(), BTreeMap::new());
                dirty.push(file.clone());
            }
        }
        tally.add_lines(recorder, &dirty)?;
        tally.add_work_without_lines(recorder, root, &dirty)?;
        Ok(tally)
    }

    fn add_lines(&mut self, recorder: &Recorder, files: &[FileKey]) -> Result<()> {
        recorder::with_records(recorder, files, |record| {
            let mut mover = None;
            if let Some(former_name) = &record.moved_from
                && !paths::exists(former_name)
                && let Some(author) = record.author_of_existence()
            {
                let chat = &author.actor.chat;
                self.former_names.insert((chat.clone(), record.file.clone()), former_name.clone());
                mover = Some(chat.clone());
            }
            let Some(view) = &record.lines else { return Ok(()) };
            let no_lines = Work::Lines { added: 0, removed: 0 };
            let by_chat = self.by_file.entry(record.file.clone()).or_default();
            by_chat.extend(mover.map(|chat| (chat, no_lines)));
            for change in view.history.changes(&view.head, &view.now) {
                let Some(author) = view.author(change.author) else { continue };
                let work = by_chat.entry(author.actor.chat.clone()).or_insert(no_lines);
                if let Work::Lines { added, removed } = work {
                    *added += change.added.len();
                    *removed += change.removed.len();
                }
            }
            Ok(())
        })
    }

    fn add_work_without_lines(
        &mut self,
        recorder: &Recorder,
        root: &FileKey,
        files: &[FileKey],
    ) -> Result<()> {
        let mut reached = Vec::new();
        for path in paths_of(files) {
            reached.push(Reached { path, older: Layer::Head, newer: Layer::Worktree });
        }
        for holder in recorder::holders(recorder, root, &reached)? {
            if let Some(author) = holder.author {
                let by_chat = self.by_file.entry(holder.file).or_default();
                by_chat.entry(author.actor.chat).or_insert(Work::WholeFile);
            }
        }
        Ok(())
    }
}

/// The files that open chats have changed, and closed ones in the reader's checkout, the latest first.
fn claimed(state: &State, viewpoint: &Viewpoint) -> Vec<FileKey> {
    let mut changed_at: BTreeMap<&FileKey, Time> = BTreeMap::new();
    for known in state.all_chats() {
        let is_open = known.chat.is_open(viewpoint.now);
        for (file, claim) in known.claims.iter() {
            if is_open || viewpoint.checkout().is_some_and(|root| root.holds(file)) {
                let latest = changed_at.entry(file).or_default();
                *latest = claim.at.max(*latest);
            }
        }
    }
    let mut files: Vec<FileKey> = changed_at.keys().copied().cloned().collect();
    files.sort_by_key(|file| Reverse(changed_at[file]));
    files
}
