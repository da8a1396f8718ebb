//! Replays a journal's versions to learn who wrote which lines.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use ledger::{Basis, Entry, Journal, Kind, Maker, State};
use lines::{History, Writer};
use terms::Actor;

use crate::conversion::Conversion;

/// How many bytes of versions go to git at a time, where they have to be converted.
const BYTES_CONVERTED_AT_ONCE: usize = 4 << 20;

/// A chat or a subagent, as the author of some work.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Author {
    /// Who it is. If the chat was resumed, this is the chat that resumed it.
    pub actor: Actor,
    /// The work is only presumed to be this actor's.
    pub is_presumed: bool,
}

impl Author {
    pub(crate) fn of(maker: &Maker, state: &State) -> Author {
        let chat = state.current_chat_id(&maker.actor.chat).clone();
        let actor = Actor { chat, agent: maker.actor.agent.clone() };
        Author { actor, is_presumed: maker.basis == Basis::Presumed }
    }
}

/// A file whose lines are known. All content here is in line form: see [`Conversion`].
#[derive(Clone, Default)]
pub struct LineView {
    /// Who added and removed each line. [`LineView::author`] says whom its numbers stand for.
    pub history: History,
    /// The file as committed. Empty if it is not.
    pub head: Vec<u8>,
    /// The file as it is on disk. Empty if it is absent.
    pub now: Vec<u8>,
    /// The author that the history calls 1 comes first.
    authors: Vec<Author>,
    /// For each step of the history, the index of its entry in the journal.
    entry_of_step: Vec<usize>,
}

impl LineView {
    /// Whom a number in the history stands for. `None` is the person, or nobody known.
    pub fn author(&self, number: lines::Author) -> Option<&Author> {
        self.authors.get((number.0 as usize).checked_sub(1)?)
    }

    /// The authors of the changes from `older` to `newer`.
    pub fn authors_between(&self, older: &[u8], newer: &[u8]) -> BTreeSet<Option<Author>> {
        let changes = self.history.changes(older, newer);
        changes.iter().map(|change| self.author(change.author).cloned()).collect()
    }

    /// The index in the journal of a step of the history.
    pub fn entry_of_step(&self, step: usize) -> usize {
        self.entry_of_step[step]
    }

    /// The first step of the history whose entry is at `index` in the journal, or after it.
    pub fn first_step_from(&self, index: usize) -> usize {
        self.entry_of_step.partition_point(|entry| *entry < index)
    }

    fn number_for(&mut self, author: &Author) -> lines::Author {
        if !self.authors.contains(author) {
            self.authors.push(author.clone());
        }
        let index = self.authors.iter().position(|known| known == author).unwrap_or_default();
        lines::Author(index as u32 + 1)
    }

    fn push(&mut self, index: usize, content: &[u8], writer: Writer) {
        self.history.push(content, writer);
        self.entry_of_step.push(index);
    }

    fn push_by_maker(
        &mut self,
        index: usize,
        content: &[u8],
        maker: &Maker,
        number: lines::Author,
        previous_maker: Option<&Maker>,
    ) {
        let follows_own_write = previous_maker
            .is_some_and(|previous| previous.call == maker.call && previous.replaced_whole);
        match maker.basis {
            Basis::Rearranged if follows_own_write => {
                self.history.push_merge_of_last_step(content, number)
            }

            Basis::Rearranged => self.history.push(content, Writer::Rearranges(number)),
            Basis::Stated if !maker.replaced_whole => {
                self.history.push_targeted_edit(content, number)
            }
            _ => self.history.push(content, Writer::Writes(number)),
        };
        self.entry_of_step.push(index);
    }
}

/// What replaying a journal showed.
pub(crate) struct Replayed {
    /// `None` if the file as it is now, or as it is committed, has no lines.
    pub view: Option<LineView>,
    /// The versions that are not text, or whose content was not saved.
    pub versions_without_lines: BTreeSet<usize>,
    /// The digest of the committed content in line form.
    pub head_digest: Option<String>,
    /// The digest of each version in line form, where that is not its form on disk.
    pub converted_digests: BTreeMap<usize, String>,
}

/// A replay that has come to some entry of a journal, and can go on from there.
#[derive(Clone, Default)]
pub(crate) struct Replay {
    /// How many entries it has been through.
    entries: usize,
    view: LineView,
    versions_without_lines: BTreeSet<usize>,
    head_digest: Option<String>,
    converted_digests: BTreeMap<usize, String>,
    head_has_lines: bool,
    latest_has_lines: bool,
    previous_is_unknown: bool,
    previous_maker: Option<Maker>,

    commit_is_fresh: bool,
}

impl Replay {
    /// Goes on to the end of `journal`. `authors` holds the author of each of its entries.
    pub fn catch_up(
        &mut self,
        journal: &Journal,
        authors: &[Option<Author>],
        conversion: &Conversion,
    ) -> Result<()> {
        let rest = self.entries..journal.len();
        replay_in_line_form(journal, rest, conversion, &mut |index, entry, content| {
            match entry {
                Entry::Clean => {}
                Entry::Committed(_) => self.add_commit(entry, content),
                Entry::Version(version) => {
                    if conversion.converts_versions()
                        && let Some(content) = content
                    {
                        self.converted_digests.insert(index, ledger::digest(content));
                    }
                    let maker = version.maker.as_ref().zip(authors[index].as_ref());
                    self.add_version(index, entry, content, maker);
                    self.previous_maker.clone_from(&version.maker);
                }
            }
            Ok(())
        })?;
        self.entries = journal.len();
        Ok(())
    }

