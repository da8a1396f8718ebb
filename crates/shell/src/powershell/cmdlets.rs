//! What PowerShell's own commands do to files.
//!
//! [`find`] maps each name and alias to its parameters and to the function that records its
//! effects. No write says what the new text is, because the encoding and the line ends that
//! PowerShell writes depend on its version and on the system.

use super::listing::child_items;
use super::parameters::{Parameters, Signature, Value};
use super::paths::{literal_path, paths, paths_of_new_items};
use super::variables;
use crate::effect::{How, Word};
use crate::programs::transfer::{Existing, Kind, Transfer};
use crate::programs::writers::delete_all_but_folders;
use crate::programs::{Reading, make_folders, write_each};
use crate::state::State;

/// These change no file. Any script block that they are given is walked like all the others.
#[rustfmt::skip]
const READERS: &[&str] = &[
    "%", "?", "compare-object", "dir", "echo", "fl", "foreach-object", "ft", "gc", "gci", "gcm",
    "gi", "gl", "group-object", "join-path", "measure", "out-host", "out-null", "out-string",
    "resolve-path", "select", "sls", "split-path", "start-sleep", "test-path", "where", "write",
    "write-error", "write-host", "write-output", "write-verbose", "write-warning",
];

/// A cmdlet whose name starts with one of these changes no file either.
const READING_VERBS: &[&str] =
    &["convertfrom-", "convertto-", "format-", "get-", "measure-", "select-", "sort-", "where-"];

const CONTENT: Signature = Signature {
    positional: &["path", "value"],
    with_value: &["literalpath", "encoding"],
    switches: &["force", "nonewline", "passthru", "asbytestream"],
};
const OUT_FILE: Signature = Signature {
    positional: &["path", "encoding"],
    with_value: &["filepath", "literalpath", "inputobject", "width"],
    switches: &["append", "force", "noclobber", "nonewline"],
};
const GET_CONTENT: Signature = Signature {
    positional: &["path"],
    with_value: &["literalpath", "encoding"],
    switches: &["raw"],
};
const GET_CHILD_ITEM: Signature = Signature {
    positional: &["path", "filter"],
    with_value: &["include"],
    switches: &["recurse", "force", "file", "directory"],
};
const REMOVE_ITEM: Signature = Signature {
    positional: &["path"],
    with_value: &["literalpath"],
    switches: &["recurse", "force"],
};
const TRANSFER: Signature = Signature {
    positional: &["path", "destination"],
    with_value: &["literalpath"],
    switches: &["recurse", "force", "passthru"],
};
const RENAME_ITEM: Signature = Signature {
    positional: &["path", "newname"],
    with_value: &["literalpath"],
    switches: &["force", "passthru"],
};
const NEW_ITEM: Signature = Signature {
    positional: &["path"],
    with_value: &["name", "itemtype", "type", "value", "target"],
    switches: &["force"],
};
const LOCATION: Signature =
    Signature { positional: &["path"], with_value: &["literalpath"], switches: &["passthru"] };
const JOIN_PATH: Signature = Signature {
    positional: &["path", "childpath", "additionalchildpath"],
    with_value: &[],
    switches: &["resolve"],
};

struct Cmdlet {
    signature: &'static Signature,
    record: fn(&mut State, &Parameters) -> Reading,
}

/// Records what the cmdlet `name` does, or returns `None` if this is no call that is known here.
///
/// `rm -rf d` is not one, as `Remove-Item` has no such parameter. Outside Windows it runs the
/// program `rm`, and so the caller reads it as that.
///
/// `input` is the output of the command before it in the pipeline.
pub fn read(state: &mut State, name: &str, args: &[Value], input: &[Word]) -> Option<Reading> {
    if let Some(cmdlet) = find(name)
        && let Some(mut parameters) = Parameters::bind(args, cmdlet.signature)
    {
        if takes_files_from_pipeline(name) {
            parameters.set_path_if_missing(input);
        }
        if parameters.has("whatif") {
            return Some(Reading::complete());
        }
        return Some((cmdlet.record)(state, &parameters));
    }
    if READERS.contains(&name) || READING_VERBS.iter().any(|verb| name.starts_with(verb)) {
        return Some(Reading::complete());
    }
    None
}

