//! The short diff above the question.

use crate::text::{plain, shortened};

/// A host draws nothing if the diff would take over 12 rows. It counts two for a long caption, and
/// two for each hunk besides its lines.
pub const MOST_LINES: usize = 6;
const MOST_HUNKS: usize = 2;
const MOST_LINE_CHARS: usize = 120;

/// So much of a line is always more than is shown of it.
pub const MOST_LINE_BYTES: usize = 8 * MOST_LINE_CHARS;

/// Lines that are replaced in one place.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hunk {
    /// How many lines come before it in the older version.
    pub lines_before_removed: usize,
    /// The lines that go, with no line ends.
    pub removed: Vec<String>,
    /// How many lines come before it in the newer version.
    pub lines_before_added: usize,
    /// The lines that come.
    pub added: Vec<String>,
    /// How many more go or come. Neither list need have more than [`MOST_LINES`].
    pub unlisted_lines: usize,
}

/// The start of a diff.
#[derive(Debug, PartialEq)]
pub struct Excerpt {
    /// What it shows.
    pub caption: String,
    /// The hunks, in unified form.
    pub diff: String,
}

impl Excerpt {
    /// As much of `hunks` as fits. `None` if there are none.
    pub fn of(title: &str, hunks: &[Hunk]) -> Option<Excerpt> {
        let mut diff = String::new();
        let mut room = MOST_LINES;
        for hunk in hunks.iter().take(MOST_HUNKS) {
            // Neither side may crowd the other out.
            let room_for_added = hunk.added.len().min(room / 2);
            let removed = &hunk.removed[..hunk.removed.len().min(room - room_for_added)];
            let added = &hunk.added[..hunk.added.len().min(room - removed.len())];
            if removed.is_empty() && added.is_empty() {
                continue;
            }
            room -= removed.len() + added.len();
            let older = range(hunk.lines_before_removed, removed.len());
            let newer = range(hunk.lines_before_added, added.len());
            diff += &format!("@@ -{older} +{newer} @@\n");
            diff.extend(removed.iter().map(|line| row('-', line)));
            diff.extend(added.iter().map(|line| row('+', line)));
        }
        if diff.is_empty() {
            return None;
        }
        let shown = MOST_LINES - room;
        let all: usize = hunks
            .iter()
            .map(|hunk| hunk.removed.len() + hunk.added.len() + hunk.unlisted_lines)
            .sum();
        let part = if shown < all { format!(" ({shown} of {all} lines)") } else { String::new() };
        Some(Excerpt { caption: format!("{title}{part}:"), diff })
    }
}

/// In a hunk's header, an empty range is named by the line before it.
fn range(lines_before: usize, length: usize) -> String {
    let start = if length == 0 { lines_before } else { lines_before + 1 };
    format!("{start},{length}")
}

fn row(sign: char, line: &str) -> String {
    let line = shortened(&line.replace('\t', "    "), MOST_LINE_CHARS);
    format!("{sign}{}\n", plain(&line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_diff_is_cut_and_still_parses() {
        // How many lines go and come, the caption, and the header.
        let table = [
            (1, 1, "Diff:", "@@ -3,1 +3,1 @@"),
            (0, 2, "Diff:", "@@ -2,0 +3,2 @@"),
            (20, 1, "Diff (6 of 21 lines):", "@@ -3,5 +3,1 @@"),
            (20, 20, "Diff (6 of 40 lines):", "@@ -3,3 +3,3 @@"),
        ];
        for (removed, added, caption, header) in table {
            let hunk = Hunk {
                lines_before_removed: 2,
                removed: vec!["old\u{1b}[2J".to_owned(); removed],
                lines_before_added: 2,
                added: vec!["new".to_owned(); added],
                unlisted_lines: 0,
            };
            let excerpt = Excerpt::of("Diff", &[hunk]).unwrap();
            assert_eq!(excerpt.caption, caption);
            assert_eq!(excerpt.diff.lines().next(), Some(header));
            assert!(!excerpt.diff.contains('\u{1b}'));
        }
    }
}
