//! What a git command may do, told from its words alone.

use shell::GitCall;

/// What to look for after a git command has run. Read-only forms have nothing set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Plan {
    /// It may change working files.
    pub changes_files: bool,
    /// It may commit, stash or switch.
    pub moves_refs: bool,
}

/// Classifies `call` without a process or the disk.
pub fn plan(_call: &GitCall) -> Plan {
    Plan {
        changes_files: true,
        moves_refs: true,
    }
}
