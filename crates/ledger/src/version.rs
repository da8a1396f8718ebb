//! What a file's journal says about each version of the file.

use std::ops::Not;

use pathnorm::FileKey;
use serde::{Deserialize, Serialize};
use terms::{Actor, CallId, DiskTime, Time};

/// A number that changes whenever a file does. It is made from the file's size and dates, so
/// comparing two stamps needs no reading.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    /// The stamp of a file that does not exist.
    pub const ABSENT: Stamp = Stamp(0);
}

/// One thing that happened to a file. Most entries come with content, which the journal holds too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The file got a new version. The content is exactly the bytes on disk.
    Version(Version),
    /// From here on, git's HEAD held this blob for the file, or none. The content is the blob's.
    Committed(Option<String>),
    /// Git found no uncommitted change in the version before this entry.
    Clean,
}

impl Entry {
    /// The version, if the entry is one.
    pub fn version(&self) -> Option<&Version> {
        match self {
            Entry::Version(version) => Some(version),
            Entry::Committed(_) | Entry::Clean => None,
        }
    }
}

/// One state of a file, and who brought it about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    /// What was there.
    pub kind: Kind,
    /// Its stamp.
    pub stamp: Stamp,
    /// When it was recorded.
    pub at: Time,
    /// The same, for comparing with the dates of files.
    pub seen: DiskTime,
    /// The call that made it. `None` stands for the person, or for a change that may be anybody's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maker: Option<Maker>,
    /// The editing calls on this file that were under way. Each may have a part in this version.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits_under_way: Vec<CallId>,
    /// The guard worked this version out, and never saw it on disk.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_inferred: bool,
    /// The file was moved here from this path. The earlier entries are that path's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<FileKey>,
    /// The file is gone because it was moved to this path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<FileKey>,
}

/// What is at a path.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Nothing, or nothing that git could hold.
    #[default]
    Absent,
    /// A regular file with these Unix permission bits.
    File(u32),
    /// A symbolic link. Its content is its target.
    Symlink,
}

impl Kind {
    /// Whether git would give it the mode `100755`.
    pub fn is_executable(self) -> bool {
        matches!(self, Kind::File(permissions) if permissions & 0o100 != 0)
    }
}

/// The call that made a version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Maker {
    /// Who made the call.
    pub actor: Actor,
    /// The call.
    pub call: CallId,
    /// Why the guard takes the version for that call's.
    pub basis: Basis,
    /// The call did not build on what the file held. It put something else in its place.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub replaced_whole: bool,
    /// The file changed so long after the call began that the person may have saved it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_late: bool,
}

/// Why the guard takes a version for a call's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Known: the call's own input states this change.
    Stated,
    /// Known: the call named the file.
    Named,
    /// The file changed while the call ran. The person may have typed meanwhile.
    Presumed,
    /// The call ran git or `collision-guard`, which moved lines around. It wrote none of them.
    Rearranged,
}
