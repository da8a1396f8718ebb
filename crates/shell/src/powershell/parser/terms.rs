//! Parses one term: a bare word, a string, a variable, or something in brackets.
//!
//! How a term starts decides where it ends. `a'b'c` is one word, but `'a'b` is two. `$x/a` is a
//! path that starts with the variable, but `$x.a` is one of the variable's properties.

use super::Parser;
use super::cursor::Cursor;
use crate::powershell::syntax::{Piece, Term};
use crate::quote::{is_powershell_double_quote, is_powershell_single_quote};

impl Parser<'_> {
    pub(super) fn term(&mut self) -> Term {
        self.pay_for_node();
        let mut term = Term { is_bare: false, pieces: Vec::new() };
        if self.cursor.skip("{") || self.cursor.skip("@{") {
            term.pieces.push(Piece::ScriptBlock(self.nested_statements()));
        } else if self.cursor.skip("(") || self.cursor.skip("$(") || self.cursor.skip("@(") {
            term.pieces.push(Piece::Output(self.nested_statements()));
            self.add_members(&mut term);
        } else if self.add_here_string(&mut term) || self.add_string(&mut term) {
            self.add_members(&mut term);
        } else if self.cursor.skip("$") {
            self.add_after_dollar(&mut term);
            self.add_members(&mut term);
            self.add_bare_text(&mut term);
        } else if self.cursor.skip("@") {
            term.pieces.push(Piece::Splat(take_variable_name(&mut self.cursor).to_owned()));
            self.add_bare_text(&mut term);
        } else {
            term.is_bare = true;
            self.add_bare_text(&mut term);
            self.add_static_call(&mut term);
        }
        term
    }

    /// Adds text outside quotes, up to the end of the word.
    fn add_bare_text(&mut self, term: &mut Term) {
        while let Some(c) = self.cursor.peek() {
            let continues_line =
                ["`\n", "`\r\n"].iter().any(|text| self.cursor.rest.starts_with(text));
            if c.is_whitespace() || ";|&(){},".contains(c) || continues_line {
                return;
            }
            if !self.add_string(term) {
                self.add_expandable_char(term);
            }
        }
    }

    /// Adds a string in single or double quotes, and says whether one came next.
    fn add_string(&mut self, term: &mut Term) -> bool {
        let is_single = self.cursor.take_if(is_powershell_single_quote).is_some();
        if !is_single && self.cursor.take_if(is_powershell_double_quote).is_none() {
            return false;
        }
        let is_quote =
            if is_single { is_powershell_single_quote } else { is_powershell_double_quote };
        start_text(term);
        while let Some(c) = self.cursor.peek() {
            if is_quote(c) {
                self.cursor.take();
                // Two quotes in a row stand for one.
                match self.cursor.take_if(is_quote) {
                    Some(second) => term.push(second),
                    None => break,
                }
            } else if is_single {
                self.cursor.take();
                term.push(c);
            } else {
                self.add_expandable_char(term);
            }
        }
        true
    }

    /// Adds a here-string, and says whether one came next.
    ///
    /// It runs from the line after `@'` to a line that starts with `'@`. Quotes inside it are text.
    fn add_here_string(&mut self, term: &mut Term) -> bool {
        let is_single = self.cursor.skip("@'");
        if !is_single && !self.cursor.skip("@\"") {
            return false;
        }
        // The first line end is left in place, so that an empty string's end is found too.
        self.cursor.take_while(|c| c != '\n');
        let body = self.cursor.take_until(if is_single { "\n'@" } else { "\n\"@" });
        let body = body.strip_prefix('\n').unwrap_or(body);
        let body = body.strip_suffix('\r').unwrap_or(body);
        if is_single {
            term.pieces.push(Piece::Text(body.to_owned()));
            return true;
        }
        start_text(term);
        let mut inner = Parser { cursor: Cursor { rest: body }, budget: self.budget };
        while inner.cursor.peek().is_some() {
            inner.add_expandable_char(term);
        }
        true
    }

    /// Adds the next character where `$` and the backtick are special, with what belongs to it.
    fn add_expandable_char(&mut self, term: &mut Term) {
        match self.cursor.take() {
            Some('$') => self.add_after_dollar(term),
            Some('`') => self.add_after_backtick(term),
            Some(c) => term.push(c),
            None => {}
        }
    }

    fn add_after_dollar(&mut self, term: &mut Term) {
        self.pay_for_node();
        if self.cursor.skip("(") {
            term.pieces.push(Piece::Output(self.nested_statements()));
            return;
        }
        match take_variable_name(&mut self.cursor) {
            "" => term.push('$'),
            name => term.pieces.push(Piece::Variable(name.to_owned())),
        }
    }

    fn add_after_backtick(&mut self, term: &mut Term) {
        match self.cursor.take() {
            Some('n') => term.push('\n'),
            Some('r') => term.push('\r'),
            Some('t') => term.push('\t'),
            // These stand for control characters, or for a character by its number.
            Some('0' | 'a' | 'b' | 'e' | 'f' | 'u' | 'v') => term.pieces.push(Piece::Unknown),
            Some(c) => term.push(c),
            None => {}
        }
    }

    /// Adds each `.Name`, `[0]` and `.Method(…)` that follows a value.
    fn add_members(&mut self, term: &mut Term) {
        while self.cursor.rest.starts_with(['.', '[']) || self.cursor.rest.starts_with("::") {
            self.pay_for_node();
            self.cursor.take_while(|c| c.is_alphanumeric() || "_.:[]$-".contains(c));
            if self.cursor.skip("(") {
                term.pieces.push(Piece::MethodCall(self.nested_statements()));
            } else {
                term.pieces.push(Piece::Unknown);
            }
        }
    }

    /// Adds the arguments in `[IO.File]::Delete(…)`, whose start has been read as a bare word.
    fn add_static_call(&mut self, term: &mut Term) {
        if term.bare_text().is_some_and(|text| text.contains("]::")) && self.cursor.skip("(") {
            term.pieces.push(Piece::MethodCall(self.nested_statements()));
            self.add_members(term);
        }
    }
}

/// Takes what follows a `$`: `name`, `env:NAME` or `{any name}`. It is empty if no name follows.
pub(super) fn take_variable_name<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    if cursor.skip("{") {
        return cursor.take_until("}");
    }
    let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '?';
    let start = cursor.rest;
    cursor.take_while(is_name_char);
    if cursor.rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(is_name_char)) {
        cursor.take();
        cursor.take_while(is_name_char);
    }
    &start[..start.len() - cursor.rest.len()]
}

/// Makes sure that `term` ends in text. So `''` is a word, and `"$x"` is a string and no variable.
fn start_text(term: &mut Term) {
    if !matches!(term.pieces.last(), Some(Piece::Text(_))) {
        term.pieces.push(Piece::Text(String::new()));
    }
}
