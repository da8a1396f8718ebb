//! Gives an editing call exactly the change that it states, whatever else happened around it.
//!
//! While an editing call is under way, every new version of its file is recorded as nobody's, with a
//! note that this call may have a part in it. When the call ends, it comes here to collect that part.
//!
//! As a rule there is one such version, and the statement explains all of it. But suppose that the
//! person added a line `P` while the permission prompt for A's edit was open:
//!
//! ```text
//! recorded:   1. "one two"      2. "ONE two P" (nobody's)
//! collected:  1. "one two"      2. "one two P" (nobody's, inferred)      3. "ONE two P" (A's)
//! ```

use anyhow::Result;
use ledger::{Basis, Call, Entry, Journal, Kind, Maker, Version};
use pathnorm::FileKey;
use terms::Statement;

use crate::attribution::{Suspects, maker_for};
use crate::substitution::{apply_statement, explains, is_visible, undo};

/// An editing call that has succeeded.
pub(crate) struct EndedEdit<'a> {
    pub call: &'a Call,
    pub file: &'a FileKey,
    /// `None` if the tool does not state its effect, or the text was too long to send.
    pub statement: Option<&'a Statement>,
    /// The other calls that may have had a part in the file's latest version.
    pub others: &'a Suspects,
    /// The file's latest version was first seen at the end of this call.
    pub is_latest_version_new: bool,
    /// The file last changed too soon after the call began for the person to have typed.
    pub was_prompt: bool,
}

