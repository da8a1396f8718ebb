//! Claude Code's PowerShell tool, with the real `pwsh`.

use rig::tool::{Call, named};
use rig::{INDEX_JS, World};
use serde_json::json;

use crate::support::*;

/// `None` where PowerShell is not installed.
fn world_with_powershell() -> Option<World> {
    let variables = json!({
        "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    });
    let permissions = json!({ "defaultMode": "acceptEdits", "allow": ["PowerShell", "Read"] });
    let world =
        guarded_world().with_setting("env", variables).with_setting("permissions", permissions);
    if world.command("pwsh").arg("--version").output().is_err() {
        eprintln!("Skipped: pwsh is not on the PATH.");
        return None;
    }
    Some(world)
}

fn powershell(command: &str) -> Call {
    named("PowerShell", json!({ "command": command }))
}

#[test]
fn git_is_judged_and_the_suggested_command_runs_as_it_is_printed() {
    let Some(world) = world_with_powershell() else { return };
    let _peer = start_peer(&world);
    let mut you = world.headless("Name the app");
    assert_runs_silently(&mut you, powershell("Add-Content app.js '// mine'"));
    you.start(powershell("$x = git reset --hard"));
    assert_refused(&mut you, &["would discard", PEER_NAME]);

    let message = "It's $done\n\nTwo";
    let refusal = you.call(powershell(&format!("git commit -a -m @'\n{message}\n'@"))).text;
    let mut lines = refusal.lines().map(str::trim);
    let suggestion = lines.find(|line| line.starts_with("collision-guard commit")).expect(&refusal);
    assert_runs_silently(&mut you, powershell(suggestion));
    let commit = world.git(&["show", "--name-only", "--format=%B"]);
    assert_eq!(commit, format!("{message}\n\n\napp.js\n"));
}

#[test]
fn writes_to_a_peers_file_ask() {
    let Some(world) = world_with_powershell() else { return };
    let _peer = start_peer(&world);
    let mut you = world.chat("Tidy up");
    for command in [
        "'x' > index.js",
        "'x' | Out-File index.js",
        "(Get-Content index.js) | ForEach-Object { $_ -replace 'a', 'b' } | Set-Content index.js",
        "Copy-Item app.js index.js",
        "Move-Item app.js index.js -Force",
        "Get-ChildItem *.js | Remove-Item",
    ] {
        you.see_no("Cancel");
        you.start(powershell(command));
        you.choose("Cancel");
        assert_refused(&mut you, &["The person cancelled"]);
    }
    assert_runs_silently(&mut you, powershell("Get-ChildItem a*.js | Remove-Item"));
    assert!(!world.checkout().join("app.js").exists());
    assert_eq!(world.read("index.js"), INDEX_JS.replace("// login", "login();"));
}
