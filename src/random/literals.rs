//! Random constants, most of which are edge values of their types.

use pebble_ir::Int;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// Each float type with the bits of its exponent and of its fraction.
const FLOATS: [(&str, u32, u32); 4] =
    [("f16", 5, 10), ("bf16", 8, 7), ("f32", 8, 23), ("f64", 11, 52)];

/// A literal of the scalar or vector type `ty`, without the type.
pub(super) fn literal(ty: &str, random: &mut SmallRng) -> Option<String> {
    if let Some(shape) = ty.strip_prefix("vector<").and_then(|it| it.strip_suffix('>')) {
        let (length, element) = shape.split_once('x')?;
        let length: u8 = if random.random() { 1 } else { length.parse().ok()? };
        let elements: Option<Vec<_>> = (0..length).map(|_| literal(element, random)).collect();
        let elements = elements?.join(", ");
        return Some(if length == 1 {
            format!("dense<{elements}>")
        } else {
            format!("dense<[{elements}]>")
        });
    }
    if let Some(&(_, exponent, fraction)) = FLOATS.iter().find(|it| it.0 == ty) {
        return Some(float(exponent, fraction, random));
    }
    let width: u16 = if ty == "index" { 64 } else { ty.strip_prefix('i')?.parse().ok()? };
    (width > 0).then(|| integer(width.into(), random).signed().to_string())
}

fn integer(width: u32, random: &mut SmallRng) -> Int {
    let number = |value| Int::from_i64(width, value);
    let nudge = number(*[0, 0, 0, 1, -1, 2, -2].choose(random).expect("there are options"));
    match random.random_range(0..16) {
        0..5 => number(random.random_range(-1..3)),
        5..9 => number(random.random_range(-8..12)),
        9 | 10 => Int::signed_min(width).add(&nudge),
        11 => Int::signed_max(width),
        12 => number(width.into()).add(&nudge),
        13 => number(1).shl(random.random_range(0..width)).add(&nudge),
        14 => number(1).shl(width / 2).add(&nudge),
        _ => number(random.random()),
    }
}

fn float(exponent: u32, fraction: u32, random: &mut SmallRng) -> String {
    let (bias, all) = ((1_u64 << (exponent - 1)) - 1, (1_u64 << fraction) - 1);
    let (power, bits) = match random.random_range(0..12) {
        0..3 => return format!("{:.1}", f64::from(random.random_range(-8..9)) / 2.0),
        3 | 4 => (0, 0),
        5 => (bias, 0),
        6 => (2 * bias + 1, 0),
        7 => (2 * bias + 1, 1 << (fraction - 1)),
        8 => *[(0, 1), (2 * bias, all), (bias - 2, all)].choose(random).expect("there are options"),
        // Powers of two are the limits of the integer types.
        9 | 10 => (bias + random.random_range(0..=bias.min(64)), 0),
        _ => (bias + random.random_range(0..12), random.random_range(0..=all)),
    };
    let sign = u64::from(random.random_ratio(1, 3));
    format!("0x{:X}", (sign << exponent | power) << fraction | bits)
}
