//! A file's record, read: its versions, and whose work is in it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use decision::removal::WordsKept;
use ledger::{Basis, Journal, Kind, Summary, Version};
use pathnorm::FileKey;

use crate::batch::Batch;
use crate::conversion::Conversion;
use crate::line_view::{Author, LineView};
use crate::{sole_author, whole_file};

/// All that the guard knows about one file. Wherever an author is `None`, the work is the person's,
/// or nobody's that is known.
pub struct FileRecord {
    /// The file.
    pub file: FileKey,
    /// Its exact versions. The latest one is what is on disk.
    pub journal: Journal,
    /// Converts between those, its blobs, and the content in [`FileRecord::lines`].
    pub conversion: Conversion,
    /// Who wrote which lines. `None` if the file is known only as a whole: it is binary, a link, too
    /// large or a secret, or some uncommitted version of it was.
    pub lines: Option<LineView>,
    /// The path under which HEAD still holds it, if it was moved and the move is not committed. What
    /// this record calls committed is then the content of that path.
    pub moved_from: Option<FileKey>,
    /// For each entry of the journal, who made it.
    authors: Vec<Option<Author>>,
    versions_without_lines: BTreeSet<usize>,
    head_digest: Option<String>,
    converted_digests: BTreeMap<usize, String>,
    /// For each entry, once somebody has asked. Counting means unpacking two versions.
    pub(crate) words_kept: Vec<OnceCell<WordsKept>>,
}

impl FileRecord {
    pub(crate) fn read(
        batch: &mut Batch,
        file: &FileKey,
        journal: Journal,
        summary: &Summary,
    ) -> Result<FileRecord> {
        FileRecord::read_sparing_lines(batch, file, journal, summary, false)
    }

    /// With `may_spare`, a file that has a sole author is known only as a whole.
    pub(crate) fn read_sparing_lines(
        batch: &mut Batch,
        file: &FileKey,
        journal: Journal,
        summary: &Summary,
        may_spare: bool,
    ) -> Result<FileRecord> {
        let authors: Vec<Option<Author>> = batch.recorder.ledger().read(|state| {
            let makers = journal.entries().map(|(_, entry)| entry.version()?.maker.as_ref());
            makers.map(|maker| Some(Author::of(maker?, state))).collect()
        })?;
        let form = batch.form(file)?;
        let conversion =
            Conversion::new(&batch.git, file, form, || latest_saved_content(&journal))?;
        let replayed = if may_spare && sole_author::sole_author(&journal).is_some() {
            sole_author::without_lines(&journal)
        } else {
            batch.recorder.store.replays.replay(&journal, &authors, &conversion)?
        };
        let former_name = whole_file::uncommitted_move(&journal, file, summary).cloned();

        let mut record = FileRecord {
            file: file.clone(),
            words_kept: vec![OnceCell::new(); journal.len()],
            journal,
            conversion,
            lines: replayed.view,
            moved_from: former_name,
            authors,
            versions_without_lines: replayed.versions_without_lines,
            head_digest: replayed.head_digest,
            converted_digests: replayed.converted_digests,
        };
        // The lines that such a version changed would pass for nobody's.
        let hides_a_chats_lines =
            |index: &usize| !record.has_lines(*index) && record.author_of_work(*index).is_some();
        if record.uncommitted_versions().iter().any(hides_a_chats_lines) {
            record.lines = None;
        }
        Ok(record)
    }

    /// The version at `index` in the journal, if that entry is one.
    pub fn version(&self, index: usize) -> Option<&Version> {
        self.journal.entry(index).version()
    }

    /// What is on disk.
    pub fn kind(&self) -> Kind {
        self.journal.latest_version().map_or(Kind::Absent, |(_, version)| version.kind)
    }

    /// Whose call made the version at `index`, even if it only ran git.
    pub fn maker_of(&self, index: usize) -> Option<&Author> {
        self.authors[index].as_ref()
    }

