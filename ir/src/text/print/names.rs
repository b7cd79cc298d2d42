//! Assigns names to values and blocks, as MLIR does.
//!
//! A region's own values are named first. In custom form, each nested region then continues from
//! that count, independently of its siblings, so each top-level operation can be named on its own
//! thread. In generic form no number is used twice, and nested regions are named last to first.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::PrintOptions;
use super::tokens::append_decimal;
use crate::nearby::NearbyHash;
use crate::text::lexical::continues_suffix;
use crate::verify::fits_definition;
use crate::{Block, Module, Op, Region, Value, ValueDef};

#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    Numbered(&'a Names),
    Given(&'a dyn Fn(Value) -> String, &'a dyn Fn(Block) -> String),
}

// A value's entry has one of these kinds in its two low bits, and its number plus 1 above them.
/// `%3`.
const NUMBER: u32 = 0;
/// `%arg3`.
const ARGUMENT: u32 = 1;
/// `%3#1`: the results of its operation share the number.
const GROUPED: u32 = 2;
/// `%c0_i32`: the number is an index into `Names::words`.
const WORD: u32 = 3;

/// Threads write disjoint entries, so the atomics need no ordering.
pub(super) struct Names {
    values: Vec<AtomicU32>,
    /// Each block's position in its region, counted from 1.
    blocks: Vec<AtomicU32>,
    words: boxcar::Vec<Box<str>>,
    options: PrintOptions,
    /// The counters and words in use after naming the root's body, if nested regions are named
    /// later.
    top_level: Option<(Counters, FxHashSet<Box<str>>)>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

impl Names {
    fn new(module: &Module, options: &PrintOptions) -> Names {
        let zeros = |len| std::iter::repeat_with(AtomicU32::default).take(len).collect();
        let (values, blocks) = (zeros(module.value_bound()), zeros(module.block_bound()));
        Names { values, blocks, words: boxcar::Vec::new(), options: *options, top_level: None }
    }

    /// Names the top level of `module`. [`Names::enter_top_level`] names the rest as it is printed.
    pub(super) fn of_module(module: &Module, options: &PrintOptions) -> Names {
        let mut names = Names::new(module, options);
        let mut namer = Namer::new(&names, module);
        if options.generic {
            namer.name_uniquely(module.root());
        } else {
            module.regions(module.root()).iter().for_each(|&region| namer.name_region(region));
            names.top_level =
                Some((namer.counters, namer.taken.iter().map(|it| it.0.into()).collect()));
        }
        names
    }

    /// Names the values and blocks of the regions around `op`, and those nested in it.
    pub(super) fn around(module: &Module, op: Op, options: &PrintOptions) -> Names {
        let names = Names::new(module, options);
        let mut namer = Namer::new(&names, module);
        let region_of = |op| module.parent_region(module.parent_block(op)?);
        let outer = std::iter::successors(region_of(op), |&it| region_of(module.region_owner(it)?));
        let outer: Vec<Region> = outer.collect();
        if outer.is_empty() {
            namer.name_results(op);
        }
        outer.into_iter().rev().for_each(|region| namer.name_region(region));
        if options.generic {
            namer.name_uniquely(op)
        } else {
            namer.name_nested(op)
        }
        drop(namer);
        names
    }

    /// Names everything nested in `op`, an operation in the root's body.
    pub(super) fn enter_top_level(&self, module: &Module, op: Op) {
        if let Some((counters, _)) = self.top_level {
            Namer { counters, ..Namer::new(self, module) }.name_nested(op);
        }
    }

    /// The kind and number of the name of `value`, or `None` if it has not been named.
    #[inline]
    fn entry(&self, value: Value) -> Option<(u32, u32)> {
        let entry = self.values.get(value.index())?.load(Relaxed);
        Some((entry & 3, (entry >> 2).checked_sub(1)?))
    }

    /// The number that `value` shares with the other results of its operation, if it does.
    pub(super) fn group(&self, value: Value) -> Option<u32> {
        self.entry(value).filter(|entry| entry.0 == GROUPED).map(|entry| entry.1)
    }

    /// The word that `value` shares with the results beside it, if it does.
    pub(super) fn shared_word(&self, value: Value) -> Option<&str> {
        let (_, index) = self.entry(value).filter(|entry| entry.0 == WORD)?;
        Some(self.words[index as usize].split_once('#')?.0)
    }

    #[inline(always)]
    pub(super) fn write_value(&self, out: &mut Vec<u8>, module: &Module, value: Value) {
        match self.entry(value) {
            // Both kinds share one branch-free path, since the kind is unpredictable.
            Some((kind @ (NUMBER | ARGUMENT), number)) => {
                out.extend_from_slice(b"%arg");
                out.truncate(out.len() - "arg".len() * usize::from(kind == NUMBER));
                append_decimal(out, number);
            }
            _ => self.write_unusual_value(out, module, value),
        }
    }

    #[inline(never)]
    fn write_unusual_value(&self, out: &mut Vec<u8>, module: &Module, value: Value) {
        out.push(b'%');
        match self.entry(value) {
            None => out.extend_from_slice(b"<<unknown value>>"),
            Some((WORD, index)) => out.extend_from_slice(self.words[index as usize].as_bytes()),
            Some((_, number)) => {
                append_decimal(out, number);
                if let ValueDef::Result(_, index) = module.value_def(value) {
                    out.push(b'#');
                    append_decimal(out, index as u32);
                }
            }
        }
    }

    pub(super) fn write_block(&self, out: &mut Vec<u8>, block: Block) {
        match self.block(block) {
            Some(number) => {
                out.extend_from_slice(b"^bb");
                append_decimal(out, number);
            }
            None => out.extend_from_slice(b"^<<unknown block>>"),
        }
    }

