//! A second look at content that was put together from several authors' lines.
//!
//! Parting changes is intricate. These checks only count lines, so a fault there cannot fool them.

use std::collections::HashMap;

use pathnorm::FileKey;
use recorder::{Author, LineView};

use crate::json_shape;

/// Says which authors are meant. `None` is the person.
pub type Authors<'a> = &'a dyn Fn(Option<&Author>) -> bool;

/// How often each line occurs.
type LineCounts = HashMap<Vec<u8>, usize>;

/// Whether `result` holds no uncommitted line but those of `chosen`.
pub fn holds_only_lines_of(view: &LineView, result: &[u8], chosen: Authors) -> bool {
    let mut foreign = added_lines(view, &view.now, &|author| !chosen(author));
    // The first and last line of a block of JSON go with any entry in it.
    foreign.retain(|line, _| !matches!(line[..], [.., b':', b'{' | b'['] | [b'}' | b']']));
    if foreign.is_empty() {
        return true;
    }
    let own = added_lines(view, &view.now, chosen);
    let in_head = count_lines(lines_of(&view.head), &foreign);
    let in_result = count_lines(lines_of(result), &foreign);
    foreign.keys().all(|line| times(&in_result, line) <= times(&in_head, line) + times(&own, line))
}

/// Whether `result` still holds every line that the `kept` authors have added to `version`.
pub fn keeps_lines_of(view: &LineView, version: &[u8], result: &[u8], kept: Authors) -> bool {
    let wanted = added_lines(view, version, kept);
    let in_result = count_lines(lines_of(result), &wanted);
    wanted.iter().all(|(line, count)| times(&in_result, line) >= *count)
}

/// Whether `result` is fit to be `file`. What is on disk or committed is never held against it.
pub fn is_well_formed(file: &FileKey, view: &LineView, result: &[u8]) -> bool {
    if result.is_empty() || result == view.now || result == view.head {
        return true;
    }
    let is_json = file.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    if is_json {
        json_shape::is_kept(&view.head, &view.now, result)
    } else {
        recorder::is_well_formed(file, result)
    }
}

fn added_lines(view: &LineView, version: &[u8], authors: Authors) -> LineCounts {
    let mut added = LineCounts::new();
    let mut remaining = lines_of(version);
    let mut next_line = 0;
    for change in view.history.changes(&view.head, version) {
        if change.added.is_empty() || !authors(view.author(change.author)) {
            continue;
        }
        let skipped = change.added.start - next_line;
        for line in remaining.by_ref().skip(skipped).take(change.added.len()) {
            *added.entry(line).or_default() += 1;
        }
        next_line = change.added.end;
    }
    added.remove(b"".as_slice());
    added
}

/// Counts those of `lines` that are among the `wanted` ones.
fn count_lines(lines: impl Iterator<Item = Vec<u8>>, wanted: &LineCounts) -> LineCounts {
    let mut counts = LineCounts::new();
    for line in lines.filter(|line| wanted.contains_key(line)) {
        *counts.entry(line).or_default() += 1;
    }
    counts
}

fn times(counts: &LineCounts, line: &[u8]) -> usize {
    counts.get(line).copied().unwrap_or(0)
}

/// The lines without what parting may rightly change: their format, and the comma of a list.
fn lines_of(content: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let content = content.strip_prefix(b"\xef\xbb\xbf").unwrap_or(content);
    lines::split(content).map(lines::gist)
}
