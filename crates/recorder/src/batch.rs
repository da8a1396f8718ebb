//! What git has to say about a batch of files in one checkout.
//!
//! Starting git costs far more than asking it about one more file. So files are recorded in batches,
//! and each question is put once for the whole batch, and only when its answer is needed.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use checkout::{Blob, BlobReader, Checkout, Form, Oid};
use decision::privacy::InGit;
use ledger::{HeadPosition, Stamp};
use pathnorm::FileKey;
use terms::MINUTE;

use crate::files::{self, MAX_SAVED_BYTES};
use crate::recorder::Recorder;
use crate::store::{NotIgnored, RecentHeads};

/// How far back HEAD's moves are followed.
const MOST_HEADS: usize = 24;

/// How many commits in a row identify a place among those moves.
const TRAIL_LENGTH: usize = 4;

/// How many committed versions of one file are held in memory at once.
const MOST_BLOBS: usize = 4;

/// What one commit held for a file.
pub(crate) struct CommittedBlob {
    /// `None` if the commit does not hold the file.
    pub id: Option<Oid>,
    /// `None` also if it is too large.
    pub content: Option<Vec<u8>>,
}

/// What was committed since a file was last recorded.
pub(crate) struct NewCommits {
    /// The file's blobs, the oldest first. The last one is HEAD's.
    pub blobs: Vec<CommittedBlob>,
    /// HEAD holds the file under its own name.
    pub head_holds_file: bool,
    pub position: HeadPosition,
}

pub(crate) struct Batch<'a> {
    pub recorder: Recorder<'a>,
    pub root: FileKey,
    pub git: Checkout,
    pub head_stamp: u64,
    pub files: Vec<FileKey>,
    blob_reader: BlobReader,
    ignored: Option<checkout::Result<HashSet<PathBuf>>>,
    forms: Option<BTreeMap<FileKey, Form>>,
}