    /// Whose work the version at `index` is. Running git makes nobody an author.
    pub fn author_of_work(&self, index: usize) -> Option<&Author> {
        let maker = self.version(index)?.maker.as_ref()?;
        if maker.basis == Basis::Rearranged { None } else { self.maker_of(index) }
    }

    /// Every chat and subagent that has worked on the file, whether or not any of that work is left.
    pub fn all_authors(&self) -> BTreeSet<&Author> {
        (0..self.journal.len()).filter_map(|index| self.author_of_work(index)).collect()
    }

    /// The authors of the uncommitted versions that the file on disk is built on. This is how a file
    /// with no [`FileRecord::lines`] is guarded.
    pub fn authors_of_whole_file(&self) -> BTreeSet<Option<Author>> {
        let versions = self.uncommitted_versions();
        versions.into_iter().map(|index| self.author_of_work(index).cloned()).collect()
    }

    /// Who last made the file executable, or took that away.
    pub fn author_of_mode(&self) -> Option<&Author> {
        let changes = self.changes_of_mode();
        // A mode that git took away and brought back, as with a stash, is still its first author's.
        let basis_of = |index: usize| Some(self.version(index)?.maker.as_ref()?.basis);
        for pair in changes.rchunks(2) {
            let change = *pair.last()?;
            let may_be_persons_stash = pair.iter().all(|index| basis_of(*index).is_none());
            if basis_of(change) != Some(Basis::Rearranged) && !may_be_persons_stash {
                return self.author_of_work(change);
            }
        }

        None
    }

    /// The first version that exists, and each later one that turned the executable bit on or off.
    pub fn changes_of_mode(&self) -> Vec<usize> {
        whole_file::changes_of(&self.journal, |kind| match kind {
            Kind::Absent => None,
            _ => Some(kind.is_executable()),
        })
    }

    /// Who last created, deleted or moved the file.
    pub fn author_of_existence(&self) -> Option<&Author> {
        let last_move = self.journal.versions().rfind(|(_, version)| version.moved_from.is_some());
        let last_change =
            whole_file::changes_of(&self.journal, |kind| Some(kind != Kind::Absent)).pop();
        let index = last_change.max(last_move.map(|(index, _)| index))?;
        // A new file that comes back, as from the stash, is still the work of whoever created it.
        match self.author_of_work(index) {
            None if self.kind() != Kind::Absent => {
                let versions = self.uncommitted_versions_from(index);
                self.author_of_work(*versions.last()?)
            }
            None => self.author_of_work(whole_file::before_stashing(&self.journal, index)),
            author => author,
        }
    }

    fn uncommitted_versions(&self) -> Vec<usize> {
        match self.journal.len() {
            0 => Vec::new(),
            entries => self.uncommitted_versions_from(entries - 1),
        }
    }

    /// The uncommitted versions that the one at `index` is built on, the latest first.
    pub fn uncommitted_versions_from(&self, index: usize) -> Vec<usize> {
        whole_file::uncommitted_versions(&self.journal, index, self.head_digest.as_deref())
    }

    /// Whether the version at `index` is text that was saved, or is absent.
    pub fn has_lines(&self, index: usize) -> bool {
        !self.versions_without_lines.contains(&index)
    }

    /// Whether git would find no change in `content`, from the disk.
    pub fn is_committed_content(&self, content: &[u8]) -> Result<bool> {
        Ok(self.head_digest == Some(ledger::digest(&self.conversion.of_version(content)?)))
    }

    /// Whether the version at `index` has the content that is committed.
    pub fn is_as_committed(&self, index: usize) -> bool {
        let converted = self.converted_digests.get(&index).map(String::as_str);
        let digest = converted.or(self.journal.digest(index));
        digest.is_some() && digest == self.head_digest.as_deref()
    }
}

fn latest_saved_content(journal: &Journal) -> Result<Option<Vec<u8>>> {
    let mut saved = journal.versions().rev().filter(|(index, _)| journal.digest(*index).is_some());
    match saved.next() {
        Some((index, _)) => Ok(journal.content(index)?),
        None => Ok(None),
    }
}
