//! Formatters, the person's tweaks, and the commas of lists.

use lines::{History, Writer};

use crate::story::{ENTANGLED, Story, author, check, check_loss};

/// Lines as a chat wrote them, and as prettier, black or rustfmt leaves them.
const FORMATTED: &[(&str, &str)] = &[
    ("f(x,y)|", "f(x, y)|"),
    ("const s = 'it'|", "const s = \"it\";|"),
    ("say('it\\'s')|", "say(\"it's\");|"),
    ("call(first, second)|", "call(|  first,|  second,|);|"),
    ("call(|  first,|  second,|)|", "call(first, second)|"),
    ("if (x) { a(); b() }|", "if (x) {|  a();|  b();|}|"),
    ("if first and second:|", "if (|    first|    and second|):|"),
    ("total = first + second|", "total = (|    first|    + second|)|"),
    ("let f = x.map(move_ a + b);|", "let f = x.map(move_ {|    a + b|});|"),
    ("if x {|  if y {|    z|  }|}|", "  if x {|    if y {|      z|    }|  }|"),
    ("a = 'b'|run(x => x)|", "a = \"b\";|run((x) => x);|"),
    ("total = first + \\|  second|", "total = first + second|"),
    ("import os|def f():|  pass|", "import os|||def f():|  pass|"),
    ("first|||second|", "first||second|"),
    ("map(x => match x {|y => z,|})|", "map(x => {|  match x {|    y => z,|  }|})|"),
    ("run(x, {|a: 1,|})|", "run(|  x,|  {|    a: 1,|  },|);|"),
    ("half = .5|", "half = 0.5|"),
    ("n = [1.50, 5., 1E+5, 0XFF, 10N]|", "n = [1.5, 5.0, 1e5, 0xff, 10n]|"),
    ("run(x => x)|", "run((x) => x)|"),
    ("ok = a && b % c * d > e|", "ok = a && (b % c) * d > e|"),
    ("total = ((a * b)) + (c)|", "total = a * b + c|"),
    ("if(ready):|", "if ready:|"),
    ("class User():|", "class User:|"),
    ("now = new Date|", "now = new Date()|"),
    ("user = { 'name': 1, 'age': 2 }|", "user = { name: 1, age: 2 }|"),
    ("s = U'a' + F'{b}' + '\\xAB'|", "s = 'a' + f'{b}' + '\\xab'|"),
    ("color: #FFAA00;|", "color: #ffaa00;|"),
    ("* an *item*|", "- an _item_|"),
    ("None => { stop() }|", "None => stop(),|"),
    ("use std::{io, fs};|", "use std::{fs, io};|"),
    ("use std::{io};|", "use std::io;|"),
    ("call({'a': .5}, x => x)|", "call(|  { a: 0.5 },|  (x) => x,|);|"),
];

#[test]
fn a_reformatted_line_keeps_its_author() {
    for (written, formatted) in FORMATTED {
        let (written, formatted) = (format!("1|{written}2|"), format!("1|{formatted}2|"));
        for (owner, formatter) in [("a", "b"), ("a", "-"), ("-", "b")] {
            let story = Story::new("1|2|", &[(owner, &written), (formatter, &formatted)]);
            assert_eq!([story.only(owner), story.only(formatter)], [&formatted, "1|2|"]);
            story.assert_nothing_lost();
        }
        let steps = [("a", &*written), ("b", &*formatted), ("git c", "1|2|")];
        Story::new("1|2|", &steps).restore("a");
    }
}

#[test]
fn one_step_may_reformat_some_lines_and_change_others() {
    for (written, formatted) in FORMATTED {
        let steps = [("a", &*format!("1|{written}2|")), ("b", &*format!("B|{formatted}C|D|"))];
        let story = Story::new("1|2|", &steps);
        // Which form it is depends on whether the indentation changed. It is never a mix of both.
        assert!([format!("1|{formatted}2|"), format!("1|{written}2|")].contains(&story.only("a")));
        assert_eq!(story.without("a"), "B|C|D|");
        check_loss("1|2|", &steps, 0, None);
    }
}

#[test]
fn reformatting_a_committed_line_is_the_work_of_whoever_did_it() {
    check(
        "1|2|3|",
        &[("a", "1|f(x,y)|3|"), ("-", " 1| f(| x,y| )| 3|")],
        "1|f(x,y)|3|",
        " 1| 2| 3|",
    );
    check("1|2|", &[("a", "  1|2|")], "  1|2|", "1|2|");
    check("x = 'y'|2|", &[("a", "x = \"y\",|2|")], "x = \"y\",|2|", "x = 'y'|2|");
    check("[|1|]|", &[("a", "[|1,|]|"), ("b", "[|1,|]|B|")], "[|1,|]|", "[|1|]|B|");
    check_loss("1|2|", &[("a", "1,|2|"), ("git b", "1|2|")], 1, Some("1,|2|"));
    check(
        "1|",
        &[("b", "f(x,y)|1|"), ("a", "f(x, y)|1|"), ("HEAD", "f(x,y)|1|")],
        "f(x, y)|1|",
        "f(x,y)|1|",
    );
}

