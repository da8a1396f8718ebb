//! Every rule of the guard, and its wording.
//!
//! A rule is a plain function: facts go in, and a value comes out. Nothing here reads the disk, the
//! clock or the environment, runs git, or knows which host made the call. So each rule is tested
//! with a table, at the end of its own file.
//!
//! | Question | Module |
//! | --- | --- |
//! | Must the person be asked before this edit? | [`edit`] |
//! | And before this branch switch? | [`switch`] |
//! | What follows from their answer? | [`answer`] |
//! | Is this git command refused? | [`git`] |
//! | Is the person asked about it instead? | [`repeat`] |
//! | Would this commit undo another by accident? | [`undoing`] |
//! | Is this call held while a git hook hides work? | [`hiding`] |
//! | Did this command fail over a peer's unfinished file? | [`failed_command`] |
//! | Does this call wait for another, and when is a call given up? | [`calls`] |
//! | Who made this change? | [`author`] |
//! | Are the lines that a write dropped merged back? | [`merge`] |
//! | How did lines leave a file, and is that a loss? | [`removal`] |
//! | Who is told of a loss? | [`audience`] |
//! | Which changes does a command take, and how is lost work restored? | [`commands`] |
//! | May this file be copied? | [`privacy`] |
//! | Which chat does this shell or process belong to? | [`identity`] |

pub mod answer;
pub mod audience;
pub mod author;
pub mod calls;
pub mod commands;
pub mod edit;
pub mod excerpt;
pub mod failed_command;
pub mod git;
pub mod hiding;
pub mod identity;
pub mod merge;
pub mod news;
pub mod privacy;
pub mod question;
pub mod refusal;
pub mod removal;
pub mod repeat;
pub mod spelling;
pub mod switch;
pub mod text;
pub mod undoing;

mod relation;
mod verdict;

pub use relation::Relation;
pub use verdict::{Outcome, Reason, Verdict};
