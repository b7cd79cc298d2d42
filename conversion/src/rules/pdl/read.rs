//! Reading the `pdl.pattern` operations of a file.

use std::sync::Arc;

use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Attr, Context, Diagnostic, Location, Module, Op, Source, Value};
use rustc_hash::FxHashMap;

use super::dialect::{DIALECT, RANGE};
use super::{Constant, Id, Node, Operation, Pdl};

const MOST_NODES: usize = 256;

type Read<T> = Result<T, Diagnostic>;

/// Reads the patterns in `source`, at any nesting depth. Other operations are ignored.
pub(in crate::rules) fn read(context: &Arc<Context>, source: &Source) -> Read<Vec<Pdl>> {
    let others = context.dialects().iter().copied().filter(|it| it.name != DIALECT.name);
    let own = Context::new(others.chain([&DIALECT]));
    let name = context.text(source.name());
    let options = ParseOptions::new().file_name(&name).allow_unregistered(true).verify(false);
    let relocate = |location| match (own.source_offset(location), own.file_position(location)) {
        (Some((_, offset)), _) => source.location(offset),
        (_, Some(at)) => context.file_location(&own.text(at.file), at.line, at.column),
        _ => source.location(0),
    };
    let module = text::parse_with(&own, source.text(), &options)
        .map_err(|fault| Diagnostic::error(relocate(fault.location), fault.message))?;
    let patterns = module.walk(module.root()).filter(|&op| module.name_of(op) == "pdl.pattern");
    let read_one = |(op, number): (Op, usize)| {
        let mut reader = Reader {
            module: &module,
            relocate: &relocate,
            ids: FxHashMap::default(),
            pdl: Pdl {
                context: Arc::clone(context),
                name: format!("pattern-{number}"),
                location: relocate(module.location(op)),
                benefit: 0,
                nodes: Vec::new(),
                first_built: Id::MAX,
                root: Id::MAX,
                replacements: Vec::new(),
                obstacle: None,
            },
            is_replaced: false,
        };
        reader.pattern(op).map(|()| reader.pdl)
    };
    patterns.zip(1..).map(read_one).collect()
}

struct Reader<'a> {
    module: &'a Module,
    relocate: &'a dyn Fn(Location) -> Location,
    ids: FxHashMap<Value, Id>,
    pdl: Pdl,
    is_replaced: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Type,
    Attribute,
    Value,
    Operation,
}

