//! The ways in which git can fail to answer.

use std::io;
use std::process::ExitStatus;

/// Why git gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is no git to run.
    #[error("git was not found on PATH")]
    Missing,
    /// The deadline passed.
    #[error("git did not answer in time")]
    TimedOut,
    /// Git could not be started or read.
    #[error("git could not be run: {0}")]
    Io(String),
    /// Git ended with an error; this is its reason.
    #[error("git failed: {0}")]
    Failed(String),
    /// Git ended with an error, and printed nothing.
    #[error("git failed: {0}")]
    FailedSilently(ExitStatus),
}

/// An answer from git.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The system would not start git.
    pub(super) fn not_started(error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::NotFound => Error::Missing,
            _ => error.into(),
        }
    }

    /// The git command called `verb` did not print what it always does.
    pub(super) fn unexpected_output(verb: &str) -> Error {
        Error::Failed(format!("the output of `git {verb}` could not be understood"))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Io(error.to_string())
    }
}
