//! What two lists of line hashes have in common.
//!
//! Lines that occur once on each side are matched first, as in a patience diff. What lies between
//! them goes to Myers' algorithm. The work is bounded by counting and never by a clock, so the same
//! input always gives the same answer, and repeated lines do not take quadratic time.

use std::collections::BTreeSet;
use std::ops::Range;

/// How often a stretch between unique lines is searched again for lines that are unique within it.
const MAX_DEPTH: usize = 4;

/// After this many differences, Myers' search keeps its best path so far and starts anew from
/// there.
const MAX_DIFFERENCES: usize = 256;

/// An item of the old list that matches one of the new list. Lists of pairs rise on both sides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pair {
    pub old: usize,
    pub new: usize,
}

/// The items between two pairs. Either side may be empty.
#[derive(Debug, Clone)]
pub(crate) struct Gap {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Gap {
    pub fn has_both_sides(&self) -> bool {
        !self.old.is_empty() && !self.new.is_empty()
    }
}

/// The gap before each pair, and the one after the last.
pub(crate) fn gaps(pairs: &[Pair], old_len: usize, new_len: usize) -> impl Iterator<Item = Gap> {
    let mut start = Pair { old: 0, new: 0 };
    pairs.iter().copied().chain([Pair { old: old_len, new: new_len }]).map(move |end| {
        let gap = Gap { old: start.old..end.old, new: start.new..end.new };
        start = Pair { old: end.old + 1, new: end.new + 1 };
        gap
    })
}

/// The items that both lists have, in the same order.
pub(crate) fn common(old: &[u64], new: &[u64]) -> Vec<Pair> {
    common_preferring(old, new, |_| true)
}

/// Like [`common`]. Where items have changed places, those stay whose old index `is_preferred`.
pub(crate) fn common_preferring(
    old: &[u64],
    new: &[u64],
    is_preferred: impl Fn(usize) -> bool,
) -> Vec<Pair> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    // The common start and end are not trimmed yet: without them, a brace could pass for unique.
    let mut anchors = pairs_of_unique_items(old, new);
    let all_anchors = anchors.len();
    if !anchors.is_sorted_by_key(|pair| pair.new) {
        let mut preferred = anchors.clone();
        preferred.retain(|pair| is_preferred(pair.old));
        keep_longest_rising(&mut preferred);
        anchors.retain(|pair| fits_among(&preferred, *pair));
        keep_longest_rising(&mut anchors);
    }
    let mut pairs = Vec::with_capacity(all_anchors);
    match_around(old, new, &Gap { old: 0..old.len(), new: 0..new.len() }, anchors, 0, &mut pairs);
    pairs
}

/// Whether `pair` is in order with all of `pairs`.
pub(crate) fn fits_among(pairs: &[Pair], pair: Pair) -> bool {
    pairs.partition_point(|other| other.old < pair.old)
        == pairs.partition_point(|other| other.new < pair.new)
}

/// Like [`common`], for items that are picked from two longer lists. The pairs hold their indices
/// in those lists.
pub(crate) fn common_among(
    old_indices: &[usize],
    new_indices: &[usize],
    old_key: impl Fn(usize) -> u64,
    new_key: impl Fn(usize) -> u64,
) -> Vec<Pair> {
    if old_indices.is_empty() || new_indices.is_empty() {
        return Vec::new();
    }
    let old: Vec<u64> = old_indices.iter().map(|&index| old_key(index)).collect();
    let new: Vec<u64> = new_indices.iter().map(|&index| new_key(index)).collect();
    let mut pairs = common(&old, &new);
    for pair in &mut pairs {
        *pair = Pair { old: old_indices[pair.old], new: new_indices[pair.new] };
    }
    pairs
}

fn match_gap(old: &[u64], new: &[u64], mut gap: Gap, depth: usize, pairs: &mut Vec<Pair>) {
    while gap.has_both_sides() && old[gap.old.start] == new[gap.new.start] {
        pairs.push(Pair { old: gap.old.start, new: gap.new.start });
        gap.old.start += 1;
        gap.new.start += 1;
    }
    let mut common_end = 0;
    while gap.has_both_sides() && old[gap.old.end - 1] == new[gap.new.end - 1] {
        gap.old.end -= 1;
        gap.new.end -= 1;
        common_end += 1;
    }
    if gap.has_both_sides() {
        match_middle(old, new, &gap, depth, pairs);
    }
    for offset in 0..common_end {
        pairs.push(Pair { old: gap.old.end + offset, new: gap.new.end + offset });
    }
}

