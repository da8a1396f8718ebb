//! Keeping track of which rows are in HEAD. Work that has been committed can no longer be lost.

use std::collections::HashMap;

use crate::credit::Credits;
use crate::earlier_form::{self, EarlierForm};
use crate::locate::{self, Likely, Located};
use crate::text;
use crate::weave::{Commit, Presence, Row, RowId, StepId, Weave};

/// Notes that HEAD holds `content`. Lines of it that have no row get one with `presence`.
pub(crate) fn mark(weave: &mut Weave, content: &[u8], presence: Presence) {
    let mut located = locate::locate(weave, content, Likely::Head);
    let forms = forms_with_another_comma(weave, &located);
    if !forms.is_empty() {
        earlier_form::add_all(weave, forms);
        located = locate::locate(weave, content, Likely::Head);
    }
    let in_head = located.add_unknown_lines(weave, presence);
    for id in weave.rows_made(0..weave.row_count()) {
        let row = &mut weave[id];
        if in_head.contains(id) {
            row.commit = Commit::InHead;
        } else if row.is_in_head() {
            leave_head(row);
        }
    }
    drop_earlier_forms(weave);
}

/// An entry that is committed without the one after it may have lost or gained a comma on the way.
/// It is committed all the same, and the comma belongs to the change that comes next in the file.
fn forms_with_another_comma(weave: &Weave, head: &Located) -> Vec<EarlierForm> {
    let mut forms = Vec::new();
    let mut credits = None;
    for unknown in &head.unknown {
        let mut lines: HashMap<u64, &[u8]> =
            text::split(&unknown.bytes).map(|line| (text::key_without_comma(line), line)).collect();
        for position in unknown.earliest..unknown.latest {
            let id = weave.order[position];
            if weave[id].is_on_disk()
                && weave[id].commit == Commit::Never
                && let Some(line) = lines.remove(&text::key_without_comma(weave.text(id)))
                && text::line_end(line) == text::line_end(weave.text(id))
                && let Some(reformatted_in) = next_change(weave, head, &weave.order[position + 1..])
            {
                let credits = credits.get_or_insert_with(|| {
                    Credits::new(weave, &head.rows, &weave.select(Row::is_on_disk))
                });
                let author = credits.author(id);
                forms.push(EarlierForm { of: id, line: line.to_vec(), author, reformatted_in });
            }
        }
    }
    forms
}

/// The step that made the next line among `rows` differ between `head` and the disk, if it differs.
fn next_change(weave: &Weave, head: &Located, rows: &[RowId]) -> Option<StepId> {
    let is_line = |&&id: &&RowId| {
        (weave[id].is_on_disk() || head.rows.contains(id)) && !text::is_blank(weave.text(id))
    };
    let &next = rows.iter().find(is_line)?;
    match weave[next].removal() {
        Some(removal) => Some(removal.step),
        None if head.rows.contains(next) => None,
        None => Some(weave[next].added_in),
    }
}

/// Once a line is committed, the forms and places that it had before are no uncommitted work.
fn drop_earlier_forms(weave: &mut Weave) {
    for index in (0..weave.rewrites().len()).rev() {
        let rewrite = &weave.rewrites()[index];
        if rewrite.new.iter().all(|&id| weave[id].commit == Commit::Never) {
            continue;
        }
        for id in rewrite.old.clone() {
            if weave[id].commit == Commit::Never && !weave[id].is_on_disk() {
                weave[id].commit = Commit::Dropped;
            }
        }
    }
}

fn leave_head(row: &mut Row) {
    row.commit = if row.is_on_disk() { Commit::Formerly } else { Commit::Dropped };
    if let Presence::Removed(removal) = &mut row.presence {
        removal.was_committed = true;
    }
}

/// Takes the rows that were never on disk out of the weave, and returns what HEAD holds. The caller
/// marks that again after the next step.
///
/// After a pull, HEAD may be marked before the new file is pushed. The place of the new lines was a
/// guess then, and the pushed file shows where they really are and what they replaced.
pub(crate) fn set_aside_guessed_rows(weave: &mut Weave) -> Vec<u8> {
    let head = weave.bytes_of(&weave.select(Row::is_in_head));
    let mut order = std::mem::take(&mut weave.order);
    order.retain(|&id| weave[id].presence != Presence::NeverOnDisk);
    weave.order = order;
    head
}