impl Reader<'_> {
    fn error(&self, op: Op, message: &str) -> Diagnostic {
        let location = (self.relocate)(self.module.location(op));
        Diagnostic::error(location, format!("'{}' {message}", self.module.name_of(op)))
    }

    fn obstruct(&mut self, why: impl Into<String>) {
        self.pdl.obstacle.get_or_insert(why.into());
    }

    fn string(&self, attr: Option<Attr>) -> Option<String> {
        Some(self.module.text(self.module.as_string(attr?)?).into_owned())
    }

    fn number<T: TryFrom<i64>>(&self, op: Op, name: &str) -> Read<Option<T>> {
        let number = |attr| self.module.as_int(attr)?.to_i64()?.try_into().ok();
        let out_of_range = || self.error(op, &format!("has a {name} that is out of range"));
        self.module.attr(op, name).map(|attr| number(attr).ok_or_else(out_of_range)).transpose()
    }

    fn body(&self, op: Op) -> Vec<Op> {
        self.module.child_blocks(op).flat_map(|block| self.module.ops(block)).collect()
    }

    fn pattern(&mut self, pattern: Op) -> Read<()> {
        let module = self.module;
        if let Some(name) = self.string(module.attr(pattern, "sym_name")) {
            self.pdl.name = name.escape_debug().to_string();
        }
        self.pdl.benefit = self.number(pattern, "benefit")?.unwrap_or(0);
        let mut matching = self.body(pattern);
        let rewrite = matching.pop().filter(|&op| module.name_of(op) == "pdl.rewrite");
        let rewrite = rewrite.ok_or_else(|| self.error(pattern, "must end in 'pdl.rewrite'"))?;
        matching.into_iter().try_for_each(|op| self.op(op))?;
        self.pdl.first_built = self.pdl.nodes.len();
        let last = self.pdl.operations(0..self.pdl.first_built).last().map(|it| it.0);
        let last = last.ok_or_else(|| self.error(pattern, "must match a 'pdl.operation'"))?;
        self.pdl.root = self.operands(rewrite, Kind::Operation)?.first().copied().unwrap_or(last);
        if let Some(name) = self.string(module.attr(rewrite, "name")) {
            self.obstruct(format!("it calls the native rewrite '{}'", name.escape_debug()));
        }
        self.body(rewrite).into_iter().try_for_each(|op| self.op(op))?;
        if !self.is_replaced {
            self.obstruct("it neither replaces nor erases an op");
        } else if self.pdl.operation(self.pdl.root).is_none_or(|it| it.name.is_none()) {
            self.obstruct("its root may be any op");
        } else if !self.is_connected() {
            self.obstruct("it matches an op that its root does not depend on");
        }
        Ok(())
    }

    fn is_connected(&self) -> bool {
        let mut is_reached = vec![false; self.pdl.first_built];
        is_reached[self.pdl.root] = true;
        for id in (0..=self.pdl.root).rev() {
            match &self.pdl.nodes[id] {
                Node::Operation(it) if is_reached[id] => {
                    it.operands.iter().for_each(|&operand| is_reached[operand] = true)
                }
                &Node::Results { parent, .. } => is_reached[parent] |= is_reached[id],
                _ => {}
            }
        }
        self.pdl.operations(0..self.pdl.first_built).all(|(id, _)| is_reached[id])
    }

    /// Returns the kind of `value`, and whether it is a range.
    fn kind(&self, value: Value) -> Option<(Kind, bool)> {
        let ty = self.module.type_of(value);
        let (element, is_range) = match self.module.type_params(ty, &RANGE) {
            Some(&[pebble_ir::Param::Type(element)]) => (element, true),
            _ => (ty, false),
        };
        let kind = match &*self.module.show_type(element) {
            "!pdl.type" => Kind::Type,
            "!pdl.attribute" => Kind::Attribute,
            "!pdl.value" => Kind::Value,
            "!pdl.operation" => Kind::Operation,
            _ => return None,
        };
        Some((kind, is_range))
    }

    /// Returns the nodes of the operands of `op` that are of `kind`.
    fn operands(&self, op: Op, kind: Kind) -> Read<Vec<Id>> {
        let operands = self.module.operands(op).iter();
        let fitting = operands.filter(|&&it| self.kind(it).is_none_or(|it| it.0 == kind));
        let undefined = || self.error(op, "uses a value that no earlier op of its pattern defines");
        fitting.map(|value| self.ids.get(value).copied().ok_or_else(undefined)).collect()
    }

    fn constant(&self, op: Op, attr: Option<Attr>) -> Read<Option<Constant>> {
        let read = |attr| {
            let text = self.module.show_attr(attr);
            let attr = text::parse_attr(&self.pdl.context, &text);
            Ok(Constant {
                attr: attr
                    .map_err(|it| self.error(op, &format!("has a bad constant: {}", it.message)))?,
                text,
            })
        };
        attr.map(read).transpose()
    }

    fn op(&mut self, op: Op) -> Read<()> {
        let module = self.module;
        let is_built = self.pdl.first_built != Id::MAX;
        match module.name_of(op) {
            "pdl.replace" | "pdl.erase" if is_built => return self.replacement(op),
            name @ ("pdl.apply_native_constraint" | "pdl.apply_native_rewrite") => {
                let (kind, name) =
                    (&name["pdl.apply_native_".len()..], self.string(module.attr(op, "name")));
                let call =
                    format!("the native {kind} '{}'", name.unwrap_or_default().escape_debug());
                match &mut self.pdl.obstacle {
                    Some(why) if why.contains(&call) => {}
                    Some(why) => *why += &format!(", and it calls {call}"),
                    None => self.obstruct(format!("it calls {call}")),
                }
                return module
                    .results(op)
                    .iter()
                    .try_for_each(|it| self.define(op, it, Node::Native));
            }
            _ => {}
        }
        let results = module.results(op).to_vec();
        let (&[result], Some((kind, is_range))) =
            (&results[..], results.first().and_then(|&it| self.kind(it)))
        else {
            return Err(self.error(op, "is not allowed here in a pattern"));
        };
        let types = self.operands(op, Kind::Type)?;
        let node = match (module.name_of(op), kind) {
            ("pdl.type" | "pdl.types", Kind::Type) => {
                let one = module.attr(op, "constantType").map(|it| module.array_attr(&[it]));
                let all = one.or(module.attr(op, "constantTypes"));
                let is_type = |&it: &Attr| module.as_type(it).is_some();
                if all
                    .is_some_and(|it| !module.as_array(it).is_some_and(|it| it.iter().all(is_type)))
                {
                    return Err(self.error(op, "has a constant that is not a type"));
                }
                Node::Types { is_range, fixed: self.constant(op, all)? }
            }
            ("pdl.attribute", Kind::Attribute) => {
                let fixed = self.constant(op, module.attr(op, "value"))?;
                if is_built && fixed.is_none() {
                    return Err(self.error(op, "needs a value in a rewrite"));
                }
                Node::Attribute { ty: types.first().copied(), fixed }
            }
            ("pdl.operand" | "pdl.operands", Kind::Value) if !is_built => {
                Node::Operands { is_range, types: types.first().copied() }
            }
            (name @ ("pdl.result" | "pdl.results"), Kind::Value) => {
                let parent = self.operands(op, Kind::Operation)?.first().copied();
                let parent = parent.ok_or_else(|| self.error(op, "needs an operation"))?;
                let (is_group, index) = (name == "pdl.results", self.number::<u16>(op, "index")?);
                if index.is_none() && !(is_group && is_range) {
                    return Err(self.error(op, "needs an index"));
                }
                Node::Results { is_range, is_group, parent, index: index.map(usize::from) }
            }
            ("pdl.range", Kind::Type | Kind::Value) if is_built => {
                Node::Range { of_types: kind == Kind::Type, parts: self.operands(op, kind)? }
            }
            ("pdl.operation", Kind::Operation) => {
                Node::Operation(self.operation(op, types, is_built)?)
            }
            _ => return Err(self.error(op, "is not allowed here in a pattern")),
        };
        self.define(op, result, node)
    }

    fn operation(&self, op: Op, types: Vec<Id>, is_built: bool) -> Read<Operation> {
        let names =
            self.module.attr(op, "attributeValueNames").and_then(|it| self.module.as_array(it));
        let names: Vec<_> =
            names.unwrap_or_default().iter().filter_map(|&it| self.string(Some(it))).collect();
        let (name, values) =
            (self.string(self.module.attr(op, "opName")), self.operands(op, Kind::Attribute)?);
        if names.len() != values.len() {
            return Err(self.error(op, "needs a name for each attribute"));
        } else if is_built && name.is_none() {
            return Err(self.error(op, "needs the name of an op in a rewrite"));
        }
        let attributes = names.into_iter().zip(values).collect();
        Ok(Operation { name, operands: self.operands(op, Kind::Value)?, attributes, types })
    }

    fn define(&mut self, op: Op, value: Value, node: Node) -> Read<()> {
        if self.pdl.nodes.len() == MOST_NODES {
            return Err(
                self.error(op, &format!("exceeds the limit of {MOST_NODES} values in a pattern"))
            );
        }
        self.ids.insert(value, self.pdl.nodes.len());
        self.pdl.nodes.push(node);
        Ok(())
    }

    fn replacement(&mut self, op: Op) -> Read<()> {
        let ops = self.operands(op, Kind::Operation)?;
        let (&old, new) = ops.split_first().ok_or_else(|| self.error(op, "needs an operation"))?;
        if std::mem::replace(&mut self.is_replaced, true) || old >= self.pdl.first_built {
            self.obstruct("it replaces or erases an op other than its root");
            return Ok(());
        }
        self.pdl.root = old;
        self.pdl.replacements = [new, &self.operands(op, Kind::Value)?].concat();
        Ok(())
    }
}