fn match_middle(old: &[u64], new: &[u64], gap: &Gap, depth: usize, pairs: &mut Vec<Pair>) {
    let anchors = if depth < MAX_DEPTH {
        unique_in_both(&old[gap.old.clone()], &new[gap.new.clone()])
    } else {
        Vec::new()
    };
    if anchors.is_empty() {
        match_repeated(old, new, gap, pairs);
    } else {
        match_around(old, new, gap, anchors, depth, pairs);
    }
}

/// Takes the `anchors`, which are counted from the start of the gap, and matches what is between.
fn match_around(
    old: &[u64],
    new: &[u64],
    gap: &Gap,
    anchors: Vec<Pair>,
    depth: usize,
    pairs: &mut Vec<Pair>,
) {
    let mut rest = gap.clone();
    for anchor in anchors {
        let anchor = Pair { old: gap.old.start + anchor.old, new: gap.new.start + anchor.new };
        let before = Gap { old: rest.old.start..anchor.old, new: rest.new.start..anchor.new };
        match_gap(old, new, before, depth + 1, pairs);
        pairs.push(anchor);
        rest.old.start = anchor.old + 1;
        rest.new.start = anchor.new + 1;
    }
    match_gap(old, new, rest, depth + 1, pairs);
}

/// As many as can stay in order of the items that occur exactly once in each list.
pub(crate) fn unique_in_both(old: &[u64], new: &[u64]) -> Vec<Pair> {
    let mut pairs = pairs_of_unique_items(old, new);
    keep_longest_rising(&mut pairs);
    pairs
}

/// These pairs rise on the old side only.
fn pairs_of_unique_items(old: &[u64], new: &[u64]) -> Vec<Pair> {
    let new_unique = unique_indices_by_key(new, |_| true);
    // Sorting is the costly part, and after a large deletion nearly all of it can be spared.
    let is_far_shorter = new.len() < old.len() / 16;
    let is_in_new = |key| new_unique.binary_search_by_key(&key, |&at| new[at as usize]).is_ok();
    let old_unique = unique_indices_by_key(old, |key| !is_far_shorter || is_in_new(key));
    let mut candidates = Vec::new();
    let mut next = 0;
    for new_index in new_unique {
        let key = new[new_index as usize];
        while next < old_unique.len() && old[old_unique[next] as usize] < key {
            next += 1;
        }
        if next < old_unique.len() && old[old_unique[next] as usize] == key {
            candidates.push(Pair { old: old_unique[next] as usize, new: new_index as usize });
        }
    }
    candidates.sort_unstable();

    candidates
}

/// The indices of the wanted keys that occur once, sorted by key. A map would take far more memory.
fn unique_indices_by_key(keys: &[u64], is_wanted: impl Fn(u64) -> bool) -> Vec<u32> {
    let mut indices: Vec<u32> = (0..keys.len() as u32).collect();
    indices.retain(|&index| is_wanted(keys[index as usize]));
    indices.sort_unstable_by_key(|&index| keys[index as usize]);
    let mut unique = Vec::new();
    for equal in indices.chunk_by(|&a, &b| keys[a as usize] == keys[b as usize]) {
        if let [index] = equal {
            unique.push(*index);
        }
    }
    unique
}

