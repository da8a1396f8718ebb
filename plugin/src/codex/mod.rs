//! The wiring for Codex, which starts a process for each hook and waits for it to end.
//!
//! A call should not wait for the recording that follows its verdict. So the process that Codex
//! starts only passes on the reply of a second one, which then records, and ends by itself:
//!
//! ```text
//! Codex → codex-hook → codex-hook --pid: event → reply → record
//!       ←            ←─────────────────────────────┘
//! ```
//!
//! The events are handled as Claude Code's are. What its hooks module would remember between two
//! events, such as the chat's name, is kept in the ledger.

mod clearing;
mod failures;
mod hook;
pub mod shell;
#[cfg(target_os = "linux")]
mod terminals;
mod transcript;

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use decision::spelling::{CodexSpelling, spell_for_codex};
use hook_io::Reply;
use hook_io::codex::DIALECT;
use ledger::{Ledger, Process, Turn};
use terms::ChatId;

use failures::Failures;

/// Answers the hook on standard input. `codex_pid` is given to the second process.
pub fn run_hook(codex_pid: Option<u32>) {
    use_its_spelling();
    // On Windows the parent is a shell that ends with the hook. A second process would gain nothing
    // there, since it inherits the pipe that Codex reads to its end.
    let codex = if cfg!(windows) { Process::default() } else { Process::find(codex_pid) };
    let screen = format!("process {}", codex.pid());
    let is_first_of_two = codex_pid.is_none() && !cfg!(windows);
    let result = if is_first_of_two { relay(&codex) } else { hook::answer_and_record(codex) };

    // Which chat this is may be just what could not be read.
    if let Err(cause) = result {
        let mut reply = Reply::default();
        reply.messages.failure = Some(failure_text(&cause));
        print("", reply, &Failures::of(&screen));
    }
}

/// A ledger that cannot be read has none. The next step that needs the ledger reports that.
pub fn latest_turn(ledger: &Ledger, chat: &ChatId) -> Option<Turn> {
    ledger.read(|state| state.chat(chat)?.chat.turn.clone()).ok()?
}

fn failure_text(cause: &impl ToString) -> String {
    decision::text::failure(&cause.to_string(), "guard")
}

fn print(hook_name: &str, mut reply: Reply, failures: &Failures) {
    reply.messages.failure = failures.to_tell(reply.messages.failure);
    let line = hook_io::codex::output(hook_name, reply);
    writeln!(io::stdout(), "{line}").ok();
}

/// Starts the process that answers the hook, and prints its reply without waiting for its end.
#[expect(clippy::disallowed_methods, reason = "the program is this very one")]
fn relay(codex: &Process) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["codex-hook", "--pid", &codex.pid().to_string()]);
    // Codex reads a hook's output until every process has closed it.
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    // What ends the hook's process group, such as Ctrl+C, should not cut the recording short.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let output = command.spawn()?.stdout.context("the output is a pipe")?;
    let mut reply = String::new();
    BufReader::new(output).read_line(&mut reply)?;
    ensure!(reply.ends_with('\n'), "the binary ended with no reply");
    Ok(io::stdout().write_all(reply.trim_end().as_bytes())?)
}

/// Has all messages give the guard's commands as they are typed in Codex.
pub fn use_its_spelling() {
    let path = env::current_exe().unwrap_or_else(|_| "collision-guard".into());
    let quoted = ::shell::quote_for(DIALECT, &path.to_string_lossy()).into_owned();
    // Without the `&`, PowerShell takes a quoted path for a piece of text.
    let program =
        if DIALECT == ::shell::Dialect::PowerShell { format!("& {quoted}") } else { quoted };
    spell_for_codex(CodexSpelling { program, persons_command: hook_io::codex::GUARD_COMMAND });
}
