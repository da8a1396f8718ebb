//! The records of the log. A later record about the same thing replaces an earlier one.

use std::ops::Not;
use std::path::PathBuf;

use pathnorm::FileKey;
use serde::{Deserialize, Serialize};
use terms::{Actor, AgentId, CallId, ChatId, DiskTime, MINUTE, Time};

use crate::backlog::is_locked;
use crate::process::Process;
use crate::version::Stamp;

/// One line of the log.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// A chat began to edit, got a name, sent a heartbeat or ended.
    Chat(Chat),
    /// A call is about to run, or has only its survey left.
    Call(Call),
    /// This call is over, and all that it did is recorded.
    Finish(CallId),
    /// A command that ran git is over.
    GitRun(GitRun),
    /// This chat changed this file.
    Claim(ChatId, FileKey, Claim),
    /// This chat no longer has a claim on this file.
    Release(ChatId, FileKey),
    /// The journal of this file is up to date with this state of the disk.
    Summary(FileKey, Summary),
    /// This actor read this file.
    Read(Actor, FileKey, Reading),
    /// This chat's question about a file got an answer.
    Answer(ChatId, Answer),
    /// This chat made a commit or a stash entry.
    Made(ChatId, Made),
    /// This chat knows the checkout at this root to be on this branch.
    Branch(ChatId, FileKey, String),
    /// This chat has something to hear.
    Notice(ChatId, Notice),
    /// This chat has heard these notices.
    Heard(ChatId, Vec<Notice>),
    /// This chat's last refused command. `None` once the person's `/guard allow` is used up.
    Refusal(ChatId, Option<Refusal>),
    /// The person lets these two chats share files.
    Share(ChatId, ChatId),
    /// What the person lets this chat stage and commit. `None` once they have typed another prompt.
    Job(ChatId, Option<Job>),
    /// After a failed command, this chat was told that this file holds work of the second chat.
    Warned(ChatId, FileKey, ChatId),
    /// Add this much to the count of this name.
    Count(String, u64),
    /// Why a call was judged as it was.
    Decision(Remark),
    /// The last failure of the guard.
    Failure(Remark),
}

/// One conversation in one process, across `/clear`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chat {
    /// What the other records call it.
    pub id: ChatId,
    /// Its first prompt.
    pub name: String,
    /// The host's ids for it, the latest last.
    pub sessions: Vec<String>,
    /// The chats that it resumed. Their work is now its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former: Vec<ChatId>,
    /// The host's process.
    pub process: Process,
    /// The host's name, unless that is Claude Code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// A file that the host keeps locked while the chat is open. That says more than the process,
    /// which several chats may share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<PathBuf>,
    /// If its host keeps it after its terminal is closed, a file for each terminal that may be its
    /// own. That terminal keeps it locked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terminals: Vec<PathBuf>,
    /// Its running subagents, if its host does not list them with each event.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub running_agents: Vec<AgentId>,
    /// Its latest turn, if its host does not give the chat's own folder with each event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Turn>,
    /// Its last heartbeat.
    pub at: Time,
    /// It is known to be closed.
    pub ended: bool,
    /// It is in the middle of a turn. `None` if its host does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_working: Option<bool>,
}

impl Chat {
    /// Whether it is open at `now`. This costs a system call, so test cheaper things first.
    pub fn is_open(&self, now: Time) -> bool {
        if self.ended {
            return false;
        }
        if let Some(is_locked) = self.lock.as_deref().and_then(is_locked) {
            return is_locked && !self.is_deserted();
        }
        match self.process.is_alive() {
            Some(is_alive) => is_alive,
            None => now.distance(self.at) <= 15 * MINUTE,
        }
    }

    /// Whether neither it nor a subagent has a turn under way.
    pub fn is_at_rest(&self) -> bool {
        self.is_working == Some(false) && self.running_agents.is_empty()
    }

    /// Whether it has no turn under way, and no terminal from which to get another.
    fn is_deserted(&self) -> bool {
        self.is_at_rest()
            && !self.terminals.is_empty()
            && self.terminals.iter().all(|terminal| is_locked(terminal) != Some(true))
    }
}

/// What a chat does in answer to one prompt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The host's id for it.
    pub id: String,
    /// Where a command runs that names no folder of its own.
    pub folder: FileKey,
}

/// A tool call under way. Until it finishes, it counts as a claim on each file that it writes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// Its id.
    pub id: CallId,
    /// Who makes it.
    pub actor: Actor,
    /// It is an editing tool's call, and will state its own effect when it ends.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_edit: bool,
    /// It is a patch. One that does not fit only names its files, since it is going to fail.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_patch: bool,
    /// When it began.
    pub at: Time,
    /// When it began, for comparing with the dates of files.
    pub started: DiskTime,
    /// When it ended. Set only while its survey is still to come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<DiskTime>,
    /// The command goes on after the tool has returned.
    #[serde(skip_serializing_if = "Not::not")]
    pub background: bool,
    /// Its result is held back until its end is recorded. Set only if the host cannot remember that.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_awaited: bool,
    /// The person lifted a refusal to let it run.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_allowed: bool,
    /// It runs `collision-guard`, which finds out from this call which subagent it acts for.
    #[serde(skip_serializing_if = "Not::not")]
    pub runs_guard: bool,
    /// The subagents of its chat that were running when a command began.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub running_agents: Vec<AgentId>,
    /// The stash entries that it made. Set together with `ended`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stashes: Vec<String>,
    /// The files that it writes or names, sorted by file.
    pub targets: Vec<Target>,
    /// The checkouts in which it may change more than its targets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<Scope>,
}

