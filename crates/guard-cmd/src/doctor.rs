//! The report that `doctor` prints.
//!
//! A person runs `doctor` when the guard did not do what they expected. The report lists each
//! health check, with a fix for those that failed, and then the guard's latest decisions.

use std::fmt;
use std::time::Duration;

use decision::commands::doctor::Finding;
use decision::text::{ago, plain};

/// What `doctor` shows.
#[derive(Debug, Default)]
pub struct Doctor {
    /// One for each thing checked.
    pub findings: Vec<Finding>,
    /// The last few decisions, the latest first.
    pub decisions: Vec<PastDecision>,
}

/// Why the guard judged a call as it did.
#[derive(Debug)]
pub struct PastDecision {
    /// How long ago that was.
    pub age: Duration,
    /// The call, the verdict and the reason.
    pub text: String,
}

impl Doctor {
    /// Whether nothing needs fixing.
    pub fn is_healthy(&self) -> bool {
        self.findings.iter().all(|finding| finding.fix.is_none())
    }
}

impl fmt::Display for Doctor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Finding { topic, state, fix } in &self.findings {
            let label = if fix.is_some() { "FAULT" } else { "ok" };
            writeln!(f, "{label:<5} {topic}: {}", plain(state))?;
            if let Some(fix) = fix {
                writeln!(f, "      Fix: {}", plain(fix))?;
            }
        }

        if self.decisions.is_empty() {
            return write!(f, "\nNo decisions yet.");
        }
        write!(f, "\nLast decisions:")?;
        for PastDecision { age, text } in &self.decisions {
            write!(f, "\n  {:>8}  {}", ago(*age), plain(text))?;
        }
        Ok(())
    }
}
