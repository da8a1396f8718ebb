//! In a large checkout a script costs one `git status`, and the authors are still right.

use std::fs;

use story::{Story, Tool};

/// Its index is large. The files that make it so are not on disk, which would take long.
fn large_checkout() -> Story {
    let story = Story::default();
    let grown = story.run(
        r#"blob=$(git rev-parse HEAD:index.js)
        seq -f "100644 $blob	lib/file-with-a-long-name-%g.js" 12000 | git update-index --index-info
        git ls-files lib | git update-index --skip-worktree --stdin
        git commit -qm Grow && git config --global trace2.normalTarget ~/trace"#,
    );
    assert!(grown.succeeded, "{}", grown.output);
    story
}

fn runs_of_status(story: &Story) -> usize {
    fs::read_to_string(story.home.join("trace")).unwrap().matches("cmd_name status").count()
}

#[test]
fn each_prompt_and_each_script_costs_one_status() {
    let story = large_checkout();
    story.put("script.sh", "echo made >> src/util.js\n");
    let mut a = story.chat("a", "Run it");
    a.beat();
    assert_eq!(runs_of_status(&story), 1);
    for _ in 0..3 {
        a.sh("sh script.sh");
    }
    assert_eq!(runs_of_status(&story), 4);
    assert_eq!(story.authors("src/util.js")["made"], "a");
}

#[test]
fn what_the_person_saved_before_a_script_stays_theirs() {
    let story = large_checkout();
    story.put("script.sh", "for file in src/u*; do echo made >> $file; done\n");
    story.person("echo before the prompt >> src/util.js");
    let mut a = story.chat("a", "Run it");
    a.beat();
    story.person("echo during the turn >> src/util.js");

    let mut call = a.start(Tool::bash("sh script.sh"));
    a.beat();
    a.run_tool(&mut call);
    a.end(call);

    let authors = story.authors("src/util.js");
    assert_eq!(authors["made"], "a");
    for line in ["before the prompt", "during the turn"] {
        assert_ne!(authors.get(line).map(String::as_str), Some("a"), "{line}");
    }
}
