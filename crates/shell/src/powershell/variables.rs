//! PowerShell's variables, kept among those of the [`State`].
//!
//! Their names ignore case. `$env:NAME` is kept under `NAME` in upper case, where git's step finds
//! it as it does for bash. Any other is kept under `$name` in lower case, so the two cannot clash.

use crate::effect::Word;
use crate::state::{State, TEMPORARY_FOLDER};

/// The value of `$name`. One that is not known may be a list, and so any number of words.
pub fn get(state: &State, name: &str) -> Vec<Word> {
    let key = key_of(name);
    if let Some(items) = state.scope.lists.get(&key) {
        return items.clone();
    }
    let value = match key.as_str() {
        _ if state.scope.variables.contains_key(&key) => state.variable(&key),
        "$true" => Some("True".to_owned()),
        "$false" => Some("False".to_owned()),
        "$pwd" => state.variable("PWD"),
        "$home" | "HOME" | "USERPROFILE" => state.variable("HOME"),
        "TEMP" | "TMP" | "TMPDIR" => Some(TEMPORARY_FOLDER.to_owned()),
        _ => None,
    };
    vec![value.map_or(Word::Unknown, Word::Known)]
}

/// With no `words`, the variable's value is not known.
pub fn set(state: &mut State, name: &str, words: &[Word]) {
    let key = key_of(name);
    state.scope.lists.remove(&key);
    if words.len() > 1 {
        state.scope.lists.insert(key.clone(), words.to_vec());
    }
    let value = match words {
        [only] => only.clone(),
        _ => Word::Unknown,
    };
    state.scope.variables.insert(key, value);
}

pub fn remove(state: &mut State, name: &str) {
    state.scope.variables.remove(&key_of(name));
}

fn key_of(name: &str) -> String {
    match name.split_once(':') {
        Some((drive, name)) if drive.eq_ignore_ascii_case("env") => name.to_uppercase(),
        // `$script:x` and `$global:x` are taken for `$x`.
        Some((_, name)) => format!("${}", name.to_lowercase()),
        None if name.eq_ignore_ascii_case("psitem") => "$_".to_owned(),
        None => format!("${}", name.to_lowercase()),
    }
}
