//! Estimates how a function depends on one argument, from its use-def chains alone.

use std::collections::HashMap;

use pebble_dialects::llvm::{self, annotations};
use pebble_ir::definition::Effects;
use pebble_ir::{Module, Op, OpKind, SymbolTable, Value};

use super::{Flow, is_noundef};

/// Calls are followed this deep.
const MOST_NESTED_CALLS: u32 = 16;

/// How a function depends on one argument.
#[derive(Clone, Copy, Default)]
pub(super) struct Dependence {
    /// The most independent reads of the argument that flow into one value.
    pub reads: u32,
    /// The strongest way in which it reaches an operand that must not be `undef`.
    strictness: Strictness,
    /// Whether the entry block has a direct such use, so that `undef` is undefined behavior at once.
    is_strict_on_entry: bool,
    is_frozen: bool,
    /// How many operands of returns, calls and stores depend on it without a `freeze`.
    escapes: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Strictness {
    #[default]
    None,
    /// Through an op whose other operand can hide it, as `b` can in `and a, b`.
    Masked,
    Direct,
}

impl Dependence {
    /// Describes how this target depends on the argument in a way that `source` does not.
    pub fn risk_beyond(&self, source: &Dependence) -> Option<&'static str> {
        if source.is_strict_on_entry {
            None
        } else if self.drops_freeze_of(source) {
            Some("uses it without the source's freeze")
        } else if self.reads > source.reads.max(1) {
            Some("reads it more often than the source")
        } else if self.strictness > source.strictness {
            Some("needs it to be defined where the source does not")
        } else {
            None
        }
    }

    pub fn drops_freeze_of(&self, source: &Dependence) -> bool {
        source.is_frozen && self.escapes > source.escapes
    }
}

/// The reads of the argument that flow into one value.
#[derive(Clone, Copy, Default)]
struct Reads {
    /// The use-def paths to the argument that pass no `freeze`.
    unfrozen: u32,
    /// A bit for each `freeze` that the other paths pass. All uses of its result share one read.
    freezes: u64,
    /// How the value would count as an operand that must not be `undef`.
    strictness: Strictness,
}

impl Reads {
    /// The reads of a value that is computed from both.
    fn plus(self, other: Reads) -> Reads {
        Reads { unfrozen: self.unfrozen.saturating_add(other.unfrozen), ..self.or(other) }
    }

    /// The reads of a value that is one of the two.
    fn or(self, other: Reads) -> Reads {
        Reads {
            unfrozen: self.unfrozen.max(other.unfrozen),
            freezes: self.freezes | other.freezes,
            strictness: self.strictness.max(other.strictness),
        }
    }

    fn count(self) -> u32 {
        self.unfrozen.saturating_add(self.freezes.count_ones())
    }
}

/// Computes and caches the dependences of one module's functions.
pub(super) struct Analysis<'a> {
    module: &'a Module,
    symbols: SymbolTable,
    known: HashMap<(Op, usize), Dependence>,
    depth: u32,
}

impl<'a> Analysis<'a> {
    pub fn new(module: &'a Module) -> Analysis<'a> {
        let symbols = SymbolTable::new(module, module.root());
        Analysis { module, symbols, known: HashMap::new(), depth: 0 }
    }

    pub fn module(&self) -> &'a Module {
        self.module
    }

    /// Returns the symbol at `path`, which is a name or, in a nested module, such as `inner::@f`.
    pub fn find(&self, path: &str) -> Option<Op> {
        let module = self.module;
        self.symbols.get(module.name(path)).or_else(|| {
            path.split("::@").try_fold(module.root(), |table, name| {
                SymbolTable::new(module, table).get(module.name(name))
            })
        })
    }

    /// Returns how `function` depends on its argument `index`. One without a body reads it once.
    pub fn dependence(&mut self, function: Op, index: usize) -> Dependence {
        if let Some(&known) = self.known.get(&(function, index)) {
            return known;
        }
        let module = self.module;
        let mut found = Dependence { reads: 1, ..Dependence::default() };
        let entry = module.child_blocks(function).next().filter(|_| self.depth < MOST_NESTED_CALLS);
        let Some((entry, &argument)) =
            entry.and_then(|entry| Some((entry, module.arguments(entry).get(index)?)))
        else {
            return found;
        };
        // A recursive call finds this entry.
        self.known.insert((function, index), found);
        self.depth += 1;
        let once = Reads { unfrozen: 1, freezes: 0, strictness: Strictness::Direct };
        let mut walk = Walk { values: HashMap::from([(argument, once)]), ..Walk::default() };
        if is_noundef(module, function, "arg_attrs", index) {
            found.strictness = Strictness::Direct;
        }
        let flow = Flow::of(module, entry);
        // A second pass sees what the back edges carry.
        for _ in 0..=u32::from(flow.has_loop) {
            (found.escapes, walk.freezes) = (0, 0);
            for &block in flow.postorder.iter().rev() {
                module.ops(block).for_each(|op| self.visit(op, &mut walk, &mut found));
                found.is_strict_on_entry |=
                    block == entry && found.strictness == Strictness::Direct;
            }
        }
        self.depth -= 1;
        self.known.insert((function, index), found);
        found
    }

