//! Recognising lines that went to another place in the file.
//!
//! A diff sees a move as a removal here and an addition there. An added line is taken for a moved
//! one if it is telling, and the same step removed a line with the same substance. The braces and
//! blank lines around it then go with it. Sorting a file is many moves of one line.
//!
//! A move can also take two steps: cut and then paste, or copy and then delete.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;

use crate::author::Writer;
use crate::diff::Gap;
use crate::weave::{Commit, RemovalKind, RewriteKind, RowId, Weave};
use crate::window::Excerpt;
use crate::{lookalike, spelling, text};

/// Two chats may well write the same line or two, so a copy must have this many telling lines.
pub(crate) const MIN_COPIED_LINES: usize = 3;

/// How many places are tried as the original of a copied block.
const MAX_COPY_ATTEMPTS: usize = 16;

/// If a step removes more lines than this, as in sorting a huge file, only uncommitted ones are
/// followed. Following them all would take several times the memory of the file.
const MAX_MOVED_LINES: usize = 20_000;

/// Where an added line came from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source {
    /// The position of the row in the whole weave.
    pub position: usize,
    pub kind: RewriteKind,
}

/// The source of each added line that has one, by the line's index in the excerpt.
pub(crate) type Sources = BTreeMap<usize, Source>;

/// Looks for the sources of the lines in `gaps`. The excerpt starts at position `offset`.
pub(crate) fn find(excerpt: &Excerpt, offset: usize, gaps: &[Gap], writer: Writer) -> Sources {
    let weave = excerpt.weave;
    let mut sources = Sources::new();
    if weave.order.is_empty() || gaps.iter().all(|gap| gap.new.is_empty()) {
        return sources;
    }
    let mut removed_now = Vec::new();
    for gap in gaps {
        removed_now.extend(excerpt.rows_on_disk(gap.old.clone()).iter().map(|row| offset + row));
    }
    if removed_now.len() > MAX_MOVED_LINES {
        removed_now.retain(|&position| !weave[weave.order[position]].is_in_head());
        removed_now.truncate(MAX_MOVED_LINES);
    }
    match_blocks(excerpt, gaps, &removed_now, &mut sources);

    // A row that comes back in its own place cannot also turn up in another.
    let is_linked = |position: usize| {
        let Some(row) = position.checked_sub(offset) else { return false };
        let next_gap = gaps.get(gaps.partition_point(|gap| gap.old.end <= row));
        next_gap.is_some_and(|gap| row < gap.old.start)
    };
    let mut cut_earlier = Vec::new();
    let mut copyable = Vec::new();
    for (position, &id) in weave.order.iter().enumerate() {
        let row = &weave[id];
        if row.commit != Commit::Never {
            continue;
        }
        if was_cut_by(weave, id, writer) && !is_linked(position) {
            cut_earlier.push(position);
        } else if row.is_on_disk() && row.author != writer.credited() {
            copyable.push(position);
        }
    }
    cut_earlier.truncate(MAX_MOVED_LINES);
    if !cut_earlier.is_empty() {
        let cut: Vec<RowId> = cut_earlier.iter().map(|&position| weave.order[position]).collect();
        let mut lookalikes = lookalike::rows_not_pasted(excerpt, gaps, &cut);
        lookalikes.extend(lookalike::superseded_rows(excerpt, gaps, writer));
        cut_earlier.retain(|&position| !lookalikes.contains(&weave.order[position]));
    }
    match_blocks(excerpt, gaps, &cut_earlier, &mut sources);
    match_copies(excerpt, gaps, &copyable, &mut sources);
    sources
}

/// Whether `writer` could be bringing this removed row back in another place. Anybody else who
/// writes the same line has more likely thought of it too.
fn was_cut_by(weave: &Weave, id: RowId, writer: Writer) -> bool {
    let Some(removal) = weave[id].removal() else {
        return false;
    };
    if removal.kind != RemovalKind::Deleted || !weave[id].was_ever_on_disk() {
        return false;
    }
    let remover = weave.writer(removal.step);
    remover == writer || (writer.is_rearranging() && remover != Writer::Writes(weave[id].author))
}

fn key(line: &[u8]) -> u64 {
    // A formatter that sorts imports sorts both the lines and the names in each.
    text::hash(&spelling::sorted_imports(line).unwrap_or_else(|| text::substance(line)))
}

