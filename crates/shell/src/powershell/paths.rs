//! The paths that a cmdlet is given.
//!
//! In PowerShell it is the cmdlet and not the shell that reads a path. So `~` and wildcards count
//! even in quotes, and a backslash parts folders on every system.

use super::parameters::Parameters;
use crate::effect::Word;
use crate::expand;
use crate::state::State;

/// The files that `-Path`, `-FilePath` or `-LiteralPath` names.
///
/// With none of them, the files are not known.
pub fn paths(state: &mut State, parameters: &Parameters) -> Vec<Word> {
    if let Some(literals) = parameters.values("literalpath") {
        return literals.iter().map(|path| literal_path(state, path)).collect();
    }
    let Some(patterns) = parameters.values("path").or(parameters.values("filepath")) else {
        return vec![Word::Unknown];
    };
    let mut files = Vec::new();
    for pattern in patterns {
        match literal_path(state, pattern) {
            Word::Known(pattern) => files.extend(expand::glob(state, &pattern)),
            unknown => files.push(unknown),
        }
    }
    files
}

/// What `New-Item` makes: each `-Path`, or `-Name` inside each.
pub fn paths_of_new_items(state: &State, parameters: &Parameters) -> Vec<Word> {
    let here = [Word::of(".")];
    let mut items = Vec::new();
    for path in parameters.values("path").unwrap_or(&here) {
        let item = match (path, parameters.value("name")) {
            (_, None) => path.clone(),
            (Word::Known(folder), Some(Word::Known(name))) => Word::of(format!("{folder}/{name}")),
            (_, Some(_)) => Word::One,
        };
        items.push(literal_path(state, &item));
    }
    items
}

/// `path` with forward slashes, and with the home folder in place of a leading `~`.
pub fn literal_path(state: &State, path: &Word) -> Word {
    let Some(text) = path.known() else {
        return path.clone();
    };
    let mut text = text.replace('\\', "/");
    if text == "~" || text.starts_with("~/") {
        let Some(home) = state.variable("HOME") else {
            return Word::One;
        };
        text.replace_range(..1, &home.replace('\\', "/"));
    }
    Word::Known(text)
}
