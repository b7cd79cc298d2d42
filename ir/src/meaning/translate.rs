//! Translates a module's functions into the core language, by running the meaning of each op once.
//!
//! Blocks and regions are translated from a worklist, when something first jumps to them. As a
//! result, unreachable code is skipped, definitions come before their uses, and nesting needs no
//! recursion.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::Site;
use super::code::{Body, Opaque, Parameter, Program, Symbol, SymbolId, Terminator};
use super::control::{Exit, Labels};
use super::define::Definition;
use super::emitter::Emitter;
use super::symbols::Symbols;
use super::{Externals, FastMath, Linking, Meaning, Promises, Scalar, Shape, Shapes, Sort, Val};
use crate::definition::ModuleAttribute;
use crate::{Block, Module, Name, Op, OpKind, Resources, Type, Value};

/// A value with more scalars than this can live in memory, but not be an operand.
pub(super) const MOST_SCALARS: u64 = 1 << 16;

/// The settings that a module's meaning depends on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Environment {
    /// The bit width of `index`. If this is 64, the module's data layout may override it.
    pub index_width: u32,
    /// The meanings of external symbols. A call of a function without one is an observable event.
    pub externals: Externals,
    /// Whether traps take their position only from an explicit `loc(...)`. A trap without a
    /// position has an empty file name.
    pub written_positions_only: bool,
}

impl Environment {
    /// Creates an environment with a 64-bit `index` and these externals, in which traps use all
    /// positions.
    pub fn new(externals: Externals) -> Environment {
        Environment { index_width: 64, externals, written_positions_only: false }
    }
}

impl Default for Environment {
    fn default() -> Environment {
        Environment::new(|_| None)
    }
}

/// Translates functions of one module, which must be valid.
pub struct Translator<'a> {
    pub(super) module: &'a Module,
    pub(super) environment: Environment,
    pub(super) shapes: Shapes<'a>,
    pub(super) symbols: RefCell<Symbols>,
    resources: OnceCell<Resources>,
}

