//! What `revert` says.

use super::left_out::WHY_PRESUMED;
use crate::spelling::PROGRAM;
use crate::text::{Caller, list};

/// Why nothing is undone. Each text holds the lines about what was left out.
#[derive(Debug, thiserror::Error)]
pub enum RevertError {
    /// The chat has changes there, and all of them were left out.
    #[error("nothing was undone.{0}")]
    AllLeftOut(String),
    /// It has none.
    #[error("{0} has no uncommitted changes there{1}")]
    NoChanges(Caller, String),
}

/// What a `revert` did.
#[derive(Debug)]
pub struct Reverted {
    /// Who ran it.
    pub caller: Caller,
    /// The files in which it undid changes.
    pub files: Vec<String>,
    /// Those of them in which some of the changes were only presumed to be the chat's.
    pub presumed: Vec<String>,
    /// Where their earlier contents are saved.
    pub copies: Vec<String>,
}

impl Reverted {
    /// What the command prints.
    pub fn text(&self) -> String {
        let mut text = format!("Undid {}'s changes in {}.", self.caller, list(&self.files));
        if !self.presumed.is_empty() {
            let files = list(&self.presumed);
            text += &format!("\nThat includes presumed changes in {files}. {WHY_PRESUMED}");
        }
        if !self.copies.is_empty() {
            text += &format!("\nWhat was there is saved at {}", list(&self.copies));
        }
        text
    }
}

/// How to undo the presumed changes that were left. `arguments` are their files, quoted for the
/// shell. The text starts with a line end.
pub fn way_to_undo_presumed(caller: Caller, arguments: &[String]) -> String {
    if arguments.is_empty() {
        return String::new();
    }
    format!(
        "\nIf the presumed changes are all {caller}'s, name their files to undo them:\n  \
         {PROGRAM} revert {}",
        arguments.join(" ")
    )
}
