//! A function translated to core code, together with every symbol that it can reach.

use std::sync::OnceLock;

use pebble_ir::interfaces::ValueShape;
use pebble_ir::meaning::code::{
    Body, Contents, Function, Global, Inst, Obscurity, Parameter, Program, Storage, Symbol,
    SymbolId, SymbolKind, Terminator, Translator,
};
use pebble_ir::meaning::{Environment, Promises, Sort, Stream};
use pebble_ir::{Diagnostic, Module, Op, SymbolTable, Value, suggest};

use crate::datum::show_values;
use crate::scalar::{Bytecode, Machine};
use crate::{Datum, End, Limits, Outcome};

pub(crate) const INDIRECT_CALL: &str =
    "an external function with attributes is called through a pointer";

/// A function that is ready to be run or checked. It owns its code, so its module may change afterwards.
#[derive(Debug)]
pub struct Routine {
    program: Program,
    /// The bytecode of each symbol, compiled on first use.
    bytecode: Vec<OnceLock<Bytecode>>,
    has_state: bool,
    entry: SymbolId,
    op: Op,
    param_names: Vec<String>,
    param_sorts: Vec<Sort>,
    result_sorts: Vec<Sort>,
    /// For each parameter whose type lists [samples](ValueShape::samples), the index of its first
    /// scalar and the samples.
    pub(crate) samples: Vec<(usize, Vec<Vec<Option<i64>>>)>,
}

impl Routine {
    /// Translates the op `function` of `module`, which must be valid.
    ///
    /// An op without a meaning is not an error here. A run that reaches one ends as
    /// [`End::Unsupported`].
    pub fn new(
        module: &Module,
        function: Op,
        environment: Environment,
    ) -> Result<Routine, Diagnostic> {
        let routine =
            Routine::translate(&mut Translator::new(module, environment), module, function);
        match routine.program.symbol(routine.entry).kind {
            SymbolKind::Global(_) => Err(module.op_error(function, "is not a function")),
            _ => Ok(routine),
        }
    }

    /// Translates the top-level function of `module` called `name`, which is given without its `@`.
    pub fn named(
        module: &Module,
        name: &str,
        environment: Environment,
    ) -> Result<Routine, Diagnostic> {
        if let Some(function) = SymbolTable::new(module, module.root()).get(module.name(name)) {
            return Routine::new(module, function, environment);
        }
        let symbols = module.ops(module.body()).filter_map(|op| module.symbol_name(op));
        let known: Vec<_> = symbols.map(|symbol| module.text(symbol)).collect();
        let hint = suggest(name, known.iter().map(|name| &**name))
            .map_or_else(String::new, |near| format!("; did you mean @{}?", near.escape_debug()));
        let message = format!("there is no function @{}{hint}", name.escape_debug());
        Err(Diagnostic::error(module.location(module.root()), message))
    }

    pub(crate) fn translate(translator: &mut Translator<'_>, module: &Module, op: Op) -> Routine {
        Routine::of_program(translator.translate(op), module, op)
    }

    /// Creates a function that returns the initial contents of `global`.
    pub(crate) fn reading(translator: &mut Translator<'_>, module: &Module, global: Op) -> Routine {
        Routine::of_program(translator.translate_contents(global), module, global)
    }

