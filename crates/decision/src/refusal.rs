//! The wording of a refusal. Each one says whose work is at stake, and what to run instead.

use std::collections::{BTreeMap, BTreeSet};

use crate::spelling::{PROGRAM, slash_command};
use crate::text::{Caller, Who, git_with_paths, list, plain};
use crate::undoing::LeftBehind;

/// More paths than this would make a refusal long, and the guard's own commands can do without them.
const MOST_PATHS_SUGGESTED: usize = 40;

const UNKNOWN_ARGUMENT: &str =
    " The guard could not work out an argument, and assumed the worst; spell it out.";

const WAIT_FOR_SUBAGENT: &str = "Wait until that subagent has finished.";

const LEAVE_TO_ITS_CHAT: &str =
    "Leave that work to its chat. Without --chat, the command takes only this chat's changes.";

/// What sets a verb of the guard's own command apart from git's.
const GUARD: &str = "collision-guard ";

/// The [`Refusal::verb`] of `collision-guard <verb>`.
pub fn verb_of_guard(verb: &str) -> String {
    format!("{GUARD}{verb}")
}

/// The command that a [`Refusal::verb`] stands for, such as `git add`.
pub fn command_of(verb: &str) -> String {
    if verb.starts_with(GUARD) { plain(verb) } else { format!("git {}", plain(verb)) }
}

/// What a git command would do to somebody's work. If a command line does several of these, the
/// refusal is about the one that comes first here.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// Commit its uncommitted changes.
    Commit,
    /// Make a commit that undoes one of its commits.
    UndoCommit,
    /// Stash its uncommitted changes.
    Stash,
    /// Throw them away.
    Discard,
    /// Move them to a worktree.
    MoveAway,
    /// Stage them.
    Stage,
    /// Unstage them.
    Unstage,
    /// Rewrite or drop its commits.
    Rewrite,
    /// Pop or drop its stash entries.
    TakeStash,
    /// Remove the worktree that it works in.
    RemoveWorktree,
    /// Switch the branch under it.
    SwitchBranch,
}

/// A refused command.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    /// Which of the command's effects it is about, by index.
    pub effect: usize,
    /// Git's verb, or a [`verb_of_guard`].
    pub verb: String,
    /// What it would do.
    pub harm: Harm,
    /// To whom, and to which of their files, commits or stash entries.
    pub victims: BTreeMap<Who, BTreeSet<String>>,
}

/// The part of a refused command that the caller may do. All texts are quoted for its shell.
#[derive(Debug, Default)]
pub struct OwnPart {
    /// Who the caller is.
    pub caller: Caller,
    /// That shell is PowerShell, and not bash or zsh.
    pub is_for_powershell: bool,
    /// The checkout, if the caller's shell is not in it.
    pub other_checkout: Option<String>,
    /// The files that the command would have reached, and that hold work of the caller.
    pub files: Vec<OwnFile>,
    /// The command has an argument that could not be worked out, and was taken for the worst.
    pub has_unknown_argument: bool,
    /// The commit's message.
    pub message: Message,
    /// The commit's flags, such as `--amend`.
    pub commit_flags: Vec<&'static str>,
    /// The arguments of the `git fetch` that has to come before a `sync`, if one has to.
    pub fetch: Option<Vec<String>>,
    /// The branch or commit that the command would have brought in, if it names one.
    pub incoming: Option<String>,
    /// What has been left behind, if the command would undo a commit.
    pub left_behind: Option<LeftBehind>,
}

/// Where a refused commit would have got its message.
#[derive(Debug, Default)]
pub enum Message {
    /// The command gives none.
    #[default]
    NotGiven,
    /// It gives one that cannot be read from the command.
    Unknown,
    /// It gives this text.
    Text(String),
    /// It names this file.
    File(String),
}

/// A file that holds work of the caller.
#[derive(Debug)]
pub struct OwnFile {
    /// Its path.
    pub path: String,
    /// It holds somebody else's work too.
    pub is_shared: bool,
    /// Some of the caller's work in it is only presumed to be the caller's.
    pub is_presumed: bool,
    /// It is named like a secret. With no copies, it can be neither parted nor reverted.
    pub is_secret: bool,
}

impl Refusal {
    /// What the model is told. `slash` is the name under which `/guard` is registered.
    pub fn text(&self, own: &OwnPart, slash: &str, may_be_repeated: bool) -> String {
        let way_through = if may_be_repeated {
            "Only if the person asked for exactly this, run it again unchanged, and they will be \
             asked to confirm."
                .to_owned()
        } else {
            format!(
                "If the person wants it run as it is, they can type {} allow.",
                slash_command(slash)
            )
        };
        let doubt = if own.has_unknown_argument { UNKNOWN_ARGUMENT } else { "" };
        format!(
            "Collision Guard refused this command, and none of it ran: {}.{doubt}\n{}\n{way_through}",
            self.harm_done(),
            self.safe_way(own)
        )
    }

