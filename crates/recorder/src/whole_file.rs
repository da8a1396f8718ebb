//! What a journal says about a file as a whole, with no look at its lines.
//!
//! For a picture, a link, a large file or a secret, this is all that is known.

use ledger::{Basis, Entry, Journal, Kind, Summary, Version};
use pathnorm::FileKey;

/// The index of the entry that says what HEAD holds.
pub(crate) fn last_commit(journal: &Journal) -> Option<usize> {
    let mut entries = journal.entries().rev();
    entries.find(|(_, entry)| matches!(entry, Entry::Committed(_))).map(|(index, _)| index)
}

/// Whether git found no uncommitted change in the version at `index`.
pub(crate) fn is_found_clean(journal: &Journal, index: usize) -> bool {
    index + 1 < journal.len() && *journal.entry(index + 1) == Entry::Clean
}

/// Whether the journal itself shows that the version at `index` was in a commit at some time.
pub(crate) fn was_committed(journal: &Journal, index: usize) -> bool {
    let digest = journal.digest(index);
    let holds_the_same = |(commit, entry): (usize, &Entry)| {
        matches!(entry, Entry::Committed(_)) && journal.digest(commit) == digest
    };
    is_found_clean(journal, index) || (digest.is_some() && journal.entries().any(holds_the_same))
}

/// The versions since git last found the file clean, the latest first.
fn versions_since_clean(journal: &Journal) -> impl Iterator<Item = &Version> {
    let is_uncommitted = |(index, entry): &(usize, &Entry)| {
        **entry != Entry::Clean || is_during_undone_deletion(journal, *index)
    };
    journal.entries().rev().take_while(is_uncommitted).filter_map(|(_, entry)| entry.version())
}

/// Whether the file was absent at `index`, and then came back just as it had been. Git has nothing to
/// say of an untracked file that was deleted, so it passes for clean meanwhile.
fn is_during_undone_deletion(journal: &Journal, index: usize) -> bool {
    let later = journal.versions().find(|(at, _)| *at > index);
    later.is_some_and(|(later, _)| before_deletion(journal, later).is_some())
}

/// If the version at `index` brings a deleted file back as it was, the version that it had then. Git
/// may have changed the line ends on the way, as a stash does with `core.autocrlf`.
fn before_deletion(journal: &Journal, index: usize) -> Option<usize> {
    let (between, Version { kind: Kind::Absent, .. }) = journal.version_before(index)? else {
        return None;
    };
    let (before, _) = journal.version_before(between)?;
    let without_line_ends = |index| {
        let mut content = journal.content(index).ok()??;
        content.retain(|&byte| byte != b'\r');
        Some(content)
    };
    let is_same = journal.digest(before)? == journal.digest(index)?
        || without_line_ends(before)? == without_line_ends(index)?;
    if is_same { Some(before) } else { None }
}

/// The deletion that the one at `index` only repeats, or else `index` itself. A stash brings a deleted
/// file back, and its pop deletes it again. Both are then the work of git, or of nobody known.
pub(crate) fn before_stashing(journal: &Journal, mut index: usize) -> usize {
    let basis = |version: &Version| version.maker.as_ref().map(|maker| maker.basis);
    while let Some(deletion) = journal.entry(index).version()
        && matches!(basis(deletion), None | Some(Basis::Rearranged))
        && let Some((between, comeback)) = journal.version_before(index)
        && basis(comeback) == basis(deletion)
        && let Some((earlier, Version { kind: Kind::Absent, .. })) = journal.version_before(between)
    {
        index = earlier;
    }
    index
}

/// The path that the file had when it was last clean, if it has been moved since.
pub(crate) fn former_name(journal: &Journal) -> Option<&FileKey> {
    versions_since_clean(journal).filter_map(|version| version.moved_from.as_ref()).last()
}

/// The path that `file` was moved from, unless the move was committed or undone.
pub(crate) fn uncommitted_move<'a>(
    journal: &'a Journal,
    file: &FileKey,
    summary: &Summary,
) -> Option<&'a FileKey> {
    let former_name = former_name(journal)?;
    if summary.is_committed || former_name == file { None } else { Some(former_name) }
}

/// The uncommitted versions that the one at `index` is built on, itself included, the latest first.
///
/// `head_digest` is the digest that the committed content has on disk, if that is known.
pub(crate) fn uncommitted_versions(
    journal: &Journal,
    index: usize,
    head_digest: Option<&str>,
) -> Vec<usize> {
    let mut found = Vec::new();
    let mut next = Some(index);
    while let Some(index) = next {
        next = index.checked_sub(1);
        let version = match journal.entry(index) {
            Entry::Version(version) => version,
            Entry::Clean => break,
            Entry::Committed(_) if is_new_commit(journal, index) => break,
            Entry::Committed(_) => continue,
        };
        if head_digest.is_some() && journal.digest(index) == head_digest {
            break;
        }
        // Content that comes back, as from the stash, is still the work of whoever first made it.
        if let Some(original) = same_content_earlier(journal, index, version) {
            next = Some(original);
            continue;
        }
        let is_deletion = version.kind == Kind::Absent;
        // That a new file did not exist before is nobody's work.
        if !is_deletion || found.is_empty() {
            found.push(index);
        }
        if is_deletion || version.maker.as_ref().is_some_and(|maker| maker.replaced_whole) {
            break;
        }
    }
    found
}

/// Whether the entry at `index` stands for a commit that changed the file. The first such entry
/// only says what HEAD held when the guard first asked. An empty id comes from a migration.
fn is_new_commit(journal: &Journal, index: usize) -> bool {
    (0..index).any(|earlier| match journal.entry(earlier) {
        Entry::Committed(id) => id.as_deref() != Some(""),
        _ => false,
    })
}

fn same_content_earlier(journal: &Journal, index: usize, version: &Version) -> Option<usize> {
    let has_an_author =
        version.maker.as_ref().is_some_and(|maker| maker.basis != Basis::Rearranged);
    if has_an_author {
        return None;
    }
    let digest = journal.digest(index)?;
    let same_bytes = (0..index).rev().find(|earlier| {
        journal.entry(*earlier).version().is_some() && journal.digest(*earlier) == Some(digest)
    });
    same_bytes.or_else(|| before_deletion(journal, index))
}

/// The indexes of the versions for which `property` differs from the version before. The first
/// version that has the property is among them: it was set then, or before that.
pub(crate) fn changes_of(journal: &Journal, property: impl Fn(Kind) -> Option<bool>) -> Vec<usize> {
    let mut changes = Vec::new();
    let mut previous = None;
    for (index, version) in journal.versions() {
        let Some(value) = property(version.kind) else { continue };
        if previous != Some(value) {
            changes.push(index);
        }
        previous = Some(value);
    }
    changes
}
