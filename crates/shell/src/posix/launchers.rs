//! Programs that start other commands: wrappers such as `sudo`, nested shells, `eval`, `trap`,
//! `xargs` and `find -exec`.

use std::mem;

use super::Walker;
use crate::effect::Word;
use crate::options::Options;
use crate::programs::find::Find;
use crate::programs::wrappers::Wrapped;
use crate::programs::writers::delete_all_but_folders;
use crate::programs::xargs::{self, Plan};
use crate::programs::{Reading, SHELLS};
use crate::state::{Audience, Outcome};

impl Walker<'_, '_> {
    pub(super) fn run_wrapped(&mut self, wrapped: Wrapped, input: Option<&str>) -> Reading {
        let Wrapped { folder, assignments, words } = wrapped;
        let run = |walker: &mut Self| {
            walker.with_assignments(assignments, |walker| {
                walker.nested(|walker| walker.run_program(&words, input))
            })
        };
        Reading::Complete(match folder {
            // No subshell is used, because `builtin cd` has to change the folder.
            None => run(self),
            Some(folder) => self.in_subshell(|walker| {
                walker.state.change_folder(&folder);
                run(walker)
            }),
        })
    }

    pub(super) fn run_eval(&mut self, args: &[Word], input: Option<&str>) -> Reading {
        match Word::join(args) {
            Some(code) => Reading::Complete(self.walk_text(&code, input)),
            None => Reading::Incomplete,
        }
    }

    /// Keeps the code of `trap CODE SIGNAL` for [`Walker::run_traps`].
    pub(super) fn set_trap(&mut self, args: &[Word]) -> Reading {
        match &Options::parse_leading(args, &[]).operands[..] {
            [Word::Known(code), _, ..] if code != "-" => self.traps.push(code.clone()),
            [Word::One | Word::Unknown, ..] => return Reading::Incomplete,
            _ => {}
        }
        Reading::complete()
    }

    /// Each trap is taken to run when its shell ends, whatever its signal.
    pub(super) fn run_traps(&mut self) {
        for code in mem::take(&mut self.traps) {
            self.in_branch(|walker| walker.nested(|walker| walker.walk_text(&code, None)));
        }
    }

    /// Reads the code of `pwsh -Command CODE`, and of `cmd /c CODE`, which is much like it.
    ///
    /// Both stay scripts, since the first runs the user's profile and the second is read roughly.
    pub(super) fn run_windows_shell(&mut self, args: &[Word]) -> Reading {
        // Git Bash would take `/c` for a path, so there it is typed as `//c`.
        let starts_code = |arg: &Word| {
            let text = arg.known().unwrap_or_default().to_lowercase();
            matches!(text.as_str(), "-command" | "-c" | "/c" | "//c")
        };
        let Some(code) = args.splitn(2, starts_code).nth(1).and_then(Word::join) else {
            return Reading::UnknownProgram;
        };
        self.in_subshell(|walker| {
            (walker.state.read_powershell)(walker.state, &code);
            Outcome::default()
        });
        Reading::Incomplete
    }

    /// Reads a shell script that this very line has written, when `bash FILE` or `./FILE` runs it.
    ///
    /// Any other file is only a script. Taking each branch of a project's scripts to run would refuse
    /// much that does no harm.
    pub(super) fn run_new_script(
        &mut self,
        name: &str,
        words: &[Word],
        input: Option<&str>,
    ) -> Option<Outcome> {
        let is_given_to_shell = SHELLS.contains(&name);
        let (file, args) = words[usize::from(is_given_to_shell)..].split_first()?;
        let code = self.state.disk.text_written_to(&self.state.path_of(file)?)?.to_owned();
        let is_run_by_path = file.known()?.contains('/') && names_a_shell(code.lines().next()?);
        if !is_given_to_shell && !is_run_by_path {
            return None;
        }
        Some(self.nested(|walker| walker.walk_in_new_shell(&code, args, input)))
    }

