//! `status`: gathers the settings, the chats with their files, and the counts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use decision::commands::doctor::Failure;
use guard_cmd::{ChatStatus, FileStatus, Status, Work};
use ledger::{ChatState, State};
use pathnorm::FileKey;
use terms::{ChatId, Time};

use crate::context::Context;
use crate::tally::Tally;
use crate::viewpoint::Viewpoint;

/// The whole status. Git is asked what is uncommitted.
pub fn gather_with_counts(context: &Context) -> Result<Status> {
    gather_from(context, &Tally::take(context)?)
}

/// As much of the status as the ledger alone can tell.
pub fn gather(context: &Context) -> Result<Status> {
    gather_from(context, &Tally::default())
}

fn gather_from(context: &Context, tally: &Tally) -> Result<Status> {
    let ledger = context.recorder.ledger();
    let viewpoint = context.viewpoint;
    let settings = ledger.settings()?;
    let told_by_host = context.host.and_then(|host| host.last_failure.clone());
    ledger.read(|state| {
        Ok(Status {
            on: settings.on,
            window_minutes: settings.window_minutes,
            ask: if settings.ask_lines { "lines" } else { "file" },
            ignore: settings.ignore,
            this_chat: context.actor.map(|actor| this_chat(viewpoint, state, tally, &actor.chat)),
            peers: peers(viewpoint, state, tally),
            closed: closed_chats(viewpoint, state, tally),
            counts: serde_json::from_value(serde_json::json!(state.counts))?,
            failure: last_failure(state, viewpoint.now)
                .and_then(|it| it.in_status())
                .or(told_by_host),
        })
    })?
}

fn this_chat(viewpoint: &Viewpoint, state: &State, tally: &Tally, id: &ChatId) -> ChatStatus {
    match state.chat(id) {
        Some(known) => chat_status(viewpoint, state, tally, known),
        // A chat enters the ledger only with its first change.
        None => ChatStatus { id: id.to_string(), ..ChatStatus::default() },
    }
}

/// The other open chats that have changed a file, the latest first.
fn peers(viewpoint: &Viewpoint, state: &State, tally: &Tally) -> Vec<ChatStatus> {
    let mut peers = Vec::new();
    for known in state.chats_not_ended() {
        if viewpoint.is_me(state, &known.chat.id) || !known.chat.is_open(viewpoint.now) {
            continue;
        }
        let peer = chat_status(viewpoint, state, tally, known);
        if !peer.files.is_empty() {
            peers.push(peer);
        }
    }
    peers.sort_by_key(|peer| peer.files[0].age_seconds);
    peers
}

/// The closed chats that have left uncommitted work in the reader's checkout, the latest first.
fn closed_chats(viewpoint: &Viewpoint, state: &State, tally: &Tally) -> Vec<ChatStatus> {
    let mut chats = Vec::new();
    for known in state.all_chats() {
        if viewpoint.is_me(state, &known.chat.id) || known.chat.is_open(viewpoint.now) {
            continue;
        }
        let mut chat = chat_status(viewpoint, state, tally, known);
        chat.files.retain(|file| matches!(file.uncommitted, Work::Lines { .. } | Work::WholeFile));
        if !chat.files.is_empty() {
            chats.push(chat);
        }
    }
    chats.sort_by_key(|chat| (chat.files[0].age_seconds, chat.id.clone()));
    chats
}

fn chat_status(
    viewpoint: &Viewpoint,
    state: &State,
    tally: &Tally,
    known: &ChatState,
) -> ChatStatus {
    let has_name_to_show = !known.chat.name.is_empty() && !viewpoint.hides_names();
    ChatStatus {
        id: known.chat.id.to_string(),
        name: if has_name_to_show { Some(known.chat.name.clone()) } else { None },
        working: known.chat.is_working,
        files: changed_files(viewpoint, state, tally, known),
    }
}

/// The files that the chat has changed or is changing just now, the latest first.
fn changed_files(
    viewpoint: &Viewpoint,
    state: &State,
    tally: &Tally,
    known: &ChatState,
) -> Vec<FileStatus> {
    let mut changed_at: BTreeMap<&FileKey, Time> = BTreeMap::new();
    for call in state.calls.values().filter(|call| call.actor.chat == known.chat.id) {
        changed_at.extend(call.written_files().map(|file| (file, call.at)));
    }
    let being_written: BTreeSet<&FileKey> = changed_at.keys().copied().collect();
    changed_at.extend(known.claims.iter().map(|(file, claim)| (file, claim.at)));

    let mut latest_first: Vec<_> = changed_at.into_iter().collect();
    latest_first.sort_by_key(|(_, at)| Reverse(*at));
    let mut files = Vec::new();
    for (file, at) in latest_first {
        let age_seconds = viewpoint.now.since(at).as_secs();
        let mut uncommitted = tally.work(&known.chat.id, file);
        // A call that is under way may not have written yet.
        if uncommitted == Work::None && being_written.contains(file) {
            uncommitted = Work::Unknown;
        }
        let moved_from = tally.former_name(&known.chat.id, file).map(|name| viewpoint.shown(name));
        files.push(FileStatus {
            path: viewpoint.shown(file),
            age_seconds,
            uncommitted,
            moved_from,
        });
    }
    files
}

pub fn last_failure(state: &State, now: Time) -> Option<Failure> {
    let failure = state.failure.as_ref()?;
    Some(Failure { text: failure.text.clone(), age: now.distance(failure.at) })
}
