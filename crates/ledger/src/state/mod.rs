//! What the records of the log add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use pathnorm::FileKey;
use serde::{Deserialize, Serialize};
use terms::{Actor, AgentId, CallId, ChatId, Time};

use crate::pages::PageFile;
use crate::record::*;
use crate::table::{Storable, Table};

mod stored;

pub(crate) use stored::StoredState;

const DECISIONS_KEPT: usize = 12;
const MADE_KEPT: usize = 500;
const NOTICES_KEPT: usize = 1000;
const ANSWERS_KEPT_FOR_A_FILE: usize = 50;
const GIT_RUNS_KEPT_FOR: Duration = Duration::from_secs(15 * 60);

/// A chat, and all that is recorded of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ChatState {
    /// The chat.
    pub chat: Chat,
    /// The files that it changed.
    pub claims: Table<FileKey, Claim>,
    /// The answers that it got, by file, the latest last.
    pub answers: Table<FileKey, Vec<Answer>>,
    /// When it, or one of its subagents, last read each file.
    pub readings: Table<(FileKey, Option<AgentId>), Reading>,
    /// Its commits and stash entries.
    pub made: Vec<Made>,
    /// The branch that it knows each checkout to be on, by the checkout's root.
    pub branches: Table<FileKey, String>,
    /// What it has yet to hear.
    pub notices: Vec<Notice>,
    /// Its last refused command.
    pub refusal: Option<Refusal>,
    /// The chats about which it got the answer "Share files".
    pub shares_with: BTreeSet<ChatId>,
    /// What the person lets it stage and commit.
    pub job: Option<Job>,
    /// The files that it was told hold a peer's work, each with that peer.
    pub warned_of: BTreeSet<(FileKey, ChatId)>,
}

impl ChatState {
    /// Its claims on `folder` and on the files below it.
    pub fn claims_in<'a>(
        &'a self,
        folder: &'a FileKey,
    ) -> impl Iterator<Item = (&'a FileKey, &'a Claim)> {
        entries_in(&self.claims, folder)
    }

    /// The answers that it got about `file`, the latest last.
    pub fn answers_about(&self, file: &FileKey) -> &[Answer] {
        self.answers.get(file).map_or(&[], Vec::as_slice)
    }

    /// Whether its question about the peer's `call` on `file` ended in `outcome`.
    pub fn has_answer(&self, file: &FileKey, call: &CallId, outcome: Outcome) -> bool {
        let answers = self.answers_about(file);
        answers.iter().any(|answer| answer.call == *call && answer.outcome == outcome)
    }

    /// The id of its latest commit.
    pub fn last_commit(&self) -> Option<&str> {
        Some(&self.made.iter().rfind(|made| !made.stash)?.oid)
    }

    /// Takes over the work of a chat that this one resumes. Where both have a record, this one's stays.
    fn inherit(&mut self, mut former: ChatState) {
        self.claims.fill_from(&former.claims);
        self.readings.fill_from(&former.readings);
        self.answers.fill_from(&former.answers);
        self.shares_with.append(&mut former.shares_with);
        self.made.append(&mut former.made);
        self.notices.append(&mut former.notices);
    }
}

/// The sum of the log.
///
/// The fields that serde skips grow with all the work of the past week. The index keeps those on
/// pages, so that a process reads only the parts that it needs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// Kept apart, so that the cost of a call does not grow with the chats that have ended.
    not_ended: BTreeMap<ChatId, Box<ChatState>>,
    #[serde(skip)]
    ended: Table<ChatId, Box<ChatState>>,
    /// For each chat that was resumed, the chat that resumed it.
    #[serde(skip)]
    resumed_by: Table<ChatId, ChatId>,
    /// Several processes may go by one session id. The one that took it last comes last.
    #[serde(skip)]
    by_session: Table<String, Vec<ChatId>>,
    /// The index that the tables read their pages from.
    #[serde(skip)]
    index: Option<Arc<PageFile>>,
    /// The calls under way.
    pub calls: BTreeMap<CallId, Call>,
    /// The commands that ran git lately.
    pub git_runs: Vec<GitRun>,
    /// Every file that has a journal.
    #[serde(skip)]
    pub summaries: Table<FileKey, Summary>,
    /// The counts that the status shows, by name.
    pub counts: BTreeMap<String, u64>,
    /// The last few decisions, the latest last.
    pub decisions: Vec<Remark>,
    /// The last failure.
    pub failure: Option<Remark>,
}

