//! Moving or copying a file does not make a chat the author of the lines in it.

use anyhow::Result;
use checkout::Place;
use ledger::{
    Basis, Call, Entry, HeadPosition, Journal, Kind, Maker, Record, Stamp, Summary, Touch, Version,
};
use pathnorm::FileKey;
use terms::ChatId;

use crate::attribution::maker_for;
use crate::files;
use crate::recorder::Recorder;
use crate::update::claim_for;
use crate::whole_file;

/// The path that `file` was moved from, if that move is not committed. This reads no content, and
/// does not bring the record up to date.
pub fn former_name(recorder: &Recorder, file: &FileKey) -> Result<Option<FileKey>> {
    let ledger = recorder.ledger();
    let summary = ledger.read(|state| state.summaries.get(file).cloned())?.unwrap_or_default();
    let journal = ledger.copies().journal(file)?;
    Ok(whole_file::uncommitted_move(&journal, file, &summary).cloned())
}

/// Records the moves that the calls of `chat` have made so far. In `mv a b && collision-guard commit`
/// the call has not ended, and every line of `b` would otherwise pass for the mover's.
pub fn follow_moves_under_way(recorder: &Recorder, chat: &ChatId) -> Result<()> {
    let calls: Vec<Call> = recorder.ledger().read(|state| {
        let calls = state.calls.values();
        calls.filter(|call| state.is_same_chat(&call.actor.chat, chat)).cloned().collect()
    })?;
    for call in &calls {
        for target in &call.targets {
            if let Touch::MoveFrom(source) = &target.touch {
                follow_move(recorder, call, source, &target.file)?;
            }
        }
    }
    Ok(())
}

/// Records that `call` has moved `source` to `file`. See [`record_own_move`].
pub(crate) fn follow_move(
    recorder: &Recorder,
    call: &Call,
    source: &FileKey,
    file: &FileKey,
) -> Result<()> {
    record_own_move(recorder, &maker_for(call, file, Basis::Named), source, file)
}

/// Hands the journal of `source`, and the claims on it, over to `file`, where `maker` has moved it.
///
/// Call this before either file is recorded. It does nothing if the move did not happen, or if the
/// new path has a journal of its own that must not be lost.
pub(crate) fn record_own_move(
    recorder: &Recorder,
    maker: &Maker,
    source: &FileKey,
    file: &FileKey,
) -> Result<()> {
    record_move_by(recorder, Some(maker), source, file)
}

/// Like [`record_own_move`]. With no `maker`, it is the person's command that has moved the file.
pub(crate) fn record_move_by(
    recorder: &Recorder,
    maker: Option<&Maker>,
    source: &FileKey,
    file: &FileKey,
) -> Result<()> {
    let ledger = recorder.ledger();
    let copies = ledger.copies();
    let was_moved =
        files::stamp(source.path()) == Stamp::ABSENT && files::stamp(file.path()) != Stamp::ABSENT;
    if !was_moved || file.checkout().is_none() || file.checkout() != source.checkout() {
        return Ok(());
    }
    let seen = crate::clock::disk_now();
    let moved = Version { at: recorder.now, seen, maker: maker.cloned(), ..Version::default() };

    let lock = copies.lock(file)?;
    let own = copies.journal(file)?;
    let mut journal = copies.journal(source)?;
    let Some((latest, &Version { kind, .. })) = journal.latest_version() else { return Ok(()) };
    if kind == Kind::Absent || !can_be_replaced(&own, maker) {
        return Ok(());
    }
    forget_committed_moves(recorder, source, &mut journal)?;
    let content = journal.content(latest)?;
    // With no content to compare, the stamp is all that says that the file is unchanged.
    let stamp = if content.is_some() { Stamp::ABSENT } else { files::stamp(file.path()) };
    let arrived = Version { kind, stamp, moved_from: Some(source.clone()), ..moved.clone() };
    journal.push(Entry::Version(arrived), content);
    copies.reassign(&mut journal, file);
    copies.save(&mut journal, recorder.now)?;
    drop(lock);

    // The lines have gone along with the file, so the old path has lost nobody's.
    let _lock = copies.lock(source)?;
    let mut journal = copies.journal(source)?;
    for index in (0..journal.len()).rev() {
        if !matches!(journal.entry(index), Entry::Committed(_)) {
            journal.remove(index);
        }
    }
    journal.push(Entry::Version(Version { moved_to: Some(file.clone()), ..moved }), None);

    ledger.write(|state, records| {
        for chat in state.all_chats() {
            if let Some(claim) = chat.claims.get(source) {
                records.push(Record::Claim(chat.chat.id.clone(), file.clone(), claim.clone()));
                records.push(Record::Release(chat.chat.id.clone(), source.clone()));
            }
        }
        let old = state.summaries.get(source).cloned().unwrap_or_default();
        let call = maker.map(|maker| maker.call.clone());
        let summary = Summary { at: recorder.now, call, is_clean: false, ..old };
        // With no position, the next update asks git about the new path.
        let head = HeadPosition::default();
        records.push(Record::Summary(file.clone(), Summary { stamp, head, ..summary.clone() }));
        if let Some(maker) = maker
            && maker.basis != Basis::Rearranged
        {
            records.push(claim_for(state, maker, file, recorder.now));
            if summary.is_committed {
                records.push(claim_for(state, maker, source, recorder.now));
            }
        }
        records.push(Record::Summary(source.clone(), Summary { stamp: Stamp::ABSENT, ..summary }));
    })?;
    // This comes last, so that after a kill all the rest is done again.
    copies.save(&mut journal, recorder.now)?;
    Ok(())
}

