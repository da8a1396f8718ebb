//! The data behind a history: every line that the file ever held, in one list.
//!
//! A removed line keeps its place in the list. If the committed file is `1 2 3`, Ann changes `1` to
//! `A`, and Bob then deletes `2`, the rows are:
//!
//! | Row | Author | On disk | In HEAD |
//! | --- | --- | --- | --- |
//! | `1` | nobody | removed by Ann | yes |
//! | `A` | Ann | yes | no |
//! | `2` | nobody | removed by Bob | yes |
//! | `3` | nobody | yes | yes |
//!
//! Every version is a choice of rows, and so is every mix of versions: Ann's work alone is `A 2 3`.
//! That is why changes on neighbouring lines come apart without any guessing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use crate::author::{Author, Manner, Writer};
use crate::text;

/// Names a row for good, wherever later rows are put.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RowId(u32);

impl RowId {
    /// How many rows were made before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a step. Later steps compare as greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StepId(u32);

impl StepId {
    /// Stands for all that happened before the first version was pushed.
    pub const PAST: StepId = StepId(0);
    /// Later than any step.
    pub const FUTURE: StepId = StepId(u32::MAX);

    /// The number by which callers know the step.
    pub fn number(self) -> usize {
        self.0.saturating_sub(1) as usize
    }
}

/// One pushed version.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub writer: Writer,
    pub manner: Manner,
    /// It deleted the file, or left nothing in it.
    pub emptied_file: bool,
    /// It left no uncommitted change in the file.
    pub returned_to_head: bool,
    /// It did that by removing others' lines too, and so was no mere edit of its writer's own.
    pub discarded_all_work: bool,
    /// The rows that it made, counted in the order of their making.
    pub new_rows: Range<usize>,
}

/// One line in one place, present or past.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    text: TextSpan,
    /// Whose work the step that made the row was. For a moved or reformatted line, `credit` knows
    /// better.
    pub author: Author,
    pub added_in: StepId,
    pub presence: Presence,
    pub commit: Commit,
}

/// Where a row's bytes are kept.
#[derive(Debug, Clone, Copy)]
struct TextSpan {
    chunk: u32,
    start: u32,
    end: u32,
}

/// Whether a row is in the last pushed version.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    OnDisk,
    Removed(Removal),
    /// It is known only from a commit or the index.
    NeverOnDisk,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Removal {
    pub step: StepId,
    pub kind: RemovalKind,
    /// A commit has held this removal, so undoing it loses nothing.
    pub was_committed: bool,
    /// The row is a committed line in the place that it was moved to, and the line is now gone
    /// altogether. That is an edit of the committed line, and takes nothing from the mover.
    pub takes_moved_committed_line: bool,
}

impl Removal {
    pub fn new(step: StepId, kind: RemovalKind) -> Removal {
        Removal { step, kind, was_committed: false, takes_moved_committed_line: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum RemovalKind {
    /// Nothing took its place.
    Deleted,
    /// Other text took its place. That text comes next in the weave.
    Replaced,
    /// The line lives on in other rows. A [`Rewrite`] says which.
    Rewritten,
}

/// Whether a row is in git.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Commit {
    Never,
    InHead,
    /// HEAD lost it while it was on disk, as after `git reset --soft`.
    Formerly,
    /// Its removal was committed.
    Dropped,
}

/// Rows that continue other rows, in another form or place.
#[derive(Debug, Clone)]
pub(crate) struct Rewrite {
    pub kind: RewriteKind,
    pub step: StepId,
    pub old: Vec<RowId>,
    pub new: Vec<RowId>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum RewriteKind {
    /// A formatter's work, or a slight tweak by the person.
    Reformatted,
    /// One line went to another place.
    Moved,
    /// One row that was already removed went along with the moved block around it.
    Carried,
    /// One line was duplicated.
    Copied,
    /// One line was written into a block after its move. The old row stands for it in the old
    /// place.
    Shadowed,
}

impl RewriteKind {
    pub fn is_move(self) -> bool {
        matches!(self, RewriteKind::Moved | RewriteKind::Carried | RewriteKind::Shadowed)
    }
}

/// A committed line, and the one row that somebody reformatted it to. That row is their work, but
/// its words are not.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Restyling {
    pub committed: RowId,
    pub new: RowId,
}

/// Where a row came from, and in which step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Move {
    pub from: RowId,
    pub step: StepId,
}

/// A removal that was somebody's work, and the step that put the line back.
#[derive(Debug, Clone, Copy)]
pub(crate) struct UndoneRemoval {
    pub removal: Removal,
    pub undone_in: StepId,
}

/// What is known of the file's byte-order mark.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ByteOrderMark {
    pub is_on_disk: bool,
    /// Whether the last version that was not empty had one.
    pub was_last_used: bool,
    pub changed_by: Author,
}

