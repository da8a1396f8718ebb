//! Gathers the facts about a command's git steps: what they would reach, and whose work that is.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use checkout::{Action as GitAction, Reach, Watch, What};
use decision::git::{Command, Effect};
use decision::refusal::{Harm, OwnPart, Refusal};
use decision::repeat::Attempt;
use decision::switch::PeerInCheckout;
use decision::text::{Caller, short_id};
use decision::{Outcome, Reason, Verdict};
use hook_io::{Action, CallStart, Dialog};
use ledger::{Call, ChatState, Made, Record, Settings, State};
use pathnorm::FileKey;
use recorder::is_under_way;
use terms::{Actor, AgentId, ChatId};

use super::dialog::{self, Approvals, PeerChange};
use super::for_chat;
use super::hidden::{self, Backup};
use super::intent::Intent;
use super::own_part;
use super::reached::{Reached, effect, makers_of};
use super::repeat;
use super::undone;
use crate::request::Request;
use crate::workers::Workers;

/// A [`Verdict`], in the words that the host is given.
pub enum GitVerdict {
    Run(Reason),
    Ask(Box<Dialog>),
    Refuse(String),
}

/// What others have that a git command could reach. Without any, git need not be asked.
#[derive(Default)]
struct WorkOfOthers {
    files: Vec<PathBuf>,
    commits: Vec<String>,
    stashes: Vec<String>,
}

impl WorkOfOthers {
    fn add(&mut self, made: &Made) {
        let list = if made.stash { &mut self.stashes } else { &mut self.commits };
        list.push(made.oid.clone());
    }
}

/// The checkouts of the command's git steps in which somebody else's script is running.
pub fn checkouts_with_running_scripts(
    state: &State,
    request: &Request,
    intent: &Intent,
) -> Vec<FileKey> {
    let mut roots = Vec::new();
    for call in state.calls.values() {
        let is_somebody_elses =
            call.actor.agent.is_some() || !state.is_same_chat(&call.actor.chat, &request.chat.id);
        for scope in call.scopes.iter().filter(|scope| scope.changes.is_some()) {
            if is_somebody_elses
                && intent.git_checkouts.contains(&scope.root)
                && is_under_way(state, call, request.now)
            {
                roots.push(scope.root.clone());
            }
        }
    }
    roots
}

