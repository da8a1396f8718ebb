//! Working out how a new version relates to the weave, without changing anything yet.
//!
//! Each stage explains some of the lines that the stages before it left over, the surest first:
//! lines that are the same, reformatted lines, moved lines, and edited lines. What is left after
//! that was simply added or deleted.

use std::collections::HashSet;

use crate::author::Writer;
use crate::diff::Gap;
use crate::link::{self, Link};
use crate::moves::{self, Sources};
use crate::weave::{RewriteKind, Weave};
use crate::window::{Excerpt, Window};
use crate::{edits, lookalike, matching, reformat, spacing};

/// What a new version does to the rows of a window.
pub(crate) struct Plan {
    /// All rows and lines of the window.
    pub whole: Gap,
    pub links: Vec<Link>,
    pub sources: Sources,
    /// Removed rows whose block comes back without them.
    pub left_out: Vec<usize>,
}

pub(crate) fn make(weave: &Weave, content: &[u8], window: &Window, writer: Writer) -> Plan {
    let excerpt = Excerpt::new(weave, content, window);
    let whole = excerpt.whole();

    let same = matching::same_lines(&excerpt, writer);
    let is_all_known = same.len() == excerpt.lines.len();
    let mut links = link::from_pairs(&excerpt, &same);
    let left_out =
        if is_all_known { Vec::new() } else { lookalike::rows_left_out(&excerpt, &same, writer) };
    drop(same);
    if !is_all_known {
        reformat::add_links(&excerpt, &mut links);
    }
    let mut links = spacing::absorb(&excerpt, links, writer);

    let offset = window.positions.start;
    let sources = moves::find(&excerpt, offset, &link::gaps(&links, &whole), writer);
    let mut moved_positions = HashSet::new();
    for source in sources.values() {
        if source.kind == RewriteKind::Moved {
            moved_positions.insert(source.position);
        }
    }

    let displaced = edits::displaced_rows(&excerpt, &links);
    link::fill_gaps(&mut links, &whole, |gap| {
        let mut rows = excerpt.rows_on_disk(gap.old.clone());
        rows.retain(|row| !moved_positions.contains(&(offset + row)));
        let lines: Vec<usize> =
            gap.new.clone().filter(|line| !sources.contains_key(line)).collect();
        edits::links_in_gap(&excerpt, &gap, &rows, &lines, &displaced, writer)
    });
    Plan { whole, links, sources, left_out }
}
