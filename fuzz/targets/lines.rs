//! Whatever the versions, a history gives each back exactly, and with nobody's changes or all of them.
#![no_main]

use lines::History;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Few distinct bytes make many equal lines.
    let input: Vec<u8> =
        input.iter().map(|byte| b"ab} \r\n\n\n\n\n\n|"[usize::from(*byte) % 12]).collect();
    let (mut history, mut head) = (History::default(), &[][..]);
    for (turn, version) in input.split(|byte| *byte == b'|').take(12).enumerate() {
        if turn % 5 == 1 {
            head = version;
            history.settle(head);
        }
        history.record(version, [None, Some("a"), Some("b")][turn % 3]);
        history = History::from_bytes(&history.to_bytes()).unwrap();
        assert_eq!(history.content(), version);
        assert_eq!(history.only(head, version, |_| false).unwrap(), head);
        assert_eq!(history.without(head, version, |_| false).unwrap(), version);
        history.lost(version, |name| name == "a");
    }
});
