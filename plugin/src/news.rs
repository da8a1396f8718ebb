//! What happened to a chat's work since its last call.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use decision::author::LONGEST_COMMAND;
use decision::news::{self, News};
use decision::text::Who;
use ledger::{Call, Event, Notice, Record, State};
use pathnorm::FileKey;

use crate::after::track::{self, Change};
use crate::caller::Caller;
use crate::guard::Result;
use crate::{author, files, work};

/// How many of its files a chat looks at before a call.
const RECENT_FILES: usize = 32;

/// When a chat looks for changes that nobody recorded.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// The call waits, so only the latest files are looked at.
    Call,
    Idle,
    /// The person may have rewound or edited, so no command in the background is given the credit.
    Person,
}

/// Looks for changes that nobody recorded, and passes on what the chat has yet to hear.
pub fn tell(caller: &Caller, agent: Option<&str>, occasion: Occasion) -> Result<()> {
    // As a rule there is nothing to do, and one look at the ledger says so.
    let is_quiet = caller.guard.ledger.read(|state| {
        let no_notice = state.entry(&caller.chat.id).is_none_or(|me| me.notices.is_empty());
        no_notice
            && caller.enrolment(state, false).is_none()
            && unrecorded(caller, state, occasion).is_empty()
    })?;
    if is_quiet {
        return Ok(());
    }
    caller.enrol()?;
    caller.survive(sweep(caller, occasion));
    hear(caller, agent, |_| true)
}

/// Records what an editor, `/rewind` or the person's own git did to the chat's files.
pub fn sweep(caller: &Caller, occasion: Occasion) -> Result<()> {
    let changed = caller.guard.ledger.read(|state| unrecorded(caller, state, occasion))?;
    if changed.is_empty() {
        return Ok(());
    }
    caller.slow();

    track::record(caller, None, changed.into_iter().map(Change::unknown).collect())
}

fn unrecorded(caller: &Caller, state: &State, occasion: Occasion) -> Vec<FileKey> {
    let most_files = if occasion == Occasion::Call { RECENT_FILES } else { usize::MAX };
    let mut claims: Vec<_> =
        state.entry(&caller.chat.id).into_iter().flat_map(|me| &me.claims).collect();
    if claims.len() > most_files {
        claims.select_nth_unstable_by_key(most_files, |(_, claim)| Reverse(claim.at));
    }
    // A call under way will say who did it.
    let expected = |file: &FileKey| {
        let reaches = |call: &&Call| {
            call.targets.iter().any(|target| target.file == *file)
                || (!(call.background && occasion == Occasion::Person)
                    && call.scopes.iter().any(|scope| scope.files && scope.root.holds(file)))
        };
        let live = |call: &Call| {
            caller.now.abs_diff(call.at) <= LONGEST_COMMAND
                && (caller.is_me(state, &call.chat) || caller.is_peer(state, &call.chat))
        };
        state.calls.values().filter(reaches).any(live)
    };
    let differs = |file: &FileKey| {
        state.seen.get(file).is_some_and(|seen| seen.stamp != files::stamp(file.path()))
    };
    claims
        .into_iter()
        .take(most_files)
        .map(|(file, _)| file)
        .filter(|file| differs(file) && !expected(file))
        .cloned()
        .collect()
}

/// Hands the `wanted` notices to the model and the person, once. A subagent hears only its own.
pub fn hear(caller: &Caller, agent: Option<&str>, wanted: impl Fn(&Notice) -> bool) -> Result<()> {
    let (ledger, id) = (&caller.guard.ledger, &caller.chat.id);
    let due = |notice: &&Notice| {
        wanted(notice)
            && (agent.is_none()
                || notice.agent.as_deref() == agent
                || matches!(notice.event, Event::Switched(..)))
    };
    let waiting: Vec<Notice> = ledger.read(|state| {
        state.entry(id).into_iter().flat_map(|me| &me.notices).filter(due).cloned().collect()
    })?;
    if waiting.is_empty() {
        return Ok(());
    }
    let current: Vec<&Notice> = waiting
        .iter()
        .filter(|notice| caller.survive(still_holds(caller, notice)) != Some(false))
        .collect();
    let mut grouped = BTreeMap::new();
    ledger.write(|state, records| {
        // A parallel call may have heard some meanwhile.
        let unheard =
            |notice: &&Notice| state.entry(id).is_some_and(|me| me.notices.contains(notice));
        for Notice { other, doer, file, event, .. } in current.into_iter().filter(unheard) {
            let other = other.as_ref().map(|other| match caller.who(state, other) {
                Who::Me => Who::Subagent,
                other => other,
            });
            let (event, lost) = match event {
                Event::Edited => (news::Event::Edited, 0),
                Event::Merged => (news::Event::Merged, 0),
                Event::Lost(lines) => (news::Event::Lost, *lines),
                Event::Switched(from, to) => (news::Event::Switched(from.clone(), to.clone()), 0),
            };
            let files: &mut BTreeMap<FileKey, usize> =
                grouped.entry((*doer, event, other)).or_default();
            *files.entry(file.clone()).or_default() += lost;
        }
        records.push(Record::Heard(id.clone(), waiting.clone()));
    })?;
    for ((doer, event, other), files) in grouped {
        let argument =
            files.keys().next().filter(|_| files.len() == 1).map(|file| caller.argument(file));
        let news = News {
            event,
            other,
            argument,
            lines: files.values().sum(),
            files: files.keys().map(|file| caller.shown(file)).collect(),
        };
        if doer {
            caller.note(news.for_doer());
        } else {
            caller.note(news.for_model());
            caller.reply.borrow_mut().logs.push(news.for_person(caller.slash()));
        }
    }
    Ok(())
}

/// Lines that have come back since, by a restore, an undo or a popped stash, are no news.
fn still_holds(caller: &Caller, notice: &Notice) -> Result<bool> {
    let is_loss = matches!(notice.event, Event::Lost(_)) && !notice.doer;
    let history = is_loss.then(|| work::history(caller, &notice.file)).transpose()?.flatten();
    let Some((history, now)) = history.zip(files::text(&notice.file)) else { return Ok(true) };
    let names: Vec<&str> = caller.guard.ledger.read(|state| {
        let is_loser = |(chat, agent): (&str, Option<&str>)| {
            caller.is_me(state, chat)
                && (notice.agent.is_none() || notice.agent.as_deref() == agent)
        };
        history.authors().filter(|name| is_loser(author::split(name))).collect()
    })?;
    Ok(history.lost(&now, |name| names.contains(&name)).lines > 0)
}
