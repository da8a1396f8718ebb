//! What follows from the person's answer to a question.

use crate::question::{CANCEL, KEEP_BOTH, MOVE, PROCEED, SHARE, Subject, TAKE_OVER, to_branch};
use crate::spelling::PROGRAM;
use crate::text::{Who, list};

/// The options that let the call run.
pub const OPTIONS_THAT_RUN: [&str; 4] = [KEEP_BOTH, PROCEED, SHARE, TAKE_OVER];

/// What the person did with a question.
#[derive(Debug, Clone, PartialEq)]
pub enum Choice {
    /// Run the call, then merge the peers' lines back.
    KeepBoth,
    /// Run the call.
    Proceed,
    /// Run it, and from now on ask these chats only about each other's lines.
    Share,
    /// Make the peer's uncommitted work this chat's, and run it.
    TakeOver,
    /// Refuse it, in favour of a worktree.
    Move,
    /// Refuse it.
    Cancel,
    /// Refuse it, and give the model this instruction.
    Typed(String),
}

impl Choice {
    /// Reads the option that the person picked, or the text that they typed.
    pub fn read(said: &str) -> Choice {
        let is = |option: &str| said.trim().eq_ignore_ascii_case(option);
        if is(KEEP_BOTH) {
            Choice::KeepBoth
        } else if is(PROCEED) {
            Choice::Proceed
        } else if is(SHARE) {
            Choice::Share
        } else if is(TAKE_OVER) {
            Choice::TakeOver
        } else if is(MOVE) {
            Choice::Move
        } else if is(CANCEL) || is("") {
            Choice::Cancel
        } else {
            Choice::Typed(said.to_owned())
        }
    }

    /// Whether the call may drop the peers' lines, with no merge to bring them back.
    ///
    /// `was_for_another_call` is set where two calls shared one dialog. The person then saw only
    /// what the other call would do.
    pub fn lets_lines_be_dropped(&self, was_for_another_call: bool) -> bool {
        matches!(self, Choice::Proceed | Choice::TakeOver) && !was_for_another_call
    }

    /// The name under which the status counts it.
    pub fn count_name(&self) -> &'static str {
        match self {
            Choice::KeepBoth => "kept_both",
            Choice::Proceed | Choice::Share | Choice::TakeOver => "proceeded",
            Choice::Move => "moved",
            Choice::Cancel | Choice::Typed(_) => "cancelled",
        }
    }

    /// What the model is told if this choice refuses the call. `None` means that the call runs.
    ///
    /// `changed_here` are the files that the model's chat has changed in this checkout.
    pub fn refusal(
        &self,
        subject: &Subject,
        peer: &Who,
        changed_here: &[String],
    ) -> Option<String> {
        let instruction = match self {
            Choice::KeepBoth | Choice::Proceed | Choice::Share | Choice::TakeOver => return None,
            Choice::Cancel => after_cancel(subject),
            Choice::Move => after_move(subject, changed_here),
            Choice::Typed(words) => format!("The person gave this instruction instead:\n{words}"),
        };
        let what_the_peer_did = match subject {
            Subject::Files(files) => format!("edited {} recently", list(files)),
            Subject::Switch(_) => "works in this checkout".to_owned(),
        };
        let peer = peer.subject();
        Some(format!(
            "Collision Guard did not run this call. {peer} {what_the_peer_did}. {instruction}"
        ))
    }
}

fn after_cancel(subject: &Subject) -> String {
    let forbidden = match subject {
        Subject::Files(files) => format!("change {}", list(files)),
        Subject::Switch(_) => "switch the branch".to_owned(),
    };
    format!(
        "The person cancelled. Do not {forbidden} by any other means, such as a shell command or \
         a script. Ask the person how to go on."
    )
}

fn after_move(subject: &Subject, changed_here: &[String]) -> String {
    let next_step = match subject {
        Subject::Files(_) => "make the change there".to_owned(),
        Subject::Switch(branch) => format!("switch{} there", to_branch(branch)),
    };
    let so_far = if changed_here.is_empty() {
        "This chat has changed nothing here yet.".to_owned()
    } else {
        let files = list(changed_here);
        format!(
            "This chat already changed {files} here, and that command takes those changes along."
        )
    };
    format!(
        "The person chose to move to a worktree. Run `{PROGRAM} worktree`, then call \
         EnterWorktree with the path that it prints, and {next_step}. {so_far}"
    )
}

/// What the model is told when the guard itself has made the worktree. `report` is what
/// `collision-guard worktree` would have printed.
pub fn after_moving_for_the_model(report: &str) -> String {
    format!(
        "Collision Guard did not run this call. The person chose to move to a worktree, so go \
         on there. {report}"
    )
}

/// What the model is told when the guard tried to make the worktree, and could not.
pub fn after_failing_to_move(cause: &str) -> String {
    format!(
        "Collision Guard did not run this call. The person chose to move to a worktree, but that \
         failed: {cause}\nAsk the person how to go on."
    )
}

/// For the other calls that shared the question, so that one answer makes only one worktree.
pub const MOVE_IS_TOLD_ELSEWHERE: &str = "Collision Guard did not run this call. The person chose \
    to move to a worktree, and the result of another call in this reply says how.";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn which_answers_run_the_call_and_which_let_it_drop_lines() {
        // What was said, whether the call runs, and whether it may drop lines.
        let table = [
            ("Keep both", true, false),
            (" proceed\r\n", true, true),
            ("Share files", true, false),
            ("Take over", true, true),
            ("Move to a worktree", false, false),
            ("Cancel", false, false),
            ("", false, false),
            ("Proceed, but carefully", false, false),
        ];
        for (said, runs, may_drop) in table {
            let choice = Choice::read(said);
            let refusal = choice.refusal(&Subject::Switch(None), &Who::Peer(String::new()), &[]);
            assert_eq!(refusal.is_none(), runs, "{said:?}");
            assert_eq!(choice.lets_lines_be_dropped(false), may_drop, "{said:?}");
            assert!(!choice.lets_lines_be_dropped(true), "{said:?}");
        }
    }
}
