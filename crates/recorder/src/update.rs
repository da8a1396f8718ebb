//! Brings one file's journal up to date with the disk. No other code adds a version.
//!
//! An update asks git what it needs first, because no lock is held while git runs. Then, under the
//! file's lock, it notes what was committed, reads the file, finds the author of any change, and saves.

use anyhow::Result;
use decision::author::PROMPTLY;
use decision::privacy::{self, InGit};
use ledger::{
    Basis, Call, Claim, Entry, Journal, Kind, Maker, Record, Stamp, State, Summary, Version,
};
use pathnorm::FileKey;
use terms::{CallId, Statement, Time};

use crate::attribution::{self, Change, LastRecord, Suspects};
use crate::batch::{Batch, NewCommits};
use crate::files::{self, MAX_SAVED_BYTES, Snapshot};
use crate::stated_edit::{self, EndedEdit};
use crate::{thinning, whole_file};

/// How many subagents a claim remembers.
const MOST_AGENTS: usize = 32;

/// Why a file is being recorded. That bears on who may have changed it.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    /// Nothing particular has happened.
    Routine,
    /// The person has typed a prompt, and may have edited files or used `/rewind` before it.
    PersonIsBack,
    /// Somebody needs the record now. If the ledger cannot be written, the record in memory will do.
    Needed,
    /// This call is about to change the file.
    CallStart(&'a Call),
    /// These commands have ended.
    CommandsEnded(&'a [Call]),
    /// This editing call has succeeded, and may have stated its effect.
    EditEnded(&'a Call, Option<&'a Statement>),
    /// The guard itself has changed the file, on behalf of this maker.
    OwnChange(&'a Maker),
}

/// What is known about the file before the update.
#[derive(Default)]
pub(crate) struct Hints {
    /// The file as it was earlier, to be recorded in place of what is on disk now.
    pub snapshot: Option<Snapshot>,
    /// `git status` found no uncommitted change while the file had this stamp.
    pub clean_at: Option<Stamp>,
    /// `git status` found one.
    pub is_dirty: bool,
    /// The call that has just ended copied or moved a secret here.
    pub came_from_secret: bool,
}

/// A file's journal after an update.
pub(crate) struct Updated {
    pub journal: Journal,
    pub summary: Summary,
    /// The index of the first entry that the update added.
    pub first_new: usize,
    /// Git failed, so the journal says who changed the file and holds no copy of it.
    pub failure: Option<anyhow::Error>,
}

/// What git said about the file.
struct GitFacts {
    new_commits: Option<NewCommits>,
    in_git: InGit,
    may_copy: bool,
    failure: Option<anyhow::Error>,
}

pub(crate) fn update_file(
    batch: &mut Batch,
    file: &FileKey,
    occasion: Occasion,
    hints: Hints,
) -> Result<Updated> {
    let ledger = batch.recorder.ledger();
    let now = batch.recorder.now;
    let git = ask_git(batch, file)?;

    let lock = match ledger.copies().lock(file) {
        Ok(lock) => Some(lock),
        Err(_) if matches!(occasion, Occasion::Needed) => None,
        Err(cause) => return Err(cause.into()),
    };
    let mut journal = ledger.copies().journal(file)?;
    let stored_summary = ledger.read(|state| state.summaries.get(file).cloned())?;
    let mut summary = stored_summary.clone().unwrap_or_default();
    let was_unrecorded = journal.is_empty();
    thinning::thin(&mut journal, now);
    let mut first_new = journal.len();

    if let Some(commits) = git.new_commits {
        note_commits(&mut journal, &mut summary, commits, git.may_copy);
    }
    // The file may have been saved before git came to ignore it, or under another name.
    if !git.may_copy && git.in_git != InGit::CouldNotTell && summary.has_copies {
        journal.forget_contents();
        ledger.copies().remove_plain_copies(file)?;
    }

    summary.came_from_secret |= hints.came_from_secret;
    let may_copy = git.may_copy && !summary.came_from_secret;
    let max_bytes = if may_copy { MAX_SAVED_BYTES } else { 0 };
    let is_from_earlier = hints.snapshot.is_some();
    let mut snapshot = hints.snapshot.unwrap_or_else(|| Snapshot::take(file, max_bytes));
    if !may_copy || snapshot.content.as_deref().is_some_and(privacy::is_private_key) {
        snapshot.content = None;
    }
    let is_clean = hints.clean_at == Some(snapshot.stamp)
        && (summary.is_committed || snapshot.kind == Kind::Absent);
    if is_clean || snapshot.kind == Kind::Absent {
        summary.came_from_secret = false;
    }

    let mut addition = Addition { journal: &mut journal, summary: &mut summary, occasion, now };
    let mut claimant = None;
    if is_from_earlier && addition.has_newer_version_than(&snapshot) {
        if let Some(index) = addition.insert_late_snapshot(snapshot) {
            first_new = first_new.min(index);
        }
    } else {
        let suspects = ledger.read(|state| addition.suspects(state, &snapshot))?;
        claimant = addition.add(snapshot, suspects, hints.is_dirty)?;
    }
    first_new = first_new.min(journal.len());
    if is_clean && !summary.is_clean {
        journal.push(Entry::Clean, None);
        summary.is_clean = true;
    }
    summary.has_copies = (0..journal.len()).any(|index| journal.digest(index).is_some());

    // Merely looking at a file that no chat has changed leaves nothing behind.
    let is_only_a_look =
        matches!(occasion, Occasion::Needed) && was_unrecorded && claimant.is_none();
    if lock.is_some() && !is_only_a_look {
        let saved = save(batch, file, &mut journal, &summary, stored_summary, claimant, is_clean);
        if !matches!(occasion, Occasion::Needed) {
            saved?;
        }
    }
    Ok(Updated { journal, summary, first_new, failure: git.failure })
}

fn save(
    batch: &Batch,
    file: &FileKey,
    journal: &mut Journal,
    summary: &Summary,
    stored_summary: Option<Summary>,
    claimant: Option<Maker>,
    is_clean: bool,
) -> Result<()> {
    let ledger = batch.recorder.ledger();
    let now = batch.recorder.now;
    ledger.copies().save(journal, now)?;
    // Moving lines around, or leaving the file as it is committed, is no work to be guarded.
    let claimant = claimant.filter(|maker| maker.basis != Basis::Rearranged && !is_clean);
    if claimant.is_none() && stored_summary.as_ref() == Some(summary) {
        return Ok(());
    }
    ledger.write(|state, records| {
        records.push(Record::Summary(file.clone(), summary.clone()));
        if let Some(maker) = &claimant {
            records.push(claim_for(state, maker, file, now));
        }
    })?;
    Ok(())
}

/// The record that `maker` has changed `file`.
pub(crate) fn claim_for(state: &State, maker: &Maker, file: &FileKey, now: Time) -> Record {
    let earlier = state.chat(&maker.actor.chat).and_then(|chat| chat.claims.get(file));
    let mut agents = earlier.map(|claim| claim.agents.clone()).unwrap_or_default();
    if let Some(agent) = &maker.actor.agent {
        agents.retain(|other| other != agent);
        agents.push(agent.clone());
        agents.drain(..agents.len().saturating_sub(MOST_AGENTS));
    }
    let claim = Claim { call: maker.call.clone(), at: now, agents };
    Record::Claim(maker.actor.chat.clone(), file.clone(), claim)
}

fn ask_git(batch: &mut Batch, file: &FileKey) -> Result<GitFacts> {
    let ledger = batch.recorder.ledger();
    let summary = ledger.read(|state| state.summaries.get(file).cloned())?.unwrap_or_default();
    let journal = ledger.copies().journal(file)?;
    let knows_a_commit = journal.entries().any(|(_, entry)| matches!(entry, Entry::Committed(_)))
        && summary.head != Default::default();

    let mut ask = || -> Result<(Option<NewCommits>, InGit)> {
        let mut new_commits = None;
        let mut is_committed = summary.is_committed;
        if !knows_a_commit || summary.head.stamp != batch.head_stamp {
            let since = if knows_a_commit { Some(summary.head) } else { None };
            let commits = batch.commits_since(since, file, whole_file::former_name(&journal))?;
            is_committed = commits.head_holds_file;
            new_commits = Some(commits);
        }
        // Git's ignore rules do not apply to a file that it holds.
        let in_git = if is_committed { InGit::Visible } else { batch.visibility(file)? };
        Ok((new_commits, in_git))
    };
    let (new_commits, in_git, failure) = match ask() {
        Ok((new_commits, in_git)) => (new_commits, in_git, None),
        Err(cause) => (None, InGit::CouldNotTell, Some(cause)),
    };
    Ok(GitFacts { new_commits, in_git, may_copy: privacy::may_copy(file.name(), in_git), failure })
}

fn note_commits(journal: &mut Journal, summary: &mut Summary, commits: NewCommits, may_copy: bool) {
    // Another process may have done this since git was asked.
    if summary.head == commits.position && whole_file::last_commit(journal).is_some() {
        return;
    }
    for blob in commits.blobs {
        let entry = Entry::Committed(blob.id);
        if whole_file::last_commit(journal).is_none_or(|index| *journal.entry(index) != entry) {
            journal.push(entry, if may_copy { blob.content } else { None });
            summary.is_clean = false;
        }
    }
    summary.head = commits.position;
    summary.is_committed = commits.head_holds_file;
}

/// The adding of one snapshot to a journal.
struct Addition<'a> {
    journal: &'a mut Journal,
    summary: &'a mut Summary,
    occasion: Occasion<'a>,
    now: Time,
}

impl Addition<'_> {
    fn suspects(&self, state: &State, snapshot: &Snapshot) -> Suspects {
        let last_record = self.journal.latest_version();
        let mut change = Change {
            snapshot,
            last_record: last_record
                .map(|(_, version)| LastRecord { stamp: self.summary.stamp, seen: version.seen }),
            not_by: None,
            ending: &[],
            person_is_back: matches!(self.occasion, Occasion::PersonIsBack),
        };
        match self.occasion {
            Occasion::CallStart(call) | Occasion::EditEnded(call, _) => {
                change.not_by = Some(&call.id)
            }
            Occasion::CommandsEnded(calls) => change.ending = calls,
            _ => {}
        }
        attribution::suspects(state, &change)
    }

    /// Adds `snapshot` as the latest version, if it differs from the one that is. Returns the maker
    /// that now has a claim on the file.
    fn add(
        &mut self,
        snapshot: Snapshot,
        suspects: Suspects,
        is_dirty: bool,
    ) -> Result<Option<Maker>> {
        let is_change = self.differs_from_latest(&snapshot);
        self.summary.stamp = snapshot.stamp;
        if let Occasion::EditEnded(call, statement) = self.occasion {
            return self.add_edit(snapshot, is_change, call, statement, &suspects).map(Some);
        }
        let maker = match self.occasion {
            Occasion::OwnChange(maker) => Some(maker.clone()),
            _ => suspects.maker,
        };
        // Without its content, a first version cannot be compared with the committed one. It would
        // pass for the person's uncommitted work, though most likely it is just the committed file.
        let may_be_as_committed = self.journal.latest_version().is_none()
            && snapshot.kind != Kind::Absent
            && snapshot.content.is_none()
            && self.summary.is_committed
            && maker.is_none()
            && !is_dirty;
        if !is_change || may_be_as_committed {
            return Ok(None);
        }
        self.push(snapshot, maker.clone(), suspects.edits_under_way);
        Ok(maker)
    }

    fn add_edit(
        &mut self,
        snapshot: Snapshot,
        is_change: bool,
        call: &Call,
        statement: Option<&Statement>,
        others: &Suspects,
    ) -> Result<Maker> {
        let file = snapshot.file.clone();
        let was_prompt = attribution::delay_of_change(call, &snapshot) <= PROMPTLY;
        let overlaps_call =
            |(_, version): (usize, &Version)| version.edits_under_way.contains(&call.id);
        // A substitution that left no trace was undone at once, and there must be a version to say so.
        let left_no_trace = matches!(statement, Some(Statement::Substitution { .. }))
            && snapshot.content.is_some()
            && !self.journal.versions().any(overlaps_call);
        if is_change || left_no_trace {
            let mut edits_under_way = others.edits_under_way.clone();
            edits_under_way.push(call.id.clone());
            self.push(snapshot, None, edits_under_way);
        }
        let edit = EndedEdit {
            call,
            file: &file,
            statement,
            others,
            is_latest_version_new: is_change,
            was_prompt,
        };
        stated_edit::collect(self.journal, &edit)?;
        self.summary.call = Some(call.id.clone());
        Ok(attribution::maker_for(call, &file, Basis::Stated))
    }

    fn differs_from_latest(&self, snapshot: &Snapshot) -> bool {
        let Some((index, latest)) = self.journal.latest_version() else { return true };
        if latest.kind != snapshot.kind {
            return true;
        }
        match (&snapshot.content, self.journal.digest(index)) {
            (Some(content), Some(digest)) => ledger::digest(content) != digest,
            _ => snapshot.stamp != self.summary.stamp && snapshot.stamp != latest.stamp,
        }
    }

    fn push(&mut self, snapshot: Snapshot, maker: Option<Maker>, edits_under_way: Vec<CallId>) {
        self.drop_half_written_version(maker.as_ref());
        self.summary.at = self.now;
        self.summary.call = maker.as_ref().map(|maker| maker.call.clone());
        self.summary.is_clean = false;
        let version = Version { maker, edits_under_way, ..version_of(&snapshot, self.now) };
        self.journal.push(Entry::Version(version), snapshot.content);
    }

    /// A program that rewrites a file first deletes or empties it. If the guard looked just then,
    /// that version is no state that the call meant to leave, and the next one takes its place.
    fn drop_half_written_version(&mut self, next_maker: Option<&Maker>) {
        let Some((index, latest)) = self.journal.latest_version() else { return };
        let is_empty = self.journal.holds_nothing(index);
        let is_same_call =
            latest.maker.as_ref().zip(next_maker).is_some_and(|(one, next)| one.call == next.call);
        if is_empty && is_same_call && latest.moved_to.is_none() && index + 1 == self.journal.len()
        {
            self.journal.remove(index);
        }
    }

    /// Whether the journal has moved on since `snapshot` was taken.
    fn has_newer_version_than(&self, snapshot: &Snapshot) -> bool {
        let latest = self.journal.latest_version();
        latest.is_some_and(|(_, version)| version.seen >= snapshot.taken)
            && files::stamp(snapshot.file.path()) != snapshot.stamp
    }

    /// Another process recorded the call's write before this one had saved what came before it.
    /// Puts the snapshot in its place if that is certain, and returns the index that it got.
    fn insert_late_snapshot(&mut self, snapshot: Snapshot) -> Option<usize> {
        let Occasion::CallStart(call) = self.occasion else { return None };
        if self.journal.versions().any(|(_, version)| version.stamp == snapshot.stamp) {
            return None;
        }
        let (index, next) =
            self.journal.versions().find(|(_, version)| version.seen >= snapshot.taken)?;
        // The snapshot may hold another command's change, and would pass it off as nobody's. It
        // holds no other edit, since a start is recorded at once where one is under way.
        if let Some(maker) = &next.maker
            && maker.call != call.id
            && maker.basis != Basis::Stated
        {
            return None;
        }
        let version = version_of(&snapshot, self.now);
        self.journal.insert(index, Entry::Version(version), snapshot.content);
        Some(index)
    }
}

fn version_of(snapshot: &Snapshot, now: Time) -> Version {
    Version {
        kind: snapshot.kind,
        stamp: snapshot.stamp,
        at: now,
        seen: snapshot.taken,
        ..Version::default()
    }
}
