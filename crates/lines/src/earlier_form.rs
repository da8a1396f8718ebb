//! Recording that a line on disk would have had another form, but for somebody else's step.
//!
//! The form gets a row that was never on disk, and the step is taken to have reformatted it. Once
//! that row is committed, what is left of the difference is the work of whoever made the step.

use std::collections::HashMap;

use crate::author::Author;
use crate::weave::{Presence, Removal, RemovalKind, Rewrite, RewriteKind, RowId, StepId, Weave};

pub(crate) struct EarlierForm {
    /// The row that is on disk.
    pub of: RowId,
    pub line: Vec<u8>,
    /// Whose work the line is.
    pub author: Author,
    pub reformatted_in: StepId,
}

pub(crate) fn add_all(weave: &mut Weave, forms: Vec<EarlierForm>) {
    if forms.is_empty() {
        return;
    }
    let mut row_before = HashMap::new();
    for EarlierForm { of, line, author, reformatted_in: step } in forms {
        let removed = Presence::Removed(Removal::new(step, RemovalKind::Rewritten));
        let old = weave.make_rows(&line, author, removed);
        row_before.insert(of, old[0]);
        weave[of].author = weave.writer(step).credited();
        weave.note_rewrite(Rewrite { kind: RewriteKind::Reformatted, step, old, new: vec![of] });
    }
    for id in std::mem::take(&mut weave.order) {
        weave.order.extend(row_before.get(&id));
        weave.order.push(id);
    }
}
