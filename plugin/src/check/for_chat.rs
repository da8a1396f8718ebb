//! Gathers what `collision-guard --chat <chat>` would do to that chat's work, so that it is judged
//! like the git command that does the same.

use anyhow::Result;
use decision::git::Effect;
use decision::refusal::{Harm, verb_of_guard};
use decision::spelling::PROGRAM;
use ledger::ChatState;
use pathnorm::FileKey;
use shell::GuardForChat;
use terms::{Actor, ChatId};

use super::reached::{Reached, effect, makers_of};
use crate::request::Request;

pub fn effects_of(request: &Request, caller: &Actor, step: &GuardForChat) -> Result<Vec<Effect>> {
    let recorder = request.recorder();
    let named = step.paths.as_deref().unwrap_or_default();
    // A link may stand for itself or for its target.
    let places: Vec<FileKey> =
        named.iter().flat_map(|path| [FileKey::of(path), FileKey::of_entry(path)]).collect();
    let folder = FileKey::of(named.first().unwrap_or(&step.cwd));
    let Some(root) = folder.checkout() else { return Ok(Vec::new()) };
    let chats = peers_meant_by(request, caller, step)?;

    let mut reached = Vec::new();
    let is_meant = |chat: &ChatState| chats.contains(&chat.chat.id);
    for holder in recorder::uncommitted_work(&recorder, &root, is_meant)? {
        // A moved file is also reached by its old name, which then has the mover's deletion.
        let is_selected = places.is_empty() || places.iter().any(|place| place.holds(&holder.file));
        if is_selected && let Some(author) = holder.author {
            let name = request.viewpoint.shown(&holder.file);
            reached.push(Reached { author: author.actor, name });
        }
    }
    let harm = match step.verb.as_str() {
        "commit" => Harm::Commit,
        "worktree" => Harm::MoveAway,
        _ => Harm::Discard,
    };
    let verb = verb_of_guard(&step.verb);
    let mut effects = vec![effect(request, caller, &verb, harm, reached)?];
    if step.amends
        && let Some(head) = recorder.git(&root).resolve("HEAD")?
    {
        let mut makers = makers_of(&recorder, &[head])?;
        makers.retain(|maker| chats.contains(&maker.author.chat));
        effects.push(effect(request, caller, &verb, Harm::Rewrite, makers)?);
    }
    Ok(effects)
}

/// A value of `--chat` that cannot be read from the command may mean any peer.
fn peers_meant_by(request: &Request, caller: &Actor, step: &GuardForChat) -> Result<Vec<ChatId>> {
    Ok(request.ledger().read(|state| {
        let peers = state.peers_of(&caller.chat, request.now);
        let mut peers: Vec<ChatId> = peers.map(|peer| peer.chat.id.clone()).collect();
        if let Some(wanted) = step.chat.known() {
            // With a name that fits no chat, or several, the command fails by itself.
            let picked =
                commands::pick_chat(state, &request.viewpoint, wanted, &PROGRAM.to_string()).ok();
            peers.retain(|peer| Some(peer) == picked.as_ref());
        }
        peers
    })?)
}
