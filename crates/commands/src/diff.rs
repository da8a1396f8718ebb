//! `diff`: this chat's uncommitted changes, as a patch for HEAD. It is what `commit` would commit.

use anyhow::Result;
use checkout::Detail;
use decision::commands::commit::explain_empty_diff;
use decision::commands::{Command, LeftOut};
use decision::text::plain;
use guard_cmd::DiffRequest;
use terms::Actor;

use crate::context::Context;
use crate::paths::Selection;
use crate::share::{self, ChangedFile, Obstacle, OwnPart, Planned};
use crate::staging::{self, Staging};
use crate::{chats, commit};

/// The patch is bytes, because files need not be UTF-8.
pub fn run(context: &Context, request: &DiffRequest) -> Result<Vec<u8>> {
    let viewpoint = context.viewpoint;
    let selection = Selection::of(context, &request.paths)?;
    let git = context.recorder.git(&selection.root);
    let draft = git.draft()?;
    let Planned { steps, left_out, .. } =
        share::plan_each(context, &selection, Command::Commit, plan_file)?;
    if steps.is_empty() && !left_out.holds_changes() {
        return Ok(
            explain_empty_diff(viewpoint.caller, &left_out.explain_briefly(viewpoint)).into()
        );
    }
    staging::stage(&git, &draft, &steps.values().collect::<Vec<_>>())?;

    // `git apply` passes over any text before the first file.
    let mut output = Vec::new();
    for line in left_out.explain(viewpoint).lines().skip(1) {
        output.extend(format!("{line}\n").bytes());
    }
    output.extend(draft.changes(if request.stat { Detail::Stat } else { Detail::Patch })?);
    Ok(output)
}

/// For `/guard diff`. `wanted_chat` is the value of `--chat`.
pub fn run_for_person(
    context: &Context,
    wanted_chat: Option<&str>,
    request: &DiffRequest,
) -> Result<String> {
    let mut actor = context.actor.cloned();
    if let Some(wanted) = wanted_chat {
        actor = Some(Actor::from(chats::picked_by_person(context, wanted)?));
    }
    let patch = run(&Context { actor: actor.as_ref(), ..*context }, request)?;

    // A file may hold anything, and this goes to the terminal.
    let patch = String::from_utf8_lossy(&patch).replace('\t', "    ");
    Ok(patch.lines().map(plain).collect::<Vec<_>>().join("\n"))
}

fn plan_file(changed: &ChangedFile) -> Result<Option<Staging>, Obstacle> {
    match OwnPart::of(changed) {
        Ok(Some(part)) => Ok(Some(commit::staging_of(changed, &part)?)),
        Ok(None) => Ok(None),
        // Nothing is changed here, so one such file need not stop the others.
        Err(Obstacle::NotSeparable) => Err(Obstacle::LeftOut(LeftOut::NotSeparable)),
        Err(other) => Err(other),
    }
}
