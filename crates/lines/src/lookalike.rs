//! Telling a removed block that comes back from a new block that only looks like it.
//!
//! Ann deletes `test_old`, and Bob writes `test_cart` in its place, with the same first and last
//! statement. If those two lines got their old rows, the two functions would share them, and any
//! version with both would have one function inside the other. So among new lines, a row comes back
//! only as part of the block that it was removed with.
//!
//! A write that may be stale has a block as it was, but for what its writer has edited. There the
//! block is back if the line that names it is. A targeted edit must spell out all of it, unless it
//! declares the same name, which cannot be there twice.

use std::collections::{BTreeMap, HashSet};

use crate::author::{Author, Manner, Writer};
use crate::diff::{Gap, Pair};
use crate::weave::{RemovalKind, RowId, StepId};
use crate::window::Excerpt;
use crate::{outline, text};

/// Drops those of the `returning` pairs whose lines belong to a new block. `reading` has them and
/// the lines that stay.
pub(crate) fn drop_pairs(
    excerpt: &Excerpt,
    reading: &[Pair],
    returning: &mut Vec<Pair>,
    writer: Writer,
) {
    let is_targeted_edit = excerpt.weave.manner_of_last_step() == Manner::TargetedEdit;
    let mut rows_found: HashSet<usize> = reading.iter().map(|pair| pair.old).collect();
    for block in removed_blocks(excerpt, writer) {
        let name = naming_row(excerpt, &block);
        let is_back = if is_targeted_edit && !outline::declares_name(excerpt.row_text(name)) {
            block.iter().all(|row| rows_found.contains(row) || !is_telling(excerpt, *row))
        } else {
            rows_found.contains(&name)
        };
        if !is_back {
            for row in &block {
                rows_found.remove(row);
            }
        }
    }

    let row_headers = outline::headers((0..excerpt.rows.len()).map(|row| excerpt.row_text(row)));
    let line_headers = outline::headers(excerpt.lines.iter().copied());
    let mut lines_found = HashSet::new();
    for pair in reading {
        let has_new_header = line_headers[pair.new].is_some_and(|it| !lines_found.contains(&it));
        let is_header_edited = row_headers[pair.old]
            .is_some_and(|it| excerpt.row(it).is_on_disk() && !rows_found.contains(&it));
        let is_in_other_block = has_new_header
            && !is_header_edited
            && doubtful_removal(excerpt, pair.old, writer).is_some();
        if rows_found.contains(&pair.old) && !is_in_other_block {
            lines_found.insert(pair.new);
        }
    }
    returning.retain(|pair| lines_found.contains(&pair.new));
}

/// The committed rows that are missing from a block which comes back by the `pairs`. It is the
/// writer who has edited or deleted those, whoever had removed the block.
pub(crate) fn rows_left_out(excerpt: &Excerpt, pairs: &[Pair], writer: Writer) -> Vec<usize> {
    let is_back = |row: usize| pairs.binary_search_by_key(&row, |pair| pair.old).is_ok();
    let mut left_out = Vec::new();
    for mut block in removed_blocks(excerpt, writer) {
        if block.iter().any(|&row| is_back(row) && is_telling(excerpt, row)) {
            block.retain(|&row| {
                let is_deleted = excerpt.row(row).was_removed_as(RemovalKind::Deleted);
                is_deleted && excerpt.row(row).is_in_head() && !is_back(row)
            });
            left_out.extend(block);
        }
    }
    left_out
}

/// The rows of removed blocks in whose place other blocks are written. What the two have in common
/// was not cut and pasted.
pub(crate) fn superseded_rows(excerpt: &Excerpt, gaps: &[Gap], writer: Writer) -> HashSet<RowId> {
    let added = added_substance(excerpt, gaps);
    let mut superseded = HashSet::new();
    for block in removed_blocks(excerpt, writer) {
        let name = naming_row(excerpt, &block);
        let gap = gaps.get(gaps.partition_point(|gap| gap.old.end <= name));
        if gap.is_some_and(|gap| gap.old.contains(&name) && !gap.new.is_empty())
            && !added.contains(&text::substance(excerpt.row_text(name)))
        {
            superseded.extend(block.iter().map(|&row| excerpt.rows[row]));
        }
    }
    superseded
}

