//! One run of git, taken apart: where it runs, its verb, its options and its operands.

use std::path::{Path, PathBuf};

use pathnorm::Style;
use shell::{GitCall, Word};

use super::options::{Arguments, GivenOption, OptionTable, read_arguments};
use super::paths;
use crate::repository::{Config, Extras, is_true};

/// The options before the verb that make git print something and stop.
const PRINTING_OPTIONS: [&str; 5] = ["-h", "--help", "-v", "--version", "--exec-path"];

/// The options before the verb that can take the next word as their value.
const OPTIONS_WITH_VALUE: [&str; 7] =
    ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];

/// One run of git, taken apart.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// The command, or the alias that stands for it.
    pub verb: String,
    /// The folder after every `-C`.
    pub(crate) cwd: PathBuf,
    pub(crate) git_dir: Option<PathBuf>,
    pub(crate) work_tree: Option<PathBuf>,
    /// A `-C`, `--git-dir` or `--work-tree` had a value that cannot be known.
    pub(crate) has_unknown_folder: bool,
    /// What `-c` and `GIT_CONFIG_KEY_<n>` set.
    pub(crate) config: Config,
    /// The options that change how pathspecs match, such as `--literal-pathspecs`.
    pub(crate) pathspec_modes: Vec<String>,
    pub(crate) before_verb: Vec<Word>,
    pub(crate) after_verb: Vec<Word>,
    /// Its input, where the command line gives that away.
    pub(crate) stdin: Option<String>,
    variables: Vec<(String, Word)>,
    arguments: Arguments,
    style: Style,
}

/// What the variables and the words before the verb say.
#[derive(Default)]
struct Globals<'a> {
    /// The value of each `-C`, in order.
    folders: Vec<&'a str>,
    git_dir: Option<&'a str>,
    work_tree: Option<&'a str>,
    has_unknown_folder: bool,
    config: Config,
    pathspec_modes: Vec<String>,
}

impl Invocation {
    /// `None` if git would only print help or a usage error, or if the verb cannot be known.
    pub(crate) fn parse(
        call: &GitCall,
        style: Style,
        options_of: fn(&str) -> OptionTable,
    ) -> Option<Invocation> {
        let mut globals = Globals::default();
        globals.read_variables(&call.env);
        let verb_position = globals.read_options(&call.args)?;
        let verb = match call.args[verb_position].known()? {
            "stage" => "add",
            verb => verb,
        };
        let after_verb = &call.args[verb_position + 1..];
        let arguments = read_arguments(after_verb, options_of(verb)).ok()?;

        let mut cwd = call.cwd.clone();
        for folder in globals.folders {
            cwd = paths::join(&cwd, folder, style);
        }
        Some(Invocation {
            verb: verb.to_owned(),
            git_dir: globals.git_dir.map(|folder| paths::join(&cwd, folder, style)),
            work_tree: globals.work_tree.map(|folder| paths::join(&cwd, folder, style)),
            cwd,
            has_unknown_folder: globals.has_unknown_folder,
            config: globals.config,
            pathspec_modes: globals.pathspec_modes,
            before_verb: call.args[..verb_position].to_vec(),
            after_verb: after_verb.to_vec(),
            stdin: call.stdin.clone(),
            variables: call.env.clone(),
            arguments,
            style,
        })
    }

    /// The folder that it acts in.
    pub fn folder(&self) -> &Path {
        self.work_tree.as_ref().unwrap_or(&self.cwd)
    }

    /// If it is a `git reset --soft`, the revision that it moves the branch to.
    pub fn target_of_soft_reset(&self) -> Option<&str> {
        if self.verb == "reset" && self.has("--soft") {
            self.operands().first()?.known()
        } else {
            None
        }
    }

    /// What a mark must hold to tell afterwards what this command has dropped.
    pub fn extras_to_mark(&self) -> Extras {
        let verb = self.verb.as_str();
        Extras {
            branches: matches!(verb, "branch" | "update-ref"),
            staged: matches!(
                verb,
                "reset" | "restore" | "checkout" | "switch" | "rm" | "read-tree"
            ),
        }
    }

    /// The path that `argument` names.
    pub(crate) fn path(&self, argument: &str) -> PathBuf {
        self.path_from(&self.cwd, argument)
    }

