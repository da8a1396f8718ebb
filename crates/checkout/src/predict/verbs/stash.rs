//! `git stash` takes changes out of the files, and takes entries off the stash.
//!
//! `git stash && git stash pop` usually pops its own entry. But if there is nothing to stash, git
//! makes no entry, and the `pop` takes somebody else's. So whether an entry is made matters even
//! when no watched file goes into it.

use std::collections::HashMap;
use std::path::Path;

use pathnorm::real;
use shell::Word;

use super::verb::{Reaches, Verb};
use crate::predict::answers::{Action, Plan};
use crate::predict::model::{ChangedFile, Slot, StashEntry, Tip};
use crate::predict::simulation::{AlsoMatches, Ignored, Simulation, WhichStash};
use crate::predict::syntax::Invocation;
use crate::repository::{Result, records};

pub const STASH: Verb = Verb {
    name: "stash",
    options: &[
        "-k --keep-index",
        "-S --staged",
        "-p --patch",
        "-u --include-untracked",
        "-a --all",
        "-m --message <value>",
        "-U --unified <value>",
        "--pathspec-from-file <value>",
        "--pathspec-file-nul",
    ],
    plan,
    reaches: Reaches::ItsCheckout(simulate),
};

fn plan(args: &Invocation) -> Plan {
    match args.subcommand() {
        Some("list" | "show" | "create") => Plan::READ_ONLY,
        Some("drop" | "clear" | "store" | "export" | "import") => Plan::FILES_AND_REFS,
        Some("pop" | "apply" | "branch") => Plan { may_discard: false, ..Plan::ANYTHING },
        _ => Plan::ANYTHING,
    }
}

fn simulate(git: &mut Simulation) -> Result<()> {
    let args = git.args;
    let operands = args.operands();
    match args.subcommand() {
        Some("push") => push(git, &operands[1..])?,
        // The operands of `save` are its message.
        Some("save") => push(git, &[])?,
        Some("pop") => pop(git, WhichStash::named(operands.get(1)))?,
        Some("drop") => {
            git.take_from_stash(WhichStash::named(operands.get(1)))?;
        }
        Some("clear") => {
            git.take_from_stash(WhichStash::All)?;
        }
        Some("branch") if operands.len() > 1 => {
            git.switch_to_branch(operands[1].known(), Tip::UNKNOWN);
            git.take_from_stash(WhichStash::named(operands.get(2)))?;
        }
        Some("apply" | "store" | "export" | "import") => {}
        // Git takes a word for a path, and not for a subcommand, only after an option.
        Some(_) if args.after_verb[0].known().is_some_and(|word| !word.starts_with('-')) => {}
        _ => push(git, operands)?,
    }
    Ok(())
}

fn pop(git: &mut Simulation, which: WhichStash) -> Result<()> {
    for entry in git.take_from_stash(which)? {
        let StashEntry::New(stashed) = entry else {
            continue;
        };
        // By path, because the entry may have been made in another worktree.
        let stashed: HashMap<&Path, &ChangedFile> =
            stashed.iter().map(|file| (file.path(), file)).collect();
        for file in &mut git.state.files {
            if let Some(&earlier) = stashed.get(file.path()) {
                file.return_to(earlier);
            }
        }
        git.state.writes_when_last_clean = None;
    }
    Ok(())
}

fn push(git: &mut Simulation, operands: &[Word]) -> Result<()> {
    let args = git.args;
    let pathspecs = git.pathspecs(operands);
    let files = files_to_stash(git, &pathspecs)?;
    if files.is_empty() && git.has_watched_stashes()? && !has_other_changes(git, &pathspecs)? {
        return Ok(());
    }
    git.stash()?.insert(0, StashEntry::New(files.clone()));

    let keeps_index = args.toggle("--keep-index").unwrap_or(args.has("--patch"));
    if args.has("--staged") {
        git.report_changes(Action::Stash, &files, &[git.staged()]);
        git.copy(&files, Slot::Head, git.index);
    } else if keeps_index {
        git.overwrite_disk(Action::Stash, &files, git.index);
    } else {
        git.overwrite_index_and_disk(Action::Stash, &files);
        if pathspecs.is_empty() {
            git.note_that_checkout_is_clean();
        }
    }
    Ok(())
}

fn takes_untracked(args: &Invocation) -> bool {
    args.has_any(&["--include-untracked", "--all"])
}

fn files_to_stash(git: &mut Simulation, pathspecs: &[Word]) -> Result<Vec<ChangedFile>> {
    let args = git.args;
    let mut files = if takes_untracked(args) {
        git.select(pathspecs, Ignored::included_if(args.has("--all")))?
    } else {
        git.select_if_all_match(pathspecs, AlsoMatches::Nothing, Ignored::LeftOut)?
    };
    if args.has("--staged") {
        files.retain(|file| git.has_staged_change(file));
    } else {
        files.retain(|file| git.is_dirty(file) && (takes_untracked(args) || git.is_tracked(file)));
    }
    Ok(files)
}

/// Whether a file that is not watched gives the stash an entry.
fn has_other_changes(git: &Simulation, pathspecs: &[Word]) -> Result<bool> {
    let takes_untracked = takes_untracked(git.args);
    let writes_when_clean = git.state.writes_when_last_clean;
    for written in &git.line.written[writes_when_clean.unwrap_or(0)..] {
        let path = real(written);
        let is_in_checkout = path.starts_with(git.checkout.root());
        if is_in_checkout && (takes_untracked || git.checkout.tracks(&path)?) {
            return Ok(true);
        }
    }

    let untracked =
        if takes_untracked { "--untracked-files=normal" } else { "--untracked-files=no" };
    let status = ["status", "--porcelain", "-z", "--no-renames", untracked];
    let output = git.ask_about(&status, &git.spell(pathspecs).unwrap_or_default())?;
    // An earlier step may stage a change that is unstaged now.
    let skips_unstaged = git.args.has("--staged") && git.line.is_at_start;
    let is_stashed = |record: &[u8]| match record[0] {
        b'?' => true,
        b' ' if skips_unstaged => false,
        _ => writes_when_clean.is_none(),
    };
    Ok(records(&output.unwrap_or_default()).any(is_stashed))
}
