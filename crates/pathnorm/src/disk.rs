//! The part of a path's meaning that only the disk knows.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::Folding;
use crate::spelling::{Style, respell};

/// Dangling links followed in a row. It ends a loop.
const MAX_LINKS: u8 = 8;

/// `path` with symlinks and dots resolved as the system would, whether or not the file exists yet.
pub fn real(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) => follow(respell(text, Style::Windows).as_ref(), MAX_LINKS),
        _ => follow(path, MAX_LINKS),
    }
}

fn follow(path: &Path, mut links: u8) -> PathBuf {
    let (mut found, rest) = path
        .ancestors()
        .find_map(|known| Some((dunce::canonicalize(known).ok()?, path.strip_prefix(known).ok()?)))
        .unwrap_or((PathBuf::new(), path));
    for part in rest.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(found.pop()),
            name => found.push(name),
        }
        // A write through a dangling link makes the link's target.
        if let Some(target) = fs::read_link(&found).ok().filter(|_| links > 0) {
            links -= 1;
            found.pop();
            found = follow(&found.join(target), links);
        }
    }
    found
}

/// The root of the innermost git working tree that holds `path`, which must be [`real`].
pub fn checkout_of(path: &Path) -> Option<PathBuf> {
    let holds_repository = |dir: &&Path| {
        let git = dir.join(".git");
        git.metadata().is_ok_and(|found| found.is_file() || git.join("HEAD").exists())
    };
    let mut outside_git_folder = path.ancestors().take_while(|dir| !dir.ends_with(".git"));
    outside_git_folder.find(holds_repository).map(Path::to_owned)
}

/// Which names the disk under `path` takes for the same.
pub(crate) fn folding_at(path: &Path) -> Folding {
    Folding { case: ignores_case(path), unicode: cfg!(target_os = "macos") }
}

/// Asks the disk, since macOS can tell case apart and Linux mounts disks that cannot.
#[cfg(unix)]
fn ignores_case(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity =
        |path: &Path| path.symlink_metadata().ok().map(|found| (found.dev(), found.ino()));
    let probe = |known: &Path| {
        let name = known.file_name()?.to_str()?;
        let other = [name.to_ascii_uppercase(), name.to_ascii_lowercase()]
            .into_iter()
            .find(|other| other != name)?;
        Some(Some(identity(known)?) == identity(&known.with_file_name(other)))
    };
    path.ancestors().find_map(probe).unwrap_or(false)
}

#[cfg(not(unix))]
fn ignores_case(_: &Path) -> bool {
    true
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn links_lead_to_one_file_even_before_it_exists() {
        let temp = tempfile::tempdir().unwrap();
        let dir = real(temp.path());
        fs::create_dir_all(dir.join("src/deep")).unwrap();
        symlink("src/deep", dir.join("folder")).unwrap();
        symlink("src/new.js", dir.join("dangling")).unwrap();
        symlink("loop", dir.join("loop")).unwrap();
        for spelling in ["src/new.js", "folder/../new.js", "dangling", "src/gone/../new.js"] {
            assert_eq!(real(&dir.join(spelling)), dir.join("src/new.js"), "{spelling}");
        }
        assert_eq!(real(&dir.join("loop")), dir.join("loop"));
    }

    #[test]
    fn a_nested_worktree_is_a_checkout_of_its_own() {
        let temp = tempfile::tempdir().unwrap();
        let dir = real(temp.path());
        for folder in [".git", "tree", "decoy/.git"] {
            fs::create_dir_all(dir.join(folder)).unwrap();
        }
        fs::write(dir.join(".git/HEAD"), "").unwrap();
        fs::write(dir.join("tree/.git"), "gitdir: ..").unwrap();
        assert_eq!(checkout_of(&dir.join("tree/new/a.js")), Some(dir.join("tree")));
        assert_eq!(checkout_of(&dir.join("decoy/a.js")), Some(dir.clone()));
        assert_eq!(checkout_of(&dir.join(".git/config")), None);
    }
}
