//! Finds the part of a refused git command that is the caller's own to do, for the refusal to offer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use checkout::{CommitMessage, Incoming, Invocation, Reach, Reached, Watch, What};
use commands::Viewpoint;
use decision::Relation;
use decision::commands::{Command, counts_as_own};
use decision::refusal::{Harm, Message, OwnFile, OwnPart};
use pathnorm::FileKey;
use recorder::Recorder;
use shell::{Dialect, Step};
use terms::Actor;

/// Whose work one file holds.
#[derive(Default)]
struct Holding {
    has_own: bool,
    has_presumed: bool,
    has_others: bool,
    has_persons: bool,
}

/// `refused` is the one of `steps` that the refusal is about.
pub fn of(
    recorder: &Recorder,
    viewpoint: &Viewpoint,
    caller: &Actor,
    steps: &[Step],
    refused: &Reach,
    harm: Harm,
) -> Result<OwnPart> {
    let root = FileKey::of(&refused.root);
    let mut own = from_words(viewpoint, &root, &refused.command, &steps[..refused.step]);
    if !matches!(refused.what, What::Files { .. }) {
        return Ok(own);
    }

    let reached = own_files_reached(recorder, caller, &root, steps, refused.step)?;
    let holders = recorder::holders(recorder, &root, &reached)?;
    let mut holdings: BTreeMap<&FileKey, Holding> = BTreeMap::new();
    recorder.ledger().read(|state| {
        for holder in &holders {
            let holding = holdings.entry(&holder.file).or_default();
            let author = holder.author.as_ref();
            let relation = recorder.relation(state, caller, author.map(|author| &author.actor));
            let command = if harm == Harm::Discard { Command::Revert } else { Command::Commit };
            if counts_as_own(command, relation, caller.agent.is_some()) {
                holding.has_own = true;
                holding.has_presumed |= author.is_some_and(|author| author.is_presumed);
            } else if relation != Relation::Person {
                holding.has_others = true;
            } else {
                holding.has_persons = true;
            }
        }
    })?;
    for (file, holding) in holdings.into_iter().filter(|(_, holding)| holding.has_own) {
        let path = match own.other_checkout {
            Some(_) => viewpoint.quoted(&file.with_forward_slashes()),
            None => viewpoint.argument(file),
        };
        let is_secret = decision::privacy::is_named_like_a_secret(file.name());
        own.files.push(OwnFile {
            path,
            // The person's work is no obstacle, unless it cannot be parted from the chat's.
            is_shared: holding.has_others || (is_secret && holding.has_persons),
            is_secret,
            is_presumed: holding.has_presumed,
        });
    }
    Ok(own)
}

/// As much as the words of `command` tell. It acts on the checkout at `root`.
pub fn from_words(
    viewpoint: &Viewpoint,
    root: &FileKey,
    command: &Invocation,
    earlier_steps: &[Step],
) -> OwnPart {
    let mut own = OwnPart {
        other_checkout: viewpoint.other_checkout(root),
        is_for_powershell: viewpoint.dialect == Dialect::PowerShell,
        has_unknown_argument: command.has_unknown_argument(),
        commit_flags: command.commit_flags(),
        ..OwnPart::default()
    };
    own.message = match command.commit_message() {
        CommitMessage::NotGiven => Message::NotGiven,
        CommitMessage::Unknown => Message::Unknown,
        CommitMessage::Text(text) => Message::Text(viewpoint.quoted(&text)),
        CommitMessage::File(path) => {
            Message::File(viewpoint.quoted(&FileKey::of(&path).with_forward_slashes()))
        }
    };
    match command.incoming() {
        // An address or a refspec leads to no branch of the form `origin/main`.
        Some(Incoming::Remote { remote, branch })
            if remote.contains(['/', '\\', ':'])
                || branch.contains(':')
                || branch.starts_with("refs/") =>
        {
            own.fetch = Some(vec![viewpoint.quoted(&remote), viewpoint.quoted(&branch)]);
            own.incoming = Some("FETCH_HEAD".to_owned());
        }
        Some(Incoming::Remote { remote, branch }) => {
            own.fetch = Some(vec![viewpoint.quoted(&remote)]);
            own.incoming = Some(viewpoint.quoted(&format!("{remote}/{branch}")));
        }
        Some(Incoming::Revision(revision)) => {
            // Nothing of a refused line runs, so neither has the fetch in `git fetch && git rebase`.
            own.fetch = last_fetch(viewpoint, earlier_steps);
            own.incoming = Some(viewpoint.quoted(&revision));
        }
        None => {}
    }
    own
}

/// The quoted arguments of the last `git fetch` among `steps`.
fn last_fetch(viewpoint: &Viewpoint, steps: &[Step]) -> Option<Vec<String>> {
    for step in steps.iter().rev() {
        if let Step::Git(call) = step
            && let Some(command) = checkout::parse(call)
            && let Some(arguments) = command.fetch_arguments()
        {
            return Some(arguments.iter().map(|word| viewpoint.quoted(word)).collect());
        }
    }
    None
}

/// The files that the caller's chat has changed, and that the step with the index `step` reaches.
fn own_files_reached(
    recorder: &Recorder,
    caller: &Actor,
    root: &FileKey,
    steps: &[Step],
    step: usize,
) -> Result<Vec<Reached>> {
    let files: Vec<PathBuf> = recorder.ledger().read(|state| {
        let claims = state.chat(&caller.chat).into_iter().flat_map(|chat| chat.claims_in(root));
        claims.map(|(file, _)| file.path().to_owned()).collect()
    })?;
    let mut reached = Vec::new();
    if files.is_empty() {
        return Ok(reached);
    }
    for reach in
        checkout::reach(steps, &Watch { files: &files, ..Watch::default() }, recorder.deadline)?
    {
        if let What::Files { files, .. } = reach.what
            && reach.step == step
        {
            reached.extend(files);
        }
    }
    Ok(reached)
}
