//! The type checker. It assigns a type to every expression. Code generation cannot fail on a
//! program that it accepts.

use std::collections::{HashMap, HashSet};

use crate::ast::*;
use crate::scopes::Scopes;
use crate::source::{Offset, Result, error};

/// The maximum size of a type. Values live on the stack, so a larger one could never be used.
const MAX_BYTES: u64 = 1 << 30;
/// PIR prints a struct type in full at each use, so these limit the size and nesting of a type.
const MAX_PARTS: u64 = 10_000;
const MAX_DEPTH: u64 = 100;

pub fn check<'s>(program: &mut Program<'s>) -> Result<()> {
    let mut checker = Checker {
        structs: HashMap::new(),
        signatures: HashMap::new(),
        variables: Scopes::new(),
        result: Type::Nothing,
        loops: Vec::new(),
    };
    program.structs.iter().try_for_each(|definition| checker.declare_struct(definition))?;
    program.functions.iter().try_for_each(|function| checker.declare_function(function))?;
    program.functions.iter_mut().try_for_each(|function| checker.function(function))?;
    match program.functions.iter().find(|function| function.name.text == "main") {
        Some(main)
            if main.parameters.is_empty()
                && matches!(main.result.ty, Type::Int | Type::Nothing) =>
        {
            Ok(())
        }
        Some(main) => {
            error(main.name.at, "`main` takes no parameters, and returns `int` or nothing")
        }
        None => error(0, "this program has no `fn main()`"),
    }
}

type Fields<'s> = Vec<(&'s str, Type<'s>)>;

struct Checker<'s> {
    structs: HashMap<&'s str, (Fields<'s>, Size)>,
    /// The parameters and the result of each function.
    signatures: HashMap<&'s str, (Vec<Type<'s>>, Type<'s>)>,
    variables: Scopes<'s, Variable<'s>>,
    /// What the current function returns.
    result: Type<'s>,
    /// For each enclosing loop, whether it has a `break`.
    loops: Vec<bool>,
}

struct Variable<'s> {
    ty: Type<'s>,
    mutable: bool,
}

#[derive(Clone, Copy, Default)]
struct Size {
    bytes: u64,
    parts: u64,
    depth: u64,
}

impl Size {
    /// Returns the size of an aggregate with these contents, or an error if it exceeds a limit.
    fn enclose(self, at: Offset) -> Result<Size> {
        if self.bytes > MAX_BYTES {
            return error(at, "this type is larger than 1 GiB");
        }
        if self.parts >= MAX_PARTS || self.depth >= MAX_DEPTH {
            return error(
                at,
                format!("this type has over {MAX_PARTS} parts or {MAX_DEPTH} levels"),
            );
        }
        Ok(Size { bytes: self.bytes, parts: self.parts + 1, depth: self.depth + 1 })
    }
}

impl<'s> Checker<'s> {
    fn declare_struct(&mut self, Struct { name, fields }: &Struct<'s>) -> Result<()> {
        if self.structs.contains_key(name.text)
            || ["int", "bool", "float", "str"].contains(&name.text)
        {
            return error(name.at, format!("there is already a type named `{}`", name.text));
        }
        if fields.is_empty() {
            return error(name.at, "a struct needs at least one field");
        }
        distinct(fields.iter().map(|field| field.0))?;
        let mut total = Size::default();
        for (_, written) in fields {
            let Size { bytes, parts, depth } = self.size(&written.ty, written.at)?;
            total = Size {
                bytes: total.bytes + bytes,
                parts: total.parts + parts,
                depth: total.depth.max(depth),
            };
        }
        let fields =
            fields.iter().map(|(field, written)| (field.text, written.ty.clone())).collect();
        self.structs.insert(name.text, (fields, total.enclose(name.at)?));
        Ok(())
    }

    fn declare_function(
        &mut self,
        Function { name, parameters, result, .. }: &Function<'s>,
    ) -> Result<()> {
        if self.signatures.contains_key(name.text)
            || ["print", "assert", "len"].contains(&name.text)
        {
            return error(name.at, format!("there is already a function named `{}`", name.text));
        }
        distinct(parameters.iter().map(|parameter| parameter.0))?;
        for written in parameters.iter().map(|parameter| &parameter.1).chain([result]) {
            self.valid(&written.ty, written.at)?;
        }
        if let Type::Slice(_) = result.ty {
            return error(
                result.at,
                "a function cannot return a slice, which could outlive its array",
            );
        }
        let parameters = parameters.iter().map(|(_, written)| written.ty.clone()).collect();
        self.signatures.insert(name.text, (parameters, result.ty.clone()));
        Ok(())
    }

