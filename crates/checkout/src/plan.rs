//! What a git command may do, told from its words alone.

use shell::GitCall;

use crate::args::{Invocation, known, listed, parse};

/// Commands that change no working file, branch or stash entry. An alias cannot take their names.
const BYSTANDERS: &str = "status diff log show rev-parse ls-files grep blame fetch push remote \
    config tag annotate archive bundle cat-file check-attr check-ignore check-ref-format cherry \
    commit-tree count-objects describe diff-files diff-index diff-tree for-each-ref fsck gc \
    hash-object help init ls-remote ls-tree maintenance merge-base merge-tree mktree name-rev \
    notes patch-id prune range-diff reflog repack rev-list shortlog show-branch show-ref var \
    verify-commit verify-tag version whatchanged write-tree";

/// What to look for after a git command has run. Read-only forms have nothing set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Plan {
    /// It may change working files.
    pub changes_files: bool,
    /// It may commit, stash or switch.
    pub moves_refs: bool,
}

/// Classifies `call` without a process or the disk. An alias may do anything.
pub fn plan(call: &GitCall) -> Plan {
    let (changes_files, moves_refs) = match parse(call) {
        None if call.args.iter().any(|word| known(word).is_none()) => (true, true),
        None => (false, false),
        Some(it) if it.is_read_only() => (false, false),
        Some(it) => match it.verb.as_str() {
            "add" | "update-index" => (false, false),
            "apply" | "checkout-index" | "clean" | "mv" | "read-tree" | "restore" | "rm" => (true, false),
            "branch" | "symbolic-ref" | "update-ref" => (false, true),
            // A commit is here because its hooks often format files.
            _ => (true, true),
        },
    };
    Plan { changes_files, moves_refs }
}

impl Invocation {
    pub(crate) fn is_read_only(&self) -> bool {
        let subcommand = |names| self.subcommand().is_some_and(|name| listed(names, name));
        match self.verb.as_str() {
            "apply" => self.has("stat numstat summary check") && !self.has("apply"),
            "branch" => !self.has("delete D move M C force"),
            "commit" => self.has("dry-run short porcelain long null"),
            "stash" => subcommand("list show create"),
            "submodule" => self.operands.is_empty() || subcommand("status summary"),
            "symbolic-ref" => self.operands.len() < 2,
            "worktree" => !subcommand("remove move"),
            verb => self.has("dry-run show-current-patch") || listed(BYSTANDERS, verb),
        }
    }
}
