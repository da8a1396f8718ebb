//! What is done for each kind of event.

use std::time::Duration;

use anyhow::Result;
use commands::{Context, HostFacts, ShellFacts};
use decision::identity::given_name;
use hook_io::{
    Action, Answer, CallStart, ChatInfo, Directive, Event, EventKind, HostInfo, Messages, Reply,
};
use ledger::{Chat, Notice, Record};
use pathnorm::FileKey;
use recorder::clock;
use terms::{Actor, CallId};

use crate::check::{self, Outcome};
use crate::failed_command;
use crate::failure::or_report;
use crate::guard::Guard;
use crate::news::{self, Thoroughness};
use crate::readings;
use crate::request::Request;
use crate::sandbox;
use crate::user_hooks;
use crate::workers::{Job, Task, Workers};

/// A little less than the host waits for an edit, or at the end of a chat.
const SHORT_TIME_LIMIT: Duration = Duration::from_millis(1500);

/// A little less than it waits for anything else.
const TIME_LIMIT: Duration = Duration::from_secs(9);

/// A little less than it waits for a new worktree.
const WORKTREE_TIME_LIMIT: Duration = Duration::from_secs(290);

pub struct Handled {
    /// `None` if the worker that does the job will reply.
    pub reply: Option<Reply>,
    /// Work that the reply does not wait for.
    pub job: Option<Job>,
}

/// What a handler below has to show for an event.
#[derive(Default)]
struct Response {
    directive: Directive,
    task: Option<Task>,
}

impl From<Directive> for Response {
    fn from(directive: Directive) -> Response {
        Response { directive, task: None }
    }
}

pub fn handle(
    guard: &Guard,
    workers: &Workers,
    event: Event,
    before_slow_work: &dyn Fn(),
) -> Handled {
    let Event { id, mut chat, kind } = event;
    if let Some(name) = given_name(chat.title.as_deref(), guard.host.name_in_team()) {
        chat.name = Some(name);
    }
    let mut request = Request::new(guard, &chat, time_limit_for(&kind), before_slow_work);
    let mut messages = Messages::default();
    let response = match kind {
        EventKind::CallEnded(result) => {
            let task = Task::RecordEnd { reply_id: id, result };
            return Handled { reply: None, job: Some(Job { chat, task }) };
        }
        EventKind::CallStarting(call) => {
            if let Action::Command { dialect, .. } = call.action {
                request.viewpoint.dialect = dialect;
            }
            call_starting(&request, workers, *call, &mut messages)
        }
        EventKind::UserHooksStarting { id, actor } => {
            user_hooks::watch(&request, id, actor).map(Response::from)
        }
        EventKind::CommandFailed { line, output } => {
            failed_command::explain(&request, line, &output, &mut messages)
                .map(|()| Response::default())
        }
        EventKind::Looked { actor, whole_file } => {
            looked(&request, &actor, whole_file, &mut messages)
        }
        EventKind::Prompt { text, is_from_person, open_calls } => {
            Ok(prompt(&request, text, is_from_person, open_calls, &mut messages))
        }
        EventKind::Slash { args, is_from_person, host } => {
            workers.wait_until_idle(request.begin_slow_work());
            let response = slash(&request, &args, is_from_person, host);
            // `/guard take` may have given the chat its first work. A failure shows at its next call.
            request.enrolment().refresh(request.ledger()).ok();
            Ok(response)
        }
        EventKind::Heartbeat { open_calls } => heartbeat(&request, workers, open_calls),
        EventKind::IdentityChanged => {
            request.enrolment().refresh(request.ledger()).map(|()| Response::default())
        }
        EventKind::MoveToWorktree(actor) => {
            workers.wait_until_idle(request.begin_slow_work());
            Ok(sandbox::move_to_worktree(&request, &actor).into())
        }
        EventKind::SessionEnded { chat_goes_on: true } => Ok(Response::default()),
        EventKind::SessionEnded { chat_goes_on: false } => end_chat(&request, workers),
    };
    let Response { directive, task } =
        or_report(response, &request, &mut messages).unwrap_or_default();
    if let Some(failure) = workers.take_failure() {
        messages.failure.get_or_insert(failure);
    }
    Handled {
        reply: Some(Reply { id, directive, messages }),
        job: task.map(|task| Job { chat, task }),
    }
}

fn time_limit_for(kind: &EventKind) -> Duration {
    match kind {
        EventKind::CallStarting(call) if matches!(call.action, Action::Edit { .. }) => {
            SHORT_TIME_LIMIT
        }
        EventKind::SessionEnded { .. } | EventKind::UserHooksStarting { .. } => SHORT_TIME_LIMIT,
        EventKind::MoveToWorktree(_) => WORKTREE_TIME_LIMIT,
        _ => TIME_LIMIT,
    }
}

fn call_starting(
    request: &Request,
    workers: &Workers,
    mut call: CallStart,
    messages: &mut Messages,
) -> Result<Response> {
    let mut outcome = check::check(request, workers, &call, messages)?;
    // The host would open the dialog all the same, and the chat would stand still until somebody
    // attaches. So the question gets the answer that the host gives where it cannot ask.
    if let Outcome::Ask(dialog) = &outcome
        && request.guard.host.is_unwatched(request.chat)
    {
        call.answer = Some(Answer {
            ticket: dialog.ticket.clone(),
            response: hook_io::Response::NobodyThere,
            is_shared: false,
            shell_is_sandboxed: false,
        });
        outcome = check::check(request, workers, &call, messages)?;
    }
    Ok(response_to_call(&call, outcome))
}

