//! Putting the question, and acting on its answer.

use std::collections::BTreeSet;

use decision::claim::UNATTENDED;
use decision::question::{Choice, Collision, HEADER, PASSING, Stake, Subject};
use decision::text::Who;
use hook_io::{Ask, Check};
use ledger::{Answer, Outcome, Record, Settings, Touch};
use pathnorm::FileKey;
use serde::{Deserialize, Serialize};

use super::claims::Hit;
use super::{Intent, Leave};
use crate::caller::Caller;
use crate::guard::Result;
use crate::work::Work;
use crate::{author, edit};

/// Lines are weighed for this many files of one command.
const FILES_WEIGHED: usize = 16;

/// What was asked. It travels with the dialog, so any process can take the answer.
#[derive(Serialize, Deserialize)]
struct Ticket {
    subject: Subject,
    hits: Vec<Hit>,
    /// The same call may already switch the branch.
    switch: bool,
}

/// A branch switch under peers.
pub struct Switch {
    pub to: Option<String>,
    /// Each peer's latest change in the checkout, the latest first.
    pub hits: Vec<Hit>,
}

impl Ticket {
    fn collision(&self, caller: &Caller) -> Result<Collision> {
        let latest = self.hits.first().ok_or("the answer names no peer")?;
        let peer = match caller.guard.ledger.read(|state| caller.who(state, &latest.chat))? {
            // It was open when the person was asked.
            Who::Closed(name) => Who::Peer(name),
            peer => peer,
        };
        let others = self.hits.iter().map(|hit| &hit.chat).collect::<BTreeSet<_>>().len() - 1;
        Ok(Collision {
            subject: self.subject.clone(),
            peer,
            age: caller.now.saturating_sub(latest.at),
            others,
            stake: None,
            tracked: true,
        })
    }

    fn ask(&self, caller: &Caller, collision: &Collision) -> Result<()> {
        let topic = ledger::digest(&serde_json::to_vec(&(&self.subject, &self.hits))?);
        let (text, options, ticket) =
            (collision.question(), collision.options(), serde_json::to_string(self)?);
        let refusal =
            Choice::Cancel.refusal(&self.subject, &collision.peer, &[]).unwrap_or_default();
        caller.reply.borrow_mut().ask =
            Some(Ask { header: HEADER, text, options, passing: PASSING, refusal, topic, ticket });
        Ok(())
    }
}

pub(super) fn ask_about_switch(caller: &Caller, Switch { to, hits }: Switch) -> Result<()> {
    let ticket = Ticket { subject: Subject::Switch(to), hits, switch: true };
    ticket.ask(caller, &ticket.collision(caller)?)
}

/// Returns false where `ask lines` finds nothing to ask about.
pub(super) fn ask_about_files(
    caller: &Caller,
    check: &Check,
    intent: &Intent,
    hits: &[Hit],
    settings: &Settings,
    leave: &Leave,
) -> Result<bool> {
    let mut seen = BTreeSet::new();
    let mut files: Vec<&FileKey> =
        hits.iter().map(|hit| &hit.file).filter(|file| seen.insert(*file)).collect();
    let weighed = if settings.ask_lines { files.len() <= FILES_WEIGHED } else { files.len() == 1 };
    let mut stakes = Vec::new();
    if weighed {
        files.retain(|file| {
            let stake = caller.survive(weigh(caller, check, intent, file, hits)).flatten();
            let asks = !(settings.ask_lines && stake.as_ref().is_some_and(Stake::is_safe));
            stakes.extend(asks.then_some(stake));
            asks
        });
    }
    let Some(first) = files.first() else { return Ok(false) };
    let tracks =
        |root: FileKey| caller.survive(caller.git(&root).tracks(first.path()).map_err(Into::into));
    let tracked = first.checkout().and_then(tracks).unwrap_or(false);
    let hits = hits.iter().filter(|hit| !weighed || files.contains(&&hit.file)).cloned().collect();
    let subject = Subject::Files(files.iter().map(|file| caller.shown(file)).collect());
    let ticket = Ticket { subject, hits, switch: leave.switch };
    let stake = stakes.pop().flatten().filter(|_| files.len() == 1);
    ticket.ask(caller, &Collision { stake, tracked, ..ticket.collision(caller)? })?;
    Ok(true)
}

