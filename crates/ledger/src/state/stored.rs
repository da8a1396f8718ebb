//! A [`State`] as the index holds it.

use std::sync::Arc;
use std::{io, mem};

use pathnorm::FileKey;
use serde::{Deserialize, Serialize};
use terms::{AgentId, ChatId};

use super::State;
use crate::error::Error;
use crate::pages::{PageFile, PageWriter};
use crate::table::{PageList, Table};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredState {
    /// All that is not on pages.
    rest: State,
    ended: PageList<ChatId>,
    resumed_by: PageList<ChatId>,
    by_session: PageList<String>,
    summaries: PageList<FileKey>,
    /// One for each chat that has not ended, in the order of their ids.
    chats: Vec<PagesOfChat>,
}

#[derive(Serialize, Deserialize)]
struct PagesOfChat {
    claims: PageList<FileKey>,
    readings: PageList<(FileKey, Option<AgentId>)>,
}

impl State {
    /// Whether a page could not be read. What was looked up in this state may then be wrong.
    pub(crate) fn is_damaged(&self) -> bool {
        self.index.as_ref().is_some_and(|index| index.is_damaged())
    }

    /// Writes its large tables to `writer`.
    pub(crate) fn store(mut self, writer: &mut PageWriter) -> io::Result<StoredState> {
        let mut chats = Vec::new();
        for known in self.not_ended.values_mut() {
            chats.push(PagesOfChat {
                claims: mem::take(&mut known.claims).store(writer)?,
                readings: mem::take(&mut known.readings).store(writer)?,
            });
        }
        let stored = StoredState {
            ended: self.ended.store(writer)?,
            resumed_by: self.resumed_by.store(writer)?,
            by_session: self.by_session.store(writer)?,
            summaries: self.summaries.store(writer)?,
            chats,
            rest: self,
        };
        if stored.rest.is_damaged() {
            return Err(io::Error::new(io::ErrorKind::InvalidData, Error::DamagedIndex));
        }
        Ok(stored)
    }
}

impl StoredState {
    /// The state again. None of its pages is read yet.
    pub fn load(mut self, index: Arc<PageFile>) -> State {
        for (known, pages) in self.rest.not_ended.values_mut().zip(self.chats) {
            known.claims = Table::load(&index, pages.claims);
            known.readings = Table::load(&index, pages.readings);
        }
        State {
            ended: Table::load(&index, self.ended),
            resumed_by: Table::load(&index, self.resumed_by),
            by_session: Table::load(&index, self.by_session),
            summaries: Table::load(&index, self.summaries),
            index: Some(index),
            ..self.rest
        }
    }
}
