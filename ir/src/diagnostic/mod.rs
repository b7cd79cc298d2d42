//! Messages for users, tied to a location.

mod render;

use crate::Location;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work continued, but the result may not be what was intended.
    Warning,
    /// Information that the user asked for.
    Remark,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
        })
    }
}

/// A message at a location, with notes that explain it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious the diagnostic is.
    pub severity: Severity,
    /// The location that the message refers to.
    pub location: Location,
    /// One line, without a full stop.
    pub message: String,
    /// Further explanations, each with an optional location. A note may span several lines.
    pub notes: Vec<(Option<Location>, String)>,
}

impl Diagnostic {
    /// Creates a diagnostic of any severity.
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, location, message: message.into(), notes: Vec::new() }
    }

    /// Creates an error.
    pub fn error(location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, location, message)
    }

    /// Adds a note without a location.
    #[must_use]
    pub fn note(mut self, message: impl Into<String>) -> Diagnostic {
        self.notes.push((None, message.into()));
        self
    }

    /// Adds a note at another location.
    #[must_use]
    pub fn note_at(mut self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.notes.push((Some(location), message.into()));
        self
    }
}

/// Writes only the message. [`Diagnostic::render`] adds the location, the source line and the
/// notes.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// Returns the name in `known` that is closest to the mistyped `name`, if any is close.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most = name.len().div_ceil(4).min(8);
    let plausible = known.into_iter().filter(|known| known.len().abs_diff(name.len()) <= most);
    let scored = plausible.map(|known| (strsim::damerau_levenshtein(name, known), known));
    scored.filter(|&(distance, _)| distance <= most).min().map(|(_, known)| known)
}
