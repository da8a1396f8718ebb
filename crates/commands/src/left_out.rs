//! The paths that a command left out, so that none is passed over in silence.

use std::collections::{BTreeMap, BTreeSet};

use decision::commands::LeftOut;
use decision::text::list;
use pathnorm::FileKey;

use crate::viewpoint::Viewpoint;

/// The paths, by reason.
#[derive(Default)]
pub struct LeftOutPaths {
    by_reason: BTreeMap<LeftOut, BTreeSet<FileKey>>,
}

impl LeftOutPaths {
    pub fn add(&mut self, reason: LeftOut, file: &FileKey) {
        self.by_reason.entry(reason).or_default().insert(file.clone());
    }

    pub fn files(&self) -> impl Iterator<Item = &FileKey> {
        self.by_reason.values().flatten()
    }

    pub fn files_left_as(&self, reason: LeftOut) -> impl Iterator<Item = &FileKey> {
        self.by_reason.get(&reason).into_iter().flatten()
    }

    pub fn has_failure(&self) -> bool {
        self.by_reason.keys().any(|reason| reason.is_failure())
    }

    /// Whether the chat has changes that the command would not take.
    pub fn holds_changes(&self) -> bool {
        self.by_reason.keys().any(|reason| reason.is_about_changes())
    }

    /// One line for each reason. Each starts with a line end, to be added to other text.
    pub fn explain(&self, viewpoint: &Viewpoint) -> String {
        let mut text = String::new();
        for (reason, files) in &self.by_reason {
            text += &format!(
                "\n{}",
                reason.explain(&list(&viewpoint.all_shown(files)), viewpoint.caller)
            );
        }
        text
    }

    /// The same after a sentence which says that the chat has no changes there at all.
    pub fn explain_briefly(mut self, viewpoint: &Viewpoint) -> String {
        self.by_reason.remove(&LeftOut::NoChanges);
        self.explain(viewpoint)
    }
}
