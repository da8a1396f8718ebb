//! The low-level verbs that set a ref or cut its log: `update-ref`, `symbolic-ref` and `reflog`.

use shell::Word;

use super::verb::{Reaches, Verb};
use crate::predict::answers::Plan;
use crate::predict::model::Tip;
use crate::predict::simulation::{Simulation, WhichStash};
use crate::predict::syntax::Invocation;
use crate::repository::Result;

pub const UPDATE_REF: Verb = Verb {
    name: "update-ref",
    options: &["-m <value>", "-d", "--stdin"],
    plan: |_| Plan::REFS,
    reaches: Reaches::ItsCheckout(simulate_update_ref),
};

pub const SYMBOLIC_REF: Verb = Verb {
    name: "symbolic-ref",
    options: &["-m <value>", "-d --delete"],
    plan: |args| if args.operands().len() < 2 { Plan::READ_ONLY } else { Plan::REFS },
    reaches: Reaches::ItsCheckout(simulate_symbolic_ref),
};

/// The stash is nothing but the log of `refs/stash`.
pub const REFLOG: Verb = Verb {
    name: "reflog",
    options: &["-n --dry-run", "--all", "--expire <value>", "--expire-unreachable <value>"],
    plan: |args| match args.subcommand() {
        Some("delete" | "expire" | "drop") => Plan::REFS,
        _ => Plan::READ_ONLY,
    },
    reaches: Reaches::ItsCheckout(simulate_reflog),
};

fn simulate_reflog(git: &mut Simulation) -> Result<()> {
    let args = git.args;
    let may_be_stash = |word: &&Word| {
        let Some(name) = word.known() else { return true };
        matches!(name.split('@').next(), Some("stash" | "refs/stash"))
    };
    let named: Vec<&Word> = args.operands()[1..].iter().filter(may_be_stash).collect();
    if args.subcommand() == Some("delete") {
        for entry in named {
            git.take_from_stash(WhichStash::named(Some(entry)))?;
        }
    } else if (args.has("--all") || !named.is_empty()) && cuts_recent_entries(args) {
        git.take_from_stash(WhichStash::All)?;
    }
    Ok(())
}

/// An open chat's entry is recent, so an expiry by any real age spares it.
fn cuts_recent_entries(args: &Invocation) -> bool {
    let is_everything = |option| matches!(args.known_value(option), Some("now" | "all"));
    args.subcommand() == Some("drop")
        || is_everything("--expire")
        || is_everything("--expire-unreachable")
}

fn simulate_update_ref(git: &mut Simulation) -> Result<()> {
    let args = git.args;
    if args.has("--stdin") {
        return simulate_orders(git);
    }
    match (args.subcommand(), args.operands().get(1)) {
        (Some(name), _) if args.has("-d") => set_ref(git, name, None),
        (Some(name), Some(value)) => set_ref(git, name, Some(value)),
        _ => Ok(()),
    }
}

/// Plays the input of `update-ref --stdin` through, if the command line gives it away.
fn simulate_orders(git: &mut Simulation) -> Result<()> {
    let args = git.args;
    for order in args.stdin.iter().flat_map(|input| input.lines()) {
        match order.split(' ').collect::<Vec<_>>()[..] {
            ["delete", name, ..] => set_ref(git, name, None)?,
            ["update", name, value, ..] => set_ref(git, name, Some(&Word::Known(value.into())))?,
            _ => {}
        }
    }
    Ok(())
}

/// With no `value`, the ref is deleted.
fn set_ref(git: &mut Simulation, name: &str, value: Option<&Word>) -> Result<()> {
    if value.is_none() && name == "refs/stash" {
        git.take_from_stash(WhichStash::All)?;
        return Ok(());
    }
    let new = match value {
        Some(word) => git.find_commit(word)?,
        None => Some(Tip::UNKNOWN),
    };
    let Some(new) = new else {
        return Ok(());
    };
    if name == "HEAD" {
        git.move_head(new)?;
    } else if let Some(branch) = name.strip_prefix("refs/heads/") {
        git.move_branch(Some(branch), new)?;
    }
    Ok(())
}

fn simulate_symbolic_ref(git: &mut Simulation) -> Result<()> {
    if let [name, target] = git.args.operands()
        && name.known() == Some("HEAD")
    {
        let branch = target.known().map(|target| target.trim_start_matches("refs/heads/"));
        git.switch_to_branch(branch, git.tip_named(target));
    }
    Ok(())
}
