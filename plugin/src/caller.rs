//! The chat on whose behalf the guard acts, and how the others look from there.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::time::{Duration, Instant};

use checkout::Checkout;
use decision::text::{self, Who};
use hook_io::{Reply, Sender};
use ledger::{Chat, Entry, MINUTE, Record, Remark, State};
use pathnorm::FileKey;

use crate::clock;
use crate::guard::{Guard, Result};

/// Earlier ids that a chat keeps, of its own and of Claude Code's.
const IDS_KEPT: usize = 64;

pub struct Caller<'a> {
    pub guard: &'a Guard,
    pub chat: Sender,
    pub now: u64,
    /// What the module will be told.
    pub reply: RefCell<Reply>,
    deadline: Instant,
    /// Called before anything slow, so that the chat's other requests need not wait for it.
    step_aside: &'a dyn Fn(),
    /// The chat's folder and its checkout.
    place: OnceCell<(FileKey, Option<FileKey>)>,
}

impl<'a> Caller<'a> {
    pub fn new(
        guard: &'a Guard,
        chat: Sender,
        patience: Duration,
        step_aside: &'a dyn Fn(),
    ) -> Caller<'a> {
        let (now, deadline) = (clock::now(), Instant::now() + patience);
        Caller {
            guard,
            chat,
            now,
            reply: RefCell::default(),
            deadline,
            step_aside,
            place: OnceCell::new(),
        }
    }

    /// Announces slow work, and says when it must be over.
    pub fn slow(&self) -> Instant {
        (self.step_aside)();
        self.deadline
    }

    pub fn git(&self, root: &FileKey) -> Checkout {
        Checkout::at(root.path()).until(self.slow())
    }

    /// Goes on after a failure, which the person is told of and `doctor` shows.
    pub fn survive<T>(&self, result: Result<T>) -> Option<T> {
        let cause = match result {
            Ok(value) => return Some(value),
            Err(cause) => cause,
        };
        // Where the ledger itself failed, the module remembers the cause.
        if matches!(cause.downcast_ref(), None | Some(ledger::Error::Settings(..))) {
            self.guard
                .ledger
                .append([Record::Failure(Remark { at: self.now, text: cause.to_string() })])
                .ok();
        }
        self.reply
            .borrow_mut()
            .failure
            .get_or_insert_with(|| text::failure(&cause.to_string(), self.slash()));
        None
    }

    pub fn note(&self, text: String) {
        self.reply.borrow_mut().notes.push(text);
    }

    pub fn slash(&self) -> &str {
        self.chat.slash.as_deref().unwrap_or("guard")
    }

    pub fn is_me(&self, state: &State, id: &str) -> bool {
        state.heir(id) == state.heir(&self.chat.id)
    }

    /// The other chats that may be open. Ask [`Chat::is_open`] last: it costs a system call.
    pub fn others<'s>(&self, state: &'s State) -> impl Iterator<Item = &'s Entry> {
        let me = state.entry(&self.chat.id);
        state.unended().filter(move |entry| me.is_none_or(|me| !std::ptr::eq(me, *entry)))
    }

    pub fn is_peer(&self, state: &State, id: &str) -> bool {
        !self.is_me(state, id) && state.entry(id).is_some_and(|entry| entry.chat.is_open(self.now))
    }

    /// What the chat `id` is called in front of this one.
    pub fn who(&self, state: &State, id: &str) -> Who {
        let chat = state.entry(id).map(|entry| &entry.chat);
        let name = chat
            .filter(|_| !self.guard.is_recording())
            .map(|chat| chat.name.clone())
            .unwrap_or_default();
        match chat {
            _ if self.is_me(state, id) => Who::Me,
            Some(chat) if chat.is_open(self.now) => Who::Peer(name),
            _ => Who::Closed(name),
        }
    }

    pub fn place(&self) -> &(FileKey, Option<FileKey>) {
        self.place.get_or_init(|| {
            let cwd = FileKey::of(Path::new(&self.chat.cwd));
            (cwd.clone(), cwd.checkout())
        })
    }

    /// `file` for reading: from the top of this checkout, or else in full.
    pub fn shown(&self, file: &FileKey) -> String {
        let (cwd, root) = self.place();
        let from_home = || Some(format!("~/{}", file.below(&self.guard.home)?));
        let near = file.below(root.as_ref().unwrap_or(cwd)).filter(|name| !name.is_empty());
        near.or_else(from_home).unwrap_or_else(|| file.path().display().to_string())
    }

    /// `file` for pasting into the chat's shell.
    pub fn argument(&self, file: &FileKey) -> String {
        let path = file
            .below(&self.place().0)
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| slashed(file));
        shell::quote(&if path.starts_with(['-', ':']) { format!("./{path}") } else { path })
            .into_owned()
    }

    pub fn decision(&self, what: &str, outcome: &str) -> Record {
        Record::Decision(Remark {
            at: self.now,
            text: format!("chat {}: {what}: {outcome}", self.chat.id),
        })
    }

    /// This chat's record, if the ledger's is out of date. One that has never edited, and does not
    /// resume one that has, needs none until it is `editing`.
    pub fn enrolment(&self, state: &State, editing: bool) -> Option<Record> {
        let Sender { id, session, name, .. } = &self.chat;
        let known = state.entry(id).map(|entry| &entry.chat);
        let resumed = state.with_session(session).map(|entry| &entry.chat).filter(|chat| {
            // The same session in the same process is this chat before its module was reloaded.
            chat.id != *id && (chat.process == self.guard.process || !chat.is_open(self.now))
        });
        if state.heir(id) != id || (known.is_none() && resumed.is_none() && !editing) {
            return None;
        }
        let mut chat = Chat {
            id: id.clone(),
            process: self.guard.process.clone(),
            ended: false,
            ..known.cloned().unwrap_or_default()
        };
        if let Some(old) = resumed {
            chat.name.clone_from(&old.name);
            chat.sessions.extend_from_slice(&old.sessions);
            chat.former.extend(old.former.iter().chain([&old.id]).cloned());
        } else if let Some(name) = name {
            chat.name.clone_from(name);
        }
        // A known session passes its name on, so a new one waits for its own.
        if !chat.sessions.contains(session) && (name.is_some() || editing) {
            chat.sessions.push(session.clone());
        }
        for ids in [&mut chat.sessions, &mut chat.former] {
            ids.drain(..ids.len().saturating_sub(IDS_KEPT));
        }
        let fresh = known == Some(&chat) && self.now.abs_diff(chat.at) < MINUTE / 2;
        (!fresh).then_some(Record::Chat(Chat { at: self.now, ..chat }))
    }

    /// Brings this chat's record up to date, which is also its heartbeat.
    pub fn enrol(&self) -> Result<()> {
        let ledger = &self.guard.ledger;
        if ledger.read(|state| self.enrolment(state, false).is_some())? {
            ledger.write(|state, records| records.extend(self.enrolment(state, false)))?;
        }
        Ok(())
    }
}

/// A whole path with forward slashes, which every shell on Windows takes too.
pub fn slashed(file: &FileKey) -> String {
    file.path().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
