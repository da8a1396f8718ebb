//! Gathers the calls that may have changed a file, and has `decision` pick the one that did.

use std::time::Duration;

use decision::author::{self, Candidate, Certainty, Evidence, Timing};
use ledger::{Basis, Call, ChangedBy, Kind, Maker, Stamp, State, Target, Touch};
use pathnorm::FileKey;
use terms::{CallId, DiskTime};

use crate::files::Snapshot;
use crate::recorder::is_under_way;
use crate::{clock, patches};

/// Files are dated by a coarser clock than ours, which may lag behind it by this much.
pub(crate) const FILE_CLOCK_LAG: Duration = Duration::from_millis(20);

/// A change to a file whose author is sought.
pub(crate) struct Change<'a> {
    /// The file after the change.
    pub snapshot: &'a Snapshot,
    /// The file's last record, if it has one.
    pub last_record: Option<LastRecord>,
    /// A call that is known to have had no part in it, or that has accounted for its part itself.
    pub not_by: Option<&'a CallId>,
    /// The calls whose end is being recorded just now.
    pub ending: &'a [Call],
    /// The person is back at the keyboard, so a command in the background does not get the credit.
    pub person_is_back: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct LastRecord {
    pub stamp: Stamp,
    pub seen: DiskTime,
}

/// The calls that may have had a part in a change.
pub(crate) struct Suspects {
    /// The one that made it, if that can be told.
    pub maker: Option<Maker>,
    /// One of them plainly writes the file.
    pub has_writer: bool,
    /// The editing calls on the file that are under way, whether or not they have written yet.
    pub edits_under_way: Vec<CallId>,
}

pub(crate) fn suspects(state: &State, change: &Change) -> Suspects {
    let now = clock::now();
    let file = &change.snapshot.file;
    let mut edits_under_way = Vec::new();
    let mut calls = Vec::new();
    let mut candidates = Vec::new();

    for call in state.calls.values() {
        let Some(evidence) = evidence_for(call, file) else { continue };
        if patches::is_ruled_out(call, file, change.snapshot.stamp) {
            continue;
        }
        let is_ending = change.ending.iter().any(|ending| ending.id == call.id);
        // However long a write waited for the person's permission, it did run.
        let counts = is_under_way(state, call, now) || (is_ending && evidence == Evidence::Writes);
        let began_later = call.started > change.snapshot.taken;
        let is_discounted = call.background && change.person_is_back && !call.writes(file);
        if !counts || began_later || is_discounted || change.not_by == Some(&call.id) {
            continue;
        }
        let is_edit = states_effect_on(call, file);
        if is_edit {
            edits_under_way.push(call.id.clone());
        }
        if let Some(timing) = timing_for(call, change.snapshot, is_ending) {
            calls.push(call);
            candidates.push(Candidate {
                actor: call.actor.clone(),
                evidence,
                timing,
                is_edit,
                start_is_known: start_is_known(call, file, change.last_record),
                also_brings_lines: call.scope_around(file).is_some_and(|scope| scope.brings_lines),
            });
        }
    }

    let attribution = author::who_made(&candidates, change.snapshot.kind == Kind::Absent);
    let maker = attribution.map(|attribution| {
        let call = calls[attribution.candidate];
        let basis = match attribution.certainty {
            Certainty::Known => Basis::Named,
            Certainty::Presumed => Basis::Presumed,
            Certainty::OnlyRearranged => Basis::Rearranged,
        };
        let is_late =
            basis == Basis::Presumed && !candidates[attribution.candidate].timing.is_prompt();
        Maker { actor: attribution.actor, is_late, ..maker_for(call, file, basis) }
    });
    let has_writer = candidates.iter().any(|candidate| candidate.evidence == Evidence::Writes);
    Suspects { maker, has_writer, edits_under_way }
}

