//! `revert`: take this chat's changes out of the files and the index, and leave the rest.

use std::path::PathBuf;

use checkout::Checkout;
use decision::text::list;
use ledger::Call;
use pathnorm::FileKey;

use super::share::{self, Share, Version, source};
use crate::after::track::{self, Change};
use crate::caller::Caller;
use crate::guard::{Result, paths};
use crate::{clock, files};

pub fn revert(caller: &Caller, within: &[PathBuf]) -> Result<String> {
    let (root, places) = share::scope(caller, within)?;
    let git = caller.git(&root);
    let _turn = git.take_turn()?;
    let shares = share::shares(caller, &root, &places)?;
    if shares.is_empty() {
        return Err("this chat has no uncommitted changes there".into());
    }
    let copies = Undo::plan(caller, &shares)?.carry_out(caller, &git)?;
    let names: Vec<String> = shares.iter().map(|share| caller.shown(&share.file)).collect();
    let copies: Vec<String> = copies.iter().map(|copy| copy.display().to_string()).collect();
    let saved = if copies.is_empty() {
        String::new()
    } else {
        format!("\nWhat was there is saved at {}", list(&copies))
    };
    Ok(format!("Undid this chat's changes in {}.{saved}", list(&names)))
}

/// What each file becomes, on disk and in the index. All of it is known before any of it is done.
pub struct Undo<'a>(Vec<(&'a Share, Version, Option<Version>)>);

impl<'a> Undo<'a> {
    pub fn plan(caller: &Caller, shares: &'a [Share]) -> Result<Undo<'a>> {
        let step = |share: &'a Share| {
            let Some(lines) = &share.lines else { return Ok((share, None, None)) };
            let staged = lines
                .staged
                .as_ref()
                .map(|staged| share.without_mine(caller, lines, staged))
                .transpose()?;
            Ok((share, share.without_mine(caller, lines, &lines.work.now)?, staged))
        };
        shares.iter().map(step).collect::<Result<_>>().map(Undo)
    }

    /// Returns where the files' earlier contents are saved.
    pub fn carry_out(self, caller: &Caller, git: &Checkout) -> Result<Vec<PathBuf>> {
        let (mut copies, mut done) = (Vec::new(), Vec::new());
        let result = self.0.iter().try_for_each(|(share, rest, _)| {
            let (path, tracked) = (share.file.path(), share.status.head.is_some());
            let was = match &share.lines {
                Some(lines) => lines.work.now.clone(),
                None => files::read(path, files::MAX_RESCUED).ok_or_else(|| {
                    format!("no copy of {path:?} could be saved, so it was left as it is")
                })?,
            };
            // Git knows the mode of a file that is gone, and the content of one that has no lines.
            if share.lines.is_none() || !path.exists() {
                copies.extend(files::replace(caller.guard, &share.file, &was, None)?);
                git.check_out(&paths(tracked.then_some(&share.file)))?;
            }
            if let Some(lines) = &share.lines {
                let now = if was.is_empty() && path.exists() {
                    files::text(&share.file).unwrap_or_default()
                } else {
                    was.clone()
                };
                copies.extend(files::replace(caller.guard, &share.file, &now, rest.as_deref())?);
                done.push((lines.work.file.clone(), was));
            }
            Ok(())
        });
        record(caller, done, false);
        result.and_then(|()| self.unstage(git)).map(|()| copies)
    }

    fn unstage(&self, git: &Checkout) -> Result<()> {
        let staged: Vec<_> = self.0.iter().filter(|(share, ..)| share.status.staged).collect();
        if staged.is_empty() {
            return Ok(());
        }
        // What is not staged anew here is as in HEAD.
        let draft = git.draft()?;
        let sources: Vec<_> = staged
            .iter()
            .filter_map(|(share, _, rest)| {
                Some((share.file.path().to_owned(), source(rest.as_ref()?)))
            })
            .collect();
        draft.stage(&sources)?;
        let files = paths(staged.iter().map(|(share, ..)| &share.file));
        Ok(git.set_entries(files.iter().zip(&draft.entries(&files)?))?)
    }
}

/// Records that this chat changed `files`, each from the given content. From a sandboxed shell that
/// fails, and the chat's own process records it when the command ends.
pub fn record(caller: &Caller, files: Vec<(FileKey, Vec<u8>)>, claim: bool) {
    let call = Call {
        id: format!("{}:{}", caller.chat.id, clock::wall()),
        chat: caller.chat.id.clone(),
        ..Call::default()
    };
    let changes = files.into_iter().map(|(file, before)| Change {
        file,
        existed: !before.is_empty(),
        before: Some(before),
        claim,
        merge_back: false,
    });
    track::record(caller, Some(&call).filter(|call| !call.chat.is_empty()), changes.collect()).ok();
}
