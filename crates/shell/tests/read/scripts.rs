//! Programs whose writes cannot be read from the command.

use crate::harness::check;

#[test]
fn a_script_names_the_files_in_its_arguments_and_its_code() {
    check(&[
        ("prettier --write a.rs", "script a.rs"),
        ("python3 - <<E\nPath(\"d/a.rs\").write_text('')\nE", "script d/a.rs"),
        ("python3.12 fix.py", "script fix.py d/b c.md"),
        ("./fix.py", "script d/b c.md"),
        ("echo 'edit a.rs' > s; ruby s", r#"Replace s "edit a.rs\n"; script a.rs"#),
    ]);
}