/// Of pairs that rise on the old side, keeps the most that also rise on the new side.
fn keep_longest_rising(pairs: &mut Vec<Pair>) {
    // `lowest_end[n]` is the lowest new index at which a chain of n + 1 pairs can end.
    let mut lowest_end: Vec<u32> = Vec::new();
    let mut pairs_before: Vec<u32> = Vec::with_capacity(pairs.len());
    for pair in pairs.iter() {
        let length = lowest_end.partition_point(|&end| (end as usize) < pair.new);
        if length == lowest_end.len() {
            lowest_end.push(pair.new as u32);
        } else {
            lowest_end[length] = pair.new as u32;
        }
        pairs_before.push(length as u32);
    }
    let mut still_needed = lowest_end.len() as u32;
    let mut is_kept = vec![false; pairs.len()];
    for index in (0..pairs.len()).rev() {
        if pairs_before[index] + 1 == still_needed {
            is_kept[index] = true;
            still_needed -= 1;
        }
    }
    let mut verdicts = is_kept.into_iter();
    pairs.retain(|_| verdicts.next() == Some(true));
}

/// Matches a gap that has no unique line to go by.
fn match_repeated(old: &[u64], new: &[u64], gap: &Gap, pairs: &mut Vec<Pair>) {
    // Lines that only one side has would use up the search for nothing.
    let in_new: BTreeSet<u64> = new[gap.new.clone()].iter().copied().collect();
    let old_indices: Vec<usize> = gap.old.clone().filter(|&at| in_new.contains(&old[at])).collect();
    let old_keys: Vec<u64> = old_indices.iter().map(|&at| old[at]).collect();
    let shared: BTreeSet<u64> = old_keys.iter().copied().collect();
    let new_indices: Vec<usize> = gap.new.clone().filter(|&at| shared.contains(&new[at])).collect();
    let new_keys: Vec<u64> = new_indices.iter().map(|&at| new[at]).collect();

    let mut start = Pair { old: 0, new: 0 };
    while start.old < old_keys.len() && start.new < new_keys.len() {
        let stretches = furthest_path(&old_keys[start.old..], &new_keys[start.new..]);
        for stretch in stretches.iter().rev() {
            for offset in 0..stretch.length {
                pairs.push(Pair {
                    old: old_indices[start.old + stretch.start.old + offset],
                    new: new_indices[start.new + stretch.start.new + offset],
                });
            }
        }
        let reached = stretches[0].end();
        start = Pair { old: start.old + reached.old, new: start.new + reached.new };
    }
}

/// Equal items that follow one difference, in Myers' search.
#[derive(Clone, Copy)]
struct Stretch {
    start: Pair,
    length: usize,
    /// The index of the stretch before that difference.
    previous: Option<usize>,
}

impl Stretch {
    fn end(&self) -> Pair {
        Pair { old: self.start.old + self.length, new: self.start.new + self.length }
    }
}

/// The path that gets furthest through both lists with the fewest differences, last stretch first.
fn furthest_path(old: &[u64], new: &[u64]) -> Vec<Stretch> {
    let stretch_from = |start: Pair, previous: Option<usize>| {
        let old_rest = old.get(start.old..).unwrap_or_default();
        let new_rest = new.get(start.new..).unwrap_or_default();
        let length = old_rest.iter().zip(new_rest).take_while(|(a, b)| a == b).count();
        Stretch { start, length, previous }
    };
    let progress =
        |stretch: &Stretch| stretch.end().old.min(old.len()) + stretch.end().new.min(new.len());

    // Each round allows one more difference, and has one stretch for each number of removals.
    let mut stretches = vec![stretch_from(Pair { old: 0, new: 0 }, None)];
    let mut best = 0;
    for differences in 1..=MAX_DIFFERENCES {
        if progress(&stretches[best]) == old.len() + new.len() {
            break;
        }
        let last_round = stretches.len() - differences;
        for removals in 0..=differences {
            let same = last_round + removals;
            let removes = removals == differences
                || (removals > 0 && stretches[same - 1].end().old >= stretches[same].end().old);
            let stretch = if removes {
                let end = stretches[same - 1].end();
                stretch_from(Pair { old: end.old + 1, new: end.new }, Some(same - 1))
            } else {
                let end = stretches[same].end();
                stretch_from(Pair { old: end.old, new: end.new + 1 }, Some(same))
            };
            if progress(&stretch) > progress(&stretches[best]) {
                best = stretches.len();
            }
            stretches.push(stretch);
        }
    }

    let mut path = vec![stretches[best]];
    while let Some(previous) = path[path.len() - 1].previous {
        path.push(stretches[previous]);
    }
    path
}
