//! Puts a question to the person, and acts on the answer.
//!
//! No process waits while a dialog is open. All that is needed to go on afterwards travels with the
//! dialog as a [`Ticket`], and comes back with the answer.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use commands::Viewpoint;
use decision::Reason;
use decision::answer::{Choice, OPTIONS_THAT_RUN};
use decision::question::{HEADER, PeerAtWork, Question, Subject};
use decision::text::Who;
use hook_io::{CallStart, Dialog, Diff, Messages, Response};
use ledger::{Answer, Outcome, Record, Remark, State};
use pathnorm::FileKey;
use serde::{Deserialize, Serialize};
use terms::{CallId, ChatId, Time};

use crate::failure::or_report;
use crate::request::Request;

/// Another chat's latest change to a file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PeerChange {
    pub file: FileKey,
    pub chat: ChatId,
    pub call: CallId,
    pub at: Time,
}

impl PeerChange {
    /// Its chat, as the question names it.
    pub fn peer(&self, state: &State, viewpoint: &Viewpoint) -> PeerAtWork {
        let who = match viewpoint.who(state, &self.chat) {
            // It may have closed while the dialog was open.
            Who::Closed(name) => Who::Peer(name),
            who => who,
        };
        let is_working = state.chat(&self.chat).and_then(|known| known.chat.is_working);
        PeerAtWork { id: self.chat.clone(), who, age: viewpoint.now.since(self.at), is_working }
    }

    /// Whether its call is still under way, so that its lines are not known yet.
    pub fn is_being_written(&self, state: &State) -> bool {
        state.calls.get(&self.call).is_some_and(|call| call.writes(&self.file))
    }
}

/// What is already settled about one call.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Approvals {
    /// How many questions the person has answered about it.
    pub questions_answered: usize,
    /// A question could not be shown, so no further one is tried.
    pub nobody_is_there: bool,
    /// It may switch the branch.
    pub may_switch: bool,
    /// It may run, though it was refused before.
    pub is_command_confirmed: bool,
    /// The files in which the person lets it drop the peers' lines.
    pub may_drop_lines_in: Vec<FileKey>,
    /// The peers' changes that the person has said yes to.
    pub accepted: Vec<PeerChange>,
    /// The peers' changes that turned out to need no question, and why.
    #[serde(skip)]
    pub settled: Vec<(PeerChange, Reason)>,
}

#[derive(Serialize, Deserialize)]
pub enum Ticket {
    /// The question is about a peer's files, or the branch under it.
    Peer(PeerTicket),
    /// It is about a refused command.
    Command(CommandTicket),
}

#[derive(Serialize, Deserialize)]
pub struct PeerTicket {
    subject: Subject,
    /// The changes that raised the question.
    changes: Vec<PeerChange>,
    /// What was settled before it.
    approvals: Approvals,
}

#[derive(Serialize, Deserialize)]
pub struct CommandTicket {
    /// The chats whose work a yes lets this one go on to stage and commit.
    pub chats_in_job: Vec<ChatId>,
    /// What was settled before the question.
    pub approvals: Approvals,
}

/// The dialog for `question`, which the peers' `changes` raised.
pub fn open(
    call: &CallStart,
    question: &Question,
    changes: Vec<PeerChange>,
    approvals: Approvals,
) -> Result<Box<Dialog>> {
    let only_for_call = if question.answer_can_be_shared() { None } else { Some(&call.id) };
    let topic = ledger::digest(&serde_json::to_vec(&(&question.subject, &changes, only_for_call))?);
    let refusal = Choice::Cancel.refusal(&question.subject, &question.latest.who, &[]);
    let ticket = Ticket::Peer(PeerTicket { subject: question.subject.clone(), changes, approvals });
    let offers = question.options();
    Ok(Box::new(Dialog {
        header: HEADER,
        text: question.text(),
        options: offers.iter().map(|offer| offer.label).collect(),
        descriptions: offers.iter().map(|offer| offer.description).collect(),
        diff: question.excerpt().map(|it| Diff { caption: it.caption, hunks: it.diff }),
        options_that_run: OPTIONS_THAT_RUN.to_vec(),
        refusal: refusal.unwrap_or_default(),
        topic,
        ticket: serde_json::to_string(&ticket)?,
    }))
}

pub enum Answered {
    /// The call is checked again, with this much settled.
    GoOn(Approvals),
    /// The call is refused with this text.
    Refused(String),
}

