//! One statement: a command of any kind, with its redirections.

use shuck_ast::{Command, DeclClause, DeclOperand, SimpleCommand, Stmt};

use super::parse::text_at;
use super::{Walker, choices, forced_redirects};
use crate::programs::wrappers::Assignment;
use crate::state::{Outcome, Status};

impl Walker<'_, '_> {
    pub(super) fn walk_statement(
        &mut self,
        statement: &Stmt,
        source: &str,
        input: Option<&str>,
    ) -> Outcome {
        if !self.state.budget.spend(1) {
            return Outcome::default();
        }
        let redirects = self.read_redirects(statement, source);
        let audience = redirects.audience(self.state.audience);
        let input = redirects.input(input);
        let mut outcome =
            self.with_audience(audience, |walker| walker.walk_command(statement, source, input));
        redirects.record_writes(self.state, &mut outcome);
        if statement.negated {
            outcome.status = Status::Unknown;
        }
        outcome
    }

    fn walk_command(&mut self, statement: &Stmt, source: &str, input: Option<&str>) -> Outcome {
        let text = text_at(statement.span, source);
        if let Some(status) = choices::decide_test(self.state, text) {
            return Outcome::silent(status);
        }
        match &statement.command {
            Command::Simple(command) => self.walk_simple_command(command, statement, source, input),
            Command::Binary(command) => self.walk_chain(command, source, input),
            Command::Compound(command) => self.walk_compound(command, text, source, input),
            Command::Decl(clause) => self.walk_declaration(clause, source),
            Command::Function(function) => self.define_function(function, source),
            Command::AnonymousFunction(function) => {
                self.walk_statement(&function.body, source, input)
            }
            // `return`, `exit`, `break` and `continue`.
            Command::Builtin(_) => {
                self.walk_substitutions_in(text);
                Outcome::default()
            }
        }
    }

    fn walk_simple_command(
        &mut self,
        command: &SimpleCommand,
        statement: &Stmt,
        source: &str,
        input: Option<&str>,
    ) -> Outcome {
        let mut assignments = Vec::new();
        for assignment in &command.assignments {
            assignments.push(self.expand_assignment(assignment, source));
        }
        let typed_words = forced_redirects::command_words(command, statement, source);
        let aliases = self.leading_aliases(&typed_words, source);
        let words = self.expand_command(&typed_words[aliases.count()..], source);
        if aliases.count() > 0 {
            return self.with_assignments(assignments, |walker| {
                walker.run_aliases(aliases, &words, input)
            });
        }
        // With no command after them, assignments last.
        if words.is_empty() {
            for Assignment { name, value } in assignments {
                self.state.scope.variables.insert(name, value);
            }
            return Outcome::silent(Status::Unknown);
        }
        self.with_assignments(assignments, |walker| walker.run_command(&words, input))
    }

    /// `export`, `local`, `declare` and their relatives.
    fn walk_declaration(&mut self, clause: &DeclClause, source: &str) -> Outcome {
        let is_local = matches!(clause.variant.as_str(), "local" | "declare" | "typeset");
        for operand in &clause.operands {
            let name = match operand {
                DeclOperand::Assignment(assignment) => {
                    let Assignment { name, value } = self.expand_assignment(assignment, source);
                    self.state.scope.variables.insert(name.clone(), value);
                    name
                }
                DeclOperand::Name(variable) => variable.name.to_string(),
                DeclOperand::Flag(_) | DeclOperand::Dynamic(_) => continue,
            };
            if is_local {
                self.local_names.push(name);
            }
        }
        Outcome::silent(Status::Unknown)
    }
}
