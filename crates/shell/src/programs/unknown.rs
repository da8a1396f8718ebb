//! Finds a command in the arguments of a program that is not known.
//!
//! There is no end to the programs that run their arguments: `noglob`, `rtk`, `op run --`,
//! `mise exec --`, `cmd /c`. So the list is turned around. Any program whose separate arguments
//! spell a git command, a `sh -c` or a `sed -i` is taken to run it, unless it is known not to.
//!
//! `rm`, `mv` and `cp` are also the subcommands of many tools, as in `npm rm x`. They count only
//! where a command is plainly expected.
//!
//! A quoted `'git reset --hard'` is one argument, and is never taken for a command here.

use super::wrappers::{Assignment, Wrapped};
use super::{SHELLS, name_of};
use crate::effect::Word;

/// These run nothing in this checkout, whatever their arguments spell. Those that only read,
/// such as `echo`, `grep` and `man`, are in `readers` and never get here.
#[rustfmt::skip]
const RUN_NOTHING_HERE: &[&str] = &[
    // They print their arguments, or take them for a question.
    "banner", "claude", "codex", "cowsay", "figlet", "gemini", "logger", "notify-send", "say",
    "wall", "yes",
    // They search for them, or explain them.
    "ack", "ag", "apropos", "cheat", "compgen", "findstr", "info", "locate", "pidof", "tldr",
    "ugrep", "whatis", "where", "zgrep",
    // They run them on another machine, or in a container.
    "adb", "aws", "az", "chroot", "docker", "docker-compose", "fly", "flyctl", "gcloud", "heroku",
    "incus", "kubectl", "limactl", "lxc", "mosh", "multipass", "nerdctl", "oc", "plink", "podman",
    "ssh", "sshpass", "tsh", "vagrant",
    // They take them for the names of packages.
    "apk", "apt", "apt-cache", "apt-get", "aptitude", "brew", "choco", "dnf", "dpkg", "emerge",
    "microdnf", "nix-env", "nix-shell", "pacman", "paru", "pkg", "port", "rpm", "scoop", "winget",
    "yay", "yum", "zypper",
    // They take them for the names of targets or files.
    "make", "pytest", "rsync", "scp", "tar", "zip",
];

/// After one of these, `git` is a name. `conda run git clean` runs git, but `conda install git rm`
/// does not.
const SUBCOMMANDS_THAT_TAKE_NAMES: &[&str] =
    &["add", "create", "help", "install", "remove", "search", "test", "uninstall", "upgrade"];

/// Their `run` starts the project's own program, which may well have a subcommand `rm`.
const PROJECT_RUNNERS: &[&str] = &["cargo", "dotnet", "npm"];

/// The command that the program `name` is taken to run, if `args` spell one.
pub fn command_in_arguments(name: &str, args: &[Word]) -> Option<Wrapped> {
    if RUN_NOTHING_HERE.contains(&name) {
        return None;
    }
    let index = (0..args.len().checked_sub(1)?).find(|index| starts_command(name, args, *index))?;
    let (own_args, command) = args.split_at(index);
    if takes_names(own_args) {
        return None;
    }
    Some(Wrapped {
        folder: None,
        // As in `env - GIT_DIR=x git reset`.
        assignments: own_args.iter().filter_map(Assignment::parse).collect(),
        words: command.iter().map(without_placeholder).collect(),
    })
}

/// Whether a command starts at `index` of the arguments of `name`. That is not the last one.
fn starts_command(name: &str, args: &[Word], index: usize) -> bool {
    let (word, next) = (&args[index], &args[index + 1]);
    let program = name_of(word);
    // In `tool --shell bash --fast`, the second option is the tool's too.
    let has_option = next.known().is_some_and(|text| {
        matches!(text, "--login" | "--in-place") || text.starts_with('-') && !text.starts_with("--")
    });
    match program.as_str() {
        "sed" | "perl" => has_option,
        "rm" | "mv" | "cp" | "tee" => expects_command(name, &args[..index]),
        _ if SHELLS.contains(&program.as_str()) => has_option,
        _ => starts_git_command(word, next),
    }
}

fn expects_command(name: &str, own_args: &[Word]) -> bool {
    match own_args.last() {
        None => matches!(name, "noglob" | "nocorrect" | "rtk"),
        Some(last) => {
            matches!(last.known(), Some("--" | "run" | "exec")) && !PROJECT_RUNNERS.contains(&name)
        }
    }
}

fn starts_git_command(word: &Word, next: &Word) -> bool {
    match next.known() {
        // In `runuser -u git -- git reset`, the first `git` is a user.
        None | Some("git" | "--") => false,
        Some(_) => is_git(word),
    }
}

/// `/usr/bin/git` is git, but `src/git` is more likely a folder.
fn is_git(word: &Word) -> bool {
    let Some(text) = word.known() else {
        return false;
    };
    text == "git"
        || text.ends_with("/bin/git")
        || (text.ends_with(".exe") && name_of(word) == "git")
}

fn takes_names(own_args: &[Word]) -> bool {
    // In `dotenv -e test -- git reset`, what follows the `--` is a command all the same.
    if own_args.last().is_some_and(|last| last.is("--")) {
        return false;
    }
    let mut texts = own_args.iter().filter_map(Word::known);
    texts.any(|text| SUBCOMMANDS_THAT_TAKE_NAMES.contains(&text))
}

/// `parallel` and `fd -x` put file names in place of `{}`.
fn without_placeholder(word: &Word) -> Word {
    if word.is("{}") { Word::Unknown } else { word.clone() }
}
