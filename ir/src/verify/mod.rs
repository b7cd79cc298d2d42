//! The verifier. One walk checks each operation against its definition, each block's terminator and
//! each use's dominance. A second step checks symbols.
//!
//! Large modules are walked on several threads. The error reported is always the first in the text.

mod forms;
mod functions;
pub(crate) mod group;
mod scope;
mod shape;
mod symbols;

use forms::{Form, Known, SoundForms};
use rayon::prelude::*;
use scope::{Defined, Scope};
pub(crate) use shape::fits_definition;

use crate::{Block, Diagnostic, LEAST_OPS_FOR_THREADS, Module, Op, Region, Traits};

/// The maximum nesting depth of regions. Passes and the printer recurse into them.
const DEEPEST: usize = 2048;
/// A region with fewer blocks is not worth dividing among threads.
const LEAST_BLOCKS_FOR_THREADS: usize = 4096;

type Verdict = Result<(), Diagnostic>;

/// Checks that `module` is valid, and returns the first error if it is not.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    let mut verifier = Verifier::new(module, Vec::new());
    verifier.check_op(module.root())?;
    let tables = symbols::tables(module, &verifier.symbol_tables)?;
    symbols::check_users(module, &tables, &verifier.symbol_users)
}

struct Verifier<'a> {
    module: &'a Module,
    /// The regions around the current operation, the innermost last.
    scopes: Vec<Scope>,
    defined: Defined,
    sound_forms: SoundForms,
    symbol_tables: Vec<Op>,
    symbol_users: Vec<Op>,
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module, scopes: Vec<Scope>) -> Verifier<'a> {
        let (defined, sound_forms) = (Defined::new(module), SoundForms::new());
        Verifier {
            module,
            scopes,
            defined,
            sound_forms,
            symbol_tables: Vec::new(),
            symbol_users: Vec::new(),
        }
    }

    #[inline(always)]
    fn check_op(&mut self, op: Op) -> Verdict {
        let module = self.module;
        let (form, is_simple) = (Form::of(module, op), module.is_simple(op));
        let (operands, results) = (module.operands(op), module.results(op));
        if !self.defined.are_plainly_visible(operands) {
            self.check_uses(op, operands)?;
        }
        let known = form.map_or(Known::Nothing, |form| self.sound_forms.get(form));
        if known != Known::Everything || !is_simple {
            self.check_against_definition(op, form, known)?;
        }
        results.iter().for_each(|result| self.defined.add(result));
        Ok(())
    }

    #[inline(never)]
    fn check_against_definition(&mut self, op: Op, form: Option<Form>, known: Known) -> Verdict {
        let module = self.module;
        let definition = module.definition(op);
        shape::check(module, op, definition, known != Known::Nothing)?;
        if let (Some(form), Known::Nothing) = (form, known) {
            let is_all = shape::asks_only_for_form(definition);
            self.sound_forms
                .insert(form, if is_all { Known::Everything } else { Known::SoundForm });
        }
        if definition.verify_symbols.is_some() {
            self.symbol_users.push(op);
        }
        if definition.traits.contains(Traits::SYMBOL_TABLE) {
            self.symbol_tables.push(op);
        }
        module.regions(op).iter().try_for_each(|&region| self.check_region(op, region))?;
        definition.verify_regions.map_or(Ok(()), |check| check(module, op))
    }

    #[inline(never)]
    fn check_region(&mut self, owner: Op, region: Region) -> Verdict {
        let module = self.module;
        let Some(entry) = module.first_block(region) else { return Ok(()) };
        if self.scopes.len() >= DEEPEST {
            return Err(module.op_error(owner, format!("is nested more than {DEEPEST} deep")));
        }
        if module.block_uses(entry).next().is_some() {
            return Err(module.op_error(owner, "has an entry block with predecessors"));
        }
        let scope = Scope::new(module, owner, region, entry);
        if scope.is_graph && module.next_block(entry).is_some() {
            return Err(module.op_error(owner, "has a graph region with more than one block"));
        }
        let is_large = module.op_count() >= LEAST_OPS_FOR_THREADS;
        let splits_by_op = is_large && scope.is_graph && owner == module.root();
        let splits_by_block = is_large
            && scope.is_isolated
            && module.blocks(region).nth(LEAST_BLOCKS_FOR_THREADS).is_some();
        let outside = self.defined.enter(scope.is_isolated);
        self.scopes.push(scope);
        if splits_by_op {
            self.fork(&module.ops(entry).collect::<Vec<_>>(), Verifier::check_op)?;
        } else if splits_by_block {
            let blocks: Vec<Block> = module.blocks(region).collect();
            self.fork(&blocks, |part, block| part.check_block(owner, block))?;
        } else {
            module.blocks(region).try_for_each(|block| self.check_block(owner, block))?;
        }
        self.defined.leave(outside);
        self.scopes.pop();
        Ok(())
    }

    /// Checks `items` on several threads. No item's check may depend on the check of another.
    fn fork<T: Copy + Sync>(
        &mut self,
        items: &[T],
        check: impl Fn(&mut Verifier<'a>, T) -> Verdict + Sync,
    ) -> Verdict {
        let check_part = |items: &[T]| {
            let mut part = Verifier::new(self.module, self.scopes.clone());
            items.iter().try_for_each(|&item| check(&mut part, item))?;
            Ok((part.symbol_tables, part.symbol_users))
        };
        let part_len = items.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        let parts: Vec<Result<_, Diagnostic>> =
            items.par_chunks(part_len).map(check_part).collect();
        for part in parts {
            let (tables, users) = part?;
            self.symbol_tables.extend(tables);
            self.symbol_users.extend(users);
        }
        Ok(())
    }

    fn check_block(&mut self, owner: Op, block: Block) -> Verdict {
        let module = self.module;
        if let Some(scope) = self.scopes.last_mut() {
            scope.enter(block, &mut self.defined);
        }
        module.arguments(block).iter().for_each(|&argument| self.defined.add(argument));
        let mut last = None;
        for op in module.ops(block) {
            self.check_op(op)?;
            last = Some(op);
        }
        let may_have =
            |op, traits| module.has_traits(op, traits) || !module.definition(op).is_registered();
        let is_only_block =
            || module.previous_block(block).is_none() && module.next_block(block).is_none();
        match last {
            Some(last) if may_have(last, Traits::TERMINATOR) => Ok(()),
            _ if is_only_block() && may_have(owner, Traits::NO_TERMINATOR) => Ok(()),
            Some(last) => Err(Diagnostic::error(
                module.location(last),
                format!("block with no terminator: it ends with '{}'", module.name_of(last)),
            )),
            None => Err(Diagnostic::error(
                module.location(owner),
                "empty block: expect at least a terminator",
            )),
        }
    }
}