    fn of_program((program, entry): (Program, SymbolId), module: &Module, op: Op) -> Routine {
        let function = program.function(entry);
        let (params, results) = function.map_or((&[][..], &[][..]), |f| (&f.params, &f.results));
        let arguments = module.child_blocks(op).next().map_or(&[][..], |b| module.arguments(b));
        let name = |index| {
            let written = arguments.get(index).and_then(|&value| written_name(module, value));
            written.map_or_else(|| format!("%arg{index}"), str::to_owned)
        };
        let param_sorts = Parameter::sorts(params);
        let (mut samples, mut start) = (Vec::new(), 0);
        for (&argument, param) in arguments.iter().zip(params) {
            let ty = module.type_of(argument);
            let listed = module.type_interface::<ValueShape>(ty).map(|it| (it.samples)(module, ty));
            samples.extend(listed.filter(|it| !it.is_empty()).map(|it| (start, it)));
            start += param.shape.scalar_count() as usize;
        }
        let may_change =
            |it: &Symbol| matches!(it.kind, SymbolKind::Global(_)) && it.fixed().is_none();
        let has_globals = program.symbols.iter().any(may_change);
        Routine {
            bytecode: program.symbols.iter().map(|_| OnceLock::new()).collect(),
            has_state: has_globals || param_sorts.contains(&Sort::Pointer),
            entry,
            op,
            param_names: (0..params.len()).map(name).collect(),
            param_sorts,
            result_sorts: Parameter::sorts(results),
            samples,
            program,
        }
    }

    /// The function's name, without its `@`.
    pub fn name(&self) -> &str {
        &self.program().symbol(self.entry).name
    }

    /// The core code.
    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    /// The function's place in its [`program`](Self::program).
    pub(crate) fn entry(&self) -> SymbolId {
        self.entry
    }

    /// The function's signature and body, unless one of its types has no meaning.
    #[doc(hidden)]
    pub fn function(&self) -> Option<&Function> {
        self.program().function(self.entry)
    }

    /// The sorts of the scalars of all parameters.
    pub fn param_sorts(&self) -> &[Sort] {
        &self.param_sorts
    }

    /// The name of parameter `index`, with its `%`.
    #[doc(hidden)]
    pub fn param_name(&self, index: usize) -> &str {
        &self.param_names[index]
    }

    /// The sorts of the scalars of all results.
    pub fn result_sorts(&self) -> &[Sort] {
        &self.result_sorts
    }

    /// Reads arguments such as `3, poison, [1.5, nan]`. Only the order of scalars matters, not the brackets.
    pub fn parse_arguments(&self, text: &str) -> Result<Vec<Datum>, String> {
        let is_padding = |c: char| c.is_whitespace() || c == '[' || c == ']';
        let words = text.split(',').map(|word| word.trim_matches(is_padding));
        let words: Vec<_> = if text.chars().all(is_padding) { Vec::new() } else { words.collect() };
        if words.len() != self.param_sorts.len() {
            let (name, wanted) = (self.name().escape_debug(), self.param_sorts.len());
            let noun = if wanted == 1 { "value" } else { "values" };
            return Err(format!("@{name} takes {wanted} {noun}, not {}", words.len()));
        }
        let parse = |(word, &sort): (&str, &Sort)| {
            Datum::parse(word, sort)
                .ok_or_else(|| format!("'{}' is not a value of type {sort}", word.escape_debug()))
        };
        words.into_iter().zip(&self.param_sorts).map(parse).collect()
    }

    /// Formats each result, given the flattened scalars of all results.
    pub fn show_results(&self, scalars: &[Datum]) -> Vec<String> {
        show_values(self.function().into_iter().flat_map(|f| &f.results).map(|r| &r.shape), scalars)
    }

    /// Returns the name and text of each argument, given the flattened scalars of all arguments.
    pub(crate) fn show_arguments(&self, scalars: &[Datum]) -> Vec<(String, String)> {
        let shapes = self.function().into_iter().flat_map(|f| &f.params).map(|p| &p.shape);
        self.param_names.iter().cloned().zip(show_values(shapes, scalars)).collect()
    }

    /// Runs the function and collects its events. Nondeterministic choices and the results of
    /// unknown functions are all zero.
    pub fn run(&self, arguments: &[Datum], limits: &Limits) -> Outcome {
        Machine::new(self, *limits).run(arguments)
    }

    /// Runs the function like a process. Output is passed to `write` immediately, which can return
    /// `false` to stop the run. Calling an unknown function ends the run as [`End::Unsupported`].
    pub fn run_to(
        &self,
        arguments: &[Datum],
        limits: &Limits,
        write: &mut dyn FnMut(Stream, &[u8]) -> bool,
    ) -> End {
        Machine::new(self, *limits).run_to(arguments, write)
    }

