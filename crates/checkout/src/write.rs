//! The only git commands that change a repository. They run because a person or a chat asked for
//! `commit`, `revert` or `worktree`, so they run as the user's own would: with hooks, and no deadline.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use crate::git::{self, records, text};
use crate::{Checkout, Error, Oid, Result};

/// How long another's git may hold the index.
const INDEX_PATIENCE: Duration = Duration::from_secs(10);

/// What an index holds for a file: its mode and blob, as `100644 <id>`. `None` takes the file out.
pub type Entry = Option<String>;

/// Where a file's new blob comes from.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// These bytes, in the form that they would have on disk.
    Bytes(&'a [u8]),
    /// The file on disk.
    Disk,
    /// The file goes.
    Nowhere,
}

/// A private index that starts as HEAD, so that nothing that others staged is in it.
pub struct Draft<'a> {
    checkout: &'a Checkout,
    dir: tempfile::TempDir,
    /// The commit that it started as.
    pub base: Option<Oid>,
}

/// How an attempt to commit ended.
#[derive(Debug)]
pub enum Attempt {
    /// This commit was made. Git and the hooks printed the text.
    Made(Oid, String),
    /// Another commit came first, and nothing was changed.
    Overtaken,
}

impl Checkout {
    fn as_user(&self, args: &[&str]) -> Command {
        let mut command = git::as_user(&self.root);
        command.args(args);
        command
    }

    /// Keeps other `collision-guard` commands out of this checkout until the result is dropped.
    /// The system frees the lock if its holder dies, and Ctrl+C ends the wait.
    pub fn take_turn(&self) -> Result<File> {
        let file = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(self.git_dir().join("collision-guard.lock"))?;
        let start = Instant::now();
        while file.try_lock().is_err() {
            if start.elapsed() > Duration::from_secs(600) {
                return Err(Error::Failed(
                    "another collision-guard command has been running here for ten minutes".into(),
                ));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(file)
    }

    /// The operation that git is in the middle of, if any.
    pub fn unfinished(&self) -> Option<&'static str> {
        let marks = [
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
        ];
        marks
            .into_iter()
            .find_map(|(mark, name)| self.git_dir().join(mark).exists().then_some(name))
    }

    /// The commit that `revision` names, if there is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        let found = text(&self.git().args(["rev-parse", "-q", "--verify", revision]).bytes()?);
        Ok(found.lines().next().map(Into::into))
    }

    /// Starts a private index.
    pub fn draft(&self) -> Result<Draft<'_>> {
        let draft =
            Draft { checkout: self, dir: tempfile::tempdir()?, base: self.resolve("HEAD")? };
        // The copy's file times spare git from reading every file again.
        if let Some(base) = &draft.base {
            fs::copy(self.git_dir().join("index"), draft.index()).ok();
            run(&mut draft.git(&["read-tree", "--reset", base]), b"")?;
        }
        Ok(draft)
    }

    /// The shared index's entries for `paths`.
    pub fn entries(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        self.entries_by(self.as_user(&["ls-files", "-sz"]), paths)
    }

    fn entries_by(&self, mut list: Command, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        let listed = run(&mut list, b"")?.stdout;
        let mut entries: std::collections::HashMap<Vec<u8>, Entry> =
            paths.iter().filter_map(|path| Some((self.name(path)?, None))).collect();
        for record in records(&listed) {
            let (entry, name) =
                record.split_at(record.iter().position(|&byte| byte == b'\t').unwrap_or(0));
            if let Some(wanted) = entries.get_mut(&name[1..]) {
                *wanted = text(entry).strip_suffix(" 0").map(Into::into);
            }
        }
        Ok(paths.iter().map(|path| entries.get(&self.name(path)?)?.clone()).collect())
    }

    /// Changes these entries of the shared index, and no others.
    pub fn set_entries<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a PathBuf, &'a Entry)>,
    ) -> Result<()> {
        let (input, start) = (self.index_info(entries)?, Instant::now());
        loop {
            match run(&mut self.as_user(&["update-index", "-z", "--index-info"]), &input) {
                Err(Error::Failed(why))
                    if why.contains("index.lock") && start.elapsed() < INDEX_PATIENCE =>
                {
                    std::thread::sleep(Duration::from_millis(20))
                }
                other => return other.map(drop),
            }
        }
    }

    fn index_info<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a PathBuf, &'a Entry)>,
    ) -> Result<Vec<u8>> {
        // Mode 0 takes a file out, with any id of the repository's length.
        let out =
            format!("0 {}", text(&self.git().args(["hash-object", "--stdin"]).bytes()?).trim());
        let line = |(path, entry): (&PathBuf, &Entry)| {
            Some(
                [entry.as_ref().unwrap_or(&out).as_bytes(), b"\t", &self.name(path)?, b"\0"]
                    .concat(),
            )
        };
        Ok(entries.into_iter().filter_map(line).flatten().collect())
    }

    /// Puts HEAD's version of `paths` on disk, mode and all. The index is left alone.
    pub fn check_out(&self, paths: &[PathBuf]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let draft = self.draft()?;
        run(&mut draft.git(&["checkout-index", "-f", "-z", "--stdin"]), &self.names(paths.iter()))
            .map(drop)
    }

    fn names<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>) -> Vec<u8> {
        paths
            .filter_map(|path| self.name(path))
            .flat_map(|name| name.into_iter().chain([0]))
            .collect()
    }

    /// Makes a worktree at HEAD, on a new branch.
    pub fn add_worktree(&self, path: &Path, branch: &str) -> Result<()> {
        run(
            self.as_user(&["worktree", "add", "-q", "-b", branch])
                .args([path.as_os_str(), OsStr::new("HEAD")]),
            b"",
        )
        .map(drop)
    }
}