    /// Such as "`git add` would stage uncommitted work of another open chat (a.js)".
    pub(crate) fn harm_done(&self) -> String {
        let deed = match self.harm {
            Harm::Commit => "commit uncommitted work of",
            Harm::UndoCommit => "undo a commit of",
            Harm::SwitchBranch => "switch the branch under",
            Harm::Stash => "stash uncommitted work of",
            Harm::Discard => "discard uncommitted work of",
            Harm::MoveAway => "move away uncommitted work of",
            Harm::Stage => "stage uncommitted work of",
            Harm::Unstage => "unstage work of",
            Harm::Rewrite => "rewrite or drop a commit of",
            Harm::TakeStash => "take a stash entry of",
            Harm::RemoveWorktree => "remove the worktree of",
        };
        let mut victims = Vec::new();
        for (who, names) in &self.victims {
            let names: Vec<String> = names.iter().cloned().collect();
            victims.push(format!("{who} ({})", list(&names)));
        }
        let command = command_of(&self.verb);
        let victims = victims.join(" and of ");
        format!("`{command}` would {deed} {victims}")
    }

    fn safe_way(&self, own: &OwnPart) -> String {
        let way_to_sync = own.way_to_sync();
        let only_subagents = self.victims.iter().all(|(who, _)| *who == Who::Subagent);
        let takes_changes = matches!(self.harm, Harm::Commit | Harm::Stage | Harm::Discard);
        if only_subagents && takes_changes && own.files.is_empty() {
            return WAIT_FOR_SUBAGENT.to_owned();
        }
        match self.verb.as_str() {
            verb if verb.starts_with(GUARD) => LEAVE_TO_ITS_CHAT.to_owned(),
            "pull" => way_to_sync,
            // These also have uses that bring nothing in, such as `rebase -i` and `merge --abort`.
            "rebase" | "merge" => format!("{}\n{way_to_sync}", self.way_around_harm(own)),
            _ => self.way_around_harm(own),
        }
    }

    fn way_around_harm(&self, own: &OwnPart) -> String {
        match self.harm {
            Harm::Stash if self.verb != "stash" => "Run it again with --no-autostash. Git goes \
                ahead where uncommitted files are not in its way."
                .to_owned(),
            Harm::Stash => own.suggest(
                "To run a test on the old code, make a temporary copy of it that has the dependencies",
 &format!("{PROGRAM} worktree --temporary"),
            ),
            Harm::Rewrite => own.suggest(
                "Leave that commit as it is, and make a new one on top. To see whose commits are \
                 where",
                "git log --oneline -10",
            ),
            Harm::TakeStash => own.suggest(
                &format!(
                    "All worktrees share the stash. Find {}'s own entry, and name it as \
                     `'stash@{{n}}'`",
                    own.caller
                ),
                "git stash list",
            ),
            Harm::RemoveWorktree => own.suggest(
                "Leave it until that chat is closed. To see who works where",
                &format!("{PROGRAM} status"),
            ),
            Harm::SwitchBranch => WAIT_FOR_SUBAGENT.to_owned(),
            Harm::MoveAway => LEAVE_TO_ITS_CHAT.to_owned(),
            Harm::UndoCommit => own.way_to_catch_up(),
            Harm::Commit => own.way_to_commit(),
            Harm::Stage => own.way_to_stage(),
            Harm::Unstage => own.way_to_unstage(),
            Harm::Discard => own.way_to_discard(),
        }
    }
}

impl OwnPart {
    /// The `sync` that does the job of a `pull`, a `merge` or a `rebase`.
    pub(crate) fn way_to_sync(&self) -> String {
        let Some(incoming) = &self.incoming else {
            return self.suggest(
                "To bring in the upstream's commits, or those of a branch that you name after it, \
                 and keep everybody's work",
                &format!("{PROGRAM} sync"),
            );
        };
        let mut command = format!("{PROGRAM} sync {incoming}");
        // Given a ref, `sync` fetches nothing.
        if let Some(arguments) = &self.fetch {
            let fetch = format!("git fetch {}", arguments.join(" "));
            let steps = [fetch.trim_end().to_owned(), command];
            command = crate::text::one_after_another(&steps, self.is_for_powershell);
        }
        self.suggest("To bring in those commits and keep everybody's work", &command)
    }

    fn way_to_commit(&self) -> String {
        let paths = self.paths(|file| !(file.is_secret && file.is_shared));
        if paths.is_empty() {
            return self.nothing_is_own();
        }
        let mut command = format!("{PROGRAM} commit");
        for flag in &self.commit_flags {
            command += &format!(" {flag}");
        }
        let mut purpose = self.purpose("commit", "changes");
        match &self.message {
            Message::Text(text) => command += &format!(" -m {text}"),
            Message::File(file) => command += &format!(" -F {file}"),
            // An amended commit keeps its message.
            Message::NotGiven if self.commit_flags.contains(&"--amend") => {}
            Message::NotGiven | Message::Unknown => {
                purpose += ", put your own message into this";
                command += " -m 'Describe the change'";
            }
        }
        if self.files.len() <= MOST_PATHS_SUGGESTED {
            command += &format!(" -- {paths}");
        }
        self.suggest(&purpose, &command)
    }

