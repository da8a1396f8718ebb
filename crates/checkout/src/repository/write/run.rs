//! Runs git as the user would.

use std::io::{Seek, Write};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use crate::repository::checkout::Checkout;
use crate::repository::command::as_user;
use crate::repository::error::{Error, Result};
use crate::repository::text::text;

/// How long the questions that are part of a change may take.
const PATIENCE: Duration = Duration::from_secs(600);

impl Checkout {
    pub(super) fn git_as_user(&self, args: &[&str]) -> Command {
        let mut command = as_user(self.root());
        if !self.runs_hooks {
            command.args(["-c", "core.hooksPath=/dev/null"]);
        }
        command.args(args);
        command
    }

    /// This checkout without the caller's deadline. A hook can take any time, and a change must not
    /// be left half done because a question after it came too late.
    pub(super) fn patient(&self) -> Checkout {
        self.clone().until(Instant::now() + PATIENCE)
    }
}

/// Lets a short command that holds one of git's locks run to its end, even if this process and its
/// group are killed. A lock that is left behind would stop git for every chat in the checkout.
pub(super) fn shielded(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

/// Runs `command` to its end. If it fails, the error holds all that git and the hooks printed.
pub(super) fn run(command: &mut Command) -> Result<Output> {
    run_with_input(command, b"")
}

pub(super) fn run_with_input(command: &mut Command, input: &[u8]) -> Result<Output> {
    // The input comes from a file, so that no pipe can fill.
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let output = command.stdin(file).output().map_err(Error::not_started)?;
    if output.status.success() {
        return Ok(output);
    }
    let printed = text(&[output.stdout, output.stderr].concat());
    match printed.trim() {
        "" => Err(Error::FailedSilently(output.status)),
        reason => Err(Error::Failed(reason.to_owned())),
    }
}
