//! Keeping a line inside the block that it was written into.
//!
//! Say Ann adds a function, and Bob adds a line to it. His line without her function would land in
//! whatever comes before, so it cannot be taken alone. A block of JSON is different: if she adds
//! `"scripts": {` with one entry and he adds another, its first and last line go with either entry.
//!
//! Blocks are told by indentation, which serves for nearly every language.

use std::collections::HashMap;

use crate::credit::Credits;
use crate::entangled::Entangled;
use crate::weave::{RowId, RowSet, StepId, Weave};
use crate::{succession, text};

fn opens_json_block(line: &[u8]) -> bool {
    matches!(text::substance(line)[..], [b'"', .., b'"', b':', b'{' | b'['])
}

fn closes_json_block(line: &[u8]) -> bool {
    matches!(text::substance(line)[..], [b'}' | b']'])
}

/// The blocks of two versions. In here, a line is named by its position in the weave.
pub(crate) struct Nesting<'a> {
    pub weave: &'a Weave,
    pub in_base: &'a RowSet,
    pub in_version: &'a RowSet,
    pub credits: &'a Credits<'a>,
}

impl Nesting<'_> {
    /// Adds the blocks of JSON that the `chosen` rows lie in. Fails if they lack any other block.
    pub fn complete(&self, chosen: &mut RowSet) -> Result<(), Entangled> {
        // A block that is taken along may lie in another.
        loop {
            let headers = self.missing_headers(chosen);
            if headers.is_empty() {
                return Ok(());
            }
            for header in headers {
                self.take_json_block(header, chosen)?;
            }
        }
    }

    /// The first lines of new blocks that are not chosen, though a line that was written into them is.
    fn missing_headers(&self, chosen: &RowSet) -> Vec<usize> {
        let mut missing = Vec::new();
        let mut first_forms = None;
        let (mut blocks_of_version, mut blocks_of_result) = (Vec::new(), Vec::new());
        for (position, &id) in self.weave.order.iter().enumerate() {
            let header = self.enter(position, self.in_version, &mut blocks_of_version);
            let header_in_result = self.enter(position, chosen, &mut blocks_of_result);
            let Some(header) = header else { continue };
            let header_id = self.weave.order[header];
            let is_parted = chosen.contains(id)
                && self.is_added(id)
                && self.is_added(header_id)
                && !chosen.contains(header_id);
            if !is_parted || header_in_result.is_some_and(|it| self.stands_in_for(it, header)) {
                continue;
            }
            // A line that was there before its block has done without it.
            let first_forms = first_forms.get_or_insert_with(|| self.first_forms());
            let opened_in = first_forms.get(&header_id).copied();
            let opened_in = opened_in.unwrap_or(self.credits.first_written_in(header_id));
            if self.credits.first_written_in(id) >= opened_in && missing.last() != Some(&header) {
                missing.push(header);
            }
        }
        missing
    }

    /// Goes on to a line of `rows`, and returns the first line of the block that it lies in. `open`
    /// holds the lines so far that later ones can still lie under.
    fn enter(&self, position: usize, rows: &RowSet, open: &mut Vec<usize>) -> Option<usize> {
        if !self.is_line_of(rows, position) {
            return None;
        }
        while open.pop_if(|above| self.depth(*above) >= self.depth(position)).is_some() {}
        let header = open.last().copied();
        // Comments and `#ifdef` may stand further left than the code around them.
        if !matches!(self.text(position).trim_ascii_start(), [b'#', ..] | [b'/', b'/', ..]) {
            open.push(position);
        }
        header
    }

    /// Whether `earlier` is what `header` was before somebody edited, reformatted or moved it.
    fn stands_in_for(&self, earlier: usize, header: usize) -> bool {
        let id = self.weave.order[earlier];
        let opens_block = || {
            let next = self.lines_after(earlier, self.in_base).next();
            next.is_some_and(|next| self.depth(next) > self.depth(earlier))
        };
        !self.in_version.contains(id)
            && self.depth(earlier) == self.depth(header)
            && (!self.in_base.contains(id) || opens_block())
    }

    /// For each line of the version that has been edited, the step that wrote its first form.
    fn first_forms(&self) -> HashMap<RowId, StepId> {
        let is_in_version = |id| self.in_version.contains(id);
        let mut steps: HashMap<RowId, StepId> = HashMap::new();
        for (id, successor) in succession::successors(self.weave, self.credits, is_in_version) {
            if !self.in_base.contains(id) {
                let step = self.credits.first_written_in(id);
                steps
                    .entry(successor)
                    .and_modify(|first| *first = step.min(*first))
                    .or_insert(step);
            }
        }
        steps
    }

    /// Chooses the first and last line of the block that starts at `header`.
    fn take_json_block(&self, header: usize, chosen: &mut RowSet) -> Result<(), Entangled> {
        let order = &self.weave.order;
        let mut later = self.lines_after(header, self.in_version);
        let end = later.find(|&it| self.depth(it) <= self.depth(header)).ok_or(Entangled)?;
        let stays = |id: &RowId| self.in_base.contains(*id) && self.in_version.contains(*id);
        let is_new_block = opens_json_block(self.text(header))
            && closes_json_block(self.text(end))
            && !order[header..=end].iter().any(stays);
        if !is_new_block {
            return Err(Entangled);
        }

        // The block may have been committed on one line. If it was empty then, that line can go.
        let opening = text::substance(self.text(header));
        let empty_block = [&opening[..], &text::substance(self.text(end))].concat();
        let start = order[..header].iter().rposition(stays).map_or(0, |above| above + 1);
        for &id in order[start..end].iter().filter(|&&id| self.in_base.contains(id)) {
            let committed = text::substance(self.weave.text(id));
            if committed == empty_block {
                chosen.set(id, false);
            } else if committed.starts_with(&opening) {
                return Err(Entangled);
            }
        }
        chosen.set(order[header], true);
        chosen.set(order[end], true);
        Ok(())
    }

    fn is_added(&self, id: RowId) -> bool {
        self.in_version.contains(id) && !self.in_base.contains(id)
    }

    /// Blank lines lie in no block.
    fn is_line_of(&self, rows: &RowSet, position: usize) -> bool {
        rows.contains(self.weave.order[position]) && !text::is_blank(self.text(position))
    }

    fn lines_after(&self, position: usize, rows: &RowSet) -> impl Iterator<Item = usize> {
        (position + 1..self.weave.order.len()).filter(move |&it| self.is_line_of(rows, it))
    }

    fn text(&self, position: usize) -> &[u8] {
        self.weave.text(self.weave.order[position])
    }

    fn depth(&self, position: usize) -> usize {
        text::indentation(self.text(position)).len()
    }
}
