//! The one place that reads the time, in milliseconds since 1970.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

/// A file that holds the time, so that tests can move it for several processes at once.
static FAKE: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("COLLISION_GUARD_CLOCK").map(PathBuf::from));

/// The time for claims, windows and heartbeats.
pub fn now() -> u64 {
    FAKE.as_ref()
        .and_then(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok())
        .unwrap_or_else(wall)
}

/// The time to compare with files' own, which no test can move.
#[expect(clippy::disallowed_methods, reason = "this is the clock")]
pub fn wall() -> u64 {
    millis(SystemTime::now())
}

pub fn millis(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
