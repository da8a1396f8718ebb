//! `who`.

use crate::verbs::share_a_file;

story!(who_lists_the_changes_by_chat, |story, a, b| {
    share_a_file(story, &mut a, &mut b);
    b.guard("who @index.js");
    a.write("logo.png", "\0");
    story.person("collision-guard who logo.png; collision-guard who src/util.js; collision-guard who nothing");
});

// A chat's own process keeps what it has worked out of a long journal. A shell's process starts anew.
crate::verbs::case!(a_chat_and_a_shell_agree_as_a_long_journal_grows_and_changes, |story, a, b| {
    let check = |chat: &mut story::Chat, expected: &str| {
        let in_chat = chat.guard("who index.js");
        assert_eq!(in_chat.trim(), chat.sh("collision-guard who index.js").output.trim());
        assert!(in_chat.contains(expected), "{in_chat}");
    };
    for round in 0..10 {
        a.edit("index.js", "one\n", &format!("one\nfirst {round}\n"));
        b.edit("index.js", "ten\n", &format!("ten\nsecond {round}\n"));
    }
    check(&mut a, "(a): lines 2-11");
    a.edit("index.js", "one\n", "one\nlater\n");
    check(&mut a, "(a): lines 2-12");
    a.guard("take b");
    check(&mut a, "(a): lines 2-12, 22-31");
});
