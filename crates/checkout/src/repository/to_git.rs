//! From bytes on disk to the blob that `git add` would make of them.
//!
//! Git converts many files in one process only if they are files in a working tree, and these
//! bytes may be old versions that are nowhere on disk. So they go through a scratch repository.
//! It is told each path's conversions outright, as they were worked out in the real one. Then each
//! version in turn is written there under its real name, and one `git hash-object` converts it.
//!
//! Plain text of which only the line ends change needs no git: see [`line_ends`].

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::checkout::{Checkout, Oid};
use super::command::Git;
use super::conversion::{Conversion, Filter, LineEnds};
use super::error::{Error, Result};
use super::known_index::IndexLineEnds;
use super::line_ends::{self, has_crlf};
use super::name::Name;
use super::text::{quote, text};

/// One version of a file that git has to convert.
struct Job<'a> {
    /// Its place among the caller's files.
    position: usize,
    name: Name,
    content: &'a [u8],
    conversion: Conversion,
}

impl Checkout {
    /// The blob that `git add` would make of each content at its path. A path may be given many
    /// times, and need not exist.
    ///
    /// Git's objects and index are not written to. A filter driver runs as it does for `git
    /// status`, so LFS keeps the content in its store, where [`Checkout::to_disk_form`] finds it.
    pub fn to_git_form(&self, files: &[(&Path, &[u8])]) -> Result<Vec<Vec<u8>>> {
        let paths: Vec<&Path> = files.iter().map(|(path, _)| *path).collect();
        let conversions = self.conversions(&paths)?;

        let mut blobs = vec![Vec::new(); files.len()];
        let mut jobs = Vec::new();
        for (position, (name, conversion)) in conversions.into_iter().enumerate() {
            let (_, content) = files[position];
            let keeps_line_ends = conversion.line_ends == LineEnds::Kept || !has_crlf(content);
            if keeps_line_ends && conversion.touches_only_line_ends() {
                blobs[position] = content.to_vec();
            } else {
                jobs.push(Job { position, name, content, conversion });
            }
        }
        self.keep_line_ends_where_the_index_has_crlf(&mut jobs)?;
        let is_plain = |job: &mut Job| {
            job.conversion.touches_only_line_ends() && line_ends::looks_like_text(job.content)
        };
        for job in jobs.extract_if(.., is_plain) {
            blobs[job.position] = match job.conversion.line_ends {
                LineEnds::Kept => job.content.to_vec(),
                LineEnds::Converted | LineEnds::Guessed => line_ends::with_lf(job.content),
            };
        }
        if jobs.is_empty() {
            return Ok(blobs);
        }

        let folder = tempfile::tempdir()?;
        let scratch = Checkout::at(folder.path()).until(self.deadline());
        scratch.git().args(["init", "--quiet", "--template="]).output()?;
        write_attributes(&scratch, &jobs)?;
        let ids = convert(&scratch, self.root(), &jobs)?;
        let mut reader = scratch.blob_reader(u64::MAX);
        for (job, id) in jobs.iter().zip(ids) {
            blobs[job.position] = reader.read_existing(&id)?;
        }
        Ok(blobs)
    }

    /// With `text=auto`, git leaves a file's line ends alone if it was added with CRLF before. The
    /// scratch repository has no index to see that in.
    fn keep_line_ends_where_the_index_has_crlf(&self, jobs: &mut [Job]) -> Result<()> {
        let guessed: Vec<&mut Job> =
            jobs.iter_mut().filter(|job| job.conversion.line_ends == LineEnds::Guessed).collect();
        let mut index = self.known_index.clone().unwrap_or_else(|| IndexLineEnds::of([]));
        if !guessed.iter().all(|job| index.covers(&job.name)) {
            index = IndexLineEnds::of(guessed.iter().map(|job| job.name.clone()));
        }
        for job in guessed {
            if self.has_crlf_in_index(&index, &job.name)? {
                job.conversion.line_ends = LineEnds::Kept;
            }
        }
        Ok(())
    }
}

