//! Shows a command each changed file in turn, and keeps account of the files that it leaves out.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use checkout::{BlobReader, Checkout, Place, Stored};
use decision::commands::{self, Command, LeftOut, Naming, Owner, Unparted};
use decision::text::word;
use ledger::Stamp;
use pathnorm::FileKey;
use recorder::FileRecord;
use recorder::files::{self, MAX_SAVED_BYTES};
use terms::Actor;

use super::candidates::{self, Candidates};
use super::carried_lines::TakenLines;
use super::changed_file::{ChangedFile, Staged};
use super::obstacle::Obstacle;
use crate::context::Context;
use crate::left_out::LeftOutPaths;
use crate::paths::{self, Selection, paths_of};
use crate::replacement::Seen;
use crate::{chats, versions};

/// All that a command is going to do.
pub struct Planned<T> {
    /// What it does with each file that it takes changes from.
    pub steps: BTreeMap<FileKey, T>,
    /// Those of the files in which it takes changes that are only presumed to be the chat's.
    pub presumed: BTreeSet<FileKey>,
    pub left_out: LeftOutPaths,
}

/// Asks `plan_file` what to do with each file in `selection`. It answers `None` for a file that
/// holds nothing to take. Nothing is changed here.
pub fn plan_each<T>(
    context: &Context,
    selection: &Selection,
    command: Command,
    mut plan_file: impl FnMut(&ChangedFile) -> Result<Option<T>, Obstacle>,
) -> Result<Planned<T>> {
    let chat = chats::required_chat(context)?;
    let caller = Actor { chat: chat.clone(), agent: context.actor.and_then(|it| it.agent.clone()) };
    let git = context.recorder.git(&selection.root);
    let candidates = candidates::find(&context.recorder, &chat, selection, command)?;
    let files: Vec<FileKey> = candidates.files.iter().cloned().collect();
    let mut layers = Layers::read(&git, &files)?;
    let trusts_modes = git.trusts_file_modes()?;
    let is_mid_merge = git.unfinished()?.is_some();
    let mut taken_lines = TakenLines::default();
    if commands::stops_at_carried_lines(command) {
        taken_lines = TakenLines::find(&context.recorder, &chat, &selection.root)?;
    }

    let mut planned = Planned {
        steps: BTreeMap::new(),
        presumed: BTreeSet::new(),
        left_out: LeftOutPaths::default(),
    };
    // A commit takes all or nothing of a file that has one author, unless a part of it is staged.
    let may_spare = |file: &FileKey| {
        let is_partly_staged =
            candidates.statuses.get(file).is_some_and(|it| it.staged && it.unstaged);
        command == Command::Commit && taken_lines.is_empty() && !is_partly_staged
    };
    recorder::with_records_sparing_lines(&context.recorder, &files, may_spare, |record| {
        let committed_name = record.moved_from.as_ref().unwrap_or(&record.file);
        let naming = match selection.naming_of(&record.file) {
            Naming::ByItself => Naming::ByItself,
            Naming::ThroughFolder => selection.naming_of(committed_name),
        };
        let changed = ChangedFile {
            git: &git,
            seen: Seen::new(&record, layers.stamps[&record.file]),
            head: layers.head.get(committed_name).cloned(),
            staged: layers.staged(&record)?,
            status: candidates.statuses.get(&record.file).cloned().unwrap_or_default(),
            trusts_modes,
            is_mid_merge,
            caller: &caller,
            running_agents: context.recorder.running_agents,
            command,
            naming,
            record,
        };
        if let Some(source) = taken_lines.source_of_lines_in(&changed) {
            let shown = |file| word(&context.viewpoint.shown(file)).to_string();
            bail!(commands::carried_over_refusal(&shown(source), &shown(changed.file())));
        }
        planned.add(context, &changed, plan_file(&changed))
    })?;

    planned.keep_moves_whole(&candidates);
    planned.account_for_the_rest(&candidates, selection);
    Ok(planned)
}