/// Whether `call` will say what it made of `file`. Of a file that a patch deletes, there is nothing
/// to say, so that is recorded as if a command had deleted it.
pub(crate) fn states_effect_on(call: &Call, file: &FileKey) -> bool {
    call.is_edit && call.target(file).is_some_and(|target| target.touch != Touch::Delete)
}

/// `call`, as the maker of a version of `file`.
pub(crate) fn maker_for(call: &Call, file: &FileKey, basis: Basis) -> Maker {
    let replaced_whole = call.target(file).is_some_and(|target| match target.touch {
        Touch::Replace => true,
        // A later step has made the file anew, as `rm -rf app && git clone …` does.
        Touch::Delete => basis == Basis::Named && file.path().exists(),
        _ => false,
    });
    Maker {
        actor: call.actor.clone(),
        call: call.id.clone(),
        basis,
        replaced_whole,
        is_late: false,
    }
}

fn evidence_for(call: &Call, file: &FileKey) -> Option<Evidence> {
    match call.target(file) {
        Some(Target { touch: Touch::Name, .. }) => return Some(Evidence::Names),
        Some(_) => return Some(Evidence::Writes),
        None => {}
    }
    if lies_in_moved_folder(call, file) {
        return Some(Evidence::Writes);
    }
    match call.scope_around(file)?.changes? {
        ChangedBy::Git => Some(Evidence::RanGit),
        ChangedBy::Script => Some(Evidence::RanScript),
    }
}

/// Whether `file`, which last changed at the time `changed`, may have been changed by `call`.
pub fn may_have_changed(call: &Call, file: &FileKey, changed: DiskTime) -> bool {
    call.started.since(changed) < FILE_CLOCK_LAG || lies_in_moved_folder(call, file)
}

/// Whether `file` lies in a folder that `call` has deleted, or has made by moving another.
pub(crate) fn lies_in_moved_folder(call: &Call, file: &FileKey) -> bool {
    let mut folders = call.scopes.iter().flat_map(|scope| &scope.folders);
    folders.any(|moved| moved.folder.holds(file) && moved.folder.path().exists() != moved.existed)
}

/// When the file changed, as seen from `call`. `None` if that was before the call began.
fn timing_for(call: &Call, snapshot: &Snapshot, is_ending: bool) -> Option<Timing> {
    match call.target(&snapshot.file) {
        Some(target) if target.stamp == snapshot.stamp => return None,
        Some(_) => {}
        // Moving a folder leaves the dates of the files in it as they were.
        None if lies_in_moved_folder(call, &snapshot.file) => {
            return Some(Timing::During(Duration::ZERO));
        }
        None => {
            // A change that is dated just before the call may be its first. While the call runs,
            // that is left to nobody. At its end, the survey at its start has already taken what
            // really came earlier.
            let may_be_its_first =
                is_ending && call.started.since(snapshot.changed) < FILE_CLOCK_LAG;
            if snapshot.changed <= call.started && !may_be_its_first {
                return None;
            }
        }
    }
    // A deletion is dated by its folder, which any later change in that folder dates anew.
    let has_own_date = snapshot.kind != Kind::Absent;
    if has_own_date && call.ended.is_some_and(|ended| snapshot.changed > ended) {
        return Some(Timing::AfterItsEnd);
    }
    Some(Timing::During(delay_of_change(call, snapshot)))
}

/// How long after the start of `call` the file last changed.
pub(crate) fn delay_of_change(call: &Call, snapshot: &Snapshot) -> Duration {
    // The two are dated by different clocks, so their ages are compared.
    let age_of_call = clock::now().since(call.at);
    age_of_call.saturating_sub(clock::disk_now().since(snapshot.changed))
}

fn start_is_known(call: &Call, file: &FileKey, last_record: Option<LastRecord>) -> bool {
    let Some(target) = call.target(file) else { return true };
    match last_record {
        Some(last) => last.stamp == target.stamp || last.seen >= call.started,
        // With no file before, or with none of it left, the whole content is the call's.
        None => target.stamp == Stamp::ABSENT || target.touch == Touch::Replace,
    }
}
