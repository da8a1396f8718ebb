//! A private index, in which a commit is put together without what others have staged.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;

use super::index::{Entry, SET_ENTRIES, read_entries};
use super::run::{run, run_with_input};
use crate::repository::checkout::{Checkout, Oid};
use crate::repository::error::{Error, Result};
use crate::repository::name::Name;
use crate::repository::names::as_input;
use crate::repository::store::store_blobs;
use crate::repository::stored::{Mode, Stored};
use crate::repository::text::text;

/// Where a file's new blob comes from.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// These bytes are the blob. No conversion or filter touches them.
    GitForm(&'a [u8], Mode),
    /// These bytes as they would be on disk, converted as `git add` would. For a symlink they are
    /// its target.
    DiskForm(&'a [u8], Mode),
    /// Whatever is on disk, with its mode: a file, a symlink or nothing.
    Disk,
    /// The file goes.
    Nowhere,
}

/// How much [`Draft::changes`] shows.
#[derive(Debug, Clone, Copy)]
pub enum Detail {
    /// A patch that `git apply` takes, also for binary files.
    Patch,
    /// How many lines change in each file.
    Stat,
}

/// A private index that starts as HEAD, so that nothing that others staged is in it.
pub struct Draft<'a> {
    pub(super) checkout: &'a Checkout,
    pub(super) folder: tempfile::TempDir,
    /// The commit that it started as.
    pub base: Option<Oid>,
}

/// Content that is to be stored for a file.
struct NewBlob<'a> {
    name: &'a Name,
    content: &'a [u8],
    mode: Mode,
}

impl Checkout {
    /// Starts a private index.
    pub fn draft(&self) -> Result<Draft<'_>> {
        let base = self.patient().head()?;
        let draft = Draft { checkout: self, folder: tempfile::tempdir()?, base };
        if let Some(base) = &draft.base {
            // The file times in the shared index spare git from reading every file again.
            match copy_with_its_time(&self.git_dir().join("index"), &draft.index()) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                copied => copied?,
            }
            run(&mut draft.git(&["read-tree", "--reset", base]))?;
        }
        Ok(draft)
    }

    /// Puts HEAD's version of `paths` on disk, mode and all. The index is left alone.
    ///
    /// A git that is killed leaves a file missing or half written. So it writes into `spare_folder`,
    /// which lies in the checkout, and each file is moved from there. Only in a folder that is
    /// mounted from elsewhere does it write in place.
    pub fn check_out(&self, paths: &[PathBuf], spare_folder: &Path) -> Result<()> {
        let names = self.patient().index_names(paths)?;
        let draft = self.draft()?;
        let below_root = spare_folder.strip_prefix(self.root()).unwrap_or(spare_folder);
        let prefix = format!("--prefix={}/", below_root.display()).replace(MAIN_SEPARATOR, "/");
        draft.run_on_names(&["checkout-index", "--force", &prefix], names.iter().collect())?;
        let mut on_other_disks = Vec::new();
        for name in &names {
            let path = name.below(self.root());
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            match fs::rename(name.below(spare_folder), path) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                    on_other_disks.push(name)
                }
                moved => moved?,
            }
        }
        draft.run_on_names(&["checkout-index", "--force"], on_other_disks)
    }
}

