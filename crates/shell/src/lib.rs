//! Works out what a command line would do, without running anything.
//!
//! [`read`] follows a line as the shell would, and lists its [`Step`]s. For example,
//! `cd src && echo hi > a.txt && git add a.txt && make` has three: a write to `src/a.txt`, a run of
//! git in `src`, and a script. *Script* is the word for anything whose writes cannot be read from
//! the command, so it is also the answer whenever the reader is unsure.
//!
//! The crate knows nothing about chats, or about what git's commands mean. It sees the disk only
//! through [`Files`].
//!
//! Each module uses only those that are listed after it:
//!
//! | Module | Job |
//! | --- | --- |
//! | `powershell` | Parses and follows a line of PowerShell |
//! | `posix` | Parses and follows a line of bash or zsh, and programs that run other programs |
//! | `programs` | What each program does with its arguments. A new program goes here. |
//! | `expand` | Braces, `~`, word splitting and globs |
//! | `state` | The folder, the variables and the effects so far, and the limits on work |
//! | `definitions` | The user's aliases and functions, from a shell snapshot |
//! | `options`, `patch`, `quote` | Helpers that need no state |
//! | `context`, `effect` | The types that go in and come out |

mod context;
mod definitions;
mod effect;
mod expand;
mod options;
mod patch;
mod posix;
mod powershell;
mod programs;
mod quote;
mod state;

pub use context::{Dialect, Files, Start};
pub use definitions::Definitions;
pub use effect::{Copy, Effects, GitCall, GuardForChat, How, Script, Step, Word, Write};
pub use patch::patch_writes;
pub use quote::{quote, quote_for};
use state::State;

const MAX_COMMAND_BYTES: usize = 1 << 20;

/// The effects of `command`. Whatever cannot be read counts as a script.
pub fn read(command: &str, dialect: Dialect, start: &Start, files: &dyn Files) -> Effects {
    read_with(command, dialect, start, files, &Definitions::default())
}

/// Like [`read`], in a shell that has the user's aliases and functions. PowerShell has none of
/// them.
pub fn read_with(
    command: &str,
    dialect: Dialect,
    start: &Start,
    files: &dyn Files,
    definitions: &Definitions,
) -> Effects {
    let mut state = State::new(start, files, powershell::read_line);
    if command.len() > MAX_COMMAND_BYTES {
        state.budget.give_up();
    } else {
        match dialect {
            Dialect::Posix => posix::read_line(&mut state, command, definitions),
            Dialect::PowerShell => powershell::read_line(&mut state, command),
        }
    }
    if state.budget.is_past_limit() {
        state.record_script(&[], command);
        state.effects.past_limit = true;
    }
    state.effects
}
