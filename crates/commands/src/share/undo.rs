//! The file as it is, without this chat's changes. This is what `revert` and `worktree` leave.
//!
//! The chat's latest changes are undone by going back to a saved version. Only those that lie under
//! somebody else's are taken out line by line.

use decision::commands::LeftOut;
use ledger::{Kind, Stamp};
use pathnorm::FileKey;
use recorder::{Author, LineView};

use super::changed_file::ChangedFile;
use super::obstacle::Obstacle;
use super::{rewind, undo_index};
use crate::replacement::{self, NewContent, Seen};
use crate::staging::Staging;
use crate::versions::{self, Exact};
use crate::{checks, paths};

pub struct Undo {
    pub seen: Seen,
    /// The name that the file gets back, if the chat moved it.
    pub moved_back_to: Option<FileKey>,
    pub on_disk: OnDisk,
    pub in_index: Vec<Staging>,
    /// A block of JSON that the chat opened stays, for the sake of others' entries in it.
    pub leaves_own_block: bool,
}

/// What the file becomes on disk.
pub enum OnDisk {
    Unchanged,
    /// Git checks it out. That serves for files of any size, and for those that have no copies.
    AsCommitted,
    Replaced(NewContent),
}

/// The same, while it is being worked out.
enum Outcome {
    /// The content stays. The mode may yet change.
    SameContent,
    AsCommitted,
    Version(Exact),
}

impl Undo {
    /// `None` if the command takes no change in this file.
    pub fn of(changed: &ChangedFile) -> Result<Option<Undo>, Obstacle> {
        if changed.status.unmerged {
            let has_own_changes = changed.takes_any(&changed.owners());
            let left_out = Obstacle::LeftOut(LeftOut::InUnfinishedMerge);
            return if has_own_changes { Err(left_out) } else { Ok(None) };
        }
        let moved_back_to = changed.name_before_own_move().cloned();
        let outcome = match outcome(changed) {
            // A backup with others' lines in it is no reason to undo nothing at all.
            Err(Obstacle::NotSeparable) if rewind::is_own_copy(changed) => {
                return Err(Obstacle::LeftOut(LeftOut::NotSeparable));
            }
            other => other?,
        };
        let in_index = undo_index::plan(changed, &remainder(changed, &outcome)?)?;
        let leaves_own_block = has_own_lines(changed, &outcome)?;
        let on_disk = on_disk(changed, outcome)?;
        if matches!(on_disk, OnDisk::Unchanged) && in_index.is_empty() {
            return Ok(None);
        }
        Ok(Some(Undo {
            seen: changed.seen.clone(),
            moved_back_to,
            on_disk,
            in_index,
            leaves_own_block,
        }))
    }

    pub fn deletes_file(&self) -> bool {
        matches!(self.on_disk, OnDisk::Replaced(NewContent::Bytes(Kind::Absent, _)))
    }

    /// The old name, if there is a file that gets it back.
    pub fn renamed_to(&self) -> Option<&FileKey> {
        let is_there = self.seen.stamp != Stamp::ABSENT;
        if is_there && !self.deletes_file() { self.moved_back_to.as_ref() } else { None }
    }

    /// Why this cannot be done without losing bytes that exist nowhere else.
    pub fn obstacle_to_saving(&self) -> Option<LeftOut> {
        let obstacle = replacement::obstacle_to_copying(&self.seen.file)?;
        let keeps_bytes = matches!(self.on_disk, OnDisk::Replaced(NewContent::SameAs(..)));
        let is_harmless = matches!(self.on_disk, OnDisk::Unchanged)
            || !paths::exists(&self.seen.file)
            || (keeps_bytes && obstacle != LeftOut::TooLarge);
        if is_harmless { None } else { Some(obstacle) }
    }
}

fn outcome(changed: &ChangedFile) -> Result<Outcome, Obstacle> {
    if !changed.exists() && rewind::is_own_copy(changed) {
        return Ok(Outcome::SameContent);
    }
    if let Some(start) = rewind::starting_version(changed)?
        && let Some(outcome) = outcome_from_saved_version(changed, start)?
    {
        return Ok(outcome);
    }

    let owners = changed.content_owners();
    let is_listed_by_git = !changed.owners().is_empty();
    if !is_listed_by_git || !changed.takes_any(&owners) {
        return Ok(Outcome::SameContent);
    }
    if changed.exists()
        && let Some(view) = changed.lines()
        && let Some(on_disk) = versions::latest(&changed.record)?
    {
        return Ok(Outcome::Version(without_own_lines(changed, view, &view.now, on_disk)?));
    }
    if !changed.takes_all(&owners) {
        return Err(Obstacle::NotSeparable);
    }
    let is_moved_by_another =
        changed.record.moved_from.is_some() && changed.name_before_own_move().is_none();
    match changed.head {
        None => Ok(Outcome::Version(Exact::ABSENT)),
        // Git could check it out only under its old name.
        Some(_) if is_moved_by_another => Err(Obstacle::NotSeparable),
        Some(_) => Ok(Outcome::AsCommitted),
    }
}

