//! What a command line would do.
//!
//! Every path here is absolute. Apart from that it is spelled as in the command: symlinks and `..`
//! are left for the caller to resolve.

use std::path::PathBuf;

/// All that a command line does.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Effects {
    /// In running order. Empty if the line only reads.
    pub steps: Vec<Step>,
    /// The line is too long, too deep or expands too far, so it counts as a script.
    pub past_limit: bool,
    /// Files whose whole content the line plainly prints for the model to read, as `cat f` does.
    pub shown: Vec<PathBuf>,
    /// The folders that it enters, as with `cd`.
    pub folders_entered: Vec<PathBuf>,
    /// The files that `cp` or `cat a > b` copies. Each also has its [`Step::Write`].
    pub copies: Vec<Copy>,
    /// One of the [`Step::Guard`] steps changes files or commits, and does not only report.
    pub guard_changes_files: bool,
    /// One of them goes by the caller's uncommitted work, as all but `status` and `who` do.
    pub guard_goes_by_own_work: bool,
    /// One of them is `commit`.
    pub guard_commits: bool,
    /// Those of them that change the work of a chat that they name with `--chat`.
    pub guard_for_chats: Vec<GuardForChat>,
}

/// A `collision-guard --chat <chat>` that commits, undoes or moves that chat's work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GuardForChat {
    /// The value of `--chat`.
    pub chat: Word,
    /// `commit`, `revert` or `worktree`. One that cannot be known counts as `revert`.
    pub verb: String,
    /// It has `--amend`.
    pub amends: bool,
    /// The files and folders that it is limited to. `None` if it may reach the whole checkout.
    pub paths: Option<Vec<PathBuf>>,
    /// The folder that it runs in.
    pub cwd: PathBuf,
}

/// One thing that a command line does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// It changes files that can be read from the command.
    Write(Write),
    /// It runs git. `gh pr checkout` arrives as a `git switch` to an unknown branch.
    Git(GitCall),
    /// It runs a program that may change any file.
    Script(Script),
    /// It runs, in this folder, a verb of `collision-guard` that reads or changes the chats' work.
    Guard(PathBuf),
}

/// A change to files that the command names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    /// The file, or the folder whose files are changed.
    pub path: PathBuf,
    /// What happens to each file.
    pub how: How,
    /// The file's whole new content, if the command says what it is.
    pub text: Option<String>,
}

/// What a write does to a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum How {
    /// New content takes the place of the old, whatever that was: `>`, `tee`, `cp`.
    Replace,
    /// Text is added at the end: `>>`, `tee -a`.
    Append,
    /// A part of it changes: `sed -i`, `patch`.
    Modify,
    /// The file goes: `rm`, or the source of a `mv`.
    Delete,
    /// The file is replaced by this one, which is moved there.
    MoveFrom(PathBuf),
}

/// One file that is copied whole.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Copy {
    /// The file that is read.
    pub from: PathBuf,
    /// The file that gets its content.
    pub to: PathBuf,
}

/// One run of git.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitCall {
    /// The folder that it runs in.
    pub cwd: PathBuf,
    /// Its arguments, after the shell's expansions.
    pub args: Vec<Word>,
    /// The `GIT_*` variables that the command line sets for it.
    pub env: Vec<(String, Word)>,
    /// Its input, if the command line says what it is.
    pub stdin: Option<String>,
}

/// An argument, as far as it can be known without running anything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Word {
    /// Exactly this text.
    Known(String),
    /// Any text, but exactly one word: `"$x"`.
    One,
    /// Any text, and any number of words: `$x`.
    Unknown,
}

impl Word {
    /// The text, if it is known.
    pub fn known(&self) -> Option<&str> {
        match self {
            Word::Known(text) => Some(text),
            Word::One | Word::Unknown => None,
        }
    }

    /// A word that is known to be `text`.
    pub(crate) fn of(text: impl Into<String>) -> Word {
        Word::Known(text.into())
    }

    /// Whether this is known to be `text`.
    pub(crate) fn is(&self, text: &str) -> bool {
        self.known() == Some(text)
    }

    /// `words` with a space between each two, if all of them are known.
    pub(crate) fn join(words: &[Word]) -> Option<String> {
        let texts: Option<Vec<&str>> = words.iter().map(Word::known).collect();
        Some(texts?.join(" "))
    }
}

/// A program whose writes cannot be read from the command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Script {
    /// The folder that it runs in.
    pub cwd: PathBuf,
    /// What looks like a path in its arguments and its inline code.
    pub names: Vec<PathBuf>,
}
