//! Spares the replay of a file's lines where all of its uncommitted work has one author.
//!
//! Most files are like that, and the replay is most of what reading a record costs.

use ledger::{Basis, Entry, Journal, Kind, Maker, Version};
use terms::Actor;

use crate::line_view::Replayed;
use crate::whole_file;

/// The chat or subagent that has just changed the content of the file, starting from the committed
/// one, if nobody else has ever had uncommitted work in it.
pub fn sole_author(journal: &Journal) -> Option<&Actor> {
    let (Some(head), Some((latest, Version { maker: Some(author), kind: Kind::File(_), .. }))) =
        (whole_file::last_commit(journal), journal.latest_version())
    else {
        return None;
    };
    let is_as_in = |commit: usize, (index, version): (usize, &Version)| match journal.entry(commit)
    {
        Entry::Committed(None) => version.kind == Kind::Absent,
        Entry::Committed(_) => {
            journal.digest(index).is_some() && journal.digest(index) == journal.digest(commit)
        }
        _ => false,
    };
    let (start, _) = journal.versions().rfind(|version| is_as_in(head, *version))?;
    let changed_content = journal
        .version_before(latest)
        .is_some_and(|(previous, _)| journal.digest(previous) != journal.digest(latest));
    if start == latest || latest + 1 != journal.len() || !changed_content {
        return None;
    }
    let is_alone = journal.versions().all(|(index, version)| {
        let is_own = version.maker.as_ref().is_some_and(|maker| is_same_author(maker, author));
        let was_committed = || {
            index <= start && (0..journal.len()).any(|commit| is_as_in(commit, (index, version)))
        };
        version.moved_from.is_none() && version.moved_to.is_none() && (is_own || was_committed())
    });
    if is_alone { Some(&author.actor) } else { None }
}

fn is_same_author(one: &Maker, other: &Maker) -> bool {
    one.actor == other.actor
        && one.basis != Basis::Rearranged
        && (one.basis == Basis::Presumed) == (other.basis == Basis::Presumed)
}

/// Stands in for the replay of such a journal. The file is then known as a whole, like a picture.
pub(crate) fn without_lines(journal: &Journal) -> Replayed {
    let head_digest = whole_file::last_commit(journal).and_then(|head| journal.digest(head));
    Replayed {
        view: None,
        versions_without_lines: (0..journal.len()).collect(),
        head_digest: head_digest.map(str::to_owned),
        converted_digests: Default::default(),
    }
}
