//! `worktree`: makes a new worktree at HEAD, and moves this chat's changes there.
//!
//! The changes leave this checkout only once they are safely in the new one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use checkout::Checkout;
use decision::commands::Command;
use decision::commands::worktree::{self, WorktreeError};
use ledger::{Basis, Kind};
use pathnorm::FileKey;
use recorder::files::MAX_REPLACED_BYTES;

use crate::context::{Context, ShellFacts, Shown};
use crate::paths::Selection;
use crate::replacement::{NewContent, Replacement, Seen};
use crate::share::{self, ChangedFile, Obstacle, OwnContent, OwnPart, Planned, Undo};
use crate::versions::{self, Exact};
use crate::{chats, ignored_files, own_change, revert};

/// How many worktrees get a name such as `chat-1` before one has to be given.
const MOST_NUMBERED: usize = 99;

/// What happens to one file.
struct Step {
    /// `None` if the chat only took away uncommitted work, which the new worktree never had.
    there: Option<Arrival>,
    here: Undo,
}

/// What the new worktree gets.
struct Arrival {
    /// The file's name, as it would be in this checkout.
    name: FileKey,
    content: NewContent,
}

pub fn run(context: &Context, name: Option<&str>) -> Result<Shown> {
    chats::required_chat(context)?;
    let selection = Selection::of(context, &[])?;
    let git = context.recorder.git(&selection.root);
    make_and_move(context, selection, git, name)
}

/// Runs `worktree` from outside the sandbox, for a chat whose shell is inside it.
///
/// That shell can write anywhere in the checkout. So no hook is run, as it may have written one,
/// and no link is followed out of the checkout.
pub fn worktree_for_sandboxed_chat(context: &Context) -> Result<Shown> {
    let selection = Selection::of(context, &[])?;
    let git = context.recorder.git(&selection.root).without_hooks();
    let parent = Worktree::parent_folder(&git);
    if !selection.root.holds(&FileKey::of(&parent)) {
        bail!(WorktreeError::LeadsOut(parent));
    }
    make_and_move(context, selection, git, None)
}

fn make_and_move(
    context: &Context,
    selection: Selection,
    git: Checkout,
    name: Option<&str>,
) -> Result<Shown> {
    let viewpoint = context.viewpoint;
    let _turn = git.take_turn()?;
    if git.resolve("HEAD")?.is_none() {
        bail!(WorktreeError::NoCommit);
    }
    let worktree = Worktree::choose(&git, name)?;

    let mut planned = share::plan_each(context, &selection, Command::Worktree, plan_file)?;
    revert::leave_blocked_moves(&mut planned, |step| &step.here);
    let Planned { steps, left_out, .. } = planned;
    let moved = viewpoint.all_shown(steps.keys());

    worktree.create(&git, context.shell)?;
    let folder = FileKey::of(&worktree.folder).with_forward_slashes();
    let (arrivals, undos): (Vec<_>, Vec<_>) =
        steps.into_values().map(|step| (step.there, step.here)).unzip();
    let arrived =
        worktree.fill(&selection.root, arrivals.into_iter().flatten()).map_err(|cause| {
            WorktreeError::NotFilled {
                cause: cause.to_string(),
                folder: viewpoint.quoted(&folder),
                branch: worktree.branch.clone(),
            }
        })?;
    worktree.hide_from_git(&git)?;
    let included = ignored_files::copy_included(&git, &worktree.folder);
    own_change::record(context, &arrived, Basis::Named);
    revert::carry_out(context, &git, undos).map_err(|cause| WorktreeError::NotUndone {
        cause: cause.to_string(),
        folder: folder.clone(),
        old_checkout: viewpoint.argument(&selection.root),
    })?;

    let remarks = left_out.explain(viewpoint) + &included;
    Ok(Shown::from(worktree::explain_made(
        viewpoint.caller,
        &worktree.branch,
        &moved,
        &remarks,
        &folder,
    )))
}

fn plan_file(changed: &ChangedFile) -> Result<Option<Step>, Obstacle> {
    let Some(here) = Undo::of(changed)? else { return Ok(None) };
    let part = OwnPart::of(changed)?;
    let moves_every_byte =
        part.as_ref().is_some_and(|part| matches!(part.content, OwnContent::AsOnDisk(_)));
    if let Some(reason) = here.obstacle_to_saving()
        && worktree::stays_behind(reason, moves_every_byte)
    {
        return Err(Obstacle::LeftOut(reason));
    }

    let mut there = None;
    if let Some(OwnPart { name, content }) = part {
        there = Some(Arrival { name, content: content_on_disk(changed, content)? });
    }
    Ok(Some(Step { there, here }))
}

