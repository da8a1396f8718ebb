//! What a release stored in format 2 must open whole in every later one. Once released, never edit
//! `format_2.jsonl` or `format_2.journal`.

use std::fs;

use ledger::{Basis, Entry, Kind, Ledger, Maker, Record, Stamp, Version};
use pathnorm::FileKey;
use serde_json::{Value, json};
use terms::{Actor, DiskTime, Time};

const LOG: &str = include_str!("format_2.jsonl");

fn key(path: &str) -> FileKey {
    serde_json::from_value(json!(path)).unwrap()
}

/// Whether `whole` holds everything that `part` does. A later release may add fields.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, value)| holds(&whole[name], value))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len()
                && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        _ => whole == part,
    }
}

#[test]
fn no_field_of_any_record_is_dropped() {
    for line in LOG.lines().skip(1) {
        let record: Record = serde_json::from_str(line).expect(line);
        assert!(holds(&json!(record), &serde_json::from_str(line).unwrap()), "{line}");
    }
}

#[test]
fn the_log_adds_up() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("v2")).unwrap();
    fs::write(root.path().join("v2/log.jsonl"), LOG).unwrap();
    let look = |state: &ledger::State| {
        let known = state.chats_with_session("s")[0];
        assert_eq!(known.chat.name, "Login");
        assert_eq!(known.claims.keys().collect::<Vec<_>>(), [&key("/r/f")]);
        assert_eq!(known.answers_about(&key("/r/f")).len(), 3);
        assert_eq!(known.readings.iter().count(), 1);
        assert_eq!(known.made.len(), 2);
        assert_eq!(known.branches[&key("/r")], "main");
        assert_eq!(known.notices.len(), 9);
        assert!(state.share_files(&"b".into(), &"a".into()));
        assert_eq!(known.job.as_ref().unwrap().chats, ["b".into()]);
        assert_eq!(known.warned_of.len(), 1);
        assert_eq!(known.refusal.as_ref().unwrap().allowed_at, Some(Time(990)));
        assert_eq!(state.calls.keys().collect::<Vec<_>>(), [&"a:1".into()]);
        assert_eq!(state.git_runs.len(), 1);
        assert_eq!(state.summaries[&key("/r/f")].stamp, Stamp(3));
        assert_eq!(state.counts["asked"], 2);
        assert_eq!(state.decisions.len(), 1);
        assert!(state.failure.is_some());
    };
    Ledger::at(root.path()).read(look).unwrap();
}

/// What `format_2.journal` holds.
fn journal_entries() -> Vec<(Entry, Option<Vec<u8>>)> {
    let text = |middle: &str| {
        Some(format!("{}{middle}\n{}", "start\n".repeat(25), "end\n".repeat(40)).into_bytes())
    };
    let by = |basis, kind| Version {
        kind,
        stamp: Stamp(3),
        at: Time(1000),
        seen: DiskTime(1001),
        maker: Some(Maker {
            actor: Actor { chat: "a".into(), agent: Some("x".into()) },
            call: "a:1".into(),
            basis,
            replaced_whole: basis == Basis::Stated,
            is_late: false,
        }),
        ..Version::default()
    };
    let file = Kind::File(0o755);
    let inferred = Version { kind: file, is_inferred: true, ..Version::default() };
    let stated = Version { edits_under_way: vec!["b:1".into()], ..by(Basis::Stated, file) };
    let moved_here = Version { moved_from: Some(key("/r/g")), ..by(Basis::Named, file) };
    let moved_away = Version { moved_to: Some(key("/r/h")), ..by(Basis::Named, Kind::Absent) };
    vec![
        (Entry::Committed(Some("1a2b".into())), text("one")),
        (Entry::Version(inferred), text("one")),
        (Entry::Clean, None),
        (Entry::Version(stated), text("ONE\r")),
        (Entry::Committed(None), None),
        (Entry::Version(moved_here), text("two")),
        (Entry::Version(by(Basis::Presumed, file)), Some(b"\0\xffbinary".to_vec())),
        (Entry::Version(by(Basis::Rearranged, Kind::Symlink)), Some(b"target".to_vec())),
        (Entry::Version(moved_away), None),
    ]
}

#[test]
fn the_journal_gives_back_every_entry() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("v2/copies/50e880b1b168a628fb2982c758d99963");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("journal"), include_bytes!("format_2.journal")).unwrap();

    let journal = Ledger::at(root.path()).copies().journal(&key("/r/f")).unwrap();
    let found: Vec<_> = journal
        .entries()
        .map(|(index, entry)| (entry.clone(), journal.content(index).unwrap()))
        .collect();
    assert_eq!(found, journal_entries());
}
