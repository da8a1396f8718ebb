//! Shell functions. A definition only keeps the body's text, and each call walks that text.

use std::mem;

use shuck_ast::FunctionDef;

use super::Walker;
use super::parse::text_at;
use crate::effect::Word;
use crate::state::{Outcome, Status};

const MAX_USER_FUNCTION_BYTES: usize = 4096;

/// In the budget's units.
const MAX_USER_FUNCTION_WORK: usize = 10_000;

impl Walker<'_, '_> {
    pub(super) fn define_function(&mut self, function: &FunctionDef, source: &str) -> Outcome {
        let body = text_at(function.body.span, source);
        // zsh lets one definition have several names.
        for entry in &function.header.entries {
            if let Some(name) = &entry.static_name {
                self.functions.insert(name.to_string(), body.to_owned());
            }
        }
        Outcome::silent(Status::Unknown)
    }

    /// Walks a call of the function `name`, or returns `None` if there is no function to follow.
    pub(super) fn call_function(
        &mut self,
        name: &str,
        args: &[Word],
        input: Option<&str>,
    ) -> Option<Outcome> {
        if let Some(body) = self.functions.get(name).cloned() {
            return Some(self.walk_function_body(&body, args, input));
        }
        if let ("git", [Word::Known(command), ..]) = (name, args) {
            let body = self.definitions?.function_for_git_command(command)?;
            self.try_users_function(body, args, input);
            // The function may reach git in a way that cannot be followed, so git counts too.
            return None;
        }
        let body = self.definitions?.function(name)?;
        self.try_users_function(body, args, input)
    }

    /// Walks a function from the user's startup file, or returns `None` if it is too big to follow.
    ///
    /// Functions such as `nvm` are whole programs. Taking each of their branches to run would give
    /// only nonsense, and could use up the budget before the rest of the line is read. So such a
    /// call is taken back, and then counts as an unknown program.
    fn try_users_function(
        &mut self,
        body: &str,
        args: &[Word],
        input: Option<&str>,
    ) -> Option<Outcome> {
        if body.len() > MAX_USER_FUNCTION_BYTES {
            return None;
        }
        let trial = self.state.begin_trial(MAX_USER_FUNCTION_WORK)?;
        let expanded_aliases = mem::replace(&mut self.expands_aliases, false);
        let outcome = self.walk_function_body(body, args, input);
        self.expands_aliases = expanded_aliases;
        if self.state.end_trial(trial) { Some(outcome) } else { None }
    }

    fn walk_function_body(&mut self, body: &str, args: &[Word], input: Option<&str>) -> Outcome {
        let Some(mut caller) = self.state.copy_scope() else {
            return Outcome::default();
        };
        let callers_local_names = mem::take(&mut self.local_names);
        self.state.scope.arguments = args.to_vec();

        let outcome = self.walk_text(body, input);

        self.state.scope.arguments = mem::take(&mut caller.arguments);
        for name in mem::replace(&mut self.local_names, callers_local_names) {
            let value = caller.variables.get(&name).cloned();
            self.state.scope.restore_variable(name, value);
        }
        // The walk goes on past a `return`, so the last command may not be the one that counts.
        Outcome::printing(outcome.output)
    }
}
