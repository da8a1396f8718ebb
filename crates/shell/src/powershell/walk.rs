//! Goes through a parsed line of PowerShell, and records what it does.
//!
//! Each function returns the output of what it walked, as words. So `$f = 'a.txt'; Remove-Item $f`
//! names its file. The output of nearly every command is one [`Word::Unknown`].

use std::mem;

use super::parameters::Value;
use super::paths::literal_path;
use super::syntax::{Argument, Block, Command, Piece, Redirect, Statement, Term};
use super::{cmdlets, parser, start_process, variables};
use crate::effect::Word;
use crate::state::{Audience, State};
use crate::{posix, programs};

/// Records the effects of a whole command line.
pub fn read_line(state: &mut State, line: &str) {
    if state.budget.spend(1 + line.len() / 64) {
        let block = parser::parse(line, &mut state.budget);
        walk_block(state, &block, state.audience);
    }
}

/// `audience` is who reads the block's output.
fn walk_block(state: &mut State, block: &Block, audience: Audience) -> Vec<Word> {
    if !state.budget.descend() {
        return vec![Word::Unknown];
    }
    let mut output = Vec::new();
    for statement in block {
        output.extend(walk_statement(state, statement, audience));
    }
    state.budget.ascend();
    output
}

fn walk_statement(state: &mut State, statement: &Statement, audience: Audience) -> Vec<Word> {
    let output = walk_pipeline(state, statement, audience);
    let Some(assignment) = &statement.assignment else {
        return output;
    };
    variables::set(state, &assignment.variable, if assignment.is_plain { &output } else { &[] });
    Vec::new()
}

fn walk_pipeline(state: &mut State, statement: &Statement, audience: Audience) -> Vec<Word> {
    let mut output = Vec::new();
    for (index, command) in statement.pipeline.iter().enumerate() {
        let is_output_taken = index + 1 < statement.pipeline.len()
            || statement.assignment.is_some()
            || command.redirects.iter().any(|redirect| redirect.takes_output);
        let audience = match statement.pipeline.get(index + 1).and_then(Command::name) {
            Some(next) if cmdlets::takes_files_from_pipeline(&next) => Audience::Command,
            _ if is_output_taken => Audience::Other,
            _ => audience,
        };
        let outer_audience = mem::replace(&mut state.audience, audience);
        output = walk_command(state, command, &output);
        state.audience = outer_audience;
        for redirect in &command.redirects {
            walk_redirect(state, redirect);
        }
    }
    output
}

fn walk_redirect(state: &mut State, redirect: &Redirect) {
    if let [Piece::Variable(name)] = &redirect.target.pieces[..]
        && name.eq_ignore_ascii_case("null")
    {
        return;
    }
    let words = evaluate_term(state, &redirect.target);
    let file = literal_path(state, words.first().unwrap_or(&Word::One));
    if !programs::write_each(state, &[file], redirect.how.clone(), None).is_complete() {
        state.record_script(&[], "");
    }
}

/// `input` is the output of the command before it in the pipeline.
fn walk_command(state: &mut State, command: &Command, input: &[Word]) -> Vec<Word> {
    if !state.budget.spend(1) || walk_loop(state, command, input).is_some() {
        return vec![Word::Unknown];
    }
    // A cmdlet such as `Where-Object` gives its block a `$_` of its own.
    if !command.starts_with_keyword() && command.arguments.iter().any(Argument::is_script_block) {
        variables::set(state, "_", &[]);
    }
    let mut values = Vec::new();
    for argument in &command.arguments {
        let value = evaluate_argument(state, argument);
        if let Some(Piece::Splat(_)) = argument.only_piece() {
            let alone = |word| Value { is_bare: false, has_commas: false, words: vec![word] };
            values.extend(value.words.into_iter().map(alone));
        } else {
            values.push(value);
        }
    }
    let Some((first, args)) = values.split_first() else {
        return Vec::new();
    };
    if starts_program(command) {
        let program = match first.words.first() {
            Some(Word::Known(program)) => Word::of(program),
            _ if is_named_for_git(&command.arguments[0]) => Word::of("git"),
            _ => Word::One,
        };
        let name = programs::name_of(&program);
        if let Some(path) = cmdlets::computed_path(state, &name, args) {
            return vec![path];
        }
        if state.audience == Audience::Command
            && let Some(files) = cmdlets::listed_files(state, &name, args)
        {
            return files;
        }
        run(state, &program, args, input);
    } else if !first.is_bare && args.is_empty() {
        return first.words.clone();
    }
    vec![Word::Unknown]
}

/// Walks `foreach ($x in …) { … }` or `… | ForEach-Object { … }`, once for each item.
///
/// `None` if `command` is neither.
fn walk_loop(state: &mut State, command: &Command, input: &[Word]) -> Option<()> {
    if !matches!(command.name()?.as_str(), "foreach" | "foreach-object" | "%") {
        return None;
    }
    let pieces: Vec<_> = command.arguments[1..].iter().map(Argument::only_piece).collect();
    let (variable, mut items, body) = match pieces[..] {
        [Some(body @ Piece::ScriptBlock(_))] => ("_", input.to_vec(), body),
        [Some(Piece::Output(head)), Some(body @ Piece::ScriptBlock(_))] if head.len() == 1 => {
            let variable = head[0].assignment.as_ref()?.variable.as_str();
            (variable, walk_pipeline(state, &head[0], Audience::Other), body)
        }
        _ => return None,
    };
    if items.is_empty() {
        items.push(Word::Unknown);
    }
    for item in items {
        variables::set(state, variable, &[item]);
        evaluate_piece(state, body);
    }
    variables::set(state, variable, &[]);
    Some(())
}

