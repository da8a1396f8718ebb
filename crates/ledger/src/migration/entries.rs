//! Decides which entries a file's new journal starts with.
//!
//! Format 1 knew a file in one of two ways. Mostly it had a weave, which becomes a run of versions.
//! For a binary or an ignored file it had only claims, and each of those becomes a version with no
//! content.

use std::fs::Metadata;

use pathnorm::FileKey;
use terms::{Actor, CallId, DiskTime, Time};

use super::made_up;
use super::old_folder::OldFolder;
use super::old_log::{CallUnderWay, ChatsClaim, FileFacts};
use super::old_records::Seen;
use super::weave::Weave;
use crate::disk::{self, digest};
use crate::journal::{Journal, MAX_JOURNAL_BYTES};
use crate::version::{Basis, Entry, Kind, Maker, Stamp, Version};

/// The mode of a file that can no longer be looked at.
const USUAL_MODE: u32 = 0o644;

/// Every real stamp is odd or zero, so this one matches no state of the disk.
const UNKNOWN_STAMP: Stamp = Stamp(2);

/// Leaves room in the journal for the starting point, the committed content and later versions.
const MOST_MADE_UP_BYTES: usize = MAX_JOURNAL_BYTES as usize * 3 / 4;

/// Fills the empty `journal` of `file`.
pub(super) fn add_to(journal: &mut Journal, file: &FileKey, facts: &FileFacts, old: &OldFolder) {
    let mut builder = Builder { journal, facts, on_disk: file.path().symlink_metadata().ok() };
    if let Some(history) = old.history_of(file)
        && let Some(weave) = Weave::parse(&history.bytes)
    {
        builder.add_weave(weave, history.at);
    } else {
        for held in &facts.claims {
            builder.add_head_at_the_time_of(held);
            builder.add_claim_without_content(held, Basis::Named);
        }
    }
    for call in &facts.calls {
        if let Some(copy) = old.copy_before(&call.id, file) {
            builder.add_state_before(call, copy.bytes, copy.at);
        }
    }
}

struct Builder<'a> {
    journal: &'a mut Journal,
    facts: &'a FileFacts,
    /// What is at the file's path now.
    on_disk: Option<Metadata>,
}

/// A version that is not in the journal yet.
#[derive(Clone)]
struct NewVersion {
    maker: Option<Maker>,
    content: Vec<u8>,
}

impl<'a> Builder<'a> {
    fn add_weave(&mut self, weave: Weave, recorded_at: Time) {
        if let Some(content) = weave.committed_content() {
            // Only git could say which blob that is.
            self.journal.push(Entry::Committed(Some(String::new())), Some(content));
        }
        let mut versions = self.versions_of(weave);
        let Some(last) = versions.pop() else { return };
        let start = if versions.is_empty() { last.clone() } else { versions.remove(0) };
        self.add_inferred(start, self.time_before_all_claims(recorded_at));
        for version in versions {
            self.add_inferred(version, recorded_at);
        }
        self.add_last_recorded(last, recorded_at);

        // A chat may have changed the file after that, at a time when it could not be copied.
        for held in self.claims_on_whole_file() {
            let is_recorded = self.latest_stamp() == Some(held.claim.stamp);
            if held.claim.at > recorded_at && !is_recorded {
                self.add_claim_without_content(held, Basis::Presumed);
            }
        }
    }

    fn versions_of(&self, mut weave: Weave) -> Vec<NewVersion> {
        // A claim on the whole file says that the chat's changes are among those of nobody.
        let mut presumed = None;
        if let Some(held) = self.claims_on_whole_file().last() {
            presumed = Some(weave.give_unknown_changes_to(actor_of(held)));
        }
        let mut versions = Vec::new();
        for version in made_up::versions_of(&weave, MOST_MADE_UP_BYTES) {
            let basis =
                if Some(version.author) == presumed { Basis::Presumed } else { Basis::Named };
            let maker = weave.actor(version.author).map(|actor| self.maker(actor, basis));
            versions.push(NewVersion { maker, content: version.content });
        }
        // Each such chat gets a version, even if no line shows for it.
        for held in self.claims_on_whole_file() {
            let maker = Some(self.maker(actor_of(held), Basis::Presumed));
            if let Some(last) = versions.last()
                && versions.iter().all(|version| version.maker != maker)
            {
                versions.push(NewVersion { maker, content: last.content.clone() });
            }
        }
        versions
    }

    /// The date for the starting point. A chat whose work is all committed gets no version. If the
    /// journal began after its claim, that would look as if its versions had been dropped, and the
    /// whole file would be guarded for it.
    fn time_before_all_claims(&self, recorded_at: Time) -> Time {
        let earliest =
            self.facts.claims.iter().map(|held| held.claim.at).fold(recorded_at, Time::min);
        Time(earliest.0.saturating_sub(1))
    }

    fn claims_on_whole_file(&self) -> impl Iterator<Item = &'a ChatsClaim> + use<'a> {
        self.facts.claims.iter().filter(|held| held.claim.whole.is_some())
    }

    fn maker(&self, actor: Actor, basis: Basis) -> Maker {
        // A weave names no calls. The chat's last call on the file stands for all of them.
        let call = match self.facts.claims.iter().find(|held| held.chat == actor.chat) {
            Some(held) => held.claim.call.clone(),
            None => CallId::new(&actor.chat, "migrated"),
        };
        Maker { actor, call, basis, replaced_whole: false, is_late: false }
    }

