//! Who added and who removed each item. Where that is open to doubt, the model keeps every answer.

use std::collections::{BTreeMap, BTreeSet};

use super::actions::{Author, ChatId};
use super::repository::Item;

#[derive(Default)]
pub struct Model {
    /// A stale write may bring a line back, and is then a second writer of it.
    writers: BTreeMap<Item, BTreeSet<Author>>,
    removers: BTreeMap<Item, BTreeSet<Author>>,
    /// The lines that appeared while a command of that chat ran, too late to be surely its own.
    presumed: BTreeMap<Item, ChatId>,
    /// What has come back after it was gone, as in a stale write that spells it out.
    written_again: BTreeSet<Item>,
    /// Each chat's lines that it has neither removed nor seen committed, on disk or not.
    work: BTreeMap<ChatId, BTreeSet<String>>,
    /// Somebody has built on another's uncommitted change, so a command may fail to part them.
    pub is_tangled: bool,
}

impl Model {
    /// Notes that `author` has turned the items `before` into those `after`.
    pub fn note_change(&mut self, author: Author, before: &BTreeSet<Item>, after: &BTreeSet<Item>) {
        for item in after.difference(before) {
            let is_new = !self.writers.contains_key(item) && !self.removers.contains_key(item);
            self.writers.entry(item.clone()).or_default().insert(author);
            if !is_new {
                self.written_again.insert(item.clone());
            }

            if let (Author::Chat(chat), Item::Line(line), true) = (author, item, is_new) {
                self.work.entry(chat).or_default().insert(line.clone());
            }
        }
        for item in before.difference(after) {
            self.removers.entry(item.clone()).or_default().insert(author);
            if let (Author::Chat(chat), Item::Line(line)) = (author, item) {
                self.work.entry(chat).or_default().remove(line);
            }
        }
    }

    /// Notes that a command of `chat` has taken its own lines out of the file.
    pub fn note_given_up(
        &mut self,
        chat: ChatId,
        before: &BTreeSet<String>,
        after: &BTreeSet<String>,
    ) {
        let work = self.work.entry(chat).or_default();
        work.retain(|line| after.contains(line) || !before.contains(line));
    }

    pub fn note_presumed(&mut self, line: &str, chat: ChatId) {
        self.presumed.insert(Item::Line(line.to_owned()), chat);
    }

    /// Forgets all about what is the same on disk and in HEAD.
    pub fn note_committed(&mut self, on_disk: &BTreeSet<Item>, in_head: &BTreeSet<Item>) {
        for work in self.work.values_mut() {
            work.retain(|line| !in_head.contains(&Item::Line(line.clone())));
        }
        // A line is never used again, but the mode is.
        if on_disk.contains(&Item::ExecutableBit) == in_head.contains(&Item::ExecutableBit) {
            self.writers.remove(&Item::ExecutableBit);
            self.removers.remove(&Item::ExecutableBit);
        }
        if on_disk == in_head {
            self.is_tangled = false;
        }
    }

    pub fn may_have_added(&self, author: Author, item: &Item) -> bool {
        self.writers.get(item).is_some_and(|writers| writers.contains(&author))
    }

    pub fn may_have_removed(&self, author: Author, item: &Item) -> bool {
        self.removers.get(item).is_some_and(|removers| removers.contains(&author))
    }

    /// The one author that can have added the item, if there is only one.
    pub fn sure_writer(&self, item: &Item) -> Option<Author> {
        only_one(self.writers.get(item)?)
    }

    pub fn sure_remover(&self, item: &Item) -> Option<Author> {
        only_one(self.removers.get(item)?)
    }

    pub fn presumed_for(&self, item: &Item) -> Option<ChatId> {
        self.presumed.get(item).copied()
    }

    /// Whether there is nothing but that presumption to make the item this chat's.
    pub fn is_only_presumed(&self, item: &Item, chat: ChatId) -> bool {
        self.presumed_for(item) == Some(chat) && !self.written_again.contains(item)
    }

    pub fn work_of(&self, chat: ChatId) -> BTreeSet<String> {
        self.work.get(chat).cloned().unwrap_or_default()
    }
}

fn only_one(authors: &BTreeSet<Author>) -> Option<Author> {
    if authors.len() == 1 { authors.first().copied() } else { None }
}
