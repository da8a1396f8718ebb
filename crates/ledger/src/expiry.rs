//! Which records survive when the log is compacted.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

use terms::{Actor, DAY, Time};

use crate::record::{Answer, Chat, Claim, Outcome, Record};
use crate::state::{ChatState, State};

/// How long a closed chat's records, and saved versions, are kept.
pub const KEPT_FOR: Duration = Duration::from_secs(7 * DAY.as_secs());

/// Closed chats' claims beyond this many go early, the oldest chat's first.
const CLOSED_CLAIMS_KEPT: usize = 20_000;

/// Gives `keep` the fewest records that add up to what still matters at `now`.
pub(crate) fn records_worth_keeping(state: &State, now: Time, keep: &mut dyn FnMut(Record)) {
    let mut claimed_files = BTreeSet::new();
    // Of the chats that share a session, the one whose record comes last counts as the latest.
    for known in chats_worth_keeping(state, now).into_iter().rev() {
        claimed_files.extend(known.claims.keys());
        keep_work_of(known, keep);
        if known.chat.is_open(now) {
            keep_what_only_an_open_chat_needs(state, known, keep);
        }
    }

    for call in state.calls.values() {
        if now.distance(call.at) <= DAY {
            keep(Record::Call(call.clone()));
        }
    }
    for run in &state.git_runs {
        keep(Record::GitRun(run.clone()));
    }
    for (file, summary) in state.summaries.iter() {
        if claimed_files.contains(file) || now.since(summary.at) <= KEPT_FOR {
            keep(Record::Summary(file.clone(), summary.clone()));
        }
    }
    for (name, count) in &state.counts {
        keep(Record::Count(name.clone(), *count));
    }
    for decision in &state.decisions {
        keep(Record::Decision(decision.clone()));
    }
    if let Some(failure) = &state.failure {
        keep(Record::Failure(failure.clone()));
    }
}

/// The one with the latest sign of life comes first.
fn chats_worth_keeping(state: &State, now: Time) -> Vec<&ChatState> {
    let mut chats: Vec<&ChatState> = state.all_chats().collect();
    chats.sort_by_cached_key(|known| (Reverse(last_sign_of_life(known)), known.chat.id.clone()));

    let mut kept = Vec::new();
    let mut closed_claims = 0;
    for known in chats {
        if !known.chat.is_open(now) {
            closed_claims += known.claims.iter().count();
            let left_nothing = known.claims.iter().next().is_none() && known.made.is_empty();
            let is_old = now.since(last_sign_of_life(known)) > KEPT_FOR;
            if left_nothing || is_old || closed_claims > CLOSED_CLAIMS_KEPT {
                continue;
            }
        }
        kept.push(known);
    }
    kept
}

fn last_sign_of_life(known: &ChatState) -> Time {
    known.claims.values().map(|claim| claim.at).fold(known.chat.at, Time::max)
}

fn keep_work_of(known: &ChatState, keep: &mut dyn FnMut(Record)) {
    let id = &known.chat.id;
    // A chat that only missed its heartbeats may beat again, so that does not end it.
    let ended = known.chat.ended || known.chat.process.is_alive() == Some(false);
    keep(Record::Chat(Chat { ended, ..known.chat.clone() }));
    for (file, claim) in known.claims.iter() {
        keep(Record::Claim(id.clone(), file.clone(), claim.clone()));
    }
    for made in &known.made {
        keep(Record::Made(id.clone(), made.clone()));
    }
    for partner in &known.shares_with {
        keep(Record::Share(id.clone(), partner.clone()));
    }
    for notice in &known.notices {
        keep(Record::Notice(id.clone(), notice.clone()));
    }
}

fn keep_what_only_an_open_chat_needs(
    state: &State,
    known: &ChatState,
    keep: &mut dyn FnMut(Record),
) {
    let id = &known.chat.id;
    for answer in known.answers.values().flatten() {
        if still_matters(state, answer) {
            keep(Record::Answer(id.clone(), answer.clone()));
        }
    }
    for ((file, agent), reading) in known.readings.iter() {
        if state.summaries.contains_key(file) {
            let actor = Actor { chat: id.clone(), agent: agent.clone() };
            keep(Record::Read(actor, file.clone(), *reading));
        }
    }
    for (root, branch) in known.branches.iter() {
        keep(Record::Branch(id.clone(), root.clone(), branch.clone()));
    }
    for (file, peer) in &known.warned_of {
        if state.chat(peer).is_some_and(|peer| peer.claims.contains_key(file)) {
            keep(Record::Warned(id.clone(), file.clone(), peer.clone()));
        }
    }
    if known.job.is_some() {
        keep(Record::Job(id.clone(), known.job.clone()));
    }
    keep(Record::Refusal(id.clone(), known.refusal.clone()));
}

/// A yes matters until the peer changes the file again. A no matters while any chat has a claim.
fn still_matters(state: &State, answer: &Answer) -> bool {
    if state.calls.contains_key(&answer.call) {
        return true;
    }
    let is_answered =
        |claim: &Claim| claim.call == answer.call || answer.outcome == Outcome::Declined;
    state.chats_not_ended().any(|known| known.claims.get(&answer.file).is_some_and(is_answered))
}
