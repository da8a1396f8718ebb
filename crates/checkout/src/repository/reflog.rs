//! The entries of HEAD's reflog and of the stash, however the repository keeps them.
//!
//! An ordinary repository keeps a reflog as a text file, which is read with no process, because a
//! mark is taken before every script. With reftable there is no such file, and git is asked.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use super::checkout::{Checkout, Oid};
use super::error::{Error, Result};
use super::text::{records, text};

/// The end of a reflog file that is read to find its last entry.
const TAIL_BYTES: u64 = 4096;

/// The length of a SHA-1 in hexadecimal.
const SHORTEST_ID: usize = 40;

/// One move of a ref.
pub(super) struct Move {
    pub old: Oid,
    pub new: Oid,
    /// Such as `commit (amend): Fix it`.
    pub message: String,
    /// The size of the reflog up to and with this entry: bytes in a file, entries in a reftable.
    pub end: u64,
}

impl Checkout {
    /// The repository's stash entries, newest first.
    pub fn stashes(&self) -> Result<Vec<Oid>> {
        Ok(self.stash_moves()?.into_iter().rev().map(|entry| entry.new).collect())
    }

    /// The same with their messages, oldest first.
    pub(super) fn stash_moves(&self) -> Result<Vec<Move>> {
        if self.uses_reftable() {
            return self.ask_for_moves("refs/stash");
        }
        read_moves(&self.common_dir().join("logs/refs/stash"), u64::MAX)
    }

    /// All moves of HEAD that git remembers, oldest first.
    pub(super) fn head_moves(&self) -> Result<Vec<Move>> {
        if self.uses_reftable() {
            return self.ask_for_moves("HEAD");
        }
        read_moves(&self.git_dir().join("logs/HEAD"), u64::MAX)
    }

    pub(super) fn last_head_move(&self) -> Result<Option<Move>> {
        if !self.uses_reftable() {
            let mut tail = read_moves(&self.git_dir().join("logs/HEAD"), TAIL_BYTES)?;
            // The tail holds no whole entry if the last one has a very long message.
            if let Some(last) = tail.pop() {
                return Ok(Some(last));
            }
        }
        Ok(self.head_moves()?.pop())
    }

    fn ask_for_moves(&self, reference: &str) -> Result<Vec<Move>> {
        if self.resolve(reference)?.is_none() {
            return Ok(Vec::new());
        }
        let walk = self.git().args(["log", "--walk-reflogs", "--no-show-signature", "-z"]);
        let output = walk.args(["--format=%H %gs", reference, "--"]).output()?;
        let newest_first: Vec<String> = records(&output).map(text).collect();

        let mut moves: Vec<Move> = Vec::new();
        for record in newest_first.iter().rev() {
            let Some((new, message)) = record.split_once(' ') else {
                return Err(Error::unexpected_output("log"));
            };
            // Git does not print where a move started, but that is where the one before it ended.
            let old = match moves.last() {
                Some(previous) => previous.new.clone(),
                None => "0".repeat(new.len()),
            };
            let end = moves.len() as u64 + 1;
            moves.push(Move { old, new: new.to_owned(), message: message.to_owned(), end });
        }
        Ok(moves)
    }
}

/// The whole entries within the last `tail_bytes` of a reflog file. A missing file has none.
fn read_moves(path: &Path, tail_bytes: u64) -> Result<Vec<Move>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    let start = file.metadata()?.len().saturating_sub(tail_bytes);
    file.seek(SeekFrom::Start(start))?;
    let mut content = Vec::new();
    file.read_to_end(&mut content)?;

    let mut moves = Vec::new();
    let mut end = start;
    for line in content.split_inclusive(|&byte| byte == b'\n') {
        let may_lack_its_start = start > 0 && end == start;
        let is_being_written = !line.ends_with(b"\n");
        end += line.len() as u64;
        if !may_lack_its_start && !is_being_written {
            moves.extend(parse_move(text(line).trim_end(), end));
        }
    }
    Ok(moves)
}

/// Reads `<old> <new> <who and when>\t<message>`. Git skips a damaged line too.
fn parse_move(line: &str, end: u64) -> Option<Move> {
    let (header, message) = line.split_once('\t').unwrap_or((line, ""));
    let mut fields = header.split(' ');
    let (old, new) = (fields.next()?, fields.next()?);
    if old.len() < SHORTEST_ID || new.len() < SHORTEST_ID {
        return None;
    }
    Some(Move { old: old.to_owned(), new: new.to_owned(), message: message.to_owned(), end })
}
