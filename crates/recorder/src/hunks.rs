//! What the hunks of a patch make of a file's content.
//!
//! A hunk has no line numbers. It applies at the first place after the hunk before it where its old
//! lines are found. They are sought as they are written, and then with more and more tolerance.

use terms::{Hunk, HunkLine};

/// The ways in which a file's line may match a hunk's, the strictest first.
const COMPARISONS: [fn(&str, &str) -> bool; 4] = [
    |line, wanted| line == wanted,
    |line, wanted| line.trim_end() == wanted.trim_end(),
    |line, wanted| line.trim() == wanted.trim(),
    is_same_but_for_typography,
];

/// `content` after `hunks`, or `None` if one of them does not fit it.
pub(crate) fn apply(hunks: &[Hunk], content: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(content).ok()?;
    let lines: Vec<&str> = text.lines().collect();
    let mut patched: Vec<&str> = Vec::new();
    let mut appended: Vec<&str> = Vec::new();
    // The lines before this one have been dealt with.
    let mut next = 0;

    for hunk in hunks {
        if let Some(heading) = &hunk.heading {
            let below_heading = find(&lines, next, &[heading])? + 1;
            patched.extend(&lines[next..below_heading]);
            next = below_heading;
        }
        if old_lines(&hunk.lines).is_empty() {
            appended.extend(hunk.lines.iter().map(HunkLine::text));
            continue;
        }
        let (start, hunk_lines) = place(hunk, &lines, next)?;
        patched.extend(&lines[next..start]);
        next = start;
        for line in hunk_lines {
            match line {
                HunkLine::Added(text) => patched.push(text),
                HunkLine::Removed(_) => next += 1,
                HunkLine::Kept(_) => {
                    patched.push(lines[next]);
                    next += 1;
                }
            }
        }
    }
    patched.extend(&lines[next..]);
    patched.extend(appended);

    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Some(patched.iter().flat_map(|line| [line, line_end]).collect::<String>().into_bytes())
}

/// The index in `lines` at which `hunk` applies, from `first` on, and the lines of it that do.
fn place<'h>(hunk: &'h Hunk, lines: &[&str], first: usize) -> Option<(usize, &'h [HunkLine])> {
    let mut attempts = vec![hunk.lines.as_slice()];
    // A blank line at the end of a hunk may be only the gap before the next one.
    if let [rest @ .., HunkLine::Kept(last)] = hunk.lines.as_slice()
        && last.is_empty()
    {
        attempts.push(rest);
    }
    attempts.into_iter().find_map(|hunk_lines| {
        let old = old_lines(hunk_lines);
        let last_possible = lines.len().saturating_sub(old.len());
        let first = if hunk.is_at_end { first.max(last_possible) } else { first };
        Some((find(lines, first, &old)?, hunk_lines))
    })
}

fn old_lines(hunk_lines: &[HunkLine]) -> Vec<&str> {
    let old = hunk_lines.iter().filter(|line| !matches!(line, HunkLine::Added(_)));
    old.map(HunkLine::text).collect()
}

/// The first index from `first` on at which `lines` hold the `wanted` ones.
fn find(lines: &[&str], first: usize, wanted: &[&str]) -> Option<usize> {
    let last = lines.len().checked_sub(wanted.len())?;
    COMPARISONS.iter().find_map(|is_same| {
        (first..=last).find(|start| lines[*start..].iter().zip(wanted).all(|(a, b)| is_same(a, b)))
    })
}

/// A model may type `-` or `"` where the file has a dash or a curly quote.
fn is_same_but_for_typography(line: &str, wanted: &str) -> bool {
    let (line, wanted) = (line.trim(), wanted.trim());
    let stands_for = |plain: char, other: char| "-'\" ".contains(plain) && !other.is_ascii();
    let mut pairs = line.chars().zip(wanted.chars());
    line.chars().count() == wanted.chars().count()
        && pairs.all(|(a, b)| a == b || stands_for(a, b) || stands_for(b, a))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A hunk whose lines are separated by `|`, each marked as in a diff.
    fn hunk(lines: &str) -> Hunk {
        let lines = lines.split('|').filter_map(HunkLine::parse).collect();
        Hunk { lines, ..Hunk::default() }
    }

    #[test]
    fn a_hunk_applies_where_codex_applies_it() {
        let below_b = Hunk { heading: Some("b".into()), ..hunk("-a|+A") };
        let at_end = Hunk { is_at_end: true, ..hunk("-a|+A") };
        let table = [
            (vec![hunk("-a|+A")], "a\nb\na\n", Some("A\nb\na\n")),
            (vec![hunk("-b"), hunk("-a|+A")], "a\nb\na\n", Some("a\nA\n")),
            (vec![below_b], "a\nb\na\n", Some("a\nb\nA\n")),
            (vec![at_end], "a\nb\na\n", Some("a\nb\nA\n")),
            (vec![hunk("+z"), hunk("-a")], "a\nb\n", Some("b\nz\n")),
            (vec![hunk("-a|+A")], " a\na\n", Some(" a\nA\n")),
            (vec![hunk(" a|-b|+B")], "  a \r\nb", Some("  a \r\nB\r\n")),
            (vec![hunk("-a - b|+A")], "a – b\n", Some("A\n")),
            (vec![hunk("-a|+A|")], "a\nb\n", Some("A\nb\n")),
            (vec![hunk("-b"), hunk("-a")], "a\nb\n", None),
        ];
        for (hunks, before, expected) in table {
            let after = apply(&hunks, before.as_bytes());
            assert_eq!(after.as_deref(), expected.map(str::as_bytes), "{hunks:?} on {before:?}");
        }
    }
}
