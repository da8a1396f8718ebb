//! Commits a draft, and takes the commit back if another came first.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::draft::Draft;
use super::run::run;
use crate::repository::checkout::Oid;
use crate::repository::error::{Error, Result};
use crate::repository::text::{records, text};

/// Git shortens no id to fewer digits than this.
const SHORTEST_ID: usize = 4;

/// How an attempt to commit ended.
#[derive(Debug)]
pub enum Attempt {
    /// This commit was made. Git and the hooks printed the text.
    Made(Oid, String),
    /// Another commit came first, and nothing was changed.
    Overtaken,
}

/// What `git commit` is told.
#[derive(Debug, Clone, Copy, Default)]
pub struct CommitOptions<'a> {
    /// `None` keeps the message of the commit that is amended.
    pub message: Option<&'a [u8]>,
    /// The new commit takes the place of the one that the draft started as.
    pub amend: bool,
    /// The `pre-commit` and `commit-msg` hooks do not run.
    pub no_verify: bool,
    /// The message gets a `Signed-off-by` line.
    pub signoff: bool,
    /// The commit is made in the place of this one, which was taken back. It gets that one's message.
    /// No hook runs, because all have had their turn.
    pub in_place_of: Option<&'a str>,
}

impl Draft<'_> {
    /// Runs `git commit` on it.
    pub fn commit(&self, options: CommitOptions) -> Result<Attempt> {
        let outcome = run(&mut self.commit_command(options)?);

        let checkout = self.checkout.patient();
        let output = match outcome {
            Ok(output) => output,
            Err(_) if checkout.head()? != self.base => return Ok(Attempt::Overtaken),
            Err(error) => return Err(error),
        };
        // HEAD may have moved on already, so the commit is the one that git names. The hooks print
        // to standard error, and may name commits of their own.
        let summary = text(&output.stdout);
        let announced = announced_commits(&summary).first().copied().unwrap_or("HEAD");
        let Some(made) = checkout.resolve_commit(announced)? else {
            return Err(Error::Failed("the new commit is gone".to_owned()));
        };
        // On top of a commit that came in just before, or in its place, this one would undo it.
        if Some(&made) != self.base.as_ref() && self.head_before(&made)? != self.base {
            self.take_back(&made)?;
            return Ok(Attempt::Overtaken);
        }
        Ok(Attempt::Made(made, text(&output.stderr) + &summary))
    }

    fn commit_command(&self, options: CommitOptions) -> Result<Command> {
        let mut command = self.git(&[]);
        if options.in_place_of.is_some() {
            let no_hooks = self.folder.path().join("no-hooks");
            command.arg("-c").arg(format!("core.hooksPath={}", no_hooks.display()));
        }
        if options.amend {
            // Only the reflog can tell afterwards which commit was amended.
            command.args(["-c", "core.logAllRefUpdates=true", "commit", "--amend", "--no-edit"]);
        } else {
            command.arg("commit");
        }
        if let Some(taken_back) = options.in_place_of {
            command.args(["--reuse-message", taken_back]);
        }
        if let Some(message) = options.message {
            let message_file = self.folder.path().join("message");
            fs::write(&message_file, message)?;
            command.arg("--file").arg(message_file);
        }
        if options.signoff {
            command.arg("--signoff");
        }
        if options.no_verify {
            command.arg("--no-verify");
        }
        Ok(command)
    }

    /// Takes `commit` off the branch, unless another is on top of it.
    pub fn take_back(&self, commit: &str) -> Result<()> {
        let mut undo = match self.head_before(commit)? {
            Some(before) => self.checkout.git_as_user(&["update-ref", "HEAD", &before, commit]),
            None => self.checkout.git_as_user(&["update-ref", "-d", "HEAD", commit]),
        };
        run(&mut undo)?;
        Ok(())
    }

    /// The files in which `commit` differs from the one that the draft started as.
    pub fn files_of(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let diff = self.checkout.patient().git().args(["diff-tree", "-r", "-z"]);
        let output =
            diff.args(["--name-only", &self.base_or_empty_tree()?, commit, "--"]).output()?;
        Ok(records(&output).map(|name| self.checkout.path_of(name)).collect())
    }

    /// Where HEAD was just before `commit` was made.
    fn head_before(&self, commit: &str) -> Result<Option<Oid>> {
        let checkout = self.checkout.patient();
        let mut moves = checkout.head_moves()?.into_iter();
        match moves.rfind(|entry| entry.new == commit && entry.old != commit) {
            Some(entry) if entry.message.starts_with("commit (amend)") => Ok(Some(entry.old)),
            _ => checkout.resolve(&format!("{commit}^")),
        }
    }
}

/// The short ids in the `[branch abc1234] Subject` lines that git prints when it commits.
pub fn announced_commits(output: &str) -> Vec<&str> {
    output.lines().filter_map(announced_commit).collect()
}

fn announced_commit(line: &str) -> Option<&str> {
    let bracketed = line.strip_prefix('[')?;
    // With an empty subject, the blank after the bracket may have been trimmed.
    let inside = match bracketed.split_once("] ") {
        Some((inside, _subject)) => inside,
        None => bracketed.strip_suffix(']')?,
    };
    let (_branch, id) = inside.rsplit_once(' ')?;
    if id.len() >= SHORTEST_ID && id.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Some(id);
    }
    None
}
