//! Endurance tests, against the real binary.
//!
//! All of them are seeded, so a failure comes back when the test is run again. `cargo xtask stress`
//! sets `STRESS_LONG`, which makes each of them run many more rounds.
#![cfg(unix)]

mod concurrency;
mod faults;
mod interleaving;
mod interrupted;
mod kills;
mod large_checkout;
mod limits;
#[cfg(target_os = "linux")]
mod memory;
mod merging_back;
mod property;
mod read_only;
mod support;
mod sync;
