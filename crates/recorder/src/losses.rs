//! Uncommitted work that somebody else took out of a file.

use std::collections::HashSet;

use anyhow::Result;
use decision::removal::{
    self, Change, Means, OwnLinesThrownAway, Removal, TakingFromPerson, TextInPlace, WordsKept,
};
use ledger::{Basis, Kind};
use terms::{Actor, ChatId};

use crate::line_view::{Author, LineView};
use crate::merge::text_at;
use crate::record::FileRecord;
use crate::whole_file;

/// The start of a large file tells well enough whether it was replaced.
const MOST_WORDS_COMPARED: usize = 10_000;

/// One owner's work that is missing from a file.
#[derive(Debug, Default)]
pub struct Loss {
    /// How many lines. Zero if the work is a whole version that has no lines.
    pub lines: usize,
    /// The lines that the owner had added, in line form.
    pub text: Vec<Vec<u8>>,
    /// The versions that took the work, by their index in the journal, the oldest first. The version
    /// before each of them still held what it took.
    pub taken_by: Vec<usize>,
    /// The file as it is now with the lines put back, in line form. `None` if the same lines have
    /// changed since, or if the work has no lines.
    pub restored: Option<Vec<u8>>,
    /// The lines count as those of the chat that threw them away. They can come back only with the
    /// whole version that held them, since that chat's later edits would pass for losses too.
    pub is_of_the_taker: bool,
}

/// Somebody who can lose work.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loser {
    /// The person, or whoever wrote what no chat did.
    Person,
    /// A chat with all of its subagents.
    Chat(ChatId),
    /// A chat or a subagent, as against the rest of its chat.
    PartOfChat(Actor),
}

impl Loser {
    /// Whether work of `author` is this one's.
    pub fn owns(&self, author: Option<&Author>) -> bool {
        match (self, author) {
            (Loser::Person, None) => true,
            (Loser::Chat(chat), Some(author)) => author.actor.chat == *chat,
            (Loser::PartOfChat(actor), Some(author)) => author.actor == *actor,
            _ => false,
        }
    }

    /// Who speaks for it. `None` for the person.
    pub fn actor(&self) -> Option<Actor> {
        match self {
            Loser::Person => None,
            Loser::Chat(chat) => Some(chat.clone().into()),
            Loser::PartOfChat(actor) => Some(actor.clone()),
        }
    }
}

impl FileRecord {
    /// What others have taken from `loser`, from the entry at `since` on, and is still missing.
    pub fn loss_of(&self, loser: &Loser, since: usize) -> Result<Option<Loss>> {
        let loss_since = |since| self.loss(since, |it| loser.owns(it), |it| loser.owns(it));
        let all_that_is_gone = loss_since(since);
        if *loser != Loser::Person {
            return Ok(all_that_is_gone);
        }
        for index in all_that_is_gone.into_iter().flat_map(|loss| loss.taken_by) {
            let taking = TakingFromPerson {
                removal: self.removal_by(index)?,
                person_had_worked: self.person_had_worked_before(index),
                replaced_a_committed_version: self.follows_a_committed_version(index),
            };
            if removal::is_loss_for_the_person(taking) {
                return Ok(loss_since(index));
            }
        }
        self.persons_work_among_own_lines(since)
    }

    /// What a chat last threw away of its own work, from the entry at `since` on, by running git or by
    /// deleting the file. `None` if that is back, or if somebody else did it.
    pub fn own_work_thrown_away(&self, since: usize) -> Option<Loss> {
        let (index, _) = self.journal.versions().rfind(|(index, version)| {
            let is_by_git = version.maker.as_ref().is_some_and(|it| it.basis == Basis::Rearranged);
            *index >= since
                && version.moved_to.is_none()
                && (is_by_git || version.kind == Kind::Absent)
        })?;
        let chat = Loser::Chat(self.maker_of(index)?.actor.chat.clone());
        let (previous, _) = self.journal.version_before(index)?;
        if self.journal.holds_nothing(previous) || self.is_in_some_commit(previous) {
            return None;
        }
        let mut loss = self.loss(index, |it| chat.owns(it), |_| false)?;
        loss.taken_by.retain(|taker| *taker == index);
        if loss.taken_by.is_empty() { None } else { Some(Loss { is_of_the_taker: true, ..loss }) }
    }

    fn persons_work_among_own_lines(&self, since: usize) -> Result<Option<Loss>> {
        let Some(loss) = self.own_work_thrown_away(since) else { return Ok(None) };
        let index = loss.taken_by[0];
        let maker_at = |index: usize| self.version(index).and_then(|it| it.maker.as_ref());
        let thrown_away = self.uncommitted_versions_from(index - 1);

        let mut were_made_of_the_persons = false;
        if self.person_had_worked_before(index)
            && let Some(edited) = self.loss(0, |it| it.is_none(), |it| it.is_none())
        {
            for editor in edited.taken_by.iter().filter(|taker| thrown_away.contains(taker)) {
                were_made_of_the_persons |= self.text_in_place_of(&edited, *editor)?.new_lines > 0;
            }
        }
        let lines = OwnLinesThrownAway {
            is_by_git: maker_at(index).is_some_and(|maker| maker.basis == Basis::Rearranged),
            may_have_been_typed: thrown_away
                .iter()
                .flat_map(|it| maker_at(*it))
                .any(|it| it.is_late),
            were_made_of_the_persons,
        };
        Ok(if removal::may_hold_the_persons_work(lines) { Some(loss) } else { None })
    }