/// Acts on the `answer` to a question about a peer. The person's no holds whatever fails.
pub fn act_on_answer(
    request: &Request,
    call: &CallStart,
    answer: &hook_io::Answer,
    ticket: PeerTicket,
    messages: &mut Messages,
) -> Result<Answered> {
    let question = or_report(question_of(request, &ticket), request, messages);
    let choice = match &answer.response {
        Response::Said(said) => Choice::read(said),
        Response::Dismissed => Choice::Cancel,
        Response::NobodyThere => {
            let mut approvals = ticket.approvals;
            approvals.nobody_is_there = true;
            // About files, the model is told when the call is entered in the ledger.
            if let (Subject::Switch(_), Some(question)) = (ticket.subject, question) {
                approvals.may_switch = true;
                messages.for_model.push(question.note_for_unattended());
            }
            return Ok(Answered::GoOn(approvals));
        }
    };

    let mut changed_here = Vec::new();
    if choice == Choice::Move {
        changed_here =
            or_report(own_files_near(request, &ticket), request, messages).unwrap_or_default();
    }
    let peer = question.map_or(Who::Peer(String::new()), |question| question.latest.who);
    let refusal = choice.refusal(&ticket.subject, &peer, &changed_here);
    let outcome = match choice {
        _ if refusal.is_some() => Outcome::Declined,
        Choice::Share => Outcome::Shared,
        _ => Outcome::Proceeded,
    };
    or_report(record_answer(request, call, &ticket, &choice, outcome), request, messages);
    if choice == Choice::TakeOver && !answer.is_shared {
        or_report(take_over(request, call, &ticket), request, messages);
    }
    match refusal {
        Some(text) => Ok(Answered::Refused(text)),
        None => {
            Ok(Answered::GoOn(after_yes(ticket, choice.lets_lines_be_dropped(answer.is_shared))))
        }
    }
}

/// Makes the uncommitted work of the peers that the question named the caller's.
fn take_over(request: &Request, call: &CallStart, ticket: &PeerTicket) -> Result<()> {
    let peers: BTreeSet<(FileKey, &ChatId)> =
        ticket.changes.iter().filter_map(|it| Some((it.file.checkout()?, &it.chat))).collect();
    for (root, peer) in peers {
        recorder::hand_over(&request.recorder(), &root, peer, &call.actor)?;
    }
    Ok(())
}

fn after_yes(ticket: PeerTicket, may_drop_lines: bool) -> Approvals {
    let mut approvals = ticket.approvals;
    approvals.questions_answered += 1;
    if let Subject::Switch(_) = ticket.subject {
        approvals.may_switch = true;
        return approvals;
    }
    for change in ticket.changes {
        approvals.may_drop_lines_in.retain(|file| *file != change.file);
        if may_drop_lines {
            approvals.may_drop_lines_in.push(change.file.clone());
        }
        approvals.accepted.push(change);
    }
    approvals
}

fn question_of(request: &Request, ticket: &PeerTicket) -> Result<Question> {
    let peers: Vec<PeerAtWork> = request.ledger().read(|state| {
        ticket.changes.iter().map(|change| change.peer(state, &request.viewpoint)).collect()
    })?;
    Question::about(ticket.subject.clone(), &peers).context("the answer names no peer")
}

fn record_answer(
    request: &Request,
    call: &CallStart,
    ticket: &PeerTicket,
    choice: &Choice,
    outcome: Outcome,
) -> Result<()> {
    request.ledger().write(|state, records| {
        records.extend(request.enrolment().record(state));
        let is_shared = call.answer.as_ref().is_some_and(|answer| answer.is_shared);
        if !is_shared {
            records.push(Record::Count("asked".to_owned(), 1));
            records.push(Record::Count(choice.count_name().to_owned(), 1));
        }
        let mut subject = "git switch".to_owned();
        if let (Subject::Files(_), Some(latest)) = (&ticket.subject, ticket.changes.first()) {
            subject = file_subject(call, &latest.file);
            for change in &ticket.changes {
                let answer =
                    Answer { file: change.file.clone(), call: change.call.clone(), outcome };
                records.push(Record::Answer(call.actor.chat.clone(), answer));
                if *choice == Choice::Share {
                    records.push(Record::Share(call.actor.chat.clone(), change.chat.clone()));
                }
            }
        }
        records.push(decided(call, &subject, decision::Outcome::Asked(choice), request.now));
    })?;
    Ok(())
}

/// This chat's uncommitted files in the checkout that it is told to leave.
fn own_files_near(request: &Request, ticket: &PeerTicket) -> Result<Vec<String>> {
    let Some(root) = ticket.changes.first().and_then(|change| change.file.checkout()) else {
        return Ok(Vec::new());
    };
    let me = request.ledger().read(|state| state.current_chat_id(&request.chat.id).clone())?;
    let work = recorder::uncommitted_work(&request.recorder(), &root, |chat| chat.chat.id == me)?;
    let mut names: Vec<String> =
        work.iter().map(|holder| request.viewpoint.shown(&holder.file)).collect();
    names.dedup();
    Ok(names)
}

/// What `doctor` calls a call that is about `file`.
pub fn file_subject(call: &CallStart, file: &FileKey) -> String {
    format!("{} {}", call.tool_name, file.path().display())
}

/// The line that `doctor` shows for a call that ran.
pub fn ran_because(call: &CallStart, subject: &str, reason: Reason, now: Time) -> Record {
    decided(call, subject, decision::Outcome::Ran(reason), now)
}

/// The line that `doctor` shows for a call.
pub fn decided(call: &CallStart, subject: &str, outcome: decision::Outcome, now: Time) -> Record {
    Record::Decision(Remark {
        at: now,
        text: format!("chat {}: {subject}: {outcome}", call.actor.chat),
    })
}
