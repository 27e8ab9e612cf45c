//! What is wrong, and where.

use std::fmt;
use std::sync::Arc;

const MOST_SHOWN: usize = 20;

/// Where a value was written: in a file, or in a flag.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub source: Arc<str>,
    /// From 1.
    pub line: Option<usize>,
}

impl Place {
    pub fn of(source: &str) -> Self {
        Self { source: source.into(), line: None }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { place: self.clone(), message: message.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub place: Place,
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

impl std::error::Error for Fault {}

/// One or more, shown a line each.
#[derive(Clone, Debug, PartialEq)]
pub struct Faults(pub Vec<Fault>);

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<_> = self.0.iter().take(MOST_SHOWN).map(Fault::to_string).collect();
        if self.0.len() > MOST_SHOWN {
            lines.push(format!("and {} more", self.0.len() - MOST_SHOWN));
        }
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Faults {}