/// Whether `program` is one like `$git` or `(Get-Command git).Source`.
fn is_named_for_git(program: &Argument) -> bool {
    let name = match program.terms[0].pieces.first() {
        Some(Piece::Variable(name)) => Some(name.as_str()),
        Some(Piece::Output(block)) => last_word_of(block),
        _ => None,
    };
    name.is_some_and(programs::is_named_for_git)
}

fn last_word_of(block: &Block) -> Option<&str> {
    block.last()?.pipeline.last()?.arguments.last()?.terms.last()?.bare_text()
}

/// Whether `command` runs a cmdlet or a program. Otherwise it is a keyword or an expression.
fn starts_program(command: &Command) -> bool {
    let Some(first) = command.arguments.first().and_then(|argument| argument.terms.first()) else {
        return false;
    };
    if command.has_call_operator {
        // The block of `& { … }` has been walked already.
        return !matches!(first.pieces[..], [Piece::ScriptBlock(_)]);
    }
    let Some(Piece::Text(text)) = first.pieces.first() else {
        return false;
    };
    // `-not $x`, `!$x`, `[int]$x` and `1..3` are expressions.
    let is_expression =
        text.starts_with(['-', '!', '[']) || text.chars().all(|c| c.is_ascii_digit() || c == '.');
    first.is_bare && !is_expression && !command.starts_with_keyword()
}

fn run(state: &mut State, program: &Word, args: &[Value], input: &[Word]) {
    let name = programs::name_of(program);
    if let ("invoke-expression" | "iex", [code]) = (name.as_str(), args)
        && let [Word::Known(code)] = &code.words[..]
    {
        read_line(state, code);
        return;
    }
    if matches!(name.as_str(), "start-process" | "saps" | "start")
        && let Some(code) = start_process::as_code(args)
        && let Some(outer) = state.copy_scope()
    {
        read_line(state, &code);
        state.scope = outer;
        // It may also send the program's output to a file.
        state.record_script(&[], "");
        return;
    }
    match cmdlets::read(state, &name, args, input) {
        Some(reading) if reading.is_complete() => {}
        Some(_) => {
            let words: Vec<Word> = args.iter().flat_map(|arg| arg.words.clone()).collect();
            state.record_script(&words, "");
        }
        None => {
            let mut words = vec![program.clone()];
            for arg in args {
                words.extend(words_for_program(&name, arg));
            }
            let input = match input {
                [Word::Known(text)] => Some(format!("{text}\n")),
                _ => None,
            };
            posix::read_program(state, &words, input.as_deref());
        }
    }
}

/// What the program `name` receives for `arg`.
fn words_for_program(name: &str, arg: &Value) -> Vec<Word> {
    // A program gets `a,b` as it was typed.
    if arg.has_commas {
        let texts: Option<Vec<&str>> = arg.words.iter().map(Word::known).collect();
        return vec![texts.map_or(Word::Unknown, |texts| Word::of(texts.join(",")))];
    }
    match &arg.words[..] {
        // This only tells PowerShell to leave the rest of the line alone.
        [Word::Known(text)] if arg.is_bare && text == "--%" => Vec::new(),
        // Whether a wildcard is expanded depends on the system and on the program. Git matches
        // wildcards itself, so for git it makes no difference.
        [Word::Known(text)] if arg.is_bare && text.contains('*') && name != "git" => {
            vec![Word::Unknown]
        }
        words => words.to_vec(),
    }
}

fn evaluate_argument(state: &mut State, argument: &Argument) -> Value {
    let mut words = Vec::new();
    for term in &argument.terms {
        words.extend(evaluate_term(state, term));
    }
    let is_bare = argument.terms.iter().all(|term| term.is_bare);
    Value { is_bare, has_commas: argument.terms.len() > 1, words }
}

fn evaluate_term(state: &mut State, term: &Term) -> Vec<Word> {
    // On its own, a variable or a bracket may stand for a list. Within text it is part of one word.
    if let [only] = &term.pieces[..] {
        return evaluate_piece(state, only);
    }
    let mut text = String::new();
    let mut is_known = true;
    for piece in &term.pieces {
        match Word::join(&evaluate_piece(state, piece)) {
            Some(part) => text.push_str(&part),
            None => is_known = false,
        }
    }
    let starts_with_text = matches!(term.pieces.first(), Some(Piece::Text(_)));
    if is_known {
        vec![Word::Known(text)]
    } else if starts_with_text {
        vec![Word::One]
    } else {
        vec![Word::Unknown]
    }
}

fn evaluate_piece(state: &mut State, piece: &Piece) -> Vec<Word> {
    // A loop walks the same pieces many times.
    if !state.budget.spend(1) {
        return vec![Word::Unknown];
    }
    match piece {
        Piece::Text(text) => return vec![Word::of(text)],
        Piece::Variable(name) | Piece::Splat(name) => {
            let words = variables::get(state, name);
            // `$x = "$x$x"` doubles a value each time, so its length has to be paid for.
            let cost = words.iter().map(|word| 1 + word.known().map_or(0, str::len) / 64).sum();
            if state.budget.spend(cost) {
                return words;
            }
        }
        Piece::Output(block) => return walk_block(state, block, Audience::Other),
        Piece::ScriptBlock(block) => {
            if let Some(before) = state.copy_scope() {
                walk_block(state, block, Audience::Other);
                state.scope.forget_changes_since(&before);
            }
        }
        // A method can do anything: `[IO.File]::WriteAllText('a.txt', $text)`.
        Piece::MethodCall(block) => {
            let args = walk_block(state, block, Audience::Other);
            state.record_script(&args, "");
        }
        Piece::Unknown => {}
    }
    vec![Word::Unknown]
}
