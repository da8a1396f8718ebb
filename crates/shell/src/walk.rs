//! The walk over a parsed line. No other module knows the parser.

use std::collections::BTreeMap;
use std::path::PathBuf;

use shuck_ast::{self as ast, BinaryOp, Command, CompoundCommand, RedirectKind, WordPart};
use shuck_parser::parser::{Parser, ShellDialect, ShellProfile};

use crate::{Files, How, Start, Step, Word};

const MAX_DEPTH: usize = 24;
const MAX_ROUNDS: usize = 256;
const MAX_VARIABLES: usize = 64;
const MAX_VALUE: usize = 4096;
const PARSER_FUEL: usize = 100_000;

/// The shell's state, and the steps so far.
pub struct Shell<'a> {
    pub start: &'a Start<'a>,
    pub files: &'a dyn Files,
    /// The last known folder.
    pub cwd: PathBuf,
    /// Whether a `cd` has since gone somewhere unknown.
    pub lost: bool,
    pub steps: Vec<Step>,
    /// The variables whose values are known.
    pub variables: BTreeMap<String, String>,
    /// How many more loop rounds may be unrolled.
    rounds: usize,
    depth: usize,
}

/// `None` if the line does not parse.
pub fn steps(line: &str, start: &Start, files: &dyn Files) -> Option<Vec<Step>> {
    let cwd = start.cwd.into();
    let mut shell = Shell {
        start,
        files,
        cwd,
        lost: false,
        steps: Vec::new(),
        variables: BTreeMap::new(),
        rounds: MAX_ROUNDS,
        depth: 0,
    };
    shell.line(line)?;
    Some(shell.steps)
}

