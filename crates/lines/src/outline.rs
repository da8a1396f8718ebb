//! The blocks that a list of lines is made of, as far as indentation and blank lines show them.

use std::ops::Range;

use crate::text;

/// How far in a line stands. A bracket at the start of a line belongs to the line above that is
/// indented as much, so it counts as a little deeper.
fn depth(line: &[u8]) -> usize {
    let starts_with_bracket = matches!(line.trim_ascii_start(), [b'{' | b'}' | b']' | b')', ..]);
    2 * text::indentation(line).len() + usize::from(starts_with_bracket)
}

/// For each line, the line that opens the block that it lies in.
pub(crate) fn headers<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<Option<usize>> {
    let mut headers = Vec::new();
    // The index and the depth of each line that later ones can still lie under.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, line) in lines.enumerate() {
        if text::is_blank(line) {
            headers.push(None);
            continue;
        }
        while open.pop_if(|(_, above)| *above >= depth(line)).is_some() {}
        headers.push(open.last().map(|&(header, _)| header));
        open.push((index, depth(line)));
    }
    headers
}

/// Cuts `lines` into outermost blocks. Lines that follow each other at one depth stay together, as
/// a function and its attributes must, or the settings of one section.
pub(crate) fn blocks(lines: &[&[u8]]) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut start = 0;
    let mut outer_depth = None;
    for (index, &line) in lines.iter().enumerate().filter(|(_, line)| !text::is_blank(line)) {
        if let Some(outer) = outer_depth {
            if depth(line) > outer {
                continue;
            }
            let above = lines[index - 1];
            let is_above_complete = text::is_blank(above)
                || depth(above) > outer
                || is_lone_closer(above)
                || stands_alone(above);
            if is_above_complete && !is_lone_closer(line) {
                blocks.push(start..index);
                start = index;
            }
        }
        outer_depth = Some(depth(line));
    }
    blocks.push(start..lines.len());
    blocks
}

fn is_lone_closer(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'}' | b']' | b')', ..] | [b'<', b'/', ..] | b"end")
}

/// Whether a line is a whole import or a whole entry of JSON. It needs no neighbour, and must not
/// be there twice.
pub(crate) fn stands_alone(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let is_import =
        ["import ", "from ", "use "].iter().any(|word| line.starts_with(word.as_bytes()));
    (is_import || has_json_key(line)) && !matches!(line.last(), Some(b'{' | b'[' | b'('))
}

/// Whether a line gives a name to a function, a type, a constant or an entry of JSON.
pub(crate) fn declares_name(line: &[u8]) -> bool {
    const KEYWORDS: &[&str] =
        &["class", "const", "def", "enum", "fn", "func", "function", "interface", "struct", "type"];
    let is_keyword = |word: &[u8]| KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word);
    // As in `export default async function`, other words may come first.
    let words = line.trim_ascii().split(|&byte| byte == b' ');
    let mut plain_words = words.take_while(|word| word.iter().all(u8::is_ascii_lowercase));
    plain_words.any(is_keyword) || has_json_key(line)
}

fn has_json_key(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"\"") && line.windows(2).any(|two| two == b"\":")
}

/// The line that tells a block from others of its kind. That is the one that the rest lies under,
/// or else the first with a word in it. A wrapped import has its name at the end.
pub(crate) fn naming_line(block: &[&[u8]]) -> usize {
    let source = block.iter().position(|line| line.trim_ascii_start().starts_with(b"} from "));
    let header = block
        .windows(2)
        .position(|two| !text::is_blank(two[1]) && depth(two[1]) > depth(two[0]))
        .filter(|&header| text::is_telling(block[header]));
    let first = block.iter().position(|line| text::is_telling(line));
    source.or(header).or(first).unwrap_or(0)
}
