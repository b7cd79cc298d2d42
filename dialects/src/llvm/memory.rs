//! Allocating, reading and writing memory.

use pebble_ir::definition::{
    BoolAttr, Defaulted, DictionaryArrayAttr, Effects, I64Attr, INTEGER, Optional, StringAttr,
    TypeAttr, TypeRule, UnitAttr,
};
use pebble_ir::{Attr, Diagnostic, Module, Name, Op, Type, define_op};

use super::AtomicOrdering;
use super::attributes::{AccessGroups, AliasScopes, Dereferenceable, TbaaTags};
use super::type_rules::{PTR, STORABLE};
use super::types::{self, is_float, is_ptr};

define_op! {
    /// Fresh, uninitialised memory for `count` values of `elem_type`, until the function returns.
    pub struct Alloca = "llvm.alloca" {
        operands { count: one(INTEGER) }
        results { result: one(PTR) }
        attributes { elem_type("elem_type"): TypeAttr }
        options { alignment("alignment"): Optional<I64Attr>, inalloca("inalloca"): UnitAttr }
        .effects(Effects::Allocates)
        .verify(|m, op| match types::is_unstorable_target(m, Alloca(op).elem_type(m)) {
            true => Err(m.op_error(op, "cannot allocate this target extension type")),
            false => Ok(()),
        })
    }
}

define_op! {
    /// The value at `address`.
    pub struct Load = "llvm.load" {
        operands { address: one(PTR) }
        results { result: one(STORABLE) }
        options {
            alignment("alignment"): Optional<I64Attr>,
            is_volatile("volatile_"): UnitAttr,
            ordering("ordering"): Defaulted<AtomicOrdering>,
            syncscope("syncscope"): Optional<StringAttr>,
            nontemporal("nontemporal"): UnitAttr,
            invariant("invariant"): UnitAttr,
            invariant_group("invariantGroup"): UnitAttr,
            dereferenceable("dereferenceable"): Optional<Dereferenceable>,
            access_groups("access_groups"): Optional<AccessGroups>,
            alias_scopes("alias_scopes"): Optional<AliasScopes>,
            noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
            tbaa("tbaa"): Optional<TbaaTags>,
        }
        .format(
            "(`volatile` $volatile_^)? $address (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
             (`invariant` $invariant^)? (`invariant_group` $invariantGroup^)? \
             attr-dict `:` type($address) `->` type($result)"
        )
        .verify(|m, op| {
            let load = Load(op);
            verify_dereferenceable(m, op, load.dereferenceable(m))?;
            let atomic = Atomic { ordering: load.ordering(m), scope: load.syncscope(m), alignment: load.alignment(m) };
            atomic.verify(m, op, m.type_of(load.result(m)), AtomicOrdering::Release)
        })
    }
}

define_op! {
    /// Writes `value` at `address`.
    pub struct Store = "llvm.store" {
        operands { value: one(STORABLE), address: one(PTR) }
        options {
            alignment("alignment"): Optional<I64Attr>,
            is_volatile("volatile_"): UnitAttr,
            ordering("ordering"): Defaulted<AtomicOrdering>,
            syncscope("syncscope"): Optional<StringAttr>,
            nontemporal("nontemporal"): UnitAttr,
            invariant_group("invariantGroup"): UnitAttr,
            access_groups("access_groups"): Optional<AccessGroups>,
            alias_scopes("alias_scopes"): Optional<AliasScopes>,
            noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
            tbaa("tbaa"): Optional<TbaaTags>,
        }
        .format(
            "(`volatile` $volatile_^)? $value `,` $address \
             (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? (`invariant_group` $invariantGroup^)? \
             attr-dict `:` type($value) `,` type($address)"
        )
        .verify(|m, op| {
            let store = Store(op);
            let atomic = Atomic { ordering: store.ordering(m), scope: store.syncscope(m), alignment: store.alignment(m) };
            atomic.verify(m, op, m.type_of(store.value(m)), AtomicOrdering::Acquire)
        })
    }
}

/// What makes an access atomic.
struct Atomic {
    ordering: AtomicOrdering,
    scope: Option<Name>,
    alignment: Option<i64>,
}

impl Atomic {
    fn verify(
        self,
        m: &Module,
        op: Op,
        ty: Type,
        barred: AtomicOrdering,
    ) -> Result<(), Diagnostic> {
        if self.ordering == AtomicOrdering::NotAtomic {
            return match self.scope {
                Some(_) => Err(m.op_error(op, "has a syncscope but is not atomic")),
                None => Ok(()),
            };
        }
        let is_whole = |width: u32| width >= 8 && width.is_power_of_two();
        let is_number = m.int_width(ty).is_some() || is_float(m, ty);
        let problem = if !(is_ptr(m, ty) || is_number && m.scalar_width(ty).is_none_or(is_whole)) {
            format!("cannot access '{}' atomically", m.show_type(ty))
        } else if self.ordering == barred || self.ordering == AtomicOrdering::AcqRel {
            let keyword = AtomicOrdering::DEFINITION.keyword(self.ordering.bits());
            format!("cannot have the ordering '{}'", keyword.unwrap_or_default())
        } else if self.alignment.is_none() {
            "needs an alignment to be atomic".into()
        } else {
            return Ok(());
        };
        Err(m.op_error(op, problem))
    }
}

pub(super) fn verify_dereferenceable(
    m: &Module,
    op: Op,
    attr: Option<Attr>,
) -> Result<(), Diagnostic> {
    if attr.is_some() && !is_ptr(m, m.type_of(m.result(op, 0))) {
        return Err(m.op_error(op, "needs a pointer result to be dereferenceable"));
    }
    Ok(())
}

macro_rules! block_operation {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal, $from:ident: $rule:ident $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { destination: one(PTR), $from: one($rule), length: one(INTEGER) }
                attributes { is_volatile("isVolatile"): BoolAttr }
                options {
                    arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
                    res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
                    access_groups("access_groups"): Optional<AccessGroups>,
                    alias_scopes("alias_scopes"): Optional<AliasScopes>,
                    noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
                    tbaa("tbaa"): Optional<TbaaTags>,
                }
                $($rest)*
            }
        }
    };
}

const BYTE: TypeRule = TypeRule::fixed("i8", |_| Type::I8);

block_operation! {
    /// Copies `length` bytes. The two ranges must be the same or not overlap.
    Memcpy = "llvm.intr.memcpy", source: PTR
}

block_operation! {
    /// Copies `length` bytes between ranges that may overlap.
    Memmove = "llvm.intr.memmove", source: PTR
}

block_operation! {
    /// Fills `length` bytes with `value`.
    Memset = "llvm.intr.memset", value: BYTE
}
