//! Which chat a process or a shell belongs to.
//!
//! The host names a conversation by a session id, but that is not enough. `claude --continue` in a
//! second terminal gives two live processes the same one, and those are two chats. And one
//! chat that is sent to the background goes on in a new process, under a new session id.

use std::time::Duration;

use crate::calls::LONGEST_CALL;
use crate::text::chat_name;

use terms::AgentId;

/// A chat in the ledger that goes by the session id in question.
#[derive(Debug, Clone, Copy)]
pub struct Namesake {
    /// It is open.
    pub is_open: bool,
    /// It runs in the process in question. `None` if it is not known which process that is.
    pub is_in_same_process: Option<bool>,
}

/// Whether a chat carries on the work of `earlier`. `has_worked_in_session` is set once the ledger
/// knows the chat by this session. If `earlier` closes after that, the two have worked side by side.
pub fn carries_on(earlier: Namesake, has_worked_in_session: bool) -> bool {
    // In the same process, it is this very chat before the host reloaded the plugin.
    earlier.is_in_same_process == Some(true) || !(earlier.is_open || has_worked_in_session)
}

/// A chat in the ledger that goes by the session id which a background chat had before its move.
#[derive(Debug, Clone, Copy)]
pub struct Forerunner {
    /// It is open.
    pub is_open: bool,
    /// Its process says that it has handed its chat to the background chat.
    pub has_handed_over: bool,
}

/// Whether a chat that was sent to the background carries on the work of `earlier`.
pub fn carries_on_after_move(earlier: Forerunner) -> bool {
    // An open one that has handed nothing over is a second terminal with the same session.
    earlier.has_handed_over || !earlier.is_open
}

/// A chat that has run in the terminal in which the person has just used Codex's `/clear`.
#[derive(Debug, Clone, Copy)]
pub struct EarlierInTerminal {
    /// It is open. Codex keeps a chat for a minute after its terminal has left it.
    pub is_open: bool,
    /// Neither it nor a subagent is working.
    pub is_at_rest: bool,
}

/// Which of `earlier` was cleared, by index, if that is certain. The latest comes last.
pub fn cleared_chat(earlier: &[EarlierInTerminal]) -> Option<usize> {
    let open: Vec<usize> = (0..earlier.len()).filter(|index| earlier[*index].is_open).collect();
    match open[..] {
        [] => earlier.len().checked_sub(1),
        [only] if earlier[only].is_at_rest => Some(only),
        _ => None,
    }
}

/// The name that somebody gave a chat. It goes before the one that is made from the first prompt.
pub fn given_name(title: Option<&str>, name_in_team: Option<&str>) -> Option<String> {
    [title, name_in_team].into_iter().flatten().map(chat_name).find(|name| !name.is_empty())
}

/// Whether a shell that has a Codex chat's variables belongs to that chat.
///
/// Where one host was started from the other's shell, the variables of both are set. Each host
/// installs its own copy of the guard and runs only that, so the copy tells them apart.
pub fn shell_is_codexs(also_has_claude_codes_variables: bool, runs_codexs_copy: bool) -> bool {
    runs_codexs_copy || !also_has_claude_codes_variables
}

/// Whether the hooks run in a Codex chat, as seen from one of its commands. If they do, one has
/// renewed the chat's heartbeat when that command began.
pub fn hooks_are_heard(age_of_heartbeat: Option<Duration>) -> bool {
    age_of_heartbeat.is_some_and(|age| age <= LONGEST_CALL)
}

/// Which chat a shell acts for.
#[derive(Debug, PartialEq)]
pub enum ShellsChat {
    /// The namesake with this index.
    Namesake(usize),
    /// One that the ledger does not know, and that therefore has no work.
    NotYetKnown,
    /// One of several, and acting for the wrong one would take its work.
    Ambiguous,
}

/// Which chat a shell acts for. `namesakes` are in order, the latest first.
pub fn chat_of_shell(namesakes: &[Namesake]) -> ShellsChat {
    let is_in_same_process = |namesake: &Namesake| namesake.is_in_same_process == Some(true);
    if let Some(index) = namesakes.iter().position(is_in_same_process) {
        return ShellsChat::Namesake(index);
    }
    let may_be_it = |namesake: &Namesake| namesake.is_open && namesake.is_in_same_process.is_none();
    if namesakes.iter().filter(|namesake| may_be_it(namesake)).count() > 1 {
        return ShellsChat::Ambiguous;
    }
    let open = namesakes.iter().position(may_be_it);
    let closed = namesakes.iter().position(|namesake| !namesake.is_open);
    match open.or(closed) {
        Some(index) => ShellsChat::Namesake(index),
        None => ShellsChat::NotYetKnown,
    }
}

/// A command of the chat that is under way, and that a shell may therefore belong to.
#[derive(Debug, Clone)]
pub struct RunningCommand {
    /// The subagent that runs it.
    pub agent: Option<AgentId>,
    /// Its command line names `collision-guard`. Otherwise it is a script, which may run that too.
    pub names_guard: bool,
}

