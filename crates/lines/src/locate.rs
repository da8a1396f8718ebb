//! Finding the rows that a version from git consists of.
//!
//! HEAD and the index are not steps of the history, but they are nearly always made of lines that
//! were on disk at some time. Any other line is given a new row.

use crate::author::Author;
use crate::weave::{Presence, Row, RowId, RowSet, Weave};
use crate::window::{self, Excerpt, Window};
use crate::{diff, reading, text};

/// A version as rows.
pub(crate) struct Located {
    pub rows: RowSet,
    /// The lines that no row has, in order.
    pub unknown: Vec<UnknownLines>,
}

/// Lines that follow each other, and belong somewhere from position `earliest` to `latest`.
pub(crate) struct UnknownLines {
    pub bytes: Vec<u8>,
    pub earliest: usize,
    pub latest: usize,
}

/// Which known version `content` most likely is. This decides if it could be both.
#[derive(Clone, Copy)]
pub(crate) enum Likely {
    Head,
    Disk,
}

pub(crate) fn locate(weave: &Weave, content: &[u8], likely: Likely) -> Located {
    let content = text::without_bom(content);
    match likely {
        Likely::Head => locate_near(weave, content, Row::is_in_head, Row::is_on_disk),
        Likely::Disk => locate_near(weave, content, Row::is_on_disk, Row::is_in_head),
    }
}

/// Starts from whichever of two known versions is closer to `content`.
fn locate_near(
    weave: &Weave,
    content: &[u8],
    first: impl Fn(&Row) -> bool + Copy,
    second: impl Fn(&Row) -> bool + Copy,
) -> Located {
    let Some(first_window) = window::find(weave, content, first) else {
        return Located { rows: weave.select(first), unknown: Vec::new() };
    };
    let Some(second_window) = window::find(weave, content, second) else {
        return Located { rows: weave.select(second), unknown: Vec::new() };
    };
    if first_window.positions.len() <= second_window.positions.len() {
        locate_in_window(weave, content, &first_window, weave.select(first))
    } else {
        locate_in_window(weave, content, &second_window, weave.select(second))
    }
}

/// `rows` is right outside the window.
fn locate_in_window(weave: &Weave, content: &[u8], window: &Window, mut rows: RowSet) -> Located {
    let excerpt = Excerpt::new(weave, content, window);
    let pairs = reading::read(&excerpt, |_| true);
    for &id in excerpt.rows {
        rows.set(id, false);
    }
    for pair in &pairs {
        rows.set(excerpt.rows[pair.old], true);
    }
    let mut unknown = Vec::new();
    for gap in diff::gaps(&pairs, excerpt.rows.len(), excerpt.lines.len()) {
        if !gap.new.is_empty() {
            unknown.push(UnknownLines {
                bytes: excerpt.lines[gap.new].concat(),
                earliest: window.positions.start + gap.old.start,
                latest: window.positions.start + gap.old.end,
            });
        }
    }
    Located { rows, unknown }
}

impl Located {
    /// Gives each unknown line a row of nobody's, and returns all rows of the version.
    pub fn add_unknown_lines(mut self, weave: &mut Weave, presence: Presence) -> RowSet {
        if self.unknown.is_empty() {
            return self.rows;
        }
        let mut order: Vec<RowId> = Vec::with_capacity(weave.order.len());
        let mut copied = 0;
        for lines in self.unknown {
            // As everywhere in the weave, a line comes before the lines that took its place.
            let candidates = &weave.order[lines.earliest..lines.latest];
            let last_committed = candidates.iter().rposition(|&id| weave[id].is_in_head());
            let position = lines.earliest + last_committed.map_or(0, |index| index + 1);
            order.extend_from_slice(&weave.order[copied..position]);
            copied = position;
            for id in weave.make_rows(&lines.bytes, Author::NOBODY, presence) {
                self.rows.set(id, true);
                order.push(id);
            }
        }
        order.extend_from_slice(&weave.order[copied..]);
        weave.order = order;
        self.rows
    }
}
