//! Sets of scalars to enumerate, and the enumeration of a run's nondeterministic decisions.

use pebble_ir::Int;
use pebble_ir::meaning::{Precision, Sort};

use crate::Datum;

/// A decision wider than this many bits is tried only at its edge values.
const WIDEST_DECISION: u32 = 16;

/// Scalars in a fixed order.
#[derive(Clone, Debug)]
pub(crate) enum Domain {
    /// Every bit pattern from zero up, and then poison if it is allowed.
    All {
        sort: Sort,
        poison: bool,
    },
    /// Every float that is not NaN.
    Numbers(Precision),
    Only(Vec<Datum>),
}

impl Domain {
    /// The number of scalars, if it fits in a `u64`.
    pub fn len(&self) -> Option<u64> {
        match self {
            Domain::All { sort, poison } => Some(patterns(*sort)? + u64::from(*poison)),
            Domain::Numbers(format) => Some(2 * (format.infinity() + 1)),
            Domain::Only(values) => Some(values.len() as u64),
        }
    }

    /// The logarithm of the number of scalars, to base two.
    pub fn bits(&self) -> f64 {
        match (self, self.len()) {
            (Domain::All { sort, .. }, None) => sort.width().into(),
            (_, len) => (len.unwrap_or(1) as f64).log2(),
        }
    }

    pub fn has_poison(&self) -> bool {
        match self {
            Domain::All { poison, .. } => *poison,
            Domain::Numbers(_) => false,
            Domain::Only(values) => values.contains(&Datum::Poison),
        }
    }

    pub fn get(&self, index: u64) -> Datum {
        match *self {
            Domain::All { sort, .. } if patterns(sort) == Some(index) => Datum::Poison,
            Domain::Numbers(format) => {
                let negative =
                    index.checked_sub(format.infinity() + 1).map(|bits| bits | format.sign());
                Datum::Float(format, negative.unwrap_or(index))
            }
            Domain::All { sort, .. } => Datum::from_word(sort, index),
            Domain::Only(ref values) => values[index as usize].clone(),
        }
    }
}

/// The number of values of `sort`, if it fits in a `u64` with room for poison.
fn patterns(sort: Sort) -> Option<u64> {
    1u64.checked_shl(sort.width())
}

/// Supplies the scalars that a run needs and that its arguments do not determine, such as
/// nondeterministic choices and the results of unknown functions.
///
/// Each run gets the same decisions until [`advance`](Self::advance) moves to the next sequence, in
/// depth-first order.
#[derive(Debug, Default)]
pub(crate) struct Decisions {
    /// The first decisions of each run, which are not enumerated.
    preset: Vec<Datum>,
    digits: Vec<Digit>,
    /// The decisions of the current run.
    pub taken: Vec<Datum>,
    /// Whether some scalars are left out of the enumeration.
    pub partial: bool,
}

#[derive(Debug)]
struct Digit {
    sort: Sort,
    domain: Domain,
    index: u64,
}

impl Decisions {
    pub fn starting_with(preset: Vec<Datum>) -> Decisions {
        Decisions { preset, ..Decisions::default() }
    }

    /// Returns the next decision, which may be any scalar of `sort`.
    pub fn next(&mut self, sort: Sort, poison: bool) -> Datum {
        let is_wide = sort.width() > WIDEST_DECISION;
        self.partial |= is_wide && self.taken.len() >= self.preset.len();
        let datum = self.decide(sort, || match is_wide {
            true => Domain::Only(
                Datum::edges(sort).into_iter().chain(poison.then_some(Datum::Poison)).collect(),
            ),
            false => Domain::All { sort, poison },
        });
        self.taken.push(datum.clone());
        datum
    }

    /// Returns one of the floats in `options`. A preset that is not among them selects the first.
    pub fn among(&mut self, format: Precision, options: &[u64]) -> u64 {
        let all = || Domain::Only(options.iter().map(|&bits| Datum::Float(format, bits)).collect());
        let wanted = self.decide(Sort::Float(format), all).bits().and_then(|bits| bits.to_u64());
        let bits = wanted.filter(|bits| options.contains(bits)).unwrap_or(options[0]);
        self.taken.push(Datum::Float(format, bits));
        bits
    }

    fn decide(&mut self, sort: Sort, domain: impl FnOnce() -> Domain) -> Datum {
        let Some(position) = self.taken.len().checked_sub(self.preset.len()) else {
            return fit(&self.preset[self.taken.len()], sort);
        };
        if position == self.digits.len() {
            self.digits.push(Digit { sort, domain: domain(), index: 0 });
        }
        let digit = &self.digits[position];
        self.partial |= digit.sort != sort;
        fit(&digit.domain.get(digit.index), sort)
    }

    /// Forgets the decisions so far, for a run that will not be repeated.
    pub fn forget(&mut self) {
        self.taken.clear();
        self.digits.clear();
    }

    /// Moves to the next sequence of decisions; `false` if there is none.
    pub fn advance(&mut self) -> bool {
        while let Some(digit) = self.digits.last_mut() {
            digit.index += 1;
            if Some(digit.index) < digit.domain.len() {
                return true;
            }
            self.digits.pop();
        }
        false
    }

    /// Starts again from the first sequence.
    pub fn reset(&mut self) {
        self.preset.clear();
        self.digits.clear();
        self.partial = false;
    }
}

/// Returns `datum` if it has `sort`, and otherwise a scalar of `sort` made from its low bits.
fn fit(datum: &Datum, sort: Sort) -> Datum {
    if datum.fits(sort) {
        return datum.clone();
    }
    Datum::from_bits(sort, datum.bits().unwrap_or(Int::zero(1)).resize_unsigned(sort.width()))
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;

    #[test]
    fn the_numbers_are_all_floats_but_nan() {
        let sort = Sort::Float(Precision::F16);
        let domain = Domain::Numbers(Precision::F16);
        let listed: Vec<_> = (0..domain.len().unwrap()).map(|index| domain.get(index)).collect();
        let numbers = (0..1 << 16).filter(|&bits| !Precision::F16.is_nan(bits));
        let all: FxHashSet<_> = numbers.map(|bits| Datum::from_word(sort, bits)).collect();
        assert_eq!(listed.len(), all.len());
        assert_eq!(listed.into_iter().collect::<FxHashSet<_>>(), all);
    }

    #[test]
    fn later_decisions_may_depend_on_earlier_ones() {
        let (mut decisions, mut seen) = (Decisions::default(), Vec::new());
        loop {
            decisions.taken.clear();
            if decisions.next(Sort::BOOL, false) == Datum::from_word(Sort::BOOL, 0) {
                decisions.next(Sort::BOOL, true);
            }
            seen.push(crate::datum::comma_list(&decisions.taken));
            if !decisions.advance() {
                break;
            }
        }
        assert_eq!(seen, ["0, 0", "0, 1", "0, poison", "1"]);
    }
}
