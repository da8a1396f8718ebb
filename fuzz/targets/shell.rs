//! Any command or snapshot is read in bounded time, and a quoted word is read back as it was.
#![no_main]

use std::path::Path;

use shell::{Definitions, Dialect, Effects, Files, Start, Step, Word};

/// A disk without end: every folder holds the folder `d` and the file `f`, which is a patch.
struct Disk;

impl Files for Disk {
    fn is_dir(&self, path: &Path) -> Option<bool> {
        if path.ends_with("none") {
            return None;
        }
        Some(!path.ends_with("f"))
    }

    fn is_link(&self, path: &Path) -> bool {
        path.ends_with("l")
    }

    fn list(&self, _: &Path) -> Vec<String> {
        vec!["d".into(), "f".into()]
    }

    fn read(&self, _: &Path) -> Option<String> {
        Some("--- a/f\n+++ b/f\n".into())
    }
}

fn start() -> Start<'static> {
    Start { cwd: Path::new("/r"), home: Some(Path::new("/h")) }
}

fn read(line: &str, dialect: Dialect) -> Effects {
    shell::read(line, dialect, &start(), &Disk)
}

fn check_quoting(word: &str, dialect: Dialect) {
    let Effects { steps, past_limit, .. } =
        read(&format!("git {}", shell::quote_for(dialect, word)), dialect);
    // The checks that protect the parser look inside quotes too.
    if past_limit {
        return;
    }
    match &steps[..] {
        [Step::Git(call)] => assert_eq!(call.args, [Word::Known(word.into())]),
        _ => panic!("{word:?} was read as {steps:?}"),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    read(text, Dialect::Posix);
    read(text, Dialect::PowerShell);
    let snapshot = format!(
        "\n# Functions\nf () {{\n{text}\n}}\n# Shell Options\n# Aliases\nalias -- a={text}"
    );
    shell::read_with(
        "f x; a y",
        Dialect::Posix,
        &start(),
        &Disk,
        &Definitions::from_snapshot(&snapshot),
    );
    // The reader uses some control characters as marks, and does not decode every escape.
    if !text.contains(terms::is_unprintable) {
        check_quoting(text, Dialect::Posix);
        check_quoting(text, Dialect::PowerShell);
    }
});