    fn add_inferred(&mut self, new: NewVersion, at: Time) {
        let version = Version {
            kind: self.likely_kind(&new.content),
            stamp: UNKNOWN_STAMP,
            maker: new.maker,
            is_inferred: true,
            ..self.version_at(at)
        };
        self.add(version, new.content);
    }

    fn add_last_recorded(&mut self, last: NewVersion, at: Time) {
        let version = Version { maker: last.maker.clone(), ..self.version_at(at) };
        match &self.facts.seen {
            Some(seen) if self.was_not_text(seen, &last.content) => {
                self.add_inferred(last, at);
                let claim = self.facts.claims.iter().find(|held| held.claim.stamp == seen.stamp);
                let maker = claim.map(|held| self.maker(actor_of(held), Basis::Presumed));
                self.add_without_content(Version { maker, ..version }, seen.stamp);
            }
            Some(seen) if seen.digest == digest(&last.content) => {
                let kind = self.kind_of_text(seen.stamp);
                self.add(Version { kind, stamp: seen.stamp, ..version }, last.content);
            }
            // The old release was stopped between saving the weave and noting that in its log.
            _ => {
                let kind = self.likely_kind(&last.content);
                self.add(Version { kind, stamp: UNKNOWN_STAMP, ..version }, last.content);
            }
        }
    }

    /// When a file became binary, a link or too large, format 1 noted its stamp all the same. The
    /// weave's `content` is then not what the file held, and must never be restored as that.
    fn was_not_text(&self, seen: &Seen, content: &[u8]) -> bool {
        let Some(on_disk) = &self.on_disk else { return false };
        let is_unchanged = disk::date_of(on_disk).is_some_and(|date| date.0 <= seen.wall.0);
        seen.stamp != Stamp::ABSENT && is_unchanged && on_disk.len() != content.len() as u64
    }

    /// A claim on a whole file lasts until HEAD holds another blob than it did when it was made.
    fn add_head_at_the_time_of(&mut self, held: &ChatsClaim) {
        let entry = match held.claim.whole.as_deref() {
            None => return,
            Some("") => Entry::Committed(None),
            Some(blob) => Entry::Committed(Some(blob.to_owned())),
        };
        let is_commit = |(_, earlier): &(usize, &Entry)| matches!(earlier, Entry::Committed(_));
        let last_commit = self.journal.entries().rfind(is_commit);
        if last_commit.is_none_or(|(_, last)| *last != entry) {
            self.journal.push(entry, None);
        }
    }

    fn add_claim_without_content(&mut self, held: &ChatsClaim, basis: Basis) {
        let maker = Some(self.maker(actor_of(held), basis));
        let version = Version { maker, ..self.version_at(held.claim.at) };
        self.add_without_content(version, held.claim.stamp);
    }

    /// Adds what the file held when `call` began. What it holds now can then be told to be its work.
    fn add_state_before(&mut self, call: &CallUnderWay, content: Vec<u8>, at: Time) {
        if let Some((_, latest)) = self.journal.latest_version()
            && (latest.stamp == call.stamp || latest.seen > call.started)
        {
            return;
        }
        let version = Version {
            kind: self.kind_of_text(call.stamp),
            stamp: call.stamp,
            at,
            seen: call.started,
            ..Version::default()
        };
        self.add(version, content);
    }

    fn add(&mut self, version: Version, content: Vec<u8>) {
        let content = if version.kind == Kind::Absent { None } else { Some(content) };
        self.journal.push(Entry::Version(version), content);
    }

    fn add_without_content(&mut self, version: Version, stamp: Stamp) {
        let mut kind = self.kind_of_text(stamp);
        if kind != Kind::Absent && self.on_disk.as_ref().is_some_and(Metadata::is_symlink) {
            kind = Kind::Symlink;
        }
        self.journal.push(Entry::Version(Version { kind, stamp, ..version }), None);
    }

    fn latest_stamp(&self) -> Option<Stamp> {
        self.journal.latest_version().map(|(_, latest)| latest.stamp)
    }

    /// A version with only its times filled in.
    fn version_at(&self, at: Time) -> Version {
        let seen = self.facts.seen.as_ref().map_or(DiskTime::default(), |seen| seen.wall);
        Version { at, seen, ..Version::default() }
    }

    /// A weave does not tell an empty file from a missing one. A missing one is far more common.
    fn likely_kind(&self, content: &[u8]) -> Kind {
        if content.is_empty() { Kind::Absent } else { self.regular_file() }
    }

    fn kind_of_text(&self, stamp: Stamp) -> Kind {
        if stamp == Stamp::ABSENT { Kind::Absent } else { self.regular_file() }
    }

    /// Format 1 stored no modes, so every version gets the one that the file has now.
    fn regular_file(&self) -> Kind {
        match &self.on_disk {
            Some(on_disk) if on_disk.is_file() => Kind::File(mode_of(on_disk)),
            _ => Kind::File(USUAL_MODE),
        }
    }
}

fn actor_of(held: &ChatsClaim) -> Actor {
    // The subagent that changed the file last is the last in the list.
    Actor { chat: held.chat.clone(), agent: held.claim.agents.last().cloned() }
}

#[cfg(unix)]
fn mode_of(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(not(unix))]
fn mode_of(_: &Metadata) -> u32 {
    USUAL_MODE
}
