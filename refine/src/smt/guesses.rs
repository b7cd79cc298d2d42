//! The candidate loop invariants ("guesses") of an induction: the initial set, the proof
//! obligations of each, and how refuted ones are dropped.

use indexmap::{IndexMap, IndexSet};
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{Expr, Slot};

use super::behavior::{Behavior, spoils};
use super::plan::{Class, Cut, Guess, Member, Place, Plan, extended};
use super::terms::{FALSE, Node, TRUE, Term, Terms};
use super::world::Side;

/// The maximum number of terms tried as bounds for one class.
const MOST_BOUNDS: usize = 6;

/// A proof obligation: what must hold at one cut for a guess to be kept.
pub(super) struct Duty {
    number: usize,
    subject: Subject,
    /// The condition under which it does not hold.
    pub broken: Term,
    /// Whether it appears to hold from the structure of the terms alone, without a solver.
    pub is_plain: bool,
    /// Members that fail their obligations with the same keys may still be equal to each other.
    pub key: Option<Term>,
}

#[derive(Clone, Copy)]
enum Subject {
    /// The member equals the leader (first member) of its class.
    Equal(Member),
    /// The guess holds of the class with this leader.
    Holds(Member, Guess),
    IsSet(Side, Place),
}

/// Drops the guesses whose obligations are `broken`, and splits classes accordingly.
pub(super) fn weaken(plan: &mut Plan, duties: &[Duty], broken: &[Option<Term>]) {
    let mut keys = rustc_hash::FxHashMap::<_, Vec<Option<Term>>>::default();
    let mut refuted = Vec::new();
    for (duty, &key) in duties.iter().zip(broken) {
        match duty.subject {
            Subject::Equal(member) => keys.entry((duty.number, member)).or_default().push(key),
            Subject::Holds(leader, guess) => {
                refuted.extend(key.map(|_| (duty.number, leader, guess)))
            }
            Subject::IsSet(side, place) => {
                plan.forgotten.extend(key.map(|_| (duty.number, side, place)))
            }
        }
    }
    for (number, classes) in plan.classes.iter_mut().enumerate() {
        for Class { members, guesses } in std::mem::take(classes) {
            let mut groups = IndexMap::<Option<&Vec<Option<Term>>>, Vec<Member>>::new();
            for &member in
                members.iter().filter(|it| !plan.forgotten.contains(&(number, it.side, it.place)))
            {
                let key = keys.get(&(number, member)).filter(|it| it.iter().any(Option::is_some));
                groups.entry(key).or_default().push(member);
            }
            // A guess refuted for the leader may still hold for members that differ from the
            // leader.
            let stands = |key: Option<_>, guess: &Guess| {
                key.is_some() || !refuted.contains(&(number, members[0], *guess))
            };
            classes.extend(groups.into_iter().map(|(key, members)| Class {
                members,
                guesses: guesses.iter().copied().filter(|it| stands(key, it)).collect(),
            }));
        }
    }
}

