//! Moves that meet reverts, resets, partial commits and further moves.

use crate::story::{Steps, Story, bytes};

/// The word `f1` stands for a test function `f` with `1` in its body.
fn functions(words: &str) -> String {
    let function = |word: &str| {
        let (name, body) = word.split_at(1);
        format!("#[test]|fn {name}() {{|    {name}_body({body});|}}||")
    };
    words.split(' ').map(function).collect()
}

fn story_of_functions(committed: &str, steps: Steps) -> Story {
    let mut story = Story::new(&functions(committed), &[]);
    for (who, words) in steps {
        story.step(who, &functions(words));
    }
    story
}

#[test]
fn a_new_function_takes_no_line_from_one_that_was_deleted_elsewhere() {
    let mut story =
        story_of_functions("f1 g1", &[("b", "f1 x1 g1"), ("a", "f1 g1"), ("a", "y1 f1 g1")]);
    assert_eq!(story.only("a"), functions("y1 f1 g1"));
    assert_eq!(story.restore("b"), functions("y1 f1 x1 g1"));
}

#[test]
fn a_new_function_stays_whole_when_it_moves_along_with_a_deleted_one() {
    let story = story_of_functions(
        "e1 f1 g1 h1",
        &[
            ("c", "f1 g1 h1"),
            ("a", "x1 f1 g1 h1"),
            ("a", "f1 g1 h1"),
            ("a", "y1 f1 g1 h1"),
            ("a", "z1 y1 f1 g1 h1"),
            ("a", "g1 z1 y1 f1 h1"),
        ],
    );
    assert_eq!(story.without("c"), functions("g1 z1 y1 e1 f1 h1"));
}

#[test]
fn a_function_that_was_cut_keeps_its_author_when_pasted_under_a_new_name() {
    let (old, new) = ("fn old() {|  one|  two|}|", "fn new() {|  one|  two|}|");
    let steps = [("a", &*format!("{old}1|2|")), ("b", "1|2|"), ("b", &*format!("1|2|{new}"))];
    assert_eq!(Story::new("1|2|", &steps).lost("a").text, [bytes("fn old() {|")]);
}

#[test]
fn a_reverted_edit_of_a_moved_line_is_not_lost_to_a_reset() {
    let (moved, edited) = (("b", "2|3|1|4|"), ("a", "2|3|A|4|"));
    for steps in [[moved, edited], [("a", "A|2|3|4|"), ("b", "2|3|A|4|")]] {
        let mut story = Story::new("1|2|3|4|", &steps);
        story.step("git a", "2|3|1|4|");
        story.step("git -", "1|2|3|4|");
        assert_eq!(story.lost("a").lines, 0);
        assert_eq!(story.restore("b"), "2|3|1|4|");
        story.assert_nothing_lost();
    }
}

#[test]
fn a_restore_does_not_remove_a_moved_line_whose_edit_was_reverted() {
    let mut story = Story::new(
        "1|2|3|",
        &[
            ("b", "2|1|3|"),
            ("a", "2|A|3|"),
            ("b", "A|3|"),
            ("a", "N|A|3|"),
            ("git a", "1|3|"),
            ("git -", "1|2|3|"),
        ],
    );
    assert_eq!(story.lost("a").lines, 0);
    assert_eq!(story.restore("b"), "1|3|");
}

#[test]
fn a_reverted_edit_is_not_lost_when_its_line_is_moved_again() {
    let (moved, reverted) = (("b", "2|3|1|"), ("git a", "1|2|3|"));
    Story::new("1|2|3|", &[moved, ("a", "2|3|A|"), reverted, moved]).assert_nothing_lost();
}

#[test]
fn a_line_that_moved_twice_stays_when_its_edit_is_reverted() {
    let story = Story::new(
        "1|2|3|4|5|",
        &[("b", "2|3|1|4|5|"), ("a", "2|3|A|4|5|"), ("b", "2|3|4|5|A|"), ("git a", "2|3|4|5|1|")],
    );
    assert_eq!([story.only("a"), story.only("b")], ["1|2|3|4|5|", "2|3|4|5|1|"]);
}

#[test]
fn the_persons_deletion_is_no_part_of_a_reverted_move() {
    let story = Story::new("1|2|3|", &[("a", "2|3|1|"), ("git a", "1|2|3|"), ("-", "2|3|")]);
    assert_eq!([story.only("a"), story.only("-")], ["1|2|3|", "2|3|"]);
}

