//! Lets one `collision-guard` command at a time change a checkout.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use crate::repository::checkout::Checkout;
use crate::repository::error::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_millis(5);

impl Checkout {
    /// Keeps other `collision-guard` commands out of this checkout until the result is dropped.
    /// The system frees the lock if its holder dies, and Ctrl+C ends the wait.
    pub fn take_turn(&self) -> Result<File> {
        let file = self.open_turn_lock()?;
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        let reason = "another collision-guard command has been running here for ten minutes";
        Err(Error::Failed(reason.to_owned()))
    }

    /// Like [`Checkout::take_turn`], with no wait. `None` if the turn cannot be had just now.
    pub fn take_turn_if_free(&self) -> Option<File> {
        let file = self.open_turn_lock().ok()?;
        file.try_lock().ok()?;
        Some(file)
    }

    fn open_turn_lock(&self) -> std::io::Result<File> {
        let path = self.git_dir().join("collision-guard.lock");
        File::options().create(true).append(true).read(true).open(path)
    }
}
