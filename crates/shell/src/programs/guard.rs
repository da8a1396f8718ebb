//! The guard's own command, `collision-guard`.
//!
//! Its verbs read the ledger, so the chat's earlier calls have to be recorded before one runs.
//! That is why even `status` is a step.

use super::reading::Reading;
use crate::effect::{GuardForChat, Step, Word};
use crate::options::Options;
use crate::state::State;

pub fn collision_guard(state: &mut State, args: &[Word]) -> Reading {
    // A message may start with a dash, so it has to be known for a value.
    let options = Options::parse(args, &["chat", "m", "message", "F", "file"]);
    if options.has(&["h", "help", "V", "version"]) {
        return Reading::complete();
    }
    let verb = match options.operands.first() {
        Some(verb) => verb.known(),
        None => Some("status"),
    };
    let changes_files = match verb {
        Some("doctor" | "help") => return Reading::complete(),
        Some("status" | "who" | "diff") => false,
        // With nothing to restore, it only lists what was lost.
        Some("restore") => options.operands.len() > 1 || options.has(&["all"]),
        _ => true,
    };
    state.effects.guard_changes_files |= changes_files;
    state.effects.guard_goes_by_own_work |= !matches!(verb, Some("status" | "who"));
    state.effects.guard_commits |= verb == Some("commit");
    let verb = verb.unwrap_or("revert");
    if let Some(chat) = options.value(&["chat"])
        && matches!(verb, "commit" | "revert" | "worktree")
        && !options.has(&["dry-run", "temporary"])
    {
        let cwd = state.cwd().to_owned();
        let operands = &options.operands[1..];
        let mut paths = None;
        if verb != "worktree" && !operands.is_empty() {
            paths = operands.iter().map(|word| Some(cwd.join(word.known()?))).collect();
        }
        let (chat, verb, amends) = (chat.clone(), verb.to_owned(), options.has(&["amend"]));
        state.effects.guard_for_chats.push(GuardForChat { chat, verb, amends, paths, cwd });
    }
    state.effects.steps.push(Step::Guard(state.cwd().to_owned()));
    Reading::complete()
}
