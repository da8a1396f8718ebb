//! Which files git tracks, ignores, and sees as changed.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::git::{os_text, records, text};
use crate::{Checkout, Layer, Oid, Result};

/// Git tries every pathspec on every file, so a long list costs more than it saves.
const MAX_PATHSPECS: usize = 24;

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
    /// Whether the index holds `path`.
    pub fn tracks(&self, path: &Path) -> Result<bool> {
        let Some(name) = self.name(path) else {
            return Ok(false);
        };
        let list = self.git().args(["--literal-pathspecs", "ls-files", "-z", "--"]);
        Ok(records(&list.args([os_text(&name)]).bytes()?).any(|listed| listed == name))
    }

    /// Those of `paths` that git ignores and does not track.
    pub fn ignored(&self, paths: &[PathBuf]) -> Result<HashSet<PathBuf>> {
        // `check-ignore` takes no literal pathspecs: `./` keeps a colon from being magic, and the
        // index is asked apart because it would be searched by glob.
        let names = paths.iter().filter_map(|path| Some([b"./", &self.name(path)?[..]].concat()));
        let check = self.git().args(["check-ignore", "--no-index", "-z", "--stdin"]);
        let output = check.input(names, 0).bytes()?;
        let matched: Vec<_> = records(&output).map(|name| self.path(&name[2..])).collect();
        let tracked = self.blob_ids(Layer::Index, &matched)?;
        let untracked = matched.into_iter().zip(tracked).filter(|(_, id)| id.is_none());
        Ok(untracked.map(|(path, _)| path).collect())
    }

    /// All uncommitted changes, by one `git status`.
    pub fn survey(&self) -> Result<Survey> {
        self.status(&[])
    }

    /// The uncommitted changes of these files and folders, by one `git status`. With no path in
    /// this checkout, git is not asked and the survey is empty.
    pub fn survey_of(&self, paths: &[PathBuf]) -> Result<Survey> {
        let names: Vec<_> = paths.iter().filter_map(|path| self.name(path)).collect();
        if names.is_empty() {
            return Ok(Survey::default());
        }
        let mut survey = self.status(&names)?;
        let wanted: HashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        survey.dirty.retain(|file| file.path.ancestors().any(|path| wanted.contains(path)));
        Ok(survey)
    }

    /// Surveys at least the files called `names`.
    fn status(&self, names: &[Vec<u8>]) -> Result<Survey> {
        let output = self
            .git()
            .args(["--literal-pathspecs", "status", "--porcelain=v2", "-z", "--branch", "-uall"])
            .args(["--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty", "--"])
            .args(cover(names).into_iter().map(os_text))
            .bytes()?;
        let oid = |field: &[u8]| field.iter().any(|&digit| digit != b'0').then(|| text(field));
        let mut survey = Survey::default();
        // A file that was only taken out of the index is listed twice: deleted, then untracked.
        let mut removed = std::collections::HashMap::new();
        for record in records(&output) {
            let count = match record[0] {
                b'1' => 9,
                b'u' => 11,
                b'#' => 3,
                _ => 2,
            };
            let mut file = Dirty::default();
            let name = match record.splitn(count, |&byte| byte == b' ').collect::<Vec<_>>()[..] {
                [b"#", b"branch.oid", id] if id != b"(initial)" => {
                    survey.head = oid(id);
                    continue;
                }
                [b"1", &[x, y], _, _, _, _, head, index, name] => {
                    (file.head, file.index) = (oid(head), oid(index));
                    (file.staged, file.unstaged) = (x != b'.', y != b'.');
                    if x == b'D' {
                        removed.insert(name, survey.dirty.len());
                    }
                    name
                }
                [b"u", .., ours, _, name] => {
                    (file.head, file.unstaged, file.unmerged) = (oid(ours), true, true);
                    name
                }
                [b"?", name] => {
                    let twin = removed.get(name).map(|&at| &mut survey.dirty[at]);
                    let file = twin.unwrap_or(&mut file);
                    (file.unstaged, file.untracked) = (true, true);
                    if file.staged {
                        continue;
                    }
                    name
                }
                _ => continue,
            };
            survey.dirty.push(Dirty { path: self.path(name), ..file });
        }
        Ok(survey)
    }
}

/// A few files and folders that hold all of `names`; none if that takes the whole checkout.
fn cover(names: &[Vec<u8>]) -> BTreeSet<&[u8]> {
    let slashes = |name: &[u8]| name.iter().filter(|&&byte| byte == b'/').count();
    let mut cover: BTreeSet<&[u8]> = names.iter().map(Vec::as_slice).collect();
    while cover.len() > MAX_PATHSPECS && !cover.contains(&b""[..]) {
        let deepest = cover.iter().map(|name| slashes(name)).max();
        let lifted = cover.iter().map(|&name| match Some(slashes(name)) == deepest {
            true => &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)],
            false => name,
        });
        cover = lifted.collect();
    }
    if cover.contains(&b""[..]) {
        cover.clear();
    }
    cover
}
