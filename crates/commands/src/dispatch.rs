//! Hands each command to the module that carries it out.

use anyhow::{Result, bail};
use decision::commands::CommandError;
use decision::commands::doctor::warning_of_no_hooks;
use decision::commands::settings::ONLY_FOR_PERSON;
use decision::text::plain;
use guard_cmd::{Common, ShellVerb, Slash};

use crate::context::{Context, Printed, Shown};
use crate::{
    chats, commit, diff, doctor, restore, revert, settings, status, sync, take, temporary_copy,
    who, worktree,
};

/// Runs a command of `collision-guard`, other than `serve`.
pub fn run_in_shell(context: &Context, verb: ShellVerb) -> Result<Printed> {
    let change_to_work = match &verb {
        ShellVerb::Commit(request) if !request.dry_run => Some("commit"),
        ShellVerb::Revert { .. } => Some("revert"),
        ShellVerb::Worktree { .. } => Some("worktree"),
        _ => None,
    };
    let shown = match verb {
        ShellVerb::Diff(request) => {
            return Ok(Printed {
                bytes: diff::run(context, &request)?,
                remarks: String::new(),
                failed: false,
            });
        }
        ShellVerb::Common(verb) => run_common(context, verb),
        ShellVerb::Commit(request) => commit::run(context, &request),
        ShellVerb::Revert { paths } => revert::run(context, &paths),
        ShellVerb::Sync { reference } => sync::run(context, reference.as_deref()),
        ShellVerb::Worktree { temporary: true, .. } => return temporary_copy::run(context),
        ShellVerb::Worktree { name, .. } => worktree::run(context, name.as_deref()),
        ShellVerb::Serve { .. } => bail!(CommandError::NotForChats("serve")),
        ShellVerb::CodexHook { .. } => bail!(CommandError::NotForChats("codex-hook")),
    }?;
    if let Some(verb) = change_to_work {
        // The work is done, and a sandboxed shell cannot write to the ledger.
        chats::tell_that_it_was_acted_for(context, verb).ok();
    }
    Ok(shown.into())
}

/// Runs `/guard <args>`, and returns what the person sees.
pub fn run_slash(context: &Context, args: &str, is_from_person: bool) -> String {
    let outcome = match Slash::read(context.slash, args) {
        Err(help_or_mistake) => Ok(help_or_mistake),
        Ok(Slash::Common(verb)) => run_common(context, verb).map(|shown| shown.text),
        Ok(Slash::Diff { chat, request }) => {
            diff::run_for_person(context, chat.as_deref(), &request)
        }
        Ok(_) if !is_from_person => Ok(ONLY_FOR_PERSON.to_owned()),
        Ok(Slash::Set(change)) => settings::change(context, change),
        Ok(Slash::Take { chat }) => take::run(context, &chat),
        Ok(Slash::Allow) => settings::allow(context),
    };
    outcome.unwrap_or_else(|cause| {
        let lines: Vec<String> = cause.to_string().lines().map(plain).collect();
        format!("error: {}", lines.join("\n"))
    })
}

fn run_common(context: &Context, verb: Common) -> Result<Shown> {
    match verb {
        Common::Status { json: true } => Ok(status::gather_with_counts(context)?.json().into()),
        Common::Status { json: false } => {
            let mut text = status::gather_with_counts(context)?.to_string();
            if context.shell.its_chat_is_unguarded {
                text = format!("{}\n\n{text}", warning_of_no_hooks());
            }
            Ok(text.into())
        }
        Common::Doctor => {
            let report = doctor::examine(context);
            Ok(Shown { text: report.to_string(), failed: !report.is_healthy() })
        }
        Common::Who { file } => Ok(who::run(context, &file)?.into()),
        Common::Restore { all: false, paths } if paths.is_empty() => {
            Ok(restore::list(context)?.into())
        }
        Common::Restore { paths, .. } => restore::run(context, &paths),
    }
}
