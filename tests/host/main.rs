//! Tests of the plugin inside the real Claude Code, with a scripted model.
//!
//! The transcript tests cover the rules by talking to the binary directly. These cover what only
//! the real host can show: that the hooks fire, that the dialog appears and can be answered, and
//! that the model is told what it should be. `tests/rig` explains how a test drives a chat.
//!
//! In each test, `you` is the chat under test, and `peer` is another open chat in its checkout.

mod background;
mod chats;
#[cfg(target_os = "linux")]
mod codex;
mod day;
mod everybody;
mod failing;
mod lines;
mod mcp;
mod names;
mod overlap;
mod powershell;
mod question;
mod real_command;
#[cfg(target_os = "linux")]
mod sandbox;
mod shell;
mod slash;
mod support;