impl<'a> Translator<'a> {
    /// Creates a translator for `module`.
    pub fn new(module: &'a Module, mut environment: Environment) -> Translator<'a> {
        if let (64, Ok(Some(stated))) = (environment.index_width, module.stated_index_width()) {
            environment.index_width = stated;
        }
        let shapes = Shapes::new(module, environment.index_width);
        Translator {
            module,
            environment,
            shapes,
            symbols: RefCell::default(),
            resources: OnceCell::new(),
        }
    }

    pub(super) fn resource(&self, key: Name) -> Option<&[u8]> {
        self.resources.get_or_init(|| Resources::of(self.module)).get(key)
    }

    /// Translates the symbol that `op` defines and everything that it can reach. Returns the
    /// program and the symbol's id in it.
    pub fn translate(&mut self, op: Op) -> (Program, SymbolId) {
        let id = self.declare(op);
        self.reach(id);
        self.define_reached();
        (self.symbols.get_mut().take_program(), id)
    }

    /// Returns the symbol that `op` defines, without its code.
    pub fn declaration(&mut self, op: Op) -> Symbol {
        let id = self.declare(op);
        self.symbols.get_mut().take_program().symbols.swap_remove(id.0 as usize)
    }

    /// Like [`translate`](Self::translate), but builds a function that returns the initial contents
    /// of a global.
    pub fn translate_contents(&mut self, global: Op) -> (Program, SymbolId) {
        let reader = self.add_reader(global);
        self.define_reached();
        (self.symbols.get_mut().take_program(), reader)
    }

    /// Builds a body for `op`. `build` emits the start, and the blocks and regions that it jumps to
    /// are then translated.
    pub(super) fn body(
        &self,
        op: Op,
        returns: &[Parameter],
        build: impl FnOnce(&Core<'_>),
    ) -> Body {
        self.code(op, returns, build).finish()
    }

    /// Like `body`, but without the final clean-up.
    pub(super) fn code(
        &self,
        op: Op,
        returns: &[Parameter],
        build: impl FnOnce(&Core<'_>),
    ) -> Emitter {
        let code = RefCell::new(Emitter::new(op));
        let is_modelled = |attribute: ModuleAttribute| {
            let own_width = i64::from(self.environment.index_width);
            attribute.is_modelled && attribute.index_width.is_none_or(|bits| bits == own_width)
        };
        let mut around = self.module.ancestors(op).flat_map(|it| self.module.module_attributes(it));
        code.borrow_mut().has_opaque_layout = !around.all(|it| it.is_ok_and(is_modelled));
        {
            let core = Core::new(self, &code, op, returns);
            core.run(op, || build(&core));
            while let Some(block) = core.enter_next_block() {
                core.translate_block(block);
            }
        }
        code.into_inner()
    }
}

/// The builder that a [`Meaning`] works with. It holds the current op's operands and results, and
/// the code being emitted.
///
/// It dereferences to the [`Module`], so it can be passed directly to an op's accessors.
pub struct Core<'m> {
    pub(super) translator: &'m Translator<'m>,
    pub(super) code: &'m RefCell<Emitter>,
    pub(super) returns: &'m [Parameter],
    pub(super) values: RefCell<FxHashMap<Value, Val<'m>>>,
    pub(super) labels: RefCell<Labels<'m>>,
    /// Where control goes on leaving the current region.
    pub(super) exit: Cell<Exit>,
    pub(super) op: Cell<Op>,
    pub(super) operands: RefCell<Vec<Val<'m>>>,
    pub(super) result_shapes: RefCell<Vec<Shape>>,
    /// The scalars of all results.
    pub(super) results: RefCell<Vec<Scalar<'m>>>,
    pub(super) fast_math: Cell<FastMath>,
    pub(super) definition: RefCell<Option<Definition>>,
    pub(super) linking: RefCell<Option<Linking>>,
    /// The epilogue of the current function.
    pub(super) epilogue: Cell<Option<(Op, Meaning)>>,
    /// The promises and calling convention of the op's call.
    pub(super) site: RefCell<Site>,
    /// The arguments of the function whose epilogue runs next.
    pub(super) passed: RefCell<Vec<Val<'m>>>,
    /// The features of the op that are not modelled.
    pub(super) opaque: RefCell<Vec<Opaque>>,
    pub(super) permissions: RefCell<Vec<&'static str>>,
    pub(super) is_inexact: Cell<bool>,
    pub(super) alias: Cell<Option<&'static str>>,
}

impl<'m> Core<'m> {
    pub(super) fn new(
        translator: &'m Translator<'m>,
        code: &'m RefCell<Emitter>,
        op: Op,
        returns: &'m [Parameter],
    ) -> Core<'m> {
        Core {
            translator,
            code,
            returns,
            values: RefCell::default(),
            labels: RefCell::default(),
            exit: Cell::new(Exit::Return),
            op: Cell::new(op),
            operands: RefCell::default(),
            result_shapes: RefCell::default(),
            results: RefCell::default(),
            fast_math: Cell::default(),
            definition: RefCell::default(),
            linking: RefCell::default(),
            epilogue: Cell::default(),
            site: RefCell::default(),
            passed: RefCell::default(),
            opaque: RefCell::default(),
            permissions: RefCell::default(),
            is_inexact: Cell::default(),
            alias: Cell::default(),
        }
    }

    /// Returns the current op. In an external function's meaning, this is the call if there is one,
    /// and otherwise the declaration.
    pub fn op(&self) -> Op {
        self.op.get()
    }

    /// Returns the current op as the kind `K`, without checking.
    pub fn op_as<K: OpKind>(&self) -> K {
        K::assume(self.op())
    }

    /// Returns the shape of `ty`. If `ty` has no meaning, the op has none either.
    pub fn shape(&self, ty: Type) -> Shape {
        self.translator.shapes.of(ty).unwrap_or_else(|| {
            self.require(false, &format!("its type '{}' has no meaning", self.show_type(ty)));
            Sort::BOOL.into()
        })
    }

    /// The shape of a value of type `ty`.
    pub(super) fn value_shape(&self, ty: Type) -> Shape {
        self.small(self.shape(ty))
    }

    pub(super) fn small(&self, shape: Shape) -> Shape {
        let fits = shape.scalar_count() <= MOST_SCALARS;
        self.require(fits, "one of its values is too large");
        if fits { shape } else { Sort::BOOL.into() }
    }

    /// Unless `holds` is true, reports the op as having no meaning, with `otherwise` as the reason.
    pub fn require(&self, holds: bool, otherwise: &str) {
        self.code.borrow_mut().check(holds, otherwise);
    }

    /// Ends the current block with code that has no meaning. `why` is the complete message.
    pub fn unsupported(&self, why: impl Into<String>) {
        self.end(Terminator::Unsupported(why.into()));
    }

    pub(super) fn end(&self, terminator: Terminator) {
        let stops =
            matches!(terminator, Terminator::Trap(_) | Terminator::Abort | Terminator::Exit(_));
        let breaks_promise = stops && self.site.borrow().contract.whole.contains(Promises::RETURNS);
        let broken = Terminator::Undefined("a call that promises to return ends the program");
        self.code.borrow_mut().terminate(if breaks_promise { broken } else { terminator });
    }

    pub(super) fn is_open(&self) -> bool {
        self.code.borrow().is_open()
    }

    /// Runs `build` to emit the code of `op`. If it misuses the language, emits an error that names
    /// `op` instead.
    pub(super) fn run(&self, op: Op, build: impl FnOnce()) {
        self.op.set(op);
        self.fast_math.take();
        self.site.take();
        self.is_inexact.take();
        self.alias.take();
        self.code.borrow_mut().begin_op(op);
        build();
        let fault = self.code.borrow_mut().take_fault();
        if let Some(fault) = fault {
            self.unsupported(format!(
                "'{}' has no meaning here: {fault}",
                self.name_of(op).escape_debug()
            ));
        }
    }

    /// Runs `meaning` on the current operands. Returns its results, or none if it ended the block.
    pub(super) fn apply(&self, meaning: Meaning) -> SmallVec<[Val<'m>; 2]> {
        self.results.borrow_mut().clear();
        meaning(self);
        if self.is_open() { self.take_results() } else { SmallVec::new() }
    }

    /// Returns the results that were set, grouped into the op's result shapes.
    pub(super) fn take_results(&self) -> SmallVec<[Val<'m>; 2]> {
        let scalars = self.results.borrow();
        let mut rest = scalars.iter().copied();
        let mut next = |sort| rest.next().filter(|scalar| scalar.value.sort() == sort);
        let mut fits = true;
        let mut result = |shape| {
            Val::build(self.code, shape, |sort| {
                next(sort).unwrap_or_else(|| {
                    fits = false;
                    Scalar::fresh(self.code, sort)
                })
            })
        };
        let results = self.result_shapes.borrow().iter().map(&mut result).collect();
        self.require(fits && rest.next().is_none(), "its results do not fit their types");
        results
    }

    /// Records whether `op` depends on the data layout, which determines field offsets and the
    /// widths of pointers and `index`.
    fn note_layout(&self, op: Op) {
        let depends = |ty| {
            let mut has_pointer = false;
            self.value_shape(ty).for_each_sort(|sort| has_pointer |= sort == Sort::Pointer);
            has_pointer || self.element_type(ty) == Type::INDEX
        };
        let is_opaque = self.code.borrow().has_opaque_layout;
        if is_opaque && self.operand_types(op).chain(self.result_types(op)).any(depends) {
            self.code.borrow_mut().depends_on_layout();
        }
    }

    fn translate_block(&self, block: Block) {
        for op in self.ops(block).take_while(|_| self.is_open()) {
            self.translate_op(op);
        }
        if self.is_open() {
            self.unsupported("a block has no terminator");
        }
    }

    pub(super) fn translate_op(&self, op: Op) {
        let module = self.translator.module;
        self.run(op, || {
            let Some(meaning) = module.definition(op).meaning else {
                return self.unsupported(format!(
                    "'{}' has no meaning",
                    module.name_of(op).escape_debug()
                ));
            };
            refill(&self.operands, module.operands(op).iter().map(|&operand| self.value(operand)));
            refill(&self.result_shapes, module.result_types(op).map(|ty| self.value_shape(ty)));
            if !self.code.borrow().has_fault() {
                self.note_layout(op);
                let results = self.apply_to_op(meaning);
                self.values.borrow_mut().extend(module.results(op).iter().zip(results));
            }
        });
    }
}

fn refill<T>(list: &RefCell<Vec<T>>, items: impl Iterator<Item = T>) {
    let mut list = list.borrow_mut();
    list.clear();
    list.extend(items);
}

impl Deref for Core<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.translator.module
    }
}
