//! Answers one of Codex's hooks, and then does the recording that it leads to.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::Result;
use decision::calls::patch_has_failed;
use decision::commands::settings::{TURN_GOES_ON, WAS_NOT_FOR_MODEL};
use hook_io::codex::{self, EndedCommand, Happening, Hook};
use hook_io::{CallResult, ChatInfo, Directive, Ending, Event, EventKind, Messages, Reply};
use ledger::{Call, Process, Record, State, Target, Turn};
use pathnorm::FileKey;
use recorder::{clock, files};
use terms::{AgentId, CallId};

use super::failures::Failures;
use crate::enrolment::Enrolment;
use crate::events::{self, Handled};
use crate::guard::Guard;
use crate::workers::{Job, Task, Workers};

/// The hook that this process answers, until it has answered.
static UNANSWERED: Mutex<Option<Unanswered>> = Mutex::new(None);

struct Unanswered {
    /// Codex's name for the event.
    name: String,
    failures: Failures,
    /// What goes out with the reply, whoever makes that.
    messages: Messages,
}

fn unanswered() -> MutexGuard<'static, Option<Unanswered>> {
    UNANSWERED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn answer_and_record(codex_process: Process) -> Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let mut hook = Hook::parse(&input)?;
    let failures = Failures::of(hook.chat.id.as_str());
    let (name, messages) = (hook.name.clone(), Messages::default());
    *unanswered() = Some(Unanswered { name, failures: failures.clone(), messages });

    let mut guard = Guard::new(codex_process)?;
    guard.host.serve_codex(&guard.home, &hook.chat.session);
    #[cfg(target_os = "linux")]
    if let Happening::Event(EventKind::Prompt { .. } | EventKind::Slash { .. })
    | Happening::Cleared = hook.happening
    {
        let folder = codex::config_folder(guard.home.path());
        let locks = super::terminals::locks(&guard.host.process, &folder, &hook.transcript);
        guard.host.terminals = Some(locks);
    }
    let latest_turn = super::latest_turn(&guard.store.ledger, &hook.chat.id);
    let is_during_turn = latest_turn.as_ref().is_some_and(|turn| turn.id == hook.turn_id);
    match hook.happening {
        Happening::Event(EventKind::Prompt { .. }) => {
            let folder = FileKey::of(Path::new(&hook.chat.folder));
            guard.host.new_turn = Some(Turn { id: hook.turn_id.clone(), folder });
        }
        Happening::Event(EventKind::Slash { .. }) => hook.chat.is_working = Some(is_during_turn),
        _ => guard.host.chats_folder = latest_turn.map(|turn| turn.folder),
    }
    let is_last_hook = matches!(hook.happening, Happening::Event(EventKind::SessionEnded { .. }));
    let backlog = guard.store.ledger.backlog_of(&hook.chat.id);
    let take_failure = thread::scope(|threads| {
        let workers = Workers::start(threads, &guard, Some(backlog), send);
        answer(&guard, &workers, hook);
        workers.close()
    });
    if is_last_hook {
        failures.forget();
    } else if let Some(failure) = take_failure() {
        failures.keep_for_next_hook(&failure);
    }
    Ok(())
}

/// Prints the reply. Only the first counts, since Codex has gone on by the time of a second.
fn send(mut reply: Reply) {
    let Some(Unanswered { name, failures, messages }) = unanswered().take() else { return };
    reply.messages.add(messages);
    super::print(&name, reply, &failures);
}

fn add_to_reply(messages: Messages) {
    if let Some(hook) = &mut *unanswered() {
        hook.messages.add(messages);
    }
}

/// The value of `result`. After a failure the hook goes on without it, and the person is told.
fn or_report<T: Default>(result: Result<T, impl ToString>) -> T {
    result.unwrap_or_else(|cause| {
        add_to_reply(Messages {
            failure: Some(super::failure_text(&cause)),
            ..Messages::default()
        });
        T::default()
    })
}

