//! The `collision-guard` binary. It is the wiring between the crates, and holds no rule.
//!
//! `collision-guard serve` answers a chat's events. One call flows one way:
//!
//! ```text
//! event (hook-io) → facts (check/) → verdict (decision) → reply (hook-io)
//! and afterwards:   change → record (workers.rs, recorder)
//! ```
//!
//! `collision-guard codex-hook` does the same for one event of a Codex chat.
//!
//! Any other verb is a command for a shell. `docs/architecture.md` is the map.

mod aliases;
mod check;
mod codex;
mod enrolment;
mod events;
mod failed_command;
mod failure;
mod guard;
mod host;
mod news;
mod readings;
mod request;
mod sandbox;
mod serve;
mod shell_command;
mod telling;
mod user_hooks;
mod workers;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use guard_cmd::{Common, Shell, ShellVerb};
use ledger::Process;

use guard::Guard;

fn main() -> ExitCode {
    match run(Shell::from_args()) {
        Ok(code) => code,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Shell) -> Result<ExitCode> {
    let verb = arguments.verb.unwrap_or(ShellVerb::Common(Common::Status { json: false }));
    if let ShellVerb::Serve { pid } = verb {
        exit_on_any_panic();
        serve::run(&Guard::new(Process::find(pid))?);
        return Ok(ExitCode::SUCCESS);
    }
    if let ShellVerb::CodexHook { pid } = verb {
        exit_on_any_panic();
        codex::run_hook(pid);
        return Ok(ExitCode::SUCCESS);
    }
    let guard = Guard::new(Process::default())?;
    let printed = shell_command::run(&guard, arguments.chat.as_deref(), verb)?;
    eprint!("{}", printed.remarks);
    // A reader that has had enough, such as `head`, is no failure.
    io::stdout().write_all(&printed.bytes).ok();
    Ok(if printed.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// With one thread gone, the others would hang. A child that has died is simply started again.
fn exit_on_any_panic() {
    std::panic::set_hook(Box::new(|cause| {
        eprintln!("{cause}");
        std::process::exit(101);
    }));
}
