//! `/guard`.

use decision::text::{is_from_person, plain, word};
use guard_cmd::{Grain, Set, Slash};
use hook_io::Host;
use ledger::{Record, Refusal, Settings};

use crate::caller::Caller;
use crate::cli;
use crate::guard::Result;

/// What the person sees.
pub fn run(caller: &Caller, args: &str, origin: &str, host: &Host) -> String {
    let shown = match Slash::read(caller.slash(), args) {
        Err(mistake) => Ok(mistake),
        Ok(Slash::Common(verb)) => cli::common(caller, verb, Some(host)).map(|shown| shown.text),
        Ok(_) if !is_from_person(origin) => {
            Ok("Only a person can change the guard or lift a refusal.".to_owned())
        }
        Ok(Slash::Set(change)) => set(caller, change),
        Ok(Slash::Allow) => allow(caller),
    };
    shown.unwrap_or_else(|cause| format!("error: {}", plain(&cause.to_string())))
}

fn set(caller: &Caller, change: Set) -> Result<String> {
    let apply = |settings: &mut Settings| -> Result<()> {
        match change {
            Set::On => settings.on = true,
            Set::Off => settings.on = false,
            Set::Window { minutes } => settings.window_minutes = minutes,
            Set::Ask { when } => settings.ask_lines = when == Grain::Lines,
            Set::Unignore { pattern } if !settings.ignore.contains(&pattern) => {
                Err(format!("{} is not among the ignored patterns", word(&pattern)))?
            }
            Set::Unignore { pattern } => settings.ignore.retain(|other| *other != pattern),
            Set::Ignore { pattern } => {
                // The last pattern that matches decides.
                settings.ignore.retain(|other| *other != pattern);
                settings.ignore.push(pattern);
            }
        }
        Ok(())
    };
    caller.guard.ledger.change_settings(apply)??;
    Ok(crate::status::gather(caller, None)?.settings())
}

fn allow(caller: &Caller) -> Result<String> {
    let (ledger, id) = (&caller.guard.ledger, &caller.chat.id);
    let Some(refusal) = ledger.read(|state| state.entry(id)?.refusal.clone())? else {
        return Ok("No command of this chat is waiting to be allowed.".to_owned());
    };
    let shown = format!(
        "The refused `git {}` command may run once, unchanged. Ask the chat to run it again.",
        plain(&refusal.verb)
    );
    ledger.append([Record::Refusal(id.clone(), Some(Refusal { allowed: true, ..refusal }))])?;
    Ok(shown)
}
