//! A chat's share of the uncommitted changes, parted from everybody else's.

use std::collections::BTreeSet;
use std::path::PathBuf;

use checkout::{Dirty, Layer, Source};
use decision::text::word;
use pathnorm::FileKey;

use crate::caller::Caller;
use crate::guard::{Result, paths};
use crate::work::{self, Work};
use crate::{author, files};

/// A file's content, or `None` for no file.
pub type Version = Option<Vec<u8>>;

/// A file in which the chat has uncommitted changes.
pub struct Share {
    pub file: FileKey,
    pub status: Dirty,
    /// `None` for a file with no lines to part, such as a picture, that is the chat's as a whole.
    pub lines: Option<Lines>,
}

pub struct Lines {
    pub work: Work,
    /// The chat's names in the file's history.
    pub authors: BTreeSet<String>,
    /// As staged, if that is not as committed.
    pub staged: Option<Vec<u8>>,
}

impl Lines {
    pub fn is_mine(&self) -> impl Fn(&str) -> bool {
        |name| self.authors.contains(name)
    }
}

impl Share {
    /// As committed, plus the chat's changes.
    pub fn only_mine(&self, caller: &Caller, lines: &Lines) -> Result<Version> {
        let content = self.parted(
            caller,
            lines,
            lines.work.history.only(&lines.work.head, &lines.work.now, lines.is_mine()),
        )?;
        Ok(Some(content).filter(|content| !content.is_empty() || self.file.path().exists()))
    }

    /// `version`, less the chat's changes.
    pub fn without_mine(&self, caller: &Caller, lines: &Lines, version: &[u8]) -> Result<Version> {
        let content = self.parted(
            caller,
            lines,
            lines.work.history.without(&lines.work.head, version, lines.is_mine()),
        )?;
        Ok(Some(content).filter(|content| !content.is_empty() || self.status.head.is_some()))
    }

    pub fn parted(
        &self,
        caller: &Caller,
        lines: &Lines,
        parted: std::result::Result<Vec<u8>, lines::Entangled>,
    ) -> Result<Vec<u8>> {
        let sound = |content: &Vec<u8>| {
            content.is_empty()
                || *content == lines.work.now
                || *content == lines.work.head
                || work::is_sound(&self.file, content)
        };
        parted.ok().filter(sound).ok_or_else(|| entangled(caller, &self.file))
    }
}

pub fn source(version: &Version) -> Source<'_> {
    version.as_deref().map_or(Source::Nowhere, Source::Bytes)
}

fn entangled(caller: &Caller, file: &FileKey) -> Box<dyn std::error::Error + Send + Sync> {
    let (name, argument) = (word(&caller.shown(file)), caller.argument(file));
    format!("this chat's changes in {name} cannot be separated from the others there, so nothing was changed. `collision-guard who {argument}` shows them; other files can be named on their own.").into()
}

/// The checkout of `within`, or else of the chat's folder, and the files and folders that they name.
pub fn scope(caller: &Caller, within: &[PathBuf]) -> Result<(FileKey, Vec<FileKey>)> {
    if caller.chat.id.is_empty() {
        return Err("this shell belongs to no chat; pick one with --chat (`collision-guard status` lists them)".into());
    }
    let places: Vec<FileKey> = within.iter().map(|path| caller.file_at(path)).collect();
    let root = caller.checkout_of(places.first().unwrap_or(&caller.place().0))?;
    match places.iter().find(|place| place.checkout().as_ref() != Some(&root)) {
        Some(stray) => Err(format!(
            "{} lies in another checkout; name one checkout's files at a time",
            word(&caller.shown(stray))
        )
        .into()),
        None if places.is_empty() => Ok((root.clone(), vec![root])),
        None => Ok((root, places)),
    }
}

/// The chat's shares in `places`.
pub fn shares(caller: &Caller, root: &FileKey, places: &[FileKey]) -> Result<Vec<Share>> {
    let (ledger, git) = (&caller.guard.ledger, caller.git(root));
    let holders = work::uncommitted(caller, root, root, |state, chat| caller.is_me(state, chat))?;
    let files: Vec<FileKey> = holders
        .into_iter()
        .map(|(file, _)| file)
        .filter(|file| places.iter().any(|place| place.holds(file)))
        .collect();
    let mut statuses: std::collections::BTreeMap<_, _> = git
        .survey_of(&paths(&files))?
        .dirty
        .into_iter()
        .map(|status| (status.path.clone(), status))
        .collect();
    let mut shares = Vec::new();
    for batch in files.chunks(work::BATCH) {
        let mut works = Work::load_all(caller, root, batch)?;
        for (file, staged) in batch.iter().zip(git.read(Layer::Index, &paths(batch))?) {
            let Some(status) = statuses.remove(file.path()) else { continue };
            let (claim, alone) = ledger.read(|state| {
                let claim = state
                    .entry(&caller.chat.id)
                    .and_then(|me| me.claims.get(file))
                    .cloned()
                    .unwrap_or_default();
                let whole = |entry: &ledger::Entry| {
                    entry
                        .claims
                        .get(file)
                        .is_some_and(|other| other.whole.is_some() && other.whole == claim.whole)
                };
                let alone = !caller.others(state).any(whole);
                (claim, alone)
            })?;
            let work =
                works.iter().position(|work| work.file == *file).map(|at| works.swap_remove(at));
            let is_whole =
                claim.whole.as_deref() == Some(status.head.as_deref().unwrap_or_default());
            let lines = match work.filter(|work| !(is_whole && work.now == work.head)) {
                _ if status.unmerged => return Err(entangled(caller, file)),
                Some(work) if !is_whole => {
                    let authors = work.authors(caller, |state, name| {
                        caller.is_me(state, author::split(name).0)
                    })?;
                    Some(Lines {
                        work,
                        authors,
                        staged: work::text_of(staged).filter(|_| status.staged),
                    })
                }
                None if is_whole
                    && alone
                    && claim.stamp == files::stamp(file.path())
                    && (status.head.is_none() || files::has_no_lines(file.path())) =>
                {
                    None
                }
                _ => return Err(entangled(caller, file)),
            };
            shares.push(Share { file: file.clone(), status, lines });
        }
    }
    Ok(shares)
}
