//! Records what a command did to git's history: its commits, its stash entries, a branch switch.

use std::collections::BTreeSet;

use anyhow::Result;
use checkout::{Checkout, Layer, Mark, Oid, Place, Since};
use decision::author::{NewCommit, is_own_commit, is_worth_examining};
use decision::git::CommitInCommand;
use decision::text::short_id;
use ledger::{Basis, Call, Event, GitRun, Made, Record, Scope, State};
use pathnorm::FileKey;
use terms::{Actor, ChatId, Time};

use crate::attribution::maker_for;
use crate::batch::paths_of;
use crate::clock;
use crate::holders::holders_between_commits;
use crate::notices::{notice_to_doer, notice_to_owner, owner_for};
use crate::recorder::{Recorder, is_under_way};
use crate::removed_checkouts::is_checkout;
use crate::sync_note::SyncNote;
use crate::undoing::{Candidate, undone_by_accident};

/// How many commits are examined for one command: its own for other people's work, or those of
/// others for being undone.
pub const MOST_COMMITS_EXAMINED: usize = 10;

/// How far back in the branch the commits of others are sought.
pub const MOST_COMMITS_SEARCHED: usize = 200;

/// `output` is the start of what `call` printed. Returns the stash entries that are new.
pub(crate) fn record(
    recorder: &Recorder,
    call: &Call,
    scope: &Scope,
    output: &str,
) -> Result<Vec<Oid>> {
    let Some(mark) = mark_of(scope)? else { return Ok(Vec::new()) };
    if scope.moves_refs {
        hand_on_after_sync(recorder, call, scope)?;
    }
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
            let was_expected = decision::git::was_expected(CommitInCommand {
                was_allowed: call.is_allowed,
                brings_lines: scope.brings_lines,
                runs_script: scope.runs_script,
                is_plain: since.plain_commits.contains(&made.oid),
            });
            if !made.stash && is_worth_examining(facts, was_expected) {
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
        // The person may have switched while a script ran, unless its output says that it did.
        if scope.moves_refs || output.contains("Switched to ") {
            tell_of_switch(state, call, scope, &since, records);
        }
    })?;

    to_examine.truncate(MOST_COMMITS_EXAMINED);
    tell_of_work_in_commits(recorder, call, &scope.root, &since, &to_examine)?;
    if let Some(last) = to_examine.last() {
        tell_of_undone_commits(recorder, call, &scope.root, last)?;
    }
    Ok(since.stashes)
}

/// Where git's history stood in `scope` when its call began, if it can be compared with that now.
pub fn mark_of(scope: &Scope) -> Result<Option<Mark>> {
    // There is none if the checkout is new, or if git failed then and the person has been told.
    if scope.mark.is_null() || !is_checkout(&scope.root) {
        return Ok(None);
    }
    Ok(Some(serde_json::from_value(scope.mark.clone())?))
}

/// A `sync` that was killed, or that ran in a sandbox, has not recorded what it did.
fn hand_on_after_sync(recorder: &Recorder, call: &Call, scope: &Scope) -> Result<()> {
    let Some(note) = SyncNote::read(&recorder.git(&scope.root)) else { return Ok(()) };
    if note.at < call.started {
        return Ok(());
    }
    note.hand_on(recorder, &scope.root, Some(&maker_for(call, &scope.root, Basis::Rearranged)))
}

