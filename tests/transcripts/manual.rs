//! The manual's examples are the product's own words.

use std::fs;
use std::path::Path;

fn texts(folder: &str) -> String {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn every_example_stands_in_a_snapshot() {
    let (manual, snapshots) = (texts("docs"), texts("tests/transcripts/snapshots"));
    let examples: Vec<&str> =
        manual.split("```transcript").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 5);
    for line in examples.iter().flat_map(|example| example.lines()) {
        assert!(snapshots.contains(line), "no snapshot holds {line:?}");
    }
}
