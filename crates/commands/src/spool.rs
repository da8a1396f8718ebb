//! Content that is put aside until a command is ready to write it.
//!
//! A command works out every file before it changes any, and fifty large files would not fit the
//! memory that the guard allows itself.

use std::fs;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use tempfile::{NamedTempFile, TempPath};

/// Larger content always goes to a file.
const MOST_BYTES_OF_ONE: usize = 256 << 10;

/// So does any, once this process holds this much.
const MOST_BYTES_OF_ALL: usize = 16 << 20;

static BYTES_IN_MEMORY: AtomicUsize = AtomicUsize::new(0);

/// Some bytes, which are in a private temporary file unless there is room for them in memory.
pub struct Spooled(Place);

enum Place {
    InMemory(Vec<u8>),
    InFile(TempPath),
}

impl Spooled {
    pub const EMPTY: Spooled = Spooled(Place::InMemory(Vec::new()));

    pub fn new(content: &[u8]) -> Result<Spooled> {
        let held = BYTES_IN_MEMORY.load(Ordering::Relaxed);
        if content.len() <= MOST_BYTES_OF_ONE && held + content.len() <= MOST_BYTES_OF_ALL {
            BYTES_IN_MEMORY.fetch_add(content.len(), Ordering::Relaxed);
            return Ok(Spooled(Place::InMemory(content.to_vec())));
        }
        let mut file = NamedTempFile::new()?;
        file.write_all(content)?;
        Ok(Spooled(Place::InFile(file.into_temp_path())))
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        match &self.0 {
            Place::InMemory(content) => Ok(content.clone()),
            Place::InFile(path) => Ok(fs::read(path)?),
        }
    }
}

impl Drop for Spooled {
    fn drop(&mut self) {
        if let Place::InMemory(content) = &self.0 {
            BYTES_IN_MEMORY.fetch_sub(content.len(), Ordering::Relaxed);
        }
    }
}