    /// The path that `argument` names, if it starts from `folder`.
    pub(crate) fn path_from(&self, folder: &Path, argument: &str) -> PathBuf {
        paths::join(folder, argument, self.style)
    }

    /// `pathspec` in the spelling that can be passed to git without a shell.
    pub(crate) fn native_pathspec(&self, pathspec: &str) -> String {
        paths::as_git_receives(pathspec, &self.cwd, self.style)
    }

    /// Whether `pathspec` is just a path, with no glob and no magic.
    pub(crate) fn is_plain_pathspec(&self, pathspec: &str) -> bool {
        match &self.pathspec_modes[..] {
            [] => !pathspec.starts_with(':') && !pathspec.contains(['*', '?', '[', '\\']),
            modes => modes == ["--literal-pathspecs"],
        }
    }

    /// The value that the command line gives a `GIT_*` variable.
    pub(crate) fn variable(&self, name: &str) -> Option<&Word> {
        find_variable(&self.variables, name)
    }

    pub(crate) fn operands(&self) -> &[Word] {
        &self.arguments.operands
    }

    /// The operands whose text is known.
    pub(crate) fn known_operands(&self) -> Vec<&str> {
        self.operands().iter().filter_map(Word::known).collect()
    }

    /// How many operands come before `--`, if there is one.
    pub(crate) fn operands_before_dashes(&self) -> Option<usize> {
        self.arguments.operands_before_dashes
    }

    /// The first operand, unless `--` comes before it and makes it a path.
    pub(crate) fn leading_operand(&self) -> Option<&Word> {
        if self.operands_before_dashes() == Some(0) {
            return None;
        }
        self.operands().first()
    }

    /// The first operand, where that is a command of its own: `pop` in `git stash pop`.
    pub(crate) fn subcommand(&self) -> Option<&str> {
        self.leading_operand()?.known()
    }

    /// The options that the verb's table knows, in the order that they were given.
    pub(crate) fn options(&self) -> &[GivenOption] {
        &self.arguments.options
    }

    /// Whether the option was last turned on or off, if it was given at all.
    pub(crate) fn toggle(&self, name: &str) -> Option<bool> {
        let last = self.options().iter().rfind(|option| option.name == name)?;
        Some(last.is_on)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.toggle(name) == Some(true)
    }

    pub(crate) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// Whether the option was last given as `--no-<name>`.
    pub(crate) fn turns_off(&self, name: &str) -> bool {
        self.toggle(name) == Some(false)
    }

    /// Of options that override each other, the one that is in force.
    pub(crate) fn last_of(&self, names: &[&str]) -> Option<&GivenOption> {
        let last = self.options().iter().rfind(|option| names.contains(&option.name))?;
        if last.is_on { Some(last) } else { None }
    }

    pub(crate) fn value(&self, name: &str) -> Option<&Word> {
        self.last_of(&[name])?.value.as_ref()
    }

    pub(crate) fn known_value(&self, name: &str) -> Option<&str> {
        self.value(name)?.known()
    }

    /// How often the option was given since it was last turned off, as in `-ff`.
    pub(crate) fn count(&self, name: &str) -> usize {
        let uses = self.options().iter().rev().filter(|option| option.name == name);
        uses.take_while(|option| option.is_on).count()
    }
}

impl<'a> Globals<'a> {
    fn read_variables(&mut self, variables: &'a [(String, Word)]) {
        for (name, value) in variables {
            if name == "GIT_DIR" {
                self.set("--git-dir", value.known());
            } else if name == "GIT_WORK_TREE" {
                self.set("--work-tree", value.known());
            } else if let Some(mode) = name.strip_suffix("_PATHSPECS") {
                if value.known().is_some_and(is_true) {
                    let mode = mode.trim_start_matches("GIT_").to_lowercase();
                    self.pathspec_modes.push(format!("--{mode}-pathspecs"));
                }
            } else if let Some(number) = name.strip_prefix("GIT_CONFIG_KEY_")
                && let Word::Known(key) = value
                && let Some(Word::Known(setting)) =
                    find_variable(variables, &format!("GIT_CONFIG_VALUE_{number}"))
            {
                self.config.set(key, setting);
            }
        }
    }

