//! `restore`: lost lines, listed or put back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use decision::text::{count, word};
use guard_cmd::{Losses, LostWork};
use ledger::Entry;
use pathnorm::FileKey;

use crate::caller::Caller;
use crate::guard::Result;
use crate::work::{self, Work};
use crate::{author, files};

/// What each chat has lost from the file, with that chat's names in the history.
fn losses(caller: &Caller, work: &Work) -> Result<Vec<(String, BTreeSet<String>, lines::Loss)>> {
    let mut chats: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    caller.guard.ledger.read(|state| {
        for name in work.history.authors() {
            chats
                .entry(state.heir(author::split(name).0).to_owned())
                .or_default()
                .insert(name.to_owned());
        }
    })?;
    let mut history = work.history.clone();
    history.record(&work.now, None);
    // A deleted file comes back as committed, with the lines in it.
    let now = if work.file.path().exists() { &work.now } else { &work.head };
    let all = chats.into_iter().map(|(chat, names)| {
        let loss = history.lost(now, |name| names.contains(name));
        (chat, names, loss)
    });
    Ok(all.filter(|(.., loss)| loss.lines > 0).collect())
}

/// A saved copy that holds the lines which `names` lost: the chat's own latest version if that does,
/// and else `woven`, the file with those lines beside what took their place.
fn saved_copy(
    caller: &Caller,
    work: &Work,
    names: &BTreeSet<String>,
    woven: &[u8],
) -> Result<PathBuf> {
    let folder = caller.guard.ledger.copies_of(&work.file);
    for chat in names.iter().map(|name| author::split(name).0) {
        if folder.read(chat)?.is_some_and(|latest| {
            work.history.lost(&latest, |name| names.contains(name)).lines == 0
        }) {
            return Ok(folder.path(chat));
        }
    }
    files::rescue(caller.guard, &work.file, woven)
}

pub fn list_lost(caller: &Caller) -> Result<String> {
    let (root, ledger) = (caller.checkout_of(&caller.place().0)?, &caller.guard.ledger);
    let claimed: BTreeSet<FileKey> = ledger.read(|state| {
        state
            .entries()
            .flat_map(|entry: &Entry| entry.claims_in(&root))
            .map(|(file, _)| file.clone())
            .collect()
    })?;
    let claimed: Vec<FileKey> =
        claimed.into_iter().filter(|file| file.checkout().as_ref() == Some(&root)).collect();
    let mut lost = Vec::new();
    for batch in claimed.chunks(work::BATCH) {
        for work in Work::load_all(caller, &root, batch)? {
            for (chat, _, loss) in losses(caller, &work)? {
                let (argument, who) =
                    (caller.argument(&work.file), ledger.read(|state| caller.who(state, &chat))?);
                let clash = loss.clash || !work::is_sound(&work.file, &loss.content);
                lost.push(LostWork { argument, who, lines: loss.lines, clash });
            }
        }
    }
    Ok(Losses(lost).to_string())
}

pub fn restore(caller: &Caller, path: &Path) -> Result<String> {
    let file = caller.file_at(path);
    let (git, name) = (caller.git(&caller.checkout_of(&file)?), word(&caller.shown(&file)));
    let nothing = || {
        format!(
            "no chat is known to have lost lines from {name}; `restore` with no file lists what can be brought back"
        )
    };
    let work = Work::load(caller, &file)?.ok_or_else(nothing)?;
    let (mut losses, folder, id) =
        (losses(caller, &work)?, caller.guard.ledger.copies_of(&file), &caller.chat.id);
    // A chat that has lost lines asks for its own.
    let own = caller
        .guard
        .ledger
        .read(|state| losses.iter().position(|(chat, ..)| caller.is_me(state, chat)))?;
    if let Some(own) = own {
        losses = vec![losses.swap_remove(own)];
    } else if caller
        .guard
        .ledger
        .read(|state| state.entry(id)?.claims.get(&file)?.whole.clone())?
        .is_some()
        && folder.read(id)?.is_some_and(|latest| latest != work.now)
    {
        let copy = word(&folder.path(id).to_string_lossy());
        return Err(format!("which lines of {name} are this chat's is not known, so it is left as it is. The chat's latest version is saved at {copy}").into());
    }
    let (mut history, mut content, mut lines) = (
        work.history.clone(),
        if file.path().exists() { work.now.clone() } else { work.head.clone() },
        0,
    );
    history.record(&work.now, None);
    for (_, names, _) in &losses {
        let loss = history.lost(&content, |name| names.contains(name));
        if loss.clash || (loss.lines > 0 && !work::is_sound(&file, &loss.content)) {
            let copy = word(&saved_copy(caller, &work, names, &loss.content)?.to_string_lossy());
            return Err(format!("other changes have taken the place of the lost lines, so {name} is left as it is. A version that holds them is saved at {copy}").into());
        }
        lines += loss.lines;
        content = loss.restored().unwrap_or(content);
    }
    if lines == 0 {
        return Err(nothing().into());
    }
    let mut now = work.now.clone();
    if !file.path().exists() && !work.head.is_empty() {
        // Git knows its mode.
        git.check_out(&[file.path().to_owned()])?;
        now = files::text(&file).unwrap_or_default();
    }
    files::replace(caller.guard, &file, &now, Some(&content))?;
    super::revert::record(caller, vec![(file, work.now)], own.is_some());
    Ok(format!("Restored {} to {name}.", count(lines, "line")))
}
