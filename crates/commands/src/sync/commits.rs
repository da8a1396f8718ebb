//! Finds what to sync with, and builds the branch's new tip without touching the checkout.

use anyhow::{Result, bail};
use checkout::{Checkout, Combined, Lead, Oid};
use decision::commands::{Joined, Joining, OwnCommits, SyncError, SyncSource, way_to_join};
use recorder::SyncNote;

use super::conflict;
use crate::context::Context;

/// What the branch is synced with.
pub struct Target {
    /// As the user would call it.
    name: String,
    commit: Oid,
    source: SyncSource,
}

impl Target {
    /// With no `reference`, this fetches the upstream.
    pub fn find(git: &Checkout, reference: Option<&str>) -> Result<Target> {
        let upstream = match git.branch()? {
            Some(branch) => git.upstream_of(&branch)?,
            None => None,
        };
        let name = match (reference, &upstream) {
            (Some(reference), _) => reference,
            (None, Some(upstream)) => {
                git.fetch()?;
                upstream
            }
            (None, None) => bail!(SyncError::NoUpstream),
        };
        let Some(commit) = git.resolve_commit(name)? else {
            bail!(SyncError::UnknownName(name.to_owned()));
        };
        let is_upstream = upstream.as_deref() == Some(name);
        let source = if is_upstream { SyncSource::Upstream } else { SyncSource::Other };
        Ok(Target { name: name.to_owned(), commit, source })
    }
}

/// Makes the commits that join the branch and `target`. The note says where the branch is to go.
pub fn join(context: &Context, git: &Checkout, target: &Target) -> Result<(Joined, SyncNote)> {
    let branch = git.branch()?;
    let Some(head) = git.resolve("HEAD")? else {
        bail!(SyncError::NoCommit);
    };
    if git.merge_base(&head, &target.commit)?.is_none() {
        bail!(SyncError::Unrelated(target.name.clone()));
    }
    let theirs = git.lead(&target.commit, &head, None)?;
    let all_ours = git.lead(&head, &target.commit, None)?;
    // As with `git pull --rebase`, what a forced push has replaced is not replayed.
    let mut ours = all_ours.clone();
    if target.source == SyncSource::Upstream {
        ours = git.lead(&head, &target.commit, git.fork_point(&target.name, &head)?.as_deref())?;
    }

    let joining = way_to_join(target.source, own_commits(&ours), own_commits(&theirs));
    let mut joined = Joined {
        joining,
        branch: branch.clone().unwrap_or_else(|| "HEAD".to_owned()),
        other: target.name.clone(),
        incoming: theirs.count,
        replayed: 0,
        dropped: 0,
        withdrawn: if joining == Joining::Merge { 0 } else { all_ours.count - ours.count },
    };
    let mut note = SyncNote { branch, from: head.clone(), to: head, ..SyncNote::default() };
    match joining {
        Joining::UpToDate => {}
        Joining::FastForward => note.to = target.commit.clone(),
        Joining::ReplayOurs => {
            note.to = target.commit.clone();
            replay(context, git, target, &ours, &mut note)?;
            joined.dropped = ours.count - note.replayed.len();
        }
        Joining::ReplayTheirs => {
            replay(context, git, target, &theirs, &mut note)?;
            joined.dropped = theirs.count - note.replayed.len();
        }
        Joining::Merge => note.to = merge(context, git, target, &note.from)?,
    }
    joined.replayed = note.replayed.len();
    Ok((joined, note))
}

fn own_commits(lead: &Lead) -> OwnCommits {
    if lead.count == 0 {
        OwnCommits::None
    } else if lead.has_merge {
        OwnCommits::WithMerge
    } else if lead.is_pushed {
        OwnCommits::Pushed
    } else {
        OwnCommits::Local
    }
}

/// Replays the commits of `lead` on top of `note.to`, which moves along.
fn replay(
    context: &Context,
    git: &Checkout,
    target: &Target,
    lead: &Lead,
    note: &mut SyncNote,
) -> Result<()> {
    let scratch = git.scratch(&note.to)?;
    for commit in &lead.to_replay {
        match scratch.replay(commit)? {
            Combined::At(tip) if tip == note.to => {}
            Combined::At(tip) => {
                note.replayed.insert(commit.clone(), tip.clone());
                note.to = tip;
            }
            Combined::Conflict(paths) => {
                bail!(conflict::explain_commits(context, git, &target.name, Some(commit), &paths)?);
            }
        }
    }
    Ok(())
}

fn merge(context: &Context, git: &Checkout, target: &Target, head: &str) -> Result<Oid> {
    match git.scratch(head)?.merge(&target.commit, &format!("Merge {}", target.name))? {
        Combined::At(tip) => Ok(tip),
        Combined::Conflict(paths) => {
            bail!(conflict::explain_commits(context, git, &target.name, None, &paths)?)
        }
    }
}
