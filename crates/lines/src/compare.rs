//! Questions about plain versions of a file, which need no history.

use std::collections::HashMap;

use crate::{diff, text};

/// How many lines are in one version and not in the other, whatever their order.
pub fn distance(a: &[u8], b: &[u8]) -> usize {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let mut unmatched: HashMap<u64, usize> = HashMap::new();
    for line in lines_of(shorter) {
        *unmatched.entry(text::hash(line)).or_default() += 1;
    }
    let mut only_in_longer = 0;
    for line in lines_of(longer) {
        match unmatched.get_mut(&text::hash(line)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => only_in_longer += 1,
        }
    }
    only_in_longer + unmatched.values().sum::<usize>()
}

/// Whether every line of `of` is in `version`, in order. Blanks and CR at line ends are ignored.
pub fn holds_all_lines(version: &[u8], of: &[u8]) -> bool {
    let mut remaining = lines_of(version);
    for wanted in lines_of(of) {
        if !remaining.any(|line| line.trim_ascii_end() == wanted.trim_ascii_end()) {
            return false;
        }
    }
    true
}

/// Whether a line that `changed` added to `base` is in `written` more often than in `base`. White
/// space is ignored, and so are braces and blank lines.
pub fn turns_up_elsewhere(base: &[u8], changed: &[u8], written: &[u8]) -> bool {
    let in_base = count_telling_lines(base);
    let in_written = count_telling_lines(written);
    for (line, times_in_changed) in count_telling_lines(changed) {
        let times_in_base = in_base.get(&line).copied().unwrap_or(0);
        let times_in_written = in_written.get(&line).copied().unwrap_or(0);
        if times_in_changed > times_in_base && times_in_written > times_in_base {
            return true;
        }
    }
    false
}

/// `content`, with each line ending as the matching line of `model` does. New lines get the line
/// end that is most common in `model`. A last line that has no end is left so.
pub fn with_line_ends_of(content: &[u8], model: &[u8]) -> Vec<u8> {
    let model_ends: Vec<&[u8]> = lines_of(model).map(text::line_end).collect();
    let count = |wanted: &[u8]| model_ends.iter().filter(|end| **end == wanted).count();
    let (crlf_count, lf_count) = (count(b"\r\n"), count(b"\n"));
    if crlf_count + lf_count == 0 {
        return content.to_vec();
    }
    let usual_end: &[u8] = if crlf_count > lf_count { b"\r\n" } else { b"\n" };

    let keys = |version| -> Vec<u64> {
        lines_of(version).map(|line| text::hash(text::without_line_end(line))).collect()
    };
    let content_keys = keys(content);
    let mut ends = vec![usual_end; content_keys.len()];
    for pair in diff::common(&keys(model), &content_keys) {
        if !model_ends[pair.old].is_empty() {
            ends[pair.new] = model_ends[pair.old];
        }
    }

    let mut result = Vec::with_capacity(content.len());
    if content.starts_with(text::BOM) {
        result.extend_from_slice(text::BOM);
    }
    for (line, end) in lines_of(content).zip(ends) {
        result.extend_from_slice(text::without_line_end(line));
        if line.ends_with(b"\n") {
            result.extend_from_slice(end);
        }
    }
    result
}

fn lines_of(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    text::split(text::without_bom(content))
}

/// How often each telling line occurs, by the hash of the line without its white space.
fn count_telling_lines(content: &[u8]) -> HashMap<u64, usize> {
    let mut counts = HashMap::new();
    for line in lines_of(content) {
        if text::is_telling(line) {
            let mut squeezed = line.to_vec();
            squeezed.retain(|byte| !byte.is_ascii_whitespace());
            *counts.entry(text::hash(&squeezed)).or_default() += 1;
        }
    }
    counts
}
