//! Telling which new line took the place of which old one.
//!
//! If `let a = 1;` and `log(a);` give way to `let a = 2;`, the first was edited and the second was
//! only deleted. The difference matters later: a deleted line can be put back, and an edited one
//! cannot. It also puts each new row right after the one that it replaces.

use std::collections::HashSet;

use crate::author::{Author, Manner, Writer};
use crate::diff::{Gap, Pair};
use crate::link::{self, Link, LinkKind};
use crate::text;
use crate::weave::{Commit, RemovalKind};
use crate::window::Excerpt;

/// The largest gap, in rows times lines, in which every row is compared with every line.
const MAX_CELLS: usize = 1 << 12;

/// From this likeness on, in percent, a line is taken for an edit of a row.
const EDIT_LIKENESS: usize = 50;

/// From this likeness on, it is clearly still the same line.
const TWEAK_LIKENESS: usize = 65;

/// The rows on disk that had replaced a row which now comes back, by one of the `links`. The old
/// line takes their place, so no new line does.
pub(crate) fn displaced_rows(excerpt: &Excerpt, links: &[Link]) -> HashSet<usize> {
    let mut displaced = HashSet::new();
    for link in links.iter().filter(|link| link.kind == LinkKind::Same) {
        let last = excerpt.row(link.rows.end - 1);
        let Some(removal) = last.removal() else { continue };
        if removal.kind != RemovalKind::Replaced {
            continue;
        }
        // The replacement comes next, and may itself have been replaced since.
        let mut steps = vec![removal.step];
        for index in link.rows.end..excerpt.rows.len() {
            let row = excerpt.row(index);
            if !steps.contains(&row.added_in) {
                break;
            }
            if let Some(removal) = row.removal() {
                steps.push(removal.step);
            } else {
                displaced.insert(index);
            }
        }
    }
    displaced
}

/// Links `rows` with the `lines` that replace them. All lie in `gap`, and none of them has moved.
pub(crate) fn links_in_gap(
    excerpt: &Excerpt,
    gap: &Gap,
    rows: &[usize],
    lines: &[usize],
    displaced: &HashSet<usize>,
    writer: Writer,
) -> Vec<Link> {
    let mut links = Vec::new();
    for pair in similar_pairs(excerpt, rows, lines) {
        links.push(Link::one_to_one(kind_of_edit(excerpt, pair, writer), pair));
    }
    link::fill_gaps(&mut links, gap, |gap| {
        let rows = &rows[rows.partition_point(|&row| row < gap.old.start)..];
        let rows = &rows[..rows.partition_point(|&row| row < gap.old.end)];
        let lines = &lines[lines.partition_point(|&line| line < gap.new.start)..];
        let lines = &lines[..lines.partition_point(|&line| line < gap.new.end)];
        let mut rows = rows.to_vec();
        rows.retain(|row| !displaced.contains(row));
        leave_out_unseen_rows(excerpt, &mut rows, lines.len(), writer);
        link_unlike_lines(excerpt, &rows, lines, writer)
    });
    links
}

/// If a write that may be stale has one line for each row but the uncommitted ones of others, its
/// writer most likely never saw those. They were dropped, and the rest were edited.
fn leave_out_unseen_rows(excerpt: &Excerpt, rows: &mut Vec<usize>, lines: usize, writer: Writer) {
    if excerpt.weave.manner_of_last_step() == Manner::TargetedEdit {
        return;
    }
    let mut seen = rows.clone();
    seen.retain(|&index| {
        let row = excerpt.row(index);
        row.commit != Commit::Never || row.author == writer.credited()
    });
    if seen.len() == lines {
        *rows = seen;
    }
}

/// With nothing else to go by, equal numbers are paired in order, and others are one block.
fn link_unlike_lines(
    excerpt: &Excerpt,
    rows: &[usize],
    lines: &[usize],
    writer: Writer,
) -> Vec<Link> {
    if rows.is_empty() || lines.is_empty() {
        return Vec::new();
    }
    if rows.len() != lines.len() {
        let rows = rows[0]..rows[rows.len() - 1] + 1;
        let lines = lines[0]..lines[lines.len() - 1] + 1;
        return vec![Link { kind: LinkKind::Replaced, rows, lines }];
    }
    let mut links = Vec::new();
    for (&old, &new) in rows.iter().zip(lines) {
        let pair = Pair { old, new };
        links.push(Link::one_to_one(kind_of_edit(excerpt, pair, writer), pair));
    }
    links
}

