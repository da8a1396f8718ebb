//! Moves a chat to a worktree where its own shell cannot.
//!
//! As a rule the answer "Move to a worktree" has the model run `collision-guard worktree`. In the
//! host's sandbox that fails, because `.git/worktrees` is read-only there. This process is outside
//! the sandbox, so it runs the command itself.
//!
//! It does so only on the person's answer, and never because of a command that the model wrote.
//! Otherwise the guard would be a way around the sandbox.

use commands::{Context, ShellFacts};
use decision::answer::{self, Choice};
use hook_io::{CallStart, Directive, Response};
use terms::Actor;

use crate::request::Request;

/// What becomes of `call`, which is refused with `text`.
pub fn refusal_of(call: &CallStart, text: String) -> Directive {
    if let Some(answer) = &call.answer
        && let Response::Said(said) = &answer.response
        && answer.shell_is_sandboxed
        && Choice::read(said) == Choice::Move
    {
        // The call that the dialog was opened for does the moving.
        if answer.is_shared {
            return Directive::Refuse(answer::MOVE_IS_TOLD_ELSEWHERE.to_owned());
        }
        return Directive::RefuseAndMove(text);
    }
    Directive::Refuse(text)
}

/// Makes the worktree, and says how the model is to go on.
pub fn move_to_worktree(request: &Request, actor: &Actor) -> Directive {
    let context = Context {
        recorder: request.recorder(),
        viewpoint: &request.viewpoint,
        actor: Some(actor),
        slash: &request.chat.slash,
        host: None,
        runner: commands::Runner::Itself,
        shell: ShellFacts::default(),
    };
    Directive::Refuse(match commands::worktree_for_sandboxed_chat(&context) {
        Ok(shown) => answer::after_moving_for_the_model(&shown.text),
        Err(cause) => answer::after_failing_to_move(&cause.to_string()),
    })
}
