//! How a chat or its subagent is named in a file's history.

use ledger::State;

use crate::caller::Caller;

/// `chat`, or `chat/subagent`.
pub fn of(chat: &str, agent: Option<&str>) -> String {
    agent.map_or(chat.to_owned(), |agent| format!("{chat}/{agent}"))
}

pub fn split(author: &str) -> (&str, Option<&str>) {
    author.split_once('/').map_or((author, None), |(chat, agent)| (chat, Some(agent)))
}

impl Caller<'_> {
    /// Whether `agent` is a running subagent of this chat, and not the one that makes the call.
    pub fn is_sibling(&self, agent: &str, calling: Option<&str>) -> bool {
        Some(agent) != calling && self.chat.running.iter().any(|running| running == agent)
    }

    /// Whether a call by `calling` must mind `author`'s work: a peer's, or a running subagent's.
    pub fn minds(&self, state: &State, author: &str, calling: Option<&str>) -> bool {
        match split(author) {
            (chat, Some(agent)) if self.is_me(state, chat) => self.is_sibling(agent, calling),
            (chat, _) => self.is_peer(state, chat),
        }
    }
}