/// A version that the call may have a part in, with the one before it.
struct Step {
    index: usize,
    /// `None` if the journal does not go back that far.
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

pub(crate) fn collect(journal: &mut Journal, edit: &EndedEdit) -> Result<()> {
    let mut overlapped = Vec::new();
    let mut unclaimed = Vec::new();
    for (index, version) in journal.versions() {
        if version.edits_under_way.contains(&edit.call.id) {
            overlapped.push(index);
            if version.maker.is_none() {
                unclaimed.push(index);
            }
        }
    }
    if let Some(statement) = edit.statement {
        for index in &unclaimed {
            if let Some(step) = step_at(journal, *index)?
                && collect_from(journal, edit, statement, step)
            {
                return Ok(());
            }
        }
        for index in overlapped.iter().rev() {
            if let Some(step) = step_at(journal, *index)?
                && insert_overwritten_edit(journal, edit, statement, step)
            {
                return Ok(());
            }
        }
    }
    if let Some(index) = unclaimed.last() {
        collect_whole_version(journal, edit, *index);
    }
    Ok(())
}

/// `None` if the version's content was not saved.
fn step_at(journal: &Journal, index: usize) -> Result<Option<Step>> {
    let content_at = |index: usize| -> Result<Option<Vec<u8>>> {
        match journal.entry(index).version() {
            Some(version) if version.kind == Kind::Absent => Ok(Some(Vec::new())),
            _ => Ok(journal.content(index)?),
        }
    };
    let Some(after) = content_at(index)? else { return Ok(None) };
    let before = match journal.version_before(index) {
        Some((earlier, _)) => content_at(earlier)?,
        None => None,
    };
    Ok(Some(Step { index, before, after }))
}

/// Takes the call's part of `step`, if it has one there. Returns whether it had.
fn collect_from(
    journal: &mut Journal,
    edit: &EndedEdit,
    statement: &Statement,
    step: Step,
) -> bool {
    let before = step.before.as_deref().unwrap_or_default();
    if explains(statement, before, &step.after) {
        set_maker(journal, step.index, Some(edit.maker(Basis::Stated)));
        return true;
    }
    if !is_visible(statement, before, &step.after) {
        return false;
    }
    // The version holds other changes too. They are put first if that can be done, so that the call
    // gets the version that really was on disk.
    let others_maker = maker_of_the_rest(journal, edit, step.index);
    if let Some(without_edit) = undo(statement, &step.after) {
        insert_inferred(journal, step.index, others_maker, without_edit);
        set_maker(journal, step.index + 1, Some(edit.maker(Basis::Stated)));
        return true;
    }
    if let Some(only_edit) = apply_statement(statement, before) {
        insert_inferred(journal, step.index, Some(edit.maker(Basis::Stated)), only_edit);
        set_maker(journal, step.index + 1, others_maker);
        return true;
    }
    false
}

/// The edit is in no recorded version, so something replaced it before the guard looked. This puts
/// the version that it must have made before `step`, where it can be found and restored.
fn insert_overwritten_edit(
    journal: &mut Journal,
    edit: &EndedEdit,
    statement: &Statement,
    step: Step,
) -> bool {
    let Some(before) = step.before else { return false };
    let Some(only_edit) = apply_statement(statement, &before) else { return false };

    if journal.entry(step.index).version().is_some_and(|version| version.maker.is_none()) {
        // If no other call wrote the file, and the edit was reworked and not just taken out again,
        // that was most likely a hook of this very call, such as a formatter.
        let was_reworked = lines::distance(&step.after, &only_edit) > 0
            && lines::distance(&step.after, &before) > 0
            && !step.after.is_empty();
        let maker = if was_reworked
            && is_just_seen(journal, edit, step.index)
            && is_only_writer(journal, edit, step.index)
        {
            Some(Maker { replaced_whole: false, ..edit.maker(Basis::Presumed) })
        } else {
            maker_of_the_rest(journal, edit, step.index)
        };
        set_maker(journal, step.index, maker);
    }
    insert_inferred(journal, step.index, Some(edit.maker(Basis::Stated)), only_edit);
    true
}

/// With no statement to go by, the call gets the whole version, unless another call wrote too.
fn collect_whole_version(journal: &mut Journal, edit: &EndedEdit, index: usize) {
    if !is_only_writer(journal, edit, index) {
        return;
    }
    let mut maker = edit.maker(Basis::Named);
    let start_is_known = journal.version_before(index).is_some();
    if !(maker.replaced_whole || (edit.was_prompt && start_is_known)) {
        maker.basis = Basis::Presumed;
    }
    set_maker(journal, index, Some(maker));
}

fn is_only_writer(journal: &Journal, edit: &EndedEdit, index: usize) -> bool {
    let edits = journal.entry(index).version().map_or(0, |version| version.edits_under_way.len());
    edits == 1 && !edit.others.has_writer
}

/// Only for such a version is it known which other calls may have had a part in it. Those that were
/// under way earlier may have ended.
fn is_just_seen(journal: &Journal, edit: &EndedEdit, index: usize) -> bool {
    edit.is_latest_version_new
        && journal.latest_version().is_some_and(|(latest, _)| latest == index)
}

/// Who made the part of the version at `index` that is not this call's, if that is known.
fn maker_of_the_rest(journal: &Journal, edit: &EndedEdit, index: usize) -> Option<Maker> {
    if is_just_seen(journal, edit, index) { edit.others.maker.clone() } else { None }
}

fn set_maker(journal: &mut Journal, index: usize, maker: Option<Maker>) {
    journal.amend(index, |version| version.maker = maker);
}

/// Inserts a version before the one at `index`, from which it takes its dates.
fn insert_inferred(journal: &mut Journal, index: usize, maker: Option<Maker>, content: Vec<u8>) {
    let Some(next) = journal.entry(index).version() else { return };
    let previous_kind = journal.version_before(index).map(|(_, previous)| previous.kind);
    let mut kinds = [Some(next.kind), previous_kind].into_iter().flatten();
    let kind = kinds.find(|kind| matches!(kind, Kind::File(_))).unwrap_or(Kind::File(0o644));
    let version = Version { kind, maker, is_inferred: true, ..next.clone() };
    journal.insert(index, Entry::Version(version), Some(content));
}

impl EndedEdit<'_> {
    fn maker(&self, basis: Basis) -> Maker {
        maker_for(self.call, self.file, basis)
    }
}
