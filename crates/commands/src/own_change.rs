//! Tells the recorder of the files that a command has changed.
//!
//! A sandboxed shell cannot write to the ledger. That is no failure: the chat's own process finds
//! the changes when the command ends.

use ledger::{Basis, Maker};
use pathnorm::FileKey;
use recorder::{Loser, Occasion, clock};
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

/// Call this before [`record`], so that the lines in the file keep their authors.
pub fn record_move(context: &Context, from: &FileKey, to: &FileKey) {
    if let Some(maker) = maker(context, Basis::Rearranged) {
        recorder::record_own_move(&context.recorder, &maker, from, to).ok();
    }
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

/// Records that a deletion of `file` by `deleter` has been restored. It has no content by which
/// its author could be known again, so it is put down to the deleter anew.
pub fn record_restored_deletion(context: &Context, file: &FileKey, deleter: &Loser) {
    let deleter = deleter.actor();
    let as_deleter = Context { actor: deleter.as_ref(), ..*context };
    record(&as_deleter, std::slice::from_ref(file), Basis::Named);
}
