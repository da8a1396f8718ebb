//! The file of records.
//!
//! Writers append to it. Each process remembers how far it has read, and reads on from there, so a
//! call costs the same however long the log is. Now and then the log is written anew with only what
//! still matters. Its first line then changes, which tells every reader to start over.
//!
//! A reader that starts, or starts over, skips as much of the log as the index covers.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use terms::{HOUR, Time};

use crate::error::{Error, FORMAT, Result};
use crate::index::{self, Position};
use crate::record::Record;
use crate::state::State;
use crate::{disk, expiry, layout};

const FILE_NAME: &str = "log.jsonl";

/// How far the log may outgrow twice its compacted size.
const SLACK_BYTES: u64 = 256 * 1024;

/// How far the log may run ahead of the index. A new process reads this much in under a millisecond.
const MOST_UNINDEXED_BYTES: u64 = 64 * 1024;

/// The log may also run ahead by this fraction of the index. Writing the index then costs the same
/// for each record, however large the ledger is.
const INDEX_BYTES_PER_UNINDEXED_BYTE: u64 = 128;

/// How much of the log's end a [`Position`] is recognised by.
const DIGESTED_BYTES: u64 = 256;

/// Enough of the file's start to hold the header.
const MAX_HEADER_BYTES: u64 = 128;

/// The first line.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    format: u32,
    /// A random number, so that no two headers are alike.
    generation: u64,
    /// When the log was last compacted.
    at: Time,
    /// Its size then.
    bytes: u64,
}

#[derive(Default)]
pub(crate) struct Log {
    path: PathBuf,
    /// The first line, as it was when `state` was built.
    first_line: Vec<u8>,
    header: Header,
    /// How much of the file `state` holds. This is always at the end of a line.
    bytes_read: u64,
    /// The file goes on past `bytes_read` without ending its line.
    has_torn_end: bool,
    has_damaged_line: bool,
    /// The size of the log past which the index is too far behind, as far as this process knows.
    index_is_due_at: u64,
    /// It reads every record itself.
    ignores_index: bool,
    state: State,
}

impl Log {
    pub fn in_folder(folder: &Path) -> Log {
        Log { path: folder.join(FILE_NAME), ..Log::default() }
    }

    pub fn without_index(self) -> Log {
        Log { ignores_index: true, ..self }
    }

    /// Shows `look` the sum of the records that have been read.
    pub fn look<T>(&mut self, look: impl FnOnce(&State) -> T) -> Result<T> {
        let seen = look(&self.state);
        if self.state.is_damaged() {
            self.forget_all();
            return Err(Error::DamagedIndex);
        }
        Ok(seen)
    }

    pub fn is_unread(&self) -> bool {
        self.bytes_read == 0
    }

    /// Reads what other processes have added since the last time.
    pub fn catch_up(&mut self) -> Result<()> {
        let Some(mut file) = disk::if_found(&self.path, File::open(&self.path))? else {
            return self.start_over(Vec::new());
        };
        let first_line = read_first_line(&file).map_err(Error::at(&self.path))?;
        let length = file.seek(SeekFrom::End(0)).map_err(Error::at(&self.path))?;
        if first_line != self.first_line || length < self.bytes_read {
            self.start_over(first_line)?;
            self.skip_what_is_indexed(&file);
        }
        self.has_torn_end = false;
        if length > self.bytes_read {
            self.read_on(&file).map_err(Error::at(&self.path))?;
        }
        Ok(())
    }

    fn start_over(&mut self, first_line: Vec<u8>) -> Result<()> {
        let header: Header = serde_json::from_slice(&first_line).unwrap_or_default();
        let root = self.path.parent().and_then(Path::parent);
        let newest_format = root.map_or(0, layout::newest_format_in).max(header.format);
        if newest_format > FORMAT {
            return Err(Error::Newer(newest_format));
        }
        self.forget_all();
        // Anything else in the first line is read like the other lines, and counts as damage.
        if header.format == FORMAT && first_line.ends_with(b"\n") {
            self.header = header;
            self.bytes_read = first_line.len() as u64;
        }
        self.first_line = first_line;
        Ok(())
    }

    fn forget_all(&mut self) {
        let path = std::mem::take(&mut self.path);
        *self = Log { path, ignores_index: self.ignores_index, ..Log::default() };
    }

    fn skip_what_is_indexed(&mut self, log: &File) {
        if self.is_unread() || self.ignores_index {
            return;
        }
        if let Some(index) = index::open(self.folder())
            && self.position_at(log, index.position.bytes).is_ok_and(|it| it == index.position)
        {
            self.state = index.state;
            self.bytes_read = index.position.bytes;
            let allowance = MOST_UNINDEXED_BYTES.max(index.bytes / INDEX_BYTES_PER_UNINDEXED_BYTE);
            self.index_is_due_at = self.bytes_read + allowance;
        }
    }

    fn position_at(&self, mut log: &File, bytes: u64) -> io::Result<Position> {
        let mut end = vec![0; bytes.min(DIGESTED_BYTES) as usize];
        log.seek(SeekFrom::Start(bytes - end.len() as u64))?;
        log.read_exact(&mut end)?;
        Ok(Position {
            generation: self.header.generation,
            bytes,
            digest_of_end: disk::digest(&end),
        })
    }

    fn folder(&self) -> &Path {
        self.path.parent().expect("the log lies in a folder")
    }

