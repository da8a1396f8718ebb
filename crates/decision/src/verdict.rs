//! What the rules say about a call that is about to run.

use std::fmt;

use crate::answer::Choice;

use crate::question::Question;
use crate::refusal::Refusal;

/// What happens to a call.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// It runs.
    Run(Reason),
    /// The person is asked first.
    Ask(Question),
    /// It does not run.
    Refuse(Refusal),
}

/// Why a call runs with no question. `doctor` shows these, to explain why the guard did not ask.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the texts below say what each one means")]
pub enum Reason {
    NoPeerChangedIt,
    PeerIsClosed,
    OlderThanWindow,
    ProceedStillHolds,
    PeerHasFinished,
    FilesAreShared,
    ScriptOnlyNamesIt,
    PeersLinesUntouched,
    Ignored,
    NobodyToAsk,
    Allowed,
    ReachesNoPeer,
}

/// What became of a call, as `doctor` lists it.
#[derive(Debug, Clone, Copy)]
pub enum Outcome<'a> {
    /// It ran without a question.
    Ran(Reason),
    /// The person was asked, and chose this.
    Asked(&'a Choice),
    /// It was refused.
    Refused,
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Outcome::Ran(reason) => write!(formatter, "ran: {reason}"),
            Outcome::Asked(choice) => write!(formatter, "asked: {}", choice.count_name()),
            Outcome::Refused => formatter.write_str("refused: it reaches a peer's work"),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Reason::NoPeerChangedIt => "no peer changed it",
            Reason::PeerIsClosed => "the chat that changed it is closed",
            Reason::OlderThanWindow => "the peer's change is older than the window",
            Reason::ProceedStillHolds => "Proceed still holds",
            Reason::PeerHasFinished => "the peer's changes are committed or undone",
            Reason::FilesAreShared => "the two chats share files",
            Reason::ScriptOnlyNamesIt => "the script only names the peer's file",
            Reason::PeersLinesUntouched => "the peer's lines are not touched",
            Reason::Ignored => "it is ignored",
            Reason::NobodyToAsk => "nobody was there to ask",
            Reason::Allowed => "the person allowed it",
            Reason::ReachesNoPeer => "it reaches no peer's work",
        })
    }
}