    fn valid(&self, ty: &Type<'s>, at: Offset) -> Result<()> {
        match ty {
            Type::Nothing | Type::Str => Ok(()),
            Type::Slice(element) => self.size(element, at).map(drop),
            _ => self.size(ty, at).map(drop),
        }
    }

    /// Returns the size of `ty`, or an error if it cannot be stored in memory.
    fn size(&self, ty: &Type<'s>, at: Offset) -> Result<Size> {
        match ty {
            Type::Bool => Ok(Size { bytes: 1, parts: 1, depth: 0 }),
            Type::Int | Type::Float => Ok(Size { bytes: 8, parts: 1, depth: 0 }),
            Type::Array(element, length) => {
                let element = self.size(element, at)?;
                Size { bytes: element.bytes.saturating_mul(*length), ..element }.enclose(at)
            }
            Type::Struct(name) => match self.structs.get(name) {
                Some((_, size)) => Ok(*size),
                None => error(
                    at,
                    format!("unknown type `{name}`; a struct can hold only the structs above it"),
                ),
            },
            _ => error(at, format!("an array, a slice or a struct cannot hold `{ty}`")),
        }
    }

    fn function(&mut self, function: &mut Function<'s>) -> Result<()> {
        self.variables = Scopes::new();
        for (name, written) in &function.parameters {
            self.variables.declare(name.text, Variable { ty: written.ty.clone(), mutable: false });
        }
        self.result = function.result.ty.clone();
        if self.block(&mut function.body)? && self.result != Type::Nothing {
            let Name { text, at } = function.name;
            return error(
                at,
                format!("`{text}` can reach its end without returning `{}`", self.result),
            );
        }
        Ok(())
    }

