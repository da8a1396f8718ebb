//! A process that starts from the index finds the same as one that reads the whole log.

use std::fs;
use std::path::Path;

use ledger::{Chat, Claim, Error, Ledger, Process, Reading, Record, Stamp, State, Summary};
use pathnorm::FileKey;
use terms::{ChatId, DiskTime, HOUR, Time};

/// Too early for a new log to be compacted for its age.
const NOW: Time = Time(1_000);

fn key(path: &str) -> FileKey {
    serde_json::from_value(path.into()).unwrap()
}

fn random_record(random: &mut fastrand::Rng) -> Record {
    let mut some_chat = || ChatId::from(format!("chat{}", random.u8(..40)).as_str());
    let (id, other) = (some_chat(), some_chat());
    let file = key(&format!("/r/{}/{}.js", random.u8(..10), random.u8(..50)));
    let stamp = Stamp(random.u64(..1_000));
    match random.u8(..100) {
        0..10 => Record::Chat(Chat {
            id,
            sessions: vec![format!("session{}", random.u8(..20))],
            former: if random.u8(..50) == 0 { vec![other] } else { Vec::new() },
            process: Process::find(Some(std::process::id())),
            ended: random.bool(),
            at: NOW,
            ..Chat::default()
        }),
        10..45 => Record::Claim(id, file, Claim { at: Time(stamp.0), ..Claim::default() }),
        45..60 => Record::Release(id, file),
        60..70 => Record::Read(id.into(), file, Reading { stamp, at: DiskTime(1) }),
        70..75 => Record::Count("asked".into(), 1),
        _ => Record::Summary(file, Summary { stamp, at: NOW, ..Summary::default() }),
    }
}

/// All that can be asked of `state`, as text.
fn everything_in(state: &State) -> String {
    let folder = key("/r/3");
    let mut text = serde_json::to_string(&(&state.summaries, &state.counts)).unwrap();
    text += &format!("{:?}", state.summaries_in(&folder).collect::<Vec<_>>());
    for number in 0..40 {
        let known = state.chat(&format!("chat{number}").as_str().into());
        text += &serde_json::to_string(&known).unwrap();
        for known in state.chats_with_session(&format!("session{number}")) {
            text += known.chat.id.as_str();
        }
    }
    text + &format!("{} {}", state.all_chats().count(), state.chats_not_ended().count())
}

fn as_a_new_process_sees_it(root: &Path) -> String {
    Ledger::at(root).read(everything_in).unwrap()
}

fn by_the_log_alone(root: &Path) -> String {
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("v2")).unwrap();
    fs::copy(root.join("v2/log.jsonl"), copy.path().join("v2/log.jsonl")).unwrap();
    as_a_new_process_sees_it(copy.path())
}

fn indexed_ledger(root: &Path, seed: u64) -> Ledger {
    let mut random = fastrand::Rng::with_seed(seed);
    let ledger = Ledger::at(root);
    ledger.append((0..1_500).map(|_| random_record(&mut random))).unwrap();
    ledger.read(|_| ()).unwrap();
    ledger.tidy(NOW).unwrap();
    assert!(root.join("v2/log.index").exists());
    ledger
}

#[test]
fn the_index_and_the_log_agree_through_appends_and_compactions() {
    let root = tempfile::tempdir().unwrap();
    let long_lived = indexed_ledger(root.path(), 1);
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20 {
        let writer = Ledger::at(root.path());
        writer.append((0..400).map(|_| random_record(&mut random))).unwrap();
        writer.tidy(NOW).unwrap();
        let expected = by_the_log_alone(root.path());
        assert!(as_a_new_process_sees_it(root.path()) == expected);
        assert!(long_lived.read(everything_in).unwrap() == expected);
    }
}

#[test]
fn a_new_process_does_not_read_the_records_that_the_index_covers() {
    let root = tempfile::tempdir().unwrap();
    indexed_ledger(root.path(), 1);
    let expected = by_the_log_alone(root.path());
    let path = root.path().join("v2/log.jsonl");
    let mut log = fs::read(&path).unwrap();
    let end = log.len() - 1_000;
    log[1_000..end].fill(b'x');
    fs::write(&path, log).unwrap();
    assert!(as_a_new_process_sees_it(root.path()) == expected);
}

#[test]
fn a_damaged_index_is_never_believed_and_costs_one_failure_at_most() {
    for tenth in 0..=10 {
        let root = tempfile::tempdir().unwrap();
        indexed_ledger(root.path(), 1);
        let expected = by_the_log_alone(root.path());
        let path = root.path().join("v2/log.index");
        let mut index = fs::read(&path).unwrap();
        let place = (index.len() - 1) * tenth / 10;
        index[place] ^= 1;
        fs::write(&path, index).unwrap();

        let ledger = Ledger::at(root.path());
        match ledger.read(everything_in) {
            Ok(found) => assert!(found == expected),
            Err(cause) => assert!(matches!(cause, Error::DamagedIndex)),
        }
        assert!(ledger.read(everything_in).unwrap() == expected);
        assert!(as_a_new_process_sees_it(root.path()) == expected);
    }
}

#[test]
fn the_index_of_a_log_that_was_cut_short_and_has_grown_again_is_not_used() {
    let root = tempfile::tempdir().unwrap();
    indexed_ledger(root.path(), 1);
    let log = fs::File::options().write(true).open(root.path().join("v2/log.jsonl")).unwrap();
    log.set_len(10_000).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    Ledger::at(root.path()).append((0..2_000).map(|_| random_record(&mut random))).unwrap();
    assert!(as_a_new_process_sees_it(root.path()) == by_the_log_alone(root.path()));
}

#[test]
fn records_that_come_during_a_compaction_are_kept() {
    const RECORDS: u64 = 500;
    let root = tempfile::tempdir().unwrap();
    let compactor = indexed_ledger(root.path(), 1);
    std::thread::scope(|threads| {
        let writer = threads.spawn(|| {
            let ledger = Ledger::at(root.path());
            for _ in 0..RECORDS {
                ledger.append([Record::Count("meanwhile".into(), 1)]).unwrap();
            }
        });
        let mut now = NOW;
        while !writer.is_finished() {
            now.0 += 2 * HOUR.as_millis() as u64;
            compactor.tidy(now).unwrap();
        }
    });
    assert_eq!(Ledger::at(root.path()).read(|state| state.counts["meanwhile"]).unwrap(), RECORDS);
}
