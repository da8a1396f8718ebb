//! What each side is told after one chat's call has reached somebody else's work.

use crate::spelling::{PROGRAM, by_host, slash_command};
use crate::text::{Who, capitalized, count, list, quoted, word};

/// What happened.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// Files were changed with nobody there to ask.
    Edited,
    /// Files were replaced, and the lines merged back.
    Merged,
    /// Uncommitted work is gone.
    Lost,
    /// Lines that had been removed are back.
    PutBack,
    /// The checkout went from the first branch to the second.
    Switched(String, String),
    /// `sync` gave commits new ids.
    Replayed,
    /// Work of the person or of a closed chat is gone.
    Destroyed {
        /// The model is told as well as the person.
        is_discard: bool,
    },
    /// Such work came back from the stash with a conflict.
    StashConflict,
    /// The stash entry with this short id, which held such work, was dropped.
    StashDropped(String),
    /// The chat dropped its own stash entry with this short id, and the changes with it.
    OwnStashDropped(String),
    /// Commits with somebody else's work are on no branch any more.
    CommitsDropped {
        /// The short id of the latest.
        tip: String,
        /// How many there are.
        count: usize,
    },
    /// Somebody else's lines that were only staged are gone. This folder has copies.
    StagedDropped(String),
    /// A checkout with uncommitted work is gone. This folder has copies.
    CheckoutRemoved(String),
    /// Commits of one command took uncommitted work.
    CommitsTook(Taking),
    /// The same, and HEAD then left them, so that the work is no longer in the files.
    CommitsCarriedOff {
        /// Their short ids, the oldest first.
        commits: Vec<String>,
        /// The branches that hold them.
        branches: Vec<String>,
    },
    /// A commit undid somebody else's by accident.
    CommitUndid {
        /// Its short id.
        commit: String,
        /// That of the other one.
        undone: String,
        /// The files on disk still have the changes.
        is_on_disk: bool,
    },
    /// The person gave one chat's uncommitted work to another.
    TakenOver,
    /// Somebody else ran this verb of the guard's command for the chat.
    ActedFor(String),
}

/// Commits that took uncommitted work, and are in the branch.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Taking {
    /// Their short ids, the oldest first.
    pub commits: Vec<String>,
    /// Where HEAD was before them, unless they are the repository's first.
    pub head_before: Option<String>,
    /// The tags that hold them.
    pub tags: Vec<String>,
}

/// One thing that happened, as one chat is to hear it.
#[derive(Debug)]
pub struct News {
    /// What happened.
    pub event: Event,
    /// The chat that hears it is the one that did it.
    pub is_for_doer: bool,
    /// The doer hears it with the result of the very call that did it.
    pub is_of_this_call: bool,
    /// The other side. For the doer, `None` is the person. For the owner, it is nobody known.
    pub other: Option<Who>,
    /// The files.
    pub files: Vec<String>,
    /// How many lines it is about. Zero if the files have no lines, as pictures do not.
    pub lines: usize,
    /// What `restore` needs to be given, quoted for the shell: the only file, or another checkout.
    pub argument: Option<String>,
    /// The checkout of the files, quoted for the shell, if the reader works in another.
    pub other_checkout: Option<String>,
}

/// The words for one piece of news.
#[derive(Debug, Default)]
pub struct Telling {
    /// For the model.
    pub for_model: Option<String>,
    /// For the person.
    pub for_person: Option<String>,
}

const READ_AGAIN: &str = "Read the file again before you change it.";

impl News {
    /// `slash` is the name under which `/guard` is registered.
    pub fn tell(&self, slash: &str) -> Telling {
        let guard = slash_command(slash);
        let mut telling =
            if self.is_for_doer { self.for_doer(&guard) } else { self.for_owner(&guard) };
        telling.for_model = telling.for_model.map(|text| format!("Collision Guard: {text}"));
        telling
    }

