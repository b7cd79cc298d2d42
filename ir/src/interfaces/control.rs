//! Branches, the flow through regions, and loops.

use std::ops::Range;

use smallvec::SmallVec;

use crate::definition::{Arity, setters};
use crate::{Attr, Builder, Module, Op, Type, Value, define_interface};

define_interface!(Branch, RegionFlow, Loop, Speculatable);

/// Gives the constant that a value is known to be.
pub type Known<'a> = &'a dyn Fn(Value) -> Option<Attr>;

/// A terminator whose last groups of operands are what it passes to its groups of successors, in order.
/// It states its [`successor_operands`](crate::OpDef::successor_operands) too.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Branch {
    /// The index of the successor that it takes, if the known constants decide that.
    pub taken: fn(&Module, Op, Known<'_>) -> Option<usize>,
    /// If its last group of successors varies in length: the `array<i32: ...>` property with the
    /// number of operands that each of those gets.
    pub case_sizes: Option<&'static str>,
}

impl Branch {
    /// A branch that may take any of its successors.
    pub const ANY: Branch = Branch { taken: |_, _, _| None, case_sizes: None };

    /// A branch to the first successor if its first operand is true, and to the second if not.
    pub const CONDITIONAL: Branch = Branch::ANY.taken(|module, op, known| {
        Some(usize::from(!module.known_bool(module.operand(op, 0), known)?))
    });

    setters! {
        /// Says which successor constants decide on.
        taken(taken: fn(&Module, Op, Known<'_>) -> Option<usize>) = taken;
        /// Names the property with the number of operands for each case.
        case_sizes(property: &'static str) = Some(property);
    }

    /// Makes `op` pass one of `lists` to each of its successors.
    pub fn pass(&self, module: &mut Module, op: Op, lists: &[impl AsRef<[Value]>]) {
        let definition = module.definition(op);
        let first = definition.operands.len() - definition.successors.len();
        for (index, group) in definition.successors.iter().enumerate() {
            let own =
                if group.arity == Arity::One { &lists[index..=index] } else { &lists[index..] };
            let values: Vec<Value> = own.iter().flat_map(AsRef::as_ref).copied().collect();
            module.set_operand_group(op, first + index, &values);
            if let Some(name) = self.case_sizes.filter(|_| group.arity != Arity::One) {
                let sizes: Vec<i64> = own.iter().map(|list| list.as_ref().len() as i64).collect();
                module.set_attr(op, name, Some(module.dense_array_attr(Type::I32, &sizes)));
            }
        }
    }
}

impl Module {
    /// Whether the `i1` `condition` is known to be true or false.
    pub fn known_bool(&self, condition: Value, known: Known<'_>) -> Option<bool> {
        Some(self.as_int(known(condition)?)?.bit(0))
    }
}

/// Where control goes within an operation that has regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Into the region at this index. Its entry block receives the values.
    Region(usize),
    /// Out of the operation. Its results receive the values.
    Results,
}

/// A [`Target`], and the operands that go there. They become its last receivers; the operation
/// itself gives any before those, such as a loop's counter.
pub type Flow = (Target, Range<usize>);

/// The places where control may go next.
pub type Flows = SmallVec<[Flow; 2]>;

/// How one more value can be led through an operation's regions to a new last result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Extension {
    /// As a last operand of each terminator that leaves a region. The function builds such a
    /// terminator without operands, for a region that was empty.
    Yielded(fn(&mut Builder<'_>) -> Op),
    /// As that, and as a last operand of the operation and a last argument of each region.
    Carried,
}

/// An operation that does nothing but run its regions, one at a time, before it ends.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RegionFlow {
    /// Where control may go from the second operation, given the known constants. That is the first
    /// operation itself as it starts, or a terminator without successors in one of its regions.
    pub flows: fn(&Module, Op, Op, Known<'_>) -> Flows,
    /// How it can carry one more value.
    pub extension: Option<Extension>,
}

impl RegionFlow {
    /// An operation in which control goes as `flows` says.
    pub const fn new(flows: fn(&Module, Op, Op, Known<'_>) -> Flows) -> RegionFlow {
        RegionFlow { flows, extension: None }
    }

    setters! {
        /// Says how it can carry one more value.
        extension(extension: Extension) = Some(extension);
    }
}

/// An operation that may run some of its regions many times.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// Whether it repeats the region at this index.
    pub repeats: fn(&Module, Op, usize) -> bool,
}

impl Loop {
    /// It repeats all its regions.
    pub const ALL_REGIONS: Loop = Loop::new(|_, _, _| true);

    /// It repeats the regions that `repeats` accepts.
    pub const fn new(repeats: fn(&Module, Op, usize) -> bool) -> Loop {
        Loop { repeats }
    }
}

/// An operation without effects that may run where it would not have. It is asked only where the
/// operation has no meaning to [tell that](crate::meaning::Behavior).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Speculatable {
    /// Whether no values of its operands give it undefined behavior.
    pub is_safe: fn(&Module, Op) -> bool,
}

impl Speculatable {
    /// It is safe on all operands.
    pub const ALWAYS: Speculatable = Speculatable::new(|_, _| true);

    /// It is safe where `is_safe` holds.
    pub const fn new(is_safe: fn(&Module, Op) -> bool) -> Speculatable {
        Speculatable { is_safe }
    }
}
