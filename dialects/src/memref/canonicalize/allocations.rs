//! Patterns for allocations, `memref.alloca_scope` and copies.

use pebble_conversion::Pattern;
use pebble_ir::definition::Effects;
use pebble_ir::{InsertPoint, Op, OpKind, OpState, Traits};

use super::{extents, replace_with_cast, values, with_static_sizes};
use crate::memref::examples::with_memref;
use crate::memref::{
    Alloc, Alloca, AllocaScope, Cast, CopyElements, Dealloc, MemRefType, Mixed, Store,
};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        static_sizes::<Alloc>("alloc-static-sizes"),
        static_sizes::<Alloca>("alloca-static-sizes"),
        never_read::<Alloc>("alloc-never-read", "memref.dealloc %m : memref<1xi8>"),
        never_read::<Alloca>("alloca-never-read", ""),
        inline_scope(),
        needless_copy(),
    ]
}

fn static_sizes<K: OpKind>(name: &'static str) -> Pattern {
    Pattern::new(name, |op: K, rw| {
        let ty = MemRefType::of_value(rw, rw.result(op, 0));
        let sizes = Mixed::fill(ty.sizes.iter().copied(), rw.operand_group(op, 0));
        let sizes = with_static_sizes(rw, &sizes)?;
        let mut state = OpState::new(K::DEFINITION);
        state.add_operand_group(&values(&sizes));
        state.add_operand_group(rw.operand_group(op, 1));
        let ty = ty.reshaped(extents(&sizes), ty.layout).intern(rw);
        let new = rw.value(state.result(ty).with("alignment", rw.attr(op, "alignment")));
        replace_with_cast(rw, op, new)
    })
    .generates([K::NAME, Cast::NAME])
    .example(format!(
        "func.func @f(%a: i2, %second: i1) -> index {{
           %k = arith.constant ${{0|2|-1|9}} : index
           %n = arith.index_castui %a : i2 to index
           %m = {}(%k, %n) : memref<?x?xi8>
           %i = arith.index_castui %second : i1 to index
           %r = memref.dim %m, %i : memref<?x?xi8>
           return %r : index
         }}",
        K::NAME
    ))
}

fn never_read<K: OpKind>(name: &'static str, end: &str) -> Pattern {
    Pattern::new(name, |op: K, rw| {
        let memref = rw.result(op, 0);
        let only_ends_or_writes = |user: Op| {
            rw.is::<Dealloc>(user)
                || rw.cast::<Store>(user).is_some_and(|it| it.value(rw) != memref)
        };
        if !rw.users(memref).all(only_ends_or_writes) {
            return Err("it may be read".into());
        }
        for user in rw.users(memref).collect::<Vec<_>>() {
            rw.erase_op(user);
        }
        rw.erase_op(op);
        Ok(())
    })
    .example(format!(
        "func.func @f(%a: i1) -> i8 {{
           %i = arith.constant 0 : index
           %v = arith.extui %a : i1 to i8
           %m = {}() : memref<1xi8>
           memref.store %v, %m[%i] : memref<1xi8>
           %r = ${{memref.load %m[%i] : memref<1xi8>|arith.constant 0 : i8}}
           {end}
           return %r : i8
         }}",
        K::NAME
    ))
}

fn inline_scope() -> Pattern {
    Pattern::new("alloca-scope-inline", |scope: AllocaScope, rw| {
        let takes_stack = |op: Op| {
            let definition = rw.definition(op);
            !definition.is_registered()
                || (definition.effects == Effects::Allocates && !rw.is::<Alloc>(op))
        };
        let ends_function =
            rw.parent_op(scope).is_some_and(|it| rw.has_traits(it, Traits::FUNCTION))
                && rw.next_op(scope).is_some_and(|it| rw.has_traits(it, Traits::RETURN_LIKE));
        if !ends_function && rw.walk(scope).any(takes_stack) {
            return Err("it has memory to release".into());
        }
        let block = rw.first_block(scope.region(rw)).ok_or("it is empty")?;
        let exit = rw.last_op(block).ok_or("it is empty")?;
        let results = rw.operands(exit).to_vec();
        rw.inline_block(block, InsertPoint::Before(scope.op()), &[]);
        rw.replace_op(scope, &results);
        rw.erase_op(exit);
        Ok(())
    })
    .example(
        "func.func @f(%a: i2) -> i2 {
           %r = memref.alloca_scope -> (i2) {
             %m = ${memref.alloc|memref.alloca}() : memref<i2>
             memref.store %a, %m[] : memref<i2>
             %v = memref.load %m[] : memref<i2>
             memref.alloca_scope.return %v : i2
           }
           ${|%unused = arith.addi %r, %r : i2}
           return %r : i2
         }",
    )
}

fn needless_copy() -> Pattern {
    Pattern::new("copy-nothing", |copy: CopyElements, rw| {
        let is_empty = |ty| MemRefType::of(rw, ty).is_some_and(|ty| ty.sizes.contains(&Some(0)));
        if copy.source(rw) != copy.target(rw) && !rw.operand_types(copy).any(is_empty) {
            return Err("it may change an element".into());
        }
        rw.erase_op(copy);
        Ok(())
    })
    .example(with_memref!(
        "%e = memref.alloca() : memref<0xi8>
        %t = memref.alloca(%j) : memref<?xi8>
        memref.copy ${%m, %m : memref<4xi8> to memref<4xi8>|%e, %t : memref<0xi8> to memref<?xi8>}
        %r = memref.load %m[%i] : memref<4xi8>"
    ))
}
