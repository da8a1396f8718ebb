//! The one door to git. It knows nothing of chats.
//!
//! The crate has two parts:
//!
//! - `repository` reads and writes a repository. Start at [`Checkout`].
//! - `predict` works out what a git command would do before it runs. Start at [`plan`] and
//!   [`reach`].
//!
//! `predict` asks its questions through `repository`, which never imports `predict`.

mod predict;
mod repository;

pub use predict::{
    Action, CommitMessage, Disk, Incoming, Invocation, Plan, Reach, Reached, Switch, Watch, What,
    bounds, last_switch, parse, plan, reach, removed_worktrees, writes,
};
pub use repository::{
    Attempt, Blob, BlobReader, Checkout, Combined, CommitOptions, Detail, Dirty, Draft, Entry,
    Error, Export, Extras, Form, Layer, Lead, Mark, Mode, Oid, Place, Result, Scratch, Since,
    Source, StagedOnly, Stored, Survey, TreeChange, TreeFile, announced_commits,
};