impl Draft<'_> {
    /// Its entries for `paths`.
    pub fn entries(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        self.entries_of(&self.checkout.patient().index_names(paths)?)
    }

    /// Gives each of `paths` the entry at the same place in `entries`.
    pub fn set_entries(&self, paths: &[PathBuf], entries: &[Entry]) -> Result<()> {
        let checkout = self.checkout.patient();
        let names = checkout.index_names(paths)?;
        let input = checkout.index_info(names.iter().zip(entries))?;
        run_with_input(&mut self.git(&SET_ENTRIES), &input)?;
        Ok(())
    }

    /// Stages `files`, and returns their new entries. This can be called any number of times, so
    /// that the caller need not hold all content in memory at once.
    pub fn stage(&self, files: &[(PathBuf, Source)]) -> Result<Vec<Entry>> {
        let checkout = self.checkout.patient();
        let paths: Vec<&PathBuf> = files.iter().map(|(path, _)| path).collect();
        let names = checkout.index_names(&paths)?;

        let mut ready = Vec::new();
        let mut to_convert = Vec::new();
        let mut from_disk = Vec::new();
        let mut removed = Vec::new();
        for ((_, source), name) in files.iter().zip(&names) {
            // Git would pass over such a file with no more than a remark.
            if !name.can_be_tracked() {
                return Err(Error::Failed(format!("invalid path '{}'", text(name.as_bytes()))));
            }
            match *source {
                Source::GitForm(content, mode)
                | Source::DiskForm(content, mode @ Mode::Symlink) => {
                    ready.push(NewBlob { name, content, mode });
                }
                Source::DiskForm(content, mode) => to_convert.push(NewBlob { name, content, mode }),
                Source::Disk => from_disk.push(name),
                Source::Nowhere => removed.push(name),
            }
        }

        let converted = convert(&checkout, &to_convert)?;
        for (blob, content) in to_convert.into_iter().zip(&converted) {
            ready.push(NewBlob { content, ..blob });
        }
        self.set(&removed, &ready)?;
        self.run_on_names(&["update-index", "--add", "--remove", "--replace"], from_disk)?;
        self.entries_of(&names)
    }

    /// How it differs from the commit that it started as. No setting changes the patch's format.
    pub fn changes(&self, detail: Detail) -> Result<Vec<u8>> {
        let checkout = self.checkout.patient();
        let base = self.base_or_empty_tree()?;
        let options: &[&str] = match detail {
            Detail::Patch => &["--patch", "--binary"],
            Detail::Stat => &["--stat=100", "--summary"],
        };
        let diff = checkout.git().env("GIT_INDEX_FILE", self.index());
        diff.args(["diff-index", "--cached", "-M"]).args(options).args([&base, "--"]).output()
    }

    pub(super) fn base_or_empty_tree(&self) -> Result<Oid> {
        if let Some(base) = &self.base {
            return Ok(base.clone());
        }
        let hash = self.checkout.patient().git().args(["hash-object", "-t", "tree", "--stdin"]);
        Ok(text(&hash.output()?).trim_end().to_owned())
    }

    /// Git as the user would run it, on this index.
    pub(super) fn git(&self, args: &[&str]) -> Command {
        let mut command = self.checkout.git_as_user(args);
        command.env("GIT_INDEX_FILE", self.index());
        command
    }

    fn index(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    fn entries_of(&self, names: &[Name]) -> Result<Vec<Entry>> {
        read_entries(self.checkout.patient().git().env("GIT_INDEX_FILE", self.index()), names)
    }

    /// Takes the `removed` files out, and stores and enters the `blobs`.
    fn set(&self, removed: &[&Name], blobs: &[NewBlob]) -> Result<()> {
        if removed.is_empty() && blobs.is_empty() {
            return Ok(());
        }
        let checkout = self.checkout.patient();
        let contents: Vec<&[u8]> = blobs.iter().map(|blob| blob.content).collect();
        let ids = store_blobs(checkout.git(), &contents)?;

        let mut names = removed.to_vec();
        let mut entries: Vec<Entry> = vec![None; removed.len()];
        for (blob, id) in blobs.iter().zip(ids) {
            names.push(blob.name);
            entries.push(Some(Stored { id, mode: blob.mode }.to_entry()));
        }
        let input = checkout.index_info(names.into_iter().zip(&entries))?;
        run_with_input(&mut self.git(&SET_ENTRIES), &input)?;
        Ok(())
    }

    /// Runs a command that reads the names of its files from its input.
    fn run_on_names(&self, args: &[&str], names: Vec<&Name>) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        // A file monitor may not have seen the latest write yet.
        let mut command = self.git(&["-c", "core.fsmonitor="]);
        run_with_input(command.args(args).args(["-z", "--stdin"]), &as_input(&names))?;
        Ok(())
    }
}

fn convert(checkout: &Checkout, blobs: &[NewBlob]) -> Result<Vec<Vec<u8>>> {
    let paths: Vec<PathBuf> = blobs.iter().map(|blob| blob.name.below(checkout.root())).collect();
    let files: Vec<(&Path, &[u8])> =
        paths.iter().zip(blobs).map(|(path, blob)| (path.as_path(), blob.content)).collect();
    checkout.to_git_form(&files)
}

/// Git distrusts the entries that are as new as the index itself, since their files may have
/// changed again within the same tick. A copy with a later time would hide such a change.
fn copy_with_its_time(from: &Path, to: &Path) -> io::Result<()> {
    let time = fs::metadata(from)?.modified()?;
    fs::copy(from, to)?;
    File::options().write(true).open(to)?.set_modified(time)
}
