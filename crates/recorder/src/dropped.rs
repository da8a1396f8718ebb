//! Tells of work that a command dropped from git's keeping: commits, stash entries, staged lines.
//!
//! Such work was in no file, so no journal shows its loss. The mark that was taken before the command
//! says what git held then. Whatever it has let go of since is compared with the files: after
//! `git reset --soft HEAD~` they still have the commit's changes, and after `--hard` they do not.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use checkout::{Blob, BlobReader, Checkout, Mark, Oid, Place, StagedOnly};
use decision::Relation;
use decision::audience::{self, FormerStash, InDoersChat};
use decision::privacy::{self, InGit};
use decision::removal::{Remains, Removal};
use decision::text::short_id;
use ledger::{Basis, Call, Event, Notice, Scope};
use pathnorm::FileKey;
use terms::Actor;

use crate::batch::content_of;
use crate::files::MAX_SAVED_BYTES;
use crate::git_history::{MOST_COMMITS_EXAMINED, files_of, mark_of, peer_ran_git_meanwhile};
use crate::line_sets::{Lines, lines_added, lines_at, lines_of_blob, writers_of};
use crate::notices::notice_to_doer;
use crate::record::FileRecord;
use crate::recorder::Recorder;
use crate::recording::with_records;
use crate::removed_checkouts::is_for_experiments;

/// How many files of a dropped branch or stash entry are compared.
const MOST_FILES_COMPARED: usize = 50;

/// One call that has ended, in one checkout.
struct Aftermath<'a> {
    recorder: &'a Recorder<'a>,
    call: &'a Call,
    scope: &'a Scope,
    git: Checkout,
}

/// The files that `call` changed must have been recorded before this.
pub(crate) fn report(recorder: &Recorder, call: &Call) -> Result<()> {
    for scope in &call.scopes {
        let Some(mark) = mark_of(scope)? else { continue };
        let aftermath = Aftermath { recorder, call, scope, git: recorder.git(&scope.root) };
        let since = aftermath.git.since(&mark)?;
        if !since.former_tips.is_empty() && aftermath.is_the_likely_cause()? {
            for tip in &since.former_tips {
                aftermath.report_commits(tip, &mark)?;
            }
        }
        if scope.moves_refs {
            for stash in &since.former_stashes {
                aftermath.report_stash(stash)?;
            }
        }
        // A stash entry holds the index too.
        if !mark.staged_only.is_empty() && since.stashes.is_empty() {
            aftermath.report_staged(&mark.staged_only)?;
        }
    }
    Ok(())
}

