//! The uncommitted lines that one author took out of another's work. They may have gone to another
//! file, whose history knows nothing of who first wrote them.

use crate::author::Who;
use crate::credit::Credits;
use crate::moves::MIN_COPIED_LINES;
use crate::text;
use crate::weave::{Commit, RemovalKind, Row, RowId, Weave};

/// The telling lines of others that `taker` removed, in blocks of neighbours.
pub(crate) fn blocks(weave: &Weave, taker: Who) -> Vec<Vec<Vec<u8>>> {
    let credits =
        Credits::new(weave, &weave.select(Row::is_in_head), &weave.select(Row::is_on_disk));
    let is_others_work = |id: RowId| {
        weave[id].commit == Commit::Never
            && !weave.is_committed_line(id)
            && weave.restyling_to(id).is_none()
            && !taker(credits.author(id))
            && text::is_telling(weave.text(id))
    };
    let lines_of = |rows: &[RowId], was_taken: &dyn Fn(RowId) -> bool| -> Vec<Vec<u8>> {
        let taken = rows.iter().filter(|&&id| was_taken(id) && is_others_work(id));
        taken.map(|&id| weave.text(id).to_vec()).collect()
    };

    let is_gone = |id: RowId| {
        weave[id].removal().is_some_and(|removal| {
            removal.kind != RemovalKind::Rewritten && taker(weave.writer(removal.step).credited())
        })
    };
    let gaps = weave.order.split(|&id| weave[id].is_on_disk());
    let gone = gaps.map(|rows| lines_of(rows, &is_gone)).filter(|block| !block.is_empty());

    // What the author has restored may still be in the other file too, where it is now a copy.
    let is_back = |id: RowId| {
        weave[id].is_on_disk() && weave.taken_for_a_while.get(&id).is_some_and(|&it| taker(it))
    };
    let runs = weave.order.split(|&id| weave[id].is_on_disk() && !is_back(id));
    let back = runs.map(|rows| lines_of(rows, &is_back));
    gone.chain(back.filter(|block| block.len() >= MIN_COPIED_LINES)).collect()
}
