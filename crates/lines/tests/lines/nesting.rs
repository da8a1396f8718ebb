//! Lines that are written into another author's block, or after its change of layout.

use crate::story::{ENTANGLED, Story, check};

/// `b` changes the file to `by_b`, and `a` then to `both`. Each can commit or revert first, which
/// gives the file with one author's work alone.
#[track_caller]
fn check_either_order(committed: &str, by_b: &str, both: &str, by_a: &str) {
    for manner in ["", "edit "] {
        let [a, b] = ["a", "b"].map(|name| format!("{manner}{name}"));
        let story = Story::new(committed, &[(&b, by_b), (&a, both)]);
        for (first, second, alone) in [("a", "b", by_a), ("b", "a", by_b)] {
            assert_eq!([story.only(first), story.without(second)], [alone, alone]);

            let mut committing = story.clone();
            committing.commit(first);
            assert_eq!([committing.only(first), committing.only(second)], [alone, both]);

            let mut reverting = story.clone();
            reverting.step(&format!("git {second}"), alone);
            assert_eq!(reverting.only(first), alone, "{:?}", reverting.history);
        }
    }
}

const BODY: &str = "def f():|  x()|  y()|z()|";
const WRAPPED: &str = "def f():|  if ok:|    x()|    y()|z()|";

#[test]
fn a_line_written_among_wrapped_lines_is_indented_as_they_are() {
    for (both, by_a) in [
        ("  if ok:|    a()|    x()|    y()|", "  a()|  x()|  y()|"),
        ("  if ok:|    x()|    a()|    y()|", "  x()|  a()|  y()|"),
        ("  if ok:|    x()|    y()|    a()|", "  x()|  y()|  a()|"),
        ("  if ok:|    x()|    y()|  a()|", "  x()|  y()|  a()|"),
        (
            "  if ok:|    x()|    y()|    if a:|      a()||  b()|",
            "  x()|  y()|  if a:|    a()||  b()|",
        ),
        ("  if ok:|    x(1)|    y()|", "  x(1)|  y()|"),
        ("  if ok:|    y()|", "  y()|"),
    ] {
        let [both, by_a] = [both, by_a].map(|body| format!("def f():|{body}z()|"));
        check_either_order(BODY, WRAPPED, &both, &by_a);
    }
}

#[test]
fn a_committed_line_that_was_edited_or_deleted_is_wrapped_with_the_rest() {
    for (by_b, both) in [("  x(1)|  y()|", "    x(1)|    y()|"), ("  y()|", "    y()|")] {
        let (by_b, both) =
            (format!("def f():|{by_b}z()|"), format!("def f():|  if ok:|{both}z()|"));
        check_either_order(BODY, &by_b, &both, WRAPPED);
    }
}

#[test]
fn a_line_written_among_unwrapped_lines_is_indented_as_they_are() {
    let (both, by_a) =
        (BODY.replace("  y", "  a()|  y"), WRAPPED.replace("    y", "    a()|    y"));
    check_either_order(WRAPPED, BODY, &both, &by_a);
}

#[test]
fn a_line_that_its_author_edits_after_it_was_indented_is_still_committed_without_the_block() {
    let steps = [
        ("a", "def f():|  x()|  add(1)|  y()|z()|"),
        ("b", "def f():|  if ok:|    x()|    add(1)|    y()|z()|"),
        ("a", "def f():|  if ok:|    x()|    add(2)|    y()|z()|"),
    ];
    check(BODY, &steps, "def f():|  x()|  add(2)|  y()|z()|", WRAPPED);
}

#[test]
fn a_line_written_after_a_change_of_line_ends_ends_as_the_others_do() {
    let crlf = |text: &str| text.replace('|', "\r|");
    for by_a in [
        "def f():|  x()|  a()|  y()|z()|",
        "def f():|  x()||  y()|z()|",
        "def f():|  x(1)|  y()|z()||def g():|  a()|",
    ] {
        check_either_order(BODY, &crlf(BODY), &crlf(by_a), by_a);
        check_either_order(&crlf(BODY), BODY, by_a, &crlf(by_a));
    }
}

#[test]
fn a_committed_line_that_another_has_reformatted_can_be_edited() {
    check_either_order("f(x,y)|g(x,y)|", "f(x, y)|g(x, y)|", "f(x, y)|g(x, 2)|", "f(x,y)|g(x, 2)|");
}

#[test]
fn a_line_in_anothers_new_block_waits_for_that_block() {
    let by_b = "def f():|  x()|  y()|def g():|  b()|z()|";
    let both = "def f():|  x()|  y()|def g():|  b()|  a()|z()|";
    let renamed = both.replace("g()", "g(n)");
    for steps in [&[("b", by_b), ("a", both)][..], &[("b", by_b), ("a", both), ("b", &renamed)]] {
        let mut story = Story::new(BODY, steps);
        assert_eq!([story.only("a"), story.without("b")], [ENTANGLED, ENTANGLED]);
        story.commit("b");
        assert_eq!(story.only("a"), story.disk());
    }
}

#[test]
fn a_line_does_not_wait_for_a_mere_change_to_its_block() {
    let by_a = "def f():|  x()|  a()|  y()|z()|";
    for (old, new) in [
        ("def f():", "def f(n):"),
        ("def f():", "def f(|  n,|):"),
        ("  x()|", "  x()|# note|"),
        ("  x()|", "  x()|  b()|"),
    ] {
        check_either_order(BODY, &BODY.replace(old, new), &by_a.replace(old, new), by_a);
    }
    let split = "def f():|  x()|def g():|  a()|  y()|z()|";
    assert_eq!(Story::new(BODY, &[("a", by_a), ("b", split)]).only("a"), by_a);
}

#[test]
fn the_edges_of_a_json_block_go_with_either_entry() {
    for (before, after) in [
        ("\"name\": 1", "\"name\": 1,|  \"dev\": {|@|  }"),
        ("\"name\": 1", "\"dev\": [|@|  ],|  \"name\": 1"),
        ("\"dev\": {}", "\"dev\": {|@|  }"),
        ("\"dev\": {},|  \"name\": 1", "\"dev\": {|@|  },|  \"name\": 1"),
        ("\"deps\": {|    \"x\": 1|  }", "\"deps\": {|    \"x\": 1|  },|  \"dev\": {|@|  }"),
        ("\"name\": 1", "\"name\": 1,|  \"tool\": {|   \"dev\": {|@|   }|  }"),
    ] {
        let with = |entries: &str| format!("{{|  {}|}}|", after.replace('@', entries));
        let (a, b) = ("    \"a\": 1", "    \"b\": 2");
        for both in [format!("{b},|{a}"), format!("{a},|{b}")] {
            check_either_order(&format!("{{|  {before}|}}|"), &with(b), &with(&both), &with(a));
        }
    }
}

#[test]
fn an_entry_that_is_committed_without_its_comma_is_not_committed_again() {
    check_either_order("[|  x|]|", "[|  x,|  b|]|", "[|  x,|  a,|  b|]|", "[|  x,|  a|]|");
}

#[test]
fn a_json_block_that_held_committed_entries_is_not_taken_along() {
    let with = |entries: &str| format!("{{|  \"files\": [|    \"x\",|    {entries}|  ]|}}|");
    let steps = [("b", &*with("\"b\"")), ("a", &*with("\"b\",|    \"a\""))];
    assert_eq!(Story::new("{|  \"files\": [\"x\"]|}|", &steps).only("a"), ENTANGLED);
}
