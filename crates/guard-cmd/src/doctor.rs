//! The answer to "why did it not ask?".

use std::fmt;

use decision::text::{ago, plain};

/// What `doctor` shows.
#[derive(Debug, Default)]
pub struct Doctor {
    /// One for each thing checked.
    pub findings: Vec<Finding>,
    /// The last few decisions with their ages, the latest first.
    pub decisions: Vec<(u64, String)>,
}

/// One thing checked.
#[derive(Debug)]
pub struct Finding {
    /// What.
    pub topic: &'static str,
    /// How it stands.
    pub state: String,
    /// What to do, if that is a fault.
    pub fix: Option<String>,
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
            writeln!(
                f,
                "{:<5} {topic}: {}",
                if fix.is_some() { "FAULT" } else { "ok" },
                plain(state)
            )?;
            if let Some(fix) = fix {
                writeln!(f, "      Fix: {}", plain(fix))?;
            }
        }
        write!(
            f,
            "\n{}",
            if self.decisions.is_empty() { "No decisions yet." } else { "Last decisions:" }
        )?;
        self.decisions
            .iter()
            .try_for_each(|(age, text)| write!(f, "\n  {:>8}  {}", ago(*age), plain(text)))
    }
}
