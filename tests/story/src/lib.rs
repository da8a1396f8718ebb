//! Chats that talk to the real binary as the hooks module does, in a throwaway repository and home,
//! under a clock that the test moves. What happens is written down as a transcript.
#![expect(clippy::disallowed_methods, reason = "tests run the binary, bash and git")]

mod chat;

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use chat::{Chat, Outcome};

const START: u64 = 1_800_000_000_000;

/// The file that most stories are about.
pub const INDEX: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\nten\n";

/// A home with one repository in it.
pub struct Story {
    _temp: tempfile::TempDir,
    /// The home folder.
    pub home: PathBuf,
    /// The repository, `~/repo`.
    pub repo: PathBuf,
    binary: PathBuf,
    now: Cell<u64>,
    env: RefCell<Vec<(String, OsString)>>,
    text: RefCell<String>,
}

impl Default for Story {
    /// A repository with `index.js`, `src/index.js`, `src/util.js` and `.gitignore` committed.
    fn default() -> Story {
        let story = Story::bare();
        for (path, content) in [
            ("index.js", INDEX),
            ("src/index.js", INDEX),
            ("src/util.js", INDEX),
            (".gitignore", ".env\n"),
        ] {
            story.put(path, content);
        }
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
        let binary = std::env::var_os("COLLISION_GUARD_BINARY")
            .map_or_else(|| assert_cmd::cargo::cargo_bin("collision-guard"), PathBuf::from);
        let story = Story {
            _temp: temp,
            repo: home.join("repo"),
            home,
            binary,
            now: Cell::new(START),
            env: RefCell::default(),
            text: RefCell::default(),
        };
        fs::create_dir(&story.repo).unwrap();
        story.put(
            "../.gitconfig",
            "[user]\nname = Test\nemail = test@example.invalid\n[advice]\ndetachedHead = false\n",
        );
        story.set_clock(START);
        story
    }

    /// `program` in the repository, with nothing of this machine's set-up.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = self
            .binary
            .parent()
            .map(Path::to_owned)
            .into_iter()
            .chain(std::env::split_paths(&path));
        let mut command = Command::new(program);
        command
            .current_dir(&self.repo)
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", std::env::join_paths(path).unwrap());
        command
            .envs(std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("SystemRoot")));
        command.envs(["HOME", "USERPROFILE", "TMPDIR"].map(|name| (name, &self.home)));
        command
            .envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "1800000000 +0000")));
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_EDITOR", "true"), ("LC_ALL", "C")]);
        command
            .env("COLLISION_GUARD_CLOCK", self.home.join("clock"))
            .envs(self.env.borrow().iter().cloned());
        command
    }

    /// The binary, set up as [`Story::command`] does.
    pub fn binary(&self) -> Command {
        self.command(&self.binary)
    }

    /// Sets a variable for the processes that start from now on.
    pub fn env(&self, name: &str, value: impl Into<OsString>) {
        self.env.borrow_mut().push((name.to_owned(), value.into()));
    }

    /// The ledger's versioned folder.
    pub fn ledger(&self) -> PathBuf {
        self.home.join(".claude/mods-data/collision-guard/v1")
    }

    /// Writes a file, as set-up that the transcript leaves out.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A file's content; empty if there is none.
    pub fn get(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.repo.join(path)).unwrap_or_default()).into_owned()
    }

    fn set_clock(&self, now: u64) {
        self.now.set(now);
        fs::write(self.home.join("clock.new"), now.to_string()).unwrap();
        fs::rename(self.home.join("clock.new"), self.home.join("clock")).unwrap();
    }

    /// Moves the clock, either way.
    pub fn pass(&self, minutes: i64) {
        self.set_clock(self.now.get().saturating_add_signed(minutes * 60_000));
        self.tell(&format!("the clock moves {minutes} min"));
    }

    /// The person runs `script` in a terminal. Returns what it prints.
    pub fn person(&self, script: &str) -> String {
        self.line(&format!("person$ {script}"));
        let (_, output) = run(self.command("bash").args(["-c", script]));
        self.detail("", &output);
        output
    }

    /// Puts a file's content in the transcript, on one line.
    pub fn show(&self, path: &str) {
        self.tell(&format!(
            "{path} holds: {}",
            self.get(path).trim_end().replace('\r', "\\r").replace('\n', " ")
        ));
    }

    /// Puts a remark in the transcript.
    pub fn tell(&self, remark: &str) {
        self.line(&format!("-- {remark}"));
    }

    fn line(&self, line: &str) {
        self.text.borrow_mut().extend([line.trim_end(), "\n"]);
    }

    fn detail(&self, label: &str, text: &str) {
        for (at, line) in text.lines().enumerate() {
            self.line(&format!(
                "    {:width$}{line}",
                if at == 0 { label } else { "" },
                width = label.len()
            ));
        }
    }

    /// The transcript, the same on every machine.
    pub fn transcript(&self) -> String {
        let home = self.home.to_string_lossy();
        self.text.borrow().replace(&*home, "$HOME").replace(&home.replace('\\', "/"), "$HOME")
    }
}

/// Whether it succeeded, and all that it printed.
fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
    )
}
