//! Whose lines are at stake, merging them back, and telling of their loss.

use serde_json::json;
use story::INDEX;

fn stale() -> String {
    INDEX.replace("ten", "TEN")
}

story!(the_question_says_what_is_at_stake, |story, a, b| {
    a.edit("index.js", "two\nthree\nfour", "2\n3\n4");
    b.will("Cancel").edit("index.js", "ten", "TEN");
    b.will("Cancel").edit("index.js", "3\n4\nfive", "");
    b.will("Cancel").sh("rm index.js");
    b.will("Cancel").write("index.js", &INDEX.replace("three", "THREE"));
    b.will("Keep both").write("index.js", &stale());
    story.show("index.js");
    a.read();
});

story!(ask_lines_asks_only_when_the_peers_lines_are_touched, |story, a, b| {
    b.guard("ask lines");
    a.edit("index.js", "one", "ONE");
    b.edit("index.js", "ten", "TEN");
    b.will("Cancel").edit("index.js", "ONE", "1");
    a.will("Cancel").sh("sed -i s/two/2/ index.js");
});

story!(a_replacement_that_nobody_approved_is_merged_back, |story, a, b| {
    story.put("../old.js", INDEX.replace("eight", "EIGHT"));
    a.edit("index.js", "one", "ONE");
    b.write("index.js", &stale());
    story.show("index.js");
    a.read();
    b.sh("cp ../old.js index.js");
    story.show("index.js");
    b.sh("perl -e 'open F, q(>), q(index.js); print F `git show HEAD:index.js`, qq(eleven\\n)'");
    story.show("index.js");
    a.read();
});

story!(proceed_for_an_edit_does_not_approve_a_later_stale_write, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.will("Proceed").edit("index.js", "ten", "TEN");
    b.write("index.js", &stale());
    story.show("index.js");
});

story!(otherwise_nothing_is_changed_and_both_sides_are_told, |story, a, b| {
    for file in ["index.js", "src/index.js", "src/util.js"] {
        a.edit(file, "one", "ONE");
    }
    a.write("new.js", "new\nfile\n");
    b.write("index.js", &INDEX.replace("one", "conflict"));
    story.show("index.js");
    a.read();
    b.will("Proceed").write("src/index.js", &stale());
    b.edit("src/util.js", "ONE\n", "");
    b.sh("rm new.js");
    a.prompt("Go on");
    a.read();
});

story!(a_script_that_does_not_name_the_file_is_not_undone, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.sh("perl -e 'system qw(git reset -q --hard)'");
    story.show("index.js");
    a.read();
});

story!(a_loss_by_no_chat_is_told_once_and_committed_lines_are_not_lost, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    story.person("sed -i s/ten/TEN/ index.js");
    a.read();
    story.person("git checkout -q index.js");
    a.read();
    a.read();
    a.edit("src/util.js", "one", "ONE");
    story.person("git commit -qam Login && git switch -q --detach HEAD~1");
    a.read();
    a.edit("src/index.js", "one", "ONE");
    a.sh("git checkout -q src");
    a.read();
});

story!(a_running_subagents_lines_are_merged_back_too, |story, a, b| {
    a.sender["running"] = json!(["x", "y"]);
    a.agent = Some("x");
    a.edit("index.js", "one", "ONE");
    a.agent = Some("y");
    a.write("index.js", &stale());
    story.show("index.js");
    a.agent = Some("x");
    a.read();
});

story!(lines_keep_their_author_through_a_rename_and_a_formatter, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.will("Proceed").sh("mv index.js main.js");
    story.person("sed -i 's/^/  /' main.js");
    a.read();
    b.sh("git add main.js");
    b.will("Cancel").edit("main.js", "ONE", "1");
});

story!(a_merge_keeps_line_ends_and_the_byte_order_mark, |story, a, b| {
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    story.put("index.js", windows(INDEX));
    story.person("git commit -qam Windows");
    a.edit("index.js", "one", "ONE");
    b.write("index.js", &windows(&stale()));
    assert_eq!(story.get("index.js"), windows(&stale().replace("one", "ONE")));
});

story!(edits_that_follow_faster_than_they_are_recorded_lose_nothing, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    let calls = [("two", "TWO"), ("six", "SIX")].map(|(old, new)| {
        let input = json!({ "old_string": old, "new_string": new });
        let call = a.begin(json!({ "tool": "Edit", "path": "index.js" }), &input, || ());
        story.put("index.js", story.get("index.js").replace(old, new));
        (call, input)
    });
    for (call, input) in calls {
        a.finish(call, json!({ "input": input }));
    }
    a.read();
    a.guard("who index.js");
});

story!(a_script_that_changes_the_persons_work_owns_only_its_own_lines, |story, a, b| {
    story.person("sed -i s/ten/TEN/ index.js");
    a.sh("perl -e 'system q(sed -i s/one/ONE/ i*.js)'");
    b.sh("git add -A");
    a.sh("collision-guard commit -m Login");
    story.person("echo HEAD: $(git show HEAD:index.js); echo disk: $(cat index.js)");
});

story!(a_script_owns_its_lines_after_the_person_edited_a_peers_file, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    story.person("sed -i s/five/FIVE/ index.js");
    b.sh("perl -e 'system q(sed -i s/ten/TEN/ i*.js)'");
    b.guard("who index.js");
});

story!(a_new_function_in_the_place_of_a_similar_deleted_one_stays_whole, |story, a, b| {
    let test = |name: &str| {
        format!(
            "def test_{name}():\n    app = start()\n    r = app.get('/{name}')\n    assert r.ok\n\n"
        )
    };
    story.put("tests.py", test("old") + "# end\n");
    assert!(story.run("git add -A && git commit -qm Add").succeeded);
    a.edit("tests.py", &test("old"), "");
    b.will("Share files").edit("tests.py", "# end", &(test("cart") + "# end"));
    a.sh("collision-guard revert . && cat tests.py");
    b.sh("collision-guard commit -m Cart && git status --short");
});

story!(a_line_that_a_peer_adds_to_is_lost_only_when_its_words_go, |story, a, b| {
    story.person("echo \"import { a } from 'x'\" > app.js; git add app.js; git commit -qm App");
    a.edit("app.js", "{ a }", "{ a, b }");
    b.will("Proceed").edit("app.js", "a, b", "a, b, c");
    assert!(a.read().notes.is_empty(), "{}", story.transcript());
    story.person("git checkout -q app.js");
    a.prompt("Go on");
    a.sh("collision-guard restore app.js");
    story.show("app.js");
});
