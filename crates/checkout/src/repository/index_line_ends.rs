//! Which files were added with CRLF line ends. `text=auto` leaves those as they are.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::blobs::BlobReader;
use super::checkout::{Checkout, Oid};
use super::error::Result;
use super::line_ends::{has_crlf, looks_like_text};
use super::name::Name;
use super::stored::{Place, into_stored};

/// Answers for some files. Git is asked when the first answer is needed, and clones share that.
#[derive(Clone)]
pub(super) struct IndexLineEnds {
    names: Arc<BTreeSet<Name>>,
    answers: Arc<Mutex<Answers>>,
}

struct Answers {
    git: Checkout,
    reader: BlobReader,
    /// The blob that counts for each file. `None` until the index has been listed.
    blobs: Option<HashMap<Name, Oid>>,
    blob_has_crlf: HashMap<Oid, bool>,
}

impl IndexLineEnds {
    pub fn of(git: &Checkout, names: impl IntoIterator<Item = Name>) -> IndexLineEnds {
        let answers = Answers {
            git: git.clone(),
            reader: git.blob_reader(u64::MAX),
            blobs: None,
            blob_has_crlf: HashMap::new(),
        };
        let names = Arc::new(names.into_iter().collect());
        IndexLineEnds { names, answers: Arc::new(Mutex::new(answers)) }
    }

    pub fn covers(&self, name: &Name) -> bool {
        self.names.contains(name)
    }

    pub fn has_crlf(&self, name: &Name) -> Result<bool> {
        let answers = &mut *self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.blobs.is_none() {
            answers.blobs = Some(blobs_of(&answers.git, self.names.iter().cloned().collect())?);
        }
        let Some(id) = answers.blobs.as_ref().and_then(|blobs| blobs.get(name)) else {
            return Ok(false);
        };
        if !answers.blob_has_crlf.contains_key(id) {
            let blob = answers.reader.read_existing(id)?;
            answers.blob_has_crlf.insert(id.clone(), has_crlf(&blob) && looks_like_text(&blob));
        }
        Ok(answers.blob_has_crlf[id])
    }
}

impl fmt::Debug for IndexLineEnds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.names.fmt(formatter)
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
