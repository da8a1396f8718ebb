//! Finding the lines of a new version that are not new: those that stay, and those that come back.
//!
//! A line comes back when a stash is popped, an edit is undone, or lost work is restored. It gets
//! its old row again, and so keeps its author.

use std::collections::HashMap;

use crate::author::{Author, Manner, Writer};
use crate::diff::{self, Gap, Pair};
use crate::weave::{Commit, RemovalKind, Row, StepId, Weave};
use crate::window::Excerpt;
use crate::{lookalike, outline, reading, slide, text};

/// Pairs each such line with its row. The two may differ in a trailing comma or in the line end.
pub(crate) fn same_lines(excerpt: &Excerpt, writer: Writer) -> Vec<Pair> {
    if let Some(pairs) = match_head(excerpt) {
        return pairs;
    }
    let staying = staying_lines(excerpt, excerpt.whole());
    let is_unchanged = |pair: &Pair| excerpt.row_text(pair.old) == excerpt.lines[pair.new];
    if staying.len() == excerpt.lines.len() && staying.iter().all(is_unchanged) {
        return staying;
    }
    let can_any_come_back =
        excerpt.rows.iter().any(|&id| can_come_back(excerpt.weave, &excerpt.weave[id], writer));
    if !can_any_come_back {
        return staying;
    }

    let reading =
        reading::read(excerpt, |row| row.is_on_disk() || can_come_back(excerpt.weave, row, writer));
    let mut returning = reading.clone();
    returning.retain(|pair| !excerpt.row(pair.old).is_on_disk());
    if reading.len() == excerpt.lines.len() && is_no_coincidence(excerpt, &returning, writer) {
        return reading;
    }
    // Among new lines, an uncommitted line that is back in an earlier place or form has just been
    // moved or reformatted once more. The later stages see that.
    returning.retain(|pair| {
        let row = excerpt.row(pair.old);
        row.is_in_head() || !row.was_removed_as(RemovalKind::Rewritten)
    });
    lookalike::drop_pairs(excerpt, &reading, &mut returning, writer);
    drop_stray_pairs(excerpt, &staying, &mut returning);
    drop_lone_braces(excerpt, &mut returning);
    drop_pairs_out_of_place(excerpt, &staying, &mut returning);
    if returning.is_empty() { staying } else { with_staying_lines(excerpt, returning) }
}

/// Adds the lines that stay between those that come back.
fn with_staying_lines(excerpt: &Excerpt, mut pairs: Vec<Pair>) -> Vec<Pair> {
    let gaps: Vec<Gap> = diff::gaps(&pairs, excerpt.rows.len(), excerpt.lines.len())
        .filter(Gap::has_both_sides)
        .collect();
    for gap in gaps {
        pairs.extend(staying_lines(excerpt, gap));
    }
    pairs.sort_unstable();
    pairs
}

/// After a checkout or a stash the lines are exactly HEAD's, and nothing needs to be guessed.
fn match_head(excerpt: &Excerpt) -> Option<Vec<Pair>> {
    let in_head = || (0..excerpt.rows.len()).filter(|&index| excerpt.row(index).is_in_head());
    if !in_head().map(|index| excerpt.row_text(index)).eq(excerpt.lines.iter().copied()) {
        return None;
    }
    Some(in_head().enumerate().map(|(new, old)| Pair { old, new }).collect())
}

/// A chat that adds just a blank line is not undoing the removal of somebody else's.
fn is_no_coincidence(excerpt: &Excerpt, returning: &[Pair], writer: Writer) -> bool {
    let is_committed_or_own = |pair: &Pair| {
        let row = excerpt.row(pair.old);
        row.is_in_head() || row.author == writer.actor()
    };
    writer.credited() == Author::NOBODY
        || returning.iter().any(|pair| text::is_telling(excerpt.lines[pair.new]))
        || returning.iter().all(is_committed_or_own)
}

/// Among new lines, a brace or a blank line alone is no sign that old text came back.
fn drop_lone_braces(excerpt: &Excerpt, returning: &mut Vec<Pair>) {
    let mut kept = Vec::new();
    for run in returning.chunk_by(|a, b| a.new + 1 == b.new) {
        if run.iter().any(|pair| text::is_telling(excerpt.lines[pair.new])) {
            kept.extend_from_slice(run);
        }
    }
    *returning = kept;
}

/// A new function may have a line or two, such as `#[test]`, in common with one that was removed
/// from the same place. So among new lines, a removed block comes back only if most of it does.
fn drop_stray_pairs(excerpt: &Excerpt, staying: &[Pair], returning: &mut Vec<Pair>) {
    if returning.is_empty() {
        return;
    }
    let on_disk = excerpt.rows_on_disk(0..excerpt.rows.len());
    let mut row_counts: HashMap<u64, u32> = HashMap::new();
    for row in 0..excerpt.rows.len() {
        *row_counts.entry(text::hash(excerpt.row_text(row))).or_default() += 1;
    }
    let block_of = |index: usize| {
        let row = excerpt.row(index);
        RemovedBlock {
            place: on_disk.partition_point(|&above| above < index),
            removed_in: row.removal().map(|removal| removal.step),
            author: if row.is_in_head() { None } else { Some(row.author) },
        }
    };

    let mut tallies: HashMap<RemovedBlock, Tally> = HashMap::new();
    for index in 0..excerpt.rows.len() {
        let line = excerpt.row_text(index);
        if excerpt.row(index).is_on_disk() || !text::is_telling(line) {
            continue;
        }
        let tally = tallies.entry(block_of(index)).or_default();
        let Ok(found) = returning.binary_search_by_key(&index, |pair| pair.old) else {
            tally.still_gone += 1;
            continue;
        };
        if staying.binary_search_by_key(&returning[found].new, |pair| pair.new).is_err() {
            tally.back += 1;
        }
        if row_counts[&text::hash(line)] == 1 {
            tally.distinctive += 1;
        }
    }
    returning.retain(|pair| match tallies.get(&block_of(pair.old)) {
        None => true,
        Some(tally) if tally.still_gone == 0 => tally.back > 0,
        Some(tally) if is_committed_entry(excerpt, pair.old) => tally.back > 0,
        // A stale write has the committed lines, and may have edited as many of them as it kept.
        Some(tally) if excerpt.row(pair.old).is_in_head() => tally.distinctive >= tally.still_gone,
        Some(tally) => tally.distinctive > tally.still_gone,
    });
}

