//! Before a call runs: gather the facts, get the verdict, and carry it out.
//!
//! The steps, in order:
//!
//! 1. [`dialog`] acts on the person's answer, if the call comes back with one.
//! 2. [`intent`] works out which files and checkouts the call is about.
//! 3. [`branch`] and [`hidden`] stop a call that would act on an outdated picture of the checkout.
//! 4. [`git`] has a command's git steps judged. They may be refused, or raise a question.
//!    [`for_chat`] adds what `collision-guard --chat` would do to another chat's work.
//!    [`repeat`] puts a refused command to the person if it comes again.
//! 5. [`claim`] looks for peers' changes to the files, and enters the call in the ledger if there is
//!    nothing to ask. Otherwise [`finished`] drops the changes that are committed or undone, and
//!    [`stakes`] finds what the question has to say about the rest.

mod branch;
mod claim;
mod dialog;
mod finished;
mod for_chat;
mod git;
mod hidden;
mod intent;
pub mod own_part;
mod reached;
mod repeat;
mod stakes;
mod undone;

use anyhow::Result;
use decision::{Reason, Verdict};
use hook_io::{Action, CallStart, Dialog, EditText, Messages};
use ledger::{Call, Settings, Stamp, Touch};
use pathnorm::FileKey;
use recorder::Occasion;
use recorder::files::{self, MAX_SAVED_BYTES, Snapshot};

use crate::failure::or_report;
use crate::news::{self, Thoroughness};
use crate::readings;
use crate::request::Request;
use crate::workers::{StartedCall, Workers};
use claim::{Attempt, Claiming};
use dialog::{Answered, Approvals, Ticket};
use git::GitVerdict;
pub use hidden::refusal_of_slash;
pub use intent::Intent;
pub use repeat::end_job;

/// How much of users' files may wait in memory to be recorded.
const MOST_SNAPSHOT_BYTES: usize = 12 << 20;

/// What becomes of a call.
pub enum Outcome {
    /// It runs, and there is nothing to record.
    Run,
    /// It runs, and is in the ledger.
    RunAndRecord {
        started: Box<StartedCall>,
        /// It may reach somebody else's work, so the model may have to be told something afterwards.
        involves_others: bool,
        /// It runs only because the person lifted its refusal.
        was_allowed: bool,
    },
    /// It cannot be judged without its text, or the chat's exact folder.
    NeedsText,
    Ask(Box<Dialog>),
    Refuse(String),
}

pub fn check(
    request: &Request,
    workers: &Workers,
    call: &CallStart,
    messages: &mut Messages,
) -> Result<Outcome> {
    let approvals = match act_on_answer(request, call, messages)? {
        Answered::Refused(text) => return Ok(Outcome::Refuse(text)),
        Answered::GoOn(approvals) => approvals,
    };
    let settings = request.ledger().settings().map_err(Into::into);
    let settings = or_report(settings, request, messages).unwrap_or_default();
    if !settings.on {
        return Ok(Outcome::Run);
    }
    let Some(mut intent) = Intent::of(&call.action, &request.viewpoint, &request.guard.aliases)
    else {
        return Ok(Outcome::NeedsText);
    };
    if let Some(commit) = &intent.commit
        && let Some(refusal) =
            or_report(branch::refusal(request, workers, commit), request, messages).flatten()
    {
        return Ok(Outcome::Refuse(refusal));
    }
    if let Some(refusal) =
        or_report(hidden::refusal(request, call, &intent), request, messages).flatten()
    {
        return Ok(Outcome::Refuse(refusal));
    }
    let agent = call.actor.agent.as_ref();
    or_report(
        news::look_and_tell(request, agent, Thoroughness::LatestFiles, |_| true, messages),
        request,
        messages,
    );
    if intent.is_past_limit {
        messages.for_person.push(decision::text::COMMAND_PAST_LIMIT.to_owned());
    }
    if !intent.shown_files.is_empty() {
        readings::note(request.ledger(), &request.enrolment(), &call.actor, &intent.shown_files)?;
    }
    let surveyed = bring_record_up_to_date(request, workers, &intent, messages)?;
    request.ledger().read(|state| intent.add_files_in_folders(state))?;
    leave_out_ignored_files(request, call, &settings, &mut intent)?;

    let mut git_reason = None;
    if !intent.git_steps.is_empty() || !intent.guard_for_chats.is_empty() {
        let verdict = git::judge(request, workers, call, &intent, &settings, &approvals);
        match or_report(verdict, request, messages) {
            Some(GitVerdict::Refuse(text)) => return Ok(Outcome::Refuse(text)),
            Some(GitVerdict::Ask(dialog)) => return Ok(Outcome::Ask(dialog)),
            Some(GitVerdict::Run(reason)) => git_reason = Some(reason),
            None => {}
        }
    }
    let may_change_something = !intent.targets.is_empty() || !intent.scopes.is_empty();
    // `/guard allow` is good for one run, so its use is recorded even if the command writes no file.
    let uses_up_allow = git_reason == Some(Reason::Allowed);
    let must_name_its_subagent = intent.runs_guard && !request.chat.running_agents.is_empty();
    if !(may_change_something || uses_up_allow || must_name_its_subagent) {
        return Ok(Outcome::Run);
    }
    or_report(intent.mark_git_history(), request, messages);
    let claiming = Claiming { request, call, intent: &intent, settings: &settings, git_reason };
    claim_or_ask(&claiming, workers, approvals, &surveyed, messages)
}