impl Call {
    /// What it does to `file`, if it writes or names it.
    pub fn target(&self, file: &FileKey) -> Option<&Target> {
        let index = self.targets.binary_search_by(|target| target.file.cmp(file)).ok()?;
        Some(&self.targets[index])
    }

    /// The files that it plainly writes. A script that only names a file may just read it.
    pub fn written_files(&self) -> impl Iterator<Item = &FileKey> {
        let written = self.targets.iter().filter(|target| target.touch != Touch::Name);
        written.map(|target| &target.file)
    }

    /// Whether it plainly writes `file`.
    pub fn writes(&self, file: &FileKey) -> bool {
        self.target(file).is_some_and(|target| target.touch != Touch::Name)
    }

    /// The scope through which it may change `file` without naming it.
    pub fn scope_around(&self, file: &FileKey) -> Option<&Scope> {
        self.scopes.iter().find(|scope| scope.changes.is_some() && scope.root.holds(file))
    }
}

/// A file that a call writes or names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Target {
    /// The file.
    pub file: FileKey,
    /// What the call does to it.
    pub touch: Touch,
    /// Its state before the call.
    pub stamp: Stamp,
    /// The model spelled out the whole new content, so that comes from what the model last saw.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_spelled_out: bool,
    /// The person saw that this call drops other chats' lines here, and let it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub may_drop_lines: bool,
    /// The file that the command copies here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copied_from: Option<FileKey>,
    /// The digest of the content that a patch is going to leave here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub foreseen: Option<String>,
    /// The peers' changes to the file about which nobody could be asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unasked: Vec<Unasked>,
}

/// A peer's change that would have raised the question, had a person been there.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unasked {
    /// The peer.
    pub chat: ChatId,
    /// Its call.
    pub call: CallId,
}

/// What a call does to a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Touch {
    /// Changes a part of it.
    Change,
    /// Adds to its end.
    Append,
    /// Deletes it.
    Delete,
    /// Replaces it whole.
    Replace,
    /// Moves this other file there.
    MoveFrom(FileKey),
    /// Runs a script that names it.
    Name,
}

/// A checkout in which a command may change more than the files that it names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scope {
    /// Its root.
    pub root: FileKey,
    /// What may change its files. `None` if the command changes only git's history.
    pub changes: Option<ChangedBy>,
    /// The command itself runs git to commit, stash or switch.
    pub moves_refs: bool,
    /// It runs a git command that brings other people's lines into files, such as `merge`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub brings_lines: bool,
    /// It runs a program that the guard cannot look into.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub runs_script: bool,
    /// Folders that it deletes, or makes by moving another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<MovedFolder>,
    /// Where git's history stood before, in the `checkout` crate's terms.
    pub mark: serde_json::Value,
}

/// What changes files in a [`Scope`]. Where a command runs both, the later variant counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangedBy {
    /// Only git or `collision-guard`. They move lines around and write none of their own.
    Git,
    /// A program that may write anything.
    Script,
}

/// A folder that a command deletes, or makes by moving another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MovedFolder {
    /// The folder.
    pub folder: FileKey,
    /// It was there before the command.
    pub existed: bool,
}

/// A finished command that ran git. A command that overlapped it cannot be sure of its own commits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GitRun {
    /// Whose command it was.
    pub chat: ChatId,
    /// The checkout.
    pub root: FileKey,
    /// When it ended.
    pub ended: DiskTime,
}

/// The record that a chat changed a file, and when.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    /// The call that last changed it.
    pub call: CallId,
    /// When.
    pub at: Time,
    /// The last few subagents that changed it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<AgentId>,
}

/// How far a file's journal goes. It tells whether the journal is current without opening it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// The file's state when it was last recorded.
    pub stamp: Stamp,
    /// When its last version was recorded.
    pub at: Time,
    /// The call that made its last version, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<CallId>,
    /// Where git's HEAD stood when the journal last learned what is committed.
    pub head: HeadPosition,
    /// That commit holds the file.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_committed: bool,
    /// Git found no uncommitted change in its last version.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_clean: bool,
    /// The journal holds some content of the file, and not only who changed it.
    #[serde(skip_serializing_if = "Not::not")]
    pub has_copies: bool,
    /// The file was copied or moved from one that must not be copied, so it must not be either.
    #[serde(skip_serializing_if = "Not::not")]
    pub came_from_secret: bool,
}

