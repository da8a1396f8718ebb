//! Whether the person is asked before a command switches the branch under other chats.

use std::time::Duration;

use crate::question::{PeerAtWork, Question, Subject};
use crate::text::{Who, word};
use crate::verdict::{Reason, Verdict};

/// An open chat that has changed files in the checkout.
#[derive(Debug, Clone)]
pub struct PeerInCheckout {
    /// The chat, and the age of its latest change there.
    pub peer: PeerAtWork,
    /// Some of its work there is uncommitted.
    pub has_uncommitted_work: bool,
}

impl PeerInCheckout {
    /// Whether a switch would surprise it.
    pub fn is_affected(&self, window: Duration) -> bool {
        self.peer.age <= window || self.has_uncommitted_work
    }
}

/// The verdict on a switch to `branch`, which is `None` if the command does not say.
pub fn judge(branch: Option<String>, peers: &[PeerInCheckout], window: Duration) -> Verdict {
    let affected = peers.iter().filter(|candidate| candidate.is_affected(window));
    let affected: Vec<PeerAtWork> = affected.map(|candidate| candidate.peer.clone()).collect();
    match Question::about(Subject::Switch(branch), &affected) {
        Some(question) => Verdict::Ask(question),
        None => Verdict::Run(Reason::ReachesNoPeer),
    }
}

/// The facts about a commit on a branch that may not be the one that the chat has in mind.
#[derive(Debug, Clone)]
pub struct CommitOnBranch {
    /// The branch that the chat last knew the checkout to be on.
    pub known: Option<String>,
    /// The one that it is on.
    pub current: String,
    /// The command itself switches to a branch before it commits.
    pub names_its_branch: bool,
    /// Who switched it, if that is known.
    pub switched_by: Option<Who>,
}

/// What the model is told if the commit is refused. That happens once, since it then knows.
pub fn refusal_of_commit(commit: &CommitOnBranch) -> Option<String> {
    let known = commit.known.as_ref()?;
    if *known == commit.current || commit.names_its_branch {
        return None;
    }
    let (from, to) = (word(known), word(&commit.current));
    let what_happened = match &commit.switched_by {
        Some(who) => format!("{} switched this checkout from {from} to {to}", who.subject()),
        None => format!("This checkout was switched from {from} to {to}"),
    };
    Some(format!(
        "Collision Guard refused this command, and none of it ran. {what_happened} while this chat \
         worked, so the commit would land on {to}. If that is right, run the command again. \
         Otherwise ask the person which branch to use."
    ))
}

#[cfg(test)]
mod tests {
    use terms::MINUTE;

    use super::*;

    #[test]
    fn a_commit_is_refused_only_on_a_branch_that_the_chat_does_not_expect() {
        // The branch that the chat knows, whether the command switches first, and the verdict.
        let table = [
            (None, false, false),
            (Some("topic"), false, false),
            (Some("main"), false, true),
            (Some("main"), true, false),
        ];
        for (known, names_its_branch, is_refused) in table {
            let known = known.map(str::to_owned);
            let commit = CommitOnBranch {
                known,
                current: "topic".into(),
                names_its_branch,
                switched_by: None,
            };
            assert_eq!(refusal_of_commit(&commit).is_some(), is_refused, "{commit:?}");
        }
    }

    #[test]
    fn a_peer_counts_if_it_worked_lately_or_has_uncommitted_work() {
        for (minutes, has_uncommitted_work, is_asked) in
            [(30, false, true), (31, false, false), (600, true, true)]
        {
            let who = Who::Peer(String::new());
            let peer = PeerAtWork { id: "a".into(), who, age: minutes * MINUTE, is_working: None };
            let verdict =
                judge(None, &[PeerInCheckout { peer, has_uncommitted_work }], 30 * MINUTE);
            assert_eq!(matches!(verdict, Verdict::Ask(_)), is_asked, "{minutes} minutes");
        }
    }
}
