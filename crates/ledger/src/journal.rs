//! The saved versions of one file.
//!
//! A journal is one file of entries, oldest first. Each entry is a line of JSON and then some bytes.
//! Most versions differ from the one before in a single place, so only that place is stored:
//!
//! ```text
//! content before:  one\ntwo\nthree\n
//! content now:     one\nTWO\nthree\n
//! stored:          keep 4 bytes at the start, keep 7 at the end, and put "TWO" between them
//! ```
//!
//! Opening a journal reads only the JSON lines. Content is rebuilt when it is asked for, one version
//! at a time, so memory does not grow with the number of versions. Changes are made in memory, and
//! reach the disk with [`Journal::save`].

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use terms::Time;

use crate::disk::{self, digest};
use crate::error::{Error, Result};
use crate::version::{Entry, Kind, Version};

/// The size past which a journal must give up old versions.
pub const MAX_JOURNAL_BYTES: u64 = 64 << 20;

/// No line of JSON is longer, so noise in a damaged journal is not read without end.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// The line of JSON that starts an entry.
#[derive(Serialize, Deserialize)]
struct Header {
    entry: Entry,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    content: Option<Patch>,
}

/// How to get an entry's content from that of the last entry before it that has some.
#[derive(Clone, Serialize, Deserialize)]
struct Patch {
    /// How many bytes at the start stay as they were.
    keep_start: usize,
    /// How many at the end do.
    keep_end: usize,
    /// How many bytes follow the header. They go between the two.
    bytes: usize,
    /// The digest of the result.
    digest: String,
}

/// A patch, and where its bytes lie in the journal's file.
struct StoredPatch {
    patch: Patch,
    offset: u64,
}

/// Where an entry's content is.
enum Content {
    /// It has none: the file was absent, or was not to be copied.
    Missing,
    /// It is the result of the stored patch with this number.
    Stored(usize),
    /// It has not been saved yet.
    New { bytes: Vec<u8>, digest: String },
}

struct Slot {
    entry: Entry,
    content: Content,
}

/// The entries of one file, oldest first. They are addressed by their index.
pub struct Journal {
    path: PathBuf,
    /// Stays open, so that it can be read even after another process has written the journal anew.
    file: Option<File>,
    patches: Vec<StoredPatch>,
    /// Where the last whole entry ends. Anything after that was torn by a kill.
    stored_bytes: u64,
    /// How many entries were on disk when it was opened.
    stored_entries: usize,
    /// One of those was changed, removed, or had another put before it.
    needs_rewriting: bool,
    slots: Vec<Slot>,
}

impl Journal {
    /// Reads the journal at `path`, up to any damage. A missing one is empty.
    pub(crate) fn open(path: PathBuf) -> Result<Journal> {
        let file = disk::if_found(&path, File::open(&path))?;
        let mut journal = Journal {
            path,
            file: None,
            patches: Vec::new(),
            stored_bytes: 0,
            stored_entries: 0,
            needs_rewriting: false,
            slots: Vec::new(),
        };
        if let Some(file) = &file {
            journal.read_headers(file).map_err(Error::at(&journal.path))?;
        }
        journal.stored_entries = journal.slots.len();
        journal.file = file;
        Ok(journal)
    }

