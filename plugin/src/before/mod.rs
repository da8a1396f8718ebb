//! Before a call runs: gather the facts, decide, and claim.

mod claims;
mod git;
mod intent;
mod question;

use std::collections::BTreeMap;

use decision::claim::{ELSEWHERE, Excuse};
use hook_io::{Afterwards, Check};
use ledger::{Call, Touch};
use pathnorm::FileKey;

use crate::caller::Caller;
use crate::guard::Result;
use crate::{files, news};
use claims::Claiming;
use intent::Intent;

/// The call waits while its files are read, so the survey afterwards takes care of any more.
const FILES_READ: usize = 32;

/// A call that was let through, with the content that its files had.
pub struct Started {
    pub call: Call,
    pub before: Vec<(FileKey, Vec<u8>)>,
}

/// What is already settled about a call.
#[derive(Default)]
struct Leave {
    /// Peers' calls on files, which raise no question this time.
    excused: BTreeMap<(FileKey, String), Excuse>,
    /// The call may switch the branch.
    switch: bool,
    /// Files in which the person lets this call drop the peers' lines.
    overwrite: Vec<FileKey>,
}

/// `finish_work` returns when the chat's earlier calls are recorded.
pub fn check(caller: &Caller, check: &Check, finish_work: &dyn Fn()) -> Result<Option<Started>> {
    // The person's no holds whatever fails after it.
    let Some(mut leave) = question::take_answer(caller, check)? else { return Ok(None) };
    let settings =
        caller.survive(caller.guard.ledger.settings().map_err(Into::into)).unwrap_or_default();
    if !settings.on {
        return Ok(None);
    }
    caller.survive(news::tell(caller, check.agent.as_deref(), news::Occasion::Call));
    let Some(mut intent) = Intent::of(caller, check, &settings)? else {
        caller.reply.borrow_mut().more = true;
        return Ok(None);
    };
    if intent.uses_guard {
        finish_work();
    }
    let (switch, allowed) =
        match caller.survive(git::judge(caller, check, &intent, &settings, finish_work)) {
            Some(git::Verdict::Refused) => return Ok(None),
            Some(git::Verdict::Runs { switch, allowed }) => (switch, allowed),
            None => (None, false),
        };
    if let Some(switch) = switch.filter(|_| !leave.switch) {
        return question::ask_about_switch(caller, switch).map(|()| None);
    }
    // An allowed command must go on to use up its leave.
    if intent.targets.is_empty() && intent.scopes.is_empty() && !allowed {
        return Ok(None);
    }
    for (file, touch) in &mut intent.targets {
        if leave.overwrite.contains(file) && matches!(touch, Touch::Replace | Touch::Name) {
            *touch = Touch::Change;
        }
    }
    loop {
        let hits =
            match claims::check_and_claim(caller, check, &intent, &settings, &leave, allowed)? {
                Claiming::Claimed { call, contested } => {
                    return Ok(Some(start(caller, call, &contested)));
                }
                Claiming::Collides(hits) => hits,
            };
        if check.path.is_some() && check.input.is_none() {
            caller.reply.borrow_mut().more = true;
            return Ok(None);
        }
        if question::ask_about_files(caller, check, &intent, &hits, &settings, &leave)? {
            return Ok(None);
        }
        leave.excused.extend(hits.into_iter().map(|hit| ((hit.file, hit.call), ELSEWHERE)));
    }
}

/// `contested` are the call's files in which a peer or a running subagent has worked.
fn start(caller: &Caller, call: Call, contested: &[FileKey]) -> Started {
    caller.reply.borrow_mut().done =
        Some(if contested.is_empty() { Afterwards::Send } else { Afterwards::Await });
    let others =
        call.targets.iter().map(|target| &target.file).filter(|file| !contested.contains(file));
    let files = contested.iter().chain(others.take(FILES_READ));
    Started {
        before: files
            .filter_map(|file| Some((file.clone(), files::read(file.path(), lines::MAX_BYTES)?)))
            .collect(),
        call,
    }
}
