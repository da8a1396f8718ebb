//! Finds the terminals that may be showing a chat which runs in Codex's daemon.
//!
//! When such a chat's terminal is closed, no hook runs, and the daemon keeps the chat for another
//! minute. Nothing says which terminal is whose. But each Codex process keeps a file of its own
//! locked, and the terminal in which a prompt was typed is among those that run just then. So once
//! all of those locks are gone, nobody is left to give the chat another turn.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hook_io::codex;
use ledger::Process;

/// The locks of the terminals that are open now. Empty unless `host` is the daemon, and one of them
/// must be the chat's.
pub fn locks(host: &Process, config_folder: &Path, transcript: &Path) -> Vec<PathBuf> {
    if !codex::is_daemon(&host.arguments())
        || !super::transcript::was_started_in_terminal(transcript)
    {
        return Vec::new();
    }
    let holders = holders_by_inode();
    let mut locks = codex::process_locks(config_folder);
    locks.retain(|lock| {
        let holder = lock.metadata().ok().and_then(|file| holders.get(&file.ino()));
        holder.is_some_and(|pid| !codex::is_server(&Process::find(Some(*pid)).arguments()))
    });
    locks.sort();
    locks
}

/// The pid that holds each locked file. proc_locks(5) describes the list.
fn holders_by_inode() -> BTreeMap<u64, u32> {
    let read_line = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, "FLOCK", _, "WRITE", pid, device_and_inode, ..] = fields[..] else { return None };
        Some((device_and_inode.rsplit(':').next()?.parse().ok()?, pid.parse().ok()?))
    };
    fs::read_to_string("/proc/locks").unwrap_or_default().lines().filter_map(read_line).collect()
}