/// What the call would do to the lines of the peers in `hits`, if their lines are known.
fn weigh(
    caller: &Caller,
    check: &Check,
    intent: &Intent,
    file: &FileKey,
    hits: &[Hit],
) -> Result<Option<Stake>> {
    let hits: Vec<&Hit> = hits.iter().filter(|hit| hit.file == *file).collect();
    let ledger = &caller.guard.ledger;
    let recorded = ledger.read(|state| {
        let claim = |hit: &Hit| {
            state.entry(&hit.chat)?.claims.get(file).filter(|claim| claim.call == hit.call)
        };
        hits.iter().all(|hit| claim(hit).is_some_and(|claim| claim.whole.is_none()))
    })?;
    let Some(work) = recorded.then(|| Work::load(caller, file)).transpose()?.flatten() else {
        return Ok(None);
    };
    let theirs = work.authors(caller, |state, name| {
        hits.iter().any(|hit| hit.chat == state.heir(author::split(name).0))
    })?;
    let theirs = |name: &str| theirs.contains(name);
    let touch = &intent.targets[file];
    let proposed = match (touch, &check.input) {
        (Touch::Delete, _)
            if !intent.targets.values().any(|other| *other == Touch::MoveFrom(file.clone())) =>
        {
            Some(Vec::new())
        }
        (Touch::Append, _) => Some(work.now.clone()),
        (_, Some(input)) => edit::applied(input, &work.now),
        _ => intent.texts.get(file).map(|text| text.clone().into_bytes()),
    };
    let changes = work
        .history
        .changes(&work.head, &work.now)
        .into_iter()
        .filter(|change| change.author.as_deref().is_some_and(theirs));
    // A deletion is shown as the line that now stands in its place.
    let lines = changes
        .map(|change| change.added.start + 1..=change.added.end.max(change.added.start + 1))
        .collect();
    let loss = proposed.map(|proposed| work.history.would_lose(&work.now, &proposed, theirs));
    let (removed, both) =
        (loss.as_ref().map(|loss| loss.lines), loss.and_then(lines::Loss::restored));
    let mergeable =
        *touch == Touch::Replace && both.is_some_and(|both| crate::work::is_sound(file, &both));
    Ok(Some(Stake { lines, removed, mergeable }))
}

/// Records the answer that comes with `check`, if any. `None` means that it refuses the call.
pub(super) fn take_answer(caller: &Caller, check: &Check) -> Result<Option<Leave>> {
    let Some(answer) = &check.answer else { return Ok(Some(Leave::default())) };
    let ticket: Ticket = serde_json::from_str(&answer.ticket)?;
    let choice = Choice::read(answer.said.as_deref(), answer.error.as_deref());
    let peer = caller
        .survive(ticket.collision(caller))
        .map_or(Who::Peer(String::new()), |collision| collision.peer);
    let changed = caller.survive(changed_here(caller, &ticket, &choice)).unwrap_or_default();
    let refusal = choice.refusal(&ticket.subject, &peer, &changed);
    let outcome = if refusal.is_some() { Outcome::Declined } else { Outcome::Proceeded };
    caller.reply.borrow_mut().deny = refusal;
    let (id, about_files) = (&caller.chat.id, matches!(ticket.subject, Subject::Files(_)));
    let mut leave = Leave { switch: ticket.switch, ..Leave::default() };
    let Some(counted) = choice.counts().last() else {
        let told = caller.guard.ledger.read(|state| {
            let answers = |hit: &Hit| state.entry(id)?.answers.get(&hit.file);
            let told = |hit: &Hit| {
                answers(hit).is_some_and(|all| {
                    all.iter().any(|answer| {
                        answer.call == hit.call && answer.outcome == Outcome::Unattended
                    })
                })
            };
            about_files && ticket.hits.iter().all(told)
        })?;
        if !told {
            caller.note(ticket.collision(caller)?.unattended_note());
        }
        let hits = ticket.hits.into_iter().filter(|_| about_files);
        leave.excused = hits.map(|hit| ((hit.file, hit.call), UNATTENDED)).collect();
        return Ok(Some(leave));
    };
    caller.guard.ledger.write(|state, records| {
        records.extend(caller.enrolment(state, true));
        let counts = choice.counts().iter().filter(|_| !answer.shared);
        records.extend(counts.map(|count| Record::Count((*count).to_owned(), 1)));
        let file = ticket.hits.first().filter(|_| about_files).map(|hit| hit.file.path().display());
        let what = file.map_or("git switch".to_owned(), |file| format!("{} {file}", check.tool));
        records.push(caller.decision(&what, &format!("asked: {counted}")));
        for Hit { file, call, .. } in ticket.hits.iter().filter(|_| about_files) {
            records.push(Record::Answer(
                id.clone(),
                Answer { file: file.clone(), call: call.clone(), outcome },
            ));
        }
    })?;
    if choice == Choice::Proceed && about_files {
        leave.overwrite = ticket.hits.into_iter().map(|hit| hit.file).collect();
    }
    Ok((outcome == Outcome::Proceeded).then_some(leave))
}

/// This chat's uncommitted files in the checkout that it is told to leave.
fn changed_here(caller: &Caller, ticket: &Ticket, choice: &Choice) -> Result<Vec<String>> {
    let Some(root) =
        ticket.hits.first().filter(|_| *choice == Choice::Move).and_then(|hit| hit.file.checkout())
    else {
        return Ok(Vec::new());
    };
    let mine =
        crate::work::uncommitted(caller, &root, &root, |state, chat| caller.is_me(state, chat))?;
    Ok(mine.iter().map(|(file, _)| caller.shown(file)).collect())
}
