//! What happened to a chat's work since its last call.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use decision::author::LONGEST_COMMAND;
use decision::news::{self, News};
use decision::text::Who;
use ledger::{Call, Event, Notice, Record};
use pathnorm::FileKey;

use crate::after::track::{self, Change};
use crate::caller::Caller;
use crate::files;
use crate::guard::Result;

/// How many of its files a chat looks at before a call. A prompt and a heartbeat look at all.
pub const RECENT_FILES: usize = 32;

/// Looks for changes that nobody recorded, and passes on what the chat has yet to hear.
pub fn tell(caller: &Caller, agent: Option<&str>, most_files: usize) -> Result<()> {
    caller.enrol()?;
    caller.survive(sweep(caller, most_files));
    hear(caller, agent, |_| true)
}

/// Records what an editor, `/rewind` or the person's own git did to the chat's latest files.
pub fn sweep(caller: &Caller, most_files: usize) -> Result<()> {
    let changed: Vec<FileKey> = caller.guard.ledger.read(|state| {
        let mut claims: Vec<_> =
            state.entry(&caller.chat.id).into_iter().flat_map(|me| &me.claims).collect();
        if claims.len() > most_files {
            claims.select_nth_unstable_by_key(most_files, |(_, claim)| Reverse(claim.at));
        }
        // A call under way will say who did it.
        let expected = |file: &FileKey| {
            let reaches = |call: &&Call| {
                call.targets.iter().any(|target| target.file == *file)
                    || (!call.background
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
    })?;
    if changed.is_empty() {
        return Ok(());
    }
    caller.slow();
    let change =
        |file| Change { file, before: None, existed: true, claim: false, merge_back: false };
    track::record(caller, None, changed.into_iter().map(change).collect())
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
    if !ledger.read(|state| {
        state.entry(id).is_some_and(|me| me.notices.iter().any(|notice| due(&notice)))
    })? {
        return Ok(());
    }
    let mut grouped = BTreeMap::new();
    ledger.write(|state, records| {
        let notices: Vec<Notice> =
            state.entry(id).into_iter().flat_map(|me| &me.notices).filter(due).cloned().collect();
        for Notice { other, doer, file, event, .. } in &notices {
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
        records.push(Record::Heard(id.clone(), notices));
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