    fn read_headers(&mut self, file: &File) -> io::Result<()> {
        let file_bytes = file.metadata()?.len();
        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        loop {
            line.clear();
            (&mut reader).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)?;
            let Ok(header) = serde_json::from_slice::<Header>(&line) else { return Ok(()) };
            let offset = self.stored_bytes + line.len() as u64;
            let patch_bytes = header.content.as_ref().map_or(0, |patch| patch.bytes as u64);
            if !line.ends_with(b"\n") || offset.saturating_add(patch_bytes) > file_bytes {
                return Ok(());
            }
            reader.seek_relative(patch_bytes as i64)?;
            self.stored_bytes = offset + patch_bytes;

            let mut content = Content::Missing;
            if let Some(patch) = header.content {
                content = Content::Stored(self.patches.len());
                self.patches.push(StoredPatch { patch, offset });
            }
            self.slots.push(Slot { entry: header.entry, content });
        }
    }

    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Its size on disk when it was opened.
    pub fn stored_bytes(&self) -> u64 {
        self.stored_bytes
    }

    /// The entry at `index`.
    pub fn entry(&self, index: usize) -> &Entry {
        &self.slots[index].entry
    }

    /// Its entries, each with its index.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (usize, &Entry)> {
        self.slots.iter().map(|slot| &slot.entry).enumerate()
    }

    /// The entries that are versions, each with its index.
    pub fn versions(&self) -> impl DoubleEndedIterator<Item = (usize, &Version)> {
        self.entries().filter_map(|(index, entry)| Some((index, entry.version()?)))
    }

    /// The last version before the entry at `index`.
    pub fn version_before(&self, index: usize) -> Option<(usize, &Version)> {
        (0..index).rev().find_map(|earlier| Some((earlier, self.entry(earlier).version()?)))
    }

    /// The last version of all.
    pub fn latest_version(&self) -> Option<(usize, &Version)> {
        self.version_before(self.len())
    }

    /// The digest of the content at `index`, if that entry has content.
    pub fn digest(&self, index: usize) -> Option<&str> {
        match &self.slots[index].content {
            Content::Missing => None,
            Content::Stored(number) => Some(&self.patches[*number].patch.digest),
            Content::New { digest, .. } => Some(digest),
        }
    }

    /// The content at `index`. `None` if the entry has none, or if it is damaged.
    pub fn content(&self, index: usize) -> Result<Option<Vec<u8>>> {
        match &self.slots[index].content {
            Content::Missing => Ok(None),
            Content::New { bytes, .. } => Ok(Some(bytes.clone())),
            Content::Stored(number) => self.stored_content(*number),
        }
    }

    fn stored_content(&self, number: usize) -> Result<Option<Vec<u8>>> {
        let mut cursor = Cursor::new(self);
        let is_sound = cursor.advance_to(number)?.is_some();
        Ok(if is_sound { Some(cursor.content) } else { None })
    }

    /// Whether the entry at `index` is a version in which the file is absent or empty.
    pub fn holds_nothing(&self, index: usize) -> bool {
        self.entry(index).version().is_some_and(|version| {
            version.kind == Kind::Absent || self.digest(index) == Some(&digest(b""))
        })
    }

    /// Shows `visit` each entry in `range` with its content. This is far cheaper than calling
    /// [`Journal::content`] for each.
    pub fn replay<E: From<Error>>(
        &self,
        range: Range<usize>,
        mut visit: impl FnMut(usize, &Entry, Option<&[u8]>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut cursor = Cursor::new(self);
        for index in range {
            let slot = &self.slots[index];
            let content = match &slot.content {
                Content::Missing => None,
                Content::New { bytes, .. } => Some(bytes.as_slice()),
                Content::Stored(number) => cursor.advance_to(*number)?,
            };
            visit(index, &slot.entry, content)?;
        }
        Ok(())
    }

    /// Adds an entry at the end, and returns its index.
    pub fn push(&mut self, entry: Entry, content: Option<Vec<u8>>) -> usize {
        self.insert(self.len(), entry, content);
        self.len() - 1
    }

    /// Adds an entry before the one at `index`.
    pub fn insert(&mut self, index: usize, entry: Entry, content: Option<Vec<u8>>) {
        let content = match content {
            Some(bytes) => Content::New { digest: digest(&bytes), bytes },
            None => Content::Missing,
        };
        self.note_change_at(index);
        self.slots.insert(index, Slot { entry, content });
    }

    /// Changes what is said about the version at `index`. Its content stays.
    pub fn amend(&mut self, index: usize, change: impl FnOnce(&mut Version)) {
        self.note_change_at(index);
        if let Entry::Version(version) = &mut self.slots[index].entry {
            change(version);
        }
    }

    /// Takes out the entry at `index`.
    pub fn remove(&mut self, index: usize) {
        self.note_change_at(index);
        self.slots.remove(index);
    }

    /// Drops all content. What is left says only who changed the file, and when.
    pub fn forget_contents(&mut self) {
        self.note_change_at(0);
        for slot in &mut self.slots {
            slot.content = Content::Missing;
        }
    }

    fn note_change_at(&mut self, index: usize) {
        if index < self.stored_entries {
            self.needs_rewriting = true;
        }
    }

    /// Makes this the journal at `path`, in place of the one that is there, once it is saved.
    pub(crate) fn move_to(&mut self, path: PathBuf) {
        self.path = path;
        self.needs_rewriting = true;
    }

    /// Writes the changes to disk, and returns by how many bytes the journal grew. The caller must
    /// have held the file's lock since it opened the journal.
    pub(crate) fn save(&mut self, now: Time) -> Result<u64> {
        let has_new_entries = self.len() > self.stored_entries;
        if self.needs_rewriting || (has_new_entries && self.was_trimmed_away()) {
            disk::replace_with(&self.path, |file| self.write_entries(file, 0, Vec::new(), now))?;
        } else if has_new_entries {
            self.append_new_entries(now)?;
        } else {
            return Ok(0);
        }
        // Reading the headers back lets go of the new contents, which are on disk now.
        let bytes_before = self.stored_bytes;
        *self = Journal::open(self.path.clone())?;
        Ok(self.stored_bytes.saturating_sub(bytes_before))
    }

    /// Trimming takes no lock, so it may have deleted the file since this journal opened it. The open
    /// file can still be read.
    fn was_trimmed_away(&self) -> bool {
        self.file.is_some() && !self.path.exists()
    }

    fn append_new_entries(&self, now: Time) -> Result<()> {
        // If the last content is damaged, the new one is stored whole, and depends on nothing.
        let mut previous = Vec::new();
        if let Some(last) = self.patches.len().checked_sub(1) {
            previous = self.stored_content(last)?.unwrap_or_default();
        }
        let mut file = disk::open_or_create(&self.path, File::options().write(true))?;
        file.set_len(self.stored_bytes).map_err(Error::at(&self.path))?;
        file.seek(SeekFrom::End(0)).map_err(Error::at(&self.path))?;
        self.write_entries(&mut file, self.stored_entries, previous, now)
    }

    /// Writes the entries from `first` on. `previous` is the last content that `file` holds.
    fn write_entries(
        &self,
        file: &mut File,
        first: usize,
        mut previous: Vec<u8>,
        now: Time,
    ) -> Result<()> {
        self.replay(first..self.len(), |index, entry, content| {
            let mut header = Header { entry: entry.clone(), content: None };
            let mut changed_part: &[u8] = &[];
            if let (Some(content), Some(digest)) = (content, self.digest(index)) {
                let patch = patch_between(&previous, content, digest);
                changed_part = &content[patch.keep_start..content.len() - patch.keep_end];
                let replaced = patch.keep_start..previous.len() - patch.keep_end;
                previous.splice(replaced, changed_part.iter().copied());
                header.content = Some(patch);
            }
            let mut line = serde_json::to_vec(&header).expect("it holds only text and numbers");
            line.push(b'\n');
            file.write_all(&line).map_err(Error::at(&self.path))?;
            file.write_all(changed_part).map_err(Error::at(&self.path))
        })?;
        disk::set_date(file, now).map_err(Error::at(&self.path))
    }
}