/// The cuts of one loop on both sides: at its first iteration and at the next. A cut that no run
/// reaches is `None`.
pub(super) struct Cuts<'a> {
    number: usize,
    cuts: [[Option<&'a Cut>; 2]; 2],
}

impl<'a> Cuts<'a> {
    pub fn of(sides: [&'a Behavior; 2], number: usize) -> Cuts<'a> {
        let find = |side: &'a Behavior, is_first| {
            side.cuts.iter().find(|it| (it.number, it.is_first) == (number, is_first))
        };
        Cuts { number, cuts: [true, false].map(|is_first| sides.map(|side| find(side, is_first))) }
    }

    pub fn first_guesses(&self, terms: &Terms) -> Vec<Class> {
        let first = self.cuts[0];
        let mut members: Vec<(Member, Term)> = first
            .iter()
            .flatten()
            .flat_map(|it| &it.values)
            .map(|(&member, slot)| (member, slot.value))
            .collect();
        members.sort_by_key(|(it, _)| (it.side as u8, it.place, it.is_block));
        let mut groups = IndexMap::<_, Vec<Member>>::new();
        members.into_iter().for_each(|(it, value)| {
            groups.entry((it.is_block, terms.width(value))).or_default().push(it)
        });
        let must_end = first[0]
            .zip(first[1])
            .is_some_and(|(ours, theirs)| !ours.promises.contains(theirs.promises));
        let moves = [(true, true), (true, false), (false, true), (false, false)];
        let moves = moves.map(|(is_signed, is_up)| Guess::Moves { is_signed, is_up });
        let class = |((is_block, width), members): ((bool, u32), _)| {
            let mut guesses = vec![Guess::Constant];
            guesses.extend((!is_block).then_some(Guess::NotPoison));
            if !is_block && width > 1 {
                guesses.extend(
                    [Guess::NotNegative].into_iter().chain(moves.into_iter().filter(|_| must_end)),
                );
            }
            Class { members, guesses }
        };
        groups.into_iter().map(class).collect()
    }

    /// Adds the invariants that a pass may have relied on to widen a loop counter or to remove a
    /// test of one.
    pub fn guess_of_counters(&self, terms: &Terms, arguments: &[Slot<Term>], class: &mut Class) {
        let (leader, Some(first)) = (class.members[0], self.cuts[0][0]) else { return };
        let own = self.cuts[0][leader.side as usize].filter(|_| !leader.is_block);
        let Some(width) = own.map(|it| terms.width(it.values[&leader].value)).filter(|&it| it > 1)
        else {
            return;
        };
        let mut starts: Vec<_> =
            first.values.iter().filter(|it| !it.0.is_block).map(|it| (*it.0, it.1.value)).collect();
        starts.sort_by_key(|it| it.0.place);
        for &(narrow, _) in starts.iter().filter(|it| (2..width).contains(&terms.width(it.1))) {
            class
                .guesses
                .extend([true, false].map(|is_signed| Guess::Extends { narrow, is_signed }));
        }
        let bounds = self
            .known_before(terms, arguments)
            .into_iter()
            .filter(|&it| terms.sort(it) == Sort::Bits(width));
        for (bound, way) in bounds.take(MOST_BOUNDS).flat_map(|it| (0..8).map(move |way| (it, way)))
        {
            let [is_signed, is_upper, is_strict] = [1, 2, 4].map(|bit| way & bit != 0);
            class.guesses.push(Guess::Bounded { bound, is_signed, is_upper, is_strict });
        }
    }

    /// Returns terms that the source computes before the loop, which are therefore loop invariant.
    fn known_before(&self, terms: &Terms, arguments: &[Slot<Term>]) -> IndexSet<Term> {
        let Some(first) = self.cuts[0][0] else { return IndexSet::new() };
        let mut known: IndexSet<Term> = first.values.values().map(|it| it.value).collect();
        known.sort_unstable();
        for term in terms.support(first.in_time).into_iter().rev() {
            if let Node::Apply(Expr::Binary(op, a, b)) = terms.node(term) {
                known.extend([a, b].into_iter().filter(|_| op.is_comparison()));
            }
        }
        known.extend(arguments.iter().map(|it| it.value));
        known
    }

    /// Whether the plan has a class for every value that the loop carries. Under earlier guesses,
    /// some of these values may not have appeared.
    pub fn is_foreseen(&self, plan: &Plan) -> bool {
        let mut members = self.cuts.iter().flatten().flatten().flat_map(|it| it.values.keys());
        let classes = plan.classes.get(self.number);
        classes.is_some_and(|all| {
            members.all(|member| all.iter().any(|it| it.members.contains(member)))
        })
    }

    /// Returns the condition that the target enters the loop and the source does not. The target's
    /// guesses need not hold in that case.
    pub fn is_out_of_step(&self, terms: &Terms, source: &Behavior) -> Term {
        let [ours, theirs] = self.cuts[0].map(|it| it.map_or(FALSE, |it| it.in_time));
        terms.and_not(theirs, terms.any([ours, source.undefined, source.impossible]))
    }

    pub fn duties(&self, terms: &Terms, arguments: &[Slot<Term>], plan: &Plan) -> Vec<Duty> {
        let known = std::cell::LazyCell::new(|| self.known_before(terms, arguments));
        let mut duties = Vec::new();
        for (cuts, is_first) in self.cuts.iter().zip([true, false]) {
            let in_time = |side: Side| {
                let [ours, theirs] = cuts.map(|it| it.map_or(FALSE, |it| it.in_time));
                if side == Side::Source { ours } else { terms.and(ours, theirs) }
            };
            let mut add = |side, subject, fails, is_plain, key| {
                let broken = terms.and(in_time(side), fails);
                duties.push(Duty {
                    number: self.number,
                    subject,
                    broken,
                    is_plain: is_plain || broken == FALSE,
                    key,
                });
            };
            for (cut, side) in cuts.iter().zip([Side::Source, Side::Target]) {
                for (&place, &is_set) in cut.iter().flat_map(|it| &it.is_set) {
                    if !plan.forgotten.contains(&(self.number, side, place)) {
                        add(
                            side,
                            Subject::IsSet(side, place),
                            terms.not(is_set),
                            false,
                            Some(TRUE),
                        );
                    }
                }
            }
            let value = |it: Member| cuts[it.side as usize]?.values.get(&it).copied();
            for Class { members, guesses } in &plan.classes[self.number] {
                let (leader, first) = (members[0], self.cuts[0][members[0].side as usize]);
                let Some(lead) = value(leader) else { continue };
                for (&member, own) in members[1..].iter().filter_map(|it| Some((it, value(*it)?))) {
                    // The iteration runs on the leader's value. That must refine each source
                    // member, and each target member must refine it.
                    let fails = if member.side == Side::Source {
                        spoils(terms, own, lead)
                    } else {
                        spoils(terms, lead, own)
                    };
                    add(
                        member.side,
                        Subject::Equal(member),
                        fails,
                        own.value == lead.value,
                        Some(own.value),
                    );
                }
                let before =
                    first.and_then(|it| it.assumed.get(&leader).copied()).filter(|_| !is_first);
                for &guess in guesses {
                    let fails = match guess {
                        Guess::Extends { narrow, is_signed } if leader.side == Side::Target => {
                            value(narrow).map_or(TRUE, |it| {
                                spoils(terms, extended(terms, it, lead, is_signed), lead)
                            })
                        }
                        // The bound comes from an earlier round, and its term may have another
                        // meaning here.
                        Guess::Bounded { bound, .. } if !known.contains(&bound) => TRUE,
                        _ => guess.is_broken(terms, before, lead),
                    };
                    add(leader.side, Subject::Holds(leader, guess), fails, false, Some(TRUE));
                }
            }
        }
        duties
    }
}
