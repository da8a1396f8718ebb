//! `collision-guard serve`: requests in, replies out, until the input ends.
//!
//! One thread reads a request and answers it, so the usual call costs no hand-over. When a request
//! turns out to be slow, its thread starts another to go on reading.

use std::cell::Cell;
use std::io;
use std::thread::{self, Scope};
use std::time::Duration;

use hook_io::{Op, Reply, Request, Sender};
use ledger::{Chat, Record};

use crate::after::Workers;
use crate::before::{self, Started};
use crate::caller::Caller;
use crate::guard::{Guard, Result};
use crate::news::{self, Occasion};
use crate::slash;

/// A little less than the module waits for an edit or at the chat's end, and for anything else.
const EDIT_PATIENCE: Duration = Duration::from_millis(1500);
const PATIENCE: Duration = Duration::from_secs(9);

pub fn run(guard: &Guard) {
    // The workers end once the readers have, and their queues are empty.
    thread::scope(|outer| {
        let workers = Workers::start(outer, guard);
        thread::scope(|readers| read(readers, guard, &workers));
    });
}

pub fn send(reply: &Reply) {
    // With the module gone, the input ends too.
    hook_io::write(&mut io::stdout().lock(), reply).ok();
}

fn read<'scope>(
    readers: &'scope Scope<'scope, '_>,
    guard: &'scope Guard,
    workers: &'scope Workers,
) {
    let relieved = Cell::new(false);
    let step_aside = || {
        if !relieved.replace(true) {
            readers.spawn(move || read(readers, guard, workers));
        }
    };
    while !relieved.get() {
        let line = hook_io::read(&mut io::stdin().lock());
        match line {
            None => return,
            Some(Ok(request)) => {
                let Some((reply, mut started)) = answer(guard, workers, request, &step_aside)
                else {
                    continue;
                };
                // A call's start must be queued before its end is read. While this thread is the
                // reader, that can wait until the reply is out.
                started
                    .take_if(|_| relieved.get())
                    .into_iter()
                    .for_each(|(chat, call)| workers.begin(chat, call));
                send(&reply);
                started.into_iter().for_each(|(chat, call)| workers.begin(chat, call));
            }
            Some(Err(line)) => {
                let failure = decision::text::failure(
                    &format!("a request could not be read: {}", line.cause),
                    "guard",
                );
                send(&Reply { id: line.id, failure: Some(failure), ..Reply::default() });
            }
        }
    }
}

/// The reply, unless a worker will send it, and the call that it lets start.
fn answer(
    guard: &Guard,
    workers: &Workers,
    Request { id, chat, op }: Request,
    step_aside: &dyn Fn(),
) -> Option<(Reply, Option<(Sender, Started)>)> {
    let is_quick =
        matches!(&op, Op::Check(check) if check.command.is_none()) || matches!(op, Op::End { .. });
    let mut caller =
        Caller::new(guard, chat, if is_quick { EDIT_PATIENCE } else { PATIENCE }, step_aside);
    let mut started = None;
    let result = match op {
        Op::Done(done) => {
            workers.finish(id, caller.chat, done);
            return None;
        }
        Op::Check(check) => {
            before::check(&caller, &check, &|| workers.wait(&caller)).map(|call| started = call)
        }
        Op::Prompt { text, origin } => {
            prompt(&mut caller, text, decision::text::is_from_person(&origin))
        }
        Op::Command { args, origin, host } => {
            workers.wait(&caller);
            let shown = slash::run(&caller, &args, &origin, &host);
            let reply = caller.reply.get_mut();
            (reply.text, reply.plain) = (Some(guard_cmd::as_markdown(&shown)), Some(shown));
            Ok(())
        }
        Op::Beat {} => {
            workers.wait(&caller);
            beat(&caller)
        }
        Op::End { reason } => end(&caller, workers, &reason),
    };
    caller.survive(result);
    let failure = workers.take_failure();
    let mut reply = Reply { id, ..caller.reply.take() };
    reply.failure = reply.failure.or(failure);
    Some((reply, started.map(|started| (caller.chat, started))))
}

fn prompt(caller: &mut Caller, text: Option<String>, is_person: bool) -> Result<()> {
    if caller.chat.name.is_none() {
        let earlier = caller
            .guard
            .ledger
            .read(|state| Some(state.with_session(&caller.chat.session)?.chat.name.clone()));
        let names = [
            earlier.ok().flatten(),
            text.as_deref().filter(|_| is_person).map(decision::text::chat_name),
        ];
        caller.chat.name = names.into_iter().flatten().find(|name| !name.is_empty());
        caller.reply.get_mut().name.clone_from(&caller.chat.name);
    }
    if !caller.guard.ledger.settings()?.on {
        return Ok(());
    }
    news::tell(caller, None, if is_person { Occasion::Person } else { Occasion::Idle })
}

fn beat(caller: &Caller) -> Result<()> {
    let ledger = &caller.guard.ledger;
    caller.enrol()?;
    // Only a chat that has written may write again for the sake of order.
    if ledger.read(|state| state.entry(&caller.chat.id).is_some())? {
        ledger.tidy(caller.now)?;
        if ledger.settings()?.on {
            news::sweep(caller, Occasion::Idle)?;
        }
    }
    Ok(())
}

fn end(caller: &Caller, workers: &Workers, reason: &str) -> Result<()> {
    // After these two the process goes on under another session, and its work stays its own.
    if matches!(reason, "clear" | "resume") {
        return Ok(());
    }
    workers.wait(caller);
    let ledger = &caller.guard.ledger;
    let me = ledger.read(|state| state.entry(&caller.chat.id).map(|me| me.chat.clone()))?;
    if let Some(me) = me.filter(|me| me.id == caller.chat.id) {
        ledger.append([Record::Chat(Chat { ended: true, at: caller.now, ..me })])?;
    }
    Ok(())
}
