//! How uncommitted work left a file, and whether that is a loss.

/// How some uncommitted lines left a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Removal {
    /// No chat did it, so the person did.
    ByThePerson,
    /// A chat changed a part of the file, as with Edit or `sed`.
    TargetedEdit,
    /// A chat put the file back as git has it.
    Discard,
    /// A chat deleted the file.
    Deletion,
    /// A chat put other content in the place of the whole file.
    Replacement,
}

/// What a chat changed a file with.
#[derive(Debug, Clone, Copy)]
pub enum Means {
    /// A tool or a redirection that replaces the whole file.
    WholeFileWrite,
    /// An editing tool that changes a part of it.
    EditingTool,
    /// Git, or the guard itself.
    Git,
    /// A command that named the file. The words are `None` if a version was not saved.
    Command(Option<WordsKept>),
    /// A script that did not name it. Likewise.
    Script(Option<WordsKept>),
}

/// The facts about a change that took lines out of a file.
#[derive(Debug, Clone, Copy)]
pub struct Change {
    /// `None` if no chat made it.
    pub means: Option<Means>,
    /// It left no file.
    pub is_deletion: bool,
    /// It left the file as git has it.
    pub is_as_committed: bool,
}

/// How `change` took what it took.
pub fn of(change: Change) -> Removal {
    let Some(means) = change.means else { return Removal::ByThePerson };
    match means {
        _ if change.is_deletion => Removal::Deletion,
        Means::WholeFileWrite => Removal::Replacement,
        Means::Git => Removal::Discard,
        Means::Script(_) if change.is_as_committed => Removal::Discard,
        Means::Command(Some(words)) | Means::Script(Some(words)) if words.are_few() => {
            Removal::Replacement
        }
        Means::EditingTool | Means::Command(_) | Means::Script(_) => Removal::TargetedEdit,
    }
}

/// How many of a file's different words were there before a change, and still are.
#[derive(Debug, Clone, Copy)]
pub struct WordsKept {
    /// How many there were.
    pub before: usize,
    /// How many of those are left.
    pub after: usize,
}

impl WordsKept {
    /// Whether next to nothing of the file is left. An edit leaves most of the words there.
    pub fn are_few(self) -> bool {
        const FEWEST_WORDS_TO_TELL: usize = 5;
        self.before >= FEWEST_WORDS_TO_TELL && self.after * 4 < self.before
    }
}

impl Removal {
    /// Whether a chat took the lines without looking at them.
    pub fn is_destruction(self) -> bool {
        match self {
            Removal::ByThePerson | Removal::TargetedEdit => false,
            Removal::Discard | Removal::Deletion | Removal::Replacement => true,
        }
    }
}

/// The facts about a change that took lines which no chat wrote.
#[derive(Debug, Clone, Copy)]
pub struct TakingFromPerson {
    /// How it took them.
    pub removal: Removal,
    /// At some time before it, the file held an uncommitted change that no chat made.
    pub person_had_worked: bool,
    /// What it replaced is in some commit, as when it is a switch to another branch.
    pub replaced_a_committed_version: bool,
}

/// Whether the person has lost work. To change the person's lines is what a chat is there for.
pub fn is_loss_for_the_person(taking: TakingFromPerson) -> bool {
    taking.removal.is_destruction()
        && taking.person_had_worked
        && !taking.replaced_a_committed_version
}

/// The facts about a chat's throwing away lines that count as its own.
#[derive(Debug, Clone, Copy)]
pub struct OwnLinesThrownAway {
    /// It did that with git, and not with `rm`.
    pub is_by_git: bool,
    /// Some appeared well into one of its scripts, so the person may have typed them.
    pub may_have_been_typed: bool,
    /// Some are its edits of lines that the person had not committed.
    pub were_made_of_the_persons: bool,
}

/// Whether the person may have lost work with those lines. A chat that deletes what its script has
/// made is only tidying up.
pub fn may_hold_the_persons_work(lines: OwnLinesThrownAway) -> bool {
    lines.were_made_of_the_persons || (lines.is_by_git && lines.may_have_been_typed)
}

/// What stands in a file after a change that took somebody's lines.
#[derive(Debug, Clone, Copy, Default)]
pub struct TextInPlace {
    /// How many lines that the owner had added are gone.
    pub lost_lines: usize,
    /// How many lines the change wrote that were neither in the file nor committed.
    pub new_lines: usize,
    /// The lost lines can be put back, since nothing stands in their place.
    pub is_place_free: bool,
}

