//! What can be typed.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use decision::text::plain;

const LONGEST_WINDOW: u32 = 7 * 24 * 60;

/// Keeps Claude Code chats that share a checkout from losing each other's work
#[derive(Debug, Parser)]
#[command(
    name = "collision-guard",
    version,
    after_help = "Settings are changed in a chat, with /guard."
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
    /// Commit only this chat's changes
    Commit {
        /// The message; each further one is a paragraph
        #[arg(short, long, required = true, allow_hyphen_values = true)]
        message: Vec<String>,
        /// Only these files and folders
        paths: Vec<PathBuf>,
    },
    /// Undo only this chat's changes
    Revert {
        /// The files and folders
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Move this chat's changes to a new worktree
    Worktree {
        /// Its name
        name: Option<String>,
    },
    /// Answer the hooks module on standard input and output
    #[command(hide = true)]
    Serve {
        /// The chat's process, if that is not the parent of this one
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
    /// List lost work, or bring a file's lost lines back
    Restore {
        /// The file
        file: Option<PathBuf>,
    },
    /// Check the guard's health, and show its last decisions
    Doctor,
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
        #[arg(value_parser = minutes)]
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
        #[arg(value_parser = pattern)]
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
    /// Reads what followed `/<name>`. No shell has split it, so all after the verb is one value.
    pub fn read(name: &str, args: &str) -> Result<Slash, String> {
        let args = args.trim_start_matches('\u{feff}').trim();
        let (verb, rest) = args.split_once(char::is_whitespace).unwrap_or((args, ""));
        let (verb, rest) =
            (if verb.is_empty() { "status".to_owned() } else { verb.to_lowercase() }, rest.trim());
        let value = ['"', '\'']
            .iter()
            .find_map(|quote| rest.strip_prefix(*quote)?.strip_suffix(*quote))
            .unwrap_or(rest);
        let words = match (verb.as_str(), value) {
            ("-h" | "--help", _) => vec!["help"],
            (verb, "") => vec![verb],
            (verb @ ("status" | "help"), value) => vec![verb, value],
            (verb, value) => vec![verb, "--", value],
        };
        let grammar = Slash::command().no_binary_name(true).bin_name(format!("/{name}"));
        let parsed = grammar
            .try_get_matches_from(words)
            .and_then(|matches| Slash::from_arg_matches(&matches));
        parsed
            .map_err(|mistake| mistake.to_string().lines().map(|line| plain(line) + "\n").collect())
    }
}

fn minutes(text: &str) -> Result<u32, String> {
    let text = text.to_lowercase();
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let scale = match unit.trim() {
        "" | "m" | "min" | "mins" | "minute" | "minutes" => Some(1),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(60),
        _ => None,
    };
    let minutes =
        number.parse::<u32>().ok().zip(scale).and_then(|(number, scale)| number.checked_mul(scale));
    minutes
        .filter(|minutes| (1..=LONGEST_WINDOW).contains(minutes))
        .ok_or(format!("give whole minutes from 1 to {LONGEST_WINDOW}, such as 45 or 45m"))
}

fn pattern(text: &str) -> Result<String, &'static str> {
    match text {
        _ if text.starts_with('#') => Err("git reads that as a comment; start it with \\#"),
        _ if text.contains(char::is_control)
            || text.trim_start_matches(['!', '/']).trim().is_empty() =>
        {
            Err("give one gitignore pattern, such as *.lock or docs/")
        }
        _ => Ok(text.to_owned()),
    }
}