/// Whether the cmdlet `name` acts on the files that come down the pipeline, if it is given no path.
pub fn takes_files_from_pipeline(name: &str) -> bool {
    let signatures = [&REMOVE_ITEM, &TRANSFER, &RENAME_ITEM];
    find(name).is_some_and(|cmdlet| signatures.contains(&cmdlet.signature))
}

/// The paths that the command `name` passes down the pipeline, if it lists files and they are known.
pub fn listed_files(state: &mut State, name: &str, args: &[Value]) -> Option<Vec<Word>> {
    match name {
        "get-childitem" | "gci" | "dir" | "ls" => {
            child_items(state, &Parameters::bind(args, &GET_CHILD_ITEM)?)
        }
        "get-item" | "gi" => Some(paths(state, &Parameters::bind(args, &LOCATION)?)),
        _ => None,
    }
}

/// The path that the command `name` gives, if it only works one out and that is known.
pub fn computed_path(state: &State, name: &str, args: &[Value]) -> Option<Word> {
    match name {
        "get-location" | "gl" | "pwd" if args.is_empty() => state.variable("PWD").map(Word::Known),
        "join-path" => {
            let parameters = Parameters::bind(args, &JOIN_PATH)?;
            let mut parts = Vec::new();
            for values in JOIN_PATH.positional.iter().filter_map(|name| parameters.values(name)) {
                let [Word::Known(part)] = values else {
                    return None;
                };
                parts.push(part.trim_end_matches(['/', '\\']));
            }
            // With one part, the path comes down the pipeline.
            if parts.len() > 1 { Some(Word::of(parts.join("/"))) } else { None }
        }
        _ => None,
    }
}

fn find(name: &str) -> Option<Cmdlet> {
    let cmdlet = |signature, record| Some(Cmdlet { signature, record });
    match name {
        "set-content" | "sc" | "clear-content" | "clc" => cmdlet(&CONTENT, set_content),
        "add-content" | "ac" => cmdlet(&CONTENT, add_content),
        "out-file" | "tee-object" | "tee" => cmdlet(&OUT_FILE, out_file),
        "get-content" | "gc" | "cat" | "type" => cmdlet(&GET_CONTENT, get_content),
        "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => {
            cmdlet(&REMOVE_ITEM, remove_item)
        }
        "copy-item" | "cpi" | "cp" | "copy" => cmdlet(&TRANSFER, copy_item),
        "move-item" | "mi" | "move" => cmdlet(&TRANSFER, move_item),
        "mv" => cmdlet(&TRANSFER, mv),
        "rename-item" | "rni" | "ren" => cmdlet(&RENAME_ITEM, rename_item),
        "new-item" | "ni" => cmdlet(&NEW_ITEM, new_item),
        "mkdir" | "md" => cmdlet(&NEW_ITEM, new_folder),
        "set-location" | "sl" | "cd" | "chdir" | "push-location" | "pushd" => {
            cmdlet(&LOCATION, set_location)
        }
        "cd.." => cmdlet(&LOCATION, go_to_parent_folder),
        "pop-location" | "popd" => cmdlet(&LOCATION, pop_location),
        _ => None,
    }
}

fn set_content(state: &mut State, parameters: &Parameters) -> Reading {
    let files = paths(state, parameters);
    write_each(state, &files, How::Replace, None)
}

fn add_content(state: &mut State, parameters: &Parameters) -> Reading {
    let files = paths(state, parameters);
    write_each(state, &files, How::Append, None)
}

fn out_file(state: &mut State, parameters: &Parameters) -> Reading {
    if parameters.has("append") {
        return add_content(state, parameters);
    }
    let mut files = paths(state, parameters);
    if parameters.has("noclobber") {
        files.retain(|file| !exists(state, file));
    }
    write_each(state, &files, How::Replace, None)
}