impl<'a> Batch<'a> {
    pub fn new(recorder: &Recorder<'a>, root: &FileKey, files: Vec<FileKey>) -> Batch<'a> {
        let git = recorder.git(root);
        Batch {
            recorder: *recorder,
            root: root.clone(),
            head_stamp: git.head_stamp(),
            blob_reader: git.blob_reader(MAX_SAVED_BYTES as u64).expecting(paths_of(&files)),
            git,
            files,
            ignored: None,
            forms: None,
        }
    }

    /// One batch for each checkout that `files` lie in. Files in no checkout are left out.
    pub fn for_each_checkout<'f>(
        recorder: &Recorder<'a>,
        files: impl IntoIterator<Item = &'f FileKey>,
    ) -> Vec<Batch<'a>> {
        let mut by_root: BTreeMap<FileKey, Vec<FileKey>> = BTreeMap::new();
        for file in files {
            if let Some(root) = file.checkout() {
                by_root.entry(root).or_default().push(file.clone());
            }
        }
        by_root.into_iter().map(|(root, files)| Batch::new(recorder, &root, files)).collect()
    }

    /// How `file` on disk differs from its blob.
    pub fn form(&mut self, file: &FileKey) -> Result<Form> {
        if self.forms.is_none() {
            let paths = paths_of(&self.files);
            self.git.remember_conversions(&paths)?;
            let forms = self.git.forms(&paths)?;
            self.forms = Some(self.files.iter().cloned().zip(forms).collect());
        }
        let form = self.forms.as_ref().and_then(|forms| forms.get(file));
        Ok(*form.expect("only files of the batch are asked about"))
    }

    /// Whether git ignores `file`, which HEAD does not hold.
    pub fn visibility(&mut self, file: &FileKey) -> Result<InGit> {
        let now = self.recorder.now;
        let ignore_files = self.stamps_of_ignore_files(file);
        {
            let mut cache = self.recorder.store.cache();
            // The user's global ignore file is not watched, so an answer is not trusted for long.
            cache.not_ignored.retain(|_, answer| now.distance(answer.at) < MINUTE);
            if cache.not_ignored.get(file).is_some_and(|answer| answer.ignore_files == ignore_files)
            {
                return Ok(InGit::Visible);
            }
        }
        let ignored = self.ignored.get_or_insert_with(|| self.git.ignored(&paths_of(&self.files)));
        if ignored.as_ref().map_err(Clone::clone)?.contains(file.path()) {
            return Ok(InGit::Ignored);
        }
        // Only a file that is edited by itself is likely to be edited again soon.
        if self.files.len() == 1 {
            let answer = NotIgnored { at: now, ignore_files };
            self.recorder.store.cache().not_ignored.insert(file.clone(), answer);
        }
        Ok(InGit::Visible)
    }

    fn stamps_of_ignore_files(&self, file: &FileKey) -> Vec<Stamp> {
        let mut stamps = vec![files::stamp(&self.git.common_dir().join("info/exclude"))];
        for folder in file.path().ancestors().skip(1) {
            stamps.push(files::stamp(&folder.join(".gitignore")));
            if folder == self.root.path() {
                break;
            }
        }
        stamps
    }

    /// What each commit that HEAD was at after `since` held for `file`. With no `since`, only the
    /// last two are asked. A commit that lacks `file` is asked about `former_name` instead.
    ///
    /// The commits in between matter because work that was committed is not lost, even if the branch
    /// was switched straight afterwards.
    pub fn commits_since(
        &mut self,
        since: Option<HeadPosition>,
        file: &FileKey,
        former_name: Option<&FileKey>,
    ) -> Result<NewCommits> {
        let heads = self.recent_heads()?;
        let new_heads = match since {
            Some(since) => {
                let is_that_place = |index: &usize| trail_of(&heads[*index..]) == since.trail;
                (0..heads.len()).find(is_that_place).unwrap_or(heads.len())
            }
            // After `git reset --soft`, the file is as the one before held it. That is nobody's work.
            None => 2,
        };
        let position = HeadPosition { stamp: self.head_stamp, trail: trail_of(&heads) };
        let mut commits = NewCommits { blobs: Vec::new(), head_holds_file: false, position };

        for commit in heads.iter().take(new_heads.max(1)).rev() {
            let mut found = self.blob_reader.read_at(commit, file.path())?;
            commits.head_holds_file = found.is_some();
            if let (None, Some(former_name)) = (&found, former_name) {
                found = self.blob_reader.read_at(commit, former_name.path())?;
            }
            let blob = match found {
                Some((id, blob)) => CommittedBlob { id: Some(id), content: content_of(blob) },
                None => CommittedBlob { id: None, content: None },
            };
            if commits.blobs.last().is_none_or(|last| last.id != blob.id) {
                commits.blobs.push(blob);
            }
            if commits.blobs.len() > MOST_BLOBS {
                commits.blobs.remove(0);
            }
        }
        if heads.is_empty() {
            commits.blobs.push(CommittedBlob { id: None, content: None });
        }
        Ok(commits)
    }

    fn recent_heads(&self) -> Result<Vec<Oid>> {
        if let Some(known) = self.recorder.store.cache().recent_heads.get(&self.root)
            && known.head_stamp == self.head_stamp
        {
            return Ok(known.commits.clone());
        }
        let commits = self.git.recent_heads(MOST_HEADS)?;
        let known = RecentHeads { head_stamp: self.head_stamp, commits: commits.clone() };
        self.recorder.store.cache().recent_heads.insert(self.root.clone(), known);
        Ok(commits)
    }
}

/// A digest of the first few of `heads`. One commit would not do, since HEAD may return to it.
fn trail_of(heads: &[Oid]) -> u64 {
    let trail = heads[..heads.len().min(TRAIL_LENGTH)].concat();
    u64::from_str_radix(&ledger::digest(trail.as_bytes())[..12], 16)
        .expect("a digest is hexadecimal")
}

pub(crate) fn content_of(blob: Blob) -> Option<Vec<u8>> {
    match blob {
        Blob::Bytes(bytes) => Some(bytes),
        Blob::Absent | Blob::TooLarge => None,
    }
}

pub(crate) fn paths_of<'a>(files: impl IntoIterator<Item = &'a FileKey>) -> Vec<PathBuf> {
    files.into_iter().map(|file| file.path().to_owned()).collect()
}