impl Shell<'_> {
    pub fn line(&mut self, src: &str) -> Option<()> {
        let depth = MAX_DEPTH.checked_sub(self.depth)?;
        let profile = ShellProfile::native(ShellDialect::Bash);
        let parsed = Parser::with_limits_and_profile(src, depth, PARSER_FUEL, profile).parse();
        parsed.is_ok().then(|| {
            self.depth += 1;
            self.list(&parsed.file.body, src);
            self.depth -= 1;
        })
    }

    pub fn subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.cwd.clone(), self.lost, self.variables.clone());
        let result = run(self);
        (self.cwd, self.lost, self.variables) = outer;
        result
    }

    pub fn set(&mut self, name: &str, value: &Word) {
        self.variables.remove(name);
        if let Some(value) = value.known()
            && value.len() <= MAX_VALUE
            && self.variables.len() < MAX_VARIABLES
        {
            self.variables.insert(name.into(), value.into());
        }
    }

    /// Walks what may or may not run, so that what it assigns is unknown afterwards.
    fn branch(&mut self, run: impl FnOnce(&mut Self)) {
        let before = self.variables.clone();
        run(self);
        self.variables.retain(|name, value| before.get(name) == Some(value));
    }

    fn list(&mut self, list: &ast::StmtSeq, src: &str) {
        list.stmts.iter().for_each(|stmt| self.stmt(stmt, src));
    }

    fn stmt(&mut self, mut stmt: &ast::Stmt, src: &str) {
        // A long chain leans left, so it is unrolled rather than recursed into.
        let mut rest = Vec::new();
        while let Command::Binary(pair) = &stmt.command {
            rest.push(pair);
            stmt = &pair.left;
        }
        if self.command(stmt, src).is_none() {
            self.variables.clear();
            self.script(text(stmt.span, src));
        }
        for pair in rest.into_iter().rev() {
            match pair.op {
                BinaryOp::And => self.stmt(&pair.right, src),
                BinaryOp::Or => self.branch(|shell| shell.stmt(&pair.right, src)),
                _ => self.subshell(|shell| shell.stmt(&pair.right, src)),
            }
        }
    }

    /// `None` if some of it cannot be read.
    fn command(&mut self, stmt: &ast::Stmt, src: &str) -> Option<()> {
        let mut input = "";
        for redirect in &stmt.redirects {
            let target = match &redirect.target {
                ast::RedirectTarget::Word(word) => self.word(word, src),
                ast::RedirectTarget::Heredoc(doc) => {
                    input = text(doc.body.span, src);
                    if doc.delimiter.expands_body && (input.contains("$(") || input.contains('`')) {
                        self.script(input);
                    }
                    continue;
                }
            };
            let how = match redirect.kind {
                RedirectKind::Output | RedirectKind::Clobber | RedirectKind::OutputBoth => {
                    How::Replace
                }
                RedirectKind::Append | RedirectKind::ReadWrite => How::Modify,
                _ => continue,
            };
            if target.known().and_then(|path| self.write(path, how)).is_none() {
                self.script("");
            }
        }
        match &stmt.command {
            Command::Simple(simple) => {
                let mut words = Vec::new();
                for assignment in &simple.assignments {
                    if let ast::AssignmentValue::Scalar(value) = &assignment.value {
                        let name = &assignment.target.name;
                        let value = self.word(value, src);
                        words.push(Word::Known(format!(
                            "{name}={}",
                            value.known().filter(|_| !assignment.append).unwrap_or("\0")
                        )));
                    }
                }
                let all = std::iter::once(&simple.name).chain(&simple.args);
                words.extend(all.flat_map(|word| self.expand(word, src)));
                if self.run(&words, input).is_none() {
                    self.script(&format!("{} {input}", text(simple.span, src)));
                }
            }
            Command::Builtin(_) => {}
            Command::Decl(clause) => {
                for operand in &clause.operands {
                    let ast::DeclOperand::Assignment(assignment) = operand else { return None };
                    let ast::AssignmentValue::Scalar(value) = &assignment.value else {
                        return None;
                    };
                    let value = self.word(value, src);
                    let name = assignment.target.name.as_str();
                    // These would change what a later git call does.
                    if assignment.append || name.starts_with("GIT_") {
                        return None;
                    }
                    self.set(name, &value);
                }
            }
            Command::Compound(CompoundCommand::Subshell(body)) => {
                self.subshell(|shell| shell.list(body, src))
            }
            Command::Compound(CompoundCommand::BraceGroup(body)) => self.list(body, src),
            Command::Compound(CompoundCommand::For(each)) => {
                let name = each.targets.first()?.name.as_ref()?;
                let mut values: Vec<_> =
                    each.words.iter().flatten().flat_map(|word| self.expand(word, src)).collect();
                match self.rounds.checked_sub(values.len()) {
                    Some(left) if !values.is_empty() => self.rounds = left,
                    _ => values = vec![Word::One],
                }
                for value in values {
                    self.set(name.as_str(), &value);
                    self.list(&each.body, src);
                }
            }
            Command::Compound(CompoundCommand::Case(choice)) => {
                self.word(&choice.word, src);
                for case in &choice.cases {
                    self.branch(|shell| shell.list(&case.body, src));
                }
            }
            Command::Compound(CompoundCommand::Time(time)) => {
                self.stmt(time.command.as_ref()?, src)
            }
            Command::Compound(CompoundCommand::Conditional(_))
                if !text(stmt.span, src).contains(['(', '`']) => {}
            Command::Compound(CompoundCommand::While(each)) => {
                self.list(&each.condition, src);
                self.branch(|shell| shell.list(&each.body, src));
            }
            Command::Compound(CompoundCommand::If(choice)) => {
                let others = choice.elif_branches.iter().flat_map(|(test, body)| [test, body]);
                let lists = [&choice.condition, &choice.then_branch].into_iter().chain(others);
                lists
                    .chain(&choice.else_branch)
                    .for_each(|list| self.branch(|shell| shell.list(list, src)));
            }
            _ => return None,
        }
        Some(())
    }

    fn expand(&mut self, word: &ast::Word, src: &str) -> Vec<Word> {
        self.glob(text(word.span, src)).unwrap_or_else(|| vec![self.word(word, src)])
    }

    /// The matches of an unquoted pattern whose wildcards are all in its last part.
    fn glob(&self, raw: &str) -> Option<Vec<Word>> {
        let (folder, pattern) = raw.split_at(raw.rfind('/').map_or(0, |slash| slash + 1));
        let plain = !raw.contains(['\'', '"', '\\', '$', '`', '{', '(', '~']);
        // After a script or a write, the disk may no longer show what will match.
        if !plain
            || self.lost
            || !self.steps.is_empty()
            || folder.contains(['*', '?', '['])
            || !pattern.contains(['*', '?'])
        {
            return None;
        }
        let mut names = self.files.list(&self.cwd.join(folder));
        names.retain(|name| {
            (pattern.starts_with('.') || !name.starts_with('.'))
                && gix_glob::wildmatch(
                    pattern.into(),
                    name.as_str().into(),
                    gix_glob::wildmatch::Mode::empty(),
                )
        });
        names.sort();
        (!names.is_empty())
            .then(|| names.iter().map(|name| Word::Known(format!("{folder}{name}"))).collect())
    }

    fn word(&mut self, word: &ast::Word, src: &str) -> Word {
        let value = self.parts(&word.parts, false, src);
        match (value, text(word.span, src).starts_with('~')) {
            (Word::Known(value), true) => match (self.start.home, value.strip_prefix("~/")) {
                (Some(home), Some(rest)) => Word::Known(format!("{}/{rest}", home.display())),
                _ => Word::One,
            },
            (value, _) => value,
        }
    }

    fn parts(&mut self, parts: &[ast::WordPartNode], quoted: bool, src: &str) -> Word {
        let unknown = || if quoted { Word::One } else { Word::Unknown };
        parts.iter().fold(Word::Known(String::new()), |word, part| {
            let raw = text(part.span, src);
            let next = match &part.kind {
                WordPart::Literal(_)
                    if !quoted
                        && raw.contains('\\')
                        && !raw.contains(['*', '?', '[', '{', '\n']) =>
                {
                    let pieces: Vec<_> =
                        raw.split(r"\\").map(|piece| piece.replace('\\', "")).collect();
                    Word::Known(pieces.join(r"\"))
                }
                WordPart::Literal(_) if raw.contains('\\') => unknown(),
                WordPart::Literal(_)
                    if !quoted
                        && (raw.contains(['*', '?'])
                            || raw.contains('[') && raw != "["
                            || raw.contains('{') && !raw.contains("@{")) =>
                {
                    Word::Unknown
                }
                WordPart::Literal(literal) => Word::Known(literal.as_str(src, part.span).into()),
                WordPart::SingleQuoted { value, dollar: false } => {
                    Word::Known(value.slice(src).into())
                }
                WordPart::DoubleQuoted { parts, .. } => self.parts(parts, true, src),
                WordPart::CommandSubstitution { body, .. }
                | WordPart::ProcessSubstitution { body, .. } => {
                    self.subshell(|shell| shell.list(body, src));
                    unknown()
                }
                WordPart::Variable(name) => match self.variables.get(name.as_str()) {
                    Some(value)
                        if quoted
                            || !value.is_empty()
                                && !value.contains([' ', '\t', '\n', '*', '?', '[']) =>
                    {
                        Word::Known(value.clone())
                    }
                    _ if name.as_str() == "@" => Word::Unknown,
                    _ => unknown(),
                },
                _ if raw.contains('@') => Word::Unknown,
                _ => unknown(),
            };
            match (word, next) {
                (Word::Known(start), Word::Known(end)) => Word::Known(start + &end),
                (Word::Unknown, _) | (_, Word::Unknown) => Word::Unknown,
                _ => Word::One,
            }
        })
    }
}

fn text(span: ast::Span, src: &str) -> &str {
    span.slice(src)
}
