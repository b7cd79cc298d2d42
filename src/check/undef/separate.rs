//! Rewrites a function so that it behaves as if one argument were `undef`.
//!
//! Each use gets its own copy of the ops that lead to it from the argument, and each copy starts at a
//! frozen poison, which is a nondeterministic choice.

use std::collections::HashSet;

use pebble_dialects::llvm::{self, ICmpPredicate, annotations};
use pebble_ir::definition::Effects;
use pebble_ir::{Block, Builder, InsertPoint, Module, Op, SymbolTable, Value, ValueMap};

use super::dependence::{callee, must_be_defined};
use super::{Flow, is_noundef};

/// Copies double with each value that is used twice.
const MOST_COPIES: usize = 256;

/// Makes argument `index` of `function` a new choice at each use. Gives up on a pointer, a loop, an op
/// of another dialect, and too many copies.
///
/// Returns whether the result is exact. If not, it has only some of the outcomes that `undef` has.
pub(super) fn uses(module: &mut Module, function: Op, index: usize) -> Option<bool> {
    let entry = module.child_blocks(function).next()?;
    let (argument, flow) = (module.arguments(entry)[index], Flow::of(module, entry));
    let is_foreign = |op| !module.name_of(op).starts_with("llvm.");
    if flow.has_loop
        || module.walk(function).any(is_foreign)
        || llvm::is_ptr(module, module.type_of(argument))
    {
        return None;
    }
    let mut rewrite = Rewrite {
        argument,
        varying: HashSet::from([argument]),
        is_exact: !is_noundef(module, function, "arg_attrs", index),
    };
    rewrite.find_varying(module, function, &flow);
    let mut copies = 0;
    for &block in &flow.postorder {
        rewrite.separate(module, block, &mut copies)?;
    }
    Some(rewrite.is_exact)
}

struct Rewrite {
    argument: Value,
    /// The values that may differ at each use.
    varying: HashSet<Value>,
    is_exact: bool,
}

impl Rewrite {
    /// Collects the varying values, and guards each operand that must not vary.
    fn find_varying(&mut self, module: &mut Module, function: Op, flow: &Flow) {
        let symbols = SymbolTable::new(module, module.root());
        let ops: Vec<_> = flow.postorder.iter().rev().flat_map(|&it| module.ops(it)).collect();
        let may_read = |op| {
            module.definition(op).effects != Effects::None
                && !module.is::<llvm::Store>(op)
                && module.next_op(op).is_some()
        };
        let reads_memory = module.walk(function).any(|op| op != function && may_read(op));
        for op in ops {
            let callee = callee(module, &symbols, op);
            for slot in 0..module.operands(op).len() {
                if !self.varying.contains(&module.operand(op, slot)) {
                    continue;
                }
                if must_be_defined(module, op, slot, callee) {
                    self.guard(module, op, slot);
                }
                if module.definition(op).effects == Effects::None {
                    if !module.is::<llvm::Freeze>(op) {
                        self.varying.extend(module.results(op).iter());
                    }
                    self.is_exact &= !is_noundef(module, op, annotations::RESULTS, 0);
                } else if module.is::<llvm::Store>(op) {
                    self.is_exact &= slot == 0 && !reads_memory;
                } else if module.next_op(op).is_some() {
                    self.is_exact &= callee.is_some_and(|it| is_plain_event(module, op, it, slot));
                }
            }
            for (index, &successor) in module.successors(op).iter().enumerate() {
                let passed = module.successor_operands(op, index).unwrap_or_default();
                for (&argument, value) in module.arguments(successor).iter().zip(passed) {
                    if self.varying.contains(value) {
                        self.varying.insert(argument);
                    }
                }
            }
        }
    }

    /// Makes operand `slot` of `op` poison, and so undefined behavior, if two reads of it can differ.
    fn guard(&mut self, module: &mut Module, op: Op, slot: usize) {
        let value = module.operand(op, slot);
        let ty = module.type_of(value);
        if module.int_width(ty).is_none() {
            self.is_exact = false;
            return;
        }
        let mut builder = Builder::before(module, op);
        let is_same = builder.value(llvm::ICmp::new(value, value, ICmpPredicate::Eq));
        let poison = builder.value(llvm::Poison::new().result(ty));
        let guarded = builder.value(llvm::Select::new(is_same, value, poison));
        module.set_operand(op, slot, guarded);
        self.varying.extend([is_same, guarded]);
    }

    /// Gives each use in `block` its own copy. The blocks after it must be done already.
    fn separate(&mut self, module: &mut Module, block: Block, copies: &mut usize) -> Option<()> {
        // Backwards, so that each copy is visited after it is made. An op's last use keeps the original.
        let mut next = module.last_op(block);
        while let Some(op) = next {
            for (slot, operand) in module.operands(op).to_vec().into_iter().enumerate() {
                if operand == self.argument {
                    let mut builder = Builder::before(module, op);
                    let poison =
                        builder.value(llvm::Poison::new().result(builder.type_of(operand)));
                    let choice = builder.value(llvm::Freeze::new(poison));
                    module.set_operand(op, slot, choice);
                } else if self.varying.contains(&operand) && !module.has_one_use(operand) {
                    let Some(definition) = module.defining_op(operand) else {
                        // The uses of a block argument share one read.
                        self.is_exact = false;
                        continue;
                    };
                    let mut copy = ValueMap::default();
                    module.clone_op(definition, InsertPoint::Before(op), &mut copy);
                    module.set_operand(op, slot, copy[&operand]);
                    *copies += 1;
                }
            }
            (*copies <= MOST_COPIES).then_some(())?;
            next = module.previous_op(op);
        }
        Some(())
    }
}

/// Whether `call` only shows operand `slot` to the outside, so that its result does not vary with it.
fn is_plain_event(module: &Module, call: Op, callee: Op, slot: usize) -> bool {
    let returns_it = |op| super::has_attribute(module, op, "arg_attrs", slot, "llvm.returned");
    let is_known = |name| pebble_lowering::runtime::externals(&module.text(name)).is_some();
    module.child_blocks(callee).next().is_none()
        && !module.symbol_name(callee).is_some_and(is_known)
        && !llvm::is_ptr(module, module.type_of(module.operand(call, slot)))
        && !returns_it(call)
        && !returns_it(callee)
}
