//! Constants: literals, and the operations that a global's initializer may hold.

use pebble_dialects::llvm::{self, Filler, Gep, GepIndex, InsertValue, StructBody, StructType};
use pebble_ir::{
    Attr, AttrKind, Context, Dimension, FloatFormat, Int, Name, Resources, Type, Value,
};

use super::writer::{Quoted, Writer, emit};

/// The limit on the total number of aggregate members in the constants of a module, with splats
/// expanded.
pub(super) const MOST_MEMBERS: u64 = 1 << 25;
/// How deeply constants may nest.
const DEEPEST: usize = 300;

/// The source of a constant, or of one member of a constant.
#[derive(Clone, Copy)]
enum Source {
    Value(Value),
    /// An attribute and, for dense elements and strings, the index of the first element to use.
    Attr(Attr, u64),
}

/// A value that is inserted at a position.
type Insertion<'m> = (&'m [i64], Value);

impl<'m> Writer<'m> {
    /// Writes `value`, which must be a constant.
    pub fn constant(&mut self, value: Value) {
        self.compose(self.m.type_of(value), Source::Value(value), Vec::new(), 0);
    }

    /// Writes `attr` as a constant of type `ty`.
    pub fn literal(&mut self, ty: Type, attr: Attr) {
        match self.m.attr_kind(attr) {
            AttrKind::Dense(_, all)
                if all.len() > 1 && all.len() as u64 != element_count(self.m, ty) =>
            {
                self.mismatch(ty)
            }
            &AttrKind::Resource(of, _) if shaped_count(self.m, of) != element_count(self.m, ty) => {
                self.mismatch(ty)
            }
            _ => self.compose(ty, Source::Attr(attr, 0), Vec::new(), 0),
        }
    }

    /// Writes `source` with `insertions` applied to it. The list starts with the latest insertion.
    fn compose(
        &mut self,
        ty: Type,
        mut source: Source,
        mut insertions: Vec<Insertion<'m>>,
        depth: usize,
    ) {
        let m = self.m;
        if depth > DEEPEST {
            self.fail(format_args!("has a constant that nests over {DEEPEST} deep"));
        }
        if self.has_failed() {
            return;
        }
        if let Some(whole) = insertions.iter().position(|(position, _)| position.is_empty()) {
            source = Source::Value(insertions[whole].1);
            insertions.truncate(whole);
        }
        while let Source::Value(value) = source {
            if m.constant_value(value).is_none() && !self.spend(1) {
                return;
            }
            source = match (m.constant_value(value), m.defined_by::<InsertValue>(value)) {
                (Some(attr), _) => Source::Attr(attr, 0),
                (_, Some(insert)) if insert.position(m).is_empty() => {
                    Source::Value(insert.value(m))
                }
                (_, Some(insert)) => {
                    insertions.push((insert.position(m), insert.value(m)));
                    Source::Value(insert.container(m))
                }
                _ => return self.expression(value, depth),
            };
        }
        let Source::Attr(mut attr, start) = source else { return };
        // Dense complex numbers fill structs of two fields.
        if StructType::of(m, ty).is_some() {
            attr = dense_element(m, attr, start).unwrap_or(attr);
        }
        if !insertions.is_empty() || !self.whole(ty, attr, start) {
            self.members(ty, attr, start, insertions, depth);
        }
    }

    /// Writes `attr` if it need not be written member by member, and returns whether it did.
    fn whole(&mut self, ty: Type, attr: Attr, start: u64) -> bool {
        let m = self.m;
        let is_scalar = m.scalar_width(ty).is_some();
        match (m.attr_kind(attr), Filler::of(m, attr)) {
            (AttrKind::Integer(..) | AttrKind::Float(..), _) if is_scalar => self.number(ty, attr),
            (&AttrKind::Resource(of, key), _) if is_scalar => {
                self.resource_element(ty, of, key, start)
            }
            (AttrKind::Dense(..), _) if is_scalar => match dense_element(m, attr, start) {
                Some(element) => self.number(ty, element),
                None => self.mismatch(ty),
            },
            (AttrKind::Dense(_, all), _)
                if all.len() == 1 && is_zero(m, all[0]) && !super::types::lacks_zero(m, ty) =>
            {
                emit!(self, "zeroinitializer")
            }
            (AttrKind::Dense(_, all), _) if all.len() == 1 && llvm::as_vector(m, ty).is_some() => {
                // LLVM's parser expands the splat, so the limit still applies.
                if element_count(m, ty) > MOST_MEMBERS {
                    self.spend(u64::MAX);
                }
                emit!(self, "splat (", m.element_type(ty), " ");
                self.number(m.element_type(ty), all[0]);
                emit!(self, ")");
            }
            (AttrKind::String(text, _), _) if m.int_width(ty).is_some() => {
                match m.bytes(*text).get(start as usize) {
                    Some(&byte) => emit!(self, i64::from(byte as i8)),
                    None => self.mismatch(ty),
                }
            }
            (AttrKind::String(text, _), _)
                if llvm::as_array(m, ty) == Some((m.bytes(*text).len() as u64, Type::I8)) =>
            {
                emit!(self, "c", Quoted(m.bytes(*text)))
            }
            (AttrKind::SymbolRef(symbol, _), _) if llvm::is_ptr(m, ty) => self.address(*symbol, ty),
            (_, Some(Filler::Zero)) if super::types::lacks_zero(m, ty) => self.mismatch(ty),
            (_, Some(Filler::Zero)) if llvm::is_ptr(m, ty) => emit!(self, "null"),
            (_, Some(Filler::Zero)) => emit!(self, "zeroinitializer"),
            (_, Some(Filler::Undef)) => emit!(self, "undef"),
            (_, Some(Filler::Poison)) => emit!(self, "poison"),
            (AttrKind::Dense(..) | AttrKind::Resource(..) | AttrKind::Array(_), _) => return false,
            _ => self.mismatch(ty),
        }
        true
    }

