//! Works out what a git command would do, before it runs.
//!
//! There are two questions, and the first is much cheaper than the second:
//!
//! - [`plan`]: what kind of thing can this command do? It looks only at the words.
//! - [`reach`]: which of these files, commits and stash entries would this command line really
//!   touch? It asks git how things stand, and then plays the line through in memory.
//!
//! # How a line is played through
//!
//! Git holds three versions of a file: in HEAD, in the index and on disk. A command on files only
//! ever copies one of them over another. So for each watched file that has changes, the model notes
//! which of the three *original* versions each place holds now. When a command copies over a place
//! that held something different, that difference has been reached. Branches and the stash are
//! followed in the same way. Where git would give up, so does the model, and nothing is reached.
//!
//! # An example
//!
//! `a.js` is watched and has an unstaged change, and the line is `git add . && git commit -m Fix`.
//!
//! | After        | HEAD holds | Index holds | Disk holds | Reported                             |
//! | ------------ | ---------- | ----------- | ---------- | ------------------------------------ |
//! | nothing yet  | `Head`     | `Index`     | `Worktree` |                                      |
//! | `git add .`  | `Head`     | `Worktree`  | `Worktree` | `Stage`, from `Index` to `Worktree`  |
//! | `git commit` | `Worktree` | `Worktree`  | `Worktree` | `Commit`, from `Head` to `Worktree`  |
//!
//! `git commit -m Fix` by itself would copy `Index` over `Head`. For this file those two are the
//! same, so it reaches nothing.
//!
//! # Where things are
//!
//! Each of these imports only the ones above it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `answers`, `disk` | What the two questions return, and the disk as the shell reader sees it |
//! | `syntax` | Git's argument rules |
//! | `model` | The files, branches and stash, as the steps so far leave them |
//! | `simulation` | The moves that verbs are made of: select, stage, discard, move a branch |
//! | `verbs` | What each git verb does. **A new verb goes here**, and its opening says how. |
//! | `classify`, `bounds`, `alias`, `submodules`, `walk` | The entry points: one command's words, and a whole line |

mod alias;
mod answers;
mod bounds;
mod classify;
mod disk;
mod model;
mod simulation;
mod submodules;
mod syntax;
mod verbs;
mod walk;

pub use answers::{Action, Plan, Reach, Reached, Switch, Watch, What};
pub use bounds::bounds;
pub use classify::{parse, plan, removed_worktrees, writes};
pub use disk::Disk;
pub use syntax::{CommitMessage, Incoming, Invocation};
pub use walk::{last_switch, reach};
