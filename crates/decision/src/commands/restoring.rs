//! Whose lost work `restore` brings back, and in which way.

use super::taking::Naming;

/// Of the `losses` in one file, those that are merged back. A chat that has lost lines and names
/// the file is asking for its own. A folder, or anybody else, asks on behalf of all.
pub fn whose_loss_is_merged<T>(
    losses: &[T],
    naming: Naming,
    is_own: impl Fn(&T) -> bool,
) -> Vec<&T> {
    if naming == Naming::ByItself && losses.iter().any(&is_own) {
        losses.iter().filter(|loss| is_own(loss)).collect()
    } else {
        losses.iter().collect()
    }
}

/// What has happened to a file in the loss, and since.
#[derive(Debug, Clone, Copy)]
pub struct Aftermath {
    /// The lost work is lines of text. Otherwise it is a whole version, such as a picture.
    pub has_lines: bool,
    /// The version that took the work made no change of its own to any line.
    pub was_pure_discard: bool,
    /// Only the person and closed chats lost work, and next to nothing of the file is left to merge
    /// it into.
    pub overwrote_work_left_behind: bool,
    /// Somebody has worked on the file since.
    pub has_changed_since: bool,
    /// Git has committed something for the file that the version before the loss lacks.
    pub is_behind_head: bool,
}

/// How lost work comes back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// The version before the loss is put back byte for byte, with everybody's work in it.
    ExactVersion,
    /// The lost lines are merged into the file as it is now.
    MergeLines,
    /// The file is left as it is, and a copy of the lost version is named.
    NameCopy,
}

/// The most exact way that drops nothing which came later.
pub fn way_to_restore(aftermath: Aftermath) -> Way {
    let is_undisturbed = !aftermath.has_changed_since && !aftermath.is_behind_head;
    if !aftermath.has_lines {
        return if is_undisturbed { Way::ExactVersion } else { Way::NameCopy };
    }
    let may_be_undone = aftermath.was_pure_discard || aftermath.overwrote_work_left_behind;
    if is_undisturbed && may_be_undone { Way::ExactVersion } else { Way::MergeLines }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chat_gets_its_own_lines_or_else_everybodys() {
        let table = [
            (vec!["me", "peer"], vec![&"me"]),
            (vec!["peer", "person"], vec![&"peer", &"person"]),
            (vec![], vec![]),
        ];
        for (losses, expected) in table {
            let merged = |naming| whose_loss_is_merged(&losses, naming, |owner| *owner == "me");
            assert_eq!(merged(Naming::ByItself), expected);
            assert_eq!(merged(Naming::ThroughFolder).len(), losses.len());
        }
    }

    #[test]
    fn the_exact_version_comes_back_unless_that_would_drop_something() {
        let text = Aftermath {
            has_lines: true,
            was_pure_discard: true,
            overwrote_work_left_behind: false,
            has_changed_since: false,
            is_behind_head: false,
        };
        let picture = Aftermath { has_lines: false, was_pure_discard: false, ..text };
        let table = [
            (text, Way::ExactVersion),
            (
                Aftermath { was_pure_discard: false, overwrote_work_left_behind: true, ..text },
                Way::ExactVersion,
            ),
            (Aftermath { was_pure_discard: false, ..text }, Way::MergeLines),
            (Aftermath { has_changed_since: true, ..text }, Way::MergeLines),
            (Aftermath { is_behind_head: true, ..text }, Way::MergeLines),
            (picture, Way::ExactVersion),
            (Aftermath { has_changed_since: true, ..picture }, Way::NameCopy),
            (Aftermath { is_behind_head: true, ..picture }, Way::NameCopy),
        ];
        for (aftermath, expected) in table {
            assert_eq!(way_to_restore(aftermath), expected, "{aftermath:?}");
        }
    }
}
