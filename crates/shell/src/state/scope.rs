//! The part of a shell's state that a subshell changes only for itself: the working folder, the
//! variables and the arguments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::effect::Word;

/// A working folder.
#[derive(Clone)]
pub struct Folder {
    /// The last folder that was known.
    pub path: PathBuf,
    /// Whether a `cd` has since gone to a folder that is not known, as `cd "$x"` does.
    pub is_lost: bool,
}

#[derive(Clone)]
pub struct Scope {
    pub folder: Folder,
    /// Where `cd -` and `popd` go back to. The latest is last.
    pub earlier_folders: Vec<Folder>,
    /// The variables that the line itself has set. Those that it inherits are not known.
    pub variables: BTreeMap<String, Word>,
    /// The items of those variables that hold a list. Only PowerShell's are followed.
    pub lists: BTreeMap<String, Vec<Word>>,
    /// `$1`, `$2` and so on.
    pub arguments: Vec<Word>,
}

impl Scope {
    pub fn new(cwd: &Path) -> Scope {
        Scope {
            folder: Folder { path: cwd.to_owned(), is_lost: false },
            earlier_folders: Vec::new(),
            variables: BTreeMap::new(),
            lists: BTreeMap::new(),
            arguments: vec![Word::Unknown],
        }
    }

    /// What a copy of this costs, in the budget's units.
    pub fn size(&self) -> usize {
        let values =
            self.variables.values().chain(self.lists.values().flatten()).chain(&self.arguments);
        let size_of = |value: &Word| 1 + value.known().map_or(0, str::len) / 256;
        values.map(size_of).sum::<usize>() + self.earlier_folders.len()
    }

    /// Gives a variable back the value that it had, or unsets it if it had none.
    pub fn restore_variable(&mut self, name: String, value: Option<Word>) {
        match value {
            Some(value) => self.variables.insert(name, value),
            None => self.variables.remove(&name),
        };
    }

    /// The value of `$1`, `$2` and so on. An argument that was not given is empty.
    pub fn argument(&self, number: usize) -> Option<&str> {
        let index = number.checked_sub(1)?;
        if self.arguments.iter().take(number).any(|argument| *argument == Word::Unknown) {
            return None;
        }
        match self.arguments.get(index) {
            Some(argument) => argument.known(),
            None => Some(""),
        }
    }

    /// The arguments that follow the first `count`.
    pub fn arguments_after(&self, count: usize) -> Vec<Word> {
        if self.arguments.iter().take(count).any(|argument| *argument == Word::Unknown) {
            return vec![Word::Unknown];
        }
        self.arguments.iter().skip(count).cloned().collect()
    }

    /// The value of `$#`.
    pub fn count_arguments(&self) -> Option<usize> {
        if self.arguments.contains(&Word::Unknown) {
            return None;
        }
        Some(self.arguments.len())
    }

    pub fn forget_arguments(&mut self) {
        self.arguments = vec![Word::Unknown];
    }

    /// Forgets each value that has changed since `before`. This is for code that may not have run.
    ///
    /// The folder is kept, because a `cd` under a condition is nearly always meant to happen.
    pub fn forget_changes_since(&mut self, before: &Scope) {
        for (name, value) in &mut self.variables {
            if before.variables.get(name) != Some(value) {
                *value = Word::One;
            }
        }
        self.lists.retain(|name, items| before.lists.get(name) == Some(items));
        if self.arguments != before.arguments {
            self.forget_arguments();
        }
    }
}
