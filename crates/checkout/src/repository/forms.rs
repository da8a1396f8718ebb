//! Whether, and how, a file on disk differs from its blob.
//!
//! Attributes and settings can make git convert a file on its way in and out: its line ends, its
//! encoding, `$Id$`, or anything at all by a filter driver such as LFS. This module only works out
//! which conversions apply to a path. `to_git` and `to_disk` let git carry them out.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkout::Checkout;
use super::config::{Config, is_true};
use super::error::{Error, Result};
use super::names::Name;
use super::text::{fields, text};

/// The attributes that decide conversions. `crlf` is the old name of `text`.
const ATTRIBUTES: [&str; 6] = ["text", "crlf", "eol", "ident", "working-tree-encoding", "filter"];

/// For each attribute of each path, git prints the path, the attribute and its value.
const FIELDS_PER_ATTRIBUTE: usize = 3;

/// How a file's blob relates to its bytes on disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// They are the same.
    AsOnDisk,
    /// Git itself may convert it, for `text`, `eol`, `core.autocrlf`, `ident` or
    /// `working-tree-encoding`.
    Converted,
    /// A configured `filter` driver, such as LFS, converts it.
    Filtered,
}

/// The conversions that apply to one path.
#[derive(Debug, Clone)]
pub(super) struct Conversion {
    pub line_ends: LineEnds,
    /// False if git is sure to leave the line ends of a blob as they are.
    may_write_crlf: bool,
    pub expands_ident: bool,
    pub encoding: Option<String>,
    pub filter: Option<Filter>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LineEnds {
    Kept,
    Converted,
    /// Converted if the content looks like text, and the index's blob has no CRLF.
    Guessed,
}

/// A filter driver, with the settings that matter on the way into git.
#[derive(Debug, Clone)]
pub(super) struct Filter {
    pub name: String,
    /// The command that converts one file.
    pub clean: Option<String>,
    /// The command that converts many files, in both directions.
    pub process: Option<String>,
    pub is_required: bool,
}

/// For some paths, git's name and the conversions.
pub(super) type KnownConversions = Arc<HashMap<PathBuf, (Name, Conversion)>>;

impl Checkout {
    /// The form of each file, by the `.gitattributes` on disk. The files need not exist.
    pub fn forms(&self, paths: &[PathBuf]) -> Result<Vec<Form>> {
        Ok(self.conversions(paths)?.iter().map(|(_, conversion)| conversion.form()).collect())
    }

    /// Asks git once how `paths` are converted. This handle and its later clones then go by that
    /// answer, so they must not be kept for long.
    pub fn remember_conversions(&mut self, paths: &[PathBuf]) -> Result<()> {
        let known = paths.iter().cloned().zip(self.conversions(paths)?).collect();
        self.known_conversions = Arc::new(known);
        Ok(())
    }

    /// Git's name for each path, and its conversions.
    pub(super) fn conversions(
        &self,
        paths: &[impl AsRef<Path>],
    ) -> Result<Vec<(Name, Conversion)>> {
        let known = paths.iter().map(|path| self.known_conversions.get(path.as_ref()).cloned());
        if let Some(all) = known.collect() {
            return Ok(all);
        }
        let names = self.index_names(paths)?;
        let check = self.git().args(["check-attr", "-z", "--stdin"]).args(ATTRIBUTES);
        let output = check.input(&names, 0).output()?;
        let values: Vec<String> =
            fields(&output).chunks_exact(FIELDS_PER_ATTRIBUTE).map(|each| text(each[2])).collect();
        let (values_by_path, _) = values.as_chunks();
        if values_by_path.len() != names.len() {
            return Err(Error::unexpected_output("check-attr"));
        }
        let config = self.config()?;
        let conversions = values_by_path.iter().map(|values| Conversion::new(values, &config));
        Ok(names.into_iter().zip(conversions).collect())
    }
}

impl Conversion {
    fn new(values: &[String; ATTRIBUTES.len()], config: &Config) -> Conversion {
        let [text, crlf, eol, ident, encoding, filter] = values;
        let prefers_crlf = cfg!(windows)
            || config.get("core.autocrlf").is_some_and(is_true)
            || config.get("core.eol").is_some_and(|end| end.eq_ignore_ascii_case("crlf"));
        Conversion {
            line_ends: LineEnds::new(text, crlf, eol, config),
            may_write_crlf: eol == "crlf" || (eol != "lf" && prefers_crlf),
            expands_ident: ident == "set",
            encoding: assigned_value(encoding).map(str::to_owned),
            filter: assigned_value(filter).and_then(|name| Filter::configured(name, config)),
        }
    }

    pub fn form(&self) -> Form {
        if self.filter.is_some() {
            Form::Filtered
        } else if self.line_ends == LineEnds::Kept && self.touches_only_line_ends() {
            Form::AsOnDisk
        } else {
            Form::Converted
        }
    }

    /// Whether a blob goes to the disk as it is, as with `text=auto` on Linux and macOS.
    pub fn checks_out_unchanged(&self) -> bool {
        let keeps_line_ends = self.line_ends == LineEnds::Kept || !self.may_write_crlf;
        keeps_line_ends && self.touches_only_line_ends()
    }

    pub fn touches_only_line_ends(&self) -> bool {
        !self.expands_ident && self.encoding.is_none() && self.filter.is_none()
    }
}

impl LineEnds {
    /// Follows the order of precedence in `gitattributes(5)`.
    fn new(text: &str, crlf: &str, eol: &str, config: &Config) -> LineEnds {
        for value in [text, crlf] {
            match value {
                "set" | "input" => return LineEnds::Converted,
                "unset" => return LineEnds::Kept,
                "auto" => return LineEnds::Guessed,
                _ => {}
            }
        }
        if eol == "lf" || eol == "crlf" {
            LineEnds::Converted
        } else if config.get("core.autocrlf").is_some_and(is_true) {
            LineEnds::Guessed
        } else {
            LineEnds::Kept
        }
    }
}

impl Filter {
    /// Git passes over a `filter` attribute whose driver is not set up on this computer.
    fn configured(name: &str, config: &Config) -> Option<Filter> {
        let setting = |key: &str| match config.get(&format!("filter.{name}.{key}")) {
            None | Some("") => None,
            Some(value) => Some(value.to_owned()),
        };
        let filter = Filter {
            name: name.to_owned(),
            clean: setting("clean"),
            process: setting("process"),
            is_required: setting("required").is_some_and(|value| is_true(&value)),
        };
        let has_command =
            filter.clean.is_some() || filter.process.is_some() || setting("smudge").is_some();
        if has_command || filter.is_required { Some(filter) } else { None }
    }
}

/// The value in `attribute=value`, if the attribute was given one.
fn assigned_value(printed: &str) -> Option<&str> {
    match printed {
        "unspecified" | "set" | "unset" | "" => None,
        value => Some(value),
    }
}
