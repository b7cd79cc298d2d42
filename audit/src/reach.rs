//! Finds the lines of patterns and folds that the checker never runs.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use crate::copy::{self, HOOK};
use crate::source::{self, Source, range};

const REASONS: &str = "audit/unreached.txt";

/// The start of a statement, a match arm or a closure.
struct Site {
    source: usize,
    offset: usize,
    /// The site that always runs before it.
    after: Option<usize>,
    only_refuses: bool,
}

pub fn run() -> Result<ExitCode> {
    let (sources, mut sites) = (source::rewriting()?, Vec::new());
    let hooked = |(index, it)| (Source::path(it), with_hooks(it, index, &mut sites));
    let edited: Vec<_> = sources.iter().enumerate().map(hooked).collect();
    if let Some((.., message)) = copy::build(&edited)?.first() {
        bail!("{message}");
    }
    let reached = copy::check_unchanged()?.reached;

    let reasons = std::fs::read_to_string(source::checkout().join(REASONS))?;
    let reasons = parse_reasons(&reasons)?;
    let (mut used, mut unlisted) = (BTreeSet::new(), 0);
    for site in first_unreached(&sites, &reached) {
        let source = &sources[site.source];
        let (number, line) = source.line(site.offset);
        let key = (source.path(), line);
        let reason = match reasons.get(&key) {
            _ if site.only_refuses => "it only refuses",
            Some(reason) => {
                used.insert(key);
                reason
            }
            None => {
                unlisted += 1;
                "NOT LISTED"
            }
        };
        println!("{}:{number}: {line}\n    {reason}", source.path());
    }
    let stale: Vec<_> = reasons.keys().filter(|key| !used.contains(key)).collect();
    for (path, line) in &stale {
        println!("{REASONS} lists a line that is reached or gone: {path}: {line}");
    }
    println!(
        "\n{} of {} statements, match arms and closures are reached, in {} files",
        reached.len(),
        sites.len(),
        sources.len()
    );
    if unlisted > 0 {
        println!("{unlisted} lines need an example that reaches them, or a reason in {REASONS}");
    }
    Ok(ExitCode::from(u8::from(unlisted > 0 || !stale.is_empty())))
}

/// Returns the first site of each stretch of code that did not run.
fn first_unreached<'a>(sites: &'a [Site], reached: &BTreeSet<usize>) -> Vec<&'a Site> {
    let is_first = |(index, site): &(usize, &Site)| {
        !reached.contains(index) && site.after.is_none_or(|it| reached.contains(&it))
    };
    sites.iter().enumerate().filter(is_first).map(|it| it.1).collect()
}

/// Parses the reasons. The reason for each `path: line` entry is the last comment above it.
fn parse_reasons(text: &str) -> Result<BTreeMap<(&str, &str), &str>> {
    let (mut reasons, mut reason) = (BTreeMap::new(), None);
    for line in text.lines() {
        if line.is_empty() || line.starts_with('#') {
            reason = line.strip_prefix("# ");
        } else {
            let entry = line.split_once(": ").zip(reason);
            let (key, reason) = entry.with_context(|| {
                format!("{REASONS}: expected a reason and `path: line` at {line}")
            })?;
            reasons.insert(key, reason);
        }
    }
    Ok(reasons)
}

/// Returns the text of `source` with a hook at each site, and adds the sites to `sites`. `index`
/// identifies the file.
fn with_hooks(source: &Source, index: usize, sites: &mut Vec<Site>) -> String {
    let mut finder = Finder { source: index, sites, insertions: Vec::new(), last: None };
    finder.visit_file(&source.syntax);
    finder.insertions.sort_by_key(|it| it.0);
    let mut text = source.text.clone();
    finder.insertions.iter().rev().for_each(|(offset, hook)| text.insert_str(*offset, hook));
    text
}

struct Finder<'a> {
    source: usize,
    sites: &'a mut Vec<Site>,
    insertions: Vec<(usize, String)>,
    last: Option<usize>,
}

impl Finder<'_> {
    fn add(&mut self, offset: usize, only_refuses: bool) {
        self.insertions.push((offset, format!("{HOOK}({}); ", self.sites.len())));
        let after = self.last.replace(self.sites.len());
        self.sites.push(Site { source: self.source, offset, after, only_refuses });
    }

    fn body(&mut self, body: &Expr) {
        if matches!(body, Expr::Block(_)) {
            return self.visit_expr(body);
        }
        let (outer, place) = (self.last, range(body));
        self.insertions.push((place.start, "{ ".into()));
        self.add(place.start, only_refuses(body));
        self.visit_expr(body);
        self.insertions.push((place.end, " }".into()));
        self.last = outer;
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_block(&mut self, block: &syn::Block) {
        let outer = self.last;
        for statement in block.stmts.iter().filter(|it| !matches!(it, Stmt::Item(_))) {
            let refuses = matches!(statement, Stmt::Expr(it, _) if only_refuses(it));
            self.add(range(statement).start, refuses);
            self.visit_stmt(statement);
        }
        self.last = outer;
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.body(&arm.body);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.body(&closure.body);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        source::items(call).iter().for_each(|item| self.visit_expr(item));
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if source::takes_hooks(&function.sig) {
            visit::visit_item_fn(self, function);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if source::takes_hooks(&function.sig) {
            visit::visit_impl_item_fn(self, function);
        }
    }
}

/// Whether `expression` only returns `None` or an error, and so leaves the IR unchanged.
fn only_refuses(expression: &Expr) -> bool {
    let is = |it: &Expr, name: &str| matches!(it, Expr::Path(it) if it.path.is_ident(name));
    match expression {
        Expr::Return(it) => it.expr.as_deref().is_some_and(only_refuses),
        Expr::Call(call) => is(&call.func, "Err"),
        Expr::Macro(it) => it.mac.path.is_ident("unreachable"),
        other => is(other, "None"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "fn f(x: u8) -> Option<u8> {
        if x == 0 {
            edit();
            again();
        }
        match x {
            1 => return None,
            _ => x.map(|y| y + 1),
        }
    }";

    #[test]
    fn a_stretch_is_reported_once_and_a_refusal_is_told_from_an_edit() {
        let (source, mut sites) = (Source::new(String::new(), TEXT.into()).unwrap(), Vec::new());
        syn::parse_file(&with_hooks(&source, 0, &mut sites)).unwrap();
        let found = first_unreached(&sites, &[0, 3, 5, 6].into());
        let found: Vec<_> =
            found.iter().map(|it| (source.line(it.offset), it.only_refuses)).collect();
        assert_eq!(found, [((3, "edit();"), false), ((7, "1 => return None,"), true)]);
    }

    #[test]
    fn a_line_needs_a_reason() {
        assert_eq!(parse_reasons("# Why.\na.rs: x: y").unwrap()[&("a.rs", "x: y")], "Why.");
        assert!(parse_reasons("# Why.\n\na.rs: x").is_err());
    }
}
