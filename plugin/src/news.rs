//! Finds out what has happened to a chat's work since its last call, and tells it.

use std::cmp::Reverse;

use anyhow::Result;
use hook_io::Messages;
use ledger::{Call, Notice, State};
use pathnorm::FileKey;
use recorder::{Occasion, files, is_under_way};
use terms::{AgentId, ChatId, Time};

use crate::failure::or_report;
use crate::request::Request;
use crate::telling::{Moment, is_waiting_in_stash, tell};

/// How many of its files a chat looks at before a call.
const LATEST_FILES: usize = 32;

/// How closely a chat looks for changes that no call has reported.
#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    /// A call is waiting, so only the files that the chat changed last are looked at.
    LatestFiles,
    /// All of its files are.
    AllFiles,
    /// The same, and the person has been at the keyboard.
    AfterThePerson,
}

/// Looks for changes that no call has reported, and passes on what `agent` has yet to hear, as far
/// as `is_wanted` picks it.
pub fn look_and_tell(
    request: &Request,
    agent: Option<&AgentId>,
    thoroughness: Thoroughness,
    is_wanted: impl Fn(&Notice) -> bool,
    messages: &mut Messages,
) -> Result<()> {
    let me = &request.chat.id;
    // As a rule there is nothing to do, and one look at the ledger says so.
    let is_quiet = request.ledger().read(|state| {
        state.chat(me).is_none_or(|chat| chat.notices.iter().all(is_waiting_in_stash))
            && request.enrolment().record_if_it_has_work(state).is_none()
            && changed_behind_its_back(state, me, thoroughness, request.now).is_empty()
    })?;
    if is_quiet {
        return Ok(());
    }
    request.enrolment().refresh(request.ledger())?;
    or_report(look(request, thoroughness), request, messages);
    let is_due = |notice: &Notice| is_wanted(notice) && !is_waiting_in_stash(notice);
    tell(request, agent, Moment::Later, is_due, messages)
}

/// Records what an editor, `/rewind` or the person's own git did to the chat's files.
pub fn look(request: &Request, thoroughness: Thoroughness) -> Result<()> {
    let me = &request.chat.id;
    let changed = request
        .ledger()
        .read(|state| changed_behind_its_back(state, me, thoroughness, request.now))?;
    if changed.is_empty() {
        return Ok(());
    }
    let occasion = match thoroughness {
        Thoroughness::AfterThePerson => Occasion::PersonIsBack,
        _ => Occasion::Routine,
    };
    recorder::catch_up(&request.recorder(), &changed, occasion)
}

/// The files of the chat `me` that differ from their record, with no call under way to explain it.
fn changed_behind_its_back(
    state: &State,
    me: &ChatId,
    thoroughness: Thoroughness,
    now: Time,
) -> Vec<FileKey> {
    let Some(chat) = state.chat(me) else { return Vec::new() };
    let mut claims: Vec<_> = chat.claims.iter().collect();
    if thoroughness == Thoroughness::LatestFiles && claims.len() > LATEST_FILES {
        claims.select_nth_unstable_by_key(LATEST_FILES, |(_, claim)| Reverse(claim.at));
        claims.truncate(LATEST_FILES);
    }
    let will_report = |call: &Call, file: &FileKey| {
        let is_discounted = call.background && thoroughness == Thoroughness::AfterThePerson;
        let may_reach =
            call.target(file).is_some() || (call.scope_around(file).is_some() && !is_discounted);
        may_reach && is_under_way(state, call, now)
    };
    let mut changed = Vec::new();
    for (file, _) in claims {
        if let Some(summary) = state.summaries.get(file)
            && summary.stamp != files::stamp(file.path())
            && !state.calls.values().any(|call| will_report(call, file))
        {
            changed.push(file.clone());
        }
    }
    changed
}