#[derive(Clone)]
pub(crate) struct Weave {
    /// The rows in the order of the file. An index into this list is called a position.
    pub order: Vec<RowId>,

    pub bom: ByteOrderMark,
    /// For uncommitted rows that somebody took away and somebody else brought back, who took them.
    pub taken_for_a_while: HashMap<RowId, Author>,
    /// Rows that came back after a commit had held their removal, as when HEAD left that commit.
    pub formerly_committed_removals: HashMap<RowId, Removal>,
    /// Removals whose undoing took no work from anybody. A merge may have to do them again.
    pub harmlessly_undone: HashMap<RowId, UndoneRemoval>,
    /// The rows in the order of their making.
    rows: Vec<Row>,
    steps: Vec<Step>,
    rewrites: Vec<Rewrite>,
    /// In the order of their new rows.
    restylings: Vec<Restyling>,
    /// The rewrites that are moves, by their new row.
    moves: HashMap<RowId, Move>,
    /// The old rows of the rewrites that carried a row.
    carried_away: HashSet<RowId>,
    undone: BTreeMap<(RowId, StepId), UndoneRemoval>,
    /// The bytes of the rows. They are shared, so that a scratch copy of the weave costs little.
    chunks: Vec<Arc<[u8]>>,
}

impl Default for Weave {
    fn default() -> Weave {
        let past = Step {
            writer: Writer::Writes(Author::NOBODY),
            manner: Manner::MayBeStale,
            emptied_file: false,
            returned_to_head: false,
            discarded_all_work: false,
            new_rows: 0..0,
        };
        Weave {
            order: Vec::new(),

            bom: ByteOrderMark {
                is_on_disk: false,
                was_last_used: false,
                changed_by: Author::NOBODY,
            },
            taken_for_a_while: HashMap::new(),
            formerly_committed_removals: HashMap::new(),
            harmlessly_undone: HashMap::new(),
            rows: Vec::new(),
            steps: vec![past],
            rewrites: Vec::new(),
            restylings: Vec::new(),
            moves: HashMap::new(),
            carried_away: HashSet::new(),
            undone: BTreeMap::new(),
            chunks: Vec::new(),
        }
    }
}

impl Row {
    pub fn is_on_disk(&self) -> bool {
        matches!(self.presence, Presence::OnDisk)
    }

    pub fn is_in_head(&self) -> bool {
        matches!(self.commit, Commit::InHead)
    }

    pub fn removal(&self) -> Option<Removal> {
        match self.presence {
            Presence::Removed(removal) => Some(removal),
            Presence::OnDisk | Presence::NeverOnDisk => None,
        }
    }

    /// False for a row that was made as a removed one, to hold a line's place.
    pub fn was_ever_on_disk(&self) -> bool {
        match self.presence {
            Presence::OnDisk => true,
            Presence::Removed(removal) => removal.step >= self.added_in,
            Presence::NeverOnDisk => false,
        }
    }

    pub fn was_removed_as(&self, kind: RemovalKind) -> bool {
        self.removal().is_some_and(|removal| removal.kind == kind)
    }

    pub fn byte_len(&self) -> usize {
        (self.text.end - self.text.start) as usize
    }
}

impl Weave {
    pub fn text(&self, id: RowId) -> &[u8] {
        let span = self[id].text;
        &self.chunks[span.chunk as usize][span.start as usize..span.end as usize]
    }

    /// The bytes of the rows `ids`, if `is_wanted` is true of all, and they are kept in one piece.
    /// That holds for most stretches of a large file, which can then be compared at one go.
    pub fn text_in_one_piece(
        &self,
        ids: &[RowId],
        is_wanted: impl Fn(&Row) -> bool,
    ) -> Option<&[u8]> {
        let first = self[*ids.first()?].text;
        let mut end = first.start;
        for &id in ids {
            let row = &self[id];
            if !is_wanted(row) || row.text.chunk != first.chunk || row.text.start != end {
                return None;
            }
            end = row.text.end;
        }
        Some(&self.chunks[first.chunk as usize][first.start as usize..end as usize])
    }

    pub fn last_step(&self) -> StepId {
        StepId(self.steps.len() as u32 - 1)
    }

    pub fn step_by_number(&self, number: usize) -> Option<&Step> {
        self.steps[1..].get(number)
    }

    pub fn writer(&self, step: StepId) -> Writer {
        self[step].writer
    }

    /// How the step that was begun last came about.
    pub fn manner_of_last_step(&self) -> Manner {
        self[self.last_step()].manner
    }