fn get_content(state: &mut State, parameters: &Parameters) -> Reading {
    let files = paths(state, parameters);
    state.record_shown(&files);
    Reading::complete()
}

fn remove_item(state: &mut State, parameters: &Parameters) -> Reading {
    if let Some([Word::Known(path)]) = parameters.values("path")
        && path.to_lowercase().starts_with("env:")
    {
        variables::remove(state, &path.replace(['\\', '/'], ""));
        return Reading::complete();
    }
    let files = paths(state, parameters);
    if parameters.has("recurse") {
        write_each(state, &files, How::Delete, None)
    } else {
        delete_all_but_folders(state, files)
    }
}

fn copy_item(state: &mut State, parameters: &Parameters) -> Reading {
    transfer(state, parameters, Kind::Copy, Existing::Overwritten)
}

fn move_item(state: &mut State, parameters: &Parameters) -> Reading {
    let existing = if parameters.has("force") { Existing::Overwritten } else { Existing::Kept };
    transfer(state, parameters, Kind::Move, existing)
}

/// Outside Windows, `mv` is the program of that name, which overwrites without `-Force`.
fn mv(state: &mut State, parameters: &Parameters) -> Reading {
    transfer(state, parameters, Kind::Move, Existing::Overwritten)
}

fn transfer(state: &mut State, parameters: &Parameters, kind: Kind, existing: Existing) -> Reading {
    let sources = paths(state, parameters);
    let target = match parameters.value("destination") {
        Some(destination) => literal_path(state, destination),
        None => Word::of("."),
    };
    Transfer { kind, sources: &sources, target: &target, existing, target_is_destination: false }
        .record(state)
}

/// The new name is in the same folder, and it never takes the place of another file.
fn rename_item(state: &mut State, parameters: &Parameters) -> Reading {
    let sources = paths(state, parameters);
    let (Some(source), Some(Word::Known(new_name))) =
        (sources.first().and_then(|source| state.path_of(source)), parameters.value("newname"))
    else {
        return Reading::Incomplete;
    };
    let file_name = new_name.rsplit(['/', '\\']).next().unwrap_or_default();
    let target = Word::of(source.with_file_name(file_name).to_string_lossy());
    let transfer = Transfer {
        kind: Kind::Move,
        sources: &sources,
        target: &target,
        existing: Existing::Kept,
        target_is_destination: true,
    };
    transfer.record(state)
}

/// With `-Force`, it empties a file that is already there.
fn new_item(state: &mut State, parameters: &Parameters) -> Reading {
    let item_type = parameters.value("itemtype").or(parameters.value("type"));
    if item_type.and_then(Word::known).is_some_and(|name| name.starts_with(['d', 'D'])) {
        return new_folder(state, parameters);
    }
    let mut files = paths_of_new_items(state, parameters);
    if !parameters.has("force") {
        files.retain(|file| !exists(state, file));
    }
    write_each(state, &files, How::Replace, None)
}

fn new_folder(state: &mut State, parameters: &Parameters) -> Reading {
    let folders = paths_of_new_items(state, parameters);
    make_folders(state, &folders)
}

fn set_location(state: &mut State, parameters: &Parameters) -> Reading {
    match &paths(state, parameters)[..] {
        [folder] if folder.is("-") => state.return_to_earlier_folder(),
        [folder] => {
            state.change_folder(folder);
        }
        _ => {}
    }
    Reading::complete()
}

fn go_to_parent_folder(state: &mut State, _: &Parameters) -> Reading {
    state.change_folder(&Word::of(".."));
    Reading::complete()
}

fn pop_location(state: &mut State, _: &Parameters) -> Reading {
    state.return_to_earlier_folder();
    Reading::complete()
}

fn exists(state: &State, file: &Word) -> bool {
    state.path_of(file).is_some_and(|path| state.disk.is_still_there(&path))
}
