//! What the reader knows at one point of a command line, and the effects that it has found so far.
//!
//! Both dialects and all programs work on one [`State`]. It knows no syntax and no program.

mod budget;
mod disk;
mod outcome;
mod scope;
mod script_names;

use std::mem;
use std::path::{Component, Path, PathBuf};

pub use budget::{Budget, MAX_DEPTH};
use disk::Disk;
pub use disk::MAX_LISTED_ENTRIES;
pub use outcome::{Audience, Outcome, Status, UNKNOWN_TEXT};
use scope::{Folder, Scope};

use crate::context::{Files, Start};
use crate::effect::{Copy, Effects, How, Script, Step, Word, Write};

/// Stands for the folder of temporary files. Like all of `/dev`, it holds nobody's work.
pub const TEMPORARY_FOLDER: &str = "/dev/temporary";

/// No system enters a folder with a longer path.
const MAX_FOLDER_BYTES: usize = 4096;

pub struct State<'a> {
    home: Option<&'a Path>,
    pub scope: Scope,
    pub disk: Disk<'a>,
    pub audience: Audience,
    pub budget: Budget,
    pub effects: Effects,
    /// Reads the code that a line of bash hands to PowerShell. That reader builds on bash's.
    pub read_powershell: fn(&mut State, &str),
}

/// What [`State::end_trial`] needs in order to go back to where the trial began.
pub struct Trial {
    scope: Scope,
    budget: Budget,
    count_steps: usize,
    count_shown: usize,
    count_copies: usize,
}

