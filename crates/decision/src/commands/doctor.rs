//! What `doctor` makes of each thing that it has looked at: whether it is a fault, and the fix.

use std::path::Path;
use std::time::Duration;

use terms::HOUR;

use crate::spelling::{PROGRAM, by_host, slash_command};
use crate::text::{ago, count};

/// After this long, a failure no longer counts as a fault.
const FAULT_FOR: Duration = Duration::from_secs(10 * 60);

/// After this long, the status leaves a failure to `doctor`.
const IN_STATUS_FOR: Duration = HOUR;

/// The result of one health check.
#[derive(Debug)]
pub struct Finding {
    /// What was checked.
    pub topic: &'static str,
    /// What the check found.
    pub state: String,
    /// What the person should do. `None` if the check passed.
    pub fix: Option<String>,
}

fn healthy(topic: &'static str, state: String) -> Finding {
    Finding { topic, state, fix: None }
}

fn fault(topic: &'static str, state: String, fix: &str) -> Finding {
    Finding { topic, state, fix: Some(fix.to_owned()) }
}

/// The versions of the guard, of the ledger's format, and of the host.
pub fn versions(guard: &str, format: u32, host: Option<&str>) -> Finding {
    let mut text = format!("Collision Guard {guard}, ledger format {format}");
    if let Some(host) = host {
        text += &format!(", {host}");
    }
    healthy("Versions", text)
}

/// How the binary came to run.
#[derive(Debug, Clone, Copy)]
pub enum Started {
    /// The host holds it as a child.
    AsChild,
    /// The host cannot do that, in any version.
    ForEachHook,
    /// This version of the host cannot.
    ForEachCall,
    /// No host started it.
    FromShell,
}

/// The binary at `path`.
pub fn binary(path: &Path, started: Started) -> Finding {
    let how_it_runs = match started {
        Started::AsChild => "held as a child of this chat",
        Started::ForEachHook => "started for each hook",
        Started::ForEachCall => {
            "started for each call, which is slower; Claude Code 2.1.337 and later hold it"
        }
        Started::FromShell => &format!(
            "run from a shell; {} doctor shows how a chat reaches it",
            slash_command("guard")
        ),
    };
    healthy("Binary", format!("{}, {how_it_runs}", path.display()))
}

/// The host does not run the guard's hooks for this chat.
pub fn hooks_do_not_run(hooks_need_trust: bool) -> Finding {
    let fix = if hooks_need_trust {
        "Codex skips hooks that are not trusted, and each new version of the plugin needs trust \
         again. Type /hooks in Codex, trust those of collision-guard, and start a new chat."
    } else {
        "Start Claude Code without --bare and --safe-mode, remove disableAllHooks from its \
         settings, and see that /plugin lists collision-guard as enabled."
    };
    let state =
        "they do not run in this chat, so its calls are not checked and its work is not guarded";
    fault("Hooks", state.to_owned(), fix)
}

/// What `status` says first in such a chat.
pub fn warning_of_no_hooks() -> String {
    format!(
        "The guard's hooks do not run in this chat, so it is not guarded. `{PROGRAM} doctor` says \
         what to do."
    )
}

/// What came of trying the ledger. Each text is the error.
#[derive(Debug)]
pub enum LedgerState {
    /// It can be written, and holds this many bytes.
    Writable(u64),
    /// A sandboxed shell can read it.
    ReadableInSandbox,
    /// A later version of the guard has taken it over.
    Newer(String),
    /// Some process does not let go of its lock.
    Locked(String),
    /// It cannot be read or written.
    Unusable(String),
}

/// The ledger in `folder`.
pub fn ledger(folder: &Path, state: LedgerState) -> Finding {
    const TOPIC: &str = "Ledger";
    let folder = folder.display();
    match state {
        LedgerState::Writable(bytes) => {
            healthy(TOPIC, format!("{folder}, writable, {} KiB", bytes.div_ceil(1024)))
        }
        LedgerState::ReadableInSandbox => {
            healthy(TOPIC, format!("{folder}, readable, which is enough in the sandbox"))
        }
        LedgerState::Newer(cause) => fault(
            TOPIC,
            cause,
            "Update the plugin and restart the chat. To stay on this version, delete the newer \
             folder.",
        ),
        LedgerState::Locked(cause) => fault(
            TOPIC,
            cause,
            "Resume or end the chat that is stopped (`fg`, or close its terminal).",
        ),
        LedgerState::Unusable(cause) => fault(
            TOPIC,
            cause,
            "Free disk space, or make the folder yours and writable, or point COLLISION_GUARD_DIR \
             at one that is. A sandboxed shell must be allowed to read it.",
        ),
    }
}

