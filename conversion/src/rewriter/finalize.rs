//! Applies the deferred replacements and erasures at the end of a conversion.
//!
//! [`Pending::connect`] can still be rolled back, since a remaining cast may fail the conversion.
//! [`Pending::erase_dead`] runs after the commit, so it adds nothing to the journal.

use pebble_ir::{Block, Builder, Diagnostic, Location, Module, Op, Type, Use, Value};
use smallvec::SmallVec;

use super::type_cache::ConverterId;
use super::{Logged, Pending, Role, ValueList};
use crate::TypeList;
use crate::casts::reconcile;
use crate::type_converter::Direction;

impl Pending {
    /// Makes the surviving operations use the replacement values, and turns casts into
    /// materializations where possible. Returns each remaining cast with one of its users.
    pub(crate) fn connect(&mut self, module: &mut Module) -> Result<Vec<(Op, Op)>, Diagnostic> {
        for index in 0..self.log.len() {
            if let Logged::ConvertedBlock(block, converter) = self.log[index] {
                self.adapt_branches(module, block, converter)?;
            }
        }
        for index in 0..self.log.len() {
            match self.log[index] {
                Logged::ReplacedOp(op, converter) if module.is_live(op) => {
                    for result in module.results(op).iter() {
                        self.connect_value(module, result, converter);
                    }
                }
                Logged::ReplacedValue(value, converter) => {
                    self.connect_value(module, value, converter)
                }
                _ => {}
            }
        }
        Ok(self.realize_casts(module))
    }

    #[inline]
    fn connect_value(&mut self, module: &mut Module, value: Value, converter: ConverterId) {
        if !module.users(value).all(|user| self.is_dead(user)) {
            self.redirect_live_uses(module, value, converter);
        }
    }

    #[inline(never)]
    fn redirect_live_uses(&mut self, module: &mut Module, value: Value, converter: ConverterId) {
        let live: SmallVec<[Use; 8]> =
            module.uses(value).filter(|used| !self.is_dead(used.op)).collect();
        let is_readable = module.defining_op(value).is_none_or(|op| module.is_live(op));
        let location = if is_readable { module.value_location(value) } else { Location::UNKNOWN };
        let (ty, mut inputs) = (module.type_of(value), self.resolve(value));
        // A block argument that was split is first reassembled, as it is for converted users.
        if module.defining_op(value).is_none()
            && inputs.first().is_some_and(|&first| module.type_of(first) != ty)
            && let Some(whole) = self.types.one(module, converter, ty).filter(|&whole| whole != ty)
        {
            inputs = self.cast(
                module,
                value,
                inputs,
                &[whole],
                (Direction::Target, converter, location),
            );
        }
        let new =
            self.cast(module, value, inputs, &[ty], (Direction::Source, converter, location))[0];
        for used in live {
            module.set_operand(used.op, used.index, new);
        }
    }

    /// Casts the operands of each unconverted branch to `block` to the block's converted types.
    fn adapt_branches(
        &mut self,
        module: &mut Module,
        block: Block,
        converter: ConverterId,
    ) -> Result<(), Diagnostic> {
        if !module.is_block_attached(block) {
            return Ok(());
        }
        let is_stale = |branch: &Use| {
            let passed = module.successor_operands(branch.op, branch.index);
            let fits = |passed: &[Value]| {
                passed.iter().map(|&value| module.type_of(value)).eq(module.argument_types(block))
            };
            !self.is_dead(branch.op) && passed.is_some_and(|passed| !fits(passed))
        };
        let stale: Vec<Use> = module.block_uses(block).filter(is_stale).collect();
        for Use { op, index } in stale {
            let types: TypeList = module.argument_types(block).collect();
            let passed = module
                .definition(op)
                .successor_operands
                .map_or(0..0, |range| range(module, op, index));
            if passed.len() != types.len() {
                let message = "was not converted, but branches to a block whose arguments were";
                return Err(module
                    .op_error(op, message)
                    .note("convert every branch to that block"));
            }
            for (operand, ty) in passed.zip(types) {
                let made_for = (Direction::Target, converter, module.location(op));
                let new = self.materialize(module, module.operand(op, operand), &[ty], made_for)[0];
                module.set_operand(op, operand, new);
            }
        }
        Ok(())
    }

    fn realize_casts(&mut self, module: &mut Module) -> Vec<(Op, Op)> {
        let made = self.log.iter().filter_map(|entry| match *entry {
            Logged::Cast(cast, direction, converter, original) if module.is_live(cast) => {
                Some((cast, direction, converter, original))
            }
            _ => None,
        });
        let made: Vec<_> = made.collect();
        let casts: Vec<Op> = made.iter().map(|&(cast, ..)| cast).collect();
        reconcile(module, &casts, |user| self.is_dead(user));
        for &(cast, direction, converter, original) in &made {
            if module.is_live(cast) {
                self.realize(module, cast, direction, converter, original);
            }
        }
        let with_user = |&cast: &Op| {
            let users = module.results(cast).iter().flat_map(|result| module.users(result));
            let user = users
                .filter(|&user| !self.is_dead(user))
                .min_by_key(|&user| self.role(user) == Role::Cast);
            Some((cast, user?))
        };
        casts.iter().filter(|&&cast| module.is_live(cast)).filter_map(with_user).collect()
    }

    /// Replaces `cast` with the values built by the first materialization that applies.
    fn realize(
        &mut self,
        module: &mut Module,
        cast: Op,
        direction: Direction,
        converter: ConverterId,
        original: Type,
    ) {
        let inputs = ValueList::from_slice(module.operands(cast));
        let types: TypeList = module.result_types(cast).collect();
        let materializers = self
            .types
            .converter(converter)
            .into_iter()
            .flat_map(|all| all.materializers(direction));
        for build in materializers {
            let snapshot = module.snapshot();
            let built = build(&mut Builder::before(module, cast), &inputs, &types, original);
            let fits = |built: &ValueList| {
                built.iter().map(|&value| module.type_of(value)).eq(types.iter().copied())
            };
            let Some(built) = built.filter(fits) else {
                module.rollback(snapshot);
                continue;
            };
            for (result, value) in module.results(cast).iter().zip(built) {
                module.replace_all_uses(result, value);
            }
            module.erase_op(cast);
            return module.commit(snapshot);
        }
    }

    /// Erases every operation that was replaced.
    pub(crate) fn erase_dead(self, module: &mut Module) {
        for entry in self.log {
            if let Logged::ReplacedOp(op, _) = entry
                && module.is_live(op)
            {
                module.erase_op(op);
            }
        }
    }
}
