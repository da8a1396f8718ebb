//! The end of a call: its claims, its lines, and what it did to git's history.

use checkout::Checkout;
use decision::author::{self as rule, Evidence};
use hook_io::Done;
use ledger::{Answer, Call, Event, Made, Notice, Outcome, Record, Scope, State, Target, Touch};
use pathnorm::FileKey;

use super::track::{self, Change};
use crate::before::Started;
use crate::caller::Caller;
use crate::guard::Result;
use crate::{clock, edit, files, news};

/// An edit that took longer than this waited for the person, and its file may have changed meanwhile.
const PROMPT_EDIT: u64 = 2000;

fn copy_name(file: &FileKey) -> String {
    ledger::digest(file.as_str().as_bytes())
}

/// Saves the content that a call's files had, for whichever process sees its end.
pub fn save_before(caller: &Caller, Started { call, mut before }: Started) -> Result<()> {
    before.retain(|(_, content)| lines::is_text(content));
    let copyable = caller
        .guard
        .copyable(before.iter().map(|(file, _)| file.clone()).collect(), |root| caller.git(root))?;
    let folder = caller.guard.ledger.copies_before(&call.id);
    for (file, content) in before.iter().filter(|(file, _)| copyable.contains(file)) {
        folder.save(&copy_name(file), content, caller.now)?;
    }
    Ok(())
}

/// Returns the call, and the time of its end, if a survey must come before it is closed.
pub fn finish(caller: &Caller, done: &Done) -> Result<Option<(Call, u64)>> {
    let (ledger, end) = (&caller.guard.ledger, clock::wall());
    let Some(call) = ledger
        .read(|state| state.calls.get(&format!("{}:{}", caller.chat.id, done.call)).cloned())?
    else {
        return Ok(None);
    };
    let never_ran = done.failed && (done.input.is_some() || rule::never_ran(&done.output));
    if never_ran || done.read_only {
        return close(caller, &call, None).map(|()| None);
    }
    caller.survive(record_targets(caller, &call, done, end));
    for scope in &call.scopes {
        caller.survive(record_history(caller, &call, scope, &done.output));
    }
    let surveyed = call.scopes.iter().any(|scope| scope.files);
    if !surveyed {
        close(caller, &call, (!call.scopes.is_empty()).then_some(end))?;
    }
    news::hear(caller, call.agent.as_deref(), |notice| notice.doer)?;
    Ok(surveyed.then_some((call, end)))
}

/// `ran_until` is set for a command that others may have overlapped.
pub fn close(caller: &Caller, call: &Call, ran_until: Option<u64>) -> Result<()> {
    let ran = ran_until.map(|end| Record::Ran(call.clone(), end));
    caller.guard.ledger.append(ran.into_iter().chain([Record::Finish(call.id.clone())]))?;
    Ok(caller.guard.ledger.copies_before(&call.id).remove()?)
}

/// The other chats' commands that were running in `root` at some time from `from` to `to`.
pub fn overlapping<'s>(
    caller: &Caller,
    state: &'s State,
    root: &FileKey,
    from: u64,
    to: u64,
) -> impl Iterator<Item = &'s Call> {
    let running = state.calls.values().filter(|call| caller.is_peer(state, &call.chat));
    let ended = state
        .ran
        .iter()
        .filter(move |(call, end)| *end >= from && !caller.is_me(state, &call.chat))
        .map(|(call, _)| call);
    running.chain(ended).filter(move |call| {
        call.wall <= to
            && from.saturating_sub(call.wall) <= rule::LONGEST_COMMAND
            && call.scopes.iter().any(|scope| scope.root == *root)
    })
}

/// How well `call` accounts for a change to `file`.
pub fn evidence(call: &Call, file: &FileKey) -> Option<Evidence> {
    match call.targets.iter().find(|target| target.file == *file) {
        Some(Target { touch: Touch::Name, .. }) => Some(Evidence::Names),
        Some(_) => Some(Evidence::Writes),
        None => call
            .scopes
            .iter()
            .any(|scope| scope.files && scope.root.holds(file))
            .then_some(Evidence::Ran),
    }
}

