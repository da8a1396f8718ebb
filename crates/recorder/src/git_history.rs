//! Records what a command did to git's history: its commits, its stash entries, a branch switch.

use std::collections::BTreeSet;

use anyhow::Result;
use checkout::{Mark, Oid, Since};
use decision::author::{NewCommit, is_own_commit, is_worth_examining};
use decision::text::short_id;
use ledger::{Basis, Call, Event, GitRun, Made, Record, Scope, State};
use pathnorm::FileKey;
use terms::{Actor, ChatId, Time};

use crate::attribution::maker_for;
use crate::clock;
use crate::holders::holders_between_commits;
use crate::notices::{notice_to_doer, notice_to_owner, owner_for};
use crate::recorder::{Recorder, is_under_way};
use crate::sync_note::SyncNote;

/// How many of one command's commits are searched for other people's work.
const MOST_COMMITS_EXAMINED: usize = 10;

/// `output` is the start of what `call` printed. Returns the stash entries that are new.
pub(crate) fn record(
    recorder: &Recorder,
    call: &Call,
    scope: &Scope,
    output: &str,
) -> Result<Vec<Oid>> {
    // The checkout is new. Or git failed when the call began, and the person has been told.
    if scope.mark.is_null() {
        return Ok(Vec::new());
    }
    // The command has removed this worktree.
    if !scope.root.path().exists() {
        return Ok(Vec::new());
    }
    if scope.moves_refs {
        hand_on_after_sync(recorder, call, scope)?;
    }
    let mark: Mark = serde_json::from_value(scope.mark.clone())?;
    let since = recorder.git(&scope.root).since(&mark)?;
    if since == Since::default() {
        return Ok(Vec::new());
    }
    let mut to_examine = Vec::new();
    recorder.ledger().write(|state, records| {
        let announced = checkout::announced_commits(output);
        let peer_ran_git_too = peer_ran_git_meanwhile(state, call, scope, recorder.now);
        let made =
            |oid: &Oid, stash| Made { oid: oid.clone(), stash, agent: call.actor.agent.clone() };
        let commits = since.commits.iter().map(|oid| made(oid, false));
        let stashes = since.stashes.iter().map(|oid| made(oid, true));
        for made in commits.chain(stashes) {
            let mut recorded = state.chats_not_ended().flat_map(|chat| &chat.made);
            if recorded.any(|earlier| earlier.oid == made.oid) {
                continue;
            }
            let facts = NewCommit {
                is_announced: announced.iter().any(|short| made.oid.starts_with(short)),
                command_runs_git: scope.moves_refs,
                peer_ran_git_too,
            };
            if !made.stash && is_worth_examining(facts, call.is_allowed || scope.brings_lines) {
                to_examine.push(made.oid.clone());
            }
            if is_own_commit(facts) {
                records.push(Record::Made(call.actor.chat.clone(), made));
            }
        }
        if scope.moves_refs {
            let (chat, root) = (call.actor.chat.clone(), scope.root.clone());
            records.push(Record::GitRun(GitRun { chat, root, ended: clock::disk_now() }));
        }
        // An entry that is popped is gone too, but its lines are in the files.
        if scope.moves_refs && !scope.brings_lines {
            tell_of_dropped_stashes(state, call, scope, &since, recorder.now, records);
        }
        // The person may have switched while a script ran, unless its output says that it did.
        if scope.moves_refs || output.contains("Switched to ") {
            tell_of_switch(state, call, scope, &since, records);
        }
    })?;

    let mut before = mark.head();
    for commit in to_examine.iter().take(MOST_COMMITS_EXAMINED) {
        tell_of_work_in_commit(recorder, call, &scope.root, before, commit)?;
        before = Some(commit);
    }
    Ok(since.stashes)
}

/// A `sync` that was killed, or that ran in a sandbox, has not recorded what it did.
fn hand_on_after_sync(recorder: &Recorder, call: &Call, scope: &Scope) -> Result<()> {
    let Some(note) = SyncNote::read(&recorder.git(&scope.root)) else { return Ok(()) };
    if note.at < call.started {
        return Ok(());
    }
    note.hand_on(recorder, &scope.root, Some(&maker_for(call, &scope.root, Basis::Rearranged)))
}

fn peer_ran_git_meanwhile(state: &State, call: &Call, scope: &Scope, now: Time) -> bool {
    let is_peer = |chat| !state.is_same_chat(chat, &call.actor.chat);
    let is_running = state.calls.values().any(|other| {
        let runs_git_here = other.scopes.iter().any(|its| its.moves_refs && its.root == scope.root);
        let had_ended = other.ended.is_some_and(|ended| ended < call.started);
        runs_git_here && !had_ended && is_peer(&other.actor.chat) && is_under_way(state, other, now)
    });
    let ended_meanwhile = |run: &GitRun| run.root == scope.root && run.ended >= call.started;
    is_running || state.git_runs.iter().any(|run| ended_meanwhile(run) && is_peer(&run.chat))
}

/// An entry of an open chat needs no telling. A peer's is guarded, and the chat's own is watched.
fn tell_of_dropped_stashes(
    state: &State,
    call: &Call,
    scope: &Scope,
    since: &Since,
    now: Time,
    records: &mut Vec<Record>,
) {
    for stash in &since.former_stashes {
        let mut makers =
            state.chats_not_ended().filter(|chat| chat.made.iter().any(|made| made.oid == *stash));
        if !makers.any(|maker| maker.chat.is_open(now)) {
            let event = Event::StashDropped(short_id(stash));
            records.push(notice_to_doer(&call.actor, None, &scope.root, event));
        }
    }
}

