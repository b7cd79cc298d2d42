//! Reads a function body: its value names, blocks, phis and branches.

use pebble_dialects::llvm;
use pebble_ir::{Attr, Block, OpKind, OpParts, Region, Traits, Type, Value};
use rustc_hash::FxHashMap;

use super::draft::{Draft, Form, Operand};
use super::lexer::{Key, Kind, Token};
use super::reader::{Read, Reader};

#[derive(Default)]
pub(super) struct Body<'a> {
    values: FxHashMap<Key<'a>, Value>,
    /// The placeholder and the first use of each value that is used but not yet defined.
    awaited: FxHashMap<Key<'a>, (Value, Token<'a>)>,
    blocks: FxHashMap<Key<'a>, Block>,
    /// The number that the next value or block without a name gets.
    next_number: u32,
    /// For each phi entry: the block argument, the predecessor and the incoming value.
    incoming: Vec<(Value, Token<'a>, Operand<'a>)>,
    /// Branches are built last, because their operands come from the phis of their successors.
    branches: Vec<(Block, Draft<'a>, Vec<Token<'a>>)>,
}

/// A parameter's name if it has one, and where it is written.
pub(super) type Parameter<'a> = (Option<Token<'a>>, Token<'a>);

impl<'a> Reader<'a> {
    /// Reads from `{` to `}` into `region`.
    pub fn function_body(
        &mut self,
        region: Region,
        types: &[Type],
        parameters: &[Parameter<'a>],
    ) -> Read<()> {
        self.body = Body::default();
        let mut block = self.m.append_block(region, &[]);
        for (&ty, &(name, place)) in types.iter().zip(parameters) {
            let argument = self.m.add_argument(block, ty, self.location(name.unwrap_or(place)));
            self.define(name, argument)?;
        }
        self.expect("{")?;
        loop {
            let label = self.eat_kind(Kind::Label);
            let key = self.new_key(label)?;
            self.body.blocks.insert(key, block);
            self.block(block)?;
            if self.eat("}") {
                break;
            }
            block = self.m.append_block(region, &[]);
        }
        self.build_branches()?;
        let first = self.body.awaited.values().map(|it| it.1).min_by_key(|token| token.at);
        first.map_or(Ok(()), |name| Err(self.undefined(name)))
    }

    fn block(&mut self, block: Block) -> Read<()> {
        let mut may_have_phis = self.m.previous_block(block).is_some();
        loop {
            // Skip a debug record, such as `#dbg_value(...)`.
            if self.eat_kind(Kind::Hash).is_some() {
                self.skip("(", ")")?;
                continue;
            }
            let name = self.eat_kind(Kind::Local);
            if name.is_some() {
                self.expect("=")?;
            }
            let mut targets = Vec::new();
            let draft = match self.word() {
                "phi" if may_have_phis => {
                    let value = self.phi(block)?;
                    self.define(name, value)?;
                    continue;
                }
                "phi" => {
                    return Err(self.error(
                        self.peek(),
                        "a phi must be at the start of a block other than the entry block",
                    ));
                }
                "br" => Some(self.branch(&mut targets)?),
                "switch" => Some(self.switch(&mut targets)?),
                "call" | "tail" | "musttail" | "notail" => self.call()?,
                _ => Some(self.instruction()?),
            };
            may_have_phis = false;
            let Some(mut draft) = draft else { continue };
            self.attachments(&mut draft)?;
            if let (Some(name), None) = (name, draft.result) {
                return Err(self.error(name, "this instruction has no result to name"));
            }
            if !targets.is_empty() {
                self.body.branches.push((block, draft, targets));
                return Ok(());
            }
            let op = self.build(draft, block)?;
            if self.m.has_traits(op, Traits::TERMINATOR) {
                return Ok(());
            }
            if let Some(result) = self.m.results(op).iter().next() {
                self.define(name, result)?;
            }
        }
    }

    /// Returns the key for a new value or block. Numbers must increase, but may have gaps.
    fn new_key(&mut self, name: Option<Token<'a>>) -> Read<Key<'a>> {
        let key = name.map_or(Key::Number(self.body.next_number), Token::key);
        let place = name.unwrap_or(self.last());
        if self.body.values.contains_key(&key) || self.body.blocks.contains_key(&key) {
            return Err(self.error(place, format!("{} is defined twice", self.show(place))));
        }
        if let Key::Number(number) = key {
            let least = self.body.next_number;
            if number < least {
                return Err(self.error(place, format!("this must be numbered {least} or higher")));
            }
            self.body.next_number = number.saturating_add(1);
        }
        Ok(key)
    }

    fn define(&mut self, name: Option<Token<'a>>, value: Value) -> Read<()> {
        let key = self.new_key(name)?;
        if let Some((stand_in, first_use)) = self.body.awaited.remove(&key) {
            self.check_type(first_use, self.m.type_of(value), self.m.type_of(stand_in))?;
            self.m.replace_all_uses(stand_in, value);
            self.m.defining_op(stand_in).into_iter().for_each(|op| self.m.erase_op(op));
        }
        self.body.values.insert(key, value);
        Ok(())
    }

    /// Returns the value called `name`, or a placeholder if it is not defined yet.
    pub fn local(&mut self, name: Token<'a>, ty: Type) -> Read<Value> {
        let key = name.key();
        let known = self.body.values.get(&key).or_else(|| Some(&self.body.awaited.get(&key)?.0));
        if let Some(&value) = known {
            return self.check_type(name, self.m.type_of(value), ty).map(|()| value);
        }
        let poison =
            OpParts::new(self.cx.op_name_of(llvm::Poison::DEFINITION), self.location(name));
        let stand_in = self.m.create_op(&OpParts { result_types: &[ty], ..poison }, None);
        let stand_in = self.m.result(stand_in, 0);
        self.body.awaited.insert(key, (stand_in, name));
        Ok(stand_in)
    }

    fn phi(&mut self, block: Block) -> Read<Value> {
        let token = self.advance();
        let (flags, ty) = (self.fast_math(), self.ty()?);
        let argument = self.m.add_argument(block, ty, self.location(token));
        let mut has_more = self.at("[");
        while has_more {
            self.expect("[")?;
            let passed = self.operand(ty)?;
            self.expect(",")?;
            let from = self.take(Kind::Local, "a block")?;
            self.expect("]")?;
            self.body.incoming.push((argument, from, passed));
            has_more = self.at_further_operand() && self.eat(",");
        }
        // A block argument cannot have fast-math flags, so they go on a select that always returns
        // the argument.
        let mut carrier = Draft::new(llvm::Select::DEFINITION, token);
        carrier.fast_math(self.cx, flags);
        self.attachments(&mut carrier)?;
        if flags == 0 {
            return Ok(argument);
        }
        let always = llvm::constant(&mut self.builder(block, token), Type::I1, 1);
        carrier.state = carrier.state.operands(&[always, argument, argument]);
        carrier.result = Some(ty);
        self.build(carrier, block).map(|op| self.m.result(op, 0))
    }

    fn label(&mut self) -> Read<Token<'a>> {
        self.expect("label").and_then(|()| self.take(Kind::Local, "a block"))
    }

    fn branch(&mut self, targets: &mut Vec<Token<'a>>) -> Read<Draft<'a>> {
        let token = self.advance();
        if self.at("label") {
            targets.push(self.label()?);
            return Ok(Draft::new(llvm::Br::DEFINITION, token));
        }
        let mut draft = Draft::new(llvm::CondBr::DEFINITION, token);
        draft.push(self.typed()?);
        for _ in 0..2 {
            targets.push(self.expect(",").and_then(|()| self.label())?);
        }
        Ok(draft)
    }

    fn switch(&mut self, targets: &mut Vec<Token<'a>>) -> Read<Draft<'a>> {
        let mut draft = Draft::new(llvm::Switch::DEFINITION, self.advance());
        let ty = draft.push(self.typed()?);
        targets.push(self.expect(",").and_then(|()| self.label())?);
        self.expect("[")?;
        let mut values: Vec<Attr> = Vec::new();
        while !self.eat("]") {
            let case = self.typed_constant()?;
            self.check_type(case.token, case.ty, ty)?;
            match case.form {
                Form::Literal(value) if self.cx.as_int(value).is_some() => values.push(value),
                _ => return Err(self.error(case.token, "a case value must be an integer")),
            }
            targets.push(self.expect(",").and_then(|()| self.label())?);
        }
        if !values.is_empty() {
            let list = self.cx.vector_type(values.len() as u64, ty);
            draft.set("case_values", self.cx.dense_attr(list, &values));
        }
        Ok(draft)
    }

    fn block_named(&self, name: Token<'a>) -> Read<Block> {
        let missing = || self.error(name, format!("there is no block {}", self.show(name)));
        self.body.blocks.get(&name.key()).copied().ok_or_else(missing)
    }

    /// Builds the deferred branches. As in LLVM, a phi needs one entry per edge, even if two edges
    /// come from the same block.
    fn build_branches(&mut self) -> Read<()> {
        let mut passed: FxHashMap<(Block, Value), Vec<Operand<'a>>> = FxHashMap::default();
        for (argument, from, operand) in std::mem::take(&mut self.body.incoming).into_iter().rev() {
            passed.entry((self.block_named(from)?, argument)).or_default().push(operand);
        }
        for (block, mut draft, targets) in std::mem::take(&mut self.body.branches) {
            for &name in &targets {
                let target = self.block_named(name)?;
                let arguments = self.m.arguments(target).iter().map(|&argument| {
                    passed.get_mut(&(block, argument)).and_then(Vec::pop).ok_or_else(|| {
                        let error = self.error(name, "a phi has no value for this edge");
                        error.note_at(
                            self.m.value_location(argument),
                            "this phi needs an entry for the edge",
                        )
                    })
                });
                draft.groups.push(arguments.collect::<Read<_>>()?);
                draft.state.add_successors(&[target]);
            }
            if draft.definition == llvm::Switch::DEFINITION {
                let cases = draft.groups.split_off(2);
                let sizes: Vec<_> = cases.iter().map(|it| it.len() as i64).collect();
                draft.set("case_operand_segments", self.cx.dense_array_attr(Type::I32, &sizes));
                draft.groups.push(cases.into_iter().flatten().collect());
            }
            self.build(draft, block)?;
        }
        let spare = passed.values().flatten().map(|it| it.token).min_by_key(|token| token.at);
        spare.map_or(Ok(()), |token| Err(self.error(token, "this phi entry has no matching edge")))
    }
}
