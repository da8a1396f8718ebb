//! Giving a new line the form that it would have had before another author's change of layout.
//!
//! Say Bob wraps committed lines in `if ok:`, or changes their line ends, and Ann then adds a line
//! among them. A commit of her work alone has those lines as they were, and hers must fit in. So it
//! is recorded as if she had written it first, and Bob's step had reformatted it with the rest.
//! `layout` then picks the form that each result needs.

use std::collections::HashSet;

use crate::earlier_form::{self, EarlierForm};
use crate::layout::{self, REACH, depth_of};
use crate::text;
use crate::weave::{Restyling, RowId, StepId, Weave};

/// Adds the earlier forms of the lines that the last step has written.
pub(crate) fn add(weave: &mut Weave) {
    let step = weave.last_step();
    let writer = weave.writer(step);
    let is_by_another = |restyling: &Restyling| {
        weave[restyling.new].author != writer.credited() && is_pending(weave, restyling)
    };
    if writer.is_rearranging() || !weave.restylings().iter().any(is_by_another) {
        return;
    }
    let mut earlier_forms = Vec::new();
    for (id, model) in models_of_new_lines(weave, step) {
        if weave[model.new].author != writer.credited()
            && let Some(line) = layout::changed_alike(weave, id, model.new, model.committed)
        {
            let (author, reformatted_in) = (weave[id].author, weave[model.new].added_in);
            earlier_forms.push(EarlierForm { of: id, line, author, reformatted_in });
        }
    }
    earlier_form::add_all(weave, earlier_forms);
}

fn is_pending(weave: &Weave, restyling: &Restyling) -> bool {
    weave[restyling.committed].is_in_head() && !weave[restyling.committed].is_on_disk()
}

/// Each line that `step` has written anew, with the restyled line whose layout it shares.
fn models_of_new_lines(weave: &Weave, step: StepId) -> Vec<(RowId, Restyling)> {
    let rewrites = weave.rewrites().iter().rev().take_while(|rewrite| rewrite.step == step);
    let rewritten: HashSet<RowId> = rewrites.flat_map(|it| it.new.iter().copied()).collect();
    let is_new = |id: RowId| {
        weave[id].added_in == step && !rewritten.contains(&id) && weave.restyling_to(id).is_none()
    };
    let mut models = Vec::new();
    // The depth at which the current run of new lines began, and the model for that run.
    let mut run: Option<(usize, Option<Restyling>)> = None;
    for (position, &id) in weave.order.iter().enumerate() {
        if !is_new(id) {
            run = None;
            continue;
        }
        let is_blank = text::is_blank(weave.text(id));
        let depth = depth_of(weave, id);
        let model = match run {
            Some((first_depth, model)) if is_blank || depth >= first_depth => model,
            _ if is_blank => model_at(weave, position, 0),
            _ => run.insert((depth, model_at(weave, position, depth))).1,
        };
        models.extend(model.map(|model| (id, model)));
    }
    models
}

/// The nearest committed line of the same depth in the same block, or else the line that opens the
/// block, if that line has been restyled.
fn model_at(weave: &Weave, position: usize, mut depth: usize) -> Option<Restyling> {
    let restyling_to = |id| weave.restyling_to(id).filter(|it| is_pending(weave, it));
    let is_committed = |id: RowId| weave[id].is_in_head() || restyling_to(id).is_some();
    loop {
        let ends_search = |id: &RowId| {
            let is_line = weave[*id].is_on_disk() || restyling_to(*id).is_some();
            let own_depth = depth_of(weave, *id);
            is_line
                && !text::is_blank(weave.text(*id))
                && (own_depth < depth || (own_depth == depth && is_committed(*id)))
        };
        let above = weave.order[..position].iter().copied().rev().take(REACH).find(ends_search);
        let below = weave.order[position..].iter().copied().take(REACH).find(ends_search);

        // If either neighbour has always had this depth, the new line is right as it is.
        let has_new_depth =
            |&id: &RowId| restyling_to(id).is_some_and(|it| depth_of(weave, it.committed) != depth);
        let neighbours = [above, below].into_iter().flatten();
        let siblings = neighbours.filter(|&id| depth_of(weave, id) == depth);
        if let Some(sibling) = siblings.min_by_key(has_new_depth) {
            return restyling_to(sibling);
        }
        let header = above?;
        if is_committed(header) {
            return restyling_to(header);
        }
        depth = depth_of(weave, header);
    }
}
