//! Telling the brackets that a formatter may add or drop from those that mean something.
//!
//! Prettier turns `x => a && b || c` into `(x) => (a && b) || c`, which is the same program. But
//! `a * b + c` is not `a * (b + c)`, and `size` is not `size()`.

use crate::tokens;

/// A bracket after one of these words starts no call.
const KEYWORDS: &str = "and assert async await case default del elif else except for if in is \
                        match not of or return throw typeof while with yield";

/// A bracket that is not closed yet.
struct Open {
    index: usize,
    /// How tightly the loosest operator directly inside it binds.
    loosest: Option<usize>,
}

/// Takes out each pair of brackets that the line would say the same without.
pub(crate) fn drop_needless(tokens: &mut Vec<&[u8]>) {
    let mut is_needless = vec![false; tokens.len()];
    let mut open: Vec<Open> = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let mut binding = None;
        if token == b"(" || token == b"{" {
            open.push(Open { index, loosest: None });
        } else if token == b")" || token == b"}" {
            if let Some(pair) = open.pop()
                && !is_needed(tokens, &pair, index)
            {
                (is_needless[pair.index], is_needless[index]) = (true, true);
                binding = pair.loosest;
            }
        } else {
            binding = binding_of(token);
        }
        if let (Some(outer), Some(binding)) = (open.last_mut(), binding) {
            outer.loosest = Some(binding.min(outer.loosest.unwrap_or(binding)));
        }
    }
    let mut verdicts = is_needless.into_iter();
    tokens.retain(|_| verdicts.next() == Some(false));
}

fn is_needed(tokens: &[&[u8]], open: &Open, close: usize) -> bool {
    let back = |steps: usize| open.index.checked_sub(steps).map_or(&b""[..], |at| tokens[at]);
    let before = back(1);
    if tokens[open.index] == b"{" {
        // Rustfmt takes the braces off a short match arm or closure.
        return !is_one_of("=> | ||", before);
    }
    let is_call =
        (tokens::is_name(before) && !is_one_of(KEYWORDS, before)) || is_one_of(") ]", before);
    if is_call {
        let is_empty = close == open.index + 1;
        return !(is_empty && is_one_of("new class", back(2)));
    }
    let Some(inside) = open.loosest else { return false };
    let after = tokens.get(close + 1).copied().unwrap_or_default();
    // Operators that bind alike group from the left, so `a - (b - c)` needs its brackets.
    binding_of(before).is_some_and(|outside| outside >= inside)
        || binding_of(after).is_some_and(|outside| outside > inside)
}

/// How tightly the token binds, if it is an operator.
fn binding_of(token: &[u8]) -> Option<usize> {
    match token {
        b"?" => Some(0),
        b"||" | b"or" | b"??" => Some(1),
        b"&&" | b"and" => Some(2),
        b"not" => Some(3),
        b"==" | b"!=" | b"===" | b"!==" | b"<" | b">" | b"<=" | b">=" => Some(4),
        b"|" | b"^" | b"&" => Some(5),
        b"<<" | b">>" => Some(6),
        b"+" | b"-" => Some(7),
        b"*" | b"/" | b"%" | b"//" => Some(8),
        b"**" | b"!" | b"." | b"[" => Some(9),
        _ => None,
    }
}

fn is_one_of(words: &str, token: &[u8]) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|word| word == token)
}