pub fn judge(
    request: &Request,
    workers: &Workers,
    call: &CallStart,
    intent: &Intent,
    settings: &Settings,
    approvals: &Approvals,
) -> Result<GitVerdict> {
    // A sibling's last edit may still be waiting to be recorded.
    if !request.chat.running_agents.is_empty() {
        workers.wait_until_idle(request.begin_slow_work());
    }
    let ledger = request.ledger();
    if let Some(bounds) = checkout::bounds(&intent.git_steps)
        && intent.commit.is_none()
        && intent.guard_for_chats.is_empty()
        && !ledger.read(|state| may_hold_work_of_others(state, request, &call.actor, &bounds))?
    {
        return Ok(GitVerdict::Run(Reason::ReachesNoPeer));
    }
    let WorkOfOthers { files, commits, mut stashes } =
        ledger.read(|state| work_of_others(state, request, &call.actor))?;
    let backups = hidden::backups_in_use(request, &call.actor)?;
    stashes.extend(backups.iter().map(|backup| backup.stash.clone()));
    if files.is_empty() && commits.is_empty() && stashes.is_empty() {
        return Ok(GitVerdict::Run(Reason::ReachesNoPeer));
    }
    let watch = Watch { files: &files, commits: &commits, stashes: &stashes };
    let reaches = checkout::reach(&intent.git_steps, &watch, request.begin_slow_work())?;
    let (switches, reaches): (Vec<Reach>, Vec<Reach>) =
        reaches.into_iter().partition(|reach| matches!(reach.what, What::Switch { .. }));

    let mut command = Command { is_by_subagent: call.actor.agent.is_some(), ..Command::default() };
    command.is_confirmed = approvals.is_command_confirmed;
    let mut attempt = Attempt {
        refused_ago: None,
        is_by_subagent: command.is_by_subagent,
        nobody_is_there: approvals.nobody_is_there || request.guard.host.is_unwatched(request.chat),
    };
    request.ledger().read(|state| {
        command.job = repeat::job_of(state, &call.actor.chat, request.now);
        if let Some(refusal) = state.chat(&call.actor.chat).and_then(|me| me.refusal.as_ref())
            && refusal.digest == digest_of(call)
        {
            command.allowed_ago = refusal.allowed_at.map(|at| request.now.distance(at));
            attempt.refused_ago = refusal.offered_at.map(|at| request.now.distance(at));
        }
    })?;
    for reach in &reaches {
        command.effects.push(effect_of(request, &call.actor, reach, &backups, settings)?);
    }
    let mut left_behind = None;
    if let Some(commit) = &intent.commit
        && let Some(undone) = undone::by(
            &request.recorder(),
            &request.viewpoint,
            commit,
            &intent.git_steps,
            &commits,
        )?
    {
        let makers = makers_of(&request.recorder(), &undone.commits)?;
        command.effects.push(effect(request, &call.actor, "commit", Harm::UndoCommit, makers)?);
        left_behind = Some(undone.left_behind);
    }
    for switch in &switches {
        let subagents = request
            .ledger()
            .read(|state| subagents_at_work(state, request, &call.actor, switch))?;
        command.effects.push(effect(
            request,
            &call.actor,
            &switch.verb,
            Harm::SwitchBranch,
            subagents,
        )?);
    }

    for step in &intent.guard_for_chats {
        command.effects.extend(for_chat::effects_of(request, &call.actor, step)?);
    }

    let reason = match decision::git::judge(&command) {
        Verdict::Run(reason) => reason,
        Verdict::Refuse(_) if attempt.is_put_to_person() => {
            return Ok(GitVerdict::Ask(repeat::open(call, &command, approvals)?));
        }
        Verdict::Refuse(refusal) => {
            workers.wait_until_idle(request.begin_slow_work());
            // The refusal stands even if it cannot be recorded, or no safe way can be worked out.
            record_refusal(request, call, &refusal, attempt).ok();
            let mut own = OwnPart::default();
            if let Some(reach) = reaches.get(refusal.effect) {
                let found = own_part::of(
                    &request.recorder(),
                    &request.viewpoint,
                    &call.actor,
                    &intent.git_steps,
                    reach,
                    refusal.harm,
                );
                own = found.unwrap_or_default();
            } else if let Some(commit) = &intent.commit {
                own.other_checkout = request.viewpoint.other_checkout(&commit.root);
                own.left_behind = left_behind;
            }
            own.caller = Caller::of(&call.actor);
            return Ok(GitVerdict::Refuse(refusal.text(
                &own,
                &request.chat.slash,
                attempt.may_be_repeated(),
            )));
        }
        Verdict::Ask(_) => unreachable!("only a branch switch raises a question"),
    };
    if !approvals.may_switch {
        for switch in &switches {
            if let Some(dialog) = question_about_switch(request, call, switch, settings, approvals)?
            {
                return Ok(GitVerdict::Ask(dialog));
            }
        }
    }
    Ok(GitVerdict::Run(reason))
}

/// A quick look, whose time does not grow with the work that lies outside `paths`.
fn may_hold_work_of_others(
    state: &State,
    request: &Request,
    caller: &Actor,
    paths: &[PathBuf],
) -> bool {
    let has_subagents = caller.agent.is_some() || !request.chat.running_agents.is_empty();
    let may_be_other = |chat: &ChatId| has_subagents || !state.is_same_chat(chat, &caller.chat);
    // A link stands for itself in a checkout, and for its target on the way to one.
    let mut places = paths.iter().flat_map(|path| [FileKey::of(path), FileKey::of_entry(path)]);
    places.any(|place| {
        let has_claim = |chat: &ChatState| chat.claims_in(&place).next().is_some();
        let is_writing = |call: &Call| call.written_files().any(|file| place.holds(file));
        state.chats_not_ended().any(|chat| may_be_other(&chat.chat.id) && has_claim(chat))
            || state.calls.values().any(|call| may_be_other(&call.actor.chat) && is_writing(call))
    })
}

