//! Recording a file's new content: whose lines it adds, and whose it takes away.

use std::collections::{BTreeMap, BTreeSet};

use checkout::{Checkout, Layer};
use ledger::{Call, Claim, Event, Folder, Notice, Record, Seen, State};
use lines::History;
use pathnorm::FileKey;

use crate::caller::Caller;
use crate::files::{self, ABSENT};
use crate::guard::{Result, paths};
use crate::work::{self, BATCH, Committed, HISTORY, Work};
use crate::{author, clock};

/// A file that has changed.
pub struct Change {
    pub file: FileKey,
    /// Its content before the call. Without it, the changed lines are nobody's.
    pub before: Option<Vec<u8>>,
    pub existed: bool,
    /// The call gets a claim on it.
    pub claim: bool,
    /// Nobody approved of the call's dropping others' lines.
    pub merge_back: bool,
}

/// A chat, or one running subagent of the calling chat, with its names in a file's history.
type Owners = BTreeMap<(String, Option<String>), BTreeSet<String>>;

/// The content that `file` had when it was last recorded.
pub fn last_seen(caller: &Caller, file: &FileKey) -> Result<Option<Vec<u8>>> {
    Ok(work::history(caller, file)?.map(|history| history.content()))
}

/// Records `changes` as made by `call`, or else by nobody.
pub fn record(caller: &Caller, call: Option<&Call>, changes: Vec<Change>) -> Result<()> {
    let mut by_root: BTreeMap<Option<FileKey>, Vec<Change>> = BTreeMap::new();
    changes
        .into_iter()
        .for_each(|change| by_root.entry(change.file.checkout()).or_default().push(change));
    for (root, changes) in &by_root {
        for batch in changes.chunks(BATCH) {
            let tracked = root
                .as_ref()
                .and_then(|root| caller.survive(track(caller, call, root, batch)))
                .unwrap_or_default();
            if let Some(call) = call {
                claim(caller, call, root.as_ref(), batch, &tracked)?;
            }
        }
    }
    Ok(())
}

/// How much of a call's work in a file is known line by line.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    ThisCall,
    /// The file was as committed before the call, so no earlier work is left in it.
    Everything,
}

fn track(
    caller: &Caller,
    call: Option<&Call>,
    root: &FileKey,
    batch: &[Change],
) -> Result<BTreeMap<FileKey, Known>> {
    let (ledger, reflog) = (&caller.guard.ledger, Checkout::at(root.path()).reflog_size());
    let unsure =
        batch.iter().filter(|change| change.before.is_none()).map(|change| change.file.clone());
    let copyable = caller.guard.copyable(unsure.collect(), |root| caller.git(root))?;
    let batch: Vec<&Change> = batch
        .iter()
        .filter(|change| change.before.is_some() || copyable.contains(&change.file))
        .collect();

    // Git is asked only where lines may be lost or were committed, and before any lock is taken.
    let mut in_doubt = Vec::new();
    for Change { file, before, .. } in &batch {
        let has_company = ledger.read(|state| {
            let seen = state.seen.get(file)?;
            let shares = |entry: &ledger::Entry| {
                entry.claims.get(file).is_some_and(|claim| {
                    !claim.agents.is_empty()
                        || claim.whole.is_some()
                        || !caller.is_me(state, &entry.chat.id)
                })
            };
            Some(
                call.is_none()
                    || seen.reflog != reflog
                    || state.unended().any(shares)
                    || before.as_deref().map(ledger::digest).as_ref() != Some(&seen.digest),
            )
        })?;
        in_doubt.extend((has_company == Some(true)).then(|| file.clone()));
    }
    let committed =
        if in_doubt.is_empty() { Vec::new() } else { work::committed(caller, root, &in_doubt)? };
    let committed: BTreeMap<_, _> = in_doubt.iter().zip(committed).collect();

    let mut tracked = BTreeMap::new();
    for change in batch {
        let committed = committed.get(&change.file).and_then(Option::as_ref);
        let mut update = Update {
            caller,
            change,
            folder: ledger.copies_of(&change.file),
            records: Vec::new(),
            settled: committed.is_some(),
        };
        tracked.insert(change.file.clone(), update.run(call, committed, reflog)?);
    }
    Ok(tracked)
}

