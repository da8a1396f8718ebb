//! Finds the uncommitted work that is missing from a file, by owner.

use std::collections::BTreeSet;

use anyhow::Result;
use ledger::Entry;
use recorder::{Author, FileRecord, Loser, Loss};
use terms::{Actor, ChatId};

pub struct OwnedLoss {
    pub loser: Loser,
    pub loss: Loss,
    /// The index in the journal of the first version that took some of it.
    pub first_taken_by: usize,
}

impl OwnedLoss {
    fn new(loser: Loser, loss: Loss) -> Option<OwnedLoss> {
        Some(OwnedLoss { first_taken_by: *loss.taken_by.first()?, loser, loss })
    }

    /// `None` for the person.
    pub fn chat(&self) -> Option<&ChatId> {
        match &self.loser {
            Loser::Person => None,
            Loser::Chat(chat) => Some(chat),
            Loser::PartOfChat(actor) => Some(&actor.chat),
        }
    }
}

/// What each chat has lost to others, what was destroyed within a chat that has subagents, and then
/// what the person has lost.
pub fn find(record: &FileRecord) -> Result<Vec<OwnedLoss>> {
    let actors: BTreeSet<&Actor> = record.all_authors().iter().map(|it| &it.actor).collect();
    let chats: BTreeSet<&ChatId> = actors.iter().map(|actor| &actor.chat).collect();
    let mut losses = Vec::new();
    for chat in chats {
        losses.extend(owned_loss(record, Loser::Chat(chat.clone()))?);
        for actor in actors.iter().filter(|actor| actor.chat == *chat) {
            losses.extend(destroyed_among_subagents(record, actor)?);
        }
    }
    losses.extend(owned_loss(record, Loser::Person)?);

    // To delete the file once more would take work from whoever has some in it, or has lost some.
    let latest = record.journal.latest_version();
    if losses.len() > 1 || !latest.is_some_and(|(index, _)| record.is_as_committed(index)) {
        losses = without_undone_deletions(record, losses)?;
    }
    if losses.is_empty() {
        losses.extend(lost_mode(record));
    }
    Ok(losses)
}

/// Where somebody had deleted or emptied the file and it has come back, counts only what else they
/// have lost.
fn without_undone_deletions(record: &FileRecord, losses: Vec<OwnedLoss>) -> Result<Vec<OwnedLoss>> {
    let mut remaining = Vec::new();
    for owned in losses {
        match record.undoing_of_deletion(&owned.loser, &owned.loss) {
            Some(comeback) => remaining.extend(
                record
                    .loss_besides_deletion(&owned.loser, owned.first_taken_by, comeback)?
                    .and_then(|loss| OwnedLoss::new(owned.loser, loss)),
            ),
            None => remaining.push(owned),
        }
    }
    Ok(remaining)
}

/// A chat's `chmod` that somebody else's discard has just undone, in a file with no other change.
fn lost_mode(record: &FileRecord) -> Option<OwnedLoss> {
    let [_, .., made, undone] = record.changes_of_mode()[..] else { return None };
    let loser = Loser::Chat(record.author_of_work(made)?.actor.chat.clone());
    let (latest, _) = record.journal.latest_version()?;
    let (before, _) = record.journal.version_before(undone)?;
    let was_committed = (made..undone).any(|index| *record.journal.entry(index) == Entry::Clean);
    let is_lost = undone == latest
        && record.is_as_committed(before)
        && record.is_as_committed(undone)
        && !was_committed
        && !meant_it(&loser, record.maker_of(undone));
    if !is_lost {
        return None;
    }
    let loss = Loss { taken_by: vec![undone], ..Loss::default() };
    Some(OwnedLoss { loser, loss, first_taken_by: undone })
}

/// One part of a chat editing what another wrote is ordinary work, and so is a chat's discarding what
/// a subagent wrote for it. Those losses are left to [`find_within_chat`].
fn destroyed_among_subagents(record: &FileRecord, owner: &Actor) -> Result<Option<OwnedLoss>> {
    let loser = Loser::PartOfChat(owner.clone());
    let is_sibling = |author: Option<&Author>| {
        author.is_some_and(|Author { actor, .. }| {
            actor.chat == owner.chat && actor.agent.is_some() && actor != owner
        })
    };
    let loss_since = |since| record.loss(since, |it| loser.owns(it), |it| !is_sibling(it));
    for taker in loss_since(0).into_iter().flat_map(|loss| loss.taken_by) {
        if record.removal_by(taker)?.is_destruction() {
            return Ok(loss_since(taker).and_then(|loss| OwnedLoss::new(loser, loss)));
        }
    }
    Ok(None)
}

/// All that `chat` has lost to one of its own subagents, or while one of its own scripts ran. As a
/// rule that was meant, so it is looked for only when somebody asks for this very file.
pub fn find_within_chat(record: &FileRecord, chat: &ChatId) -> Result<Vec<OwnedLoss>> {
    let actors: BTreeSet<&Actor> = record.all_authors().iter().map(|it| &it.actor).collect();
    let mut losses = Vec::new();
    for actor in actors.into_iter().filter(|actor| actor.chat == *chat) {
        let loser = Loser::PartOfChat(actor.clone());
        if let Some(loss) = record.loss(0, |it| loser.owns(it), |it| meant_it(&loser, it)) {
            losses.extend(OwnedLoss::new(loser, loss));
        }
    }
    without_undone_deletions(record, losses)
}

/// What a chat has itself discarded or deleted. That too is looked for only when somebody asks for this
/// very file.
pub fn find_thrown_away(record: &FileRecord) -> Option<OwnedLoss> {
    let loss = record.own_work_thrown_away(0)?;
    let chat = record.maker_of(*loss.taken_by.first()?)?.actor.chat.clone();
    OwnedLoss::new(Loser::Chat(chat), loss)
}

/// Whether `loser` gave up on purpose what `remover` took out.
pub fn meant_it(loser: &Loser, remover: Option<&Author>) -> bool {
    let may_be_an_accident =
        matches!(loser, Loser::PartOfChat(_)) && remover.is_some_and(|it| it.is_presumed);
    loser.owns(remover) && !may_be_an_accident
}

fn owned_loss(record: &FileRecord, loser: Loser) -> Result<Option<OwnedLoss>> {
    Ok(record.loss_of(&loser, 0)?.and_then(|loss| OwnedLoss::new(loser, loss)))
}
