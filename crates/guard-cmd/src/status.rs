//! The report that `/guard` and `collision-guard status` print.
//!
//! It shows the settings, what each chat has not committed, and running totals. `status --json`
//! serializes the same structs, so their field names are a format that scripts depend on.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use decision::text::{activity, ago, count, plain, quoted, word};
use serde::{Deserialize, Serialize};

/// How many files the text lists for one chat. The JSON lists all of them.
const MAX_FILES_SHOWN: usize = 8;

/// What `/guard` and `collision-guard status` show.
#[derive(Debug, Serialize)]
pub struct Status {
    /// Whether the guard is on.
    pub on: bool,
    /// For how long after a peer's change an edit of that file raises the question.
    pub window_minutes: u32,
    /// When to ask: `file` for any edit of a peer's file, `lines` only for edits of its lines.
    pub ask: &'static str,
    /// The ignore patterns.
    pub ignore: Vec<String>,
    /// The chat that asked for the status, if a chat did.
    pub this_chat: Option<ChatStatus>,
    /// The other open chats that changed something, the latest first.
    pub peers: Vec<ChatStatus>,
    /// The closed chats that have left uncommitted work in this checkout, with only those files.
    pub closed: Vec<ChatStatus>,
    /// What became of all chats' questions, and how many commands were refused.
    pub counts: Counts,
    /// The guard's most recent failure.
    pub failure: Option<String>,
}

/// A chat.
#[derive(Debug, Default, Serialize)]
pub struct ChatStatus {
    /// Its id, as `--chat` takes it.
    pub id: String,
    /// Its name, unless that must not be shown.
    pub name: Option<String>,
    /// Whether it is in the middle of a turn, if its host says.
    pub working: Option<bool>,
    /// The files that it changed, the latest first.
    pub files: Vec<FileStatus>,
}

/// A file that a chat has changed.
#[derive(Debug, Serialize)]
pub struct FileStatus {
    /// Its path, relative to the root of this checkout if it is inside.
    pub path: String,
    /// How long ago it was changed.
    pub age_seconds: u64,
    /// What the chat has in it that is not committed.
    pub uncommitted: Work,
    /// The path from which the chat has moved it. Its lines are counted against that file's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
}

/// One chat's uncommitted work in one file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Work {
    /// Its changes are committed or undone, or git ignores the file.
    None,
    /// It has changed lines.
    Lines {
        /// How many it added.
        added: usize,
        /// How many it removed.
        removed: usize,
    },
    /// It has made a change that has no lines: to a picture, a link or a mode.
    WholeFile,
    /// Git has not said.
    Unknown,
}

/// How many questions were asked, how they were answered, and how many git commands were refused.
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
    /// The whole status as JSON.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the status holds only text and numbers")
    }

    /// Only the part of the text that shows the settings.
    pub fn settings(&self) -> String {
        let state = if self.on { "on" } else { "off" };
        let window = count(self.window_minutes as usize, "minute");
        let mut text = format!("Collision Guard is {state}. Window: {window}. Ask: {}.", self.ask);
        if !self.ignore.is_empty() {
            let patterns: Vec<String> = self.ignore.iter().map(|pattern| word(pattern)).collect();
            text += &format!("\nIgnored: {}", patterns.join(", "));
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
            if self.this_chat.is_some() {
                writeln!(f, "\nNo other open chat has changed a file.")?;
            } else {
                writeln!(f, "\nNo open chat has changed a file.")?;
            }
        }
        for peer in &self.peers {
            write!(f, "\nOpen chat {}", id_and_name(peer))?;
            if let Some(is_working) = peer.working {
                write!(f, " is {}, and", activity(is_working))?;
            }
            write_changed_files(f, &peer.files)?;
        }
        if let Some(this_chat) = &self.this_chat {
            write!(f, "\nThis chat")?;
            write_changed_files(f, &this_chat.files)?;
        }
        for chat in &self.closed {
            writeln!(f, "\nClosed chat {} left behind:", id_and_name(chat))?;
            write_files(f, &chat.files)?;
        }

        let Counts { asked, proceeded, kept_both, moved, cancelled, refused } = self.counts;
        writeln!(
            f,
            "\nQuestions: {asked} asked, {proceeded} proceeded, {kept_both} kept both, \
             {moved} moved to a worktree, {cancelled} cancelled."
        )?;
        write!(f, "Git commands refused: {refused}.")
    }
}

/// Finishes a sentence whose subject, a chat, has just been written.
fn write_changed_files(f: &mut fmt::Formatter, files: &[FileStatus]) -> fmt::Result {
    if files.is_empty() {
        return writeln!(f, " changed nothing.");
    }
    writeln!(f, " changed:")?;
    write_files(f, files)
}

fn id_and_name(chat: &ChatStatus) -> String {
    match &chat.name {
        Some(name) => format!("{}, {},", plain(&chat.id), quoted(name)),
        None => plain(&chat.id),
    }
}

/// Files with nothing uncommitted are only counted, or a long day's would crowd out the others.
fn write_files(f: &mut fmt::Formatter, files: &[FileStatus]) -> fmt::Result {
    let former_names: BTreeSet<&String> = files.iter().flat_map(|file| &file.moved_from).collect();
    let (settled, unsettled): (Vec<&FileStatus>, Vec<&FileStatus>) = files
        .iter()
        .filter(|file| !former_names.contains(&file.path))
        .partition(|file| file.uncommitted == Work::None);
    for file in unsettled.iter().take(MAX_FILES_SHOWN) {
        write!(f, "  {:>8}  {}", ago(Duration::from_secs(file.age_seconds)), word(&file.path))?;
        if let Work::Lines { added, removed } = file.uncommitted {
            write!(f, "  +{added} -{removed}")?;
        }
        if let Some(former_name) = &file.moved_from {
            write!(f, "  moved from {}", word(former_name))?;
        }
        writeln!(f)?;
    }
    if unsettled.len() > MAX_FILES_SHOWN {
        writeln!(f, "  and {} more", unsettled.len() - MAX_FILES_SHOWN)?;
    }
    if !settled.is_empty() {
        writeln!(f, "  {} with nothing left to commit", count(settled.len(), "file"))?;
    }
    Ok(())
}
