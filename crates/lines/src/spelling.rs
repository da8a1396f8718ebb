//! One spelling for what formatters may spell in several ways.
//!
//! Besides its layout, prettier changes `{'half': .50, f: x => 0XFF}` to
//! `{ half: 0.5, f: (x) => 0xff }`. The two lines differ in substance, but have the same gist.

use crate::{brackets, text, tokens};

/// What a line says, whatever a formatter has done to it short of wrapping it. This is its
/// substance, with one spelling for numbers, keys, string prefixes, imports and Markdown's marks,
/// and without needless brackets.
pub fn gist(line: &[u8]) -> Vec<u8> {
    if text::is_overlong(line) {
        return text::substance(line);
    }
    if let Some(sorted) = sorted_imports(line) {
        return sorted;
    }
    let mut tokens = tokens::split(line);
    if line.trim_ascii_start().starts_with(b"* ") {
        tokens[0] = b"-";
    }
    brackets::drop_needless(&mut tokens);
    let mut gist = join_respelled(&tokens);
    // Markdown has both `*this*` and `_this_`.
    for byte in gist.iter_mut().filter(|byte| **byte == b'*') {
        *byte = b'_';
    }
    gist
}

/// The substance of a line, with one spelling for each token. Unlike the gist, it stays the same
/// when the line is cut into several.
pub(crate) fn respelled_substance(line: &[u8]) -> Vec<u8> {
    if text::is_overlong(line) {
        text::substance(line)
    } else {
        join_respelled(&tokens::split(line))
    }
}

/// For a line that imports a list of names, its substance with the names in a fixed order.
pub(crate) fn sorted_imports(line: &[u8]) -> Option<Vec<u8>> {
    let line = line.trim_ascii_start();
    let starts_with = |word: &str| line.starts_with(word.as_bytes());
    let (head, list) = if starts_with("from ") {
        let keyword = b" import ";
        let place = line.windows(keyword.len()).position(|bytes| bytes == keyword)?;
        line.split_at(place + keyword.len())
    } else if ["use ", "pub use ", "import "].into_iter().any(starts_with) {
        line.split_at(line.iter().position(|&byte| byte == b'{')?)
    } else {
        return None;
    };
    let mut names: Vec<Vec<u8>> =
        list.split(|byte| b"{},".contains(byte)).map(text::substance).collect();
    names.sort_unstable();
    Some([text::substance(head), names.concat()].concat())
}

fn join_respelled(tokens: &[&[u8]]) -> Vec<u8> {
    let mut joined = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let before = tokens[..index].last().copied().unwrap_or_default();
        let after = tokens.get(index + 1).copied().unwrap_or_default();
        let is_key = after == b":" && matches!(before, b"" | b"{" | b"," | b";");
        let is_colour = before == b"#" && token.iter().all(u8::is_ascii_hexdigit);
        let is_string_prefix = tokens::is_string(after)
            && token.len() <= 2
            && token.iter().all(|byte| b"bfru".contains(&byte.to_ascii_lowercase()));

        if tokens::is_string(token) && is_key {
            joined.extend_from_slice(&token[1..token.len() - 1]);
        } else if tokens::is_string(token) {
            joined.extend(with_lower_case_escapes(token));
        } else if is_colour {
            joined.extend(token.to_ascii_lowercase());
        } else if tokens::is_number(token) {
            joined.extend(plain_number(token));
        } else if is_string_prefix {
            // In Python, `u"text"` is `"text"`.
            joined.extend(token.to_ascii_lowercase().into_iter().filter(|&byte| byte != b'u'));
        } else {
            joined.extend_from_slice(token);
        }
    }
    text::substance(&joined)
}

/// `.50E+3` becomes `0.5e3`.
fn plain_number(token: &[u8]) -> Vec<u8> {
    let digit_count = token.iter().take_while(|byte| b"0123456789.".contains(byte)).count();
    let (digits, suffix) = token.split_at(digit_count);
    let mut number = digits.to_vec();
    // With more dots it is a version or an address, in which every zero counts.
    if digits.iter().filter(|&&byte| byte == b'.').count() == 1 {
        if digits[0] == b'.' {
            number.insert(0, b'0');
        }
        while number.pop_if(|byte| *byte == b'0').is_some() {}
        number.pop_if(|byte| *byte == b'.');
    }
    number.extend(suffix.to_ascii_lowercase().into_iter().filter(|&byte| byte != b'+'));
    number
}

/// `"\xAB"` becomes `"\xab"`.
fn with_lower_case_escapes(token: &[u8]) -> Vec<u8> {
    let mut string = token.to_vec();
    for (index, pair) in token.windows(2).enumerate() {
        let digit_count = match pair {
            b"\\x" => 2,
            b"\\u" => 4,
            b"\\U" => 8,
            _ => continue,
        };
        string[index + 2..token.len().min(index + 2 + digit_count)].make_ascii_lowercase();
    }
    string
}