    fn visit(&mut self, op: Op, walk: &mut Walk, found: &mut Dependence) {
        let module = self.module;
        let operands: Vec<_> = module.operands(op).iter().map(|&it| walk.reads(it)).collect();
        let callee = callee(module, &self.symbols, op);
        let is_pure = module.definition(op).effects == Effects::None;
        let mut result = Reads::default();
        for (slot, mut reads) in operands.iter().copied().enumerate().filter(|it| it.1.count() > 0)
        {
            if must_be_defined(module, op, slot, callee) || is_address(module, op, slot) {
                found.strictness = found.strictness.max(reads.strictness);
            } else if module.is::<llvm::Return>(op) || !is_pure && module.successors(op).is_empty()
            {
                found.escapes += u32::from(reads.unfrozen > 0);
            }
            if let Some(inner) = callee.map(|callee| self.dependence(callee, slot)) {
                found.strictness = found.strictness.max(inner.strictness.min(reads.strictness));
                found.is_frozen |= inner.is_frozen && reads.unfrozen > 0;
                reads.unfrozen = reads.unfrozen.saturating_mul(inner.reads);
            }
            result = result.plus(reads);
        }
        if module.is::<llvm::Select>(op) {
            result = operands[0].plus(operands[1].or(operands[2]));
        } else if module.is::<llvm::Freeze>(op) && result.unfrozen > 0 {
            found.is_frozen = true;
            result = Reads { freezes: 1u64.rotate_left(walk.freezes), ..Reads::default() };
            walk.freezes += 1;
        } else if let Some(load) = module.cast::<llvm::Load>(op) {
            let stored = walk.memory.get(&base(module, load.address(module)));
            result = stored.copied().unwrap_or_default();
        } else if let Some(store) = module.cast::<llvm::Store>(op) {
            let stored = walk.memory.entry(base(module, store.address(module))).or_default();
            *stored = stored.or(operands[0]);
        }
        let can_hide = |(&value, reads): (&Value, &Reads)| {
            reads.unfrozen == 0 && module.constant_value(value).is_none()
        };
        if can_mask(module, op) && module.operands(op).iter().zip(&operands).any(can_hide) {
            result.strictness = result.strictness.min(Strictness::Masked);
        }
        for value in module.results(op).iter() {
            found.reads = found.reads.max(result.count());
            walk.values.insert(value, result);
        }
        for (index, &successor) in module.successors(op).iter().enumerate() {
            let passed = module.successor_operands(op, index).unwrap_or_default();
            for (&argument, &value) in module.arguments(successor).iter().zip(passed) {
                walk.values.insert(argument, walk.reads(argument).or(walk.reads(value)));
            }
        }
    }
}

/// The state of the analysis of one function.
#[derive(Default)]
struct Walk {
    values: HashMap<Value, Reads>,
    /// What has been stored, by the base of the address.
    memory: HashMap<Value, Reads>,
    freezes: u32,
}

impl Walk {
    fn reads(&self, value: Value) -> Reads {
        self.values.get(&value).copied().unwrap_or_default()
    }
}

/// The function that `op` calls by name.
pub(super) fn callee(module: &Module, symbols: &SymbolTable, op: Op) -> Option<Op> {
    symbols.get(module.cast::<llvm::Call>(op)?.callee(module)?)
}

/// Whether operand `slot` of `op` is a branch condition, or is passed or returned as `noundef`.
pub(super) fn must_be_defined(module: &Module, op: Op, slot: usize, callee: Option<Op>) -> bool {
    if module.is::<llvm::Return>(op) {
        return module.parent_op(op).is_some_and(|it| is_noundef(module, it, "res_attrs", 0));
    }
    let is_branch = module.is::<llvm::CondBr>(op) || module.is::<llvm::Switch>(op);
    (is_branch && slot == 0)
        || callee.is_some_and(|callee| {
            [op, callee].into_iter().any(|it| is_noundef(module, it, "arg_attrs", slot))
        })
        || is_noundef(module, op, annotations::ARGUMENTS, slot)
}

/// Whether `op` may access memory through operand `slot`.
fn is_address(module: &Module, op: Op, slot: usize) -> bool {
    llvm::is_ptr(module, module.type_of(module.operand(op, slot)))
        && module.definition(op).effects != Effects::None
        && module.next_op(op).is_some()
        && !(module.is::<llvm::Store>(op) && slot == 0)
}

/// Whether some value of one operand of `op` makes the others irrelevant.
fn can_mask(module: &Module, op: Op) -> bool {
    use llvm::{And, Mul, Or, SMax, SMin, Select, UMax, UMin};
    let all = [
        And::DEFINITION,
        Or::DEFINITION,
        Mul::DEFINITION,
        Select::DEFINITION,
        SMin::DEFINITION,
        SMax::DEFINITION,
        UMin::DEFINITION,
        UMax::DEFINITION,
    ];
    all.iter().any(|it| it.name == module.name_of(op))
}

/// The pointer that `address` is an offset from.
fn base(module: &Module, mut address: Value) -> Value {
    while let Some(gep) = module.defined_by::<llvm::Gep>(address) {
        address = gep.base(module);
    }
    address
}
