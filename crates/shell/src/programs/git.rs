//! `git` and `gh`. A run of git is only written down here: the `checkout` crate knows what it
//! means.

use super::reading::Reading;
use crate::effect::{GitCall, Step, Word};
use crate::state::{Audience, Outcome, State, Status, TEMPORARY_FOLDER};

const MAX_INPUT_BYTES: usize = 1 << 20;

pub fn git(state: &mut State, args: &[Word], input: Option<&str>) -> Reading {
    // `cd "$(git rev-parse --show-toplevel)"` is common, and would otherwise lose the folder.
    if let [verb, option] = args
        && verb.is("rev-parse")
        && option.is("--show-toplevel")
        && state.audience == Audience::Command
        && !state.scope.folder.is_lost
    {
        return Reading::Complete(show_top_folder(state));
    }
    record_git_call(state, args.to_vec(), input);
    Reading::complete()
}

pub fn gh(state: &mut State, args: &[Word]) -> Reading {
    let first_two: Vec<&str> = args.iter().take(2).map(|arg| arg.known().unwrap_or("")).collect();
    match first_two[..] {
        ["pr", "checkout"] | ["co", ..] => {
            record_git_call(state, vec![Word::of("switch"), Word::One], None);
            Reading::complete()
        }
        [_, "clone" | "download" | "merge" | "develop" | "sync"] => Reading::Incomplete,
        _ => Reading::complete(),
    }
}

/// Whether `typed`, which computes the name of a program, is meant to give git.
///
/// `$(which git)`, `${GIT:-git}` and `$GIT_BIN` are. `$GIT_EDITOR` is not.
pub fn is_named_for_git(typed: &str) -> bool {
    let typed = typed.to_lowercase();
    let mut words = typed.rsplit(|c: char| !c.is_alphabetic());
    words.find(|word| !matches!(*word, "" | "bin" | "cmd" | "exe" | "path")) == Some("git")
}

fn record_git_call(state: &mut State, args: Vec<Word>, input: Option<&str>) {
    if state.cwd().starts_with(TEMPORARY_FOLDER) {
        return;
    }
    let mut env = Vec::new();
    for (name, value) in &state.scope.variables {
        if name.starts_with("GIT_") {
            env.push((name.clone(), value.clone()));
        }
    }
    let stdin = match input {
        Some(input) if input.len() < MAX_INPUT_BYTES => Some(input.to_owned()),
        _ => None,
    };
    let call = GitCall { cwd: state.cwd().to_owned(), args, env, stdin };
    state.effects.steps.push(Step::Git(call));
}

fn show_top_folder(state: &State) -> Outcome {
    for folder in state.cwd().ancestors() {
        if state.disk.existed(&folder.join(".git")) {
            let output = Some(format!("{}\n", folder.display()));
            return Outcome { output, printed_file: None, status: Status::Succeeds };
        }
    }
    Outcome::default()
}
