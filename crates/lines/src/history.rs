//! The public face of the crate: versions go in, and answers come out.

use std::collections::HashSet;

use crate::author::{Author, Manner, Writer};
use crate::entangled::Entangled;
use crate::loss::{self, Loss, Query};
use crate::view::{Change, View};
use crate::weave::{Presence, Removal, RemovalKind, Row, StepId, Weave};
use crate::{committed, record, taken, text};

/// Who added and removed each line of one file.
///
/// Where a method takes a `base` and a `version`, they may be any of HEAD, the index and the disk.
/// Lines that the history has never seen are nobody's.
#[derive(Debug, Clone, Default)]
pub struct History {
    weave: Weave,
    has_marked_head: bool,
    /// HEAD has lines that no pushed version has had.
    is_behind_head: bool,
}

impl History {
    /// Records that the file became `content`, and returns the number of this step, from 0.
    pub fn push(&mut self, content: &[u8], writer: Writer) -> usize {
        self.push_step(content, writer, Manner::MayBeStale)
    }

    /// Like [`History::push`], for an author that spelled out each line that it added or removed.
    /// Such a line is no leftover from an older view of the file, even if it was there once before.
    pub fn push_targeted_edit(&mut self, content: &[u8], author: Author) -> usize {
        self.push_step(content, Writer::Writes(author), Manner::TargetedEdit)
    }

    /// Records that the last step, a stale write by `author`, was merged with what it had replaced.
    /// What the merge undoes was never that author's work.
    pub fn push_merge_of_last_step(&mut self, content: &[u8], author: Author) -> usize {
        self.push_step(content, Writer::Rearranges(author), Manner::MergeOfLastStep)
    }

    /// Tries out a write by an author that has had no part in the file, and returns the changes
    /// from the version before.
    pub fn push_and_compare(&mut self, content: &[u8], manner: Manner) -> Vec<Change> {
        let before = self.weave.select(Row::is_on_disk);
        self.push_step(content, Writer::Writes(Author(u32::MAX)), manner);
        View::changes_between(&self.weave, before, self.weave.select(Row::is_on_disk))
    }

    fn push_step(&mut self, content: &[u8], writer: Writer, manner: Manner) -> usize {
        if self.is_behind_head {
            let head = committed::set_aside_guessed_rows(&mut self.weave);
            record::push(&mut self.weave, content, writer, manner);
            self.is_behind_head = false;
            self.mark_committed(&head);
        } else {
            record::push(&mut self.weave, content, writer, manner);
        }
        self.weave.last_step().number()
    }

    /// Notes that HEAD holds `content` at this point, so that its lines can no longer be lost.
    ///
    /// Before the first push, this also says what the first step starts from.
    pub fn mark_committed(&mut self, content: &[u8]) {
        if self.weave.last_step() == StepId::PAST {
            *self = History::default();
            record::apply(&mut self.weave, content);
        }
        // What the first HEAD has and the disk never had was removed before the history began.
        let presence = if self.has_marked_head {
            Presence::NeverOnDisk
        } else {
            Presence::Removed(Removal::new(StepId::PAST, RemovalKind::Deleted))
        };
        let rows_before = self.weave.row_count();
        committed::mark(&mut self.weave, content, presence);
        if self.has_marked_head && self.weave.row_count() > rows_before {
            self.is_behind_head = true;
        }
        self.has_marked_head = true;
    }

    /// The last pushed version.
    pub fn content(&self) -> Vec<u8> {
        let mut content = self.weave.bytes_of(&self.weave.select(Row::is_on_disk));
        if self.weave.bom.is_on_disk {
            content = [text::BOM, &content].concat();
        }
        content
    }

    /// The changes from `base` to `version`, in the order of the file.
    pub fn changes(&self, base: &[u8], version: &[u8]) -> Vec<Change> {
        View::new(&self.weave, base, version).changes()
    }

    /// `base` with the changes that `who` made up to `version`, and no others.
    pub fn only(
        &self,
        base: &[u8],
        version: &[u8],
        who: impl Fn(Author) -> bool,
    ) -> Result<Vec<u8>, Entangled> {
        View::new(&self.weave, base, version).only(&who)
    }

    /// `version` without the changes that `who` made since `base`.
    pub fn without(
        &self,
        base: &[u8],
        version: &[u8],
        who: impl Fn(Author) -> bool,
    ) -> Result<Vec<u8>, Entangled> {
        View::new(&self.weave, base, version).without(&who)
    }

    /// `base` with the changes of `who` up to `version`, and the others' changes up to `staged`.
    pub fn beside(
        &self,
        base: &[u8],
        staged: &[u8],
        version: &[u8],
        who: impl Fn(Author) -> bool,
    ) -> Result<Vec<u8>, Entangled> {
        View::new(&self.weave, base, version).beside(staged, &who)
    }

    /// The uncommitted work of `owner` that is missing from the last pushed version: lines that it
    /// added, and removals that were undone. Only what was taken in step `since` or later counts,
    /// and not what was taken by an author for whom `meant_by` is true. As a rule that should
    /// include the owner, or every line that it has edited twice counts as lost.
    pub fn lost(
        &self,
        since: usize,
        owner: impl Fn(Author) -> bool,
        meant_by: impl Fn(Author) -> bool,
    ) -> Loss {
        let query = Query {
            since,
            owner: &owner,
            meant_by: &meant_by,
            counts_emptying: true,
            counts_extending: false,
        };
        loss::find(&self.weave, query)
    }

    /// Like [`History::lost`], where a file that the owner had emptied is to stay as it came back.
    pub fn lost_apart_from_emptying(
        &self,
        since: usize,
        owner: impl Fn(Author) -> bool,
        meant_by: impl Fn(Author) -> bool,
    ) -> Loss {
        let query = Query {
            since,
            owner: &owner,
            meant_by: &meant_by,
            counts_emptying: false,
            counts_extending: false,
        };
        loss::find(&self.weave, query)
    }

    /// The number of lines in [`History::lost`], and of those that others have only added to.
    pub fn lines_touched(
        &self,
        since: usize,
        owner: impl Fn(Author) -> bool,
        meant_by: impl Fn(Author) -> bool,
    ) -> usize {
        let query = Query {
            since,
            owner: &owner,
            meant_by: &meant_by,
            counts_emptying: true,
            counts_extending: true,
        };
        loss::find(&self.weave, query).lines
    }

    /// The uncommitted lines of other authors that `taker` has removed, in blocks of neighbours.
    /// Braces and blank lines are left out.
    pub fn taken_by(&self, taker: impl Fn(Author) -> bool) -> Vec<Vec<Vec<u8>>> {
        taken::blocks(&self.weave, &taker)
    }

    /// Whether that step brought any line that neither the file nor HEAD had held before. A
    /// checkout, a reset, an `rm` or an undo brings none.
    pub fn step_brought_new_lines(&self, step: usize) -> bool {
        let Some(step) = self.weave.step_by_number(step) else {
            return false;
        };
        let key = |id| text::hash(text::without_line_end(self.weave.text(id)));
        let mut new: HashSet<u64> = self.weave.rows_made(step.new_rows.clone()).map(key).collect();
        for id in self.weave.rows_made(0..step.new_rows.start) {
            if new.is_empty() {
                break;
            }
            new.remove(&key(id));
        }
        !new.is_empty()
    }
}
