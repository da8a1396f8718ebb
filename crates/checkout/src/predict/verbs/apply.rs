//! `git apply` edits files as `patch` does, so it counts as a write to each of them.
//!
//! With `--cached` it changes only the index. That is how a chat stages its own part of a shared
//! file, so a patch that can be read reaches a file only if it holds all of that file's changes.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use pathnorm::{checkout_of, real};
use shell::Write;

use super::verb::{Reaches, Verb};
use crate::predict::answers::Plan;
use crate::predict::model::ChangedFile;
use crate::predict::simulation::Simulation;
use crate::predict::syntax::Invocation;
use crate::repository::{Result, text};

pub const APPLY: Verb = Verb {
    name: "apply",
    options: &[
        "--stat",
        "--numstat",
        "--summary",
        "--check",
        "--apply",
        "--cached",
        "-R --reverse",
        "-p <value>",
        "-C <value>",
        "--directory <value>",
        "--exclude <value>",
        "--include <value>",
        "--whitespace <value>",
        "--build-fake-ancestor <value>",
    ],
    plan,
    reaches: Reaches::ItsCheckout(simulate),
};

fn plan(args: &Invocation) -> Plan {
    let only_reports = args.has_any(&["--stat", "--numstat", "--summary", "--check"]);
    if only_reports && !args.has("--apply") { Plan::READ_ONLY } else { Plan::FILES }
}

fn simulate(git: &mut Simulation) -> Result<()> {
    if !git.args.has("--cached") {
        return Ok(());
    }
    let unstages = git.args.has("--reverse");
    let patches = read_patches(git.args);
    let in_patch: HashSet<&str> = patches.iter().flat_map(|patch| changed_lines(patch)).collect();
    // A patch file that the same line writes is most often cut down to the chat's own part.
    let is_unknown =
        patches.is_empty() && git.args.known_operands().iter().all(|name| *name == "-");
    let mut reached = Vec::new();
    for file in git.tracked_files()? {
        if is_unknown || is_all_in_patch(git, &file, unstages, &in_patch)? {
            reached.push(file);
        }
    }
    if unstages {
        git.unstage(&reached);
    } else {
        git.stage(&reached);
    }
    Ok(())
}

/// Whether the file has staged changes, or else unstaged ones, and the patch holds them all.
fn is_all_in_patch(
    git: &Simulation,
    file: &ChangedFile,
    staged: bool,
    in_patch: &HashSet<&str>,
) -> Result<bool> {
    let diff: &[&str] =
        if staged { &["diff-index", "-p", "--cached", "HEAD"] } else { &["diff-files", "-p"] };
    let pathspec = format!(":(literal){}", file.path().display());
    let changes = text(&git.ask_about(diff, &[pathspec])?.unwrap_or_default());
    let lines: HashSet<&str> = changed_lines(&changes).collect();
    Ok(!lines.is_empty() && lines.is_subset(in_patch))
}

/// The lines that `patch` adds or removes, with those that name its files.
fn changed_lines(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter(|line| line.starts_with(['+', '-']))
}

pub fn writes(args: &Invocation) -> Vec<Write> {
    if args.has("--cached") {
        return Vec::new();
    }
    let stripped_folders = args.known_value("-p").and_then(|count| count.parse().ok()).unwrap_or(1);
    let prefix = args.known_value("--directory").unwrap_or_default();
    let mut writes = Vec::new();
    for patch in read_patches(args) {
        let folder = folder_of_names(&patch, args).join(prefix);
        writes.extend(shell::patch_writes(&patch, &folder, Some(stripped_folders)));
    }
    writes
}

fn read_patches(args: &Invocation) -> Vec<String> {
    let mut patches = Vec::new();
    for name in args.known_operands() {
        let file = args.path(name);
        // Reading a pipe or a device could wait for ever.
        if file.is_file()
            && let Ok(patch) = fs::read(file)
        {
            patches.push(text(&patch));
        }
    }
    patches.extend(args.stdin.clone());
    patches
}

/// Git's own patches name files from the checkout's top, and others from the current folder.
fn folder_of_names(patch: &str, args: &Invocation) -> PathBuf {
    if patch.contains("diff --git ")
        && let Some(root) = checkout_of(&real(&args.cwd))
    {
        return root;
    }
    args.cwd.clone()
}