    fn read_on(&mut self, mut file: &File) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.bytes_read))?;
        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line)? > 0 {
            if !line.ends_with(b"\n") {
                self.has_torn_end = true;
                break;
            }
            self.bytes_read += line.len() as u64;
            match serde_json::from_slice(&line) {
                Ok(record) => self.state.apply(record),
                Err(_) => self.has_damaged_line = true,
            }
            line.clear();
        }
        Ok(())
    }

    /// The caller must hold the lock, and must have caught up.
    pub fn append(&mut self, records: Vec<Record>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        if self.has_torn_end {
            bytes.push(b'\n');
        } else if self.bytes_read == 0 {
            push_header(&mut bytes, Time(0), 0);
        }
        let holds_only_records = bytes.is_empty();
        for record in &records {
            push_line(&mut bytes, record);
        }
        let mut file = disk::open_or_create(&self.path, File::options().append(true))?;
        file.write_all(&bytes).map_err(Error::at(&self.path))?;

        // In the two rare cases above, the next catch-up reads the records back from the file.
        if holds_only_records {
            self.bytes_read += bytes.len() as u64;
            for record in records {
                self.state.apply(record);
            }
        }
        Ok(())
    }

    pub fn wants_compacting(&self, now: Time) -> bool {
        if self.is_unread() {
            return false;
        }
        let size_limit = self.header.bytes.saturating_mul(2).saturating_add(SLACK_BYTES);
        self.has_damaged_line || self.bytes_read > size_limit || now.distance(self.header.at) > HOUR
    }

    pub fn wants_indexing(&self) -> bool {
        self.bytes_read > self.index_is_due_at.max(MOST_UNINDEXED_BYTES)
    }

    /// Keeps [`Log::wants_indexing`] false for a while, since somebody has just seen to the index.
    pub fn put_off_indexing(&mut self) {
        self.index_is_due_at = self.bytes_read + MOST_UNINDEXED_BYTES;
    }

    /// Writes an index of all that has been read.
    pub fn write_index(self) -> Result<()> {
        let file = File::open(&self.path).map_err(Error::at(&self.path))?;
        self.write_index_of(&file)
    }

    fn write_index_of(mut self, log: &File) -> Result<()> {
        let position = self.position_at(log, self.bytes_read).map_err(Error::at(&self.path))?;
        let state = std::mem::take(&mut self.state);
        index::write(self.folder(), position, state)
    }

    /// Writes the log anew, with only what still matters of all that has been read.
    ///
    /// The long part is done with no lock, so no call waits for it. `take_lock` is called only to
    /// carry over the records that have come meanwhile. No other process may be compacting.
    pub fn compact(mut self, now: Time, take_lock: impl FnOnce() -> Result<File>) -> Result<()> {
        let mut body = Vec::new();
        expiry::records_worth_keeping(&std::mem::take(&mut self.state), now, &mut |record| {
            push_line(&mut body, &record);
        });
        let mut header = Vec::new();
        push_header(&mut header, now, body.len() as u64);

        let failed = Error::at(&self.path);
        // It must be held until the draft has taken the log's place.
        let mut _lock = None;
        disk::replace_with(&self.path, |draft| {
            draft.write_all(&header).map_err(&failed)?;
            draft.write_all(&body).map_err(&failed)?;
            drop(body);
            draft.sync_data().map_err(&failed)?;
            // The index comes first, or every process would read the whole of the new log.
            self.index_draft(header, draft)?;
            _lock = Some(take_lock()?);
            self.copy_unread_part_to(draft).map_err(&failed)
        })
    }

    fn index_draft(&self, header: Vec<u8>, draft: &File) -> Result<()> {
        let mut new = Log::in_folder(self.folder());
        new.start_over(header)?;
        new.read_on(draft).map_err(Error::at(&self.path))?;
        if new.wants_indexing() { new.write_index_of(draft) } else { index::remove(self.folder()) }
    }

    fn copy_unread_part_to(&self, draft: &mut File) -> io::Result<()> {
        let mut log = File::open(&self.path)?;
        if read_first_line(&log)? != self.first_line {
            return Err(io::Error::other("the log was replaced meanwhile"));
        }
        log.seek(SeekFrom::Start(self.bytes_read))?;
        draft.seek(SeekFrom::End(0))?;
        io::copy(&mut log, draft)?;
        Ok(())
    }
}

/// Writes a new log into `folder`, which no other process uses yet.
pub(crate) fn create(folder: &Path, records: &[Record]) -> Result<()> {
    let mut bytes = Vec::new();
    push_header(&mut bytes, Time(0), 0);
    for record in records {
        push_line(&mut bytes, record);
    }
    disk::replace_durably(&folder.join(FILE_NAME), &bytes)
}

fn read_first_line(file: &File) -> io::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(MAX_HEADER_BYTES as usize);
    let reader = BufReader::with_capacity(MAX_HEADER_BYTES as usize, file);
    reader.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)?;
    Ok(line)
}

fn push_header(output: &mut Vec<u8>, at: Time, bytes: u64) {
    // Any JSON reader can hold a number below 2^53 exactly.
    let generation = fastrand::u64(..1 << 53);
    push_line(output, &Header { format: FORMAT, generation, at, bytes });
}

fn push_line(output: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *output, value).expect("records hold only text and numbers");
    output.push(b'\n');
}
