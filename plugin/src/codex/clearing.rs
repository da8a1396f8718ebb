//! Lets a chat keep its work across `/clear`.
//!
//! Codex starts a new session then, and does not say which one it replaces. So that one is sought by
//! its terminal. It stays a chat of its own, since the person may resume it beside the new one. Only
//! its work is handed on.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use decision::identity::{EarlierInTerminal, cleared_chat};
use hook_io::{ChatInfo, codex};
use ledger::{Chat, ChatState, Record, State};
use pathnorm::FileKey;

use crate::guard::Guard;
use crate::host::Host;
use crate::request::Request;

/// Well under what Codex waits for the hook.
const TIME_LIMIT: Duration = Duration::from_secs(9);

/// Gives `chat` the work of the one that it replaces, and closes that, if it is clear which that is.
pub fn carry_work_over(guard: &Guard, chat: &ChatInfo) -> Result<()> {
    let request = Request::new(guard, chat, TIME_LIMIT, &|| ());
    let ledger = request.ledger();
    let Some(cleared) = ledger.read(|state| find_cleared(state, &request).cloned())? else {
        return Ok(());
    };
    ledger.write(|state, records| {
        records.extend(request.enrolment().record(state));
        records.extend(cleared.made.iter().map(|it| Record::Made(chat.id.clone(), it.clone())));
        records.push(Record::Chat(Chat { ended: true, ..cleared.chat.clone() }));
    })?;
    let roots: BTreeSet<FileKey> = cleared.claims.keys().filter_map(FileKey::checkout).collect();
    for root in &roots {
        recorder::hand_over_quietly(&request.recorder(), root, &cleared.chat.id, &chat.id)?;
    }
    Ok(())
}

fn find_cleared<'s>(state: &'s State, request: &Request) -> Option<&'s ChatState> {
    let mut earlier: Vec<&ChatState> = state.all_chats().collect();
    earlier.retain(|known| {
        known.chat.id != request.chat.id && was_in_same_terminal(&known.chat, &request.guard.host)
    });
    earlier.sort_by_key(|known| known.chat.at);
    let as_facts = |known: &&ChatState| EarlierInTerminal {
        is_open: known.chat.is_open(request.now),
        is_at_rest: known.chat.is_at_rest(),
    };
    let index = cleared_chat(&earlier.iter().map(as_facts).collect::<Vec<_>>())?;
    Some(earlier[index])
}

/// Whether `earlier` is sure to have run in the terminal in which `host` shows the new chat.
fn was_in_same_terminal(earlier: &Chat, host: &Host) -> bool {
    // Zero is stored where the process could not be looked up.
    if earlier.process != host.process || host.process.pid() == 0 {
        return false;
    }
    if !codex::is_server(&host.process.arguments()) {
        return true;
    }
    earlier.terminals.len() == 1 && Some(&earlier.terminals) == host.terminals.as_ref()
}
