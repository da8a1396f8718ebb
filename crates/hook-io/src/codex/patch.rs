//! Reads a patch in Codex's own format.
//!
//! ```text
//! *** Begin Patch
//! *** Add File: new.txt
//! +its only line
//! *** Update File: old.txt
//! *** Move to: renamed.txt
//! @@
//! -one
//! +two
//! *** Delete File: gone.txt
//! *** End Patch
//! ```

use std::path::{Path, PathBuf};

use shell::{How, Write};
use terms::{Hunk, HunkLine, Statement};

/// The part of a patch that is about one file. Codex rejects a patch that has two for the same.
enum Section {
    /// This also replaces a file that is there.
    Add {
        path: PathBuf,
        text: String,
    },
    Delete {
        path: PathBuf,
    },
    Update {
        path: PathBuf,
        new_path: Option<PathBuf>,
        hunks: Vec<Hunk>,
    },
}

/// The writes of `patch`, in order, when it is applied in `folder`.
pub(super) fn writes(patch: &str, folder: &Path) -> Vec<Write> {
    let write = |path, how| Write { path, how, text: None };
    let mut writes = Vec::new();
    for section in sections(patch, folder) {
        match section {
            Section::Add { path, text } => {
                writes.push(Write { path, how: How::Replace, text: Some(text) });
            }
            Section::Delete { path } => writes.push(write(path, How::Delete)),
            Section::Update { path, new_path: None, .. } => writes.push(write(path, How::Modify)),
            Section::Update { path, new_path: Some(new_path), .. } => {
                writes.push(write(path.clone(), How::Delete));
                writes.push(write(new_path, How::MoveFrom(path)));
            }
        }
    }
    writes
}

/// The effect of `patch` on each file that it does not delete. A moved file goes by its new path.
pub(super) fn statements(patch: &str, folder: &Path) -> Vec<(PathBuf, Statement)> {
    let as_statement = |section| match section {
        Section::Add { path, text } => Some((path, Statement::WholeFile(text))),
        Section::Delete { .. } => None,
        Section::Update { path, new_path, hunks } => {
            Some((new_path.unwrap_or(path), Statement::Patch(hunks)))
        }
    };
    sections(patch, folder).into_iter().filter_map(as_statement).collect()
}

fn sections(patch: &str, folder: &Path) -> Vec<Section> {
    let mut sections = Vec::new();
    for line in patch.trim_end().lines() {
        // Codex lets a header be indented. But in an update, that is a line of context.
        let is_in_update = matches!(sections.last(), Some(Section::Update { .. }));
        let header = if is_in_update { line } else { line.trim_start() };
        let path_after = |start: &str| Some(folder.join(header.strip_prefix(start)?.trim()));

        if let Some(path) = path_after("*** Add File: ") {
            sections.push(Section::Add { path, text: String::new() });
        } else if let Some(path) = path_after("*** Delete File: ") {
            sections.push(Section::Delete { path });
        } else if let Some(path) = path_after("*** Update File: ") {
            sections.push(Section::Update { path, new_path: None, hunks: Vec::new() });
        } else if let Some(Section::Update { new_path, hunks, .. }) = sections.last_mut() {
            match path_after("*** Move to: ") {
                Some(path) => *new_path = Some(path),
                None => add_to_hunks(hunks, line),
            }
        } else if let Some(Section::Add { text, .. }) = sections.last_mut()
            && let Some(added) = line.strip_prefix('+')
        {
            text.push_str(added);
            text.push('\n');
        }
    }
    sections
}

fn add_to_hunks(hunks: &mut Vec<Hunk>, line: &str) {
    if let Some(rest) = line.trim_end().strip_prefix("@@") {
        let heading = rest.strip_prefix(' ').map(str::to_owned);
        return hunks.push(Hunk { heading, ..Hunk::default() });
    }
    // The first hunk need not begin with `@@`.
    if hunks.is_empty() && !line.is_empty() {
        hunks.push(Hunk::default());
    }
    let Some(hunk) = hunks.last_mut() else { return };
    if line.trim_end() == "*** End of File" {
        hunk.is_at_end = true;
    } else if !hunk.is_at_end {
        hunk.lines.extend(HunkLine::parse(line));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_header_is_a_write_and_no_line_of_content_is() {
        let write = |path: &str, how, text: Option<&str>| Write {
            path: path.into(),
            how,
            text: text.map(str::to_owned),
        };
        let table = [
            (
                "*** Add File: a b\r\n+one\r\n+*** Delete File: c\r\n",
                vec![write("/r/a b", How::Replace, Some("one\n*** Delete File: c\n"))],
            ),
            ("  *** Delete File: /x/a\n", vec![write("/x/a", How::Delete, None)]),
            (
                "*** Update File: a\n@@\n *** Delete File: c\n+two\n",
                vec![write("/r/a", How::Modify, None)],
            ),
            (
                "*** Update File: a\n*** Move to: b\n",
                vec![
                    write("/r/a", How::Delete, None),
                    write("/r/b", How::MoveFrom("/r/a".into()), None),
                ],
            ),
            ("*** Move to: b\n+no patch\n", vec![]),
        ];
        for (body, expected) in table {
            let patch = format!("*** Begin Patch\n{body}*** End Patch\n");
            assert_eq!(writes(&patch, Path::new("/r")), expected, "{body}");
        }
    }

    #[test]
    fn a_moved_files_hunks_are_stated_under_its_new_path() {
        let patch = "*** Begin Patch\n*** Delete File: gone\n*** Update File: a\n*** Move to: b\n\
                     -é\n\n@@ fn two\n+two\n three\n*** End of File\n*** End Patch\n";
        let first = vec![HunkLine::Removed("é".into()), HunkLine::Kept(String::new())];
        let second = vec![HunkLine::Added("two".into()), HunkLine::Kept("three".into())];
        let hunks = vec![
            Hunk { heading: None, lines: first, is_at_end: false },
            Hunk { heading: Some("fn two".into()), lines: second, is_at_end: true },
        ];
        assert_eq!(statements(patch, Path::new("/r")), [("/r/b".into(), Statement::Patch(hunks))]);
    }
}