/// The work on one file.
struct Update<'a> {
    caller: &'a Caller<'a>,
    change: &'a Change,
    folder: Folder<'a>,
    records: Vec<Record>,
    /// The history knows what is committed, so a loss can be told from a commit.
    settled: bool,
}

impl Update<'_> {
    fn run(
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
        let call = call.filter(|_| before.is_some());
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
            // The saved copy of the chat's latest version.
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

fn claim(
    caller: &Caller,
    call: &Call,
    root: Option<&FileKey>,
    batch: &[Change],
    tracked: &BTreeMap<FileKey, Known>,
) -> Result<()> {
    let files = || batch.iter().filter(|change| change.claim).map(|change| &change.file);
    let known = |file: &FileKey| tracked.get(file).copied().unwrap_or(Known::Nothing);
    let whole: Vec<&FileKey> = files().filter(|file| known(file) == Known::Nothing).collect();
    let blobs = root.and_then(|root| {
        caller.survive(
            caller
                .git(root)
                .blob_ids(Layer::Head, &paths(whole.iter().copied()))
                .map_err(Into::into),
        )
    });
    let blobs =
        blobs.into_iter().flatten().chain(std::iter::repeat(None)).map(Option::unwrap_or_default);
    let mut whole: BTreeMap<&FileKey, String> = whole.into_iter().zip(blobs).collect();
    Ok(caller.guard.ledger.write(|state, records| {
        for file in files() {
            let earlier = state
                .entry(&call.chat)
                .and_then(|me| me.claims.get(file))
                .cloned()
                .unwrap_or_default();
            // Only running subagents matter, so the list stays short.
            let others = earlier
                .agents
                .into_iter()
                .filter(|agent| caller.is_sibling(agent, call.agent.as_deref()));
            let (agents, whole) = (
                others.chain(call.agent.clone()).collect(),
                whole.remove(file).or(earlier.whole.filter(|_| known(file) != Known::Everything)),
            );
            let claim = Claim {
                call: call.id.clone(),
                at: caller.now,
                stamp: files::stamp(file.path()),
                agents,
                whole,
            };
            records.push(Record::Claim(call.chat.clone(), file.clone(), claim));
        }
    })?)
}

/// Carries the lines of `source`, and their authors' claims, over to `file`, where `call` moved it.
/// `before` is what it held. Returns false if it has no history to carry.
pub fn rename(
    caller: &Caller,
    call: &Call,
    source: &FileKey,
    file: &FileKey,
    before: Option<Vec<u8>>,
) -> Result<bool> {
    let (Some(Work { mut history, head, .. }), Some(before)) =
        (Work::load(caller, source)?, before)
    else {
        return Ok(false);
    };
    let (ledger, mover) = (&caller.guard.ledger, author::of(&call.chat, call.agent.as_deref()));
    history.record(&before, None);
    history.carry_over(&mover);
    let mut left = History::default();
    left.record(&head, None);
    for (file, history) in [(file, history), (source, left)] {
        let folder = ledger.copies_of(file);
        let _lock = folder.lock()?;
        folder.save(HISTORY, &history.to_bytes(), caller.now)?;
    }
    ledger.write(|state, records| {
        for (entry, claim) in
            state.entries().filter_map(|entry| Some((entry, entry.claims.get(source)?)))
        {
            records.push(Record::Claim(entry.chat.id.clone(), file.clone(), claim.clone()));
            records.push(Record::Release(entry.chat.id.clone(), source.clone()));
        }
    })?;
    let claim = !head.is_empty();
    let gone = Change {
        file: source.clone(),
        before: Some(head),
        existed: claim,
        claim,
        merge_back: false,
    };
    let moved = Change {
        file: file.clone(),
        before: Some(before),
        existed: true,
        claim: true,
        merge_back: false,
    };
    record(caller, Some(call), vec![gone, moved]).map(|()| true)
}
