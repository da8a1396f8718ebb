//! Giving a committed line that is gone the form that a change of layout would have given it.
//!
//! Say Ann edits a committed line, and Bob then wraps it and its neighbours in `if ok:`. A commit of
//! his work alone has the line as it was committed, and must indent it too. So it is recorded as if
//! he had restyled the line first, and her edit had come after.

use std::collections::HashMap;

use crate::layout::{self, REACH};
use crate::text;
use crate::weave::{Presence, RemovalKind, Restyling, RewriteKind, RowId, Weave};

/// Adds those forms for the layout that the last step has changed.
pub(crate) fn add(weave: &mut Weave) {
    let writer = weave.writer(weave.last_step());
    let new_forms = new_forms(weave);
    if writer.is_rearranging() || new_forms.is_empty() {
        return;
    }
    let mut row_after = HashMap::new();
    for position in 0..weave.order.len() {
        let committed = weave.order[position];
        if weave[committed].is_in_head()
            && let Some(removal) = weave[committed].removal()
            && removal.kind != RemovalKind::Rewritten
            && weave.writer(removal.step) != writer
            && let Some(model) = neighbour_to_go_by(weave, position, &new_forms)
            && let Some(&new_model) = new_forms.get(&model)
            && let Some(line) = layout::changed_alike(weave, committed, model, new_model)
        {
            let new = weave.make_rows(&line, writer.credited(), Presence::Removed(removal))[0];
            weave.note_restyling(Restyling { committed, new });
            row_after.insert(committed, new);
        }
    }
    for id in std::mem::take(&mut weave.order) {
        weave.order.push(id);
        weave.order.extend(row_after.get(&id));
    }
}

/// The new row for each row that the last step has reformatted.
fn new_forms(weave: &Weave) -> HashMap<RowId, RowId> {
    let step = weave.last_step();
    let restylings =
        weave.restylings().iter().rev().take_while(|it| weave[it.new].added_in == step);
    let rewrites = weave.rewrites().iter().rev().take_while(|it| it.step == step);
    let reformatted = rewrites.filter(|it| it.kind == RewriteKind::Reformatted);
    let first_rows = reformatted.filter_map(|it| Some((*it.old.first()?, *it.new.first()?)));
    restylings.map(|it| (it.committed, it.new)).chain(first_rows).collect()
}

/// Of the lines that were on disk before the last step: the next one if it is as deep as the row at
/// `position`, or else the nearest one above that is no deeper.
fn neighbour_to_go_by(
    weave: &Weave,
    position: usize,
    new_forms: &HashMap<RowId, RowId>,
) -> Option<RowId> {
    let depth = layout::depth_of(weave, weave.order[position]);
    let is_no_deeper = |id: &RowId| {
        let has_stayed = weave[*id].is_on_disk() && weave[*id].added_in < weave.last_step();
        (has_stayed || new_forms.contains_key(id))
            && !text::is_blank(weave.text(*id))
            && layout::depth_of(weave, *id) <= depth
    };
    match weave.order[position..].iter().copied().take(REACH).find(is_no_deeper) {
        Some(below) if layout::depth_of(weave, below) == depth => Some(below),
        _ => weave.order[..position].iter().copied().rev().take(REACH).find(is_no_deeper),
    }
}
