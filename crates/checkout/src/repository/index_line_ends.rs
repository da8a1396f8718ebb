//! Which files were added with CRLF line ends. `text=auto` leaves those as they are.

use std::collections::HashMap;
use std::sync::PoisonError;

use super::checkout::{Checkout, Oid};
use super::error::Result;
use super::known_index::IndexLineEnds;
use super::line_ends::{has_crlf, looks_like_text};
use super::name::Name;
use super::stored::{Place, into_stored};

impl Checkout {
    /// Whether the index holds `name`, which `known` must cover, as text with CRLF.
    pub(super) fn has_crlf_in_index(&self, known: &IndexLineEnds, name: &Name) -> Result<bool> {
        let answers = &mut *known.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.blobs.is_none() {
            answers.blobs = Some(blobs_of(self, known.names.iter().cloned().collect())?);
        }
        let Some(id) = answers.blobs.as_ref().and_then(|blobs| blobs.get(name)) else {
            return Ok(false);
        };
        if !answers.blob_has_crlf.contains_key(id) {
            let mut reader = self.blob_reader(u64::MAX);
            reader.process = answers.blob_process.take();
            let blob = reader.read_existing(id)?;
            answers.blob_process = reader.process;
            answers.blob_has_crlf.insert(id.clone(), has_crlf(&blob) && looks_like_text(&blob));
        }
        Ok(answers.blob_has_crlf[id])
    }
}

fn blobs_of(git: &Checkout, names: Vec<Name>) -> Result<HashMap<Name, Oid>> {
    let mut listed = git.list(Place::Index, &names)?;
    // In a conflict, git goes by our side.
    if listed.iter().flatten().any(|entry| entry.is_unmerged) {
        for (entry, ours) in listed.iter_mut().zip(git.list(Place::Head, &names)?) {
            if entry.as_ref().is_some_and(|entry| entry.is_unmerged) {
                *entry = ours;
            }
        }
    }
    let stored = names.into_iter().zip(listed);
    Ok(stored.filter_map(|(name, entry)| Some((name, into_stored(entry)?.id))).collect())
}
