//! What the commands say that only a person can give: the settings, `allow` and `take`.

use crate::git::ALLOW_LASTS;
use crate::spelling::by_host;
use crate::text::{Who, count, list, word};

/// The answer to a model that gives one of them.
pub const ONLY_FOR_PERSON: &str = "Only a person can change the guard or lift a refusal.";

/// The answer to `allow` if nothing was refused.
pub const NOTHING_TO_ALLOW: &str = "No command of this chat is waiting to be allowed.";

/// What comes before the answer to a command that the person typed during a turn of a Codex chat.
pub const TURN_GOES_ON: &str = "The chat goes on working.";

/// What the model is told, which then sees the command too.
pub const WAS_NOT_FOR_MODEL: &str = "Collision Guard: the person's last message was a command for \
    the guard, which has carried it out and answered. Go on with your work.";

/// Why such a command changes nothing.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// `unignore` was given this pattern.
    #[error("{} is not among the ignored patterns", word(.0))]
    NotIgnored(String),
    /// `take` has nobody to give the work to.
    #[error("only a chat can take work over")]
    NoTaker,
    /// `take` has no checkout to look for work in.
    #[error("this chat is not in a git checkout")]
    NoCheckout,
    /// `take` was given the chat's own name.
    #[error("that is this chat; name the one whose work it is to take")]
    TakesItself,
}

/// The answer to `allow`. `verb` is that of the refused git command.
pub fn explain_allowed(verb: &str) -> String {
    // In Codex's sandbox, git would fail and use up the person's one `allow`.
    let place = by_host("", ", outside the sandbox");
    format!(
        "The refused `{}` command may run once, unchanged, in the next {}. Ask the chat to \
         run it again{place}.",
        crate::refusal::command_of(verb),
        count(ALLOW_LASTS.as_secs() as usize / 60, "minute"),
    )
}

/// The answer to `take`, which has handed over the work of `giver` in `files`.
pub fn explain_taken(giver: &Who, files: &[String]) -> String {
    if files.is_empty() {
        return format!("{} has no uncommitted work in this checkout.", giver.subject());
    }
    format!("This chat took over the uncommitted work in {} from {giver}.", list(files))
}