impl<'a> State<'a> {
    pub fn new(
        start: &Start<'a>,
        files: &'a dyn Files,
        read_powershell: fn(&mut State, &str),
    ) -> State<'a> {
        State {
            home: start.home,
            scope: Scope::new(start.cwd),
            disk: Disk::new(files),
            audience: Audience::Model,
            budget: Budget::new(),
            effects: Effects::default(),
            read_powershell,
        }
    }

    /// The last working folder that was known.
    pub fn cwd(&self) -> &Path {
        &self.scope.folder.path
    }

    /// A copy of the scope to come back to, or `None` if the budget has run out.
    pub fn copy_scope(&mut self) -> Option<Scope> {
        if !self.budget.spend(self.scope.size()) {
            return None;
        }
        Some(self.scope.clone())
    }

    /// Starts to read code that may turn out too big. It may use at most `work` of the budget.
    ///
    /// `None` if the budget has run out already.
    pub fn begin_trial(&mut self, work: usize) -> Option<Trial> {
        let scope = self.copy_scope()?;
        let part = self.budget.part(work);
        Some(Trial {
            scope,
            budget: mem::replace(&mut self.budget, part),
            count_steps: self.effects.steps.len(),
            count_shown: self.effects.shown.len(),
            count_copies: self.effects.copies.len(),
        })
    }

    /// Says whether the code stayed within its limits. If not, what it recorded is taken back.
    pub fn end_trial(&mut self, trial: Trial) -> bool {
        let part = mem::replace(&mut self.budget, trial.budget);
        self.budget.pay_for_part(&part);
        if !part.is_past_limit() {
            return true;
        }
        self.scope = trial.scope;
        self.effects.steps.truncate(trial.count_steps);
        self.effects.shown.truncate(trial.count_shown);
        self.effects.copies.truncate(trial.count_copies);
        false
    }

    /// The value of `$name`, if it is known.
    pub fn variable(&self, name: &str) -> Option<String> {
        if let Some(value) = self.scope.variables.get(name) {
            return value.known().map(str::to_owned);
        }
        match name {
            "PWD" if !self.scope.folder.is_lost => Some(self.cwd().to_string_lossy().into_owned()),
            "HOME" => Some(self.home?.to_string_lossy().into_owned()),
            "TMPDIR" => Some(TEMPORARY_FOLDER.to_owned()),
            "#" => Some(self.scope.count_arguments()?.to_string()),
            "*" => Word::join(&self.scope.arguments),
            _ => self.scope.argument(name.parse().ok()?).map(str::to_owned),
        }
    }

    /// The absolute path that `word` names, if that is known.
    pub fn path_of(&self, word: &Word) -> Option<PathBuf> {
        self.resolve(word.known()?)
    }

    /// The absolute path that `name` stands for in the working folder, if that is known.
    pub fn resolve(&self, name: &str) -> Option<PathBuf> {
        match name.as_bytes() {
            [] => None,
            // Git Bash spells `C:/x` as `/c/x`.
            [b'/', drive, b'/', ..] if cfg!(windows) => {
                Some(format!("{}:{}", char::from(*drive), &name[2..]).into())
            }
            [b'/', ..] => Some(Path::new(name).components().collect()),
            _ if self.scope.folder.is_lost && Path::new(name).is_relative() => None,
            _ => Some(self.cwd().join(name).components().collect()),
        }
    }

    /// The content of the file that `word` names, if that is known.
    pub fn text_of(&self, word: &Word) -> Option<String> {
        self.disk.text_of(&self.path_of(word)?)
    }

    /// Does what `cd target` does.
    pub fn change_folder(&mut self, target: &Word) -> Status {
        let path = match self.path_of(target) {
            Some(path) if path.as_os_str().len() < MAX_FOLDER_BYTES => without_parent_dirs(&path),
            _ => {
                self.enter(Folder { path: self.cwd().to_owned(), is_lost: true });
                return Status::Unknown;
            }
        };
        let exists = self.disk.is_folder(&path) || path.starts_with(TEMPORARY_FOLDER);
        // An earlier step, such as `git clone`, may make the folder. Without one, `cd` must fail.
        if !exists && self.effects.steps.is_empty() {
            return Status::Fails;
        }
        self.effects.folders_entered.push(path.clone());
        self.enter(Folder { path, is_lost: false });
        if exists { Status::Succeeds } else { Status::Unknown }
    }

    /// Does what `cd -` and `popd` do.
    pub fn return_to_earlier_folder(&mut self) {
        match self.scope.earlier_folders.pop() {
            Some(folder) => self.scope.folder = folder,
            None => self.scope.folder.is_lost = true,
        }
    }

    fn enter(&mut self, folder: Folder) {
        self.budget.spend(folder.path.as_os_str().len() / 16);
        let left = mem::replace(&mut self.scope.folder, folder);
        self.scope.earlier_folders.push(left);
    }

    /// Records a change to `path`. `text` is its whole new content, if that is known.
    pub fn record_write(&mut self, path: PathBuf, how: How, text: Option<&str>) {
        let text = match text {
            Some(text) if how == How::Replace && !text.contains(UNKNOWN_TEXT) => {
                Some(text.to_owned())
            }
            _ => None,
        };
        let cost = 1 + text.as_ref().map_or(0, String::len) / 256;
        self.disk.note_written(path.clone(), text.clone());
        if !is_nobodys_work(&path) && self.budget.spend(cost) {
            self.effects.steps.push(Step::Write(Write { path, how, text }));
        }
    }

    /// Records where the content of `to` comes from. The write itself is recorded separately.
    pub fn record_copy(&mut self, from: PathBuf, to: PathBuf) {
        if !is_nobodys_work(&from) && !is_nobodys_work(&to) {
            self.effects.copies.push(Copy { from, to });
        }
    }

    /// Records that the present command prints `files` whole, if the model will see that.
    pub fn record_shown(&mut self, files: &[Word]) {
        if self.audience != Audience::Model {
            return;
        }
        for file in files {
            if let Some(path) = self.path_of(file)
                && self.disk.before.is_dir(&path) == Some(false)
            {
                self.effects.shown.push(path);
            }
        }
    }

    /// Records a program that may change anything, with the paths in its arguments and its code.
    pub fn record_script(&mut self, args: &[Word], code: &str) {
        let paths = script_names::possible_paths(args, code);
        let names: Vec<PathBuf> = paths.iter().filter_map(|path| self.resolve(path)).collect();
        self.budget.spend(names.len() + code.len() / 256);
        self.effects.steps.push(Step::Script(Script { cwd: self.cwd().to_owned(), names }));
    }
}

fn is_nobodys_work(path: &Path) -> bool {
    path.starts_with("/dev")
}

/// `cd` takes `a/..` to mean the folder that it started in, even if `a` is a symlink.
fn without_parent_dirs(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
