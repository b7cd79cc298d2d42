//! Generates code for statements.

use pebble_opt::dialects::{func, pebble};
use pebble_opt::ir::Value;

use super::{Generator, Variable};
use crate::ast::*;

impl<'s> Generator<'_, 's> {
    pub(super) fn block(&mut self, statements: &[Stmt<'s>]) {
        let (scope, carried) = (self.variables.enter(), self.carried.len());
        for statement in statements {
            if self.is_reachable {
                self.statement(statement);
            }
        }
        self.variables.leave(scope);
        self.carried.truncate(carried);
    }

    fn statement(&mut self, Stmt { kind, at }: &Stmt<'s>) {
        self.at(*at);
        match kind {
            StmtKind::Declare { name, mutable, value, .. } => {
                let variable = self.declare(*mutable, value);
                self.variables.declare(name.text, variable);
            }
            StmtKind::Assign { place, operator, value } => self.assign(place, *operator, value),
            StmtKind::If { arms, otherwise } => {
                let done = self.label();
                for (condition, body) in arms {
                    let (condition, next) = (self.value(condition), self.label());
                    self.guard(condition, true, next);
                    self.block(body);
                    self.jump(done);
                    self.resume(next);
                }
                self.block(otherwise);
                self.jump(done);
                self.resume(done);
            }
            StmtKind::While { condition, body } => {
                let (test, done) = (self.label(), self.label());
                self.jump(test);
                self.resume(test);
                // Emit no exit test for `while true`, since the checker assumes that only `break`
                // ends it.
                if !matches!(condition.kind, ExprKind::Bool(true)) {
                    let condition = self.value(condition);
                    self.guard(condition, true, done);
                }
                self.loops.push((test, done));
                self.block(body);
                self.loops.pop();
                self.jump(test);
                self.resume(done);
            }
            StmtKind::For { name, over, end: Some(end), body } => {
                let (start, end) = (self.value(over), self.value(end));
                self.count(start, end, |this, counter| this.block_with(name, counter, body));
            }
            StmtKind::For { name, over, end: None, body } => {
                let (Type::Array(element, _) | Type::Slice(element)) = &over.ty else {
                    unreachable!("the checker has found a sequence")
                };
                let sequence = self.borrow(over);
                let (start, end) = (self.int(0), self.length(&over.ty, sequence));
                self.count(start, end, |this, index| {
                    let place = this.b.value(pebble::Element::new(sequence, index));
                    let item = this.read(element, place);
                    this.block_with(name, item, body);
                });
            }
            StmtKind::Continue => self.jump(self.loops[self.loops.len() - 1].0),
            StmtKind::Break => self.jump(self.loops[self.loops.len() - 1].1),
            StmtKind::Return(value) => self.leave_function(value.as_ref()),
            StmtKind::Expr(expr) => drop(self.evaluate(expr)),
        }
    }

    fn block_with(&mut self, name: &Name<'s>, value: Value, body: &[Stmt<'s>]) {
        let scope = self.variables.enter();
        self.variables.declare(name.text, Variable::Fixed(value));
        self.block(body);
        self.variables.leave(scope);
    }

    fn declare(&mut self, mutable: bool, initial: &Expr<'s>) -> Variable {
        let (value, ty) = (self.value(initial), &initial.ty);
        if !mutable || ty.is_aggregate() {
            Variable::Fixed(value)
        } else if ty.is_storable() {
            let place = self.local(ty);
            self.write(ty, value, place);
            Variable::InMemory(place)
        } else {
            self.carried.push(value);
            Variable::Carried(self.carried.len() - 1)
        }
    }

    fn assign(&mut self, target: &Expr<'s>, operator: Option<Operator>, source: &Expr<'s>) {
        if let ExprKind::Variable(name) = target.kind
            && let Some(&Variable::Carried(index)) = self.variables.get(name)
        {
            self.carried[index] = self.value(source);
            return;
        }
        let place = self.place(target);
        let value = match operator {
            Some(operator) => {
                let (old, operand) = (self.read(&target.ty, place), self.value(source));
                self.at(target.at);
                self.binary(operator, &target.ty, old, operand)
            }
            None => self.borrow(source),
        };
        self.write(&target.ty, value, place);
    }

    pub(super) fn leave_function(&mut self, result: Option<&Expr<'s>>) {
        let value = match (result, self.result_slot) {
            (Some(result), Some(slot)) => {
                let value = self.borrow(result);
                self.write(&result.ty, value, slot);
                None
            }
            (Some(result), None) => self.evaluate(result),
            (None, _) => None,
        };
        let value = value.or_else(|| self.is_main.then(|| self.int(0)));
        self.b.create(func::Return::new(value.as_slice()));
        self.is_reachable = false;
    }
}
