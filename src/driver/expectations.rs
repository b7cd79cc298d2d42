//! Implements `--verify-diagnostics`, which reads comments such as
//! `// expected-error @+1 {{text}}`.
//!
//! A comment applies to its own line, or to the line given by `@+N`, `@-N`, `@above` or `@below`.
//! With `@unknown`, it matches a diagnostic without a location. After `expected-error-re`,
//! `{{...}}` within the text is a regular expression. An expected note must appear, but unexpected
//! notes are allowed, since Pebble adds more notes than MLIR.

use pebble_ir::{Context, Diagnostic, Location};
use regex_lite::Regex;

use super::flags::Expected;

const COMMENT: &str = r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}";

struct Expectation {
    label: String,
    line: Option<u32>,
    text: String,
    pattern: Regex,
    comment: Location,
    is_met: bool,
}

pub(super) struct Expectations {
    all: Vec<Expectation>,
    malformed: Vec<Diagnostic>,
}

impl Expectations {
    pub(super) fn read(context: &Context, file: &str, first_line: u32, text: &str) -> Expectations {
        let syntax = Regex::new(COMMENT).expect("the syntax of a comment is a regular expression");
        let lines: Vec<_> =
            (first_line..).zip(text.lines().map(|line| syntax.captures(line))).collect();
        let plain: Vec<u32> =
            lines.iter().filter(|(_, found)| found.is_none()).map(|&(line, _)| line).collect();
        let (mut all, mut malformed) = (Vec::new(), Vec::new());
        for (own, found) in lines.iter().filter_map(|(line, found)| Some((*line, found.as_ref()?)))
        {
            let column = found.get(0).map_or(0, |whole| whole.start()) as u32 + 1;
            let comment = context.file_location(file, own, column);
            let next_plain = plain.partition_point(|&line| line < own);
            let line = match found.get(3).map_or("+0", |place| place.as_str()) {
                "unknown" => None,
                "above" => Some(plain[..next_plain].last().copied().unwrap_or(own)),
                "below" => Some(plain.get(next_plain).copied().unwrap_or(own)),
                offset => Some(own.saturating_add_signed(offset.parse().unwrap_or(i32::MAX))),
            };
            let (label, text) = (found[1].to_owned(), found[4].to_owned());
            match pattern(&text, found.get(2).is_some()) {
                Ok(pattern) => {
                    all.push(Expectation { label, line, text, pattern, comment, is_met: false })
                }
                Err(fault) => {
                    malformed.push(Diagnostic::error(comment, format!("invalid regex: {fault}")))
                }
            }
        }
        all.sort_by_key(|expectation| expectation.line);
        Expectations { all, malformed }
    }

    /// Returns an error for each unexpected diagnostic, and for each expected one that is missing.
    pub(super) fn mismatches(
        mut self,
        context: &Context,
        given: &[Diagnostic],
        which: Expected,
    ) -> Vec<Diagnostic> {
        let mut errors = std::mem::take(&mut self.malformed);
        for diagnostic in given {
            let Diagnostic { severity, location, message, notes, .. } = diagnostic;
            if !self.meet(context, &severity.to_string(), *location, message)
                && which == Expected::All
            {
                errors.push(Diagnostic::error(
                    *location,
                    format!("unexpected {severity}: {message}"),
                ));
            }
            for (own_location, note) in notes {
                self.meet(context, "note", own_location.unwrap_or(*location), note);
            }
        }
        let missing = self.all.iter().filter(|expectation| !expectation.is_met);
        errors.extend(missing.map(|Expectation { label, text, comment, .. }| {
            Diagnostic::error(*comment, format!("expected {label} \"{text}\" was not produced"))
        }));
        errors
    }

    fn meet(&mut self, context: &Context, label: &str, location: Location, message: &str) -> bool {
        let line = context.file_position(location).map(|position| position.line);
        let first = self.all.partition_point(|expectation| expectation.line < line);
        let fitting =
            self.all[first..].iter_mut().take_while(|expectation| expectation.line == line).filter(
                |expectation| expectation.label == label && expectation.pattern.is_match(message),
            );
        fitting
            .min_by_key(|expectation| expectation.is_met)
            .map(|found| found.is_met = true)
            .is_some()
    }
}

fn pattern(mut text: &str, has_regexes: bool) -> Result<Regex, regex_lite::Error> {
    let mut source = String::new();
    while has_regexes
        && let Some((literal, rest)) = text.split_once("{{")
        && let Some((regex, rest)) = rest.split_once("}}")
    {
        source += &format!("{}(?:{regex})", regex_lite::escape(literal));
        text = rest;
    }
    Regex::new(&(source + &regex_lite::escape(text)))
}
