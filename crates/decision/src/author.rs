//! Who made a change that no editing tool has stated.
//!
//! The guard finds that a file has changed, and looks at the commands that were under way. Suppose
//! that chat A ran `sed -i … app.js` while chat B ran `npm test`:
//!
//! - `app.js` changed. A's command writes it, and B's merely ran there. It is known to be A's.
//! - `snapshot.txt` changed. Only B's script can have done that. It is presumed to be B's, since
//!   the person may have typed meanwhile.
//! - Had A run a script too, `snapshot.txt` would be nobody's. That is better than the wrong chat's.

use std::time::Duration;

use terms::Actor;

/// A file that changes this soon after a call began was changed by the call. A person cannot read a
/// permission prompt, type in an editor and save in less.
pub const PROMPTLY: Duration = Duration::from_secs(2);

/// More new files than this from one command are a build's output, and not a chat's work.
pub const MOST_FILES_FROM_COMMANDS: usize = 5000;

/// What the person is told when a command has passed that limit.
#[derive(Debug, thiserror::Error)]
#[error("a command changed more than {MOST_FILES_FROM_COMMANDS} files, so they were not claimed")]
pub struct TooManyFiles;

/// How well a call accounts for a change. A later variant beats an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It ran git or `collision-guard` in that checkout, and nothing else that writes.
    RanGit,
    /// It ran a script in that checkout.
    RanScript,
    /// It ran a script that names the file.
    Names,
    /// It plainly writes the file.
    Writes,
}

impl Evidence {
    /// Git and a script are equally likely to have changed a file that neither names.
    fn strength(self) -> Evidence {
        self.max(Evidence::RanScript)
    }
}

/// When the file last changed, as seen from a call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Timing {
    /// This long after the call began.
    During(Duration),
    /// After the call had ended. The call may still have made an earlier part of the change.
    AfterItsEnd,
}

impl Timing {
    /// Whether the file changed too soon for the person to have done it.
    pub fn is_prompt(self) -> bool {
        matches!(self, Timing::During(delay) if delay <= PROMPTLY)
    }
}

/// A call that had begun when the file changed, and whose effects are not yet recorded.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// Who made the call.
    pub actor: Actor,
    /// What links it to the file.
    pub evidence: Evidence,
    /// When the file changed.
    pub timing: Timing,
    /// It is an editing tool's call, and will state its own part when it ends.
    pub is_edit: bool,
    /// The guard knows what the file held when the call began.
    pub start_is_known: bool,
    /// It also runs a git command that brings other people's lines into files, such as `merge`.
    pub also_brings_lines: bool,
}

/// How sure the guard is that a change is a call's work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Certainty {
    /// It is that call's work.
    Known,
    /// It probably is, but the person may have had a hand in it.
    Presumed,
    /// The call only moved lines around with git. That does not make it their author.
    OnlyRearranged,
}

/// The call that made a change.
#[derive(Debug, PartialEq)]
pub struct Attribution {
    /// Which of the candidates, by index.
    pub candidate: usize,
    /// Its actor; or only its chat, if several subagents of that chat are equally likely.
    pub actor: Actor,
    /// How sure that is.
    pub certainty: Certainty,
}

/// Which of `candidates` made a change. `None` means that it is nobody's.
pub fn who_made(candidates: &[Candidate], file_is_gone: bool) -> Option<Attribution> {
    if candidates.iter().any(|candidate| candidate.is_edit) {
        return None;
    }
    let strongest = candidates.iter().map(|candidate| candidate.evidence.strength()).max()?;
    let likeliest: Vec<(usize, &Candidate)> = candidates
        .iter()
        .enumerate()
        .filter(|(_, candidate)| candidate.evidence.strength() == strongest)
        .collect();

    let (index, chosen) = *likeliest
        .iter()
        .filter(|(_, candidate)| candidate.timing != Timing::AfterItsEnd)
        .max_by_key(|(_, candidate)| candidate.evidence)?;
    let mut actor = chosen.actor.clone();
    for (_, other) in &likeliest {
        if other.actor.chat != actor.chat {
            return None;
        }
        if other.actor.agent != actor.agent {
            actor.agent = None;
        }
    }
    Some(Attribution { candidate: index, actor, certainty: certainty(chosen, file_is_gone) })
}

fn certainty(candidate: &Candidate, file_is_gone: bool) -> Certainty {
    match candidate.evidence {
        Evidence::RanGit => Certainty::OnlyRearranged,
        Evidence::RanScript => Certainty::Presumed,
        // A file that is gone holds nothing that the person typed.
        Evidence::Writes if file_is_gone => Certainty::Known,
        Evidence::Writes | Evidence::Names => {
            if candidate.timing.is_prompt()
                && candidate.start_is_known
                && !candidate.also_brings_lines
            {
                Certainty::Known
            } else {
                Certainty::Presumed
            }
        }
    }
}

