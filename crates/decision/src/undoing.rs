//! Whether a commit would undo an earlier one by accident, and what has to catch up if so.

/// The facts about the checkout in which a command is going to commit.
#[derive(Debug, Clone, Copy)]
pub struct BeforeCommit {
    /// Git is in the middle of a revert, a merge or the like.
    pub is_unfinished: bool,
    /// The command first switches to a branch that stands at another commit.
    pub switches_to_other_commit: bool,
    /// It also runs `git reset --soft`.
    pub resets_softly: bool,
}

/// Whether the index and the files, as they are now, show what the commit would undo by accident.
pub fn can_be_foreseen(before: BeforeCommit) -> bool {
    // A switch takes uncommitted changes along, and replaces all else. After a soft reset, that
    // counts too.
    let commits_other_files = before.switches_to_other_commit && before.resets_softly;
    // In the middle of a revert or a merge, the index is meant to differ from the branch.
    !before.is_unfinished && !commits_other_files
}

/// How a file that is about to be committed stands to a change that somebody else has committed.
#[derive(Debug, Clone, Copy)]
pub struct CommittedChange {
    /// The commit's parent holds the change, and the commit would not.
    pub would_be_undone: bool,
    /// The file on disk held the change once, and then somebody took it out.
    pub was_taken_out_on_disk: bool,
}

/// Whether the commit would undo that change by accident: the index or the file has merely been left
/// behind, as after `git reset --soft` to a newer commit.
pub fn is_undone_by_accident(change: CommittedChange) -> bool {
    change.would_be_undone && !change.was_taken_out_on_disk
}

/// What a commit would undo by accident. All texts are quoted for the caller's shell.
#[derive(Debug)]
pub struct Accident {
    /// The commits, the oldest first.
    pub commits: Vec<String>,
    /// The files.
    pub files: Vec<String>,
    /// The files on disk have all of those changes.
    pub is_all_on_disk: bool,
    /// Where a `git reset --soft` in the same command would go.
    pub soft_reset_to: Option<String>,
}

/// What lacks the changes of a commit that the branch already holds.
#[derive(Debug, PartialEq)]
pub enum LeftBehind {
    /// Only the index does, in these files.
    Index(Vec<String>),
    /// The files on disk do too. These are the commits, the oldest first.
    Files(Vec<String>),
    /// They would, after a `git reset --soft` in the same command. This is where it would go.
    AfterReset(String),
}

/// What has to catch up before the commit can be made.
pub fn left_behind(accident: Accident) -> LeftBehind {
    if accident.is_all_on_disk {
        return LeftBehind::Index(accident.files);
    }
    match accident.soft_reset_to {
        Some(target) => LeftBehind::AfterReset(target),
        None => LeftBehind::Files(accident.commits),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn when_an_accident_can_be_foreseen() {
        // Whether git is unfinished, the command switches, it resets, and the verdict.
        let table = [
            (false, false, false, true),
            (false, true, false, true),
            (false, false, true, true),
            (false, true, true, false),
            (true, false, false, false),
        ];
        for (is_unfinished, switches_to_other_commit, resets_softly, expected) in table {
            let before = BeforeCommit { is_unfinished, switches_to_other_commit, resets_softly };
            assert_eq!(can_be_foreseen(before), expected, "{before:?}");
        }
    }

    #[test]
    fn only_a_change_that_nobody_took_out_is_undone_by_accident() {
        for (would_be_undone, was_taken_out_on_disk, expected) in
            [(true, false, true), (true, true, false), (false, false, false)]
        {
            let change = CommittedChange { would_be_undone, was_taken_out_on_disk };
            assert_eq!(is_undone_by_accident(change), expected, "{change:?}");
        }
    }

    #[test]
    fn what_has_to_catch_up() {
        let (commits, files) = (vec!["1a2b3c4".to_owned()], vec!["a.js".to_owned()]);
        let table = [
            (true, None, LeftBehind::Index(files.clone())),
            (true, Some("main"), LeftBehind::Index(files.clone())),
            (false, None, LeftBehind::Files(commits.clone())),
            (false, Some("main"), LeftBehind::AfterReset("main".to_owned())),
        ];
        for (is_all_on_disk, target, expected) in table {
            let accident = Accident {
                commits: commits.clone(),
                files: files.clone(),
                is_all_on_disk,
                soft_reset_to: target.map(str::to_owned),
            };
            assert_eq!(left_behind(accident), expected);
        }
    }
}
