//! What an editing tool's statement makes of a file's content.
//!
//! The tools are not exact. They take plain line feeds and keep the file's own line ends, they drop
//! blanks at the ends of lines, and deleting the whole text of a line deletes its line end too. So
//! contents are compared here without regard to what is at the ends of their lines.

use std::borrow::Cow;

use memchr::memmem;
use terms::Statement;

use crate::hunks;

/// `content` after the edit, or `None` if the edit does not fit it.
pub fn apply_statement(statement: &Statement, content: &[u8]) -> Option<Vec<u8>> {
    match statement {
        Statement::WholeFile(whole) => Some(whole.clone().into_bytes()),
        Statement::Substitution { old, new, everywhere } => {
            substitute(content, old, new, *everywhere)
        }
        Statement::Patch(hunks) => hunks::apply(hunks, content),
    }
}

/// Whether the edit, and nothing else, turns `before` into `after`.
pub(crate) fn explains(statement: &Statement, before: &[u8], after: &[u8]) -> bool {
    let is_after = |result: Option<Vec<u8>>| result.is_some_and(|it| is_same_text(&it, after));
    match statement {
        Statement::WholeFile(whole) => is_same_text(whole.as_bytes(), after),
        Statement::Substitution { old, new, everywhere } => {
            is_after(substitute(before, old, new, *everywhere))
                || (new.is_empty()
                    && is_after(substitute(before, &format!("{old}\n"), "", *everywhere)))
        }
        Statement::Patch(hunks) => is_after(hunks::apply(hunks, before)),
    }
}

/// Whether the edit is among the changes from `before` to `after`, as it was stated.
pub(crate) fn is_visible(statement: &Statement, before: &[u8], after: &[u8]) -> bool {
    match statement {
        Statement::WholeFile(whole) => lines::holds_all_lines(after, whole.as_bytes()),
        Statement::Substitution { old, new, .. } => {
            let old_text_went = occurrences(after, old) < occurrences(before, old);
            let new_text_came = occurrences(after, new) > occurrences(before, new);
            // The new text may be a part of the old, or empty, and is then no more common than before.
            new_text_came
                || (old_text_went && old.contains(new.as_str()))
                || are_its_lines_there(statement, before, after)
        }
        Statement::Patch(_) => are_its_lines_there(statement, before, after),
    }
}

/// Whether each line that the edit adds or removes is among the changes from `before` to `after`.
/// Somebody may have put a line between them, so that its text is no longer there in one piece.
fn are_its_lines_there(statement: &Statement, before: &[u8], after: &[u8]) -> bool {
    let Some(only_edit) = apply_statement(statement, before) else { return false };
    let by_edit = lines::distance(before, &only_edit);
    by_edit > 0 && by_edit + lines::distance(&only_edit, after) == lines::distance(before, after)
}

/// `content` as it must have been before the edit, if there is only one way that it can have been.
pub(crate) fn undo(statement: &Statement, content: &[u8]) -> Option<Vec<u8>> {
    match statement {
        Statement::Substitution { old, new, .. } if !new.is_empty() => {
            substitute(content, new, old, false)
        }
        _ => None,
    }
}

fn substitute(content: &[u8], old: &str, new: &str, everywhere: bool) -> Option<Vec<u8>> {
    str::from_utf8(content).ok()?;
    let has_crlf = memmem::find(content, b"\r\n").is_some();
    let old = with_line_ends(old, has_crlf);
    let new = with_line_ends(new, has_crlf);
    // An empty old text matches once in an empty file, which is how an edit creates one.
    let places = || memmem::find_iter(content, old.as_bytes());
    let fits = match places().take(2).count() {
        0 => false,
        1 => true,
        _ => everywhere && !old.is_empty(),
    };
    if !fits {
        return None;
    }
    let mut edited = Vec::with_capacity(content.len() + new.len());
    let mut copied_up_to = 0;
    for place in places() {
        edited.extend_from_slice(&content[copied_up_to..place]);
        edited.extend_from_slice(new.as_bytes());
        copied_up_to = place + old.len();
    }
    edited.extend_from_slice(&content[copied_up_to..]);
    Some(edited)
}

fn occurrences(content: &[u8], part: &str) -> usize {
    if part.is_empty() {
        return 0;
    }
    let text = String::from_utf8_lossy(content);
    text.matches(&*with_line_ends(part, text.contains("\r\n"))).count()
}

fn with_line_ends(part: &str, has_crlf: bool) -> Cow<'_, str> {
    if has_crlf { part.replace("\r\n", "\n").replace('\n', "\r\n").into() } else { part.into() }
}

fn is_same_text(one: &[u8], other: &[u8]) -> bool {
    fn trimmed_lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
        let without_mark = content.strip_prefix(b"\xef\xbb\xbf").unwrap_or(content);
        without_mark.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end)
    }
    one == other || trimmed_lines(one).eq(trimmed_lines(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(old: &str, new: &str) -> Statement {
        Statement::Substitution { old: old.into(), new: new.into(), everywhere: false }
    }

    #[test]
    fn an_edit_explains_a_change_in_the_ways_that_the_tools_make_it() {
        let table = [
            (edit("a", "A"), "a\nb\n", "A\nb\n", true),
            (edit("a\nb", "A\nB"), "a\r\nb\r\n", "A\r\nB\r\n", true),
            (edit("a", "A  "), "a\nb\n", "A\nb\n", true),
            (edit("a", ""), "a\nb\n", "b\n", true),
            (edit("", "new\n"), "", "new\n", true),
            (Statement::WholeFile("x \n".into()), "a\n", "\u{feff}x\r\n", true),
            (edit("a", "A"), "a\nb\n", "A\nB\n", false),
            (edit("a", "A"), "a\na\n", "A\na\n", false),
            (Statement::WholeFile("x\n".into()), "a\n", "x\ny\n", false),
        ];
        for (statement, before, after, expected) in table {
            let is_explained = explains(&statement, before.as_bytes(), after.as_bytes());
            assert_eq!(is_explained, expected, "{statement:?} from {before:?} to {after:?}");
        }
    }

    #[test]
    fn an_edit_is_visible_beside_other_changes_but_not_once_it_is_rewritten() {
        let table = [
            (edit("a", "A"), "A\nB\n", true),
            (edit("a\n", ""), "B\n", true),
            (edit("a", "A"), "a\nB\n", false),
            (edit("a", "A"), "rewritten\nb\n", false),
        ];
        for (statement, after, expected) in table {
            assert_eq!(is_visible(&statement, b"a\nb\n", after.as_bytes()), expected, "{after:?}");
        }
    }
}
