//! One file with its three versions, and whose each difference between them is.
//!
//! A file can differ from HEAD in four ways, each with an author of its own: its content, its
//! executable bit, its name, and whether it exists at all.

use std::collections::BTreeSet;

use anyhow::Result;
use checkout::{Checkout, Dirty, Mode, Stored};
use decision::commands::{self, Command, Naming, Owner};
use ledger::{Basis, Kind};
use pathnorm::FileKey;
use recorder::{Author, FileRecord, LineView};
use terms::{Actor, AgentId};

use super::obstacle::Obstacle;
use crate::replacement::Seen;
use crate::{checks, own_change, versions};

pub struct ChangedFile<'a> {
    pub git: &'a Checkout,
    pub record: FileRecord,
    pub seen: Seen,
    /// What HEAD holds, under the name [`ChangedFile::committed_name`].
    pub head: Option<Stored>,
    pub staged: Option<Staged>,
    /// What `git status` says.
    pub status: Dirty,
    /// Git takes the executable bit from the disk.
    pub trusts_modes: bool,
    /// Git is in the middle of a merge, a rebase or the like.
    pub is_mid_merge: bool,
    /// The chat or subagent that runs the command.
    pub caller: &'a Actor,
    /// The subagents of its chat that are running.
    pub running_agents: &'a [AgentId],
    pub command: Command,
    pub naming: Naming,
}

/// What the shared index holds.
pub struct Staged {
    /// The name under which it does. After a plain `mv`, that is still the old one.
    pub name: FileKey,
    pub stored: Stored,
    /// In line form. `None` if it has no lines, or if it is the same blob as in HEAD.
    pub changed_text: Option<Vec<u8>>,
}

/// A move of the file that is not committed.
pub struct Move<'a> {
    pub from: &'a FileKey,
    pub author: Option<&'a Author>,
}

