//! Hook transcripts: each test is a story of several chats and the real binary. Read its snapshot.

/// A `case!` whose transcript is a snapshot.
macro_rules! story {
    ($(#[$attribute:meta])* $name:ident, |$story:ident, $a:ident, $b:ident| $body:block) => {
        crate::verbs::case!($(#[$attribute])* $name, |$story, $a, $b| {
            $body
            insta::assert_snapshot!(stringify!($name), $story.transcript(), "");
        });
    };
}

mod carrying;
mod chats;
mod codex;
mod commit;
mod diff;
mod dropped;
mod failures;
mod false_alarms;
mod fewer_questions;
mod for_another_chat;
mod git;
mod guard;
#[cfg(unix)]
mod hook_tools;
mod keys;
mod leftovers;
mod lines;
mod manual;
mod merging;
mod ordinary_tools;
mod overlap;
mod person;
mod question;
mod repeat;
mod restore;
mod revert;
mod secrets;
mod shell;
mod subagents;
mod suggestions;
mod sync;
mod unforeseen;
mod verbs;
mod who;
#[cfg(windows)]
mod windows;
mod worktree;
