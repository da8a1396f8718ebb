//! The commands and their arguments.
//!
//! [`Shell`] is the command line and [`Slash`] is `/guard`. The commands that both offer are in
//! [`Common`]. Clap prints the doc comments of the commands and their fields as the help, so a
//! change to one of those is a change to what people read.

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use decision::hiding::Use;
use decision::text::plain;

/// One week.
const MAX_WINDOW_MINUTES: u32 = 7 * 24 * 60;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Keeps Claude Code and Codex chats that share a checkout from losing each other's work
#[derive(Debug, Parser)]
#[command(
    name = "collision-guard",
    version,
    after_help = "Settings are changed in a chat, with /guard (in Codex, :guard)."
)]
pub struct Shell {
    /// Act for this chat: its id from `status`, or a part of its name
    #[arg(long, global = true)]
    pub chat: Option<String>,
    /// What to do. The status, if nothing.
    #[command(subcommand)]
    pub verb: Option<ShellVerb>,
}

/// What a shell can ask for.
#[derive(Debug, Subcommand)]
pub enum ShellVerb {
    /// What a chat can ask for too.
    #[command(flatten)]
    Common(Common),
    /// Show this chat's uncommitted changes as a patch
    Diff(DiffRequest),
    /// Commit only this chat's changes
    Commit(CommitRequest),
    /// Undo only this chat's changes
    Revert {
        /// The files and folders
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Bring new commits onto this branch, and keep everybody's uncommitted changes
    Sync {
        /// A branch or a commit. If none, the upstream is fetched
        #[arg(value_name = "REF")]
        reference: Option<String>,
    },
    /// Move this chat's changes to a new worktree
    Worktree {
        /// Its name
        name: Option<String>,
        /// Move nothing, and copy the committed code to a temporary folder in which its tests run
        #[arg(long, conflicts_with = "name")]
        temporary: bool,
    },
    /// Answer the hooks module on standard input and output
    #[command(hide = true)]
    Serve {
        /// The chat's process, if that is not the parent of this one
        #[arg(long)]
        pid: Option<u32>,
    },
    /// Answer one of Codex's hooks on standard input and output
    #[command(hide = true)]
    CodexHook {
        /// Codex's process. Without it, another process is started to answer, and is given this.
        #[arg(long)]
        pid: Option<u32>,
    },
}

/// What both can ask for.
#[derive(Debug, Subcommand)]
pub enum Common {
    /// Show the settings, the open chats and their files
    Status {
        /// As JSON
        #[arg(long)]
        json: bool,
    },
    /// Show whose uncommitted changes a file holds
    Who {
        /// The file
        file: PathBuf,
    },
    /// List lost work, or bring it back
    Restore {
        /// Bring back all that is lost in this checkout
        #[arg(long, conflicts_with = "paths")]
        all: bool,
        /// Bring back what is lost in these files and folders
        paths: Vec<PathBuf>,
    },
    /// Check the guard's health, and show its last decisions
    Doctor,
}

/// The arguments of `commit`.
#[derive(Debug, Args)]
pub struct CommitRequest {
    /// The message; each further one is a paragraph
    #[arg(short, long, allow_hyphen_values = true)]
    pub message: Vec<String>,
    /// Take the message from this file, or with - from standard input
    #[arg(short = 'F', long, conflicts_with = "message")]
    pub file: Option<PathBuf>,
    /// Add to the last commit, which must be this chat's own
    #[arg(long)]
    pub amend: bool,
    /// Keep the message of the amended commit, as happens anyway if none is given
    #[arg(long)]
    pub no_edit: bool,
    /// Skip the pre-commit and commit-msg hooks
    #[arg(short, long)]
    pub no_verify: bool,
    /// Add a Signed-off-by line to the message
    #[arg(short, long)]
    pub signoff: bool,
    /// Accepted because git has it. The summary is printed all the same
    #[arg(short, long)]
    pub quiet: bool,
    /// Only show what would be committed
    #[arg(long)]
    pub dry_run: bool,
    /// Only these files and folders
    pub paths: Vec<PathBuf>,
}

/// The arguments of `diff`.
#[derive(Debug, Args)]
pub struct DiffRequest {
    /// Only count the lines in each file
    #[arg(long)]
    pub stat: bool,
    /// Only these files and folders
    pub paths: Vec<PathBuf>,
}

/// With nothing after it, shows the status
#[derive(Debug, Parser)]
#[command(disable_help_flag = true)]
pub enum Slash {
    /// A change of the settings.
    #[command(flatten)]
    Set(Set),
    /// Let the last refused command through once
    Allow,
    /// Make another chat's uncommitted work in this checkout this chat's
    Take {
        /// Its id from the status, or a part of its name
        chat: String,
    },
    /// Show this chat's uncommitted changes as a patch
    Diff {
        /// Show this other chat's: its id from the status, or a part of its name
        #[arg(long)]
        chat: Option<String>,
        /// What to show.
        #[command(flatten)]
        request: DiffRequest,
    },
    /// What a shell can ask for too.
    #[command(flatten)]
    Common(Common),
}

/// A change of the settings.
#[derive(Debug, Subcommand)]
pub enum Set {
    /// Switch the guard on
    On,
    /// Stop questions, refusals and recording
    Off,
    /// Set how long a peer's change raises the question
    Window {
        /// Such as 45, 45m or 2h
        #[arg(value_parser = parse_minutes)]
        minutes: u32,
    },
    /// Ask for a peer's whole file, or only for its lines
    Ask {
        /// When to ask
        #[arg(ignore_case = true)]
        when: Grain,
    },
    /// Leave files alone
    Ignore {
        /// A gitignore pattern
        #[arg(value_parser = parse_ignore_pattern)]
        pattern: String,
    },
    /// Guard ignored files again
    Unignore {
        /// The pattern, as the status shows it
        pattern: String,
    },
}

/// When to ask.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Grain {
    /// Whenever a peer changed the file
    File,
    /// Only when the peer's lines would be touched
    Lines,
}

