//! Turns a parsed word into arguments, and walks the commands that it holds.
//!
//! This module fills in variables and `$(…)`. What comes after that (braces, splitting and globs)
//! needs no parser, and is left to `expand`.

use shuck_ast::{self as ast, AssignmentValue, HeredocBodyPart, StmtSeq, WordPart, WordPartNode};

use super::Walker;
use super::commands::is_program_next;
use super::parse::text_at;
use crate::effect::Word;
use crate::expand::{self, Pattern};
use crate::programs::is_named_for_git;
use crate::programs::wrappers::Assignment;
use crate::state::{Audience, UNKNOWN_TEXT};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Unquoted,
    DoubleQuoted,
}

impl Walker<'_, '_> {
    pub(super) fn expand_words<'t>(
        &mut self,
        words: impl IntoIterator<Item = &'t ast::Word>,
        source: &str,
    ) -> Vec<Word> {
        let mut expanded = Vec::new();
        for word in words {
            expanded.extend(self.expand_word(word, source));
        }
        expanded
    }

    /// Expands the words of a command. A program such as `$(which git)` is taken for git.
    pub(super) fn expand_command(&mut self, words: &[&ast::Word], source: &str) -> Vec<Word> {
        let mut command = Vec::new();
        for word in words {
            let expanded = self.expand_word(word, source);
            if matches!(expanded[..], [Word::One | Word::Unknown])
                && is_named_for_git(text_at(word.span, source))
                && self.state.budget.spend(command.len())
                && is_program_next(&command)
            {
                command.push(Word::of("git"));
            } else {
                command.extend(expanded);
            }
        }
        command
    }

    /// The arguments that `word` becomes. There may be any number of them.
    pub(super) fn expand_word(&mut self, word: &ast::Word, source: &str) -> Vec<Word> {
        let typed = text_at(word.span, source);
        // The parser gives a command that has only assignments an empty name.
        if typed.is_empty() {
            return Vec::new();
        }
        if let Some(count) = count_skipped_arguments(typed) {
            return match self.state.copy_scope() {
                Some(scope) => scope.arguments_after(count),
                None => vec![Word::Unknown],
            };
        }
        let pattern = self.pattern_of(word, source);
        expand::to_words(self.state, pattern)
    }

    /// The value of `word` where it is neither split nor matched against files.
    pub(super) fn expand_value(&mut self, word: &ast::Word, source: &str) -> Word {
        let pattern = self.pattern_of(word, source);
        expand::to_value(self.state, pattern)
    }

    pub(super) fn expand_assignment(
        &mut self,
        assignment: &ast::Assignment,
        source: &str,
    ) -> Assignment {
        let name = assignment.target.name.to_string();
        let value = match &assignment.value {
            AssignmentValue::Scalar(word) => self.expand_value(word, source),
            AssignmentValue::Compound(_) => {
                self.walk_substitutions_in(text_at(assignment.span, source));
                Word::One
            }
        };
        if assignment.append {
            return Assignment { name, value: Word::One };
        }
        Assignment { name, value }
    }

    /// The heredoc's text, with [`UNKNOWN_TEXT`] for each part that is not known.
    pub(super) fn expand_heredoc(&mut self, heredoc: &ast::Heredoc, source: &str) -> String {
        let mut text = String::new();
        for part in &heredoc.body.parts {
            let value = match &part.kind {
                HeredocBodyPart::Literal(literal) => {
                    Some(literal.as_str(source, part.span).to_owned())
                }
                HeredocBodyPart::Variable(name) => self.state.variable(name.as_str()),
                HeredocBodyPart::CommandSubstitution { body, .. } => self.substitute(body, source),
                _ => self.expand_parameter(text_at(part.span, source)),
            };
            match value {
                Some(value) if self.state.budget.spend(value.len() / 256) => text.push_str(&value),
                _ => text.push(UNKNOWN_TEXT),
            }
        }
        text
    }

    /// Walks each `$(…)` in a construct that is otherwise of no interest, such as `[[ $(x) ]]`.
    ///
    /// The text is read as the body of a heredoc, where substitutions are all that counts. That
    /// saves walking every kind of expression that the parser has.
    pub(super) fn walk_substitutions_in(&mut self, construct: &str) {
        // A construct such as `${x:-$(y)}` would otherwise be found again, without end.
        let text = construct.strip_prefix('$').unwrap_or(construct);
        if text.contains("$(") || text.contains('`') {
            self.walk_text(&format!(": <<END_OF_CONSTRUCT\n{text}\nEND_OF_CONSTRUCT\n"), None);
        }
    }

    fn pattern_of(&mut self, word: &ast::Word, source: &str) -> Pattern {
        let mut pattern = Pattern::default();
        for part in &word.parts {
            self.add_part(&mut pattern, part, Quoting::Unquoted, source);
        }
        pattern
    }

    fn add_part(
        &mut self,
        pattern: &mut Pattern,
        part: &WordPartNode,
        quoting: Quoting,
        source: &str,
    ) {
        let typed = text_at(part.span, source);
        match &part.kind {
            WordPart::Literal(_) if quoting == Quoting::DoubleQuoted => {
                pattern.push_quoted(Some(&unescape_double_quoted(typed)));
            }
            WordPart::Literal(_) | WordPart::ZshQualifiedGlob(_) => pattern.push_unquoted(typed),
            WordPart::SingleQuoted { value, .. } => pattern.push_quoted(Some(value.slice(source))),
            WordPart::DoubleQuoted { parts, .. } => {
                pattern.push_quoted(Some(""));
                for part in parts {
                    self.add_part(pattern, part, Quoting::DoubleQuoted, source);
                }
            }
            // Inside a longer word, as in `"wip: $@"`, several arguments would split that word.
            WordPart::Variable(name) if name.as_str() == "@" => {
                match self.state.scope.count_arguments() {
                    Some(0 | 1) => self.add_value(pattern, self.state.variable("1"), quoting),
                    _ => pattern.push_unknown_words(),
                }
            }
            WordPart::Variable(name) => {
                self.add_value(pattern, self.state.variable(name.as_str()), quoting);
            }
            WordPart::CommandSubstitution { body, .. } => {
                let output = self.substitute(body, source);
                self.add_value(pattern, output, quoting);
            }
            WordPart::ProcessSubstitution { body, .. } => {
                self.with_audience(Audience::Other, |walker| {
                    walker.in_subshell(|walker| walker.walk_list(body, source, None))
                });
                pattern.push_quoted(Some("/dev/fd"));
            }
            // `"${files[@]}"` is several words, even in quotes.
            _ if typed.contains('@') => {
                self.walk_substitutions_in(typed);
                pattern.push_unknown_words();
            }
            _ => {
                let value = self.expand_parameter(typed);
                self.add_value(pattern, value, quoting);
            }
        }
    }

    fn add_value(&mut self, pattern: &mut Pattern, mut value: Option<String>, quoting: Quoting) {
        // `x=$x$x` doubles a value each time, so its length has to be paid for.
        if !self.state.budget.spend(value.as_ref().map_or(0, String::len) / 64) {
            value = None;
        }
        match quoting {
            Quoting::DoubleQuoted => pattern.push_quoted(value.as_deref()),
            Quoting::Unquoted => pattern.push_expansion(value.as_deref()),
        }
    }

    /// Walks the body of a `$(…)`, and returns its output if that is known.
    fn substitute(&mut self, body: &StmtSeq, source: &str) -> Option<String> {
        let outcome = self.with_audience(Audience::Command, |walker| {
            walker.in_subshell(|walker| walker.walk_list(body, source, None))
        });
        Some(outcome.output?.trim_end_matches('\n').to_owned())
    }

    fn expand_parameter(&mut self, typed: &str) -> Option<String> {
        self.walk_substitutions_in(typed);
        self.value_of_parameter(typed)
    }

    /// The value of `${name}`, `${name:-default}`, `${name:=default}`, `${name%suffix}` or
    /// `${name#prefix}`.
    ///
    /// Other forms are not known, and nor are these if they hold wildcards, quotes or expansions.
    /// Only a default may be a variable, as in `${name:-$1}`.
    fn value_of_parameter(&mut self, typed: &str) -> Option<String> {
        let inside = typed.strip_prefix("${")?.strip_suffix('}')?;
        let name_end = inside.find([':', '%', '#']).unwrap_or(inside.len());
        let (name, operation) = inside.split_at(name_end);
        if let Some(default) = operation.strip_prefix(":-") {
            return self.value_or_default(name, default);
        }
        if let Some(default) = operation.strip_prefix(":=") {
            let value = self.value_or_default(name, default);
            let word = value.clone().map_or(Word::One, Word::Known);
            self.state.scope.variables.insert(name.to_owned(), word);
            return value;
        }
        if !is_plain_text(inside) {
            return None;
        }
        let value = self.state.variable(name)?;
        let result = if operation.is_empty() {
            &value
        } else if operation.starts_with('%') {
            value.strip_suffix(operation.trim_start_matches('%')).unwrap_or(&value)
        } else if operation.starts_with('#') {
            value.strip_prefix(operation.trim_start_matches('#')).unwrap_or(&value)
        } else {
            return None;
        };
        Some(result.to_owned())
    }

    fn value_or_default(&self, name: &str, default: &str) -> Option<String> {
        // After a bare `local name`, the variable inherits no value.
        let is_unset = self.local_names.iter().any(|local| local == name)
            && !self.state.scope.variables.contains_key(name);
        let value = if is_unset { String::new() } else { self.state.variable(name)? };
        if !value.is_empty() {
            Some(value)
        } else if is_plain_text(default) {
            Some(default.to_owned())
        } else {
            self.state.variable(default.strip_prefix('$')?)
        }
    }
}

fn is_plain_text(typed: &str) -> bool {
    !typed.contains(['*', '?', '[', '$', '`', '~', '\\', '"', '\''])
}

/// How many arguments `typed` leaves out, if it stands for all the others: 0 for `"$@"`, and 1 for
/// `"${@:2}"`.
fn count_skipped_arguments(typed: &str) -> Option<usize> {
    let inside = typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(typed);
    if matches!(inside, "$@" | "${@}") {
        return Some(0);
    }
    let first: usize = inside.strip_prefix("${@:")?.strip_suffix('}')?.parse().ok()?;
    first.checked_sub(1)
}

/// What `typed` stands for between double quotes, where a backslash escapes only a few characters.
fn unescape_double_quoted(typed: &str) -> String {
    let mut text = String::with_capacity(typed.len());
    let mut chars = typed.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            text.push(c);
            continue;
        }
        match chars.next() {
            Some('\n') => {}
            Some(escaped @ ('$' | '`' | '"' | '\\')) => text.push(escaped),
            Some(other) => text.extend(['\\', other]),
            None => text.push('\\'),
        }
    }
    text
}
