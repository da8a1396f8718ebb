//! `worktree --temporary`: the committed code in a temporary folder, ready for its tests to run.
//!
//! This is for a chat that would stash to see whether a test failed before its changes. The folder
//! is a clone and not a linked worktree, so it can be made in a sandbox and deleted like any other.

use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use checkout::Checkout;
use decision::commands::worktree::{self, WorktreeError};
use pathnorm::FileKey;

use crate::context::{Context, Printed, Shown};
use crate::ignored_files;
use crate::paths::Selection;

/// The output is the path alone, for `cd "$(collision-guard worktree --temporary)"`.
pub fn run(context: &Context) -> Result<Printed> {
    let git = context.recorder.git(&Selection::of(context, &[])?.root);
    let Some(head) = git.resolve("HEAD")? else { bail!(WorktreeError::NothingToCopy) };
    let folder = tempfile::Builder::new().prefix("collision-guard-").tempdir()?;
    git.clone_into(folder.path(), &head)?;
    let remarks = link_dependencies(&git, folder.path())?
        + &ignored_files::copy_included(&git, folder.path());

    let folder = FileKey::of(&folder.keep()).with_forward_slashes();
    Ok(Printed { remarks: worktree::explain_copy(&remarks), ..Shown::from(folder).into() })
}

/// Returns what there is to say about that. Each sentence starts with a line end.
fn link_dependencies(git: &Checkout, folder: &Path) -> Result<String> {
    let (mut linked, mut failed) = (Vec::new(), Vec::new());
    for path in git.ignored_folders()? {
        if !worktree::is_shared_with_copy(&path) {
            continue;
        }
        let name = path.strip_prefix(git.root())?;
        let Some(place) = ignored_files::free_place(folder, name) else { continue };
        match link_folder(&path, &place) {
            Ok(()) => linked.push(name.display().to_string()),
            // The package that it belongs to is not committed.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(_) => failed.push(name.display().to_string()),
        }
    }
    Ok(worktree::explain_shared(&linked, &failed))
}

fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(target, link);
}