fn answer(guard: &Guard, workers: &Workers, hook: Hook) {
    let Hook { mut chat, agent, replaced_call, ended_command, transcript, happening, .. } = hook;
    let is_turn_over = matches!(happening, Happening::TurnEnded);
    or_report(recall(guard, &mut chat, agent.as_ref(), is_turn_over));

    let mut kind = match happening {
        Happening::Event(kind) => kind,
        Happening::TurnEnded => {
            close_calls(guard, workers, &chat, |call| call.actor.agent == agent);
            return send(Reply::default());
        }
        Happening::Cleared => {
            or_report(super::clearing::carry_work_over(guard, &chat));
            return send(Reply::default());
        }
        Happening::Nothing => return send(Reply::default()),
    };
    let mut starting_call = None;
    match &mut kind {
        EventKind::CallStarting(call) => {
            starting_call = Some(call.id.clone());
            let now = clock::now();
            close_calls(guard, workers, &chat, |earlier| {
                let (age, runs_alone) = (now.distance(earlier.at), codex::runs_alone(&earlier.id));
                earlier.is_edit && patch_has_failed(age, runs_alone, earlier.actor == call.actor)
            });
            // The patch is judged and recorded by itself, so the command around it changes nothing.
            if let Some(id) = replaced_call {
                close_as_harmless(workers, &chat, id);
            }
        }
        EventKind::Prompt { text, open_calls, .. } => {
            *text = text.as_deref().map(decision::privacy::without_credentials);
            let calls = or_report(guard.store.ledger.read(|state| calls_of(state, &chat)));
            let is_by_running_agent = |call: &Call| {
                call.actor.agent.as_ref().is_some_and(|it| chat.running_agents.contains(it))
            };
            *open_calls = calls.into_iter().filter(is_by_running_agent).map(|it| it.id).collect();
        }
        // A model can start another Codex from its shell, and give that any prompt.
        EventKind::Slash { is_from_person, .. } if codex::is_below_a_chats_shell() => {
            *is_from_person = false;
        }
        _ => {}
    }
    if let Some(EndedCommand { id, line, output }) = ended_command
        && super::transcript::has_failed(&transcript, &id)
    {
        let kind = EventKind::CommandFailed { line, output };
        let handled =
            events::handle(guard, workers, Event { id: 0, chat: chat.clone(), kind }, &|| ());
        add_to_reply(handled.reply.unwrap_or_default().messages);
    }
    if let EventKind::CallEnded(result) = kind {
        return end_call(guard, workers, chat, result);
    }

    let event = Event { id: 0, chat: chat.clone(), kind };
    let Handled { reply, job } = events::handle(guard, workers, event, &|| ());
    let mut reply = reply.unwrap_or_default();
    match (&reply.directive, starting_call) {
        (Directive::UseName(name), _) => {
            chat.name = Some(name.clone());
            or_report(enrol(guard, &chat));
        }
        (Directive::RunAndReport { wait_for_reply: true, .. }, Some(call)) => {
            or_report(mark_as_awaited(guard, &call));
        }
        // The answer would block the prompt, and Codex would end the turn for that.
        (Directive::Show { plain, .. }, _) if chat.is_working == Some(true) => {
            reply.messages.for_person.push(format!("{TURN_GOES_ON}\n{plain}"));
            reply.messages.for_model.push(WAS_NOT_FOR_MODEL.to_owned());
            reply.directive = Directive::GoOn;
        }
        _ => {}
    }
    // The job takes its place in the backlog first, since the next hook may follow the reply at once.
    job.into_iter().for_each(|job| workers.queue(job));
    send(reply);
}

