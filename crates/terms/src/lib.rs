//! The few small types that the other crates use to talk to each other.
//!
//! They live here so that `ledger`, `decision` and `hook-io` can share them without knowing each
//! other. Nothing here touches the disk or the clock.

mod characters;
mod ids;
mod statement;
mod time;

pub use characters::is_unprintable;
pub use ids::{Actor, AgentId, CallId, ChatId};
pub use statement::{Hunk, HunkLine, Statement};
pub use time::{DAY, DiskTime, HOUR, MINUTE, Time};
