//! The work that a command reaches, and how its authors stand to the caller.

use std::collections::BTreeMap;

use anyhow::Result;
use decision::Relation;
use decision::git::{Effect, Work};
use decision::refusal::Harm;
use decision::text::{Who, short_id};
use recorder::Recorder;
use terms::Actor;

use crate::request::Request;

/// One piece of work that a command reaches.
pub struct Reached {
    pub author: Actor,
    /// As the model should read it.
    pub name: String,
}

/// What a command with `verb` does to the work that it has `reached`, as `caller` sees that.
pub fn effect(
    request: &Request,
    caller: &Actor,
    verb: &str,
    harm: Harm,
    reached: Vec<Reached>,
) -> Result<Effect> {
    let recorder = request.recorder();
    let mut work = Vec::new();
    recorder.ledger().read(|state| {
        // Finding out whether a chat is open costs a system call, so it is done once for each.
        let mut known: BTreeMap<Actor, (Relation, Who)> = BTreeMap::new();
        for Reached { author, name } in reached {
            let chat = author.chat.clone();
            let (relation, who) = known.entry(author).or_insert_with_key(|author| {
                let relation = recorder.relation(state, caller, Some(author));
                let who = match relation {
                    Relation::RunningSubagent => Who::Subagent,
                    Relation::SameChat => Who::RestOfChat,
                    _ => request.viewpoint.who(state, &author.chat),
                };
                (relation, who)
            });
            work.push(Work { name, relation: *relation, author: who.clone(), chat });
        }
    })?;
    Ok(Effect { verb: verb.to_owned(), harm, work })
}

/// The chats that made these commits or stash entries, each with the short id of what it made.
pub fn makers_of(recorder: &Recorder, oids: &[String]) -> Result<Vec<Reached>> {
    let mut makers = Vec::new();
    recorder.ledger().read(|state| {
        for chat in state.chats_not_ended() {
            for made in chat.made.iter().filter(|made| oids.contains(&made.oid)) {
                let author = Actor { chat: chat.chat.id.clone(), agent: made.agent.clone() };
                makers.push(Reached { author, name: short_id(&made.oid) });
            }
        }
    })?;
    Ok(makers)
}
