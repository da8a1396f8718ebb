//! The real disk, in the shape that the `shell` crate asks for.

use std::fs;
use std::path::Path;

/// The call waits while a script or a patch is read, so a large one is left unread.
const MAX_FILE_BYTES: u64 = 256 << 10;

/// The real disk, for reading a command line.
pub struct Disk;

impl shell::Files for Disk {
    fn is_dir(&self, path: &Path) -> Option<bool> {
        Some(path.metadata().ok()?.is_dir())
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn read(&self, file: &Path) -> Option<String> {
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
            return None;
        }
        fs::read_to_string(file).ok()
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let Ok(entries) = fs::read_dir(folder) else {
            return Vec::new();
        };
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}