fn content_on_disk(changed: &ChangedFile, own: OwnContent) -> Result<NewContent> {
    let record = &changed.record;
    let kind_for = |mode| match record.kind() {
        kind @ Kind::File(_) => versions::with_mode(kind, mode),
        kind => kind,
    };
    match own {
        OwnContent::Deleted => Ok(NewContent::absent()),
        OwnContent::AsOnDisk(mode) => Ok(NewContent::SameAs(kind_for(mode), changed.seen.clone())),
        OwnContent::Lines(text, mode) => {
            let on_disk = versions::latest(record)?.unwrap_or(Exact::ABSENT);
            let bytes = record.conversion.to_disk(&text, &on_disk.bytes)?;
            NewContent::of(&Exact { kind: kind_for(mode), bytes })
        }
        OwnContent::AsCommitted(stored) => {
            let blob = versions::read_blob(
                &mut changed.git.blob_reader(MAX_REPLACED_BYTES as u64),
                &stored,
            )?;
            let bytes = record.conversion.to_disk(&record.conversion.of_blob(&blob)?, &[])?;
            NewContent::of(&Exact { kind: kind_for(stored.mode), bytes })
        }
    }
}

/// A worktree that is to be made. It lies where Claude Code keeps its own, and is named like them.
struct Worktree {
    folder: PathBuf,
    branch: String,
}

impl Worktree {
    fn parent_folder(git: &Checkout) -> PathBuf {
        git.root().join(".claude").join("worktrees")
    }

    fn called(git: &Checkout, name: &str) -> Worktree {
        let folder = Worktree::parent_folder(git).join(name);
        Worktree { folder, branch: format!("worktree-{name}") }
    }

    fn choose(git: &Checkout, wanted: Option<&str>) -> Result<Worktree> {
        let Some(wanted) = wanted else {
            for number in 1..=MOST_NUMBERED {
                let worktree = Worktree::called(git, &format!("chat-{number}"));
                if worktree.is_free(git)? {
                    return Ok(worktree);
                }
            }
            bail!(WorktreeError::NeedsName);
        };

        let name = worktree::name_for(wanted)?;
        let worktree = Worktree::called(git, &name);
        if !worktree.is_free(git)? {
            bail!(WorktreeError::NameTaken(name));
        }
        Ok(worktree)
    }

    fn is_free(&self, git: &Checkout) -> Result<bool> {
        Ok(!self.folder.exists() && git.resolve(&format!("refs/heads/{}", self.branch))?.is_none())
    }

    /// Makes it, or else leaves nothing behind.
    fn create(&self, git: &Checkout, shell: ShellFacts) -> Result<()> {
        let new_folders: Vec<&Path> =
            self.folder.ancestors().take_while(|folder| !folder.exists()).collect();
        if let Err(cause) = git.add_worktree(&self.folder, &self.branch) {
            for folder in new_folders {
                // Git may not have made it, and one that is not empty is somebody else's by now.
                fs::remove_dir(folder).ok();
            }
            bail!(WorktreeError::NotMade {
                cause: cause.to_string(),
                is_sandboxed: shell.is_sandboxed
            });
        }
        Ok(())
    }

    /// Keeps it from showing up as a change in this checkout.
    fn hide_from_git(&self, git: &Checkout) -> Result<()> {
        let is_ignored = !git.ignored(std::slice::from_ref(&self.folder))?.is_empty();
        let ignore_file = self.folder.with_file_name(".gitignore");
        if !is_ignored && ignore_file.symlink_metadata().is_err() {
            fs::write(ignore_file, "*\n")?;
        }
        Ok(())
    }

    /// Writes the `arrivals` from the checkout at `root`, and returns the files that it wrote.
    fn fill(
        &self,
        root: &FileKey,
        arrivals: impl Iterator<Item = Arrival>,
    ) -> Result<Vec<FileKey>> {
        let mut files = Vec::new();
        for Arrival { name, content } in arrivals {
            let file = FileKey::of_entry(&self.folder.join(name.below(root).unwrap_or_default()));
            // The commit may have a link where this checkout now has a folder.
            if !FileKey::of(&self.folder).holds(&file) {
                bail!(WorktreeError::LiesOutside(file.path().to_owned()));
            }
            Replacement { old: Seen::now(&file), new: content }.write()?;
            files.push(file);
        }
        Ok(files)
    }
}
