//! Reads as little of a chat's transcript as each question needs. One that cannot be read says no.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use hook_io::codex::transcript::{self, END_BYTES, START_BYTES};

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux lists terminals"))]
pub fn was_started_in_terminal(path: &Path) -> bool {
    read(path, 0, START_BYTES).is_ok_and(|start| transcript::was_started_in_terminal(&start))
}

pub fn has_failed(path: &Path, command_id: &str) -> bool {
    let offset = recorder::files::size(path).saturating_sub(END_BYTES);
    read(path, offset, END_BYTES).is_ok_and(|end| transcript::has_failed(&end, command_id))
}

fn read(path: &Path, offset: u64, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(most_bytes as usize);
    file.take(most_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
