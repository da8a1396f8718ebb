//! Which of the changed files a command's pathspecs match.
//!
//! Plain paths are matched here, so that `git add mine.txt` costs no process when that file is not
//! watched. Globs and magic are left to `git ls-files`.

use std::fs;
use std::path::{Path, PathBuf};

use pathnorm::real;
use shell::Word;

use super::context::Simulation;
use super::watched::Ignored;
use crate::predict::model::{ChangedFile, Slot};
use crate::predict::syntax::PathSet;
use crate::repository::{Git, Result, records, text, unquote};

/// More pathspecs than this may not fit on a command line.
const MAX_PATHSPECS: usize = 200;

/// Where, besides in the index, a pathspec may find the file that keeps git from giving up.
#[derive(Clone, Copy, PartialEq)]
pub enum AlsoMatches<'a> {
    Nothing,
    Disk,
    Revision(&'a str),
}

impl Simulation<'_, '_> {
    /// The command's pathspecs: `operands`, or what `--pathspec-from-file` names.
    pub fn pathspecs(&self, operands: &[Word]) -> Vec<Word> {
        let Some(file) = self.args.value("--pathspec-from-file") else {
            return operands.to_vec();
        };
        let Some(list) = self.read_pathspec_file(file) else {
            return vec![Word::Unknown];
        };
        if self.args.has("--pathspec-file-nul") {
            return records(list.as_bytes()).map(|name| Word::Known(text(name))).collect();
        }
        list.lines().map(|line| Word::Known(text(&unquote(line.as_bytes())))).collect()
    }

    /// The text of each pathspec. `None` if they have to be taken for the whole checkout.
    pub fn spell(&self, pathspecs: &[Word]) -> Option<Vec<String>> {
        if self.args.has_unknown_folder {
            return None;
        }
        let mut spelled = Vec::new();
        for pathspec in pathspecs {
            spelled.push(self.args.native_pathspec(pathspec.known()?));
        }
        Some(spelled)
    }

    /// The path that a plain pathspec names, with nothing resolved.
    pub fn path_of(&self, pathspec: &str) -> PathBuf {
        self.args.path_from(&self.target.cwd, pathspec)
    }

    /// The real path that a plain pathspec names. Git follows no link at its end.
    pub fn real_path_of(&self, pathspec: &str) -> PathBuf {
        let path = self.path_of(pathspec);
        if path.is_symlink()
            && path.starts_with(self.checkout.root())
            && let (Some(folder), Some(name)) = (path.parent(), path.file_name())
        {
            return real(folder).join(name);
        }
        real(&path)
    }

    pub fn path_set(&self, paths: impl IntoIterator<Item = PathBuf>) -> PathSet {
        PathSet::new(paths, self.checkout.folding())
    }

    /// What a read-only git `command` prints for `pathspecs`, when it matches them as this command
    /// would. `None` if git turns them down, as it then will for the real command.
    pub fn ask_about(&self, command: &[&str], pathspecs: &[String]) -> Result<Option<Vec<u8>>> {
        let git = || Git::new(&self.target.cwd, self.checkout.deadline());
        let question =
            git().args(&self.args.pathspec_modes).args(command).arg("--").args(pathspecs);
        question.output_unless_rejected(git().args(command))
    }

    /// The changed files that `pathspecs` match. With none, or an unknown one, that is all of them.
    pub fn select(&mut self, pathspecs: &[Word], ignored: Ignored) -> Result<Vec<ChangedFile>> {
        let pathspecs = self.spell(pathspecs).unwrap_or_default();
        if pathspecs.is_empty() {
            return self.changed_files(ignored);
        }
        let plain = pathspecs.iter().filter(|pathspec| self.args.is_plain_pathspec(pathspec));
        let paths: Vec<PathBuf> = plain.map(|pathspec| self.real_path_of(pathspec)).collect();
        // Git gives up over an empty pathspec, and over one outside the checkout.
        if pathspecs.iter().any(String::is_empty)
            || paths.iter().any(|path| !path.starts_with(self.checkout.root()))
        {
            return Ok(Vec::new());
        }
        if paths.len() == pathspecs.len() {
            self.select_by_path(&self.path_set(paths), ignored)
        } else {
            self.select_by_asking_git(&pathspecs, ignored)
        }
    }

