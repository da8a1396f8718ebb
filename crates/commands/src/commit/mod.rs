//! `commit`: commits only this chat's changes.
//!
//! The commit is put together in a private index, so what others have staged stays staged and
//! stays out of it. `git commit` then runs on that index, with the user's hooks and signing.

mod again;
mod hooks;
mod message;
mod shifted;
mod step;

use anyhow::{Result, bail};
use checkout::{Attempt, Checkout, CommitOptions, Detail, Draft, Entry, Error};
use decision::commands::commit::{self, CommitError, LastCommit, Wanted};
use decision::commands::{Command, CommandError};
use guard_cmd::CommitRequest;
use ledger::{Made, Record};
use pathnorm::FileKey;

use self::hooks::{BeforeHooks, StagedByHooks};
use self::step::Step;
pub use self::step::staging_of;
use crate::chats;
use crate::context::{Context, Shown};
use crate::paths::Selection;
use crate::share::{self, Planned};
use crate::staging::{self, IndexUpdate};

/// How often another commit or a write to one of the files may come first.
const ATTEMPTS: usize = 5;

pub fn run(context: &Context, request: &CommitRequest) -> Result<Shown> {
    let chat = chats::required_chat(context)?;
    let viewpoint = context.viewpoint;
    let selection = Selection::of(context, &request.paths)?;
    let message = message::read(viewpoint, request)?;
    let has_paths = !request.paths.is_empty();
    let wanted = Wanted { amends: request.amend, is_dry_run: request.dry_run, has_paths };
    if message.is_none() && wanted.needs_message() {
        bail!(CommitError::NoMessage);
    }
    let options = CommitOptions {
        message: message.as_deref(),
        amend: request.amend,
        no_verify: request.no_verify,
        signoff: request.signoff,
        in_place_of: None,
    };
    let git = context.recorder.git(&selection.root);
    let _turn = git.take_turn()?;
    if let Some(operation) = git.unfinished()? {
        bail!(CommandError::Unfinished(operation));
    }

    for _ in 0..ATTEMPTS {
        let draft = git.draft()?;
        if request.amend {
            commit::may_amend(last_commit(context, draft.base.as_deref())?)?;
        }
        let Planned { steps, presumed, left_out } =
            share::plan_each(context, &selection, Command::Commit, Step::plan)?;
        if steps.is_empty() && wanted.needs_changes() {
            bail!(CommitError::NoChanges(viewpoint.caller, left_out.explain_briefly(viewpoint)));
        }
        let steps: Vec<Step> = steps.into_values().collect();
        let printed = if request.dry_run {
            preview(&git, &draft, &steps)?
        } else {
            let Attempt::Made(oid, printed) = attempt(context, &git, &draft, &steps, options)?
            else {
                continue;
            };
            // From a sandboxed shell this fails, and the chat's own process records the commit.
            let agent = context.actor.and_then(|actor| actor.agent.clone());
            let made = Made { oid, stash: false, agent };
            context.recorder.ledger().append([Record::Made(chat, made)]).ok();
            printed
        };

        let text = printed.trim_end().to_owned()
            + &commit::explain_presumed(&viewpoint.all_shown(&presumed))
            + &left_out.explain(viewpoint);
        return Ok(Shown::from(text));
    }
    bail!(CommitError::Overtaken)
}

fn last_commit(context: &Context, head: Option<&str>) -> Result<LastCommit> {
    let Some(head) = head else { return Ok(LastCommit::None) };
    let Some(maker) = chats::maker_of_commit(context, head)? else {
        return Ok(LastCommit::Unknown);
    };
    Ok(chats::as_stranger(context, &maker)?.map_or(LastCommit::Own, LastCommit::Strangers))
}

fn preview(git: &Checkout, draft: &Draft, steps: &[Step]) -> Result<String> {
    staging::stage(git, draft, &steps.iter().map(|step| &step.in_commit).collect::<Vec<_>>())?;
    Ok(commit::explain_dry_run(&String::from_utf8_lossy(&draft.changes(Detail::Stat)?)))
}

fn attempt(
    context: &Context,
    git: &Checkout,
    draft: &Draft,
    steps: &[Step],
    options: CommitOptions,
) -> Result<Attempt> {
    let stagings: Vec<_> = steps.iter().map(|step| &step.in_commit).collect();
    let drafted = staging::stage(git, draft, &stagings)?;
    // Git has read some files from the disk, and a peer may have written to one since the plan.
    if !steps.iter().all(Step::is_still_right) {
        return Ok(Attempt::Overtaken);
    }

    let planned = steps.iter().zip(&drafted);
    let before_hooks = BeforeHooks {
        planned: planned
            .map(|(step, entry)| (&step.in_commit.file, (step, entry.clone())))
            .collect(),
        dirty: git.survey()?.dirty.iter().map(|file| FileKey::of_entry(&file.path)).collect(),
    };

    // The shared index gets the changes first. Left behind HEAD by a kill, it would undo them.
    let index_update = update_of_shared_index(git, steps, &drafted)?;
    let way_back = index_update.inverse(git)?;
    index_update.apply(git)?;

    let commit_and_check = || -> Result<Attempt> {
        let (mut commit, mut printed) = match draft.commit(options) {
            Ok(Attempt::Made(commit, printed)) => (commit, printed),
            Ok(Attempt::Overtaken) => return Ok(Attempt::Overtaken),
            Err(Error::FailedSilently(status)) if status.code() == Some(1) => {
                bail!(CommitError::SilentHook)
            }
            Err(cause) => return Err(cause.into()),
        };
        let StagedByHooks { accepted, rejected } =
            hooks::review(context, git, draft, &commit, &before_hooks)?;
        if !rejected.is_empty() {
            let Attempt::Made(new_commit, summary) = again::with_only_own_part_of(
                context,
                git,
                draft,
                &commit,
                &rejected,
                &before_hooks,
                options.amend,
            )?
            else {
                return Ok(Attempt::Overtaken);
            };
            commit = new_commit;
            printed = printed_by_hooks(&printed)
                + summary.trim_end()
                + &commit::explain_made_again(&context.viewpoint.all_shown(&rejected));
        }
        accepted.apply(git)?;
        let by_hooks: Vec<_> = accepted.paths.iter().map(|path| FileKey::of_entry(path)).collect();
        let remarks = shifted::put_right(context, git, steps, &by_hooks);
        Ok(Attempt::Made(commit, printed.trim_end().to_owned() + &remarks))
    };
    let outcome = commit_and_check();
    if !matches!(outcome, Ok(Attempt::Made(..))) && git.resolve("HEAD")? == draft.base {
        way_back.apply(git)?;
    }
    outcome
}

/// What `git commit` has `printed`, up to its summary of the commit.
fn printed_by_hooks(printed: &str) -> String {
    let lines = printed.split_inclusive('\n');
    lines.take_while(|line| checkout::announced_commits(line).is_empty()).collect()
}

/// `drafted` holds the entry that each step has in the commit.
fn update_of_shared_index(
    git: &Checkout,
    steps: &[Step],
    drafted: &[Entry],
) -> Result<IndexUpdate> {
    let shared: Vec<_> = steps.iter().filter_map(|step| step.in_shared_index.as_ref()).collect();
    let mut update = IndexUpdate::prepare(git, &shared)?;
    for (step, entry) in steps.iter().zip(drafted) {
        if step.in_shared_index.is_none() {
            update.add(&step.in_commit.file, entry.clone());
        }
    }
    Ok(update)
}
