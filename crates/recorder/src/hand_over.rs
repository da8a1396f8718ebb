//! Makes one chat the author of another's uncommitted work.
//!
//! Authorship is worked out from the makers of a file's versions, so it is enough to change those.
//! No version is added, and no file on disk is touched.

use std::collections::BTreeSet;

use anyhow::Result;
use checkout::{Layer, Reached};
use ledger::{Claim, Event, Record, State};
use pathnorm::FileKey;
use terms::{Actor, ChatId};

use crate::holders::holders;
use crate::notices::{notice_to_doer, notice_to_owner};
use crate::recorder::Recorder;

/// Gives `taker` all that `giver` has not committed in the checkout at `root`, and tells both.
/// Returns the files.
pub fn hand_over(
    recorder: &Recorder,
    root: &FileKey,
    giver: &ChatId,
    taker: &Actor,
) -> Result<BTreeSet<FileKey>> {
    let files = hand_over_quietly(recorder, root, giver, &taker.chat)?;
    recorder.ledger().write(|state, records| {
        let giver = Actor::from(state.current_chat_id(giver).clone());
        for file in &files {
            records.push(notice_to_owner(&giver, Some(taker), file, Event::TakenOver));
            records.push(notice_to_doer(taker, Some(&giver), file, Event::TakenOver));
        }
    })?;
    Ok(files)
}

/// Like [`hand_over`], but neither chat is told.
pub fn hand_over_quietly(
    recorder: &Recorder,
    root: &FileKey,
    giver: &ChatId,
    taker: &ChatId,
) -> Result<BTreeSet<FileKey>> {
    let ledger = recorder.ledger();
    let giver = ledger.read(|state| state.current_chat_id(giver).clone())?;
    let files = files_with_work_of(recorder, root, &giver)?;
    // Each file is handed over whole, so after a failure the rest can be taken by trying again.
    for file in &files {
        change_makers(recorder, file, &giver, taker)?;
        ledger.write(|state, records| {
            let claim = joint_claim(state, file, &giver, taker);
            records.extend(claim.map(|claim| Record::Claim(taker.clone(), file.clone(), claim)));
            records.push(Record::Release(giver.clone(), file.clone()));
        })?;
    }
    Ok(files)
}

/// The files in which `chat` has uncommitted work, on disk or only in the index.
fn files_with_work_of(
    recorder: &Recorder,
    root: &FileKey,
    chat: &ChatId,
) -> Result<BTreeSet<FileKey>> {
    let mut differences = Vec::new();
    recorder.ledger().read(|state| {
        let claims = state.chat(chat).into_iter().flat_map(|known| known.claims_in(root));
        // A worktree may be nested in this checkout.
        for (file, _) in claims.filter(|(file, _)| file.is_in_checkout(root)) {
            for newer in [Layer::Index, Layer::Worktree] {
                differences.push(Reached {
                    path: file.path().to_owned(),
                    older: Layer::Head,
                    newer,
                });
            }
        }
    })?;
    let mut found = holders(recorder, root, &differences)?;
    found.retain(|holder| holder.author.as_ref().is_some_and(|it| it.actor.chat == *chat));
    Ok(found.into_iter().map(|holder| holder.file).collect())
}

fn change_makers(
    recorder: &Recorder,
    file: &FileKey,
    giver: &ChatId,
    taker: &ChatId,
) -> Result<()> {
    let copies = recorder.ledger().copies();
    let _lock = copies.lock(file)?;
    let mut journal = copies.journal(file)?;
    let mut by_giver = Vec::new();
    recorder.ledger().read(|state| {
        for (index, version) in journal.versions() {
            if version.maker.as_ref().is_some_and(|it| state.is_same_chat(&it.actor.chat, giver)) {
                by_giver.push(index);
            }
        }
    })?;
    for index in by_giver {
        journal.amend(index, |version| {
            if let Some(maker) = &mut version.maker {
                maker.actor = taker.clone().into();
            }
        });
    }
    Ok(copies.save(&mut journal, recorder.now)?)
}

/// The later of the two chats' claims on `file`. The giver's subagents mean nothing to the taker.
fn joint_claim(state: &State, file: &FileKey, giver: &ChatId, taker: &ChatId) -> Option<Claim> {
    let claim_of = |chat| state.chat(chat)?.claims.get(file);
    let (given, own) = (claim_of(giver), claim_of(taker));
    let latest = [given, own].into_iter().flatten().max_by_key(|claim| claim.at)?;
    let agents = own.map(|claim| claim.agents.clone()).unwrap_or_default();
    Some(Claim { agents, ..latest.clone() })
}