fn tell_of_switch(
    state: &State,
    call: &Call,
    scope: &Scope,
    since: &Since,
    records: &mut Vec<Record>,
) {
    let Some((from, to)) = &since.switched else { return };
    let (from, to) = (branch_name(from.clone()), branch_name(to.clone()));
    records.push(Record::Branch(call.actor.chat.clone(), scope.root.clone(), to.clone()));
    for other in state.others_not_ended(&call.actor.chat) {
        if other.claims_in(&scope.root).any(|(file, _)| file.is_in_checkout(&scope.root)) {
            let event = Event::Switched(from.clone(), to.clone());
            let owner = other.chat.id.clone().into();
            records.push(notice_to_owner(&owner, Some(&call.actor), &scope.root, event));
        }
    }
}

/// What the branch of the checkout at `root` is called. A detached HEAD is called `HEAD`.
pub fn current_branch(recorder: &Recorder, root: &FileKey) -> Result<String> {
    Ok(branch_name(recorder.git(root).branch()?))
}

fn branch_name(branch: Option<String>) -> String {
    branch.unwrap_or_else(|| "HEAD".to_owned())
}

/// Notes that `chat` knows which branch the checkout at `root` is on now.
pub fn note_branch(recorder: &Recorder, chat: &ChatId, root: &FileKey) -> Result<()> {
    let branch = current_branch(recorder, root)?;
    let is_news = recorder.ledger().read(|state| {
        state.chat(chat).is_some_and(|known| known.branches.get(root) != Some(&branch))
    })?;
    if is_news {
        recorder.ledger().append([Record::Branch(chat.clone(), root.clone(), branch)])?;
    }
    Ok(())
}

/// The branch on which a chat begins to work in a checkout is the one that it expects to commit to.
pub(crate) fn note_branch_at_first_work(recorder: &Recorder, call: &Call) -> Result<()> {
    let first_file = call.written_files().next();
    let root =
        call.scopes.first().map(|scope| scope.root.clone()).or_else(|| first_file?.checkout());
    let Some(root) = root else { return Ok(()) };
    // The command has removed this checkout.
    if !root.path().exists() {
        return Ok(());
    }
    let chat = &call.actor.chat;
    if recorder
        .ledger()
        .read(|state| state.chat(chat).is_some_and(|it| !it.branches.contains_key(&root)))?
    {
        note_branch(recorder, chat, &root)?;
    }
    Ok(())
}

/// Tells both sides if `commit` took work of somebody who is still at work. A script or a git hook
/// can do that, since the guard does not see the git commands inside those.
fn tell_of_work_in_commit(
    recorder: &Recorder,
    call: &Call,
    root: &FileKey,
    before: Option<&str>,
    commit: &str,
) -> Result<()> {
    let claimed: BTreeSet<FileKey> = recorder.ledger().read(|state| {
        let mut claimed = BTreeSet::new();
        for chat in state.chats_not_ended() {
            let is_other = !state.is_same_chat(&chat.chat.id, &call.actor.chat);
            let of_others =
                chat.claims_in(root).filter(|(_, claim)| is_other || !claim.agents.is_empty());
            claimed.extend(of_others.map(|(file, _)| file.clone()));
        }
        claimed
    })?;
    if claimed.is_empty() {
        return Ok(());
    }
    // `collision-guard commit` takes its commit back if a hook has slipped such work into it.
    let git = recorder.git(root);
    let Some(head) = git.resolve("HEAD")? else { return Ok(()) };
    if !git.latest_commits(&head, MOST_COMMITS_EXAMINED)?.contains(commit) {
        return Ok(());
    }
    let changed = git.files_of(commit)?;
    let mut files: Vec<FileKey> = changed.iter().map(|path| FileKey::of_entry(path)).collect();
    files.retain(|file| claimed.contains(file));
    let holders = holders_between_commits(recorder, root, &files, before, commit)?;

    let event = Event::CommitTook(short_id(commit));
    recorder.ledger().write(|state, records| {
        let mut told = BTreeSet::new();
        for holder in holders {
            let Some(author) = holder.author else { continue };
            let owner = owner_for(state, &call.actor, &author.actor);
            if recorder.relation(state, &call.actor, Some(&author.actor)).is_at_work_beside()
                && !is_running_a_command_in(state, &author.actor, root, recorder.now)
                && told.insert((owner.clone(), holder.file.clone()))
            {
                records.push(notice_to_owner(
                    &owner,
                    Some(&call.actor),
                    &holder.file,
                    event.clone(),
                ));
                records.push(notice_to_doer(
                    &call.actor,
                    Some(&owner),
                    &holder.file,
                    event.clone(),
                ));
            }
        }
    })?;
    Ok(())
}

/// If so, `actor` has probably committed its work itself.
fn is_running_a_command_in(state: &State, actor: &Actor, root: &FileKey, now: Time) -> bool {
    // Hooks at the end of a turn do neither. They run in every chat, and seldom commit.
    let runs_script_or_git = |scope: &Scope| scope.changes.is_some() || scope.moves_refs;
    state.calls.values().any(|call| {
        let is_here = call.scopes.iter().any(|it| it.root == *root && runs_script_or_git(it));
        call.actor == *actor && is_here && !call.background && is_under_way(state, call, now)
    })
}
