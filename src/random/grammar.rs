//! A grammar of statements, from which functions are generated. `docs/audit.md` gives its syntax.

use indexmap::{IndexMap, IndexSet};
use pebble_ir::{Context, Diagnostic, Location, suggest};
use regex_lite::Regex;

/// The names that the generator defines, with how many arguments each takes.
const PRIMITIVES: [(&str, usize); 15] = [
    ("T", 0),
    ("W", 0),
    ("F", 0),
    ("G", 0),
    ("id", 0),
    ("body", 0),
    ("use", 1),
    ("const", 1),
    ("literal", 1),
    ("param", 1),
    ("top", 1),
    ("entry", 1),
    ("new", 1),
    ("def", 2),
    ("in", 2),
];
/// The rule for a statement directly in a function's body. Such a statement may start new blocks.
pub(super) const OUTER: &str = "outer";
/// The rule for a statement that may appear in any region.
pub(super) const STATEMENT: &str = "statement";
pub(super) const DEEPEST: usize = 64;

pub(crate) struct Grammar {
    pub(super) rules: IndexMap<String, Vec<Alternative>>,
}

pub(super) struct Alternative {
    pub weight: u16,
    pub parts: Vec<Part>,
    dialects: IndexSet<String>,
}

pub(super) enum Part {
    Text(String),
    /// A value or block, with its sigil. It is renamed for each statement.
    Local(String),
    /// `$name`, or `$name(a; b)`.
    Call(String, Vec<Vec<Part>>),
    /// `$(a|b)`.
    Choice(Vec<Vec<Part>>),
}

impl Grammar {
    /// The grammar of the dialects that Pebble shares with MLIR.
    pub(crate) const BUILT_IN: &str = include_str!("statements.grammar");

    pub(crate) fn parse(context: &Context, name: &str, text: &str) -> Result<Grammar, Diagnostic> {
        let pattern = |text| Regex::new(text).expect("the expression is valid");
        let (head, op) = (pattern(r"^(\w+)(?:\*([1-9]\d{0,3}))?:"), pattern(r"\b([a-z]+)\.[a-z$]"));
        let error =
            |line: u32, message| Diagnostic::error(context.file_location(name, line, 1), message);
        let mut entries: Vec<(u32, regex_lite::Captures<'_>, String)> = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            match (head.captures(line), entries.last_mut()) {
                _ if line.trim().is_empty() || line.trim_start().starts_with("//") => {}
                (Some(head), _) => {
                    let body = line[head[0].len()..].trim().to_owned();
                    entries.push((number, head, body));
                }
                (None, Some((.., body))) if line.starts_with([' ', '\t']) => {
                    *body += &format!("\n{}", line.trim());
                }
                _ => return Err(error(number, "expected `NAME:`, or an indented line".to_owned())),
            }
        }
        let names: IndexSet<&str> = entries.iter().map(|(_, head, _)| &head[1]).collect();
        let mut rules: IndexMap<String, Vec<Alternative>> = IndexMap::new();
        for (number, head, body) in &entries {
            let mut reader = Reader { rest: body, names: &names, depth: 0 };
            rules.entry(head[1].to_owned()).or_default().push(Alternative {
                weight: head.get(2).and_then(|it| it.as_str().parse().ok()).unwrap_or(1),
                parts: reader.parts("").map_err(|message| error(*number, message))?,
                dialects: op.captures_iter(body).map(|it| it[1].to_owned()).collect(),
            });
        }
        if !rules.contains_key(STATEMENT) {
            return Err(error(1, format!("a grammar needs the rule `{STATEMENT}`")));
        }
        Ok(Grammar { rules })
    }

    /// Keeps the alternatives whose ops all belong to `func` or to `dialects`.
    pub(crate) fn restrict(&mut self, dialects: &[&str]) -> Result<(), Diagnostic> {
        let all = self.rules.values().flatten().flat_map(|it| &it.dialects);
        let known: IndexSet<&str> = all.map(String::as_str).collect();
        if let Some(unknown) = dialects.iter().find(|it| !known.contains(**it)) {
            let known = Vec::from_iter(known).join(", ");
            let message =
                format!("there is no generator for '{unknown}', only for pebble, {known}");
            return Err(Diagnostic::error(Location::UNKNOWN, message));
        }
        for alternatives in self.rules.values_mut() {
            let is_chosen = |it: &String| it == "func" || dialects.contains(&it.as_str());
            alternatives.retain(|it| it.dialects.iter().all(is_chosen));
        }
        Ok(())
    }
}

struct Reader<'a> {
    rest: &'a str,
    names: &'a IndexSet<&'a str>,
    depth: usize,
}

impl Reader<'_> {
    /// Reads to the end of the text, or to the first of `ends` that is outside of parentheses.
    fn parts(&mut self, ends: &str) -> Result<Vec<Part>, String> {
        let (mut parts, mut open) = (Vec::new(), 0_usize);
        while let Some(next) = self.rest.chars().next().filter(|&c| open > 0 || !ends.contains(c)) {
            self.rest = &self.rest[next.len_utf8()..];
            match next {
                '$' => parts.push(self.reference()?),
                '%' | '^' => parts.push(Part::Local(format!("{next}{}", self.word()))),
                _ => {
                    open = (open + usize::from(next == '(')).saturating_sub((next == ')').into());
                    match parts.last_mut() {
                        Some(Part::Text(text)) => text.push(next),
                        _ => parts.push(Part::Text(next.into())),
                    }
                }
            }
        }
        Ok(parts)
    }

    fn word(&mut self) -> String {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let word = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        word.to_owned()
    }

    /// Reads the reference that follows a `$`.
    fn reference(&mut self) -> Result<Part, String> {
        let name = self.word();
        let wanted = match PRIMITIVES.iter().find(|it| it.0 == name) {
            _ if name.is_empty() => return self.list("|)").map(Part::Choice),
            Some(&(_, count)) => count,
            None if self.names.contains(name.as_str()) => 0,
            None => {
                let known = self.names.iter().copied().chain(PRIMITIVES.map(|it| it.0));
                let hint = suggest(&name, known).map(|it| format!("; did you mean ${it}?"));
                return Err(format!("${name} is not defined{}", hint.unwrap_or_default()));
            }
        };
        let arguments = if wanted > 0 { self.list(";)")? } else { Vec::new() };
        if arguments.len() != wanted {
            return Err(format!("${name} takes {wanted} in its parentheses, separated by `;`"));
        }
        Ok(Part::Call(name, arguments))
    }

    fn list(&mut self, ends: &str) -> Result<Vec<Vec<Part>>, String> {
        self.rest = self.rest.strip_prefix('(').ok_or("expected `(` after a `$`")?;
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("`$` is nested more than {DEEPEST} deep"));
        }
        let mut items = Vec::new();
        loop {
            items.push(self.parts(ends)?);
            let (end, rest) = self.rest.split_at_checked(1).ok_or("a `)` is missing")?;
            self.rest = rest;
            if end == ")" {
                self.depth -= 1;
                return Ok(items);
            }
        }
    }
}
