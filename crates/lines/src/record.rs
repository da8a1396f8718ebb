//! Adding a new version of the file to the weave, as its plan says.
//!
//! New rows go right after the rows that they replace. Rows that replace nothing go right after the
//! line above them, before any removed rows, so that they never part a line from its replacement.
//! Only removed rows that end the block above stay with it.

use std::ops::Range;

use crate::author::{Manner, Writer};
use crate::link::{self, Link, LinkKind};
use crate::plan::{self, Plan};
use crate::undo::{self, RedoEvidence};
use crate::weave::{
    Commit, Presence, Removal, RemovalKind, Restyling, Rewrite, RewriteKind, Row, RowId, StepId,
    Weave,
};
use crate::window::{self, Window};
use crate::{earlier_layout, later_layout, layout, shadows, text, unseen_moves};

/// Records `content` as a new step.
pub(crate) fn push(weave: &mut Weave, content: &[u8], writer: Writer, manner: Manner) {
    weave.begin_step(writer, manner, content);
    apply(weave, content);
    weave.end_step();
}

/// Makes `content` what is on disk, as part of the last step.
pub(crate) fn apply(weave: &mut Weave, content: &[u8]) {
    let step = weave.last_step();
    let writer = weave.writer(step);
    let has_bom = content.starts_with(text::BOM);
    if has_bom != weave.bom.is_on_disk {
        weave.bom.is_on_disk = has_bom;
        weave.bom.changed_by = writer.credited();
    }
    if !content.is_empty() {
        weave.bom.was_last_used = has_bom;
    }

    let content = text::without_bom(content);
    if weave.order.is_empty() {
        weave.order = weave.make_rows(content, writer.credited(), Presence::OnDisk);
    } else if let Some(window) = window::find(weave, content, Row::is_on_disk) {
        let plan = plan::make(weave, content, &window, writer);
        Recorder::new(weave, &content[window.bytes.clone()], &window, &plan).run();
        later_layout::add(weave);
        earlier_layout::add(weave);
        shadows::add(weave);
        unseen_moves::redo(weave);
    }
}

struct Recorder<'a> {
    weave: &'a mut Weave,
    plan: &'a Plan,
    step: StepId,
    writer: Writer,
    /// The window's place in the weave, whose order is left alone until the end.
    positions: Range<usize>,
    /// The window's new bytes, and where each line of them starts. The last entry is their end.
    bytes: &'a [u8],
    line_starts: Vec<usize>,
    /// The rows that the window will have.
    new_order: Vec<RowId>,
}

