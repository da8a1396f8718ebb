//! The facts that the status shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use decision::text::ago;
use guard_cmd::{ChatStatus, FileStatus, Status};
use hook_io::Host;
use ledger::{Entry, MINUTE, State, Touch};

use crate::caller::Caller;
use crate::guard::Result;

/// After this long, a failure is left to `doctor`.
const FAILURE_SHOWN_FOR: u64 = 60 * MINUTE;

pub fn gather(caller: &Caller, host: Option<&Host>) -> Result<Status> {
    let settings = caller.guard.ledger.settings()?;
    let named = !caller.guard.is_recording();
    caller.guard.ledger.read(|state| {
        let chat = |entry: &Entry| ChatStatus {
            id: entry.chat.id.clone(),
            name: Some(entry.chat.name.clone()).filter(|name| named && !name.is_empty()),
            files: files(caller, state, entry),
        };
        let open = caller.others(state).filter(|entry| entry.chat.is_open(caller.now));
        let mut peers: Vec<ChatStatus> =
            open.map(chat).filter(|peer| !peer.files.is_empty()).collect();
        peers.sort_by_key(|peer| peer.files[0].age_seconds);
        let me = || {
            state
                .entry(&caller.chat.id)
                .map_or(ChatStatus { id: caller.chat.id.clone(), ..ChatStatus::default() }, chat)
        };
        let recorded =
            state.failure.as_ref().map(|failure| (caller.now.abs_diff(failure.at), &failure.text));
        let recorded = recorded
            .filter(|(age, _)| *age < FAILURE_SHOWN_FOR)
            .map(|(age, text)| format!("{text} ({})", ago(age)));
        Ok(Status {
            on: settings.on,
            window_minutes: settings.window_minutes,
            ask: if settings.ask_lines { "lines" } else { "file" },
            ignore: settings.ignore,
            this_chat: (!caller.chat.id.is_empty()).then(me),
            peers,
            counts: serde_json::from_value(serde_json::json!(state.counts))?,
            failure: recorded.or_else(|| host?.failure.clone()),
        })
    })?
}

fn files(caller: &Caller, state: &State, entry: &Entry) -> Vec<FileStatus> {
    let calls = state.calls.values().filter(|call| call.chat == entry.chat.id);
    let pending = calls.flat_map(|call| {
        call.targets
            .iter()
            .filter(|target| target.touch != Touch::Name)
            .map(|target| (&target.file, call.at))
    });
    let times: BTreeMap<_, _> =
        pending.chain(entry.claims.iter().map(|(file, claim)| (file, claim.at))).collect();
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort_by_key(|(_, at)| Reverse(*at));
    times
        .into_iter()
        .map(|(file, at)| FileStatus {
            path: caller.shown(file),
            age_seconds: caller.now.saturating_sub(at) / 1000,
        })
        .collect()
}
