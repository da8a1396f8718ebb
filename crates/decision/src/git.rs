//! Whether a git command is refused.
//!
//! The `checkout` crate predicts what each step of a command would reach, and the recorder says
//! whose work that is. This rule decides which of it the caller may touch.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use terms::ChatId;

use crate::refusal::{Harm, Refusal};
use crate::relation::Relation;
use crate::text::Who;
use crate::verdict::{Reason, Verdict};

/// How long the person's `/guard allow` waits to be used. The person judged the checkout as it was
/// then, and peers keep working.
pub const ALLOW_LASTS: Duration = Duration::from_secs(10 * 60);

/// One thing that one git command would do to somebody's work.
#[derive(Debug, Clone)]
pub struct Effect {
    /// Git's name for the command, such as `add`.
    pub verb: String,
    /// What it would do.
    pub harm: Harm,
    /// To which work.
    pub work: Vec<Work>,
}

/// A file's uncommitted changes by one author, or a commit, a stash entry or a worktree.
#[derive(Debug, Clone)]
pub struct Work {
    /// Its name, as the model should read it.
    pub name: String,
    /// How its author stands to the caller.
    pub relation: Relation,
    /// What its author is called.
    pub author: Who,
    /// The chat that its author is, or belongs to.
    pub chat: ChatId,
}

/// The facts about one command line.
#[derive(Debug, Clone, Default)]
pub struct Command {
    /// What its git steps would do.
    pub effects: Vec<Effect>,
    /// A subagent runs it.
    pub is_by_subagent: bool,
    /// How long ago the person typed `/guard allow` for this very command, if they did.
    pub allowed_ago: Option<Duration>,
    /// The person has just been asked about it, and said yes.
    pub is_confirmed: bool,
    /// What the person has said yes to since their last prompt.
    pub job: Option<Job>,
}

/// The person's yes to staging or committing other chats' work. A commit takes several commands,
/// and more if a hook fails, so one yes covers them all.
#[derive(Debug, Clone)]
pub struct Job {
    /// The chats whose work the question named.
    pub chats: Vec<ChatId>,
    /// How long ago it was answered.
    pub age: Duration,
    /// The chat has made a commit since.
    pub is_done: bool,
}

impl Job {
    /// Whether a job may do this. What destroys work is confirmed one command at a time.
    pub fn may_do(harm: Harm) -> bool {
        matches!(harm, Harm::Stage | Harm::Commit)
    }

    fn covers(&self, harm: Harm, work: &Work) -> bool {
        Job::may_do(harm)
            && !self.is_done
            && self.age <= ALLOW_LASTS
            && self.chats.contains(&work.chat)
    }
}

impl Command {
    /// The work that it may not touch unasked, each with what it would do to it.
    pub fn guarded_work(&self) -> impl Iterator<Item = (Harm, &Work)> {
        let effects = self.effects.iter();
        let all = effects.flat_map(|effect| effect.work.iter().map(|work| (effect.harm, work)));
        all.filter(|(harm, work)| is_guarded(work.relation, *harm, self.is_by_subagent))
    }
}

/// The verdict on a command line.
pub fn judge(command: &Command) -> Verdict {
    if command.is_confirmed || command.allowed_ago.is_some_and(|age| age <= ALLOW_LASTS) {
        return Verdict::Run(Reason::Allowed);
    }
    // Of `git add -A && git commit`, it is the commit for which the model needs a safe way.
    let Some(refusal) = refusals(command).into_iter().min_by_key(|refusal| refusal.harm) else {
        return Verdict::Run(Reason::ReachesNoPeer);
    };
    if let Some(job) = &command.job
        && command.guarded_work().all(|(harm, work)| job.covers(harm, work))
    {
        return Verdict::Run(Reason::Allowed);
    }
    Verdict::Refuse(refusal)
}

/// A refusal for each effect of `command` that reaches guarded work.
pub fn refusals(command: &Command) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for (index, effect) in command.effects.iter().enumerate() {
        let mut victims: BTreeMap<Who, BTreeSet<String>> = BTreeMap::new();
        for work in &effect.work {
            if is_guarded(work.relation, effect.harm, command.is_by_subagent) {
                victims.entry(work.author.clone()).or_default().insert(work.name.clone());
            }
        }
        if !victims.is_empty() {
            let verb = effect.verb.clone();
            refusals.push(Refusal { effect: index, verb, harm: effect.harm, victims });
        }
    }
    refusals
}

fn is_guarded(author: Relation, harm: Harm, is_by_subagent: bool) -> bool {
    match author {
        Relation::Peer | Relation::RunningSubagent => true,
        // A subagent is often sent to finish or to commit its chat's work, but never to throw it away.
        Relation::SameChat => is_by_subagent && matches!(harm, Harm::Discard | Harm::UndoCommit),
        Relation::Caller | Relation::ClosedChat | Relation::Person => false,
    }
}

