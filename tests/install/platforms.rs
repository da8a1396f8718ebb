//! The module and the launcher each pick the machine's binary, or say in one line why they cannot.

use std::fs;

use rig::{PINNED, World};

#[test]
fn the_module_picks_each_machines_binary() {
    let world = World::new(PINNED);
    let plugin = crate::dist(&world).join("collision-guard");
    fs::write(plugin.join("hooks/binary.test.ts"), include_str!("binary.test.ts")).unwrap();
    World::run(world.claude().args(["plugin", "test"]).arg(plugin));
}

#[cfg(unix)]
#[test]
fn the_launcher_picks_each_machines_binary() {
    use std::os::unix::fs::PermissionsExt;

    let world = World::new(PINNED);
    let plugin = world.home().join("it's a plugin");
    let script = |path: &str, text: &str, mode| {
        world.write(plugin.join(path), text);
        fs::set_permissions(plugin.join(path), fs::Permissions::from_mode(mode)).unwrap();
    };
    script("bin/collision-guard", include_str!("../../plugin/bin/collision-guard"), 0o755);
    script("bin/uname", "#!/bin/sh\necho \"$MACHINE\"", 0o755);
    for name in ["linux-x64", "macos-arm64", "macos-x64", "windows-x64", "windows-arm64"] {
        let suffix = if name.starts_with("windows") { ".exe" } else { "" };
        let mode = if name == "macos-x64" { 0o644 } else { 0o755 };
        let text = format!("#!/bin/sh\necho \"{name} $# $1\"");
        script(&format!("native/{name}/collision-guard{suffix}"), &text, mode);
    }
    let check = |machine: &str, expected: &str| {
        let mut shell = world.command("sh");
        shell.args(["-c", "PATH=$0:$PATH; collision-guard 'a & b' 2>&1"]).arg(plugin.join("bin"));
        let line =
            String::from_utf8(shell.env("MACHINE", machine).output().unwrap().stdout).unwrap();
        assert!(line.contains(expected) && line.lines().count() == 1, "{machine}: {line}");
        line
    };

    check("Linux x86_64", "linux-x64 1 a & b");
    check("Darwin arm64", "macos-arm64 1 a & b");
    check("MINGW64_NT-10.0-26100 x86_64", "windows-x64 1 a & b");
    check("MINGW64_NT-10.0-26100-ARM64 x86_64", "windows-arm64 1 a & b");
    check("Linux aarch64", "this copy has no binary for linux-arm64");
    check("Linux riscv64", "Linux riscv64 is not supported");
    check("FreeBSD amd64", "FreeBSD amd64 is not supported");

    let line = check("Darwin x86_64", "the binary may not be run");
    World::run(world.command("sh").args(["-c", line.split_once("with: ").unwrap().1]));
    check("Darwin x86_64", "macos-x64 1 a & b");
}

#[cfg(unix)]
#[test]
fn a_chat_is_told_of_a_lost_run_bit_and_its_edit_runs() {
    let world = World::new(PINNED);
    let dist = crate::dist(&world);
    World::run(world.command("chmod").arg("-x").arg(crate::native(&dist).1));
    let world = world.with_installed(dist);
    let mut you = world.chat("Add a logout button");
    assert!(!you.call(rig::tool::edit("index.js", "// logout", "logout();")).is_error);
    you.see("chmod +x");
}