impl Shell {
    /// Reads this process's arguments, or exits with the help or the mistake.
    pub fn from_args() -> Shell {
        Shell::parse()
    }
}

impl Slash {
    /// Parses `args`, the text that followed `/<name>`. The error is the help or the mistake, ready
    /// to be shown.
    pub fn read(name: &str, args: &str) -> Result<Slash, String> {
        let grammar =
            Slash::command().no_binary_name(true).bin_name(decision::spelling::slash_command(name));
        let matches = grammar.try_get_matches_from(split_for_clap(args)).map_err(printable)?;
        Slash::from_arg_matches(&matches).map_err(printable)
    }

    /// What it wants with the chat's uncommitted work, if it goes by that.
    pub fn use_of_work(&self) -> Option<Use> {
        match self {
            Slash::Diff { chat: None, .. } => Some(Use::ReadsOwnWork),
            Slash::Common(Common::Restore { all: false, paths }) if paths.is_empty() => {
                Some(Use::ReadsOwnWork)
            }
            Slash::Common(Common::Restore { .. }) => Some(Use::Changes),
            _ => None,
        }
    }
}

/// Splits the text after `/guard` into arguments.
///
/// No shell has seen this text, so everything after the first word is taken as one value.
/// That way `/guard who my notes.md` needs no quotes.
fn split_for_clap(args: &str) -> Vec<String> {
    let args = args.trim_start_matches(BYTE_ORDER_MARK).trim();
    if args.is_empty() {
        return vec!["status".to_owned()];
    }

    let (verb, rest) = args.split_once(char::is_whitespace).unwrap_or((args, ""));
    let verb = verb.to_lowercase();
    if verb == "-h" || verb == "--help" {
        return vec!["help".to_owned()];
    }

    if verb == "diff" {
        return split_diff_for_clap(rest);
    }

    let value = strip_quotes(rest.trim());
    if value.is_empty() {
        vec![verb]
    } else if verb == "status" || verb == "help" || (verb == "restore" && value == "--all") {
        // Here the value is an option or a command's name, which clap has to recognise.
        vec![verb, value]
    } else {
        // After `--`, a file or a pattern that starts with a dash is not taken for an option.
        vec![verb, "--".to_owned(), value]
    }
}

