//! Quoting for the commands that the guard suggests.

use std::borrow::Cow;

/// `word` as one word of bash or zsh, on one line. A plain word stays as it is.
pub fn quote(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_alphanumeric() || "_-./:,+@%=".contains(c);
    // zsh expands a leading `=` to a program's path.
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(plain) {
        return word.into();
    }
    if !word.chars().any(is_unprintable) {
        return format!("'{}'", word.replace('\'', r"'\''")).into();
    }
    let mut quoted = String::from("$'");
    for c in word.chars() {
        match c {
            '\n' => quoted.push_str(r"\n"),
            '\'' | '\\' => quoted.extend(['\\', c]),
            _ if is_unprintable(c) => {
                quoted.extend(c.to_string().bytes().map(|byte| format!(r"\x{byte:02x}")));
            }
            _ => quoted.push(c),
        }
    }
    (quoted + "'").into()
}

/// Whether `c` could break a line or change the order in which it is shown.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_comes_out_as_one_harmless_line() {
        for (word, quoted) in [
            ("src/é.rs", "src/é.rs"),
            ("", "''"),
            ("=ls", "'=ls'"),
            ("a $b", "'a $b'"),
            ("it's", r"'it'\''s'"),
            ("a\n'\x1b", r"$'a\n\'\x1b'"),
        ] {
            assert_eq!(super::quote(word), quoted);
        }
    }
}
