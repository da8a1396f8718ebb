//! Reads and writes a repository, by running git.
//!
//! Everything here is a method of [`Checkout`], and each file adds the methods for one job. Paths
//! in and out are absolute. A method that takes many files answers in their order, and starts the
//! same few processes however many there are.
//!
//! Two rules hold throughout:
//!
//! - Only the `write` module takes a lock or changes a repository. A guard that took `index.lock`
//!   to ask a question would break another chat's commit.
//! - A failure is never an answer. "No", "none" and "not ignored" are returned only when git said
//!   so, and everything else is an [`Error`].
//!
//! This part knows nothing of command lines or of predicting them.

mod abandoned;
mod blobs;
mod checkout;
mod command;
mod config;
mod conversion;
mod divergence;
mod error;
mod folders;
mod forms;
mod head;
mod ignore;
mod index_line_ends;
mod known_index;
mod line_ends;
mod mark;
mod merge;
mod name;
mod names;
mod process;
mod reflog;
mod revisions;
mod store;
mod stored;
mod survey;
mod text;
mod to_disk;
mod to_git;
mod write;

pub use blobs::{Blob, BlobReader};
pub use checkout::{Checkout, Layer, Oid};
pub use conversion::Form;
pub use divergence::{Lead, TreeChange, TreeFile};
pub use error::{Error, Result};
pub use mark::{Extras, Mark, Since, StagedOnly};
pub use stored::{Mode, Place, Stored};
pub use survey::{Dirty, Survey};
pub use write::{
    Attempt, Combined, CommitOptions, Detail, Draft, Entry, Export, Scratch, Source,
    announced_commits,
};

pub(crate) use command::Git;
pub(crate) use config::{Config, is_true};
pub(crate) use folders::{LinkedWorktree, first_line, owner_of_git_dir};
pub(crate) use text::{records, text, unquote};
