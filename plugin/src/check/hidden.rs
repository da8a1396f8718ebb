//! Holds a write back while somebody else's command has the writer's lines out of the file.
//!
//! The pre-commit framework and lint-staged take all unstaged changes out of the files while they
//! run, and put them back afterwards. A chat that edits meanwhile would find its work gone, and its
//! new edit might be rolled back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use anyhow::Result;
use decision::calls::refusal_while_hidden;
use decision::text::Who;
use hook_io::CallStart;
use ledger::{Call, State, Touch};
use pathnorm::FileKey;
use recorder::{Loser, files, is_under_way};
use terms::Actor;

use super::claim::{POLLING_INTERVAL, kind_of};
use super::intent::Intent;
use crate::request::Request;

/// What the model is told, if `call` is refused. This first waits briefly for the command to end.
pub fn refusal(request: &Request, call: &CallStart, intent: &Intent) -> Result<Option<String>> {
    let suspects = request
        .ledger()
        .read(|state| files_changed_by_running_commands(state, request, call, intent))?;
    if suspects.is_empty() {
        return Ok(None);
    }
    let me = request.ledger().read(|state| state.current_chat_id(&call.actor.chat).clone())?;
    let mut hidden = BTreeSet::new();
    let mut hider = None;
    let files: Vec<FileKey> = suspects.keys().cloned().collect();
    recorder::with_records(&request.recorder(), &files, |record| {
        let command = &suspects[&record.file];
        let mut versions = record.journal.versions();
        let first = versions
            .find(|(_, version)| version.maker.as_ref().is_some_and(|it| it.call == command.id));
        let loser = if command.actor.chat == call.actor.chat {
            Loser::PartOfChat(Actor { chat: me.clone(), agent: call.actor.agent.clone() })
        } else {
            Loser::Chat(me.clone())
        };
        if let Some((index, _)) = first
            && record.loss_of(&loser, index)?.is_some()
        {
            hidden.insert(request.viewpoint.shown(&record.file));
            hider = Some(command);
        }
        Ok(())
    })?;
    let Some(hider) = hider else { return Ok(None) };
    if ends_soon(request, call, hider)? {
        return Ok(None);
    }
    let who =
        match request.ledger().read(|state| request.viewpoint.who(state, &hider.actor.chat))? {
            Who::Me if hider.actor.agent.is_none() => Who::OtherPartOfChat,
            Who::Me => Who::Subagent,
            peer => peer,
        };
    Ok(Some(refusal_while_hidden(&Vec::from_iter(hidden), &who)))
}

/// The files that `call` writes, that its chat has worked in, and that have changed while a command
/// of somebody else is running. Each comes with that command.
fn files_changed_by_running_commands(
    state: &State,
    request: &Request,
    call: &CallStart,
    intent: &Intent,
) -> BTreeMap<FileKey, Call> {
    let mut found = BTreeMap::new();
    let Some(me) = state.chat(&call.actor.chat) else { return found };
    for other in state.calls.values().filter(|other| other.actor != call.actor && !other.background)
    {
        for (file, planned) in &intent.targets {
            let Some(summary) = state.summaries.get(file) else { continue };
            let may_be_hidden = planned.touch != Touch::Name && me.claims.contains_key(file);
            let has_changed = || {
                summary.call.as_ref() == Some(&other.id)
                    || summary.stamp != files::stamp(file.path())
            };
            if may_be_hidden
                && other.scope_around(file).is_some()
                && has_changed()
                && is_under_way(state, other, request.now)
            {
                found.insert(file.clone(), other.clone());
            }
        }
    }
    found
}

/// Waits for `command` to end and be recorded, for as long as `call` may be held. Says whether it ended.
fn ends_soon(request: &Request, call: &CallStart, command: &Call) -> Result<bool> {
    let started = Instant::now();
    loop {
        let has_ended = request
            .ledger()
            .read(|state| state.calls.get(&command.id).map(|it| it.ended.is_some()))?;
        let Some(has_ended) = has_ended else { return Ok(true) };
        if started.elapsed() >= kind_of(call).longest_wait() || request.is_out_of_time() {
            return Ok(has_ended);
        }
        std::thread::sleep(POLLING_INTERVAL);
    }
}
