//! Whether a command's git steps reach a peer's work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use checkout::{Action, Reach, Reached, Watch, What};
use decision::refusal::{Harm, Own, Refusal};
use decision::text::Who;
use hook_io::Check;
use ledger::{Entry, MINUTE, Record, Settings, State, Touch};
use pathnorm::FileKey;

use super::Intent;
use super::claims::Hit;
use super::question::Switch;
use crate::caller::Caller;
use crate::guard::{Result, paths};
use crate::{author, work};

pub enum Verdict {
    Refused,
    /// `allowed` means that it runs only by the person's `/guard allow`.
    Runs {
        switch: Option<Switch>,
        allowed: bool,
    },
}

/// What others have that a git command could reach.
#[derive(Default)]
struct Stakes {
    files: Vec<PathBuf>,
    commits: Vec<String>,
    stashes: Vec<String>,
}

type Victims = BTreeMap<Who, BTreeSet<String>>;

pub(super) fn judge(
    caller: &Caller,
    check: &Check,
    intent: &Intent,
    settings: &Settings,
    finish_work: &dyn Fn(),
) -> Result<Verdict> {
    let (ledger, agent) = (&caller.guard.ledger, check.agent.as_deref());
    let runs = Verdict::Runs { switch: None, allowed: false };
    if intent.git_steps.is_empty() {
        return Ok(runs);
    }
    if agent.is_some() {
        finish_work();
    }
    let Stakes { files, commits, stashes } = ledger.read(|state| stakes(caller, state, agent))?;
    if files.is_empty() && commits.is_empty() && stashes.is_empty() {
        return Ok(runs);
    }
    let digest = ledger::digest(check.command.as_deref().unwrap_or_default().trim().as_bytes());
    let allowed = ledger.read(|state| {
        let refusal = state.entry(&caller.chat.id).and_then(|me| me.refusal.as_ref());
        refusal.is_some_and(|refusal| refusal.allowed && refusal.digest == digest)
    })?;
    let watch = Watch { files: &files, commits: &commits, stashes: &stashes };
    let (mut switch, mut harms) = (None, Vec::new());
    for reach in checkout::reach(&intent.git_steps, &watch, caller.slow())? {
        if let What::Switch { to } = &reach.what {
            let hits = peers_at_work(caller, &FileKey::of(&reach.root), settings)?;
            switch = switch.or((!hits.is_empty()).then(|| Switch { to: to.clone(), hits }));
        } else if !allowed && let Some((harm, victims)) = harm(caller, &reach, agent, settings)? {
            harms.push((harm, victims, reach));
        }
    }
    // Of `git add -A && git commit`, the commit is what needs a safe way.
    let Some((harm, victims, reach)) = harms.into_iter().min_by_key(|(harm, ..)| *harm) else {
        return Ok(Verdict::Runs { switch, allowed });
    };
    finish_work();
    let own = caller.survive(own(caller, intent, &reach, &victims, agent)).unwrap_or_default();
    let victims =
        victims.into_iter().map(|(who, what)| (who, what.into_iter().collect())).collect();
    let refusal = Refusal { verb: reach.verb.clone(), harm, victims, own };
    caller.reply.borrow_mut().deny = Some(refusal.text(caller.slash()));
    let record = ledger.write(|state, records| {
        records.extend(caller.enrolment(state, true));
        records.push(
            caller.decision(&format!("git {}", reach.verb), "refused: it reaches a peer's work"),
        );
        records.push(Record::Count("refused".to_owned(), 1));
        records.push(Record::Refusal(
            caller.chat.id.clone(),
            Some(ledger::Refusal { digest, verb: reach.verb, allowed: false }),
        ));
    });
    caller.survive(record.map_err(Into::into));
    Ok(Verdict::Refused)
}

fn peers<'s>(caller: &Caller, state: &'s State) -> impl Iterator<Item = &'s Entry> {
    caller.others(state).filter(|entry| entry.chat.is_open(caller.now))
}

fn stakes(caller: &Caller, state: &State, agent: Option<&str>) -> Stakes {
    let mut stakes = Stakes::default();
    for peer in peers(caller, state) {
        stakes.files.extend(paths(peer.claims.keys()));
        for made in &peer.made {
            if made.stash { &mut stakes.stashes } else { &mut stakes.commits }
                .push(made.oid.clone());
        }
    }
    for call in state.calls.values().filter(|call| caller.is_peer(state, &call.chat)) {
        stakes.files.extend(paths(
            call.targets
                .iter()
                .filter(|target| target.touch != Touch::Name)
                .map(|target| &target.file),
        ));
    }
    if let Some(me) = state.entry(&caller.chat.id).filter(|_| agent.is_some()) {
        let by_sibling = me
            .claims
            .iter()
            .filter(|(_, claim)| claim.agents.iter().any(|other| caller.is_sibling(other, agent)));
        stakes.files.extend(paths(by_sibling.map(|(file, _)| file)));
    }
    stakes
}

