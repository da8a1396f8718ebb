//! Small pieces of wording, and making users' text safe to stand in a sentence.
//!
//! Names of chats, files and branches come from users and models. They must stay text: a name may
//! not end its own quotes, start a new line, or send a command to the terminal.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use terms::{Actor, is_unprintable};

use crate::spelling::slash_command;

const MOST_NAME_CHARS: usize = 80;
const MOST_FILES_NAMED: usize = 5;

/// What the person is told of a command that is too much to read.
pub const COMMAND_PAST_LIMIT: &str = "This command is over 1 MiB, nested over 24 deep, or expands \
    too far, so its writes and git commands were not checked.";

/// What the one who runs a command is called, where its own work is meant.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Caller {
    /// "this chat"
    #[default]
    Chat,
    /// "this subagent", whose work is only a part of its chat's.
    Subagent,
    /// "that chat", for which somebody else runs the command with `--chat`.
    NamedChat,
}

impl Caller {
    /// What `actor` is called.
    pub fn of(actor: &Actor) -> Caller {
        if actor.agent.is_some() { Caller::Subagent } else { Caller::Chat }
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Caller::Chat => "this chat",
            Caller::Subagent => "this subagent",
            Caller::NamedChat => "that chat",
        })
    }
}

/// What the author of some work is called.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    /// A peer. Its name is empty if it has none, or if names must not be shown.
    Peer(String),
    /// A peer in a host other than Claude Code.
    PeerIn {
        /// The host.
        host: String,
        /// The chat, named likewise.
        name: String,
    },
    /// A closed chat, named likewise.
    Closed(String),
    /// This chat.
    Me,
    /// A subagent of this chat.
    Subagent,
    /// The chat that this subagent belongs to, or one of its subagents that has finished.
    RestOfChat,
    /// The chat that this subagent belongs to, or any other of its subagents.
    OtherPartOfChat,
}

impl Who {
    /// As the subject that opens a sentence: `Another open chat, "Login",`.
    pub fn subject(&self) -> String {
        let mut text = capitalized(&self.to_string());
        if text.ends_with('"') {
            text.push(',');
        }
        text
    }
}

impl fmt::Display for Who {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind_with_host;
        let (kind, name) = match self {
            Who::PeerIn { host, name } => {
                kind_with_host = format!("another open {} chat", plain(host));
                (kind_with_host.as_str(), name.as_str())
            }
            Who::Peer(name) => ("another open chat", name.as_str()),
            Who::Closed(name) => ("a closed chat", name.as_str()),
            Who::Me => ("this chat", ""),
            Who::Subagent => ("a subagent of this chat", ""),
            Who::OtherPartOfChat => ("another part of this chat", ""),
            Who::RestOfChat => ("the rest of this chat", ""),
        };
        if name.is_empty() {
            formatter.write_str(kind)
        } else {
            write!(formatter, "{kind}, {}", quoted(name))
        }
    }
}

/// The name of the chat whose first prompt is `prompt`.
pub fn chat_name(prompt: &str) -> String {
    let words: Vec<&str> = prompt.trim_start_matches('\u{feff}').split_whitespace().collect();
    shortened(&words.join(" "), MOST_NAME_CHARS)
}

/// The guard's own `words`, as they open a sentence.
pub(crate) fn capitalized(words: &str) -> String {
    words[..1].to_ascii_uppercase() + &words[1..]
}

/// `text` in at most `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    let start: String = text.chars().take(most - 1).collect();
    format!("{}…", start.trim_end())
}

