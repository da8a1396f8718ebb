//! Putting back a lost move that would not show.
//!
//! Bob moves `1` below `2`, and Ann deletes `2`. After a stash and a pop, the file does not show
//! which of its two places `1` is in. It must be the new one, or Bob has lost a move that no restore
//! can give back, since the file would not change.

use std::collections::BTreeMap;

use crate::undo;
use crate::weave::{Commit, Move, Presence, Removal, RemovalKind, Row, RowId, StepId, Weave};

/// A line that is on disk in the place that a move had taken it from.
struct LostHop {
    away: Move,
    to: RowId,
}

/// Makes each lost move again if the file stays the same by that.
pub(crate) fn redo(weave: &mut Weave) {
    for hops in lost_moves(weave).into_values() {
        if would_show(weave, &hops) {
            continue;
        }
        for LostHop { away, to } in hops {
            undo::bring_back(weave, to);
            let removal = Removal::new(away.step, RemovalKind::Rewritten);
            weave[away.from].presence = Presence::Removed(removal);
            let undone = weave.undone_removals(away.from).find(|it| it.removal.step == away.step);
            if let Some(undone) = undone {
                weave.forget_undone(away.from, undone);
            }
        }
    }
}

/// The moves that somebody other than the mover undid before the last step, by their own step.
fn lost_moves(weave: &Weave) -> BTreeMap<StepId, Vec<LostHop>> {
    let mut moves: BTreeMap<StepId, Vec<LostHop>> = BTreeMap::new();
    for rewrite in weave.rewrites().iter().filter(|rewrite| rewrite.kind.is_move()) {
        let to = rewrite.new[0];
        let Some(removal) = weave[to].removal() else { continue };
        let is_lost = removal.kind == RemovalKind::Deleted
            && !removal.takes_moved_committed_line
            && weave[to].commit == Commit::Never
            && weave[to].was_ever_on_disk()
            && removal.step < weave.last_step()
            && weave.writer(removal.step).actor() != weave.writer(rewrite.step).actor();
        if is_lost && let Some(away) = weave.move_from_place_on_disk(to) {
            moves.entry(rewrite.step).or_default().push(LostHop { away, to });
        }
    }
    moves
}

fn would_show(weave: &Weave, hops: &[LostHop]) -> bool {
    let on_disk = weave.select(Row::is_on_disk);
    let mut moved = on_disk.clone();
    for hop in hops {
        moved.set(hop.away.from, false);
        moved.set(hop.to, true);
    }
    let lines_of = |rows| weave.in_order(rows).map(|id| weave.text(id));
    !lines_of(&on_disk).eq(lines_of(&moved))
}
