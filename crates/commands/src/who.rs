//! `who`: a file's uncommitted changes, by chat.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use checkout::{Layer, Reached};
use decision::commands::CommandError;
use guard_cmd::{AuthorChat, Authors, Deletion, Holding};
use pathnorm::FileKey;
use recorder::{Author, Recorder};
use terms::ChatId;

use crate::context::Context;
use crate::paths;

/// `None` stands for the changes of no known chat.
type Holdings = BTreeMap<Option<ChatId>, Holding>;

pub fn run(context: &Context, path: &Path) -> Result<String> {
    let Context { recorder, viewpoint, .. } = context;
    let file = paths::resolve(context, path)?;
    let root = paths::checkout_of(viewpoint, &file)?;
    let is_dirty = !recorder.git(&root).survey_of(&[file.path().to_owned()])?.dirty.is_empty();
    if paths::is_folder(&file) || !(is_dirty || paths::exists(&file)) {
        bail!(CommandError::NoFile(viewpoint.shown(&file)));
    }

    let by_chat = if is_dirty { find_holdings(recorder, &root, &file)? } else { Holdings::new() };
    let mut holdings = Vec::new();
    recorder.ledger().read(|state| {
        for (id, holding) in by_chat {
            let chat =
                id.map(|id| AuthorChat { who: viewpoint.who(state, &id), id: id.to_string() });
            holdings.push(Holding { chat, ..holding });
        }
    })?;
    // This puts the reader's own chat first, and the changes of no known chat last.
    holdings.sort_by(|one, other| other.chat.cmp(&one.chat));
    Ok(Authors { file: viewpoint.shown(&file), holdings }.to_string())
}

/// The changes in `file`, which git lists as changed.
fn find_holdings(recorder: &Recorder, root: &FileKey, file: &FileKey) -> Result<Holdings> {
    let mut holdings = Holdings::new();
    let lines = recorder::with_record(recorder, file)?.lines;
    if let Some(view) = &lines {
        for change in view.history.changes(&view.head, &view.now) {
            let holding = holdings.entry(chat_of(view.author(change.author))).or_default();
            if change.added.is_empty() {
                let after_line = change.added.start;
                holding.deletions.push(Deletion { after_line, lines: change.removed.len() });
            } else {
                holding.lines.push(change.added.start + 1..=change.added.end);
            }
        }
    }

    // A picture, a link or a new mode has an author, and no lines to show for it.
    let path = file.path().to_owned();
    let uncommitted = Reached { path, older: Layer::Head, newer: Layer::Worktree };
    for holder in recorder::holders(recorder, root, &[uncommitted])? {
        // To git, the committed lines of a moved file are new. They are nobody's, and no change.
        if holder.author.is_some() || lines.is_none() {
            holdings.entry(chat_of(holder.author.as_ref())).or_default();
        }
    }
    if holdings.is_empty() {
        holdings.insert(None, Holding::default());
    }
    Ok(holdings)
}

/// A subagent's changes are listed as its chat's.
fn chat_of(author: Option<&Author>) -> Option<ChatId> {
    author.map(|author| author.actor.chat.clone())
}
