//! Indenting others' lines, or carrying them to another file, does not make them a chat's own.

use story::Story;

fn commit_files(story: &Story, script: &str) {
    assert!(story.run(&format!("{script}; git add -A; git commit -qm base")).succeeded);
}

fn committed(story: &Story, file: &str) -> String {
    story.run(&format!("git show HEAD:{file}")).output
}

#[test]
fn a_line_that_another_chat_indented_is_committed_and_left_as_it_was_written() {
    let written = "def f():\n    x()\n    peer()\n    y()\n";
    for is_revert in [true, false] {
        let story = Story::default();
        let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
        commit_files(&story, r"printf 'def f():\n    x()\n    y()\n' > f.py");
        b.edit("f.py", "    x()\n", "    x()\n    peer()\n");
        let wrapped = "    if ok:\n        x()\n        peer()\n        y()\n";
        a.edit("f.py", "    x()\n    peer()\n    y()\n", wrapped);
        if is_revert {
            a.sh("collision-guard revert f.py");
            assert_eq!(story.get("f.py"), written);
        }
        b.sh("collision-guard commit -m b");
        assert_eq!(committed(&story, "f.py").trim_end(), written.trim_end());
    }
}

#[test]
fn a_line_written_after_another_chats_change_of_layout_is_committed_in_the_old_layout() {
    let body = "def f():\n    x()\n    y()\n";
    let wrapped = "def f():\n    if ok:\n        x()\n        y()\n";
    for (by_a, line) in
        [(wrapped, "        peer()\n"), (&body.replace('\n', "\r\n"), "    peer()\r\n")]
    {
        for is_revert in [true, false] {
            let story = Story::default();
            let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
            story.put("f.py", body);
            commit_files(&story, "true");
            a.write("f.py", by_a);
            let last_line = by_a.split_inclusive('\n').next_back().unwrap();
            b.edit("f.py", last_line, &format!("{last_line}{line}"));
            let by_b = format!("{body}    peer()\n");
            if is_revert {
                a.sh("collision-guard revert f.py");
                assert_eq!(story.get("f.py"), by_b, "{}", story.transcript());
            }
            b.sh("collision-guard commit -m b");
            assert_eq!(committed(&story, "f.py").trim_end(), by_b.trim_end());
            a.sh("collision-guard commit -m a");
            assert_eq!(story.run("git status --short").output, "", "{}", story.transcript());
        }
    }
}

#[test]
fn a_line_in_a_peers_new_function_is_committed_only_after_that_function() {
    let story = Story::default();
    let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
    commit_files(&story, r"printf 'def f():\n    x()\n' > f.py");
    a.edit("f.py", "x()\n", "x()\ndef g():\n    y()\n");
    b.edit("f.py", "y()\n", "y()\n    peer()\n");
    let both = story.get("f.py");
    assert!(b.sh("collision-guard commit -m b").output.contains("commit first"));
    assert!(a.sh("collision-guard revert f.py").failed);
    assert_eq!(story.get("f.py"), both);

    a.sh("collision-guard commit -m a");
    assert!(!committed(&story, "f.py").contains("peer"));
    b.sh("collision-guard commit -m b");
    assert_eq!(committed(&story, "f.py").trim_end(), both.trim_end());
}

#[test]
fn a_peers_function_that_was_extracted_to_another_file_is_not_committed() {
    let block = "two\nfunction login() { return 42; }\nthree\n";
    for writes_first in [true, false] {
        let story = Story::default();
        let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
        b.edit("index.js", "two\n", "two\nfunction login() { return 42; }\n");
        if writes_first {
            a.write("lib.js", block);
        }
        a.edit("index.js", block, "");
        if !writes_first {
            a.write("lib.js", block);
        }
        for command in ["collision-guard commit -m a", "collision-guard commit -m a lib.js"] {
            let output = a.sh(command).output;
            assert!(output.contains("moved there from index.js"), "{output}");
        }
        a.write("lib.js", "two\nthree\n");
        assert!(!a.sh("collision-guard commit -m a").failed, "{}", story.transcript());
        assert!(!story.run("git grep login HEAD").succeeded);
    }
}

#[test]
fn a_peers_function_that_was_extracted_and_then_restored_is_still_not_committed() {
    let function = "function login() {\n  check();\n  return 42;\n}\n";
    for (lines, is_refused) in [(function, true), ("'use strict';\n", false)] {
        let story = Story::default();
        let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
        b.edit("index.js", "two\n", &format!("two\n{lines}"));
        a.edit("index.js", lines, "");
        a.write("lib.js", lines);
        b.sh("collision-guard restore index.js");
        assert!(story.get("index.js").contains(lines), "{}", story.transcript());
        let outcome = a.sh("collision-guard commit -m a");
        assert_eq!(outcome.failed, is_refused, "{}", story.transcript());
    }
}

#[test]
fn a_roundabout_move_is_committed_without_a_peers_line() {
    for command in [
        "mv index.js tmp && mv tmp main.js",
        "cat index.js > main.js && rm index.js",
        "cp index.js main.js; rm index.js",
    ] {
        let story = Story::default();
        let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
        b.edit("index.js", "two", "PEER");
        a.sh(command);
        a.sh("collision-guard commit -m a");
        assert_eq!(committed(&story, "main.js").trim_end(), story::INDEX.trim_end(), "{command}");
        assert_eq!(story.authors("main.js")["PEER"], "b");
    }
}

#[test]
fn swapped_files_are_not_merged_and_others_lines_in_them_are_not_committed() {
    let story = Story::default();
    let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
    commit_files(&story, "seq 1 9 > p; seq 11 19 > q");
    b.edit("p", "5", "PEER");
    story.person("echo mine >> q");
    let (p, q) = (story.get("p"), story.get("q"));
    a.sh("mv p t && mv q p && mv t q");
    assert_eq!((story.get("p"), story.get("q")), (q, p));
    assert!(a.sh("collision-guard commit -m swap").failed);
    assert!(!story.run("git grep -e PEER -e mine HEAD").succeeded);
}
