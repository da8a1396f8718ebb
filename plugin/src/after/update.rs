//! One file's new content: whose lines it adds, whose it takes away, and merging those back.

use std::collections::{BTreeMap, BTreeSet};

use ledger::{Call, Event, Folder, Notice, Record, Seen, State};
use lines::History;

use super::track::Change;
use crate::caller::Caller;
use crate::files::{self, ABSENT};
use crate::guard::Result;
use crate::work::{self, Committed, HISTORY};
use crate::{author, clock};

/// A chat, or one running subagent of the calling chat, with its names in a file's history.
type Owners = BTreeMap<(String, Option<String>), BTreeSet<String>>;

/// How much of a call's work in a file is known line by line.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Nothing,
    ThisCall,
    /// The file was as committed before the call, so no earlier work is left in it.
    Everything,
}

/// The work on one file.
pub struct Update<'a> {
    caller: &'a Caller<'a>,
    change: &'a Change,
    folder: Folder<'a>,
    records: Vec<Record>,
    /// The history knows what is committed, so a loss can be told from a commit.
    settled: bool,
}

impl<'a> Update<'a> {
    pub fn new(caller: &'a Caller, change: &'a Change, settled: bool) -> Update<'a> {
        Update {
            caller,
            change,
            folder: caller.guard.ledger.copies_of(&change.file),
            records: Vec::new(),
            settled,
        }
    }

    pub fn run(
        &mut self,
        call: Option<&Call>,
        committed: Option<&Committed>,
        reflog: u64,
    ) -> Result<Known> {
        let (caller, Change { file, before, existed, .. }) = (self.caller, self.change);
        let _lock = self.folder.lock()?;
        let (mut stamp, text, history) =
            (files::stamp(file.path()), files::text(file), work::history(caller, file)?);
        let (is_new, is_text) = (history.is_none(), text.is_some());
        if is_new && !is_text {
            return Ok(Known::Nothing);
        }
        let mut history = history.unwrap_or_default();
        // Binary content holds nobody's lines. Text that grew past the limit may hold them all.
        let mut after = text.unwrap_or_else(|| {
            if files::has_no_lines(file.path()) { Vec::new() } else { history.content() }
        });
        let head = committed.map(|committed| committed.settle(&mut history));
        let (writer, call) = (call.filter(|_| is_text), call.filter(|_| before.is_some()));
        let start = before.as_ref().filter(|_| call.is_some()).unwrap_or(&after);
        if is_new || history.content() != *start {
            self.step(&mut history, start, None)?;
        }
        if let Some(call) = call {
            if let Some(both) = self
                .merged(&history, &after, call)
                .transpose()
                .and_then(|both| caller.survive(both))
            {
                (after, stamp) = (both, files::stamp(file.path()));
            }
            self.step(&mut history, &after, Some(call))?;
        }
        // The chat's latest version is saved even where its lines are not known.
        if let Some(call) = writer {
            self.folder.save(&call.chat, &after, caller.now)?;
        }
        self.folder.save(HISTORY, &history.to_bytes(), caller.now)?;
        let seen = Seen { stamp, digest: ledger::digest(&after), wall: clock::wall(), reflog };
        caller
            .guard
            .ledger
            .append(self.records.drain(..).chain([Record::Seen(file.clone(), seen)]))?;
        // An empty file that comes or goes has no line to show for it.
        let only_existence = after.is_empty()
            && before.as_ref().is_some_and(Vec::is_empty)
            && *existed != (stamp != ABSENT);
        Ok(match head {
            _ if call.is_none() || !is_text || only_existence => Known::Nothing,
            Some(head) if Some(head) == before.as_deref() => Known::Everything,
            _ => Known::ThisCall,
        })
    }

    /// Those whose lines `call` could take away.
    fn owners(&self, history: &History, call: Option<&Call>, state: &State) -> Owners {
        let mut owners = Owners::new();
        for name in history.authors().filter(|_| self.settled) {
            let (chat, agent) = author::split(name);
            let agent = match call.filter(|_| self.caller.is_me(state, chat)) {
                Some(call) if self.caller.minds(state, name, call.agent.as_deref()) => agent,
                Some(_) => continue,
                None => None,
            };
            owners
                .entry((state.heir(chat).to_owned(), agent.map(str::to_owned)))
                .or_default()
                .insert(name.to_owned());
        }
        owners
    }

    /// Records one version, and tells those who lose lines by it.
    fn step(&mut self, history: &mut History, content: &[u8], call: Option<&Call>) -> Result<()> {
        let owners = self.caller.guard.ledger.read(|state| self.owners(history, call, state))?;

        history.record(
            content,
            call.map(|call| author::of(&call.chat, call.agent.as_deref())).as_deref(),
        );
        for (owner, names) in owners {
            let lines = history.just_lost(|name| names.contains(name)).lines;
            if lines > 0 {
                self.tell(owner, call, Event::Lost(lines))?;
            }
        }
        Ok(())
    }

    /// Puts the lines back that `written` dropped, if nobody approved of that and the merge is clean.
    fn merged(
        &mut self,
        history: &History,
        written: &[u8],
        call: &Call,
    ) -> Result<Option<Vec<u8>>> {
        let (caller, file) = (self.caller, &self.change.file);
        if !self.change.merge_back || !file.path().exists() {
            return Ok(None);
        }
        let owners = caller.guard.ledger.read(|state| {
            let mut owners = self.owners(history, Some(call), state);
            owners.retain(|(chat, agent), _| agent.is_some() || caller.is_peer(state, chat));
            owners
        })?;
        if owners.is_empty() {
            return Ok(None);
        }
        let mut trial = history.clone();
        trial.record(written, Some(&author::of(&call.chat, call.agent.as_deref())));
        let both =
            trial.just_lost(|name| owners.values().any(|names| names.contains(name))).restored();
        let Some(both) = both.filter(|both| work::is_sound(file, both)) else { return Ok(None) };
        files::replace(caller.guard, file, written, Some(&both))?;
        for (owner, _) in owners
            .into_iter()
            .filter(|(_, names)| trial.just_lost(|name| names.contains(name)).lines > 0)
        {
            self.tell(owner, Some(call), Event::Merged)?;
        }
        Ok(Some(both))
    }

    fn tell(
        &mut self,
        (chat, agent): (String, Option<String>),
        call: Option<&Call>,
        event: Event,
    ) -> Result<()> {
        let (known, open) = self.caller.guard.ledger.read(|state| {
            state
                .entry(&chat)
                .map_or((false, false), |entry| (true, entry.chat.is_open(self.caller.now)))
        })?;
        let notice = Notice {
            agent,
            other: call.map(|call| call.chat.clone()),
            doer: false,
            file: self.change.file.clone(),
            event,
        };
        if let Some(call) = call.filter(|_| open) {
            let echo = Notice {
                agent: call.agent.clone(),
                other: Some(chat.clone()),
                doer: true,
                ..notice.clone()
            };
            self.records.push(Record::Notice(call.chat.clone(), echo));
        }
        self.records.extend(known.then_some(Record::Notice(chat, notice)));
        Ok(())
    }
}
