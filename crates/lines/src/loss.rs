//! Uncommitted work that was taken out of the file, and putting it back.
//!
//! Work is lost in two ways: a line that the owner added is gone, or a line that it removed is
//! back. Both kinds of row are still in their places, so restoring is only another choice of rows.
//! It fails if the result would make no sense: when other text has replaced a lost line, when the
//! code on both sides of it is gone, or when somebody has written into a block that would be
//! deleted.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::author::{Author, Who};
use crate::credit::Credits;
use crate::extension::Replacements;
use crate::weave::{
    Commit, Presence, Removal, RemovalKind, Row, RowId, RowSet, StepId, UndoneRemoval, Weave,
};
use crate::{commas, follow, succession, text, undo, window};

/// What an author has lost.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Loss {
    /// How many of its lines are gone. Where it had only removed lines, how many are back.
    pub lines: usize,
    /// The lines that it had added and that are gone, in order, with their line ends.
    pub text: Vec<Vec<u8>>,
    /// The steps that took the work, rising and without repeats.
    pub steps: Vec<usize>,
    /// The last version with the work put back. `None` if nothing is lost, or if the same lines
    /// have really changed since.
    pub restored: Option<Vec<u8>>,
}

/// Which losses are asked for.
pub(crate) struct Query<'a> {
    pub since: usize,
    pub owner: Who<'a>,
    pub meant_by: Who<'a>,
    /// That the owner had emptied the file, and it has come back, is a loss too.
    pub counts_emptying: bool,
    /// A line is lost as soon as somebody has added to it.
    pub counts_extending: bool,
}

pub(crate) fn find(weave: &Weave, query: Query) -> Loss {
    let in_head = weave.select(Row::is_in_head);
    let on_disk = weave.select(Row::is_on_disk);
    let search = Search {
        weave,
        query,
        credits: Credits::new(weave, &in_head, &on_disk),
        other_forms: other_forms_last_seen(weave),
        replacements: Replacements::new(weave),
    };

    let mut loss = Loss::default();
    let mut steps = BTreeSet::new();
    let mut chosen = on_disk.clone();
    let mut clashes = false;
    for hunk in weave.order.split(|&id| on_disk.contains(id) && search.undone(id).is_none()) {
        let (mut lines_gone, mut lines_back) = (0, 0);
        for &id in hunk {
            if let Some(removal) = search.taken(id) {
                lines_gone += 1;
                loss.text.push(weave.text(id).to_vec());
                steps.insert(removal.step.number());
                chosen.set(id, true);
                if let Some(earlier) = search.earlier_self_on_disk(id) {
                    chosen.set(earlier, false);
                }
            } else if on_disk.contains(id)
                && let Some(undone) = search.undone(id)
            {
                lines_back += 1;
                steps.insert(undone.undone_in.number());
                chosen.set(id, false);
            }
        }
        loss.lines += if lines_gone > 0 { lines_gone } else { lines_back };
        clashes |= lines_gone > 0 && search.has_lost_its_surroundings(hunk);
    }
    if loss.lines == 0 {
        return loss;
    }
    loss.steps = steps.into_iter().collect();
    if clashes || search.has_been_rewritten(&on_disk) || search.has_new_lines_amid_removal() {
        return loss;
    }

    let rows = follow::arrange(weave, &in_head, chosen);
    let has_bom = weave.bom.was_last_used && !rows.is_empty();
    let start = if has_bom { text::BOM } else { b"" };
    let restored = commas::join(weave, start, &rows, [&search.before_loss(&on_disk), &on_disk]);
    if window::find(weave, text::without_bom(&restored), Row::is_on_disk).is_none() {
        // All that was lost is a comma that the next entry calls for, or the like.
        return Loss::default();
    }
    loss.restored = Some(restored);
    loss
}

/// For each row that was moved, copied or reformatted, or that came about so: the last step in
/// which the same uncommitted line was on disk as another row. A line is lost only in its last
/// form.
fn other_forms_last_seen(weave: &Weave) -> HashMap<RowId, StepId> {
    let last_seen = |ids: &[RowId], further: &HashMap<RowId, StepId>| {
        let mut last = StepId::PAST;
        for &id in ids.iter().filter(|&&id| !weave[id].is_in_head()) {
            let own = match weave[id].presence {
                Presence::OnDisk => StepId::FUTURE,
                Presence::Removed(removal) => removal.step,
                Presence::NeverOnDisk => StepId::PAST,
            };
            last = last.max(own).max(further.get(&id).copied().unwrap_or(StepId::PAST));
        }
        last
    };
    let note = |seen: &mut HashMap<RowId, StepId>, id: RowId, step: StepId| {
        let entry = seen.entry(id).or_insert(step);
        *entry = step.max(*entry);
    };

    let mut earlier_forms = HashMap::new();
    for rewrite in weave.rewrites() {
        let step = last_seen(&rewrite.old, &earlier_forms);
        for &id in &rewrite.new {
            note(&mut earlier_forms, id, step);
        }
    }
    let mut later_forms = HashMap::new();
    for rewrite in weave.rewrites().iter().rev() {
        let step = last_seen(&rewrite.new, &later_forms);
        for &id in &rewrite.old {
            note(&mut later_forms, id, step);
        }
    }
    for (id, step) in later_forms {
        note(&mut earlier_forms, id, step);
    }
    earlier_forms
}

