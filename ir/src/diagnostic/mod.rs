//! Messages for users, tied to a location.

mod render;

use crate::Location;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on, but may not be what was meant.
    Warning,
    /// A finding that was asked for.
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
    /// How serious it is.
    pub severity: Severity,
    /// What it is about.
    pub location: Location,
    /// One line, without a full stop.
    pub message: String,
    /// Further text, which may span lines, each with a location of its own if it has one.
    pub notes: Vec<(Option<Location>, String)>,
}

impl Diagnostic {
    /// A message of any severity.
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, location, message: message.into(), notes: Vec::new() }
    }

    /// An error.
    pub fn error(location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, location, message)
    }

    /// Adds an explanation.
    #[must_use]
    pub fn note(mut self, message: impl Into<String>) -> Diagnostic {
        self.notes.push((None, message.into()));
        self
    }

    /// Adds a note that points elsewhere.
    #[must_use]
    pub fn note_at(mut self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.notes.push((Some(location), message.into()));
        self
    }
}

/// The message alone. [`Diagnostic::render`] adds the place, the source line and the notes.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// The registered name closest to the mistyped `name`, if one is close.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most = name.len().div_ceil(4).min(8);
    let plausible = known.into_iter().filter(|known| known.len().abs_diff(name.len()) <= most);
    let scored = plausible.map(|known| (strsim::damerau_levenshtein(name, known), known));
    scored.filter(|&(distance, _)| distance <= most).min().map(|(_, known)| known)
}
