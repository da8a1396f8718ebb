//! Gathers the facts about commands of others that hide work, and has a call wait for them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use checkout::{Oid, Place};
use decision::calls::Kind;
use decision::hiding::{self, Danger, Next, Progress, Refused, Use};
use hook_io::CallStart;
use ledger::{Call, State, Touch};
use pathnorm::FileKey;
use recorder::{Loser, files, is_under_way};
use terms::Actor;

use super::claim::{POLLING_INTERVAL, kind_of};
use super::intent::Intent;
use crate::request::Request;

/// What a call wants with each of its files.
type Uses = BTreeMap<FileKey, Use>;

/// What the model is told, if `call` is refused. This first waits briefly for the command to end.
pub fn refusal(request: &Request, call: &CallStart, intent: &Intent) -> Result<Option<String>> {
    let use_of_work = if intent.guard_changes_files { Use::Changes } else { Use::ReadsOwnWork };
    let mut uses = Uses::new();
    for root in &intent.goes_by_own_work_in {
        uses.extend(files_worked_in(request, root, use_of_work)?);
    }
    let written = intent.targets.iter().filter(|(_, planned)| planned.touch != Touch::Name);
    uses.extend(written.map(|(file, _)| (file.clone(), Use::Changes)));
    Ok(hold(request, &call.actor, kind_of(call), &uses)?.map(|refused| refused.for_model()))
}

/// The same for a `/guard` command of the person that has this use for the chat's work.
pub fn refusal_of_slash(request: &Request, use_of_work: Use) -> Result<Option<String>> {
    let Some(root) = request.viewpoint.checkout() else { return Ok(None) };
    let uses = files_worked_in(request, root, use_of_work)?;
    let caller = request.chat.id.clone().into();
    Ok(hold(request, &caller, Kind::Command, &uses)?.map(|refused| refused.for_person()))
}

/// The files that the chat has worked in, in the checkout at `root`. They may be many, so they are
/// listed only if some command is running there.
fn files_worked_in(request: &Request, root: &FileKey, use_of_work: Use) -> Result<Uses> {
    Ok(request.ledger().read(|state| {
        if !state.calls.values().flat_map(|call| &call.scopes).any(|scope| scope.root == *root) {
            return Uses::new();
        }
        let claims = state.chat(&request.chat.id).into_iter().flat_map(|me| me.claims_in(root));
        claims.map(|(file, _)| (file.clone(), use_of_work)).collect()
    })?)
}

fn hold(request: &Request, caller: &Actor, kind: Kind, uses: &Uses) -> Result<Option<Refused>> {
    for danger in [Danger::HidesLines, Danger::MayRollBack] {
        let held = uses.iter().filter(|(_, use_of_file)| hiding::is_held(**use_of_file, danger));
        let files: Vec<&FileKey> = held.map(|(file, _)| file).collect();
        if files.is_empty() {
            continue;
        }
        let obstacle = match danger {
            Danger::HidesLines => hidden_lines(request, caller, &files)?,
            Danger::MayRollBack => files_under_lint_staged(request, caller, &files)?,
        };
        let Some(Obstacle { command, files }) = obstacle else { continue };
        if wait_for(request, kind, &command)? == Next::Run {
            return Ok(None);
        }
        return Ok(Some(Refused {
            danger,
            files: request.viewpoint.all_shown(&files),
            chat: request
                .ledger()
                .read(|state| request.viewpoint.who(state, &command.actor.chat))?,
            is_run_by_subagent: command.actor.agent.is_some(),
        }));
    }
    Ok(None)
}

/// A running command that is in the way of a call.
struct Obstacle {
    command: Call,
    files: BTreeSet<FileKey>,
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
    caller: &Actor,
    files: &[&FileKey],
) -> Result<Option<Obstacle>> {
    for Backup { stash, root, command } in backups_in_use(request, caller)? {
        let here: Vec<&&FileKey> = files.iter().filter(|file| file.is_in_checkout(&root)).collect();
        let paths: Vec<_> = here.iter().map(|file| file.path().to_owned()).collect();
        let in_backup = request.recorder().git(&root).stored(Place::Commit(&stash), &paths)?;
        let tracked = here.into_iter().zip(in_backup).filter(|(_, stored)| stored.is_some());
        let files: BTreeSet<FileKey> = tracked.map(|(file, _)| (*file).clone()).collect();
        if !files.is_empty() {
            return Ok(Some(Obstacle { command, files }));
        }
    }
    Ok(None)
}

fn hidden_lines(request: &Request, caller: &Actor, files: &[&FileKey]) -> Result<Option<Obstacle>> {
    let suspects = request
        .ledger()
        .read(|state| files_changed_by_running_commands(state, request, caller, files))?;
    if suspects.is_empty() {
        return Ok(None);
    }
    let me = request.ledger().read(|state| state.current_chat_id(&caller.chat).clone())?;
    let mut hidden = BTreeSet::new();
    let mut hider = None;
    let files: Vec<FileKey> = suspects.keys().cloned().collect();
    recorder::with_records(&request.recorder(), &files, |record| {
        let command = &suspects[&record.file];
        let mut versions = record.journal.versions();
        let first = versions
            .find(|(_, version)| version.maker.as_ref().is_some_and(|it| it.call == command.id));
        let loser = if command.actor.chat == caller.chat {
            Loser::PartOfChat(Actor { chat: me.clone(), agent: caller.agent.clone() })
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
    Ok(hider.map(|command| Obstacle { command, files: hidden }))
}

/// Those of `wanted` that the caller's chat has worked in, and that have changed while a command
/// of somebody else is running. Each comes with that command.
fn files_changed_by_running_commands(
    state: &State,
    request: &Request,
    caller: &Actor,
    wanted: &[&FileKey],
) -> BTreeMap<FileKey, Call> {
    let mut found = BTreeMap::new();
    let Some(me) = state.chat(&caller.chat) else { return found };
    for other in state.calls.values().filter(|other| other.actor != *caller && !other.background) {
        for &file in wanted {
            let Some(summary) = state.summaries.get(file) else { continue };
            let has_changed = || {
                summary.call.as_ref() == Some(&other.id)
                    || summary.stamp != files::stamp(file.path())
            };
            if me.claims.contains_key(file)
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

/// Waits for `command`, for as long as a call of this `kind` may be held.
fn wait_for(request: &Request, kind: Kind, command: &Call) -> Result<Next> {
    let started = Instant::now();
    loop {
        let progress = request.ledger().read(|state| match state.calls.get(&command.id) {
            Some(call) if call.ended.is_none() => Progress::Running,
            Some(_) => Progress::Ended,
            None => Progress::Recorded,
        })?;
        let waited = if request.is_out_of_time() { Duration::MAX } else { started.elapsed() };
        match hiding::next(kind, waited, progress) {
            Next::Wait => std::thread::sleep(POLLING_INTERVAL),
            outcome => return Ok(outcome),
        }
    }
}
