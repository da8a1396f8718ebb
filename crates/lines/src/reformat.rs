//! Recognising lines that a formatter has changed.
//!
//! Formatters change white space, wrapping, quotes, commas and semicolons. What is left of a line
//! without those is its substance. Rows and lines are linked in the smallest groups that have the
//! same substance, so the row `f('a', b)` is linked with the four lines `f(`, `"a",`, `b,` and
//! `);`. Each group stands alone, so real changes may lie between the groups.
//!
//! Formatters also respell a little, as in `.5` to `0.5`. `spelling` sees through that. A targeted
//! edit is no formatter, so there the same difference is a real change.

use crate::author::Manner;
use crate::diff::{self, Gap, Pair};
use crate::link::{self, Link, LinkKind};
use crate::window::Excerpt;
use crate::{spelling, text};

/// How many rows may be skipped in the search for the start of a group.
const MAX_SKIPPED_ROWS: usize = 32;

/// The most rows and lines, together, in one group.
const MAX_GROUP_SIZE: usize = 200;

/// How many rows and lines may be compared in a gap, for each one that it has.
const EFFORT: usize = 128;

/// Where more rows than this give way to far fewer lines, no formatter was at work.
const MAX_SEARCHED_ROWS: usize = 10_000;

/// Adds links for reformatted lines to `links`, which has the lines that are exactly the same.
pub(crate) fn add_links(excerpt: &Excerpt, links: &mut Vec<Link>) {
    // After a change of indentation, an inner brace is exactly what the outer one was. So braces
    // that were matched on their own are matched again where a formatter turns out to have run.
    let whole = excerpt.whole();
    let rows_on_disk = excerpt.rows_on_disk(whole.old.clone()).len();
    if rows_on_disk > MAX_SEARCHED_ROWS && rows_on_disk > whole.new.len() * MAX_GROUP_SIZE {
        return;
    }
    let mut sure = links.clone();
    sure.retain(|link| !is_doubtful(excerpt, link));

    let mut found = sure.clone();
    link::fill_gaps(&mut found, &whole, |gap| match_telling_lines(excerpt, &gap, text::substance));
    link::fill_gaps(&mut found, &whole, |gap| wrapped_groups(excerpt, &gap, text::substance));
    let may_be_formatter = excerpt.weave.manner_of_last_step() != Manner::TargetedEdit;
    if may_be_formatter {
        link::fill_gaps(&mut found, &whole, |gap| {
            match_telling_lines(excerpt, &gap, spelling::gist)
        });
    }
    let has_formatter_run = found.iter().any(|link| is_sign_of_formatter(excerpt, link));
    link::fill_gaps(&mut found, &whole, |gap| {
        let mut groups = wrapped_groups(excerpt, &gap, without_wrapping_marks);
        groups.retain(|group| {
            let is_wrapped = excerpt.rows_on_disk(group.rows.clone()).len() != group.lines.len();
            if may_be_formatter {
                is_wrapped || has_formatter_run
            } else {
                is_wrapped && has_same_gist(excerpt, group)
            }
        });
        groups
    });

    link::fill_gaps(&mut sure, &whole, |gap| {
        let mut chosen = links_within(&found, &gap);
        if chosen.iter().any(|link| is_sign_of_formatter(excerpt, link)) {
            link::fill_gaps(&mut chosen, &gap, |gap| match_rest(excerpt, &gap));
        } else {
            chosen = links_within(links, &gap);
            link::fill_gaps(&mut chosen, &gap, |gap| match_if_all_alike(excerpt, &gap));
        }
        chosen
    });
    *links = sure;
}

/// What is compared of a line.
type Essence = fn(&[u8]) -> Vec<u8>;

/// Formatters put brackets around what they wrap: black around a long condition, rustfmt around the
/// body of a closure. Prettier puts a bar before the first type of a wrapped union.
fn without_wrapping_marks(line: &[u8]) -> Vec<u8> {
    let mut substance = spelling::respelled_substance(line);
    if !text::is_overlong(line) {
        substance.retain(|byte| !b"(){}|".contains(byte));
    }

    substance
}

fn has_same_gist(excerpt: &Excerpt, group: &Link) -> bool {
    let rows = excerpt.rows_on_disk(group.rows.clone());
    let before: Vec<&[u8]> = rows.into_iter().map(|row| excerpt.row_text(row)).collect();
    spelling::gist(&before.concat()) == spelling::gist(&excerpt.lines[group.lines.clone()].concat())
}

fn links_within(links: &[Link], gap: &Gap) -> Vec<Link> {
    let first = links.partition_point(|link| link.rows.start < gap.old.start);
    let end = links.partition_point(|link| link.rows.start < gap.old.end);
    links[first..end].to_vec()
}

fn is_sign_of_formatter(excerpt: &Excerpt, link: &Link) -> bool {
    link.kind == LinkKind::Reformatted && has_telling_line(excerpt, link)
}

fn is_doubtful(excerpt: &Excerpt, link: &Link) -> bool {
    let stays = link.rows.clone().all(|row| excerpt.row(row).is_on_disk());
    stays && !has_telling_line(excerpt, link)
}

fn has_telling_line(excerpt: &Excerpt, link: &Link) -> bool {
    excerpt.lines[link.lines.clone()].iter().any(|line| text::is_telling(line))
}

