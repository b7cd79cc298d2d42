//! `vector.print`, and the print functions of MLIR's runner library that it is lowered to.

use pebble_ir::definition::{Defaulted, EnumStorage, Optional, StringAttr, TypeRule};
use pebble_ir::meaning::{Core, Output, Precision, Scalar, Sort, Stream, Term};
use pebble_ir::{Context, Dimension, Signedness, Type, TypeKind, define_enum, define_op};

use super::Specifier;
use super::types::{dimensions_of, is_vector, lane_type, size};

define_enum! {
    /// The punctuation that a `vector.print` ends with.
    pub enum Punctuation: EnumStorage::Attribute("vector.punctuation") => {
        None = 0 "no_punctuation", Newline = 1 "newline", Comma = 2 "comma", Open = 3 "open",
        Close = 4 "close",
    }
}

impl Punctuation {
    /// The function of MLIR's runner library that prints this punctuation.
    pub fn function(self) -> Option<&'static str> {
        [None, Some("printNewline"), Some("printComma"), Some("printOpen"), Some("printClose")]
            [self as usize]
    }

    /// Prints the punctuation, as part of a meaning.
    pub fn print(self, m: &Core<'_>) {
        m.print(Output::Bytes(["", "\n", ", ", "( ", " )"][self as usize].as_bytes()));
    }
}

/// A function of MLIR's runner library that prints a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NumberPrinter {
    /// `printI64`, in decimal.
    Signed,
    /// `printU64`, in decimal.
    Unsigned,
    /// `printF32` and its variants, which format like C's `%g`.
    Float(Precision),
}

impl NumberPrinter {
    /// Returns the printer for values of type `ty`, and whether an integer must be sign-extended
    /// first.
    pub fn of(cx: &Context, ty: Type) -> Option<(NumberPrinter, bool)> {
        let float = |precision| Some((NumberPrinter::Float(precision), false));
        match (ty, cx.type_kind(ty)) {
            (Type::F16, _) => float(Precision::F16),
            (Type::BF16, _) => float(Precision::BF16),
            (Type::F32, _) => float(Precision::F32),
            (Type::F64, _) => float(Precision::F64),
            (_, TypeKind::Index | TypeKind::Integer(1..=64, Signedness::Unsigned)) => {
                Some((NumberPrinter::Unsigned, false))
            }
            (_, &TypeKind::Integer(width @ 1..=64, _)) => Some((NumberPrinter::Signed, width > 1)),
            _ => None,
        }
    }

    /// Returns the function's name and parameter type. A 16-bit float is passed as its bits.
    pub fn signature(self) -> (&'static str, Type) {
        match self {
            Self::Signed => ("printI64", Type::I64),
            Self::Unsigned => ("printU64", Type::I64),
            Self::Float(Precision::F16) => ("printF16", Type::I16),
            Self::Float(Precision::BF16) => ("printBF16", Type::I16),
            Self::Float(Precision::F32) => ("printF32", Type::F32),
            Self::Float(Precision::F64) => ("printF64", Type::F64),
        }
    }

    /// Prints `value`, an `i64` or a float, as part of a meaning.
    pub fn print<'m>(self, m: &Core<'m>, value: Term<'m>) {
        match self {
            Self::Signed => m.print(Output::Decimal(value)),
            Self::Unsigned => Specifier::plain('u').write(m, Stream::Stdout, value),
            Self::Float(_) => {
                // Widening may change the sign of a NaN, but the runner prints the original sign.
                let (sort, wide) = (value.sort(), Sort::Float(Precision::F64));
                let sign = value.to_bits().lshr(i64::from(sort.width()) - 1).zext(64).shl(63);
                let magnitude = value.convert_float(wide);
                let magnitude = value.is_nan().select(magnitude.nan(), magnitude.fabs());
                Specifier::plain('g').write(m, Stream::Stdout, magnitude.to_bits() | sign);
            }
        }
    }
}

const PRINTABLE: TypeRule = TypeRule::new("a number or a vector", |cx, ty| {
    is_vector(cx, ty) || cx.scalar_width(ty).is_some()
});

define_op! {
    /// Prints a number or a vector, followed by the punctuation, which is a newline by default.
    /// Alternatively prints a string, up to its first zero byte. Printing poison is undefined
    /// behavior.
    ///
    /// A vector is printed as `( ( 1, 2 ), ( 3, 4 ) )`. A float is printed as by C's `%g`, an `index`
    /// as unsigned, and a signless integer as signed unless it is `i1`.
    ///
    /// ```mlir
    /// vector.print %v : vector<4xf32>
    /// vector.print %x : i32 punctuation <comma>
    /// vector.print str "done\n"
    /// ```
    pub struct Print = "vector.print" {
        operands { source: optional(PRINTABLE) }
        options {
            punctuation("punctuation"): Defaulted<Punctuation, 1>,
            string("stringLiteral"): Optional<StringAttr>,
        }
        .modelled(&["punctuation", "stringLiteral"])
        .format(
            "($source^ `:` type($source))? \
             oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict"
        )
        .verify(|m, op| {
            let op = Print(op);
            let has_more = op.source(m).is_some() || op.punctuation(m) != Punctuation::Newline;
            match op.string(m) {
                Some(_) if has_more => Err(m.op_error(op, "prints a string without a value or punctuation")),
                _ => Ok(()),
            }
        })
        .meaning(print)
    }
}

fn print(m: &Core<'_>) {
    let op = m.op_as::<Print>();
    if let Some(string) = op.string(m) {
        let text = m.bytes(string).split(|&byte| byte == 0).next();
        return m.print(Output::Bytes(text.unwrap_or_default()));
    }
    if let Some(source) = op.source(m) {
        let ty = m.type_of(source);
        let Some((printer, is_signed)) = NumberPrinter::of(m, lane_type(m, ty)) else {
            return m.require(false, "MLIR's runner has no function that prints its type");
        };
        let sizes = match dimensions_of(m, source) {
            [] if is_vector(m, ty) => &[Dimension::Fixed(1)],
            sizes => sizes,
        };
        print_lanes(m, sizes, m.operand(0).scalars(), &|lane| match lane.sort() {
            Sort::Bits(_) if is_signed => printer.print(m, lane.sext(64)),
            Sort::Bits(_) => printer.print(m, lane.zext(64)),
            _ => printer.print(m, lane),
        });
    }
    op.punctuation(m).print(m);
}

/// Prints `lanes` with a pair of parentheses for each of `sizes`.
fn print_lanes<'m>(
    m: &Core<'m>,
    sizes: &[Dimension],
    lanes: &[Scalar<'m>],
    print: &dyn Fn(Term<'m>),
) {
    // For each dimension, the number of lanes inside one pair of parentheses.
    let groups: Vec<usize> = sizes
        .iter()
        .rev()
        .scan(1, |group, &dimension| {
            *group *= size(dimension) as usize;
            Some(*group)
        })
        .collect();
    let punctuate = |mark: Punctuation, at: usize| {
        groups.iter().filter(|&&group| at.is_multiple_of(group)).for_each(|_| mark.print(m));
    };
    for (index, lane) in lanes.iter().enumerate() {
        if index > 0 {
            Punctuation::Comma.print(m);
        }
        punctuate(Punctuation::Open, index);
        print(lane.defined());
        punctuate(Punctuation::Close, index + 1);
    }
}
