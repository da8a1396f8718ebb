//! The checks behind `doctor`.

use decision::text::{ago, count};
use guard_cmd::{Doctor, Finding};
use hook_io::Host;
use ledger::{Error, FORMAT, MINUTE};

use crate::caller::Caller;

/// After this long, a failure no longer counts as a fault.
const FAULT_FOR: u64 = 10 * MINUTE;

pub fn examine(caller: &Caller, host: Option<&Host>) -> Doctor {
    let mut findings = Vec::new();
    let mut find = |topic, state: String, fix: Option<&str>| {
        findings.push(Finding { topic, state, fix: fix.map(str::to_owned) })
    };
    let (ledger, slash) = (&caller.guard.ledger, caller.slash());

    let claude = host
        .and_then(|host| host.version.as_ref())
        .map(|version| format!(", Claude Code {version}"));
    find(
        "Versions",
        format!(
            "Collision Guard {}, ledger format {FORMAT}{}",
            env!("CARGO_PKG_VERSION"),
            claude.unwrap_or_default()
        ),
        None,
    );
    let way = match host {
        Some(Host { held: true, .. }) => "held as a child of this chat",
        Some(_) => "started for each call, which is slower; Claude Code 2.1.337 and later hold it",
        None => "run from a shell; /guard doctor shows how a chat reaches it",
    };
    find(
        "Binary",
        format!("{}, {way}", std::env::current_exe().unwrap_or_default().display()),
        None,
    );

    match ledger.probe() {
        Ok(()) => find(
            "Ledger",
            format!("{}, writable, {} KiB", ledger.dir().display(), ledger.bytes().div_ceil(1024)),
            None,
        ),
        Err(cause) => {
            let fix = match cause {
                Error::Newer(_) => {
                    "Update the plugin and restart the chat. To stay on this version, delete the newer folder."
                }
                Error::Locked(_) => {
                    "Resume or end the chat that is stopped (`fg`, or close its terminal)."
                }
                _ => {
                    "Free disk space, or make the folder yours and writable, or point COLLISION_GUARD_DIR at one that is. A sandboxed shell may only read it, and that is enough."
                }
            };
            find("Ledger", cause.to_string(), Some(fix));
        }
    }

    let (cwd, root) = caller.place();
    match (caller.git(&caller.guard.home).version(), root) {
        (Err(cause), _) => find(
            "Git",
            cause.to_string(),
            Some("Install git, and put it on the PATH that Claude Code starts with."),
        ),
        (Ok(version), None) => find(
            "Git",
            format!(
                "{version}; {} is in no checkout, so only claims are kept here",
                cwd.path().display()
            ),
            None,
        ),
        (Ok(version), Some(root)) => match caller.git(root).tracks(&root.path().join(".gitignore"))
        {
            Ok(_) => find("Git", format!("{version}, in {}", root.path().display()), None),
            Err(cause) => find(
                "Git",
                cause.to_string(),
                Some("Run `git status` here, and follow what it says."),
            ),
        },
    }

    if let Ok(status) = crate::status::gather(caller, None).inspect_err(|cause| {
        if matches!(cause.downcast_ref(), Some(Error::Settings(..))) {
            find("Settings", cause.to_string(), Some(&format!("Set them again with /{slash}.")));
        }
    }) {
        find(
            "Settings",
            status.settings().replace('\n', " "),
            (!status.on).then(|| format!("Type /{slash} on in a chat.")).as_deref(),
        );
        let peers = count(
            status.peers.len(),
            if status.this_chat.is_some() { "other chat" } else { "chat" },
        );
        find(
            "Open chats",
            format!(
                "{peers} with claims; a chat shows up once it has changed a file with the plugin loaded"
            ),
            None,
        );
    }

    let (recorded, decisions) =
        ledger.read(|state| (state.failure.clone(), state.decisions.clone())).unwrap_or_default();
    let age = |at: u64| caller.now.abs_diff(at);
    match (recorded, host.and_then(|host| host.failure.clone())) {
        (Some(failure), _) if age(failure.at) < FAULT_FOR => {
            find(
                "Last failure",
                format!("{} ({})", failure.text, ago(age(failure.at))),
                Some("Remove that cause. The guard tries again at each call."),
            );
        }
        (_, Some(told)) => find("Last failure", told, None),
        (Some(failure), None) => {
            find("Last failure", format!("{} ({})", failure.text, ago(age(failure.at))), None)
        }
        (None, None) => find("Last failure", "none".to_owned(), None),
    }
    Doctor {
        findings,
        decisions: decisions
            .into_iter()
            .rev()
            .map(|remark| (age(remark.at), remark.text))
            .collect(),
    }
}
