//! The index: what the log adds up to at some point, stored so that a process can skip most of it.
//!
//! Reading a log of 50,000 records takes 60 ms, and in Codex each call has a process of its own. So
//! a new process starts from the index, and reads only the records that came after it. Of the index
//! itself it reads the directory, and then only the pages that it needs.
//!
//! ```text
//! [ where the directory is ] [ page ] [ page ] … [ directory ]
//! ```
//!
//! The log stays the truth. An index that is missing, damaged, from another log or from another
//! release is not used, and is written anew.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::error::{Error, Result};
use crate::pages::{Location, PageFile, PageWriter};
use crate::state::{State, StoredState};

const FILE_NAME: &str = "log.index";

/// The room at the start of the file for the directory's location, which is padded with blanks.
const START_BYTES: usize = 128;

/// Another release may know other records, or add them up in another way.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A place in one log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Position {
    /// The random number in the log's first line.
    pub generation: u64,
    /// How many bytes of the log come before it.
    pub bytes: u64,
    /// A digest of the last few of those. A log that was cut short, as by a power failure, may have
    /// grown past this place again with other records.
    pub digest_of_end: String,
}

#[derive(Serialize, Deserialize)]
struct Directory {
    release: String,
    position: Position,
    state: StoredState,
}

pub(crate) struct Index {
    pub position: Position,
    /// The sum of the records before `position`.
    pub state: State,
    /// The size of its file.
    pub bytes: u64,
}

/// The index in `folder`, if there is one that this release can use.
pub(crate) fn open(folder: &Path) -> Option<Index> {
    let path = folder.join(FILE_NAME);
    let mut file = File::open(&path).ok()?;
    let bytes = file.metadata().ok()?.len();
    let mut start = [0; START_BYTES];
    file.read_exact(&mut start).ok()?;
    let location: Location = serde_json::from_slice(&start).ok()?;
    let pages = PageFile::new(file, path);
    let directory: Directory = serde_json::from_slice(&pages.read(location)).ok()?;
    if directory.release != RELEASE {
        return None;
    }
    Some(Index { position: directory.position, state: directory.state.load(pages), bytes })
}

/// Replaces the index in `folder`. `state` is the sum of the records before `position`.
pub(crate) fn write(folder: &Path, position: Position, state: State) -> Result<()> {
    let path = folder.join(FILE_NAME);
    disk::replace_with(&path, |file| write_to(file, position, state).map_err(Error::at(&path)))
}

/// Deletes the index in `folder`, if there is one.
pub(crate) fn remove(folder: &Path) -> Result<()> {
    let path = folder.join(FILE_NAME);
    disk::if_found(&path, fs::remove_file(&path)).map(drop)
}

fn write_to(file: &mut File, position: Position, state: State) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, file);
    output.write_all(&[b' '; START_BYTES])?;
    let mut writer = PageWriter::new(&mut output, START_BYTES as u64);
    let state = state.store(&mut writer)?;
    let directory = Directory { release: RELEASE.to_owned(), position, state };
    let location = writer.write(&serde_json::to_vec(&directory)?)?;
    output.rewind()?;
    serde_json::to_writer(&mut output, &location)?;
    output.flush()
}