/// The facts about a commit or a stash entry that appeared while a command ran.
#[derive(Debug, Clone, Copy)]
pub struct NewCommit {
    /// The command's output holds git's line for making this commit.
    pub is_announced: bool,
    /// The command itself runs git to commit or stash.
    pub command_runs_git: bool,
    /// So did a peer's command, in the same checkout at the same time.
    pub peer_ran_git_too: bool,
}

/// Whether a new commit or stash entry is that command's.
pub fn is_own_commit(commit: NewCommit) -> bool {
    commit.is_announced || (commit.command_runs_git && !commit.peer_ran_git_too)
}

/// Whether a new commit is searched for other people's work, to tell them of it. `was_expected` is set
/// if the person allowed the command, or if it replays commits that were made before.
pub fn is_worth_examining(commit: NewCommit, was_expected: bool) -> bool {
    let may_be_a_peers = commit.peer_ran_git_too && !commit.is_announced;
    !was_expected && !may_be_a_peers
}

#[cfg(test)]
mod tests {
    use super::Certainty::{Known, OnlyRearranged, Presumed};
    use super::Evidence::{Names, RanGit, RanScript, Writes};
    use super::*;

    fn call(chat: &str, evidence: Evidence) -> Candidate {
        Candidate {
            actor: Actor { chat: chat.into(), agent: None },
            evidence,
            timing: Timing::During(Duration::ZERO),
            is_edit: false,
            start_is_known: true,
            also_brings_lines: false,
        }
    }

    #[test]
    fn which_call_made_a_change() {
        let write = call("a", Writes);
        let late = Candidate { timing: Timing::During(3 * PROMPTLY), ..write.clone() };
        let ended = Candidate { timing: Timing::AfterItsEnd, ..call("a", RanScript) };
        let table = [
            (vec![], None),
            (vec![write.clone()], Some(("a", Known))),
            (vec![call("a", Names)], Some(("a", Known))),
            (vec![call("a", RanScript)], Some(("a", Presumed))),
            (vec![call("a", RanGit)], Some(("a", OnlyRearranged))),
            (vec![late], Some(("a", Presumed))),
            (vec![Candidate { start_is_known: false, ..write.clone() }], Some(("a", Presumed))),
            (vec![Candidate { also_brings_lines: true, ..write.clone() }], Some(("a", Presumed))),
            (vec![call("b", RanScript), write.clone()], Some(("a", Known))),
            (vec![call("b", Names), call("a", RanScript)], Some(("b", Known))),
            (vec![call("a", RanGit), call("a", RanScript)], Some(("a", Presumed))),
            (vec![call("b", Writes), write.clone()], None),
            (vec![call("b", RanScript), call("a", RanScript)], None),
            (vec![call("b", RanGit), call("a", RanScript)], None),
            (vec![ended.clone()], None),
            (vec![ended, call("b", RanScript)], None),
            (vec![Candidate { is_edit: true, ..call("b", Writes) }, write], None),
        ];
        for (candidates, expected) in table {
            let found = who_made(&candidates, false);
            let found = found.as_ref().map(|found| (found.actor.chat.as_str(), found.certainty));
            assert_eq!(found, expected, "{candidates:?}");
        }
    }

    #[test]
    fn a_deletion_is_known_however_late_it_comes() {
        let late = Candidate { timing: Timing::During(3 * PROMPTLY), ..call("a", Writes) };
        assert_eq!(who_made(&[late], true).unwrap().certainty, Known);
    }

    #[test]
    fn between_two_subagents_only_the_chat_is_known() {
        let [mut x, mut y] = [call("a", RanScript), call("a", RanScript)];
        x.actor.agent = Some("x".into());
        y.actor.agent = Some("y".into());
        assert_eq!(who_made(&[x, y], false).unwrap().actor, call("a", RanScript).actor);
    }

    #[test]
    fn which_commits_are_a_commands_own() {
        for (is_announced, command_runs_git, peer_ran_git_too, expected) in [
            (true, false, true, true),
            (false, true, false, true),
            (false, true, true, false),
            (false, false, false, false),
        ] {
            let commit = NewCommit { is_announced, command_runs_git, peer_ran_git_too };
            assert_eq!(is_own_commit(commit), expected, "{commit:?}");
        }
    }

    #[test]
    fn which_commits_are_searched_for_other_peoples_work() {
        for (is_announced, peer_ran_git_too, was_expected, expected) in [
            (false, false, false, true),
            (true, true, false, true),
            (false, true, false, false),
            (true, false, true, false),
        ] {
            let commit = NewCommit { is_announced, command_runs_git: false, peer_ran_git_too };
            assert_eq!(is_worth_examining(commit, was_expected), expected, "{commit:?}");
        }
    }
}
