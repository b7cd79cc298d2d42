//! The promises that functions and calls make, such as LLVM's function attributes.

bitflags::bitflags! {
    /// The promises of a function or a call. Breaking a promise is undefined behavior.
    ///
    /// A promise about arguments can apply to all pointer arguments or to one. It also covers every
    /// pointer that is derived from the argument.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Promises: u32 {
        /// It neither ends the program nor runs forever, as with LLVM's `willreturn`.
        const RETURNS = 1;
        /// No exception leaves it, as with `nounwind`.
        const NO_UNWIND = 1 << 1;
        /// It does not loop forever without an event, as with `mustprogress`. Its callees may.
        const PROGRESS = 1 << 2;
        /// It does not synchronize with another thread, as with `nosync`.
        const NO_SYNC = 1 << 3;
        /// It is not called again before it returns, as with `norecurse`.
        const NO_RECURSE = 1 << 4;
        /// It calls no function of its caller's module, as with `nocallback`.
        const NO_CALLBACK = 1 << 5;
        /// It frees no memory that was allocated before the call, as with `nofree`.
        const NO_FREE = 1 << 6;

        /// It does not read through an argument.
        const NO_READ_ARGUMENT = 1 << 7;
        /// It does not write through an argument.
        const NO_WRITE_ARGUMENT = 1 << 8;
        /// It does not read globals, or read through pointers that it loads from memory.
        const NO_READ_OTHER = 1 << 9;
        /// It does not write globals, or write through pointers that it loads from memory.
        const NO_WRITE_OTHER = 1 << 10;
        /// It does not read C's `errno`.
        const NO_READ_ERRNO = 1 << 11;
        /// It does not write C's `errno`.
        const NO_WRITE_ERRNO = 1 << 12;
        /// It reads no state that the module cannot reach, such as that of a stream or of the heap.
        const NO_READ_HIDDEN = 1 << 13;
        /// It changes no state that the module cannot reach.
        const NO_WRITE_HIDDEN = 1 << 14;
        /// It reads no special state of the processor.
        const NO_READ_TARGET = 1 << 15;
        /// It changes no special state of the processor.
        const NO_WRITE_TARGET = 1 << 16;

        /// It keeps no copy of an argument through which memory can be reached later.
        const NO_CAPTURE = 1 << 17;
        /// It does not return an argument.
        const NO_RETURN_ARGUMENT = 1 << 18;
        /// It does not observe the address of an argument, except to compare it with null.
        const NO_ADDRESS = 1 << 19;
        /// It does not compare an argument with null.
        const NO_NULL_TEST = 1 << 20;
        /// During the call, memory that is written through the argument is accessed only through
        /// it, and memory that is read through the argument is written only through it, as with
        /// `noalias`.
        const EXCLUSIVE = 1 << 21;
    }
}

impl Promises {
    /// The two promises that together guarantee that a call returns.
    pub const COMES_BACK: Promises = Promises::RETURNS.union(Promises::NO_UNWIND);
    /// The promises that also apply, unchanged, to the function's callees.
    pub const INHERITED: Promises = Promises::COMES_BACK
        .union(Promises::NO_SYNC)
        .union(Promises::NO_RECURSE)
        .union(Promises::NO_CALLBACK);
    /// It neither reads nor writes through an argument.
    pub const NO_ACCESS: Promises = Promises::NO_READ_ARGUMENT.union(Promises::NO_WRITE_ARGUMENT);
    /// All that LLVM's `captures(none)` promises of an argument.
    pub const NO_ESCAPE: Promises = Promises::NO_CAPTURE
        .union(Promises::NO_RETURN_ARGUMENT)
        .union(Promises::NO_ADDRESS)
        .union(Promises::NO_NULL_TEST);
    /// It changes no state at all.
    pub const NO_WRITE: Promises = Promises::NO_WRITE_ARGUMENT
        .union(Promises::NO_WRITE_OTHER)
        .union(Promises::NO_WRITE_ERRNO)
        .union(Promises::NO_WRITE_HIDDEN)
        .union(Promises::NO_WRITE_TARGET);
    /// It depends on no state at all.
    pub const NO_READ: Promises = Promises::NO_READ_ARGUMENT
        .union(Promises::NO_READ_OTHER)
        .union(Promises::NO_READ_ERRNO)
        .union(Promises::NO_READ_HIDDEN)
        .union(Promises::NO_READ_TARGET);
    /// The promises that can be made about a single argument.
    pub(super) const OF_ARGUMENT: Promises =
        Promises::NO_ACCESS.union(Promises::NO_ESCAPE).union(Promises::NO_FREE);
}

