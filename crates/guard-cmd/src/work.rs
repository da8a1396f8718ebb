//! What `who` and `restore` show.

use std::fmt;
use std::ops::RangeInclusive;

use decision::text::{Who, count, line_numbers, plain, word};

/// A file's uncommitted changes.
#[derive(Debug)]
pub struct Authors {
    /// The file.
    pub file: String,
    /// Each chat with its id, or `None` for changes whose author is not known.
    pub holdings: Vec<(Option<(Who, String)>, Holding)>,
}

/// One author's changes. Both lists are empty where the lines are not known.
#[derive(Debug, Default)]
pub struct Holding {
    /// The lines that it wrote.
    pub lines: Vec<RangeInclusive<usize>>,
    /// After which line it deleted, and how many.
    pub deleted: Vec<(usize, usize)>,
}

impl fmt::Display for Authors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} has {}",
            word(&self.file),
            if self.holdings.is_empty() {
                "no uncommitted changes."
            } else {
                "uncommitted changes by:"
            }
        )?;
        for (author, Holding { lines, deleted }) in self.holdings.iter().rev() {
            let author = author
                .as_ref()
                .map_or("no known chat".to_owned(), |(who, id)| format!("{who} ({})", plain(id)));
            let written = (!lines.is_empty()).then(|| line_numbers(lines, usize::MAX));
            let deleted = deleted.iter().map(|(after, lines)| {
                format!("{} deleted after line {after}", count(*lines, "line"))
            });
            let parts = written.into_iter().chain(deleted).collect::<Vec<_>>().join("; ");
            write!(
                f,
                "\n  {author}: {}",
                if parts.is_empty() { "which lines is not known" } else { &parts }
            )?;
        }
        Ok(())
    }
}

/// All that can be brought back.
#[derive(Debug)]
pub struct Losses(pub Vec<LostWork>);

/// What one chat has lost from one file.
#[derive(Debug)]
pub struct LostWork {
    /// The file, quoted for the shell.
    pub argument: String,
    /// The chat.
    pub who: Who,
    /// How many lines.
    pub lines: usize,
    /// They cannot be merged in.
    pub clash: bool,
}

impl fmt::Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.0.is_empty() {
            "No lost work is known in this checkout."
        } else {
            "Lost work, which `restore <file>` brings back:"
        })?;
        for LostWork { argument, who, lines, clash } in &self.0 {
            write!(f, "\n  {argument}: {} of {who}", count(*lines, "line"))?;
            if *clash {
                write!(f, "; other changes are in the way, so it names a saved copy")?;
            }
        }
        Ok(())
    }
}
