//! Braces, `~`, splitting and globs.

use crate::Word;
use crate::state::Shell;

/// In a [`Pattern`]: unknown text, unknown words, the end of a word, and an empty pair of quotes.
const TEXT: char = '\0';
const WORDS: char = '\u{1}';
const BREAK: char = '\u{2}';
const QUOTES: char = '\u{3}';

const MOST_ALTERNATIVES: usize = 1024;

/// A word whose variables and substitutions are filled in. A backslash guards what was quoted.
#[derive(Default)]
pub struct Pattern(String);

/// A part of a word. `None` is not known.
pub enum Piece<'a> {
    /// As typed, outside quotes.
    Bare(&'a str),
    Quoted(Option<&'a str>),
    /// An expansion outside quotes.
    Split(Option<&'a str>),
    /// `"$@"`.
    Words(Option<Vec<Option<String>>>),
}

impl Pattern {
    pub fn push(&mut self, piece: Piece) {
        match piece {
            Piece::Bare(text) => self.0 += &text.replace("\\\n", ""),
            Piece::Quoted(Some("")) => self.0.push(QUOTES),
            Piece::Quoted(Some(text)) => text.chars().for_each(|c| self.guarded(c, "*?[")),
            Piece::Quoted(None) => self.0.push(TEXT),
            Piece::Split(Some(text)) => text.chars().for_each(|c| {
                if c.is_ascii_whitespace() {
                    self.0.extend([c, BREAK])
                } else {
                    self.guarded(c, "")
                }
            }),
            Piece::Split(None) | Piece::Words(None) => self.0.push(WORDS),
            Piece::Words(Some(words)) => {
                for (at, word) in words.iter().enumerate() {
                    self.0.extend([' ', BREAK].into_iter().filter(|_| at > 0));
                    self.push(Piece::Quoted(word.as_deref()));
                }
            }
        }
    }

    fn guarded(&mut self, c: char, also: &str) {
        if "\\{},~".contains(c) || also.contains(c) {
            self.0.push('\\');
        }
        self.0.push(c);
    }
}

/// The characters that no backslash guards, with their places.
fn active(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut guarded = false;
    text.char_indices().filter(move |(_, c)| {
        let was_guarded = guarded;
        guarded = !was_guarded && *c == '\\';
        !was_guarded
    })
}

fn literal(text: &str) -> String {
    let mut chars = text.chars();
    let plain = std::iter::from_fn(|| {
        chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })
    });
    plain.filter(|c| ![BREAK, QUOTES].contains(c)).collect()
}

/// What the text `raw` stands for between double quotes.
pub fn in_double_quotes(raw: &str) -> String {
    let mut chars = raw.chars().peekable();
    let read = std::iter::from_fn(|| match chars.next()? {
        '\\' if chars.next_if_eq(&'\n').is_some() => Some(None),
        '\\' => Some(chars.next_if(|next| "$`\"\\".contains(*next)).or(Some('\\'))),
        c => Some(Some(c)),
    });
    read.flatten().collect()
}

fn has_wildcard(text: &str) -> bool {
    let last_bracket = text.rfind(']');
    active(text).any(|(at, c)| c == '*' || c == '?' || (c == '[' && last_bracket > Some(at)))
}

/// `text` with its first `{a,b}` or `{1..3}` spelled out, if it has one.
fn alternatives(text: &str) -> Option<Vec<String>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, c) in active(text) {
        match (c, open.last_mut()) {
            ('{', _) => open.push(vec![at]),
            (',', Some(marks)) => marks.push(at),
            ('}', Some(_)) => {
                let marks = [open.pop()?, vec![at]].concat();
                let mut choices: Vec<String> =
                    marks.windows(2).map(|pair| text[pair[0] + 1..pair[1]].to_owned()).collect();
                if let [only] = &choices[..] {
                    let ends = only.split_once("..").and_then(|(from, to)| {
                        Some((from.parse::<u32>().ok()?, to.parse::<u32>().ok()?, from.len()))
                    });
                    let Some((from, to, width)) = ends else { continue };
                    choices = (from.min(to)..=from.max(to))
                        .take(MOST_ALTERNATIVES + 1)
                        .map(|n| format!("{n:0width$}", width = if from > to { 1 } else { width }))
                        .collect();
                }
                let fits = choices.len() <= MOST_ALTERNATIVES && text.len() < 4096;
                return Some(if fits {
                    choices
                        .iter()
                        .map(|choice| [&text[..marks[0]], choice, &text[at + 1..]].concat())
                        .collect()
                } else {
                    vec![WORDS.into()]
                });
            }
            _ => {}
        }
    }
    None
}

