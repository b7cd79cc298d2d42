//! Calls of LLVM's intrinsics, and what they share with other calls.

use pebble_dialects::llvm::{self, Assume, Bundles};
use pebble_ir::{Attr, Dimension, FloatFormat, Type, Value};

use super::writer::{Quoted, Typed, Writer, emit};

/// The properties that become a last argument of type `i1`.
const IMMEDIATES: [&str; 3] = ["is_int_min_poison", "is_zero_poison", "isVolatile"];

impl Writer<'_> {
    /// Writes the current operation, which is `llvm.intr.` and then `name`.
    pub fn intrinsic(&mut self, name: &str) {
        let (m, op) = (self.m, self.op);
        let assume = m.cast::<Assume>(op);
        let operands = if assume.is_some() { &m.operands(op)[..1] } else { m.operands(op) };
        let result = m.result_types(op).next();
        if name.ends_with(".with.overflow") {
            let ty = m.type_of(operands[0]);
            if m.type_of(operands[1]) != ty || result != Some(llvm::with_overflow_type(m, ty)) {
                self.fail("needs two operands of one type, and a struct of that type and i1 as its result");
            }
        }
        let overloaded: &[usize] = match name {
            "assume" | "trap" => &[],
            "memcpy" | "memmove" => &[0, 1, 2],
            "memset" => &[0, 2],
            _ => &[0],
        };
        let symbol = self.capture(|w| {
            emit!(w, "llvm.", name);
            overloaded.iter().for_each(|&index| w.suffix(m.type_of(operands[index])));
        });
        let immediate = IMMEDIATES
            .iter()
            .find_map(|name| m.property(op, m.definition(op).property_slot(name)?));
        self.mnemonic("call");
        emit!(self, " ");
        self.result_type(result);
        emit!(self, " @", &*symbol, "(");
        self.arguments(operands, m.attr(op, "arg_attrs").and_then(|all| m.as_array(all)));
        emit!(
            self,
            immediate.map(|flag| if flag == Attr::TRUE { ", i1 true" } else { ", i1 false" }),
            ")"
        );
        if let Some(assume) = assume {
            self.bundles(assume.bundles(m));
        }
        if !self.intrinsics.contains_key(&symbol) {
            let declaration = self.capture(|w| {
                w.result_type(result);
                emit!(w, " @", &*symbol, "(");
                w.list(operands, |w, &operand| emit!(w, m.type_of(operand)));
                emit!(w, immediate.map(|_| ", i1"), ")");
            });
            self.intrinsics.insert(symbol, declaration);
        }
    }

    /// What an overloaded type adds to an intrinsic's name.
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

    pub fn arguments(&mut self, arguments: &[Value], attributes: Option<&[Attr]>) {
        self.list(arguments.iter().enumerate(), |w, (index, &argument)| {
            emit!(w, w.m.type_of(argument));
            w.parameter_attributes(attributes, index);
            emit!(w, " ", argument);
        });
    }

    pub fn bundles(&mut self, bundles: Bundles<'_>) {
        if bundles.is_empty() {
            return;
        }
        let m = self.m;
        emit!(self, " [ ");
        self.list(bundles.iter(), |w, (tag, operands)| {
            emit!(w, m.as_string(tag).map(|tag| Quoted(m.bytes(tag))), "(");
            w.list(operands, |w, &operand| emit!(w, Typed(operand)));
            emit!(w, ")");
        });
        emit!(self, " ]");
    }
}
