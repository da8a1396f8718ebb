//! What `restore` says about each file.

use crate::spelling::PROGRAM;
use crate::text::{count, plain, shortened, word};

const MOST_LINES_SHOWN: usize = 20;
const MOST_CHARS_OF_A_LINE: usize = 200;

/// What came back into a file.
#[derive(Debug, Clone, Copy)]
pub enum Restored {
    /// The file itself.
    File,
    /// Its deletion.
    Deletion,
    /// This many lines. With none, it was a whole version.
    Lines(usize),
}

/// The sentence for `file`.
pub fn explain_restored(file: &str, restored: Restored) -> String {
    let name = word(file);
    match restored {
        Restored::File => format!("Restored {name}, which had been deleted."),
        Restored::Deletion => format!("Restored the deletion of {name}."),
        Restored::Lines(0) => format!("Restored the lost version of {name}."),
        Restored::Lines(lines) => format!("Restored {} to {name}.", count(lines, "line")),
    }
}

/// What follows that sentence if the file still lacks work. `argument` is its path for the shell.
pub fn explain_earlier_loss(argument: &str) -> String {
    format!(
        " It had lost other work before that, and `{PROGRAM} restore {argument}` brings that \
         back."
    )
}

/// The sentence for a file that has its new name again.
pub fn explain_restored_move(from: &str, to: &str) -> String {
    format!("Restored the move of {} to {}.", word(from), word(to))
}

/// The error for a move of a file whose content the guard has not saved.
pub fn explain_unsaved_move(from: &str, to: &str) -> String {
    let (from, to) = (word(from), word(to));
    format!("{from} had been moved to {to}, of which no copy was saved. It is left as it is.")
}

/// The error for a move of a file that has changed since. `copy` is where the moved file is saved.
pub fn explain_outdated_move(from: &str, to: &str, copy: &str) -> String {
    let (from, to, copy) = (word(from), word(to), word(copy));
    format!(
        "{from} has changed since it was moved to {to}, so it is left as it is.\nThe moved file is \
         saved at {copy}"
    )
}

/// The error for a file or folder that was named, and has lost nothing.
pub fn explain_no_loss(place: &str) -> String {
    format!(
        "no chat is known to have lost lines from {}; `restore` with no file lists what can be \
         brought back",
        word(place)
    )
}

/// The error for a `file` into which the `lost_lines` no longer fit. `copy` is where the version
/// before the loss is saved.
pub fn explain_clash(file: &str, lost_lines: &[Vec<u8>], copy: Option<&str>) -> String {
    let name = word(file);
    let mut text =
        format!("other changes have taken the place of the lost work, so {name} is left as it is.");
    if !lost_lines.is_empty() {
        text += " The lost lines:";
    }
    for line in lost_lines.iter().take(MOST_LINES_SHOWN) {
        let line = String::from_utf8_lossy(line).replace('\t', "    ");
        text += &format!("\n  | {}", plain(&shortened(line.trim_end(), MOST_CHARS_OF_A_LINE)));
    }
    if lost_lines.len() > MOST_LINES_SHOWN {
        text += &format!("\n  and {} more", lost_lines.len() - MOST_LINES_SHOWN);
    }
    if let Some(copy) = copy {
        text += &format!("\nThe version before the loss is saved at {}", word(copy));
    }
    text
}
