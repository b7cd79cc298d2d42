//! Writes each operation as one LLVM instruction.

use pebble_dialects::llvm::{
    self, Alloca, AtomicOrdering, Export, FCmp, FCmpPredicate, FastMathFlags, Form, Gep, GepFlags,
    GepIndex, ICmp, ICmpPredicate, Load, OverflowFlags, ShuffleVector, Store,
};
use pebble_ir::definition::{Class, Property};
use pebble_ir::{Dimension, Module, Name, Op, Type, Value};

use super::attributes::Alignment;
use super::writer::{Piece, Quoted, Typed, Writer, emit};

/// Unit properties, each with its keyword.
type Flags = &'static [(&'static str, &'static str)];

pub(super) fn instruction_name(m: &Module, op: Op, export: &Export) -> &'static str {
    export.name.unwrap_or_else(|| {
        let name = m.definition(op).name;
        let after_dialect = || name.split_once('.').unwrap_or_default().1;
        let own = name.strip_prefix("llvm.").unwrap_or_else(after_dialect);
        own.strip_prefix("intr.").unwrap_or(own)
    })
}

impl Piece for GepFlags {
    fn write(self, w: &mut Writer<'_>) {
        let signed = if self.contains(GepFlags::INBOUNDS) { " inbounds" } else { " nusw" };
        emit!(
            w,
            self.contains(GepFlags::NUSW).then_some(signed),
            self.contains(GepFlags::NUW).then_some(" nuw")
        );
    }
}

