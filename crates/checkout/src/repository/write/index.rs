//! Reads and sets single entries of an index.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::run::{run_with_input, shielded};
use crate::repository::checkout::Checkout;
use crate::repository::command::Git;
use crate::repository::error::{Error, Result};
use crate::repository::name::Name;
use crate::repository::stored::list_index;
use crate::repository::text::text;

/// How long somebody else's git may hold the index.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const LOCK_PAUSE: Duration = Duration::from_millis(20);

/// The git command that reads what [`Checkout::index_info`] gives.
pub(super) const SET_ENTRIES: [&str; 3] = ["update-index", "-z", "--index-info"];

/// What an index holds for a file: its mode and blob, as `100644 <id>`. `None` takes the file out.
pub type Entry = Option<String>;

impl Checkout {
    /// The shared index's entries for `paths`.
    pub fn entries(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        let checkout = self.patient();
        read_entries(checkout.git(), &checkout.index_names(paths)?)
    }

    /// Changes these entries of the shared index, and no others.
    pub fn set_entries<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a PathBuf, &'a Entry)>,
    ) -> Result<()> {
        let (paths, entries): (Vec<&PathBuf>, Vec<&Entry>) = entries.into_iter().unzip();
        let checkout = self.patient();
        let names = checkout.index_names(&paths)?;
        let input = checkout.index_info(names.iter().zip(entries))?;

        let start = Instant::now();
        loop {
            match run_with_input(shielded(&mut self.git_as_user(&SET_ENTRIES)), &input) {
                Ok(_) => return Ok(()),
                Err(Error::Failed(reason))
                    if reason.contains("index.lock") && start.elapsed() < LOCK_PATIENCE =>
                {
                    thread::sleep(LOCK_PAUSE);
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Has git note the dates of the files, which new entries lack. Until then, commands such as
    /// `git diff-index` list those files as changed.
    pub fn refresh_index(&self) -> Result<()> {
        run_with_input(shielded(&mut self.git_as_user(&["update-index", "-q", "--refresh"])), b"")?;
        Ok(())
    }

    /// The input that makes [`SET_ENTRIES`] give each name its entry.
    pub(super) fn index_info<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a Name, &'a Entry)>,
    ) -> Result<Vec<u8>> {
        // Mode 0 takes a file out. It needs an id of the length that this repository uses.
        let any_id = text(&self.git().args(["hash-object", "--stdin"]).output()?);
        let removal = format!("0 {}", any_id.trim());

        let mut input = Vec::new();
        for (name, entry) in entries {
            input.extend(entry.as_ref().unwrap_or(&removal).bytes());
            input.push(b'\t');
            input.extend(name.as_bytes());
            input.push(0);
        }
        Ok(input)
    }
}

/// The entries for `names` in the index that `git` uses. A file in conflict has none.
pub(super) fn read_entries(git: Git, names: &[Name]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for listed in list_index(git, names)? {
        entries.push(match listed {
            Some(listed) if !listed.is_unmerged => Some(format!("{} {}", listed.mode, listed.id)),
            _ => None,
        });
    }
    Ok(entries)
}
