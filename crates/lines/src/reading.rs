//! Reading a version as a choice among rows that already exist.
//!
//! A line that occurs once settles its own row. Braces and blank lines fit many rows, and the wrong
//! choice gives them to the wrong author. Say Ann and Bob each added a function, and a commit holds
//! Ann's: its closing brace could be either's. The best reading finds the most lines, and then
//! takes each change whole or not at all, so it picks the brace that was written with Ann's other
//! lines.

use std::collections::HashSet;

use crate::author::{Author, Writer};
use crate::diff::{self, Gap, Pair};
use crate::text;
use crate::weave::{Commit, RemovalKind, Row, RowId, StepId, Weave};
use crate::window::Excerpt;

/// The largest gap, in rows times lines, that is searched for its best reading.
const MAX_CELLS: usize = 1 << 17;

/// The cells that may be searched in all gaps together. After that, a plain diff has to do.
const MAX_TOTAL_CELLS: usize = 1 << 22;

/// A line that is found outweighs changes that are cut in two, and a cut outweighs a preference.
const FOUND_SCORE: i32 = 1000;
const CUT_PENALTY: i32 = 10;

/// A row that came and went is a last resort, even if another reading cuts a change at both ends.
const OBSOLETE_PENALTY: i32 = 5 * CUT_PENALTY;

/// Matches the excerpt's lines to those of its rows for which `is_candidate` is true.
pub(crate) fn read(excerpt: &Excerpt, is_candidate: impl Fn(&Row) -> bool) -> Vec<Pair> {
    let candidates: Vec<usize> =
        (0..excerpt.rows.len()).filter(|&index| is_candidate(excerpt.row(index))).collect();
    let reader = Reader {
        excerpt,
        former_places: former_places(excerpt),
        obsolete_places: obsolete_places(excerpt.weave),
        row_keys: candidates.iter().map(|&index| text::hash(excerpt.row_text(index))).collect(),
        line_keys: excerpt.lines.iter().map(|line| text::hash(line)).collect(),
        candidates,
    };

    let mut pairs = diff::unique_in_both(&reader.row_keys, &reader.line_keys);
    let mut between = Vec::new();
    let mut cells_left = MAX_TOTAL_CELLS;
    for gap in diff::gaps(&pairs, reader.row_keys.len(), reader.line_keys.len()) {
        if !gap.has_both_sides() {
            continue;
        }
        let cells = gap.old.len().saturating_mul(gap.new.len());
        if cells <= MAX_CELLS.min(cells_left) {
            cells_left -= cells;
            between.extend(Search::new(&reader, gap).best_reading());
        } else {
            between.extend(reader.plain_reading(gap));
        }
    }
    pairs.extend(between);
    pairs.sort_unstable();
    for pair in &mut pairs {
        pair.old = reader.candidates[pair.old];
    }
    pairs
}

/// The uncommitted rows that a line has moved away from, if no other line has the same text. Where
/// such a line fits in both places, it is in the later one, and its braces go with it.
fn former_places(excerpt: &Excerpt) -> HashSet<RowId> {
    let weave = excerpt.weave;
    if !weave.has_moves() {
        return HashSet::new();
    }
    let first_place = |id| weave.moves_to(id).last().map_or(id, |earliest| earliest.from);
    let mut rows = excerpt.rows.to_vec();
    rows.sort_unstable_by_key(|&id| weave.text(id));
    let mut former_places = HashSet::new();
    for alike in rows.chunk_by(|&a, &b| weave.text(a) == weave.text(b)) {
        if alike.len() > 1 && alike.iter().all(|&id| first_place(id) == first_place(alike[0])) {
            former_places.extend(alike.iter().filter(|&&id| has_moved_on(&weave[id])));
        }
    }
    former_places
}

/// The earlier places of the lines that came and went. They are as obsolete as the last one.
fn obsolete_places(weave: &Weave) -> HashSet<RowId> {
    let mut places = HashSet::new();
    for rewrite in weave.rewrites().iter().filter(|rewrite| rewrite.kind.is_move()) {
        if strand_of(weave, rewrite.new[0]).is_none() {
            let earlier = weave.moves_to(rewrite.new[0]).map(|earlier| earlier.from);
            places.extend(earlier.filter(|&id| has_moved_on(&weave[id])));
        }
    }
    places
}

/// Whether the row is neither on disk nor in HEAD, but its line went on in another.
fn has_moved_on(row: &Row) -> bool {
    row.was_removed_as(RemovalKind::Rewritten) && !row.is_in_head()
}

/// In here, a row's index counts candidates only.
struct Reader<'a> {
    excerpt: &'a Excerpt<'a>,
    candidates: Vec<usize>,
    former_places: HashSet<RowId>,
    obsolete_places: HashSet<RowId>,
    row_keys: Vec<u64>,
    line_keys: Vec<u64>,
}

