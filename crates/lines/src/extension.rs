//! Lines that live on inside the lines that replaced them.
//!
//! Ann makes `import { a }` into `import { a, b }`, and Bob makes that `import { a, b, c }`. Her row
//! is replaced, but all that she wrote is still there. She loses it only when his line goes, or
//! when a later edit takes out a part of hers.

use std::collections::HashMap;
use std::iter::successors;

use crate::weave::{RemovalKind, RowId, Weave};
use crate::{text, tokens};

/// Which row replaced which, even if that has been undone since.
pub(crate) struct Replacements<'a> {
    weave: &'a Weave,
    later: HashMap<RowId, RowId>,
    earlier: HashMap<RowId, RowId>,
}

impl<'a> Replacements<'a> {
    pub fn new(weave: &'a Weave) -> Replacements<'a> {
        let (mut later, mut earlier) = (HashMap::new(), HashMap::new());
        for (&old, &new) in weave.order.iter().zip(weave.order.iter().skip(1)) {
            // Rows that one step made are neighbours, and most rows are such.
            if weave[old].added_in != weave[new].added_in
                && let Some(removal) = weave.last_removal(old)
                && removal.kind == RemovalKind::Replaced
                && removal.step == weave[new].added_in
            {
                later.insert(old, new);
                earlier.insert(new, old);
            }
        }
        Replacements { weave, later, earlier }
    }

    /// The forms that the line had before, the latest first.
    pub fn earlier_forms(&self, id: RowId) -> impl Iterator<Item = RowId> {
        successors(Some(id), |id| self.earlier.get(id).copied()).skip(1)
    }

    /// The rows that replaced this one in turn, for as long as each only adds to it.
    pub fn extensions(&self, id: RowId) -> impl Iterator<Item = RowId> {
        let replacement = |id: &RowId| {
            let is_replaced = self.weave[*id].was_removed_as(RemovalKind::Replaced);
            if is_replaced { self.later.get(id).copied() } else { None }
        };
        let later_forms = successors(Some(id), replacement).skip(1);
        later_forms.take_while(move |&later| self.only_adds_to(later, id))
    }

    /// Whether `later` has all pieces of row `id` in their order, and no word that `id` took out.
    pub fn only_adds_to(&self, later: RowId, id: RowId) -> bool {
        let (line, later_line) = (self.weave.text(id), self.weave.text(later));
        if !text::is_telling(line) || text::is_overlong(line) || text::is_overlong(later_line) {
            return false;
        }
        let (own, extended) = (pieces(line), pieces(later_line));
        let mut rest = extended.iter();
        if !own.iter().all(|piece| rest.any(|other| other == piece)) {
            return false;
        }
        let mut earlier = self.earlier_forms(id).flat_map(|form| pieces(self.weave.text(form)));
        !earlier
            .any(|word| tokens::is_name(word) && !own.contains(&word) && extended.contains(&word))
    }
}

/// The words and signs of a line, but for the signs that a formatter may change. Signs count because
/// `a < b` does not live on in `a > b`.
fn pieces(line: &[u8]) -> Vec<&[u8]> {
    line.chunk_by(|&a, &b| tokens::is_name(&[a]) && tokens::is_name(&[b]))
        .filter(|piece| !piece[0].is_ascii_whitespace() && !b",;'\"".contains(&piece[0]))
        .collect()
}
