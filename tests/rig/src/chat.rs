//! The person's side of one Claude Code process.

use std::ops::{Deref, DerefMut};
use std::process::Command;
use std::thread;
use std::time::Duration;

use crate::Model;
use crate::terminal::{Screen, Terminal};

/// The Enter key.
pub const ENTER: &str = "\r";
/// The Escape key.
pub const ESC: &str = "\x1b";

/// A new dialog drops answers for up to 200 ms, and draws nothing to show when that is over.
const READING_TIME: Duration = Duration::from_millis(600);

/// A running Claude Code, which ends when this is dropped. It derefs to its [`Model`].
pub struct Chat {
    // Dropped first, so that the chat does not see its model go away.
    terminal: Terminal,
    screen: Screen,
    model: Model,
}

impl Chat {
    pub(crate) fn run(command: &Command, screen: Screen, model: Model) -> Self {
        let terminal = Terminal::run(command, screen.clone()).expect("Claude Code starts");
        Self { terminal, screen, model }
    }

    /// What is on the screen now.
    pub fn screen(&self) -> String {
        self.screen.text()
    }

    /// Waits until the screen shows `text`, however it is wrapped, and gives the screen.
    #[track_caller]
    pub fn see(&self, text: &str) -> String {
        let shows = |screen: &str| unwrapped(screen).contains(&unwrapped(text));
        self.screen.wait(&format!("{text:?}"), |screen| shows(screen).then(|| screen.into()))
    }

    /// Waits until `text` has left the screen.
    #[track_caller]
    pub fn see_no(&self, text: &str) {
        let is_gone = |screen: &str| !unwrapped(screen).contains(&unwrapped(text));
        self.screen.wait(&format!("{text:?} to go"), |screen| is_gone(screen).then_some(()));
    }

    /// Presses keys.
    pub fn press(&self, keys: &str) {
        self.terminal.press(keys);
    }

    /// Types a prompt, a slash command or an answer, and presses Enter.
    #[track_caller]
    pub fn enter(&self, text: &str) {
        let echoes = |screen: &str| unwrapped(screen).matches(&unwrapped(text)).count();
        let before = echoes(&self.screen());
        self.press(text);
        // An Enter that arrives with the text is taken for part of a paste.
        self.screen.wait(&format!("the echo of {text:?}"), |screen| {
            (echoes(screen) > before).then_some(())
        });
        self.press(ENTER);
    }

    /// Waits for a dialog's option that begins with `label`, and picks it.
    #[track_caller]
    pub fn choose(&self, label: &str) {
        let number = |row: &str| {
            let (number, rest) = row.trim_start_matches([' ', '❯']).split_once(". ")?;
            rest.starts_with(label).then(|| number.parse::<u8>().ok())?
        };
        let number = self
            .screen
            .wait(&format!("the option {label:?}"), |screen| screen.lines().rev().find_map(number));
        thread::sleep(READING_TIME);
        self.press(&number.to_string());
    }

    /// Has the model end its turn, and waits until that is on the screen.
    #[track_caller]
    pub fn finish(&mut self) {
        let words = format!("Done after request {}.", {
            self.request();
            self.requests()
        });
        self.say(&words);
        self.see(&words);
    }

    /// The id of the process.
    pub fn pid(&self) -> u32 {
        self.terminal.child.process_id().expect("a process id")
    }

    /// Waits for the process to end.
    pub fn wait(&mut self) {
        self.terminal.child.wait().expect("the chat can be waited for");
    }
}

/// Drops white space, and the bar that dialogs draw down their left edge.
fn unwrapped(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || c == '│', "")
}

impl Deref for Chat {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl DerefMut for Chat {
    fn deref_mut(&mut self) -> &mut Model {
        &mut self.model
    }
}