    fn way_to_stage(&self) -> String {
        let is_simple = !self.files.is_empty()
            && self.files.len() <= MOST_PATHS_SUGGESTED
            && self.files.iter().all(|file| !file.is_shared);
        if !is_simple {
            return self.way_to_commit();
        }
        let command = git_with_paths("add", &self.paths(|_| true));
        let stage = self.suggest(&self.purpose("stage", "files"), &command);
        format!("{stage}\n{}", self.way_to_commit())
    }

    fn way_to_unstage(&self) -> String {
        let paths = self.paths(|file| !file.is_shared);
        if paths.is_empty() {
            return self.way_to_commit();
        }
        self.suggest(&self.purpose("unstage", "files"), &git_with_paths("reset -q", &paths))
    }

    fn way_to_catch_up(&self) -> String {
        match &self.left_behind {
            Some(LeftBehind::Index(paths)) => self.suggest(
                "The index is older than that commit, though the files are not. Bring it up to \
                 date, then stage your changes and commit again",
                &git_with_paths("reset -q", &paths.join(" ")),
            ),
            Some(LeftBehind::Files(commits)) => self.suggest(
                "The branch holds that commit, but the files here never got its changes. Bring \
                 them in, and then commit again",
                &format!("git cherry-pick --no-commit {}", commits.join(" ")),
            ),
            Some(LeftBehind::AfterReset(target)) => self.suggest(
                "That ref has moved on, and the files here lack its newer commits. Reset to where \
                 this branch left it instead, and then commit",
                &format!("git reset --soft $(git merge-base HEAD {target})"),
            ),
            None => self.nothing_is_own(),
        }
    }

    fn way_to_discard(&self) -> String {
        // Given a file by name, `revert` undoes presumed changes, which may be the person's.
        let paths = self.paths(|file| !file.is_presumed && !file.is_secret);
        let secrets = self.paths(|file| !file.is_presumed && file.is_secret);
        let mut ways = Vec::new();
        if !paths.is_empty() {
            let command = format!("{PROGRAM} revert -- {paths}");
            ways.push(self.suggest("To undo only your own changes", &command));
        }
        if !secrets.is_empty() {
            ways.push(format!(
                "Undo your changes in {secrets} by editing: the guard keeps no copy of a secret."
            ));
        }
        if ways.is_empty() { self.nothing_is_own() } else { ways.join("\n") }
    }

    /// Such as "To commit only this chat's changes".
    fn purpose(&self, verb: &str, things: &str) -> String {
        match self.caller {
            // Its part may include what its parent wrote, so "only" would not be true.
            Caller::Subagent => format!("To {verb} your {things} and leave that work out"),
            chat => format!("To {verb} only {chat}'s {things}"),
        }
    }

    fn nothing_is_own(&self) -> String {
        self.suggest(
            "None of what it reaches is known to be yours alone. To see whose changes are where",
            &format!("{PROGRAM} status"),
        )
    }

    fn paths(&self, is_wanted: impl Fn(&OwnFile) -> bool) -> String {
        let wanted = self.files.iter().filter(|file| is_wanted(file));
        wanted.map(|file| file.path.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// `purpose`, and below it `command` as it must be run from the caller's folder.
    fn suggest(&self, purpose: &str, command: &str) -> String {
        match &self.other_checkout {
            // PowerShell has no subshell, and the version that comes with Windows has no `&&`.
            Some(root) if self.is_for_powershell => format!(
                "{purpose}:\n  Push-Location -LiteralPath {root} -ErrorAction Stop; {command}; \
                 Pop-Location"
            ),
            Some(root) => format!("{purpose}:\n  (cd {root} && {command})"),
            None => format!("{purpose}:\n  {command}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_says_what_could_not_be_read_from_the_command() {
        let victims = BTreeMap::from([(Who::Subagent, BTreeSet::from(["a.js".to_owned()]))]);
        let refusal = Refusal { effect: 0, verb: "commit".into(), harm: Harm::Commit, victims };
        // Whether an argument is unknown, the message, and whether the model is asked for one.
        let table = [(true, Message::Text("Fix".into()), false), (false, Message::Unknown, true)];
        for (has_unknown_argument, message, asks_for_message) in table {
            let file = OwnFile {
                path: "b.js".into(),
                is_shared: false,
                is_presumed: false,
                is_secret: false,
            };
            let own =
                OwnPart { has_unknown_argument, message, files: vec![file], ..OwnPart::default() };
            let text = refusal.text(&own, "guard", true);
            assert_eq!(text.contains("spell it out"), has_unknown_argument, "{text}");
            assert_eq!(text.contains("put your own message"), asks_for_message, "{text}");
        }
    }

    #[test]
    fn a_command_for_another_checkout_leaves_the_shell_where_it_was() {
        let table = [
            (false, "(cd /shop && git stash list)"),
            (
                true,
                "Push-Location -LiteralPath /shop -ErrorAction Stop; git stash list; Pop-Location",
            ),
        ];
        for (is_for_powershell, expected) in table {
            let other_checkout = Some("/shop".to_owned());
            let own = OwnPart { is_for_powershell, other_checkout, ..OwnPart::default() };
            assert_eq!(own.suggest("To see", "git stash list"), format!("To see:\n  {expected}"));
        }
    }
}
