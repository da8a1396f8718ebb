//! Any command is read in bounded time, and a quoted word comes back as it was.
#![no_main]

use std::path::Path;

use shell::{Dialect, Files, Start, Step, Word};

/// Every folder holds the folder `d` and the file `f`.
struct Disk;

impl Files for Disk {
    fn is_dir(&self, path: &Path) -> Option<bool> {
        (!path.ends_with("none")).then(|| !path.ends_with("f"))
    }

    fn list(&self, _: &Path) -> Vec<String> {
        vec!["d".into(), "f".into()]
    }

    fn read(&self, _: &Path) -> Option<String> {
        Some("--- a/f\n+++ b/f\n".into())
    }
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    let read = |line: &str, dialect| {
        shell::read(
            line,
            dialect,
            &Start { cwd: Path::new("/r"), home: Some(Path::new("/h")) },
            &Disk,
        )
    };
    read(line, Dialect::Posix);
    read(line, Dialect::PowerShell);
    if !line.contains(char::is_control) && !shell::quote(line).starts_with('$') {
        let steps = read(&format!("git {}", shell::quote(line)), Dialect::Posix).steps;
        assert!(
            matches!(&steps[..], [Step::Git(call)] if call.args == [Word::Known(line.into())]),
            "{steps:?}"
        );
    }
});
