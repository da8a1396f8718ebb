//! The world that a story plays in, and its transcript.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

/// The time at which every story begins, in milliseconds since 1970.
const START: u64 = 1_800_000_000_000;

/// The file that most stories are about.
pub const INDEX: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\nten\n";

const GIT_CONFIG: &str =
    "[user]\nname = Test\nemail = test@example.invalid\n[advice]\ndetachedHead = false\n";

/// A home with one repository in it. Its chats may run on threads of their own.
pub struct Story {
    /// The home folder.
    pub home: PathBuf,
    /// The repository, `~/repo`.
    pub repo: PathBuf,
    binary: Mutex<PathBuf>,
    now: AtomicU64,
    extra_variables: Mutex<Vec<(String, OsString)>>,
    transcript: Mutex<String>,
    /// Deletes the home when the story ends.
    _temp: tempfile::TempDir,
}

/// How a program ended.
pub struct Ran {
    /// Its exit code was zero.
    pub succeeded: bool,
    /// All that it printed.
    pub output: String,
}

impl Default for Story {
    /// A repository with `index.js`, `src/index.js`, `src/util.js` and `.gitignore` committed.
    fn default() -> Story {
        let story = Story::bare();
        for path in ["index.js", "src/index.js", "src/util.js"] {
            story.put(path, INDEX);
        }
        story.put(".gitignore", ".env\n");
        for args in [&["init", "-qb", "main"][..], &["add", "-A"], &["commit", "-qm", "Start"]] {
            assert!(story.command("git").args(args).status().unwrap().success());
        }
        story
    }
}

impl Story {
    /// A home with an empty folder in place of the repository.
    pub fn bare() -> Story {
        let temp = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(temp.path()).unwrap();
        let binary = match env::var_os("COLLISION_GUARD_BINARY") {
            Some(path) => PathBuf::from(path),
            None => assert_cmd::cargo::cargo_bin("collision-guard"),
        };
        let story = Story {
            repo: home.join("repo"),
            home,
            binary: Mutex::new(binary),
            now: AtomicU64::new(START),
            extra_variables: Mutex::default(),
            transcript: Mutex::default(),
            _temp: temp,
        };
        fs::create_dir(&story.repo).unwrap();
        story.put("../.gitconfig", GIT_CONFIG);
        story.set_clock(START);
        story
    }

