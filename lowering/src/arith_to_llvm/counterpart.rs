//! Operations that become one `llvm` operation on the same operands.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::{arith, llvm};
use pebble_ir::{Attr, Context, Module, Op, OpDef, OpKind, OpParts};

use super::arithmetic_type;

/// The maximum number of properties of any `llvm` counterpart.
const MOST_PROPERTIES: usize = 2;

/// Pairs operations of a dialect with those of `llvm`.
macro_rules! counterparts {
    ($dialect:ident: $($from:ident => $to:ident),* $(,)?) => {
        &[$(($dialect::$from::DEFINITION, llvm::$to::DEFINITION)),*]
    };
}
pub(crate) use counterparts;

pub(crate) type Table = &'static [(&'static OpDef, &'static OpDef)];

pub(super) static COUNTERPARTS: Table = counterparts! {
    arith:
    AddI => Add, SubI => Sub, MulI => Mul,
    DivSI => SDiv, DivUI => UDiv, RemSI => SRem, RemUI => URem,
    AndI => And, OrI => Or, XOrI => XOr, ShLI => Shl, ShRSI => AShr, ShRUI => LShr,
    MaxSI => SMax, MaxUI => UMax, MinSI => SMin, MinUI => UMin,
    CmpI => ICmp, CmpF => FCmp,
    AddF => FAdd, SubF => FSub, MulF => FMul, DivF => FDiv, RemF => FRem, NegF => FNeg,
    MaximumF => Maximum, MinimumF => Minimum, MaxNumF => MaxNum, MinNumF => MinNum,
    ExtSI => SExt, ExtUI => ZExt, TruncI => Trunc, ExtF => FPExt, TruncF => FPTrunc,
    SIToFP => SIToFP, UIToFP => UIToFP, FPToSI => FPToSI, FPToUI => FPToUI,
};

pub(crate) fn patterns(table: Table, types: &TypeConverter) -> Vec<Pattern> {
    let pattern = |&(from, to): &(&'static OpDef, &'static OpDef)| {
        let name = format!("{}-to-llvm", from.name.trim_start_matches("arith.").replace('.', "-"));
        let counterpart = Counterpart::new(from, to);
        let lower =
            move |op, operands: &_, rw: &mut Rewriter<'_>| counterpart.lower(op, operands, rw);
        Pattern::untyped(name, from.name, Some(types), lower).generates([to.name])
    };
    table.iter().map(pattern).collect()
}

/// An `llvm` operation, and how to fill in its properties. Property names are resolved once, on
/// construction.
struct Counterpart {
    definition: &'static OpDef,
    /// How each property of the original op is translated, indexed by its slot.
    properties: Vec<Carry>,
    /// Whether discardable attributes are copied. MLIR drops those of a comparison.
    keeps_attributes: bool,
}

/// How a property is translated. The number is its slot in the counterpart.
#[derive(Clone, Copy)]
enum Carry {
    /// Both dialects use the same attribute.
    Unchanged(usize),
    Overflow(usize),
    FastMath(usize),
    /// The `llvm` float casts have no flags property, so MLIR leaves the `arith` flags on them as
    /// an attribute.
    FastMathAsAttribute,
    /// The rounding mode is dropped. It must be to nearest, ties to even, as in LLVM.
    Rounding,
}

impl Counterpart {
    fn new(from: &OpDef, to: &'static OpDef) -> Counterpart {
        assert!(to.properties.len() <= MOST_PROPERTIES);
        let slot = |name| to.property_slot(name).expect("the counterpart has this property");
        let properties = from.properties.iter().map(|property| match property.name {
            "overflowFlags" => Carry::Overflow(slot("overflowFlags")),
            "fastmath" => to
                .property_slot("fastmathFlags")
                .map_or(Carry::FastMathAsAttribute, Carry::FastMath),
            "roundingmode" => Carry::Rounding,
            name => Carry::Unchanged(slot(name)),
        });
        let keeps_attributes = from.property_slot("predicate").is_none();
        Counterpart { definition: to, properties: properties.collect(), keeps_attributes }
    }

    fn lower(&self, op: Op, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
        let (from, to) = (rw.type_of(rw.operand(op, 0)), rw.type_of(rw.result(op, 0)));
        let result = arithmetic_type(rw, to)?;
        if from != to {
            arithmetic_type(rw, from)?;
        }
        let mut properties = [None; MOST_PROPERTIES];
        let mut attributes =
            if self.keeps_attributes { rw.attributes(op) } else { Attr::EMPTY_DICTIONARY };
        let stored = rw.stored_properties(op);
        for (&carry, &property) in self.properties.iter().zip(stored) {
            let Some(property) = property else { continue };
            match carry {
                Carry::Unchanged(slot) => properties[slot] = Some(property),
                Carry::Overflow(slot) => properties[slot] = Some(overflow(rw, op)),
                Carry::FastMath(slot) => properties[slot] = Some(fast_math(rw, op)),
                Carry::FastMathAsAttribute => {
                    attributes = with_entry(rw, attributes, "fastmath", property)
                }
                Carry::Rounding if super::expand::directed_rounding(rw, op).is_some() => {
                    return Err("it does not round to nearest, ties to even".into());
                }
                Carry::Rounding => {}
            }
        }
        // This is a hot path and nothing needs to be inferred, so it bypasses `OpState`.
        let parts = OpParts {
            operands: operands.all(),
            result_types: &[result],
            properties: if stored.is_empty() { &[] } else { &properties },
            attributes,
            ..OpParts::new(rw.op_name_of(self.definition), rw.current_location())
        };
        let point = rw.point();
        let new = rw.create_op(&parts, Some(point));
        rw.replace_op(op, &[rw.result(new, 0)]);
        Ok(())
    }
}

fn overflow(module: &Module, op: Op) -> Attr {
    module.enum_attr(llvm::OverflowFlags::DEFINITION, arith::OverflowFlags::of(module, op).bits())
}

/// The fast-math flags of `op`, as an attribute of `llvm`.
pub(crate) fn fast_math(module: &Module, op: Op) -> Attr {
    use arith::FastMathFlags as From;
    use llvm::FastMathFlags as To;
    let pairs = [
        (From::REASSOC, To::REASSOC),
        (From::NNAN, To::NNAN),
        (From::NINF, To::NINF),
        (From::NSZ, To::NSZ),
        (From::ARCP, To::ARCP),
        (From::CONTRACT, To::CONTRACT),
        (From::AFN, To::AFN),
    ];
    let flags = From::of(module, op);
    let set = pairs.into_iter().filter(|&(from, _)| flags.contains(from));
    module.enum_attr(To::DEFINITION, set.fold(To::NONE, |all, (_, to)| all | to).bits())
}

fn with_entry(context: &Context, dictionary: Attr, key: &str, value: Attr) -> Attr {
    let others = context.as_dictionary(dictionary).unwrap_or_default();
    context.dictionary_attr([&[(context.name(key), value)], others].concat())
}
