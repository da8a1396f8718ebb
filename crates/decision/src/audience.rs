//! Who is told when uncommitted work is lost.

use crate::privacy::without_backup_ending;
use crate::relation::Relation;
use crate::removal::{Removal, TextInPlace};

/// The facts about one owner's loss.
#[derive(Debug, Clone, Copy)]
pub enum Loss {
    /// A call took the work.
    ToCall {
        /// How the owner stands to whoever made the call.
        owner: Relation,
        /// A subagent made it.
        is_by_subagent: bool,
        /// How it took the work.
        removal: Removal,
    },
    /// No call is known to have taken it.
    ToNobodyKnown(TextInPlace),
}

/// Who hears of a loss.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Audience {
    /// The chat or subagent whose work it was. A closed chat hears of it if it is resumed.
    pub owner: bool,
    /// Who is told in the chat whose call took the work.
    pub in_doers_chat: InDoersChat,
}

/// Who hears of a loss in the chat that caused it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InDoersChat {
    /// Nobody.
    Nobody,
    /// The model. The person is told in the owner's chat.
    Model,
    /// The person, since the work has no open chat to speak for it.
    Person,
}

/// Who hears of `loss`.
pub fn of(loss: Loss) -> Audience {
    let (owner, in_doers_chat) = match loss {
        // The person has edited those lines by hand, or their formatter has.
        Loss::ToNobodyKnown(text) if text.is_rewording() => (false, InDoersChat::Nobody),
        Loss::ToNobodyKnown(_) => (true, InDoersChat::Nobody),
        Loss::ToCall { owner, is_by_subagent, removal } => match owner {
            Relation::Peer | Relation::RunningSubagent => (true, InDoersChat::Model),
            // A subagent may rewrite or delete what the rest of its chat wrote, but not discard it.
            Relation::SameChat if is_by_subagent && removal == Removal::Discard => {
                (true, InDoersChat::Model)
            }
            Relation::Caller | Relation::SameChat => (false, InDoersChat::Nobody),
            Relation::ClosedChat if removal.is_destruction() => (true, InDoersChat::Person),
            Relation::ClosedChat => (true, InDoersChat::Nobody),
            Relation::Person if removal.is_destruction() => (false, InDoersChat::Person),
            Relation::Person => (false, InDoersChat::Nobody),
        },
    };
    Audience { owner, in_doers_chat }
}

/// Whether the model hears too, where the person does. A model that replaces a file knows what it
/// is doing to that file. One that discards changes may not know that there were any.
pub fn is_model_told_too(removal: Removal) -> bool {
    matches!(removal, Removal::Discard | Removal::Deletion)
}

/// The facts about a stash entry that went while a command ran.
#[derive(Debug, Clone, Copy)]
pub struct FormerStash {
    /// How its maker stands to the caller.
    pub maker: Relation,
    /// The command runs git to bring lines into the files, so it has probably popped the entry.
    pub may_be_popped: bool,
}

/// Who hears of `stash`, if its changes are not in the files.
pub fn of_former_stash(stash: FormerStash) -> InDoersChat {
    match stash.maker {
        Relation::Person | Relation::ClosedChat => InDoersChat::Person,
        // A model often drops its entry in the belief that a failed `pop` has worked.
        Relation::Caller | Relation::SameChat if !stash.may_be_popped => InDoersChat::Model,
        Relation::Caller | Relation::SameChat => InDoersChat::Nobody,
        // That takes the person's yes.
        Relation::Peer | Relation::RunningSubagent => InDoersChat::Nobody,
    }
}

/// Whether a file called `name` may be a backup of one called `original`. Nobody is told when a
/// backup goes.
pub fn may_be_backup_of(name: &str, original: &str) -> bool {
    let Some(rest) = without_backup_ending(name) else { return false };
    let stem_of_original = original.rsplit_once('.').map(|(stem, _)| stem);
    name != original && (rest == original || Some(rest) == stem_of_original)
}

#[cfg(test)]
mod tests {
    use super::InDoersChat::{Model, Nobody, Person};
    use super::Removal::{Discard, Replacement, TargetedEdit};
    use super::*;

    #[test]
    fn a_backup_is_named_after_its_original() {
        let table = [
            ("app.js.bak", "app.js", true),
            ("app.bak", "app.js", true),
            ("app.js~", "app.js", true),
            ("app.js", "app.js.bak", false),
            ("app.bak", "app.bak", false),
            ("other.bak", "app.js", false),
        ];
        for (name, original, expected) in table {
            assert_eq!(may_be_backup_of(name, original), expected, "{name} of {original}");
        }
    }

    #[test]
    fn who_hears_of_a_loss() {
        // The owner, whether a subagent did it, how, whether the owner hears, and who else does.
        let table = [
            (Relation::Peer, false, TargetedEdit, true, Model),
            (Relation::RunningSubagent, false, Discard, true, Model),
            (Relation::SameChat, true, Discard, true, Model),
            (Relation::SameChat, true, Replacement, false, Nobody),
            (Relation::SameChat, true, TargetedEdit, false, Nobody),
            (Relation::SameChat, false, Discard, false, Nobody),
            (Relation::Caller, false, Discard, false, Nobody),
            (Relation::ClosedChat, false, Replacement, true, Person),
            (Relation::ClosedChat, false, TargetedEdit, true, Nobody),
            (Relation::Person, true, Discard, false, Person),
            (Relation::Person, false, TargetedEdit, false, Nobody),
        ];
        for (relation, is_by_subagent, removal, owner, in_doers_chat) in table {
            let loss = Loss::ToCall { owner: relation, is_by_subagent, removal };
            assert_eq!(of(loss), Audience { owner, in_doers_chat }, "{loss:?}");
        }
    }

    #[test]
    fn the_owner_hears_of_a_loss_to_nobody_known_unless_it_is_a_rewording() {
        for (new_lines, owner) in [(0, true), (2, false)] {
            let text = TextInPlace { lost_lines: 2, new_lines, is_place_free: false };
            assert_eq!(of(Loss::ToNobodyKnown(text)), Audience { owner, in_doers_chat: Nobody });
        }
    }

    #[test]
    fn who_hears_of_a_dropped_stash_entry() {
        let table = [
            (Relation::Person, true, Person),
            (Relation::ClosedChat, false, Person),
            (Relation::Caller, false, Model),
            (Relation::Caller, true, Nobody),
            (Relation::Peer, false, Nobody),
        ];
        for (maker, may_be_popped, expected) in table {
            let stash = FormerStash { maker, may_be_popped };
            assert_eq!(of_former_stash(stash), expected, "{stash:?}");
        }
    }

    #[test]
    fn the_model_hears_of_a_discard_and_not_of_its_own_rewrite() {
        assert_eq!([Discard, Replacement].map(is_model_told_too), [true, false]);
    }
}
