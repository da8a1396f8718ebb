//! A line as the words, strings, numbers and signs that most programming languages are made of.
//!
//! No language is really parsed. The tokens serve only to compare two spellings of one line, so a
//! mistake does no harm as long as it is made in both.

use crate::text;

const OPERATOR_BYTES: &[u8] = b"+-*/%<>=!&|^?";

/// The tokens of `line`, without the white space between them.
pub(crate) fn split(line: &[u8]) -> Vec<&[u8]> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < line.len() {
        let length = token_length(&line[..start], &line[start..]);
        if !line[start].is_ascii_whitespace() {
            tokens.push(&line[start..start + length]);
        }
        start += length;
    }
    tokens
}

pub(crate) fn is_string(token: &[u8]) -> bool {
    matches!(token, [b'"' | b'\'', ..])
}

pub(crate) fn is_number(token: &[u8]) -> bool {
    matches!(token, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

pub(crate) fn is_name(token: &[u8]) -> bool {
    token.first().is_some_and(|&byte| is_name_byte(byte))
}

fn is_name_byte(byte: u8) -> bool {
    text::is_word_byte(byte) || byte == b'_'
}

/// The length of the token at the start of `rest`, which comes after `before`.
fn token_length(before: &[u8], rest: &[u8]) -> usize {
    let run_of = |belongs: fn(u8) -> bool| rest.iter().take_while(|&&byte| belongs(byte)).count();
    // The dot in `pair.0` and in `..5` starts no fraction.
    let follows_value =
        before.last().is_some_and(|&byte| is_name_byte(byte) || b").]".contains(&byte));
    if is_string(rest) {
        string_length(rest)
    } else if is_number(rest) && !(rest[0] == b'.' && follows_value) {
        number_length(rest)
    } else if is_name(rest) {
        run_of(is_name_byte)
    } else {
        run_of(|byte| OPERATOR_BYTES.contains(&byte)).max(1)
    }
}

/// A string that is not closed takes the rest of the line.
fn string_length(rest: &[u8]) -> usize {
    let mut index = 1;
    while index < rest.len() && rest[index] != rest[0] {
        index += if rest[index] == b'\\' { 2 } else { 1 };
    }
    rest.len().min(index + 1)
}

/// With its exponent, and any unit or suffix.
fn number_length(rest: &[u8]) -> usize {
    let goes_on = |pair: &&[u8]| match pair {
        [b'e' | b'E', b'+'] | [_, b'.'] => true,
        _ => is_name_byte(pair[1]),
    };
    1 + rest.windows(2).take_while(goes_on).count()
}
