//! Any arguments are classified, and a command that changes something is always judged.
#![no_main]

use shell::{GitCall, Word};

libfuzzer_sys::fuzz_target!(|line: &str| {
    let word = |text: &str| match text {
        "?" => Word::One,
        "??" => Word::Unknown,
        text => Word::Known(text.into()),
    };
    let mut words = line.split([' ', '\n']);
    let env = words
        .next()
        .and_then(|first| first.split_once('='))
        .map(|(name, value)| (name.into(), word(value)));
    let call = GitCall {
        cwd: "/r".into(),
        args: words.map(word).collect(),
        env: env.into_iter().collect(),
        stdin: None,
    };
    let plan = checkout::plan(&call);
    assert!(plan.may_reach || !(plan.changes_files || plan.moves_refs));
});
