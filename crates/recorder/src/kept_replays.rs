//! Keeps the replays of long journals, so that the next look at such a file goes on from there.
//!
//! When two chats take turns in one file, each of their edits needs its line authors. Replaying all
//! versions each time would make the work grow with the square of the edits.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use ledger::{Entry, Journal};

use crate::conversion::{Conversion, Direction};
use crate::line_view::{Author, Replay, Replayed};

/// A shorter journal is replayed in less time than it takes to keep the result.
const FEWEST_ENTRIES: usize = 16;

/// These two limit the memory. A replay takes a few times the size of its journal.
const MOST_REPLAYS: usize = 2;
const MOST_JOURNAL_BYTES: u64 = 1 << 20;

/// All that the replay of one entry depends on.
#[derive(PartialEq)]
struct Input {
    entry: Entry,
    digest: Option<String>,
    author: Option<Author>,
}

struct Kept {
    direction: Direction,
    inputs: Vec<Input>,
    replay: Replay,
}

/// The latest comes first. One is used only for a journal that begins with the very entries that it
/// has been through, so it does not matter who has changed that journal since, or how.
#[derive(Default)]
pub(crate) struct KeptReplays(Mutex<VecDeque<Kept>>);

impl KeptReplays {
    /// Replays `journal`. `authors` holds the author of each of its entries.
    pub fn replay(
        &self,
        journal: &Journal,
        authors: &[Option<Author>],
        conversion: &Conversion,
    ) -> Result<Replayed> {
        if journal.len() < FEWEST_ENTRIES || journal.stored_bytes() > MOST_JOURNAL_BYTES {
            let mut replay = Replay::default();
            replay.catch_up(journal, authors, conversion)?;
            return Ok(replay.finish());
        }
        let as_input = |(index, entry): (usize, &Entry)| Input {
            entry: entry.clone(),
            digest: journal.digest(index).map(str::to_owned),
            author: authors[index].clone(),
        };
        let inputs: Vec<Input> = journal.entries().map(as_input).collect();
        let direction = conversion.direction();

        let mut replay = self.take(direction, &inputs).unwrap_or_default();
        replay.catch_up(journal, authors, conversion)?;
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.push_front(Kept { direction, inputs, replay: replay.clone() });
        all.truncate(MOST_REPLAYS);
        Ok(replay.finish())
    }

    fn take(&self, direction: Direction, inputs: &[Input]) -> Option<Replay> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |kept: &Kept| kept.direction == direction && inputs.starts_with(&kept.inputs);
        let position = all.iter().position(fits)?;
        Some(all.remove(position)?.replay)
    }
}