impl State {
    /// The id under which the work of the chat `id` goes now. It differs if that chat was resumed.
    pub fn current_chat_id<'a>(&'a self, id: &'a ChatId) -> &'a ChatId {
        if self.not_ended.contains_key(id) {
            return id;
        }
        self.resumed_by.get(id).unwrap_or(id)
    }

    /// Whether the two ids stand for one chat.
    pub fn is_same_chat(&self, one: &ChatId, other: &ChatId) -> bool {
        self.current_chat_id(one) == self.current_chat_id(other)
    }

    /// The chat with this id, or the one that resumed it.
    pub fn chat(&self, id: &ChatId) -> Option<&ChatState> {
        self.chat_with_id(self.current_chat_id(id))
    }

    fn chat_with_id(&self, id: &ChatId) -> Option<&ChatState> {
        self.not_ended.get(id).or_else(|| self.ended.get(id)).map(Box::as_ref)
    }

    /// Whether the chat `id` is open at `now`.
    pub fn is_open(&self, id: &ChatId, now: Time) -> bool {
        self.chat(id).is_some_and(|known| known.chat.is_open(now))
    }

    /// Whether the person lets the two chats share files. It is enough to have said so in one.
    pub fn share_files(&self, one: &ChatId, other: &ChatId) -> bool {
        let was_said_in = |chat: &ChatId, partner: &ChatId| {
            let mut partners = self.chat(chat).into_iter().flat_map(|known| &known.shares_with);
            partners.any(|id| self.is_same_chat(id, partner))
        };
        was_said_in(one, other) || was_said_in(other, one)
    }

    /// The chats that go by this id of the host's, the one that took it last first.
    pub fn chats_with_session(&self, session: &str) -> Vec<&ChatState> {
        let ids = self.by_session.get(&session.to_owned()).into_iter().flatten();
        ids.rev().filter_map(|id| self.chat_with_id(id)).collect()
    }

    /// Every chat, closed ones too, in no order.
    pub fn all_chats(&self) -> impl Iterator<Item = &ChatState> {
        self.not_ended.values().chain(self.ended.values()).map(Box::as_ref)
    }

    /// Who made the commit or stash entry `oid`. `None` if no chat is known to have.
    pub fn maker_of(&self, oid: &str) -> Option<Actor> {
        self.all_chats().find_map(|known| {
            let made = known.made.iter().find(|made| made.oid == oid)?;
            Some(Actor { chat: known.chat.id.clone(), agent: made.agent.clone() })
        })
    }

    /// The chats that are not known to have ended. Some may have been killed: see [`Chat::is_open`].
    pub fn chats_not_ended(&self) -> impl Iterator<Item = &ChatState> {
        self.not_ended.values().map(Box::as_ref)
    }