    /// For the chat whose work it is.
    fn for_owner(&self, guard: &str) -> Telling {
        let fact = self.what_happened_to_owner();
        let advice_to_model = match &self.event {
            Event::Lost | Event::PutBack => {
                format!("Unless that was meant, {}.", self.remedy(&PROGRAM.to_string()))
            }
            Event::Switched(..) => "Check the branch before you commit.".to_owned(),
            Event::CommitUndid { .. } => "That chat is told how to bring them back.".to_owned(),
            Event::CheckoutRemoved(_) => "Unless that was meant, tell the person.".to_owned(),
            Event::CommitsTook(_) => {
                "Nothing is lost, and the person is told how to take the commit apart. Do not \
                 rewrite it yourself."
                    .to_owned()
            }
            Event::CommitsCarriedOff { commits, .. } => {
                format!("Do not write it again. {}", self.how_to_bring_back(commits))
            }
            Event::ActedFor(_) => format!("`{PROGRAM} diff` shows what it has left here."),
            Event::Replayed => "They are still this chat's, and `git log` shows them.".to_owned(),
            Event::TakenOver => {
                "That work is no longer this chat's to finish, commit or undo.".to_owned()
            }
            _ => READ_AGAIN.to_owned(),
        };
        let for_person = match &self.event {
            Event::Lost | Event::PutBack => format!("{fact} {}.", self.remedy(guard)),
            Event::CommitsTook(taking) => format!("{fact} {}", self.how_to_take_apart(taking)),
            Event::CommitsCarriedOff { commits, .. } => {
                format!("{fact} {}", self.how_to_bring_back(commits))
            }
            _ => fact.clone(),
        };
        Telling {
            for_model: Some(format!("{fact} {advice_to_model}")),
            for_person: Some(for_person),
        }
    }

    fn what_happened_to_owner(&self) -> String {
        let suspects = by_host("an editor, /rewind or git", "an editor or git");
        let no_chat = format!("No chat is known to have done it: {suspects} may have.");
        let files = list(&self.files);
        let work = self.work();
        let other = self.other.as_ref().map_or("Another chat".to_owned(), Who::subject);
        match &self.event {
            Event::Lost if self.other.is_none() => {
                format!("{files} lost {work} of this chat. {no_chat}")
            }
            Event::Lost => format!("{other} removed {work} of this chat from {files}."),
            Event::PutBack => {
                let lines = count(self.lines, "line");
                match self.other {
                    Some(_) => {
                        format!("{other} put back {lines} that this chat had removed from {files}.")
                    }
                    None => {
                        format!("{files} got back {lines} that this chat had removed. {no_chat}")
                    }
                }
            }
            Event::Merged => {
                format!("{other} replaced {files}, and this chat's lines were merged back.")
            }
            Event::Switched(from, to) => {
                format!("{other} switched this checkout from {} to {}.", word(from), word(to))
            }
            Event::CommitsTook(taking) => self.what_commits_took(&other, &taking.commits),
            Event::CommitsCarriedOff { commits, branches } => {
                format!("{} {}", self.what_commits_took(&other, commits), where_work_went(branches))
            }
            Event::CommitUndid { commit, undone, .. } => format!(
                "{other} made commit {commit}, which undoes the changes of this chat's commit \
                 {undone} in {files}."
            ),
            Event::CheckoutRemoved(folder) if self.other.is_none() => format!(
                "A checkout is gone that held uncommitted work of this chat in {files}. No chat is \
                 known to have removed it. {}",
                saved_in(folder)
            ),
            Event::CheckoutRemoved(folder) => format!(
                "{other} removed a checkout that held uncommitted work of this chat in {files}. {}",
                saved_in(folder)
            ),
            Event::TakenOver => {
                format!(
                    "{other} took over this chat's uncommitted work in {files}, as the person chose."
                )
            }
            Event::ActedFor(verb) if self.other.is_none() => {
                format!("`{PROGRAM} {verb}` was run on this chat's work, from outside any chat.")
            }
            Event::ActedFor(verb) => format!("{other} ran `{PROGRAM} {verb}` on this chat's work."),
            Event::Replayed if self.other.is_none() => {
                format!("`{PROGRAM} sync` gave commits of this chat new ids.")
            }
            Event::Replayed => {
                format!("{other} ran `{PROGRAM} sync`, which gave commits of this chat new ids.")
            }
            Event::Edited
            | Event::Destroyed { .. }
            | Event::StashConflict
            | Event::StashDropped(_)
            | Event::OwnStashDropped(_)
            | Event::CommitsDropped { .. }
            | Event::StagedDropped(_) => {
                format!("{other} also edited {files}, with nobody there to ask.")
            }
        }
    }

    fn what_commits_took(&self, other: &str, commits: &[String]) -> String {
        let (was, it) = if commits.len() == 1 { ("was", "It") } else { ("were", "They") };
        format!(
            "{other} ran a command or hook during which {} {was} made. {it} took uncommitted work \
             of this chat in {}.",
            named(commits),
            list(&self.files)
        )
    }

