//! Stops a commit, once, if the branch was switched under the chat and it has not been told.

use anyhow::Result;
use decision::switch::{CommitOnBranch, refusal_of_commit};
use ledger::{Event, Notice, Record};

use super::intent::PlannedCommit;
use crate::request::Request;
use crate::workers::Workers;

/// What the model is told, if `commit` is refused.
pub fn refusal(
    request: &Request,
    workers: &Workers,
    commit: &PlannedCommit,
) -> Result<Option<String>> {
    let me = &request.chat.id;
    let root = &commit.root;
    let known_branch =
        || request.ledger().read(|state| state.chat(me)?.branches.get(root).cloned());
    if known_branch()?.is_none() {
        return Ok(None);
    }
    let current = recorder::current_branch(&request.recorder(), root)?;
    if known_branch()?.as_ref() == Some(&current) {
        return Ok(None);
    }
    let deadline = request.begin_slow_work();
    let names_its_branch =
        checkout::last_switch(&commit.earlier_steps, root.path(), deadline)?.is_some();
    // The chat may have made the switch itself, in a call that is still being recorded.
    workers.wait_until_idle(request.begin_slow_work());

    let refusal = request.ledger().write(|state, records| {
        let chat = state.chat(me)?;
        let is_about_it =
            |notice: &&Notice| matches!(notice.event, Event::Switched(..)) && notice.file == *root;
        let notices: Vec<Notice> = chat.notices.iter().filter(is_about_it).cloned().collect();
        let switcher = notices.last().and_then(|notice| notice.other.as_ref());
        let refusal = refusal_of_commit(&CommitOnBranch {
            known: chat.branches.get(root).cloned(),
            current: current.clone(),
            names_its_branch,
            switched_by: switcher.map(|switcher| request.viewpoint.who(state, switcher)),
        })?;
        records.push(Record::Branch(me.clone(), root.clone(), current));
        records.push(Record::Heard(me.clone(), notices));
        Some(refusal)
    })?;
    Ok(refusal)
}