#[test]
fn a_restore_leaves_the_rest_of_a_partly_committed_move_in_place() {
    let mut story = Story::new(
        "1|2|3|4|",
        &[
            ("a", "1|A|3|4|"),
            ("b", "1|A|B|4|"),
            ("b", "A|B|1|4|"),
            ("HEAD", "B|1|2|4|"),
            ("git a", "B|1|2|4|"),
            ("c", "B|1|2|C|"),
            ("git -", "B|1|2|4|"),
        ],
    );
    assert_eq!(story.restore("c"), "B|1|2|C|");
}

#[test]
fn a_function_that_left_a_committed_move_stays_where_it_went() {
    let mut story = story_of_functions(
        "f1 g1 h1",
        &[("a", "x1 f1 g1 h1"), ("b", "g1 h1 x1 f1"), ("HEAD", "g1 h1 f1"), ("b", "x1 g1 h1 f1")],
    );
    story.step("a", &functions("x2 g1 h1 f1"));
    assert_eq!(story.only("a"), functions("x2 g1 h1 f1"));
    story.step("git -", &functions("g1 h1 f1"));
    assert_eq!(story.restore("a"), functions("x2 g1 h1 f1"));
}

#[test]
fn a_move_back_from_a_committed_place_is_all_the_movers() {
    let story = Story::new(
        "1|2|",
        &[("a", "A|1|2|"), ("b", "1|2|A|"), ("b", "A|1|2|"), ("HEAD", "1|2|A|")],
    );
    assert_eq!([story.only("a"), story.only("b")], ["1|2|A|", "A|1|2|"]);
}

#[test]
fn a_line_that_fits_in_its_old_place_too_is_taken_to_be_in_the_new_one() {
    let mut story = Story::new(
        "1|",
        &[("a", "1|A|"), ("a", "1|A|X|"), ("b", "1|A|X|B|"), ("a", "1|A|B|X|"), ("a", "1|A|B|Y|")],
    );
    story.commit("a");
    story.step("git -", "1|A|Y|");
    assert_eq!(story.restore("b"), "1|A|B|Y|");
}

#[test]
fn a_line_goes_back_past_two_moves_without_loss() {
    let steps = [("a", "A|1|2|"), ("b", "1|A|2|"), ("b", "1|2|A|"), ("c", "A|1|2|")];
    let mut story = Story::new("1|2|", &steps);
    story.commit("a");
    story.assert_nothing_lost();
}

#[test]
fn a_restored_move_takes_along_an_edit_that_was_committed_meanwhile() {
    let mut story = story_of_functions(
        "f1 g1 h1",
        &[("b", "g1 h1 f1"), ("a", "g1 h1 f2"), ("git -", "f1 g1 h1")],
    );
    story.restore("a");
    story.commit("a");
    assert_eq!(story.restore("b"), functions("g1 h1 f2"));
}

#[test]
fn a_moved_function_keeps_its_brace_beside_a_deleted_one() {
    let mut story = story_of_functions(
        "f1 g1 h1 k1",
        &[("b", "g1 h1 f1 k1"), ("a", "g1 h1 f2 k1"), ("a", "g1 h1 f2"), ("git -", "f1 g1 h1 k1")],
    );
    story.restore("b");
    story.restore("a");
    assert_eq!(story.only("a"), functions("f2 g1 h1"));
}

#[test]
fn a_moved_function_keeps_its_brace_through_a_stash() {
    let story = story_of_functions(
        "f1 g1 h1",
        &[
            ("b", "f1 g1"),
            ("b", "f1 g1 x1"),
            ("c", "f1 x1 g1"),
            ("a", "f1 x1 g2"),
            ("b", "f1 x2 g2"),
            ("a", "f1 x2"),
            ("git b", "f1 g1 h1"),
            ("git b", "f1 x2"),
        ],
    );
    assert_eq!([story.only("a"), story.without("a")], [functions("f1 h1"), functions("f1 x2 g1")]);
}

#[test]
fn a_function_that_was_moved_and_edited_is_committed_whole() {
    let mut story = story_of_functions(
        "f1 g1 h1",
        &[
            ("a", "f1 h1"),
            ("b", "f1 y1 h1"),
            ("a", "f1 x1 y1 h1"),
            ("b", "h1 f1 x1 y1"),
            ("a", "h1 f1 x2 y1"),
        ],
    );
    story.commit("a");
    assert_eq!(story.without("a"), story.disk());
    assert_eq!(story.only("b"), story.disk());
}

#[test]
fn a_move_that_no_longer_shows_comes_through_a_stash() {
    let stashed = [("b", "2|1|3|"), ("a", "1|3|"), ("git c", "1|2|3|"), ("git c", "1|3|")];
    let mut story = Story::new("1|2|3|", &stashed);
    assert_eq!(story.without("a"), "2|1|3|");
    story.step("-", "3|");
    assert_eq!(story.only("-"), "2|3|");
    story.assert_nothing_lost();
}
