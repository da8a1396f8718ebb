//! Runs `commit` and `revert`, and checks what they did against the model.

use std::collections::BTreeSet;

use proptest::test_runner::TestCaseResult;
use proptest::{prop_assert, prop_assert_eq};

use super::actions::{Author, ChatId};
use super::game::Game;
use super::repository::{Item, Tree};

/// What differs between two trees.
#[derive(Debug)]
struct Difference {
    added: BTreeSet<Item>,
    removed: BTreeSet<Item>,
}

impl Difference {
    fn between(older: &Tree, newer: &Tree) -> Difference {
        let (older, newer) = (older.items(), newer.items());
        Difference { added: &newer - &older, removed: &older - &newer }
    }

    fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

impl Game<'_> {
    /// The uncommitted changes that can only be this chat's.
    fn own_changes(&self, id: ChatId) -> Difference {
        let me = Some(Author::Chat(id));
        let mut changes = Difference::between(&self.head, &self.disk);
        changes.added.retain(|item| self.model.sure_writer(item) == me);
        changes.removed.retain(|item| self.model.sure_remover(item) == me);
        changes
    }

    pub fn commit(&mut self, id: ChatId) -> TestCaseResult {
        let me = Author::Chat(id);
        let had_changes = !self.own_changes(id).is_empty();
        let outcome = self.chat(id).sh("collision-guard commit -m Mine");
        let head = Tree::in_head(self.story);
        prop_assert_eq!(&Tree::on_disk(self.story), &self.disk, "commit changed the disk");
        prop_assert_eq!(head.names.len(), 1, "the commit lacks the file, or has it twice");

        let committed = Difference::between(&self.head, &head);
        for item in &committed.added {
            if self.model.presumed_for(item) == Some(id) && outcome.output.contains("presumed") {
                continue;
            }
            prop_assert!(!self.model.is_only_presumed(item, id), "{item:?} is not called presumed");
            prop_assert!(self.model.may_have_added(me, item), "committed another's {item:?}");
        }
        for item in &committed.removed {
            prop_assert!(self.model.may_have_removed(me, item), "committed the end of {item:?}");
        }
        prop_assert!(is_in_same_order(&head, &self.disk) || self.model.is_tangled, "{head:?}");

        self.head = head;
        if had_changes && !self.model.is_tangled {
            let left = self.own_changes(id);
            prop_assert!(!outcome.failed, "commit failed, though the changes are apart");
            prop_assert!(left.is_empty(), "commit left out {left:?}");
        }
        Ok(())
    }

    pub fn revert(&mut self, id: ChatId) -> TestCaseResult {
        let me = Author::Chat(id);
        let had_changes = !self.known_changes(id).is_empty();
        let outcome = self.chat(id).sh("collision-guard revert .");
        let disk = Tree::on_disk(self.story);

        let undone = Difference::between(&self.disk, &disk);
        for item in &undone.removed {
            prop_assert!(self.model.may_have_added(me, item), "revert removed another's {item:?}");
            let is_only_presumed = self.model.is_only_presumed(item, id);

            prop_assert!(!is_only_presumed, "revert removed the presumed {item:?}");
        }
        for item in &undone.added {
            prop_assert!(self.model.may_have_removed(me, item), "revert brought {item:?} back");
        }

        self.model.note_given_up(id, &self.disk.lines(), &disk.lines());
        self.disk = disk;
        if had_changes && !self.model.is_tangled {
            let left = self.known_changes(id);
            prop_assert!(!outcome.failed, "revert failed, though the changes are apart");
            prop_assert!(left.is_empty(), "revert left {left:?}");
        }
        Ok(())
    }

    /// The chat's own changes, without those that the guard can only presume to be.
    fn known_changes(&self, id: ChatId) -> Difference {
        let mut changes = self.own_changes(id);
        changes.added.retain(|item| self.model.presumed_for(item).is_none());
        changes
    }

    pub fn revert_during_merge(&mut self, id: ChatId) -> TestCaseResult {
        self.commit_elsewhere("echo merged > merged.txt");
        let merge = self.chat(id).sh("git merge -q --no-commit --no-ff elsewhere");
        // Git begins no merge while anything is staged.
        if merge.failed || merge.refused.is_some() {
            return Ok(());
        }
        self.revert(id)?;
        let staged = self.story.run("git show :merged.txt").output;
        prop_assert_eq!(staged.trim_end(), "merged", "revert emptied the merge");
        let on_disk = self.story.get("merged.txt");
        prop_assert_eq!(on_disk.trim_end(), "merged", "revert emptied the merge");
        self.story.person("git rm -qf merged.txt && git merge --quit");
        Ok(())
    }
}

/// Whether the lines that both trees have come in the same order in both.
fn is_in_same_order(one: &Tree, other: &Tree) -> bool {
    let shared = &one.lines() & &other.lines();
    let is_shared = |line: &&str| shared.contains(*line);
    one.content.lines().filter(is_shared).eq(other.content.lines().filter(is_shared))
}
