//! What the reader has to be told besides the command line itself.

use std::path::Path;

/// The language of a command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Bash and zsh.
    Posix,
    /// PowerShell.
    PowerShell,
}

/// Where a command line starts.
pub struct Start<'a> {
    /// The working folder.
    pub cwd: &'a Path,
    /// What `~` stands for.
    pub home: Option<&'a Path>,
}

/// The reader's only view of the disk.
pub trait Files {
    /// Whether `path` is a folder, or `None` if nothing is there.
    fn is_dir(&self, path: &Path) -> Option<bool>;
    /// Whether `path` itself is a symlink.
    fn is_link(&self, path: &Path) -> bool;
    /// The names in `folder`, or no names if it cannot be read.
    fn list(&self, folder: &Path) -> Vec<String>;
    /// The content of a small text file, such as a patch or a script.
    fn read(&self, file: &Path) -> Option<String>;
}
