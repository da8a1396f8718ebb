//! What has been found out about the line ends of some files in the index.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex};

use super::name::Name;
use super::process::Process;

/// Answers for some files. Git is asked when the first answer is needed, and clones share that.
#[derive(Clone)]
pub(super) struct IndexLineEnds {
    pub names: Arc<BTreeSet<Name>>,
    pub answers: Arc<Mutex<Answers>>,
}

#[derive(Default)]
pub(super) struct Answers {
    /// The git that reads the blobs, once one has been read.
    pub blob_process: Option<Process>,
    /// The id of the blob that counts for each file. `None` until the index has been listed.
    pub blobs: Option<HashMap<Name, String>>,
    pub blob_has_crlf: HashMap<String, bool>,
}

impl IndexLineEnds {
    pub fn of(names: impl IntoIterator<Item = Name>) -> IndexLineEnds {
        IndexLineEnds { names: Arc::new(names.into_iter().collect()), answers: Arc::default() }
    }

    pub fn covers(&self, name: &Name) -> bool {
        self.names.contains(name)
    }
}

impl fmt::Debug for IndexLineEnds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.names.fmt(formatter)
    }
}
