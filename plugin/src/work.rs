//! Uncommitted work: a file's versions, and whose changes lie between them.

use std::collections::BTreeSet;

use checkout::{Blob, Layer, Reached};
use ledger::{State, Touch};
use lines::History;
use pathnorm::FileKey;

use crate::caller::Caller;
use crate::guard::{Result, paths};
use crate::{author, files};

/// How many files' versions are held in memory at once.
pub const BATCH: usize = 128;

/// The name of a file's history among its saved copies.
pub const HISTORY: &str = "history";

/// A file whose lines are tracked.
pub struct Work {
    pub file: FileKey,
    /// It knows which of its lines have been committed.
    pub history: History,
    /// As committed; empty if it is not.
    pub head: Vec<u8>,
    /// As on disk; empty if it is not.
    pub now: Vec<u8>,
}

impl Work {
    /// `None` if the file's lines are not tracked.
    pub fn load(caller: &Caller, file: &FileKey) -> Result<Option<Work>> {
        let Some(root) = file.checkout() else { return Ok(None) };
        Ok(Work::load_all(caller, &root, std::slice::from_ref(file))?.pop())
    }

    /// Those of `files` whose lines are tracked. Give at most [`BATCH`].
    pub fn load_all(caller: &Caller, root: &FileKey, files: &[FileKey]) -> Result<Vec<Work>> {
        let mut works = Vec::new();
        for (file, committed) in files.iter().zip(committed(caller, root, files)?) {
            if let (Some(mut history), Some(now), Some(committed)) =
                (history(caller, file)?, files::text(file), committed)
            {
                let head = committed.settle(&mut history).to_vec();
                works.push(Work { file: file.clone(), history, head, now });
            }
        }
        Ok(works)
    }

    /// The authors in its history that `wanted` picks.
    pub fn authors(
        &self,
        caller: &Caller,
        wanted: impl Fn(&State, &str) -> bool,
    ) -> Result<BTreeSet<String>> {
        Ok(caller.guard.ledger.read(|state| {
            self.history.authors().filter(|name| wanted(state, name)).map(str::to_owned).collect()
        })?)
    }
}

/// Whether `file` may be given this content, which the guard made: a notebook must stay JSON.
pub fn is_sound(file: &FileKey, content: &[u8]) -> bool {
    let is_notebook =
        file.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"));
    !is_notebook || serde_json::from_slice::<serde::de::IgnoredAny>(content).is_ok()
}

pub fn history(caller: &Caller, file: &FileKey) -> Result<Option<History>> {
    Ok(caller
        .guard
        .ledger
        .copies_of(file)
        .read(HISTORY)?
        .and_then(|bytes| History::from_bytes(&bytes)))
}

/// A version whose lines can be tracked. An absent one is empty.
pub fn text_of(blob: Blob) -> Option<Vec<u8>> {
    match blob {
        Blob::Absent => Some(Vec::new()),
        Blob::Bytes(bytes) => Some(bytes).filter(|bytes| lines::is_text(bytes)),
        Blob::TooLarge => None,
    }
}

/// A file's versions in the commits that were checked out since its lines were last recorded.
pub struct Committed {
    earlier: Vec<Vec<u8>>,
    head: Vec<u8>,
}

impl Committed {
    /// Tells `history` what was committed, so that a switch of branch loses nothing. Returns HEAD's.
    pub fn settle(&self, history: &mut History) -> &[u8] {
        self.earlier.iter().chain([&self.head]).for_each(|version| history.settle(version));
        &self.head
    }
}

/// For each of `files`, at most [`BATCH`]; `None` where HEAD's version is no text.
pub fn committed(
    caller: &Caller,
    root: &FileKey,
    files: &[FileKey],
) -> Result<Vec<Option<Committed>>> {
    let (git, paths) = (caller.git(root), paths(files));
    let heads = git.read(Layer::Head, &paths)?.into_iter().map(text_of);
    let mut all: Vec<_> =
        heads.map(|head| Some(Committed { earlier: Vec::new(), head: head? })).collect();
    let since: Vec<u64> = caller.guard.ledger.read(|state| {
        files.iter().map(|file| state.seen.get(file).map_or(u64::MAX, |seen| seen.reflog)).collect()
    })?;
    for (position, commit) in git.left_since(since.iter().copied().min().unwrap_or(u64::MAX)) {
        for ((versions, blob), since) in
            all.iter_mut().zip(git.read_commit(&commit, &paths)?).zip(&since)
        {
            if let (Some(versions), Some(version)) = (versions, text_of(blob))
                && position >= *since
                && version != versions.head
                && !versions.earlier.contains(&version)
            {
                versions.earlier.push(version);
            }
        }
    }
    Ok(all)
}