/// Where git's HEAD stood, in two numbers that are cheap to store for each file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadPosition {
    /// Changes whenever HEAD moves. It can be read without running git.
    pub stamp: u64,
    /// A digest of the last few commits that HEAD was at, to find this place in the reflog again.
    pub trail: u64,
}

/// The last time that a model read a whole file.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Reading {
    /// The file's state then.
    pub stamp: Stamp,
    /// When.
    pub at: DiskTime,
}

/// What became of a question about one file and one peer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answer {
    /// The file.
    pub file: FileKey,
    /// The peer's call that raised the question. A later call raises it again.
    pub call: CallId,
    /// The outcome.
    pub outcome: Outcome,
}

/// The outcome of a question.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The person let the change run.
    Proceeded,
    /// The person let this one change run, and lets the two chats share files. Unlike `Proceeded`,
    /// this lets no later call touch the peer's lines.
    Shared,
    /// The person did not let it run.
    Declined,
    /// Nobody could be asked, and both chats were told.
    Unattended,
}

/// A commit or a stash entry.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Made {
    /// Git's id for it.
    pub oid: String,
    /// It is a stash entry.
    pub stash: bool,
    /// The subagent that made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentId>,
}

/// Something that a chat hears at its next call or prompt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    /// The subagent that it concerns.
    pub agent: Option<AgentId>,
    /// The other side, if one is known.
    pub other: Option<ChatId>,
    /// The chat that hears it is the one that did it.
    pub doer: bool,
    /// The file, or the checkout.
    pub file: FileKey,
    /// What happened.
    pub event: Event,
}

/// What a notice is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The file was changed with nobody there to ask.
    Edited,
    /// The file was replaced, and the chat's lines were merged back.
    Merged,
    /// This many of the chat's lines are gone. Zero stands for a file that has no lines.
    Lost(usize),
    /// The checkout went from the first branch to the second.
    Switched(String, String),
    /// This many lines that the chat had removed are back.
    PutBack(usize),
    /// The chat's call destroyed work of a closed chat, or of the person if there is no other side.
    Destroyed {
        /// How many lines. Zero stands for a file that has none.
        lines: usize,
        /// The call discarded or deleted the work. Otherwise it replaced the file.
        is_discard: bool,
        /// This stash entry holds the work. It is no news for as long as the entry is there.
        stash: Option<String>,
    },
    /// The chat's call put work of the person or a closed chat back from the stash, with a conflict.
    StashConflict,
    /// The chat's call dropped the stash entry with this id, which no open chat had made.
    StashDropped(String),
    /// This commit, which the guard did not see coming, took work in the file.
    CommitTook(String),
    /// The same for one of these commits of one command, the oldest first. The first took some.
    CommitsTook(Vec<String>),
    /// The same, with what it takes to undo them. The two above are no longer written.
    CommitsTookWork {
        /// The commits.
        commits: Vec<String>,
        /// Where HEAD was before them, unless they are the repository's first.
        head_before: Option<String>,
        /// The tags that hold them.
        tags: Vec<String>,
    },
    /// Such commits took work in the file, and HEAD then left them, so the file has lost it.
    CommitsCarriedOff {
        /// The commits, the oldest first.
        commits: Vec<String>,
        /// The branches that hold them.
        branches: Vec<String>,
    },
    /// A commit that the guard did not see coming undid another's change to the file.
    CommitUndid {
        /// The new commit.
        commit: String,
        /// The other one.
        undone: String,
        /// The file on disk still has the change.
        is_on_disk: bool,
    },
    /// The chat's call left commits with somebody else's work in the file on no ref.
    CommitsDropped {
        /// The latest of them.
        tip: String,
        /// How many there are.
        count: usize,
    },
    /// The chat's call dropped its own stash entry with this id, whose changes are not in the files.
    OwnStashDropped(String),
    /// The chat's call dropped somebody else's lines that were only staged. This folder has copies.
    StagedDropped(FileKey),
    /// The file went with its whole checkout. This folder has copies.
    CheckoutRemoved(FileKey),
    /// `sync` gave commits of the chat new ids.
    Replayed,
    /// The person gave one chat's uncommitted work in the file to another.
    TakenOver,
    /// Somebody else ran this verb of `collision-guard` for the chat, with `--chat`.
    ActedFor(String),
}

/// A refused command.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    /// A digest of its text. The text itself may hold secrets.
    pub digest: String,
    /// The git verb that was refused.
    pub verb: String,
    /// When the person typed `/guard allow` for it.
    pub allowed_at: Option<Time>,
    /// When the model was told that it may run the command again, to have the person asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offered_at: Option<Time>,
}

/// The person's yes to staging and committing other chats' work.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    /// Those chats.
    pub chats: Vec<ChatId>,
    /// When it was given.
    pub at: Time,
    /// The chat's latest commit then. Its next one ends the job.
    pub last_commit: Option<String>,
}

/// A line for `doctor`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Remark {
    /// When.
    pub at: Time,
    /// What.
    pub text: String,
}
