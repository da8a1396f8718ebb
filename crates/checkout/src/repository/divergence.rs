//! How two commits differ: in the commits behind them, and in their files.

use std::path::PathBuf;

use super::checkout::{Checkout, Oid};
use super::error::{Error, Result};
use super::name::Name;
use super::stored::{Mode, Stored};
use super::text::{records, text};

/// The commits that one side has and the other lacks.
#[derive(Debug, Clone, Default)]
pub struct Lead {
    /// How many there are.
    pub count: usize,
    /// Those that a rebase would replay, the oldest first: no merges, and none whose changes the
    /// other side has under another id.
    pub to_replay: Vec<Oid>,
    /// One of them is a merge.
    pub has_merge: bool,
    /// A remote has one of them.
    pub is_pushed: bool,
}

/// A file or a submodule of a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TreeFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its mode and id, as an index has them.
    pub entry: String,
}

/// One difference between two commits. If the two paths differ, the file was renamed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TreeChange {
    /// `None` if the file was added.
    pub old: Option<TreeFile>,
    /// `None` if it was deleted.
    pub new: Option<TreeFile>,
}

impl TreeChange {
    /// The old file and the new one, as far as there are any.
    pub fn files(&self) -> impl Iterator<Item = &TreeFile> {
        self.old.iter().chain(&self.new)
    }
}

impl Stored {
    /// The version that an index entry stands for. `None` for a submodule.
    pub fn from_entry(entry: &str) -> Option<Stored> {
        let (mode, id) = entry.split_once(' ')?;
        Some(Stored { id: id.to_owned(), mode: Mode::from_octal(mode)? })
    }
}

impl Checkout {
    /// What `tip` has that `other` lacks. Commits up to `fork_point` are not counted either.
    pub fn lead(&self, tip: &str, other: &str, fork_point: Option<&str>) -> Result<Lead> {
        let mut range = vec!["--right-only".to_owned(), format!("{other}...{tip}")];
        range.extend(fork_point.map(|commit| format!("^{commit}")));
        let list = |options: &[&str]| -> Result<Vec<Oid>> {
            let walk = self.git().arg("rev-list").args(&range).args(options).arg("--");
            Ok(text(&walk.output()?).lines().map(str::to_owned).collect())
        };
        let count = list(&[])?.len();
        Ok(Lead {
            count,
            to_replay: list(&["--reverse", "--topo-order", "--no-merges", "--cherry-pick"])?,
            has_merge: !list(&["--merges"])?.is_empty(),
            is_pushed: list(&["--not", "--remotes"])?.len() < count,
        })
    }

    /// The latest commit of `tip` that the branch `upstream` has ever had, going by its reflog.
    pub fn fork_point(&self, upstream: &str, tip: &str) -> Result<Option<Oid>> {
        self.ask_about_revisions(&["merge-base", "--fork-point", upstream, tip])
    }

    /// The files that differ between the commits `from` and `to`.
    pub fn tree_changes(&self, from: &str, to: &str) -> Result<Vec<TreeChange>> {
        let diff = self.git().args(["diff-tree", "-r", "-z", "-M", "--ignore-submodules=none"]);
        let output = diff.args([from, to, "--"]).output()?;
        let not_understood = || Error::unexpected_output("diff-tree");

        let mut changes = Vec::new();
        let mut records = records(&output);
        while let Some(header) = records.next() {
            let header = text(header);
            let fields: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, status] = fields[..] else {
                return Err(not_understood());
            };
            let old_name = records.next().ok_or_else(not_understood)?;
            let mut new_name = old_name;
            if status.starts_with('R') {
                new_name = records.next().ok_or_else(not_understood)?;
            }
            changes.push(TreeChange {
                old: self.tree_file(old_name, old_mode, old_id)?,
                new: self.tree_file(new_name, new_mode, new_id)?,
            });
        }
        Ok(changes)
    }

    fn tree_file(&self, name: &[u8], mode: &str, id: &str) -> Result<Option<TreeFile>> {
        if mode == "000000" {
            return Ok(None);
        }
        // A fetched commit may hold any name, and the caller is going to write there.
        if !Name::new(name).can_be_tracked() {
            return Err(Error::Failed(format!("invalid path '{}'", text(name))));
        }
        Ok(Some(TreeFile { path: self.path_of(name), entry: format!("{mode} {id}") }))
    }
}
