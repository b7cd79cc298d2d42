//! The syntax that a format string cannot express.

use pebble_ir::text::{Directive, OpDraft, OpParser, OpPrinter, Parsed, RegionStyle};
use pebble_ir::{Attr, Module, Op, OpKind};

use super::verify::elements_type;
use super::{AllocaScope, AllocaScopeReturn, MemRefType};

/// `memref<2xi8> = dense<0>`: the type of a global, and its optional initial value, which is
/// written without a type.
pub(super) static CONTENTS: Directive = Directive::new(
    "Contents",
    |p, fields| {
        let (cx, start, ty) = (p.context(), p.here(), p.ty()?);
        let memref = MemRefType::of(cx, ty).filter(|it| it.dynamic_sizes() == 0);
        let memref =
            memref.ok_or_else(|| p.error_at(start, "expected a memref of static shape"))?;
        fields.set_property(0, cx.type_attr(ty));
        if !p.eat("=") {
            return Ok(());
        }
        let start = p.here();
        let value = match p.eat("uninitialized") {
            true => Some(Attr::UNIT),
            false => Some(p.attr_of_type(cx.tensor_type(cx.shape(ty), memref.element))?)
                .filter(|&value| elements_type(cx, value).is_some()),
        };
        let expected = "expected elements or 'uninitialized'";
        fields.set_property(1, value.ok_or_else(|| p.error_at(start, expected))?);
        Ok(())
    },
    |p, fields| {
        p.types(fields.property(0).and_then(|ty| fields.module.as_type(ty)));
        match fields.property(1) {
            Some(Attr::UNIT) => p.text(" = uninitialized"),
            Some(value) => {
                p.text(" = ");
                p.attr_without_type(value);
            }
            None => {}
        }
    },
);

/// `(i, j) -> (j, i)`: an affine map without `affine_map<>`.
pub(super) static BARE_MAP: Directive = Directive::new(
    "BareMap",
    |p, fields| {
        let map = p.bare_affine_map()?;
        fields.set_property(0, p.context().affine_map_attr(&map));
        Ok(())
    },
    |p, fields| {
        if let Some(map) = fields.property(0).and_then(|it| fields.module.as_affine_map(it)) {
            p.display(map);
        }
    },
);

pub(super) fn parse_alloca_scope(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    op.add_results(&p.arrow_types()?);
    let region = p.region(&[])?;
    p.ensure_terminator(region, AllocaScopeReturn::DEFINITION);
    op.add_region(region);
    p.attr_dict(op)
}

pub(super) fn print_alloca_scope(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let has_results = !module.results(op).is_empty();
    p.text(" ");
    if has_results {
        p.text(" -> (");
        p.types(module.result_types(op));
        p.text(")");
    }
    p.text(" ");
    let style = RegionStyle::WITHOUT_ARGUMENTS.terminator(has_results);
    p.region(AllocaScope::assume(op).region(module), style);
    p.attr_dict(op, &[]);
}