/// Sets every attribute of every job, in the one file that overrides all other attribute files.
fn write_attributes(scratch: &Checkout, jobs: &[Job]) -> Result<()> {
    let conversions: BTreeMap<&Name, &Conversion> =
        jobs.iter().map(|job| (&job.name, &job.conversion)).collect();
    let mut lines = Vec::new();
    for (name, conversion) in conversions {
        lines.extend(quote(&exact_pattern(name)));
        lines.extend(format!(" {}\n", attributes_for(conversion)).bytes());
    }
    let info = scratch.root().join(".git/info");
    fs::create_dir_all(&info)?;
    Ok(fs::write(info.join("attributes"), lines)?)
}

/// The pattern that matches `name` and nothing else.
fn exact_pattern(name: &Name) -> Vec<u8> {
    let mut pattern = vec![b'/'];
    for &byte in name.as_bytes() {
        if b"*?[\\".contains(&byte) {
            pattern.push(b'\\');
        }
        pattern.push(byte);
    }
    pattern
}

fn attributes_for(conversion: &Conversion) -> String {
    let text = match conversion.line_ends {
        LineEnds::Kept => "-text",
        LineEnds::Converted => "text",
        LineEnds::Guessed => "text=auto",
    };
    let ident = if conversion.expands_ident { "ident" } else { "-ident" };
    let encoding = match &conversion.encoding {
        Some(encoding) => format!("working-tree-encoding={encoding}"),
        None => "!working-tree-encoding".to_owned(),
    };
    let filter = match &conversion.filter {
        Some(filter) => format!("filter={}", filter.name),
        None => "!filter".to_owned(),
    };
    format!("{text} {ident} {encoding} {filter}")
}

/// Stores each job's blob in `scratch`.
fn convert(scratch: &Checkout, real_root: &Path, jobs: &[Job]) -> Result<Vec<Oid>> {
    let mut git = scratch
        .git()
        .setting("core.safecrlf", "false")
        .setting("core.looseCompression", "0")
        // LFS installs its hooks whenever it runs. These are thrown away with the scratch folder.
        .setting("core.hooksPath", scratch.root().join(".git/hooks"));
    let filters = jobs.iter().filter_map(|job| job.conversion.filter.as_ref());
    let filters: BTreeMap<&str, &Filter> = filters.map(|filter| (&*filter.name, filter)).collect();
    for filter in filters.into_values() {
        git = with_filter(git, filter, real_root);
    }

    let mut process = git.args(["hash-object", "-w", "--stdin-paths"]).start()?;
    let mut ids = Vec::new();
    for job in jobs {
        let file = write_file(scratch, job)?;
        process.send([quote(job.name.as_bytes()), b"\n".to_vec()].concat());
        ids.push(process.expect_line()?);
        fs::remove_file(&file)?;
    }
    process.finish()?.into_output()?;
    Ok(ids)
}

/// Writes a job's content under its real name, in place of any folder that an earlier job left.
fn write_file(scratch: &Checkout, job: &Job) -> Result<PathBuf> {
    if !job.name.can_be_tracked() {
        return Err(Error::Failed(format!("invalid path '{}'", text(job.name.as_bytes()))));
    }
    let file = job.name.below(scratch.root());
    if file.is_dir() {
        fs::remove_dir_all(&file)?;
    }
    fs::create_dir_all(file.with_file_name(""))?;
    fs::write(&file, job.content)?;
    Ok(file)
}

/// Sets up `filter` to run in the real checkout, where its script, keys and store are.
fn with_filter(mut git: Git, filter: &Filter, real_root: &Path) -> Git {
    let name = &filter.name;
    let root = real_root.to_string_lossy().replace('\'', r"'\''");
    let enter_root = format!("unset GIT_DIR GIT_WORK_TREE; cd '{root}' || exit; ");
    if let Some(clean) = &filter.clean {
        // In this command, but not in the other, git gives `%` a meaning.
        let enter_root = enter_root.replace('%', "%%");
        git = git.setting(&format!("filter.{name}.clean"), format!("{enter_root}{clean}"));
    }
    if let Some(process) = &filter.process {
        git = git.setting(&format!("filter.{name}.process"), format!("{enter_root}{process}"));
    }
    git.setting(&format!("filter.{name}.required"), filter.is_required.to_string())
}
