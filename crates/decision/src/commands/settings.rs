//! What the commands say that only a person can give: the settings, `allow` and `take`.

use crate::git::ALLOW_LASTS;
use crate::spelling::by_host;
use crate::text::{Who, count, list, plain, word};

/// The answer to a model that gives one of them.
pub const ONLY_FOR_PERSON: &str = "Only a person can change the guard or lift a refusal.";

/// The answer to `allow` if nothing was refused.
pub const NOTHING_TO_ALLOW: &str = "No command of this chat is waiting to be allowed.";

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
        "The refused `git {}` command may run once, unchanged, in the next {}. Ask the chat to \
         run it again{place}.",
        plain(verb),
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
