//! Runs a command whose words have been expanded: a function, a program that starts other commands,
//! or any other program.

use super::Walker;
use crate::effect::Word;
use crate::programs::wrappers::{self, Assignment};
use crate::programs::{self, Reading, SHELLS};
use crate::state::Outcome;

impl Walker<'_, '_> {
    /// Runs `words` as the shell does, which looks for a function before it looks for a program.
    pub(super) fn run_command(&mut self, words: &[Word], input: Option<&str>) -> Outcome {
        if let [Word::Known(name), args @ ..] = words
            && let Some(outcome) = self.call_function(name, args, input)
        {
            return outcome;
        }
        self.run_program(words, input)
    }

    /// Runs `words` as `command`, `env` and `xargs` do, which never call a function.
    pub(super) fn run_program(&mut self, words: &[Word], input: Option<&str>) -> Outcome {
        let Some((program, args)) = words.split_first() else {
            return Outcome::default();
        };
        if !self.state.budget.spend(words.len()) {
            return Outcome::default();
        }
        let name = programs::name_of(program);
        if let Some(outcome) = self.run_new_script(&name, words, input) {
            return outcome;
        }
        match self.read_program(&name, args, input) {
            Reading::Complete(outcome) => return outcome,
            Reading::Incomplete => {}
            Reading::UnknownProgram => {
                if let Some(command) = programs::command_in_arguments(&name, args) {
                    self.run_wrapped(command, input);
                }
            }
        }
        programs::record_script(self.state, program, &name, args, input);
        Outcome::default()
    }

    fn read_program(&mut self, name: &str, args: &[Word], input: Option<&str>) -> Reading {
        if let Some(wrapped) = wrappers::unwrap(name, args) {
            return self.run_wrapped(wrapped, input);
        }
        match name {
            "eval" => self.run_eval(args, input),
            _ if SHELLS.contains(&name) => self.run_nested_shell(args, input),
            "pwsh" | "powershell" | "cmd" => self.run_windows_shell(args),
            "trap" => self.set_trap(args),
            "xargs" => self.run_xargs(args, input),
            "find" => self.run_find(args),
            _ => programs::read(self.state, name, args, input),
        }
    }

    /// Walks a command with variables that are set for it alone, as in `GIT_DIR=x git status`.
    pub(super) fn with_assignments(
        &mut self,
        assignments: Vec<Assignment>,
        walk: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let mut earlier_values = Vec::new();
        for Assignment { name, value } in assignments {
            let earlier = self.state.scope.variables.insert(name.clone(), value);
            earlier_values.push((name, earlier));
        }
        let outcome = walk(self);
        for (name, earlier) in earlier_values.into_iter().rev() {
            self.state.scope.restore_variable(name, earlier);
        }
        outcome
    }
}

/// Whether the word after `words` names a program: it is the first, or follows `sudo` or the like.
pub(super) fn is_program_next(words: &[Word]) -> bool {
    let Some((first, args)) = words.split_first() else {
        return true;
    };
    wrappers::unwrap(&programs::name_of(first), args).is_some_and(|it| it.words.is_empty())
}