    /// Returns whether control can reach the end of the block.
    fn block(&mut self, statements: &mut [Stmt<'s>]) -> Result<bool> {
        let scope = self.variables.enter();
        let mut goes_on = true;
        for statement in statements {
            goes_on &= self.statement(statement)?;
        }
        self.variables.leave(scope);
        Ok(goes_on)
    }

    /// Returns whether control can reach the next statement.
    fn statement(&mut self, Stmt { kind, at }: &mut Stmt<'s>) -> Result<bool> {
        match kind {
            StmtKind::Declare { name, mutable, ty, value } => {
                if let Some(written) = ty {
                    self.valid(&written.ty, written.at)?;
                    self.expect(value, &written.ty)?;
                } else if self.infer(value)? == Type::Nothing {
                    return error(value.at, "this call returns nothing");
                }
                self.variables
                    .declare(name.text, Variable { ty: value.ty.clone(), mutable: *mutable });
            }
            StmtKind::Assign { place, operator, value } => {
                let ty = self.infer(place)?;
                self.changeable(place, "assign to")?;
                self.expect(value, &ty)?;
                if let Some(operator) = operator {
                    result_of(*operator, &ty, *at)?;
                }
            }
            StmtKind::If { arms, otherwise } => {
                let mut goes_on = false;
                for (condition, body) in arms {
                    self.expect(condition, &Type::Bool)?;
                    goes_on |= self.block(body)?;
                }
                return Ok(self.block(otherwise)? || goes_on);
            }
            StmtKind::While { condition, body } => {
                self.expect(condition, &Type::Bool)?;
                return Ok(self.loop_body(body)? || !matches!(condition.kind, ExprKind::Bool(true)));
            }
            StmtKind::For { name, over, end, body } => {
                let ty = match end {
                    Some(end) => {
                        self.expect(over, &Type::Int).and_then(|_| self.expect(end, &Type::Int))?
                    }
                    None => self.element_of(over)?,
                };
                let scope = self.variables.enter();
                self.variables.declare(name.text, Variable { ty, mutable: false });
                self.loop_body(body)?;
                self.variables.leave(scope);
            }
            StmtKind::Break | StmtKind::Continue => {
                let Some(has_break) = self.loops.last_mut() else {
                    return error(*at, "this is not inside a loop");
                };
                *has_break |= matches!(kind, StmtKind::Break);
                return Ok(false);
            }
            StmtKind::Return(Some(value)) => {
                return self.expect(value, &self.result.clone()).map(|_| false);
            }
            StmtKind::Return(None) if self.result == Type::Nothing => return Ok(false),
            StmtKind::Return(None) => {
                return error(*at, format!("this function must return `{}`", self.result));
            }
            StmtKind::Expr(expr) => drop(self.infer(expr)?),
        }
        Ok(true)
    }

    /// Returns whether the loop has a `break`.
    fn loop_body(&mut self, body: &mut [Stmt<'s>]) -> Result<bool> {
        self.loops.push(false);
        self.block(body)?;
        Ok(self.loops.pop() == Some(true))
    }

    fn changeable(&self, place: &Expr<'s>, action: &str) -> Result<()> {
        match &place.kind {
            ExprKind::Variable(name)
                if self.variables.get(name).is_some_and(|variable| variable.mutable) =>
            {
                Ok(())
            }
            ExprKind::Variable(name) => {
                error(place.at, format!("cannot {action} `{name}`, which is not a `var`"))
            }
            ExprKind::Index(base, _) if matches!(base.ty, Type::Slice(_)) => Ok(()),
            ExprKind::Index(base, _) | ExprKind::Field(base, _) => self.changeable(base, action),
            _ => error(
                place.at,
                format!("cannot {action} a temporary value; put it in a `var` first"),
            ),
        }
    }

    fn expect(&self, expr: &mut Expr<'s>, expected: &Type<'s>) -> Result<Type<'s>> {
        let found = self.infer(expr)?;
        if found == *expected {
            return Ok(found);
        }
        let hint = match (expected, &found) {
            (Type::Slice(_), Type::Array(..)) => "; `[..]` makes a slice of an array".into(),
            (Type::Int, Type::Float) | (Type::Float, Type::Int) => {
                format!("; `as {expected}` converts it")
            }
            _ => String::new(),
        };
        error(expr.at, format!("expected `{expected}`, found `{found}`{hint}"))
    }

    fn infer(&self, expr: &mut Expr<'s>) -> Result<Type<'s>> {
        let at = expr.at;
        expr.ty = match &mut expr.kind {
            ExprKind::Int(_) => Type::Int,
            ExprKind::Bool(_) => Type::Bool,
            ExprKind::Float(_) => Type::Float,
            ExprKind::Str(_) => Type::Str,
            ExprKind::Zero(ty) if ty.is_storable() => ty.clone(),
            ExprKind::Zero(ty) => {
                return error(at, format!("a variable of type `{ty}` needs a value"));
            }
            ExprKind::Variable(name) => match self.variables.get(name) {
                Some(variable) => variable.ty.clone(),
                None => return error(at, format!("unknown variable `{name}`")),
            },
            ExprKind::Negate(operand) => {
                one_of(self.infer(operand)?, &[Type::Int, Type::Float], "-", at)?
            }
            ExprKind::Not(operand) => {
                one_of(self.infer(operand)?, &[Type::Bool, Type::Int], "!", at)?
            }
            ExprKind::Binary(operator, left, right) => {
                let result = result_of(*operator, &self.infer(left)?, at)?;
                self.expect(right, &left.ty)?;
                result
            }
            ExprKind::Cast(operand, to) => match (self.infer(operand)?, &*to) {
                (Type::Int | Type::Float, Type::Int | Type::Float) | (Type::Bool, Type::Int) => {
                    to.clone()
                }
                (from, _) => return error(at, format!("cannot convert `{from}` to `{to}`")),
            },
            ExprKind::Call(name, arguments) => self.call(name, arguments, at)?,
            ExprKind::Index(base, index) => {
                let element = self.element_of(base)?;
                self.expect(index, &Type::Int)?;
                element
            }
            ExprKind::Slice(base, low, high) => {
                let element = self.element_of(base)?;
                if base.ty.is_aggregate() {
                    self.changeable(base, "slice")?;
                }
                for bound in [low, high].into_iter().flatten() {
                    self.expect(bound, &Type::Int)?;
                }
                Type::Slice(Box::new(element))
            }
            ExprKind::Field(base, field) => self.field_of(&self.infer(base)?, *field)?.clone(),
            ExprKind::List(elements) => {
                let ty = self.infer(&mut elements[0])?;
                for element in &mut elements[1..] {
                    self.expect(element, &ty)?;
                }
                self.array_of(ty, elements.len() as u64, at)?
            }
            ExprKind::Repeat(element, length) => {
                self.array_of(self.infer(element)?, *length, at)?
            }
            ExprKind::Record(name, values) => self.record(name, values, at)?,
        };
        Ok(expr.ty.clone())
    }

    fn call(&self, name: &str, arguments: &mut [Expr<'s>], at: Offset) -> Result<Type<'s>> {
        let wrong_count = |count: usize, given: usize| {
            error(
                at,
                format!(
                    "`{name}` takes {count} argument{}, not {given}",
                    if count == 1 { "" } else { "s" }
                ),
            )
        };
        match (name, arguments) {
            ("print", [value]) => {
                one_of(
                    self.infer(value)?,
                    &[Type::Int, Type::Bool, Type::Float, Type::Str],
                    name,
                    value.at,
                )?;
                Ok(Type::Nothing)
            }
            ("assert", [condition]) => self.expect(condition, &Type::Bool).map(|_| Type::Nothing),
            ("len", [sequence]) => self.element_of(sequence).map(|_| Type::Int),
            ("print" | "assert" | "len", arguments) => wrong_count(1, arguments.len()),
            (_, arguments) => {
                let Some((parameters, result)) = self.signatures.get(name) else {
                    return error(at, format!("unknown function `{name}`"));
                };
                if arguments.len() != parameters.len() {
                    return wrong_count(parameters.len(), arguments.len());
                }
                for (argument, parameter) in arguments.iter_mut().zip(parameters) {
                    self.expect(argument, parameter)?;
                }
                Ok(result.clone())
            }
        }
    }

    fn record(
        &self,
        name: &'s str,
        values: &mut [(Name<'s>, Expr<'s>)],
        at: Offset,
    ) -> Result<Type<'s>> {
        let Some((fields, _)) = self.structs.get(name) else {
            return error(at, format!("unknown struct `{name}`"));
        };
        let given = distinct(values.iter().map(|value| value.0))?;
        for (field, value) in values {
            self.expect(value, self.field_of(&Type::Struct(name), *field)?)?;
        }
        match fields.iter().find(|field| !given.contains(field.0)) {
            Some((missing, _)) => {
                error(at, format!("the field `{missing}` of `{name}` has no value"))
            }
            None => Ok(Type::Struct(name)),
        }
    }

    fn array_of(&self, element: Type<'s>, length: u64, at: Offset) -> Result<Type<'s>> {
        let array = Type::Array(Box::new(element), length);
        self.size(&array, at).map(|_| array)
    }

    fn element_of(&self, sequence: &mut Expr<'s>) -> Result<Type<'s>> {
        match self.infer(sequence)? {
            Type::Array(element, _) | Type::Slice(element) => Ok(*element),
            other => error(sequence.at, format!("expected an array or a slice, found `{other}`")),
        }
    }

    fn field_of(&self, ty: &Type<'s>, field: Name) -> Result<&Type<'s>> {
        if let Type::Struct(name) = ty
            && let Some((_, found)) =
                self.structs[name].0.iter().find(|candidate| candidate.0 == field.text)
        {
            return Ok(found);
        }
        error(field.at, format!("`{ty}` has no field `{}`", field.text))
    }
}

/// Returns the result type of `operator` on two operands of type `ty`.
fn result_of<'s>(operator: Operator, ty: &Type<'s>, at: Offset) -> Result<Type<'s>> {
    use Operator::*;
    let allowed: &[Type] = match operator {
        Add | Sub | Mul | Div | Lt | Le | Gt | Ge => &[Type::Int, Type::Float],
        Rem | WrappingAdd | WrappingSub | WrappingMul | Shl | Shr => &[Type::Int],
        BitAnd | BitOr | BitXor => &[Type::Int, Type::Bool],
        Eq | Ne => &[Type::Int, Type::Float, Type::Bool],
        And | Or => &[Type::Bool],
    };
    let ty = one_of(ty.clone(), allowed, operator.text(), at)?;
    Ok(if matches!(operator, Eq | Ne | Lt | Le | Gt | Ge) { Type::Bool } else { ty })
}

fn one_of<'s>(ty: Type<'s>, allowed: &[Type<'s>], operation: &str, at: Offset) -> Result<Type<'s>> {
    if allowed.contains(&ty) {
        return Ok(ty);
    }
    let allowed: Vec<_> = allowed.iter().map(|ty| format!("`{ty}`")).collect();
    error(at, format!("`{operation}` takes {}, not `{ty}`", allowed.join(" or ")))
}

fn distinct<'s>(names: impl Iterator<Item = Name<'s>>) -> Result<HashSet<&'s str>> {
    let mut seen = HashSet::new();
    for name in names {
        if !seen.insert(name.text) {
            return error(name.at, format!("`{}` appears twice", name.text));
        }
    }
    Ok(seen)
}
