//! What one git command's words tell, without running git.

use std::path::PathBuf;

use pathnorm::Style;
use shell::{Files, GitCall, Write};

use super::answers::Plan;
use super::syntax::Invocation;
use super::verbs;
use crate::repository::Result;

/// Takes `call` apart. There is nothing to tell if git would only print help or a usage error,
/// or if the verb cannot be known.
pub fn parse(call: &GitCall) -> Option<Invocation> {
    Invocation::parse(call, Style::NATIVE, verbs::options_of)
}

/// Classifies `call` without a process or the disk. An alias may do anything.
pub fn plan(call: &GitCall) -> Plan {
    match parse(call) {
        Some(args) => verbs::plan_of(&args),
        // A word that cannot be known may be the verb.
        None if call.args.iter().any(|word| word.known().is_none()) => Plan::ANYTHING,
        None => Plan::READ_ONLY,
    }
}

/// The working files that `git apply`, `git mv` or `git rm` would change. Reads patch files.
pub fn writes(call: &GitCall, files: &dyn Files) -> Vec<Write> {
    match parse(call) {
        Some(args) if verbs::plan_of(&args).changes_files && !args.has_unknown_folder => {
            verbs::writes_of(&args, files)
        }
        _ => Vec::new(),
    }
}

/// The worktrees that `git worktree remove --force` may delete. If its operand cannot be known, that
/// is all of them.
pub fn removed_worktrees(args: &Invocation) -> Result<Vec<PathBuf>> {
    if args.verb == "worktree" { verbs::removed_by_force(args) } else { Ok(Vec::new()) }
}
