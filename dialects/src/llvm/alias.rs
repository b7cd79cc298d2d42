//! `llvm.mlir.alias`.

use pebble_ir::definition::{Defaulted, Optional, RegionShape, StringAttr, TypeAttr, UnitAttr};
use pebble_ir::meaning::{Core, Term};
use pebble_ir::{Diagnostic, Module, Name, Op, Traits, Value, define_op};

use super::syntax::symbols;
use super::{
    AddrSpaceCast, AddressOf, Bitcast, Gep, Linkage, UnnamedAddr, Visibility, gep, global, is_ptr,
};

define_op! {
    /// Gives another name to an address in a global or a function. The `initializer` region returns
    /// that address.
    ///
    /// ```mlir
    /// llvm.mlir.alias external @other : i32 {
    ///   %0 = llvm.mlir.addressof @counter : !llvm.ptr
    ///   llvm.return %0 : !llvm.ptr
    /// }
    /// ```
    pub struct Alias = "llvm.mlir.alias" {
        attributes {
            sym_name("sym_name"): StringAttr,
            alias_type("alias_type"): TypeAttr,
            linkage("linkage"): Linkage,
        }
        options {
            unnamed_addr("unnamed_addr"): Optional<UnnamedAddr>,
            visibility("visibility_"): Defaulted<Visibility>,
            dso_local("dso_local"): UnitAttr,
            thread_local("thread_local_"): UnitAttr,
        }
        regions { initializer: one(RegionShape::OneBlock) }
        .traits(&[Traits::ISOLATED, Traits::SYMBOL])
        .verify(verify)
        .verify_regions(|m, op| match Alias(op).returned(m) {
            Some(address) if is_ptr(m, m.type_of(address)) => global::verify_pure(m, op),
            _ => Err(m.op_error(op, "needs an initializer that returns a pointer")),
        })
        .opaque(&["alias_type", "linkage", "unnamed_addr", "visibility_", "dso_local", "thread_local_"])
        .hooks(symbols::parse_alias, symbols::print_alias)
    }
}

impl Alias {
    /// The address that its initializer returns.
    pub fn returned(self, m: &Module) -> Option<Value> {
        global::returned(m, self.initializer(m))
    }
}

fn verify(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let (ty, linkage) = (Alias(op).alias_type(m), Alias(op).linkage(m));
    if !global::may_hold(m, ty) {
        return Err(m.op_error(op, format!("cannot have the type '{}'", m.show_type(ty))));
    }
    if matches!(linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak) {
        let keyword = Linkage::DEFINITION.keyword(linkage.bits()).unwrap_or_default();
        return Err(m.op_error(op, format!("cannot have '{keyword}' linkage")));
    }
    Ok(())
}

/// The most operations that are followed from an alias to its target. The limit ends a cycle of
/// aliases.
const MOST_STEPS: usize = 256;

/// Follows `name` through any aliases. Returns the target symbol, and the byte offset into it if
/// the aliases compute one.
pub(super) fn resolve<'m>(m: &Core<'m>, mut name: Name) -> (Name, Option<Term<'m>>) {
    let (mut address, mut offset) = (None, None);
    for _ in 0..MOST_STEPS {
        let Some(op) = address.and_then(|address| m.defining_op(address)) else {
            let Some(alias) = m.symbol(name).and_then(|op| m.cast::<Alias>(op)) else {
                return (name, offset);
            };
            let is_final = matches!(
                alias.linkage(m),
                Linkage::External | Linkage::Internal | Linkage::Private
            );
            m.inexact_if(m.bool(!is_final), "an alias may be defined elsewhere");
            m.inexact_if(m.bool(alias.thread_local(m)), "an alias is thread-local");
            address = alias.returned(m);
            continue;
        };
        if let Some(named) = m.cast::<AddressOf>(op) {
            (name, address) = (named.global_name(m), None);
            continue;
        }
        if let Some(bytes) = m.cast::<Gep>(op).and_then(|it| gep::constant_offset(m, it)) {
            offset = Some(offset.map_or(bytes, |earlier| earlier + bytes));
        } else if !m.is::<AddrSpaceCast>(op) && !m.is::<Bitcast>(op) {
            break;
        }
        address = Some(Module::operand(m, op, 0));
    }
    m.require(false, "it uses an alias that is not a fixed address in a global or a function");
    (name, offset)
}

/// The address of the symbol `name`, which may be an alias.
pub(super) fn address_of<'m>(m: &Core<'m>, name: Name) -> Term<'m> {
    let (target, offset) = resolve(m, name);
    let Some(offset) = offset else { return m.address_of(target) };
    let address = m.address_of(target).offset_by(offset);
    m.inexact_if(!address.in_bounds(), "an alias is outside of its global");
    address
}