/// Links telling lines one for one.
fn match_telling_lines(excerpt: &Excerpt, gap: &Gap, essence: Essence) -> Vec<Link> {
    let mut rows = excerpt.rows_on_disk(gap.old.clone());
    rows.retain(|&row| text::is_telling(excerpt.row_text(row)));
    let lines: Vec<usize> =
        gap.new.clone().filter(|&line| text::is_telling(excerpt.lines[line])).collect();
    match_alike(excerpt, &rows, &lines, essence)
}

/// Links the braces and blank lines that are left over.
fn match_rest(excerpt: &Excerpt, gap: &Gap) -> Vec<Link> {
    let lines: Vec<usize> = gap.new.clone().collect();
    match_alike(excerpt, &excerpt.rows_on_disk(gap.old.clone()), &lines, text::substance)
}

/// Where no formatter ran, a brace with another indentation is the same brace only if nothing else
/// has changed beside it.
fn match_if_all_alike(excerpt: &Excerpt, gap: &Gap) -> Vec<Link> {
    let links = match_rest(excerpt, gap);
    let matched: usize = links.iter().map(|link| link.lines.len()).sum();
    let is_all_alike =
        matched == gap.new.len() || matched == excerpt.rows_on_disk(gap.old.clone()).len();
    if is_all_alike { links } else { Vec::new() }
}

fn match_alike(excerpt: &Excerpt, rows: &[usize], lines: &[usize], essence: Essence) -> Vec<Link> {
    let pairs = diff::common_among(
        rows,
        lines,
        |row| text::hash(&essence(excerpt.row_text(row))),
        |line| text::hash(&essence(excerpt.lines[line])),
    );
    link::from_pairs(excerpt, &pairs)
}

/// One row or line, as the search for groups sees it.
struct Piece {
    /// Its index in the excerpt.
    index: usize,
    substance: Vec<u8>,
    /// How many more brackets it opens than it closes.
    opens: isize,
}

impl Piece {
    fn new(index: usize, line: &[u8], essence: Essence) -> Piece {
        Piece { index, substance: essence(line), opens: text::brackets_opened(line) }
    }
}

fn wrapped_groups(excerpt: &Excerpt, gap: &Gap, essence: Essence) -> Vec<Link> {
    let rows: Vec<Piece> = excerpt
        .rows_on_disk(gap.old.clone())
        .into_iter()
        .map(|row| Piece::new(row, excerpt.row_text(row), essence))
        .collect();
    let lines: Vec<Piece> =
        gap.new.clone().map(|line| Piece::new(line, excerpt.lines[line], essence)).collect();

    let mut links = Vec::new();
    let mut effort_left = EFFORT * (rows.len() + lines.len());
    let mut next = Pair { old: 0, new: 0 };
    while next.old < rows.len() && next.new < lines.len() {
        let mut found = None;
        for first_row in next.old..rows.len().min(next.old + MAX_SKIPPED_ROWS) {
            if let Some(size) = group_size(&rows[first_row..], &lines[next.new..], &mut effort_left)
            {
                found = Some(Gap {
                    old: first_row..first_row + size.old,
                    new: next.new..next.new + size.new,
                });
                break;
            }
        }
        let Some(group) = found else {
            next.new += 1;
            continue;
        };
        links.push(Link {
            kind: LinkKind::Reformatted,
            rows: rows[group.old.start].index..rows[group.old.end - 1].index + 1,
            lines: lines[group.new.start].index..lines[group.new.end - 1].index + 1,
        });
        next = Pair { old: group.old.end, new: group.new.end };
    }
    links
}

/// How many of the first rows and of the first lines make the smallest group, if they make one.
fn group_size(rows: &[Piece], lines: &[Piece], effort_left: &mut usize) -> Option<Pair> {
    let mut row_rest: &[u8] = &rows[0].substance;
    let mut line_rest: &[u8] = &lines[0].substance;
    if row_rest.is_empty() || line_rest.is_empty() {
        return None;
    }
    let mut size = Pair { old: 1, new: 1 };
    // How many more brackets are open in the rows than in the lines.
    let mut surplus = rows[0].opens - lines[0].opens;
    while size.old + size.new <= MAX_GROUP_SIZE {
        *effort_left = effort_left.checked_sub(1)?;
        let shared = row_rest.len().min(line_rest.len());
        if row_rest[..shared] != line_rest[..shared] {
            return None;
        }
        row_rest = &row_rest[shared..];
        line_rest = &line_rest[shared..];

        let is_level = row_rest.is_empty() && line_rest.is_empty();
        // Brackets that only one side has opened may be closed on lines of their own.
        let (side, taken) = if surplus > 0 { (rows, size.old) } else { (lines, size.new) };
        let is_closer_next =
            side.get(taken).is_some_and(|piece| piece.substance.is_empty() && piece.opens < 0);
        if is_level && (surplus == 0 || !is_closer_next) {
            let is_telling = rows[..size.old].iter().any(|row| text::is_telling(&row.substance));
            // One brace that equals another is no group.
            return if is_telling || size.old != size.new { Some(size) } else { None };
        }
        let needs_row = if is_level { surplus > 0 } else { row_rest.is_empty() };
        if needs_row {
            let row = rows.get(size.old)?;
            row_rest = &row.substance;
            surplus += row.opens;
            size.old += 1;
        } else {
            let line = lines.get(size.new)?;
            line_rest = &line.substance;
            surplus -= line.opens;
            size.new += 1;
        }
    }
    None
}