#[test]
fn whoever_wraps_anothers_lines_in_a_block_owns_both_of_its_braces() {
    check("1|2|", &[("a", "1|A|2|"), ("b", "1|if x {|  A|}|2|")], "1|A|2|", "1|if x {|}|2|");
}

#[test]
fn a_line_has_its_authors_layout_wherever_the_new_one_is_not_taken_along() {
    let (committed, written) = ("def f():|  x()|  y()|", "def f():|  x()|  a()|  y()|");
    let wrapped = "def f():|  if ok:|    x()|    a()|    y()|";
    let converted = written.replace('|', "\r|");
    for reformatted in [wrapped, &converted] {
        let story = Story::new(committed, &[("a", written), ("b", reformatted)]);
        assert_eq!([story.only("a"), story.without("b")], [written, written]);

        for (first, second) in [("a", "b"), ("b", "a")] {
            let mut committing = story.clone();
            committing.commit(first);
            assert_eq!(committing.only(second), reformatted);
        }

        let mut reverting = story.clone();
        reverting.step("git b", written);
        assert_eq!(reverting.lost("a").lines, 0);
        assert_eq!(reverting.only("a"), written);
    }
}

#[test]
fn a_block_may_be_opened_after_its_lines_were_indented() {
    let steps = [("a", "1|A|2|"), ("b", "1|  A|2|"), ("b", "1|if ok:|  A|2|")];
    assert_eq!(Story::new("1|2|", &steps).only("a"), "1|A|2|");
}

#[test]
fn a_later_touch_of_an_indented_line_is_never_dropped() {
    let steps = [("a", "1|f(x,y)|"), ("b", "1|if ok:|  f(x,y)|"), ("-", "1|if ok:|  f(x, y)|")];
    let story = Story::new("1|", &steps);
    assert_eq!([story.only("a"), story.without("b")], ["1|f(x,y)|", ENTANGLED]);
}

#[test]
fn a_small_change_of_meaning_is_a_real_change() {
    for (written, changed) in [
        ("a + b * c", "(a + b) * c"),
        ("a*(b+c)", "a*b+c"),
        ("a - (b - c)", "a - b - c"),
        ("!(a && b)", "!a && b"),
        ("len(a) + 1", "len(a + 1)"),
        ("n = list.size", "n = list.size()"),
        ("f(x)", "f({x})"),
        ("n = 5", "n = 0.5"),
        ("n = 50", "n = 5"),
        ("n = pair.0", "n = pair"),
        ("v = '1.10'", "v = '1.1'"),
        ("v = 1.2.10", "v = 1.2.1"),
        ("say(name)", "say('name')"),
        ("say('Hi')", "say('hi')"),
        ("s = '{b}'", "s = f'{b}'"),
        ("f(a, b)", "f(b, a)"),
    ] {
        for writer in ["a", "edit a"] {
            let steps = [("b", &*format!("{written}|1|")), (writer, &*format!("{changed}|1|"))];
            assert_eq!(Story::new("1|", &steps).only("a"), ENTANGLED, "{writer}: {changed}");
        }
    }
}

#[test]
fn an_edit_that_changes_brackets_is_a_real_change_whatever_else_it_tidies() {
    for edited in ["f(x, y)|a*b+c|", "f(x,y)|a*b|+c|"] {
        check("1|", &[("b", "f(x,y)|a*(b+c)|"), ("edit a", edited)], ENTANGLED, ENTANGLED);
    }
}

#[test]
fn lines_that_a_formatter_joins_go_together() {
    let committed = "f(|x,|)|";
    let joined = [("a", "f(|x,|a,|)|"), ("-", "f(x, a)|")];
    check(committed, &joined, "f(x, a)|", committed);
    check_loss(committed, &[joined[0], joined[1], ("git b", committed)], 1, Some("f(x, a)|"));

    let two_chats = [("a", "f(|x,|a,|)|"), ("b", "f(|x,|a,|b,|)|"), ("-", "f(x, a, b)|")];
    let mut story = Story::new(committed, &two_chats);
    assert_eq!([story.only("a"), story.only("b")], [ENTANGLED, ENTANGLED]);
    story.assert_nothing_lost();
    story.step("git c", committed);
    assert_eq!([story.lost("a").lines, story.lost("b").lines], [1, 1]);
}

