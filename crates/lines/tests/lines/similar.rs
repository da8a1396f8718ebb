//! A new block in the place of a removed one, with which it shares lines.

use crate::story::{Story, author, check, check_loss};

/// Blocks of many kinds. Two of a kind differ only where `NAME` stands.
const BLOCKS: &[&str] = &[
    "def test_NAME():|    client = make()|    r = client.get('/NAME')|    assert r.ok|||",
    "test('NAME', () => {|  const app = make();|  const r = get('NAME');|  check(r);|});||",
    "@slow|@online|def NAME():|    start()||    stop()||",
    "void NAME()|{|    start();|    stop();|}|",
    "def NAME|  start|  stop|end|",
    "import {|  first,|  second,|} from 'NAME';|",
    "\"NAME\": {|  \"type\": \"text\",|  \"required\": true|},|",
    "{|  \"name\": \"NAME\",|  \"type\": \"text\",|  \"required\": true|},|",
    "- name: NAME|  shell: bash|  run: make|",
    "[NAME]|port = 80|secure = true||",
];

/// The file with the blocks of these names.
fn file(block: &str, names: &[&str]) -> String {
    let blocks: String = names.iter().map(|name| block.replace("NAME", name)).collect();
    format!("top||{blocks}bottom|")
}

#[test]
fn a_block_like_a_deleted_one_is_its_writers() {
    for block in BLOCKS {
        let [none, old, new, both] =
            [&[][..], &["old"], &["new"], &["new", "old"]].map(|names| file(block, names));
        for (writer, name) in [("edit b", "b"), ("b", "b"), ("-", "-")] {
            let deleted_first = [("edit a", &*none), (writer, &*new)];
            let added_first = [(writer, &*both), ("edit a", &*new)];
            for steps in [deleted_first, added_first] {
                let story = Story::new(&old, &steps);
                assert_eq!([story.only(name), story.without("a")], [&*both, &*both], "{steps:?}");
                assert_eq!([story.only("a"), story.without(name)], [&*none, &*none], "{steps:?}");
                story.assert_nothing_lost();
            }
        }
    }
}

#[test]
fn a_block_like_a_deleted_uncommitted_one_is_its_writers() {
    for block in BLOCKS {
        let [none, old, new, both] =
            [&[][..], &["old"], &["new"], &["new", "old"]].map(|names| file(block, names));
        for writer in ["edit b", "b"] {
            for remover in ["a", "b", "git c"] {
                let mut story = Story::new(&none, &[("a", &old), (remover, &none), (writer, &new)]);
                assert_eq!([story.only("a"), story.only("b")], [&*none, &*new], "{writer}");
                if remover != "a" {
                    assert_eq!(story.restore("a"), both);
                }
            }
        }
    }
}

#[test]
fn a_line_does_not_come_back_into_another_block() {
    let (committed, shorter) = ("def f():|  x()|  stop()|end|", "def f():|  x()|end|");
    for writer in ["edit b", "b"] {
        let steps = [("a", shorter), (writer, "def f():|  x()|def g():|  stop()|end|")];
        check(committed, &steps, shorter, "def f():|  x()|  stop()|def g():|  stop()|end|");
    }
}

#[test]
fn an_edit_may_undo_a_deletion_and_add_lines_too() {
    for block in BLOCKS {
        let [none, old] = [&[][..], &["old"]].map(|names| file(block, names));
        for undone in [old.clone(), old.replace("bottom", "more|bottom")] {
            let story = Story::new(&old, &[("a", &none), ("edit b", &undone)]);
            assert_eq!([story.only("a"), story.only("b")], [&*old, &*undone]);
            assert_ne!(story.lost("a").lines, 0);
        }
    }
}

#[test]
fn an_import_or_a_key_that_is_written_again_is_never_there_twice() {
    for line in ["import NAME from 'NAME';|", "\"NAME\": 1,|"] {
        let [none, old, new] =
            [&[][..], &["x", "y", "z"], &["y", "new"]].map(|names| file(line, names));
        for writer in ["edit b", "b"] {
            let steps = [("a", &*none), (writer, &*new)];
            check(&old, &steps, &file(line, &["y"]), &file(line, &["x", "y", "new", "z"]));
        }
    }
}

#[test]
fn whoever_brings_back_a_function_with_another_line_has_edited_it() {
    let committed = "def f():|  start()|  x = 1|  stop()|end|";
    let edited = committed.replace('1', "2");
    for writer in ["edit b", "b"] {
        let steps = [("a", "end|"), (writer, &*edited)];
        check(committed, &steps, committed, &edited);
        check_loss(committed, &steps, 3, None);
    }
}

#[test]
fn an_edit_may_open_its_block_just_as_the_deleted_one_did() {
    let block = "useEffect(() => {|  start();|  load(NAME);|  stop();|});|";
    let [none, old, new, both] =
        [&[][..], &["old"], &["new"], &["new", "old"]].map(|names| file(block, names));
    check(&old, &[("a", &none), ("edit b", &new)], &none, &both);
}

#[test]
fn a_stashed_block_keeps_its_author_though_the_person_has_renamed_it() {
    let [none, old, new] = [&[][..], &["old"], &["odd"]].map(|names| file(BLOCKS[3], names));
    let story = Story::new(&none, &[("a", &old), ("-", &none), ("-", &new)]);
    let changes = story.history.changes(&story.head, &story.history.content());
    assert_eq!(changes.last().unwrap().author, author("a"));
}
