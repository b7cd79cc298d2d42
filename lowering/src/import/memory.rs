//! Reads the memory and address instructions.

use pebble_dialects::llvm::{self, AtomicBinOp, AtomicOrdering, GepFlags};
use pebble_ir::Type;

use super::draft::{Draft, Form, Operand};
use super::reader::{Read, Reader};

/// MLIR stores a constant `getelementptr` index inline in the op if it fits in this many bits.
const INLINE_INDEX_BITS: u32 = 29;
/// Marks a dynamic index in the list of inline indices.
const DYNAMIC: i64 = i32::MIN as i64;

impl<'a> Reader<'a> {
    pub fn alloca(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        draft.set("inalloca", self.eat("inalloca"));
        if self.at("swifterror") {
            return Err(self.unsupported(self.peek()));
        }
        let ty = self.ty()?;
        draft.set("elem_type", ty);
        let has_count = self.at_further_operand()
            && !["align", "addrspace"].iter().any(|it| self.ahead(1).is(it));
        let one = Form::Literal(self.cx.int_attr(Type::I32, 1));
        draft.push(match has_count && self.eat(",") {
            true => self.typed()?,
            false => Operand { ty: Type::I32, token: draft.token, form: one },
        });
        let implied = self.layout.measure(ty).preferred;
        self.alignment_or(draft, implied)?;
        if self.ahead(1).is("addrspace") {
            self.expect(",")?;
        }
        draft.result = Some(llvm::ptr_type_in(self.cx, self.address_space()?));
        Ok(())
    }

    pub fn load(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        let is_atomic = self.eat("atomic");
        draft.set("volatile_", self.eat("volatile"));
        let ty = self.ty()?;
        draft.push(self.expect(",").and_then(|()| self.typed())?);
        draft.result = Some(ty);
        self.access(draft, ty, is_atomic)
    }

    pub fn store(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        let is_atomic = self.eat("atomic");
        draft.set("volatile_", self.eat("volatile"));
        self.regular(draft, llvm::Form::Listed, false)?;
        draft.result = None;
        self.access(draft, draft.groups[0][0].ty, is_atomic)
    }

    fn access(&mut self, draft: &mut Draft<'a>, ty: Type, is_atomic: bool) -> Read<()> {
        if is_atomic {
            self.ordering(draft, "ordering")?;
        }
        let implied = self.layout.measure(ty).align;
        self.alignment_or(draft, implied)
    }

    pub fn atomic_update(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        draft.set("volatile_", self.eat("volatile"));
        draft.set("bin_op", self.case(AtomicBinOp::DEFINITION, "an atomic operation")?);
        draft.result = Some(self.atomic_operands(draft, "ordering")?);
        self.atomic_alignment(draft)
    }

    pub fn atomic_exchange(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        draft.set("weak", self.eat("weak"));
        draft.set("volatile_", self.eat("volatile"));
        let ty = self.atomic_operands(draft, "success_ordering")?;
        draft.set("failure_ordering", self.case(AtomicOrdering::DEFINITION, "an ordering")?);
        draft.result = Some(llvm::struct_type(self.cx, &[ty, Type::I1]));
        self.atomic_alignment(draft)
    }

    /// Reads the operands and the ordering, and returns the type of the value operand.
    fn atomic_operands(&mut self, draft: &mut Draft<'a>, ordering: &str) -> Read<Type> {
        self.regular(draft, llvm::Form::Listed, false)?;
        self.ordering(draft, ordering).map(|()| draft.groups[1][0].ty)
    }

    /// Unlike other accesses, an atomic update is aligned to its size by default.
    fn atomic_alignment(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        let implied = self.layout.measure(draft.groups[1][0].ty).size;
        self.alignment_or(draft, implied)
    }

    pub fn ordering(&mut self, draft: &mut Draft<'a>, property: &str) -> Read<()> {
        if self.eat("syncscope") {
            draft.set("syncscope", self.parenthesized(Self::string)?);
        }
        draft.set(property, self.case(AtomicOrdering::DEFINITION, "an ordering")?);
        Ok(())
    }

    fn alignment_or(&mut self, draft: &mut Draft<'a>, implied: u64) -> Read<()> {
        let implied = implied.min(1 << 32) as i64;
        draft.set("alignment", if self.eat_clause("align") { self.alignment()? } else { implied });
        Ok(())
    }

    /// Reads the number after `align`.
    pub fn alignment(&mut self) -> Read<i64> {
        let bytes: u64 =
            if self.at("(") { self.parenthesized(Self::number)? } else { self.number()? };
        if !bytes.is_power_of_two() || bytes > 1 << 32 {
            return Err(self.error(self.last(), "an alignment is a power of 2, up to 2^32"));
        }
        Ok(bytes as i64)
    }

    pub fn gep_flags(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        let mut all = 0;
        while let word @ ("inbounds" | "nusw" | "nuw") = self.word() {
            all |= GepFlags::DEFINITION.value(word).unwrap_or(0);
            self.advance();
        }
        draft.set("noWrapFlags", GepFlags::from_bits(all));
        if self.at("inrange") { Err(self.unsupported(self.peek())) } else { Ok(()) }
    }

    /// Reads what follows the flags of a `getelementptr`, using `typed` to read each operand.
    pub fn gep(
        &mut self,
        draft: &mut Draft<'a>,
        typed: fn(&mut Self) -> Read<Operand<'a>>,
    ) -> Read<()> {
        let (cx, element) = (self.cx, self.ty()?);
        self.layout.measure(element);
        let mut result = draft.push(self.expect(",").and_then(|()| typed(self))?);
        let (mut raw, mut dynamic) = (Vec::new(), Vec::new());
        while self.at_further_operand() {
            let index = self.expect(",").and_then(|()| typed(self))?;
            // The index that makes the result a vector must remain an operand, even if it is
            // constant.
            let adds_lanes = cx.shape(result).is_none() && cx.shape(index.ty).is_some();
            if adds_lanes && llvm::is_ptr(cx, result) {
                result = cx.with_element_type(index.ty, result);
            }
            let number = match index.form {
                Form::Literal(attr) if !adds_lanes => cx.as_int(cx.splat_element(attr)),
                _ => None,
            };
            let fits = |&it: &i64| matches!(it >> (INLINE_INDEX_BITS - 1), 0 | -1);
            let inline =
                number.filter(|it| it.width() <= 64).and_then(|it| it.to_i64()).filter(fits);
            raw.push(inline.unwrap_or(DYNAMIC));
            dynamic.extend(inline.is_none().then_some(index));
        }
        draft.groups.push(dynamic);
        draft.set("rawConstantIndices", cx.dense_array_attr(Type::I32, &raw));
        draft.set("elem_type", element);
        draft.result = Some(result);
        Ok(())
    }
}
