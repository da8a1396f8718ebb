//! Bytes as lines. A line includes its line end, and need not be UTF-8.

/// The largest file whose lines are tracked.
pub const MAX_BYTES: usize = 5 << 20;

/// Each line costs more than its bytes, so a file of nothing but line ends is too much.
const MAX_LINES: usize = 1 << 20;

/// How many bytes of one line are worth looking into.
pub(crate) const MAX_EXAMINED_BYTES: usize = 1 << 16;

/// Git looks this far into a file for a NUL byte.
const BYTES_PROBED: usize = 8000;

/// A byte-order mark belongs to the file, not to its first line.
pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

/// Whether lines can be tracked in `content`. As for git, UTF-16 is binary.
pub fn is_text(content: &[u8]) -> bool {
    if content.len() > MAX_BYTES || content[..content.len().min(BYTES_PROBED)].contains(&0) {
        return false;
    }
    content.len() <= MAX_LINES || count_line_ends(content) <= MAX_LINES
}

pub(crate) fn without_bom(content: &[u8]) -> &[u8] {
    content.strip_prefix(BOM).unwrap_or(content)
}

/// The same as `==`, which compares byte by byte in the statically linked Linux binaries. On long
/// texts this is several times as fast.
pub(crate) fn are_equal(one: &[u8], other: &[u8]) -> bool {
    let (words, rest) = one.as_chunks();
    let (other_words, other_rest) = other.as_chunks();
    if one.len() != other.len() || rest != other_rest {
        return false;
    }
    for (word, other_word) in words.iter().zip(other_words) {
        if u128::from_ne_bytes(*word) != u128::from_ne_bytes(*other_word) {
            return false;
        }
    }
    true
}

/// The lines of `content`, each with its line end.
pub fn split(mut content: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        if content.is_empty() {
            return None;
        }
        let length = memchr::memchr(b'\n', content).map_or(content.len(), |end| end + 1);
        content.split_off(..length)
    })
}

/// How many lines have a line end, which is all of them or all but the last.
pub(crate) fn count_line_ends(content: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', content).count()
}

/// Whether a line is so long that no person wrote it and no formatter left it. It is compared as it
/// is, since looking into it would take long.
pub(crate) fn is_overlong(line: &[u8]) -> bool {
    line.len() > MAX_EXAMINED_BYTES
}

/// CRLF, LF, or nothing for a last line that has no end.
pub(crate) fn line_end(line: &[u8]) -> &'static [u8] {
    if line.ends_with(b"\r\n") {
        b"\r\n"
    } else if line.ends_with(b"\n") {
        b"\n"
    } else {
        b""
    }
}

pub(crate) fn without_line_end(line: &[u8]) -> &[u8] {
    &line[..line.len() - line_end(line).len()]
}

pub(crate) fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.len() - line.trim_ascii_start().len()]
}

pub(crate) fn hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// The same for two lines that differ only in a trailing comma, or in their line ends.
pub(crate) fn key_without_comma(line: &[u8]) -> u64 {
    let line = without_line_end(line);
    hash(line.strip_suffix(b",").unwrap_or(line))
}

pub(crate) fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

/// Whether a line says something of its own. Braces and blank lines are found everywhere, so two
/// equal ones are no sign that they are the same line.
pub(crate) fn is_telling(line: &[u8]) -> bool {
    line.iter().any(|&byte| is_word_byte(byte))
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// How many more round and curly brackets a line opens than it closes.
pub(crate) fn brackets_opened(line: &[u8]) -> isize {
    if is_overlong(line) {
        return 0;
    }
    let count = |wanted: &[u8]| line.iter().filter(|byte| wanted.contains(byte)).count() as isize;
    count(b"({") - count(b")}")
}

/// What formatters leave alone in a line: all but white space, commas, semicolons and the style of
/// quotes. Every comma goes, since one in the middle of a line is a trailing one after wrapping.
/// The rule of a Markdown table is as long as its columns are wide, so its length goes too.
pub fn substance(line: &[u8]) -> Vec<u8> {
    if is_overlong(line) {
        return line.trim_ascii().to_vec();
    }
    // A backslash at the end only says that the line is wrapped.
    let line = line.trim_ascii_end();
    let line = line.strip_suffix(b"\\").unwrap_or(line);
    let mut kept = Vec::with_capacity(line.len());
    for &byte in line {
        match byte {
            b',' | b';' => {}
            b'\'' | b'"' => {
                // Which quotes need a backslash depends on the style.
                if kept.last() == Some(&b'\\') {
                    kept.pop();
                }
                kept.push(b'"');
            }
            _ if byte.is_ascii_whitespace() => {}
            _ => kept.push(byte),
        }
    }
    if kept.contains(&b'|') && kept.iter().all(|byte| b"|-:".contains(byte)) {
        kept.dedup_by(|next, byte| *next == b'-' && *byte == b'-');
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_differ_by_any_one_byte_and_by_their_length() {
        for length in 0..50 {
            let text = vec![b'a'; length];
            assert!(are_equal(&text, &text.clone()));
            assert!(!are_equal(&text, &vec![b'a'; length + 16]));
            for place in 0..length {
                let mut changed = text.clone();
                changed[place] = b'b';
                assert!(!are_equal(&text, &changed), "at {place} of {length}");
            }
        }
    }
}
