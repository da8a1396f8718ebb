//! The verbs that act on a chat's own lines.

mod commit;
mod restore;
mod revert;
mod share;
mod who;
mod worktree;

use std::path::Path;

use pathnorm::{FileKey, Style};

pub use commit::commit;
pub use restore::{list_lost, restore};
pub use revert::revert;
pub use who::who;
pub use worktree::worktree;

use crate::caller::Caller;
use crate::guard::Result;

impl Caller<'_> {
    /// The file that a person or a model means by `path`. `@` is how Claude Code's prompt names one.
    fn file_at(&self, path: &Path) -> FileKey {
        let spell = |path: &str| {
            pathnorm::spell_out(
                path,
                &self.chat.cwd,
                &self.guard.home.path().to_string_lossy(),
                Style::NATIVE,
            )
        };
        let path = path.to_string_lossy();
        let path =
            path.strip_prefix('@').filter(|_| !Path::new(&spell(&path)).exists()).unwrap_or(&path);
        FileKey::of(spell(path).as_ref())
    }

    fn checkout_of(&self, place: &FileKey) -> Result<FileKey> {
        place.checkout().ok_or_else(|| {
            format!("{} is in no git checkout", decision::text::word(&self.shown(place))).into()
        })
    }
}
