//! The parts of a symbol that are visible to other groups.

use smallvec::SmallVec;

use crate::{Attr, InsertPoint, Location, Module, Op, OpName, OpParts, Region, Traits, Type};

/// The name of the placeholder operation for a body in another group. It is not registered, so
/// analyses treat it conservatively.
pub(super) const UNSEEN_BODY: &str = "builtin.unseen_body";

/// A symbol without its body. It belongs to no module.
#[derive(Debug)]
pub struct Outline {
    name: OpName,
    location: Location,
    properties: SmallVec<[Option<Attr>; 8]>,
    attributes: Attr,
    /// The entry argument types of each region, or `None` for a region without blocks.
    regions: SmallVec<[Option<SmallVec<[Type; 4]>>; 1]>,
    /// The nested symbols, if this symbol is a symbol table.
    nested: Vec<Outline>,
}

impl Outline {
    /// The outline of the symbol `op`.
    pub fn of(module: &Module, op: Op) -> Outline {
        let arguments =
            |&region| Some(module.argument_types(module.first_block(region)?).collect());
        let mut nested = Vec::new();
        if module.has_traits(op, Traits::SYMBOL_TABLE) {
            let ops = module.child_blocks(op).flat_map(|block| module.ops(block));
            let symbols = ops.filter(|&op| module.symbol_name(op).is_some());
            nested.extend(symbols.map(|symbol| Outline::of(module, symbol)));
        }
        Outline {
            name: module.op_name(op),
            location: module.location(op),
            properties: module.stored_properties(op).into(),
            attributes: module.attributes(op),
            regions: module.regions(op).iter().map(arguments).collect(),
            nested,
        }
    }

    /// Where the symbol is defined.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Creates an operation from this outline, with an `unseen_body` placeholder in each body.
    pub(super) fn build(
        &self,
        module: &mut Module,
        point: Option<InsertPoint>,
        unseen_body: OpName,
    ) -> Op {
        let mut nested = self.nested.iter();
        let mut region = |arguments: &Option<SmallVec<[Type; 4]>>| {
            let region = module.create_region();
            if let Some(types) = arguments {
                let end = Some(InsertPoint::End(module.append_block(region, types)));
                for symbol in &mut nested {
                    symbol.build(module, end, unseen_body);
                }
                module.create_op(&OpParts::new(unseen_body, self.location), end);
            }
            region
        };
        let regions: SmallVec<[Region; 1]> = self.regions.iter().map(&mut region).collect();
        let parts = OpParts {
            properties: &self.properties,
            attributes: self.attributes,
            regions: &regions,
            ..OpParts::new(self.name, self.location)
        };
        module.create_op(&parts, point)
    }

    /// Whether `op` has the properties and attributes of this outline.
    pub(super) fn describes(&self, module: &Module, op: Op) -> bool {
        module.stored_properties(op) == &self.properties[..]
            && module.attributes(op) == self.attributes
    }
}