impl Reader<'_> {
    fn traits(&self, row: usize) -> Traits {
        let id = self.excerpt.rows[self.candidates[row]];
        let mut traits = Traits::of(self.excerpt.weave, id);
        if self.obsolete_places.contains(&id) {
            traits.strand = None;
        }
        if traits.strand.is_none() || self.former_places.contains(&id) {
            traits.preference = -OBSOLETE_PENALTY;
        }
        traits
    }

    fn plain_reading(&self, gap: Gap) -> Vec<Pair> {
        let rows: Vec<usize> = gap.old.filter(|&row| self.traits(row).strand.is_some()).collect();
        let lines: Vec<usize> = gap.new.collect();
        diff::common_among(&rows, &lines, |row| self.row_keys[row], |line| self.line_keys[line])
    }
}

/// The uncommitted change that added or removed a row.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    author: Author,
    step: StepId,
}

/// Rows are bound to their neighbours in the same strand. If there were only one, lines that were
/// reverted long ago would lie between the rows of today's changes and part them.
#[derive(Clone, Copy, PartialEq)]
enum Strand {
    /// On disk or in HEAD.
    Current,
    /// Stashed, reverted, lost, or now in another form or place.
    Missing,
}

/// What the search needs to know of a row.
#[derive(Clone, Copy)]
struct Traits {
    /// `None` for a committed row that nobody has touched.
    change: Option<Origin>,
    is_in_head: bool,
    /// It differs between HEAD and the disk, so its change has not been undone.
    is_pending: bool,
    is_blank: bool,
    added_in: StepId,
    /// The move that brought the row to its place.
    moved_in: Option<StepId>,
    /// `None` for a row that came and went. It is bound to nothing.
    strand: Option<Strand>,
    preference: i32,
}

impl Traits {
    fn of(weave: &Weave, id: RowId) -> Traits {
        let row = &weave[id];
        let strand = strand_of(weave, id);
        let preference = match strand {
            Some(Strand::Current) if !row.is_in_head() => 2,
            Some(Strand::Current) if row.is_on_disk() => 3,
            Some(Strand::Current) => 1,
            Some(Strand::Missing) if row.was_removed_as(RemovalKind::Rewritten) => -1,
            Some(Strand::Missing) => 0,
            None => -OBSOLETE_PENALTY,
        };
        Traits {
            change: change_of(weave, id),
            is_in_head: row.is_in_head(),
            is_pending: row.is_on_disk() != row.is_in_head(),
            is_blank: text::is_blank(weave.text(id)),
            added_in: row.added_in,
            moved_in: weave.last_move(id).map(|earlier| earlier.step),
            strand,
            preference,
        }
    }

    /// Whether a version that does or does not hold this row differs from HEAD here.
    fn is_applied(&self, is_chosen: bool) -> bool {
        is_chosen != self.is_in_head
    }

    /// How unlikely it is that a version has the change to one of two neighbours and not the other.
    fn bond(&self, next: &Traits) -> i32 {
        let are_alike = self.is_pending == next.is_pending;
        let bond = match (self.change, next.change) {
            (None, None) if self.added_in != next.added_in => CUT_PENALTY,
            // A version has a block in its old place or in its new one.
            _ if self.strand == Some(Strand::Missing) && self.moved_in != next.moved_in => 0,
            (this, next) if this == next => 2 * CUT_PENALTY,
            (Some(this), Some(next)) if this.author == next.author && are_alike => CUT_PENALTY,
            _ => 0,
        };
        // Blocks tend to end with a blank line.
        if self.is_blank { bond * 4 / 5 } else { bond }
    }
}

fn strand_of(weave: &Weave, id: RowId) -> Option<Strand> {
    let row = &weave[id];
    if row.is_on_disk() || row.is_in_head() {
        return Some(Strand::Current);
    }
    let removal = row.removal()?;
    if row.commit == Commit::Dropped {
        return None;
    }
    if removal.kind == RemovalKind::Rewritten {
        let is_shadow = !row.was_ever_on_disk();
        return Some(if is_shadow { Strand::Current } else { Strand::Missing });
    }
    // A commit of a move alone has the moved line, whatever others have done to it.
    let is_edited_apart_from_move = removal.takes_moved_committed_line || !row.was_ever_on_disk();
    if is_edited_apart_from_move && weave.committed_original(id).is_some() {
        return Some(Strand::Current);
    }
    // A return to HEAD may have been a stash that nobody saw.
    let step = &weave[removal.step];
    let is_given_up = step.writer == Writer::Writes(row.author) && !step.returned_to_head;
    if is_given_up || removal.kind == RemovalKind::Replaced { None } else { Some(Strand::Missing) }
}

fn change_of(weave: &Weave, mut id: RowId) -> Option<Origin> {
    // A deleted row that a move has carried along belongs to the deletion.
    let is_carried =
        !weave[id].was_ever_on_disk() && weave[id].was_removed_as(RemovalKind::Deleted);
    // So does a moved line whose edit was undone, since it is not the move that takes it away.
    let is_edit_undone = weave.is_committed_line(id) && weave.undone_removals(id).next().is_some();
    let step = if weave[id].is_in_head() || is_carried || is_edit_undone {
        weave.last_removal(id)?.step
    } else {
        // A moved line belongs to the change that wrote it, or to the move if it was committed.
        while let Some(earlier) = weave.last_move(id)
            && weave[earlier.from].commit == Commit::Never
        {
            id = earlier.from;
        }
        weave[id].added_in
    };
    Some(Origin { author: weave.writer(step).credited(), step })
}

