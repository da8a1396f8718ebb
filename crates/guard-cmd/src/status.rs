//! The status.

use std::fmt;

use decision::text::{ago, count, plain, quoted, word};
use serde::{Deserialize, Serialize};

const FILES_SHOWN: usize = 8;

/// What `/guard` and `collision-guard status` show.
#[derive(Debug, Serialize)]
pub struct Status {
    /// The guard is on.
    pub on: bool,
    /// The window.
    pub window_minutes: u32,
    /// `file` or `lines`.
    pub ask: &'static str,
    /// The ignore patterns.
    pub ignore: Vec<String>,
    /// The chat that asks, if one does.
    pub this_chat: Option<ChatStatus>,
    /// The other open chats that changed something, the latest first.
    pub peers: Vec<ChatStatus>,
    /// What became of all chats' questions, and how many commands were refused.
    pub counts: Counts,
    /// The last failure.
    pub failure: Option<String>,
}

/// An open chat.
#[derive(Debug, Default, Serialize)]
pub struct ChatStatus {
    /// What `--chat` takes.
    pub id: String,
    /// Its name, unless that must not be shown.
    pub name: Option<String>,
    /// The files that it changed, the latest first.
    pub files: Vec<FileStatus>,
}

/// A claim.
#[derive(Debug, Serialize)]
pub struct FileStatus {
    /// The file, from the root of this checkout if it lies there.
    pub path: String,
    /// How long ago it was changed.
    pub age_seconds: u64,
}

/// Running totals.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Counts {
    pub asked: u64,
    pub proceeded: u64,
    pub kept_both: u64,
    pub moved: u64,
    pub cancelled: u64,
    pub refused: u64,
}

impl Status {
    /// As JSON, with every file.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the status holds only text and numbers")
    }

    /// The settings alone.
    pub fn settings(&self) -> String {
        let state = if self.on { "on" } else { "off" };
        let mut text = format!(
            "Collision Guard is {state}. Window: {}. Ask: {}.",
            count(self.window_minutes as usize, "minute"),
            self.ask
        );
        if !self.ignore.is_empty() {
            text += &format!(
                "\nIgnored: {}",
                self.ignore.iter().map(|pattern| word(pattern)).collect::<Vec<_>>().join(", ")
            );
        }
        text
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.settings())?;
        if let Some(failure) = &self.failure {
            writeln!(f, "Last failure: {}", plain(failure))?;
        }
        if self.peers.is_empty() {
            writeln!(
                f,
                "\nNo {}open chat has changed a file.",
                if self.this_chat.is_some() { "other " } else { "" }
            )?;
        }
        for peer in &self.peers {
            let name =
                peer.name.as_ref().map(|name| format!(", {},", quoted(name))).unwrap_or_default();
            write!(f, "\nOpen chat {}{name} changed{peer}", plain(&peer.id))?;
        }
        if let Some(me) = &self.this_chat {
            write!(f, "\nThis chat changed{me}")?;
        }
        let Counts { asked, proceeded, kept_both, moved, cancelled, refused } = self.counts;
        writeln!(
            f,
            "\nQuestions: {asked} asked, {proceeded} proceeded, {kept_both} kept both, {moved} moved to a worktree, {cancelled} cancelled."
        )?;
        write!(f, "Git commands refused: {refused}.")
    }
}

impl fmt::Display for ChatStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", if self.files.is_empty() { " nothing." } else { ":" })?;
        for file in self.files.iter().take(FILES_SHOWN) {
            writeln!(f, "  {:>8}  {}", ago(file.age_seconds * 1000), word(&file.path))?;
        }
        match self.files.len().saturating_sub(FILES_SHOWN) {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more"),
        }
    }
}
