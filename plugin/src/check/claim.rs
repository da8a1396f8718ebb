//! Looks for peers' changes to a call's files and enters the call in the ledger, as one step.
//!
//! Both happen under the ledger's lock. So of two chats that go for one file at the same instant,
//! the second always finds the first.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use decision::Reason;
use decision::calls::{self, EarlierCall};
use decision::edit::{self, Circumstances, Concern, Intention, Standing};
use decision::question::{Question, Subject};
use hook_io::{Action, CallStart, Messages};
use ledger::{Call, Outcome, Record, Settings, State, Target, Touch, Unasked};
use pathnorm::FileKey;
use recorder::{clock, files, is_under_way};
use terms::{AgentId, ChatId};

use super::dialog::{self, Approvals, PeerChange};
use super::intent::{Intent, Planned};
use crate::request::Request;

/// The system offers no way to wait for another process's record, so the ledger is read this often.
pub const POLLING_INTERVAL: Duration = Duration::from_millis(2);

/// A call that is to be entered in the ledger.
#[derive(Clone, Copy)]
pub struct Claiming<'a> {
    pub request: &'a Request<'a>,
    pub call: &'a CallStart,
    pub intent: &'a Intent,
    pub settings: &'a Settings,
    /// Why its git steps may run, if it has any.
    pub git_reason: Option<Reason>,
}

/// A peer's change that may raise the question.
pub struct OpenChange {
    pub change: PeerChange,
    pub concern: Concern,
}

pub enum Attempt {
    /// The call is in the ledger.
    Claimed {
        call: Box<Call>,
        /// A peer or a running subagent has worked in one of its files.
        involves_others: bool,
    },
    /// It is not, because of these changes. The latest comes first.
    Contested(Vec<OpenChange>),
}

/// The peers' changes to a call's files, sorted by what the rule says about each.
#[derive(Default)]
struct Sorted {
    open: Vec<OpenChange>,
    excused: Vec<(PeerChange, Reason)>,
}

