//! Holds a write back while somebody else's command has the writer's lines out of the file.
//!
//! The pre-commit framework and lint-staged take all unstaged changes out of the files while they
//! run, and put them back afterwards. A chat that edits meanwhile would find its work gone, and its
//! new edit might be rolled back. When a linter fails, lint-staged rolls back every tracked file, so
//! while it runs, writes to all of those are held back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use anyhow::Result;
use checkout::{Oid, Place};
use decision::calls::{refusal_during_lint_staged, refusal_while_hidden};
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
    let hold = match hidden_lines(request, call, intent)? {
        Some(hold) => Some(hold),
        None => files_under_lint_staged(request, call, intent)?,
    };
    let Some(Hold { command, files, refusal }) = hold else { return Ok(None) };
    if ends_soon(request, call, &command)? {
        return Ok(None);
    }
    let who =
        match request.ledger().read(|state| request.viewpoint.who(state, &command.actor.chat))? {
            Who::Me if command.actor.agent.is_none() => Who::OtherPartOfChat,
            Who::Me => Who::Subagent,
            peer => peer,
        };
    Ok(Some(refusal(&request.viewpoint.all_shown(&files), &who)))
}

/// A running command that is in the way of a write.
struct Hold {
    command: Call,
    files: BTreeSet<FileKey>,
    refusal: fn(&[String], &Who) -> String,
}

/// The stash entry in which lint-staged keeps a checkout's work while it runs.
pub struct Backup {
    pub stash: Oid,
    pub root: FileKey,
    pub command: Call,
}

/// The backups of the commands that others than `caller` are running.
pub fn backups_in_use(request: &Request, caller: &Actor) -> Result<Vec<Backup>> {
    let commands: Vec<Call> = request.ledger().read(|state| {
        let is_running = |other: &&Call| {
            let is_command = !other.scopes.is_empty() && !other.background && other.ended.is_none();
            other.actor != *caller && is_command && is_under_way(state, other, request.now)
        };
        state.calls.values().filter(is_running).cloned().collect()
    })?;
    let mut backups = Vec::new();
    for command in commands {
        for scope in &command.scopes {
            let Some(mark) = recorder::mark_of(scope)? else { continue };
            for stash in request.recorder().git(&scope.root).lint_staged_backups_since(&mark)? {
                backups.push(Backup { stash, root: scope.root.clone(), command: command.clone() });
            }
        }
    }
    Ok(backups)
}

fn files_under_lint_staged(
    request: &Request,
    call: &CallStart,
    intent: &Intent,
) -> Result<Option<Hold>> {
    let written = intent.targets.iter().filter(|(_, planned)| planned.touch != Touch::Name);
    let written: Vec<&FileKey> = written.map(|(file, _)| file).collect();
    if written.is_empty() {
        return Ok(None);
    }
    for Backup { stash, root, command } in backups_in_use(request, &call.actor)? {
        let here: Vec<&&FileKey> =
            written.iter().filter(|file| file.is_in_checkout(&root)).collect();
        let paths: Vec<_> = here.iter().map(|file| file.path().to_owned()).collect();
        let in_backup = request.recorder().git(&root).stored(Place::Commit(&stash), &paths)?;
        let tracked = here.into_iter().zip(in_backup).filter(|(_, stored)| stored.is_some());
        let files: BTreeSet<FileKey> = tracked.map(|(file, _)| (*file).clone()).collect();
        if !files.is_empty() {
            return Ok(Some(Hold { command, files, refusal: refusal_during_lint_staged }));
        }
    }
    Ok(None)
}

fn hidden_lines(request: &Request, call: &CallStart, intent: &Intent) -> Result<Option<Hold>> {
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
            hidden.insert(record.file.clone());
            hider = Some(command.clone());
        }
        Ok(())
    })?;
    Ok(hider.map(|command| Hold { command, files: hidden, refusal: refusal_while_hidden }))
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
