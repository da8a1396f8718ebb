//! What an editing tool says that it does.

/// The effect of an edit, as its own input states it.
///
/// A shell command's effect has to be found by looking at the disk afterwards. An editing tool
/// spells its effect out, so its author is never in doubt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Statement {
    /// The file gets exactly this content.
    WholeFile(String),
    /// One piece of text takes the place of another.
    Substitution {
        /// The text that goes.
        old: String,
        /// The text that takes its place.
        new: String,
        /// Every match is replaced. Otherwise there must be exactly one.
        everywhere: bool,
    },
    /// These hunks are applied, from the top of the file down.
    Patch(Vec<Hunk>),
}

/// One part of a patch. Its place in the file is found by its text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// A line of the file somewhere above it, such as the first of its function.
    pub heading: Option<String>,
    /// Its lines. If all of them are added ones, they go to the end of the file.
    pub lines: Vec<HunkLine>,
    /// Its last line is the file's last.
    pub is_at_end: bool,
}

/// A line of a hunk, without its line end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HunkLine {
    /// It is in the file, and stays.
    Kept(String),
    /// It is in the file, and goes.
    Removed(String),
    /// It is new.
    Added(String),
}

impl HunkLine {
    /// Reads a line that is marked as in a diff. An empty line needs no mark.
    pub fn parse(line: &str) -> Option<HunkLine> {
        match line.split_at_checked(1) {
            Some((" ", text)) => Some(HunkLine::Kept(text.to_owned())),
            Some(("-", text)) => Some(HunkLine::Removed(text.to_owned())),
            Some(("+", text)) => Some(HunkLine::Added(text.to_owned())),
            _ if line.is_empty() => Some(HunkLine::Kept(String::new())),
            _ => None,
        }
    }

    /// The line without its mark.
    pub fn text(&self) -> &str {
        let (HunkLine::Kept(text) | HunkLine::Removed(text) | HunkLine::Added(text)) = self;
        text
    }
}