/// The facts about a commit that appeared while a command ran.
#[derive(Debug, Clone, Copy)]
pub struct CommitInCommand {
    /// The person allowed the command.
    pub was_allowed: bool,
    /// The command runs git to bring lines into the files, as `pull` and `checkout` do.
    pub brings_lines: bool,
    /// It also runs a script, whose git commands were not judged.
    pub runs_script: bool,
    /// `git commit` made the commit, outside a merge, a rebase or the like.
    pub is_plain: bool,
}

/// Whether it is no surprise if the commit holds lines that others wrote.
pub fn was_expected(commit: CommitInCommand) -> bool {
    let may_be_the_scripts = commit.runs_script && commit.is_plain;
    commit.was_allowed || (commit.brings_lines && !may_be_the_scripts)
}

#[cfg(test)]
mod tests {
    use terms::MINUTE;

    use super::*;

    fn effect(harm: Harm, relation: Relation) -> Effect {
        let work = Work {
            name: "a.js".into(),
            relation,
            author: Who::Peer("Login".into()),
            chat: "a".into(),
        };
        Effect { verb: "verb".into(), harm, work: vec![work] }
    }

    #[test]
    fn whose_work_is_guarded_against_what() {
        // The harm, whose work it reaches, whether a subagent calls, and whether that is refused.
        let table = [
            (Harm::Stage, Relation::Peer, false, true),
            (Harm::Commit, Relation::Peer, true, true),
            (Harm::Rewrite, Relation::Peer, false, true),
            (Harm::Discard, Relation::Caller, false, false),
            (Harm::Discard, Relation::SameChat, false, false),
            (Harm::Discard, Relation::ClosedChat, false, false),
            (Harm::Commit, Relation::Person, false, false),
            (Harm::Discard, Relation::RunningSubagent, true, true),
            (Harm::Stash, Relation::RunningSubagent, true, true),
            (Harm::Stage, Relation::RunningSubagent, true, true),
            (Harm::Commit, Relation::RunningSubagent, false, true),
            (Harm::SwitchBranch, Relation::RunningSubagent, false, true),
            (Harm::Discard, Relation::SameChat, true, true),
            (Harm::UndoCommit, Relation::SameChat, true, true),
            (Harm::Commit, Relation::SameChat, true, false),
        ];
        for (harm, relation, is_by_subagent, is_refused) in table {
            let effects = vec![effect(harm, relation)];
            let command = Command { effects, is_by_subagent, ..Command::default() };
            assert_eq!(matches!(judge(&command), Verdict::Refuse(_)), is_refused, "{command:?}");
        }
    }

    #[test]
    fn what_a_yes_to_a_commit_covers() {
        // The harm to a's work, whom the question named, minutes since, whether the commit is made,
        // and whether the command runs.
        let table = [
            (Harm::Commit, "a", 0, false, true),
            (Harm::Stage, "a", 10, false, true),
            (Harm::Discard, "a", 0, false, false),
            (Harm::Commit, "c", 0, false, false),
            (Harm::Commit, "a", 11, false, false),
            (Harm::Commit, "a", 0, true, false),
        ];
        for (harm, chat, minutes, is_done, runs) in table {
            let job = Some(Job { chats: vec![chat.into()], age: minutes * MINUTE, is_done });
            let effects = vec![effect(harm, Relation::Peer)];
            let command = Command { effects, job, ..Command::default() };
            assert_eq!(judge(&command) == Verdict::Run(Reason::Allowed), runs, "{command:?}");
        }
    }

    #[test]
    fn which_commits_are_expected_to_hold_lines_of_others() {
        let table = [
            ("an allowed command", true, false, true, true, true),
            ("./release", false, false, true, true, false),
            ("git pull && ./release", false, true, true, true, false),
            ("git rebase main && npm test", false, true, true, false, true),
            ("git merge --squash side && git commit", false, true, false, true, true),
        ];
        for (command, was_allowed, brings_lines, runs_script, is_plain, expected) in table {
            let commit = CommitInCommand { was_allowed, brings_lines, runs_script, is_plain };
            assert_eq!(was_expected(commit), expected, "{command}");
        }
    }

    #[test]
    fn an_allow_runs_out() {
        for (minutes, is_allowed) in [(0, true), (10, true), (11, false)] {
            let command = Command {
                effects: vec![effect(Harm::Discard, Relation::Peer)],
                allowed_ago: Some(minutes * MINUTE),
                ..Command::default()
            };
            assert_eq!(judge(&command) == Verdict::Run(Reason::Allowed), is_allowed, "{minutes}");
        }
    }

    #[test]
    fn of_an_add_and_a_commit_the_commit_is_named() {
        let effects = [Harm::Stage, Harm::Commit].map(|harm| effect(harm, Relation::Peer)).into();
        let verdict = judge(&Command { effects, ..Command::default() });
        assert!(matches!(verdict, Verdict::Refuse(Refusal { effect: 1, .. })), "{verdict:?}");
    }
}