    /// Like [`State::chats_not_ended`], without the chat `me`.
    pub fn others_not_ended(&self, me: &ChatId) -> impl Iterator<Item = &ChatState> + use<'_> {
        let me = self.current_chat_id(me).clone();
        self.chats_not_ended().filter(move |other| other.chat.id != me)
    }

    /// The open chats other than `me`.
    pub fn peers_of(&self, me: &ChatId, now: Time) -> impl Iterator<Item = &ChatState> + use<'_> {
        self.others_not_ended(me).filter(move |other| other.chat.is_open(now))
    }

    /// The files that have a journal, in `folder` and below it.
    pub fn summaries_in<'a>(
        &'a self,
        folder: &'a FileKey,
    ) -> impl Iterator<Item = (&'a FileKey, &'a Summary)> {
        entries_in(&self.summaries, folder)
    }

    /// The files that open chats have claims on.
    pub(crate) fn files_of_open_chats(&self, now: Time) -> Vec<FileKey> {
        let open = self.chats_not_ended().filter(|known| known.chat.is_open(now));
        open.flat_map(|known| known.claims.keys().cloned()).collect()
    }

    pub(crate) fn apply(&mut self, record: Record) {
        match record {
            Record::Chat(chat) => self.apply_chat(chat),
            Record::Call(call) => {
                self.calls.insert(call.id.clone(), call);
            }
            Record::Finish(id) => {
                self.calls.remove(&id);
            }
            Record::GitRun(run) => {
                self.git_runs.retain(|earlier| {
                    let is_replaced = earlier.chat == run.chat && earlier.root == run.root;
                    !is_replaced && run.ended.since(earlier.ended) <= GIT_RUNS_KEPT_FOR
                });
                self.git_runs.push(run);
            }
            Record::Claim(chat, file, claim) => {
                self.chat_mut(&chat).claims.insert(file, claim);
            }
            Record::Release(chat, file) => {
                self.chat_mut(&chat).claims.remove(&file);
            }
            Record::Summary(file, summary) => {
                self.summaries.insert(file, summary);
            }
            Record::Read(actor, file, reading) => {
                self.chat_mut(&actor.chat).readings.insert((file, actor.agent), reading);
            }
            Record::Answer(chat, answer) => {
                let answers =
                    self.chat_mut(&chat).answers.get_or_insert_with(&answer.file, Vec::new);
                answers.retain(|earlier| earlier.call != answer.call);
                push_and_forget_oldest(answers, answer, ANSWERS_KEPT_FOR_A_FILE);
            }
            Record::Made(chat, made) => {
                push_and_forget_oldest(&mut self.chat_mut(&chat).made, made, MADE_KEPT);
            }
            Record::Branch(chat, root, branch) => {
                self.chat_mut(&chat).branches.insert(root, branch);
            }
            Record::Notice(chat, notice) => {
                push_and_forget_oldest(&mut self.chat_mut(&chat).notices, notice, NOTICES_KEPT);
            }
            Record::Heard(chat, heard) => {
                self.chat_mut(&chat).notices.retain(|notice| !heard.contains(notice));
            }
            Record::Refusal(chat, refusal) => self.chat_mut(&chat).refusal = refusal,
            Record::Share(chat, partner) => {
                self.chat_mut(&chat).shares_with.insert(partner);
            }
            Record::Job(chat, job) => self.chat_mut(&chat).job = job,
            Record::Warned(chat, file, peer) => {
                self.chat_mut(&chat).warned_of.insert((file, peer));
            }
            Record::Count(name, more) => {
                let count = self.counts.entry(name).or_default();
                *count = count.saturating_add(more);
            }
            Record::Decision(remark) => {
                push_and_forget_oldest(&mut self.decisions, remark, DECISIONS_KEPT);
            }
            Record::Failure(remark) => self.failure = Some(remark),
        }
    }

    fn apply_chat(&mut self, chat: Chat) {
        // Most of these records are heartbeats, which need no look at any page.
        if let Some(known) = self.not_ended.get_mut(&chat.id)
            && !chat.ended
            && known.chat.sessions == chat.sessions
            && known.chat.former == chat.former
        {
            known.chat = chat;
            return;
        }
        // A chat that was resumed has handed its work on, and does not come back.
        if self.resumed_by.contains_key(&chat.id) {
            return;
        }
        let id = chat.id.clone();
        let mut known = self.take_chat(&id).unwrap_or_default();
        for former_id in chat.former.iter().filter(|former_id| **former_id != id) {
            self.resumed_by.insert(former_id.clone(), id.clone());
            if let Some(former) = self.take_chat(former_id) {
                known.inherit(*former);
            }
        }
        for session in &chat.sessions {
            let ids = self.by_session.get_or_insert_with(session, Vec::new);
            if !ids.contains(&id) {
                ids.push(id.clone());
            }
        }
        known.chat = chat;
        if known.chat.ended {
            self.ended.insert(id, known);
        } else {
            self.not_ended.insert(id, known);
        }
    }

    fn take_chat(&mut self, id: &ChatId) -> Option<Box<ChatState>> {
        self.not_ended.remove(id).or_else(|| self.ended.take(id))
    }

    /// If a chat's own record was damaged, its other records are kept until it writes that one again.
    fn chat_mut(&mut self, id: &ChatId) -> &mut ChatState {
        let id = self.current_chat_id(id).clone();
        if let Some(known) = self.not_ended.get_mut(&id) {
            return known;
        }
        self.ended.get_or_insert_with(&id, || {
            let chat = Chat { id: id.clone(), ended: true, ..Chat::default() };
            Box::new(ChatState { chat, ..ChatState::default() })
        })
    }
}

/// The entries of `map` for `folder` and the files below it.
fn entries_in<'a, T: Storable>(
    map: &'a Table<FileKey, T>,
    folder: &'a FileKey,
) -> impl Iterator<Item = (&'a FileKey, &'a T)> {
    // `/repo-2` starts with `/repo` too, and may be sorted among that folder's files.
    map.iter_from(folder)
        .take_while(|(file, _)| file.as_str().starts_with(folder.as_str()))
        .filter(|(file, _)| folder.holds(file))
}

fn push_and_forget_oldest<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.push(item);
    if list.len() > most {
        list.remove(0);
    }
}
