//! Finds others' uncommitted lines that the chat has carried from one file to another.
//!
//! Authors are known file by file. If a chat cuts a peer's new function out of `app.js` and writes
//! it into `lib.js`, the record of `lib.js` shows it as the chat's. Only the record of `app.js`
//! knows better.

use std::collections::HashSet;

use anyhow::Result;
use decision::commands;
use pathnorm::FileKey;
use recorder::{Author, Recorder};
use terms::ChatId;

use super::changed_file::ChangedFile;

/// What the chat has taken out of others' uncommitted work in one checkout.
#[derive(Default)]
pub struct TakenLines {
    blocks: Vec<Block>,
}

struct Block {
    file: FileKey,
    /// The substance of each line, so that it is found under any indentation.
    lines: Vec<Vec<u8>>,
}

impl TakenLines {
    pub fn find(recorder: &Recorder, chat: &ChatId, root: &FileKey) -> Result<TakenLines> {
        let mut files = Vec::new();
        recorder.ledger().read(|state| {
            if let Some(known) = state.chat(chat) {
                files.extend(known.claims_in(root).map(|(file, _)| file.clone()));
            }
            // The call that runs this command has no claims yet.
            for call in state.calls.values() {
                if state.is_same_chat(&call.actor.chat, chat) {
                    files.extend(call.written_files().cloned());
                }
            }
        })?;
        // Where the chat has worked alone, it has taken nothing from anybody.
        let is_alone = |journal| recorder::sole_author(&journal).is_some_and(|it| it.chat == *chat);
        files.retain(|file| !recorder.ledger().copies().journal(file).is_ok_and(is_alone));
        files.retain(|file| file.is_in_checkout(root));
        files.sort();
        files.dedup();

        let is_chat = |author: Option<&Author>| author.is_some_and(|it| it.actor.chat == *chat);
        let mut blocks = Vec::new();
        recorder::with_records(recorder, &files, |record| {
            let Some(view) = &record.lines else { return Ok(()) };
            for block in view.history.taken_by(|number| is_chat(view.author(number))) {
                let lines = block.iter().map(|line| lines::substance(line)).collect();
                blocks.push(Block { file: record.file.clone(), lines });
            }
            Ok(())
        })?;
        Ok(TakenLines { blocks })
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Another file, whose taken lines are among those that the command takes from `changed`.
    pub fn source_of_lines_in(&self, changed: &ChangedFile) -> Option<&FileKey> {
        if self.is_empty() {
            return None;
        }
        let view = changed.lines()?;
        let on_disk: Vec<&[u8]> = lines::split(&view.now).collect();
        let mut added = HashSet::new();
        for change in view.history.changes(&view.head, &view.now) {
            if changed.takes_lines_of(change.author) {
                added.extend(on_disk[change.added].iter().map(|line| lines::substance(line)));
            }
        }
        for block in self.blocks.iter().filter(|block| block.file != *changed.file()) {
            let found = block.lines.iter().filter(|line| added.contains(*line)).count();
            if commands::is_block_carried_over(block.lines.len(), found) {
                return Some(&block.file);
            }
        }
        None
    }
}
