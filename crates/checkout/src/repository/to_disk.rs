//! From a blob to the bytes that `git checkout` would put on disk.
//!
//! The content is stored in a temporary object folder. Then one `git cat-file --filters`, run in
//! the real checkout, converts each blob as if it were at its path.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::blobs::fits_on_a_line;
use super::checkout::{Checkout, Oid};
use super::command::Git;
use super::conversion::Form;
use super::error::{Error, Result};
use super::line_ends;
use super::name::Name;
use super::store::store_blobs;

const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/";

impl Checkout {
    /// What `git checkout` would put on disk for each blob at its path. LFS content comes from the
    /// local store and is never downloaded, so content that is not there is an error.
    pub fn to_disk_form(&self, files: &[(&Path, &[u8])]) -> Result<Vec<Vec<u8>>> {
        let paths: Vec<&Path> = files.iter().map(|(path, _)| *path).collect();
        let conversions = self.conversions(&paths)?;

        let mut on_disk = vec![Vec::new(); files.len()];
        let (mut positions, mut names, mut blobs) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (name, conversion)) in conversions.iter().enumerate() {
            let (_, blob) = files[position];
            if conversion.checks_out_unchanged() {
                on_disk[position] = blob.to_vec();
            } else if conversion.checks_out_with_crlf()
                && !blob.contains(&b'\r')
                && line_ends::looks_like_text(blob)
            {
                on_disk[position] = line_ends::with_crlf(blob);
            } else {
                positions.push(position);
                names.push(name.clone());
                blobs.push(blob);
            }
        }
        if positions.is_empty() {
            return Ok(on_disk);
        }

        let scratch = tempfile::tempdir()?;
        let git = || {
            let git = self.git().env("GIT_OBJECT_DIRECTORY", scratch.path());
            git.setting("core.looseCompression", "0")
        };
        let ids = store_blobs(git(), &blobs)?;
        let contents = convert_blobs(with_local_lfs(git(), scratch.path()), &ids, &names)?;
        for (position, content) in positions.into_iter().zip(contents) {
            // LFS can be set up to hand the pointer back, and to call that a success.
            let (_, conversion) = &conversions[position];
            if conversion.form() == Form::Filtered && content.starts_with(LFS_POINTER_START) {
                let path = paths[position].display();
                return Err(Error::Failed(format!("LFS did not give the content of {path}")));
            }
            on_disk[position] = content;
        }
        Ok(on_disk)
    }
}

/// Lets LFS smudge every file, with a server that cannot be reached because it is no address.
fn with_local_lfs(git: Git, scratch: &Path) -> Git {
    git.env("GIT_LFS_SKIP_SMUDGE", "0")
        .setting("lfs.url", "file:///no-download")
        .setting("lfs.standalonetransferagent", "")
        .setting("lfs.remote.searchall", "false")
        .setting("lfs.transfer.maxretries", "1")
        .setting("lfs.fetchinclude", "")
        .setting("lfs.fetchexclude", "")
        // LFS installs its hooks whenever it runs. These are thrown away with the scratch folder.
        .setting("core.hooksPath", scratch.join("hooks"))
}

/// Each of the blobs `ids`, converted for the disk as if it had the name beside it.
pub(super) fn convert_blobs(git: Git, ids: &[Oid], names: &[Name]) -> Result<Vec<Vec<u8>>> {
    let mut requests = Vec::new();
    for (id, name) in ids.iter().zip(names) {
        // Git would take a blank at the start of the name for a part of the gap before it.
        let starts_blank = name.as_bytes().first().is_some_and(u8::is_ascii_whitespace);
        let gap: &[u8] = if starts_blank { b" ./" } else { b" " };
        requests.push([id.as_bytes(), gap, name.as_bytes()].concat());
    }

    // The size that git can print is the one before conversion. So each content is put after a
    // random line, which no file holds.
    let separator = format!("{:016x}", RandomState::new().hash_one(ids));
    let git = git.args(["cat-file", "--filters", &format!("--batch={separator}")]);
    let output = if requests.iter().all(|request| fits_on_a_line(request)) {
        git.input(requests, b'\n').output()?
    } else {
        git.arg("-z").input(requests, 0).output()?
    };

    let separator = separator + "\n";
    let mut contents: Vec<Vec<u8>> = Vec::new();
    for line in output.split_inclusive(|&byte| byte == b'\n') {
        if line == separator.as_bytes() {
            contents.push(Vec::new());
        } else if let Some(content) = contents.last_mut() {
            content.extend(line);
        }
    }
    if contents.len() != ids.len() {
        return Err(Error::unexpected_output("cat-file"));
    }
    for content in &mut contents {
        // Git adds a line end to each.
        content.pop();
    }
    Ok(contents)
}
