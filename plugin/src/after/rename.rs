//! A file that a command moved keeps its lines' authors.

use ledger::{Call, Record};
use lines::History;
use pathnorm::FileKey;

use super::track::{Change, record};
use crate::author;
use crate::caller::Caller;
use crate::guard::Result;
use crate::work::{HISTORY, Work};

/// Carries the lines of `source`, and their authors' claims, over to `file`, where `call` moved it.
/// `before` is what it held. Returns false if it has no history to carry.
pub fn rename(
    caller: &Caller,
    call: &Call,
    source: &FileKey,
    file: &FileKey,
    before: Option<Vec<u8>>,
) -> Result<bool> {
    let (Some(Work { mut history, head, .. }), Some(before)) =
        (Work::load(caller, source)?, before)
    else {
        return Ok(false);
    };
    let (ledger, mover) = (&caller.guard.ledger, author::of(&call.chat, call.agent.as_deref()));
    history.record(&before, None);
    history.carry_over(&mover);
    let mut left = History::default();
    left.record(&head, None);
    for (file, history) in [(file, history), (source, left)] {
        let folder = ledger.copies_of(file);
        let _lock = folder.lock()?;
        folder.save(HISTORY, &history.to_bytes(), caller.now)?;
    }
    ledger.write(|state, records| {
        for (entry, claim) in
            state.entries().filter_map(|entry| Some((entry, entry.claims.get(source)?)))
        {
            records.push(Record::Claim(entry.chat.id.clone(), file.clone(), claim.clone()));
            records.push(Record::Release(entry.chat.id.clone(), source.clone()));
        }
    })?;
    let claim = !head.is_empty();
    let gone = Change {
        file: source.clone(),
        before: Some(head),
        existed: claim,
        claim,
        merge_back: false,
    };
    let moved = Change {
        file: file.clone(),
        before: Some(before),
        existed: true,
        claim: true,
        merge_back: false,
    };
    record(caller, Some(call), vec![gone, moved]).map(|()| true)
}
