//! Runs git: by a deadline, offline, and with no write to the repository.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;
use std::{env, fmt, thread};

/// Why git gave no answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    /// There is no git to run.
    Missing,
    /// The deadline passed.
    TimedOut,
    /// Git could not be started or read.
    Io(String),
    /// Git ended with an error; this is its reason.
    Failed(String),
}

/// An answer from git.
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Missing => write!(f, "git was not found on PATH"),
            Error::TimedOut => write!(f, "git did not answer in time"),
            Error::Io(why) => write!(f, "git could not be run: {why}"),
            Error::Failed(why) => write!(f, "git failed: {why}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Io(error.to_string())
    }
}

/// The inherited `GIT_*` variables that say how git is set up. The others would point it at
/// another repository or change how it reads paths.
const INHERITED: [&str; 4] =
    ["GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_ATTR_NOSYSTEM", "GIT_DISCOVERY_"];

const HARMLESS: [(&str, &str); 6] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // Stops a lazy fetch in versions that do not know the variable above.
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_LFS_SKIP_SMUDGE", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];

/// Git in `folder`, with only the `GIT_*` variables that are `kept`.
fn in_folder(folder: &Path, kept: impl Fn(&str) -> bool) -> Command {
    #[expect(clippy::disallowed_methods, reason = "this is the door")]
    let mut command = Command::new("git");
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("GIT_") && !kept(name)) {
            command.env_remove(&name);
        }
    }
    // With `-C`, a deleted folder is git's error and does not look like a missing git.
    command.arg("-C").arg(folder);
    command
}

/// Git as the user would run it in `folder`.
pub(crate) fn as_user(folder: &Path) -> Command {
    in_folder(folder, |name| !["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].contains(&name))
}

pub(crate) fn not_started(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::NotFound { Error::Missing } else { error.into() }
}

/// One run of git, being put together.
pub(crate) struct Git {
    command: Command,
    input: Vec<u8>,
    deadline: Instant,
    /// Exit code 1 is git's "none found", and as a rule no error.
    last_good_code: i32,
}

impl Git {
    pub fn new(folder: &Path, deadline: Instant) -> Self {
        let mut command =
            in_folder(folder, |name| INHERITED.iter().any(|kept| name.starts_with(kept)));
        command.envs(HARMLESS);
        command.args(["-c", "core.fsmonitor=", "-c", "diff.autoRefreshIndex=false"]);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        Git { command, input: Vec::new(), last_good_code: 1, deadline }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Gives git these records as its input, each followed by `end`.
    pub fn input(mut self, records: impl IntoIterator<Item = impl AsRef<[u8]>>, end: u8) -> Self {
        for record in records {
            self.input.extend(record.as_ref());
            self.input.push(end);
        }
        self
    }

    /// All that git prints.
    pub fn bytes(self) -> Result<Vec<u8>> {
        self.stream(|output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    /// All that git prints, or nothing if git says no. For questions that hold a user's words.
    pub fn answer(mut self) -> Result<Option<Vec<u8>>> {
        self.last_good_code = 0;
        match self.bytes() {
            Err(Error::Failed(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Hands git's output to `read` as it comes.
    pub fn stream<T: Send + 'static>(
        mut self,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        if Instant::now() >= self.deadline {
            return Err(Error::TimedOut);
        }
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().map_err(not_started)?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        // A thread for each pipe, so that a full one never holds up another.
        let (done, answer) = mpsc::channel();
        thread::spawn(move || stdin.write_all(&self.input));
        let complaints = thread::spawn(move || {
            let mut bytes = Vec::new();
            stderr.read_to_end(&mut bytes).map(|_| bytes)
        });
        thread::spawn(move || {
            let value = read(&mut BufReader::new(stdout));
            done.send((value, complaints.join().ok().and_then(io::Result::ok))).ok()
        });
        let left = self.deadline.saturating_duration_since(Instant::now());
        let Ok((value, complaints)) = answer.recv_timeout(left) else {
            child.kill()?;
            child.wait()?;
            return Err(Error::TimedOut);
        };
        let status = child.wait()?;
        if status.code().is_some_and(|code| (0..=self.last_good_code).contains(&code)) {
            return Ok(value?);
        }
        let complaints = text(&complaints.unwrap_or_default());
        let reason = complaints.lines().find_map(|line| line.strip_prefix("fatal: "));
        let reason = reason.or(complaints.lines().next());
        Err(Error::Failed(reason.map_or(status.to_string(), String::from)))
    }
}

/// The records of `-z` output.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A file name as git printed it.
pub(crate) fn os_text(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return text(bytes).into();
}