/// Acts on the answer that comes with `call`, if one does.
fn act_on_answer(request: &Request, call: &CallStart, messages: &mut Messages) -> Result<Answered> {
    let Some(answer) = &call.answer else { return Ok(Answered::GoOn(Approvals::default())) };
    match serde_json::from_str(&answer.ticket)? {
        Ticket::Peer(ticket) => dialog::act_on_answer(request, call, answer, ticket, messages),
        Ticket::Command(ticket) => {
            Ok(repeat::act_on_answer(request, call, &answer.response, ticket, messages))
        }
    }
}

/// Surveys the checkouts whose record must be current before the call runs, and returns them.
fn bring_record_up_to_date(
    request: &Request,
    workers: &Workers,
    intent: &Intent,
    messages: &mut Messages,
) -> Result<Vec<FileKey>> {
    // What the call may destroy is saved first, whoever wrote it.
    let mut roots = intent.checkouts_at_risk.clone();
    // What a script has written so far is its chat's work already.
    if !intent.git_checkouts.is_empty() {
        roots.extend(
            request
                .ledger()
                .read(|state| git::checkouts_with_running_scripts(state, request, intent))?,
        );
    }
    if intent.runs_guard || !roots.is_empty() {
        workers.wait_until_idle(request.begin_slow_work());
    }
    for root in &roots {
        or_report(
            recorder::survey(&request.recorder(), root, Occasion::Routine),
            request,
            messages,
        );
    }
    Ok(roots.into_iter().collect())
}

fn leave_out_ignored_files(
    request: &Request,
    call: &CallStart,
    settings: &Settings,
    intent: &mut Intent,
) -> Result<()> {
    let store = &request.guard.store;
    let ignored: Vec<FileKey> =
        intent.targets.keys().filter(|file| store.ignores(settings, file)).cloned().collect();
    for file in &ignored {
        intent.targets.remove(file);
    }
    // `doctor` should be able to say why this edit raised no question. But a chat that writes only
    // its own memory files should not get into the ledger for that.
    if let (Action::Edit { .. }, Some(file)) = (&call.action, ignored.first())
        && store.ledger.read(|state| state.chat(&call.actor.chat).is_some())?
    {
        let subject = dialog::file_subject(call, file);
        store.ledger.append([dialog::ran_because(call, &subject, Reason::Ignored, request.now)])?;
    }
    Ok(())
}

