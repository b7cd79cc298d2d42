//! `affine.parallel` and its reductions.

use std::ops::Range;

use pebble_ir::definition::{ANY_TYPE, AttrForm, Effects, EnumStorage, INDEX, RegionShape};
use pebble_ir::interfaces::Loop;
use pebble_ir::{Attr, Block, Context, Int, Module, Signedness, Type, TypeKind};
use pebble_ir::{define_enum, define_op, define_property};

use super::{Application, MapAttr, fold, meaning, syntax, verify};
use crate::scf::only_block;

define_enum! {
    /// How an `affine.parallel` combines values.
    pub enum Reduction: EnumStorage::Integer(Type::I64) => {
        AddF = 0 "addf", AddI = 1 "addi", AndI = 2 "andi", Assign = 3 "assign",
        MaximumF = 4 "maximumf", MaxS = 6 "maxs", MaxU = 7 "maxu", MinimumF = 8 "minimumf",
        MinS = 10 "mins", MinU = 11 "minu", MulF = 12 "mulf", MulI = 13 "muli", OrI = 14 "ori",
    }
}

impl Reduction {
    /// The keyword of the reduction, without the quotes.
    pub fn keyword(self) -> &'static str {
        Reduction::DEFINITION.keyword(self as u32).unwrap_or_default()
    }

    /// Whether the reduction applies to values of type `ty`.
    pub fn accepts(self, cx: &Context, ty: Type) -> bool {
        use Reduction::*;
        match (self, cx.type_kind(ty)) {
            (Assign, _) | (AddI | AndI | MulI | OrI, TypeKind::Integer(..)) => true,
            (MaxS | MinS, &TypeKind::Integer(_, sign)) => sign == Signedness::Signed,
            (MaxU | MinU, &TypeKind::Integer(_, sign)) => sign == Signedness::Unsigned,
            (AddF | MaximumF | MinimumF | MulF, _) => cx.float_format(ty).is_some(),
            _ => false,
        }
    }

    /// The identity element of the reduction for type `ty`. `assign` has none.
    pub fn identity(self, cx: &Context, ty: Type) -> Option<Attr> {
        use Reduction::*;
        let float = |value| Some(cx.float_attr(ty, cx.float_format(ty)?.nearest(value)));
        let int = |make: fn(u32) -> Int| {
            let width = cx
                .scalar_width(ty)
                .filter(|&it| (1..=pebble_ir::text::limits::CONSTANT_WIDTH).contains(&it));
            Some(cx.wide_int_attr(ty, make(width?)))
        };
        match self {
            AddF => float(0.0),
            MulF => float(1.0),
            MaximumF => float(f64::NEG_INFINITY),
            MinimumF => float(f64::INFINITY),
            AddI | OrI | MaxU => int(|width| Int::from_i64(width, 0)),
            MulI => int(|width| Int::from_i64(width, 1)),
            AndI | MinU => int(|width| Int::from_i64(width, -1)),
            MaxS => int(Int::signed_min),
            MinS => int(Int::signed_max),
            Assign => None,
        }
    }
}

define_property! {
    /// How many results of a map belong to each counter.
    pub struct Groups("a dense tensor of i32", AttrForm::Any) -> Vec<usize> = |cx, attr| {
        let sizes = cx.dense_elements(attr).filter(|all| all.len() <= pebble_ir::text::limits::RESULT_COUNT)?;
        let size = |it| cx.as_int(it).filter(|_| cx.attr_type(it) == Some(Type::I32))?.to_i64()?.try_into().ok();
        sizes.map(size).collect()
    };
    /// The step of each counter.
    pub struct Steps("an array of i64", AttrForm::Any) -> Vec<i64>
        = |cx, attr| cx.as_array(attr)?.iter().map(|&it| pebble_ir::definition::I64Attr::read(cx, Some(it))).collect();
    /// How each result is combined.
    pub struct Reductions("an array of reductions", AttrForm::Any) -> Vec<Reduction>
        = |cx, attr| cx.as_array(attr)?.iter().map(|&it| Reduction::read(cx, Some(it))).collect();
}

define_op! {
    /// Like `scf.parallel`, but each counter has the bounds of an `affine.for`. Each result is the
    /// reduction of one yielded value from every iteration, starting from the reduction's identity
    /// element.
    ///
    /// ```mlir
    /// %sum = affine.parallel (%i, %j) = (0, 0) to (min(symbol(%n), 8), 4) reduce ("addf") -> (f32) {
    ///   affine.yield %x : f32
    /// }
    /// ```
    pub struct Parallel = "affine.parallel" {
        operands { inputs: many(INDEX) }
        results { results: many(ANY_TYPE) }
        attributes {
            lower_map("lowerBoundsMap"): MapAttr,
            upper_map("upperBoundsMap"): MapAttr,
            lower_groups("lowerBoundsGroups"): Groups,
            upper_groups("upperBoundsGroups"): Groups,
            steps("steps"): Steps,
            reductions("reductions"): Reductions,
        }
        regions { region: one(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_parallel, syntax::print_parallel)
        .verify(verify::parallel)
        .fold(fold::parallel)
        .examples(&["func.func @f(%a: index) -> i4 {
            %c = arith.constant $c : index
            %r = affine.parallel (%i) = (%c) to (min(%a, 1)) reduce (\"addi\") -> i4 {
              %x = arith.index_cast %i : index to i4
              affine.yield %x : i4
            }
            return %r : i4
        }"])
        .interfaces(&[&Loop::ALL_REGIONS])
        .meaning(meaning::parallel)
        .modelled(&[
            "lowerBoundsMap", "upperBoundsMap", "lowerBoundsGroups", "upperBoundsGroups", "steps",
            "reductions",
        ])
    }
}

impl Parallel {
    /// The block that runs on each iteration. Its arguments are the counters.
    pub fn body(self, module: &Module) -> Block {
        only_block(module, self.region(module))
    }

    /// The lower bounds of all counters, and their upper bounds.
    pub fn bounds(self, module: &Module) -> [Application; 2] {
        let (lower, upper) = self.inputs(module).split_at(self.lower_map(module).inputs());
        [
            Application::new(self.lower_map(module).clone(), lower),
            Application::new(self.upper_map(module).clone(), upper),
        ]
    }

    /// Returns, for each counter, the ranges of results in the two [bounds](Self::bounds) that
    /// belong to it.
    pub fn groups(self, module: &Module) -> Vec<[Range<usize>; 2]> {
        let sizes = self.lower_groups(module).into_iter().zip(self.upper_groups(module));
        let next = |last: &mut [Range<usize>; 2], (lower, upper)| {
            *last = [last[0].end..last[0].end + lower, last[1].end..last[1].end + upper];
            Some(last.clone())
        };
        sizes.scan([0..0, 0..0], next).collect()
    }
}
