//! The interfaces for branches, control flow through regions, and loops.

use std::ops::Range;

use smallvec::SmallVec;

use crate::definition::{Arity, setters};
use crate::{Attr, Builder, Module, Op, Type, Value, define_interface};

define_interface!(Branch, RegionFlow, Loop, Speculatable);

/// A callback that returns the constant value of an SSA value, if it is known.
pub type Known<'a> = &'a dyn Fn(Value) -> Option<Attr>;

/// A terminator whose trailing operand groups are passed to its successor groups, in order. The
/// operation must also define [`successor_operands`](crate::OpDef::successor_operands).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Branch {
    /// Returns the index of the successor that is taken, if the known constants determine it.
    pub taken: fn(&Module, Op, Known<'_>) -> Option<usize>,
    /// For a variadic last successor group: the name of the `array<i32: ...>` property that holds
    /// the number of operands for each of those successors.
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
        /// Sets the function that determines the taken successor from known constants.
        taken(taken: fn(&Module, Op, Known<'_>) -> Option<usize>) = taken;
        /// Names the property with the number of operands for each case.
        case_sizes(property: &'static str) = Some(property);
    }

    /// Sets the operands that `op` passes to its successors, with one of `lists` for each.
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
    /// Returns the value of the `i1` `condition`, if it is known.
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

/// A [`Target`], and the range of operands that are passed to it. They become its trailing
/// arguments or results. The operation itself supplies any earlier ones, such as a loop's counter.
pub type Flow = (Target, Range<usize>);

/// The places where control may go next.
pub type Flows = SmallVec<[Flow; 2]>;

/// How to thread an extra value through an operation's regions to a new last result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Extension {
    /// The value becomes the last operand of each terminator that leaves a region. The function
    /// builds such a terminator without operands, for a region that was empty.
    Yielded(fn(&mut Builder<'_>) -> Op),
    /// As for `Yielded`, and the value also becomes the last operand of the operation and the last
    /// argument of each region.
    Carried,
}

/// An operation whose only behavior is to run its regions, one at a time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RegionFlow {
    /// Returns where control may go next, given the known constants. The first `Op` is the
    /// operation. The second is the current point: either the operation itself, on entry, or a
    /// terminator without successors in one of its regions.
    pub flows: fn(&Module, Op, Op, Known<'_>) -> Flows,
    /// How to thread an extra value through the operation, if that is possible.
    pub extension: Option<Extension>,
}

impl RegionFlow {
    /// Describes an operation whose control flow is given by `flows`.
    pub const fn new(flows: fn(&Module, Op, Op, Known<'_>) -> Flows) -> RegionFlow {
        RegionFlow { flows, extension: None }
    }

    setters! {
        /// Sets how to thread an extra value through the operation.
        extension(extension: Extension) = Some(extension);
    }
}

/// An operation that may run some of its regions many times.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// Returns whether the region at an index may run repeatedly.
    pub repeats: fn(&Module, Op, usize) -> bool,
}

impl Loop {
    /// A loop that repeats all its regions.
    pub const ALL_REGIONS: Loop = Loop::new(|_, _, _| true);

    /// Describes a loop that repeats the regions for which `repeats` returns true.
    pub const fn new(repeats: fn(&Module, Op, usize) -> bool) -> Loop {
        Loop { repeats }
    }
}

/// An operation without side effects that may be executed speculatively. This interface is used
/// only if the operation has no meaning from which to [derive that](crate::meaning::Behavior).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Speculatable {
    /// Returns whether the operation is free of undefined behavior for all operand values.
    pub is_safe: fn(&Module, Op) -> bool,
}

impl Speculatable {
    /// An operation that is safe for all operands.
    pub const ALWAYS: Speculatable = Speculatable::new(|_, _| true);

    /// Describes an operation that is safe when `is_safe` returns true.
    pub const fn new(is_safe: fn(&Module, Op) -> bool) -> Speculatable {
        Speculatable { is_safe }
    }
}
