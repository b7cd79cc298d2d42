//! Generates code for expressions.

use pebble_opt::dialects::arith::{self, CmpFPredicate};
use pebble_opt::dialects::func;
use pebble_opt::dialects::pebble::{self, Predicate, TrapKind};
use pebble_opt::ir::{self, Value};

use super::{Generator, Variable, result_type, symbol};
use crate::ast::*;
use crate::source::Offset;

impl<'s> Generator<'_, 's> {
    /// Generates `expr` and returns its value, or `None` for a call that returns nothing.
    pub(super) fn evaluate(&mut self, expr: &Expr<'s>) -> Option<Value> {
        match &expr.kind {
            ExprKind::Call(name, arguments) => self.call(name, arguments, &expr.ty, expr.at),
            _ => Some(self.value(expr)),
        }
    }

    /// Generates `expr` and returns its value. For an aggregate, that is a ref to a fresh copy.
    pub(super) fn value(&mut self, expr: &Expr<'s>) -> Value {
        let Expr { kind, at, ty } = expr;
        let at = *at;
        match kind {
            ExprKind::Int(value) => pebble::constant(self.at(at), ir::Type::I64, *value),
            ExprKind::Bool(value) => pebble::constant(self.at(at), ir::Type::I1, (*value).into()),
            ExprKind::Float(value) => self.float(*value),
            ExprKind::Str(text) => {
                let text = self.b.name(text);
                self.at(at).value(pebble::Str::new(text))
            }
            ExprKind::Zero(Type::Int) => self.int(0),
            ExprKind::Zero(Type::Bool) => pebble::constant(&mut self.b, ir::Type::I1, 0),
            ExprKind::Zero(Type::Float) => self.float(0.0),
            ExprKind::Zero(_) => self.local(ty),
            ExprKind::Variable(name) => match self.variable(name) {
                Variable::Fixed(value) if !ty.is_aggregate() => value,
                Variable::Fixed(place) | Variable::InMemory(place) => self.read(ty, place),
                Variable::Carried(index) => self.carried[index],
            },
            ExprKind::Index(..) | ExprKind::Field(..) => {
                let place = self.place(expr);
                self.read(ty, place)
            }
            ExprKind::Negate(operand) => {
                let operand = self.value(operand);
                let is_float = *ty == Type::Float;
                self.at(at).value(if is_float {
                    arith::NegF::new(operand)
                } else {
                    pebble::Neg::new(operand)
                })
            }
            ExprKind::Not(operand) => {
                let operand = self.value(operand);
                self.at(at).value(pebble::Not::new(operand))
            }
            ExprKind::Binary(Operator::And, left, right) => self.short_circuit(left, true, right),
            ExprKind::Binary(Operator::Or, left, right) => self.short_circuit(left, false, right),
            ExprKind::Binary(operator, left, right) => {
                let (a, b) = (self.value(left), self.value(right));
                self.at(at);
                self.binary(*operator, &left.ty, a, b)
            }
            ExprKind::Cast(operand, to) => {
                let value = self.value(operand);
                self.at(at);
                self.cast(value, &operand.ty, to)
            }
            ExprKind::Call(..) => self.evaluate(expr).expect("the checker has found a result"),
            ExprKind::Slice(base, low, high) => {
                let sequence = self.borrow(base);
                let low = low.as_ref().map(|low| self.value(low)).unwrap_or_else(|| self.int(0));
                let high = high.as_ref().map(|high| self.value(high));
                let high = high.unwrap_or_else(|| self.length(&base.ty, sequence));
                self.at(at).value(pebble::Slice::new(sequence, low, high))
            }
            ExprKind::List(elements) => {
                let array = self.local(ty);
                for (element, index) in elements.iter().zip(0..) {
                    let (value, index) = (self.borrow(element), self.int(index));
                    let place = self.b.value(pebble::Element::new(array, index));
                    self.write(&element.ty, value, place);
                }
                array
            }
            ExprKind::Repeat(element, _) => self.repeat(element, ty),
            ExprKind::Record(name, fields) => {
                let record = self.local(ty);
                for (field, initial) in fields {
                    let value = self.borrow(initial);
                    let place =
                        pebble::field(&mut self.b, record, self.structs[name].fields[field.text]);
                    self.write(&initial.ty, value, place);
                }
                record
            }
        }
    }

    /// Like [`Self::value`], but an aggregate is not copied.
    pub(super) fn borrow(&mut self, expr: &Expr<'s>) -> Value {
        if expr.ty.is_aggregate() { self.place(expr) } else { self.value(expr) }
    }

    /// Returns a ref to the memory that holds `expr`.
    pub(super) fn place(&mut self, expr: &Expr<'s>) -> Value {
        match &expr.kind {
            ExprKind::Variable(name) => match self.variable(name) {
                Variable::Fixed(place) | Variable::InMemory(place) => place,
                Variable::Carried(_) => unreachable!("a string or slice is never in memory"),
            },
            ExprKind::Index(base, index) => {
                let (sequence, index) = (self.borrow(base), self.value(index));
                self.at(expr.at).value(pebble::Element::new(sequence, index))
            }
            ExprKind::Field(base, field) => {
                let Type::Struct(name) = base.ty else {
                    unreachable!("the checker has found a struct")
                };
                let (record, index) = (self.place(base), self.structs[name].fields[field.text]);
                pebble::field(self.at(expr.at), record, index)
            }
            _ => self.value(expr),
        }
    }

    pub(super) fn length(&mut self, ty: &Type, sequence: Value) -> Value {
        match ty {
            Type::Array(_, length) => self.int(*length as i64),
            _ => self.b.value(pebble::Len::new(sequence)),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, ty: &Type, a: Value, b: Value) -> Value {
        use Operator::*;
        let compare = |int: Predicate, float: CmpFPredicate| match ty {
            Type::Float => arith::CmpF::new(a, b, float),
            _ => pebble::Cmp::new(a, b, int),
        };
        self.b.value(match (operator, ty) {
            (Add, Type::Float) => arith::AddF::new(a, b),
            (Sub, Type::Float) => arith::SubF::new(a, b),
            (Mul, Type::Float) => arith::MulF::new(a, b),
            (Div, Type::Float) => arith::DivF::new(a, b),
            (Add, _) => pebble::Add::new(a, b),
            (Sub, _) => pebble::Sub::new(a, b),
            (Mul, _) => pebble::Mul::new(a, b),
            (Div, _) => pebble::Div::new(a, b),
            (Rem, _) => pebble::Rem::new(a, b),
            (WrappingAdd, _) => pebble::WrappingAdd::new(a, b),
            (WrappingSub, _) => pebble::WrappingSub::new(a, b),
            (WrappingMul, _) => pebble::WrappingMul::new(a, b),
            (Shl, _) => pebble::Shl::new(a, b),
            (Shr, _) => pebble::Shr::new(a, b),
            (BitAnd | And, _) => pebble::And::new(a, b),
            (BitOr | Or, _) => pebble::Or::new(a, b),
            (BitXor, _) => pebble::Xor::new(a, b),
            (Eq, _) => compare(Predicate::Eq, CmpFPredicate::Oeq),
            (Ne, _) => compare(Predicate::Ne, CmpFPredicate::Une),
            (Lt, _) => compare(Predicate::Lt, CmpFPredicate::Olt),
            (Le, _) => compare(Predicate::Le, CmpFPredicate::Ole),
            (Gt, _) => compare(Predicate::Gt, CmpFPredicate::Ogt),
            (Ge, _) => compare(Predicate::Ge, CmpFPredicate::Oge),
        })
    }

    fn variable(&self, name: &str) -> Variable {
        *self.variables.get(name).expect("the checker has found the variable")
    }

    fn float(&mut self, value: f64) -> Value {
        let value = self.b.float_attr(ir::Type::F64, value.to_bits().into());
        arith::constant(&mut self.b, value)
    }

    /// Generates `&&` or `||`. The result is `right` if `left` equals `needs_right`, and otherwise
    /// `left`.
    fn short_circuit(&mut self, left: &Expr<'s>, needs_right: bool, right: &Expr<'s>) -> Value {
        let (left, result) = (self.value(left), self.carried.len());
        self.carried.push(left);
        let done = self.label();
        self.guard(left, needs_right, done);
        self.carried[result] = self.value(right);
        self.jump(done);
        self.resume(done);
        self.carried.remove(result)
    }

    fn cast(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        match (from, to) {
            (Type::Bool, _) => self.b.value(arith::ExtUI::new(value).result(ir::Type::I64)),
            (Type::Int, Type::Float) => {
                self.b.value(arith::SIToFP::new(value).result(ir::Type::F64))
            }
            (Type::Float, Type::Int) => {
                // Out of this range, and for NaN, `arith.fptosi` would give poison.
                for (predicate, limit) in [
                    (CmpFPredicate::Oge, i64::MIN as f64),
                    (CmpFPredicate::Olt, -(i64::MIN as f64)),
                ] {
                    let limit = self.float(limit);
                    let fits = self.b.value(arith::CmpF::new(value, limit, predicate));
                    self.b.create(pebble::Assert::new(fits, TrapKind::Overflow));
                }
                self.b.value(arith::FPToSI::new(value).result(ir::Type::I64))
            }
            _ => value,
        }
    }

    fn repeat(&mut self, element: &Expr<'s>, ty: &Type) -> Value {
        let array = self.local(ty);
        if !matches!(element.kind, ExprKind::Int(0) | ExprKind::Bool(false)) {
            let value = self.borrow(element);
            let (start, end) = (self.int(0), self.length(ty, array));
            self.count(start, end, |this, index| {
                let place = this.b.value(pebble::Element::new(array, index));
                this.write(&element.ty, value, place);
            });
        }
        array
    }

    fn call(&mut self, name: &str, arguments: &[Expr<'s>], ty: &Type, at: Offset) -> Option<Value> {
        if name == "len" {
            let sequence = self.borrow(&arguments[0]);
            return Some(self.length(&arguments[0].ty, sequence));
        }
        let mut values: Vec<_> = arguments.iter().map(|argument| self.value(argument)).collect();
        let slot = ty.is_aggregate().then(|| self.local(ty));
        values.extend(slot);
        let state = match name {
            "print" => pebble::Print::new(values[0]),
            "assert" => pebble::Assert::new(values[0], TrapKind::Assert),
            _ => func::Call::new(&values, self.b.name(symbol(name)))
                .results(result_type(&self.b, self.structs, name, ty).as_slice()),
        };
        let op = self.at(at).create(state);
        slot.or(self.b.results(op).iter().next().filter(|_| *ty != Type::Nothing))
    }
}