    /// Reads the code of `bash -c CODE` and of `bash <<END`.
    pub(super) fn run_nested_shell(&mut self, args: &[Word], input: Option<&str>) -> Reading {
        let options = Options::parse_leading(args, &["o", "O"]);
        let only_checks_syntax = options.has(&["n"]);
        if only_checks_syntax {
            return Reading::complete();
        }
        if options.has(&["c"]) {
            let [Word::Known(code), rest @ ..] = &options.operands[..] else {
                return Reading::Incomplete;
            };
            // The first word after the code is `$0`.
            let args = rest.get(1..).unwrap_or_default();
            return Reading::Complete(self.walk_in_new_shell(code, args, input));
        }
        let runs_its_input = options.operands.is_empty() || options.has(&["s"]);
        match input {
            Some(code) if runs_its_input => {
                Reading::Complete(self.walk_in_new_shell(code, &options.operands, None))
            }
            _ => Reading::Incomplete,
        }
    }

    fn walk_in_new_shell(&mut self, code: &str, args: &[Word], input: Option<&str>) -> Outcome {
        let definitions = self.definitions.take();
        let outcome = self.in_subshell(|walker| {
            walker.state.scope.arguments = args.to_vec();
            walker.walk_text(code, input)
        });
        self.definitions = definitions;
        // The walk goes on past an `exit`, so the last command may not be the one that counts.
        Outcome::printing(outcome.output)
    }

    pub(super) fn run_xargs(&mut self, args: &[Word], input: Option<&str>) -> Reading {
        match xargs::plan(args, input) {
            Plan::Once(command) => self.run_as_child(&command),
            Plan::ForEach { command, placeholder, items } => {
                self.run_for_each(&command, &placeholder, &items);
            }
        }
        Reading::complete()
    }

    pub(super) fn run_find(&mut self, args: &[Word]) -> Reading {
        let mut find = Find::parse(args);
        // Listing folders takes time, so it is done only if something depends on the result.
        find.commands.retain(|command| self.could_have_effects(command));
        let needs_files =
            find.deletes || !find.commands.is_empty() || self.state.audience == Audience::Command;
        let found = if needs_files { find.search(self.state) } else { None };

        let files = found.unwrap_or(vec![Word::Unknown]);
        for command in &find.commands {
            self.run_for_each(command, "{}", &files);
        }
        let listing = listing_of(&files, find.separator);
        if find.deletes && !delete_all_but_folders(self.state, files).is_complete() {
            return Reading::Incomplete;
        }
        if find.writes_listing {
            return Reading::Incomplete;
        }
        Reading::printing(listing)
    }

    /// Tries the command of a `find -exec` on an unknown file, and takes back what that recorded.
    fn could_have_effects(&mut self, command: &[Word]) -> bool {
        let effects_so_far = mem::take(&mut self.state.effects);
        self.run_for_each(command, "{}", &[Word::Unknown]);
        let effects_of_command = mem::replace(&mut self.state.effects, effects_so_far);
        !effects_of_command.steps.is_empty()
    }

    /// Runs `command` once for each item, with the item in place of `placeholder`.
    fn run_for_each(&mut self, command: &[Word], placeholder: &str, items: &[Word]) {
        for item in items {
            let words: Vec<Word> =
                command.iter().map(|word| xargs::fill_in(word, placeholder, item)).collect();
            self.run_as_child(&words);
            if self.state.budget.is_past_limit() {
                break;
            }
        }
    }

    fn run_as_child(&mut self, words: &[Word]) {
        self.in_subshell(|walker| walker.nested(|walker| walker.run_program(words, None)));
    }
}

/// Whether `first_line` is one like `#!/usr/bin/env bash`.
fn names_a_shell(first_line: &str) -> bool {
    first_line.starts_with("#!") && first_line.split([' ', '/']).any(|word| SHELLS.contains(&word))
}

/// What `find` prints for `files`, if all of them are known.
fn listing_of(files: &[Word], separator: char) -> Option<String> {
    let mut listing = String::new();
    for file in files {
        listing.push_str(file.known()?);
        listing.push(separator);
    }
    Some(listing)
}
