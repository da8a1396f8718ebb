//! Any log opens, takes a record, and keeps it through compaction.
#![no_main]

use ledger::{Ledger, Record, Remark};

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let root = tempfile::tempdir().unwrap();
    let ledger = Ledger::at(root.path());
    std::fs::create_dir(ledger.dir()).unwrap();
    std::fs::write(ledger.dir().join("log.jsonl"), log).unwrap();
    match ledger.append([Record::Failure(Remark { at: 7, text: "kept".into() })]) {
        Err(ledger::Error::Newer(_)) => return,
        result => result.unwrap(),
    }
    ledger.tidy(1 << 40).unwrap();
    assert_eq!(
        Ledger::at(root.path())
            .read(|state| state.failure.as_ref().map(|failure| failure.at))
            .unwrap(),
        Some(7)
    );
});
