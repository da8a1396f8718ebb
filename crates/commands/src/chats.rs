//! Finds the chat for which a command acts.

use anyhow::{Result, bail};
use decision::commands::{
    Command, CommandError, NamedChat, chats_called, counts_as_own, explain_several_chats,
};
use decision::spelling::slash_command;
use decision::text::Who;
use ledger::{Event, Notice, Record, State};
use terms::{Actor, ChatId};

use crate::context::{Context, Runner};
use crate::viewpoint::Viewpoint;

/// The chat that `--chat <wanted>` means: by its id, by the host's id, or by its name or a part of that.
/// `guard` is how the reader runs the guard's commands.
pub fn pick_chat(
    state: &State,
    viewpoint: &Viewpoint,
    wanted: &str,
    guard: &str,
) -> Result<ChatId> {
    let wanted = wanted.trim();
    if let Some(known) = state.chat(&ChatId::from(wanted)) {
        return Ok(known.chat.id.clone());
    }
    if let Some(known) = state.chats_with_session(wanted).first() {
        return Ok(known.chat.id.clone());
    }

    let mut chats = Vec::new();
    for known in state.all_chats() {
        chats.push(NamedChat { id: known.chat.id.clone(), name: known.chat.name.clone() });
    }
    match chats_called(wanted, chats).as_slice() {
        [only] => Ok(only.id.clone()),
        [] => {
            bail!(CommandError::UnknownChat { wanted: wanted.to_owned(), guard: guard.to_owned() })
        }
        several => bail!(explain_several_chats(wanted, several, viewpoint.hides_names())),
    }
}

/// [`pick_chat`] for a name that was given to `/guard`.
pub(crate) fn picked_by_person(context: &Context, wanted: &str) -> Result<ChatId> {
    let guard = slash_command(context.slash);
    context.recorder.ledger().read(|state| pick_chat(state, context.viewpoint, wanted, &guard))?
}

/// The id under which the work of the command's chat goes. `None` in the person's own terminal.
pub(crate) fn current_chat(context: &Context) -> Result<Option<ChatId>> {
    let Some(actor) = context.actor else { return Ok(None) };
    let id = context.recorder.ledger().read(|state| state.current_chat_id(&actor.chat).clone())?;
    Ok(Some(id))
}

/// Like [`current_chat`], for a command that makes no sense without a chat.
pub(crate) fn required_chat(context: &Context) -> Result<ChatId> {
    Ok(current_chat(context)?.ok_or(CommandError::NoChat)?)
}

/// The chat or subagent that made `commit`, if one is known to have.
pub(crate) fn maker_of_commit(context: &Context, commit: &str) -> Result<Option<Actor>> {
    Ok(context.recorder.ledger().read(|state| state.maker_of(commit))?)
}

/// Who `author` is to the command's caller. `None` if the caller may commit its work as its own.
pub(crate) fn as_stranger(context: &Context, author: &Actor) -> Result<Option<Who>> {
    let agent = context.actor.and_then(|actor| actor.agent.clone());
    let caller = Actor { chat: required_chat(context)?, agent };
    Ok(context.recorder.ledger().read(|state| {
        let relation = context.recorder.relation(state, &caller, Some(author));
        if counts_as_own(Command::Commit, relation, caller.agent.is_some()) {
            return None;
        }
        match context.viewpoint.who(state, &author.chat) {
            Who::Me => Some(Who::Subagent),
            another_chat => Some(another_chat),
        }
    })?)
}

/// Tells the command's chat that `verb` was run for it, if it is open and somebody else did that.
pub(crate) fn tell_that_it_was_acted_for(context: &Context, verb: &str) -> Result<()> {
    let other = match context.runner {
        Runner::Itself => return Ok(()),
        Runner::OtherChat(chat) => Some(chat.clone()),
        Runner::Person => None,
    };
    let chat = required_chat(context)?;
    let (file, event) = (context.viewpoint.folder().clone(), Event::ActedFor(verb.to_owned()));
    let notice = Notice { agent: None, other, doer: false, file, event };
    Ok(context.recorder.ledger().write(|state, records| {
        if state.is_open(&chat, context.recorder.now) {
            records.push(Record::Notice(chat, notice));
        }
    })?)
}
