//! The rules and the wording of `commit`, `revert`, `sync`, `worktree`, `restore` and the others.
//!
//! Somebody asked for these commands, so they may do more than the guard does unasked. They still
//! never destroy work on a guess, and never pass over a file without saying why.

pub mod commit;
pub mod doctor;
pub mod restore;
pub mod revert;
pub mod settings;
pub mod worktree;

mod choosing_chat;
mod errors;
mod left_out;
mod reformatting;
mod restoring;
mod sync_conflict;
mod syncing;
mod taking;

pub use choosing_chat::{NamedChat, chats_called, explain_several_chats};
pub use errors::CommandError;
pub use left_out::LeftOut;
pub use reformatting::{Placement, explain_placement, placement};
pub use restoring::{Aftermath, Way, way_to_restore, whose_loss_is_merged};
pub use sync_conflict::{
    ASIDE_SUFFIX, BlockingFile, CommitConflict, InTheWay, explain_work_in_the_way,
};
pub use syncing::{
    Joined, Joining, OwnCommits, SyncError, SyncSource, explain_finished_sync,
    explain_merged_files, explain_work_left_in_worktree, way_to_join,
};
pub use taking::{
    Command, Naming, Owner, Unparted, carried_over_refusal, counts_as_own, is_block_carried_over,
    not_separable_refusal, stops_at_carried_lines, takes, takes_removal_from_index,
    when_not_separable,
};
