//! `worktree`: a new worktree at HEAD that takes this chat's changes along.

use std::fs;

use decision::text::{list, quoted};
use pathnorm::FileKey;

use super::revert::{self, Undo};
use super::share;
use crate::caller::{Caller, slashed};
use crate::files;
use crate::guard::Result;

pub fn worktree(caller: &Caller, name: Option<&str>) -> Result<String> {
    let (root, places) = share::scope(caller, &[])?;
    let git = caller.git(&root);
    let _turn = git.take_turn()?;
    git.resolve("HEAD")?
        .ok_or("this repository has no commit yet, and a worktree starts from one")?;
    // Where Claude Code keeps its own, and named like them.
    let home = root.path().join(".claude").join("worktrees");
    let is_free = |name: &String| {
        !home.join(name).exists()
            && git
                .resolve(&format!("refs/heads/worktree-{name}"))
                .is_ok_and(|branch| branch.is_none())
    };
    let name = match name.map(|name| name.split_whitespace().collect::<Vec<_>>().join("-")) {
        Some(name)
            if name.is_empty()
                || name.starts_with('.')
                || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) =>
        {
            Err(format!(
                "{} is no name for a worktree; use letters, digits, dots, dashes and underscores",
                quoted(&name)
            ))?
        }
        Some(name) => Some(name.clone()).filter(is_free).ok_or(format!(
            "there is a worktree or branch for {} already; pick another name",
            quoted(&name)
        ))?,
        None => {
            (1..100).map(|n| format!("chat-{n}")).find(is_free).ok_or("give the worktree a name")?
        }
    };

    let shares = share::shares(caller, &root, &places)?;
    let mine = shares
        .iter()
        .map(|share| share.lines.as_ref().map(|lines| share.only_mine(caller, lines)).transpose());
    let (mine, undo) = (mine.collect::<Result<Vec<_>>>()?, Undo::plan(caller, &shares)?);

    let tree = home.join(&name);
    if git.ignored(std::slice::from_ref(&tree))?.is_empty() && !home.join(".gitignore").exists() {
        fs::create_dir_all(&home).and_then(|()| fs::write(home.join(".gitignore"), "*\n"))?;
    }
    git.add_worktree(&tree, &format!("worktree-{name}"))?;
    let mut moved = Vec::new();
    for (share, mine) in shares.iter().zip(mine) {
        let (from, to) = (
            share.file.path(),
            FileKey::of_entry(&tree.join(share.file.below(&root).unwrap_or_default())),
        );
        let was = files::read(to.path(), files::MAX_RESCUED).unwrap_or_default();
        let whole = || {
            from.exists()
                .then(|| {
                    files::read(from, files::MAX_RESCUED)
                        .ok_or(format!("{from:?} cannot be moved, so all is left here"))
                })
                .transpose()
        };
        let content = mine.map_or_else(whole, Ok)?;
        files::replace(caller.guard, &to, &was, content.as_deref())?;
        if share.status.head.is_none() && content.is_some() {
            fs::set_permissions(to.path(), from.metadata()?.permissions())?;
        }
        moved.push((to, was));
    }
    revert::record(caller, moved, true);
    // Only now that the changes are safe there do they leave here.
    undo.carry_out(caller, &git)?;
    let names: Vec<String> = shares.iter().map(|share| caller.shown(&share.file)).collect();
    let what = if names.is_empty() {
        "This chat had no changes to move.".to_owned()
    } else {
        format!("Moved this chat's changes in {} there.", list(&names))
    };
    Ok(format!(
        "Made a worktree on the new branch worktree-{name}. {what}\nCall EnterWorktree with this path:\n{}",
        slashed(&FileKey::of(&tree))
    ))
}