/// Those of the `cut` rows, from anywhere in the weave, whose function or other nested block is not
/// being pasted. A pasted one has the line that names it, or most of its lines. A new test has
/// `#[test]` in common with any deleted one.
pub(crate) fn rows_not_pasted(excerpt: &Excerpt, gaps: &[Gap], cut: &[RowId]) -> HashSet<RowId> {
    let weave = excerpt.weave;
    let added = added_substance(excerpt, gaps);
    let is_added = |line: &[u8]| added.contains(&text::substance(line));
    let mut not_pasted = HashSet::new();
    let cut_in = |id: RowId| weave[id].removal().map(|removal| removal.step);
    for run in cut.chunk_by(|&a, &b| cut_in(a) == cut_in(b)) {
        let texts: Vec<&[u8]> = run.iter().map(|&id| weave.text(id)).collect();
        for block in outline::blocks(&texts) {
            let lines = &texts[block.clone()];
            let is_nested = outline::headers(lines.iter().copied()).iter().any(Option::is_some);
            let telling = || lines.iter().filter(|line| text::is_telling(line));
            let is_pasted = is_added(lines[outline::naming_line(lines)])
                || 2 * telling().filter(|line| is_added(line)).count() > telling().count();
            if is_nested && !is_pasted {
                not_pasted.extend(&run[block]);
            }
        }
    }
    not_pasted
}

fn added_substance(excerpt: &Excerpt, gaps: &[Gap]) -> HashSet<Vec<u8>> {
    let added = gaps.iter().flat_map(|gap| &excerpt.lines[gap.new.clone()]);
    added.map(|line| text::substance(line)).collect()
}

fn naming_row(excerpt: &Excerpt, block: &[usize]) -> usize {
    block[outline::naming_line(&texts_of(excerpt, block))]
}

fn texts_of<'a>(excerpt: &Excerpt<'a>, rows: &[usize]) -> Vec<&'a [u8]> {
    rows.iter().map(|&row| excerpt.row_text(row)).collect()
}

fn is_telling(excerpt: &Excerpt, row: usize) -> bool {
    text::is_telling(excerpt.row_text(row))
}

/// The rows that one step removed from one place, block by block.
fn removed_blocks(excerpt: &Excerpt, writer: Writer) -> Vec<Vec<usize>> {
    let mut runs: BTreeMap<(usize, StepId), Vec<usize>> = BTreeMap::new();
    let mut place = 0;
    for row in 0..excerpt.rows.len() {
        if excerpt.row(row).is_on_disk() {
            place += 1;
        } else if let Some(step) = doubtful_removal(excerpt, row, writer) {
            runs.entry((place, step)).or_default().push(row);
        }
    }
    let mut blocks = Vec::new();
    for run in runs.into_values() {
        for block in outline::blocks(&texts_of(excerpt, &run)) {
            blocks.push(run[block].to_vec());
        }
    }
    blocks
}

/// The step that removed the row, unless the row is to be expected back: because git is at work, as
/// it may be when the person writes after a stash, or because the whole file was gone.
fn doubtful_removal(excerpt: &Excerpt, index: usize, writer: Writer) -> Option<StepId> {
    let row = excerpt.row(index);
    let removal = row.removal()?;
    let step = &excerpt.weave[removal.step];
    let may_be_pop = writer.actor() == Author::NOBODY && step.returned_to_head && !row.is_in_head();
    let is_expected = writer.is_rearranging()
        || may_be_pop
        || step.emptied_file
        || removal.kind == RemovalKind::Rewritten;
    if is_expected { None } else { Some(removal.step) }
}