impl Aftermath<'_> {
    /// A script may run git unseen, but so may a peer or the person while it runs.
    fn is_the_likely_cause(&self) -> Result<bool> {
        let Aftermath { recorder, call, scope, .. } = self;
        let peer_ran_git = recorder
            .ledger()
            .read(|state| peer_ran_git_meanwhile(state, call, scope, recorder.now))?;
        Ok(!call.is_allowed && (scope.moves_refs || !(call.background || peer_ran_git)))
    }

    fn report_commits(&self, tip: &Oid, mark: &Mark) -> Result<()> {
        let mut commits = self.git.abandoned_commits(tip)?;
        if !commits.is_empty() {
            let from_elsewhere = self.git.abandoned_commits_from_elsewhere(tip, mark)?;
            commits.retain(|commit| !from_elsewhere.contains(commit));
        }
        let Some(oldest) = commits.last() else { return Ok(()) };
        let mut committers: BTreeMap<FileKey, BTreeSet<Option<Actor>>> = BTreeMap::new();
        for commit in commits.iter().take(MOST_COMMITS_EXAMINED) {
            let maker = self.recorder.ledger().read(|state| state.maker_of(commit))?;
            for file in files_of(&self.git, commit)? {
                committers.entry(file).or_default().insert(maker.clone());
            }
        }
        let files: Vec<FileKey> = committers.keys().cloned().collect();
        let base = self.git.resolve(&format!("{oldest}^"))?;
        let event = Event::CommitsDropped { tip: short_id(tip), count: commits.len() };
        self.for_each_loss(&files, base.as_deref(), tip, |record, added| {
            let writers = writers_of(record, added)?;
            let mut committers = committers[&record.file].clone();
            // A commit with no known maker may be a script's. Its lines tell better whose work it is.
            if writers.are_all_known() {
                committers.remove(&None);
            }
            let mut owners = self.to_be_told_of(&committers)?;
            // The chat's own commit may hold what somebody else had written.
            if owners.is_empty() {
                owners = self.to_be_told_of(&writers.known)?;
            }
            owners
                .first()
                .map_or(Ok(()), |owner| self.tell(owner.as_ref(), &record.file, event.clone()))
        })
    }

    fn report_stash(&self, stash: &Oid) -> Result<()> {
        let maker = self.recorder.ledger().read(|state| {
            self.recorder.relation(state, &self.call.actor, state.maker_of(stash).as_ref())
        })?;
        let facts = FormerStash { maker, may_be_popped: self.scope.brings_lines };
        let event = match audience::of_former_stash(facts) {
            InDoersChat::Nobody => return Ok(()),
            InDoersChat::Model => Event::OwnStashDropped(short_id(stash)),
            InDoersChat::Person => Event::StashDropped(short_id(stash)),
        };
        // An entry's first parent is the commit that it was made on. Its third holds untracked files.
        let Some(base) = self.git.resolve(&format!("{stash}^1"))? else { return Ok(()) };
        let changes = self.git.tree_changes(&base, stash)?;
        let changed = changes.iter().flat_map(|change| change.files());
        let tracked: Vec<FileKey> = changed.map(|file| FileKey::of_entry(&file.path)).collect();
        let untracked_part = self.git.resolve(&format!("{stash}^3"))?;
        let untracked =
            untracked_part.as_ref().map_or(Ok(Vec::new()), |it| files_of(&self.git, it))?;
        if maker == Relation::Person {
            tracked.iter().chain(&untracked).try_for_each(|file| self.credit_the_person(file))?;
        }

        let mut is_gone = false;
        let mut note_loss = |_: &FileRecord, _| {
            is_gone = true;
            Ok(())
        };
        self.for_each_loss(&tracked, Some(&base), stash, &mut note_loss)?;
        if let Some(part) = &untracked_part {
            self.for_each_loss(&untracked, None, part, note_loss)?;
        }
        // A notice that has waited for this entry to go says more.
        let is_about_it = |notice: &Notice| matches!(&notice.event, Event::Destroyed { stash: Some(held_by), .. } if held_by == stash);
        let is_told_anyway = self.recorder.ledger().read(|state| {
            state.chat(&self.call.actor.chat).is_some_and(|it| it.notices.iter().any(is_about_it))
        })?;
        if is_gone && !is_told_anyway { self.tell(None, &self.scope.root, event) } else { Ok(()) }
    }

    /// What the call has popped into `file` is the person's work, and now has no other copy. As a
    /// change that git made, it would pass for lines that some commit holds.
    fn credit_the_person(&self, file: &FileKey) -> Result<()> {
        let copies = self.recorder.ledger().copies();
        let _lock = copies.lock(file)?;
        let mut journal = copies.journal(file)?;
        if let Some((latest, version)) = journal.latest_version()
            && let Some(maker) = &version.maker
            && maker.call == self.call.id
            && maker.basis == Basis::Rearranged
        {
            journal.amend(latest, |version| version.maker = None);
            copies.save(&mut journal, self.recorder.now)?;
        }
        Ok(())
    }

    /// Shows `visit` those of `files` whose change from `base` to `tip` is neither on disk nor in
    /// another commit, each with the lines that the change added.
    fn for_each_loss(
        &self,
        files: &[FileKey],
        base: Option<&str>,
        tip: &str,
        mut visit: impl FnMut(&FileRecord, Lines) -> Result<()>,
    ) -> Result<()> {
        let mut blobs = self.git.blob_reader(MAX_SAVED_BYTES as u64);
        with_records(self.recorder, &files[..files.len().min(MOST_FILES_COMPARED)], |record| {
            let path = record.file.path();
            // A file that was deleted there is still in the commit before.
            let Some((id, after)) = blobs.read_at(tip, path)? else { return Ok(()) };
            let before = match base {
                Some(base) => blobs.read_at(base, path)?.map_or(Blob::Absent, |(_, blob)| blob),
                None => Blob::Absent,
            };
            let latest = record.journal.latest_version();
            let on_disk = latest.map_or(Ok(None), |(index, _)| lines_at(&record, index))?;
            let added = lines_added(&record, &before, &after)?;
            let remains = on_disk.map(|lines| Remains {
                added: added.len(),
                still_there: added.intersection(&lines).count(),
            });
            let is_gone = match remains.and_then(Remains::is_gone) {
                Some(is_gone) => is_gone,
                None => !self.git.is_on_disk(path, &id)?,
            };
            if is_gone && !self.git.is_committed_apart_from(tip, path, &id)? {
                visit(&record, added)?;
            }
            Ok(())
        })
    }

    fn report_staged(&self, versions: &[StagedOnly]) -> Result<()> {
        let paths: Vec<_> = versions.iter().map(|it| it.file.path().to_owned()).collect();
        let settings = self.recorder.ledger().settings()?;
        let mut dropped = BTreeMap::new();
        for (version, staged_now) in versions.iter().zip(self.git.stored(Place::Index, &paths)?) {
            if staged_now.is_none_or(|staged| staged.id != version.index)
                && privacy::may_copy(version.file.name(), InGit::Visible)
                && !self.recorder.store.ignores(&settings, &version.file)
            {
                dropped.insert(version.file.clone(), version);
            }
        }
        let files: Vec<FileKey> = dropped.keys().cloned().collect();
        let mut blobs = self.git.blob_reader(MAX_SAVED_BYTES as u64);
        let (mut owners, mut copies) = (Vec::new(), Vec::new());
        with_records(self.recorder, &files, |record| {
            let version = dropped[&record.file];
            let writers = self.writers_of_staged_only(&record, version, &mut blobs)?;
            if let Some(owner) = self.to_be_told_of(&writers)?.into_iter().next()
                && let Some(content) = content_of(blobs.read(&version.index)?)
                && !privacy::is_private_key(&content)
            {
                owners.push(owner);
                copies.push((record.file, content));
            }
            Ok(())
        })?;
        if copies.is_empty() {
            return Ok(());
        }
        let store = self.recorder.ledger().copies();
        let folder = store.save_plain_folder(&self.scope.root, &copies, self.recorder.now)?;
        for (owner, (file, _)) in owners.iter().zip(&copies) {
            self.tell(owner.as_ref(), file, Event::StagedDropped(folder.clone()))?;
        }
        Ok(())
    }

    /// Who wrote the lines of `version` that were not on disk before the call, and are not committed.
    fn writers_of_staged_only(
        &self,
        record: &FileRecord,
        version: &StagedOnly,
        blobs: &mut BlobReader,
    ) -> Result<BTreeSet<Option<Actor>>> {
        let before_call = record
            .journal
            .versions()
            .rfind(|(_, it)| it.maker.as_ref().is_none_or(|maker| maker.call != self.call.id));
        let Some(on_disk) = before_call.map_or(Ok(None), |(index, _)| lines_at(record, index))?
        else {
            return Ok(BTreeSet::new());
        };
        let before = version.head.as_ref().map_or(Ok(Blob::Absent), |id| blobs.read(id))?;
        let mut lines = &lines_added(record, &before, &blobs.read(&version.index)?)? - &on_disk;
        if let Some(head) = self.git.resolve("HEAD")?
            && let Some((_, committed)) = blobs.read_at(&head, record.file.path())?
        {
            lines = &lines - &lines_of_blob(record, &committed)?;
        }
        let mut writers = writers_of(record, lines)?;
        // What a chat writes is saved, so the person has written the rest.
        if writers.has_unseen_lines {
            writers.known.insert(None);
        }
        Ok(writers.known)
    }

    /// Those of `owners` whose loss to the call is news. `None` among them is the person.
    fn to_be_told_of(&self, owners: &BTreeSet<Option<Actor>>) -> Result<Vec<Option<Actor>>> {
        let doer = &self.call.actor;
        Ok(self.recorder.ledger().read(|state| {
            let is_news = |owner: &&Option<Actor>| {
                let loss = audience::Loss::ToCall {
                    owner: self.recorder.relation(state, doer, owner.as_ref()),
                    is_by_subagent: doer.agent.is_some(),
                    removal: Removal::Discard,
                };
                let is_nobodys = owner.is_none() && is_for_experiments(state, &self.scope.root);
                audience::of(loss).in_doers_chat != InDoersChat::Nobody && !is_nobodys
            };
            owners.iter().filter(is_news).cloned().collect()
        })?)
    }

    fn tell(&self, owner: Option<&Actor>, file: &FileKey, event: Event) -> Result<()> {
        Ok(self.recorder.ledger().append([notice_to_doer(&self.call.actor, owner, file, event)])?)
    }
}
