//! Mutation testing: plants faults in patterns and folds, and reports which ones the checker
//! catches.
//!
//! One build contains all faults, each guarded by a hook, and each run enables one of them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Instant;

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use crate::copy::{self, HOOK};
use crate::hook::VARIABLE;
use crate::mutations::{self, DELETED, Mutation};
use crate::source::{self, Source};

struct Fault<'a> {
    source: &'a Source,
    mutation: Mutation,
}

pub fn run(count: usize, seed: u64) -> Result<()> {
    let sources = source::rewriting()?;
    // About a third of them do not compile.
    let mut faults = pick(&sources, 2 * count, seed);
    plant(&sources, &mut faults)?;
    let groups = groups()?;
    let mut totals = BTreeMap::new();
    for (site, fault) in faults.iter().enumerate().take(count) {
        let outcome = outcome(site, &groups)?;
        *totals.entry(outcome.clone()).or_insert(0) += 1;
        let Fault { source, mutation } = fault;
        let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (old, new) = (flat(&source.text[mutation.place.clone()]), flat(&mutation.text));
        let line = source.line(mutation.place.start).0;
        println!("{outcome}: {}:{line}: `{old}` to `{new}` (fault {site})", source.path());
    }
    println!();
    totals.iter().for_each(|(outcome, number)| println!("{number} {outcome}"));
    println!("to check one further: {VARIABLE}=N {} patterns", copy::checker().display());
    Ok(())
}

/// Up to `count` faults in random order, no two of which overlap.
fn pick(sources: &[Source], count: usize, seed: u64) -> Vec<Fault<'_>> {
    let of =
        |source| mutations::of(source).into_iter().map(move |mutation| Fault { source, mutation });
    let mut all: Vec<_> = sources.iter().flat_map(of).collect();
    all.shuffle(&mut SmallRng::seed_from_u64(seed));
    let mut picked: Vec<Fault<'_>> = Vec::new();
    for new in all {
        let overlaps = |old: &Fault<'_>| {
            let (a, b) = (&old.mutation.place, &new.mutation.place);
            old.source.path() == new.source.path() && a.start < b.end && b.start < a.end
        };
        if picked.len() < count && !picked.iter().any(overlaps) {
            picked.push(new);
        }
    }
    picked
}

/// Builds the checker with `faults`, and drops those that do not compile.
fn plant(sources: &[Source], faults: &mut Vec<Fault<'_>>) -> Result<()> {
    loop {
        let planted: Vec<_> = sources.iter().map(|source| with_faults(source, faults)).collect();
        let edited = sources.iter().zip(&planted).map(|(source, it)| (source.path(), it.0.clone()));
        let mut rejected = BTreeSet::new();
        for (path, offset, message) in copy::build(&Vec::from_iter(edited))? {
            let places =
                sources.iter().position(|it| it.path() == path).map(|index| &planted[index].1);
            let distance =
                |it: &&(usize, Range<usize>)| offset.abs_diff(offset.clamp(it.1.start, it.1.end));
            rejected
                .insert(places.and_then(|it| it.iter().min_by_key(distance)).context(message)?.0);
        }
        if rejected.is_empty() {
            return Ok(());
        }
        rejected.into_iter().rev().for_each(|site| drop(faults.remove(site)));
    }
}

/// Returns the text of `source` with its faults, and the range of each fault in that text.
fn with_faults(source: &Source, faults: &[Fault<'_>]) -> (String, Vec<(usize, Range<usize>)>) {
    let own = faults.iter().enumerate().filter(|it| it.1.source.path() == source.path());
    let mut own: Vec<_> = own.map(|(site, fault)| (site, &fault.mutation)).collect();
    own.sort_by_key(|it| it.1.place.start);
    let (mut text, mut places, mut copied) = (String::new(), Vec::new(), 0);
    for (site, Mutation { place, text: new }) in own {
        text += &source.text[copied..place.start];
        let (start, old) = (text.len(), &source.text[place.clone()]);
        let end = if new == DELETED { ";" } else { "" };
        text += &format!("(if {HOOK}({site}) {{ {new} }} else {{ {old}{end} }})");
        places.push((site, start..text.len()));
        copied = place.end;
    }
    (text + &source.text[copied..], places)
}

/// Returns a `--filter` for each root op and each driver, with the sites that checking it reaches.
/// The fastest comes first.
fn groups() -> Result<Vec<(String, BTreeSet<usize>)>> {
    let rows = copy::check_unchanged()?.rows.unwrap_or_default();
    let filter = |row: &serde_json::Value| {
        row[if row["kind"] == "driver" { "name" } else { "root" }].as_str().map(str::to_owned)
    };
    let mut groups = Vec::new();
    for filter in rows.iter().filter_map(filter).collect::<BTreeSet<_>>() {
        let start = Instant::now();
        let reached = copy::check(&filter, None)?.reached;
        groups.push((start.elapsed(), (filter, reached)));
    }
    groups.sort();
    Ok(groups.into_iter().map(|it| it.1).collect())
}

/// Returns the verdict of the first row that fails with the fault at `site`. Rows that never reach
/// the site are skipped.
fn outcome(site: usize, groups: &[(String, BTreeSet<usize>)]) -> Result<String> {
    for (filter, _) in groups.iter().filter(|it| it.1.contains(&site)) {
        let run = copy::check(filter, Some(site))?;
        if !run.has_passed {
            let has =
                |verdict: &&str| run.rows.iter().flatten().any(|row| row["verdict"] == *verdict);
            let verdict = ["invalid", "unknown", "never applied"].into_iter().find(has);
            return Ok(verdict.unwrap_or("crashed or stopped").to_owned());
        }
    }
    Ok("passed".to_owned())
}