fn claim_or_ask(
    claiming: &Claiming,
    workers: &Workers,
    mut approvals: Approvals,
    surveyed: &[FileKey],
    messages: &mut Messages,
) -> Result<Outcome> {
    let Claiming { request, call, intent, .. } = *claiming;
    // Each round settles the changes that it found, so another is needed only if a peer has made a
    // new one within these few milliseconds. The time limit bounds even that.
    loop {
        let mut open_changes = match claiming.attempt(&approvals, messages)? {
            Attempt::Claimed { call, involves_others } => {
                let involves_others = involves_others || may_destroy_work(request, intent)?;
                let started = Box::new(start(request, workers, *call, surveyed, messages));
                let was_allowed = claiming.git_reason == Some(Reason::Allowed);
                return Ok(Outcome::RunAndRecord { started, involves_others, was_allowed });
            }
            Attempt::Contested(open_changes) => open_changes,
        };
        if matches!(call.action, Action::Edit { text: EditText::NotSent, .. }) {
            return Ok(Outcome::NeedsText);
        }
        let record = stakes::record_of_unfinished_file(request, &open_changes);
        let record = or_report(record, request, messages).flatten();
        if record.is_none() {
            let finished = finished::among(request, &call.actor, intent, &open_changes);
            for change in or_report(finished, request, messages).unwrap_or_default() {
                open_changes.retain(|open| open.change != change);
                approvals.settled.push((change, Reason::PeerHasFinished));
            }
        }
        let contested = stakes::weigh(request, call, intent, &open_changes, record, messages)?;
        let reason = match decision::edit::judge(&contested.files) {
            Verdict::Ask(question) => {
                let changes = contested.changes_that_raise_the_question(open_changes);
                return Ok(Outcome::Ask(dialog::open(call, &question, changes, approvals)?));
            }
            Verdict::Run(reason) => reason,
            Verdict::Refuse(_) => unreachable!("only git commands are refused"),
        };
        if request.is_out_of_time() {
            approvals.questions_answered = decision::edit::MOST_QUESTIONS_FOR_A_CALL;
        }
        for open in open_changes {
            approvals.settled.push((open.change, reason));
        }
    }
}

/// Whether the call may discard or delete uncommitted work. If it does, the model should hear of that
/// with the call's own result.
fn may_destroy_work(request: &Request, intent: &Intent) -> Result<bool> {
    let deletes_something = intent.targets.values().any(|planned| planned.touch == Touch::Delete);
    if deletes_something || intent.checkouts_at_risk.is_empty() {
        return Ok(deletes_something);
    }
    Ok(request.ledger().read(|state| {
        let mut recorded =
            intent.checkouts_at_risk.iter().flat_map(|root| state.summaries_in(root));
        recorded.any(|(_, summary)| summary.has_copies && !summary.is_clean)
    })?)
}

/// Makes sure that what the files of `call` hold now is not lost, and does not become the call's.
fn start(
    request: &Request,
    workers: &Workers,
    call: Call,
    surveyed: &[FileKey],
    messages: &mut Messages,
) -> StartedCall {
    let behind = request.ledger().read(|state| {
        let recorded_stamp =
            |file| state.summaries.get(file).map_or(Stamp::ABSENT, |summary| summary.stamp);
        let behind =
            call.targets.iter().filter(|target| target.stamp != recorded_stamp(&target.file));
        behind.map(|target| target.file.clone()).collect::<Vec<_>>()
    });
    let behind = or_report(behind.map_err(Into::into), request, messages).unwrap_or_default();

    // Another call that writes the file may end first. It could not tell this call's change from
    // what came before, if that were still waiting in this process to be recorded.
    let overlaps_another = request.ledger().read(|state| {
        let mut others = state.calls.values().filter(|other| other.id != call.id);
        others.any(|other| behind.iter().any(|file| other.writes(file)))
    });

    // Reading a file takes microseconds and recording it takes milliseconds, so as a rule the call
    // waits only for the reading. If that would take too much memory, it waits for both.
    let size_of = |file: &FileKey| (files::size(file.path()) as usize).min(MAX_SAVED_BYTES);
    let bytes: usize = behind.iter().map(size_of).sum();
    let mut snapshots = Vec::new();
    if workers.snapshot_bytes() + bytes <= MOST_SNAPSHOT_BYTES && !overlaps_another.unwrap_or(false)
    {
        snapshots = behind.iter().map(|file| Snapshot::take(file, MAX_SAVED_BYTES)).collect();
    } else {
        let recorded = recorder::catch_up(&request.recorder(), &behind, Occasion::CallStart(&call));
        or_report(recorded, request, messages);
    }

    let changing =
        call.scopes.iter().filter(|scope| scope.changes.is_some() && scope.root.path().exists());
    let checkouts_to_survey =
        changing.map(|scope| scope.root.clone()).filter(|root| !surveyed.contains(root)).collect();
    StartedCall { call, snapshots, checkouts_to_survey }
}