fn work_of_others(state: &State, request: &Request, caller: &Actor) -> WorkOfOthers {
    let path_of = |file: &FileKey| file.path().to_owned();
    let mut work = WorkOfOthers::default();
    for peer in state.peers_of(&caller.chat, request.now) {
        work.files.extend(peer.claims.keys().map(path_of));
        for made in &peer.made {
            work.add(made);
        }
    }
    let is_peers = |call: &&Call| !state.is_same_chat(&call.actor.chat, &caller.chat);
    for call in state.calls.values().filter(is_peers) {
        if is_under_way(state, call, request.now) {
            work.files.extend(call.written_files().map(path_of));
        }
    }
    let Some(me) = state.chat(&caller.chat) else { return work };
    let is_running_sibling = |agent: &AgentId| {
        Some(agent) != caller.agent.as_ref() && request.chat.running_agents.contains(agent)
    };
    for (file, claim) in me.claims.iter() {
        // A subagent must also mind what the rest of its chat wrote.
        if caller.agent.is_some() || claim.agents.iter().any(is_running_sibling) {
            work.files.push(path_of(file));
        }
    }
    for made in &me.made {
        let is_of_rest_of_chat = caller.agent.is_some() && made.agent != caller.agent;
        if is_of_rest_of_chat || made.agent.as_ref().is_some_and(is_running_sibling) {
            work.add(made);
        }
    }
    work
}

/// The subagents of the caller's chat that have changed files in the checkout of `switch`.
fn subagents_at_work(
    state: &State,
    request: &Request,
    caller: &Actor,
    switch: &Reach,
) -> Vec<Reached> {
    let root = FileKey::of(&switch.root);
    let mut reached = Vec::new();
    let claims = state.chat(&caller.chat).into_iter().flat_map(|me| me.claims_in(&root));
    for (file, claim) in
        claims.filter(|(file, claim)| !claim.agents.is_empty() && file.is_in_checkout(&root))
    {
        for agent in &claim.agents {
            let author = Actor { chat: caller.chat.clone(), agent: Some(agent.clone()) };
            reached.push(Reached { author, name: request.viewpoint.shown(file) });
        }
    }
    reached
}

fn effect_of(
    request: &Request,
    caller: &Actor,
    reach: &Reach,
    backups: &[Backup],
    settings: &Settings,
) -> Result<Effect> {
    let recorder = request.recorder();
    let viewpoint = &request.viewpoint;
    let mut reached = Vec::new();
    let harm = match &reach.what {
        What::Files { action, files } => {
            for holder in recorder::holders(&recorder, &FileKey::of(&reach.root), files)? {
                if let Some(author) = holder.author
                    && !recorder.store.ignores(settings, &holder.file)
                {
                    reached.push(Reached {
                        author: author.actor,
                        name: viewpoint.shown(&holder.file),
                    });
                }
            }
            harm_of(*action)
        }
        What::Commits(oids) => {
            reached = makers_of(&recorder, oids)?;
            Harm::Rewrite
        }
        What::Stashes(oids) => {
            reached = makers_of(&recorder, oids)?;
            for Backup { stash, command, .. } in
                backups.iter().filter(|it| oids.contains(&it.stash))
            {
                reached.push(Reached { author: command.actor.clone(), name: short_id(stash) });
            }
            Harm::TakeStash
        }
        What::RemoveWorktree(root) => {
            let root = FileKey::of(root);
            recorder.ledger().read(|state| {
                for chat in
                    state.chats_not_ended().filter(|chat| chat.claims_in(&root).next().is_some())
                {
                    reached.push(Reached {
                        author: chat.chat.id.clone().into(),
                        name: viewpoint.shown(&root),
                    });
                }
            })?;
            Harm::RemoveWorktree
        }
        What::Switch { .. } => unreachable!("switches are judged apart"),
    };
    effect(request, caller, &reach.verb, harm, reached)
}