    /// The last version among those that caused `loss` which brought the file back, after `loser` had
    /// deleted or emptied it.
    pub fn undoing_of_deletion(&self, loser: &Loser, loss: &Loss) -> Option<usize> {
        loss.taken_by.iter().copied().rfind(|taker| {
            self.journal.version_before(*taker).is_some_and(|(before, _)| {
                self.journal.holds_nothing(before) && loser.owns(self.author_of_work(before))
            })
        })
    }

    /// What `loser` has lost besides its deletion of the file, which the version at `comeback` undid.
    pub fn loss_besides_deletion(
        &self,
        loser: &Loser,
        since: usize,
        comeback: usize,
    ) -> Result<Option<Loss>> {
        // Not all that went from the person is a loss, and only `loss_of` can tell what is.
        if let Some(view) = &self.lines
            && *loser != Loser::Person
        {
            let is_loser = |number| loser.owns(view.author(number));
            let first_step = view.first_step_from(since);
            let lost = view.history.lost_apart_from_emptying(first_step, is_loser, is_loser);
            if let Some(loss) = loss_of_lines(view, lost) {
                return Ok(Some(loss));
            }
        }
        self.loss_of(loser, comeback + 1)
    }

    /// How the version at `index` took away whatever it took.
    pub fn removal_by(&self, index: usize) -> Result<Removal> {
        let version = self.version(index);
        Ok(removal::of(Change {
            means: self.means_of(index)?,
            is_deletion: version.is_some_and(|version| version.kind == Kind::Absent),
            is_as_committed: self.is_as_committed(index)
                || whole_file::is_found_clean(&self.journal, index),
        }))
    }

    fn means_of(&self, index: usize) -> Result<Option<Means>> {
        let Some(maker) = self.version(index).and_then(|version| version.maker.as_ref()) else {
            return Ok(None);
        };
        Ok(Some(match maker.basis {
            _ if maker.replaced_whole => Means::WholeFileWrite,
            Basis::Stated => Means::EditingTool,
            Basis::Rearranged => Means::Git,
            Basis::Named => Means::Command(self.words_kept_by(index)?),
            Basis::Presumed => Means::Script(self.words_kept_by(index)?),
        }))
    }

    /// What the version at `index` put in the place of `loss`.
    pub(crate) fn text_in_place_of(&self, loss: &Loss, index: usize) -> Result<TextInPlace> {
        let mut new_lines = 0;
        if let Some(view) = &self.lines
            && let Some((previous, _)) = self.journal.version_before(index)
            && let (Some(old), Some(new)) = (text_at(self, previous)?, text_at(self, index)?)
        {
            let known: HashSet<&[u8]> =
                lines::split(&old).chain(lines::split(&view.head)).collect();
            new_lines = lines::split(&new).filter(|line| !known.contains(line)).count();
        }
        let is_place_free = loss.restored.is_some();
        Ok(TextInPlace { lost_lines: loss.text.len(), new_lines, is_place_free })
    }

    /// `None` if the version at `index`, or the one before it, was not saved.
    pub fn words_kept_by(&self, index: usize) -> Result<Option<WordsKept>> {
        if let Some(counted) = self.words_kept[index].get() {
            return Ok(Some(*counted));
        }
        let Some((previous, _)) = self.journal.version_before(index) else { return Ok(None) };
        let (Some(old), Some(new)) =
            (self.journal.content(previous)?, self.journal.content(index)?)
        else {
            return Ok(None);
        };
        let mut missing: HashSet<&[u8]> = words_of(&old).take(MOST_WORDS_COMPARED).collect();
        let before = missing.len();
        for word in words_of(&new) {
            missing.remove(word);
        }
        let counted = WordsKept { before, after: before - missing.len() };
        Ok(Some(*self.words_kept[index].get_or_init(|| counted)))
    }

    /// If so, the version at `index` found no uncommitted work to take. It may still bring back lines
    /// that went earlier, as a switch back to a branch does.
    fn follows_a_committed_version(&self, index: usize) -> bool {
        let previous = self.journal.version_before(index);
        previous.is_some_and(|(previous, _)| self.is_in_some_commit(previous))
    }

    /// Whether the version at `index` was committed at any time, and so is nobody's work to lose.
    fn is_in_some_commit(&self, index: usize) -> bool {
        self.is_as_committed(index) || whole_file::was_committed(&self.journal, index)
    }

