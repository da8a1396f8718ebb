//! From paths to git's names for them, and back.
//!
//! On macOS and Windows, one file has many spellings: the disk may say `Readme.md` where the index
//! says `README.md`. Git matches a pathspec by its bytes even there, so a file that is asked for by
//! the disk's spelling would seem untracked and unchanged. This module asks in a way that finds
//! every spelling.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pathnorm::Folding;

use super::checkout::Checkout;
use super::error::{Error, Result};
use super::name::Name;
use super::text::os_text;

/// Git tries every pathspec on every file, so a long list costs more than it saves.
const MAX_PATHSPECS: usize = 24;

impl Checkout {
    /// Git's name for `path` as it is spelled, if it lies in this checkout.
    pub(super) fn name_of(&self, path: &Path) -> Option<Name> {
        let below_root = path.strip_prefix(self.root()).ok()?;
        let parts: Vec<&[u8]> = below_root.iter().map(|part| part.as_encoded_bytes()).collect();
        Some(Name::new(&parts.join(&b'/')))
    }

    /// The path that git calls `name`.
    pub(crate) fn path_of(&self, name: &[u8]) -> PathBuf {
        Name::new(name).below(self.root())
    }

    /// The name of each path, as the index spells it if it holds the file. Git can tell nothing
    /// about a path outside the checkout, so that is an error.
    pub(super) fn index_names(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Name>> {
        let mut names = Vec::new();
        for path in paths {
            let path = path.as_ref();
            let Some(name) = self.name_of(path) else {
                let (path, root) = (path.display(), self.root().display());
                return Err(Error::Failed(format!("{path} is outside the checkout at {root}")));
            };
            names.push(name);
        }
        let folding = self.folding();
        if names.is_empty() || folding == Folding::default() {
            return Ok(names);
        }

        let mut spellings: HashMap<Name, Vec<Name>> =
            names.iter().map(|name| (name.folded(folding), Vec::new())).collect();
        let list = self.git().args(["ls-files", "-z", "--"]).args(pathspecs(&names, folding));
        list.for_each_record(|record| {
            let listed = Name::new(record);
            if let Some(found) = spellings.get_mut(&listed.folded(folding)) {
                found.push(listed);
            }
            Ok(())
        })?;
        for name in &mut names {
            // An index that was made on Linux can hold two spellings, and then the exact one wins.
            let found = &spellings[&name.folded(folding)];
            if !found.is_empty() && !found.contains(name) {
                *name = found[0].clone();
            }
        }
        Ok(names)
    }
}

/// `names` for a git command that is run with `-z --stdin`.
pub(super) fn as_input(names: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut input = Vec::new();
    for name in names {
        input.extend(name.as_ref());
        input.push(0);
    }
    input
}

/// A few pathspecs that match at least `names`, in every spelling that `folding` allows. None at
/// all, which git takes for everything, if that needs the whole checkout.
pub(super) fn pathspecs(names: &[Name], folding: Folding) -> Vec<OsString> {
    let mut cover = BTreeSet::new();
    for name in names {
        let mut name = name.clone();
        // Git folds the case of ASCII letters only, so other names are asked for by their folder.
        while folding != Folding::default() && !name.as_bytes().is_ascii() {
            name = name.parent();
        }
        cover.insert(name);
    }
    while cover.len() > MAX_PATHSPECS {
        cover = replace_deepest_by_their_folders(cover);
    }
    if cover.iter().any(Name::is_top) {
        return Vec::new();
    }
    // Without `literal`, `app/[id]/page.tsx` would be a glob.
    let magic: &[u8] = if folding.case { b":(literal,icase)" } else { b":(literal)" };
    cover.iter().map(|name| os_text(&[magic, name.as_bytes()].concat())).collect()
}

fn replace_deepest_by_their_folders(names: BTreeSet<Name>) -> BTreeSet<Name> {
    let deepest = names.iter().map(Name::depth).max().unwrap_or(0);
    let lift = |name: Name| if name.depth() == deepest { name.parent() } else { name };
    names.into_iter().map(lift).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINUX: Folding = Folding { case: false, unicode: false };
    const MAC: Folding = Folding { case: true, unicode: true };

    fn check(names: &[&str], folding: Folding, expected: &[&str]) {
        let names: Vec<Name> = names.iter().map(|name| Name::new(name.as_bytes())).collect();
        assert_eq!(pathspecs(&names, folding), expected);
    }

    #[test]
    fn pathspecs_match_every_spelling_that_the_disk_allows() {
        check(&["a/[id].js"], LINUX, &[":(literal)a/[id].js"]);
        check(&["a/caf\u{e9}"], LINUX, &[":(literal)a/caf\u{e9}"]);
        check(&["a/Read.me"], MAC, &[":(literal,icase)a/Read.me"]);
        check(&["a/caf\u{e9}/menu"], MAC, &[":(literal,icase)a"]);
        check(&["a/b", "caf\u{e9}"], MAC, &[]);
    }

    #[test]
    fn many_files_are_asked_for_by_their_folder() {
        let many: Vec<String> = (0..100).map(|number| format!("src/deep/{number}")).collect();
        let mut names: Vec<&str> = many.iter().map(String::as_str).collect();
        names.push("top.txt");
        check(&names, LINUX, &[":(literal)src/deep", ":(literal)top.txt"]);
    }
}