impl<'a> Recorder<'a> {
    fn new(weave: &'a mut Weave, bytes: &'a [u8], window: &Window, plan: &'a Plan) -> Recorder<'a> {
        let mut line_starts = vec![0];
        for line in text::split(bytes) {
            line_starts.push(line_starts[line_starts.len() - 1] + line.len());
        }
        let step = weave.last_step();
        Recorder {
            writer: weave.writer(step),
            positions: window.positions.clone(),
            new_order: Vec::new(),
            weave,
            plan,
            step,
            bytes,
            line_starts,
        }
    }

    fn run(mut self) {
        let plan = self.plan;
        let mut kept = Vec::new();
        for link in plan.links.iter().filter(|link| link.kind == LinkKind::Same) {
            kept.extend_from_slice(&self.weave.order[self.positions.clone()][link.rows.clone()]);
        }
        let evidence = RedoEvidence::gather(self.weave, &kept);

        // Rows come back and move away first, since that shows what the other removals mean.
        for id in kept {
            undo::bring_back(self.weave, id);
        }
        for &row in &plan.left_out {
            let id = self.weave.order[self.positions.start + row];
            undo::bring_back(self.weave, id);
            self.remove(id, RemovalKind::Deleted);
        }
        for source in plan.sources.values() {
            let id = self.weave.order[source.position];
            if source.kind == RewriteKind::Moved && self.weave[id].is_on_disk() {
                self.remove(id, RemovalKind::Rewritten);
            }
        }

        for (index, gap) in link::gaps(&plan.links, &plan.whole).into_iter().enumerate() {
            let mut place = gap.old.start;
            if !gap.new.is_empty() {
                place += self.count_undone_replacements(gap.old.clone());
                place += self.count_rest_of_block(place..gap.old.end, gap.new.clone());
            }
            self.delete_rows(gap.old.start..place, &evidence);
            self.add_lines(gap.new);
            self.delete_rows(place..gap.old.end, &evidence);
            if let Some(link) = plan.links.get(index) {
                self.apply_link(link);
            }
        }
        self.weave.order.splice(self.positions, self.new_order);
    }

    /// How many of `rows` had replaced the line above them, before that line came back. They may
    /// yet be restored, and must then stand where it does.
    fn count_undone_replacements(&self, rows: Range<usize>) -> usize {
        let Some(&above) = self.new_order.last() else { return 0 };
        let mut steps = Vec::new();
        for undone in self.weave.undone_removals(above) {
            if undone.removal.kind == RemovalKind::Replaced {
                steps.push(undone.removal.step);
            }
        }
        let mut count = 0;
        for &id in &self.weave.order[self.positions.clone()][rows] {
            if !steps.contains(&self.weave[id].added_in) {
                break;
            }
            steps.extend(self.weave[id].removal().map(|removal| removal.step));
            count += 1;
        }
        count
    }

    /// How many of `rows` were deleted from the end of the block above, if the new `lines` start
    /// outside that block. Where they are put back, they must not land in the new one.
    fn count_rest_of_block(&self, rows: Range<usize>, lines: Range<usize>) -> usize {
        let bytes = &self.bytes[self.line_starts[lines.start]..self.line_starts[lines.end]];
        let Some(first) = text::split(bytes).find(|line| !text::is_blank(line)) else { return 0 };
        let has_words = |id: &&RowId| !text::is_blank(self.weave.text(**id));
        let is_deeper =
            |&id: &RowId| layout::depth_of(self.weave, id) > text::indentation(first).len();
        let mut above = self.new_order.iter().rev().filter(has_words);
        if !above.find(|&&id| self.weave[id].is_on_disk()).is_some_and(is_deeper) {
            return 0;
        }
        let rows = &self.weave.order[self.positions.clone()][rows];
        let is_inside =
            |id: &&RowId| self.was_removed_earlier(**id) && (is_deeper(id) || !has_words(id));
        let inside = rows.iter().take_while(is_inside).count();
        rows[..inside].iter().rposition(|id| has_words(&id)).map_or(0, |last| last + 1)
    }

    fn apply_link(&mut self, link: &Link) {
        let rows = self.keep_in_order(link.rows.clone());
        if link.kind == LinkKind::Same {
            return;
        }
        let old: Vec<RowId> = rows.into_iter().filter(|&id| self.weave[id].is_on_disk()).collect();
        // To reformat a committed line is the writer's own work, like any other edit of it.
        let keeps_author = link.kind == LinkKind::Reformatted
            && old.iter().any(|&id| !self.weave.is_committed_line(id));
        let kind = if keeps_author { RemovalKind::Rewritten } else { RemovalKind::Replaced };
        for &id in &old {
            self.remove(id, kind);
        }
        let new = self.add_lines(link.lines.clone());
        if keeps_author {
            let kind = RewriteKind::Reformatted;
            self.weave.note_rewrite(Rewrite { kind, step: self.step, old, new });
        } else if link.kind == LinkKind::Reformatted
            && let (&[committed], &[new]) = (&old[..], &new[..])
            && self.weave[committed].is_in_head()
        {
            self.weave.note_restyling(Restyling { committed, new });
        }
    }

    /// Appends rows of the window to its new order, and returns them.
    fn keep_in_order(&mut self, rows: Range<usize>) -> Vec<RowId> {
        let ids = self.weave.order[self.positions.clone()][rows].to_vec();
        self.new_order.extend_from_slice(&ids);
        ids
    }

    fn add_lines(&mut self, lines: Range<usize>) -> Vec<RowId> {
        let bytes = &self.bytes[self.line_starts[lines.start]..self.line_starts[lines.end]];
        let ids = self.weave.make_rows(bytes, self.writer.credited(), Presence::OnDisk);
        for (line, &id) in lines.zip(&ids) {
            if let Some(source) = self.plan.sources.get(&line) {
                if source.kind == RewriteKind::Moved {
                    self.carry_removed_rows(line, source.position);
                }
                self.note_rewrite(source.kind, self.weave.order[source.position], id);
            }
            self.new_order.push(id);
        }
        ids
    }

    /// A moved block may hold a line that somebody deleted or edited. The removed row must go
    /// along, or a commit of the move alone would leave the committed line behind.
    fn carry_removed_rows(&mut self, line: usize, position: usize) {
        let source_above = line.checked_sub(1).and_then(|above| self.plan.sources.get(&above));
        let mut start = position;
        while start > 0 && self.was_removed_earlier(self.weave.order[start - 1]) {
            start -= 1;
        }
        let is_inside_block = source_above.is_some_and(|above| above.position + 1 == start);
        if !is_inside_block {
            // At the edge of a block, only the rows that this line replaced belong to it.
            let above = &self.weave.order[start..position];
            let last_deleted =
                above.iter().rposition(|&id| self.weave[id].was_removed_as(RemovalKind::Deleted));
            start += last_deleted.map_or(0, |index| index + 1);
        }
        for position in start..position {
            let id = self.weave.order[position];
            let row = &self.weave[id];
            let is_obsolete =
                row.commit == Commit::Dropped || row.was_removed_as(RemovalKind::Rewritten);
            if !is_obsolete && !self.weave.was_carried_away(id) {
                let copy = self.weave.duplicate_row(id);
                self.note_rewrite(RewriteKind::Carried, id, copy);
                self.new_order.push(copy);
            }
        }
    }

    fn was_removed_earlier(&self, id: RowId) -> bool {
        self.weave[id].removal().is_some_and(|removal| removal.step < self.step)
    }

    fn note_rewrite(&mut self, kind: RewriteKind, old: RowId, new: RowId) {
        self.weave.note_rewrite(Rewrite { kind, step: self.step, old: vec![old], new: vec![new] });
    }

    fn delete_rows(&mut self, rows: Range<usize>, evidence: &RedoEvidence) {
        let mut deleted = self.keep_in_order(rows);
        deleted.retain(|&id| self.weave[id].is_on_disk());
        for id in evidence.redo_removals(self.weave, deleted) {
            let kind =
                if self.is_moving_back(id) { RemovalKind::Rewritten } else { RemovalKind::Deleted };
            self.remove(id, kind);
        }
    }

    /// Whether the row is an uncommitted line that is now on disk in the place it was moved from.
    fn is_moving_back(&self, id: RowId) -> bool {
        let earlier = self.weave.move_from_place_on_disk(id);
        earlier.is_some_and(|earlier| !self.weave[earlier.from].is_in_head())
    }

    fn remove(&mut self, id: RowId, kind: RemovalKind) {
        let mut removal = Removal::new(self.step, kind);
        let is_edit = kind != RemovalKind::Rewritten && !self.weave[self.step].emptied_file;
        if is_edit && let Some(original) = self.weave.committed_original(id) {
            removal.takes_moved_committed_line = !self.weave[original].is_on_disk();
        }
        self.weave[id].presence = Presence::Removed(removal);
        undo::forget_removals_made_good(self.weave, id);
    }
}
