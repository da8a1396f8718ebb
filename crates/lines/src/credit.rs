//! Whose work a row is, once moves and reformatting are taken into account.
//!
//! The answer depends on what is committed. Say Ann writes `f(a,b)` and Bob's formatter makes it
//! `f(a, b)`. The new row is Ann's work. But if her line is committed as she wrote it, all that is
//! left uncommitted is Bob's space, and the same row is his work. So credit is not stored in the
//! rows. It is worked out for one base, by going through the rewrites from the oldest on.

use std::collections::HashMap;

use crate::author::Author;
use crate::weave::{Removal, Restyling, Rewrite, RewriteKind, RowId, RowSet, StepId, Weave};

/// Who first wrote a line, and when.
#[derive(Clone)]
struct Origin {
    author: Author,
    step: StepId,
    /// Other authors whose lines a formatter has joined with this one.
    co_authors: Vec<Author>,
}

pub(crate) struct Credits<'a> {
    weave: &'a Weave,
    /// Only for rows where it differs from what the row says.
    origins: HashMap<RowId, Origin>,
    /// Only for removals where it differs from what the step says.
    removers: HashMap<(RowId, StepId), Author>,
    /// The row that each shadow stands for.
    shadowed: HashMap<RowId, RowId>,
}

impl<'a> Credits<'a> {
    /// The credit for the differences between the rows of `base` and those of `version`.
    pub fn new(weave: &'a Weave, base: &RowSet, version: &RowSet) -> Credits<'a> {
        let mut credits = Credits {
            weave,
            origins: HashMap::new(),
            removers: HashMap::new(),
            shadowed: HashMap::new(),
        };
        for rewrite in weave.rewrites() {
            match rewrite.kind {
                RewriteKind::Reformatted | RewriteKind::Moved | RewriteKind::Copied => {
                    credits.follow_rewrite(rewrite, base)
                }
                RewriteKind::Carried => credits.follow_carried_row(rewrite, base),
                RewriteKind::Shadowed => credits.follow_shadow(rewrite, base),
            }
        }
        for rewrite in weave.rewrites().iter().filter(|rewrite| rewrite.kind.is_move()) {
            credits.follow_edit_of_moved_line(rewrite.new[0]);
        }
        for rewrite in weave.rewrites().iter().filter(|rewrite| rewrite.kind.is_move()) {
            credits.keep_move_whole(rewrite.new[0], base, version);
        }
        for restyling in weave.restylings().iter().filter(|it| base.contains(it.committed)) {
            credits.follow_restyling(restyling, version);
        }
        credits
    }

    /// Whoever deletes or edits a committed line after its move has removed the committed row.
    fn follow_edit_of_moved_line(&mut self, id: RowId) {
        let Some(edit) = self.weave[id].removal() else { return };
        let original = self.weave.before_carrying(id);
        let was_edited_before_move = original != id && self.weave[original].is_in_head();
        if !edit.takes_moved_committed_line && !was_edited_before_move {
            return;
        }
        let editor = self.weave.writer(edit.step).credited();
        for earlier in self.weave.moves_to(id) {
            self.removers.insert((earlier.from, earlier.step), editor);
        }
    }

    /// If the base has a line in one place and the version in another, all that differs is a move.
    /// Its two halves are one author's work, whatever was done to the line and undone on the way.
    fn keep_move_whole(&mut self, later: RowId, base: &RowSet, version: &RowSet) {
        let is_added = |id| version.contains(id) && !base.contains(id);
        let is_removed = |id| base.contains(id) && !version.contains(id);
        for earlier in self.weave.moves_to(later).map(|earlier| earlier.from) {
            if is_removed(earlier)
                && is_added(later)
                && let Some(removal) = self.weave.last_removal(earlier)
            {
                self.removers.insert((earlier, removal.step), self.author(later));
            } else if is_removed(later) && is_added(earlier) {
                let origin = Origin { author: self.remover(later), ..self.origin(earlier) };
                self.origins.insert(earlier, origin);
            }
        }
    }

    /// The committed row was removed by whoever restyled it, or by whoever then edited the line.
    fn follow_restyling(&mut self, restyling: &Restyling, version: &RowSet) {
        let Some(removal) = self.weave[restyling.committed].removal() else { return };
        let remover = match self.weave.editor_after(restyling, version) {
            Some(editor) => editor,
            None if version.contains(restyling.new) => self.weave[restyling.new].author,
            None => return,
        };
        if remover != self.weave.writer(removal.step).credited() {
            self.removers.insert((restyling.committed, removal.step), remover);
        }
    }

    fn follow_shadow(&mut self, rewrite: &Rewrite, base: &RowSet) {
        let (shadow, mut later) = (rewrite.old[0], rewrite.new[0]);
        let mut origin = self.origin(later);
        self.origins.insert(shadow, origin.clone());
        self.shadowed.insert(shadow, later);
        if !base.contains(shadow) {
            return;
        }
        // The line is committed in the old place, so all that is left to commit is its move.
        origin.author = self.weave.writer(rewrite.step).credited();
        self.origins.insert(later, origin.clone());
        while let Some(&next) = self.shadowed.get(&later) {
            self.origins.insert(next, origin.clone());
            later = next;
        }
    }

    fn follow_rewrite(&mut self, rewrite: &Rewrite, base: &RowSet) {
        let mut uncommitted = rewrite.old.iter().copied().filter(|&id| !base.contains(id));
        let Some(first) = uncommitted.next() else {
            for id in &rewrite.new {
                self.origins.remove(id);
            }
            return;
        };
        let mut origin = self.origin(first);
        for id in uncommitted {
            for author in self.authors(id) {
                if author != origin.author && !origin.co_authors.contains(&author) {
                    origin.co_authors.push(author);
                }
            }
        }
        // Committed lines that were joined with the author's can only be committed along with them.
        for &id in &rewrite.old {
            if base.contains(id) {
                self.removers.insert((id, rewrite.step), origin.author);
            }
        }
        for &id in &rewrite.new {
            self.origins.insert(id, origin.clone());
        }
    }

    fn follow_carried_row(&mut self, rewrite: &Rewrite, base: &RowSet) {
        let (old, new) = (rewrite.old[0], rewrite.new[0]);
        let mut origin = self.origin(old);
        if base.contains(old) {
            origin.author = self.weave.writer(rewrite.step).credited();
        }
        self.origins.insert(new, origin);
    }

    fn origin(&self, id: RowId) -> Origin {
        match self.origins.get(&id) {
            Some(origin) => origin.clone(),
            None => {
                let row = &self.weave[id];
                Origin { author: row.author, step: row.added_in, co_authors: Vec::new() }
            }
        }
    }

    /// Whose work it is that the row is there.
    pub fn author(&self, id: RowId) -> Author {
        self.origin(id).author
    }

    /// The author, and any others whose work is in the row.
    pub fn authors(&self, id: RowId) -> impl Iterator<Item = Author> + use<> {
        let origin = self.origin(id);
        [origin.author].into_iter().chain(origin.co_authors)
    }

    /// The step in which the line was first written, in whatever form and place.
    pub fn first_written_in(&self, id: RowId) -> StepId {
        self.origin(id).step
    }

    /// Whose work one removal of the row is.
    pub fn author_of_removal(&self, id: RowId, removal: Removal) -> Author {
        match self.removers.get(&(id, removal.step)) {
            Some(&author) => author,
            None => self.weave.writer(removal.step).credited(),
        }
    }

    /// Whose work it is that a version lacks the row.
    pub fn remover(&self, id: RowId) -> Author {
        // The index may still hold a removal that has been undone on disk.
        match self.weave.last_removal(id) {
            Some(removal) => self.author_of_removal(id, removal),
            None => Author::NOBODY,
        }
    }
}
