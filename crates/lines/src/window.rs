//! Narrowing a comparison to the part of the file that differs.
//!
//! Most changes touch a few lines of a long file. The common start and end are skipped by comparing
//! bytes, so only the lines in between are ever split, hashed and diffed.

use std::ops::Range;

use crate::diff::Gap;
use crate::weave::{Row, RowId, Weave};
use crate::{slide, text};

/// Unchanged lines that are kept on each side, since a change may really begin among them.
const MARGIN: usize = slide::REACH + 12;

/// How many rows are compared at one go, where their bytes are kept in one piece.
const STRETCH: usize = 256;

/// The part of the weave and of a version outside which the two agree.
pub(crate) struct Window {
    pub positions: Range<usize>,
    pub bytes: Range<usize>,
}

impl Window {
    /// If the window's bytes start with these whole lines, leaves them out and returns true.
    fn skip_start(&mut self, content: &[u8], lines: &[u8]) -> bool {
        let Some((start, after)) = content[self.bytes.clone()].split_at_checked(lines.len()) else {
            return false;
        };
        let is_same = text::are_equal(start, lines) && (lines.ends_with(b"\n") || after.is_empty());
        if is_same {
            self.bytes.start += lines.len();
        }
        is_same
    }

    /// The same at the window's end.
    fn skip_end(&mut self, content: &[u8], lines: &[u8]) -> bool {
        let Some(length_before) = self.bytes.len().checked_sub(lines.len()) else { return false };
        let (before, end) = content[self.bytes.clone()].split_at(length_before);
        let is_same = matches!(before, [] | [.., b'\n']) && text::are_equal(end, lines);
        if is_same {
            self.bytes.end -= lines.len();
        }
        is_same
    }
}

/// Compares `content` with the rows for which `is_known` is true. `None` means that they are equal.
pub(crate) fn find(
    weave: &Weave,
    content: &[u8],
    is_known: impl Fn(&Row) -> bool + Copy,
) -> Option<Window> {
    let mut window = Window { positions: 0..weave.order.len(), bytes: 0..content.len() };
    for stretch in weave.order.chunks(STRETCH) {
        if let Some(lines) = weave.text_in_one_piece(stretch, is_known)
            && window.skip_start(content, lines)
        {
            window.positions.start += stretch.len();
            continue;
        }
        let is_same =
            |&&id: &&RowId| !is_known(&weave[id]) || window.skip_start(content, weave.text(id));
        let same_rows = stretch.iter().take_while(is_same).count();
        window.positions.start += same_rows;
        if same_rows < stretch.len() {
            break;
        }
    }
    if window.positions.is_empty() && window.bytes.is_empty() {
        return None;
    }
    for stretch in weave.order[window.positions.clone()].rchunks(STRETCH) {
        if let Some(lines) = weave.text_in_one_piece(stretch, is_known)
            && window.skip_end(content, lines)
        {
            window.positions.end -= stretch.len();
            continue;
        }
        let is_same =
            |&&id: &&RowId| !is_known(&weave[id]) || window.skip_end(content, weave.text(id));
        let same_rows = stretch.iter().rev().take_while(is_same).count();
        window.positions.end -= same_rows;
        if same_rows < stretch.len() {
            break;
        }
    }

    let above = margin(weave, weave.order[..window.positions.start].iter().rev(), is_known);
    let below = margin(weave, weave.order[window.positions.end..].iter(), is_known);
    Some(Window {
        positions: window.positions.start - above.rows..window.positions.end + below.rows,
        bytes: window.bytes.start - above.bytes..window.bytes.end + below.bytes,
    })
}

struct Margin {
    rows: usize,
    bytes: usize,
}

fn margin<'a>(
    weave: &Weave,
    outwards: impl Iterator<Item = &'a RowId>,
    is_known: impl Fn(&Row) -> bool,
) -> Margin {
    let mut margin = Margin { rows: 0, bytes: 0 };
    let mut lines = 0;
    for &id in outwards {
        if is_known(&weave[id]) {
            if lines == MARGIN {
                break;
            }
            lines += 1;
            margin.bytes += weave[id].byte_len();
        }
        margin.rows += 1;
    }
    margin
}

/// The rows and lines inside a window. Whatever compares them counts both from the window's start.
pub(crate) struct Excerpt<'a> {
    pub weave: &'a Weave,
    pub rows: &'a [RowId],
    pub lines: Vec<&'a [u8]>,
}

impl<'a> Excerpt<'a> {
    pub fn new(weave: &'a Weave, content: &'a [u8], window: &Window) -> Excerpt<'a> {
        let bytes = &content[window.bytes.clone()];
        let mut lines = Vec::with_capacity(text::count_line_ends(bytes) + 1);
        lines.extend(text::split(bytes));
        Excerpt { weave, rows: &weave.order[window.positions.clone()], lines }
    }

    pub fn whole(&self) -> Gap {
        Gap { old: 0..self.rows.len(), new: 0..self.lines.len() }
    }

    pub fn row(&self, index: usize) -> &'a Row {
        &self.weave[self.rows[index]]
    }

    pub fn row_text(&self, index: usize) -> &'a [u8] {
        self.weave.text(self.rows[index])
    }

    /// Those of `indices` whose rows are on disk.
    pub fn rows_on_disk(&self, indices: Range<usize>) -> Vec<usize> {
        indices.filter(|&index| self.row(index).is_on_disk()).collect()
    }
}