    fn add_commit(&mut self, entry: &Entry, content: Option<&[u8]>) {
        let text = text_of(entry, content);
        self.head_digest = content.map(ledger::digest);
        self.head_has_lines = text.is_some();
        self.view.head = text.unwrap_or_default().to_vec();
        self.view.history.mark_committed(&self.view.head);
        self.commit_is_fresh = true;
    }

    fn add_version(
        &mut self,
        index: usize,
        entry: &Entry,
        content: Option<&[u8]>,
        maker: Option<(&Maker, &Author)>,
    ) {
        const NOBODY: Writer = Writer::Writes(lines::Author::NOBODY);
        let text = text_of(entry, content);
        self.latest_has_lines = text.is_some();
        if text.is_none() {
            self.versions_without_lines.insert(index);
        }
        // An unsaved version may hold every line, so it takes none away.
        if text.is_none() && content.is_none() {
            self.previous_is_unknown = true;
            return;
        }
        let (view, text) = (&mut self.view, text.unwrap_or_default());
        if let Some((maker, author)) = maker
            && !self.previous_is_unknown
        {
            // A script may be the first to change a file. It started from the committed one.
            if view.entry_of_step.is_empty() {
                view.push(index, &view.head.clone(), NOBODY);
            }
            let number = view.number_for(author);
            view.push_by_maker(index, text, maker, number, self.previous_maker.as_ref());
        } else {
            view.push(index, text, NOBODY);
        }
        self.previous_is_unknown = false;
        // One command may change a file and commit it. The commit is then noted first.
        if std::mem::take(&mut self.commit_is_fresh) {
            view.history.mark_committed(&view.head);
        }
    }

    pub fn finish(self) -> Replayed {
        let Replay { mut view, versions_without_lines, head_digest, converted_digests, .. } = self;
        let view = if self.head_has_lines && self.latest_has_lines {
            view.history.mark_committed(&view.head);
            view.now = view.history.content();
            Some(view)
        } else {
            None
        };
        Replayed { view, versions_without_lines, head_digest, converted_digests }
    }
}

/// The lines of an entry. An absent file has none, which is not the same as being binary.
pub(crate) fn text_of<'a>(entry: &Entry, content: Option<&'a [u8]>) -> Option<&'a [u8]> {
    match entry {
        Entry::Committed(None) => Some(&[]),
        Entry::Version(version) if version.kind == Kind::Absent => Some(&[]),
        Entry::Version(version) if version.kind == Kind::Symlink => None,
        _ => match content {
            Some(content) if lines::is_text(content) => Some(content),
            _ => None,
        },
    }
}

type Visitor<'a> = dyn FnMut(usize, &Entry, Option<&[u8]>) -> Result<()> + 'a;

/// Like [`Journal::replay`], with all content in line form.
pub(crate) fn replay_in_line_form(
    journal: &Journal,
    range: Range<usize>,
    conversion: &Conversion,
    visit: &mut Visitor,
) -> Result<()> {
    if !conversion.converts_versions() {
        return journal.replay(range, |index, entry, content| match (entry, content) {
            (Entry::Committed(_), Some(blob)) => {
                visit(index, entry, Some(&conversion.of_blob(blob)?))
            }
            _ => visit(index, entry, content),
        });
    }
    let mut waiting = Vec::new();
    let mut waiting_bytes = 0;
    journal.replay(range, |index, _, content| -> Result<()> {
        waiting.push(WaitingEntry { index, content: content.map(<[u8]>::to_vec) });
        waiting_bytes += content.map_or(0, <[u8]>::len);
        if waiting_bytes >= BYTES_CONVERTED_AT_ONCE {
            waiting_bytes = 0;
            convert_and_visit(journal, std::mem::take(&mut waiting), conversion, visit)?;
        }
        Ok(())
    })?;
    convert_and_visit(journal, waiting, conversion, visit)
}

struct WaitingEntry {
    index: usize,
    content: Option<Vec<u8>>,
}

fn convert_and_visit(
    journal: &Journal,
    mut entries: Vec<WaitingEntry>,
    conversion: &Conversion,
    visit: &mut Visitor,
) -> Result<()> {
    let mut from_disk: Vec<&mut Vec<u8>> = Vec::new();
    for WaitingEntry { index, content } in &mut entries {
        let version = journal.entry(*index).version();
        if version.is_some_and(|version| matches!(version.kind, Kind::File(_))) {
            from_disk.extend(content.as_mut());
        }
    }
    let originals: Vec<&[u8]> = from_disk.iter().map(|content| content.as_slice()).collect();
    let converted = conversion.of_versions(&originals)?;
    for (content, converted) in from_disk.into_iter().zip(converted) {
        *content = converted;
    }
    for WaitingEntry { index, content } in entries {
        visit(index, journal.entry(index), content.as_deref())?;
    }
    Ok(())
}