/// What `reach` would do, and to whom; `None` if to nobody.
fn harm(
    caller: &Caller,
    reach: &Reach,
    agent: Option<&str>,
    settings: &Settings,
) -> Result<Option<(Harm, Victims)>> {
    let (ledger, mut victims) = (&caller.guard.ledger, Victims::new());
    let mut add = |who: Who, what: String| victims.entry(who).or_default().insert(what);
    let harm = match &reach.what {
        What::Switch { .. } => return Ok(None),
        What::Files { action, files } => {
            let harm = match action {
                Action::Stage => Harm::Stage,
                Action::Commit => Harm::Commit,
                Action::Unstage => Harm::Unstage,
                Action::Discard | Action::Clean => Harm::Discard,
                Action::Stash => Harm::Stash,
            };
            let holders = work::holders(caller, &FileKey::of(&reach.root), files)?;
            ledger.read(|state| {
                let mut known = BTreeMap::new();
                for (file, name) in
                    holders.iter().filter(|(file, _)| !caller.guard.ignores(settings, file))
                {
                    let who = known.entry(name).or_insert_with(|| {
                        match caller.who(state, author::split(name).0) {
                            Who::Me => (agent.is_some()
                                && harm.binds_subagents()
                                && caller.minds(state, name, agent))
                            .then_some(Who::Subagent),
                            Who::Closed(_) => None,
                            peer => Some(peer),
                        }
                    });
                    who.clone().map(|who| add(who, caller.shown(file)));
                }
            })?;
            harm
        }
        What::Commits(oids) | What::Stashes(oids) => {
            ledger.read(|state| {
                for peer in peers(caller, state) {
                    for made in peer.made.iter().filter(|made| oids.contains(&made.oid)) {
                        add(caller.who(state, &peer.chat.id), made.oid.chars().take(7).collect());
                    }
                }
            })?;
            if matches!(reach.what, What::Commits(_)) { Harm::Rewrite } else { Harm::TakeStash }
        }
        What::RemoveWorktree(root) => {
            let root = FileKey::of(root);
            ledger.read(|state| {
                for peer in
                    peers(caller, state).filter(|peer| peer.claims_in(&root).next().is_some())
                {
                    add(caller.who(state, &peer.chat.id), caller.shown(&root));
                }
            })?;
            Harm::RemoveWorktree
        }
    };
    Ok((!victims.is_empty()).then_some((harm, victims)))
}

/// The latest change of each peer that has a claim in the window, or uncommitted work, at `root`.
fn peers_at_work(caller: &Caller, root: &FileKey, settings: &Settings) -> Result<Vec<Hit>> {
    let mut hits: Vec<Hit> = caller.guard.ledger.read(|state| {
        let latest = |peer: &Entry| {
            let mut claims: Vec<_> = peer.claims_in(root).collect();
            claims.sort_by_key(|(_, claim)| claim.at);
            // A worktree may be nested in this one.
            let (file, claim) =
                claims.into_iter().rfind(|(file, _)| file.checkout().as_ref() == Some(root))?;
            Some(Hit {
                file: file.clone(),
                chat: peer.chat.id.clone(),
                call: claim.call.clone(),
                at: claim.at,
            })
        };
        peers(caller, state).filter_map(latest).collect()
    })?;
    let is_old =
        |hit: &Hit| caller.now.abs_diff(hit.at) > u64::from(settings.window_minutes) * MINUTE;
    let uncommitted = work::uncommitted(caller, root, root, |_, chat| {
        hits.iter().any(|hit| hit.chat == chat && is_old(hit))
    })?;
    hits.retain(|hit| !is_old(hit) || uncommitted.iter().any(|(_, chat)| *chat == hit.chat));
    hits.sort_by_key(|hit| std::cmp::Reverse(hit.at));
    Ok(hits)
}

/// The part of the refused step that is this chat's own to do.
fn own(
    caller: &Caller,
    intent: &Intent,
    refused: &Reach,
    victims: &Victims,
    agent: Option<&str>,
) -> Result<Own> {
    let root = FileKey::of(&refused.root);
    let messages =
        refused.message.chunks(2).filter(|pair| pair[0] == "-m").filter_map(|pair| pair.get(1));
    let message = messages.map(String::as_str).collect::<Vec<_>>().join("\n\n");
    let mut own = Own {
        elsewhere: (caller.place().1.as_ref() != Some(&root))
            .then(|| shell::quote(&crate::caller::slashed(&root)).into_owned()),
        message: (!message.is_empty()).then(|| shell::quote(&message).into_owned()),
        among_subagents: victims.contains_key(&Who::Subagent),
        ..Own::default()
    };
    let ledger = &caller.guard.ledger;
    let files = ledger.read(|state| {
        state.entry(&caller.chat.id).map(|me| paths(me.claims_in(&root).map(|(file, _)| file)))
    })?;
    let Some(files) =
        files.filter(|files| !files.is_empty() && matches!(refused.what, What::Files { .. }))
    else {
        return Ok(own);
    };
    let reaches = checkout::reach(
        &intent.git_steps,
        &Watch { files: &files, ..Watch::default() },
        caller.slow(),
    )?;
    let of_step = reaches.into_iter().filter(|reach| reach.step == refused.step);
    let reached: Vec<Reached> = of_step
        .flat_map(
            |reach| if let What::Files { files, .. } = reach.what { files } else { Vec::new() },
        )
        .collect();
    let holders = work::holders(caller, &root, &reached)?;
    let (mine, others): (Vec<_>, Vec<_>) = ledger.read(|state| {
        let is_mine = |name: &str| {
            caller.is_me(state, author::split(name).0)
                && !(own.among_subagents && caller.minds(state, name, agent))
        };
        holders.iter().partition(|(_, name)| is_mine(name))
    })?;
    let [mine, others] = [mine, others]
        .map(|holders| holders.into_iter().map(|(file, _)| file).collect::<BTreeSet<_>>());
    for file in mine {
        let path = if own.elsewhere.is_some() {
            shell::quote(&crate::caller::slashed(file)).into_owned()
        } else {
            caller.argument(file)
        };
        if others.contains(file) { &mut own.shared } else { &mut own.files }.push(path);
    }
    Ok(own)
}
