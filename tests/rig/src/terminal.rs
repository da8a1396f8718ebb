//! A program in a pseudo-terminal, and the screen that it draws.

use std::io::{Read, Write};
use std::process::Command;
use std::thread;

use anyhow::Result;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::watched::Watched;

const ROWS: u16 = 100;
const COLUMNS: u16 = 110;

#[derive(Clone)]
pub(crate) struct Screen(Watched<vt100::Parser>);

impl Screen {
    pub(crate) fn new() -> Self {
        Self(Watched::new(vt100::Parser::new(ROWS, COLUMNS, 0)))
    }

    pub(crate) fn text(&self) -> String {
        self.0.with(|parser| text(parser))
    }

    #[track_caller]
    pub(crate) fn wait<R>(&self, what: &str, find: impl Fn(&str) -> Option<R>) -> R {
        match self.0.wait(|parser| find(&text(parser))) {
            Some(found) => found,
            None => panic!("waited in vain for {what}; the screen:\n{}", self.text()),
        }
    }
}

/// The rows, with each run of empty ones folded into one.
fn text(parser: &vt100::Parser) -> String {
    let rows = parser.screen().rows(0, COLUMNS);
    let mut rows: Vec<_> =
        rows.map(|row| row.replace('\u{a0}', " ").trim_end().to_owned()).collect();
    rows.dedup_by(|a, b| a.is_empty() && b.is_empty());
    rows.join("\n")
}

pub(crate) struct Terminal {
    pub(crate) child: Box<dyn Child + Send + Sync>,
    keyboard: Watched<Box<dyn Write + Send>>,
    /// On Windows the terminal closes with this.
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    /// Runs `command` with only the variables that were set on it.
    pub(crate) fn run(command: &Command, screen: Screen) -> Result<Self> {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().expect("a working folder"));
        builder.env_clear();
        for (name, value) in command.get_envs() {
            builder.env(name, value.unwrap_or_default());
        }
        let size = PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() };
        let pty = native_pty_system().openpty(size)?;
        let child = pty.slave.spawn_command(builder)?;
        let keyboard = Watched::new(pty.master.take_writer()?);
        let (mut output, replies) = (pty.master.try_clone_reader()?, keyboard.clone());
        thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                let bytes = &buffer[..length];
                screen.0.with(|parser| parser.process(bytes));
                // Windows draws nothing until it is told where the cursor is.
                if bytes.windows(4).any(|query| query == b"\x1b[6n") {
                    replies.with(|keys| keys.write_all(b"\x1b[1;1R")).ok();
                }
            }
        });
        Ok(Self { child, keyboard, _master: pty.master })
    }

    pub(crate) fn press(&self, keys: &str) {
        let sent = self.keyboard.with(|keyboard| keyboard.write_all(keys.as_bytes()));
        sent.expect("the chat's terminal is open");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // Once it has been waited for, its id may be another process's.
        if let Ok(None) = self.child.try_wait() {
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}
