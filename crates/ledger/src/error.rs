//! Why the ledger cannot be used.

use std::io;
use std::path::{Path, PathBuf};

/// The version of the format that this code reads and writes.
pub const FORMAT: u32 = 2;

/// The ledger's result.
pub type Result<T> = std::result::Result<T, Error>;

/// Why the ledger cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused something at this path.
    // The text names only the folder. One cause then reads the same for every file, and the person
    // is told of it once.
    #[error("the ledger at {:?} cannot be used ({})", versioned_folder(.0), .1.kind())]
    Io(PathBuf, io::Error),
    /// Another process has held this lock for too long.
    #[error("another process, perhaps a stopped one, holds {0:?}")]
    Locked(PathBuf),
    /// A part of the index could not be read. Nothing is lost, since the log holds the same.
    #[error("the ledger's index was damaged; it is made anew, and nothing is lost")]
    DamagedIndex,
    /// A later release has moved the ledger to this format.
    #[error("a newer Collision Guard moved the ledger to format {0}; restart this chat to load it")]
    Newer(u32),
    /// The ledger in this folder is in an older format, and the system refused a step of moving it.
    #[error(
        "the ledger at {:?} must be moved to a new format, and cannot be written from here ({}); \
         enter a prompt in a chat, or run this command outside any sandbox",
        .0, .1.kind()
    )]
    NotMigrated(PathBuf, io::Error),
    /// This file does not hold settings.
    #[error("the settings in {0:?} are damaged ({1}), so the defaults apply")]
    Settings(PathBuf, serde_json::Error),
}

impl Error {
    /// For `map_err`: turns an error of the system into one that names `path`.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Io(path.to_owned(), cause)
    }
}

fn versioned_folder(path: &Path) -> &Path {
    let name = format!("v{FORMAT}");
    path.ancestors().find(|folder| folder.ends_with(&name)).unwrap_or(path)
}
