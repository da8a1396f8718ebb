//! The differences between two versions by author, and versions with only some authors' changes.
//!
//! Both versions are found among the rows. A row that only one of them has is one line of a change,
//! and `credit` says whose. To put a change in or leave it out is then to choose its rows or not.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use crate::author::{Author, Manner, Who, Writer};
use crate::credit::Credits;
use crate::entangled::Entangled;
use crate::layout::{self, ChangesLeftOut};
use crate::locate::{self, Likely};
use crate::nesting::Nesting;
use crate::weave::{Commit, Presence, RemovalKind, RowId, RowSet, Weave};
use crate::{commas, follow, record, succession, text};

/// Lines that one author removed from the older version, and added to the newer, in one place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Whose work it is.
    pub author: Author,
    /// Lines of the older version, from 0.
    pub removed: Range<usize>,
    /// Lines of the newer version, from 0. If there are none, it still says where.
    pub added: Range<usize>,
}

/// Two versions as rows of one weave.
pub(crate) struct View<'a> {
    /// The rows are copied only if a version has lines that the history has never seen.
    weave: Cow<'a, Weave>,
    base: &'a [u8],
    version: &'a [u8],
    in_base: RowSet,
    in_version: RowSet,
}

impl<'a> View<'a> {
    pub fn new(weave: &'a Weave, base: &'a [u8], version: &'a [u8]) -> View<'a> {
        let mut weave = Cow::Borrowed(weave);
        let located = locate::locate(&weave, version, Likely::Disk);
        let in_version = if located.unknown.is_empty() {
            located.rows
        } else {
            record::push(
                weave.to_mut(),
                version,
                Writer::Writes(Author::NOBODY),
                Manner::MayBeStale,
            );
            weave.select(|row| row.is_on_disk())
        };
        let in_base = if text::are_equal(base, version) {
            in_version.clone()
        } else {
            rows_of(&mut weave, base)
        };
        View { weave, base, version, in_base, in_version }
    }

    /// The changes between two versions whose rows are known already.
    pub fn changes_between(weave: &Weave, in_base: RowSet, in_version: RowSet) -> Vec<Change> {
        View { weave: Cow::Borrowed(weave), base: b"", version: b"", in_base, in_version }.changes()
    }

    fn difference<'b>(&'b self, in_version: &'b RowSet) -> Difference<'b> {
        let credits = Credits::new(&self.weave, &self.in_base, in_version);
        Difference { weave: &self.weave, in_base: &self.in_base, in_version, credits }
    }

    pub fn changes(&self) -> Vec<Change> {
        let difference = self.difference(&self.in_version);
        let mut changes: Vec<Change> = Vec::new();
        let (mut base_line, mut version_line) = (0, 0);
        for &id in &self.weave.order {
            let removed = base_line..base_line + usize::from(self.in_base.contains(id));
            let added = version_line..version_line + usize::from(self.in_version.contains(id));
            (base_line, version_line) = (removed.end, added.end);
            let Some(author) = difference.changer(id) else { continue };
            if let Some(last) = changes.last_mut()
                && last.author == author
                && last.removed.end == removed.start
                && last.added.end == added.start
            {
                last.removed.end = removed.end;
                last.added.end = added.end;
            } else {
                changes.push(Change { author, removed, added });
            }
        }
        changes
    }

    /// The base with the changes of `who`.
    pub fn only(&self, who: Who) -> Result<Vec<u8>, Entangled> {
        let difference = self.difference(&self.in_version);
        difference.check_separable(who)?;
        difference.check_file_exists_without_others(who)?;
        let mut chosen = self.in_base.clone();
        difference.apply(who, &mut chosen);
        self.render(&difference, chosen, who)
    }

    /// The version without the changes of `who`.
    pub fn without(&self, who: Who) -> Result<Vec<u8>, Entangled> {
        let others = |author| !who(author);
        let difference = self.difference(&self.in_version);
        difference.check_separable(who)?;
        let mut chosen = self.in_base.clone();
        difference.apply(&others, &mut chosen);
        self.render(&difference, chosen, &others)
    }

    /// The base with the changes of `who`, and with the others' changes as far as they are staged.
    pub fn beside(mut self, staged: &[u8], who: Who) -> Result<Vec<u8>, Entangled> {
        if staged == self.version {
            return Ok(staged.to_vec());
        }
        let in_staged = rows_of(&mut self.weave, staged);
        let (mine, theirs) = (self.difference(&self.in_version), self.difference(&in_staged));
        mine.check_separable(who)?;
        mine.check_file_exists_without_others(who)?;
        theirs.check_separable(who)?;

        // The index may hold another's edit of a line that `who` has edited differently on disk.
        for hunk in theirs.hunks() {
            let is_removed_twice =
                |&id: &RowId| self.in_base.contains(id) && mine.changer(id).is_some_and(who);
            let is_only_staged = |&id: &RowId| {
                let is_unknown_or_lost = !self.weave[id].was_removed_as(RemovalKind::Rewritten);
                in_staged.contains(id)
                    && !self.in_version.contains(id)
                    && is_unknown_or_lost
                    && !who(theirs.credits.author(id))
            };
            if hunk.iter().any(is_removed_twice) && hunk.iter().any(is_only_staged) {
                return Err(Entangled);
            }
        }

        let mut chosen = self.in_base.clone();
        theirs.apply(&|author| !who(author), &mut chosen);
        mine.apply(who, &mut chosen);
        self.render(&mine, chosen, who)
    }

    /// The file that has the `chosen` rows, which hold the changes of `applied`.
    fn render(
        &self,
        difference: &Difference,
        chosen: RowSet,
        applied: Who,
    ) -> Result<Vec<u8>, Entangled> {
        let weave = &*self.weave;
        let is_whole = |source| weave.in_order(&chosen).eq(weave.in_order(source));
        let rows = if is_whole(&self.in_base) || is_whole(&self.in_version) {
            weave.in_order(&chosen).collect()
        } else {
            difference.arrange(chosen, applied)?
        };

        let bom_model = if self.base.is_empty() && !rows.is_empty() {
            self.version
        } else if self.version.is_empty() && !rows.is_empty() {
            self.base
        } else if applied(weave.bom.changed_by) {
            self.version
        } else {
            self.base
        };
        let start = if bom_model.starts_with(text::BOM) { text::BOM } else { b"" };
        Ok(commas::join(weave, start, &rows, [&self.in_base, &self.in_version]))
    }
}

/// The rows of a version from git. Lines that have no row are given one.
fn rows_of(weave: &mut Cow<Weave>, content: &[u8]) -> RowSet {
    let located = locate::locate(weave, content, Likely::Head);
    if located.unknown.is_empty() {
        return located.rows;
    }
    located.add_unknown_lines(weave.to_mut(), Presence::NeverOnDisk)
}

/// The rows that differ between a base and a version, and whose work they are.
struct Difference<'a> {
    weave: &'a Weave,
    in_base: &'a RowSet,
    in_version: &'a RowSet,
    credits: Credits<'a>,
}

