//! A value that one thread changes and another waits on.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

/// Only a failure waits this long, so it is generous enough for a crowded machine.
const DEADLINE: Duration = Duration::from_secs(90);

pub(crate) struct Watched<T>(Arc<(Mutex<T>, Condvar)>);

impl<T> Watched<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Arc::new((Mutex::new(value), Condvar::new())))
    }

    pub(crate) fn with<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let (value, changed) = &*self.0;
        let result = change(&mut value.lock().unwrap());
        changed.notify_all();
        result
    }

    /// Tries `find` after each change. `None` means that the deadline passed.
    pub(crate) fn wait<R>(&self, mut find: impl FnMut(&mut T) -> Option<R>) -> Option<R> {
        let (value, changed) = &*self.0;
        let mut found = None;
        drop(changed.wait_timeout_while(value.lock().unwrap(), DEADLINE, |value| {
            found = find(value);
            found.is_none()
        }));
        found
    }
}

impl<T> Clone for Watched<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
