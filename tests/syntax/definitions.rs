//! The syntax of a user's dialect: each element of a format, and types and attributes.

use pebble_opt::ir::definition::{
    ANY_TYPE, AttrDef, EnumStorage, I1, I32Attr, I64ArrayAttr, Optional, ParamKind, RegionShape,
    StringAttr, TypeAttr, TypeDef, UnitAttr, same_as,
};
use pebble_opt::ir::{Context, Dialect, OpKind, Param, Traits, Type, define_enum, define_op, text};

define_enum! {
    /// Which way.
    pub enum Turn: EnumStorage::Integer(Type::I32) => { Left = 0 "left", Right = 1 "right" }
}

define_op! {
    /// Has a property of each form.
    pub struct Settings = "demo.settings" {
        attributes { name("name"): StringAttr, turn("turn"): Turn, ty("ty"): TypeAttr }
        options { count("count"): Optional<I32Attr>, sizes("sizes"): Optional<I64ArrayAttr>, loud("loud"): UnitAttr }
        .format("symbol($name) quoted($turn) (`loud` $loud^) : (`quiet`)? ($count^)? (`by` $sizes^)? `of` $ty attr-dict")
    }
}

define_op! {
    /// Has groups that vary in length.
    pub struct Gather = "demo.gather" {
        operands { gate: optional(I1), first: one(ANY_TYPE), rest: many(same_as("first")) }
        results { result: one(same_as("first")) }
        options { segments("operandSegmentSizes"): pebble_opt::ir::definition::I32ArrayAttr }
        regions { body: one(RegionShape::Any), others: many(RegionShape::Any) }
        .traits(&[Traits::NO_TERMINATOR])
        .format("$first `[` $rest `]` (`if` $gate^)? `:` type($result) (`do` $body^)? (`or` $others^)? attr-dict-with-keyword")
    }
}

define_op! {
    /// Has a mixed list, and clauses.
    pub struct Window = "demo.window" {
        operands { places: many(I1) }
        attributes { numbers("numbers"): I64ArrayAttr }
        options { count("count"): Optional<I32Attr>, loud("loud"): UnitAttr }
        .format("`at` mixed($places, $numbers) oilist(`loud` $loud | `count` `(` $count `)`) attr-dict")
    }
}

define_op! {
    /// Says too little.
    pub struct Untyped = "bad.untyped" {
        operands { input: one(ANY_TYPE) }
        .format("$input attr-dict")
    }
}

static ROW: TypeDef = TypeDef::new("demo.row")
    .params(&[("width", ParamKind::Int), ("cells", ParamKind::Types)])
    .format("`<` $width `:` $cells `>`")
    .verify(
        |_, params| {
            if params[0] == Param::Int(0) { Err("a row is not empty".into()) } else { Ok(()) }
        },
    );
#[expect(deprecated)]
static VIEW: TypeDef = TypeDef::new("demo.view").borrowed();
static TAG: AttrDef =
    AttrDef::new("demo.tag").params(&[("of", ParamKind::Type), ("value", ParamKind::Attr)]);

static DEMO: Dialect = Dialect::new("demo")
    .ops(&[Settings::DEFINITION, Gather::DEFINITION, Window::DEFINITION])
    .types(&[&ROW, &VIEW])
    .attributes(&[&TAG]);

#[track_caller]
fn is_printed_as_written(line: &str) {
    let context = Context::new([&DEMO]);
    let source = format!("module {{\n  %0 = unrealized_conversion_cast to i1\n  {line}\n}}\n");
    let module = text::parse(&context, &source).unwrap();
    assert_eq!(module.to_string(), source);
    let generic = text::print_with(&module, &crate::GENERIC);
    assert_eq!(text::parse(&context, generic).unwrap().to_string(), source);
}

#[test]
fn properties_in_a_format() {
    is_printed_as_written("demo.settings @a \"left\" quiet of i8");
    is_printed_as_written("demo.settings @\"a b\" \"right\" loud -3 by [1, 2] of () -> () {other}");
}

#[test]
fn groups_in_a_format() {
    is_printed_as_written("%1 = demo.gather %0[] : i1");
    is_printed_as_written(
        "%1 = demo.gather %0[%0, %0] if %0 : i1 or {\n  ^bb0(%arg0: i8):\n  }, {\n  } attributes {a}",
    );
    is_printed_as_written("%1 = demo.gather %0[] : i1 do {\n  ^bb0(%arg0: i8):\n  }");
}

#[test]
fn mixed_lists_and_clauses_in_a_format() {
    is_printed_as_written("demo.window at []");
    is_printed_as_written("demo.window at [-1, %0, 4] loud count(2) {other}");
    let read = |line| text::parse(&Context::new([&DEMO]), format!("demo.window at {line}"));
    assert!(read("[] count(2) loud").unwrap().to_string().contains("[] loud count(2)"));
    let error = |line| read(line).unwrap_err().message;
    assert_eq!(error("[] loud loud"), "this clause is written twice");
    assert_eq!(error("[-9223372036854775808]"), "this integer is too small");
    assert!(error("[1, ]").starts_with("expected a value or an integer"));
}

#[test]
fn types_and_attributes_with_parameters() {
    is_printed_as_written(
        "demo.settings @a \"left\" quiet of !demo.row<2 : i8, !demo.view> {t = #demo.tag<i8, [1]>}",
    );
    let error = text::parse_type(&Context::new([&DEMO]), "!demo.row<0 : i8>").unwrap_err();
    assert_eq!(error.message, "a row is not empty");
}

#[test]
fn a_borrowed_type_is_taken_but_not_returned() {
    let context = Context::new([&DEMO, &pebble_opt::dialects::func::DIALECT]);
    assert!(text::parse(&context, "func.func private @f(!demo.view)").is_ok());
    let error = text::parse(&context, "func.func private @f() -> (i8, !demo.view)").unwrap_err();
    assert!(
        error
            .message
            .ends_with("cannot return !demo.view: it could outlive the local that it points to")
    );
}

#[test]
#[should_panic = "the format of 'bad.untyped' needs `type($input)`"]
fn a_format_that_says_too_little_says_so() {
    static BAD: Dialect = Dialect::new("bad").ops(&[Untyped::DEFINITION]);
    BAD.reference();
}
