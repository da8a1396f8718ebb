//! Carries out what a person or a model types: `/guard` in a chat, `collision-guard` in a shell.
//!
//! `guard-cmd` reads the command line, and `dispatch` hands each command to the module of its name.
//! The rules are in `decision::commands`. A command that changes something works in three steps:
//!
//! 1. It reads the record of each file, one at a time, and works out what the file is to become.
//!    `share` does that for `commit`, `revert` and `worktree`.
//! 2. It checks each result, and puts it aside in a temporary file, so that memory stays small.
//! 3. Only then does it write: to the disk through `replacement`, and to git through `staging`.

mod chats;
mod checks;
mod commit;
mod context;
mod diff;
mod dispatch;
mod doctor;
mod drafts;
mod ignored_files;
mod json_shape;
mod left_out;
mod own_change;
mod paths;
mod replacement;
mod restore;
mod revert;
mod settings;
mod share;
mod spool;
mod staging;
mod status;
mod sync;
mod take;
mod tally;
mod temporary_copy;
mod vacated;
mod versions;
mod viewpoint;
mod who;
mod worktree;

pub use chats::pick_chat;
pub use context::{Context, HostFacts, Printed, Runner, ShellFacts, Shown};
pub use dispatch::{run_in_shell, run_slash};
pub use viewpoint::Viewpoint;
pub use worktree::worktree_for_sandboxed_chat;
