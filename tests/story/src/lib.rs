//! Tells stories of chats that talk to the real binary, as the hooks module does.
//!
//! A [`Story`] is a throwaway home with one repository in it, under a clock that the test moves. A
//! [`Chat`] plays both the hooks module and Claude Code's tools. What happens is written down as a
//! transcript, which a test can keep as a snapshot or print when it fails.
#![expect(clippy::disallowed_methods, reason = "tests run the binary, bash and git")]

mod chat;
mod child;
#[cfg(unix)]
mod interruption;
mod story;
mod tools;

pub use chat::{Chat, Outcome};
#[cfg(unix)]
pub use interruption::FullDisk;
pub use story::{INDEX, Ran, Story};
pub use tools::{StartedCall, Tool};
