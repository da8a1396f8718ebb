//! Stops a command halfway, by a kill or by a disk that runs full.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::story::{Story, run};

/// What came of a command on a disk with little room.
#[derive(Debug)]
pub struct FullDisk {
    /// The room was enough.
    pub succeeded: bool,
    /// What the command printed.
    pub output: String,
    /// What the script printed that ran once there was room again.
    pub afterwards: String,
}

impl Story {
    /// Kills `command` as soon as `is_time` says so, and waits until all that it started has ended.
    ///
    /// A git that it is running gets the signal of a timeout. After a SIGKILL, git leaves its own
    /// locks behind, whoever started it.
    pub fn run_and_kill(&self, command: &str, mut is_time: impl FnMut() -> bool) {
        let mut shell = self.command("bash");
        // Each process inherits the pipe as its descriptor 3, so the pipe ends with the last of them.
        shell.args(["-c", &format!("exec {command} 3>&1 >/dev/null 2>&1")]);
        let mut child = shell.process_group(0).stdout(Stdio::piped()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            if is_time() {
                child.kill().unwrap();
                // Until the child has been waited for, nobody else can have the id of its group.
                self.run(&format!("kill -TERM -- -{}", child.id()));
                break;
            }
            std::thread::yield_now();
        }
        io::copy(&mut child.stdout.take().unwrap(), &mut io::sink()).unwrap();
        child.wait().unwrap();
    }

    /// Whether the system lets bubblewrap make its namespaces. Many containers do not.
    pub fn can_mount(&self) -> bool {
        self.run("bwrap --dev-bind / / true").succeeded
    }

    /// Runs `command` on a copy of the home that lies on a disk with `free_pages` of room. Then it
    /// makes room, and runs `afterwards` there. The story's own files do not change.
    pub fn on_full_disk(&self, free_pages: usize, command: &str, afterwards: &str) -> FullDisk {
        let outside = tempfile::tempdir().unwrap();
        let script = format!(
            "cp -a \"$OUTSIDE/home/.\" ~ && cd ~/repo || exit
             head -c $(({free_pages} * $(getconf PAGESIZE))) /dev/zero > ~/room
             cat /dev/zero > ~/filler 2> /dev/null
             rm ~/room
             {command} > \"$OUTSIDE/output\" 2>&1
             succeeded=$?
             rm ~/filler
             {{ {afterwards}\n}} 2>&1
             exit $succeeded"
        );
        let mut bwrap = self.command("bwrap");
        bwrap.env("OUTSIDE", outside.path()).args(["--dev-bind", "/", "/"]);
        bwrap.arg("--bind").arg(&self.home).arg(outside.path().join("home"));
        bwrap.args(["--size", "16000000", "--tmpfs"]).arg(&self.home);
        let ran = run(bwrap.args(["bash", "-c", &script]));
        let output = std::fs::read_to_string(outside.path().join("output"));
        let output = output.unwrap_or_else(|_| panic!("{}", ran.output));
        FullDisk { succeeded: ran.succeeded, output, afterwards: ran.output }
    }
}