impl Shell<'_> {
    pub fn expand(&mut self, Pattern(pattern): Pattern) -> Vec<Word> {
        let (mut waiting, mut words) = (vec![pattern], Vec::new());
        while let Some(text) = waiting.pop() {
            if text.contains(WORDS) || !self.afford(1 + text.len() / 64) {
                return vec![Word::Unknown];
            }
            if let Some(choices) = alternatives(&text) {
                waiting.extend(choices.into_iter().rev());
                continue;
            }
            for field in text.split_inclusive(BREAK) {
                // A break follows the white space that it stands for.
                let field = field.strip_suffix(BREAK).map_or(field, |field| {
                    field.strip_suffix(|c: char| c.is_ascii_whitespace()).unwrap_or(field)
                });
                match self.with_home(field) {
                    _ if field.is_empty() => {}
                    Some(field) if !has_wildcard(&field) => {
                        words.push(Word::Known(literal(&field)))
                    }
                    Some(field) => words.extend(self.glob(&field).unwrap_or(vec![Word::Unknown])),
                    None => words.push(if has_wildcard(field) { Word::Unknown } else { Word::One }),
                }
            }
        }
        words
    }

    pub fn unsplit(&self, Pattern(pattern): Pattern) -> Word {
        self.with_home(&pattern).map_or(Word::One, |text| Word::Known(literal(&text)))
    }

    /// `None` if any of it is unknown.
    fn with_home(&self, field: &str) -> Option<String> {
        let mut whole = Pattern::default();
        match field.strip_prefix('~') {
            _ if field.contains([TEXT, WORDS]) => None,
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                whole.push(Piece::Quoted(Some(&self.variable("HOME")?)));
                Some(whole.0 + rest)
            }
            _ => Some(field.to_owned()),
        }
    }

    /// With no match, the pattern stands for itself.
    fn glob(&mut self, pattern: &str) -> Option<Vec<Word>> {
        // Bash and zsh differ on it.
        if pattern.contains("**") {
            return None;
        }
        let pattern = pattern.replace(QUOTES, "");
        let mut found = vec![String::new()];
        for part in pattern.split_inclusive('/') {
            let (name, slash) = part.strip_suffix('/').map_or((part, ""), |name| (name, "/"));
            if !has_wildcard(name) {
                found.iter_mut().for_each(|path| *path += &literal(part));
                continue;
            }
            for start in std::mem::take(&mut found) {
                let folder = self.path(&Word::Known(format!("{start}.")))?;
                let made = self
                    .written
                    .keys()
                    .filter(|path| path.parent() == Some(&folder))
                    .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
                let mut names: Vec<String> =
                    self.files.list(&folder).into_iter().chain(made).collect();
                self.afford(1 + (names.len() + self.written.len()) / 16).then_some(())?;
                names.retain(|entry| {
                    (name.starts_with('.') || !entry.starts_with('.'))
                        && matches(name, entry, false)
                });
                names.sort();
                names.dedup();
                found.extend(
                    names
                        .iter()
                        .filter(|entry| slash.is_empty() || self.is_dir(&folder.join(entry)))
                        .map(|entry| format!("{start}{entry}{slash}")),
                );
            }
        }
        let listed = has_wildcard(pattern.trim_end_matches('/').rsplit('/').next()?);
        let exists = |word: &Word| {
            listed || self.path(word).is_some_and(|path| self.files.is_dir(&path).is_some())
        };
        let words: Vec<Word> = found.into_iter().map(Word::Known).filter(exists).collect();
        Some(if words.is_empty() { vec![Word::Known(literal(&pattern))] } else { words })
    }
}

pub fn matches(pattern: &str, text: &str, any_case: bool) -> bool {
    use gix_glob::wildmatch::Mode;
    gix_glob::wildmatch(
        pattern.into(),
        text.into(),
        if any_case { Mode::IGNORE_CASE } else { Mode::empty() },
    )
}