/// The promises of one function or call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contract {
    /// The promises that are not about a single argument.
    pub whole: Promises,
    /// The promises about each scalar of the arguments. Missing entries promise nothing.
    pub arguments: Vec<Promises>,
}

impl Contract {
    /// Returns whether the contract has no promises.
    pub fn is_empty(&self) -> bool {
        self.whole.is_empty() && self.arguments.iter().all(Promises::is_empty)
    }

    /// Returns all promises about the argument scalar at `index`.
    pub fn argument(&self, index: usize) -> Promises {
        let own = self.arguments.get(index).copied().unwrap_or_default();
        own | (self.implied() & Promises::OF_ARGUMENT)
    }

    /// Returns [`whole`](Self::whole) together with the promises that it implies.
    pub fn implied(&self) -> Promises {
        let mut all = self.whole;
        if all.contains(Promises::NO_WRITE) {
            all |= Promises::NO_FREE;
        }
        if all.contains(Promises::NO_WRITE | Promises::NO_READ) {
            all |= Promises::NO_SYNC;
        }
        if all.contains(Promises::NO_CALLBACK) {
            all |= Promises::NO_RECURSE;
        }
        all
    }

    /// Returns the union of both contracts.
    #[must_use]
    pub fn and(&self, other: &Contract) -> Contract {
        let own = |it: &Contract, index| it.arguments.get(index).copied().unwrap_or_default();
        let both = |index: usize| -> Promises { own(self, index) | own(other, index) };
        let count = self.arguments.len().max(other.arguments.len());
        Contract { whole: self.whole | other.whole, arguments: (0..count).map(both).collect() }
    }

    /// Returns whether this contract implies `other`.
    pub fn covers(&self, other: &Contract) -> bool {
        let mut arguments = other.arguments.iter().enumerate();
        self.implied().contains(other.whole)
            && arguments.all(|(index, &promises)| self.argument(index).contains(promises))
    }

    /// Returns whether the callee cannot both write and read hidden state. A pass may then merge,
    /// move or drop calls of it.
    pub fn is_stateless(&self) -> bool {
        self.whole.intersects(Promises::NO_READ_HIDDEN | Promises::NO_WRITE_HIDDEN)
    }

    /// Returns whether the contract restricts the memory that the callee may access.
    pub fn limits_access(&self) -> bool {
        let limits = Promises::NO_READ | Promises::NO_WRITE | Promises::NO_ESCAPE;
        self.arguments.iter().chain([&self.whole]).any(|it| it.intersects(limits))
    }

    /// Returns the contract without the promises in `mask`.
    #[must_use]
    pub fn without(mut self, mask: Promises) -> Contract {
        self.whole -= mask;
        self.arguments.iter_mut().for_each(|it| *it -= mask);
        self
    }
}

/// Writes the names of the corresponding LLVM attributes, as in `willreturn nounwind`.
impl std::fmt::Display for Promises {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let words = [
            (Promises::RETURNS, "willreturn"),
            (Promises::NO_UNWIND, "nounwind"),
            (Promises::PROGRESS, "mustprogress"),
            (Promises::NO_SYNC, "nosync"),
            (Promises::NO_RECURSE, "norecurse"),
            (Promises::NO_CALLBACK, "nocallback"),
            (Promises::NO_FREE, "nofree"),
            (Promises::NO_READ_ARGUMENT, "writeonly"),
            (Promises::NO_WRITE_ARGUMENT, "readonly"),
            ((Promises::NO_READ | Promises::NO_WRITE) - Promises::NO_ACCESS, "memory(...)"),
            (Promises::NO_ESCAPE, "captures(...)"),
            (Promises::EXCLUSIVE, "noalias"),
        ];
        let made = words.into_iter().filter(|it| self.intersects(it.0)).map(|it| it.1);
        out.write_str(&made.collect::<Vec<_>>().join(" "))
    }
}