/// How far a reading of a gap has come.
#[derive(Clone, Copy)]
struct State {
    row: usize,
    line: usize,
    /// For each strand, whether the change to its last row is applied.
    was_applied: [bool; 2],
}

/// One way to go on from a state.
struct Choice {
    next: State,
    /// The best score that can be had from the state by this choice.
    score: i32,
    is_match: bool,
}

/// Finds the best reading of one gap by dynamic programming. The rows around the gap are chosen.
struct Search<'a> {
    gap: Gap,
    row_keys: &'a [u64],
    line_keys: &'a [u64],
    traits: Vec<Traits>,
    /// Each row's bond to the row before it in its strand. The last is for the row after the gap.
    bonds: Vec<i32>,
    before: Option<Traits>,
    after: Option<Traits>,
    /// The best score from each state on.
    scores: Vec<i32>,
}

const ALL_WAS_APPLIED: [[bool; 2]; 4] =
    [[false, false], [false, true], [true, false], [true, true]];

impl<'a> Search<'a> {
    fn new(reader: &'a Reader, gap: Gap) -> Search<'a> {
        let traits: Vec<Traits> = gap.old.clone().map(|row| reader.traits(row)).collect();
        let before = gap.old.start.checked_sub(1).map(|row| reader.traits(row));
        let has_row_after = gap.old.end < reader.candidates.len();
        let after = if has_row_after { Some(reader.traits(gap.old.end)) } else { None };

        let mut last_in_strand: [Option<Traits>; 2] = [None; 2];
        let mut bond_to_last = |row: &Traits| match row.strand {
            Some(strand) => {
                last_in_strand[strand as usize].replace(*row).map_or(0, |last| last.bond(row))
            }
            None => 0,
        };
        if let Some(before) = &before {
            bond_to_last(before);
        }
        let bonds = traits.iter().chain(&after).map(bond_to_last).collect();
        Search {
            row_keys: &reader.row_keys[gap.old.clone()],
            line_keys: &reader.line_keys[gap.new.clone()],
            scores: vec![0; (gap.old.len() + 1) * (gap.new.len() + 1) * ALL_WAS_APPLIED.len()],
            gap,
            traits,
            bonds,
            before,
            after,
        }
    }

    fn best_reading(mut self) -> Vec<Pair> {
        let row_count = self.traits.len();
        for row in (0..=row_count).rev() {
            for line in (0..=self.line_keys.len()).rev() {
                for was_applied in ALL_WAS_APPLIED {
                    let state = State { row, line, was_applied };
                    let cell = self.cell(state);
                    if row < row_count {
                        self.scores[cell] = self.best_choice(state).score;
                    } else if let Some(after) = self.after {
                        self.scores[cell] = -self.cut_penalty(state, &after, true);
                    }
                }
            }
        }

        let is_applied_before = self.before.is_some_and(|row| row.is_applied(true));
        let mut state = State { row: 0, line: 0, was_applied: [is_applied_before; 2] };
        let mut pairs = Vec::new();
        while state.row < row_count {
            let choice = self.best_choice(state);
            if choice.is_match {
                pairs.push(Pair {
                    old: self.gap.old.start + state.row,
                    new: self.gap.new.start + state.line,
                });
            }
            state = choice.next;
        }
        pairs
    }

    fn best_choice(&self, state: State) -> Choice {
        let mut best = self.pass_row(state, false);
        if state.line == self.line_keys.len() {
            return best;
        }
        let next = State { line: state.line + 1, ..state };
        let skip_line = Choice { next, score: self.scores[self.cell(next)], is_match: false };
        if skip_line.score > best.score {
            best = skip_line;
        }
        if self.row_keys[state.row] == self.line_keys[state.line] {
            let take_row = self.pass_row(state, true);
            if take_row.score >= best.score {
                best = take_row;
            }
        }
        best
    }

    /// Goes on to the next row, having chosen this one for the line or not.
    fn pass_row(&self, state: State, is_chosen: bool) -> Choice {
        let row = &self.traits[state.row];
        let mut next = State { row: state.row + 1, ..state };
        let mut gain = -self.cut_penalty(state, row, is_chosen);
        if is_chosen {
            next.line += 1;
            gain += FOUND_SCORE + row.preference;
        }
        if let Some(strand) = row.strand {
            next.was_applied[strand as usize] = row.is_applied(is_chosen);
        }
        Choice { next, score: self.scores[self.cell(next)] + gain, is_match: is_chosen }
    }

    fn cut_penalty(&self, state: State, row: &Traits, is_chosen: bool) -> i32 {
        match row.strand {
            Some(strand) if state.was_applied[strand as usize] != row.is_applied(is_chosen) => {
                self.bonds[state.row]
            }
            _ => 0,
        }
    }

    fn cell(&self, state: State) -> usize {
        let [current, missing] = state.was_applied;
        let place = state.row * (self.line_keys.len() + 1) + state.line;
        place * ALL_WAS_APPLIED.len() + 2 * usize::from(current) + usize::from(missing)
    }
}
