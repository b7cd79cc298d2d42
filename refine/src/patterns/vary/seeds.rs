//! The programs that variations start from.

use pebble_ir::{Attr, InsertPoint, Module, Op, Traits};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::draft::Draft;
use super::kit::Kit;
use crate::patterns::Options;
use crate::patterns::constants::Domain;
use crate::patterns::definition::Harness;
use crate::patterns::example::{self, Variant};
use crate::patterns::specimen::Specimen;
use crate::patterns::subject::Catalog;
use crate::patterns::trial::Trial;

/// These widths keep the inputs few, and still allow casts between three different types.
const WIDTHS: [u32; 3] = [2, 3, 4];
/// Further types to substitute for `$T`. Those at which an example is ill typed are skipped.
const OTHER_TYPES: [&str; 4] = ["i1", "index", "vector<2xi3>", "i65"];
/// How many seeds to take from one example or definition, and how many tries to spend on finding
/// ones that the subject rewrites.
const SEEDS_PER_SOURCE: usize = 2;
const MOST_TRIES: usize = 40;
const MOST_BORROWED: usize = 16;
const MOST_HOSTS: usize = 4;

#[derive(Clone)]
pub(in crate::patterns) struct Seed {
    pub module: Module,
    pub index_width: u32,
    /// Whether every systematic edit is tried on this seed, in addition to random edits.
    pub is_typical: bool,
}

fn narrow(options: &Options) -> Options {
    Options { widths: WIDTHS.to_vec(), solver: None, ..options.clone() }
}

/// Seeds from the subject's examples, and from the definition of its root.
pub(super) fn own(trial: &Trial<'_>, harness: &Harness<'_>, random: &mut SmallRng) -> Vec<Seed> {
    let (context, subject, options) =
        (&trial.catalog.context, trial.subject, narrow(trial.options));
    let definition = subject.definition(context).filter(|_| subject.has_root());
    let mut seeds = Vec::new();
    let texts = subject.examples.iter().map(String::as_str);
    for text in texts.chain(
        definition
            .iter()
            .flat_map(|it| it.examples)
            .copied()
            .filter(|_| subject.examples.is_empty()),
    ) {
        let retyped =
            OTHER_TYPES.iter().filter(|_| text.contains("$T")).map(|ty| text.replace("$T", ty));
        for (index, text) in std::iter::once(text.to_owned()).chain(retyped).enumerate() {
            let mut variants = example::variants(&text, &options);
            variants.shuffle(random);
            let read =
                |it: &Variant| Some((it.specimen(context, &subject.root).ok()?, it.index_width));
            let specimens = variants.iter().take(MOST_TRIES).filter_map(read);
            seeds.extend(choose(trial, specimens, index == 0, random));
        }
    }
    let mut cases = definition.map_or_else(Vec::new, |it| harness.cases_of_any_arity(it, &options));
    cases.shuffle(random);
    let mut specimens = Vec::new();
    for case in cases.iter().take(MOST_TRIES) {
        let specimen = case.suppliers().choose(random).and_then(|it| harness.specimen(case, it));
        specimens.extend(specimen.map(|(specimen, _)| (specimen, case.index_width)));
    }
    seeds.extend(choose(trial, specimens.into_iter(), true, random));
    seeds
}

/// Picks a few of `specimens`, with constants for which the subject applies. If it applies to none,
/// returns the first specimen.
fn choose(
    trial: &Trial<'_>,
    specimens: impl Iterator<Item = (Specimen, u32)>,
    is_typical: bool,
    random: &mut SmallRng,
) -> Vec<Seed> {
    let (mut seeds, mut fallback) = (Vec::new(), None);
    for (mut specimen, index_width) in specimens {
        let tries = if specimen.holes.is_empty() { 1 } else { MOST_TRIES };
        let applies = (0..tries).any(|_| {
            fill(&mut specimen, index_width, random)
                && specimen
                    .sites
                    .iter()
                    .any(|&site| trial.applies(&specimen.module, site, index_width))
        });
        let seed = Seed {
            module: specimen.module,
            index_width,
            is_typical: is_typical && seeds.is_empty(),
        };
        if !applies {
            fallback.get_or_insert(seed);
            continue;
        }
        seeds.push(seed);
        if seeds.len() == if is_typical { SEEDS_PER_SOURCE } else { 1 } {
            break;
        }
    }
    if seeds.is_empty() {
        seeds.extend(fallback.filter(|seed| pebble_ir::verify(&seed.module).is_ok()));
    }
    seeds
}