    /// Reads the options before the verb, and returns the verb's position.
    fn read_options(&mut self, words: &'a [Word]) -> Option<usize> {
        let mut position = 0;
        loop {
            let word = words.get(position)?.known()?;
            if !word.starts_with('-') {
                return Some(position);
            }
            if PRINTING_OPTIONS.contains(&word) {
                return None;
            }
            if OPTIONS_WITH_VALUE.contains(&word) {
                position += 1;
                self.set(word, words.get(position)?.known());
            } else if let Some((option, value)) = word.split_once('=') {
                self.set(option, Some(value));
            } else if word.ends_with("-pathspecs") {
                self.pathspec_modes.push(word.to_owned());
            }
            position += 1;
        }
    }

    /// Takes note of an option. Its `value` is `None` if that cannot be known.
    fn set(&mut self, option: &str, value: Option<&'a str>) {
        match (option, value) {
            ("-C" | "--git-dir" | "--work-tree", None) => self.has_unknown_folder = true,
            ("-C", Some(folder)) => self.folders.push(folder),
            ("--git-dir", Some(folder)) => self.git_dir = Some(folder),
            ("--work-tree", Some(folder)) => self.work_tree = Some(folder),
            ("-c", Some(assignment)) => {
                let (key, setting) = assignment.split_once('=').unwrap_or((assignment, "true"));
                self.config.set(key, setting);
            }
            _ => {}
        }
    }
}

fn find_variable<'a>(variables: &'a [(String, Word)], wanted: &str) -> Option<&'a Word> {
    let (_, value) = variables.iter().rfind(|(name, _)| name == wanted)?;
    Some(value)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const OPTIONS: OptionTable =
        &["-f --force", "--format", "-m --message <value>", "-S --gpg-sign [<value>]"];

    fn parse(cwd: &str, line: &str, style: Style) -> Option<Invocation> {
        let args = line.split(' ').map(|word| Word::Known(word.to_owned())).collect();
        let call = GitCall { cwd: cwd.into(), args, env: Vec::new(), stdin: None };
        Invocation::parse(&call, style, |_| OPTIONS)
    }

    #[test]
    fn options_are_read_as_git_reads_them() {
        let check = |line: &str, is_forced: bool, message: Option<&str>, operands: &[&str]| {
            let args = parse("/r", line, Style::Unix).unwrap();
            assert_eq!(args.has("--force"), is_forced, "{line}");
            assert_eq!(args.known_value("--message"), message, "{line}");
            assert_eq!(args.known_operands(), operands, "{line}");
        };
        check("verb -qfm text a", true, Some("text"), &["a"]);
        check("verb a -mf --unknown", false, Some("f"), &["a"]);
        check("verb --mess=text --forc", true, Some("text"), &[]);
        check("verb -m --force", false, Some("--force"), &[]);
        check("verb -f --no-force -Sf -S a", false, None, &["a"]);
        check("-c a=b verb - -- -f", false, None, &["-", "-f"]);
    }

    #[test]
    fn help_and_usage_errors_are_no_invocation() {
        for line in ["--version", "-C", "verb -h", "verb --for", "verb -m"] {
            assert_eq!(parse("/r", line, Style::Unix), None, "{line}");
        }
    }

    #[test]
    fn git_bash_paths_are_respelled_before_they_are_joined() {
        let on_windows = |line| parse("D:/work", line, Style::Windows).unwrap();
        assert_eq!(on_windows("-C /c/repo reset").folder(), "C:/repo");
        assert_eq!(on_windows("-C /c/repo -C src reset").folder(), "C:/repo/src");
        assert_eq!(on_windows("--work-tree=/c/repo reset").folder(), "C:/repo");
        assert_eq!(on_windows("--git-dir /c/r/.git reset").git_dir, Some("C:/r/.git".into()));
        assert_eq!(on_windows("rm").path("/c/repo/a.js"), Path::new("C:/repo/a.js"));
        assert_eq!(on_windows("rm").path("c/a.js"), Path::new("D:/work/c/a.js"));
    }

    #[test]
    fn a_work_tree_starts_from_the_folder_after_every_change_of_folder() {
        let args = parse("/r", "--work-tree tree -C sub reset", Style::Unix).unwrap();
        assert_eq!(args.folder(), "/r/sub/tree");
    }
}
