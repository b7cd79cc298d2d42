//! Sets of scalars to enumerate, and the odometer that enumerates the decisions of a run.

use pebble_ir::Int;
use pebble_ir::meaning::Sort;

use crate::Datum;

/// A decision of more bits than this is tried at its edge values alone.
const WIDEST_DECISION: u32 = 16;

/// Scalars in a fixed order.
#[derive(Clone, Debug)]
pub(crate) enum Domain {
    /// Every bit pattern from zero up, and then poison if it is allowed.
    All {
        sort: Sort,
        poison: bool,
    },
    Only(Vec<Datum>),
}

impl Domain {
    /// The number of scalars, if that fits a word.
    pub fn len(&self) -> Option<u64> {
        match self {
            Domain::All { sort, poison } => Some(patterns(*sort)? + u64::from(*poison)),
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
            Domain::Only(values) => values.contains(&Datum::Poison),
        }
    }

    pub fn get(&self, index: u64) -> Datum {
        match *self {
            Domain::All { sort, .. } if patterns(sort) == Some(index) => Datum::Poison,
            Domain::All { sort: sort @ Sort::Float(format), .. } => {
                // The one NaN follows positive infinity, and the negative values follow that.
                let first_negative = format.infinity() + 2;
                let negative = index.checked_sub(first_negative).map(|bits| bits | format.sign());
                Datum::from_word(sort, negative.unwrap_or(index))
            }
            Domain::All { sort, .. } => Datum::from_word(sort, index),
            Domain::Only(ref values) => values[index as usize].clone(),
        }
    }
}

/// The number of values of `sort`, if that fits a word with room for poison.
fn patterns(sort: Sort) -> Option<u64> {
    match sort {
        Sort::Float(format) => Some(2 * (format.infinity() + 1) + 1),
        _ => 1u64.checked_shl(sort.width()),
    }
}

/// What a run is told whenever it needs a scalar that its arguments do not fix.
///
/// Runs repeat with the same decisions until [`advance`](Self::advance), which moves on depth first.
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

    pub fn next(&mut self, sort: Sort, poison: bool) -> Datum {
        let datum = match self.taken.len().checked_sub(self.preset.len()) {
            None => fit(&self.preset[self.taken.len()], sort),
            Some(position) => {
                if position == self.digits.len() {
                    self.add_digit(sort, poison);
                }
                let digit = &self.digits[position];
                self.partial |= digit.sort != sort;
                fit(&digit.domain.get(digit.index), sort)
            }
        };
        self.taken.push(datum.clone());
        datum
    }

    fn add_digit(&mut self, sort: Sort, poison: bool) {
        let domain = if sort.width() <= WIDEST_DECISION {
            Domain::All { sort, poison }
        } else {
            self.partial = true;
            let edges = Datum::edges(sort).into_iter();
            Domain::Only(edges.chain(poison.then_some(Datum::Poison)).collect())
        };
        self.digits.push(Digit { sort, domain, index: 0 });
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

/// `datum`, or the scalar of `sort` with its low bits.
fn fit(datum: &Datum, sort: Sort) -> Datum {
    if datum.fits(sort) {
        return datum.clone();
    }
    Datum::from_bits(sort, datum.bits().unwrap_or(Int::zero(1)).resize_unsigned(sort.width()))
}

#[cfg(test)]
mod tests {
    use pebble_ir::meaning::Precision;
    use rustc_hash::FxHashSet;

    use super::*;

    #[test]
    fn a_float_domain_has_each_value_once() {
        let sort = Sort::Float(Precision::F16);
        let domain = Domain::All { sort, poison: false };
        let listed: Vec<_> = (0..domain.len().unwrap()).map(|index| domain.get(index)).collect();
        let all: FxHashSet<_> = (0..1 << 16).map(|bits| Datum::from_word(sort, bits)).collect();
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