    fn members(
        &mut self,
        ty: Type,
        attr: Attr,
        start: u64,
        mut insertions: Vec<Insertion<'m>>,
        depth: usize,
    ) {
        let m = self.m;
        let (count, open, close) =
            match (sequence(m, ty), StructType::of(m, ty).map(|parts| parts.body)) {
                (Some((length, _)), _) if llvm::as_array(m, ty).is_some() => (length, "[", "]"),
                (Some((length, _)), _) => (length, "<", ">"),
                (_, Some(StructBody::Fields { fields, packed: true })) => {
                    (fields.len() as u64, "<{ ", " }>")
                }
                (_, Some(StructBody::Fields { fields, .. })) => (fields.len() as u64, "{ ", " }"),
                _ => return self.mismatch(ty),
            };
        if !self.spend(count) {
            return;
        }
        let stride = sequence(m, ty).map_or(1, |(_, element)| element_count(m, element));
        // The sort is stable, so later insertions stay first.
        insertions.sort_by_key(|(position, _)| position[0]);
        let mut rest = &insertions[..];
        emit!(self, open);
        self.list(0..count, |w, index| {
            let member =
                llvm::member_type(m, ty, index as i64).unwrap_or_else(|| m.element_type(ty));
            let own;
            (own, rest) =
                rest.split_at(rest.partition_point(|(position, _)| position[0] == index as i64));
            let source = match m.as_array(attr) {
                Some(all) if all.len() as u64 == count => Source::Attr(all[index as usize], 0),
                Some(_) => return w.mismatch(ty),
                None => Source::Attr(attr, start.saturating_add(index.saturating_mul(stride))),
            };
            emit!(w, member, " ");
            w.compose(
                member,
                source,
                own.iter().map(|&(position, value)| (&position[1..], value)).collect(),
                depth + 1,
            );
        });
        emit!(self, close);
    }

    fn spend(&mut self, members: u64) -> bool {
        match self.members_left.checked_sub(members) {
            Some(left) => self.members_left = left,
            None => self.fail(format_args!(
                "exceeds the limit of {MOST_MEMBERS} members in all constants of the module"
            )),
        }
        !self.has_failed()
    }

    /// Writes a constant that an initializer computes, as one of LLVM's constant expressions.
    fn expression(&mut self, value: Value, depth: usize) {
        let m = self.m;
        let op = m.defining_op(value).unwrap_or(self.op);
        let operand = |w: &mut Self, value| {
            emit!(w, m.type_of(value), " ");
            w.compose(m.type_of(value), Source::Value(value), Vec::new(), depth + 1);
        };
        // Operands may be shared, so a few operations can make a huge expression.
        if !self.spend(16) {
            return;
        }
        let user = std::mem::replace(&mut self.op, op);
        if let Some(gep) = m.cast::<Gep>(op) {
            self.check_gep(gep);
            emit!(self, "getelementptr", gep.flags(m), " (", gep.elem_type(m), ", ");
            operand(self, gep.base(m));
            for index in gep.indices(m) {
                emit!(self, ", ");
                match index {
                    GepIndex::Constant(index) => emit!(self, "i32 ", i64::from(index)),
                    GepIndex::Value(index) => operand(self, index),
                }
            }
            emit!(self, ")");
        } else if let Some(export) = m.interface::<llvm::Export>(op).filter(|it| it.is_constant) {
            let name = super::instructions::instruction_name(m, op, export);
            if m.operands(op).len() == 1 {
                self.check_cast(name);
            }
            emit!(self, name, " (");
            self.list(m.operands(op), |w, &value| operand(w, value));
            emit!(self, (m.operands(op).len() == 1).then_some((" to ", m.type_of(value))), ")");
        } else if m.name_of(op).starts_with("llvm.") {
            self.fail("has no form as an LLVM constant, so a global's initializer cannot use it");
        } else {
            self.refuse_op();
        }
        self.op = user;
    }