/// `diff` takes options too. What is left besides those is one path.
fn split_diff_for_clap(args: &str) -> Vec<String> {
    let mut for_clap = vec!["diff".to_owned()];
    let mut words_of_path = Vec::new();
    let mut rest = args.trim();
    while !rest.is_empty() {
        match take_word(&mut rest) {
            "--chat" => for_clap.push(format!("--chat={}", take_word(&mut rest))),
            "--" => words_of_path.push(std::mem::take(&mut rest)),
            option if option.starts_with("--") => for_clap.push(option.to_owned()),
            word => words_of_path.push(word),
        }
    }
    if !words_of_path.is_empty() {
        for_clap.extend(["--".to_owned(), words_of_path.join(" ")]);
    }
    for_clap
}

/// Takes the first word off `text`, or all that stands in the quotes that it starts with.
fn take_word<'a>(text: &mut &'a str) -> &'a str {
    let mut parts = text.split_once(char::is_whitespace);
    for quote in ['"', '\''] {
        if let Some(after_quote) = text.strip_prefix(quote) {
            parts = after_quote.split_once(quote);
        }
    }
    let (word, rest) = parts.unwrap_or((text, ""));
    *text = rest.trim_start();
    word
}

/// Removes one pair of quotes around `text`, which people type out of habit, and which the guard's
/// own messages put around a file's name as a shell would need them.
fn strip_quotes(text: &str) -> String {
    const ESCAPED_APOSTROPHE: &str = r"'\''";
    for quote in ['"', '\''] {
        if let Some(rest) = text.strip_prefix(quote)
            && let Some(inside) = rest.strip_suffix(quote)
        {
            return inside.replace(ESCAPED_APOSTROPHE, "'");
        }
    }
    text.to_owned()
}

/// Clap's message repeats what was typed, so control characters in it have to be escaped.
fn printable(error: clap::Error) -> String {
    let mut text = String::new();
    for line in error.to_string().lines() {
        text += &plain(line);
        text.push('\n');
    }
    text
}

/// Parses a window's length, such as `45`, `45m` or `2 hours`.
fn parse_minutes(text: &str) -> Result<u32, String> {
    match duration_in_minutes(&text.to_lowercase()) {
        Some(minutes @ 1..=MAX_WINDOW_MINUTES) => Ok(minutes),
        _ => Err(format!("give whole minutes from 1 to {MAX_WINDOW_MINUTES}, such as 45 or 45m")),
    }
}

fn duration_in_minutes(text: &str) -> Option<u32> {
    let end_of_digits = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    let (digits, unit) = text.split_at(end_of_digits);
    let number: u32 = digits.parse().ok()?;
    match unit.trim() {
        "" | "m" | "min" | "mins" | "minute" | "minutes" => Some(number),
        "h" | "hr" | "hrs" | "hour" | "hours" => number.checked_mul(60),
        _ => None,
    }
}

/// Rejects text that would not work as one line of a gitignore file.
fn parse_ignore_pattern(text: &str) -> Result<String, &'static str> {
    if text.starts_with('#') {
        return Err("git reads that as a comment; start it with \\#");
    }
    let names_nothing = text.trim_start_matches(['!', '/']).trim().is_empty();
    if names_nothing || text.contains(char::is_control) {
        return Err("give one gitignore pattern, such as *.lock or docs/");
    }
    Ok(text.to_owned())
}