fn fill(specimen: &mut Specimen, index_width: u32, random: &mut SmallRng) -> bool {
    let pick = |ty| Domain::new(&specimen.module, ty, index_width)?.edges.choose(random).copied();
    let values: Option<Vec<Attr>> = specimen.holes.iter().map(|hole| hole.ty).map(pick).collect();
    values.is_some_and(|values| specimen.fill(&values))
}

/// Seeds from the examples of other patterns and ops, in which the subject's root occurs.
pub(super) fn borrowed(trial: &Trial<'_>, random: &mut SmallRng) -> Vec<Seed> {
    let all = trial.catalog.library(trial.options).iter();
    let fitting: Vec<&Seed> =
        all.filter(|seed| !trial.subject.sites(&seed.module).is_empty()).collect();
    let most = if trial.subject.has_root() { MOST_BORROWED } else { fitting.len() };
    fitting.choose_multiple(random, most).map(|&seed| seed.clone()).collect()
}

/// Makes seeds by copying a root op from one of `own` into a nested region of another example.
pub(super) fn transplanted(
    trial: &Trial<'_>,
    kit: &Kit<'_>,
    own: &[Seed],
    random: &mut SmallRng,
) -> Vec<Seed> {
    let is_nested = |module: &Module, op: Op| {
        module.enclosing(op, Traits::FUNCTION).is_some_and(|it| module.parent_op(op) != Some(it))
    };
    let nested = |seed: &Seed| {
        Vec::from_iter(
            seed.module.walk(seed.module.root()).filter(|&op| is_nested(&seed.module, op)),
        )
    };
    let library = trial.catalog.library(trial.options).iter();
    let hosts: Vec<_> = library.filter(|seed| !nested(seed).is_empty()).collect();
    let mut transplant = || {
        let (donor, mut host) = (&own.choose(random)?.module, (*hosts.choose(random)?).clone());
        let (root, place) =
            (*trial.subject.sites(donor).choose(random)?, *nested(&host).choose(random)?);
        (donor.regions(root).is_empty() && donor.successors(root).is_empty()).then_some(())?;
        let (module, point) = (&mut host.module, InsertPoint::Before(place));
        let mut draft = Draft::of(donor, root);
        for operand in draft.operands.iter_mut().flatten() {
            *operand = match donor.constant_value(*operand) {
                Some(value) => kit.constant(module, place, value),
                None => kit.fresh(module, place, donor.type_of(*operand)),
            }?;
        }
        draft.location = kit.builder(module, point).current_location();
        let copy = draft.create(module, point);
        let results = module.results(copy).to_vec();
        kit.observe(module, point, &results);
        pebble_ir::verify(module).is_ok().then_some(Seed { is_typical: false, ..host })
    };
    (0..MOST_HOSTS).filter_map(|_| transplant()).collect()
}

/// One instance of each example in `catalog`.
pub(in crate::patterns) fn library(catalog: &Catalog, options: &Options) -> Vec<Seed> {
    let (random, options) = (&mut SmallRng::seed_from_u64(0), narrow(options));
    let seed = |text: &str| {
        let mut variants = example::variants(text, &options);
        variants.shuffle(random);
        variants.iter().take(MOST_TRIES).find_map(|variant| {
            let (mut specimen, index_width) =
                (variant.specimen(&catalog.context, "").ok()?, variant.index_width);
            let is_valid = fill(&mut specimen, index_width, random);
            is_valid.then_some(Seed { module: specimen.module, index_width, is_typical: false })
        })
    };
    catalog.examples().into_iter().filter_map(seed).collect()
}
