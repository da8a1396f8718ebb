//! Giving the blank lines and brackets that a formatter adds or removes to the code beside them.
//!
//! Black puts two blank lines before Ann's new function, and rustfmt wraps her closure in braces,
//! of which `}` gets a line of its own. Such lines say nothing, so no row can be matched with them.
//! But they belong in Ann's commit, so they join the group of a line next to them.

use std::ops::Range;

use crate::author::Writer;
use crate::diff::Gap;
use crate::link::{self, Link, LinkKind};
use crate::text;
use crate::window::Excerpt;

/// Widens `links` over the gaps that hold nothing but such lines.
pub(crate) fn absorb(excerpt: &Excerpt, links: Vec<Link>, writer: Writer) -> Vec<Link> {
    if writer.is_rearranging() {
        return links;
    }
    let gaps = link::gaps(&links, &excerpt.whole());
    let mut result: Vec<Link> = Vec::with_capacity(links.len());
    // How many more brackets the reformatted lines so far leave open than their rows did.
    let mut surplus = 0;
    let mut links = links.into_iter();
    for gap in gaps {
        let mut below = links.next();
        // A bracket that no reformatted line accounts for belongs to a real change.
        if says_nothing(excerpt, &gap)
            && let gap_surplus = bracket_surplus(excerpt, &gap)
            && (gap_surplus == 0 || (surplus + gap_surplus).abs() < isize::abs(surplus))
        {
            let can_join = |row: usize| can_join(excerpt, &gap, row, writer);
            if let Some(above) = result.last_mut()
                && can_join(above.rows.end - 1)
            {
                let edge = take_last(above);
                result.push(group(edge.old.start..gap.old.end, edge.new.start..gap.new.end));
                surplus += gap_surplus;
            } else if let Some(below) = &mut below
                && can_join(below.rows.start)
            {
                surplus += gap_surplus + reformat_surplus(excerpt, below);
                let edge = take_first(below);
                result.push(group(gap.old.start..edge.old.end, gap.new.start..edge.new.end));
            }
        }
        if let Some(below) = below
            && !below.rows.is_empty()
        {
            surplus += reformat_surplus(excerpt, &below);
            result.push(below);
        }
    }
    result.retain(|link| !link.rows.is_empty());
    result
}

fn group(rows: Range<usize>, lines: Range<usize>) -> Link {
    Link { kind: LinkKind::Reformatted, rows, lines }
}

/// Whether the gap holds a change, and only of lines that are not telling.
fn says_nothing(excerpt: &Excerpt, gap: &Gap) -> bool {
    let rows = excerpt.rows_on_disk(gap.old.clone());
    let lines = &excerpt.lines[gap.new.clone()];
    let has_change = !rows.is_empty() || !lines.is_empty();
    has_change
        && !rows.iter().any(|&row| text::is_telling(excerpt.row_text(row)))
        && !lines.iter().any(|line| text::is_telling(line))
}

/// Whether the gap can become part of the uncommitted work in `neighbour`.
fn can_join(excerpt: &Excerpt, gap: &Gap, neighbour: usize, writer: Writer) -> bool {
    let id = excerpt.rows[neighbour];
    if excerpt.weave.is_committed_line(id) || excerpt.weave.restyling_to(id).is_some() {
        return false;
    }
    let neighbour = excerpt.row(neighbour);
    let is_same_work = |row: usize| {
        let row = excerpt.row(row);
        !row.is_in_head() && row.author == neighbour.author && row.author != writer.actor()
    };
    neighbour.is_on_disk() && excerpt.rows_on_disk(gap.old.clone()).into_iter().all(is_same_work)
}

/// Takes the last row and line out of a run of same lines, or all out of a group.
fn take_last(link: &mut Link) -> Gap {
    let mut taken = Gap { old: link.rows.clone(), new: link.lines.clone() };
    if link.kind == LinkKind::Same {
        taken.old.start = taken.old.end - 1;
        taken.new.start = taken.new.end - 1;
    }
    link.rows.end = taken.old.start;
    link.lines.end = taken.new.start;
    taken
}

/// Takes the first row and line out of a run of same lines, or all out of a group.
fn take_first(link: &mut Link) -> Gap {
    let mut taken = Gap { old: link.rows.clone(), new: link.lines.clone() };
    if link.kind == LinkKind::Same {
        taken.old.end = taken.old.start + 1;
        taken.new.end = taken.new.start + 1;
    }
    link.rows.start = taken.old.end;
    link.lines.start = taken.new.end;
    taken
}

fn reformat_surplus(excerpt: &Excerpt, link: &Link) -> isize {
    if link.kind != LinkKind::Reformatted {
        return 0;
    }
    bracket_surplus(excerpt, &Gap { old: link.rows.clone(), new: link.lines.clone() })
}

/// How many more brackets the gap's lines leave open than its rows did.
fn bracket_surplus(excerpt: &Excerpt, gap: &Gap) -> isize {
    let rows = excerpt.rows_on_disk(gap.old.clone());
    let before: isize = rows.iter().map(|&row| text::brackets_opened(excerpt.row_text(row))).sum();
    let after: isize =
        excerpt.lines[gap.new.clone()].iter().map(|line| text::brackets_opened(line)).sum();
    after - before
}
