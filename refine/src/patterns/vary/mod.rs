//! Instances that nobody wrote: each example and definition, changed in small ways.
//!
//! An edit knows no dialect. It changes what an op's definition says may vary, and the verifier decides
//! whether the result is a program. All choices are seeded, so a check is the same on every run.

mod attributes;
mod draft;
mod edits;
mod kit;
mod resize;
mod seeds;
mod sizes;

use std::hash::BuildHasher;

use pebble_ir::{Module, Op, verify};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::kit::Kit;
pub(super) use self::seeds::{Seed, library};
use super::Status;
use super::definition::Harness;
use super::judge::{Effort, Tally};
use super::trial::{Setting, Trial};

/// A variation is tried at no more ops than this.
const MOST_SITES: usize = 3;
/// A random variation is up to this many edits away from its seed.
const MOST_EDITS: usize = 3;

/// A change to a module, which gives nothing if it cannot be made.
type Edit<'a> = Box<dyn Fn(&mut Module) -> Option<()> + 'a>;

/// Checks the variations of one subject, up to the first that fails.
pub(super) fn check(trial: &Trial<'_>) -> Tally {
    let Some(harness) = Harness::new(&trial.catalog.context) else { return Tally::default() };
    let random = SmallRng::seed_from_u64(FxBuildHasher.hash_one(&trial.subject.name));
    let kit = Kit::new(&harness);
    let mut search = Search {
        trial,
        kit: &kit,
        random,
        seen: FxHashSet::default(),
        tally: Tally::default(),
        skips_unknown: false,
    };
    search.run();
    search.tally
}

struct Search<'a> {
    trial: &'a Trial<'a>,
    kit: &'a Kit<'a>,
    random: SmallRng,
    /// The hashes of the programs so far.
    seen: FxHashSet<u64>,
    tally: Tally,
    skips_unknown: bool,
}

impl Search<'_> {
    /// Gives nothing once a variation has failed.
    fn run(&mut self) -> Option<()> {
        let mut seeds = seeds::own(self.trial, self.kit.harness, &mut self.random);
        let own = seeds.len();
        let transplanted = seeds::transplanted(self.trial, self.kit, &seeds, &mut self.random);
        seeds.extend(seeds::borrowed(self.trial, &mut self.random).into_iter().chain(transplanted));
        let mut starts = Vec::new();
        for (index, seed) in seeds.into_iter().enumerate() {
            self.try_module(seed.module.clone(), seed.index_width)?;
            if self.trial.subject.has_root() {
                let mut large = sizes::enlarged(self.kit, &seed.module);
                large.extend(
                    self.sites(&seed.module)
                        .into_iter()
                        .flat_map(|site| sizes::crowded(&seed.module, site)),
                );
                large.extend(
                    sizes::on_tiny_floats(&seed.module).filter(|_| self.trial.subject.converts()),
                );
                for module in large {
                    self.try_module(module, seed.index_width)?;
                }
            }
            if index < own && seed.is_typical {
                starts.extend(self.one_at_a_time(&seed)?);
            }
            // The subject's own seeds are closest to what it matches.
            starts.extend(std::iter::repeat_n(seed, if index < own { 4 } else { 1 }));
        }
        // Several edits at once can make a program that no check decides, and that says nothing of a
        // pattern. Only they show whether a driver keeps what is opaque.
        self.skips_unknown = self.trial.subject.has_root();
        let rounds = self.trial.options.variations * self.trial.subject.share_of_variations();
        (0..rounds).try_for_each(|_| match starts.choose(&mut self.random) {
            Some(seed) => self.at_random(seed),
            None => Some(()),
        })
    }

    /// Tries each edit that no pattern should be spared. Gives the seeds of other lengths.
    fn one_at_a_time(&mut self, seed: &Seed) -> Option<Vec<Seed>> {
        let (kit, mut resized) = (self.kit, Vec::new());
        for site in self.sites(&seed.module) {
            let asked = self.trial.asked_attributes(&seed.module, site, seed.index_width);
            let mut edits = edits::essential(kit, &seed.module, site);
            edits.extend(attributes::settings(&seed.module, site, &asked));
            for edit in edits {
                let mut module = seed.module.clone();
                if edit(&mut module).is_some() {
                    self.try_module(module, seed.index_width)?;
                }
            }
            for module in resize::lengths(kit, &seed.module, site) {
                self.try_module(module.clone(), seed.index_width)?;
                resized.push(Seed { module, ..*seed });
            }
        }
        Some(resized.choose_multiple(&mut self.random, 4).cloned().collect())
    }

    fn at_random(&mut self, seed: &Seed) -> Option<()> {
        let mut module = seed.module.clone();
        for _ in 0..self.random.random_range(1..=MOST_EDITS) {
            let Some(&site) = self.sites(&module).first() else { break };
            // Many edits give no program, so each has a few tries.
            for _ in 0..4 {
                let mut edited = module.clone();
                let made =
                    edits::random(self.kit, &mut edited, site, seed.index_width, &mut self.random);
                if made.is_some() && verify(&edited).is_ok() {
                    module = edited;
                    break;
                }
            }
        }
        self.try_module(module, seed.index_width)
    }

    fn sites(&mut self, module: &Module) -> Vec<Op> {
        let all = self.trial.subject.sites(module);
        all.choose_multiple(&mut self.random, MOST_SITES).copied().collect()
    }

    fn try_module(&mut self, mut module: Module, index_width: u32) -> Option<()> {
        if verify(&module).is_err() {
            return Some(());
        }
        let text = module.to_string();
        let index_width = if super::example::has_memref(&text) { 64 } else { index_width };
        let hash = FxBuildHasher.hash_one((text, index_width));
        if !self.seen.insert(hash) {
            return Some(());
        }
        for site in self.sites(&module) {
            let setting = Setting { index_width, effort: Effort::PROBE, salt: hash };
            let Some((found, _)) = self.trial.instance(&mut module, site, setting, &mut |_| true)
            else {
                continue;
            };
            if !(self.skips_unknown && found.status == Status::Unknown) {
                self.tally.add(found.into_variations());
            }
        }
        (self.tally.status != Status::Invalid).then_some(())
    }
}