    #[inline]
    pub(super) fn block(&self, block: Block) -> Option<u32> {
        self.blocks.get(block.index())?.load(Relaxed).checked_sub(1)
    }

    #[inline]
    fn set(&self, value: Value, kind: u32, number: u32) {
        self.values[value.index()].store((number + 1) << 2 | kind, Relaxed);
    }
}

#[derive(PartialEq, Eq)]
struct Word<'a>(&'a str);

/// Hashes the part before the `_` last, because it holds the counter in names like `c12_i32`.
impl Hash for Word<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bytes = self.0.as_bytes();
        let (stem, rest) = bytes.split_at(bytes.iter().take_while(|&&it| it != b'_').count());
        state.write(rest);
        state.write(stem);
    }
}

struct Namer<'a> {
    names: &'a Names,
    module: &'a Module,
    counters: Counters,
    /// The words in scope, as a set and in the order they were added.
    taken: HashSet<Word<'a>, NearbyHash>,
    history: Vec<Word<'a>>,
    /// Operations with regions that are yet to be named.
    pending: Vec<Op>,
    suggestion: String,
}

fn next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

impl<'a> Namer<'a> {
    fn new(names: &'a Names, module: &'a Module) -> Namer<'a> {
        Namer {
            names,
            module,
            counters: Counters::default(),
            taken: HashSet::default(),
            history: Vec::new(),
            pending: Vec::new(),
            suggestion: String::new(),
        }
    }

    fn name_nested(&mut self, op: Op) {
        for &region in self.module.regions(op) {
            let (counters, words, pending) =
                (self.counters, self.history.len(), self.pending.len());
            self.name_region(region);
            while let Some(&inner) = self.pending[pending..].last() {
                self.pending.pop();
                self.name_nested(inner);
            }
            if words == 0 {
                self.taken = HashSet::default();
                self.history.clear();
            }
            for word in self.history.drain(words..) {
                self.taken.remove(&word);
            }
            self.counters = counters;
        }
    }

    fn name_uniquely(&mut self, op: Op) {
        let mut regions = self.module.regions(op).to_vec();
        self.pending.clear();
        while let Some(region) = regions.pop() {
            self.name_region(region);
            regions.extend(self.pending.drain(..).flat_map(|op| self.module.regions(op)));
        }
    }

    fn name_region(&mut self, region: Region) {
        let module = self.module;
        for (index, block) in module.blocks(region).enumerate() {
            self.names.blocks[block.index()].store(index as u32 + 1, Relaxed);
            for &argument in module.arguments(block) {
                match index {
                    0 => self.names.set(argument, ARGUMENT, next(&mut self.counters.argument)),
                    _ => self.names.set(argument, NUMBER, next(&mut self.counters.value)),
                }
            }
            for op in module.ops(block) {
                self.name_results(op);
                if !module.regions(op).is_empty() {
                    self.pending.push(op);
                }
            }
        }
    }

    #[inline(always)]
    fn name_results(&mut self, op: Op) {
        let (results, options) = (self.module.results(op), &self.names.options);
        if results.is_empty() {
            return;
        }
        if let Some(suggest) = self.module.definition(op).result_name
            && !options.generic
            && (options.verified || fits_definition(self.module, op))
        {
            return self.name_as_suggested(op, suggest);
        }
        let kind = if results.len() == 1 { NUMBER } else { GROUPED };
        let number = next(&mut self.counters.value);
        results.iter().for_each(|result| self.names.set(result, kind, number));
    }

    #[inline(never)]
    fn name_as_suggested(&mut self, op: Op, suggest: fn(&Module, Op, usize, &mut String)) {
        let mut latest_word = None;
        for (index, result) in self.module.results(op).iter().enumerate() {
            self.suggestion.clear();
            suggest(self.module, op, index, &mut self.suggestion);
            if self.suggestion.is_empty() {
                match latest_word {
                    Some((start, word)) => self.join_word(op, start, word, index),
                    None => self.names.set(result, NUMBER, next(&mut self.counters.value)),
                }
                continue;
            }
            let word = self.unique_word();
            let word = self.names.words.push(word);
            self.taken.insert(Word(&self.names.words[word]));
            self.history.push(Word(&self.names.words[word]));
            self.names.set(result, WORD, word as u32);
            latest_word = Some((index, word));
        }
    }

    /// Makes the result at `index` share the `word` of the result at `start`: `%sizes#0`,
    /// `%sizes#1`.
    fn join_word(&self, op: Op, start: usize, word: usize, index: usize) {
        for member in (index == start + 1).then_some(start).into_iter().chain([index]) {
            let name = format!("{}#{}", self.names.words[word], member - start);
            self.names.set(
                self.module.result(op, member),
                WORD,
                self.names.words.push(name.into()) as u32,
            );
        }
    }

    /// Turns `suggestion` into a valid name that is unique in the current scope.
    fn unique_word(&mut self) -> Box<str> {
        let word = &mut self.suggestion;
        if !word.bytes().all(continues_suffix) {
            *word = word.replace(|it: char| !it.is_ascii() || !continues_suffix(it as u8), "_");
        }
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            word.insert(0, '_');
        }
        let is_taken = |word: &str| {
            self.taken.contains(&Word(word))
                || self.names.top_level.as_ref().is_some_and(|(_, words)| words.contains(word))
                || word.strip_prefix("arg").is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let stem = word.len();
        while is_taken(word) {
            word.truncate(stem);
            word.push('_');
            word.push_str(itoa::Buffer::new().format(next(&mut self.counters.conflict)));
        }
        word.as_str().into()
    }
}
