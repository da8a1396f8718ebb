//! Which files and folders `Get-ChildItem` lists, for the cmdlet after it to act on.
//!
//! The search is `find`'s. `gci src\*.js -Recurse` becomes `find src -mindepth 1 -iname '*.js'`.

use super::parameters::Parameters;
use super::paths::literal_path;
use crate::effect::Word;
use crate::expand;
use crate::programs::find::Find;
use crate::state::State;

/// The paths that it lists, or `None` if they cannot be known.
pub fn child_items(state: &mut State, parameters: &Parameters) -> Option<Vec<Word>> {
    let (here, any_name) = ([Word::of(".")], [Word::of("*")]);
    let mut items = Vec::new();
    for path in parameters.values("path").unwrap_or(&here) {
        let path = literal_path(state, path);
        let is_folder = state.disk.is_folder(&state.path_of(&path)?);
        let path = path.known()?;
        let (folder, name) =
            if is_folder { (path, "*") } else { path.rsplit_once('/').unwrap_or((".", path)) };
        // Otherwise `-Include` is tried on the folder's own name, and not on what is in it.
        if parameters.has("include") && is_folder && !parameters.has("recurse") {
            return None;
        }
        for included in parameters.values("include").unwrap_or(&any_name) {
            let mut args = expand::glob(state, folder);
            for pattern in [&Word::of(name), included].into_iter().chain(parameters.value("filter"))
            {
                args.extend([Word::of("-iname"), pattern.clone()]);
            }
            args.extend(other_tests(parameters).into_iter().map(Word::of));
            items.extend(Find::parse(&args).search(state)?);
        }
    }
    Some(items)
}

/// The arguments for `find` that stand for the switches.
fn other_tests(parameters: &Parameters) -> Vec<&'static str> {
    let mut tests = vec!["-mindepth", "1", "!", "-name", ".git"];
    if !parameters.has("recurse") {
        tests.extend(["-maxdepth", "1"]);
    }
    if parameters.has("file") {
        tests.extend(["-type", "f"]);
    }
    if parameters.has("directory") {
        tests.extend(["-type", "d"]);
    }
    tests
}