/// The version at `start` without any earlier changes of the chat. `None` if it cannot be had.
fn outcome_from_saved_version(
    changed: &ChangedFile,
    start: usize,
) -> Result<Option<Outcome>, Obstacle> {
    let Some(version) = versions::exact(&changed.record, start)? else { return Ok(None) };
    if version.kind == Kind::Absent {
        return Ok(Some(Outcome::Version(version)));
    }
    if let (Some(view), Some(text)) = (changed.lines(), versions::text(&changed.record, start)?) {
        // A line of somebody else's that came in with a move or a copy is in no earlier version.
        if !checks::keeps_lines_of(view, &view.now, &text, &|author| !changed.takes(author)) {
            return Ok(None);
        }
        return Ok(Some(Outcome::Version(without_own_lines(changed, view, &text, version)?)));
    }
    let owners = changed.owners_of_whole_version(start);
    if changed.takes_any(&owners) {
        return Ok(None);
    }
    Ok(Some(Outcome::Version(version)))
}

/// `version` without the chat's changes. `text` is its line form.
fn without_own_lines(
    changed: &ChangedFile,
    view: &LineView,
    text: &[u8],
    version: Exact,
) -> Result<Exact, Obstacle> {
    if !changed.takes_any(&changed.owners_of_lines(view, text)) {
        let is_own_empty_file = text.is_empty()
            && changed.head.is_none()
            && changed.exists()
            && changed.record.moved_from.is_none()
            && changed.takes(changed.record.author_of_existence());
        return Ok(if is_own_empty_file { Exact::ABSENT } else { version });
    }
    let mut merged = None;
    if has_overwritten_others(changed, view) {
        merged = rewind::merge_backwards(changed, view, text)?;
    }
    let rest = match merged {
        Some(rest) => rest,
        None => changed.without_own_lines(view, text)?,
    };
    if rest.is_empty() && changed.head.is_none() {
        return Ok(Exact::ABSENT);
    }
    let bytes = changed.record.conversion.to_disk(&rest, &version.bytes)?;
    Ok(Exact { kind: version.kind, bytes })
}

/// Whether the chat has edited or removed uncommitted lines of somebody else's.
fn has_overwritten_others(changed: &ChangedFile, view: &LineView) -> bool {
    let is_another = |author: Option<&Author>| !changed.takes(author);
    let is_anothers = |number| is_another(view.author(number));
    view.history.lines_touched(0, is_anothers, is_anothers) > 0
        || changed.record.loss(0, is_another, is_another).is_some()
}

fn has_own_lines(changed: &ChangedFile, outcome: &Outcome) -> Result<bool, Obstacle> {
    let (Outcome::Version(version), Some(view)) = (outcome, changed.lines()) else {
        return Ok(false);
    };
    if version.kind == Kind::Absent || changed.takes_all(&changed.content_owners()) {
        return Ok(false);
    }
    let text = changed.record.conversion.of_version(&version.bytes)?;
    Ok(changed.takes_any(&changed.owners_of_lines(view, &text)))
}

fn remainder(changed: &ChangedFile, outcome: &Outcome) -> Result<undo_index::Remainder, Obstacle> {
    let is_only_own = match outcome {
        Outcome::SameContent => return Ok(undo_index::Remainder::Everything),
        Outcome::AsCommitted => true,
        Outcome::Version(version) if version.kind == Kind::Absent => changed.head.is_none(),
        Outcome::Version(version) => changed.record.is_committed_content(&version.bytes)?,
    };
    Ok(if is_only_own { undo_index::Remainder::Nothing } else { undo_index::Remainder::Others })
}

fn on_disk(changed: &ChangedFile, outcome: Outcome) -> Result<OnDisk, Obstacle> {
    let kind_now = changed.record.kind();
    let stays_in_place = changed.name_before_own_move().is_none();
    match outcome {
        Outcome::AsCommitted => Ok(OnDisk::AsCommitted),
        Outcome::SameContent => {
            let kind = with_right_mode(changed, kind_now);
            if kind == kind_now && (stays_in_place || !changed.exists()) {
                return Ok(OnDisk::Unchanged);
            }
            Ok(OnDisk::Replaced(NewContent::SameAs(kind, changed.seen.clone())))
        }
        Outcome::Version(version) => {
            let version = Exact { kind: with_right_mode(changed, version.kind), ..version };
            let is_on_disk = versions::latest(&changed.record)?
                .is_some_and(|now| now.kind == version.kind && now.bytes == version.bytes);
            if is_on_disk && (stays_in_place || !changed.exists()) {
                return Ok(OnDisk::Unchanged);
            }
            Ok(OnDisk::Replaced(NewContent::of(&version)?))
        }
    }
}

/// The executable bit goes back to the committed one if the chat changed it, and otherwise stays.
fn with_right_mode(changed: &ChangedFile, kind: Kind) -> Kind {
    match (changed.head_mode(), changed.disk_mode()) {
        (Some(head_mode), _) if changed.takes_new_mode() => versions::with_mode(kind, head_mode),
        (Some(_), Some(disk_mode)) if changed.trusts_modes => versions::with_mode(kind, disk_mode),
        _ => kind,
    }
}
