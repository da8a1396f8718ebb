//! Runs that change no file's content, and whose output is of no interest.

use crate::effect::Word;
use crate::options::Options;

/// These change no file's content, whatever their arguments.
#[rustfmt::skip]
const READERS: &[&str] = &[
    // Parts of the shell
    "[", "alias", "emulate", "exit", "hash", "help", "jobs", "print", "return", "setopt", "shopt",
    "test", "type", "ulimit", "umask", "unalias", "unsetopt", "wait", "whence",
    // Showing, searching and filtering text
    "base64", "bat", "batcat", "cmp", "column", "comm", "cut", "diff", "egrep", "expand", "fgrep",
    "fold", "grep", "head", "hexdump", "join", "jq", "less", "more", "od", "paste", "rev", "rg",
    "strings", "tac", "tail", "tr", "wc",
    // Facts about files
    "basename", "cksum", "df", "dirname", "du", "exa", "eza", "file", "ls", "lsd", "md5", "md5sum",
    "readlink", "realpath", "sha1sum", "sha256sum", "shasum", "stat", "tokei", "tree",
    // Changes that git does not see. `chmod` is not among them: it counts as a script that names its
    // files, so the chat gets the credit for a new mode, and nobody is asked.
    "chgrp", "chown", "rmdir",
    // The system and its processes
    "cal", "clear", "date", "dig", "expr", "free", "getconf", "host", "hostname", "id", "kill",
    "locale", "lsof", "man", "netstat", "nproc", "pgrep", "ping", "pkill", "printenv", "ps", "seq",
    "sleep", "ss", "tput", "tty", "uname", "uptime", "whereis", "which", "whoami",
];

const FORMATTERS: &[&str] =
    &["biome", "black", "clang-format", "eslint", "gofmt", "prettier", "ruff", "rustfmt"];

pub fn only_reads(name: &str, args: &[Word]) -> bool {
    if READERS.contains(&name) {
        return true;
    }
    if let [only] = args
        && (only.is("--version") || only.is("--help"))
    {
        return true;
    }
    if name == "fd" {
        let runs_command = ["-x", "-X", "--exec", "--exec-batch"];
        return !args.iter().filter_map(Word::known).any(|arg| runs_command.contains(&arg));
    }
    is_formatter(name, args) && only_checks_format(name, args)
}

fn is_formatter(name: &str, args: &[Word]) -> bool {
    let first_arg = args.first().and_then(Word::known);
    FORMATTERS.contains(&name)
        || matches!((name, first_arg), ("cargo", Some("fmt")) | ("npx", Some("prettier")))
}

fn only_checks_format(name: &str, args: &[Word]) -> bool {
    let options = Options::parse(args, &[]);
    if name == "gofmt" {
        return !options.has(&["w"]);
    }
    options.has(&["check", "diff"]) && !options.has(&["write", "fix"])
}