    /// `program` in the repository, with nothing of this machine's set-up.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut folders: Vec<PathBuf> =
            self.binary.lock().unwrap().parent().map(Path::to_owned).into_iter().collect();
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));

        let mut command = Command::new(program);
        command.current_dir(&self.repo).stdin(Stdio::null()).env_clear();
        command.env("PATH", env::join_paths(folders).unwrap());
        // No program starts on Windows without this one.
        command.envs(env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("SystemRoot")));
        for name in ["HOME", "USERPROFILE", "TMPDIR"] {
            command.env(name, &self.home);
        }
        // With fixed dates, commits get the same ids on every machine.
        for name in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
            command.env(name, "1800000000 +0000");
        }
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_EDITOR", "true"), ("LC_ALL", "C")]);
        command.env("COLLISION_GUARD_CLOCK", self.home.join("clock"));
        command.envs(self.extra_variables.lock().unwrap().iter().cloned());
        command
    }

    /// The binary, set up as [`Story::command`] does.
    pub fn binary(&self) -> Command {
        let binary = self.binary.lock().unwrap().clone();
        self.command(binary)
    }

    /// Processes that start from now on run `binary`, as after an update. Returns the one before.
    pub fn switch_binary(&self, binary: PathBuf) -> PathBuf {
        std::mem::replace(&mut self.binary.lock().unwrap(), binary)
    }

    /// Sets a variable for the processes that start from now on.
    pub fn env(&self, name: &str, value: impl Into<OsString>) {
        self.extra_variables.lock().unwrap().push((name.to_owned(), value.into()));
    }

    /// The ledger's versioned folder.
    pub fn ledger(&self) -> PathBuf {
        self.home.join(".claude/mods-data/collision-guard/v2")
    }

    /// Writes a file, as set-up that the transcript leaves out.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if path.exists() {
            self.wait_for_the_file_clock();
        }
        fs::write(path, content).unwrap();
    }

    /// Files are dated by a clock that lags by some milliseconds. A test is faster than any real
    /// program, so its write could be dated before the call in which it is meant to happen.
    pub fn wait_for_the_file_clock(&self) {
        let next_millisecond = SystemTime::now() + Duration::from_millis(1);
        let date_of_a_new_file = || tempfile::tempfile_in(&self.home)?.metadata()?.modified();
        while date_of_a_new_file().unwrap() < next_millisecond {
            std::thread::yield_now();
        }
    }

    /// A file's content. It is empty if there is no such file.
    pub fn get(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.repo.join(path)).unwrap_or_default()).into_owned()
    }

    /// Moves the clock, either way.
    pub fn pass(&self, minutes: i64) {
        self.set_clock(self.now.load(Ordering::Relaxed).saturating_add_signed(minutes * 60_000));
        self.tell(&format!("the clock moves {minutes} min"));
    }

    /// Moves the clock on a little, and leaves that out of the transcript.
    pub fn pass_milliseconds(&self, milliseconds: u64) {
        self.set_clock(self.now.load(Ordering::Relaxed) + milliseconds);
    }

    /// Gives the processes that start from now on the system's clock in place of the story's.
    pub fn use_real_clock(&self) {
        self.env("COLLISION_GUARD_CLOCK", self.home.join("no-clock"));
    }

    fn set_clock(&self, now: u64) {
        self.now.store(now, Ordering::Relaxed);
        // A process that reads the clock meanwhile must not find it half written.
        fs::write(self.home.join("clock.new"), now.to_string()).unwrap();
        while let Err(cause) = fs::rename(self.home.join("clock.new"), self.home.join("clock")) {
            // Wine refuses for as long as a process is reading the clock.
            assert!(cfg!(windows) && cause.kind() == io::ErrorKind::PermissionDenied, "{cause}");
            std::thread::yield_now();
        }
    }

    /// The person runs `script` in a terminal. Returns what it prints.
    pub fn person(&self, script: &str) -> String {
        self.write_line(&format!("person$ {script}"));
        let ran = self.run(script);
        self.write_detail("", &ran.output);
        ran.output
    }

    /// Runs `script` in the repository, and leaves that out of the transcript.
    pub fn run(&self, script: &str) -> Ran {
        run(self.command("bash").args(["-c", script]))
    }

    /// The lines of `path` that `collision-guard who` gives to a chat, each with that chat's id.
    pub fn authors(&self, path: &str) -> BTreeMap<String, String> {
        let who = run(self.binary().args(["who", "--", path]));
        assert!(who.succeeded, "{}", who.output);
        let content = self.get(path);
        let lines: Vec<&str> = content.lines().collect();

        let mut authors = BTreeMap::new();
        for entry in who.output.lines() {
            // Such as `another open chat, "Add tests" (c): lines 1-4, 9; 1 line deleted after …`
            let Some((chat, changes)) = entry.rsplit_once("): line") else { continue };
            let (_, id) = chat.rsplit_once('(').unwrap();
            let written = changes.trim_start_matches('s').split(';').next().unwrap();
            for range in written.split(',').map(str::trim) {
                let (first, last) = range.split_once('-').unwrap_or((range, range));
                for number in first.parse::<usize>().unwrap()..=last.parse().unwrap() {
                    authors.insert(lines[number - 1].to_owned(), id.to_owned());
                }
            }
        }
        authors
    }

    /// Puts a file's content in the transcript, on one line.
    pub fn show(&self, path: &str) {
        let content = self.get(path).trim_end().replace('\r', "\\r").replace('\n', " ");
        self.tell(&format!("{path} holds: {content}"));
    }

    /// Puts a remark in the transcript.
    pub fn tell(&self, remark: &str) {
        self.write_line(&format!("-- {remark}"));
    }

    /// The transcript, the same on every machine.
    pub fn transcript(&self) -> String {
        let home = self.home.to_string_lossy();
        let text = self.transcript.lock().unwrap().replace(&*home, "$HOME");
        let no_such_file = io::Error::from_raw_os_error(2).to_string();
        let text = text.replace(&no_such_file, "No such file or directory (os error 2)");
        without_folder_digests(&text.replace(&home.replace('\\', "/"), "$HOME"))
    }

    pub(crate) fn write_line(&self, line: &str) {
        self.transcript.lock().unwrap().extend([line.trim_end(), "\n"]);
    }

    /// Writes `text` indented, with `label` before its first line.
    pub(crate) fn write_detail(&self, label: &str, text: &str) {
        let blanks = " ".repeat(label.len());
        for (index, line) in text.lines().enumerate() {
            let margin = if index == 0 { label } else { &blanks };
            self.write_line(&format!("    {margin}{line}"));
        }
    }
}

pub(crate) fn run(command: &mut Command) -> Ran {
    let ended = command.output().unwrap();
    let output = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
    Ran { succeeded: ended.status.success(), output }
}

/// A file's folder of copies is named by a digest of its path, which differs from run to run.
fn without_folder_digests(text: &str) -> String {
    const DIGEST_LENGTH: usize = 32;
    let mut parts = text.split("/copies/");
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        result += "/copies/";
        match part.split_at_checked(DIGEST_LENGTH) {
            Some((digest, rest)) if digest.chars().all(|c| c.is_ascii_hexdigit()) => {
                result.extend(["$FILE", rest]);
            }
            _ => result += part,
        }
    }
    result
}