impl ChangedFile<'_> {
    pub fn file(&self) -> &FileKey {
        &self.record.file
    }

    pub fn committed_name(&self) -> &FileKey {
        self.record.moved_from.as_ref().unwrap_or(self.file())
    }

    pub fn exists(&self) -> bool {
        self.record.kind() != Kind::Absent
    }

    /// `None` if the file is known only as a whole.
    pub fn lines(&self) -> Option<&LineView> {
        // The blob of a link looks like text, but is not a line of any file.
        if self.head_mode() == Some(Mode::Symlink) { None } else { self.record.lines.as_ref() }
    }

    pub fn head_mode(&self) -> Option<Mode> {
        self.head.as_ref().map(|head| head.mode)
    }

    /// The mode that `git add` would give the file. `None` if it is absent.
    pub fn disk_mode(&self) -> Option<Mode> {
        let is_executable = match self.record.kind() {
            Kind::Absent => return None,
            Kind::Symlink => return Some(Mode::Symlink),
            kind if self.trusts_modes => kind.is_executable(),
            _ => self.head_mode() == Some(Mode::Executable),
        };
        Some(if is_executable { Mode::Executable } else { Mode::File })
    }

    /// Whether the executable bit on disk is not the committed one.
    pub fn has_new_mode(&self) -> bool {
        matches!(
            (self.head_mode(), self.disk_mode()),
            (Some(Mode::File), Some(Mode::Executable)) | (Some(Mode::Executable), Some(Mode::File))
        )
    }

    pub fn owner(&self, author: Option<&Author>) -> Owner {
        match author {
            Some(author) if !self.counts_as_own(&author.actor) => Owner::SomebodyElse,
            Some(author) if author.is_presumed => Owner::PresumablyThisChat,
            Some(_) => Owner::ThisChat,
            None => Owner::SomebodyElse,
        }
    }

    fn counts_as_own(&self, author: &Actor) -> bool {
        let relation = recorder::relation_within_chat(self.caller, author, self.running_agents);
        author.chat == self.caller.chat
            && commands::counts_as_own(self.command, relation, self.caller.agent.is_some())
    }

    pub fn takes_owner(&self, owner: Owner) -> bool {
        commands::takes(self.command, self.naming, owner)
    }

    pub fn takes_any(&self, owners: &BTreeSet<Owner>) -> bool {
        owners.iter().any(|owner| self.takes_owner(*owner))
    }

    pub fn takes_all(&self, owners: &BTreeSet<Owner>) -> bool {
        owners.iter().all(|owner| self.takes_owner(*owner))
    }

    /// Whether the command takes the changes of `author`.
    pub fn takes(&self, author: Option<&Author>) -> bool {
        self.takes_owner(self.owner(author))
    }

    /// The same for an author in the history of the file's lines.
    pub fn takes_lines_of(&self, number: lines::Author) -> bool {
        self.lines().is_some_and(|view| self.takes(view.author(number)))
    }

    pub fn takes_new_mode(&self) -> bool {
        self.has_new_mode() && self.takes(self.record.author_of_mode())
    }

    /// The moves since the file had its committed name, the latest first.
    fn moves(&self) -> Vec<Move<'_>> {
        let mut moves = Vec::new();
        let Some(committed_name) = &self.record.moved_from else { return moves };
        for (index, version) in self.record.journal.versions().rev() {
            let Some(from) = &version.moved_from else { continue };
            moves.push(Move { from, author: self.record.author_of_work(index) });
            if from == committed_name {
                break;
            }
        }
        moves
    }

    /// If the command takes the latest move of the file, the name that it had before.
    pub fn name_before_own_move(&self) -> Option<&FileKey> {
        let own_moves = self.moves().into_iter().take_while(|moved| self.takes(moved.author));
        Some(own_moves.last()?.from)
    }

    /// The owners of the differences between the committed content and that on disk.
    pub fn content_owners(&self) -> BTreeSet<Owner> {
        if !self.exists() {
            // Whatever others had changed has gone with the file.
            let deleter = self.owner(self.record.author_of_existence());
            return if self.head.is_some() { [deleter].into() } else { BTreeSet::new() };
        }
        let Some(view) = self.lines() else {
            let latest = self.record.journal.len().saturating_sub(1);
            return self.owners_of_whole_version(latest);
        };
        if self.has_only_deleted_it() {
            return [Owner::SomebodyElse].into();
        }
        let mut owners = self.owners_of_lines(view, &view.now);
        let is_new_and_empty = self.head.is_none() && view.now.is_empty();
        if is_new_and_empty {
            owners.insert(self.owner(self.record.author_of_existence()));
        }
        owners
    }

    /// Whether all that the chat did was to delete the file or move it away. If there is a file now,
    /// it is somebody else's, and the old lines that are missing from it do not belong there.
    fn has_only_deleted_it(&self) -> bool {
        let mut has_deleted = false;
        for (index, version) in self.record.journal.versions() {
            if self.owner(self.record.author_of_work(index)) == Owner::SomebodyElse {
                continue;
            }
            if version.kind != Kind::Absent {
                return false;
            }
            has_deleted = true;
        }
        has_deleted
    }

    /// The owners of the changes from HEAD to `version`.
    pub fn owners_of_lines(&self, view: &LineView, version: &[u8]) -> BTreeSet<Owner> {
        let authors = view.authors_between(&view.head, version);
        authors.iter().map(|author| self.owner(author.as_ref())).collect()
    }

    /// `version` without the changes that the command takes. Both are in line form.
    pub fn without_own_lines(&self, view: &LineView, version: &[u8]) -> Result<Vec<u8>, Obstacle> {
        let rest = view.history.without(&view.head, version, |it| self.takes_lines_of(it))?;
        let is_sound = checks::keeps_lines_of(view, version, &rest, &|author| !self.takes(author))
            && checks::is_well_formed(self.file(), view, &rest);
        if is_sound { Ok(rest) } else { Err(Obstacle::NotSeparable) }
    }

    /// The owners of the uncommitted content that the version at `index` is built on.
    pub fn owners_of_whole_version(&self, index: usize) -> BTreeSet<Owner> {
        let mut owners = BTreeSet::new();
        for version in self.record.uncommitted_versions_from(index) {
            if self.changed_content(version) {
                owners.insert(self.owner(self.record.author_of_work(version)));
            }
        }
        owners
    }

    /// Whether the version at `index` did more than to move the file or to change its mode.
    fn changed_content(&self, index: usize) -> bool {
        let journal = &self.record.journal;
        if self.record.version(index).is_some_and(|version| version.moved_from.is_some()) {
            return false;
        }
        match (journal.version_before(index), journal.digest(index)) {
            (Some((previous, _)), Some(digest)) => journal.digest(previous) != Some(digest),
            _ => true,
        }
    }

    /// The owners of all differences between HEAD and the disk.
    pub fn owners(&self) -> BTreeSet<Owner> {
        let is_listed_by_git = self.status != Dirty::default();
        if !is_listed_by_git {
            return BTreeSet::new();
        }
        let mut owners = self.content_owners();
        if self.has_new_mode() {
            owners.insert(self.owner(self.record.author_of_mode()));
        }
        owners.extend(self.moves().iter().map(|moved| self.owner(moved.author)));
        owners
    }

    /// Whether a git command of this chat brought about what is on disk.
    pub fn was_changed_by_own_git_command(&self) -> Result<bool> {
        let Some((index, version)) = self.record.journal.latest_version() else { return Ok(false) };
        let Some(maker) = &version.maker else { return Ok(false) };
        let is_by_own_call = maker.basis == Basis::Rearranged
            && !own_change::is_own_command(maker)
            && self.owner(self.record.maker_of(index)) != Owner::SomebodyElse;
        // So is the work of a `revert` or a `restore` that was killed or sandboxed. Those bring in
        // nothing that the file never had.
        Ok(is_by_own_call && !self.has_nothing_new(index)?)
    }

    /// Whether an earlier version had all the changes that the latest one, at `latest`, has.
    fn has_nothing_new(&self, latest: usize) -> Result<bool> {
        let journal = &self.record.journal;
        for (index, version) in journal.versions().rev().skip(1) {
            let had_them_all = match (self.lines(), versions::text(&self.record, index)?) {
                (Some(view), Some(text)) => versions::lies_between(&view.head, &view.now, &text),
                _ => {
                    journal.digest(index).is_some()
                        && journal.digest(index) == journal.digest(latest)
                }
            };
            if had_them_all && version.kind == self.record.kind() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