impl Writer<'_> {
    pub fn instruction(&mut self, op: Op) {
        let m = self.m;
        self.op = op;
        let definition = m.definition(op);
        let export = m.interface::<Export>(op);
        if definition.constant.is_some()
            && export.is_none()
            && llvm::DIALECT.ops.contains(&definition)
        {
            return;
        }
        if export.is_none()
            && (m.is::<llvm::DbgDeclare>(op)
                || m.is::<llvm::DbgValue>(op)
                || m.is::<llvm::DbgLabel>(op))
        {
            return;
        }
        emit!(self, "  ", m.results(op).iter().next().map(|result| (result, " = ")));
        match export {
            Some(export) => self.regular(export),
            None => self.irregular(op),
        }
        // A branch has already written its metadata, before the blocks of its split edges.
        if m.successors(op).is_empty() {
            self.attachments();
        }
        emit!(self, "\n");
    }

    fn regular(&mut self, export: &Export) {
        let (m, op) = (self.m, self.op);
        let (name, operands) = (instruction_name(m, op, export), m.operands(op));
        if !m.stored_properties(op).is_empty() {
            self.refuse_unwritten(export);
        }
        match (export.form, operands, m.results(op).len()) {
            (Form::Binary, &[left, right], 1) => {
                self.mnemonic(name, export.flags);
                emit!(self, " ", Typed(left), ", ", right);
            }
            (Form::Cast, [_], 1) => self.cast(name, export.flags),
            (Form::Listed, _, 0 | 1) => self.plain(name, export.flags),
            (Form::Intrinsic(overloaded), _, 0 | 1)
                if overloaded.iter().all(|&it| it < operands.len()) =>
            {
                self.intrinsic(name, overloaded, export)
            }
            _ => self.fail(format_args!("does not have the operands and results of '{name}'")),
        }
    }

    /// Fails if the current operation has a property that would be lost.
    fn refuse_unwritten(&mut self, export: &Export) {
        let definition = self.m.definition(self.op);
        let is_call = matches!(export.form, Form::Intrinsic(_));
        let is_written = |name: &str| {
            matches!(name, "overflowFlags" | "fastmathFlags" | "operandSegmentSizes")
                || if is_call {
                    name == "arg_attrs" || export.immediate == Some(name)
                } else {
                    export.flags.iter().any(|flag| flag.0 == name)
                }
        };
        self.refuse_properties(|name| {
            !is_written(name)
                && !export.promises.contains(&name)
                && definition.class(name) != Some(Class::Descriptive)
        });
    }

    /// Writes an operation of the `llvm` dialect whose instruction has a syntax of its own.
    fn irregular(&mut self, op: Op) {
        let m = self.m;
        if let Some(load) = m.cast(op) {
            self.load(load)
        } else if let Some(store) = m.cast(op) {
            self.store(store)
        } else if m.is::<llvm::Br>(op) || m.is::<llvm::CondBr>(op) || m.is::<llvm::Switch>(op) {
            self.branch(op)
        } else if let Some(compare) = m.cast::<ICmp>(op) {
            self.comparison("icmp", ICmpPredicate::DEFINITION.keyword(compare.predicate(m).bits()))
        } else if let Some(compare) = m.cast::<FCmp>(op) {
            self.comparison("fcmp", FCmpPredicate::DEFINITION.keyword(compare.predicate(m).bits()))
        } else if let Some(call) = m.cast(op) {
            self.call(call)
        } else if let Some(gep) = m.cast(op) {
            self.gep(gep)
        } else if let Some(exit) = m.cast::<llvm::Return>(op) {
            emit!(self, "ret ", exit.value(m).map(Typed), exit.value(m).is_none().then_some("void"))
        } else if let Some(extract) = m.cast::<llvm::ExtractValue>(op) {
            self.member("extractvalue", extract.position(m))
        } else if let Some(insert) = m.cast::<llvm::InsertValue>(op) {
            self.member("insertvalue", insert.position(m))
        } else if let Some(alloca) = m.cast(op) {
            self.alloca(alloca)
        } else if let Some(shuffle) = m.cast(op) {
            self.shuffle(shuffle)
        } else if m.is::<llvm::Assume>(op) {
            self.intrinsic("assume", &[], &Export::new(Form::Intrinsic(&[])))
        } else if let Some(load) = m.cast::<llvm::MaskedLoad>(op) {
            self.masked_access(None, (load.address(m), load.alignment(m)), load.mask(m))
        } else if let Some(store) = m.cast::<llvm::MaskedStore>(op) {
            self.masked_access(
                Some(store.value(m)),
                (store.address(m), store.alignment(m)),
                store.mask(m),
            )
        } else if let Some(update) = m.cast(op) {
            self.atomic_update(update)
        } else if let Some(exchange) = m.cast(op) {
            self.compare_exchange(exchange)
        } else if let Some(fence) = m.cast(op) {
            self.fence(fence)
        } else if let Some(asm) = m.cast(op) {
            self.inline_assembly(asm)
        } else if let Some(call) = m.cast(op) {
            self.named_intrinsic(call)
        } else if let Some(next) = m.cast::<llvm::VaArg>(op) {
            self.require_size(m.type_of(next.result(m)));
            emit!(self, "va_arg ", Typed(next.list(m)), ", ", m.type_of(next.result(m)))
        } else if let Some(declaration) = m.cast::<llvm::NoAliasScopeDecl>(op) {
            self.scope_declaration(declaration)
        } else {
            self.refuse_op()
        }
    }

    fn member(&mut self, name: &str, position: &[i64]) {
        self.plain(name, &[]);
        match position {
            [] => self.fail("needs a position that is not empty in LLVM IR"),
            _ if position.iter().any(|&index| index > u32::MAX.into()) => {
                self.fail("needs a position below 2^32 in LLVM IR")
            }
            _ => position.iter().for_each(|&index| emit!(self, ", ", index)),
        }
    }

    /// Writes `name` and the current operation's flags.
    pub fn mnemonic(&mut self, name: &str, flags: Flags) {
        let (m, op) = (self.m, self.op);
        emit!(self, name);
        self.kept_flags();
        for (property, &stored) in m.definition(op).properties.iter().zip(m.stored_properties(op)) {
            match property.name {
                _ if stored.is_none() => {}

                "overflowFlags" => {
                    let flags = OverflowFlags::read(m, stored).unwrap_or_default();
                    emit!(
                        self,
                        flags.contains(OverflowFlags::NUW).then_some(" nuw"),
                        flags.contains(OverflowFlags::NSW).then_some(" nsw")
                    );
                }
                "fastmathFlags" => {
                    self.fast_math(FastMathFlags::read(m, stored).unwrap_or_default())
                }
                other => {
                    emit!(self, flags.iter().find(|flag| flag.0 == other).map(|flag| (" ", flag.1)))
                }
            }
        }
    }

    /// Writes the fast-math `flags`. LLVM allows them on a call or a select only if its result is a
    /// float or a vector of floats.
    pub fn fast_math(&mut self, flags: FastMathFlags) {
        let m = self.m;
        let is_float = |ty| m.float_format(m.element_type(ty)).is_some();
        if m.is::<FCmp>(self.op) || m.result_types(self.op).any(is_float) {
            let set = FastMathFlags::DEFINITION
                .cases
                .iter()
                .filter(|(_, bit)| bit.is_power_of_two() && flags.bits() & bit != 0);
            set.for_each(|&(keyword, _)| emit!(self, " ", keyword));
        }
    }

    /// Writes an instruction that lists its operands with their types.
    fn plain(&mut self, name: &str, flags: Flags) {
        let m = self.m;
        if m.is::<llvm::Select>(self.op) && m.type_of(m.operand(self.op, 0)) != Type::I1 {
            self.check_same_lanes();
        }
        self.mnemonic(name, flags);
        emit!(self, (!m.operands(self.op).is_empty()).then_some(" "));
        self.list(m.operands(self.op), |w, &operand| emit!(w, Typed(operand)));
    }

    fn comparison(&mut self, name: &str, predicate: Option<&str>) {
        let (m, op) = (self.m, self.op);
        self.mnemonic(name, &[]);
        emit!(
            self,
            " ",
            predicate.map(|keyword| keyword.trim_start_matches('_')),
            " ",
            Typed(m.operand(op, 0)),
            ", ",
            m.operand(op, 1)
        );
    }

    fn cast(&mut self, name: &str, flags: Flags) {
        let (m, op) = (self.m, self.op);
        let (operand, to) = (m.operand(op, 0), m.type_of(m.result(op, 0)));
        if m.type_of(operand) == to {
            return emit!(self, "bitcast ", Typed(operand), " to ", to);
        }
        self.check_cast(name);
        self.plain(name, flags);
        emit!(self, " to ", to);
    }

    /// Checks LLVM's rules for the cast `name`, which are stricter than those of MLIR's verifier.
    pub fn check_cast(&mut self, name: &str) {
        let (m, op) = (self.m, self.op);
        let (from, to) = (m.type_of(m.operand(op, 0)), m.type_of(m.result(op, 0)));
        let width = |ty| match m.element_type(ty) {
            element if llvm::is_ptr(m, element) => None,
            // `ppc_fp128` is the only numeric type without a built-in float format.
            element => Some(m.scalar_width(element).map_or(128, u64::from)),
        };
        let size = |ty| match llvm::as_vector(m, ty) {
            Some((Dimension::Fixed(lanes), _)) => {
                (width(ty).unwrap_or(1).saturating_mul(lanes), false)
            }
            Some((Dimension::Scalable(lanes), _)) => {
                (width(ty).unwrap_or(1).saturating_mul(lanes), true)
            }
            _ => (width(ty).unwrap_or(1), false),
        };
        match name {
            "bitcast"
                if from != to && llvm::as_target(m, from).or(llvm::as_target(m, to)).is_some() =>
            {
                self.fail("cannot cast a target extension type")
            }
            "bitcast" if size(from) != size(to) => self.fail("changes the number of bits"),
            "bitcast" => {}
            "addrspacecast" if from == to => {
                self.fail("needs two different address spaces in a constant")
            }
            "trunc" | "fptrunc" if width(to) >= width(from) => {
                self.fail("needs a result that is narrower than its operand")
            }
            "fpext" if width(to) <= width(from) => {
                self.fail("needs a result that is wider than its operand")
            }
            _ => self.check_same_lanes(),
        }
    }

    fn check_same_lanes(&mut self) {
        let (m, op) = (self.m, self.op);
        if m.shape(m.type_of(m.operand(op, 0))) != m.shape(m.type_of(m.result(op, 0))) {
            self.fail("needs as many lanes in its result as in its first operand");
        }
    }

    fn shuffle(&mut self, shuffle: ShuffleVector) {
        let m = self.m;
        let (length, element) =
            llvm::as_vector(m, m.type_of(shuffle.first(m))).expect("it is verified");
        let length = match length {
            Dimension::Scalable(_) => Dimension::Scalable(shuffle.mask(m).len() as u64),
            _ => Dimension::Fixed(shuffle.mask(m).len() as u64),
        };
        if llvm::as_vector(m, m.type_of(shuffle.result(m))) != Some((length, element)) {
            self.fail(
                "needs a result with the element type of its operands and the length of its mask",
            );
        }
        self.plain("shufflevector", &[]);
        emit!(self, ", ", m.with_element_type(m.type_of(shuffle.result(m)), Type::I32));
        let Some((Dimension::Fixed(lanes), _)) = llvm::as_vector(m, m.type_of(shuffle.first(m)))
        else {
            return emit!(self, " zeroinitializer");
        };
        if lanes >= 1 << 30 {
            self.fail("needs operands of fewer than 2^30 lanes in LLVM IR");
        }
        emit!(self, " <");
        self.list(shuffle.mask(m), |w, &lane| match u64::try_from(lane) {
            Ok(lane) if lane / 2 >= lanes => {
                w.fail(format_args!("picks lane {lane}, which neither operand has"))
            }
            Ok(lane) => emit!(w, "i32 ", lane),
            Err(_) => emit!(w, "i32 poison"),
        });
        emit!(self, ">");
    }

    fn alloca(&mut self, alloca: Alloca) {
        let m = self.m;
        self.require_size(alloca.elem_type(m));
        emit!(
            self,
            "alloca ",
            alloca.inalloca(m).then_some("inalloca "),
            alloca.elem_type(m),
            ", ",
            Typed(alloca.count(m)),
            Alignment(",", alloca.alignment(m))
        );
        let space = llvm::address_space(m, m.type_of(alloca.result(m)));
        if let Some(needed) = self.stack_space.filter(|&needed| Some(needed) != space) {
            self.fail(format_args!("needs a result in address space {needed} on this target"));
        }
        if let Some(space @ 1..) = space {
            emit!(self, ",");
            self.address_space(space);
        }
    }

    fn load(&mut self, load: Load) {
        let m = self.m;
        self.require_size(m.type_of(load.result(m)));
        self.access("load", load.ordering(m), load.is_volatile(m));
        emit!(self, m.type_of(load.result(m)), ", ", Typed(load.address(m)));
        self.ordering(load.syncscope(m), load.ordering(m), load.alignment(m));
    }

    fn store(&mut self, store: Store) {
        let m = self.m;
        self.require_size(m.type_of(store.value(m)));
        self.access("store", store.ordering(m), store.is_volatile(m));
        emit!(self, Typed(store.value(m)), ", ", Typed(store.address(m)));
        self.ordering(store.syncscope(m), store.ordering(m), store.alignment(m));
    }

    fn access(&mut self, name: &str, ordering: AtomicOrdering, is_volatile: bool) {
        emit!(
            self,
            name,
            (ordering != AtomicOrdering::NotAtomic).then_some(" atomic"),
            is_volatile.then_some(" volatile"),
            " "
        );
    }

    pub fn ordering(
        &mut self,
        scope: Option<Name>,
        ordering: AtomicOrdering,
        alignment: Option<i64>,
    ) {
        if let Some(scope) = scope {
            emit!(self, " syncscope(", Quoted(self.m.bytes(scope)), ")");
        }
        if ordering != AtomicOrdering::NotAtomic {
            emit!(self, " ", AtomicOrdering::DEFINITION.keyword(ordering.bits()));
            if alignment == Some(0) {
                self.fail("needs an alignment other than 0 to be atomic");
            }
        }
        emit!(self, Alignment(",", alignment));
    }

    pub fn check_gep(&mut self, gep: Gep) {
        let m = self.m;
        let (base, result, element) =
            (m.type_of(gep.base(m)), m.type_of(gep.result(m)), gep.elem_type(m));
        self.require_size(element);
        if llvm::StructType::of(m, element).is_some() && self.holds_special(element) {
            self.fail(format_args!("cannot index '{}' in LLVM IR", m.show_type(element)));
        }
        let lanes = |&value: &Value| m.shape(m.type_of(value));
        let mut vectors = m.operands(gep).iter().filter_map(lanes).peekable();
        if vectors.peek().copied() != m.shape(result)
            || vectors.any(|lanes| Some(lanes) != m.shape(result))
            || m.element_type(base) != m.element_type(result)
        {
            self.fail(
                "needs a result in its base's address space, with as many lanes as each vector operand",
            );
        }
    }

    fn gep(&mut self, gep: Gep) {
        let m = self.m;
        self.check_gep(gep);
        emit!(self, "getelementptr", gep.flags(m), " ", gep.elem_type(m), ", ", Typed(gep.base(m)));
        gep.indices(m).for_each(|index| match index {
            GepIndex::Constant(index) => emit!(self, ", i32 ", i64::from(index)),
            GepIndex::Value(index) => emit!(self, ", ", Typed(index)),
        });
    }
}
