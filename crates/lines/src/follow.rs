//! Keeping lines with their block when a move is put in or left out.
//!
//! Say Ann adds a line to a committed function, and Bob moves the function. Her line now has two
//! rows, one in each place. A commit of her work alone has the function in the old place, so it
//! must take the old row. Once Bob's move is committed, it must take the new one.
//!
//! The committed lines that the move alone has touched lead: which of their rows are chosen shows
//! whether the move is in the result. All other lines of the move follow.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use crate::weave::{RemovalKind, RewriteKind, RowId, RowSet, StepId, Weave};

/// The rows of `chosen` in the order of the file, each line in the place where its block is.
pub(crate) fn arrange(weave: &Weave, base: &RowSet, mut chosen: RowSet) -> Vec<RowId> {
    let (leaders, followers): (Vec<Journey>, Vec<Journey>) =
        journeys(weave).into_iter().partition(|journey| journey.leads(weave, base));

    let mut is_move_applied = HashMap::new();
    for journey in &leaders {
        // A hop that is committed, or that the line has taken back, says nothing of the other lines.
        let open_hops = journey.only_place_in(base).unwrap_or(0)..journey.last_place(weave);
        journey.note_moves_in(&chosen, open_hops, &mut is_move_applied);
    }
    let mut is_move_committed = HashMap::new();
    for journey in leaders.iter().chain(&followers) {
        journey.note_moves_in(base, 0..journey.last_place(weave), &mut is_move_committed);
    }

    for journey in followers {
        let Some(place) = journey.only_place_in(&chosen) else { continue };
        let mut target = journey.row_at(place);
        for (index, hop) in journey.hops.iter().enumerate() {
            // A committed move is in every result, but for the lines that have gone back since.
            let is_committed = is_move_committed.get(&hop.step) == Some(&true)
                && index < journey.last_place(weave);
            let is_applied = is_move_applied.get(&hop.step).copied();
            if is_applied == Some(false) {
                target = hop.from;
                break;
            }
            if index >= place && (is_committed || is_applied == Some(true)) {
                target = hop.to;
            }
        }
        chosen.set(journey.row_at(place), false);
        chosen.set(target, true);
    }
    weave.in_order(&chosen).collect()
}

/// One move of one line.
struct Hop {
    from: RowId,
    to: RowId,
    step: StepId,
}

/// All moves of one line, oldest first. Place 0 is where it started, and place 1 is where the first
/// hop took it.
#[derive(Default)]
struct Journey {
    hops: VecDeque<Hop>,
}

fn journeys(weave: &Weave) -> Vec<Journey> {
    let mut journeys: Vec<Journey> = Vec::new();
    let mut journey_of: HashMap<RowId, usize> = HashMap::new();
    for rewrite in weave.rewrites().iter().filter(|rewrite| rewrite.kind.is_move()) {
        let hop = Hop { from: rewrite.old[0], to: rewrite.new[0], step: rewrite.step };
        let known = journey_of.get(&hop.from).or(journey_of.get(&hop.to));
        let index = known.copied().unwrap_or(journeys.len());
        if index == journeys.len() {
            journeys.push(Journey::default());
        }
        journey_of.insert(hop.from, index);
        journey_of.insert(hop.to, index);
        // A shadow is made after the row that it comes before.
        if rewrite.kind == RewriteKind::Shadowed {
            journeys[index].hops.push_front(hop);
        } else {
            journeys[index].hops.push_back(hop);
        }
    }
    journeys
}

impl Journey {
    fn row_at(&self, place: usize) -> RowId {
        if place == 0 { self.hops[0].from } else { self.hops[place - 1].to }
    }

    fn places(&self) -> impl Iterator<Item = usize> + use<> {
        0..=self.hops.len()
    }

    /// Where the line was last. That is the end of its journey, unless it has gone back.
    fn last_place(&self, weave: &Weave) -> usize {
        let has_left = |place| weave[self.row_at(place)].was_removed_as(RemovalKind::Rewritten);
        self.places().filter(|&place| !has_left(place)).last().unwrap_or(self.hops.len())
    }

    fn leads(&self, weave: &Weave, base: &RowSet) -> bool {
        let last = &weave[self.row_at(self.last_place(weave))];
        let was_removed_apart_from_move = !last.was_ever_on_disk()
            || last.removal().is_some_and(|removal| removal.takes_moved_committed_line);
        !was_removed_apart_from_move && self.places().any(|place| base.contains(self.row_at(place)))
    }

    /// Notes whether `version` has the moves of these `hops`. It has a move only if it has it for
    /// every line.
    fn note_moves_in(
        &self,
        version: &RowSet,
        hops: Range<usize>,
        has_move: &mut HashMap<StepId, bool>,
    ) {
        let Some(place) = self.only_place_in(version) else { return };
        for index in hops {
            *has_move.entry(self.hops[index].step).or_insert(true) &= index < place;
        }
    }

    fn only_place_in(&self, set: &RowSet) -> Option<usize> {
        let mut places = self.places().filter(|&place| set.contains(self.row_at(place)));
        match (places.next(), places.next()) {
            (Some(place), None) => Some(place),
            _ => None,
        }
    }
}