/// What came of trying git.
#[derive(Debug)]
pub enum GitState<'a> {
    /// This version works in this checkout.
    Works(String, &'a Path),
    /// This version runs, and this folder is in no checkout.
    NoCheckout(String, &'a Path),
    /// It runs, and gives this error in the checkout.
    Fails(String),
    /// It cannot be run, for this reason.
    Missing(String),
}

/// Git, as this process reaches it.
pub fn git(state: GitState) -> Finding {
    const TOPIC: &str = "Git";
    match state {
        GitState::Works(version, root) => {
            healthy(TOPIC, format!("{version}, in {}", root.display()))
        }
        GitState::NoCheckout(version, folder) => {
            let folder = folder.display();
            healthy(
                TOPIC,
                format!("{version}; {folder} is in no checkout, so only claims are kept here"),
            )
        }
        GitState::Fails(cause) => {
            fault(TOPIC, cause, "Run `git status` here, and follow what it says.")
        }
        GitState::Missing(cause) => {
            let host = by_host("Claude Code", "Codex");
            fault(
                TOPIC,
                cause,
                &format!("Install git, and put it on the PATH that {host} starts with."),
            )
        }
    }
}

/// The settings, as `shown` in the status. `slash` is the name of `/guard`.
pub fn settings(shown: &str, is_on: bool, slash: &str) -> Finding {
    let state = shown.replace('\n', " ");
    if is_on {
        healthy("Settings", state)
    } else {
        fault("Settings", state, &format!("Type {} on in a chat.", slash_command(slash)))
    }
}

/// Settings that cannot be read.
pub fn broken_settings(cause: String, slash: &str) -> Finding {
    fault("Settings", cause, &format!("Set them again with {}.", slash_command(slash)))
}

/// The open chats other than the reader.
pub fn open_chats(peers: usize, is_reader_a_chat: bool) -> Finding {
    let chats = count(peers, if is_reader_a_chat { "other chat" } else { "chat" });
    let state = format!(
        "{chats} with claims; a chat shows up once it has changed a file with the plugin loaded"
    );
    healthy("Open chats", state)
}

/// The last failure that the ledger knows of.
#[derive(Debug)]
pub struct Failure {
    /// Its cause.
    pub text: String,
    /// How long ago it was.
    pub age: Duration,
}

impl Failure {
    /// What the status says of it, if anything.
    pub fn in_status(&self) -> Option<String> {
        if self.age < IN_STATUS_FOR { Some(self.with_age()) } else { None }
    }

    fn with_age(&self) -> String {
        format!("{} ({})", self.text, ago(self.age))
    }
}

/// The host also knows of the failures that kept the guard from writing to the ledger.
pub fn last_failure(recorded: Option<Failure>, told_by_host: Option<String>) -> Finding {
    const TOPIC: &str = "Last failure";
    if let Some(failure) = &recorded
        && failure.age < FAULT_FOR
    {
        let fix = "Remove that cause. The guard tries again at each call.";
        return fault(TOPIC, failure.with_age(), fix);
    }
    let state = told_by_host.or(recorded.map(|failure| failure.with_age()));
    healthy(TOPIC, state.unwrap_or_else(|| "none".to_owned()))
}

#[cfg(test)]
mod tests {
    use terms::MINUTE;

    use super::*;

    fn failure(minutes_ago: u32) -> Failure {
        Failure { text: "disk full".to_owned(), age: MINUTE * minutes_ago }
    }

    #[test]
    fn only_a_recent_failure_is_a_fault() {
        // The age of the ledger's failure, the host's, what is shown, and whether it is a fault.
        let table = [
            (None, None, "none", false),
            (Some(9), Some("no reply"), "disk full (9m ago)", true),
            (Some(10), None, "disk full (10m ago)", false),
            (Some(10), Some("no reply"), "no reply", false),
        ];
        for (minutes_ago, told_by_host, state, is_fault) in table {
            let found = last_failure(minutes_ago.map(failure), told_by_host.map(str::to_owned));
            assert_eq!((found.state.as_str(), found.fix.is_some()), (state, is_fault));
        }
    }

    #[test]
    fn the_status_shows_a_failure_for_an_hour() {
        for (minutes_ago, is_shown) in [(59, true), (60, false)] {
            assert_eq!(failure(minutes_ago).in_status().is_some(), is_shown, "{minutes_ago}");
        }
    }
}
