//! `/guard take`: makes another chat's uncommitted work this chat's.

use anyhow::{Result, bail};
use decision::commands::settings::{SettingsError, explain_taken};
use decision::text::Who;

use crate::chats;
use crate::context::Context;

pub fn run(context: &Context, wanted_chat: &str) -> Result<String> {
    let viewpoint = context.viewpoint;
    let ledger = context.recorder.ledger();
    let taker = context.actor.ok_or(SettingsError::NoTaker)?;
    let root = viewpoint.checkout().ok_or(SettingsError::NoCheckout)?;
    let giver = chats::picked_by_person(context, wanted_chat)?;
    let who = ledger.read(|state| viewpoint.who(state, &giver))?;
    if who == Who::Me {
        bail!(SettingsError::TakesItself);
    }

    let files = recorder::hand_over(&context.recorder, root, &giver, taker)?;
    Ok(explain_taken(&who, &viewpoint.all_shown(&files)))
}
