//! Tells the recorder of the files that a command has changed.
//!
//! A sandboxed shell cannot write to the ledger. That is no failure: the chat's own process finds
//! the changes when the command ends.

use checkout::Checkout;
use ledger::{Basis, Maker};
use pathnorm::FileKey;
use recorder::{ChangeNote, Loser, Occasion, PostedNote, clock};
use terms::CallId;

use crate::context::Context;

/// What sets the ids of the guard's own calls apart from the host's.
const CALL_PREFIX: &str = "collision-guard-";

pub fn record(context: &Context, files: &[FileKey], basis: Basis) {
    let recorded = match maker(context, basis) {
        Some(maker) => recorder::record_own_change(&context.recorder, files, &maker),
        None => recorder::catch_up(&context.recorder, files, Occasion::Routine),
    };
    recorded.ok();
}

/// Notes that files are about to be renamed. Settle the note before [`record`], so that the lines in
/// them keep their authors.
pub fn announce_moves(
    context: &Context,
    git: &Checkout,
    moves: Vec<(FileKey, FileKey)>,
) -> Option<PostedNote> {
    if moves.is_empty() {
        return None;
    }
    let maker = maker(context, Basis::Rearranged)?;
    Some(ChangeNote { maker, moves, deletions: Vec::new() }.post(git))
}

/// Whether `maker` is a command of the guard.
pub fn is_own_command(maker: &Maker) -> bool {
    maker.call.as_str().starts_with(CallId::new(&maker.actor.chat, CALL_PREFIX).as_str())
}

/// The command, as the maker of a version. `None` in the person's own terminal.
pub fn maker(context: &Context, basis: Basis) -> Option<Maker> {
    let actor = context.actor?.clone();
    let call = CallId::new(&actor.chat, &format!("{CALL_PREFIX}{}", clock::disk_now().0));
    Some(Maker { actor, call, basis, replaced_whole: false, is_late: false })
}

/// Notes that `deleter`'s deletions of `files` are about to be restored. A deletion has no content
/// by which its author could be known again, so it is put down to the deleter anew.
/// `None` for the person's deletions, which need no author.
pub fn announce_deletions(
    context: &Context,
    files: Vec<FileKey>,
    deleter: &Loser,
) -> Option<PostedNote> {
    let git = context.recorder.git(&files.first()?.checkout()?);
    let deleter = deleter.actor()?;
    let maker = maker(&Context { actor: Some(&deleter), ..*context }, Basis::Named)?;
    Some(ChangeNote { maker, moves: Vec::new(), deletions: files }.post(&git))
}
