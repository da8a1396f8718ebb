//! Records what a call did to the files that it named.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use decision::author::PROMPTLY;
use decision::privacy::{self, InGit};
use ledger::{Answer, Basis, Call, Event, Kind, Outcome, Record, Stamp, Target, Touch};
use pathnorm::FileKey;
use terms::{Actor, Statement};

use crate::attribution::{delay_of_change, maker_for, states_effect_on};
use crate::batch::Batch;
use crate::files::{self, Snapshot};
use crate::merge::{Rewrite, merge_for};
use crate::notices::{self, notice_to_doer, notice_to_owner};
use crate::record::FileRecord;
use crate::recorder::Recorder;
use crate::removed_checkouts::{self, has_lost_its_checkout};
use crate::reporting::first_version_of;
use crate::update::{Hints, Occasion, claim_for, update_file};
use crate::{
    change_note, clock, copied_files, dropped, git_history, moves, patches, uncopied_edit,
};

/// How a call ended.
#[derive(Debug, Clone, Copy)]
pub enum CallEnd<'a> {
    /// An editing call succeeded, and may have stated its effect.
    Edited(Option<&'a Statement>),
    /// A patch was applied, and has stated its effect on these of its files.
    Patched(&'a BTreeMap<FileKey, Statement>),
    /// A command ran, with this output. Even if it failed, it may have changed files.
    Ran(&'a str),
    /// Its end was never reported, so only the disk can tell what it did.
    Unreported,
}

/// What is left to do after [`record_end`].
pub struct Ended {
    /// The checkouts that need a survey because of the call.
    pub checkouts_to_survey: BTreeSet<FileKey>,
    /// Recording goes on past a failure. This is the first, if there was one.
    pub result: Result<()>,
}

/// Records the end of `call`.
///
/// The call stays in the ledger, so that a survey can give it the credit. Call [`close_call`] after
/// that.
pub fn record_end(recorder: &Recorder, call: &Call, end: CallEnd) -> Ended {
    match end {
        CallEnd::Unreported if call.is_patch => {
            let result = record_unreported_patch(recorder, call);
            Ended { checkouts_to_survey: BTreeSet::new(), result }
        }
        CallEnd::Unreported if call.is_edit && wrote_promptly(call) => {
            record_changes(recorder, call, CallEnd::Patched(&BTreeMap::new()))
        }
        _ => record_changes(recorder, call, end),
    }
}

/// Gives the patch only the changes that its own text explains.
fn record_unreported_patch(recorder: &Recorder, call: &Call) -> Result<()> {
    let written = patches::written_by(recorder, call)?;
    let (mut own, mut rest) = (Vec::new(), Vec::new());
    for target in &call.targets {
        let stamp = files::stamp(target.file.path());
        if stamp == target.stamp || patches::is_ruled_out(call, &target.file, stamp) {
            continue;
        }
        if target.touch == Touch::Delete || written.contains_key(&target.file) {
            own.push(target.clone());
        } else {
            rest.push(&target.file);
        }
    }
    let own_part = Call { targets: own, ..call.clone() };
    record_changes(recorder, &own_part, CallEnd::Patched(&written)).result?;

    // What was lost in the other files has been waiting for the patch to report it.
    for mut batch in Batch::for_each_checkout(recorder, rest) {
        change_note::follow_all(recorder, &batch.git);
        for target in batch.files.clone().iter().filter_map(|file| call.target(file)) {
            record_target(&mut batch, call, target, CallEnd::Unreported)?;
        }
    }
    Ok(())
}

fn record_changes(recorder: &Recorder, call: &Call, end: CallEnd) -> Ended {
    let ended = clock::disk_now();
    let mut result = Ok(());
    let mut keep_going = |step: Result<()>| {
        if result.is_ok() {
            result = step;
        }
    };
    let has_changed = |target: &&Target| match end {
        CallEnd::Edited(_) => true,
        _ => files::stamp(target.file.path()) != target.stamp,
    };
    let mut changed: Vec<&Target> = call.targets.iter().filter(has_changed).collect();

    for target in &changed {
        if let Touch::MoveFrom(source) = &target.touch {
            keep_going(moves::follow_move(recorder, call, source, &target.file));
        }
    }
    for scope in call.scopes.iter().filter(|scope| has_lost_its_checkout(scope)) {
        keep_going(removed_checkouts::rescue_work(recorder));
        changed.retain(|target| !scope.root.holds(&target.file) || target.file.path().exists());
    }
    let mut outside_any_checkout: BTreeSet<&FileKey> = changed.iter().map(|it| &it.file).collect();
    for mut batch in Batch::for_each_checkout(recorder, changed.iter().map(|target| &target.file)) {
        change_note::follow_all(recorder, &batch.git);
        for target in batch.files.clone().iter().filter_map(|file| call.target(file)) {
            outside_any_checkout.remove(&target.file);
            keep_going(record_target(&mut batch, call, target, end));
        }
    }
    for target in &changed {
        if let (Some(source), Stamp::ABSENT) = (&target.copied_from, target.stamp) {
            keep_going(copied_files::follow_copy(recorder, call, source, &target.file));
        }
    }
    keep_going(claim_without_record(recorder, call, &outside_any_checkout));
    keep_going(tell_peers_who_were_not_asked(recorder, call, &changed));
    let mut stashes = Vec::new();
    if let CallEnd::Ran(output) = end {
        for scope in &call.scopes {
            let new_stashes = git_history::record(recorder, call, scope, output);
            keep_going(new_stashes.map(|found| stashes.extend(found)));
        }
    }
    keep_going(git_history::note_branch_at_first_work(recorder, call));

    let to_survey = checkouts_to_survey(call, &changed);
    if !to_survey.is_empty() {
        // Its targets are settled, so other calls need no longer mind them or wait for them.
        let rest = Call { targets: Vec::new(), ended: Some(ended), stashes, ..call.clone() };
        keep_going(recorder.ledger().append([Record::Call(rest)]).map_err(Into::into));
    }
    Ended { checkouts_to_survey: to_survey, result }
}

/// Whether the file of an editing call changed so soon after its start that the call must have run.
fn wrote_promptly(call: &Call) -> bool {
    call.targets.iter().any(|target| {
        let now = Snapshot::take(&target.file, 0);
        now.stamp != target.stamp && delay_of_change(call, &now) <= PROMPTLY
    })
}

/// Tells of what `call` dropped from git's keeping, and takes it out of the ledger.
pub fn close_call(recorder: &Recorder, call: &Call) -> Result<()> {
    let reported = dropped::report(recorder, call);
    recorder.ledger().append([Record::Finish(call.id.clone())])?;
    reported
}

fn checkouts_to_survey(call: &Call, changed: &[&Target]) -> BTreeSet<FileKey> {
    let mut roots = BTreeSet::new();
    for scope in call.scopes.iter().filter(|scope| scope.changes.is_some()) {
        roots.insert(scope.root.clone());
    }
    // A survey drops the copies of files that git now ignores.
    for target in changed.iter().filter(|target| target.file.path().ends_with(".gitignore")) {
        roots.extend(target.file.checkout());
    }
    roots
}

fn record_target(batch: &mut Batch, call: &Call, target: &Target, end: CallEnd) -> Result<()> {
    let recorder = batch.recorder;
    let file = &target.file;
    let end = match end {
        CallEnd::Patched(stated) if states_effect_on(call, file) => {
            CallEnd::Edited(stated.get(file))
        }
        other => other,
    };
    let occasion = match end {
        CallEnd::Edited(statement) => Occasion::EditEnded(call, statement),
        _ => Occasion::CommandsEnded(std::slice::from_ref(call)),
    };
    let hints = Hints { came_from_secret: came_from_secret(batch, target), ..Hints::default() };
    let updated = update_file(batch, file, occasion, hints)?;
    let since = first_version_of(&updated, call);
    if let Some(failure) = updated.failure {
        return Err(failure);
    }
    if let CallEnd::Edited(Some(statement)) = end {
        uncopied_edit::confirm(batch, call, file, statement, &updated.journal)?;
    }
    let Some(since) = since else { return Ok(()) };
    let mut record = FileRecord::read(batch, file, updated.journal, &updated.summary)?;

    let was_merged = merge_back(&recorder, &record, call, target);
    if matches!(was_merged, Ok(true)) {
        drop(record);
        let maker =
            ledger::Maker { replaced_whole: false, ..maker_for(call, file, Basis::Rearranged) };
        let updated = update_file(batch, file, Occasion::OwnChange(&maker), Hints::default())?;
        let since = first_version_of(&updated, call).unwrap_or(since);
        record = FileRecord::read(batch, file, updated.journal, &updated.summary)?;
        return notices::report_losses(&recorder, &record, since);
    }
    // If the merge failed, the lines are lost, and that must be told all the same.
    notices::report_losses(&recorder, &record, since)?;
    was_merged.map(drop)
}

/// Whether the call copied or moved a file to `target` that the guard must not copy.
fn came_from_secret(batch: &Batch, target: &Target) -> bool {
    let source = match (&target.touch, &target.copied_from) {
        (Touch::MoveFrom(source), _) | (_, Some(source)) => source,
        _ => return false,
    };
    // Ignored files are mostly a build's output, which is often copied over a tracked file. That
    // file's versions are needed to tell what was lost, so only a new file is held back.
    let mut in_git = InGit::Visible;
    if target.stamp == Stamp::ABSENT && source.is_in_checkout(&batch.root) {
        in_git = match batch.git.ignored(&[source.path().to_owned()]) {
            Ok(ignored) if ignored.is_empty() => InGit::Visible,
            Ok(_) => InGit::Ignored,
            Err(_) => InGit::CouldNotTell,
        };
    }
    !privacy::may_copy(source.name(), in_git)
}

/// Puts back what `call` dropped from the file, if the rules say so. Returns whether it did.
fn merge_back(
    recorder: &Recorder,
    record: &FileRecord,
    call: &Call,
    target: &Target,
) -> Result<bool> {
    let journal = &record.journal;
    let is_by_call = |index: usize| {
        let maker = record.version(index).and_then(|version| version.maker.as_ref());
        maker.is_some_and(|maker| maker.call == call.id)
    };
    let (Some(view), Some((latest, version))) = (&record.lines, journal.latest_version()) else {
        return Ok(false);
    };
    let may_have_replaced_it = matches!(target.touch, Touch::Replace | Touch::Name);
    if !may_have_replaced_it || !is_by_call(latest) || !matches!(version.kind, Kind::File(_)) {
        return Ok(false);
    }
    let Some((replaced, _)) = journal.versions().rfind(|(index, _)| !is_by_call(*index)) else {
        return Ok(false);
    };
    if moves::is_another_file(recorder, call, &record.file, journal.digest(latest))? {
        return Ok(false);
    }
    let rewrite = Rewrite {
        writer: &call.actor,
        replaced,
        written: &view.now,
        is_spelled_out: target.is_spelled_out,
        is_approved: target.may_drop_lines,
    };
    let Some(merge) = merge_for(recorder, record, &rewrite)? else { return Ok(false) };

    // What was written is in the journal, so replacing it loses nothing.
    let written = Snapshot::take(&record.file, files::MAX_SAVED_BYTES);
    let Some(on_disk) = &written.content else { return Ok(false) };
    if Some(ledger::digest(on_disk).as_str()) != journal.digest(latest) {
        return Ok(false);
    }
    files::replace(&written, written.kind, &record.conversion.to_disk(&merge.content, on_disk)?)?;

    recorder.ledger().write(|state, records| {
        let owner_for = |actor| notices::owner_for(state, &call.actor, actor);
        for owner in merge.rescued.iter().map(owner_for).collect::<BTreeSet<Actor>>() {
            records.push(notice_to_owner(&owner, Some(&call.actor), &record.file, Event::Merged));
            records.push(notice_to_doer(&call.actor, Some(&owner), &record.file, Event::Merged));
        }
    })?;
    Ok(true)
}

/// Files in no checkout are never copied, so a claim is all that they get.
fn claim_without_record(
    recorder: &Recorder,
    call: &Call,
    files: &BTreeSet<&FileKey>,
) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    recorder.ledger().write(|state, records| {
        for file in files {
            records.push(claim_for(
                state,
                &maker_for(call, file, Basis::Named),
                file,
                recorder.now,
            ));
        }
    })?;
    Ok(())
}

fn tell_peers_who_were_not_asked(
    recorder: &Recorder,
    call: &Call,
    changed: &[&Target],
) -> Result<()> {
    if changed.iter().all(|target| target.unasked.is_empty()) {
        return Ok(());
    }
    let me = &call.actor.chat;
    recorder.ledger().write(|state, records| {
        for Target { file, unasked, .. } in changed {
            for peer in unasked {
                let outcome = Outcome::Unattended;
                let answer = Answer { file: file.clone(), call: peer.call.clone(), outcome };
                records.push(Record::Answer(me.clone(), answer));
                // News of a loss or a merge says the same, and more.
                let mut waiting = state.chat(&peer.chat).into_iter().flat_map(|it| &it.notices);
                if !waiting.any(|notice| notice.file == *file && notice.other.as_ref() == Some(me))
                {
                    let owner = peer.chat.clone().into();
                    records.push(notice_to_owner(&owner, Some(&call.actor), file, Event::Edited));
                }
            }
        }
    })?;
    Ok(())
}
