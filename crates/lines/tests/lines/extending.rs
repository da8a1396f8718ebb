//! A line that somebody only adds to is not lost.

use crate::story::{Story, author, check_loss};

const COMMITTED: &str = "import { x } from 'm'|end|";
const BY_A: &str = "import { x, y } from 'm'|end|";
const BY_BOTH: &str = "import { x, y, z } from 'm'|end|";

fn extended() -> Story {
    Story::new(COMMITTED, &[("a", BY_A), ("edit b", BY_BOTH)])
}

#[test]
fn adding_to_a_line_touches_it_and_takes_nothing() {
    let mut story = extended();
    story.assert_nothing_lost();
    assert_eq!(story.history.lines_touched(2, |who| who == author("a"), |_| false), 1);

    story.step("c", "import { w, x, y, z } from \"m\";|end|");
    story.assert_nothing_lost();
}

#[test]
fn only_a_line_that_keeps_every_word_and_sign_in_order_holds_the_old_one() {
    for (committed, by_a, by_b, lines_lost) in [
        ("f(x)|", "f(x, y)|", "f(x, z, y)|", 0),
        ("c = 'p'|", "c = 'p q'|", "c = 'p q r'|", 0),
        ("f(x)|", "f(x, y)|", "f(y, x, z)|", 1),
        ("f(x)|", "f(x, y)|", "f(x, y_z)|", 1),
        ("if x|", "if x < y|", "if x > y|", 1),
        ("f(x, y)|", "f(x)|", "f(x, y, z)|", 1),
    ] {
        check_loss(committed, &[("a", by_a), ("b", by_b)], lines_lost, None);
    }
}

#[test]
fn the_line_is_lost_in_the_step_that_takes_its_words() {
    let mut story = extended();
    story.step("edit b", "import { x, z } from 'm'|end|");
    let loss = story.lost("a");
    assert_eq!((loss.lines, loss.steps), (1, vec![3]));
}

#[test]
fn both_lose_the_line_to_a_checkout_and_may_restore_in_either_order() {
    let mut story = extended();
    story.step("git -", COMMITTED);
    assert_eq!([story.lost("a").steps, story.lost("b").steps], [[3], [3]]);

    let mut other_order = story.clone();
    assert_eq!(story.restore("a"), BY_A);
    assert_eq!(story.restore("b"), BY_BOTH);
    story.assert_nothing_lost();
    assert_eq!(other_order.restore("b"), BY_BOTH);
    other_order.assert_nothing_lost();
}

#[test]
fn a_line_that_two_chats_added_to_in_turn_is_restored_once() {
    let mut story = extended();
    let last = "import { w, x, y, z } from 'm'|end|";
    story.step("edit a", last);
    story.step("git -", COMMITTED);
    assert_eq!(story.restore("a"), last);
    story.assert_nothing_lost();
}

#[test]
fn a_line_that_was_committed_inside_another_is_not_lost() {
    let mut story = extended();
    story.step("HEAD", BY_BOTH);
    story.step("b", COMMITTED);
    story.assert_nothing_lost();
}
