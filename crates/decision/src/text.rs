//! Users' text, made safe to stand in a sentence.

use std::fmt;
use std::ops::RangeInclusive;

const NAME_CHARS: usize = 80;
const FILES_NAMED: usize = 5;

/// What the person is told of a command that is too much to read.
pub const COMMAND_PAST_LIMIT: &str = "This command is over 1 MiB, nested over 24 deep, or expands too far, so its writes and git commands were not checked.";

/// Whose work something is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    /// A peer. Its name is empty where it has none or must not be shown.
    Peer(String),
    /// A closed chat, named likewise.
    Closed(String),
    /// This chat.
    Me,
    /// A subagent of this chat.
    Subagent,
}

impl Who {
    /// As the subject that opens a sentence.
    pub fn subject(&self) -> String {
        let text = self.to_string();
        format!(
            "{}{}{}",
            text[..1].to_uppercase(),
            &text[1..],
            if text.ends_with('"') { "," } else { "" }
        )
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (kind, name) = match self {
            Who::Peer(name) => ("another open chat", name.as_str()),
            Who::Closed(name) => ("a closed chat", name.as_str()),
            Who::Me => ("this chat", ""),
            Who::Subagent => ("a subagent of this chat", ""),
        };
        if name.is_empty() { f.write_str(kind) } else { write!(f, "{kind}, {}", quoted(name)) }
    }
}

/// Whether a prompt or command from this origin of Claude Code's is a person's.
pub fn is_from_person(origin: &str) -> bool {
    matches!(origin, "composer" | "sdk" | "bridge")
}

/// The name of the chat whose first prompt is `prompt`.
pub fn chat_name(prompt: &str) -> String {
    let line =
        prompt.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>().join(" ");
    shortened(&line, NAME_CHARS)
}

/// `text` in at most `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    format!("{}…", text.chars().take(most - 1).collect::<String>().trim_end())
}

/// What would move the cursor, start a line or turn the text around.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with nothing in it that a terminal would act on.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// `text` in quotes that it cannot break out of.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", plain(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// A file's or a branch's name, quoted unless it is plainly one word.
pub fn word(name: &str) -> String {
    let bare = |c: char| !is_unsafe(c) && !c.is_whitespace() && !"\"'`<>,".contains(c);
    if !name.is_empty() && name.chars().all(bare) { name.to_owned() } else { quoted(name) }
}

/// The first few of `names`, and a count of the rest.
pub fn list(names: &[String]) -> String {
    let shown =
        names.iter().take(FILES_NAMED).map(|name| word(name)).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(FILES_NAMED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `line 3`, `lines 1-4, 9`: the first `most` of `ranges`.
pub fn line_numbers(ranges: &[RangeInclusive<usize>], most: usize) -> String {
    let range = |lines: &RangeInclusive<usize>| match (lines.start(), lines.end()) {
        (first, last) if first >= last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    let runs = ranges.chunk_by(|before, after| *after.start() <= before.end() + 1);
    let ranges: Vec<_> = runs.map(|run| *run[0].start()..=*run[run.len() - 1].end()).collect();
    let numbers = ranges.iter().take(most).map(range).collect::<Vec<_>>().join(", ");
    let noun = if numbers.contains(['-', ',']) { "lines" } else { "line" };
    format!("{noun} {numbers}{}", if ranges.len() > most { " and more" } else { "" })
}

/// `1 file`, `2 files`.
pub fn count(n: usize, thing: &str) -> String {
    format!("{n} {thing}{}", if n == 1 { "" } else { "s" })
}

/// `4m ago`.
pub fn ago(age: u64) -> String {
    match age / 1000 {
        0 => "just now".to_owned(),
        s @ ..60 => format!("{s}s ago"),
        s @ ..7200 => format!("{}m ago", s / 60),
        s @ ..172_800 => format!("{}h ago", s / 3600),
        s => format!("{}d ago", s / 86_400),
    }
}

/// What the person is told when the guard fails.
pub fn failure(cause: &str, slash: &str) -> String {
    format!("Calls may run unchecked: {}. See /{slash} doctor.", plain(cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_line_of_at_most_80_characters() {
        assert_eq!(chat_name("\u{feff}  Fix\r\n the\tlogin "), "Fix the login");
        assert_eq!(chat_name(&"語".repeat(80)), "語".repeat(80));
        assert_eq!(chat_name(&"語".repeat(81)), format!("{}…", "語".repeat(79)));
    }

    #[test]
    fn odd_names_stay_text() {
        assert_eq!(word("app/[id]/日本語.tsx"), "app/[id]/日本語.tsx");
        assert_eq!(word("a\n\u{1b}[2J\"b\\"), r#""a\n\u{1b}[2J\"b\\""#);
        assert_eq!(word("gnp.\u{202e}exe"), r#""gnp.\u{202e}exe""#);
    }
}