    /// Writes the element at `index` of the resource `key` as a constant of type `ty`. The resource
    /// has the type `of`.
    fn resource_element(&mut self, ty: Type, of: Type, key: Name, index: u64) {
        let (m, element) = (self.m, self.m.element_type(of));
        let Some(width) = m.scalar_width(element).filter(|&it| it <= 128) else {
            return self.mismatch(ty);
        };
        let size = u64::from(width.div_ceil(8));
        let needed = shaped_count(m, of).saturating_mul(size);
        let blob = self.resources.get_or_init(|| Resources::of(m)).get(key);
        let Some(blob) = blob.filter(|blob| blob.len() as u64 == needed) else {
            let key = m.text(key);
            return self.fail(format_args!(
                "needs {needed} bytes in the resource '{}'",
                key.escape_debug()
            ));
        };
        let Some(bytes) = blob.chunks(size as usize).nth(index as usize) else {
            return self.mismatch(ty);
        };
        let bits = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte));
        match m.float_format(ty) {
            Some(format) if ty == element => self.float(format, bits),
            None if m.int_width(ty) == Some(width) => self.integer(&Int::from_u128(width, bits)),
            _ => self.mismatch(ty),
        }
    }

    fn number(&mut self, ty: Type, attr: Attr) {
        let m = self.m;
        match (m.attr_kind(attr), m.int_width(ty), m.float_format(ty)) {
            (AttrKind::Integer(of, value), Some(_), _) if *of == ty => self.integer(value),
            (AttrKind::Integer(..), Some(width), _) => {
                llvm::literal_int(m, attr, width).iter().for_each(|value| self.integer(value))
            }
            (&AttrKind::Float(of, bits), Some(width), _) if m.scalar_width(of) == Some(width) => {
                self.integer(&Int::from_u128(width, bits))
            }
            (&AttrKind::Float(of, bits), _, Some(format)) if of == ty => self.float(format, bits),
            _ => self.mismatch(ty),
        }
    }

    pub fn integer(&mut self, value: &Int) {
        match value.to_i64() {
            _ if value.width() == 1 => emit!(self, if value.is_zero() { "false" } else { "true" }),
            Some(value) => emit!(self, value),
            None => emit!(self, format_args!("{value}")),
        }
    }

    fn float(&mut self, format: FloatFormat, bits: u128) {
        match format {
            FloatFormat::F16 => emit!(self, format_args!("0xH{bits:04X}")),
            FloatFormat::BF16 => emit!(self, format_args!("0xR{bits:04X}")),
            FloatFormat::F32 => emit!(self, format_args!("0x{:016X}", widen(bits as u32))),
            FloatFormat::F80 => emit!(self, format_args!("0xK{bits:020X}")),
            FloatFormat::F128 => emit!(self, format_args!("0xL{:032X}", bits.rotate_left(64))),
            _ => emit!(self, format_args!("0x{bits:016X}")),
        }
    }

    fn mismatch(&mut self, ty: Type) {
        if !self.has_failed() {
            self.fail(format_args!(
                "has a constant that cannot be exported as '{}'",
                self.m.show_type(ty)
            ));
        }
    }
}

/// The length and element type of an array or a fixed-length vector.
fn sequence(cx: &Context, ty: Type) -> Option<(u64, Type)> {
    match llvm::as_vector(cx, ty) {
        Some((Dimension::Fixed(length), element)) => Some((length, element)),
        _ => llvm::as_array(cx, ty),
    }
}

fn dense_element(cx: &Context, attr: Attr, index: u64) -> Option<Attr> {
    match cx.attr_kind(attr) {
        AttrKind::Dense(_, all) if all.len() == 1 => Some(all[0]),
        AttrKind::Dense(_, all) => all.get(usize::try_from(index).ok()?).copied(),
        _ => None,
    }
}

/// The total number of elements in nested arrays and vectors, or 1 for any other type.
pub(super) fn element_count(cx: &Context, ty: Type) -> u64 {
    let nested = std::iter::successors(sequence(cx, ty), |&(_, inner)| sequence(cx, inner));
    nested.fold(1, |count, (length, _)| length.saturating_mul(count))
}

/// How many elements the tensor or vector `ty` has.
fn shaped_count(cx: &Context, ty: Type) -> u64 {
    let length = |it: &Dimension| if let Dimension::Fixed(length) = *it { length } else { 0 };
    cx.shape(ty).unwrap_or_default().iter().map(length).fold(1, u64::saturating_mul)
}

pub(super) fn is_zero(cx: &Context, attr: Attr) -> bool {
    match cx.attr_kind(attr) {
        AttrKind::Dense(_, all) | AttrKind::Array(all) => all.iter().all(|&one| is_zero(cx, one)),
        kind => matches!(kind, AttrKind::Float(_, 0)) || cx.as_int(attr).is_some_and(Int::is_zero),
    }
}

/// Converts `float` bits to the bits of the equal `double`, which is how LLVM IR writes a `float`.
/// Unlike a cast, this always preserves the payload of a NaN.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29
    } else {
        f64::from(value).to_bits()
    }
}
