//! What a command was meant to do, so that the one which is suggested in its place can do the same.

use std::path::PathBuf;

use shell::Word;

use super::invocation::Invocation;

/// The options of `git commit` that `collision-guard commit` has too, apart from the message.
const SHARED_COMMIT_FLAGS: [&str; 4] = ["--amend", "--no-edit", "--no-verify", "--signoff"];

/// Where a commit gets its message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommitMessage {
    /// The command gives none.
    NotGiven,
    /// It gives one that cannot be known without running something.
    Unknown,
    /// It gives this text.
    Text(String),
    /// It names this file.
    File(PathBuf),
}

/// The commits that a `pull`, a `merge` or a `rebase` brings in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Incoming {
    /// A branch that has to be fetched first.
    Remote {
        /// The remote's name or address.
        remote: String,
        /// The branch's name there.
        branch: String,
    },
    /// A branch or a commit that is here already.
    Revision(String),
}

impl Invocation {
    /// If it is a commit, those of its flags that `collision-guard commit` has too.
    pub fn commit_flags(&self) -> Vec<&'static str> {
        if self.verb != "commit" {
            return Vec::new();
        }
        SHARED_COMMIT_FLAGS.into_iter().filter(|flag| self.has(flag)).collect()
    }

    /// Whether it names a folder, a path or a revision that cannot be read from the command.
    pub fn has_unknown_argument(&self) -> bool {
        self.has_unknown_folder || self.operands().iter().any(|word| word.known().is_none())
    }

    /// The message, if it is a commit.
    pub fn commit_message(&self) -> CommitMessage {
        if self.verb != "commit" {
            return CommitMessage::NotGiven;
        }
        let mut paragraphs = Vec::new();
        for option in self.options() {
            match (option.name, option.value.as_ref().and_then(Word::known)) {
                ("--message" | "--file", None) => return CommitMessage::Unknown,
                ("--message", Some(text)) => paragraphs.push(text),
                ("--file", Some("-")) => match &self.stdin {
                    Some(text) => paragraphs.push(text.trim_end()),
                    None => return CommitMessage::Unknown,
                },
                ("--file", Some(file)) => return CommitMessage::File(self.path(file)),
                _ => {}
            }
        }
        if paragraphs.is_empty() {
            return CommitMessage::NotGiven;
        }
        CommitMessage::Text(paragraphs.join("\n\n"))
    }

    /// What it brings in, if it names that.
    pub fn incoming(&self) -> Option<Incoming> {
        // With these, a rebase's operand only says which of the branch's own commits to rewrite.
        if self.has_any(&["--interactive", "--onto", "--keep-base", "--root"]) {
            return None;
        }
        match (self.verb.as_str(), self.operands()) {
            ("pull", [Word::Known(remote), Word::Known(branch)]) if remote == "." => {
                Some(Incoming::Revision(branch.clone()))
            }
            ("pull", [Word::Known(remote), Word::Known(branch)]) => {
                Some(Incoming::Remote { remote: remote.clone(), branch: branch.clone() })
            }
            ("merge" | "rebase", [Word::Known(revision)]) => {
                let revision = if revision == "-" { "@{-1}" } else { revision };
                Some(Incoming::Revision(revision.to_owned()))
            }
            _ => None,
        }
    }

    /// If it is a `git fetch`, the words after that, provided that all are known.
    pub fn fetch_arguments(&self) -> Option<Vec<&str>> {
        if self.verb != "fetch" {
            return None;
        }
        self.after_verb.iter().map(Word::known).collect()
    }
}