/// If HEAD holds `file`, the moves that led to that name are committed. They must not pass for the
/// start of its next move, or it would be compared with what HEAD holds under a name that is gone.
fn forget_committed_moves(
    recorder: &Recorder,
    file: &FileKey,
    journal: &mut Journal,
) -> Result<()> {
    let (Some(_), Some(root)) = (whole_file::former_name(journal), file.checkout()) else {
        return Ok(());
    };
    let git = recorder.git(&root);
    let is_in_head = match recorder.ledger().read(|state| state.summaries.get(file).cloned())? {
        Some(summary) if summary.head.stamp == git.head_stamp() => summary.is_committed,
        _ => git.stored(Place::Head, &[file.path().to_owned()])?[0].is_some(),
    };
    if is_in_head {
        for index in 0..journal.len() {
            journal.amend(index, |version| version.moved_from = None);
        }
    }
    Ok(())
}

/// Whether `own`, the journal of a path that `mover` has moved a file to, may give way to that file's.
///
/// If the move replaced a file, it is one more version of that file. If the path was free, what counts
/// is whether `own` holds the only copy of somebody's work.
fn can_be_replaced(own: &Journal, mover: Option<&Maker>) -> bool {
    // `revert` makes room for a file that goes back. It saves a copy of the chat's own file there.
    let reverter = mover.filter(|mover| mover.basis == Basis::Rearranged).map(|it| &it.actor);
    let is_reverted = |version: &Version| {
        version.maker.as_ref().is_some_and(|maker| Some(&maker.actor) == reverter)
    };
    let was_free = own
        .latest_version()
        .is_none_or(|(_, latest)| latest.kind == Kind::Absent || is_reverted(latest));

    own.versions().all(|(index, version)| {
        let is_nobodys_loss = is_reverted(version)
            || whole_file::was_committed(own, index)
            || came_and_went(own, index);
        own.digest(index).is_none() || (was_free && is_nobodys_loss)
    })
}

/// Whether git or the person both made the version at `index` and took it away, as a stash and its pop do.
fn came_and_went(journal: &Journal, index: usize) -> bool {
    let this_and_next = journal.versions().filter(|(at, _)| *at >= index).take(2);
    let bases: Vec<_> = this_and_next.map(|(_, it)| Some(it.maker.as_ref()?.basis)).collect();
    matches!(bases[..], [None, None] | [Some(Basis::Rearranged), Some(Basis::Rearranged)])
}

/// Whether the content that `call` put in `file`, which has `digest`, is a different file that it
/// moved there, as in a swap. That is no stale view of `file`, so nothing may be merged into it.
pub(crate) fn is_another_file(
    recorder: &Recorder,
    call: &Call,
    file: &FileKey,
    digest: Option<&str>,
) -> Result<bool> {
    let ledger = recorder.ledger();
    for other in call.targets.iter().filter(|other| other.file != *file) {
        let is_committed = |state: &ledger::State| {
            state.summaries.get(&other.file).is_some_and(|summary| summary.is_committed)
        };
        let was_file_of_its_own = match other.touch {
            Touch::Replace => other.stamp != Stamp::ABSENT,
            // An uncommitted file that goes may be a backup of `file`.
            Touch::Delete => ledger.read(is_committed)?,
            _ => false,
        };
        if !was_file_of_its_own || files::stamp(other.file.path()) == other.stamp {
            continue;
        }
        let journal = ledger.copies().journal(&other.file)?;
        let is_from_before = |(_, version): &(usize, &Version)| {
            version.maker.as_ref().is_none_or(|maker| maker.call != call.id)
        };
        if let Some((index, _)) = journal.versions().rfind(is_from_before)
            && digest.is_some()
            && journal.digest(index) == digest
        {
            return Ok(true);
        }
    }
    Ok(false)
}
