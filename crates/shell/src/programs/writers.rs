//! Programs that delete or write the files that their arguments name.

use std::path::PathBuf;

use super::reading::{Reading, write_each};
use crate::effect::{How, Word};
use crate::options::Options;
use crate::state::State;

pub fn rm(state: &mut State, args: &[Word]) -> Reading {
    let options = Options::parse(args, &[]);
    if options.has(&["r", "R", "recursive"]) {
        write_each(state, &options.operands, How::Delete, None)
    } else {
        delete_all_but_folders(state, options.operands)
    }
}

/// For a command that deletes no folder with something in it.
pub fn delete_all_but_folders(state: &mut State, mut paths: Vec<Word>) -> Reading {
    let is_folder = |path: PathBuf| state.disk.is_folder(&path) && !state.disk.is_link(&path);
    paths.retain(|path| !state.path_of(path).is_some_and(is_folder));
    write_each(state, &paths, How::Delete, None)
}

pub fn unlink(state: &mut State, args: &[Word]) -> Reading {
    write_each(state, &Options::parse(args, &[]).operands, How::Delete, None)
}

/// Only a file that `touch` creates is a change. Git does not see a new date.
pub fn touch(state: &mut State, args: &[Word]) -> Reading {
    let options = Options::parse(args, &["d", "r", "t", "date", "reference"]);
    if options.has(&["c", "no-create"]) {
        return Reading::complete();
    }
    let mut paths = options.operands;
    paths.retain(|path| state.path_of(path).is_some_and(|path| !state.disk.is_still_there(&path)));
    write_each(state, &paths, How::Append, None)
}

pub fn tee(state: &mut State, args: &[Word], input: Option<&str>) -> Reading {
    let options = Options::parse(args, &[]);
    let how = if options.has(&["a", "append"]) { How::Append } else { How::Replace };
    if write_each(state, &options.operands, how, input).is_complete() {
        Reading::printing(input.map(str::to_owned))
    } else {
        Reading::Incomplete
    }
}

pub fn truncate(state: &mut State, args: &[Word]) -> Reading {
    let options = Options::parse(args, &["s", "r", "size", "reference"]);
    write_each(state, &options.operands, How::Modify, None)
}

pub fn dd(state: &mut State, args: &[Word]) -> Reading {
    let mut targets = Vec::new();
    for arg in args {
        match arg.known() {
            Some(text) => targets.extend(text.strip_prefix("of=").map(Word::of)),
            // It could be an `of=`.
            None => targets.push(Word::One),
        }
    }
    write_each(state, &targets, How::Replace, None)
}

pub fn sort(state: &mut State, args: &[Word]) -> Reading {
    let options = Options::parse(args, &["o", "k", "t", "S", "T", "output"]);
    replace_output_file(state, options.value(&["o", "output"]))
}

/// `uniq` and `xxd` write to their second operand, if they have one.
pub fn uniq(state: &mut State, args: &[Word]) -> Reading {
    let options = Options::parse(args, &["f", "s", "w", "c", "l", "g"]);
    replace_output_file(state, options.operands.get(1))
}

pub fn curl(state: &mut State, args: &[Word]) -> Reading {
    let with_value = [
        "o", "X", "H", "d", "u", "A", "e", "F", "m", "w", "T", "b", "output", "request", "header",
        "data", "user",
    ];
    let options = Options::parse(args, &with_value);
    let writes_other_files = ["O", "D", "c", "remote-name", "remote-name-all", "output-dir"];
    if options.has(&writes_other_files) {
        return Reading::Incomplete;
    }
    replace_output_file(state, options.value(&["o", "output"]))
}

/// With no file, or with `-`, the program only prints.
fn replace_output_file(state: &mut State, file: Option<&Word>) -> Reading {
    match file {
        Some(file) if !file.is("-") => {
            write_each(state, std::slice::from_ref(file), How::Replace, None)
        }
        _ => Reading::complete(),
    }
}
