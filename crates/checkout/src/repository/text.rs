//! The forms in which git prints and reads text and file names.

use std::ffi::OsString;

/// How much of a file git looks at to decide whether to diff and merge it as text.
const BYTES_SEARCHED_FOR_NUL: usize = 8000;

/// The records of `-z` output.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// The fields of `-z` output, some of which may be empty.
pub(super) fn fields(output: &[u8]) -> Vec<&[u8]> {
    match output.strip_suffix(b"\0") {
        Some(terminated) => terminated.split(|&byte| byte == 0).collect(),
        None => Vec::new(),
    }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A file name as git printed it.
pub(super) fn os_text(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return text(bytes).into();
}

/// Whether git would refuse to merge `content` line by line.
pub(super) fn is_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(BYTES_SEARCHED_FOR_NUL)]).is_some()
}

/// `name` in C-style quotes, for the places where git reads one name from each line.
pub(super) fn quote(name: &[u8]) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in name {
        if byte == b'"' || byte == b'\\' || byte.is_ascii_control() {
            quoted.extend(format!("\\{byte:03o}").bytes());
        } else {
            quoted.push(byte);
        }
    }
    quoted.push(b'"');
    quoted
}

/// A file name that git printed or would read, without its C-style quoting.
pub(crate) fn unquote(name: &[u8]) -> Vec<u8> {
    let [b'"', quoted @ .., b'"'] = name else {
        return name.to_vec();
    };
    let mut plain = Vec::new();
    let mut rest = quoted;
    loop {
        match rest {
            [] => return plain,
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', after @ ..] => {
                plain.push((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'));
                rest = after;
            }
            [b'\\', letter, after @ ..] => {
                plain.push(escaped_byte(*letter));
                rest = after;
            }
            [byte, after @ ..] => {
                plain.push(*byte);
                rest = after;
            }
        }
    }
}

/// What a backslash and `letter` stand for.
fn escaped_byte(letter: u8) -> u8 {
    match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_quoting() {
        let name: Vec<u8> = (0..=255).collect();
        assert_eq!(unquote(&quote(&name)), name);
    }

    #[test]
    fn gits_own_escapes_are_understood() {
        assert_eq!(unquote(br#""caf\303\251\t\"x\"""#), "caf\u{e9}\t\"x\"".as_bytes());
        assert_eq!(unquote(br"not\tquoted"), br"not\tquoted");
    }
}
