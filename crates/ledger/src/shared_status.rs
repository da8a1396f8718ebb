//! Lets the chats in one checkout share a run of `git status`.
//!
//! They take turns. Suppose that A's run is under way when B and C each need one. It began too early
//! to be of use to them, so both wait. Then B runs git and leaves the output in the ledger. That run
//! began after C asked, so it is as good as one of C's own.
//!
//! The file holds a line with a random name for the latest run, and its output once that is there.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use pathnorm::FileKey;
use terms::Time;

use crate::error::{Error, Result};
use crate::{disk, layout};

/// After this long, a chat stops waiting for its turn and runs git by itself.
const PATIENCE: Duration = Duration::from_secs(3);

/// A name in hexadecimal, and a line end.
const NAME_BYTES: usize = 17;

/// One chat's need for the status of one checkout, as it is from now on.
pub struct StatusRequest {
    path: PathBuf,
    lock: PathBuf,
    /// The name of the last run that began before this request.
    earlier_run: Vec<u8>,
}

impl StatusRequest {
    pub(crate) fn new(ledger: &Path, root: &FileKey) -> StatusRequest {
        let path = layout::folder_of(ledger, root).join("status");
        let mut earlier_run = Vec::new();
        if let Ok(file) = File::open(&path) {
            file.take(NAME_BYTES as u64).read_to_end(&mut earlier_run).ok();
        }
        StatusRequest { path, lock: layout::status_lock_of(ledger, root), earlier_run }
    }

    /// The output of a run that began after this request. If no other chat has made one, `run_git`
    /// does. Sharing only saves time, so nothing that goes wrong with it is an error.
    pub fn output<E>(
        self,
        now: Time,
        run_git: impl FnOnce() -> std::result::Result<Vec<u8>, E>,
    ) -> std::result::Result<Vec<u8>, E> {
        let Ok(_turn) = disk::lock(&self.lock, PATIENCE) else { return run_git() };
        if let Ok(latest) = fs::read(&self.path)
            && let Some((name, output)) = latest.split_at_checked(NAME_BYTES)
            && name != self.earlier_run
            && !output.is_empty()
        {
            return Ok(output.to_vec());
        }
        let name = format!("{:016x}\n", fastrand::u64(..));
        if self.store(&name, b"", now).is_err() {
            return run_git();
        }
        let output = run_git()?;
        self.store(&name, &output, now).ok();
        Ok(output)
    }

    fn store(&self, name: &str, output: &[u8], now: Time) -> Result<()> {
        disk::replace_with(&self.path, |file| {
            file.write_all(name.as_bytes()).map_err(Error::at(&self.path))?;
            file.write_all(output).map_err(Error::at(&self.path))?;
            disk::set_date(file, now).map_err(Error::at(&self.path))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_serves_those_who_asked_before_it_began_and_nobody_else() {
        let ledger = tempfile::tempdir().unwrap();
        let ask = || StatusRequest::new(ledger.path(), &FileKey::of(ledger.path()));
        let output = |request: StatusRequest, own: &str| {
            request.output(Time(1), || Ok::<_, ()>(own.into())).unwrap()
        };

        let (first, before) = (ask(), ask());
        let mut during = None;
        let run_git = || {
            during = Some(ask());
            Ok::<_, ()>(b"first".to_vec())
        };
        first.output(Time(1), run_git).unwrap();
        assert_eq!(output(before, "own"), b"first");
        assert_eq!(output(during.unwrap(), "second"), b"second");

        let (failing, after_failure) = (ask(), ask());
        failing.output(Time(1), || Err(())).unwrap_err();
        assert_eq!(output(after_failure, "own"), b"own");
    }
}
