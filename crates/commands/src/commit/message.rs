//! Reads a commit's message from where the command line says.

use std::path::Path;
use std::{fs, io};

use anyhow::Result;
use decision::commands::commit::CommitError;
use guard_cmd::CommitRequest;

use crate::viewpoint::Viewpoint;

/// `None` if it gives none.
pub fn read(viewpoint: &Viewpoint, request: &CommitRequest) -> Result<Option<Vec<u8>>> {
    if let Some(file) = &request.file {
        return Ok(Some(read_file(viewpoint, file)?));
    }
    if !request.message.is_empty() {
        return Ok(Some(request.message.join("\n\n").into()));
    }
    Ok(None)
}

fn read_file(viewpoint: &Viewpoint, file: &Path) -> Result<Vec<u8>> {
    if file == Path::new("-") {
        let mut message = Vec::new();
        io::copy(&mut io::stdin(), &mut message)?;
        return Ok(message);
    }
    fs::read(viewpoint.spell_out(&file.to_string_lossy()))
        .map_err(|cause| CommitError::UnreadableMessage(file.to_owned(), cause.to_string()).into())
}