/// Each file of `reached` with each author that has work in the difference.
pub fn holders(
    caller: &Caller,
    root: &FileKey,
    reached: &[Reached],
) -> Result<BTreeSet<(FileKey, String)>> {
    let (ledger, git) = (&caller.guard.ledger, caller.git(root));
    let mut holders = BTreeSet::new();
    for batch in reached.chunks(BATCH) {
        let read = |layer: Layer| -> Result<Vec<Option<Vec<u8>>>> {
            let needed = batch.iter().any(|file| file.older == layer || file.newer == layer);
            let paths: Vec<_> =
                batch.iter().filter(|_| needed).map(|file| file.path.clone()).collect();
            Ok(git.read(layer, &paths)?.into_iter().map(text_of).collect())
        };
        let versions = [read(Layer::Head)?, read(Layer::Index)?, read(Layer::Worktree)?];
        let mut whole = Vec::new();
        for (at, Reached { path, older, newer }) in batch.iter().enumerate() {
            let file = FileKey::of_entry(path);
            let changes = match (
                history(caller, &file)?,
                &versions[*older as usize][at],
                &versions[*newer as usize][at],
            ) {
                (Some(history), Some(older), Some(newer)) => Some(
                    history
                        .changes(older, newer)
                        .into_iter()
                        .filter_map(|change| change.author)
                        .collect::<Vec<_>>(),
                ),
                _ => None,
            };
            ledger.read(|state| {
                for (entry, claim) in caller
                    .others(state)
                    .chain(state.entry(&caller.chat.id))
                    .filter_map(|entry| Some((entry, entry.claims.get(&file)?)))
                {
                    let agents =
                        claim.agents.iter().map(|agent| Some(agent.as_str())).chain([None]);
                    let names = agents.map(|agent| author::of(&entry.chat.id, agent));
                    match &claim.whole {
                        Some(blob) => {
                            whole.extend(names.map(|name| (file.clone(), name, blob.clone())))
                        }
                        // Its history was dropped, or damaged.
                        None if changes.is_none() => {
                            holders.extend(names.map(|name| (file.clone(), name)))
                        }
                        None => {}
                    }
                }
                let writes = |call: &&ledger::Call| {
                    call.targets.iter().any(|target| {
                        target.file == file
                            && target.touch != Touch::Name
                            && target.stamp != files::stamp(path)
                    })
                };
                holders.extend(
                    state
                        .calls
                        .values()
                        .filter(writes)
                        .map(|call| (file.clone(), author::of(&call.chat, call.agent.as_deref()))),
                );
            })?;
            holders.extend(changes.into_iter().flatten().map(|name| (file.clone(), name)));
        }
        let heads = git.blob_ids(Layer::Head, &paths(whole.iter().map(|(file, ..)| file)))?;
        let uncommitted = whole
            .into_iter()
            .zip(heads)
            .filter(|((.., then), now)| then == now.as_deref().unwrap_or_default());
        holders.extend(uncommitted.map(|((file, name, _), _)| (file, name)));
    }
    Ok(holders)
}

/// Each file in `place` that holds uncommitted work of a `wanted` chat, with that chat.
pub fn uncommitted(
    caller: &Caller,
    root: &FileKey,
    place: &FileKey,
    wanted: impl Fn(&State, &str) -> bool,
) -> Result<BTreeSet<(FileKey, String)>> {
    let ledger = &caller.guard.ledger;
    let claimed = ledger.read(|state| {
        let chats = state.entries().filter(|entry| wanted(state, &entry.chat.id));
        paths(chats.flat_map(|entry| entry.claims_in(place)).map(|(file, _)| file))
    })?;
    let dirty = caller.git(root).survey_of(&claimed)?.dirty;
    let reached: Vec<Reached> = dirty
        .into_iter()
        .map(|file| Reached { path: file.path, older: Layer::Head, newer: Layer::Worktree })
        .collect();
    let holders = holders(caller, root, &reached)?;
    Ok(ledger.read(|state| {
        let chats = holders
            .into_iter()
            .map(|(file, name)| (file, state.heir(author::split(&name).0).to_owned()));
        chats.filter(|(_, chat)| wanted(state, chat)).collect()
    })?)
}
