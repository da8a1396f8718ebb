//! Lends a Linux program to tests under Wine: copied to `git.exe`, this runs Linux's `git`.
//!
//! Wine can start a Linux program, but can neither wait for it nor connect a pipe to it. So its
//! input, output and exit code pass through files. This lies in `<scratch>/bin/`, and paths under
//! `<scratch>` get their drive back in the output, as Git for Windows prints them.

#![expect(clippy::disallowed_methods, reason = "the bridge's job is to run a program")]

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, thread};

fn main() -> io::Result<ExitCode> {
    let this = env::current_exe()?;
    let scratch = this.ancestors().nth(2).expect("this lies in <scratch>/bin");
    let exchange = tempfile::tempdir_in(scratch)?;
    let file = |name| exchange.path().join(name);
    io::copy(&mut io::stdin(), &mut File::create(file("input"))?)?;

    let variables = env::vars().filter(|(name, _)| !name.starts_with('='));
    let words: Vec<_> = variables
        .map(|(name, value)| format!("{name}={value}"))
        .chain([format!("PATH={}/bin:/usr/local/bin:/usr/bin:/bin", scratch.display())])
        .chain(this.file_stem().map(|program| program.to_string_lossy().into()))
        .chain(env::args().skip(1))
        .map(|word| quoted(&word))
        .collect();
    let script = format!(
        "cd {}; (cd {} && env -i {}) <input >output 2>errors; echo $? >partial; mv partial code",
        quoted(&exchange.path().to_string_lossy()),
        quoted(&env::current_dir()?.to_string_lossy()),
        words.join(" "),
    );
    fs::write(file("script"), script)?;
    let mut shell = Command::new(r"Z:\bin\sh");
    shell.arg(linux(&file("script").to_string_lossy()));
    shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    while !file("code").exists() {
        thread::sleep(Duration::from_millis(2));
    }

    let scratch = linux(&scratch.to_string_lossy());
    let mut output = Vec::new();
    for chunk in fs::read(file("output"))?.utf8_chunks() {
        output.extend(
            chunk.valid().replace(&scratch, &format!("Z:{scratch}")).replace("Z:Z:", "Z:").bytes(),
        );
        output.extend(chunk.invalid());
    }
    io::stdout().write_all(&output)?;
    io::stderr().write_all(&fs::read(file("errors"))?)?;
    Ok(fs::read_to_string(file("code"))?.trim().parse::<u8>().map_err(io::Error::other)?.into())
}

/// Wine's drive `Z:` is Linux's root.
fn linux(text: &str) -> String {
    let text = if text.contains(r"Z:\") { text.replace('\\', "/") } else { text.into() };
    text.replace("//?/Z:/", "/").replace("Z:/", "/")
}

fn quoted(word: &str) -> String {
    format!("'{}'", linux(word).replace('\'', r"'\''"))
}
