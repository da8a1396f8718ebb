//! Programs that run the rest of their arguments as a command, and change no file themselves.
//!
//! Knowing a wrapper lets the reader be exact: `timeout 5 rm f` is one write and no script.

use crate::effect::Word;
use crate::options::Options;

/// A variable that is set for one command, as in `GIT_DIR=x git status`.
pub struct Assignment {
    pub name: String,
    pub value: Word,
}

impl Assignment {
    /// Reads a word of the form `name=value`.
    pub fn parse(word: &Word) -> Option<Assignment> {
        let (name, value) = word.known()?.split_once('=')?;
        Some(Assignment { name: name.to_owned(), value: Word::of(value) })
    }
}

/// What a wrapper runs.
#[derive(Default)]
pub struct Wrapped {
    /// The folder that it goes to first, as with `env -C`.
    pub folder: Option<Word>,
    pub assignments: Vec<Assignment>,
    /// The command. It is empty if the wrapper runs nothing.
    pub words: Vec<Word>,
}

/// What `name` runs when it is given `args`, or `None` if it is not a wrapper.
pub fn unwrap(name: &str, args: &[Word]) -> Option<Wrapped> {
    let options = Options::parse_leading(args, options_with_value(name)?);
    // `command -v git` only looks git up.
    if name == "command" && options.has(&["v", "V"]) {
        return Some(Wrapped::default());
    }
    let folder = match name {
        "env" => options.value(&["C", "chdir"]).cloned(),
        "sudo" => options.value(&["D", "chdir"]).cloned(),
        _ => None,
    };
    // Before the command, `flock` takes a lock file and `timeout` takes a duration.
    let own_operands = if matches!(name, "flock" | "timeout") { 1 } else { 0 };
    let mut words = Vec::new();
    if let ("env", Some(line)) = (name, options.value(&["S", "split-string"])) {
        // `env -S` has quoting rules of its own. A line that uses them counts as a script.
        let line = line.known().filter(|line| !line.contains(['\'', '"', '\\', '$']))?;
        words.extend(line.split_whitespace().map(Word::of));
    }
    words.extend_from_slice(options.operands.get(own_operands..)?);
    if name == "flock" && matches!(words.first().and_then(Word::known), Some("-c" | "--command")) {
        words.splice(..1, [Word::of("sh"), Word::of("-c")]);
    }
    let assignments: Vec<Assignment> = words.iter().map_while(Assignment::parse).collect();
    Some(Wrapped { folder, words: words[assignments.len()..].to_vec(), assignments })
}

/// The options of the wrapper `name` that take a value, or `None` if it is not a wrapper.
fn options_with_value(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "builtin" | "command" | "nohup" | "setsid" => &[],
        "caffeinate" => &["t", "w"],
        "doas" => &["u", "C"],
        "env" => &["u", "C", "S", "unset", "chdir", "split-string"],
        "exec" => &["a"],
        "flock" => &["w", "E", "timeout"],
        "ionice" => &["c", "n"],
        "nice" => &["n", "adjustment"],
        "stdbuf" => &["i", "o", "e"],
        "sudo" => &["u", "g", "h", "p", "C", "D", "R", "T", "U", "user", "group", "chdir"],
        "time" => &["f", "o"],
        "timeout" => &["k", "s", "kill-after", "signal"],
        _ => return None,
    })
}
