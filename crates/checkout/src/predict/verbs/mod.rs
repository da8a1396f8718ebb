//! What each git verb does.
//!
//! To teach the guard a new verb:
//!
//! 1. If it never changes a working file, the index, a branch or the stash, add its name to
//!    [`READ_ONLY_VERBS`], and that is all.
//! 2. Otherwise write a [`Verb`] for it, in a file of its own or beside its relatives. `add.rs` is
//!    a short one to start from.
//! 3. Add that to [`VERBS`].
//! 4. Add a few commands to `tests/differential/commands.txt`, which runs them with real git and
//!    compares what happened with what was predicted.
//!
//! A verb that is in neither list is looked up as an alias.

mod add;
mod apply;
mod autostash;
mod branch;
mod checkout;
mod clean;
mod commit;
mod index_plumbing;
mod merge;
mod mv;
mod pick;
mod pull;
mod rebase;
mod ref_plumbing;
mod reset;
mod restore;
mod resume;
mod rm;
mod set_up;
mod stash;
mod switch;
mod unsimulated;
mod verb;
mod worktree;

use shell::{Files, Write};
pub use verb::Reaches;
use verb::Verb;
pub use worktree::removed_by_force;

use super::answers::Plan;
use super::syntax::{Invocation, OptionTable};

const VERBS: &[Verb] = &[
    add::ADD,
    apply::APPLY,
    branch::BRANCH,
    checkout::CHECKOUT,
    clean::CLEAN,
    commit::COMMIT,
    index_plumbing::CHECKOUT_INDEX,
    index_plumbing::READ_TREE,
    index_plumbing::UPDATE_INDEX,
    merge::MERGE,
    mv::MV,
    pick::AM,
    pick::CHERRY_PICK,
    pick::REVERT,
    pull::PULL,
    rebase::REBASE,
    ref_plumbing::REFLOG,
    ref_plumbing::SYMBOLIC_REF,
    ref_plumbing::UPDATE_REF,
    reset::RESET,
    restore::RESTORE,
    rm::RM,
    set_up::CONFIG,
    set_up::INIT,
    stash::STASH,
    switch::BISECT,
    switch::SWITCH,
    unsimulated::CLONE,
    unsimulated::FORMAT_PATCH,
    unsimulated::SPARSE_CHECKOUT,
    unsimulated::SUBMODULE,
    worktree::WORKTREE,
];

/// The verbs that change nothing that can be watched. Git lets no alias take their names.
#[rustfmt::skip]
const READ_ONLY_VERBS: &[&str] = &[
    "annotate", "archive", "blame", "bundle", "cat-file", "check-attr", "check-ignore",
    "check-ref-format", "cherry", "commit-tree", "count-objects", "describe", "diff", "diff-files",
    "diff-index", "diff-tree", "fetch", "for-each-ref", "fsck", "gc", "grep", "hash-object", "help",
    "log", "ls-files", "ls-remote", "ls-tree", "maintenance", "merge-base", "merge-tree", "mktree",
    "name-rev", "notes", "patch-id", "prune", "push", "range-diff", "remote", "repack",
    "rev-list", "rev-parse", "shortlog", "show", "show-branch", "show-ref", "status", "tag", "var",
    "verify-commit", "verify-tag", "version", "whatchanged", "write-tree",
];

pub fn find(name: &str) -> Option<&'static Verb> {
    VERBS.iter().find(|verb| verb.name == name)
}

pub fn options_of(name: &str) -> OptionTable {
    match find(name) {
        Some(verb) => verb.options,
        None => &[],
    }
}

pub fn plan_of(args: &Invocation) -> Plan {
    match find(&args.verb) {
        // These two mean the same for every verb whose table has them.
        Some(_) if args.has_any(&["--dry-run", "--show-current-patch"]) => Plan::READ_ONLY,
        Some(verb) => (verb.plan)(args),
        None if READ_ONLY_VERBS.contains(&args.verb.as_str()) => Plan::READ_ONLY,
        None => Plan::ANYTHING,
    }
}

/// The files that a command edits as any other program might. Few verbs do.
pub fn writes_of(args: &Invocation, files: &dyn Files) -> Vec<Write> {
    match args.verb.as_str() {
        "apply" => apply::writes(args),
        "mv" => mv::writes(args, files),
        "rm" => rm::writes(args, files),
        _ => Vec::new(),
    }
}