/// When the person slightly tweaks an uncommitted line, it stays its author's.
fn kind_of_edit(excerpt: &Excerpt, pair: Pair, writer: Writer) -> LinkKind {
    if writer != Writer::Writes(Author::NOBODY) || excerpt.row(pair.old).is_in_head() {
        return LinkKind::Replaced;
    }
    let old = Fingerprint::of(excerpt.row_text(pair.old));
    let new = Fingerprint::of(excerpt.lines[pair.new]);
    let likeness = old.likeness(&new);
    if likeness < TWEAK_LIKENESS {
        return LinkKind::Replaced;
    }
    // An editor that saves an old buffer has not tweaked the line, but the committed one before it.
    if let Some(before) = pair.old.checked_sub(1) {
        let row = excerpt.row(before);
        let was_replaced = row.is_in_head() && !row.is_on_disk();
        if was_replaced && Fingerprint::of(excerpt.row_text(before)).likeness(&new) > likeness {
            return LinkKind::Replaced;
        }
    }
    LinkKind::Reformatted
}

/// The pairs of similar rows and lines that are most alike in sum.
fn similar_pairs(excerpt: &Excerpt, rows: &[usize], lines: &[usize]) -> Vec<Pair> {
    if rows.is_empty() || lines.is_empty() || rows.len().saturating_mul(lines.len()) > MAX_CELLS {
        return Vec::new();
    }
    let old: Vec<Fingerprint> =
        rows.iter().map(|&row| Fingerprint::of(excerpt.row_text(row))).collect();
    let new: Vec<Fingerprint> =
        lines.iter().map(|&line| Fingerprint::of(excerpt.lines[line])).collect();

    // `best[row][line]` is the highest sum that can be had from that row and line on.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for row in (0..old.len()).rev() {
        for line in (0..new.len()).rev() {
            best[row][line] = best[row + 1][line].max(best[row][line + 1]);
            let likeness = old[row].likeness(&new[line]);
            if likeness >= EDIT_LIKENESS {
                best[row][line] = best[row][line].max(likeness + best[row + 1][line + 1]);
            }
        }
    }

    let mut pairs = Vec::new();
    let (mut row, mut line) = (0, 0);
    while row < old.len() && line < new.len() {
        if best[row][line] == best[row + 1][line] {
            row += 1;
        } else if best[row][line] == best[row][line + 1] {
            line += 1;
        } else {
            pairs.push(Pair { old: rows[row], new: lines[line] });
            row += 1;
            line += 1;
        }
    }
    pairs
}

/// Every two bytes that follow each other in a line's substance, sorted. Of an overlong line, only
/// the start counts.
struct Fingerprint(Vec<[u8; 2]>);

impl Fingerprint {
    fn of(line: &[u8]) -> Fingerprint {
        let line = &line[..line.len().min(text::MAX_EXAMINED_BYTES)];
        let mut pieces: Vec<[u8; 2]> = text::substance(line)
            .to_ascii_lowercase()
            .windows(2)
            .map(|two| [two[0], two[1]])
            .collect();
        pieces.sort_unstable();
        Fingerprint(pieces)
    }

    /// How much of the two lines is shared, in percent.
    fn likeness(&self, other: &Fingerprint) -> usize {
        let (mut mine, mut theirs, mut shared) = (0, 0, 0);
        while mine < self.0.len() && theirs < other.0.len() {
            let order = self.0[mine].cmp(&other.0[theirs]);
            if order.is_eq() {
                shared += 1;
            }
            if order.is_le() {
                mine += 1;
            }
            if order.is_ge() {
                theirs += 1;
            }
        }
        200 * shared / (self.0.len() + other.0.len()).max(1)
    }
}
