//! `commit`: only this chat's changes, through a private index.

use std::path::PathBuf;

use checkout::{Attempt, Checkout, Draft, Entry, Layer, Source};
use decision::text::word;
use ledger::{Made, Record};
use pathnorm::FileKey;

use super::share::{self, Share, Version, source};
use crate::caller::Caller;
use crate::guard::{Result, paths};
use crate::work::{self, Work};

/// Plain `git commit`s that may overtake this one before it gives up.
const ATTEMPTS: usize = 5;

pub fn commit(caller: &Caller, paragraphs: &[String], within: &[PathBuf]) -> Result<String> {
    let (root, places) = share::scope(caller, within)?;
    let git = caller.git(&root);
    let _turn = git.take_turn()?;
    if let Some(operation) = git.unfinished() {
        return Err(format!("git is in the middle of a {operation} here; finish that first").into());
    }
    for _ in 0..ATTEMPTS {
        let draft = git.draft()?;
        let shares = share::shares(caller, &root, &places)?;
        if shares.is_empty() {
            return Err("this chat has no uncommitted changes there. Changes whose author is not known are left to git itself.".into());
        }
        if let Attempt::Made(oid, printed) =
            attempt(caller, &git, &draft, &shares, &paragraphs.join("\n\n"))?
        {
            // From a sandboxed shell this fails, and the chat's own process records the commit.
            caller
                .guard
                .ledger
                .append([Record::Made(caller.chat.id.clone(), Made { oid, stash: false })])
                .ok();
            return Ok(printed);
        }
    }
    Err("other commits kept coming first, so nothing was committed; try again".into())
}

fn attempt(
    caller: &Caller,
    git: &Checkout,
    draft: &Draft,
    shares: &[Share],
    message: &str,
) -> Result<Attempt> {
    let files = paths(shares.iter().map(|share| &share.file));
    let mine = shares
        .iter()
        .map(|share| share.lines.as_ref().map(|lines| share.only_mine(caller, lines)).transpose());
    let mine: Vec<Option<Version>> = mine.collect::<Result<_>>()?;
    let sources: Vec<_> = files
        .iter()
        .cloned()
        .zip(mine.iter().map(|version| version.as_ref().map_or(Source::Disk, source)))
        .collect();
    let drafted = draft.stage(&sources)?;

    // The shared index gets the changes first: left behind HEAD by a kill, it would undo them.
    let earlier = git.entries(&files)?;
    let shared = shared_entries(caller, git, shares, &drafted)?;
    git.set_entries(files.iter().zip(&shared))?;
    let made = draft.commit(message).map_err(Into::into).and_then(|made| {
        if let Attempt::Made(oid, _) = &made {
            after_hooks(caller, git, draft, oid, shares, &drafted)?;
        }
        Ok(made)
    });
    if !matches!(made, Ok(Attempt::Made(..))) && git.resolve("HEAD")? == draft.base {
        git.set_entries(files.iter().zip(&earlier))?;
    }
    made
}

/// What the shared index should hold: this chat's changes, beside whatever others staged.
fn shared_entries(
    caller: &Caller,
    git: &Checkout,
    shares: &[Share],
    drafted: &[Entry],
) -> Result<Vec<Entry>> {
    let mut merged = Vec::new();
    for (at, share) in shares.iter().enumerate().filter(|(at, _)| drafted[*at].is_some()) {
        let Some((lines, staged)) =
            share.lines.as_ref().and_then(|lines| Some((lines, lines.staged.as_ref()?)))
        else {
            continue;
        };
        let Work { history, head, now, .. } = &lines.work;
        merged.push((
            at,
            share.parted(caller, lines, history.beside(head, staged, now, lines.is_mine()))?,
        ));
    }
    let mut entries = drafted.to_vec();
    if !merged.is_empty() {
        let sources: Vec<_> = merged
            .iter()
            .map(|(at, both)| (shares[*at].file.path().to_owned(), Source::Bytes(both)))
            .collect();
        merged
            .iter()
            .zip(git.draft()?.stage(&sources)?)
            .for_each(|((at, _), entry)| entries[*at] = entry);
    }
    Ok(entries)
}

/// A hook may have staged more. That stands, and reaches the shared index, unless it is another's.
fn after_hooks(
    caller: &Caller,
    git: &Checkout,
    draft: &Draft,
    oid: &str,
    shares: &[Share],
    drafted: &[Entry],
) -> Result<()> {
    let files = draft.files_of(oid)?;
    let meant: std::collections::BTreeMap<_, _> =
        shares.iter().map(|share| share.file.path()).zip(drafted).collect();
    let (files, entries): (Vec<PathBuf>, Vec<Entry>) = files
        .iter()
        .cloned()
        .zip(draft.entries(&files)?)
        .filter(|(path, entry)| meant.get(path.as_path()) != Some(&entry))
        .unzip();
    if files.is_empty() {
        return Ok(());
    }
    let before = draft.base.as_ref().map(|base| git.read_commit(base, &files)).transpose()?;
    let mut before = before.into_iter().flatten().map(work::text_of);
    for (path, after) in files.iter().zip(git.read(Layer::Head, &files)?) {
        let (file, before) = (FileKey::of_entry(path), before.next().flatten().unwrap_or_default());
        let changes = work::history(caller, &file)?
            .zip(work::text_of(after))
            .map(|(history, after)| history.changes(&before, &after));
        let authors: Vec<_> =
            changes.into_iter().flatten().filter_map(|change| change.author).collect();
        if caller.guard.ledger.read(|state| {
            authors.iter().any(|name| !caller.is_me(state, crate::author::split(name).0))
        })? {
            draft.take_back(oid)?;
            return Err(format!(
                "a git hook staged another chat's lines in {}, so the commit was taken back",
                word(&caller.shown(&file))
            )
            .into());
        }
    }
    Ok(git.set_entries(files.iter().zip(&entries))?)
}