fn is_committed_entry(excerpt: &Excerpt, row: usize) -> bool {
    excerpt.row(row).is_in_head() && outline::stands_alone(excerpt.row_text(row))
}

/// Names the rows that one step removed from one place, and that are one author's or committed.
#[derive(PartialEq, Eq, Hash)]
struct RemovedBlock {
    place: usize,
    removed_in: Option<StepId>,
    author: Option<Author>,
}

/// Counts the telling lines of a removed block.
#[derive(Default)]
struct Tally {
    still_gone: usize,
    /// Those that come back, and that a plain diff does not find among the lines that stay.
    back: usize,
    /// Those that come back, and that no other row nearby has.
    distinctive: usize,
}

/// A stash may be popped on the other side of lines that were pulled meanwhile. Then it is the
/// stashed lines that have moved, and not the pulled ones.
fn drop_pairs_out_of_place(excerpt: &Excerpt, staying: &[Pair], returning: &mut Vec<Pair>) {
    let mut staying = staying.to_vec();
    staying.retain(|pair| {
        let is_claimed = returning.binary_search_by_key(&pair.new, |other| other.new).is_ok();
        !is_claimed && text::is_telling(excerpt.lines[pair.new])
    });
    returning
        .retain(|pair| diff::fits_among(&staying, *pair) || excerpt.row(pair.old).is_in_head());
}

/// Whoever writes a line again after git has dropped it is its new author. So is whoever spells out
/// a line that another author had written and then given up.
fn can_come_back(weave: &Weave, row: &Row, writer: Writer) -> bool {
    let is_targeted_edit = weave.manner_of_last_step() == Manner::TargetedEdit;
    match row.commit {
        _ if row.is_on_disk() => false,
        Commit::Never if is_targeted_edit && row.author != writer.actor() => {
            !was_removed_by_its_author(weave, row)
        }
        Commit::Never | Commit::InHead => true,
        Commit::Formerly => writer.is_rearranging(),
        Commit::Dropped => false,
    }
}

fn was_removed_by_its_author(weave: &Weave, row: &Row) -> bool {
    let Some(removal) = row.removal() else { return false };
    let lives_on = removal.kind == RemovalKind::Rewritten || removal.takes_moved_committed_line;
    // What nobody removed may only have been stashed.
    row.author != Author::NOBODY
        && !lives_on
        && weave.writer(removal.step) == Writer::Writes(row.author)
}

/// An ordinary diff of the gap's lines with those of its rows that are on disk.
///
/// Trailing commas are ignored. When an entry is added after the `}` of a list's last entry, that
/// brace becomes `},` and the new entry ends in `}`. An exact diff would swap the two.
fn staying_lines(excerpt: &Excerpt, gap: Gap) -> Vec<Pair> {
    let rows = excerpt.rows_on_disk(gap.old);
    let row_texts: Vec<&[u8]> = rows.iter().map(|&row| excerpt.row_text(row)).collect();
    let lines = &excerpt.lines[gap.new.clone()];
    let row_keys: Vec<u64> = row_texts.iter().map(|line| text::key_without_comma(line)).collect();
    let line_keys: Vec<u64> = lines.iter().map(|line| text::key_without_comma(line)).collect();
    // If a committed block and an uncommitted one swap places, it is the latter that has moved:
    // there is nothing in it for the mover to commit.
    let mut pairs = diff::common_preferring(&row_keys, &line_keys, |index| {
        excerpt.row(rows[index]).is_in_head() && text::is_telling(row_texts[index])
    });
    slide::match_closing_brackets(&mut pairs, &row_texts, lines);

    // If its shape does not decide, a block belongs where one step's lines meet another's.
    let steps_of = |index: usize| {
        let id = excerpt.rows[*rows.get(index)?];
        Some((
            excerpt.weave[id].added_in,
            excerpt.weave.last_removal(id).map(|removal| removal.step),
        ))
    };
    let seam = |index: usize| u8::from(index == 0 || steps_of(index - 1) != steps_of(index));
    slide::slide_old_blocks(&mut pairs, &row_keys, lines.len(), |block, _| {
        3 * slide::shape_score(&row_texts[block.clone()]) + seam(block.start) + seam(block.end)
    });
    slide::slide_new_blocks(&mut pairs, &line_keys, rows.len(), |block, place| {
        2 * slide::shape_score(&lines[block]) + seam(place)
    });

    for pair in &mut pairs {
        *pair = Pair { old: rows[pair.old], new: gap.new.start + pair.new };
    }
    pairs
}