    /// Like [`Simulation::select`], for the verbs that give up if one pathspec matches nothing.
    pub fn select_if_all_match(
        &mut self,
        pathspecs: &[Word],
        also: AlsoMatches,
        ignored: Ignored,
    ) -> Result<Vec<ChangedFile>> {
        let files = self.select(pathspecs, ignored)?;
        if !files.is_empty() && self.has_unmatched(pathspecs, also)? {
            return Ok(Vec::new());
        }
        Ok(files)
    }

    fn select_by_path(&mut self, named: &PathSet, ignored: Ignored) -> Result<Vec<ChangedFile>> {
        if !self.line.watch.files.iter().any(|file| self.is_named(file, named)) {
            return Ok(Vec::new());
        }
        let mut files = self.changed_files(ignored)?;
        files.retain(|file| self.is_named(file.path(), named));
        Ok(files)
    }

    fn is_named(&self, file: &Path, named: &PathSet) -> bool {
        named.covers(file) || self.line.new_place_of(file).is_some_and(|place| named.covers(&place))
    }

    fn select_by_asking_git(
        &mut self,
        pathspecs: &[String],
        ignored: Ignored,
    ) -> Result<Vec<ChangedFile>> {
        let mut files = self.changed_files(ignored)?;
        if files.is_empty() || pathspecs.len() > MAX_PATHSPECS {
            return Ok(files);
        }
        // Each of these options costs a walk of the checkout, so it is given only when needed.
        let mut list = vec!["ls-files", "-z", "--full-name", "--cached"];
        if files.iter().any(|file| file.at_start.untracked) {
            list.push("--others");
        }
        if !files.iter().any(|file| file.is_ignored) {
            list.push("--exclude-standard");
        }
        if files.iter().any(|file| file.at_start.staged && file.at_start.index.is_none()) {
            list.push("--with-tree=HEAD");
        }
        let output = self.ask_about(&list, pathspecs)?.unwrap_or_default();
        let listed = self.path_set(records(&output).map(|name| self.checkout.path_of(name)));
        // Git cannot say what a pattern will make of a name that an earlier step has yet to give.
        let is_moved = |file: &ChangedFile| self.line.new_place_of(file.path()).is_some();
        files.retain(|file| listed.covers(file.path()) || is_moved(file));
        Ok(files)
    }

    /// Whether it is certain that one of `pathspecs` matches nothing, given that one does match.
    fn has_unmatched(&self, pathspecs: &[Word], also: AlsoMatches) -> Result<bool> {
        let mut doubtful = self.spell(pathspecs).unwrap_or_default();
        let can_be_asked = self.line.is_at_start && self.index == Slot::Index;
        if !can_be_asked || doubtful.len() < 2 || doubtful.len() > MAX_PATHSPECS {
            return Ok(false);
        }
        // Magic such as `:!name` need not match anything.
        doubtful.retain(|pathspec| !pathspec.starts_with(':'));
        if also == AlsoMatches::Disk {
            doubtful.retain(|pathspec| self.path_of(pathspec).symlink_metadata().is_err());
        }
        if doubtful.is_empty() {
            return Ok(false);
        }

        let also_option = match also {
            AlsoMatches::Nothing => None,
            AlsoMatches::Disk => Some("--others".to_owned()),
            AlsoMatches::Revision(revision) => {
                self.checkout.resolve_tree(revision)?.map(|tree| format!("--with-tree={tree}"))
            }
        };
        let mut check = vec!["ls-files", "--error-unmatch", "--cached"];
        check.extend(also_option.as_deref());
        Ok(self.ask_about(&check, &doubtful)?.is_none())
    }

    /// What the file will hold when the command runs, if that can be known.
    fn read_pathspec_file(&self, file: &Word) -> Option<String> {
        let name = file.known()?;
        if name == "-" {
            return self.args.stdin.clone();
        }
        let file = real(&self.args.path(name));
        let is_rewritten = self.line.written.iter().any(|written| real(written) == file);
        if self.line.ran_script || is_rewritten || !file.is_file() {
            return None;
        }
        fs::read_to_string(file).ok()
    }
}
