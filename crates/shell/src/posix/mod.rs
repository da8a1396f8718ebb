//! Follows a line of bash or zsh, in the order in which the shell would run it.
//!
//! The [`Walker`] is recursive, because the language is: a list holds statements, a statement holds
//! words, and a word can hold a list again, as in `$(…)`. Its methods are spread over this module's
//! files by the construct that they handle. No other module knows the parser.
//!
//! Where it cannot be known whether a command runs, the walker assumes that it does. So
//! `if x; then rm a; else rm b; fi` deletes both files. A variable that is set in such a branch is
//! not known afterwards.
//!
//! Two parameters go nearly everywhere. `source` is the text that the syntax tree points into, and
//! `input` is the standard input, if that is known.

mod aliases;
mod choices;
mod commands;
mod compound;
mod forced_redirects;
mod functions;
mod launchers;
mod lists;
mod parse;
mod redirects;
mod statements;
mod words;

use std::collections::BTreeMap;
use std::mem;

use parse::Parsed;

use crate::definitions::Definitions;
use crate::effect::Word;
use crate::state::{Audience, Outcome, State, Status};

/// Records the effects of a whole command line.
pub fn read_line(state: &mut State, line: &str, definitions: &Definitions) {
    let mut walker = Walker::new(state, Some(definitions));
    walker.walk_text(line, None);
    walker.run_traps();
}

/// Records the effects of one program that something other than bash or zsh starts.
pub fn read_program(state: &mut State, words: &[Word], input: Option<&str>) -> Outcome {
    Walker::new(state, None).run_program(words, input)
}

struct Walker<'w, 'a> {
    state: &'w mut State<'a>,
    /// The user's aliases and functions. A shell that the line starts does not have them.
    definitions: Option<&'w Definitions>,
    /// False inside one of the user's functions, where the snapshot has expanded aliases already.
    expands_aliases: bool,
    /// The aliases that are being expanded. They are not expanded again, or `ls='ls -F'` would
    /// loop.
    aliases_in_use: Vec<String>,
    /// The text of each function that the line has defined, by its name.
    functions: BTreeMap<String, String>,
    /// The variables that the running function has declared `local`.
    local_names: Vec<String>,
    /// The code that `trap` has left for the present shell to run later.
    traps: Vec<String>,
}

impl<'w, 'a> Walker<'w, 'a> {
    fn new(state: &'w mut State<'a>, definitions: Option<&'w Definitions>) -> Self {
        Walker {
            state,
            definitions,
            expands_aliases: true,
            aliases_in_use: Vec::new(),
            functions: BTreeMap::new(),
            local_names: Vec::new(),
            traps: Vec::new(),
        }
    }

    /// Parses `source` and walks it.
    fn walk_text(&mut self, source: &str, input: Option<&str>) -> Outcome {
        if self.state.budget.is_past_limit() || !self.state.budget.spend(1 + source.len() / 64) {
            return Outcome::default();
        }
        match parse::parse(source) {
            Parsed::Whole(list) => return self.walk_list(&list, source, input),
            // The shell runs the lines that come before the one that it cannot parse.
            Parsed::UpToError(list) => {
                self.walk_list(&list, source, input);
                if !self.state.budget.is_past_limit() {
                    self.state.record_script(&[], source);
                }
            }
            Parsed::UpToLimit(list) => {
                self.walk_list(&list, source, input);
                self.state.budget.give_up();
            }
            Parsed::Refused => self.state.budget.give_up(),
        }
        Outcome::default()
    }

    /// Walks code whose changes to the folder and to variables end with it.
    fn in_subshell(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let Some(outer) = self.state.copy_scope() else {
            return Outcome::default();
        };
        let outer_traps = mem::take(&mut self.traps);
        let outcome = walk(self);
        self.run_traps();
        self.traps = outer_traps;
        self.state.scope = outer;
        outcome
    }

    /// Walks code that may or may not run, and says whether it succeeds if it does.
    fn in_branch(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Status {
        let Some(before) = self.state.copy_scope() else {
            return Status::Unknown;
        };
        let outcome = self.with_audience(self.state.audience.without_model(), walk);
        self.state.scope.forget_changes_since(&before);
        outcome.status
    }

    /// Walks code whose output goes to `audience`.
    fn with_audience(
        &mut self,
        audience: Audience,
        walk: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let outer = mem::replace(&mut self.state.audience, audience);
        let outcome = walk(self);
        self.state.audience = outer;
        outcome
    }

    /// Walks code one level deeper, unless that is too deep. Every recursion passes through here.
    fn nested(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if !self.state.budget.descend() {
            return Outcome::default();
        }
        let outcome = walk(self);
        self.state.budget.ascend();
        outcome
    }
}
