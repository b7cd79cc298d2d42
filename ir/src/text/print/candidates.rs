//! A cheap check that a module needs no aliases, which avoids the printer's dry run.
//!
//! Once one affine map has been parsed, any module of the context may need an alias. Most modules
//! have no such item left when they are printed, and visiting each of their types and attributes
//! once costs far less than printing every operation.

use super::Printer;
use super::aliases::Aliasing;
use crate::Module;

/// The size of the caches of recently visited types and attributes.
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
        if !module.is_simple(op) {
            let blocks = module.child_blocks(op);
            blocks.for_each(|block| module.argument_types(block).for_each(&mut see));
        }
        let mut see = |attr: crate::Attr| {
            if attrs[attr.index() % RECENT].replace(attr) != Some(attr) {
                printer.attr(attr);
            }
        };
        module.stored_properties(op).iter().flatten().copied().for_each(&mut see);
        see(module.attributes(op));
        printer.out.clear();
    }
    match printer.aliasing {
        Aliasing::Finding(finder) => finder.finish().is_some(),
        _ => unreachable!("a printer keeps its finder"),
    }
}
