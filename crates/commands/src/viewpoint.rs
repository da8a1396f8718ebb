//! How chats and files are named to one reader.
//!
//! The same chat is "this chat" to itself and "another open chat" to its peers. The same file is
//! `src/app.js` in a sentence, and `app.js` in a command for a shell that stands in `src`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use decision::text::{Caller, Who};
use ledger::State;
use pathnorm::{FileKey, Style};
use shell::Dialect;
use terms::{ChatId, Time};

/// One reader: a chat, or a person at a terminal.
pub struct Viewpoint {
    /// The reader's own chat, if it has one.
    pub me: Option<ChatId>,
    /// Whether the reader is that chat, or one of its subagents.
    pub caller: Caller,
    /// The time at which it looks.
    pub now: Time,
    /// The language of its shell, for which suggested commands are quoted.
    pub dialect: Dialect,
    /// Where its commands run unless they name a folder, if its shell does not stay where it is.
    /// A suggested command has to work from there too.
    pub usual_folder: Option<FileKey>,
    folder_as_given: PathBuf,
    home: FileKey,
    // These three cost system calls, and most calls never need them.
    folder: OnceCell<FileKey>,
    checkout: OnceCell<Option<FileKey>>,
    hides_names: OnceCell<bool>,
}

impl Viewpoint {
    /// The view of `me`, whose shell is in `folder`.
    pub fn new(me: Option<ChatId>, folder: &Path, home: &FileKey, now: Time) -> Viewpoint {
        Viewpoint {
            me,
            caller: Caller::Chat,
            now,
            dialect: Dialect::Posix,
            usual_folder: None,
            folder_as_given: folder.to_owned(),
            home: home.clone(),
            folder: OnceCell::new(),
            checkout: OnceCell::new(),
            hides_names: OnceCell::new(),
        }
    }

    /// The person's home folder.
    pub fn home(&self) -> &FileKey {
        &self.home
    }

    /// The reader's folder as its shell spells it, with no link resolved.
    pub fn folder_as_given(&self) -> &Path {
        &self.folder_as_given
    }

    /// The reader's folder.
    pub fn folder(&self) -> &FileKey {
        self.folder.get_or_init(|| FileKey::of(&self.folder_as_given))
    }

    /// The checkout that the reader's folder lies in.
    pub fn checkout(&self) -> Option<&FileKey> {
        self.checkout.get_or_init(|| self.folder().checkout()).as_ref()
    }

    /// The absolute path that the reader means by `path`, which may be relative or start with `~`.
    pub fn spell_out(&self, path: &str) -> PathBuf {
        let folder = self.folder_as_given.to_string_lossy();
        let home = self.home.path().to_string_lossy();
        pathnorm::spell_out(path, &folder, &home, Style::NATIVE).into()
    }

    /// Whether `chat` is the reader's own.
    pub fn is_me(&self, state: &State, chat: &ChatId) -> bool {
        self.me.as_ref().is_some_and(|me| state.is_same_chat(me, chat))
    }

    /// Whether chats' names must not be shown, because another plugin is recording the screen.
    pub fn hides_names(&self) -> bool {
        *self.hides_names.get_or_init(|| {
            let path = self.home.path().join(".claude/mods-data/recording.json");
            let flag = std::fs::read_to_string(path).unwrap_or_default();
            let flag =
                serde_json::from_str::<serde_json::Value>(flag.trim_start_matches('\u{feff}'));
            flag.is_ok_and(|flag| flag["on"] == true)
        })
    }

    /// What `chat` is called in front of the reader.
    pub fn who(&self, state: &State, chat: &ChatId) -> Who {
        if self.is_me(state, chat) {
            return Who::Me;
        }
        let name = match state.chat(chat) {
            Some(known) if !self.hides_names() => known.chat.name.clone(),
            _ => String::new(),
        };
        if !state.is_open(chat, self.now) {
            return Who::Closed(name);
        }
        match state.chat(chat).and_then(|known| known.chat.host.clone()) {
            Some(host) => Who::PeerIn { host, name },
            None => Who::Peer(name),
        }
    }

    /// `file` for reading: from the top of the reader's checkout, from the home folder, or in full.
    pub fn shown(&self, file: &FileKey) -> String {
        let top = self.checkout().unwrap_or(self.folder());
        if let Some(name) = file.below(top)
            && !name.is_empty()
        {
            return name;
        }
        match file.below(&self.home) {
            Some(name) => format!("~/{name}"),
            None => file.path().display().to_string(),
        }
    }

    /// Each of `files` for reading.
    pub fn all_shown<'a>(&self, files: impl IntoIterator<Item = &'a FileKey>) -> Vec<String> {
        files.into_iter().map(|file| self.shown(file)).collect()
    }

    /// `file` for pasting into the reader's shell.
    pub fn argument(&self, file: &FileKey) -> String {
        if self.usual_folder.as_ref().is_some_and(|usual| usual != self.folder()) {
            return self.quoted(&file.with_forward_slashes());
        }
        match file.below(self.folder()) {
            // These would be taken for an option, for git's pathspec magic, or for a mention.
            Some(name) if name.starts_with(['-', ':', '@']) => self.quoted(&format!("./{name}")),
            Some(name) if !name.is_empty() => self.quoted(&name),
            _ => self.quoted(&file.with_forward_slashes()),
        }
    }

    /// `word` as one word of the reader's shell.
    pub fn quoted(&self, word: &str) -> String {
        shell::quote_for(self.dialect, word).into_owned()
    }

    /// The checkout at `root` as a word for the shell, unless the reader's shell is in it already.
    pub fn other_checkout(&self, root: &FileKey) -> Option<String> {
        let lies_in_it = |usual: &FileKey| usual.checkout().as_ref() == Some(root);
        if self.checkout() == Some(root) && self.usual_folder.as_ref().is_none_or(lies_in_it) {
            return None;
        }
        Some(self.quoted(&root.with_forward_slashes()))
    }
}
