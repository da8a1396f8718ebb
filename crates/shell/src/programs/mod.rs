//! What each program does with its arguments.
//!
//! [`read`] picks a function by the program's name. That function records the program's effects,
//! and says whether those are all of them. To teach the reader a new program, add it there, or to
//! the list in `readers` if it never changes a file.
//!
//! Programs that run other commands, such as `sudo`, `bash -c` and `xargs`, lead back into the walk
//! over the line. So `posix` runs them, and only the parsing of their arguments is here.

mod builtins;
mod editors;
pub mod find;
mod git;
mod guard;
mod printers;
mod readers;
mod reading;
mod scripts;
pub mod transfer;
mod unknown;
pub mod wrappers;
pub mod writers;
pub mod xargs;

pub use builtins::make_folders;
pub use git::is_named_for_git;
pub use reading::{Reading, write_each};
pub use scripts::record_script;
pub use unknown::command_in_arguments;

use crate::effect::Word;
use crate::state::{Outcome, State, Status};

/// The shells whose code can be followed.
pub const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash", "ksh"];

/// The name of the program that `word` runs: `git` for `/usr/bin/git` and for `C:\Git\Git.exe`.
///
/// It is empty if the word is not known.
pub fn name_of(word: &Word) -> String {
    let path = word.known().unwrap_or_default();
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    match file_name.strip_suffix(".exe") {
        Some(name) => name.to_owned(),
        None => file_name,
    }
}

/// Records what the program `name` does. `input` is its standard input, if that is known.
pub fn read(state: &mut State, name: &str, args: &[Word], input: Option<&str>) -> Reading {
    match name {
        "git" | "hub" => git::git(state, args, input),
        "gh" => git::gh(state, args),
        "collision-guard" => guard::collision_guard(state, args),

        "true" | ":" => Reading::Complete(Outcome::silent(Status::Succeeds)),
        "false" => Reading::Complete(Outcome::silent(Status::Fails)),
        "cd" | "pushd" => builtins::cd(state, args),
        "popd" => builtins::popd(state),
        "read" => builtins::read(state, args),
        "unset" => builtins::unset(state, args),
        "set" => builtins::set(state, args),
        "shift" => builtins::shift(state, args),
        "mkdir" => builtins::mkdir(state, args),

        "echo" => printers::echo(args),
        "printf" => printers::printf(args),
        "cat" => printers::cat(state, args, input),
        "nl" => printers::nl(state, args),
        "pwd" => printers::pwd(state),
        "mktemp" => printers::mktemp(state),

        _ if readers::only_reads(name, args) => Reading::complete(),

        "rm" => writers::rm(state, args),
        "unlink" | "shred" | "trash" => writers::unlink(state, args),
        "touch" => writers::touch(state, args),
        "tee" | "sponge" => writers::tee(state, args, input),
        "truncate" => writers::truncate(state, args),
        "dd" => writers::dd(state, args),
        "sort" => writers::sort(state, args),
        "uniq" | "xxd" => writers::uniq(state, args),
        "curl" => writers::curl(state, args),

        "sed" | "gsed" => editors::sed(state, args),
        "perl" | "ruby" => editors::perl(state, args),
        "awk" | "gawk" | "mawk" => editors::awk(args),
        "patch" => editors::patch(state, args, input),

        "cp" => transfer::from_args(state, transfer::Kind::Copy, args),
        "mv" => transfer::from_args(state, transfer::Kind::Move, args),
        "install" => transfer::from_args(state, transfer::Kind::Install, args),
        "ln" => transfer::from_args(state, transfer::Kind::Link, args),

        _ => Reading::UnknownProgram,
    }
}
