//! Removals that are undone, and done again.
//!
//! Ann deletes a committed line. `git stash` brings it back, which undoes her work: until somebody
//! deletes it again, she has lost that deletion. `git stash pop` then deletes it, and the deletion
//! must be hers again, whoever ran git. So a row that comes back remembers the removal that it was
//! under, and a later deletion of the row may be taken for that same removal.

use std::collections::HashSet;

use crate::author::{Author, Manner, Writer};
use crate::weave::{
    Commit, Move, Presence, Removal, RemovalKind, RowId, StepId, UndoneRemoval, Weave,
};

/// Puts a removed row back on disk in the last step.
pub(crate) fn bring_back(weave: &mut Weave, id: RowId) {
    let Some(removal) = weave[id].removal() else { return };
    let step = weave.last_step();
    let writer = weave.writer(step);
    if let Writer::Writes(taker) = weave.writer(removal.step)
        && taker != writer.actor()
        && weave[id].commit == Commit::Never
        && removal.kind != RemovalKind::Rewritten
    {
        weave.taken_for_a_while.insert(id, taker);
    }

    if removal.was_committed {
        weave.formerly_committed_removals.insert(id, removal);
    }
    if is_written_anew(weave, id, removal) {
        weave[id].author = writer.credited();
    } else if let Some(earlier) = weave.move_from_place_on_disk(id)
        && (removal.takes_moved_committed_line || !weave[id].was_ever_on_disk())
    {
        // The line had come back in its old place already, and only moves now.
        let is_same =
            |undone: &UndoneRemoval| [removal.step, earlier.step].contains(&undone.removal.step);
        let undone = weave.undone_removals(earlier.from).rfind(is_same);
        if let Some(undone) = undone
            && removal.kind != RemovalKind::Rewritten
        {
            weave.note_undone(id, UndoneRemoval { removal, ..undone });
        }
    } else {
        // A writer may take back its own removal. The person may only have stashed it, though.
        let may_be_stash =
            writer.is_rearranging() || (writer.actor() == Author::NOBODY && weave[id].is_in_head());
        let has_changed_its_mind = weave.writer(removal.step) == writer && !may_be_stash;
        let was_accident = is_merge_of(weave, step, removal.step);

        let undone = UndoneRemoval { removal, undone_in: step };
        if was_work(weave, id, removal) && !has_changed_its_mind && !was_accident {
            weave.note_undone(id, undone);
        } else {
            weave.harmlessly_undone.insert(id, undone);
        }
    }
    weave[id].presence = Presence::OnDisk;
}

/// Whether `step` is the merge that mended the stale write in `earlier`.
fn is_merge_of(weave: &Weave, step: StepId, earlier: StepId) -> bool {
    weave[step].manner == Manner::MergeOfLastStep && earlier.number() + 1 == step.number()
}

/// Whether a chat writes a line that nobody lays claim to, which makes it that chat's work. The
/// person once wrote it and took it out again, or it was a leftover in a stale write.
fn is_written_anew(weave: &Weave, id: RowId, removal: Removal) -> bool {
    let row = &weave[id];
    let writer = weave.writer(weave.last_step());
    let was_given_up_by_person = row.author == Author::NOBODY
        && row.commit == Commit::Never
        && removal.kind != RemovalKind::Rewritten
        && weave.writer(removal.step) == Writer::Writes(Author::NOBODY);
    let was_leftover = is_merge_of(weave, removal.step, row.added_in);
    (was_given_up_by_person || was_leftover) && writer.credited() != Author::NOBODY
}

/// Whether undoing this removal takes work from the remover. Merely taking away somebody else's
/// uncommitted line is no work, and neither is stashing one's own.
fn was_work(weave: &Weave, id: RowId, removal: Removal) -> bool {
    let row = &weave[id];
    if removal.was_committed {
        return false;
    }
    let was_carried = !row.was_ever_on_disk() && removal.kind != RemovalKind::Rewritten;
    let is_carried_committed_line = was_carried && weave.committed_original(id).is_some();
    if row.is_in_head() || removal.takes_moved_committed_line || is_carried_committed_line {
        return true;
    }
    let Writer::Writes(remover) = weave.writer(removal.step) else {
        return false;
    };
    match removal.kind {
        // Emptying the whole file, or discarding all work in it, says nothing about any one line.
        RemovalKind::Deleted => {
            let step = &weave[removal.step];
            remover == row.author && !step.emptied_file && !step.discarded_all_work
        }
        RemovalKind::Replaced => true,
        RemovalKind::Rewritten => false,
    }
}

/// Whether the row's own author had removed it, and it came back only because of somebody else.
pub(crate) fn was_given_up(weave: &Weave, author: Author, undone: UndoneRemoval) -> bool {
    weave.writer(undone.removal.step) == Writer::Writes(author)
        && weave.writer(undone.undone_in).actor() != author
}