    /// The op that defines the function, in the module that it was made from.
    pub fn op(&self) -> Op {
        self.op
    }

    /// Whether both have the same code, all of which has a meaning.
    pub(crate) fn is_identical(&self, other: &Routine) -> bool {
        let ends = self.bodies().flat_map(|body| &body.blocks).map(|block| &block.end.0);
        let mut kinds = self.program.symbols.iter().map(|symbol| &symbol.kind);
        (self.entry, &self.program) == (other.entry, &other.program)
            && !kinds.any(|kind| matches!(kind, SymbolKind::Unsupported(_)))
            && ends.into_iter().all(|end| !matches!(end, Terminator::Unsupported(_)))
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = &Body> {
        (0..self.program.symbols.len() as u32).filter_map(|symbol| self.body(SymbolId(symbol)))
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Inst> {
        self.bodies().flat_map(|body| &body.blocks).flat_map(|block| &block.insts).map(|it| &it.0)
    }

    /// The flags, such as `reassoc`, that let its ops give inexact results.
    pub(crate) fn permissions(&self) -> impl Iterator<Item = &'static str> {
        self.instructions().filter_map(|inst| match *inst {
            Inst::Obscure { by: Obscurity::Permission(flag), .. } => Some(flag),
            _ => None,
        })
    }

    /// Whether it calls a math library function such as sine.
    pub(crate) fn uses_library(&self) -> bool {
        self.instructions().any(|it| matches!(it, Inst::Obscure { by: Obscurity::Library(_), .. }))
    }

    /// Whether it turns a pointer into an integer.
    pub(crate) fn reads_address(&self) -> bool {
        self.instructions().any(|it| matches!(it, Inst::AddressOf(..)))
    }

    /// Whether some function or call promises to return.
    pub(crate) fn promises_to_return(&self) -> bool {
        let functions = (0..self.program.symbols.len() as u32)
            .filter_map(|id| self.program.function(SymbolId(id)));
        let calls = self.instructions().filter_map(|inst| match inst {
            Inst::Call(call) => Some(call.contract.whole),
            _ => None,
        });
        functions.map(|it| it.contract.whole).chain(calls).any(|it| it.contains(Promises::RETURNS))
    }

    /// Whether it has heap allocations, and all of them may fail.
    pub(crate) fn may_run_out(&self) -> bool {
        let count = |is_one: fn(&&Inst) -> bool| self.instructions().filter(is_one).count();
        let fallible = count(|it| matches!(it, Inst::RunsOut(_)));
        fallible > 0
            && fallible >= count(|it| matches!(it, Inst::Allocate { storage: Storage::Heap, .. }))
    }

    pub(crate) fn symbol(&self) -> &Symbol {
        self.program.symbol(self.entry)
    }

    /// Whether what the function does may depend on memory that its caller controls.
    pub(crate) fn has_state(&self) -> bool {
        self.has_state
    }

    /// The code of a function or of a global's initializer.
    pub(crate) fn body(&self, symbol: SymbolId) -> Option<&Body> {
        match &self.program().symbol(symbol).kind {
            SymbolKind::Function(function) => function.body.as_ref(),
            SymbolKind::Global(Global { contents: Contents::Computed(body), .. }) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn bytecode(&self, symbol: SymbolId) -> Option<(&Body, &Bytecode)> {
        let body = self.body(symbol)?;
        Some((body, self.bytecode[symbol.0 as usize].get_or_init(|| Bytecode::new(body))))
    }
}

/// Returns the name that a block argument has in the source text.
fn written_name(module: &Module, argument: Value) -> Option<&str> {
    let (source, offset) = module.source_offset(module.value_location(argument))?;
    let rest = source.text().get(offset..).filter(|rest| rest.starts_with('%'))?;
    let len = rest[1..].find(|c: char| !c.is_ascii_alphanumeric() && !"$._-".contains(c))?;
    Some(&rest[..=len])
}
