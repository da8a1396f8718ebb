//! Which changes `commit`, `revert` and `worktree` take.

use crate::relation::Relation;
use crate::spelling::{PROGRAM, slash_command};
use crate::text::Caller;

/// A command that acts on one chat's uncommitted changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    /// Puts them in a commit.
    Commit,
    /// Takes them out of the files.
    Revert,
    /// Moves them to a new worktree.
    Worktree,
}

/// How a command came to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// One of its arguments is that very file.
    ByItself,
    /// The file lies in a folder that it was given, or it was given no path at all.
    ThroughFolder,
}

/// Whose a change is, as seen from the chat that runs the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// It is known to be this chat's.
    ThisChat,
    /// The file changed while a command of this chat ran. The person may have typed meanwhile.
    PresumablyThisChat,
    /// Another chat's, the person's, or git's.
    SomebodyElse,
}

/// Whether `command` treats work of `author` as the caller's own.
///
/// A chat answers for its subagents once they have finished. A subagent may commit what the rest of
/// its chat wrote, but may not take that off the disk.
pub fn counts_as_own(command: Command, author: Relation, is_by_subagent: bool) -> bool {
    match author {
        Relation::Caller => true,
        Relation::SameChat => !is_by_subagent || command == Command::Commit,
        Relation::RunningSubagent | Relation::Peer | Relation::ClosedChat | Relation::Person => {
            false
        }
    }
}

/// Whether `command` takes a change of `owner`.
///
/// A commit destroys nothing, so it can afford a guess. Taking a change off the disk cannot.
pub fn takes(command: Command, naming: Naming, owner: Owner) -> bool {
    match (owner, command) {
        (Owner::ThisChat, _) => true,
        (Owner::SomebodyElse, _) => false,
        (Owner::PresumablyThisChat, Command::Commit) => true,
        (Owner::PresumablyThisChat, Command::Revert) => naming == Naming::ByItself,
        (Owner::PresumablyThisChat, Command::Worktree) => false,
    }
}

/// Whether `command` takes a removal that `git rm --cached` has staged. That changes no file, so it
/// has no known author, and the chat has to ask for it by name.
pub fn takes_removal_from_index(command: Command, naming: Naming) -> bool {
    command == Command::Commit && naming == Naming::ByItself
}

/// Whether `command` stops at others' lines that the chat has carried from one file to another. A
/// command that takes changes off the disk puts them back in the file that they came from.
pub fn stops_at_carried_lines(command: Command) -> bool {
    command == Command::Commit
}

/// Whether a block of somebody else's that the chat took out of one file has gone to another, where
/// `found` of its `lines` are among the chat's. A few lines in common are chance.
pub fn is_block_carried_over(lines: usize, found: usize) -> bool {
    found * 2 >= lines && found > 0
}

/// Why nothing is committed when such a block has gone from `source` to `destination`.
pub fn carried_over_refusal(source: &str, destination: &str) -> String {
    format!(
        "nothing was committed. {destination} holds uncommitted lines of somebody else's, which \
         this chat moved there from {source}. Move those lines back, or name other files on their \
         own. If the person wants them in this chat's commit, commit with git itself."
    )
}

/// What becomes of a file in which the changes to take cannot be parted from the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unparted {
    /// The file is listed and left, and the command goes on with the others.
    LeaveFile,
    /// The command changes nothing at all.
    StopCommand,
}

/// `owners_left` are the owners of the changes in that file which the command does not take.
///
/// A chat that formats what it has edited has done nothing unusual, so that stops no command.
pub fn when_not_separable(owners_left: &[Owner]) -> Unparted {
    if owners_left.contains(&Owner::PresumablyThisChat) {
        Unparted::LeaveFile
    } else {
        Unparted::StopCommand
    }
}

/// Why a command stops at such a file. `argument` is its path for the shell, and `slash` is the name
/// under which `/guard` is registered.
pub fn not_separable_refusal(caller: Caller, shown: &str, argument: &str, slash: &str) -> String {
    format!(
        "{caller}'s changes in {shown} cannot be separated from the others there, so nothing was \
         changed. `{PROGRAM} who {argument}` shows them; other files can be named on their \
         own. If they are another chat's, that chat can try to commit first. If it is stopped too, \
         the person can type `{} take <chat>` to make its work this chat's.",
        slash_command(slash)
    )
}

#[cfg(test)]
mod tests {
    use super::Command::*;
    use super::Naming::*;
    use super::Owner::*;
    use super::*;

    #[test]
    fn whose_work_in_a_chat_counts_as_the_callers_own() {
        let table = [
            (Revert, Relation::Caller, true, true),
            (Revert, Relation::SameChat, false, true),
            (Revert, Relation::SameChat, true, false),
            (Commit, Relation::SameChat, true, true),
            (Commit, Relation::RunningSubagent, false, false),
        ];
        for (command, author, is_by_subagent, expected) in table {
            assert_eq!(
                counts_as_own(command, author, is_by_subagent),
                expected,
                "{command:?} {author:?}"
            );
        }
    }

    #[test]
    fn a_presumed_change_leaves_the_disk_only_if_its_file_is_named() {
        let table = [
            (Commit, ThroughFolder, ThisChat, true),
            (Commit, ThroughFolder, PresumablyThisChat, true),
            (Commit, ByItself, SomebodyElse, false),
            (Revert, ThroughFolder, ThisChat, true),
            (Revert, ThroughFolder, PresumablyThisChat, false),
            (Revert, ByItself, PresumablyThisChat, true),
            (Revert, ByItself, SomebodyElse, false),
            (Worktree, ThroughFolder, ThisChat, true),
            (Worktree, ThroughFolder, PresumablyThisChat, false),
            (Worktree, ThroughFolder, SomebodyElse, false),
        ];
        for (command, naming, owner, expected) in table {
            assert_eq!(takes(command, naming, owner), expected, "{command:?} {naming:?} {owner:?}");
        }
    }

    #[test]
    fn a_removal_from_the_index_is_committed_only_by_name() {
        let table =
            [(Commit, ByItself, true), (Commit, ThroughFolder, false), (Worktree, ByItself, false)];
        for (command, naming, expected) in table {
            assert_eq!(
                takes_removal_from_index(command, naming),
                expected,
                "{command:?} {naming:?}"
            );
        }
    }

    #[test]
    fn only_a_commit_stops_at_carried_lines() {
        for (command, expected) in [(Commit, true), (Revert, false), (Worktree, false)] {
            assert_eq!(stops_at_carried_lines(command), expected, "{command:?}");
        }
    }

    #[test]
    fn a_block_is_carried_over_if_half_of_it_is() {
        let table = [(1, 1, true), (1, 0, false), (2, 1, true), (10, 2, false), (10, 9, true)];
        for (lines, found, expected) in table {
            assert_eq!(is_block_carried_over(lines, found), expected, "{found} of {lines}");
        }
    }

    #[test]
    fn only_a_tangle_with_somebody_else_stops_a_command() {
        let table = [
            (vec![PresumablyThisChat], Unparted::LeaveFile),
            (vec![PresumablyThisChat, SomebodyElse], Unparted::LeaveFile),
            (vec![SomebodyElse], Unparted::StopCommand),
            (vec![], Unparted::StopCommand),
        ];
        for (owners_left, expected) in table {
            assert_eq!(when_not_separable(&owners_left), expected, "{owners_left:?}");
        }
    }
}
