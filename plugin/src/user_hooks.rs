//! Watches the hooks that the user has the host run at the end of a turn.
//!
//! Such a hook often runs `git add -A && git commit`, which takes peers' lines too. The guard is not
//! shown its command. So it enters a call that stands for the hooks, and that covers only git's
//! history. At the end of that call, a new commit is examined as a script's is. Files are not
//! compared, so the end of a turn never waits for `git status`.

use anyhow::Result;
use hook_io::Directive;
use ledger::{Call, Record, Scope, State};
use pathnorm::FileKey;
use recorder::clock;
use terms::{Actor, CallId};

use crate::request::Request;

/// Enters the call `id` in the ledger, if a commit could take somebody else's work.
pub fn watch(request: &Request, id: CallId, actor: Actor) -> Result<Directive> {
    let ledger = request.ledger();
    let Some(root) = request.viewpoint.checkout() else { return Ok(Directive::GoOn) };
    if !ledger.settings()?.on || !ledger.read(|state| others_work_in(state, request, root))? {
        return Ok(Directive::GoOn);
    }
    let history = Scope {
        root: root.clone(),
        changes: None,
        moves_refs: false,
        brings_lines: false,
        runs_script: true,
        folders: Vec::new(),
        mark: serde_json::to_value(request.recorder().git(root).mark()?)?,
    };
    let call = Call {
        id,
        actor,
        at: clock::now(),
        started: clock::disk_now(),
        running_agents: request.chat.running_agents.clone(),
        scopes: vec![history],
        ..Call::default()
    };
    ledger.write(|state, records| {
        records.extend(request.enrolment().record(state));
        records.push(Record::Call(call));
    })?;
    Ok(Directive::RunAndReport { wait_for_reply: true, was_allowed: false })
}

/// Whether a peer or a running subagent may have work in the checkout at `root`.
fn others_work_in(state: &State, request: &Request, root: &FileKey) -> bool {
    let mut peers = state.others_not_ended(&request.chat.id);
    !request.chat.running_agents.is_empty()
        || peers.any(|peer| peer.claims_in(root).next().is_some())
}
