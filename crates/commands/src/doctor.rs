//! `doctor`: checks each thing that the guard depends on, and says how to fix what is wrong.

use decision::commands::doctor::{self, Finding, GitState, LedgerState, Started};
use guard_cmd::{Doctor, PastDecision};
use ledger::{Error, FORMAT};

use crate::context::{Context, HostFacts};
use crate::status;

pub fn examine(context: &Context) -> Doctor {
    let ledger = context.recorder.ledger();
    let now = context.recorder.now;
    let host_version = context.host.and_then(|host| host.name_and_version.as_deref());
    let mut findings = vec![
        doctor::versions(env!("CARGO_PKG_VERSION"), FORMAT, host_version),
        doctor::binary(&std::env::current_exe().unwrap_or_default(), how_started(context.host)),
        doctor::ledger(ledger.dir(), try_ledger(context)),
        doctor::git(try_git(context)),
    ];
    if context.shell.its_chat_is_unguarded {
        findings.push(doctor::hooks_do_not_run(context.shell.hooks_need_trust));
    }
    findings.extend(check_settings_and_chats(context));

    // A ledger that cannot be read has its own finding above.
    let failure = ledger.read(|state| status::last_failure(state, now)).unwrap_or_default();
    let told_by_host = context.host.and_then(|host| host.last_failure.clone());
    findings.push(doctor::last_failure(failure, told_by_host));

    let mut decisions = Vec::new();
    for remark in ledger.read(|state| state.decisions.clone()).unwrap_or_default() {
        decisions.push(PastDecision { age: now.distance(remark.at), text: remark.text });
    }
    decisions.reverse();
    Doctor { findings, decisions }
}

fn how_started(host: Option<&HostFacts>) -> Started {
    match host {
        Some(HostFacts { holds_child: true, .. }) => Started::AsChild,
        Some(HostFacts { never_holds_child: true, .. }) => Started::ForEachHook,
        Some(_) => Started::ForEachCall,
        None => Started::FromShell,
    }
}

fn try_ledger(context: &Context) -> LedgerState {
    let ledger = context.recorder.ledger();
    if context.shell.is_sandboxed && ledger.read(|_| ()).is_ok() {
        return LedgerState::ReadableInSandbox;
    }
    match ledger.probe() {
        Ok(()) => LedgerState::Writable(ledger.bytes()),
        Err(cause @ Error::Newer(_)) => LedgerState::Newer(cause.to_string()),
        Err(cause @ Error::Locked(_)) => LedgerState::Locked(cause.to_string()),
        Err(cause) => LedgerState::Unusable(cause.to_string()),
    }
}

fn try_git<'a>(context: &Context<'a>) -> GitState<'a> {
    let viewpoint = context.viewpoint;
    let version = match context.recorder.git(viewpoint.home()).version() {
        Ok(version) => version,
        Err(cause) => return GitState::Missing(cause.to_string()),
    };
    let Some(root) = viewpoint.checkout() else {
        return GitState::NoCheckout(version, viewpoint.folder().path());
    };
    // Any question will do that makes git open the repository and read its index.
    match context.recorder.git(root).tracks(&root.path().join(".gitignore")) {
        Ok(_) => GitState::Works(version, root.path()),
        Err(cause) => GitState::Fails(cause.to_string()),
    }
}

fn check_settings_and_chats(context: &Context) -> Vec<Finding> {
    match status::gather(context) {
        Ok(status) => vec![
            doctor::settings(&status.settings(), status.on, context.slash),
            doctor::open_chats(status.peers.len(), status.this_chat.is_some()),
        ],
        Err(cause) if matches!(cause.downcast_ref(), Some(Error::Settings(..))) => {
            vec![doctor::broken_settings(cause.to_string(), context.slash)]
        }
        // The ledger's own finding says what is wrong.
        Err(_) => Vec::new(),
    }
}
