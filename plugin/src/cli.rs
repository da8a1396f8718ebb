//! `collision-guard` in a shell, and the verbs that `/guard` shares with it.

use std::time::Duration;

use decision::text::quoted;
use guard_cmd::{Common, ShellVerb};
use hook_io::{Host, Sender};
use ledger::{Entry, State};

use crate::caller::Caller;
use crate::guard::{Guard, Result};
use crate::{doctor, status, verbs};

/// Git's hooks and signing may take their time.
const PATIENCE: Duration = Duration::from_secs(60 * 60);

/// What a verb prints.
pub struct Shown {
    pub text: String,
    /// It found something wrong.
    pub failed: bool,
}

impl From<String> for Shown {
    fn from(text: String) -> Shown {
        Shown { text, failed: false }
    }
}

/// `chat` is the value of `--chat`.
pub fn run(guard: &Guard, chat: Option<&str>, verb: ShellVerb) -> Result<Shown> {
    let cwd = std::env::current_dir()
        .unwrap_or_else(|_| guard.home.path().to_owned())
        .to_string_lossy()
        .into_owned();
    let session = std::env::var("CLAUDE_CODE_SESSION_ID").ok();
    let id = match chat {
        Some(wanted) => guard.ledger.read(|state| pick(state, wanted))??,
        // The ledger's own fault is for the verb to report. A chat that it does not know has no work.
        None => session.map_or(String::new(), |session| {
            let known =
                guard.ledger.read(|state| Some(state.with_session(&session)?.chat.id.clone()));
            known.ok().flatten().unwrap_or(session)
        }),
    };
    let caller = Caller::new(guard, Sender { id, cwd, ..Sender::default() }, PATIENCE, &|| ());
    match verb {
        ShellVerb::Common(verb) => common(&caller, verb, None),
        ShellVerb::Commit { message, paths } => {
            verbs::commit(&caller, &message, &paths).map(Shown::from)
        }
        ShellVerb::Revert { paths } => verbs::revert(&caller, &paths).map(Shown::from),
        ShellVerb::Worktree { name } => verbs::worktree(&caller, name.as_deref()).map(Shown::from),
        ShellVerb::Serve { .. } => unreachable!("it is no chat's verb"),
    }
}

/// `host` is known under `/guard`.
pub fn common(caller: &Caller, verb: Common, host: Option<&Host>) -> Result<Shown> {
    Ok(match verb {
        Common::Status { json: true } => status::gather(caller, host)?.json().into(),
        Common::Status { json: false } => status::gather(caller, host)?.to_string().into(),
        Common::Doctor => {
            let doctor = doctor::examine(caller, host);
            Shown { text: doctor.to_string(), failed: !doctor.is_healthy() }
        }
        Common::Who { file } => verbs::who(caller, &file)?.into(),
        Common::Restore { file: None } => verbs::list_lost(caller)?.into(),
        Common::Restore { file: Some(file) } => verbs::restore(caller, &file)?.into(),
    })
}

fn pick(state: &State, wanted: &str) -> Result<String> {
    let wanted = wanted.trim();
    if let Some(entry) = state.entry(wanted).or_else(|| state.with_session(wanted)) {
        return Ok(entry.chat.id.clone());
    }
    let part = wanted.to_lowercase();
    let mut found: Vec<&Entry> =
        state.entries().filter(|entry| entry.chat.name.to_lowercase().contains(&part)).collect();
    found.sort_by_key(|entry| &entry.chat.id);
    match found[..] {
        [only] => Ok(only.chat.id.clone()),
        [] => Err(format!(
            "no chat has the id or name {}; `collision-guard status` lists the open ones",
            quoted(wanted)
        )
        .into()),
        _ => {
            let ids: Vec<String> = found.iter().map(|entry| entry.chat.id.clone()).collect();
            Err(format!(
                "{} fits several chats; give one's id: {}",
                quoted(wanted),
                decision::text::list(&ids)
            )
            .into())
        }
    }
}