/// An author who removes a line again has made good the loss of its first removal.
pub(crate) fn forget_removals_made_good(weave: &mut Weave, id: RowId) {
    let step = &weave[weave.last_step()];
    if step.emptied_file {
        return;
    }
    let made_good: Vec<UndoneRemoval> = weave
        .undone_removals(id)
        .filter(|undone| weave.writer(undone.removal.step) == step.writer)
        .collect();
    for undone in made_good {
        weave.forget_undone(id, undone);
    }
}

/// The move that is undone as this row goes, if the line was also edited and its editor has taken
/// that back. The line only returns to its old place, and the edit has no part in it.
fn move_undone_alone(weave: &Weave, id: RowId) -> Option<Move> {
    let undone = weave.undone_removals(id).next_back()?;
    if was_taken_back(weave, undone) { weave.move_from_place_on_disk(id) } else { None }
}

/// Whether a removal was undone by the one who had made it.
fn was_taken_back(weave: &Weave, undone: UndoneRemoval) -> bool {
    weave.writer(undone.removal.step).actor() == weave.writer(undone.undone_in).actor()
}

/// Notes that the last step has undone the move, and no other removal of the row in the old place.
fn note_undone_move(weave: &mut Weave, undone_move: Move) {
    if weave[undone_move.from].is_in_head() {
        let removal = Removal::new(undone_move.step, RemovalKind::Rewritten);
        let undone_in = weave.last_step();
        weave.note_undone(undone_move.from, UndoneRemoval { removal, undone_in });
    }
}

/// What the rest of a step says about whether its deletions do undone removals again.
pub(crate) struct RedoEvidence {
    /// The steps that first wrote the rows that come back.
    returning_steps: HashSet<StepId>,
    /// The steps whose undone removals are not all done again.
    still_undone_steps: HashSet<StepId>,
}

impl RedoEvidence {
    /// `kept` has the rows that stay or come back, before any has been brought back.
    pub fn gather(weave: &Weave, kept: &[RowId]) -> RedoEvidence {
        let mut returning_steps = HashSet::new();
        let mut still_undone_steps = HashSet::new();
        for &id in kept {
            if !weave[id].is_on_disk() {
                returning_steps.insert(weave[id].added_in);
            }
            still_undone_steps.extend(weave.undone_removals(id).map(|undone| undone.removal.step));
        }
        RedoEvidence { returning_steps, still_undone_steps }
    }

    /// Removes those of `deleted`, which follow each other, whose deletion is an undone removal
    /// done again. Returns the others.
    pub fn redo_removals(&self, weave: &mut Weave, deleted: Vec<RowId>) -> Vec<RowId> {
        // Whoever deletes a whole region is not redoing a removal that happens to lie in it.
        let is_untouched = |&id: &RowId| weave[id].is_in_head() && weave.last_removal(id).is_none();
        let step = &weave[weave.last_step()];
        let may_be_pop = step.writer.is_rearranging() && !step.emptied_file;
        if !may_be_pop && deleted.iter().any(is_untouched) {
            return deleted;
        }
        let mut others = Vec::new();
        for id in deleted {
            if let Some(&undone) = weave.harmlessly_undone.get(&id)
                && is_merge_of(weave, weave.last_step(), undone.undone_in)
            {
                weave[id].presence = Presence::Removed(undone.removal);
            } else if let Some(earlier) = move_undone_alone(weave, id) {
                note_undone_move(weave, earlier);
                others.push(id);
            } else if let Some(undone) = self.removal_to_redo(weave, id) {
                weave[id].presence = Presence::Removed(undone.removal);
                weave.forget_undone(id, undone);
            } else if let Some(&removal) = weave.formerly_committed_removals.get(&id)
                && (may_be_pop || self.returning_steps.contains(&removal.step))
            {
                // A commit's change is back, as after `cherry-pick -n`. Its new lines keep their author too.
                weave[id].presence = Presence::Removed(removal);
            } else {
                others.push(id);
            }
        }
        others
    }

    fn removal_to_redo(&self, weave: &Weave, id: RowId) -> Option<UndoneRemoval> {
        // The removal whose new lines come back with it is the likeliest, and an `rm` the least.
        let undone = weave.undone_removals(id).max_by_key(|undone| {
            let step = undone.removal.step;
            (self.returning_steps.contains(&step), !weave[step].emptied_file)
        })?;
        let is_taken_anew = !weave.is_committed_line(id)
            && !self.returning_steps.contains(&undone.removal.step)
            && !was_given_up(weave, weave[id].author, undone);
        if is_taken_anew {
            return None;
        }
        let is_whole = !self.still_undone_steps.contains(&undone.removal.step);
        // To delete a line is not to make the move again that a chat has reverted.
        let is_reverted_move = undone.removal.kind == RemovalKind::Rewritten
            && was_taken_back(weave, undone)
            && weave.writer(undone.undone_in).actor() != Author::NOBODY;
        let is_redone = match weave.writer(weave.last_step()) {
            Writer::Rearranges(_) => true,
            // The person may have run git where nobody saw it.
            Writer::Writes(Author::NOBODY) if !is_reverted_move => is_whole,
            Writer::Writes(_) => is_whole && !self.returning_steps.is_empty(),
        };
        if is_redone { Some(undone) } else { None }
    }
}
