//! Keeps a chat's own record in the ledger up to date. That is also its heartbeat.

use std::time::Duration;

use anyhow::Result;
use decision::identity::{Forerunner, Namesake, carries_on, carries_on_after_move};
use hook_io::ChatInfo;
use ledger::{Chat, Ledger, Record, State};
use terms::Time;

use crate::host::Host;

/// How many earlier ids a chat keeps, of its own and of the host's.
const IDS_KEPT: usize = 64;

/// A record younger than this is not written again just to show that the chat is alive.
const FRESH_FOR: Duration = Duration::from_secs(30);

pub struct Enrolment<'a> {
    pub chat: &'a ChatInfo,
    pub host: &'a Host,
    pub now: Time,
}

impl Enrolment<'_> {
    /// The chat's record, if the ledger's is missing or out of date. Add it to any other record
    /// about the chat.
    pub fn record(&self, state: &State) -> Option<Record> {
        self.updated_record(state, true)
    }

    /// Like [`Enrolment::record`], but a chat that has only read, and resumes no work, needs none.
    pub fn record_if_it_has_work(&self, state: &State) -> Option<Record> {
        if state.chat(&self.chat.id).is_none() && self.resumed_chat(state).is_none() {
            return None;
        }
        self.updated_record(state, false)
    }

    /// Writes [`Enrolment::record_if_it_has_work`].
    pub fn refresh(&self, ledger: &Ledger) -> Result<()> {
        if ledger.read(|state| self.record_if_it_has_work(state).is_some())? {
            ledger.write(|state, records| records.extend(self.record_if_it_has_work(state)))?;
        }
        Ok(())
    }

    fn updated_record(&self, state: &State, is_about_to_work: bool) -> Option<Record> {
        let ChatInfo { id, session, name, .. } = self.chat;
        let was_resumed_elsewhere = state.current_chat_id(id) != id;
        if was_resumed_elsewhere {
            return None;
        }
        let stored = state.chat(id).map(|known| &known.chat);
        let mut chat = stored.cloned().unwrap_or_default();
        chat.id = id.clone();
        chat.process = self.host.process.clone();
        chat.host = self.host.name.map(str::to_owned);
        chat.lock.clone_from(&self.host.lock);
        if let Some(terminals) = &self.host.terminals {
            chat.terminals.clone_from(terminals);
        }
        if self.host.new_turn.is_some() {
            chat.turn.clone_from(&self.host.new_turn);
        }
        chat.ended = false;
        chat.is_working = self.chat.is_working.or(chat.is_working);

        let resumed = self.resumed_chat(state);
        if let Some(resumed) = resumed {
            chat.name.clone_from(&resumed.name);
            chat.sessions.extend_from_slice(&resumed.sessions);
            chat.former.extend_from_slice(&resumed.former);
            chat.former.push(resumed.id.clone());
        }
        if let Some(name) = name {
            chat.name.clone_from(name);
        }
        // A known session passes its name on to the next prompt. After `/clear` the new session
        // should get a name of its own, so it is not entered until it has one.
        let has_name = name.is_some() || resumed.is_some();
        if !chat.sessions.contains(session) && (has_name || is_about_to_work) {
            chat.sessions.push(session.clone());
        }
        keep_latest(&mut chat.sessions);
        keep_latest(&mut chat.former);

        if stored == Some(&chat) && self.now.distance(chat.at) < FRESH_FOR {
            return None;
        }
        Some(Record::Chat(Chat { at: self.now, ..chat }))
    }

    /// An earlier chat whose work this one carries on.
    fn resumed_chat<'s>(&self, state: &'s State) -> Option<&'s Chat> {
        let session = &self.chat.session;
        let me = state.chat(&self.chat.id);
        let has_worked_in_session = me.is_some_and(|me| me.chat.sessions.contains(session));
        for other in self.others_with_session(state, session) {
            let is_in_same_process = Some(other.process == self.host.process);
            let earlier = Namesake { is_open: other.is_open(self.now), is_in_same_process };
            if carries_on(earlier, has_worked_in_session) {
                return Some(other);
            }
        }
        let earlier_session = self.host.session_before_move(self.chat)?;
        self.others_with_session(state, &earlier_session).into_iter().find(|other| {
            carries_on_after_move(Forerunner {
                is_open: other.is_open(self.now),
                has_handed_over: self.host.has_handed_over(&other.process, self.chat),
            })
        })
    }

    fn others_with_session<'s>(&self, state: &'s State, session: &str) -> Vec<&'s Chat> {
        let chats = state.chats_with_session(session).into_iter().map(|known| &known.chat);
        chats.filter(|chat| chat.id != self.chat.id).collect()
    }
}

fn keep_latest<T>(ids: &mut Vec<T>) {
    ids.drain(..ids.len().saturating_sub(IDS_KEPT));
}
