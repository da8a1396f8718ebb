//! The three-way merge of one file, as git makes it.

use std::fs;

use super::checkout::Checkout;
use super::error::Result;
use super::text::is_binary;

const CONFLICT_MARKER: &[u8] = b"<<<<<<<";

/// How many lines are tried as the anchor. Each try reads all three versions.
const MOST_ANCHORS_TRIED: usize = 8;

impl Checkout {
    /// What `git merge-file` makes of these versions. `None` if they conflict or one is binary.
    pub fn merge_file(&self, base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Option<Vec<u8>>> {
        if is_binary(base) || is_binary(ours) || is_binary(theirs) {
            return Ok(None);
        }
        if let Some(merged) =
            join_at_anchor(base, ours, theirs).or_else(|| join_at_anchor(base, theirs, ours))
        {
            return Ok(Some(merged));
        }
        let folder = tempfile::tempdir()?;
        let mut merge = self.git().args(["merge-file", "-p"]);
        for (name, content) in [("ours", ours), ("base", base), ("theirs", theirs)] {
            let file = folder.path().join(name);
            fs::write(&file, content)?;
            merge = merge.arg(file);
        }

        // The exit code counts the conflicts. The markers tell that from a git that is broken.
        let finished = merge.finish()?;
        let has_markers =
            || finished.output.windows(CONFLICT_MARKER.len()).any(|part| part == CONFLICT_MARKER);
        match finished.status.code() {
            Some(0) => Ok(Some(finished.output)),
            Some(1..=127) if has_markers() => Ok(None),
            _ => Err(finished.failure()),
        }
    }
}

/// The merge, if `upper` changes `base` only above some line and `lower` only below it.
///
/// That line must occur once in each version. No diff can then move a change past it, so git would
/// find the same, and starting git for each of a thousand files would take seconds.
fn join_at_anchor(base: &[u8], upper: &[u8], lower: &[u8]) -> Option<Vec<u8>> {
    let [base, upper, lower] = [base, upper, lower]
        .map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let is_same = |(one, other): &(&&[u8], &&[u8])| one == other;
    let kept_at_end = base.iter().rev().zip(upper.iter().rev()).take_while(is_same).count();
    let kept_at_start = base.iter().zip(&lower).take_while(is_same).count();

    let occurs_once = |index: &usize| {
        let times_in = |lines: &[&[u8]]| lines.iter().filter(|line| **line == base[*index]).count();
        times_in(&base) == 1 && times_in(&upper) == 1 && times_in(&lower) == 1
    };
    let kept_by_both = base.len() - kept_at_end..kept_at_start;
    let anchor = kept_by_both.take(MOST_ANCHORS_TRIED).find(occurs_once)?;
    let anchor_in_upper = upper.len() - (base.len() - anchor);
    Some([upper[..anchor_in_upper].concat(), lower[anchor..].concat()].concat())
}