    /// For the chat that did it.
    fn for_doer(&self, guard: &str) -> Telling {
        const AUTHOR_IS_TOLD: &str =
            "Its author is told, and can restore the work from a saved copy.";
        let files = list(&self.files);
        let work = self.work();
        let owner = self.other.as_ref().map_or("the person".to_owned(), Who::to_string);
        let call = self.call();
        let only_model = |text: String| Telling { for_model: Some(text), for_person: None };
        let took_work_of = |commits| {
            format!(
                "{}, made while a command or hook of this chat ran, took uncommitted work in \
                 {files}, written by {owner}.",
                named(commits)
            )
        };
        match &self.event {
            Event::Lost => only_model(format!(
                "{call} removed {work} from {files}, written by {owner}. {AUTHOR_IS_TOLD}"
            )),
            Event::PutBack => only_model(format!(
                "{call} put back {} in {files}, removed by {owner}. {AUTHOR_IS_TOLD}",
                count(self.lines, "line")
            )),
            Event::Destroyed { is_discard } => self.of_destruction(*is_discard, guard),
            Event::TakenOver => only_model(format!(
                "the person gave this chat the uncommitted work in {files}, written by {owner}. It \
                 is now this chat's to finish and commit. `{PROGRAM} diff` shows it."
            )),
            Event::StashConflict => {
                let fact = format!("put stashed changes back, and they conflict in {files}.");
                let advice = "Git keeps them in the stash too: `git stash show -p` shows them.";
                Telling {
                    for_model: Some(format!(
                        "{call} {fact} They include uncommitted work of {owner}, so resolve the \
                         conflict without dropping it. {advice}"
                    )),
                    for_person: Some(format!(
                        "This chat {fact} They include work {}. {advice}",
                        self.whose()
                    )),
                }
            }
            Event::StashDropped(stash) => {
                let remedy = self.how_to_store(stash);
                Telling {
                    for_model: Some(format!(
                        "{call} dropped a stash entry that the person or a closed chat had \
                         made. Unless the person asked for that, {remedy}"
                    )),
                    for_person: Some(format!(
                        "This chat dropped a stash entry that you or a closed chat had made. {remedy}"
                    )),
                }
            }
            Event::OwnStashDropped(stash) => only_model(format!(
                "{call} dropped a stash entry of this chat whose changes are not in the files. \
                 Unless that was meant, {}",
                self.how_to_store(stash)
            )),
            Event::CommitsDropped { tip, count: commits } => self.of_work_set_aside(
                &format!("left {} on no branch, with work in {files}", count(*commits, "commit")),
                &format!("`{} branch dropped-{tip} {tip}` brings the work back.", self.git()),
            ),
            Event::StagedDropped(folder) => self.of_work_set_aside(
                &format!("discarded lines of {files} that were staged and not in the file"),
                &saved_in(folder),
            ),
            Event::CheckoutRemoved(folder) => self.of_work_set_aside(
                &format!("removed a checkout with uncommitted work in {files}"),
                &saved_in(folder),
            ),
            Event::CommitsCarriedOff { commits, branches } => {
                let fact = format!("{} {}", took_work_of(commits), where_work_went(branches));
                let advice = self.how_to_bring_back(commits);
                Telling {
                    for_model: Some(format!("{fact} Its author is told too. {advice}")),
                    for_person: Some(format!("{} {advice}", capitalized(&fact))),
                }
            }
            Event::CommitsTook(taking) => {
                let fact = took_work_of(&taking.commits);
                let advice = self.how_to_take_apart(taking);
                Telling {
                    for_model: Some(format!(
                        "{fact} If that is what made it, ask the person whether to take it apart. \
                         {advice}"
                    )),
                    for_person: Some(format!("{} {advice}", capitalized(&fact))),
                }
            }
            Event::CommitUndid { commit, undone, is_on_disk } => {
                let fact = format!(
                    "{commit} undoes the changes in {files} of commit {undone}, made by {owner}."
                );
                let advice = if *is_on_disk {
                    "The files still have them, so committing those files brings them back."
                        .to_owned()
                } else {
                    format!("`{} cherry-pick {undone}` brings them back.", self.git())
                };
                Telling {
                    for_model: Some(format!("commit {fact} That looks like an accident. {advice}")),
                    for_person: Some(format!("This chat's commit {fact} {advice}")),
                }
            }
            Event::Merged
            | Event::Edited
            | Event::Switched(..)
            | Event::Replayed
            | Event::ActedFor(_) => only_model(format!(
                "{call} replaced {files} without the changes of {owner}. They were merged back, \
                 so both sets of changes are there now. {READ_AGAIN}"
            )),
        }
    }

