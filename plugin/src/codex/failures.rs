//! Remembers a chat's failures from one hook to the next, so that the person hears of each once.
//!
//! The ledger may be what has failed, so they are kept in the folder that Codex gives the plugin. If
//! that cannot be written either, each failure is news every time.

use std::fs;
use std::path::PathBuf;

use recorder::clock;
use terms::Time;

/// Holds a failure that came after its hook's reply.
const UNTOLD: &str = "untold";

#[derive(Clone)]
pub struct Failures {
    /// `None` if Codex names no folder for the plugin.
    folder: Option<PathBuf>,
}

impl Failures {
    /// `owner` is a chat's id, or anything else that stands for one screen.
    pub fn of(owner: &str) -> Failures {
        let name = ledger::digest(owner.as_bytes());
        Failures { folder: hook_io::codex::data_folder().map(|data| data.join(name)) }
    }

    /// What the person is to be told now: `failure` if it is news, or else an untold one that is.
    pub fn to_tell(&self, failure: Option<String>) -> Option<String> {
        match failure {
            Some(failure) if self.is_news(&failure) => Some(failure),
            _ => self.take_untold().filter(|untold| self.is_news(untold)),
        }
    }

    pub fn keep_for_next_hook(&self, failure: &str) {
        self.write(UNTOLD, failure);
    }

    pub fn forget(&self) {
        if let Some(folder) = &self.folder {
            fs::remove_dir_all(folder).ok();
        }
    }

    fn take_untold(&self) -> Option<String> {
        let failure = self.read(UNTOLD)?;
        fs::remove_file(self.folder.as_ref()?.join(UNTOLD)).ok()?;
        Some(failure)
    }

    /// Also notes that `failure` has happened now.
    fn is_news(&self, failure: &str) -> bool {
        let now = clock::now();
        let name = ledger::digest(failure.as_bytes());
        // On a full disk the file is there, and empty.
        let last_time =
            self.read(&name).map(|text| serde_json::from_str::<Time>(&text).unwrap_or(now));
        self.write(&name, &serde_json::json!(now).to_string());
        decision::text::failure_is_news(last_time.map(|time| now.distance(time)))
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.as_ref()?.join(name)).ok()
    }

    fn write(&self, name: &str, text: &str) {
        if let Some(folder) = &self.folder {
            fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(name), text)).ok();
        }
    }
}