/// Rebuilds stored contents, going forward through the patches.
struct Cursor<'a> {
    journal: &'a Journal,
    /// The number of the first patch that is not applied yet.
    next: usize,
    content: Vec<u8>,
}

impl<'a> Cursor<'a> {
    fn new(journal: &'a Journal) -> Cursor<'a> {
        Cursor { journal, next: 0, content: Vec::new() }
    }

    /// The result of the patch `number`, or `None` if it is not what was saved.
    fn advance_to(&mut self, number: usize) -> Result<Option<&[u8]>> {
        let patches = &self.journal.patches;
        // A patch that keeps nothing does not need the ones before it.
        let stands_alone = |candidate: &usize| {
            let patch = &patches[*candidate].patch;
            patch.keep_start == 0 && patch.keep_end == 0
        };
        let first = (self.next..=number).rev().find(stands_alone).unwrap_or(self.next);
        for stored in &patches[first..=number] {
            self.apply(stored).map_err(Error::at(&self.journal.path))?;
        }
        self.next = number + 1;

        if digest(&self.content) != patches[number].patch.digest {
            return Ok(None);
        }
        Ok(Some(&self.content))
    }

    fn apply(&mut self, stored: &StoredPatch) -> io::Result<()> {
        let Some(mut file) = self.journal.file.as_ref() else { return Ok(()) };
        let patch = &stored.patch;
        let old_length = self.content.len();
        if patch.keep_start.saturating_add(patch.keep_end) > old_length {
            // The journal is damaged, which the digest will show.
            return Ok(());
        }
        let middle = patch.keep_start..patch.keep_start + patch.bytes;
        let new_length = middle.end + patch.keep_end;
        self.content.reserve_exact(new_length.saturating_sub(old_length));
        // `resize` would write the zeros one by one in a build that is optimised for size.
        self.content.extend_from_slice(&vec![0; new_length.saturating_sub(old_length)]);
        self.content.copy_within(old_length - patch.keep_end..old_length, middle.end);
        self.content.truncate(new_length);
        file.seek(SeekFrom::Start(stored.offset))?;
        file.read_exact(&mut self.content[middle])
    }
}

/// The patch that turns `old` into `new`.
fn patch_between(old: &[u8], new: &[u8], digest: &str) -> Patch {
    // Comparing blocks is many times faster than comparing bytes, and wastes under a block.
    const BLOCK: usize = 64;
    let equal_bytes = |pairs: &mut dyn Iterator<Item = (&[u8], &[u8])>| -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
    };
    let keep_start = equal_bytes(&mut old.chunks(BLOCK).zip(new.chunks(BLOCK)));
    let (old_rest, new_rest) = (&old[keep_start..], &new[keep_start..]);
    let keep_end = equal_bytes(&mut old_rest.rchunks(BLOCK).zip(new_rest.rchunks(BLOCK)));
    Patch { keep_start, keep_end, bytes: new_rest.len() - keep_end, digest: digest.to_owned() }
}