fn record_targets(caller: &Caller, call: &Call, done: &Done, end: u64) -> Result<()> {
    let (ledger, took) = (&caller.guard.ledger, end.saturating_sub(call.wall));
    let saved = ledger.copies_before(&call.id);
    let (mut changes, mut moves, mut unasked) = (Vec::new(), Vec::new(), Vec::new());
    for target @ Target { file, touch, .. } in &call.targets {
        let stamp = files::stamp(file.path());
        let (seen, contested) = ledger.read(|state| {
            let others =
                state.calls.values().filter(|other| other.id != call.id && !other.background);
            let rivals = others
                .filter(|other| caller.is_peer(state, &other.chat))
                .filter_map(|other| evidence(other, file));
            (
                state
                    .seen
                    .get(file)
                    .filter(|seen| seen.wall >= call.wall && seen.stamp != target.stamp)
                    .cloned(),
                rivals.max(),
            )
        })?;
        let accounted_for =
            stamp == target.stamp || seen.as_ref().is_some_and(|seen| seen.stamp == stamp);
        let uncertain = *touch == Touch::Name
            && (took > rule::LONGEST_COMMAND || !rule::is_mine(Evidence::Names, contested));
        if done.input.is_none() && (accounted_for || uncertain) {
            continue;
        }
        let mut before = saved.read(&copy_name(file))?;
        if before.is_some() && (seen.is_some() || took > PROMPT_EDIT || contested.is_some()) {
            let undone = done
                .input
                .as_ref()
                .zip(files::text(file))
                .and_then(|(input, after)| edit::undone(input, &after));
            before =
                undone.or(if seen.is_some() { track::last_seen(caller, file)? } else { before });
        }
        unasked.extend(target.unasked.iter().map(|peer| (file, peer)));
        match touch {
            Touch::MoveFrom(source)
                if files::stamp(source.path()) == files::ABSENT && before.is_some() =>
            {
                moves.push((source, file))
            }
            _ => {}
        }
        let existed = target.stamp != files::ABSENT;
        changes.push(Change {
            file: file.clone(),
            before,
            existed,
            claim: true,
            merge_back: matches!(touch, Touch::Replace | Touch::Name),
        });
    }
    for (source, file) in moves {
        if super::rename::rename(caller, call, source, file, saved.read(&copy_name(source))?)? {
            changes.retain(|change| change.file != *source && change.file != *file);
        }
    }
    track::record(caller, Some(call), changes)?;
    if unasked.is_empty() {
        return Ok(());
    }
    Ok(ledger.write(|state, records| {
        for (file, (peer, its_call)) in unasked {
            let answer =
                Answer { file: file.clone(), call: its_call.clone(), outcome: Outcome::Unattended };
            records.push(Record::Answer(call.chat.clone(), answer));
            if !state.entry(peer).is_some_and(|peer| {
                peer.notices
                    .iter()
                    .any(|notice| notice.file == *file && notice.other.as_ref() == Some(&call.chat))
            }) {
                records.push(notice(call, peer, file, Event::Edited));
            }
        }
    })?)
}

fn notice(call: &Call, to: &str, file: &FileKey, event: Event) -> Record {
    Record::Notice(
        to.to_owned(),
        Notice {
            agent: None,
            other: Some(call.chat.clone()),
            doer: false,
            file: file.clone(),
            event,
        },
    )
}

/// Records whose the new commits and stash entries are, and tells peers of a switch.
fn record_history(caller: &Caller, call: &Call, scope: &Scope, output: &str) -> Result<()> {
    let since = Checkout::at(scope.root.path()).since(&serde_json::from_value(scope.mark.clone())?);
    if since == checkout::Since::default() {
        return Ok(());
    }
    Ok(caller.guard.ledger.write(|state, records| {
        let others = overlapping(caller, state, &scope.root, call.wall, clock::wall());
        let rivals = others
            .filter(|other| other.scopes.iter().any(|scope| scope.git))
            .map(|_| Evidence::Names);
        let alone = scope.git && rule::is_mine(Evidence::Names, rivals);
        let commits = since
            .commits
            .iter()
            .filter(|oid| alone || rule::announces(output, oid))
            .map(|oid| (oid, false));
        for (oid, stash) in
            commits.chain(since.stashes.iter().filter(|_| alone).map(|oid| (oid, true)))
        {
            if !state.unended().any(|entry| entry.made.iter().any(|made| made.oid == *oid)) {
                records.push(Record::Made(call.chat.clone(), Made { oid: oid.clone(), stash }));
            }
        }
        if let Some((from, to)) =
            since.switched.as_ref().filter(|_| scope.git || output.contains("Switched to "))
        {
            let [from, to] =
                [from, to].map(|branch| branch.clone().unwrap_or_else(|| "HEAD".to_owned()));
            let works_here = |peer: &&ledger::Entry| {
                peer.claims_in(&scope.root)
                    .any(|(file, _)| file.checkout().as_ref() == Some(&scope.root))
            };
            for peer in caller.others(state).filter(works_here) {
                records.push(notice(
                    call,
                    &peer.chat.id,
                    &scope.root,
                    Event::Switched(from.clone(), to.clone()),
                ));
            }
        }
    })?)
}
