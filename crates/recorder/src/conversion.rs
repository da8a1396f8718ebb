//! The one form in which a file's versions and its blobs are compared line by line.
//!
//! The file on disk and its blob may differ by line ends, by encoding, or by a filter. One must never
//! be compared with the other, so git converts one side. The result is called the *line form*.

use std::borrow::Cow;

use anyhow::{Result, bail};
use checkout::{Checkout, Form};
use decision::commands::CommandError;
use pathnorm::FileKey;

/// Which side is converted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    /// Neither. The blob holds the bytes on disk.
    Neither,
    /// Versions are converted as `git add` would. So a change of line ends alone is no change.
    VersionsToGit,
    /// Blobs are converted as `git checkout` would. This is for filters such as LFS, whose blobs
    /// have none of the file's lines, and which give the content back exactly.
    BlobsToDisk,
}

/// Converts one file's contents to their line form, and back.
#[derive(Clone)]
pub struct Conversion {
    git: Checkout,
    file: FileKey,
    direction: Direction,
}

impl Conversion {
    /// `sample` gives some content that the file has had on disk. A filter is tried on it.
    pub(crate) fn new(
        git: &Checkout,
        file: &FileKey,
        form: Form,
        sample: impl FnOnce() -> Result<Option<Vec<u8>>>,
    ) -> Result<Conversion> {
        let mut conversion =
            Conversion { git: git.clone(), file: file.clone(), direction: Direction::Neither };
        conversion.direction = match form {
            Form::AsOnDisk => Direction::Neither,
            Form::Converted => Direction::VersionsToGit,
            Form::Filtered => match sample()? {
                Some(sample) if !conversion.survives_round_trip(&sample)? => {
                    Direction::VersionsToGit
                }
                _ => Direction::BlobsToDisk,
            },
        };
        Ok(conversion)
    }

    fn survives_round_trip(&self, content: &[u8]) -> Result<bool> {
        Ok(self.checked_out(&self.added(content)?)? == content)
    }

    pub(crate) fn direction(&self) -> Direction {
        self.direction
    }

    /// Whether the line form is what git stores. Otherwise it is what lies on disk.
    pub fn is_git_form(&self) -> bool {
        self.direction != Direction::BlobsToDisk
    }

    /// Whether content from disk has to be converted.
    pub fn converts_versions(&self) -> bool {
        self.direction == Direction::VersionsToGit
    }

    /// The line form of content from disk.
    pub fn of_version<'a>(&self, content: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        if self.converts_versions() { Ok(self.added(content)?.into()) } else { Ok(content.into()) }
    }

    /// The same for several contents, with one run of git.
    pub(crate) fn of_versions(&self, contents: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
        let files: Vec<_> = contents.iter().map(|content| (self.file.path(), *content)).collect();
        Ok(self.git.to_git_form(&files)?)
    }

    /// The line form of a blob.
    pub fn of_blob<'a>(&self, blob: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        if self.is_git_form() { Ok(blob.into()) } else { Ok(self.checked_out(blob)?.into()) }
    }

    /// The bytes to put on disk so that the file's line form is `wanted`. `on_disk` is what the file
    /// holds now, and lines that stay keep the bytes that they have there.
    pub fn to_disk(&self, wanted: &[u8], on_disk: &[u8]) -> Result<Vec<u8>> {
        if !self.converts_versions() {
            return Ok(wanted.to_vec());
        }
        let checked_out = self.checked_out(wanted)?;
        if on_disk.is_empty() {
            return Ok(checked_out);
        }
        let in_git = self.added(on_disk)?;
        let as_git_would_write_it = self.checked_out(&in_git)?;
        if as_git_would_write_it == on_disk {
            return Ok(checked_out);
        }
        // The file holds something that git does not store: other line ends than git would write, or
        // text that a filter strips. That has to stay, so only the changed lines are carried over.
        let mut result = change_same_lines(&as_git_would_write_it, &checked_out, on_disk);
        if result.is_none() {
            result = self.git.merge_file(&as_git_would_write_it, on_disk, &checked_out)?;
        }
        match result {
            Some(result) if self.added(&result)? == wanted => Ok(result),
            _ => bail!(CommandError::LossyFilter(self.file.path().to_owned())),
        }
    }

    fn added(&self, content: &[u8]) -> Result<Vec<u8>> {
        Ok(self.of_versions(&[content])?.pop().unwrap_or_default())
    }

    fn checked_out(&self, blob: &[u8]) -> Result<Vec<u8>> {
        Ok(self.git.to_disk_form(&[(self.file.path(), blob)])?.pop().unwrap_or_default())
    }
}

/// Makes the changes from `old` to `new` in `target`, which must match `old` line for line.
fn change_same_lines(old: &[u8], new: &[u8], target: &[u8]) -> Option<Vec<u8>> {
    let target_lines: Vec<&[u8]> = lines::split(target).collect();
    if lines::split(old).count() != target_lines.len() {
        return None;
    }
    let new_with_targets_ends = lines::with_line_ends_of(new, target);
    let new_lines: Vec<&[u8]> = lines::split(&new_with_targets_ends).collect();
    let mut history = lines::History::default();
    history.push(old, lines::Writer::Writes(lines::Author::NOBODY));

    let mut result = Vec::new();
    let mut next_line = 0;
    for change in history.changes(old, new) {
        result.extend(target_lines.get(next_line..change.removed.start)?.concat());
        result.extend(new_lines.get(change.added)?.concat());
        next_line = change.removed.end;
    }
    result.extend(target_lines.get(next_line..)?.concat());
    Some(result)
}