impl<T> Planned<T> {
    fn add(
        &mut self,
        context: &Context,
        changed: &ChangedFile,
        outcome: Result<Option<T>, Obstacle>,
    ) -> Result<()> {
        let file = changed.file();
        let (taken, left): (Vec<Owner>, Vec<Owner>) =
            changed.owners().into_iter().partition(|owner| changed.takes_owner(*owner));
        if left.contains(&Owner::PresumablyThisChat) {
            self.left_out.add(LeftOut::Presumed, file);
        }
        match outcome {
            Ok(Some(step)) => {
                self.steps.insert(file.clone(), step);
                if taken.contains(&Owner::PresumablyThisChat) {
                    self.presumed.insert(file.clone());
                }
            }
            Ok(None) => {
                if left == [Owner::SomebodyElse] && changed.was_changed_by_own_git_command()? {
                    self.left_out.add(LeftOut::MadeByGit, file);
                }
            }
            Err(Obstacle::LeftOut(reason)) => self.left_out.add(reason, file),
            Err(Obstacle::Failed(cause)) => return Err(cause),
            Err(Obstacle::NotSeparable) => {
                if commands::when_not_separable(&left) == Unparted::StopCommand {
                    bail!(commands::not_separable_refusal(
                        context.viewpoint.caller,
                        &word(&context.viewpoint.shown(file)),
                        &context.viewpoint.argument(file),
                        context.slash,
                    ));
                }
            }
        }
        Ok(())
    }

    /// Where a moved file is left out, so is the deletion of its old name.
    fn keep_moves_whole(&mut self, candidates: &Candidates) {
        for file in self.left_out.files() {
            if let Some(former_name) = candidates.former_names.get(file)
                && !self.steps.contains_key(file)
                && !paths::exists(former_name)
            {
                self.steps.remove(former_name);
            }
        }
    }

    /// Gives a reason for each ignored file, and for each named path that has come to nothing.
    fn account_for_the_rest(&mut self, candidates: &Candidates, selection: &Selection) {
        for file in &candidates.ignored {
            self.left_out.add(LeftOut::Ignored, file);
        }
        for file in &candidates.taken_out_of_index {
            if !self.steps.contains_key(file) {
                self.left_out.add(LeftOut::TakenOutOfIndex, file);
            }
        }
        let mut accounted_for = Vec::new();
        for file in self.steps.keys().chain(self.left_out.files()) {
            accounted_for.push(file.clone());
            accounted_for.extend(candidates.former_names.get(file).cloned());
        }
        for place in &selection.named {
            if accounted_for.iter().any(|file| place.holds(file)) {
                continue;
            }
            let is_known_to_git = candidates.statuses.keys().any(|file| place.holds(file));
            if paths::exists(place) || is_known_to_git {
                self.left_out.add(LeftOut::NoChanges, place);
            } else {
                self.left_out.add(LeftOut::NotFound, place);
            }
        }
    }
}

/// What HEAD, the index and the disk have for all of the files. Git is asked once for each layer.
struct Layers {
    head: BTreeMap<FileKey, Stored>,
    index: BTreeMap<FileKey, Stored>,
    stamps: BTreeMap<FileKey, Stamp>,
    blobs: BlobReader,
}

impl Layers {
    fn read(git: &Checkout, files: &[FileKey]) -> Result<Layers> {
        let stored_in = |place| -> Result<BTreeMap<FileKey, Stored>> {
            let stored = files.iter().zip(git.stored(place, &paths_of(files))?);
            Ok(stored.filter_map(|(file, stored)| Some((file.clone(), stored?))).collect())
        };
        Ok(Layers {
            head: stored_in(Place::Head)?,
            index: stored_in(Place::Index)?,
            stamps: files.iter().map(|file| (file.clone(), files::stamp(file.path()))).collect(),
            blobs: git.blob_reader(MAX_SAVED_BYTES as u64),
        })
    }

    fn staged(&mut self, record: &FileRecord) -> Result<Option<Staged>> {
        let committed_name = record.moved_from.as_ref().unwrap_or(&record.file);
        let name =
            if self.index.contains_key(&record.file) { &record.file } else { committed_name };
        let Some(stored) = self.index.get(name) else { return Ok(None) };

        let is_as_committed = self.head.get(committed_name).is_some_and(|it| it.id == stored.id);
        let mut changed_text = None;
        if !is_as_committed && record.lines.is_some() {
            changed_text = versions::text_of_blob(record, &mut self.blobs, stored)?;
        }
        Ok(Some(Staged { name: name.clone(), stored: stored.clone(), changed_text }))
    }
}