impl Claiming<'_> {
    /// If another call is writing one of the files just now, this first waits briefly for its end.
    pub fn attempt(&self, approvals: &Approvals, messages: &mut Messages) -> Result<Attempt> {
        let started = Instant::now();
        loop {
            let attempt = self.request.ledger().write(|state, records| {
                let Sorted { mut open, excused } = self.sort_peer_changes(state, approvals);
                if !open.is_empty() {
                    open.sort_by_key(|open| Reverse(open.change.at));
                    return Some(Attempt::Contested(open));
                }
                if self.should_wait(state, started.elapsed()) {
                    return None;
                }
                Some(self.enter(state, approvals, &excused, records, messages))
            })?;
            if let Some(attempt) = attempt {
                return Ok(attempt);
            }
            self.request.begin_slow_work();
            std::thread::sleep(POLLING_INTERVAL);
        }
    }

    fn sort_peer_changes(&self, state: &State, approvals: &Approvals) -> Sorted {
        let now = self.request.now;
        let circumstances = Circumstances {
            window: self.settings.window(),
            ask_only_for_lines: self.settings.ask_lines,
            nobody_is_there: approvals.nobody_is_there,
            questions_answered: approvals.questions_answered,
        };
        let me = state.chat(&self.call.actor.chat);
        let mut sorted = Sorted::default();
        for change in self.latest_peer_changes(state) {
            if approvals.accepted.iter().any(|it| it.file == change.file && it.call == change.call)
            {
                sorted.excused.push((change, Reason::ProceedStillHolds));
                continue;
            }
            if let Some((_, reason)) = approvals.settled.iter().find(|(it, _)| *it == change) {
                sorted.excused.push((change, *reason));
                continue;
            }
            let last_answer = me.and_then(|me| me.answers_about(&change.file).last());
            let facts = edit::PeerChange {
                peer_is_open: state.is_open(&change.chat, now),
                age: now.distance(change.at),
                was_accepted: me.is_some_and(|me| {
                    me.has_answer(&change.file, &change.call, Outcome::Proceeded)
                }),
                was_declined: last_answer.is_some_and(|answer| answer.outcome == Outcome::Declined),
                files_are_shared: state.share_files(&self.call.actor.chat, &change.chat),
                intention: match self.intent.targets[&change.file].touch {
                    Touch::Name => Intention::MayOnlyRead,
                    Touch::Replace | Touch::Delete => Intention::DropContent,
                    Touch::Change | Touch::Append | Touch::MoveFrom(_) => Intention::ChangePart,
                },
            };
            match edit::standing(&facts, &circumstances) {
                Standing::Open(concern) => sorted.open.push(OpenChange { change, concern }),
                Standing::Excused(reason) => sorted.excused.push((change, reason)),
            }
        }
        sorted
    }

    /// For each other chat and each of the call's files, that chat's call under way or its claim.
    fn latest_peer_changes(&self, state: &State) -> Vec<PeerChange> {
        let me = &self.call.actor.chat;
        let mut latest: BTreeMap<(&FileKey, &ChatId), PeerChange> = BTreeMap::new();
        for other in state.others_not_ended(me) {
            for file in self.intent.targets.keys() {
                if let Some(claim) = other.claims.get(file) {
                    let chat = other.chat.id.clone();
                    let change = PeerChange {
                        file: file.clone(),
                        chat,
                        call: claim.call.clone(),
                        at: claim.at,
                    };
                    latest.insert((file, &other.chat.id), change);
                }
            }
        }
        for call in state.calls.values().filter(|call| !state.is_same_chat(&call.actor.chat, me)) {
            let chat = state.current_chat_id(&call.actor.chat);
            for file in call.written_files().filter(|file| self.intent.targets.contains_key(file)) {
                let is_latest = latest.get(&(file, chat)).is_none_or(|claim| claim.at <= call.at);
                if is_latest && is_under_way(state, call, self.request.now) {
                    let change = PeerChange {
                        file: file.clone(),
                        chat: chat.clone(),
                        call: call.id.clone(),
                        at: call.at,
                    };
                    latest.insert((file, chat), change);
                }
            }
        }
        latest.into_values().collect()
    }

    fn should_wait(&self, state: &State, waited: Duration) -> bool {
        let kind = kind_of(self.call);
        let is_written_here = |file: &FileKey| {
            self.intent.targets.get(file).is_some_and(|planned| planned.touch != Touch::Name)
        };
        // While two subagents' commands both name the guard, it cannot tell which of them runs it.
        let runs_guard_too = |other: &Call| {
            let is_sibling =
                other.actor.chat == self.call.actor.chat && other.actor != self.call.actor;
            self.intent.runs_guard && other.runs_guard && other.ended.is_none() && is_sibling
        };
        let mut overlapping = state.calls.values().filter(|other| {
            other.id != self.call.id
                && (other.written_files().any(is_written_here) || runs_guard_too(other))
        });
        overlapping.any(|other| {
            let now = clock::now();
            let earlier =
                EarlierCall { age: now.distance(other.at), is_in_background: other.background };
            calls::should_wait(kind, waited, earlier)
                && is_under_way(state, other, now)
                && !self.request.is_out_of_time()
        })
    }

    fn enter(
        &self,
        state: &State,
        approvals: &Approvals,
        excused: &[(PeerChange, Reason)],
        records: &mut Vec<Record>,
        messages: &mut Messages,
    ) -> Attempt {
        let unasked = self.changes_not_yet_told_of(state, excused);
        messages.for_model.extend(self.note_for_unattended(state, &unasked));
        let targets = self.intent.targets.iter();
        let call = Call {
            id: self.call.id.clone(),
            actor: self.call.actor.clone(),
            is_edit: kind_of(self.call) == calls::Kind::Edit,
            is_patch: matches!(self.call.action, Action::Patch { .. }),
            at: clock::now(),
            started: clock::disk_now(),
            ended: None,
            is_awaited: false,
            is_allowed: self.git_reason == Some(Reason::Allowed),
            runs_guard: self.intent.runs_guard,
            running_agents: self.request.chat.running_agents.clone(),
            stashes: Vec::new(),
            background: matches!(self.call.action, Action::Command { in_background: true, .. }),
            targets: targets
                .map(|(file, planned)| target_for(file, planned, approvals, &unasked))
                .collect(),
            scopes: self.intent.scopes.clone(),
        };
        records.extend(self.request.enrolment().record(state));
        if call.is_allowed {
            records.push(Record::Refusal(call.actor.chat.clone(), None));
        }
        records.extend(self.decision_for(&call, excused));
        records.push(Record::Call(call.clone()));

        let involves_peer = excused.iter().any(|(_, reason)| *reason != Reason::PeerIsClosed);
        Attempt::Claimed {
            call: Box::new(call),
            involves_others: involves_peer || self.involves_sibling(state),
        }
    }

    /// The changes that the call runs past because nobody can be asked. Each is told of only once.
    fn changes_not_yet_told_of<'c>(
        &self,
        state: &State,
        excused: &'c [(PeerChange, Reason)],
    ) -> Vec<&'c PeerChange> {
        let me = state.chat(&self.call.actor.chat);
        let mut unasked = Vec::new();
        for (change, reason) in excused {
            let was_told =
                me.is_some_and(|me| me.has_answer(&change.file, &change.call, Outcome::Unattended));
            if *reason == Reason::NobodyToAsk && !was_told {
                unasked.push(change);
            }
        }
        unasked.sort_by_key(|change| Reverse(change.at));
        unasked
    }

    fn note_for_unattended(&self, state: &State, unasked: &[&PeerChange]) -> Option<String> {
        let viewpoint = &self.request.viewpoint;
        let mut names = Vec::new();
        let mut peers = Vec::new();
        for change in unasked {
            let name = viewpoint.shown(&change.file);
            if !names.contains(&name) {
                names.push(name);
            }
            peers.push(change.peer(state, viewpoint));
        }
        Some(Question::about(Subject::Files(names), &peers)?.note_for_unattended())
    }

    /// The line that says in `doctor` why the call ran. A script that collides with nobody gets none.
    fn decision_for(&self, call: &Call, excused: &[(PeerChange, Reason)]) -> Option<Record> {
        let (subject, reason) = if let Some(reason) = self.git_reason {
            ("git".to_owned(), reason)
        } else if let Some((change, reason)) = excused.last() {
            (dialog::file_subject(self.call, &change.file), *reason)
        } else {
            (dialog::file_subject(self.call, call.written_files().next()?), Reason::NoPeerChangedIt)
        };
        Some(dialog::ran_because(self.call, &subject, reason, call.at))
    }

    /// Whether another part of the chat may have work in one of the call's files.
    fn involves_sibling(&self, state: &State) -> bool {
        let Some(me) = state.chat(&self.call.actor.chat) else { return false };
        let running = &self.request.chat.running_agents;
        self.intent.targets.iter().any(|(file, planned)| {
            let Some(claim) = me.claims.get(file) else { return false };
            let is_other = |agent: &&AgentId| Some(*agent) != self.call.actor.agent.as_ref();
            let may_drop_parents_lines =
                self.call.actor.agent.is_some() && planned.touch == Touch::Replace;
            may_drop_parents_lines
                || claim.agents.iter().filter(is_other).any(|agent| running.contains(agent))
        })
    }
}

pub fn kind_of(call: &CallStart) -> calls::Kind {
    match call.action {
        Action::Edit { .. } | Action::Patch { .. } => calls::Kind::Edit,
        _ => calls::Kind::Command,
    }
}

fn target_for(
    file: &FileKey,
    planned: &Planned,
    approvals: &Approvals,
    unasked: &[&PeerChange],
) -> Target {
    let unasked_here = unasked.iter().filter(|change| change.file == *file);
    Target {
        file: file.clone(),
        touch: planned.touch.clone(),
        stamp: files::stamp(file.path()),
        is_spelled_out: planned.is_spelled_out,
        may_drop_lines: approvals.may_drop_lines_in.contains(file),
        copied_from: planned.copied_from.clone(),
        foreseen: planned.foreseen.clone(),
        unasked: unasked_here
            .map(|it| Unasked { chat: it.chat.clone(), call: it.call.clone() })
            .collect(),
    }
}
