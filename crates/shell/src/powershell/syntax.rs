//! A parsed line of PowerShell.
//!
//! The tree is much coarser than PowerShell's own. Nearly everything is a command with arguments:
//! `if (a) { b }` is the command `if` with two, and `$x -replace 'a'` is a command whose first
//! argument is a variable. That is enough to find each command that runs, wherever it is nested.

use crate::effect::How;

/// These do nothing but run the conditions and blocks that follow them.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "begin", "break", "catch", "continue", "default", "do", "else", "elseif", "end", "exit",
    "filter", "finally", "for", "foreach", "function", "if", "param", "process", "switch", "throw",
    "trap", "try", "until", "while",
];

/// Statements, in the order in which they run.
pub type Block = Vec<Statement>;

/// A pipeline, whose output may be assigned to a variable.
pub struct Statement {
    pub assignment: Option<Assignment>,
    pub pipeline: Vec<Command>,
}

pub struct Assignment {
    /// The variable's name, without its `$`.
    pub variable: String,
    /// Whether the variable becomes exactly the output. It does not in `$x += …` or `$x.y = …`.
    pub is_plain: bool,
}

#[derive(Default)]
pub struct Command {
    /// Whether it starts with `&` or `.`, which run even a string or a variable as a program.
    pub has_call_operator: bool,
    /// The command's name is the first.
    pub arguments: Vec<Argument>,
    pub redirects: Vec<Redirect>,
}

/// One argument. It has several terms if it is a list, like `a.txt, b.txt`.
pub struct Argument {
    pub terms: Vec<Term>,
}

/// A word, a string, a variable or something in brackets.
pub struct Term {
    /// Whether it starts with plain text. Only such a term can be a command's or a parameter's
    /// name.
    pub is_bare: bool,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    Text(String),
    /// `$name`, without the `$`.
    Variable(String),
    /// `@name`, which makes an argument of each item of that variable.
    Splat(String),
    /// `( … )`, `$( … )` or `@( … )`, which stands for its output.
    Output(Block),
    /// `{ … }`, which may run any number of times.
    ScriptBlock(Block),
    /// The arguments of a method that is called on what comes before, as in `$f.Delete()`.
    MethodCall(Block),
    /// Something whose value cannot be known, such as the `.Name` of `$f.Name`.
    Unknown,
}

pub struct Redirect {
    pub how: How,
    /// Whether it takes the command's output, and not just its errors, for example.
    pub takes_output: bool,
    pub target: Term,
}

impl Argument {
    /// Its only piece, if it has no more.
    pub fn only_piece(&self) -> Option<&Piece> {
        match &self.terms[..] {
            [term] if term.pieces.len() == 1 => term.pieces.first(),
            _ => None,
        }
    }

    pub fn is_script_block(&self) -> bool {
        matches!(self.only_piece(), Some(Piece::ScriptBlock(_)))
    }
}

impl Term {
    /// Its text, if it is nothing but plain text outside quotes.
    pub fn bare_text(&self) -> Option<&str> {
        match &self.pieces[..] {
            [Piece::Text(text)] if self.is_bare => Some(text),
            _ => None,
        }
    }

    /// Adds `c` to the text at its end.
    pub fn push(&mut self, c: char) {
        match self.pieces.last_mut() {
            Some(Piece::Text(text)) => text.push(c),
            _ => self.pieces.push(Piece::Text(c.to_string())),
        }
    }
}

impl Command {
    /// Its first word in lower case, if that is plain text.
    pub fn name(&self) -> Option<String> {
        Some(self.arguments.first()?.terms.first()?.bare_text()?.to_lowercase())
    }

    pub fn starts_with_keyword(&self) -> bool {
        self.name().is_some_and(|name| KEYWORDS.contains(&name.as_str()))
    }
}
