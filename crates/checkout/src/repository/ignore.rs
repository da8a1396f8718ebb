//! Which files git ignores. Secrets are kept out of the ledger by this, so a doubt is an error.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::error::{Error, Result};
use super::name::Name;
use super::stored::Place;
use super::text::{fields, records};

/// For each path, git prints the file of the rule that matched, its line, the rule, and the path.
const FIELDS_PER_PATH: usize = 4;

impl Checkout {
    /// Those of `paths` that git ignores and does not track. They need not exist.
    pub fn ignored(&self, paths: &[PathBuf]) -> Result<HashSet<PathBuf>> {
        let names = self.index_names(paths)?;
        let mut matched_paths = Vec::new();
        let mut matched_names = Vec::new();
        for (position, is_matched) in self.match_ignore_rules(&names)?.into_iter().enumerate() {
            if is_matched {
                matched_paths.push(&paths[position]);
                matched_names.push(names[position].clone());
            }
        }

        // The index is asked apart, because `check-ignore` would search it by glob.
        let tracked = self.list(Place::Index, &matched_names)?;
        let mut ignored = HashSet::new();
        for (path, listed) in matched_paths.into_iter().zip(tracked) {
            if listed.is_none() {
                ignored.insert(path.clone());
            }
        }
        Ok(ignored)
    }

    /// The files that git ignores and that match the gitignore patterns in the file `patterns`.
    pub fn ignored_files_matching(&self, patterns: &Path) -> Result<Vec<PathBuf>> {
        let list = self.git().args(["ls-files", "-z", "--others", "--ignored", "--exclude-from"]);
        let output = list.arg(patterns).output()?;
        // A repository or a worktree within this one is listed as a folder.
        let names = records(&output).filter(|name| !name.ends_with(b"/"));
        let mut paths: Vec<PathBuf> = names.map(|name| self.path_of(name)).collect();
        let ignored = self.ignored(&paths)?;
        paths.retain(|path| ignored.contains(path));
        Ok(paths)
    }

    /// The folders that git ignores whole, and the ignored links to folders.
    pub fn ignored_folders(&self) -> Result<Vec<PathBuf>> {
        let list = self.git().args(["ls-files", "-z", "--others", "--ignored", "--directory"]);
        let output = list.arg("--exclude-standard").output()?;
        let paths = records(&output).map(|name| self.path_of(name));
        Ok(paths.filter(|path| path.is_dir()).collect())
    }

    /// Whether an ignore rule applies to each of `names`.
    fn match_ignore_rules(&self, names: &[Name]) -> Result<Vec<bool>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        // `check-ignore` takes no literal pathspecs, and `./` keeps a colon from being magic.
        let requests = names.iter().map(|name| [b"./", name.as_bytes()].concat());
        let finished = self
            .git()
            .args(["check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin"])
            .input(requests, 0)
            .finish()?;

        // Exit code 1 means that nothing matched, but a broken git exits so too. What counts is
        // that there is an answer for each path. Over rules that it may not read, git only warns.
        let answers = fields(&finished.output);
        if !matches!(finished.status.code(), Some(0 | 1))
            || finished.complaints.contains("Permission denied")
        {
            return Err(finished.failure());
        }
        if answers.len() != names.len() * FIELDS_PER_PATH {
            return Err(Error::unexpected_output("check-ignore"));
        }
        let rules = answers.chunks(FIELDS_PER_PATH).map(|answer| answer[2]);
        Ok(rules.map(|rule| !rule.is_empty() && !rule.starts_with(b"!")).collect())
    }
}
