//! The spellings of paths that only Windows has.

use crate::verbs::{case, succeeds};

case!(git_bashs_spelling_of_a_drive_leads_to_the_checkout, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    let repo = story.repo.to_str().unwrap().replace('\\', "/");
    let (drive, folders) = repo.split_once(':').unwrap();
    let outcome = b.sh(&format!("git -C /{}{folders} reset --hard", drive.to_lowercase()));
    assert!(outcome.refused.is_some(), "{}", story.transcript());
});

case!(a_file_is_the_same_in_any_letter_case, |story, a, b| {
    a.edit("SRC/Index.js", "one", "ONE");
    assert!(b.sh("git checkout src/index.js").refused.is_some(), "{}", story.transcript());
    succeeds(story, &mut a, "commit -m One");
    assert_eq!(story.run("git show --name-only --format=").output, "src/index.js\n");
});

case!(a_path_of_over_260_characters_lies_in_its_checkout, |story, a, b| {
    let path = format!("{}deep.js", "a-folder-with-a-long-name/".repeat(12));
    a.write(&path, "one\n");
    assert!(b.sh("git clean -fd").refused.is_some(), "{}", story.transcript());
    succeeds(story, &mut a, "commit -m Deep");
    assert_eq!(story.run("git show --name-only --format=").output.trim(), path);
});
