//! The `collision-guard` binary: it gathers facts, lets the `decision` crate judge them, and records
//! the result. `docs/architecture.md` is the map.

mod after;
mod author;
mod before;
mod caller;
mod cli;
mod clock;
mod doctor;
mod edit;
mod files;
mod guard;
mod news;
mod serve;
mod slash;
mod status;
mod verbs;
mod work;

use std::io::{self, Write};
use std::process::ExitCode;

use guard::{Guard, Result};
use guard_cmd::{Common, Shell, ShellVerb};
use ledger::Process;

fn main() -> ExitCode {
    run(Shell::from_args()).unwrap_or_else(|cause| {
        eprintln!("error: {cause}");
        ExitCode::FAILURE
    })
}

fn run(Shell { chat, verb }: Shell) -> Result<ExitCode> {
    if let Some(ShellVerb::Serve { pid }) = verb {
        // With one thread gone the rest would hang, and the module starts a dead child again.
        std::panic::set_hook(Box::new(|cause| {
            eprintln!("{cause}");
            std::process::exit(101);
        }));
        serve::run(&Guard::new(Process::find(pid))?);
        return Ok(ExitCode::SUCCESS);
    }
    let verb = verb.unwrap_or(ShellVerb::Common(Common::Status { json: false }));
    let shown = cli::run(&Guard::new(Process::default())?, chat.as_deref(), verb)?;
    // A reader that has had enough, such as `head`, is no failure.
    writeln!(io::stdout(), "{}", shown.text.trim_end()).ok();
    Ok(if shown.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
