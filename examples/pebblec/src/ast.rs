//! The syntax tree. The parser builds it, the checker fills in [`Expr::ty`], and the code generator reads it.

use std::fmt;

use crate::source::Offset;

#[derive(Default)]
pub struct Program<'s> {
    pub structs: Vec<Struct<'s>>,
    pub functions: Vec<Function<'s>>,
}

pub struct Struct<'s> {
    pub name: Name<'s>,
    pub fields: Vec<(Name<'s>, WrittenType<'s>)>,
}

pub struct Function<'s> {
    pub name: Name<'s>,
    pub parameters: Vec<(Name<'s>, WrittenType<'s>)>,
    pub result: WrittenType<'s>,
    pub body: Vec<Stmt<'s>>,
}

#[derive(Clone, Copy)]
pub struct Name<'s> {
    pub text: &'s str,
    pub at: Offset,
}

pub struct WrittenType<'s> {
    pub ty: Type<'s>,
    pub at: Offset,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type<'s> {
    /// The result of a function that returns nothing.
    Nothing,
    Int,
    Bool,
    Float,
    Str,
    Array(Box<Type<'s>>, u64),
    Slice(Box<Type<'s>>),
    Struct(&'s str),
}

impl Type<'_> {
    /// Whether values of this type live only in memory.
    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Array(..) | Type::Struct(_))
    }

    /// Whether values of this type can live in memory.
    pub fn is_storable(&self) -> bool {
        !matches!(self, Type::Nothing | Type::Str | Type::Slice(_))
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Nothing => f.write_str("nothing"),
            Type::Int => f.write_str("int"),
            Type::Bool => f.write_str("bool"),
            Type::Float => f.write_str("float"),
            Type::Str => f.write_str("str"),
            Type::Array(element, length) => write!(f, "[{element}; {length}]"),
            Type::Slice(element) => write!(f, "[{element}]"),
            Type::Struct(name) => f.write_str(name),
        }
    }
}

pub struct Stmt<'s> {
    pub kind: StmtKind<'s>,
    pub at: Offset,
}

pub enum StmtKind<'s> {
    /// `let` or `var`. `var x: T;` is parsed as if it had the value [`ExprKind::Zero`].
    Declare {
        name: Name<'s>,
        mutable: bool,
        ty: Option<WrittenType<'s>>,
        value: Expr<'s>,
    },
    /// `place = value`, or `place += value` and the like.
    Assign {
        place: Expr<'s>,
        operator: Option<Operator>,
        value: Expr<'s>,
    },
    /// `if` with each of its `else if`s.
    If {
        arms: Vec<(Expr<'s>, Vec<Stmt<'s>>)>,
        otherwise: Vec<Stmt<'s>>,
    },
    While {
        condition: Expr<'s>,
        body: Vec<Stmt<'s>>,
    },
    /// `for name in over..end`. Without an end, it iterates over the elements of `over`.
    For {
        name: Name<'s>,
        over: Expr<'s>,
        end: Option<Expr<'s>>,
        body: Vec<Stmt<'s>>,
    },
    Break,
    Continue,
    Return(Option<Expr<'s>>),
    Expr(Expr<'s>),
}

pub struct Expr<'s> {
    pub kind: ExprKind<'s>,
    /// Where the expression starts, which is where its trap is reported.
    pub at: Offset,
    pub ty: Type<'s>,
}

pub enum ExprKind<'s> {
    Int(i64),
    Bool(bool),
    Float(f64),
    Str(String),
    /// The value of a type whose bytes are all zero.
    Zero(Type<'s>),
    Variable(&'s str),
    Negate(Box<Expr<'s>>),
    Not(Box<Expr<'s>>),
    Binary(Operator, Box<Expr<'s>>, Box<Expr<'s>>),
    Cast(Box<Expr<'s>>, Type<'s>),
    Call(&'s str, Vec<Expr<'s>>),
    Index(Box<Expr<'s>>, Box<Expr<'s>>),
    /// `base[low..high]`, where either bound may be left out.
    Slice(Box<Expr<'s>>, Option<Box<Expr<'s>>>, Option<Box<Expr<'s>>>),
    Field(Box<Expr<'s>>, Name<'s>),
    /// `[a, b, c]`
    List(Vec<Expr<'s>>),
    /// `[element; length]`
    Repeat(Box<Expr<'s>>, u64),
    /// `Name { field: value }`
    Record(&'s str, Vec<(Name<'s>, Expr<'s>)>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

/// The binary operators by precedence, loosest first.
pub const OPERATORS: &[&[(&str, Operator)]] = {
    use Operator::*;
    &[
        &[("||", Or)],
        &[("&&", And)],
        &[("==", Eq), ("!=", Ne), ("<", Lt), ("<=", Le), (">", Gt), (">=", Ge)],
        &[("|", BitOr)],
        &[("^", BitXor)],
        &[("&", BitAnd)],
        &[("<<", Shl), (">>", Shr)],
        &[("+", Add), ("-", Sub), ("&+", WrappingAdd), ("&-", WrappingSub)],
        &[("*", Mul), ("/", Div), ("%", Rem), ("&*", WrappingMul)],
    ]
};

impl Operator {
    /// Returns the operator spelled `text`, and its precedence.
    pub fn parse(text: &str) -> Option<(Self, usize)> {
        Self::all()
            .find(|entry| entry.0 == text)
            .map(|(_, operator, precedence)| (operator, precedence))
    }

    pub fn text(self) -> &'static str {
        Self::all().find(|entry| entry.1 == self).expect("every operator is in the table").0
    }

    fn all() -> impl Iterator<Item = (&'static str, Self, usize)> {
        let levels = OPERATORS.iter().enumerate();
        levels.flat_map(|(precedence, level)| {
            level.iter().map(move |&(text, operator)| (text, operator, precedence))
        })
    }
}
