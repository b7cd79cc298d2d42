//! Renders a diagnostic for a terminal or an editor.

use std::fmt::{Display, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Context, Diagnostic, FilePosition, Location};

/// The most bytes of a source line that are quoted on either side of a position.
const SURROUNDINGS: usize = 400;
/// The most bytes of a message that are shown. A message may quote a type of any size.
const LONGEST_MESSAGE: usize = 16 << 10;

impl Diagnostic {
    /// Renders `FILE:LINE:COL: error: MESSAGE`, the source line, and then each note. The text ends
    /// in a newline.
    ///
    /// ```
    /// use pebble_ir::{Context, Diagnostic};
    ///
    /// let context = Context::new([]);
    /// let source = context.add_source("a.pbl", "let x = y;").unwrap();
    /// let error = Diagnostic::error(source.location(8), "unknown name");
    /// assert_eq!(
    ///     error.render(&context),
    ///     "a.pbl:1:9: error: unknown name\n  |\n1 | let x = y;\n  |         ^\n"
    /// );
    /// ```
    pub fn render(&self, context: &Context) -> String {
        let mut text = String::new();
        add_message(&mut text, context, self.location, self.severity, &self.message);
        for (location, note) in &self.notes {
            add_message(&mut text, context, location.unwrap_or(Location::UNKNOWN), "note", note);
        }
        text
    }
}

fn add_message(
    text: &mut String,
    context: &Context,
    location: Location,
    label: impl Display,
    message: &str,
) {
    let position = context.file_position(location);
    if let Some(FilePosition { file, line, column }) = position {
        let _ = write!(text, "{}:{line}:{column}: ", context.text(file));
    }
    let shown = &message[..message.floor_char_boundary(LONGEST_MESSAGE)];
    let _ = writeln!(text, "{label}: {shown}{}", if shown == message { "" } else { "..." });
    if let Some(quote) = position.and_then(|position| quote(context, location, position)) {
        let _ = writeln!(text, "{quote}");
    }
}

/// The source line, with the word at `position` marked.
fn quote(context: &Context, location: Location, position: FilePosition) -> Option<String> {
    let source = context.source_offset(location).map(|(source, _)| source);
    let line = source.or_else(|| context.find_source(position.file))?.line(position.line)?;
    let at = line.floor_char_boundary((position.column as usize).saturating_sub(1));
    let first = line.floor_char_boundary(at.saturating_sub(SURROUNDINGS));
    let (line, at) = (&line[first..line.floor_char_boundary(at + SURROUNDINGS)], at - first);
    let is_outside_word = |next: char| !next.is_alphanumeric() && !"%^@#!_.$".contains(next);
    let word = line[at..].find(is_outside_word).unwrap_or(line.len() - at);
    // The renderer draws nothing for an empty line.
    let snippet = Snippet::source(if line.is_empty() { " " } else { line })
        .line_start(position.line as usize)
        .annotation(AnnotationKind::Primary.span(at..at + word));
    Some(Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]))
}
