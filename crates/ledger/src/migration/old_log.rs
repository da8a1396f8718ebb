//! Reads the log of format 1. It yields the new log's records, and the facts about each file that
//! format 2 keeps in the file's journal.

use std::collections::{BTreeMap, HashMap};

use pathnorm::FileKey;
use terms::{CallId, ChatId, DiskTime};

use super::old_records::{Claim, OldRecord, Seen};
use crate::record::Record;
use crate::state::State;
use crate::version::Stamp;

pub(super) struct OldLog {
    /// In format 2.
    pub records: Vec<Record>,
    /// Every file that the log still speaks of. A folder of copies is named by a digest, so this is
    /// the only way to tell which file it is about.
    pub files: BTreeMap<FileKey, FileFacts>,
}

/// What the old log says about one file.
#[derive(Default)]
pub(super) struct FileFacts {
    pub seen: Option<Seen>,
    /// The oldest first.
    pub claims: Vec<ChatsClaim>,
    /// The calls under way that write or name the file, the oldest first.
    pub calls: Vec<CallUnderWay>,
}

pub(super) struct ChatsClaim {
    pub chat: ChatId,
    pub claim: Claim,
}

pub(super) struct CallUnderWay {
    pub id: CallId,
    pub started: DiskTime,
    /// The file's state before the call.
    pub stamp: Stamp,
}

impl OldLog {
    /// A line that is no record is skipped, as format 1 demands. The header is such a line.
    pub fn parse(log: &[u8]) -> OldLog {
        let mut records = Vec::new();
        let mut files: BTreeMap<FileKey, FileFacts> = BTreeMap::new();
        // A claim passes to the chat that resumes its chat, so only its call still identifies it.
        let mut claims: HashMap<(FileKey, CallId), Claim> = HashMap::new();
        for line in log.split(|byte| *byte == b'\n') {
            let Ok(record) = serde_json::from_slice::<OldRecord>(line) else { continue };
            if let OldRecord::Claim(_, file, claim) = &record {
                claims.insert((file.clone(), claim.call.clone()), claim.clone());
            }
            match record {
                OldRecord::Seen(file, seen) => files.entry(file).or_default().seen = Some(seen),
                other => other.convert_into(&mut records),
            }
        }

        // Records replace each other by the same rules in both formats.
        let mut state = State::default();
        for record in &records {
            state.apply(record.clone());
        }
        add_standing_claims(&state, &claims, &mut files);
        add_calls_under_way(&state, &mut files);
        OldLog { records, files }
    }
}

fn add_standing_claims(
    state: &State,
    old_claims: &HashMap<(FileKey, CallId), Claim>,
    files: &mut BTreeMap<FileKey, FileFacts>,
) {
    for known in state.all_chats() {
        for (file, standing) in known.claims.iter() {
            if let Some(claim) = old_claims.get(&(file.clone(), standing.call.clone())) {
                let claim = ChatsClaim { chat: known.chat.id.clone(), claim: claim.clone() };
                files.entry(file.clone()).or_default().claims.push(claim);
            }
        }
    }
    for facts in files.values_mut() {
        facts.claims.sort_by_key(|held| (held.claim.at, held.chat.clone()));
    }
}

fn add_calls_under_way(state: &State, files: &mut BTreeMap<FileKey, FileFacts>) {
    let mut calls: Vec<_> = state.calls.values().collect();
    calls.sort_by_key(|call| call.started);
    for call in calls {
        for target in &call.targets {
            let under_way =
                CallUnderWay { id: call.id.clone(), started: call.started, stamp: target.stamp };
            files.entry(target.file.clone()).or_default().calls.push(under_way);
        }
    }
}