pub(crate) fn peer_ran_git_meanwhile(state: &State, call: &Call, scope: &Scope, now: Time) -> bool {
    let is_peer = |chat| !state.is_same_chat(chat, &call.actor.chat);
    let is_running = state.calls.values().any(|other| {
        let runs_git_here = other.scopes.iter().any(|its| its.moves_refs && its.root == scope.root);
        let had_ended = other.ended.is_some_and(|ended| ended < call.started);
        runs_git_here && !had_ended && is_peer(&other.actor.chat) && is_under_way(state, other, now)
    });
    let ended_meanwhile = |run: &GitRun| run.root == scope.root && run.ended >= call.started;
    is_running || state.git_runs.iter().any(|run| ended_meanwhile(run) && is_peer(&run.chat))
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
    if !is_checkout(&root) {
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

/// Tells both sides if `commits` took work of somebody who is still at work. A script or a git hook
/// can do that, since the guard does not see the git commands inside those.
fn tell_of_work_in_commits(
    recorder: &Recorder,
    call: &Call,
    root: &FileKey,
    since: &Since,
    commits: &[Oid],
) -> Result<()> {
    if commits.is_empty() {
        return Ok(());
    }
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
    let git = recorder.git(root);
    let Some(head) = git.resolve("HEAD")? else { return Ok(()) };
    let in_branch = git.latest_commits(&head, MOST_COMMITS_EXAMINED)?;

    let (mut kept, mut left) = (Taken::default(), Taken::default());
    for commit in commits {
        let mut files = files_of(&git, commit)?;
        files.retain(|file| claimed.contains(file));
        let before = since.heads_before.get(commit).map(String::as_str);
        if in_branch.contains(commit) {
            kept.add(commit, work_in_commit(recorder, call, root, &files, before, commit)?);
        } else if was_switched_away_from(&git, since, commit)? {
            let files = without_changes_on_disk(&git, files, commit)?;
            left.add(commit, work_in_commit(recorder, call, root, &files, before, commit)?);
        }
    }
    if let Some(first) = kept.commits.first() {
        let head_before = since.heads_before.get(first).map(|head| short_id(head));
        let (commits, tags) = (kept.short_ids(), git.tags_holding(first)?);
        kept.tell(recorder, call, &Event::CommitsTookWork { commits, head_before, tags })?;
    }
    if let Some(first) = left.commits.first() {
        let (commits, branches) = (left.short_ids(), git.branches_holding(first)?);
        left.tell(recorder, call, &Event::CommitsCarriedOff { commits, branches })?;
    }
    Ok(())
}

/// Some commits of one command, and the work of others in them.
#[derive(Default)]
struct Taken {
    /// The first that took any, and all after it, since those build on it.
    commits: Vec<Oid>,
    work: BTreeSet<(Actor, FileKey)>,
}

impl Taken {
    fn add(&mut self, commit: &Oid, work: BTreeSet<(Actor, FileKey)>) {
        self.work.extend(work);
        if !self.work.is_empty() {
            self.commits.push(commit.clone());
        }
    }

    fn short_ids(&self) -> Vec<String> {
        self.commits.iter().map(|commit| short_id(commit)).collect()
    }

    fn tell(&self, recorder: &Recorder, call: &Call, event: &Event) -> Result<()> {
        self.work.iter().try_for_each(|(owner, file)| tell_both(recorder, call, owner, file, event))
    }
}

/// Who is at work beside `call`, and wrote some of what `commit` changed in `files` since `before`.
fn work_in_commit(
    recorder: &Recorder,
    call: &Call,
    root: &FileKey,
    files: &[FileKey],
    before: Option<&str>,
    commit: &str,
) -> Result<BTreeSet<(Actor, FileKey)>> {
    let holders = holders_between_commits(recorder, root, files, before, commit)?;
    let mut work = BTreeSet::new();
    recorder.ledger().read(|state| {
        for holder in holders {
            if let Some(author) = holder.author
                && recorder.relation(state, &call.actor, Some(&author.actor)).is_at_work_beside()
                && !is_running_a_command_in(state, &author.actor, root, recorder.now)
            {
                work.insert((owner_for(state, &call.actor, &author.actor), holder.file));
            }
        }
    })?;
    Ok(work)
}

/// Whether HEAD has jumped away from `commit`. One that was amended or rebased has a successor.
fn was_switched_away_from(git: &Checkout, since: &Since, commit: &Oid) -> Result<bool> {
    for tip in &since.former_tips {
        if git.is_ancestor(commit, tip)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Those of `files` that are as HEAD has them, and not as `commit` does. After a commit that was only
/// taken back, as by `git reset`, the changes are still on disk.
fn without_changes_on_disk(
    git: &Checkout,
    files: Vec<FileKey>,
    commit: &Oid,
) -> Result<Vec<FileKey>> {
    let paths = paths_of(&files);
    let dirty = git.survey_of(&paths)?.dirty;
    let versions = git
        .stored(Place::Head, &paths)?
        .into_iter()
        .zip(git.stored(Place::Commit(commit), &paths)?);
    let mut gone = Vec::new();
    for (file, (in_head, in_commit)) in files.into_iter().zip(versions) {
        if in_head != in_commit && !dirty.iter().any(|it| FileKey::of_entry(&it.path) == file) {
            gone.push(file);
        }
    }
    Ok(gone)
}

/// Tells both sides if `commit` has undone a commit of somebody who is still at work. That is
/// refused where it can be foreseen, but a script or a computed `git reset --soft` hides it.
fn tell_of_undone_commits(
    recorder: &Recorder,
    call: &Call,
    root: &FileKey,
    commit: &Oid,
) -> Result<()> {
    let mut of_others: Vec<(Oid, Actor)> = Vec::new();
    recorder.ledger().read(|state| {
        for chat in state.chats_not_ended() {
            for made in chat.made.iter().filter(|made| !made.stash) {
                let maker = Actor { chat: chat.chat.id.clone(), agent: made.agent.clone() };
                of_others.push((made.oid.clone(), maker));
            }
        }
        let mut makers: BTreeSet<Actor> =
            of_others.iter().map(|(_, maker)| maker.clone()).collect();
        makers
            .retain(|maker| recorder.relation(state, &call.actor, Some(maker)).is_at_work_beside());
        of_others.retain(|(_, maker)| makers.contains(maker));
    })?;
    // The index stands in for the commit, which it can only while that is the last one.
    let git = recorder.git(root);
    if of_others.is_empty() || git.resolve("HEAD")?.as_ref() != Some(commit) {
        return Ok(());
    }
    let Some(parent) = git.resolve(&format!("{commit}^"))? else { return Ok(()) };
    let in_branch = git.latest_commits(&parent, MOST_COMMITS_SEARCHED)?;
    let changed = files_of(&git, commit)?;
    let latest = of_others.iter().rev().filter(|(other, _)| in_branch.contains(other));
    for (other, maker) in latest.take(MOST_COMMITS_EXAMINED) {
        let in_both = files_of(&git, other)?.into_iter().filter(|file| changed.contains(file));
        let candidates: Vec<Candidate> =
            in_both.map(|file| Candidate { file, layer: Layer::Index }).collect();
        if candidates.is_empty() {
            continue;
        }
        let owner = recorder.ledger().read(|state| owner_for(state, &call.actor, maker))?;
        for change in undone_by_accident(recorder, root, other, &parent, &candidates)? {
            let (commit, undone) = (short_id(commit), short_id(other));
            let event = Event::CommitUndid { commit, undone, is_on_disk: change.is_on_disk };
            tell_both(recorder, call, &owner, &change.file, &event)?;
        }
    }
    Ok(())
}

pub(crate) fn files_of(git: &Checkout, commit: &str) -> Result<Vec<FileKey>> {
    Ok(git.files_of(commit)?.iter().map(|path| FileKey::of_entry(path)).collect())
}

fn tell_both(
    recorder: &Recorder,
    call: &Call,
    owner: &Actor,
    file: &FileKey,
    event: &Event,
) -> Result<()> {
    Ok(recorder.ledger().append([
        notice_to_owner(owner, Some(&call.actor), file, event.clone()),
        notice_to_doer(&call.actor, Some(owner), file, event.clone()),
    ])?)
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
