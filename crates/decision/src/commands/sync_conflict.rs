//! What `sync` says when it cannot go on: what is in the way, and the steps that clear it.

use std::collections::BTreeMap;

use crate::spelling::PROGRAM;
use crate::text::{Who, git_with_paths, list, one_after_another, word};

/// Commits of the two sides that change the same lines.
#[derive(Debug)]
pub struct CommitConflict {
    /// The files.
    pub files: Vec<String>,
    /// The commit that could not be replayed, by its short id. `None` if a merge failed.
    pub commit: Option<String>,
    /// The chat that made that commit, if one is known.
    pub owner: Option<Who>,
    /// What the branch is synced with, quoted for the shell.
    pub other: String,
    /// A free name for a branch, which needs no quotes.
    pub spare_branch: String,
    /// A free place for a worktree, quoted for the shell.
    pub spare_folder: String,
    /// That shell is PowerShell, and not bash or zsh.
    pub is_for_powershell: bool,
}

impl CommitConflict {
    /// The conflict is resolved in a worktree, so that no peer meets its markers. A merge made there
    /// holds the whole branch, so `sync` can then move on to it without replaying anything.
    ///
    /// The commit has no `-a`, so that git stops it while a file is not marked as resolved.
    pub fn text(&self) -> String {
        let CommitConflict { other, spare_branch: branch, spare_folder: folder, .. } = self;
        let files = list(&self.files);
        let what = match (&self.commit, &self.owner) {
            (Some(commit), Some(owner)) => format!(": commit {commit}, made by {owner}"),
            (Some(commit), None) => format!(": commit {commit}"),
            (None, _) => String::new(),
        };
        let to_begin = [
            format!("git worktree add -q -b {branch} {folder}"),
            format!("git -C {folder} merge --no-ff --no-commit {other}"),
        ];
        let to_finish = [
            format!("git -C {folder} commit -q --no-edit"),
            format!("{PROGRAM} sync {branch}"),
            format!("git worktree remove {folder}"),
            format!("git branch -qD {branch}"),
        ];
        format!(
            "nothing was changed, because this branch and {other} conflict in {files}{what}.\n\
             Merge them in a worktree, where no other chat is disturbed:\n  {}\n\
             Resolve the conflicts in the files there, stage each with `git -C {folder} add <file>`, \
             and then:\n  {}",
            one_after_another(&to_begin, self.is_for_powershell),
            one_after_another(&to_finish, self.is_for_powershell),
        )
    }
}

/// Whose uncommitted work is in the way. The steps must be taken in this order, since git would
/// commit a chat's lines along with the person's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum InTheWay {
    /// A chat's changes. The text is its id, quoted for the shell.
    Chat(Who, String),
    /// Changes of no known chat, in a file that git tracks.
    Person,
    /// A file that git does not track, and in which no chat is known to have work.
    Untracked,
}

/// What is added to the name of a file that has to be moved aside.
pub const ASIDE_SUFFIX: &str = ".before-sync";

/// A file that is in the way.
#[derive(Debug)]
pub struct BlockingFile {
    /// For reading.
    pub shown: String,
    /// Quoted for the shell.
    pub argument: String,
    /// The same with [`ASIDE_SUFFIX`] at the end of its name.
    pub aside: String,
}

/// `command` is the `sync` that was run.
pub fn explain_work_in_the_way(
    work: &BTreeMap<InTheWay, Vec<BlockingFile>>,
    command: &str,
    is_for_powershell: bool,
) -> String {
    const MESSAGE: &str = "-m 'Work in progress'";
    let mut text =
        "nothing was changed, because uncommitted work is in the way of the new commits."
            .to_owned();
    for (owner, files) in work {
        let shown: Vec<String> = files.iter().map(|file| file.shown.clone()).collect();
        let arguments: Vec<&str> = files.iter().map(|file| file.argument.as_str()).collect();
        let (names, paths) = (list(&shown), arguments.join(" "));
        match owner {
            InTheWay::Chat(Who::Me, _) => {
                text += &format!(
                    "\nThis chat has changes in {names}. Commit them:\n  \
                     {PROGRAM} commit {MESSAGE} -- {paths}"
                );
            }
            InTheWay::Chat(who, id) => {
                text += &format!(
                    "\n{} has changes in {names}. Let it commit them or, if the person agrees, do \
                     that for it:\n  {PROGRAM} --chat {id} commit {MESSAGE} -- {paths}",
                    who.subject()
                );
            }
            InTheWay::Person => {
                text += &format!(
                    "\nThe changes in {names} are of no known chat. If the person agrees, commit \
                     them:\n  {}",
                    git_with_paths(&format!("commit {MESSAGE}"), &paths)
                );
            }
            InTheWay::Untracked => {
                // Neither of these replaces a file.
                let program = if is_for_powershell { "Move-Item -LiteralPath" } else { "mv -n" };
                for BlockingFile { shown, argument, aside } in files {
                    text += &format!(
                        "\n{} is or holds an untracked file, and the new commits need its place. Move it \
                         aside, and do not commit the copy:\n  {program} {argument} {aside}",
                        word(shown)
                    );
                }
            }
        }
    }
    format!(
        "{text}\nThen run this again. If the commits conflict, it says how to resolve that:\n  \
         {command}"
    )
}
