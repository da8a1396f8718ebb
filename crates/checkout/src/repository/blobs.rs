//! Reads many blobs, one at a time, through one `git cat-file --batch` that is kept running.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use pathnorm::Folding;

use super::checkout::{Checkout, Oid};
use super::error::{Error, Result};
use super::name::Name;
use super::process::Process;
use super::stored::Place;

/// Git prints an object whether or not it is wanted. Past this size, starting git again is quicker
/// than reading to the object's end.
const MAX_SKIPPED_BYTES: u64 = 32 << 20;

/// The content of one version of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blob {
    /// There is no such file or blob.
    Absent,
    /// It is larger than the limit.
    TooLarge,
    /// Its content.
    Bytes(Vec<u8>),
}

/// Reads blobs as git stores them, with no conversion. Git starts at the first read, and ends when
/// this is dropped.
pub struct BlobReader {
    checkout: Checkout,
    folding: Folding,
    max_bytes: u64,
    pub(super) process: Option<Process>,
    /// Files that will be asked for, and whose spelling in the index has not been looked up yet.
    expected: Vec<PathBuf>,
    index_names: HashMap<PathBuf, Name>,
}

/// What git has under a name.
enum Object {
    Missing,
    Blob {
        id: Oid,
        content: Blob,
    },
    /// A commit, a tree or a tag.
    Other,
}

impl Checkout {
    /// A reader that holds no blob larger than `max_bytes` in memory.
    pub fn blob_reader(&self, max_bytes: u64) -> BlobReader {
        BlobReader {
            checkout: self.clone(),
            folding: self.folding(),
            max_bytes,
            process: None,
            expected: Vec::new(),
            index_names: HashMap::new(),
        }
    }
}

impl BlobReader {
    /// Says which files [`BlobReader::read_at`] will be asked for. On a disk where a name has many
    /// spellings, one run of git then finds them all, and not one for each new file.
    pub fn expecting(self, paths: Vec<PathBuf>) -> BlobReader {
        BlobReader { expected: paths, ..self }
    }

    /// The blob called `id`. It is [`Blob::Absent`] if the repository has no such blob.
    pub fn read(&mut self, id: &str) -> Result<Blob> {
        match self.request(id.as_bytes())? {
            Object::Blob { content, .. } => Ok(content),
            Object::Missing | Object::Other => Ok(Blob::Absent),
        }
    }

    /// The id and content of the file at `path` in `commit`, if that has such a file. A commit
    /// that does not exist is an error, except for `HEAD` before the first commit.
    pub fn read_at(&mut self, commit: &str, path: &Path) -> Result<Option<(Oid, Blob)>> {
        if let Some(name) = self.checkout.name_of(path)
            && fits_on_a_line(name.as_bytes())
        {
            match self.request(&[commit.as_bytes(), b":", name.as_bytes()].concat())? {
                Object::Blob { id, content } => return Ok(Some((id, content))),
                Object::Other => return Ok(None),
                Object::Missing => {
                    if !self.has_other_spelling(path, &name)? && self.has_commit(commit)? {
                        return Ok(None);
                    }
                }
            }
        }
        // The slower way copes with any name and any spelling, and says what is wrong.
        let place = if commit == "HEAD" { Place::Head } else { Place::Commit(commit) };
        let Some(stored) = self.checkout.stored(place, &[path.to_owned()])?.remove(0) else {
            return Ok(None);
        };
        let content = self.read(&stored.id)?;
        Ok(Some((stored.id, content)))
    }

    /// The content of a blob that git has just named, so that its absence is a failure.
    pub(super) fn read_existing(&mut self, id: &str) -> Result<Vec<u8>> {
        match self.read(id)? {
            Blob::Bytes(bytes) => Ok(bytes),
            Blob::Absent | Blob::TooLarge => Err(Error::Failed(format!("cannot read blob {id}"))),
        }
    }

    /// Whether the index holds the file at `path` under another spelling than `name`.
    fn has_other_spelling(&mut self, path: &Path, name: &Name) -> Result<bool> {
        if self.folding == Folding::default() {
            return Ok(false);
        }
        if !self.index_names.contains_key(path) {
            let mut paths = std::mem::take(&mut self.expected);
            paths.push(path.to_owned());
            let names = self.checkout.index_names(&paths)?;
            self.index_names.extend(paths.into_iter().zip(names));
        }
        Ok(self.index_names[path] != *name)
    }

    fn has_commit(&mut self, commit: &str) -> Result<bool> {
        Ok(matches!(self.request(format!("{commit}^{{commit}}").as_bytes())?, Object::Other))
    }

    fn request(&mut self, object_name: &[u8]) -> Result<Object> {
        if !fits_on_a_line(object_name) {
            return Err(Error::Failed("the name of an object holds a line end".to_owned()));
        }
        // The process is put back only after a whole answer, so that the next request can never be
        // answered with what is left of this one.
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.checkout.git().args(["cat-file", "--batch"]).start()?,
        };
        process.set_deadline(self.checkout.deadline());
        process.send([object_name, b"\n"].concat());

        let line = process.expect_line()?;
        if line.ends_with(" missing") {
            self.process = Some(process);
            return Ok(Object::Missing);
        }
        if line.ends_with(" submodule") {
            self.process = Some(process);
            return Ok(Object::Other);
        }
        let header = Header::parse(&line).ok_or_else(|| Error::unexpected_output("cat-file"))?;

        // A line end follows the content.
        let mut content = Blob::TooLarge;
        if header.is_blob && header.size <= self.max_bytes {
            let mut bytes = Vec::with_capacity(header.size as usize);
            process.expect_bytes(header.size, &mut bytes)?;
            process.expect_bytes(1, &mut io::sink())?;
            content = Blob::Bytes(bytes);
            self.process = Some(process);
        } else if header.size <= MAX_SKIPPED_BYTES {
            process.expect_bytes(header.size + 1, &mut io::sink())?;
            self.process = Some(process);
        }
        if header.is_blob { Ok(Object::Blob { id: header.id, content }) } else { Ok(Object::Other) }
    }
}

/// The line that git prints before an object: `<id> <kind> <size>`.
struct Header {
    id: Oid,
    is_blob: bool,
    size: u64,
}

impl Header {
    fn parse(line: &str) -> Option<Header> {
        let mut fields = line.split(' ');
        let id = fields.next()?.to_owned();
        let is_blob = fields.next()? == "blob";
        let size = fields.next()?.parse().ok()?;
        Some(Header { id, is_blob, size })
    }
}

/// Whether `cat-file` can be sent this without its `-z`, which needs git 2.38.
pub(super) fn fits_on_a_line(request: &[u8]) -> bool {
    !request.contains(&b'\n') && !request.ends_with(b"\r")
}
