//! `git worktree remove` and `git worktree move` take a checkout away from whoever works in it.

use std::path::{Path, PathBuf};

use pathnorm::{checkout_of, real};
use shell::Word;

use super::verb::{Reaches, Verb};
use crate::predict::answers::{Plan, What};
use crate::predict::simulation::Simulation;
use crate::predict::syntax::Invocation;
use crate::repository::{Checkout, LinkedWorktree, Result};

pub const WORKTREE: Verb = Verb {
    name: "worktree",
    options: &["-f --force", "-b <value>", "-B <value>", "--reason <value>"],
    plan,
    reaches: Reaches::OtherCheckoutsToo(simulate),
};

fn plan(args: &Invocation) -> Plan {
    match args.subcommand() {
        Some("remove") => Plan { may_discard: true, ..Plan::FILES_AND_REFS },
        Some("move") => Plan::FILES_AND_REFS,
        _ => Plan::READ_ONLY,
    }
}

fn simulate(git: &mut Simulation) -> Result<()> {
    let Some(Word::Known(name)) = git.args.operands().get(1) else {
        return Ok(());
    };
    if let Some(worktree) = find_worktree(&git.checkout, name, &git.path_of(name))?
        && !git_would_protect(git, &worktree)?
    {
        git.report(What::RemoveWorktree(worktree.root));
    }
    Ok(())
}

/// The worktrees that the command may delete with uncommitted work in them.
pub fn removed_by_force(args: &Invocation) -> Result<Vec<PathBuf>> {
    let is_forced = args.subcommand() == Some("remove") && args.has("--force");
    let (true, Some(root)) = (is_forced, checkout_of(&real(&args.cwd))) else {
        return Ok(Vec::new());
    };
    let checkout = Checkout::at(&root);
    let Some(Word::Known(name)) = args.operands().get(1) else {
        return checkout.linked_roots();
    };
    let worktree = find_worktree(&checkout, name, &args.path(name))?;
    Ok(worktree.into_iter().map(|worktree| worktree.root).collect())
}

/// Git takes the last parts of a worktree's path if they fit only one, and otherwise a whole path.
fn find_worktree(checkout: &Checkout, name: &str, path: &Path) -> Result<Option<LinkedWorktree>> {
    let mut worktrees = checkout.linked_worktrees()?;
    let ends_with_name = |worktree: &LinkedWorktree| worktree.root.ends_with(name);
    if worktrees.iter().filter(|worktree| ends_with_name(worktree)).count() == 1 {
        worktrees.retain(ends_with_name);
    } else {
        let root = real(path);
        worktrees.retain(|worktree| worktree.root == root);
    }
    Ok(worktrees.pop())
}

/// Git spares a worktree with changes unless it is forced, and a locked one unless forced twice.
fn git_would_protect(git: &Simulation, worktree: &LinkedWorktree) -> Result<bool> {
    // An earlier step may unlock it or clean it.
    if !git.line.is_at_start {
        return Ok(false);
    }
    let force = git.args.count("--force");
    if force < 2 && worktree.git_dir.join("locked").exists() {
        return Ok(true);
    }
    if force > 0 || git.args.subcommand() != Some("remove") {
        return Ok(false);
    }
    let checkout = Checkout::at(&worktree.root).until(git.checkout.deadline());
    Ok(!checkout.survey_of(git.line.watch.files)?.dirty.is_empty())
}
