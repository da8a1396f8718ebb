//! A made-up disk, and a short notation for steps.
//!
//! Each line starts in `/r`, with `/h` as the home folder. Steps are joined by `; `, and paths are
//! shown without the leading `/r/`.
//!
//! | Notation | Step |
//! | --- | --- |
//! | `Replace f "text"` | A write, with the new content if that is known and not empty |
//! | `Move a to b` | The write of `b` that moves `a` there |
//! | `in d: GIT_X=1 git a ? ??` | Git in `d`. `?` is one unknown word, and `??` any number. |
//! | `script a.rs` | A script, with those of its names that are files |
//! | `guard` | A verb of `collision-guard` |

use std::collections::BTreeSet;
use std::path::Path;

use shell::{Dialect, Effects, Files, GitCall, How, Script, Start, Step, Word, Write};

/// Each file's path and content. `/h/link` is a symlink to a folder.
const FILES: [(&str, &str); 9] = [
    ("/h/link/a.rs", ""),
    ("/r/.git/HEAD", ""),
    ("/r/.hidden.rs", ""),
    ("/r/a.rs", ""),
    ("/r/d/a.rs", ""),
    ("/r/d/b c.md", ""),
    ("/r/e/a.rs", ""),
    ("/r/fix.diff", "--- a/d/a.rs\n+++ b/d/a.rs\n"),
    ("/r/fix.py", "open('d/b c.md', 'w')"),
];

pub struct Disk;

impl Files for Disk {
    fn is_dir(&self, path: &Path) -> Option<bool> {
        let (file, _) = FILES.iter().find(|(file, _)| Path::new(file).starts_with(path))?;
        Some(Path::new(file) != path)
    }

    fn is_link(&self, path: &Path) -> bool {
        path.ends_with("link")
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let mut names = BTreeSet::new();
        for (file, _) in FILES {
            if let Ok(below) = Path::new(file).strip_prefix(folder)
                && let Some(name) = below.iter().next()
            {
                names.insert(name.to_string_lossy().into_owned());
            }
        }
        names.into_iter().collect()
    }

    fn read(&self, path: &Path) -> Option<String> {
        let (_, text) = FILES.iter().find(|(file, _)| Path::new(file) == path)?;
        Some((*text).to_owned())
    }
}

pub fn start() -> Start<'static> {
    Start { cwd: Path::new("/r"), home: Some(Path::new("/h")) }
}

pub fn read(command: &str, dialect: Dialect) -> Effects {
    shell::read(command, dialect, &start(), &Disk)
}

/// Checks the steps of lines of bash or zsh.
#[track_caller]
pub fn check(cases: &[(&str, &str)]) {
    check_with(cases, |command| describe(&read(command, Dialect::Posix)));
}

/// Checks that `summarize` gives the expected text for each command, and reports all that differ.
#[track_caller]
pub fn check_with(cases: &[(&str, &str)], summarize: impl Fn(&str) -> String) {
    let mut report = String::new();
    for (command, expected) in cases {
        let found = summarize(command);
        if found != *expected {
            report += &format!("\n{command:.200}\n  expected: {expected}\n     found: {found}\n");
        }
    }
    assert!(report.is_empty(), "{report}");
}

pub fn describe(effects: &Effects) -> String {
    let mut steps = Vec::new();
    if effects.past_limit {
        steps.push("past the limit".to_owned());
    }
    for step in &effects.steps {
        steps.push(match step {
            Step::Write(write) => describe_write(write),
            Step::Git(call) => describe_git(call),
            Step::Script(script) => describe_script(script),
            Step::Guard(_) => "guard".to_owned(),
        });
    }
    steps.join("; ")
}

pub fn describe_shown(effects: &Effects) -> String {
    let files: Vec<String> = effects.shown.iter().map(|file| short(file)).collect();
    files.join("; ")
}

pub fn describe_copies(effects: &Effects) -> String {
    let mut copies = Vec::new();
    for copy in &effects.copies {
        copies.push(format!("{} to {}", short(&copy.from), short(&copy.to)));
    }
    copies.join("; ")
}

fn describe_write(write: &Write) -> String {
    let path = short(&write.path);
    match (&write.how, &write.text) {
        (How::MoveFrom(source), _) => format!("Move {} to {path}", short(source)),
        (how, Some(text)) if !text.is_empty() => format!("{how:?} {path} {text:?}"),
        (how, _) => format!("{how:?} {path}"),
    }
}

fn describe_git(call: &GitCall) -> String {
    let mut parts = Vec::new();
    if call.cwd != Path::new("/r") {
        parts.push(format!("in {}:", short(&call.cwd)));
    }
    for (name, value) in &call.env {
        parts.push(format!("{name}={}", describe_word(value)));
    }
    parts.push("git".to_owned());
    parts.extend(call.args.iter().map(describe_word));
    if let Some(input) = &call.stdin {
        parts.push(format!("< {input:?}"));
    }
    parts.join(" ")
}

fn describe_word(word: &Word) -> String {
    match word {
        Word::Known(text) => shell::quote(text).into_owned(),
        Word::One => "?".to_owned(),
        Word::Unknown => "??".to_owned(),
    }
}

fn describe_script(script: &Script) -> String {
    let mut parts = vec!["script".to_owned()];
    for name in &script.names {
        if Disk.is_dir(name) == Some(false) {
            parts.push(short(name));
        }
    }
    parts.join(" ")
}

fn short(path: &Path) -> String {
    path.strip_prefix("/r").unwrap_or(path).display().to_string()
}
