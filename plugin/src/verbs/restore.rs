//! `restore`: lost lines, listed or put back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use decision::text::{count, word};
use guard_cmd::{Losses, LostWork};
use ledger::{Entry, Event, Record};
use pathnorm::FileKey;

use crate::after::track::lost_copy;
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

/// Where the version that last held the lines of `chat` is saved.
fn saved_copy(caller: &Caller, file: &FileKey, chat: &str, names: &BTreeSet<String>) -> String {
    let folder = caller.guard.ledger.copies_of(file);
    let ids = || [chat].into_iter().chain(names.iter().map(|name| author::split(name).0));
    let copies =
        ids().map(lost_copy).chain(ids().map(str::to_owned)).map(|name| folder.path(&name));
    copies
        .into_iter()
        .find(|path| path.exists())
        .unwrap_or_else(|| folder.path(chat))
        .display()
        .to_string()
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
            for (chat, names, loss) in losses(caller, &work)? {
                let clean =
                    loss.restored.is_some_and(|content| work::is_sound(&work.file, &content));
                let copy = (!clean).then(|| saved_copy(caller, &work.file, &chat, &names));
                lost.push(LostWork {
                    argument: caller.argument(&work.file),
                    who: ledger.read(|state| caller.who(state, &chat))?,
                    lines: loss.lines,
                    copy,
                });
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
    let mut losses = losses(caller, &work)?;
    // A chat that has lost lines asks for its own.
    let own = caller
        .guard
        .ledger
        .read(|state| losses.iter().position(|(chat, ..)| caller.is_me(state, chat)))?;
    if let Some(own) = own {
        losses = vec![losses.swap_remove(own)];
    }
    let (mut history, mut content, mut lines) = (
        work.history.clone(),
        if file.path().exists() { work.now.clone() } else { work.head.clone() },
        0,
    );
    history.record(&work.now, None);
    for (chat, names, _) in &losses {
        let loss = history.lost(&content, |name| names.contains(name));
        let copy = || word(&saved_copy(caller, &file, chat, names));
        let restored = loss.restored.filter(|content| work::is_sound(&file, content));
        content = restored.ok_or_else(|| format!("other changes have taken the place of the lost lines, so {name} is left as it is. The version that held them is saved at {}", copy()))?;
        lines += loss.lines;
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
    // News of the loss that is still on its way is now out of date.
    let outdated = caller.guard.ledger.write(|state, records| {
        for (chat, ..) in &losses {
            let notices = state.entry(chat).into_iter().flat_map(|entry| &entry.notices);
            let lost = notices
                .filter(|notice| notice.file == file && matches!(notice.event, Event::Lost(_)));
            records.push(Record::Heard(chat.clone(), lost.cloned().collect()));
        }
    });
    outdated.ok();
    super::revert::record(caller, vec![(file, work.now)], own.is_some());
    Ok(format!("Restored {} to {name}.", count(lines, "line")))
}