    fn of_destruction(&self, is_discard: bool, guard: &str) -> Telling {
        let (files, work) = (list(&self.files), self.work());
        let deed = if is_discard { "discarded" } else { "overwrote" };
        let for_person = format!(
            "This chat {deed} {work} in {files}, {}. {}.",
            self.whose(),
            self.remedy(guard)
        );
        let mut telling = Telling { for_model: None, for_person: Some(for_person) };
        if is_discard {
            let (call, owner) = (self.call(), self.probable_owner());
            telling.for_model = Some(format!(
                "{call} discarded {work} in {files}, written by {owner}. A copy was saved. \
                 Unless the person asked for that, {}.",
                self.remedy(&PROGRAM.to_string())
            ));
        }
        telling
    }

    /// For work that `restore` cannot bring back, since it was in no file or its checkout is gone.
    fn of_work_set_aside(&self, deed: &str, way_back: &str) -> Telling {
        let call = self.call();
        Telling {
            for_model: Some(format!(
                "{call} {deed}, written by {}. Unless the person asked for that, say so. \
                 {way_back}",
                self.probable_owner()
            )),
            for_person: Some(format!("This chat {deed}, {}. {way_back}", self.whose())),
        }
    }

    fn call(&self) -> &'static str {
        if self.is_of_this_call { "this call" } else { "an earlier call" }
    }

    /// Whose the work is, as said to the model.
    fn probable_owner(&self) -> String {
        self.other.as_ref().map_or("no chat, so probably by the person".to_owned(), Who::to_string)
    }

    /// Whose the work is, as said to the person.
    fn whose(&self) -> String {
        match &self.other {
            Some(closed_chat) => format!("written by {closed_chat}"),
            None => "written by you or by no known chat".to_owned(),
        }
    }

    fn work(&self) -> String {
        match self.lines {
            0 => "uncommitted changes".to_owned(),
            lines => count(lines, "uncommitted line"),
        }
    }

    fn remedy(&self, program: &str) -> String {
        match &self.argument {
            Some(file) => format!("`{program} restore {file}` brings the work back"),
            None => format!("`{program} restore` lists what can be brought back"),
        }
    }

    /// How a git command begins that is to act on the checkout of the files.
    fn git(&self) -> String {
        match &self.other_checkout {
            Some(root) => format!("git -C {root}"),
            None => "git".to_owned(),
        }
    }

    fn how_to_store(&self, stash: &str) -> String {
        format!("`{} stash store {stash}` brings it back.", self.git())
    }

    fn how_to_take_apart(&self, taking: &Taking) -> String {
        let (condition, it) = match taking.commits[..] {
            [_] => ("it is the last commit and is not pushed", "it"),
            _ => ("they are the last commits and are not pushed", "them"),
        };
        let undo = match &taking.head_before {
            Some(head) => format!("reset -q {head}"),
            None => "update-ref -d HEAD".to_owned(),
        };
        let mut advice = format!(
            "If {condition}, `{} {undo}` undoes {it} and leaves every file as it is. Each chat can \
             then commit its own part with `{PROGRAM} commit`.",
            self.git()
        );
        if !taking.tags.is_empty() {
            advice += &format!(
                " That moves no tag, so {} would still hold the work.",
                list(&taking.tags)
            );
        }
        advice
    }

    fn how_to_bring_back(&self, commits: &[String]) -> String {
        format!(
            "`{} cherry-pick --no-commit {}` puts all of the changes back into the files. Run it in \
             one chat only.",
            self.git(),
            commits.join(" ")
        )
    }
}

fn where_work_went(branches: &[String]) -> String {
    let place = if branches.is_empty() { "no branch".to_owned() } else { list(branches) };
    format!("That work is now on {place}, and no longer in the files.")
}

/// `commit 1a2b3c4`, or `commits 1a2b3c4, 5d6e7f8`.
fn named(commits: &[String]) -> String {
    let noun = if commits.len() == 1 { "commit" } else { "commits" };
    format!("{noun} {}", list(commits))
}

fn saved_in(folder: &str) -> String {
    format!("Copies are saved in {}.", quoted(folder))
}
