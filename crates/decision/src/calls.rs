//! Calls that overlap, and calls whose end is never reported.

use std::time::Duration;

/// No command in the foreground runs longer. Over more time than this, the person has probably
/// edited files too, or the report of the call's end was lost.
pub const LONGEST_CALL: Duration = Duration::from_secs(10 * 60);

/// Whether a call that has not reported its end still counts as under way.
pub fn is_still_under_way(age: Duration, its_chat_is_open: bool) -> bool {
    its_chat_is_open && age <= LONGEST_CALL
}

/// The two kinds of call that may have to wait.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// A call of an editing tool.
    Edit,
    /// A shell command.
    Command,
}

impl Kind {
    /// How long such a call may be held up for the sake of another.
    pub fn longest_wait(self) -> Duration {
        match self {
            Kind::Edit => Duration::from_secs(1),
            Kind::Command => Duration::from_secs(3),
        }
    }
}

/// Another call that writes a file which the new call writes too.
#[derive(Debug, Clone, Copy)]
pub struct EarlierCall {
    /// How long ago it began.
    pub age: Duration,
    /// It runs in the background, so it will not end soon.
    pub is_in_background: bool,
}

/// Whether a new call that has `waited` so long should wait on for an earlier one.
///
/// Two writes that run one after the other each get the right author. An edit can wait less than a
/// command, because it states its own effect, and so gets its author either way.
pub fn should_wait(kind: Kind, waited: Duration, earlier: EarlierCall) -> bool {
    let longest_wait = kind.longest_wait();
    // A call that is older than that is at a permission prompt, or is running something slow.
    waited < longest_wait && earlier.age < longest_wait && !earlier.is_in_background
}

/// Whether a patch that has not reported its end has failed, given that a new call is starting.
///
/// A patch takes no time, so its actor's next call shows that it is over. Unless the host runs it
/// alone, calls that start together with it may run beside it.
pub fn patch_has_failed(age: Duration, runs_alone: bool, new_call_is_by_its_actor: bool) -> bool {
    new_call_is_by_its_actor && (runs_alone || age >= Kind::Edit.longest_wait())
}

#[cfg(test)]
mod tests {
    use terms::MINUTE;

    use super::*;

    #[test]
    fn a_patch_is_given_up_at_a_later_call_of_its_own_actor() {
        assert!(patch_has_failed(Duration::from_secs(1), false, true));
        assert!(patch_has_failed(Duration::from_millis(5), true, true));
        assert!(!patch_has_failed(Duration::from_millis(5), false, true));
        assert!(!patch_has_failed(MINUTE, true, false));
    }

    #[test]
    fn a_call_waits_briefly_and_only_for_one_that_will_end_soon() {
        // The kind, the milliseconds waited, the earlier call's age, its background, and the verdict.
        let table = [
            (Kind::Edit, 0, 0, false, true),
            (Kind::Edit, 1000, 0, false, false),
            (Kind::Edit, 0, 1000, false, false),
            (Kind::Command, 2999, 2999, false, true),
            (Kind::Command, 3000, 0, false, false),
            (Kind::Command, 0, 0, true, false),
        ];
        for (kind, waited, age, is_in_background, expected) in table {
            let earlier = EarlierCall { age: Duration::from_millis(age), is_in_background };
            let waits = should_wait(kind, Duration::from_millis(waited), earlier);
            assert_eq!(waits, expected, "{kind:?} after {waited} ms for {earlier:?}");
        }
    }

    #[test]
    fn a_call_is_given_up_with_its_chat_or_after_ten_minutes() {
        assert!(is_still_under_way(10 * MINUTE, true));
        assert!(!is_still_under_way(11 * MINUTE, true));
        assert!(!is_still_under_way(Duration::ZERO, false));
    }
}
