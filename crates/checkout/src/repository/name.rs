//! Git's name for a file: its bytes below the top folder, with forward slashes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pathnorm::Folding;

use super::text::os_text;

/// Git's name for a file or folder. The top folder's is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Name(Vec<u8>);

impl Name {
    pub fn new(bytes: &[u8]) -> Name {
        Name(bytes.to_vec())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The form that all spellings of this name share.
    pub fn folded(&self, folding: Folding) -> Name {
        match str::from_utf8(&self.0) {
            Ok(spelled) => Name(folding.fold(spelled).into_bytes()),
            Err(_) => self.clone(),
        }
    }

    /// Whether this is one of `names`, or lies in a folder that is.
    pub fn is_within(&self, names: &BTreeSet<Name>) -> bool {
        let mut name = self.clone();
        while !names.contains(&name) {
            if name.is_top() {
                return false;
            }
            name = name.parent();
        }
        true
    }

    /// The path that this names in a checkout at `root`.
    pub fn below(&self, root: &Path) -> PathBuf {
        let mut path = root.to_owned();
        // Part by part, so that the separators are the system's own.
        path.extend(Path::new(&os_text(&self.0)));
        path
    }

    /// Whether git would take a file of this name into an index.
    pub fn can_be_tracked(&self) -> bool {
        let mut parts = self.0.split(|&byte| byte == b'/');
        parts.all(|part| !part.is_empty() && part != b".." && !part.eq_ignore_ascii_case(b".git"))
    }

    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parent(&self) -> Name {
        let last_slash = self.0.iter().rposition(|&byte| byte == b'/');
        Name::new(&self.0[..last_slash.unwrap_or(0)])
    }

    pub fn depth(&self) -> usize {
        self.0.iter().filter(|&&byte| byte == b'/').count()
    }
}

impl AsRef<[u8]> for Name {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
