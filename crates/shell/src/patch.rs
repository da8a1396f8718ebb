//! The files that a unified diff changes.

use std::path::{Path, PathBuf};

use crate::{How, Write};

/// The writes of `patch` applied in `dir`. `strip` is `-p`; without it only a file's name counts.
pub fn patch_writes(patch: &str, dir: &Path, strip: Option<usize>) -> Vec<Write> {
    let path = |header: &str, strip: Option<usize>| -> Option<PathBuf> {
        let name = header.split('\t').next()?.trim_matches('"');
        let kept = match strip {
            Some(count) => name.splitn(count.saturating_add(1), '/').last(),
            None => name.rsplit('/').next(),
        };
        kept.filter(|_| name != "/dev/null").map(|kept| dir.join(kept))
    };
    let mut writes = Vec::new();
    let mut add = |path, how| writes.push(Write { path, how, text: None });
    for (first, second) in patch.lines().zip(patch.lines().skip(1)) {
        if let Some((old, new)) = first.strip_prefix("--- ").zip(second.strip_prefix("+++ ")) {
            match (path(old, strip), path(new, strip)) {
                (Some(old), None) => add(old, How::Delete),
                (_, Some(new)) => add(new, How::Modify),
                (None, None) => {}
            }
        } else if let Some((old, new)) =
            first.strip_prefix("rename from ").zip(second.strip_prefix("rename to "))
        {
            // These names lack the `a/` and `b/`.
            let strip = strip.map(|count| count.saturating_sub(1));
            if let Some((old, new)) = path(old, strip).zip(path(new, strip)) {
                add(old.clone(), How::Delete);
                add(new, How::MoveFrom(old));
            }
        }
    }
    writes
}