    /// Rows that are made from now on belong to this step.
    pub fn begin_step(&mut self, writer: Writer, manner: Manner, content: &[u8]) {
        self.steps.push(Step {
            writer,
            manner,
            emptied_file: content.is_empty(),
            returned_to_head: false,
            discarded_all_work: false,
            new_rows: self.rows.len()..self.rows.len(),
        });
    }

    /// Ends the step that was begun last.
    pub fn end_step(&mut self) {
        let last = self.steps.len() - 1;
        let step = &mut self.steps[last];
        step.new_rows.end = self.rows.len();
        // The newest rows are the likeliest to differ.
        step.returned_to_head =
            self.rows.iter().rev().all(|row| row.is_on_disk() == row.is_in_head());
        let is_taken = |row: &Row| {
            row.author != step.writer.credited()
                && row.removal().is_some_and(|removal| removal.step == StepId(last as u32))
        };
        step.discarded_all_work = step.returned_to_head && self.rows.iter().any(is_taken);
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The rows that were made `range.start`th to `range.end`th.
    pub fn rows_made(&self, range: Range<usize>) -> impl Iterator<Item = RowId> + use<> {
        range.map(|index| RowId(index as u32))
    }

    /// Makes an uncommitted row in the last step for each line of `bytes`. The caller puts them in
    /// [`Weave::order`].
    pub fn make_rows(&mut self, bytes: &[u8], author: Author, presence: Presence) -> Vec<RowId> {
        if bytes.is_empty() {
            return Vec::new();
        }
        let first = self.rows.len();
        self.reserve_rows(text::count_line_ends(bytes) + 1);
        let (chunk, added_in) = (self.chunks.len() as u32, self.last_step());
        self.chunks.push(Arc::from(bytes));
        let mut start = 0;
        for line in text::split(bytes) {
            let text = TextSpan { chunk, start, end: start + line.len() as u32 };
            self.rows.push(Row { text, author, added_in, presence, commit: Commit::Never });
            start = text.end;
        }
        self.rows_made(first..self.rows.len()).collect()
    }

    /// Makes an uncommitted row in the last step that is otherwise like `original`.
    pub fn duplicate_row(&mut self, original: RowId) -> RowId {
        self.reserve_rows(1);
        let added_in = self.last_step();
        self.rows.push(Row { added_in, commit: Commit::Never, ..self[original].clone() });
        RowId(self.rows.len() as u32 - 1)
    }

    /// A `Vec` would double, which is megabytes for one new line in a large file.
    fn reserve_rows(&mut self, count: usize) {
        if self.rows.capacity() - self.rows.len() < count {
            self.rows.reserve_exact(count + self.rows.len() / 8);
        }
    }

    /// Oldest first.
    pub fn rewrites(&self) -> &[Rewrite] {
        &self.rewrites
    }

    pub fn note_rewrite(&mut self, rewrite: Rewrite) {
        if rewrite.kind.is_move() {
            self.moves.insert(rewrite.new[0], Move { from: rewrite.old[0], step: rewrite.step });
        }
        if rewrite.kind == RewriteKind::Carried {
            self.carried_away.insert(rewrite.old[0]);
        }
        self.rewrites.push(rewrite);
    }

    pub fn restylings(&self) -> &[Restyling] {
        &self.restylings
    }

    /// Its new row must be the last that was made.
    pub fn note_restyling(&mut self, restyling: Restyling) {
        self.restylings.push(restyling);
    }

    /// The restyling that made this row, if one did.
    pub fn restyling_to(&self, id: RowId) -> Option<Restyling> {
        let index = self.restylings.binary_search_by_key(&id, |restyling| restyling.new).ok()?;
        Some(self.restylings[index])
    }

    /// Who edited or deleted a restyled line, if that is why `version` has it in neither form.
    pub fn editor_after(&self, restyling: &Restyling, version: &RowSet) -> Option<Author> {
        let (committed, new) = (&self[restyling.committed], &self[restyling.new]);
        if version.contains(restyling.committed) || version.contains(restyling.new) {
            return None;
        }
        let edit = new.removal()?;
        let is_edit = edit.kind != RemovalKind::Rewritten
            && [new.added_in, edit.step].contains(&committed.removal()?.step);
        match self.writer(edit.step) {
            Writer::Writes(editor) if is_edit => Some(editor),
            _ => None,
        }
    }

    /// Whether this removed row has a copy that went along with a moved block.
    pub fn was_carried_away(&self, id: RowId) -> bool {
        self.carried_away.contains(&id)
    }

    /// The row that this one is a carried copy of, or else this one.
    pub fn before_carrying(&self, mut id: RowId) -> RowId {
        while !self[id].was_ever_on_disk()
            && let Some(earlier) = self.last_move(id)
        {
            id = earlier.from;
        }
        id
    }

    pub fn has_moves(&self) -> bool {
        !self.moves.is_empty()
    }

    /// The move that brought the row to its place, if any did.
    pub fn last_move(&self, id: RowId) -> Option<Move> {
        self.moves.get(&id).copied()
    }

    /// All moves that led to the row, the last one first.
    pub fn moves_to(&self, id: RowId) -> impl Iterator<Item = Move> {
        std::iter::successors(self.last_move(id), |later| self.last_move(later.from))
    }

    /// If the row is a committed line whose move is not committed, the row that HEAD has it as.
    pub fn committed_original(&self, id: RowId) -> Option<RowId> {
        self.moves_to(id).map(|earlier| earlier.from).find(|&from| self[from].is_in_head())
    }

    /// If the row's line is on disk in an earlier place, the move that had taken it from there.
    pub fn move_from_place_on_disk(&self, id: RowId) -> Option<Move> {
        self.moves_to(id).find(|earlier| self[earlier.from].is_on_disk())
    }

    /// Whether HEAD has the row's line, in this place or in one that it was moved from.
    pub fn is_committed_line(&self, id: RowId) -> bool {
        self[id].is_in_head() || self.committed_original(id).is_some()
    }

    /// The removals of a row that were undone and have not been done again, oldest first.
    pub fn undone_removals(&self, id: RowId) -> impl DoubleEndedIterator<Item = UndoneRemoval> {
        self.undone.range((id, StepId::PAST)..=(id, StepId::FUTURE)).map(|(_, undone)| *undone)
    }

    /// The removal that the row is under, or else the last one that was undone.
    pub fn last_removal(&self, id: RowId) -> Option<Removal> {
        match self[id].removal() {
            Some(removal) => Some(removal),
            None => Some(self.undone_removals(id).next_back()?.removal),
        }
    }

    pub fn note_undone(&mut self, id: RowId, undone: UndoneRemoval) {
        self.undone.insert((id, undone.undone_in), undone);
    }

    pub fn forget_undone(&mut self, id: RowId, undone: UndoneRemoval) {
        self.undone.remove(&(id, undone.undone_in));
    }

    /// The rows for which `is_wanted` is true.
    pub fn select(&self, is_wanted: impl Fn(&Row) -> bool) -> RowSet {
        RowSet(self.rows.iter().map(is_wanted).collect())
    }

    /// The rows of `set`, in the order of the file.
    pub fn in_order(&self, set: &RowSet) -> impl Iterator<Item = RowId> {
        self.order.iter().copied().filter(|&id| set.contains(id))
    }

    /// The bytes of the rows of `set`, with no byte-order mark. They must be one whole version.
    pub fn bytes_of(&self, set: &RowSet) -> Vec<u8> {
        let size = self.in_order(set).map(|id| self[id].byte_len()).sum();
        let mut bytes = Vec::with_capacity(size);
        for id in self.in_order(set) {
            bytes.extend_from_slice(self.text(id));
        }
        bytes
    }
}

/// One row to a line, in the order of the file.
impl fmt::Debug for Weave {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for &id in &self.order {
            let Row { author, added_in, presence, commit, .. } = &self[id];
            let line = String::from_utf8_lossy(self.text(id));
            write!(formatter, "\n{line:?} by {} in step {}, {commit:?}, ", author.0, added_in.0)?;
            match presence {
                Presence::Removed(removal) => {
                    write!(formatter, "{:?} in step {}", removal.kind, removal.step.0)?
                }
                other => write!(formatter, "{other:?}")?,
            }
            for undone in self.undone_removals(id) {
                write!(formatter, ", step {} undid {}", undone.undone_in.0, undone.removal.step.0)?;
            }
        }
        Ok(())
    }
}

impl Index<RowId> for Weave {
    type Output = Row;

    fn index(&self, id: RowId) -> &Row {
        &self.rows[id.index()]
    }
}

impl IndexMut<RowId> for Weave {
    fn index_mut(&mut self, id: RowId) -> &mut Row {
        &mut self.rows[id.index()]
    }
}

impl Index<StepId> for Weave {
    type Output = Step;

    fn index(&self, id: StepId) -> &Step {
        &self.steps[id.0 as usize]
    }
}

/// A choice of rows, such as those that make up one version.
#[derive(Debug, Clone, Default)]
pub(crate) struct RowSet(Vec<bool>);

impl RowSet {
    pub fn contains(&self, id: RowId) -> bool {
        self.0.get(id.index()) == Some(&true)
    }

    pub fn set(&mut self, id: RowId, is_in: bool) {
        let index = id.index();
        if index >= self.0.len() {
            self.0.resize(index + 1, false);
        }
        self.0[index] = is_in;
    }
}
