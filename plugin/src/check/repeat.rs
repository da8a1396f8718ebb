//! Asks the person about a refused command that the model has run again, and acts on the answer.

use anyhow::Result;
use decision::answer::Choice;
use decision::git::{Command, Job};
use decision::question::{HEADER, PROCEED};
use decision::{Outcome, repeat};
use hook_io::{Action, CallStart, Dialog, Messages, Response};
use ledger::{Record, Refusal, State};
use terms::{ChatId, Time};

use super::dialog::{self, Answered, Approvals, CommandTicket, Ticket};
use crate::failure::or_report;
use crate::request::Request;

pub fn open(call: &CallStart, command: &Command, approvals: &Approvals) -> Result<Box<Dialog>> {
    let line = if let Action::Command { line, .. } = &call.action { line.as_str() } else { "" };
    let in_job = command.guarded_work().filter(|(harm, _)| Job::may_do(*harm));
    let mut chats_in_job: Vec<ChatId> = in_job.map(|(_, work)| work.chat.clone()).collect();
    chats_in_job.sort();
    chats_in_job.dedup();

    let offers = repeat::options(!chats_in_job.is_empty());
    let ticket = Ticket::Command(CommandTicket { chats_in_job, approvals: approvals.clone() });
    Ok(Box::new(Dialog {
        header: HEADER,
        text: repeat::question(line, &decision::git::refusals(command)),
        options: offers.iter().map(|offer| offer.label).collect(),
        descriptions: offers.iter().map(|offer| offer.description).collect(),
        diff: None,
        options_that_run: vec![PROCEED],
        refusal: repeat::refusal(&Choice::Cancel, "").unwrap_or_default(),
        topic: ledger::digest(&serde_json::to_vec(&(&call.id, line))?),
        ticket: serde_json::to_string(&ticket)?,
    }))
}

pub fn act_on_answer(
    request: &Request,
    call: &CallStart,
    response: &Response,
    ticket: CommandTicket,
    messages: &mut Messages,
) -> Answered {
    let CommandTicket { chats_in_job, approvals } = ticket;
    let said = match response {
        Response::Said(said) => said.as_str(),
        Response::Dismissed => "",
        Response::NobodyThere => {
            return Answered::GoOn(Approvals { nobody_is_there: true, ..approvals });
        }
    };
    let choice = Choice::read(said);
    let refusal = repeat::refusal(&choice, said);
    let choice = if refusal.is_none() { Choice::Proceed } else { Choice::Cancel };
    or_report(record_answer(request, call, &choice, chats_in_job), request, messages);
    match refusal {
        Some(text) => Answered::Refused(text),
        None => Answered::GoOn(Approvals { is_command_confirmed: true, ..approvals }),
    }
}

fn record_answer(
    request: &Request,
    call: &CallStart,
    choice: &Choice,
    chats_in_job: Vec<ChatId>,
) -> Result<()> {
    let id = &call.actor.chat;
    request.ledger().write(|state, records| {
        let Some(me) = state.chat(id) else { return };
        records.push(Record::Count("asked".to_owned(), 1));
        records.push(Record::Count(choice.count_name().to_owned(), 1));
        records.push(dialog::decided(call, "git", Outcome::Asked(choice), request.now));
        // The offer is used up, so a model that tries yet again gets a refusal first.
        let refusal = me.refusal.clone().map(|refusal| Refusal { offered_at: None, ..refusal });
        records.push(Record::Refusal(id.clone(), refusal));
        if *choice == Choice::Proceed && !chats_in_job.is_empty() {
            let last_commit = me.last_commit().map(str::to_owned);
            let job = ledger::Job { chats: chats_in_job, at: request.now, last_commit };
            records.push(Record::Job(id.clone(), Some(job)));
        }
    })?;
    Ok(())
}

/// What the person has let `chat` stage and commit since their last prompt.
pub fn job_of(state: &State, chat: &ChatId, now: Time) -> Option<Job> {
    let me = state.chat(chat)?;
    let job = me.job.as_ref()?;
    Some(Job {
        chats: job.chats.clone(),
        age: now.distance(job.at),
        is_done: me.last_commit() != job.last_commit.as_deref(),
    })
}

/// The person has typed a prompt, so what they said yes to before is over.
pub fn end_job(request: &Request) -> Result<()> {
    let id = &request.chat.id;
    if request.ledger().read(|state| job_of(state, id, request.now).is_some())? {
        request.ledger().append([Record::Job(id.clone(), None)])?;
    }
    Ok(())
}
