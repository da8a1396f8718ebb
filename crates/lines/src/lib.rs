//! Who wrote which lines of a file, worked out from a list of its versions.
//!
//! The caller pushes each version of a file into a [`History`] and says who made it. The history
//! can then tell whose each change is, put one author's changes in or leave them out, and say what
//! an author has lost. It lives only in memory, and knows nothing of the disk, git or chats.
//! Content is bytes, and an absent file is empty.
//!
//! ```
//! use lines::{Author, History, Writer};
//!
//! let (ann, bob) = (Author(1), Author(2));
//! let head = b"one\ntwo\n";
//! let mut history = History::default();
//! history.mark_committed(head);
//! history.push(b"ONE\ntwo\n", Writer::Writes(ann));
//! history.push(b"ONE\nTWO\n", Writer::Writes(bob));
//!
//! let anns_commit = history.only(head, &history.content(), |author| author == ann);
//! assert_eq!(anns_commit.unwrap(), b"ONE\ntwo\n");
//! ```
//!
//! # Where things are
//!
//! Start with `weave`, which is the data. All else either adds to it or asks it a question.
//!
//! | Job | Start at | Its helpers |
//! | --- | --- | --- |
//! | Relate a new version to the rows | `plan` | `matching`, `lookalike`, `outline`, `reformat`, `spacing`, `moves`, `edits` |
//! | Change the rows as the plan says | `record` | `undo`, `unseen_moves`, `shadows`, `earlier_layout`, `later_layout`, `earlier_form` |
//! | Find a version from git among the rows | `locate` | `reading`, `committed` |
//! | Put changes in or leave them out | `view` | `credit`, `succession`, `follow`, `layout`, `nesting`, `commas` |
//! | Find and restore lost work | `loss` | the same, `extension` and `taken` |
//! | Put incoming changes next to uncommitted ones | `interleave` | |
//!
//! `window`, `diff` and `slide` compare lists of lines for all of them. `spelling`, with `tokens` and
//! `brackets`, says when two lines are the same to a formatter.

mod author;
mod brackets;
mod commas;
mod committed;
mod compare;
mod credit;
mod diff;
mod earlier_form;
mod earlier_layout;
mod edits;
mod entangled;
mod extension;
mod follow;
mod history;
mod interleave;
mod later_layout;
mod layout;
mod link;
mod locate;
mod lookalike;
mod loss;
mod matching;
mod moves;
mod nesting;
mod outline;
mod plan;
mod reading;
mod record;
mod reformat;
mod shadows;
mod slide;
mod spacing;
mod spelling;
mod succession;
mod taken;
mod text;
mod tokens;
mod undo;
mod unseen_moves;
mod view;
mod weave;
mod window;

pub use author::{Author, Manner, Writer};
pub use compare::{distance, holds_all_lines, turns_up_elsewhere, with_line_ends_of};
pub use entangled::Entangled;
pub use history::History;
pub use loss::Loss;
pub use spelling::gist;
pub use text::{MAX_BYTES, is_text, split, substance};
pub use view::Change;
