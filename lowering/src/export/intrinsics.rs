//! Calls of LLVM's intrinsics.

use pebble_dialects::llvm::{self, Assume, Export, Func, NoAliasScopeDecl, annotations};
use pebble_ir::{Attr, Dimension, FloatFormat, Type, Value};

use super::attributes::Alignment;
use super::writer::{Typed, Writer, emit};

impl Writer<'_> {
    /// Writes the current operation as a call to the intrinsic `llvm.<name>`.
    pub fn intrinsic(&mut self, name: &str, overloaded: &[usize], export: &Export) {
        let (m, op) = (self.m, self.op);
        let assume = m.cast::<Assume>(op);
        let operands = if assume.is_some() { &m.operands(op)[..1] } else { m.operands(op) };
        let result = m.result_types(op).next();
        if let &[left, right] = operands
            && name.ends_with(".with.overflow")
        {
            let ty = m.type_of(left);
            if m.type_of(right) != ty || result != Some(llvm::with_overflow_type(m, ty)) {
                self.fail("needs two operands of one type, and a struct of that type and i1 as its result");
            }
        }

        self.check_rules(name, operands);
        let symbol = self.capture(|w| {
            emit!(w, "llvm.", name);
            result.filter(|_| export.names_result).into_iter().for_each(|ty| w.suffix(ty));
            overloaded.iter().for_each(|&index| w.suffix(m.type_of(operands[index])));
        });
        let immediate = export.immediate.and_then(|name| m.attr(op, name));
        let last = immediate.and_then(|attr| m.attr_type(attr));
        emit!(self, self.annotation(annotations::TAIL).map(|_| "tail "));
        self.mnemonic("call", &[]);
        self.result_attributes(self.kept_list("res_attrs", annotations::RESULTS), result);
        emit!(self, " ");
        self.result_type(result);
        emit!(self, " @", &*symbol, "(");
        self.arguments(operands, self.kept_list("arg_attrs", annotations::ARGUMENTS), usize::MAX);
        if let Some((attr, ty)) = immediate.zip(last) {
            emit!(self, (!operands.is_empty()).then_some(", "), ty, " ");
            self.literal(ty, attr);
        }
        emit!(self, ")");
        self.kept_attributes();
        if let Some(bundles) = assume.map(|it| it.bundles(m)).filter(|it| !it.is_empty()) {
            // LLVM accepts operand bundles on `llvm.assume` only if the condition is `true`.
            if m.constant_value(operands[0]) != Some(Attr::TRUE) {
                emit!(self, "\n  call void @llvm.assume(i1 true)");
            }
            self.check_assumptions(bundles);
            self.bundles(bundles);
        }
        self.declare_intrinsic(&symbol, operands, last);
    }

    /// Writes the current masked load, or a masked store of `stored`.
    pub fn masked_access(
        &mut self,
        stored: Option<Value>,
        (address, alignment): (Value, i64),
        mask: Value,
    ) {
        let (m, op) = (self.m, self.op);
        let loaded = m.result_types(op).next();
        emit!(self, "call ");
        self.result_type(loaded);
        emit!(self, " @llvm.masked.", if stored.is_some() { "store" } else { "load" });
        let vector = loaded.or(stored.map(|it| m.type_of(it)));
        vector.into_iter().chain([m.type_of(address)]).for_each(|ty| self.suffix(ty));
        emit!(self, "(", stored.map(|it| (Typed(it), ", ")), m.type_of(address));
        emit!(self, Alignment("", Some(alignment)), " ", address, ", ", Typed(mask));
        if let Some(ty) = loaded {
            let others = m.operands(op).get(2).copied();
            emit!(self, ", ", ty, " ", others, others.is_none().then_some("poison"));
        }
        emit!(self, ")");
    }

    pub fn scope_declaration(&mut self, declaration: NoAliasScopeDecl) {
        let scopes = self.scope_list(&[declaration.scope(self.m)]);
        emit!(self, "call void @llvm.experimental.noalias.scope.decl(metadata ", scopes, ")");
    }

    /// Records that the intrinsic `symbol` must be declared. The current operation passes it
    /// `arguments`, followed by an immediate of type `last` if there is one.
    pub fn declare_intrinsic(&mut self, symbol: &str, arguments: &[Value], last: Option<Type>) {
        let m = self.m;
        let result = m.result_types(self.op).next();
        let inputs = arguments.iter().map(|&it| m.type_of(it)).chain(last);
        let fits = match self.intrinsics.get(symbol) {
            Some(earlier) => earlier.0 == result && inputs.eq(earlier.1.iter().copied()),
            None => {
                self.intrinsics.insert(symbol.to_owned(), (result, inputs.collect()));
                self.symbols.get(m.name(symbol)).is_none_or(|op| m.is::<Func>(op))
            }
        };
        if !fits {
            self.fail(format_args!("needs '@{symbol}', which the module uses with another type"));
        }
    }

    /// Declares the intrinsics that have been called.
    pub fn intrinsic_declarations(&mut self) {
        for (symbol, (result, inputs)) in std::mem::take(&mut self.intrinsics) {
            emit!(self, "declare ");
            self.result_type(result);
            emit!(self, " @", &*symbol, "(");
            self.list(inputs, |w, input| emit!(w, input));
            emit!(self, ")\n");
        }
    }

    /// Writes the suffix that the overloaded type `ty` adds to the name of an intrinsic.
    fn suffix(&mut self, ty: Type) {
        let m = self.m;
        match llvm::as_vector(m, ty) {
            Some((Dimension::Fixed(lanes), _)) => emit!(self, ".v", lanes),
            Some((Dimension::Scalable(lanes), _)) => emit!(self, ".nxv", lanes),
            _ => emit!(self, "."),
        }
        let element = m.element_type(ty);
        match (llvm::address_space(m, element), m.float_format(element).map(FloatFormat::keyword)) {
            (Some(space), _) => emit!(self, "p", space),
            (_, Some(keyword)) => emit!(self, keyword),
            _ if m.int_width(element).is_some() => emit!(self, element),
            _ => emit!(self, "ppcf128"),
        }
    }
}
