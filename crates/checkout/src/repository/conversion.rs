//! Whether, and how, a file on disk differs from its blob.
//!
//! Attributes and settings can make git convert a file on its way in and out: its line ends, its
//! encoding, `$Id$`, or anything at all by a filter driver such as LFS. This module only says what
//! they mean. `forms` asks git for them, and `to_git` and `to_disk` have them carried out.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::config::{Config, is_true};
use super::name::Name;

/// The attributes that decide conversions. `crlf` is the old name of `text`.
pub(super) const ATTRIBUTES: [&str; 6] =
    ["text", "crlf", "eol", "ident", "working-tree-encoding", "filter"];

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
    /// Git is sure to write CRLF wherever it converts line ends.
    surely_writes_crlf: bool,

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

impl Conversion {
    pub fn new(values: &[String; ATTRIBUTES.len()], config: &Config) -> Conversion {
        let [text, crlf, eol, ident, encoding, filter] = values;
        let prefers_crlf = cfg!(windows)
            || config.get("core.autocrlf").is_some_and(is_true)
            || config.get("core.eol").is_some_and(|end| end.eq_ignore_ascii_case("crlf"));
        let is_input = |value: &str| value.eq_ignore_ascii_case("input");
        let has_autocrlf =
            config.get("core.autocrlf").is_some_and(|it| is_true(it) && !is_input(it));
        let asks_for_lf = eol == "lf" || is_input(text) || is_input(crlf);
        Conversion {
            surely_writes_crlf: eol == "crlf" || (has_autocrlf && !asks_for_lf),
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

    /// Whether all that happens to plain text on its way to the disk is that LF becomes CRLF.
    pub fn checks_out_with_crlf(&self) -> bool {
        self.line_ends != LineEnds::Kept && self.surely_writes_crlf && self.touches_only_line_ends()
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