/// Which of `commands` a `collision-guard` process belongs to, by index. All subagents of a chat
/// share one environment, so their calls are all that tells them apart.
pub fn command_of_shell(commands: &[RunningCommand]) -> ShellsCommand {
    let any_names_guard = commands.iter().any(|command| command.names_guard);
    let mut likeliest =
        commands.iter().enumerate().filter(|(_, it)| it.names_guard == any_names_guard);
    let Some((index, first)) = likeliest.next() else { return ShellsCommand::None };
    if likeliest.all(|(_, other)| other.agent == first.agent) {
        ShellsCommand::Command(index)
    } else {
        ShellsCommand::Ambiguous
    }
}

/// Which command a shell runs.
#[derive(Debug, PartialEq)]
pub enum ShellsCommand {
    /// The one with this index.
    Command(usize),
    /// None that the guard has seen. The shell acts for the chat itself.
    None,
    /// One of several by different subagents.
    Ambiguous,
}

#[cfg(test)]
mod tests {
    use super::*;

    const HERE: Namesake = Namesake { is_open: true, is_in_same_process: Some(true) };
    const ELSEWHERE: Namesake = Namesake { is_open: true, is_in_same_process: Some(false) };
    const SOMEWHERE: Namesake = Namesake { is_open: true, is_in_same_process: None };
    const CLOSED: Namesake = Namesake { is_open: false, is_in_same_process: Some(false) };

    #[test]
    fn a_shell_with_the_variables_of_both_hosts_goes_by_the_copy_that_it_runs() {
        let table = [(false, false, true), (true, true, true), (true, false, false)];
        for (has_both, runs_codexs_copy, expected) in table {
            assert_eq!(shell_is_codexs(has_both, runs_codexs_copy), expected);
        }
    }

    #[test]
    fn hooks_are_heard_only_by_a_fresh_heartbeat() {
        let ages = [Some(Duration::ZERO), Some(2 * LONGEST_CALL), None];
        assert_eq!(ages.map(hooks_are_heard), [true, false, false]);
    }

    #[test]
    fn a_shell_acts_for_the_subagent_whose_command_names_the_guard() {
        let by =
            |agent: &str, names_guard| RunningCommand { agent: Some(agent.into()), names_guard };
        let table = [
            (vec![], ShellsCommand::None),
            (vec![by("x", false), by("y", true)], ShellsCommand::Command(1)),
            (vec![by("x", false)], ShellsCommand::Command(0)),
            (vec![by("x", true), by("x", true)], ShellsCommand::Command(0)),
            (vec![by("x", true), by("y", true)], ShellsCommand::Ambiguous),
        ];
        for (commands, expected) in table {
            assert_eq!(command_of_shell(&commands), expected, "{commands:?}");
        }
    }

    #[test]
    fn only_a_closed_chat_or_this_process_hands_its_work_on() {
        let earlier = [HERE, ELSEWHERE, CLOSED];
        assert_eq!(earlier.map(|chat| carries_on(chat, false)), [true, false, true]);
        assert_eq!(earlier.map(|chat| carries_on(chat, true)), [true, false, false]);
    }

    #[test]
    fn a_moved_chat_takes_no_work_from_a_second_terminal() {
        let table = [
            (Forerunner { is_open: true, has_handed_over: true }, true),
            (Forerunner { is_open: false, has_handed_over: false }, true),
            (Forerunner { is_open: true, has_handed_over: false }, false),
        ];
        for (earlier, expected) in table {
            assert_eq!(carries_on_after_move(earlier), expected, "{earlier:?}");
        }
    }

    #[test]
    fn no_chat_counts_as_cleared_that_may_still_be_in_use() {
        let idle = EarlierInTerminal { is_open: true, is_at_rest: true };
        let closed = EarlierInTerminal { is_open: false, ..idle };
        let working = EarlierInTerminal { is_at_rest: false, ..idle };
        let table = [
            (vec![], None),
            (vec![idle, closed], Some(0)),
            (vec![closed, closed], Some(1)),
            (vec![closed, working], None),
            (vec![idle, idle], None),
        ];
        for (earlier, expected) in table {
            assert_eq!(cleared_chat(&earlier), expected, "{earlier:?}");
        }
    }

    #[test]
    fn a_title_goes_before_the_name_in_a_team() {
        let table = [
            (Some("Login\nflow"), Some("scout"), Some("Login flow")),
            (Some(" "), Some("scout"), Some("scout")),
            (None, None, None),
        ];
        for (title, name_in_team, expected) in table {
            assert_eq!(given_name(title, name_in_team).as_deref(), expected);
        }
    }

    #[test]
    fn a_shell_never_acts_for_another_live_process() {
        let table = [
            (vec![], ShellsChat::NotYetKnown),
            (vec![ELSEWHERE, HERE], ShellsChat::Namesake(1)),
            (vec![ELSEWHERE], ShellsChat::NotYetKnown),
            (vec![ELSEWHERE, CLOSED], ShellsChat::Namesake(1)),
            (vec![CLOSED, SOMEWHERE], ShellsChat::Namesake(1)),
            (vec![SOMEWHERE, SOMEWHERE], ShellsChat::Ambiguous),
        ];
        for (namesakes, expected) in table {
            assert_eq!(chat_of_shell(&namesakes), expected, "{namesakes:?}");
        }
    }
}