fn harm_of(action: GitAction) -> Harm {
    match action {
        GitAction::Stage => Harm::Stage,
        GitAction::Commit => Harm::Commit,
        GitAction::Unstage => Harm::Unstage,
        GitAction::Discard | GitAction::Clean => Harm::Discard,
        GitAction::Stash => Harm::Stash,
    }
}

fn record_refusal(
    request: &Request,
    call: &CallStart,
    refusal: &Refusal,
    attempt: Attempt,
) -> Result<()> {
    request.ledger().write(|state, records| {
        let subject = decision::refusal::command_of(&refusal.verb);
        let stored = ledger::Refusal {
            digest: digest_of(call),
            verb: refusal.verb.clone(),
            allowed_at: None,
            offered_at: if attempt.may_be_repeated() { Some(request.now) } else { None },
        };
        records.extend(request.enrolment().record(state));
        records.push(dialog::decided(call, &subject, Outcome::Refused, request.now));
        records.push(Record::Count("refused".to_owned(), 1));
        records.push(Record::Refusal(call.actor.chat.clone(), Some(stored)));
    })?;
    Ok(())
}

/// What `/guard allow` recognises a command by.
fn digest_of(call: &CallStart) -> String {
    match &call.action {
        Action::Command { line, .. } => ledger::digest(line.trim().as_bytes()),
        _ => String::new(),
    }
}

fn question_about_switch(
    request: &Request,
    call: &CallStart,
    switch: &Reach,
    settings: &Settings,
    approvals: &Approvals,
) -> Result<Option<Box<Dialog>>> {
    let What::Switch { to } = &switch.what else { return Ok(None) };
    let root = FileKey::of(&switch.root);
    let changes: Vec<PeerChange> = request.ledger().read(|state| {
        state
            .peers_of(&call.actor.chat, request.now)
            .filter_map(|peer| latest_change_in(&root, peer))
            .collect()
    })?;
    // A recent change raises the question anyway, so git is asked only about the other peers.
    let is_old = |change: &&PeerChange| request.now.distance(change.at) > settings.window();
    let quiet: BTreeSet<&ChatId> =
        changes.iter().filter(is_old).map(|change| &change.chat).collect();
    let uncommitted = recorder::uncommitted_work(&request.recorder(), &root, |chat| {
        quiet.contains(&chat.chat.id)
    })?;
    let with_work: BTreeSet<&ChatId> =
        uncommitted.iter().flat_map(|holder| &holder.author).map(|it| &it.actor.chat).collect();

    let peers: Vec<PeerInCheckout> = request.ledger().read(|state| {
        let facts_of = |change: &PeerChange| PeerInCheckout {
            peer: change.peer(state, &request.viewpoint),
            has_uncommitted_work: with_work.contains(&change.chat),
        };
        changes.iter().map(facts_of).collect()
    })?;
    let Verdict::Ask(question) = decision::switch::judge(to.clone(), &peers, settings.window())
    else {
        return Ok(None);
    };
    let affected =
        changes.iter().zip(&peers).filter(|(_, peer)| peer.is_affected(settings.window()));
    let affected = affected.map(|(change, _)| change.clone()).collect();
    dialog::open(call, &question, affected, approvals.clone()).map(Some)
}

fn latest_change_in(root: &FileKey, peer: &ChatState) -> Option<PeerChange> {
    let mut claims: Vec<_> = peer.claims_in(root).collect();
    claims.sort_by_key(|(_, claim)| claim.at);
    // A worktree may be nested in this one.
    let (file, claim) = claims.into_iter().rfind(|(file, _)| file.is_in_checkout(root))?;
    Some(PeerChange {
        file: file.clone(),
        chat: peer.chat.id.clone(),
        call: claim.call.clone(),
        at: claim.at,
    })
}
