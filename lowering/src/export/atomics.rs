//! Atomic updates and fences.

use pebble_dialects::llvm::{AtomicBinOp, AtomicOrdering, AtomicRmw, CmpXchg, Fence};
use pebble_ir::{Module, Type};

use super::attributes::Alignment;
use super::writer::{Typed, Writer, emit};

impl Writer<'_> {
    pub fn atomic_update(&mut self, update: AtomicRmw) {
        let m = self.m;
        let ty = m.type_of(update.value(m));
        if !has_whole_size(m, ty) {
            self.fail("needs a value whose size is a power of 2");
        }
        let operation = AtomicBinOp::DEFINITION.keyword(update.operation(m).bits());
        emit!(self, "atomicrmw ", update.is_volatile(m).then_some("volatile "));
        emit!(self, operation.map(|it| it.trim_start_matches('_')), " ");
        self.list(m.operands(update), |w, &operand| emit!(w, Typed(operand)));
        self.ordering(update.syncscope(m), update.ordering(m), update.alignment(m));
    }

    pub fn compare_exchange(&mut self, exchange: CmpXchg) {
        let m = self.m;
        emit!(self, "cmpxchg ", exchange.is_weak(m).then_some("weak "));
        emit!(self, exchange.is_volatile(m).then_some("volatile "));
        self.list(m.operands(exchange), |w, &operand| emit!(w, Typed(operand)));
        self.ordering(exchange.syncscope(m), exchange.success_ordering(m), None);
        emit!(self, " ", AtomicOrdering::DEFINITION.keyword(exchange.failure_ordering(m).bits()));
        emit!(self, Alignment(",", exchange.alignment(m)));
    }

    pub fn fence(&mut self, fence: Fence) {
        emit!(self, "fence");
        self.ordering(fence.syncscope(self.m), fence.ordering(self.m), None);
    }
}

fn has_whole_size(m: &Module, ty: Type) -> bool {
    let lanes = super::constants::element_count(m, ty);
    lanes.is_power_of_two() && m.scalar_width(m.element_type(ty)).is_none_or(u32::is_power_of_two)
}