impl TextInPlace {
    /// Whether new text stands where the lost lines were, and there is at least as much of it.
    pub fn is_rewording(self) -> bool {
        self.lost_lines > 0 && !self.is_place_free && self.new_lines >= self.lost_lines
    }
}

/// What is left of the lines that a dropped commit or stash entry added to one file.
#[derive(Debug, Clone, Copy)]
pub struct Remains {
    /// How many lines it added.
    pub added: usize,
    /// How many of those the file has now.
    pub still_there: usize,
}

impl Remains {
    /// Whether the work went with it. Lines that were kept may have been edited a little since.
    /// `None` if there are no lines to tell by.
    pub fn is_gone(self) -> Option<bool> {
        if self.added == 0 { None } else { Some(self.still_there * 2 < self.added) }
    }
}

#[cfg(test)]
mod tests {
    use super::Means::{Command, EditingTool, Git, Script, WholeFileWrite};
    use super::Removal::{ByThePerson, Deletion, Discard, Replacement, TargetedEdit};
    use super::*;

    #[test]
    fn how_a_change_took_lines() {
        let kept = |after, before| Some(WordsKept { before, after });
        // The means, whether the file is gone, whether it is as committed, and the removal.
        let table = [
            (None, true, false, ByThePerson),
            (None, false, true, ByThePerson),
            (Some(EditingTool), true, false, Deletion),
            (Some(EditingTool), false, true, TargetedEdit),
            (Some(WholeFileWrite), false, true, Replacement),
            (Some(Git), false, false, Discard),
            (Some(Script(kept(39, 40))), false, true, Discard),
            (Some(Script(kept(39, 40))), false, false, TargetedEdit),
            (Some(Script(kept(9, 40))), false, false, Replacement),
            (Some(Script(None)), false, false, TargetedEdit),
            (Some(Command(kept(39, 40))), false, true, TargetedEdit),
            (Some(Command(kept(10, 40))), false, false, TargetedEdit),
            (Some(Command(kept(9, 40))), false, false, Replacement),
            (Some(Command(kept(0, 1))), false, false, TargetedEdit),
        ];
        for (means, is_deletion, is_as_committed, expected) in table {
            let change = Change { means, is_deletion, is_as_committed };
            assert_eq!(of(change), expected, "{change:?}");
        }
    }

    #[test]
    fn a_chats_own_lines_may_hold_the_persons_work() {
        // By git, may have been typed, made of the person's, and the result.
        let table = [
            (true, false, false, false),
            (true, true, false, true),
            (false, true, false, false),
            (false, false, true, true),
        ];
        for (is_by_git, may_have_been_typed, were_made_of_the_persons, expected) in table {
            let lines =
                OwnLinesThrownAway { is_by_git, may_have_been_typed, were_made_of_the_persons };
            assert_eq!(may_hold_the_persons_work(lines), expected, "{lines:?}");
        }
    }

    #[test]
    fn the_person_loses_only_uncommitted_work_that_a_chat_did_not_look_at() {
        let table = [
            (ByThePerson, true, false, false),
            (TargetedEdit, true, false, false),
            (Discard, true, false, true),
            (Deletion, true, false, true),
            (Replacement, true, false, true),
            (Discard, false, false, false),
            (Discard, true, true, false),
        ];
        for (removal, person_had_worked, replaced_a_committed_version, expected) in table {
            let taking =
                TakingFromPerson { removal, person_had_worked, replaced_a_committed_version };
            assert_eq!(is_loss_for_the_person(taking), expected, "{taking:?}");
        }
    }

    #[test]
    fn dropped_work_is_gone_if_less_than_half_of_it_is_left() {
        let table = [(1, 0, Some(true)), (5, 2, Some(true)), (4, 2, Some(false)), (0, 0, None)];
        for (added, still_there, expected) in table {
            let remains = Remains { added, still_there };
            assert_eq!(remains.is_gone(), expected, "{remains:?}");
        }
    }

    #[test]
    fn lines_are_reworded_if_as_many_new_ones_stand_in_their_place() {
        let table =
            [(2, 2, false, true), (2, 1, false, false), (2, 5, true, false), (0, 1, false, false)];
        for (lost_lines, new_lines, is_place_free, expected) in table {
            let text = TextInPlace { lost_lines, new_lines, is_place_free };
            assert_eq!(text.is_rewording(), expected, "{text:?}");
        }
    }
}
