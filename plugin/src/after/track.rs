//! Recording changed files: their lines where those can be tracked, and the claims.

use std::collections::BTreeMap;

use checkout::{Checkout, Layer};
use ledger::{Call, Claim, Record};
use pathnorm::FileKey;

use super::update::{Known, Update};
use crate::caller::Caller;
use crate::files;
use crate::guard::{Result, paths};
use crate::work::{self, BATCH};

/// A file that has changed.
pub struct Change {
    pub file: FileKey,
    /// Its content before the call. Without it, the changed lines are nobody's.
    pub before: Option<Vec<u8>>,
    pub existed: bool,
    /// The call gets a claim on it.
    pub claim: bool,
    /// Nobody approved of the call's dropping others' lines.
    pub merge_back: bool,
}

impl Change {
    /// A change that no call accounts for.
    pub fn unknown(file: FileKey) -> Change {
        Change { file, before: None, existed: true, claim: false, merge_back: false }
    }
}

/// The content that `file` had when it was last recorded.
pub fn last_seen(caller: &Caller, file: &FileKey) -> Result<Option<Vec<u8>>> {
    Ok(work::history(caller, file)?.map(|history| history.content()))
}

/// Records `changes` as made by `call`, or else by nobody.
pub fn record(caller: &Caller, call: Option<&Call>, changes: Vec<Change>) -> Result<()> {
    let mut by_root: BTreeMap<Option<FileKey>, Vec<Change>> = BTreeMap::new();
    changes
        .into_iter()
        .for_each(|change| by_root.entry(change.file.checkout()).or_default().push(change));
    for (root, changes) in &by_root {
        for batch in changes.chunks(BATCH) {
            let tracked = root
                .as_ref()
                .and_then(|root| caller.survive(track(caller, call, root, batch)))
                .unwrap_or_default();
            if let Some(call) = call {
                claim(caller, call, root.as_ref(), batch, &tracked)?;
            }
        }
    }
    Ok(())
}

fn track(
    caller: &Caller,
    call: Option<&Call>,
    root: &FileKey,
    batch: &[Change],
) -> Result<BTreeMap<FileKey, Known>> {
    let (ledger, reflog) = (&caller.guard.ledger, Checkout::at(root.path()).reflog_size());
    let unsure =
        batch.iter().filter(|change| change.before.is_none()).map(|change| change.file.clone());
    let copyable = caller.guard.copyable(unsure.collect(), |root| caller.git(root))?;
    let batch: Vec<&Change> = batch
        .iter()
        .filter(|change| change.before.is_some() || copyable.contains(&change.file))
        .collect();

    // Git is asked only where lines may be lost or were committed, and before any lock is taken.
    let mut in_doubt = Vec::new();
    for Change { file, before, .. } in &batch {
        let has_company = ledger.read(|state| {
            let seen = state.seen.get(file)?;
            let shares = |entry: &ledger::Entry| {
                entry.claims.get(file).is_some_and(|claim| {
                    !claim.agents.is_empty()
                        || claim.whole.is_some()
                        || !caller.is_me(state, &entry.chat.id)
                })
            };
            Some(
                call.is_none()
                    || seen.reflog != reflog
                    || state.unended().any(shares)
                    || before.as_deref().map(ledger::digest).as_ref() != Some(&seen.digest),
            )
        })?;
        in_doubt.extend((has_company == Some(true)).then(|| file.clone()));
    }
    let committed =
        if in_doubt.is_empty() { Vec::new() } else { work::committed(caller, root, &in_doubt)? };
    let committed: BTreeMap<_, _> = in_doubt.iter().zip(committed).collect();

    let mut tracked = BTreeMap::new();
    for change in batch {
        let committed = committed.get(&change.file).and_then(Option::as_ref);
        let mut update = Update::new(caller, change, committed.is_some());
        tracked.insert(change.file.clone(), update.run(call, committed, reflog)?);
    }
    Ok(tracked)
}

fn claim(
    caller: &Caller,
    call: &Call,
    root: Option<&FileKey>,
    batch: &[Change],
    tracked: &BTreeMap<FileKey, Known>,
) -> Result<()> {
    let files = || batch.iter().filter(|change| change.claim).map(|change| &change.file);
    let known = |file: &FileKey| tracked.get(file).copied().unwrap_or(Known::Nothing);
    let whole: Vec<&FileKey> = files().filter(|file| known(file) == Known::Nothing).collect();
    let blobs = root.and_then(|root| {
        caller.survive(
            caller
                .git(root)
                .blob_ids(Layer::Head, &paths(whole.iter().copied()))
                .map_err(Into::into),
        )
    });
    let blobs =
        blobs.into_iter().flatten().chain(std::iter::repeat(None)).map(Option::unwrap_or_default);
    let mut whole: BTreeMap<&FileKey, String> = whole.into_iter().zip(blobs).collect();
    Ok(caller.guard.ledger.write(|state, records| {
        for file in files() {
            let earlier = state
                .entry(&call.chat)
                .and_then(|me| me.claims.get(file))
                .cloned()
                .unwrap_or_default();
            // Only running subagents matter, so the list stays short.
            let others = earlier
                .agents
                .into_iter()
                .filter(|agent| caller.is_sibling(agent, call.agent.as_deref()));
            let (agents, whole) = (
                others.chain(call.agent.clone()).collect(),
                whole.remove(file).or(earlier.whole.filter(|_| known(file) != Known::Everything)),
            );
            let claim = Claim {
                call: call.id.clone(),
                at: caller.now,
                stamp: files::stamp(file.path()),
                agents,
                whole,
            };
            records.push(Record::Claim(call.chat.clone(), file.clone(), claim));
        }
    })?)
}
