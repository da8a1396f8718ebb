//! The commands that only a person can give: the settings, and `allow`.

use anyhow::{Result, bail};
use decision::commands::settings::{NOTHING_TO_ALLOW, SettingsError, explain_allowed};
use guard_cmd::{Grain, Set};
use ledger::{Record, Refusal, Settings};

use crate::context::Context;
use crate::status;

/// Changes one setting, and shows them all.
pub fn change(context: &Context, change: Set) -> Result<String> {
    context.recorder.ledger().change_settings(|settings| apply(change, settings))??;
    Ok(status::gather(context)?.settings())
}

fn apply(change: Set, settings: &mut Settings) -> Result<()> {
    match change {
        Set::On => settings.on = true,
        Set::Off => settings.on = false,
        Set::Window { minutes } => settings.window_minutes = minutes,
        Set::Ask { when } => settings.ask_lines = when == Grain::Lines,
        Set::Ignore { pattern } => {
            // The last pattern that matches decides, so one that is given again moves to the end.
            settings.ignore.retain(|other| *other != pattern);
            settings.ignore.push(pattern);
        }
        Set::Unignore { pattern } => {
            if !settings.ignore.contains(&pattern) {
                bail!(SettingsError::NotIgnored(pattern));
            }
            settings.ignore.retain(|other| *other != pattern);
        }
    }
    Ok(())
}

/// Lets the chat's last refused command through once.
pub fn allow(context: &Context) -> Result<String> {
    let ledger = context.recorder.ledger();
    let Some(actor) = context.actor else { return Ok(NOTHING_TO_ALLOW.to_owned()) };
    let Some(refusal) = ledger.read(|state| state.chat(&actor.chat)?.refusal.clone())? else {
        return Ok(NOTHING_TO_ALLOW.to_owned());
    };

    let text = explain_allowed(&refusal.verb);
    let allowed = Refusal { allowed_at: Some(context.recorder.now), ..refusal };
    ledger.append([Record::Refusal(actor.chat.clone(), Some(allowed))])?;
    Ok(text)
}
