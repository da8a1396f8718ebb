//! Giving a line back the indentation and line end that its author wrote it with.
//!
//! A reformatted line stays its author's, and as a rule is taken in its new form. But indentation
//! and line ends are right only together with the lines around them. Say Ann adds `    a()` to a
//! function, and Bob wraps the body in `if ok:`, which indents her line further. Her commit lacks
//! his `if`, and so does what his revert leaves. Both must have her line as she wrote it.

use std::collections::HashSet;

use crate::author::{Author, Who};
use crate::entangled::Entangled;
use crate::text;
use crate::weave::{Rewrite, RewriteKind, RowId, RowSet, StepId, Weave};

/// How many rows in each direction are searched for a line whose layout to go by.
pub(crate) const REACH: usize = 400;

/// The changes that a result does not take along.
#[derive(Default)]
pub(crate) struct ChangesLeftOut {
    /// The steps that made them.
    pub steps: HashSet<StepId>,
    /// The reformatted rows that lie in one hunk with such a change by whoever reformatted them.
    pub rows_beside: HashSet<RowId>,
}

/// The steps that gave lines a layout which the result has no place for.
pub(crate) fn steps_to_undo(
    weave: &Weave,
    base: &RowSet,
    left_out: &ChangesLeftOut,
) -> HashSet<StepId> {
    let mut steps = HashSet::new();
    for rewrite in reformattings(weave) {
        let belongs_to_change_left_out = left_out.steps.contains(&rewrite.step)
            || rewrite.new.iter().any(|id| left_out.rows_beside.contains(id));
        if belongs_to_change_left_out && changes_layout(weave, rewrite) {
            steps.insert(rewrite.step);
        }
    }
    // Once a step is committed, its layout is that of every result.
    steps
        .retain(|&step| !weave.rows_made(weave[step].new_rows.clone()).any(|id| base.contains(id)));
    steps
}

/// Puts the `chosen` lines that `steps` reformatted back in their earlier form. Fails if that would
/// drop a later touch of such a line by one of the `applied` authors.
///
/// All that a step reformatted goes back together, since a bracket that it opened on one line may
/// close on another.
pub(crate) fn undo(
    weave: &Weave,
    steps: &HashSet<StepId>,
    applied: Who,
    chosen: &mut RowSet,
) -> Result<(), Entangled> {
    let mut misfits: HashSet<RowId> = HashSet::new();
    let mut to_undo = Vec::new();
    for rewrite in reformattings(weave) {
        let inherits_layout =
            rewrite.old.iter().any(|id| misfits.contains(id)) && !changes_layout(weave, rewrite);
        if steps.contains(&rewrite.step) || inherits_layout {
            misfits.extend(&rewrite.new);
            to_undo.push(rewrite);
        }
    }

    for rewrite in to_undo.into_iter().rev() {
        let is_chosen = rewrite.new.iter().any(|&id| chosen.contains(id));
        if !is_chosen {
            continue;
        }
        let is_whole = rewrite.new.iter().all(|&id| chosen.contains(id));
        if !is_whole || applied(reformatter(weave, rewrite)) {
            return Err(Entangled);
        }
        for &id in &rewrite.new {
            chosen.set(id, false);
        }
        for &id in &rewrite.old {
            chosen.set(id, true);
        }
    }
    Ok(())
}

/// Where one of the `applied` authors restyled a committed line, and another's edit of it is left
/// out, chooses the restyled form. Otherwise this one line would keep its old layout.
pub(crate) fn restyle_edited_lines(
    weave: &Weave,
    version: &RowSet,
    applied: Who,
    chosen: &mut RowSet,
) {
    for restyling in weave.restylings() {
        if chosen.contains(restyling.committed)
            && applied(weave[restyling.new].author)
            && weave.editor_after(restyling, version).is_some()
        {
            chosen.set(restyling.committed, false);
            chosen.set(restyling.new, true);
        }
    }
}

fn reformatter(weave: &Weave, rewrite: &Rewrite) -> Author {
    weave.writer(rewrite.step).credited()
}

fn reformattings(weave: &Weave) -> impl Iterator<Item = &Rewrite> {
    weave.rewrites().iter().filter(|rewrite| rewrite.kind == RewriteKind::Reformatted)
}

/// Whether the first line got another indentation or line end. Blank lines come last.
fn changes_layout(weave: &Weave, rewrite: &Rewrite) -> bool {
    let first_line = |rows: &[RowId]| {
        rows.iter().map(|&id| weave.text(id)).min_by_key(|line| text::is_blank(line))
    };
    let (Some(old), Some(new)) = (first_line(&rewrite.old), first_line(&rewrite.new)) else {
        return false;
    };
    let (old_end, new_end) = (text::line_end(old), text::line_end(new));
    let has_other_end = old_end != new_end && !old_end.is_empty() && !new_end.is_empty();
    has_other_end || text::indentation(old) != text::indentation(new)
}

pub(crate) fn depth_of(weave: &Weave, id: RowId) -> usize {
    text::indentation(weave.text(id)).len()
}

/// The line of `id`, with its indentation and line end changed as they are between the rows `from`
/// and `to`. `None` if that leaves it as it is.
pub(crate) fn changed_alike(weave: &Weave, id: RowId, from: RowId, to: RowId) -> Option<Vec<u8>> {
    let [line, from, to] = [id, from, to].map(|id| weave.text(id));
    let words = text::without_line_end(line);
    let has_indentation = !text::is_blank(line) && !text::is_blank(to);
    let mut changed = match words.strip_prefix(text::indentation(from)) {
        Some(rest) if has_indentation => [text::indentation(to), rest].concat(),
        _ => words.to_vec(),
    };
    let end = text::line_end(line);
    let ends_alike = !end.is_empty() && end == text::line_end(from) && to.ends_with(b"\n");
    changed.extend_from_slice(if ends_alike { text::line_end(to) } else { end });
    if changed == line { None } else { Some(changed) }
}
