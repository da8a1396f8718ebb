//! Check and claim, as one step under the ledger's lock.

use std::collections::BTreeMap;

use decision::claim::{ALLOWED, Rival, UNATTENDED, UNCLAIMED, UNREACHED};
use hook_io::Check;
use ledger::{Call, MINUTE, Outcome, Record, Settings, State, Target, Touch};
use pathnorm::FileKey;

use super::{Intent, Leave};
use crate::caller::Caller;
use crate::guard::Result;
use crate::{clock, files};

/// Another chat's latest change to a file.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Hit {
    pub file: FileKey,
    pub chat: String,
    pub call: String,
    pub at: u64,
}

pub enum Claiming {
    /// `contested` are the files in which a peer or a running subagent has worked.
    Claimed { call: Call, contested: Vec<FileKey> },
    /// Nothing was claimed. The latest change comes first.
    Collides(Vec<Hit>),
}

/// `allowed` uses up the person's `/guard allow`.
pub(super) fn check_and_claim(
    caller: &Caller,
    check: &Check,
    intent: &Intent,
    settings: &Settings,
    leave: &Leave,
    allowed: bool,
) -> Result<Claiming> {
    let stamped = |(file, touch): (&FileKey, &Touch)| Target {
        stamp: files::stamp(file.path()),
        file: file.clone(),
        touch: touch.clone(),
        unasked: Vec::new(),
    };
    let mut call = Call {
        id: format!("{}:{}", caller.chat.id, check.call),
        chat: caller.chat.id.clone(),
        agent: check.agent.clone(),
        at: caller.now,
        wall: clock::wall(),
        background: check.background,
        targets: intent.targets.iter().map(stamped).collect(),
        scopes: intent.scopes.clone(),
    };
    Ok(caller.guard.ledger.write(|state, records| {
        let me = state.entry(&caller.chat.id);
        let (mut hits, mut contested, mut why) = (Vec::new(), Vec::new(), None);
        for hit in latest_changes(caller, state, &intent.targets) {
            let answers =
                me.and_then(|me| me.answers.get(&hit.file)).map_or(&[][..], Vec::as_slice);
            let rival = Rival {
                open: caller.is_peer(state, &hit.chat),
                age: caller.now.abs_diff(hit.at),
                proceeded: answers
                    .iter()
                    .any(|answer| answer.call == hit.call && answer.outcome == Outcome::Proceeded),
                declined: answers.last().is_some_and(|answer| answer.outcome == Outcome::Declined),
                only_named: intent.targets[&hit.file] == Touch::Name,
            };
            contested.extend(rival.open.then(|| hit.file.clone()));
            let excused = || leave.excused.get(&(hit.file.clone(), hit.call.clone())).copied();
            match rival.excuse(u64::from(settings.window_minutes) * MINUTE).or_else(excused) {
                Some(excuse) => {
                    let told = answers.iter().any(|answer| {
                        answer.call == hit.call && answer.outcome == Outcome::Unattended
                    });
                    if let Ok(at) =
                        call.targets.binary_search_by(|target| target.file.cmp(&hit.file))
                        && excuse == UNATTENDED
                        && !told
                    {
                        call.targets[at].unasked.push((hit.chat, hit.call));
                    }
                    why = Some((hit.file, excuse));
                }
                None => hits.push(hit),
            }
        }
        if !hits.is_empty() {
            hits.sort_by_key(|hit| std::cmp::Reverse(hit.at));
            return Claiming::Collides(hits);
        }
        let by_sibling = |file: &&FileKey| {
            let agents =
                me.and_then(|me| me.claims.get(file)).map_or(&[][..], |claim| &claim.agents);
            agents.iter().any(|agent| caller.is_sibling(agent, check.agent.as_deref()))
        };
        contested.extend(intent.targets.keys().filter(by_sibling).cloned());
        contested.sort();
        contested.dedup();

        records.extend(caller.enrolment(state, true));
        records.extend(allowed.then(|| Record::Refusal(caller.chat.id.clone(), None)));
        let written = call.targets.iter().find(|target| target.touch != Touch::Name);
        let why = why.or_else(|| Some((written?.file.clone(), UNCLAIMED)));
        let why =
            why.map(|(file, excuse)| (format!("{} {}", check.tool, file.path().display()), excuse));
        let git = (!intent.git_steps.is_empty())
            .then(|| ("git".to_owned(), if allowed { ALLOWED } else { UNREACHED }));
        records.extend(
            git.or(why).map(|(what, excuse)| caller.decision(&what, &format!("ran: {}", excuse.0))),
        );
        records.push(Record::Call(call.clone()));
        Claiming::Claimed { call, contested }
    })?)
}

/// For each other chat and each of `targets`, its call under way or else its claim.
fn latest_changes(caller: &Caller, state: &State, targets: &BTreeMap<FileKey, Touch>) -> Vec<Hit> {
    let mut latest = BTreeMap::new();
    for entry in caller.others(state) {
        for (file, claim) in targets.keys().filter_map(|file| entry.claims.get_key_value(file)) {
            latest.insert((file, entry.chat.id.as_str()), (&claim.call, claim.at));
        }
    }
    for call in state.calls.values().filter(|call| !caller.is_me(state, &call.chat)) {
        for target in call
            .targets
            .iter()
            .filter(|target| target.touch != Touch::Name && targets.contains_key(&target.file))
        {
            let known =
                latest.entry((&target.file, state.heir(&call.chat))).or_insert((&call.id, call.at));
            // A call whose end was never reported must not hide a later claim.
            if call.at >= known.1 {
                *known = (&call.id, call.at);
            }
        }
    }
    latest
        .into_iter()
        .map(|((file, chat), (call, at))| Hit {
            file: file.clone(),
            chat: chat.to_owned(),
            call: call.clone(),
            at,
        })
        .collect()
}
