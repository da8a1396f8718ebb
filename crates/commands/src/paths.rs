//! Turns the paths on a command line into files and folders of one checkout.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use decision::commands::{CommandError, Naming};
use pathnorm::FileKey;

use crate::context::Context;
use crate::viewpoint::Viewpoint;

/// The part of a checkout that a command is to act on.
pub struct Selection {
    /// The top of the checkout.
    pub root: FileKey,
    /// The files and folders that were named. With none, the whole checkout is meant.
    pub named: Vec<FileKey>,
}

impl Selection {
    pub fn of(context: &Context, paths: &[PathBuf]) -> Result<Selection> {
        let viewpoint = context.viewpoint;
        let mut named = Vec::new();
        for path in paths {
            named.push(resolve(context, path)?);
        }
        let root = checkout_of(viewpoint, named.first().unwrap_or(viewpoint.folder()))?;
        if let Some(stray) = named.iter().find(|place| !place.is_in_checkout(&root)) {
            bail!(CommandError::AnotherCheckout(viewpoint.shown(stray)));
        }
        Ok(Selection { root, named })
    }

    pub fn holds(&self, file: &FileKey) -> bool {
        self.named.is_empty() || self.named.iter().any(|place| place.holds(file))
    }

    pub fn naming_of(&self, file: &FileKey) -> Naming {
        if self.named.contains(file) { Naming::ByItself } else { Naming::ThroughFolder }
    }
}

/// The file or folder that a person or a model means by `path`.
///
/// A link stands for the file that it leads to, as it does for an edit. But a link that has itself
/// been changed, or that leads out of the checkout, stands for itself.
pub fn resolve(context: &Context, path: &Path) -> Result<FileKey> {
    let path = spell_out(context.viewpoint, &path.to_string_lossy());
    let entry = FileKey::of_entry(&path);
    let target = FileKey::of(&path);
    if entry == target {
        return Ok(entry);
    }
    let has_record =
        context.recorder.ledger().read(|state| state.summaries.contains_key(&entry))?;
    let leads_out = entry.checkout().is_some_and(|root| !target.is_in_checkout(&root));
    Ok(if has_record || leads_out { entry } else { target })
}

fn spell_out(viewpoint: &Viewpoint, path: &str) -> PathBuf {
    let as_typed = viewpoint.spell_out(path);
    // `@` is how Claude Code's prompt mentions a file.
    match path.strip_prefix('@') {
        Some(mentioned) if !as_typed.exists() => viewpoint.spell_out(mentioned),
        _ => as_typed,
    }
}

/// The top of the checkout that `place` lies in.
pub fn checkout_of(viewpoint: &Viewpoint, place: &FileKey) -> Result<FileKey> {
    match place.checkout() {
        Some(root) => Ok(root),
        None => bail!(CommandError::NoCheckout(viewpoint.shown(place))),
    }
}

/// Whether `place` is a folder, and not merely a link to one.
pub fn is_folder(place: &FileKey) -> bool {
    place.path().is_dir() && !place.path().is_symlink()
}

/// Whether anything is at `place`, even a link that leads nowhere.
pub fn exists(place: &FileKey) -> bool {
    place.path().symlink_metadata().is_ok()
}

/// `files` as git takes them.
pub fn paths_of<'a>(files: impl IntoIterator<Item = &'a FileKey>) -> Vec<PathBuf> {
    files.into_iter().map(|file| file.path().to_owned()).collect()
}
