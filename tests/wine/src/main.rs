//! Lets a Windows test under Wine run Linux's programs.
//!
//! The tests need git and bash, which Wine does not have. This program stands in for them: copied
//! to `<scratch>/bin/git.exe`, it runs Linux's `git` with the same arguments.
//!
//! Wine can start a Linux program, but can neither wait for it nor connect a pipe to it. So the
//! bridge starts Linux's bash, which connects back to it on the loopback address: once for the
//! command and its exit code, and once for each of the three streams. Input and output are passed
//! on as they come, because the guard talks to `git cat-file --batch`.
//!
//! Paths are translated both ways. Wine's drive `Z:` is Linux's root, so `Z:\tmp\a` goes in as
//! `/tmp/a`. In the output, paths under `<scratch>` get their drive back, as in `Z:/tmp/a`, which
//! is how Git for Windows prints them.

#![expect(clippy::disallowed_methods, reason = "the bridge's job is to run a program")]
// For a console program, Wine would start a second process each time, to hold its console.
#![windows_subsystem = "windows"]

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, thread};

/// What Linux's bash runs, with the bridge's port as `$1`.
const LINUX_SIDE: &str = r#"
    bridge=/dev/tcp/127.0.0.1/$1
    exec 3<>$bridge <$bridge >$bridge 2>$bridge
    read -rd '' command <&3
    (eval "$command") 3>&-
    echo $? >&3
"#;

fn main() -> io::Result<ExitCode> {
    let this_exe = env::current_exe()?;
    let program = this_exe.file_stem().expect("a program has a name").to_string_lossy();
    let scratch = this_exe.ancestors().nth(2).expect("this lies in <scratch>/bin");

    translate_common_dir()?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    Command::new(r"Z:\bin\bash")
        .args(["--norc", "-c", LINUX_SIDE, "bridge", &listener.local_addr()?.port().to_string()])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let accept = || listener.accept().map(|(connection, _)| connection);
    let (mut control, input, output, errors) = (accept()?, accept()?, accept()?, accept()?);
    write!(control, "{}\0", shell_command(&program, scratch)?)?;

    input.set_nodelay(true)?;
    thread::spawn(move || {
        pass_on(io::stdin(), &input, to_linux_paths)?;
        input.shutdown(Shutdown::Write)
    });
    let to_windows_paths = |text: &str| with_drive_letters(text, scratch);
    thread::scope(|scope| {
        scope.spawn(|| pass_on(errors, io::stderr(), to_windows_paths));
        pass_on(output, io::stdout(), to_windows_paths)
    })?;
    let code: u8 = io::read_to_string(control)?.trim().parse().map_err(io::Error::other)?;
    Ok(ExitCode::from(code))
}

/// The guard's `sync` makes a git folder by hand, with a Windows path in its file `commondir`.
fn translate_common_dir() -> io::Result<()> {
    if let Some(git_dir) = env::var_os("GIT_DIR")
        && let file = Path::new(&git_dir).join("commondir")
        && let Ok(path) = fs::read_to_string(&file)
    {
        fs::write(file, to_linux_paths(&path))?;
    }
    Ok(())
}

/// A command that runs `program` with this process's folder, environment and arguments.
fn shell_command(program: &str, scratch: &Path) -> io::Result<String> {
    let mut words = Vec::new();
    for (name, value) in env::vars() {
        // Windows keeps each drive's current folder in a variable with a name such as `=Z:`.
        if !name.starts_with('=') {
            words.push(format!("{name}={value}"));
        }
    }
    words.push(format!("PATH={}/bin:/usr/local/bin:/usr/bin:/bin", scratch.display()));
    words.push(program.to_owned());
    if program == "bash" {
        // With a socket for its input, bash would take itself for a remote shell and read `.bashrc`.
        words.push("--norc".to_owned());
    }
    words.extend(env::args().skip(1));
    let words: Vec<String> = words.iter().map(|word| to_shell_word(word)).collect();
    let folder = to_shell_word(&env::current_dir()?.to_string_lossy());
    Ok(format!("cd {folder} && exec /usr/bin/env -i {}", words.join(" ")))
}

/// Copies a stream until it ends, and translates its text. Other bytes pass through unchanged.
fn pass_on(
    mut from: impl Read,
    mut to: impl Write,
    translate: impl Fn(&str) -> String,
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = from.read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        let mut translated = Vec::new();
        for chunk in buffer[..length].utf8_chunks() {
            translated.extend(translate(chunk.valid()).bytes());
            translated.extend(chunk.invalid());
        }
        to.write_all(&translated)?;
        to.flush()?;
    }
}

/// Puts `Z:` before each path under `scratch`.
fn with_drive_letters(text: &str, scratch: &Path) -> String {
    let scratch = to_linux_paths(&scratch.to_string_lossy());
    // Some paths have their drive already.
    text.replace(&scratch, &format!("Z:{scratch}")).replace("Z:Z:", "Z:")
}

/// Rewrites the paths on drive `Z:` in `text` as Linux spells them.
fn to_linux_paths(text: &str) -> String {
    let mut text = text.to_owned();
    // In text with no Windows path, a backslash means something else and has to stay.
    if text.contains(r"Z:\") {
        // In a path that is quoted for git, a backslash is written in octal.
        text = text.replace(r"\134", "/").replace('\\', "/");
    }
    text.replace("//?/Z:/", "/").replace("Z:/", "/")
}

/// Translates the paths in `word`, and quotes it for Linux's shell.
fn to_shell_word(word: &str) -> String {
    format!("'{}'", to_linux_paths(word).replace('\'', r"'\''"))
}
