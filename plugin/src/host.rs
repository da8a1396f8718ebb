//! The process that the guard serves, and what can be found out about it beyond what it sends.
//!
//! `hook-io` knows where the host keeps each fact and what it means. This module does the reading.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use hook_io::ChatInfo;
use hook_io::claude_code::traces::{self, ProcessFile};
use hook_io::codex;
use ledger::{Process, Turn};
use pathnorm::FileKey;

pub struct Host {
    pub process: Process,
    /// Its name, unless it is Claude Code.
    pub name: Option<&'static str>,
    /// A file that it keeps locked while the chat is open.
    pub lock: Option<PathBuf>,
    /// The locks of the terminals that may show the chat. `None` if they were not looked for.
    pub terminals: Option<Vec<PathBuf>>,
    /// The turn that the event begins, if it is a prompt in Codex.
    pub new_turn: Option<Turn>,
    /// The chat's own folder, if the event may come with another.
    pub chats_folder: Option<FileKey>,
    config_folder: PathBuf,
    name_in_team: OnceLock<Option<String>>,
}

impl Host {
    pub fn new(process: Process, config_folder: PathBuf) -> Host {
        Host {
            process,
            name: None,
            lock: None,
            terminals: None,
            new_turn: None,
            chats_folder: None,
            config_folder,
            name_in_team: OnceLock::new(),
        }
    }

    /// Makes this the Codex that runs `session`.
    pub fn serve_codex(&mut self, home: &FileKey, session: &str) {
        self.name = Some(codex::NAME);
        self.name_in_team = OnceLock::from(None);
        // The lock is no promised interface, so it counts only if it is seen to be held.
        let lock = codex::session_lock(&codex::config_folder(home.path()), session);
        if lock.is_absolute() && ledger::is_locked(&lock) == Some(true) {
            self.lock = Some(lock);
        }
    }

    pub fn is_codex(&self) -> bool {
        self.name == Some(codex::NAME)
    }

    /// What the host is called, if another chat started it as a teammate.
    pub fn name_in_team(&self) -> Option<&str> {
        self.name_in_team
            .get_or_init(|| traces::teammate_name(&self.process.arguments()))
            .as_deref()
    }

    /// Whether a dialog in `chat` would wait with nobody looking at it, or cannot be shown at all.
    pub fn is_unwatched(&self, chat: &ChatInfo) -> bool {
        if self.is_codex() {
            return true;
        }
        chat.is_in_background && !self.describe(&self.process).somebody_is_attached()
    }

    /// The session that `chat` had before it was sent to the background.
    pub fn session_before_move(&self, chat: &ChatInfo) -> Option<String> {
        if !chat.is_in_background {
            return None;
        }
        let text = fs::read_to_string(traces::job_file(&self.config_folder, &chat.session)).ok()?;
        traces::session_before_move(&text)
    }

    /// Whether `chat` ran in the process `earlier` until it was sent to the background.
    pub fn has_handed_over(&self, earlier: &Process, chat: &ChatInfo) -> bool {
        self.describe(earlier).has_handed_chat_to(&chat.session)
    }

    fn describe(&self, process: &Process) -> ProcessFile {
        let path = traces::process_file(&self.config_folder, process.pid());
        ProcessFile::parse(&fs::read_to_string(path).unwrap_or_default())
    }
}