/// Matches the lines that have no source yet with the rows at `positions`.
fn match_blocks(excerpt: &Excerpt, gaps: &[Gap], positions: &[usize], sources: &mut Sources) {
    if positions.is_empty() {
        return;
    }
    let weave = excerpt.weave;
    let keys: Vec<u64> = positions.iter().map(|&at| key(weave.text(weave.order[at]))).collect();
    let mut by_key: HashMap<u64, VecDeque<usize>> = HashMap::new();
    for (index, &position) in positions.iter().enumerate() {
        if text::is_telling(weave.text(weave.order[position])) {
            by_key.entry(keys[index]).or_default().push_back(index);
        }
    }

    let mut matcher = BlockMatcher { excerpt, positions, is_used: vec![false; keys.len()], keys };
    // A line with one possible source goes first, and takes the repeated lines of its block along.
    for most_sources in [1, usize::MAX] {
        for gap in gaps {
            for line in gap.new.clone() {
                let Some(indices) = by_key.get_mut(&key(excerpt.lines[line])) else { continue };
                while indices.front().is_some_and(|&index| matcher.is_used[index]) {
                    indices.pop_front();
                }
                if let Some(&index) = indices.front()
                    && indices.len() <= most_sources
                    && matcher.pair(index, line, sources)
                {
                    matcher.grow_block(index, line, &gap.new, sources);
                }
            }
        }
    }
}

/// In here, `index` counts the rows that may be sources.
struct BlockMatcher<'a> {
    excerpt: &'a Excerpt<'a>,
    positions: &'a [usize],
    keys: Vec<u64>,
    is_used: Vec<bool>,
}

impl BlockMatcher<'_> {
    /// Pairs the row with the line, if both are free and they are alike.
    fn pair(&mut self, index: usize, line: usize, sources: &mut Sources) -> bool {
        let is_free = !self.is_used[index] && !sources.contains_key(&line);
        if !is_free || self.keys[index] != key(self.excerpt.lines[line]) {
            return false;
        }
        self.is_used[index] = true;
        sources.insert(line, Source { position: self.positions[index], kind: RewriteKind::Moved });
        true
    }

    /// Pairs the neighbours of a paired row and line, as far as they go on being alike.
    fn grow_block(
        &mut self,
        index: usize,
        line: usize,
        lines: &Range<usize>,
        sources: &mut Sources,
    ) {
        for (index, line) in (index + 1..self.keys.len()).zip(line + 1..lines.end) {
            if !self.follows_directly(index) || !self.pair(index, line, sources) {
                break;
            }
        }
        for (index, line) in (0..index).rev().zip((lines.start..line).rev()) {
            if !self.follows_directly(index + 1) || !self.pair(index, line, sources) {
                break;
            }
        }
    }

    /// Whether no line that stays lies between this row and the one before.
    fn follows_directly(&self, index: usize) -> bool {
        let weave = self.excerpt.weave;
        let between = &weave.order[self.positions[index - 1] + 1..self.positions[index]];
        !between.iter().any(|&id| weave[id].is_on_disk())
    }
}

/// Finds added blocks that are, from their first line to their last, exact copies of lines on
/// disk. `positions` has the uncommitted rows of other authors, which are worth telling apart.
fn match_copies(excerpt: &Excerpt, gaps: &[Gap], positions: &[usize], sources: &mut Sources) {
    let blocks: Vec<Range<usize>> = gaps
        .iter()
        .map(|gap| without_blank_edges(excerpt, gap.new.clone()))
        .filter(|block| block.len() >= MIN_COPIED_LINES)
        .filter(|block| sources.range(block.clone()).next().is_none())
        .collect();
    if blocks.is_empty() || positions.len() < MIN_COPIED_LINES {
        return;
    }
    let weave = excerpt.weave;
    let on_disk: Vec<usize> =
        (0..weave.order.len()).filter(|&at| weave[weave.order[at]].is_on_disk()).collect();
    let text_at = |position: usize| weave.text(weave.order[position]);

    let first_lines: HashSet<&[u8]> =
        blocks.iter().map(|block| excerpt.lines[block.start]).collect();
    let mut starts: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for (index, &position) in on_disk.iter().enumerate() {
        if first_lines.contains(text_at(position)) {
            starts.entry(text_at(position)).or_default().push(index);
        }
    }

    for block in blocks {
        let lines = &excerpt.lines[block.clone()];
        for &start in starts.get(lines[0]).into_iter().flatten().take(MAX_COPY_ATTEMPTS) {
            let Some(original) = on_disk.get(start..start + lines.len()) else { break };
            if !original.iter().map(|&at| text_at(at)).eq(lines.iter().copied()) {
                continue;
            }
            let is_others = |position: &usize| positions.binary_search(position).is_ok();
            let telling =
                original.iter().filter(|at| is_others(at) && text::is_telling(text_at(**at)));
            if telling.count() < MIN_COPIED_LINES {
                continue;
            }
            for (line, &position) in block.clone().zip(original) {
                if is_others(&position) {
                    sources.insert(line, Source { position, kind: RewriteKind::Copied });
                }
            }
            break;
        }
    }
}

fn without_blank_edges(excerpt: &Excerpt, mut lines: Range<usize>) -> Range<usize> {
    while !lines.is_empty() && text::is_blank(excerpt.lines[lines.start]) {
        lines.start += 1;
    }
    while !lines.is_empty() && text::is_blank(excerpt.lines[lines.end - 1]) {
        lines.end -= 1;
    }
    lines
}