fn response_to_call(call: &CallStart, outcome: Outcome) -> Response {
    match outcome {
        Outcome::Run => Directive::GoOn.into(),
        Outcome::NeedsText => Directive::SendText.into(),
        Outcome::Ask(dialog) => Directive::Ask(dialog).into(),
        Outcome::Refuse(text) => sandbox::refusal_of(call, text).into(),
        Outcome::RunAndRecord { started, involves_others, was_allowed } => Response {
            directive: Directive::RunAndReport { wait_for_reply: involves_others, was_allowed },
            task: Some(Task::RecordStart(started)),
        },
    }
}

fn looked(
    request: &Request,
    actor: &Actor,
    whole_file: Option<String>,
    messages: &mut Messages,
) -> Result<Response> {
    if !request.ledger().settings()?.on {
        return Ok(Response::default());
    }
    if let Some(path) = whole_file {
        let file = FileKey::of(&request.viewpoint.spell_out(&path));
        readings::note(request.ledger(), &request.enrolment(), actor, &[file])?;
    }
    // These notes reach the model only with its next result. If that is a commit's, news of a branch
    // switch would come too late.
    let can_wait = |notice: &Notice| !matches!(notice.event, ledger::Event::Switched(..));
    news::look_and_tell(
        request,
        actor.agent.as_ref(),
        Thoroughness::LatestFiles,
        can_wait,
        messages,
    )?;
    Ok(Response::default())
}

fn prompt(
    request: &Request,
    text: Option<String>,
    is_from_person: bool,
    open_calls: Vec<CallId>,
    messages: &mut Messages,
) -> Response {
    let mut response = Response::default();
    let text = if is_from_person { text } else { None };
    let mut chat = request.chat.clone();
    if chat.name.is_none()
        && let Some(name) = name_for(request, text.as_deref())
    {
        chat.name = Some(name.clone());
        response.directive = Directive::UseName(name);
    }
    let settings = or_report(request.ledger().settings().map_err(Into::into), request, messages);
    if !settings.is_some_and(|settings| settings.on) {
        return response;
    }
    if is_from_person {
        or_report(check::end_job(request), request, messages);
    }
    let named_request = request.on_behalf_of(&chat);
    let thoroughness =
        if is_from_person { Thoroughness::AfterThePerson } else { Thoroughness::AllFiles };
    or_report(
        news::look_and_tell(&named_request, None, thoroughness, |_| true, messages),
        request,
        messages,
    );
    response.task = Some(Task::CatchUp {
        open_calls,
        as_of: clock::disk_now(),
        save_work_in: if is_from_person { request.viewpoint.checkout().cloned() } else { None },
    });
    response
}

/// A resumed chat keeps its name. A new one is named after the person's first prompt.
fn name_for(request: &Request, prompt: Option<&str>) -> Option<String> {
    // If this fails, so will the next step, and that reports it.
    request.enrolment().refresh(request.ledger()).ok();
    let earlier = request.ledger().read(|state| {
        Some(state.chats_with_session(&request.chat.session).first()?.chat.name.clone())
    });
    let names = [earlier.ok().flatten(), prompt.map(decision::text::chat_name)];
    names.into_iter().flatten().find(|name| !name.is_empty())
}

fn slash(request: &Request, args: &str, is_from_person: bool, host: HostInfo) -> Response {
    let HostInfo { name_and_version, holds_child, last_failure } = host;
    let never_holds_child = request.guard.host.is_codex();
    let context = Context {
        recorder: request.recorder(),
        viewpoint: &request.viewpoint,
        actor: Some(&request.chat.id.clone().into()),
        slash: &request.chat.slash,
        host: Some(&HostFacts { name_and_version, holds_child, never_holds_child, last_failure }),
        runner: commands::Runner::Itself,
        shell: ShellFacts::default(),
    };
    let use_of_work =
        guard_cmd::Slash::read(context.slash, args).ok().and_then(|it| it.use_of_work());
    // If the ledger cannot be read, the command itself says so.
    let refusal = use_of_work.and_then(|it| check::refusal_of_slash(request, it).ok().flatten());
    let plain = refusal.unwrap_or_else(|| commands::run_slash(&context, args, is_from_person));
    Directive::Show { markdown: guard_cmd::as_markdown(&plain), plain }.into()
}

fn heartbeat(request: &Request, workers: &Workers, open_calls: Vec<CallId>) -> Result<Response> {
    let ledger = request.ledger();
    // A process that has sent its chat to the background lives on. It does not know which calls
    // the chat has under way now, and must not close them.
    if ledger.read(|state| *state.current_chat_id(&request.chat.id) != request.chat.id)? {
        return Ok(Response::default());
    }
    let task = Task::CatchUp { open_calls, as_of: clock::disk_now(), save_work_in: None };
    workers.queue(Job { chat: request.chat.clone(), task });
    workers.wait_until_idle(request.begin_slow_work());
    request.enrolment().refresh(ledger)?;

    // A chat that has written nothing should not begin to for the sake of order.
    if ledger.read(|state| state.chat(&request.chat.id).is_some())? {
        ledger.tidy(request.now)?;
        if ledger.settings()?.on {
            news::look(request, Thoroughness::AllFiles)?;
        }
    }
    Ok(Response::default())
}

fn end_chat(request: &Request, workers: &Workers) -> Result<Response> {
    workers.wait_until_idle(request.begin_slow_work());
    let ChatInfo { id, .. } = request.chat;
    let stored = request.ledger().read(|state| Some(state.chat(id)?.chat.clone()))?;
    // If the ids differ, another process has resumed this chat, and that one is still open.
    if let Some(stored) = stored
        && stored.id == *id
    {
        request.ledger().append([Record::Chat(Chat { ended: true, at: request.now, ..stored })])?;
    }
    Ok(Response::default())
}
