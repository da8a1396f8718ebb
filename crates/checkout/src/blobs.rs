//! The committed and staged versions of files.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use crate::git::{Git, text};
use crate::{Checkout, Layer, Oid, Result};

/// The size of the largest version that is read into memory.
pub const MAX_BLOB: u64 = 5 << 20;

/// One version of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blob {
    /// The layer has no such file.
    Absent,
    /// It is larger than [`MAX_BLOB`].
    TooLarge,
    /// Its content.
    Bytes(Vec<u8>),
}

impl Checkout {
    /// Each file's version in `layer`, with the line ends that git would give it on disk.
    /// One process reads them all; a second runs only if line ends may need converting.
    pub fn read(&self, layer: Layer, paths: &[PathBuf]) -> Result<Vec<Blob>> {
        if layer == Layer::Worktree {
            return paths.iter().map(|path| Ok(on_disk(path)?)).collect();
        }
        self.read_commit(tree_of(layer), paths)
    }

    /// Like [`Checkout::read`], for the versions in `commit`.
    pub fn read_commit(&self, commit: &str, paths: &[PathBuf]) -> Result<Vec<Blob>> {
        let mut found = self.objects(commit, paths, true)?;
        let mut unsure = Vec::new();
        for (path, object) in paths.iter().zip(&mut found) {
            if let (Some((id, Blob::Bytes(bytes))), Some(name)) = (object, self.name(path))
                && may_convert(bytes, path)
            {
                unsure.push(([id.as_bytes(), b" ", &name].concat(), bytes));
            }
        }
        if let Some((first, _)) = unsure.first() {
            // The size that git prints is the one before conversion, so a header that no file
            // holds has to part the contents.
            let header = format!(
                "{:x}",
                std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), first)
            );
            let requests: Vec<_> = unsure.iter().map(|(request, _)| request.clone()).collect();
            let git = self.git().args(["cat-file", "--filters", &format!("--batch={header}")]);
            let output = batch(git, &requests).bytes()?;
            let header = header + "\n";
            let mut contents: Vec<Vec<u8>> = Vec::new();
            for line in output.split_inclusive(|&byte| byte == b'\n') {
                match contents.last_mut() {
                    Some(content) if line != header.as_bytes() => content.extend(line),
                    _ => contents.push(Vec::new()),
                }
            }
            for ((_, bytes), mut content) in unsure.into_iter().zip(contents) {
                content.pop();
                *bytes = content;
            }
        }
        Ok(found.into_iter().map(|object| object.map_or(Blob::Absent, |(_, blob)| blob)).collect())
    }

    /// Each file's blob in `layer`, by one process. The files on disk have none.
    pub fn blob_ids(&self, layer: Layer, paths: &[PathBuf]) -> Result<Vec<Option<Oid>>> {
        match layer {
            Layer::Worktree => Ok(vec![None; paths.len()]),
            _ => self.blob_ids_in(tree_of(layer), paths),
        }
    }

    pub(crate) fn blob_ids_in(&self, tree: &str, paths: &[PathBuf]) -> Result<Vec<Option<Oid>>> {
        let found = self.objects(tree, paths, false)?;
        Ok(found.into_iter().map(|object| object.map(|(id, _)| id)).collect())
    }

    fn objects(
        &self,
        tree: &str,
        paths: &[PathBuf],
        content: bool,
    ) -> Result<Vec<Option<(Oid, Blob)>>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let request =
            |path: &PathBuf| [tree.as_bytes(), b":", &self.name(path).unwrap_or_default()].concat();
        let requests: Vec<_> = paths.iter().map(request).collect();
        let git = self.git().args(["cat-file", if content { "--batch" } else { "--batch-check" }]);
        batch(git, &requests).stream(move |output| {
            requests.iter().map(|request| next_object(output, request, content)).collect()
        })
    }
}

fn tree_of(layer: Layer) -> &'static str {
    if layer == Layer::Head { "HEAD" } else { ":0" }
}

/// Feeds `cat-file`. Its `-z` needs git 2.38, so only names with a line end in them get it.
fn batch(git: Git, requests: &[Vec<u8>]) -> Git {
    match requests.iter().flatten().any(|byte| b"\r\n".contains(byte)) {
        true => git.args(["-z"]).input(requests, 0),
        false => git.input(requests, b'\n'),
    }
}

fn next_object(
    output: &mut dyn BufRead,
    request: &[u8],
    content: bool,
) -> io::Result<Option<(Oid, Blob)>> {
    let mut header = Vec::new();
    output.read_until(b'\n', &mut header)?;
    let header = text(&header);
    let fields: Vec<_> = header.split_whitespace().collect();
    let (id, kind, size) = match fields[..] {
        [id, kind, size] if !id.contains(':') => {
            (id, kind, size.parse::<u64>().map_err(io::Error::other)?)
        }
        [id, _] if !id.contains(':') => return Ok(None),
        _ => {
            // Git repeats a request that it cannot meet, line ends and all.
            for _ in request.iter().filter(|&&byte| byte == b'\n') {
                output.skip_until(b'\n')?;
            }
            return Ok(None);
        }
    };
    let mut blob = Blob::TooLarge;
    if content {
        let mut rest = output.take(size + 1);
        if size <= MAX_BLOB {
            let mut bytes = vec![0; size as usize];
            rest.read_exact(&mut bytes)?;
            blob = Blob::Bytes(bytes);
        }
        io::copy(&mut rest, &mut io::sink())?;
    }
    Ok((kind == "blob").then(|| (id.into(), blob)))
}

fn on_disk(path: &Path) -> io::Result<Blob> {
    if !path.is_file() {
        return Ok(Blob::Absent);
    }
    let mut bytes = Vec::new();
    let size = File::open(path)?.take(MAX_BLOB + 1).read_to_end(&mut bytes)?;
    Ok(if size as u64 > MAX_BLOB { Blob::TooLarge } else { Blob::Bytes(bytes) })
}

/// Git only ever adds carriage returns on the way to disk, so a file that has none settles it.
fn may_convert(stored: &[u8], path: &Path) -> bool {
    stored.contains(&b'\n')
        && !matches!(on_disk(path), Ok(Blob::Bytes(bytes)) if bytes.contains(&b'\n') && !bytes.contains(&b'\r'))
}