struct Search<'a> {
    weave: &'a Weave,
    query: Query<'a>,
    credits: Credits<'a>,
    other_forms: HashMap<RowId, StepId>,
    replacements: Replacements<'a>,
}

impl Search<'_> {
    /// Whether what this step took counts as lost.
    fn counts(&self, step: StepId) -> bool {
        step.number() >= self.query.since && !(self.query.meant_by)(self.weave.writer(step).actor())
    }

    /// If the row is a lost line of the owner's, the removal that took it.
    fn taken(&self, id: RowId) -> Option<Removal> {
        let row = &self.weave[id];
        let removal = row.removal()?;

        let lives_on = removal.kind == RemovalKind::Rewritten
            || self.other_forms.get(&id).is_some_and(|&seen| seen > removal.step);
        let is_lost = row.commit == Commit::Never
            && row.was_ever_on_disk()
            && !lives_on
            && !removal.takes_moved_committed_line
            && self.credits.authors(id).any(self.query.owner)
            && !self.was_given_up(id)
            && !self.was_brought_by_git(id);
        if !is_lost {
            return None;
        }
        let removal = self.removal_of_last_extension(id, removal)?;
        if self.counts(removal.step) { Some(removal) } else { None }
    }

    /// A line that others have only added to goes with the last line that holds it. `None` if that
    /// is still there, is committed, or is the owner's and so can be lost by itself.
    fn removal_of_last_extension(&self, id: RowId, mut removal: Removal) -> Option<Removal> {
        let is_owners = |step| (self.query.owner)(self.weave.writer(step).credited());
        if self.query.counts_extending || is_owners(removal.step) {
            return Some(removal);
        }
        for extension in self.replacements.extensions(id) {
            let row = &self.weave[extension];
            removal = row.removal()?;
            let lives_on = removal.kind == RemovalKind::Rewritten || row.commit != Commit::Never;
            if lives_on || is_owners(row.added_in) {
                return None;
            }
        }
        Some(removal)
    }

    /// The row that gives way when a lost line comes back, or the line would be there twice: its old
    /// place, its committed form, or the form that it only added to.
    fn earlier_self_on_disk(&self, id: RowId) -> Option<RowId> {
        if let Some(earlier) = self.weave.move_from_place_on_disk(id) {
            return Some(earlier.from);
        }
        let form = self.replacements.earlier_forms(id).find(|&it| self.weave[it].is_on_disk())?;
        let gives_way = self.weave[form].is_in_head() || self.replacements.only_adds_to(id, form);
        if gives_way { Some(form) } else { None }
    }

    /// Conflict markers and the lines that a merge brings in have no author, but they are not the
    /// person's work either.
    fn was_brought_by_git(&self, id: RowId) -> bool {
        self.credits.author(id) == Author::NOBODY
            && self.weave.writer(self.credits.first_written_in(id)).is_rearranging()
    }

    /// The same for a line that only git has ever taken out.
    fn was_only_removed_by_git(&self, id: RowId) -> bool {
        self.weave.undone_removals(id).all(|undone| {
            self.credits.author_of_removal(id, undone.removal) == Author::NOBODY
                && self.weave.writer(undone.removal.step).is_rearranging()
        })
    }

    /// A line that its author was done with is no loss, though another had brought it back.
    fn was_given_up(&self, id: RowId) -> bool {
        let author = self.credits.author(id);
        self.weave.undone_removals(id).any(|undone| undo::was_given_up(self.weave, author, undone))
    }

    /// If the owner's removal of the row was lost, how. The row may have been removed again since.
    fn undone(&self, id: RowId) -> Option<UndoneRemoval> {
        if self.was_only_removed_by_git(id) {
            return None;
        }
        self.weave.undone_removals(id).rfind(|undone| {
            self.counts(undone.undone_in)
                && (self.query.counts_emptying || !self.weave[undone.removal.step].emptied_file)
                && (self.query.owner)(self.credits.author_of_removal(id, undone.removal))
        })
    }

    /// Roughly the rows that were on disk before the loss: enough to tell what stood next to what.
    fn before_loss(&self, on_disk: &RowSet) -> RowSet {
        let mut rows = on_disk.clone();
        let taken = self.weave.order.iter().filter_map(|&id| self.taken(id));
        let Some(step) = taken.map(|removal| removal.step).min() else {
            return rows;
        };
        for &id in &self.weave.order {
            let row = &self.weave[id];
            let was_there = match row.presence {
                Presence::OnDisk => {
                    !self.weave.undone_removals(id).any(|undone| undone.undone_in >= step)
                }
                Presence::Removed(removal) => removal.step >= step,
                Presence::NeverOnDisk => false,
            };
            rows.set(id, was_there && row.added_in < step);
        }
        rows
    }

    /// Whether text that is still there has replaced a lost line, or a line that the owner removed.
    fn has_been_rewritten(&self, on_disk: &RowSet) -> bool {
        let is_lost = |id| self.taken(id).is_some() || self.undone(id).is_some();
        let successors =
            succession::successors(self.weave, &self.credits, |id| on_disk.contains(id));
        if successors.into_keys().any(|id| is_lost(id) || is_lost(self.weave.before_carrying(id))) {
            return true;
        }
        let taken = self.weave.order.iter().filter(|&&id| self.taken(id).is_some());
        let giving_way: HashSet<RowId> =
            taken.filter_map(|&id| self.earlier_self_on_disk(id)).collect();
        self.weave.order.iter().any(|&id| {
            let row = &self.weave[id];
            let has_other_form = row.was_removed_as(RemovalKind::Rewritten);
            let is_in_the_way =
                || row.is_on_disk() && self.is_others_work(id) && !giving_way.contains(&id);
            self.undone(id).is_some() && (has_other_form || is_in_the_way())
        })
    }

    fn is_others_work(&self, id: RowId) -> bool {
        self.weave[id].commit == Commit::Never
            && self.weave.committed_original(id).is_none()
            && !self.credits.authors(id).any(self.query.owner)
    }

    /// Whether committed lines on both sides of a lost line went with it or after it. `hunk` is a
    /// run of rows between two that stay.
    fn has_lost_its_surroundings(&self, hunk: &[RowId]) -> bool {
        let taken = hunk.iter().filter_map(|&id| self.taken(id));
        let first_loss = taken.map(|removal| removal.step).min().unwrap_or(StepId::FUTURE);
        let is_gone = |&id: &RowId| {
            let row = &self.weave[id];
            row.commit != Commit::Never
                && row.added_in < first_loss
                && self.undone(id).is_none()
                && row.removal().is_some_and(|removal| {
                    removal.step >= first_loss && removal.kind != RemovalKind::Rewritten
                })
        };
        let (Some(first), Some(last)) =
            (hunk.iter().position(is_gone), hunk.iter().rposition(is_gone))
        else {
            return false;
        };
        let is_file_gone = !self.weave.order.iter().any(|&id| self.weave[id].is_on_disk());
        is_file_gone || hunk[first..last].iter().any(|&id| self.taken(id).is_some())
    }

    /// Whether somebody has written into a block that the owner had removed in one step.
    fn has_new_lines_amid_removal(&self) -> bool {
        let rows: Vec<RowId> = self
            .weave
            .order
            .iter()
            .copied()
            .filter(|&id| self.weave[id].is_on_disk() || self.weave[id].is_in_head())
            .collect();
        for (index, &id) in rows.iter().enumerate() {
            if self.weave[id].is_on_disk()
                && let Some(undone) = self.undone(id)
                && (self.is_interrupted(undone, rows[index + 1..].iter())
                    || self.is_interrupted(undone, rows[..index].iter().rev()))
            {
                return true;
            }
        }
        false
    }

    /// Looks from a line that came back along its `neighbours`, up to the next line that came back.
    fn is_interrupted<'r>(
        &self,
        undone: UndoneRemoval,
        neighbours: impl Iterator<Item = &'r RowId>,
    ) -> bool {
        let (mut has_new_line, mut has_line_still_removed) = (false, false);
        for &id in neighbours {
            let row = &self.weave[id];
            if self.undone(id).is_some_and(|other| other.removal.step == undone.removal.step) {
                return has_new_line;
            }
            if row.removal().is_some_and(|removal| removal.step == undone.removal.step) {
                has_line_still_removed = true;
            } else if row.is_on_disk() && self.credits.first_written_in(id) >= undone.undone_in {
                has_new_line = true;
            } else {
                break;
            }
        }
        // Part of the block came back as it was, so the new lines are likely the rest of it,
        // edited.
        has_new_line && has_line_still_removed
    }
}
