//! `llvm.mlir.global`.

use pebble_ir::definition::{
    AnyAttr, ArrayAttr, Defaulted, Effects, I64Attr, Optional, RegionShape, StringAttr, TypeAttr,
    UnitAttr,
};
use pebble_ir::meaning::{Core, GlobalDefinition, Initializer};
use pebble_ir::{
    Attr, AttrKind, Context, Diagnostic, Module, Op, Region, Traits, Type, Value, define_op,
};

use super::attributes::{AddressSpace, DebugExpressions, NestedSymbol};
use super::syntax::symbols;
use super::types::{self, LABEL, METADATA, TOKEN, VOID};
use super::{Filler, Linkage, Return, UnnamedAddr, Visibility, Zero, constant, symbol_attributes};

define_op! {
    /// A global variable or constant. Its initial value is `value`, or the value that its
    /// `initializer` returns. With neither, it is a declaration.
    ///
    /// ```mlir
    /// llvm.mlir.global internal @counter(0 : i32) : i32
    /// llvm.mlir.global private constant @greeting("hi\00")
    /// ```
    pub struct Global = "llvm.mlir.global" {
        attributes {
            sym_name("sym_name"): StringAttr,
            global_type("global_type"): TypeAttr,
            linkage("linkage"): Linkage,
        }
        options {
            value("value"): Optional<AnyAttr>,
            is_constant("constant"): UnitAttr,
            unnamed_addr("unnamed_addr"): Optional<UnnamedAddr>,
            alignment("alignment"): Optional<I64Attr>,
            addr_space("addr_space"): Defaulted<AddressSpace>,
            visibility("visibility_"): Defaulted<Visibility>,
            dso_local("dso_local"): UnitAttr,
            thread_local("thread_local_"): UnitAttr,
            externally_initialized("externally_initialized"): UnitAttr,
            section("section"): Optional<StringAttr>,
            comdat("comdat"): Optional<NestedSymbol>,
            dbg_exprs("dbg_exprs"): Optional<DebugExpressions>,
            target_specific_attrs("target_specific_attrs"): Optional<ArrayAttr>,
        }
        regions { initializer: one(RegionShape::AtMostOneBlock) }
        .traits(&[Traits::ISOLATED, Traits::SYMBOL])
        .verify(|m, op| check(m, Global(op)).map_err(|problem| m.op_error(op, problem)))
        .verify_regions(verify_initializer)
        .verify_symbols(super::linking::verify_comdat)
        .meaning(define)
        .modelled(&[
            "global_type", "linkage", "value", "constant", "unnamed_addr", "alignment", "visibility_",
            "dso_local", "section", "comdat",
        ])
        .descriptive(&["dbg_exprs"])
        .opaque(&["addr_space", "thread_local_", "externally_initialized", "target_specific_attrs"])
        .hooks(symbols::parse_global, symbols::print_global)
    }
}

impl Global {
    /// The value that the initializer returns, if there is an initializer.
    pub fn returned(self, m: &Module) -> Option<Value> {
        returned(m, self.initializer(m))
    }
}

pub(super) fn returned(m: &Module, initializer: Region) -> Option<Value> {
    m.cast::<Return>(m.last_op(m.first_block(initializer)?)?)?.value(m)
}

/// Whether a global or an alias can have the type `ty`.
pub(super) fn may_hold(cx: &Context, ty: Type) -> bool {
    types::is_outwardly_compatible(cx, ty)
        && !types::is_any(cx, ty, &[&VOID, &TOKEN, &METADATA, &LABEL])
}

fn define(m: &Core<'_>) {
    let global = m.op_as::<Global>();
    let initializer = match (global.value(m), global.returned(m)) {
        (Some(value), _) if Filler::of(m, value) == Some(Filler::Zero) => Initializer::Zero,
        (Some(value), _) => Initializer::Constant(value),
        // Not evaluating the region allows arrays that are too large to be a value.
        (_, Some(value)) if m.defined_by::<Zero>(value).is_some() => Initializer::Zero,
        (_, Some(_)) => Initializer::Region(global.initializer(m)),
        // No other module can define a private global, and it is exported as `undef`.
        (None, None) if global.linkage(m) == Linkage::Private => Initializer::Uninitialized,
        (None, None) => Initializer::External,
    };
    let mut definition = GlobalDefinition::new(global.global_type(m), initializer);
    definition.constant = global.is_constant(m);
    definition.align = global.alignment(m).map(|bytes| bytes as u64);
    symbol_attributes::define_linking(m, m.attr(global, "linkage"));
    m.define_global(definition);
}

fn check(m: &Module, global: Global) -> Result<(), String> {
    let (ty, value) = (global.global_type(m), global.value(m));
    if !may_hold(m, ty) || types::is_restricted_target(m, ty) {
        return Err(format!("cannot have the type '{}'", m.show_type(ty)));
    }
    if let Some(string) = value.and_then(|value| m.as_string(value)) {
        constant::check_string(m, m.bytes(string), ty)?;
    }
    let problem = match global.linkage(m) {
        _ if value.is_some() && types::is(m, ty, &types::TARGET) => {
            "of a target extension type can start only as 'llvm.mlir.zero'"
        }
        Linkage::Common if value.is_some_and(|value| !is_zero(m, value)) => {
            "must start as zero to have 'common' linkage"
        }
        Linkage::Appending if types::as_array(m, ty).is_none() => {
            "must be an array to have 'appending' linkage"
        }
        _ if global.alignment(m).is_some_and(|bytes| !(bytes as u64).is_power_of_two()) => {
            "needs an alignment that is a power of 2"
        }
        _ => return Ok(()),
    };
    Err(problem.into())
}

fn is_zero(cx: &Context, value: Attr) -> bool {
    match cx.attr_kind(value) {
        AttrKind::Integer(_, value) => value.is_zero(),
        AttrKind::Float(_, bits) => *bits == 0,
        AttrKind::Dense(_, all) | AttrKind::Array(all) => all.iter().all(|&one| is_zero(cx, one)),
        _ => false,
    }
}

fn verify_initializer(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let global = Global(op);
    if m.first_block(global.initializer(m)).is_none() {
        return Ok(());
    }
    if global.returned(m).map(|value| m.type_of(value)) != Some(global.global_type(m)) {
        let ty = m.show_type(global.global_type(m));
        return Err(m.op_error(op, format!("needs an initializer that returns '{ty}'")));
    }
    verify_pure(m, op)?;
    if global.value(m).is_some() {
        return Err(m.op_error(op, "cannot have both a value and an initializer"));
    }
    Ok(())
}

/// Checks that the initializer of a global or an alias has no side effects.
pub(super) fn verify_pure(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let has_effects = |&inner: &Op| {
        let definition = m.definition(inner);
        definition.is_registered() && definition.effects != Effects::None
    };
    if let Some(inner) = m.child_blocks(op).flat_map(|block| m.ops(block)).find(has_effects) {
        return Err(m.op_error(inner, "has side effects, which a global's initializer may not"));
    }
    Ok(())
}
