//! Which dropped lines are merged back, and which were dropped on purpose.

use story::INDEX;

use crate::verbs::{case, holds, succeeds};

story!(a_writer_that_read_the_peers_line_has_removed_it_on_purpose, |story, a, b| {
    for file in ["index.js", "src/index.js"] {
        a.edit(file, "one", "ONE");
    }
    let without = INDEX.replace("ten", "TEN");
    b.read_file("index.js");
    b.write("index.js", &without);
    b.sh("cat src/index.js");
    b.sh(&format!("cat > src/index.js <<'E'\n{without}E"));
    assert_eq!([story.get("index.js"), story.get("src/index.js")], [without.clone(), without]);
    a.read();
});

story!(only_what_came_after_the_writers_last_look_is_merged_back, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.read_file("index.js");
    a.edit("index.js", "five", "FIVE");
    b.write("index.js", &INDEX.replace("ten", "TEN"));
    assert_eq!(story.get("index.js"), INDEX.replace("five", "FIVE").replace("ten", "TEN"));
    a.read();
});

story!(a_writer_may_take_back_its_own_edit, |story, a, b| {
    b.read_file("index.js");
    a.edit("index.js", "one", "ONE");
    b.edit("index.js", "ten", "TEN");
    b.write("index.js", &INDEX.replace("five", "FIVE"));
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("five", "FIVE"));
});

story!(a_script_that_sorts_a_file_has_lost_no_line, |story, a, b| {
    a.edit("index.js", "ten\n", "ten\nadded\n");
    b.sh("sort index.js > sorted && mv sorted index.js");
    story.show("index.js");
    assert_eq!(story.get("index.js").matches("added").count(), 1);
    a.read();
});

story!(a_block_that_the_peer_deleted_stays_deleted, |story, a, b| {
    a.edit("index.js", "two\nthree\nfour\n", "");
    b.write("index.js", &INDEX.replace("ten", "TEN"));
    assert_eq!(
        story.get("index.js"),
        INDEX.replace("two\nthree\nfour\n", "").replace("ten", "TEN")
    );
});

story!(nothing_is_merged_where_git_would_see_a_conflict, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.write("index.js", &INDEX.replace("two", "TWO"));
    assert_eq!(story.get("index.js"), INDEX.replace("two", "TWO"));
    a.sh("collision-guard restore index.js");
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("two", "TWO"));
});

story!(a_write_with_other_line_ends_is_merged_in_gits_form, |story, a, b| {
    story.person("git config core.autocrlf true; rm index.js; git checkout -q .");
    a.edit("index.js", "one", "ONE");
    b.write("index.js", &INDEX.replace("ten", "TEN"));
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("ten", "TEN"));
});

story!(a_line_that_its_author_took_back_belongs_to_the_next_chat_that_adds_it, |story, a, b| {
    a.edit("index.js", "one\n", "one\nlog();\n");
    a.edit("index.js", "log();\n", "");
    b.edit("index.js", "one\n", "one\nlog();\n");
    assert!(a.read().notes.iter().all(|note| !note.contains("restore")));
    assert!(a.guard("who index.js").contains("(b): line 2"));
});

story!(a_reading_counts_though_nobody_had_changed_the_file_yet, |story, a, b| {
    a.edit("src/util.js", "one", "ONE");
    b.read_file("index.js");
    story.tell("both delete the same block, so what b writes is closest to a's version");
    let shorter = INDEX.replace("four\nfive\nsix\n", "");
    a.edit("index.js", INDEX, &shorter.replace("one", "ONE"));
    b.write("index.js", &shorter.replace("ten", "TEN"));
    assert_eq!(story.get("index.js"), shorter.replace("one", "ONE").replace("ten", "TEN"));
});

story!(emptying_a_file_is_no_stale_write_even_if_it_was_empty_before, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    for _ in 0..2 {
        b.sh(": > index.js");
        assert_eq!(story.get("index.js"), "");
        a.sh("collision-guard restore index.js");
        assert_eq!(story.get("index.js"), story::INDEX.replace("one", "ONE"));
    }
});

case!(what_a_merge_undid_is_not_the_stale_writers_when_another_does_it_again, |story, a, b| {
    a.read_file("index.js");
    b.read_file("index.js");
    story.person("sed -i s/five/FIVE/ index.js && git commit -qam Five");
    let mut c = story.chat("c", "Mend the end");
    c.edit("index.js", "seven", "SEVEN");
    a.write("index.js", &INDEX.replace("one", "ONE"));
    b.write("index.js", &INDEX.replace("eight", "EIGHT"));
    a.edit("index.js", "three", "THREE");
    succeeds(story, &mut a, "revert .");
    holds(story, "index.js", &INDEX.replace("eight", "EIGHT"));
});

#[test]
fn lines_that_a_chat_has_read_and_then_removes_with_a_program_stay_removed() {
    let commands = [
        "grep -v debug index.js > t && mv t index.js",
        "node -e 'fs.writeFileSync(process.argv[1], fs.readFileSync(process.argv[1], \"utf8\").replace(\"debug\\n\", \"\"))' index.js",
    ];
    for command in commands {
        let story = &story::Story::default();
        let mut a = story.chat("a", "Refactor the login flow");
        let mut b = story.chat("b", "Fix the typos");
        b.edit("index.js", "five\n", "five\ndebug\n");
        a.read_file("index.js");
        a.sh(command);
        b.read();
        assert_eq!(story.get("index.js"), story::INDEX, "{}", story.transcript());
        assert!(story.transcript().contains("removed 1 uncommitted line of this chat"));
    }
}

case!(a_writers_own_edit_that_is_merged_back_is_still_all_its_own, |story, a, b| {
    a.read_file("index.js");
    b.edit("index.js", "six\n", "six\nnew\n");
    story.person("git commit -qam New");
    a.edit("index.js", "six", "SIX");
    a.write("index.js", &INDEX.replace("one", "ONE"));
    holds(story, "index.js", &INDEX.replace("one", "ONE").replace("six\n", "SIX\nnew\n"));
    succeeds(story, &mut a, "commit -m Mine");
    assert_eq!(story.person("git status --short"), "");
});

case!(a_lost_line_that_a_merge_keeps_out_can_still_be_restored, |story, a, b| {
    let with_line = INDEX.replace("six\n", "six\nadded\n");
    a.write("index.js", &with_line);
    b.will("Proceed").edit("index.js", "added\n", "");
    b.edit("index.js", "ten", "TEN");
    a.will("Keep both").write("index.js", &with_line.replace("one", "ONE"));
    holds(story, "index.js", &INDEX.replace("one", "ONE").replace("ten", "TEN"));
    succeeds(story, &mut a, "restore index.js");
    holds(story, "index.js", &with_line.replace("one", "ONE").replace("ten", "TEN"));
});
