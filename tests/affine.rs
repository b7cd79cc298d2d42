//! Affine maps through the library's interface.

use pebble_opt::ir::affine::{AffineExpr, AffineMap};
use pebble_opt::ir::text::{limits, parse_attr};
use pebble_opt::ir::{AttrKind, Context};

#[test]
fn a_map_may_still_be_made_and_read_as_text() {
    let context = Context::new([]);
    let written = context.intern_attr(AttrKind::AffineMap(context.name("(d0) -> (d0 + 1)")));
    let map = AffineMap::new(1, 0, [AffineExpr::Dimension(0) + 1]);
    assert_eq!(context.as_affine_map(written), Some(&map));
    assert_eq!(context.affine_map_attr(&map), written);

    let nonsense = context.intern_attr(AttrKind::AffineMap(context.name("(d0")));
    assert_eq!(context.as_affine_map(nonsense), None);
    assert_eq!(context.show_attr(nonsense), "affine_map<(d0>");
}

#[test]
fn maps_that_print_alike_stay_apart() {
    let context = Context::new([]);
    let [left, right] = ["(a + b) + c", "a + (b + c)"]
        .map(|sum| parse_attr(&context, &format!("affine_map<(a, b, c) -> ({sum})>")).unwrap());
    assert_eq!(context.show_attr(left), context.show_attr(right));
    assert_ne!(context.as_affine_map(left), context.as_affine_map(right));
}

#[test]
fn a_layout_has_strides_only_if_it_is_linear() {
    let context = Context::new([]);
    let strides = |result: &str| {
        let attr = parse_attr(&context, &format!("affine_map<(i, j)[n] -> ({result})>")).unwrap();
        context.as_affine_map(attr).unwrap().strides_and_offset()
    };
    assert_eq!(strides("(i * 3 + j + 1) * 2 + j"), Some((vec![Some(6), Some(3)], Some(2))));
    assert_eq!(strides("i * n + n"), Some((vec![None, Some(0)], None)));
    assert_eq!(strides("i floordiv 2 + j"), None);
    assert_eq!(strides("j, i"), None);
}

#[test]
fn expressions_have_limits() {
    let context = Context::new([]);
    let read = |result: String| parse_attr(&context, &format!("affine_map<(i, j) -> ({result})>"));
    let sum = |pairs| "i + j + ".repeat(pairs) + "1";
    assert!(read(sum(limits::AFFINE_DEPTH / 2)).is_ok());
    let bushy = (0..12).fold("i".to_owned(), |half, _| format!("({half} floordiv 2 + {half})"));
    for result in [sum(limits::AFFINE_DEPTH / 2 + 1), sum(100_000), bushy] {
        assert!(read(result).unwrap_err().message.contains("past the limit"));
    }
}
