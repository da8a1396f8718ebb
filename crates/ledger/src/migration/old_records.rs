//! The records of format 1, and what each is in format 2.
//!
//! A record that is stored alike in both formats is read with format 2's type. If such a type ever
//! changes, the tests on `format_1.jsonl` fail, and its old shape must be written down here.

use pathnorm::FileKey;
use serde::Deserialize;
use terms::{Actor, AgentId, CallId, ChatId, DiskTime, Time};

use crate::process::Process;
use crate::record::{self, Answer, ChangedBy, Chat, Made, Notice, Record, Remark, Touch};
use crate::version::Stamp;

/// One line of the old log.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OldRecord {
    Chat(Chat),
    Call(Call),
    Finish(CallId),
    /// A command that ended at this time.
    Ran(Call, DiskTime),
    Claim(ChatId, FileKey, Claim),
    Release(ChatId, FileKey),
    Seen(FileKey, Seen),
    Answer(ChatId, Answer),
    Made(ChatId, Made),
    Notice(ChatId, Notice),
    Heard(ChatId, Vec<Notice>),
    Refusal(ChatId, Option<Refusal>),
    Count(String, u64),
    Decision(Remark),
    Failure(Remark),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Call {
    id: CallId,
    chat: ChatId,
    agent: Option<AgentId>,
    at: Time,
    wall: DiskTime,
    background: bool,
    targets: Vec<Target>,
    scopes: Vec<Scope>,
}

#[derive(Deserialize)]
struct Target {
    file: FileKey,
    touch: Touch,
    stamp: Stamp,
    #[serde(default)]
    unasked: Vec<(ChatId, CallId)>,
}

#[derive(Deserialize)]
struct Scope {
    root: FileKey,
    /// The command may change files that it does not name.
    files: bool,
    /// The command itself runs git to commit, stash or switch.
    git: bool,
    /// Folders that it deletes or moves, and whether each existed before.
    #[serde(default)]
    folders: Vec<(FileKey, bool)>,
    mark: serde_json::Value,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Claim {
    pub call: CallId,
    pub at: Time,
    /// The file's state after the call.
    pub stamp: Stamp,
    pub agents: Vec<AgentId>,
    /// Set where the changed lines are not known, so that the whole file counts as the chat's work.
    /// It is the id of the file's blob in HEAD at the time, or empty if there was none.
    pub whole: Option<String>,
}

/// The state of a file up to which its weave goes.
#[derive(Deserialize)]
pub(super) struct Seen {
    pub stamp: Stamp,
    /// The digest of the weave's content.
    pub digest: String,
    /// When it was recorded.
    pub wall: DiskTime,
}

#[derive(Deserialize)]
pub(super) struct Refusal {
    digest: String,
    verb: String,
}

impl OldRecord {
    /// Adds the records that say the same in format 2.
    pub fn convert_into(self, records: &mut Vec<Record>) {
        let record = match self {
            OldRecord::Chat(chat) => {
                Record::Chat(Chat { process: convert_process(chat.process), ..chat })
            }
            OldRecord::Call(call) => Record::Call(convert_call(call)),
            OldRecord::Finish(call) => Record::Finish(call),
            OldRecord::Ran(call, ended) => return add_git_runs(call, ended, records),
            OldRecord::Claim(chat, file, Claim { call, at, agents, .. }) => {
                Record::Claim(chat, file, record::Claim { call, at, agents })
            }
            OldRecord::Release(chat, file) => Record::Release(chat, file),
            // A summary takes its place, once the file has a journal.
            OldRecord::Seen(..) => return,
            OldRecord::Answer(chat, answer) => Record::Answer(chat, answer),
            OldRecord::Made(chat, made) => Record::Made(chat, made),
            OldRecord::Notice(chat, notice) => Record::Notice(chat, notice),
            OldRecord::Heard(chat, notices) => Record::Heard(chat, notices),
            OldRecord::Refusal(chat, refusal) => {
                Record::Refusal(chat, refusal.map(convert_refusal))
            }
            OldRecord::Count(name, more) => Record::Count(name, more),
            OldRecord::Decision(remark) => Record::Decision(remark),
            OldRecord::Failure(remark) => Record::Failure(remark),
        };
        records.push(record);
    }
}

/// Off Linux, format 1 stored the start time in the system's own unit. Format 2 stores seconds.
fn convert_process(process: Process) -> Process {
    const SECONDS_FROM_1601_TO_1970: u64 = 11_644_473_600;
    let started = match process.place.as_str() {
        // Microseconds since 1970.
        "macos" => process.started / 1_000_000,
        // Tenths of a microsecond since 1601.
        "windows" => (process.started / 10_000_000).saturating_sub(SECONDS_FROM_1601_TO_1970),
        _ => process.started,
    };
    Process { started, ..process }
}

fn convert_call(call: Call) -> record::Call {
    let mut targets: Vec<record::Target> = call.targets.into_iter().map(convert_target).collect();
    targets.sort_by(|one, other| one.file.cmp(&other.file));
    record::Call {
        id: call.id,
        actor: Actor { chat: call.chat, agent: call.agent },
        // The old release can no longer report its end, so not even an edit will state its effect.
        is_edit: false,
        is_awaited: false,
        at: call.at,
        started: call.wall,
        background: call.background,
        targets,
        scopes: call.scopes.into_iter().map(convert_scope).collect(),
        ..record::Call::default()
    }
}

fn convert_target(target: Target) -> record::Target {
    let unasked = target.unasked.into_iter().map(|(chat, call)| record::Unasked { chat, call });
    record::Target {
        file: target.file,
        touch: target.touch,
        stamp: target.stamp,
        is_spelled_out: false,
        may_drop_lines: false,
        copied_from: None,
        foreseen: None,
        unasked: unasked.collect(),
    }
}

fn convert_scope(scope: Scope) -> record::Scope {
    let folders =
        scope.folders.into_iter().map(|(folder, existed)| record::MovedFolder { folder, existed });
    record::Scope {
        root: scope.root,
        changes: if scope.files { Some(ChangedBy::Script) } else { None },
        moves_refs: scope.git,
        brings_lines: false,
        runs_script: false,
        folders: folders.collect(),
        mark: scope.mark,
    }
}

/// Of the commands that ended lately, format 2 remembers only those that ran git.
fn add_git_runs(call: Call, ended: DiskTime, records: &mut Vec<Record>) {
    for scope in call.scopes {
        if scope.git {
            let run = record::GitRun { chat: call.chat.clone(), root: scope.root, ended };
            records.push(Record::GitRun(run));
        }
    }
}

/// Format 1 did not store when the person typed `/guard allow`. It may be days ago, so it lapses.
fn convert_refusal(refusal: Refusal) -> record::Refusal {
    record::Refusal {
        digest: refusal.digest,
        verb: refusal.verb,
        allowed_at: None,
        offered_at: None,
    }
}