    /// Whether the file held an uncommitted change that no chat made, before the entry at `index`.
    pub(crate) fn person_had_worked_before(&self, index: usize) -> bool {
        let mut earlier = self.journal.versions().take_while(|(earlier, _)| *earlier < index);
        earlier.any(|(earlier, version)| {
            let is_first_sight_of_no_file =
                version.kind == Kind::Absent && self.journal.version_before(earlier).is_none();
            version.maker.is_none()
                && !is_first_sight_of_no_file
                && !self.is_in_some_commit(earlier)
        })
    }

    /// The work of the authors that `is_owner` picks which was taken by the entry at `since`, or by a
    /// later one, and is still missing. What an author that `meant_it` picks took out is no loss.
    pub fn loss(
        &self,
        since: usize,
        is_owner: impl Fn(Option<&Author>) -> bool,
        meant_it: impl Fn(Option<&Author>) -> bool,
    ) -> Option<Loss> {
        if let Some(view) = &self.lines
            && let Some(loss) = lost_lines(view, since, &is_owner, &meant_it)
        {
            return Some(loss);
        }
        let mut later_versions = self.journal.versions().rev().filter(|(index, _)| *index >= since);
        let (index, _) = later_versions.find(|(index, _)| {
            !meant_it(self.maker_of(*index))
                && (self.takes_whole_version(*index, &is_owner)
                    || self.undoes_whole_move(*index, &is_owner))
        })?;
        Some(Loss { taken_by: vec![index], ..Loss::default() })
    }

    /// Whether the version at `index` put back, as it is committed, a file without lines that the
    /// owner had moved away. In a text file, the lines that came back already show that.
    fn undoes_whole_move(&self, index: usize, is_owner: &impl Fn(Option<&Author>) -> bool) -> bool {
        let Some((previous, deletion)) = self.journal.version_before(index) else { return false };
        let is_still_there = self.journal.latest_version().is_some_and(|(last, _)| last == index);
        let mover = self.author_of_work(previous);
        deletion.moved_to.is_some()
            && (self.lines.is_none() || !self.has_lines(index))
            && is_still_there
            && self.is_as_committed(index)
            && mover.is_some()
            && is_owner(mover)
    }

    /// Whether the version at `index` took the place of a saved one that is the owner's uncommitted
    /// work, and whose loss cannot be told by lines.
    fn takes_whole_version(
        &self,
        index: usize,
        is_owner: &impl Fn(Option<&Author>) -> bool,
    ) -> bool {
        let Some((previous, _)) = self.journal.version_before(index) else { return false };
        let Some(digest) = self.journal.digest(previous) else { return false };
        if self.lines.is_some() && self.has_lines(previous) {
            return false;
        }
        // The same content later on means that it came back, or that it was committed.
        if (previous + 1..self.journal.len())
            .any(|later| self.journal.digest(later) == Some(digest))
        {
            return false;
        }
        // If nobody known changed it, and it is still there, the person has probably just worked on it.
        let is_gone = self.version(index).is_some_and(|version| version.kind == Kind::Absent);
        let is_taken = is_gone || self.is_as_committed(index) || self.maker_of(index).is_some();
        // An unsaved version may be text that has merely grown too large.
        let may_still_hold_it = !is_gone && self.journal.digest(index).is_none();
        let mut uncommitted = self.uncommitted_versions_from(index - 1);
        // A return to an earlier version, as by `revert`, keeps all the work that was in that one.
        let new_digest = self.journal.digest(index);
        let mut earlier = self.journal.versions().filter(|(earlier, _)| *earlier < index);
        if let Some((same, _)) = earlier.rfind(|(it, _)| self.journal.digest(*it) == new_digest)
            && new_digest.is_some()
        {
            let kept = self.uncommitted_versions_from(same);
            uncommitted.retain(|version| !kept.contains(version));
        }
        is_taken
            && !may_still_hold_it
            && uncommitted.iter().any(|version| is_owner(self.author_of_work(*version)))
    }
}

fn words_of(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_between_words = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    content.split(is_between_words).filter(|word| !word.is_empty())
}

fn lost_lines(
    view: &LineView,
    since: usize,
    is_owner: &impl Fn(Option<&Author>) -> bool,
    meant_it: &impl Fn(Option<&Author>) -> bool,
) -> Option<Loss> {
    let lost = view.history.lost(
        view.first_step_from(since),
        |number| is_owner(view.author(number)),
        |number| meant_it(view.author(number)),
    );
    loss_of_lines(view, lost)
}

fn loss_of_lines(view: &LineView, lost: lines::Loss) -> Option<Loss> {
    if lost.lines == 0 {
        return None;
    }
    Some(Loss {
        lines: lost.lines,
        text: lost.text,
        taken_by: lost.steps.iter().map(|step| view.entry_of_step(*step)).collect(),
        restored: lost.restored,
        is_of_the_taker: false,
    })
}
