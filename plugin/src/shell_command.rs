//! `collision-guard` in a shell: finds the chat that it acts for, and runs the command.

use std::time::Instant;

use anyhow::{Result, bail};
use commands::{Context, Printed, Runner, ShellFacts, Viewpoint};
use decision::commands::CommandError;
use decision::identity::{
    Namesake, RunningCommand, ShellsChat, ShellsCommand, chat_of_shell, command_of_shell,
};
use decision::spelling::PROGRAM;
use decision::text::Caller;
use guard_cmd::ShellVerb;
use hook_io::ShellIdentity;
use ledger::{Call, ChatState, State};
use recorder::{Recorder, clock, is_under_way};
use terms::{Actor, ChatId, HOUR, Time};

use crate::codex;
use crate::guard::Guard;

/// `wanted_chat` is the value of `--chat`.
pub fn run(guard: &Guard, wanted_chat: Option<&str>, verb: ShellVerb) -> Result<Printed> {
    let now = clock::now();
    let codex_shell = codex::shell::identity(guard, now);
    let is_in_codex = codex_shell.is_some();
    if is_in_codex {
        codex::use_its_spelling();
    }
    let chats_shell = codex_shell.or_else(hook_io::claude_code::shell_identity);
    let ledger = &guard.store.ledger;
    let folder = std::env::current_dir().unwrap_or_else(|_| guard.home.path().to_owned());
    let chat = match (wanted_chat, &chats_shell) {
        (Some(wanted), _) => {
            let of_no_chat = Viewpoint::new(None, &folder, &guard.home, now);
            Some(ledger.read(|state| {
                commands::pick_chat(state, &of_no_chat, wanted, &PROGRAM.to_string())
            })??)
        }
        (None, Some(shell)) => match ledger.read(|state| chat_of(state, shell, now)) {
            Ok(found) => Some(found?),
            // A fault of the ledger is for the command to report. `doctor` must still run.
            Err(_) => Some(unknown_chat(shell)),
        },
        (None, None) => None,
    };
    let mut viewpoint = Viewpoint::new(chat.clone(), &folder, &guard.home, now);
    if is_in_codex && let Some(chat) = &chat {
        viewpoint.usual_folder = codex::latest_turn(ledger, chat).map(|turn| turn.folder);
    }
    let mut shell_facts = ShellFacts::default();
    if let Some(shell) = &chats_shell {
        viewpoint.dialect = shell.dialect;
        shell_facts.is_sandboxed = shell.is_sandboxed;
        shell_facts.its_chat_is_unguarded = !shell.is_guarded;
    }
    shell_facts.hooks_need_trust = is_in_codex;
    // Claude Code's sandbox lets a shell write to `.git` only in the checkout that its chat is in.
    let takes_turn =
        matches!(verb, ShellVerb::Commit(_) | ShellVerb::Revert { .. } | ShellVerb::Sync { .. });
    if is_in_codex || (shell_facts.is_sandboxed && takes_turn) {
        codex::shell::ensure_git_is_writable(&verb, &viewpoint)?;
    }
    let mut other_chat = None;
    if let (Some(_), Some(chat), Some(shell)) = (wanted_chat, &chat, &chats_shell) {
        other_chat = ledger.read(|state| match chat_of(state, shell, now) {
            Ok(shells_chat) if !state.is_same_chat(&shells_chat, chat) => Some(shells_chat),
            // A shell whose chat cannot be told is asked to name it with `--chat`.
            _ => None,
        })?;
    }
    let runner = match &other_chat {
        Some(other_chat) => Runner::OtherChat(other_chat),
        None if chats_shell.is_none() => Runner::Person,
        None => Runner::Itself,
    };
    if wanted_chat.is_some() && !matches!(runner, Runner::Itself) {
        viewpoint.caller = Caller::NamedChat;
    }
    let mut actor = chat.map(Actor::from);
    let mut running_agents = Vec::new();
    if let (Some(actor), None) = (&mut actor, wanted_chat)
        && let Ok(call) = ledger.read(|state| call_that_runs_this(state, &actor.chat, now))
        && let Some(call) = call?
    {
        actor.agent = call.actor.agent;
        running_agents = call.running_agents;
        viewpoint.caller = Caller::of(actor);
    }
    // Git's hooks and signing may take their time.
    let deadline = Instant::now() + HOUR;
    let context = Context {
        recorder: Recorder { store: &guard.store, now, deadline, running_agents: &running_agents },
        viewpoint: &viewpoint,
        actor: actor.as_ref(),
        runner,
        slash: "guard",
        host: None,
        shell: shell_facts,
    };
    commands::run_in_shell(&context, verb)
}

fn chat_of(state: &State, shell: &ShellIdentity, now: Time) -> Result<ChatId> {
    let chats = state.chats_with_session(&shell.session);
    let as_namesake = |known: &&ChatState| Namesake {
        is_open: known.chat.is_open(now),
        is_in_same_process: match (shell.host_pid, known.chat.process.pid()) {
            // Zero is stored where the process could not be looked up.
            (None, _) | (_, 0) => None,
            (Some(shells_pid), chats_pid) => Some(shells_pid == chats_pid),
        },
    };
    match chat_of_shell(&chats.iter().map(as_namesake).collect::<Vec<_>>()) {
        ShellsChat::Namesake(index) => Ok(chats[index].chat.id.clone()),
        ShellsChat::NotYetKnown => Ok(unknown_chat(shell)),
        ShellsChat::Ambiguous => {
            let ids = chats.iter().map(|known| known.chat.id.to_string()).collect();
            bail!(CommandError::SeveralChats(ids))
        }
    }
}

/// The call of `chat` whose command line started this process. It says which subagent that is.
fn call_that_runs_this(state: &State, chat: &ChatId, now: Time) -> Result<Option<Call>> {
    let is_running_command = |call: &&Call| {
        let may_run_guard = call.runs_guard || !(call.scopes.is_empty() || call.background);
        may_run_guard
            && call.ended.is_none()
            && state.is_same_chat(&call.actor.chat, chat)
            && is_under_way(state, call, now)
    };
    let calls: Vec<&Call> = state.calls.values().filter(is_running_command).collect();
    let as_command = |call: &&Call| RunningCommand {
        agent: call.actor.agent.clone(),
        names_guard: call.runs_guard,
    };
    match command_of_shell(&calls.iter().map(as_command).collect::<Vec<_>>()) {
        ShellsCommand::Command(index) => Ok(Some(calls[index].clone())),
        ShellsCommand::None => Ok(None),
        ShellsCommand::Ambiguous => bail!(CommandError::SeveralSubagents),
    }
}

/// An id under which the ledger has no work.
fn unknown_chat(shell: &ShellIdentity) -> ChatId {
    shell.session.as_str().into()
}
