//! Parts of the index that are read only when somebody needs them.
//!
//! A page is a few kilobytes of JSON lines. It is read from the disk at its first use, and each line
//! is parsed at its own first use. So finding one entry among thousands parses about six lines.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Where some bytes lie in the index.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Location {
    offset: u64,
    length: u64,
    checksum: u64,
}

/// An open index. It can still be read after another process has put a new one in its place.
#[derive(Debug)]
pub(crate) struct PageFile {
    file: File,
    path: PathBuf,
    is_damaged: AtomicBool,
}

impl PageFile {
    pub fn new(file: File, path: PathBuf) -> Arc<PageFile> {
        Arc::new(PageFile { file, path, is_damaged: AtomicBool::new(false) })
    }

    /// Whether a part of it could not be read. Whatever was looked up since may be wrong.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// The bytes at `location`. If they are not what was written there, there are none.
    pub fn read(&self, location: Location) -> Vec<u8> {
        match self.try_to_read(location) {
            Ok(bytes) if xxh3_64(&bytes) == location.checksum => bytes,
            _ => {
                self.note_damage();
                Vec::new()
            }
        }
    }

    /// The file is deleted at once, so that the next process reads the log instead.
    fn note_damage(&self) {
        self.is_damaged.store(true, Ordering::Relaxed);
        fs::remove_file(&self.path).ok();
    }

    fn try_to_read(&self, location: Location) -> io::Result<Vec<u8>> {
        let mut file = &self.file;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(location.length as usize)?;
        file.seek(SeekFrom::Start(location.offset))?;
        file.take(location.length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Writes the pages of a new index, one after another.
pub(crate) struct PageWriter<'a> {
    output: &'a mut dyn Write,
    offset: u64,
}

impl<'a> PageWriter<'a> {
    /// `offset` is how many bytes of the file come before the first page.
    pub fn new(output: &'a mut dyn Write, offset: u64) -> PageWriter<'a> {
        PageWriter { output, offset }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<Location> {
        self.output.write_all(bytes)?;
        let location =
            Location { offset: self.offset, length: bytes.len() as u64, checksum: xxh3_64(bytes) };
        self.offset += location.length;
        Ok(location)
    }
}

/// A page with one `T` on each line.
#[derive(Debug)]
pub(crate) struct Page<T> {
    file: Arc<PageFile>,
    location: Location,
    content: OnceCell<Content<T>>,
}

#[derive(Debug)]
struct Content<T> {
    bytes: Vec<u8>,
    lines: Vec<Line<T>>,
}

#[derive(Debug)]
struct Line<T> {
    range: Range<usize>,
    parsed: OnceCell<Option<Box<T>>>,
}

impl<T: DeserializeOwned> Page<T> {
    pub fn at(file: &Arc<PageFile>, location: Location) -> Page<T> {
        Page { file: Arc::clone(file), location, content: OnceCell::new() }
    }

    /// Its bytes, which are not kept in memory afterwards.
    pub fn bytes(&self) -> Vec<u8> {
        self.file.read(self.location)
    }

    /// Its items in order, starting with the first for which `is_too_early` is false.
    pub fn items_from(&self, is_too_early: impl Fn(&T) -> bool) -> impl Iterator<Item = &T> {
        let lines = &self.content().lines;
        let start = lines.partition_point(|line| self.item_on(line).is_some_and(&is_too_early));
        lines[start..].iter().filter_map(|line| self.item_on(line))
    }

    fn item_on<'a>(&self, line: &'a Line<T>) -> Option<&'a T> {
        let parse = || {
            let parsed = serde_json::from_slice(&self.content().bytes[line.range.clone()]);
            if parsed.is_err() {
                self.file.note_damage();
            }
            parsed.ok()
        };
        line.parsed.get_or_init(parse).as_deref()
    }

    fn content(&self) -> &Content<T> {
        self.content.get_or_init(|| {
            let bytes = self.bytes();
            let mut lines = Vec::new();
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', &bytes) {
                lines.push(Line { range: start..end, parsed: OnceCell::new() });
                start = end + 1;
            }
            Content { bytes, lines }
        })
    }
}
