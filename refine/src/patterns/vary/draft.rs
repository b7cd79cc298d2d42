//! An editable copy of an op's parts, from which a new op is built.

use pebble_ir::{
    Attr, Block, BlockPoint, InsertPoint, Location, Module, Op, OpDef, OpParts, Region, Type, Value,
};

pub(super) struct Draft {
    op: Op,
    attributes: Attr,
    pub location: Location,
    pub definition: &'static OpDef,
    /// The operands of each operand group.
    pub operands: Vec<Vec<Value>>,
    pub results: Vec<Type>,
    pub properties: Vec<Option<Attr>>,
    pub successors: Vec<Block>,
    /// The blocks of these regions are moved into the new op.
    pub regions: Vec<Region>,
}

impl Draft {
    /// Copies the parts of `op`, whose structure must match its definition.
    pub fn of(module: &Module, op: Op) -> Draft {
        let definition = module.definition(op);
        let mut properties = module.stored_properties(op).to_vec();
        properties.resize(definition.properties.len(), None);
        Draft {
            op,
            attributes: module.attributes(op),
            location: module.location(op),
            definition,
            operands: (0..definition.operands.len())
                .map(|group| module.operand_group(op, group).to_vec())
                .collect(),
            results: module.result_types(op).collect(),
            properties,
            successors: module.successors(op).to_vec(),
            regions: module.regions(op).to_vec(),
        }
    }

    /// Replaces the old op with the new one. Results that the new op lacks must be unused.
    pub fn replace(self, module: &mut Module) -> Op {
        let op = self.op;
        let new = self.create(module, InsertPoint::Before(op));
        for (old, new) in module.results(op).iter().zip(module.results(new).iter()) {
            module.replace_all_uses(old, new);
        }
        module.erase_op(op);
        new
    }

    pub fn create(mut self, module: &mut Module, point: InsertPoint) -> Op {
        if let Some(slot) = self.definition.property_slot("operandSegmentSizes") {
            let sizes: Vec<i64> = self.operands.iter().map(|group| group.len() as i64).collect();
            self.properties[slot] = Some(module.dense_array_attr(Type::I32, &sizes));
        }
        for region in &mut self.regions {
            let old = std::mem::replace(region, module.create_region());
            module.move_blocks(old, BlockPoint::End(*region));
        }
        let parts = OpParts {
            operands: &self.operands.concat(),
            result_types: &self.results,
            properties: &self.properties,
            attributes: self.attributes,
            successors: &self.successors,
            regions: &self.regions,
            ..OpParts::new(module.op_name_of(self.definition), self.location)
        };
        module.create_op(&parts, Some(point))
    }
}
