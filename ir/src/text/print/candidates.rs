//! Ruling out aliases without a first printing.
//!
//! Once one affine map has been read, any module of the context may need an alias. Most hold none
//! by the time that they are printed, and looking at each of their types and attributes once costs
//! far less than running their syntax.

use super::Printer;
use super::aliases::Aliasing;
use crate::Module;

/// How many types, and how many attributes, are remembered.
const RECENT: usize = 1024;

/// Whether a type or stored attribute in `module` has an alias, or holds something that does.
pub(super) fn holds_aliased_item(module: &Module) -> bool {
    let mut printer = Printer::new(module);
    printer.aliasing = Aliasing::Finding(Box::default());
    let (mut types, mut attrs) = ([None; RECENT], [None; RECENT]);
    for op in module.walk(module.root()) {
        let mut see = |ty: crate::Type| {
            if types[ty.index() % RECENT].replace(ty) != Some(ty) {
                printer.ty(ty);
            }
        };
        module.result_types(op).for_each(&mut see);
        module.child_blocks(op).for_each(|block| module.argument_types(block).for_each(&mut see));
        for &attr in module.stored_properties(op).iter().flatten().chain(&[module.attributes(op)]) {
            if attrs[attr.index() % RECENT].replace(attr) != Some(attr) {
                printer.attr(attr);
            }
        }
        printer.out.clear();
    }
    match printer.aliasing {
        Aliasing::Finding(finder) => finder.finish().is_some(),
        _ => unreachable!("a printer keeps its finder"),
    }
}
