//! A case at one width: its meaning, its LLVM IR and its inputs.

use pebble_ir::meaning::Environment;
use pebble_ir::{Context, Int, text};
use pebble_refine::{Datum, End, Limits, Routine};

use crate::cases::Case;

/// What the meaning gives for one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meant {
    Bits(u128),
    Poison,
    Undefined,
}

pub struct Instance {
    pub description: String,
    pub operand_widths: Vec<u32>,
    pub result_width: u32,
    /// The operation as the function `@f`, in LLVM IR.
    pub llvm_ir: String,
    pub conditions: Vec<String>,
    routine: Routine,
}

impl Instance {
    /// Nothing if the case has no instance at `width`.
    pub fn new(case: &Case, width: u32) -> Option<Instance> {
        let fill = |text: &str| {
            let sizes = [("$T", width), ("$WIDE", 2 * width), ("$HALF", width / 2)];
            sizes.iter().fold(text.to_owned(), |text, (name, width)| {
                text.replace(name, &format!("i{width}"))
            })
        };
        let width_of = |ty: &str| fill(ty)[1..].parse::<u32>().unwrap();
        let result_width = Some(width_of(case.result)).filter(|&width| width > 0)?;
        let parameters: Vec<_> =
            case.operands.iter().zip('a'..).map(|(ty, name)| format!("%{name}: {ty}")).collect();
        let (parameters, Case { body, result, .. }) = (parameters.join(", "), case);
        let source = format!(
            "llvm.func @f({parameters}) -> {result} attributes {{always_inline}} {{\n{body}\nllvm.return %r : {result}\n}}"
        );
        let module =
            text::parse(&Context::new([&pebble_dialects::llvm::DIALECT]), fill(&source)).unwrap();
        Some(Instance {
            description: fill(body),
            operand_widths: case.operands.iter().map(|ty| width_of(ty)).collect(),
            result_width,
            llvm_ir: pebble_lowering::export::to_llvm_ir(&module).unwrap(),
            conditions: case.conditions.iter().map(|condition| fill(condition)).collect(),
            routine: Routine::named(&module, "f", Environment::default()).unwrap(),
        })
    }

    /// The meaning of an input, where nothing stands for poison.
    pub fn meant(&self, input: &[Option<u64>]) -> Meant {
        let datum = |(bits, &width): (&Option<u64>, _)| {
            bits.map_or(Datum::Poison, |bits| Datum::Int(Int::from_u64(width, bits)))
        };
        let arguments: Vec<_> = input.iter().zip(&self.operand_widths).map(datum).collect();
        match self.routine.run(&arguments, &Limits::default()).end {
            End::Undefined(_) => Meant::Undefined,
            End::Return(results) => match &results[..] {
                [Datum::Int(value)] => Meant::Bits(value.to_u128().unwrap()),
                [Datum::Poison] => Meant::Poison,
                _ => panic!("{} gives {results:?}", self.description),
            },
            end => panic!("{} ends with {end:?}", self.description),
        }
    }

    /// Calls `visit` with each way to pick one of `values(width)` for each operand.
    pub fn for_each_input(
        &self,
        values: impl Fn(u32) -> Vec<Option<u64>>,
        mut visit: impl FnMut(&[Option<u64>]),
    ) {
        let choices: Vec<_> = self.operand_widths.iter().map(|&width| values(width)).collect();
        let mut input = vec![None; choices.len()];
        for mut number in 0..choices.iter().map(Vec::len).product() {
            for (operand, choices) in input.iter_mut().zip(&choices) {
                *operand = choices[number % choices.len()];
                number /= choices.len();
            }
            visit(&input);
        }
    }
}

/// Every value up to `widest_in_full` bits. Past that, those around zero, the extremes, the width and
/// the square root of the range, and one without a pattern.
pub fn values(width: u32, widest_in_full: u32) -> Vec<Option<u64>> {
    if width <= widest_in_full {
        return (0..1 << width).map(Some).collect();
    }
    let (least, root, bits) = (1u64 << (width - 1), 1u64 << (width / 2), u64::from(width));
    let edges = [
        0,
        1,
        2,
        3,
        bits - 1,
        bits,
        bits + 1,
        root - 1,
        root,
        least - 1,
        least,
        least + 1,
        root.wrapping_neg(),
        !1,
        !0,
        0x9E37_79B9_7F4A_7C15,
    ];
    edges.map(|edge| Some(edge & (u64::MAX >> (64 - width)))).to_vec()
}