#[test]
fn two_chats_that_each_widen_a_table_may_commit_in_either_order() {
    let table = |names: &[&str], width: usize| {
        let rule = "-".repeat(width - 1);
        let rows: String = names.iter().map(|name| format!("| {name:width$} |\n")).collect();
        format!("| {:width$} |\n| :{rule} |\n{rows}", "Name").into_bytes()
    };
    let (a, b) = (author("a"), author("b"));
    let (head, on_disk) = (table(&["PORT"], 4), table(&["PORT", "SECRET", "WEBHOOK_KEY"], 11));
    let mut history = History::default();
    history.mark_committed(&head);
    history.push_targeted_edit(&table(&["PORT", "SECRET"], 4), a);
    history.push(&table(&["PORT", "SECRET"], 6), Writer::Writes(a));
    history.push_targeted_edit(&table(&["PORT", "SECRET", "WEBHOOK_KEY"], 6), b);
    history.push(&on_disk, Writer::Writes(b));
    assert_eq!(history.lost(0, |who| who == a, |who| who == a).lines, 0);

    let gists = |content: &[u8]| lines::split(content).map(lines::gist).collect::<Vec<_>>();
    for (first, name, second) in [(a, "SECRET", b), (b, "WEBHOOK_KEY", a)] {
        let mut history = history.clone();
        let commit = history.only(&head, &on_disk, |who| who == first).unwrap();
        assert_eq!(gists(&commit), gists(&table(&["PORT", name], 4)));
        history.mark_committed(&commit);
        assert_eq!(history.only(&commit, &on_disk, |who| who == second).unwrap(), on_disk);
    }
}

#[test]
fn the_person_may_tweak_a_chats_line() {
    let committed = "let timeout = 10;|2|";
    let written = ("a", "let timeout = seconds(30);|2|");
    let tweaked = "let timeout = seconds(60);|2|";
    check(committed, &[written, ("-", tweaked)], tweaked, committed);
    check_loss(committed, &[written, ("-", tweaked)], 0, None);
    check_loss(committed, &[written, ("-", tweaked), ("git b", committed)], 1, Some(tweaked));

    check_loss(committed, &[written, ("b", tweaked)], 1, None);
    check_loss(committed, &[written, ("-", "wait_forever();|2|")], 1, None);
    check_loss(committed, &[written, ("-", "let timeout = 11;|2|")], 1, None);
    let close = "let timeout = 12;|2|";
    check_loss(committed, &[("a", close), ("-", committed)], 1, Some(close));
}

fn object(entries: &[&str]) -> String {
    format!("{{|  \"deps\": {{|    {}|  }}|}}|", entries.join(",|    "))
}

#[test]
fn two_chats_that_each_add_a_last_entry_both_get_valid_json() {
    let shapes = |name: &str| {
        [format!("\"{name}\": 1"), format!("\"{name}\": {{|      \"in {name}\": 1|    }}")]
    };
    for old in &shapes("old") {
        for a in &shapes("a") {
            for b in &shapes("b") {
                check_last_entries(old, a, b);
            }
        }
    }
}

#[track_caller]
fn check_last_entries(old: &str, a: &str, b: &str) {
    let (committed, both) = (object(&[old]), object(&[old, a, b]));
    let story = Story::new(&committed, &[("a", &object(&[old, a])), ("b", &both)]);
    story.assert_nothing_lost();
    for (first, second, alone) in [("a", "b", object(&[old, a])), ("b", "a", object(&[old, b]))] {
        assert_eq!([story.only(first), story.without(second)], [&*alone, &*alone]);

        let mut committing = story.clone();
        committing.commit(first);
        assert_eq!([committing.only(second), committing.without(second)], [&*both, &*alone]);

        let mut reverting = story.clone();
        reverting.step(&format!("git {second}"), &alone);
        reverting.assert_nothing_lost();
        assert_eq!([reverting.only(first), reverting.without(first)], [&*alone, &*committed]);

        let mut restoring = story.clone();
        restoring.step("git -", &committed);
        assert_eq!(restoring.restore(first), alone);
        assert_eq!(restoring.restore(second), both);
        restoring.assert_nothing_lost();
    }
}

#[test]
fn the_comma_goes_when_another_chat_removes_the_last_entry() {
    let steps = [("b", &*object(&["x", "b", "y"])), ("a", &*object(&["x", "b"]))];
    check(&object(&["x", "y"]), &steps, &object(&["x"]), &object(&["x", "b", "y"]));
}

#[test]
fn a_list_with_trailing_commas_keeps_them() {
    check("[|1,|]|", &[("a", "[|1,|A,|]|"), ("b", "[|1,|A,|B,|]|")], "[|1,|A,|]|", "[|1,|B,|]|");
}