impl Draft<'_> {
    fn index(&self) -> PathBuf {
        self.dir.path().join("index")
    }

    fn git(&self, args: &[&str]) -> Command {
        let mut command = self.checkout.as_user(args);
        command.env("GIT_INDEX_FILE", self.index());
        command
    }

    /// Its entries for `paths`.
    pub fn entries(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        self.checkout.entries_by(self.git(&["ls-files", "-sz"]), paths)
    }

    /// Stages `files` through the repository's filters, and returns their entries. A file that is
    /// given as bytes keeps the mode that it has here.
    pub fn stage(&self, files: &[(PathBuf, Source)]) -> Result<Vec<Entry>> {
        let paths: Vec<PathBuf> = files.iter().map(|(path, _)| path.clone()).collect();
        let (earlier, tree) = (self.entries(&paths)?, tempfile::tempdir_in(self.dir.path())?);
        for ((path, source), earlier) in files.iter().zip(&earlier) {
            let (Source::Bytes(bytes), Ok(name)) = (source, path.strip_prefix(&self.checkout.root))
            else {
                continue;
            };
            let copy = tree.path().join(name);
            fs::create_dir_all(copy.with_file_name(""))?;
            fs::write(&copy, bytes)?;
            set_mode(&copy, earlier, path)?;
        }
        for on_disk in [false, true] {
            let chosen =
                files.iter().filter(|(_, source)| matches!(source, Source::Disk) == on_disk);
            let names = self.checkout.names(chosen.map(|(path, _)| path));
            // Git takes the attributes from the index where the tree has no file for them.
            let tree = if on_disk { &self.checkout.root } else { tree.path() };
            let mut update = git::as_user(tree);
            update.args([
                "-c",
                "core.fsmonitor=",
                "update-index",
                "--add",
                "--remove",
                "--replace",
                "-z",
                "--stdin",
            ]);
            update
                .env("GIT_INDEX_FILE", self.index())
                .env("GIT_DIR", self.checkout.git_dir())
                .env("GIT_WORK_TREE", tree);
            if !names.is_empty() {
                run(&mut update, &names)?;
            }
        }
        self.entries(&paths)
    }

    /// Runs `git commit` on it.
    pub fn commit(&self, message: &str) -> Result<Attempt> {
        let file = self.dir.path().join("message");
        fs::write(&file, message)?;
        let output = match run(self.git(&["commit", "-F"]).arg(&file), b"") {
            Err(_) if self.checkout.resolve("HEAD")? != self.base => return Ok(Attempt::Overtaken),
            other => other?,
        };
        let printed = text(&[output.stderr, output.stdout].concat());
        let short = printed
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix('[')?.split_once("] ")?.0.rsplit(' ').next());
        let made = self
            .checkout
            .resolve(short.unwrap_or("HEAD"))?
            .ok_or(Error::Failed("the new commit is gone".into()))?;
        // On top of a commit that came in just before, this one would undo it.
        if self.checkout.resolve(&format!("{made}^"))? != self.base {
            self.take_back(&made)?;
            return Ok(Attempt::Overtaken);
        }
        Ok(Attempt::Made(made, printed))
    }

    /// Takes `commit` off the branch, unless another is on top of it.
    pub fn take_back(&self, commit: &str) -> Result<()> {
        let mut undo = match self.checkout.resolve(&format!("{commit}^"))? {
            Some(parent) => self.checkout.as_user(&["update-ref", "HEAD", &parent, commit]),
            None => self.checkout.as_user(&["update-ref", "-d", "HEAD", commit]),
        };
        run(&mut undo, b"").map(drop)
    }

    /// The files that `commit` changes.
    pub fn files_of(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let list = self
            .checkout
            .git()
            .args(["diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", commit])
            .bytes()?;
        Ok(records(&list).map(|name| self.checkout.path(name)).collect())
    }
}

/// The mode of the `earlier` entry, or else of the file on disk.
fn set_mode(copy: &Path, earlier: &Entry, on_disk: &Path) -> std::io::Result<()> {
    match earlier {
        #[cfg(unix)]
        Some(entry) if entry.starts_with("100755") => {
            fs::set_permissions(copy, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        }
        None if on_disk.exists() => fs::set_permissions(copy, on_disk.metadata()?.permissions()),
        _ => Ok(()),
    }
}

/// The input comes from a file, so that no pipe can fill.
fn run(command: &mut Command, input: &[u8]) -> Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let output = command.stdin(file).output().map_err(git::not_started)?;
    match output.status.success() {
        true => Ok(output),
        false => Err(Error::Failed(text(&[output.stdout, output.stderr].concat()).trim().into())),
    }
}
