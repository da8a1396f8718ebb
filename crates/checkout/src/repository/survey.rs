//! Which files have uncommitted changes, by one `git status`.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;

use super::checkout::{Checkout, Oid};
use super::error::{Error, Result};
use super::name::Name;
use super::names::pathspecs;
use super::text::{records, text};

/// The index takes about 100 bytes for each file.
const LARGE_INDEX_BYTES: u64 = 1 << 20;

/// A checkout's uncommitted changes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Survey {
    /// The commit that is checked out; none before the first.
    pub head: Option<Oid>,
    /// The files whose three versions are not all the same. Ignored files are left out.
    pub dirty: Vec<Dirty>,
}

/// A file with uncommitted changes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dirty {
    /// The file, which may be gone from disk.
    pub path: PathBuf,
    /// Its blob in HEAD.
    pub head: Option<Oid>,
    /// Its blob in the index.
    pub index: Option<Oid>,
    /// The index differs from HEAD.
    pub staged: bool,
    /// The file on disk differs from the index.
    pub unstaged: bool,
    /// It is on disk and not in the index.
    pub untracked: bool,
    /// It has an unresolved conflict.
    pub unmerged: bool,
}

impl Checkout {
    /// All uncommitted changes.
    pub fn survey(&self) -> Result<Survey> {
        self.status(&[])
    }

    /// The first half of [`Checkout::survey`]: what git prints. That may be passed to another process.
    pub fn run_survey(&self) -> Result<Vec<u8>> {
        self.run_status(&[])
    }

    /// Whether it tracks so many files, about 10,000 or more, that a survey takes noticeable time.
    pub fn is_large(&self) -> bool {
        let index = self.git_dir().join("index").metadata();
        index.is_ok_and(|index| index.len() >= LARGE_INDEX_BYTES)
    }

    /// The uncommitted changes of these files and folders. A file that is asked for by name is
    /// reported in the caller's spelling. With no path in this checkout, git is not asked and the
    /// survey is empty.
    pub fn survey_of(&self, paths: &[PathBuf]) -> Result<Survey> {
        let folding = self.folding();
        let mut names = Vec::new();
        let mut spellings = HashMap::new();
        for path in paths {
            if let Some(name) = self.name_of(path) {
                spellings.insert(name.folded(folding), path);
                names.push(name);
            }
        }
        if names.is_empty() {
            return Ok(Survey::default());
        }
        let wanted: BTreeSet<Name> = spellings.keys().cloned().collect();

        // The pathspecs may match more than was asked for.
        let Survey { head, dirty: matched } = self.status(&pathspecs(&names, folding))?;
        let mut dirty = Vec::new();
        for file in matched {
            let name = self.name_of(&file.path).unwrap_or_default().folded(folding);
            if let Some(&path) = spellings.get(&name) {
                dirty.push(Dirty { path: path.clone(), ..file });
            } else if name.is_within(&wanted) {
                dirty.push(file);
            }
        }
        Ok(Survey { head, dirty })
    }

    /// The files whose changes no survey shows, because git was told not to look at them: by a
    /// sparse checkout, `--skip-worktree` or `--assume-unchanged`.
    pub fn unwatched_files(&self) -> Result<BTreeSet<PathBuf>> {
        let mut unwatched = BTreeSet::new();
        self.git().args(["ls-files", "-v", "-z"]).for_each_record(|record| {
            if let [b'S' | b'a'..=b'z', b' ', name @ ..] = record {
                unwatched.insert(self.path_of(name));
            }
            Ok(())
        })?;
        Ok(unwatched)
    }

    fn status(&self, pathspecs: &[OsString]) -> Result<Survey> {
        self.read_survey(&self.run_status(pathspecs)?)
    }

    fn run_status(&self, pathspecs: &[OsString]) -> Result<Vec<u8>> {
        self.git()
            .args(["status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all"])
            .args(["--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty", "--"])
            .args(pathspecs)
            .output()
    }

    /// The second half of [`Checkout::survey`]: what the `output` of the first half says.
    pub fn read_survey(&self, output: &[u8]) -> Result<Survey> {
        if !output.starts_with(b"# branch.oid ") {
            return Err(Error::unexpected_output("status"));
        }

        let mut survey = Survey::default();
        // A file that was only taken out of the index is listed twice: deleted, then untracked.
        let mut position_of_removed: HashMap<&[u8], usize> = HashMap::new();
        for record in records(output) {
            match status_fields(record)[..] {
                [b"#", b"branch.oid", b"(initial)"] => {}
                [b"#", b"branch.oid", id] => survey.head = Some(text(id)),
                [b"#", ..] => {}
                [b"1", &[in_index, on_disk], _, _, _, _, head, index, name] => {
                    if in_index == b'D' {
                        position_of_removed.insert(name, survey.dirty.len());
                    }
                    survey.dirty.push(Dirty {
                        path: self.path_of(name),
                        head: id_unless_zero(head),
                        index: id_unless_zero(index),
                        staged: in_index != b'.',
                        unstaged: on_disk != b'.',
                        ..Dirty::default()
                    });
                }
                [b"u", .., ours, _theirs, name] => survey.dirty.push(Dirty {
                    path: self.path_of(name),
                    head: id_unless_zero(ours),
                    unstaged: true,
                    unmerged: true,
                    ..Dirty::default()
                }),
                [b"?", name] => match position_of_removed.get(name) {
                    Some(&position) => {
                        survey.dirty[position].unstaged = true;
                        survey.dirty[position].untracked = true;
                    }
                    None => survey.dirty.push(Dirty::untracked(self.path_of(name))),
                },
                _ => return Err(Error::unexpected_output("status")),
            }
        }
        Ok(survey)
    }
}

impl Dirty {
    /// A file that is only on disk.
    pub(crate) fn untracked(path: PathBuf) -> Dirty {
        Dirty { path, unstaged: true, untracked: true, ..Dirty::default() }
    }
}

/// Parts a record at its spaces. The last field is a file name, which may hold more of them.
fn status_fields(record: &[u8]) -> Vec<&[u8]> {
    let count = match record[0] {
        b'1' => 9,
        b'u' => 11,
        b'#' => 3,
        _ => 2,
    };
    record.splitn(count, |&byte| byte == b' ').collect()
}

/// Git prints zeros where there is no blob.
fn id_unless_zero(field: &[u8]) -> Option<Oid> {
    if field.iter().all(|&digit| digit == b'0') { None } else { Some(text(field)) }
}