/// Fills in the name and the running subagents of `chat`, and brings its record up to date.
fn recall(
    guard: &Guard,
    chat: &mut ChatInfo,
    agent: Option<&AgentId>,
    is_turn_over: bool,
) -> ledger::Result<()> {
    let stored = guard.store.ledger.read(|state| Some(state.chat(&chat.id)?.chat.clone()))?;
    // A chat that is not known enters the ledger with its name, or with its first change.
    let Some(stored) = stored else { return Ok(()) };
    if !stored.name.is_empty() {
        chat.name = Some(stored.name.clone());
    }
    let with_this_hook = |mut running: Vec<AgentId>| {
        running.retain(|other| Some(other) != agent);
        if !is_turn_over {
            running.extend(agent.cloned());
        }
        running.sort();
        running
    };
    // A chat that is resumed has none of the subagents that it had when it ended or was killed.
    let is_resumed = stored.ended || stored.process != guard.host.process;
    chat.running_agents = with_this_hook(stored.running_agents.clone());
    let enrolment = Enrolment { chat, host: &guard.host, now: clock::now() };
    let is_current = chat.running_agents == stored.running_agents
        && guard.store.ledger.read(|state| enrolment.record(state).is_none())?;
    if is_current {
        return Ok(());
    }
    // Subagents' hooks run side by side, so the list is read again under the lock.
    chat.running_agents = guard.store.ledger.write(|state, records| {
        let mut record = match enrolment.record(state) {
            Some(Record::Chat(record)) => record,
            _ => state.chat(&stored.id).map_or(stored, |known| known.chat.clone()),
        };
        let earlier = if is_resumed { Vec::new() } else { record.running_agents };
        let running = with_this_hook(earlier);
        record.running_agents = running.clone();
        records.push(Record::Chat(record));
        running
    })?;
    Ok(())
}

fn enrol(guard: &Guard, chat: &ChatInfo) -> ledger::Result<()> {
    let enrolment = Enrolment { chat, host: &guard.host, now: clock::now() };
    guard.store.ledger.write(|state, records| records.extend(enrolment.record(state)))
}

fn mark_as_awaited(guard: &Guard, call: &CallId) -> ledger::Result<()> {
    guard.store.ledger.write(|state, records| {
        if let Some(call) = state.calls.get(call) {
            records.push(Record::Call(Call { is_awaited: true, ..call.clone() }));
        }
    })
}

/// Has the end of a call recorded. The reply waits for that only if the call is marked as awaited.
fn end_call(guard: &Guard, workers: &Workers, chat: ChatInfo, result: CallResult) {
    let is_awaited = |state: &State| Some(state.calls.get(&result.id)?.is_awaited);
    match or_report(guard.store.ledger.read(is_awaited)) {
        Some(true) => {
            return workers.queue(Job { chat, task: Task::RecordEnd { reply_id: 0, result } });
        }
        Some(false) => workers.queue(Job { chat, task: Task::RecordEndQuietly(result) }),
        None => {}
    }
    send(Reply::default());
}

/// Closes the calls of `chat` that `is_over` picks. Codex does not report the end of a call that
/// the person denied, or of a patch that did not fit.
fn close_calls(guard: &Guard, workers: &Workers, chat: &ChatInfo, is_over: impl Fn(&Call) -> bool) {
    let as_of = clock::disk_now();
    let calls = or_report(guard.store.ledger.read(|state| calls_of(state, chat)));
    let (over, open): (Vec<Call>, Vec<Call>) = calls.into_iter().partition(is_over);
    // By the time that a worker looks, the next call may have changed a failed patch's files.
    let is_unchanged = |target: &Target| files::stamp(target.file.path()) == target.stamp;
    for call in over.iter().filter(|call| call.is_edit && call.targets.iter().all(is_unchanged)) {
        close_as_harmless(workers, chat, call.id.clone());
    }
    if !over.is_empty() {
        let open_calls = open.into_iter().map(|call| call.id).collect();
        let task = Task::CatchUp { open_calls, as_of, save_work_in: None };
        workers.queue(Job { chat: chat.clone(), task });
    }
}

fn close_as_harmless(workers: &Workers, chat: &ChatInfo, id: CallId) {
    let result = CallResult { id, ending: Ending::ChangedNothing };
    workers.queue(Job { chat: chat.clone(), task: Task::RecordEndQuietly(result) });
}

/// The calls of `chat` whose end is not recorded.
fn calls_of(state: &State, chat: &ChatInfo) -> Vec<Call> {
    let is_open = |call: &&Call| call.actor.chat == chat.id && call.ended.is_none();
    state.calls.values().filter(is_open).cloned().collect()
}
