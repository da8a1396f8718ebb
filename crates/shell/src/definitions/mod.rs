//! The aliases and functions that the user's `.bashrc` or `.zshrc` defines.
//!
//! Claude Code runs the user's startup file once, and saves what it defined in a *snapshot*, which
//! it loads before each command. With Oh My Zsh that makes `grhh` a `git reset --hard`. A snapshot
//! has sections, each under a comment:
//!
//! ```sh
//! # Functions
//! wip () {
//!     git add -A && git commit -m "$1"
//! }
//! # Shell Options
//! setopt autocd
//! # Aliases
//! alias -- grhh='git reset --hard'
//! # Shadow find/grep with embedded bfs/ugrep
//! unalias grep 2>/dev/null || true
//! function grep {
//! ```
//!
//! That function is in zsh's form. Bash's is one line: `eval $'wip () \n{ … }' > /dev/null 2>&1`.
//!
//! A snapshot can hold hundreds of definitions, so it is only cut into pieces of text. No shell
//! code is parsed until a command calls it.

mod unquote;

use std::collections::HashMap;

use unquote::take_word;

/// A definition with one of these names is taken to do what the command itself does.
///
/// Tools such as hub, rvm and zoxide put their own code around these commands, and it cannot be
/// followed. Trying to would hide `git reset --hard`, or lose the folder at each `cd`.
const ALWAYS_THEMSELVES: &[&str] = &["cd", "collision-guard", "gh", "git", "popd", "pushd"];

/// The commands for which a function named `git` is not followed. Any branch of it that cannot be
/// decided counts as running, and that must not change how a plain `git status` is judged.
#[rustfmt::skip]
const PLAIN_GIT_COMMANDS: &[&str] = &[
    "add", "am", "apply", "bisect", "blame", "branch", "checkout", "cherry-pick", "clean", "clone",
    "commit", "config", "describe", "diff", "fetch", "grep", "help", "init", "log", "ls-files",
    "merge", "merge-base", "mv", "pull", "push", "rebase", "reflog", "remote", "reset", "restore",
    "rev-list", "rev-parse", "revert", "rm", "show", "stash", "status", "submodule", "switch",
    "symbolic-ref", "tag", "worktree",
];

/// The user's aliases and functions. The default has none.
#[derive(Debug, Clone, Default)]
pub struct Definitions {
    aliases: HashMap<String, String>,
    /// Each function's body, with its braces.
    functions: HashMap<String, String>,
    /// The body of the function named `git`, which may add commands such as `git undo`.
    git_function: Option<String>,
}

impl Definitions {
    /// Reads one of Claude Code's shell snapshots. Whatever is not understood is left out.
    pub fn from_snapshot(text: &str) -> Definitions {
        let mut definitions = Definitions::default();
        let (before_aliases, after_heading) =
            text.rsplit_once("\n# Aliases\n").unwrap_or((text, ""));
        if let Some((_, functions)) = before_aliases.split_once("\n# Functions\n") {
            let end = functions.rfind("\n# Shell Options").unwrap_or(functions.len());
            definitions.add_functions(&functions[..end]);
        }
        let added_by_host = definitions.add_aliases(after_heading);
        definitions.remove_shadowed(added_by_host);
        definitions.git_function = definitions.functions.remove("git");
        for name in ALWAYS_THEMSELVES {
            definitions.aliases.remove(*name);
            definitions.functions.remove(*name);
        }
        definitions
    }

    pub(crate) fn alias(&self, name: &str) -> Option<&str> {
        self.aliases.get(name).map(String::as_str)
    }

    pub(crate) fn function(&self, name: &str) -> Option<&str> {
        self.functions.get(name).map(String::as_str)
    }

    /// The body of the function named `git`, if it seems to add `command` to git's own.
    pub(crate) fn function_for_git_command(&self, command: &str) -> Option<&str> {
        if !command.starts_with(char::is_alphabetic) || PLAIN_GIT_COMMANDS.contains(&command) {
            return None;
        }
        let body = self.git_function.as_deref()?;
        let mut words = body.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        if words.any(|word| word == command) { Some(body) } else { None }
    }

    fn add_functions(&mut self, section: &str) {
        if section.starts_with("eval ") {
            self.add_bash_functions(section);
        } else {
            self.add_zsh_functions(section);
        }
    }

    fn add_bash_functions(&mut self, section: &str) {
        for line in section.lines() {
            if let Some(mut quoted) = line.strip_prefix("eval ")
                && let Some(definition) = take_word(&mut quoted)
            {
                self.add_function(&definition);
            }
        }
    }

    /// A `}` at the start of a line may be in a heredoc. So a function ends only where such a line
    /// is followed by the start of the next function.
    fn add_zsh_functions(&mut self, section: &str) {
        let mut start = 0;
        let mut offset = 0;
        let mut previous_line = "";
        for line in section.split_inclusive('\n') {
            if previous_line.starts_with('}') && line.ends_with(" () {\n") {
                self.add_function(&section[start..offset]);
                start = offset;
            }
            offset += line.len();
            previous_line = line;
        }
        self.add_function(&section[start..]);
    }

    /// `definition` has the form `name () { … }`.
    fn add_function(&mut self, definition: &str) {
        if let Some((name, body)) = definition.split_once(" () ") {
            self.functions.insert(name.to_owned(), body.to_owned());
        }
    }

    /// Adds the aliases at the start of `text`, and returns what follows them.
    fn add_aliases<'t>(&mut self, mut text: &'t str) -> &'t str {
        // A value may span lines, so the text is taken a word at a time.
        while let Some(mut rest) = text.strip_prefix("alias -- ")
            && let Some(definition) = take_word(&mut rest)
        {
            if let Some((name, value)) = definition.split_once('=') {
                self.aliases.insert(name.to_owned(), value.to_owned());
            }
            text = rest.split_once('\n').map_or("", |(_, next_lines)| next_lines);
        }
        text
    }

    /// Claude Code ends the snapshot with its own functions for `find`, `grep` and a few more.
    ///
    /// They do what the programs of those names do, so they are not added. But they take the place
    /// of the user's definitions.
    fn remove_shadowed(&mut self, added_by_host: &str) {
        for line in added_by_host.lines() {
            let mut words = line.split(' ');
            match (words.next(), words.next()) {
                (Some("unalias"), Some(name)) => self.aliases.remove(name),
                (Some("function"), Some(name)) => self.functions.remove(name),
                _ => None,
            };
        }
    }
}
