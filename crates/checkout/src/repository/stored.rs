//! Which blob, with which mode, a commit or the index holds for a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pathnorm::Folding;

use super::checkout::{Checkout, Oid};
use super::command::Git;
use super::error::{Error, Result};
use super::name::Name;
use super::names::pathspecs;
use super::text::text;

/// The kinds of file that git stores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    /// An ordinary file.
    File,
    /// A file with the executable bit.
    Executable,
    /// A symbolic link. Its blob holds the target.
    Symlink,
}

/// One version of a file, as git holds it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stored {
    /// Its blob.
    pub id: Oid,
    /// Its kind.
    pub mode: Mode,
}

/// Where git holds versions of files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place<'a> {
    /// The commit that is checked out. Before the first commit, this holds nothing.
    Head,
    /// The index. It holds no one version of a file that has an unresolved conflict.
    Index,
    /// This commit, which must exist.
    Commit(&'a str),
}

/// What a listing says of a file or a submodule.
#[derive(Clone)]
pub(super) struct Listed {
    /// Such as `100644`.
    pub mode: String,
    pub id: Oid,
    pub is_unmerged: bool,
}

impl Mode {
    pub(super) fn octal(self) -> &'static str {
        match self {
            Mode::File => "100644",
            Mode::Executable => "100755",
            Mode::Symlink => "120000",
        }
    }

    /// `None` for a submodule.
    pub(super) fn from_octal(octal: &str) -> Option<Mode> {
        [Mode::File, Mode::Executable, Mode::Symlink].into_iter().find(|mode| mode.octal() == octal)
    }
}

impl Stored {
    /// This version as an index entry, for [`Checkout::set_entries`].
    pub fn to_entry(&self) -> String {
        format!("{} {}", self.mode.octal(), self.id)
    }
}

impl Checkout {
    /// The version of each file that `place` holds. A folder or a submodule has none.
    pub fn stored(&self, place: Place, paths: &[PathBuf]) -> Result<Vec<Option<Stored>>> {
        let names = self.index_names(paths)?;
        Ok(self.list(place, &names)?.into_iter().map(into_stored).collect())
    }

    /// Whether the index holds `path`.
    pub fn tracks(&self, path: &Path) -> Result<bool> {
        if self.name_of(path).is_none() {
            return Ok(false);
        }
        let listed = self.list(Place::Index, &self.index_names(&[path])?)?;
        Ok(listed[0].is_some())
    }

    /// What `place` holds under each of `names`.
    pub(super) fn list(&self, place: Place, names: &[Name]) -> Result<Vec<Option<Listed>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let commit = match place {
            Place::Index => return list_index(self.git(), names),
            Place::Commit(commit) => commit.to_owned(),
            Place::Head => match self.head()? {
                Some(head) => head,
                None => return Ok(vec![None; names.len()]),
            },
        };
        read_listing(self.git().args(["ls-tree", "-r", "-z", "--", &commit]), names)
    }
}

/// What the index that `git` uses holds under each of `names`.
pub(super) fn list_index(git: Git, names: &[Name]) -> Result<Vec<Option<Listed>>> {
    read_listing(git.args(["ls-files", "--stage", "-z", "--"]), names)
}

pub(super) fn into_stored(listed: Option<Listed>) -> Option<Stored> {
    let listed = listed?;
    if listed.is_unmerged {
        return None;
    }
    Some(Stored { mode: Mode::from_octal(&listed.mode)?, id: listed.id })
}

fn read_listing(list: Git, names: &[Name]) -> Result<Vec<Option<Listed>>> {
    let mut found: HashMap<&[u8], Option<Listed>> =
        names.iter().map(|name| (name.as_bytes(), None)).collect();
    // The names are spelled as git spells them, so there is nothing to fold.
    list.args(pathspecs(names, Folding::default())).for_each_record(|record| {
        let Some(tab) = record.iter().position(|&byte| byte == b'\t') else {
            return Err(Error::unexpected_output("ls-files"));
        };
        if let Some(wanted) = found.get_mut(&record[tab + 1..]) {
            *wanted = Some(parse_listed(&text(&record[..tab]))?);
        }
        Ok(())
    })?;
    Ok(names.iter().map(|name| found[name.as_bytes()].clone()).collect())
}

/// Reads `<mode> <kind> <id>` from `ls-tree`, or `<mode> <id> <stage>` from `ls-files`.
fn parse_listed(header: &str) -> Result<Listed> {
    let fields: Vec<&str> = header.split(' ').collect();
    let (mode, id, is_unmerged) = match fields[..] {
        [mode, "blob" | "commit", id] => (mode, id, false),
        [mode, id, stage] => (mode, id, stage != "0"),
        _ => return Err(Error::unexpected_output("ls-files")),
    };
    Ok(Listed { mode: mode.to_owned(), id: id.to_owned(), is_unmerged })
}