/// `text` on one line, with nothing in it that a terminal would act on.
pub fn plain(text: &str) -> String {
    let mut safe = String::new();
    for c in text.chars() {
        if is_unprintable(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// `text` in quotes that it cannot break out of.
pub fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", plain(&escaped))
}

/// The name of a file or a branch, in quotes unless it is plainly one word.
pub fn word(name: &str) -> String {
    let needs_quotes = |c: char| is_unprintable(c) || c.is_whitespace() || "\"'`<>,".contains(c);
    if name.is_empty() || name.contains(needs_quotes) { quoted(name) } else { name.to_owned() }
}

/// The first few of `names`, and a count of the rest.
pub fn list(names: &[String]) -> String {
    let shown: Vec<String> = names.iter().take(MOST_FILES_NAMED).map(|name| word(name)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The id of a commit or a stash entry, as short as git usually shows it.
pub fn short_id(oid: &str) -> String {
    oid.chars().take(7).collect()
}

/// `line 3`, or `lines 1-4, 9`. Ranges that touch are joined, and at most `most` are shown.
pub fn line_numbers(ranges: &[RangeInclusive<usize>], most: usize) -> String {
    let mut parts = Vec::new();
    for touching in ranges.chunk_by(|before, after| *after.start() <= before.end() + 1) {
        let first = touching[0].start();
        let last = touching[touching.len() - 1].end();
        parts.push(if first < last { format!("{first}-{last}") } else { first.to_string() });
    }
    let rest = if parts.len() > most { " and more" } else { "" };
    parts.truncate(most);
    let numbers = parts.join(", ");
    let noun = if numbers.contains(['-', ',']) { "lines" } else { "line" };
    format!("{noun} {numbers}{rest}")
}

/// `1 file`, or `2 files`.
pub fn count(number: usize, thing: &str) -> String {
    if number == 1 { format!("1 {thing}") } else { format!("{number} {thing}s") }
}

/// What a chat is said to be during a turn, and between turns.
pub fn activity(is_working: bool) -> &'static str {
    if is_working { "working" } else { "idle" }
}

/// `just now`, or `4m ago`.
pub fn ago(age: Duration) -> String {
    let seconds = age.as_secs();
    let minutes = seconds / 60;
    let hours = minutes / 60;
    if seconds == 0 {
        "just now".to_owned()
    } else if minutes == 0 {
        format!("{seconds}s ago")
    } else if hours < 2 {
        format!("{minutes}m ago")
    } else if hours < 48 {
        format!("{hours}h ago")
    } else {
        format!("{}d ago", hours / 24)
    }
}

/// What the person is told when the guard fails. `slash` is the name of `/guard`.
pub fn failure(cause: &str, slash: &str) -> String {
    format!("Calls may run unchecked: {}. See {} doctor.", plain(cause), slash_command(slash))
}

/// Whether the person is told of a failure that last happened so long ago, or never before.
pub fn failure_is_news(since_last_time: Option<Duration>) -> bool {
    since_last_time.is_none_or(|time| time > terms::HOUR)
}

/// The git command that does `action` to exactly these `paths`, which are quoted for the shell.
pub fn git_with_paths(action: &str, paths: &str) -> String {
    // Git would take a name such as `[id].js` for a pattern, which may match a peer's file too.
    if paths.contains(['*', '?', '[']) {
        return format!("git --literal-pathspecs {action} -- {paths}");
    }
    format!("git {action} -- {paths}")
}

/// One line that runs `steps` in order, and stops at the first that fails.
pub fn one_after_another(steps: &[String], is_for_powershell: bool) -> String {
    // The PowerShell that comes with Windows has no `&&`.
    if is_for_powershell {
        return steps.join("; if ($?) { ") + &" }".repeat(steps.len().saturating_sub(1));
    }
    steps.join(" && ")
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
    fn a_step_runs_only_if_the_one_before_succeeded() {
        let steps = ["a", "b", "c"].map(str::to_owned);
        assert_eq!(one_after_another(&steps, false), "a && b && c");
        assert_eq!(one_after_another(&steps, true), "a; if ($?) { b; if ($?) { c } }");
    }

    #[test]
    fn odd_names_stay_text() {
        assert_eq!(word("app/[id]/日本語.tsx"), "app/[id]/日本語.tsx");
        assert_eq!(word("a\n\u{1b}[2J\"b\\"), r#""a\n\u{1b}[2J\"b\\""#);
        assert_eq!(word("gnp.\u{202e}exe"), r#""gnp.\u{202e}exe""#);
    }
}
