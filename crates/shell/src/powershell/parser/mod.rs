//! Parses PowerShell into the coarse tree of `syntax`.
//!
//! It reports no syntax errors. PowerShell runs nothing of a line that has one, so any reading of
//! such a line is safe. This file handles statements and commands, and `terms` handles their parts.

mod cursor;
mod terms;

use cursor::Cursor;

use super::syntax::{Argument, Assignment, Block, Command, Redirect, Statement};
use crate::effect::How;
use crate::state::Budget;

/// The statements of `text`. If `budget` runs out, the rest of the text is left unread.
pub fn parse(text: &str, budget: &mut Budget) -> Block {
    let mut parser = Parser { cursor: Cursor { rest: text }, budget };
    let mut block = parser.statements();
    // A bracket that closes nothing must not hide what follows it.
    while parser.cursor.peek().is_some() {
        block.extend(parser.statements());
    }
    block
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    budget: &'a mut Budget,
}

impl Parser<'_> {
    /// Parses up to the next closing bracket, and skips that.
    fn statements(&mut self) -> Block {
        let mut block = Vec::new();
        loop {
            self.cursor.skip_blanks();
            if self.cursor.peek().is_none() || self.cursor.skip(")") || self.cursor.skip("}") {
                return block;
            }
            // Whatever follows `&&` or `||` is taken to run, so they are separators like `;`.
            let skipped_separator =
                ["\n", ";", "&&", "||"].iter().any(|text| self.cursor.skip(text));
            if !skipped_separator {
                block.push(self.statement());
            }
        }
    }

    /// Parses what is inside a bracket that has just been opened.
    fn nested_statements(&mut self) -> Block {
        if !self.budget.descend() {
            self.cursor.rest = "";
            return Vec::new();
        }
        let block = self.statements();
        self.budget.ascend();
        block
    }

    /// Pays for one more node of the tree. If the budget has run out, that ends the text.
    fn pay_for_node(&mut self) {
        if !self.budget.spend(1) {
            self.cursor.rest = "";
        }
    }

    fn statement(&mut self) -> Statement {
        let assignment = self.assignment();
        self.cursor.skip_word("return");
        let mut pipeline = vec![self.command()];
        while !self.cursor.rest.starts_with("||") && self.cursor.skip("|") {
            self.cursor.skip_blanks_and_line_ends();
            pipeline.push(self.command());
        }
        Statement { assignment, pipeline }
    }

    /// Parses a leading `$x =`, `[string]$x =` or `$x +=`, or the `$x in` of a `foreach`.
    fn assignment(&mut self) -> Option<Assignment> {
        let mut ahead = Cursor { rest: self.cursor.rest };
        if ahead.skip("[") {
            ahead.take_while(|c| c.is_alphanumeric() || ".[] ".contains(c));
        }
        if !ahead.skip("$") {
            return None;
        }
        let variable = terms::take_variable_name(&mut ahead).to_owned();
        let member = ahead.take_while(|c| c.is_alphanumeric() || "_.[]".contains(c));
        ahead.skip_blanks();
        let is_plain = if ahead.skip("=") {
            member.is_empty()
        } else if ahead.skip("+=") || ahead.skip("-=") || ahead.skip_word("in") {
            false
        } else {
            return None;
        };
        ahead.skip_blanks_and_line_ends();
        self.cursor = ahead;
        Some(Assignment { variable, is_plain })
    }

    fn command(&mut self) -> Command {
        self.pay_for_node();
        self.cursor.skip_blanks();
        let has_call_operator = self.cursor.skip("&") || self.cursor.skip_word(".");
        let mut command = Command { has_call_operator, ..Command::default() };
        loop {
            self.cursor.skip_blanks();
            if self.cursor.peek().is_none_or(|c| "\n;|&)}".contains(c)) {
                return command;
            }
            if self.parse_redirect_into(&mut command.redirects) {
                continue;
            }
            let argument = self.argument();
            let is_block = argument.is_script_block();
            command.arguments.push(argument);
            // The next statement needs no separator after `if (a) { b }`.
            if is_block && command.starts_with_keyword() {
                return command;
            }
        }
    }

    /// Parses a redirection such as `> f`, `2>> f` or `2>&1`, and says whether one came next.
    fn parse_redirect_into(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let mut ahead = Cursor { rest: self.cursor.rest };
        let stream = ahead.take_if(|c| c == '*' || c.is_ascii_digit());
        if !ahead.skip(">") {
            return false;
        }
        self.cursor = ahead;
        let joins_output = self.cursor.skip("&1");
        if !joins_output {
            let how = if self.cursor.skip(">") { How::Append } else { How::Replace };
            let takes_output = matches!(stream, None | Some('1' | '*'));
            self.cursor.skip_blanks();
            redirects.push(Redirect { how, takes_output, target: self.term() });
        }
        true
    }

    fn argument(&mut self) -> Argument {
        let mut terms = vec![self.term()];
        self.cursor.skip_blanks();
        while self.cursor.skip(",") {
            self.cursor.skip_blanks_and_line_ends();
            terms.push(self.term());
            self.cursor.skip_blanks();
        }
        Argument { terms }
    }
}