impl Difference<'_> {
    /// Who made the row differ, if it does.
    fn changer(&self, id: RowId) -> Option<Author> {
        match (self.in_base.contains(id), self.in_version.contains(id)) {
            (false, true) => Some(self.credits.author(id)),
            (true, false) => Some(self.credits.remover(id)),
            (true, true) | (false, false) => None,
        }
    }

    fn is_added(&self, id: RowId) -> bool {
        self.in_version.contains(id) && !self.in_base.contains(id)
    }

    /// The runs of rows between those that both sides have.
    fn hunks(&self) -> impl Iterator<Item = &[RowId]> {
        self.weave.order.split(|&id| self.in_base.contains(id) && self.in_version.contains(id))
    }

    fn apply(&self, who: Who, chosen: &mut RowSet) {
        for &id in &self.weave.order {
            if self.changer(id).is_some_and(who) {
                chosen.set(id, self.in_version.contains(id));
            }
        }
    }

    /// The `chosen` rows, each line in the place and the layout that go with the rest of them.
    fn arrange(&self, mut chosen: RowSet, applied: Who) -> Result<Vec<RowId>, Entangled> {
        let weave = self.weave;
        let mut steps = layout::steps_to_undo(weave, self.in_base, &self.left_out_of(&chosen));
        steps.retain(|&step| !applied(weave.writer(step).credited()));
        layout::restyle_edited_lines(weave, self.in_version, applied, &mut chosen);
        // A line may have been reformatted after its move, or before it.
        layout::undo(weave, &steps, applied, &mut chosen)?;
        let mut placed = RowSet::default();
        for id in follow::arrange(weave, self.in_base, chosen) {
            placed.set(id, true);
        }
        layout::undo(weave, &steps, applied, &mut placed)?;
        let Difference { in_base, in_version, credits, .. } = self;
        Nesting { weave, in_base, in_version, credits }.complete(&mut placed)?;
        Ok(weave.in_order(&placed).collect())
    }

    fn left_out_of(&self, chosen: &RowSet) -> ChangesLeftOut {
        let weave = self.weave;
        let mut left_out = ChangesLeftOut::default();
        for hunk in self.hunks() {
            let mut authors = BTreeSet::new();
            for &id in hunk {
                if chosen.contains(id) == self.in_version.contains(id) {
                    continue;
                }
                let Some(author) = self.changer(id) else { continue };
                authors.insert(author);
                let step = weave[id].removal().map_or(weave[id].added_in, |removal| removal.step);
                if weave.writer(step).credited() == author {
                    left_out.steps.insert(step);
                }
            }
            for &id in hunk {
                if chosen.contains(id) && authors.contains(&weave[id].author) {
                    left_out.rows_beside.insert(id);
                }
            }
        }
        left_out
    }

    /// Fails if an added line builds on uncommitted work from the other side of `who`.
    fn check_separable(&self, who: Who) -> Result<(), Entangled> {
        // What led up to a committed line no longer matters, so the base counts as a successor too.
        let is_in_either = |id| self.in_base.contains(id) || self.in_version.contains(id);
        let successors = succession::successors(self.weave, &self.credits, is_in_either);
        for hunk in self.hunks() {
            if hunk.iter().any(|&id| self.is_shared(id, who)) {
                return Err(Entangled);
            }
            let is_rewritten_across = |id: &RowId| match successors.get(id) {
                Some(&successor) => {
                    self.is_uncommitted_line(*id)
                        && self.is_added(successor)
                        && self.weave.committed_original(successor).is_none()
                        && who(self.credits.author(*id)) != who(self.credits.author(successor))
                }
                None => false,
            };
            let has_own_change = hunk.iter().any(|&id| self.changer(id).is_some_and(who));
            if has_own_change && hunk.iter().any(is_rewritten_across) {
                return Err(Entangled);
            }
        }
        Ok(())
    }

    /// Whether a formatter has joined a line of `who` and another's line into this added row.
    fn is_shared(&self, id: RowId, who: Who) -> bool {
        self.is_added(id) && self.credits.authors(id).any(who) && !self.credits.authors(id).all(who)
    }

    /// Whether a removed row is a line that was never committed, in any place or style.
    fn is_uncommitted_line(&self, id: RowId) -> bool {
        let original = self.weave.before_carrying(id);
        let row = &self.weave[original];
        let restyling = self.weave.restyling_to(original);
        row.commit == Commit::Never
            && !self.in_base.contains(original)
            && !restyling.is_some_and(|restyling| self.in_base.contains(restyling.committed))
            && !row.removal().is_some_and(|removal| removal.takes_moved_committed_line)
    }

    /// Lines that were added to another's new file make no file by themselves.
    fn check_file_exists_without_others(&self, who: Who) -> Result<(), Entangled> {
        if self.weave.in_order(self.in_base).next().is_some() {
            return Ok(());
        }
        let rows = || self.weave.in_order(self.in_version);
        let is_mine = |id| who(self.credits.author(id));
        match rows().min_by_key(|&id| self.credits.first_written_in(id)) {
            Some(oldest) if !is_mine(oldest) && rows().any(is_mine) => Err(Entangled),
            _ => Ok(()),
        }
    }
}
