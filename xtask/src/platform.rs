//! The six platforms that the plugin ships for.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

/// A system and a processor.
#[derive(Clone, Copy, PartialEq)]
pub struct Platform {
    /// Its folder under `native/`, which `hooks/binary.ts` and `bin/` look for.
    pub name: &'static str,
    /// The Rust target that releases are built for.
    pub triple: &'static str,
}

/// Linux is static, so that no user's glibc is too old.
pub const ALL: [Platform; 6] = [
    Platform { name: "linux-x64", triple: "x86_64-unknown-linux-musl" },
    Platform { name: "linux-arm64", triple: "aarch64-unknown-linux-musl" },
    Platform { name: "macos-x64", triple: "x86_64-apple-darwin" },
    Platform { name: "macos-arm64", triple: "aarch64-apple-darwin" },
    Platform { name: "windows-x64", triple: "x86_64-pc-windows-gnu" },
    Platform { name: "windows-arm64", triple: "aarch64-pc-windows-gnullvm" },
];

impl Platform {
    /// This machine's.
    pub fn host() -> Result<Self> {
        ALL.into_iter()
            .find(|platform| platform.name.starts_with(OS) && platform.triple.starts_with(ARCH))
            .with_context(|| format!("Collision Guard does not run on {OS} {ARCH}"))
    }

    /// Reads `--target`.
    pub fn parse(triple: &str) -> Result<Self> {
        ALL.into_iter()
            .find(|platform| platform.triple == triple)
            .with_context(|| format!("choose from {}", ALL.map(|known| known.triple).join(", ")))
    }

    /// Whether its system is Windows.
    pub fn is_windows(self) -> bool {
        self.name.starts_with("windows")
    }

    /// The binary's file name.
    pub fn binary(self) -> &'static str {
        if self.is_windows() { "collision-guard.exe" } else { "collision-guard" }
    }
}
