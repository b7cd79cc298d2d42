//! The dialect `t`, and shorthands for converting it.

use pebble_conversion::{Conversion, ConversionTarget, Event, Mode, Pattern};
use pebble_ir::definition::{ANY_TYPE, RegionShape, same_as};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Dialect, Module, OpKind, OpState, Traits, define_op};

macro_rules! unary {
    ($($op:ident $name:literal $(.$method:ident($argument:expr))*;)*) => {$(
        define_op! {
            pub struct $op = $name {
                operands { input: one(ANY_TYPE) }
                results { result: one(same_as("input")) }
                .format("$input attr-dict `:` type($input)")
                $(.$method($argument))*
            }
        }
    )*};
}

unary! {
    A "t.a";
    B "t.b";
    C "t.c";
    D "t.d";
    // Two flips cancel.
    Flip "t.flip".fold(|f| Some(f.defined_by::<Flip>(f.input(0))?.input(f).into()));
}

define_op! {
    pub struct Scope = "t.scope" {
        regions { body: one(RegionShape::Any) }
        .format("attr-dict-with-keyword $body")
    }
}

define_op! {
    pub struct Br = "t.br" {
        operands { passed: many(ANY_TYPE) }
        successors { dest: one }
        .traits(&[Traits::TERMINATOR])
        .format("$dest (`(` $passed^ `:` type($passed) `)`)? attr-dict")
        .successor_operands(|module, op, _| 0..module.operands(op).len())
    }
}

define_op! {
    pub struct End = "t.end" {
        operands { values: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR])
        .format("attr-dict ($values^ `:` type($values))?")
    }
}

static DIALECT: Dialect = Dialect::new("t").ops(&[
    A::DEFINITION,
    B::DEFINITION,
    C::DEFINITION,
    D::DEFINITION,
    Flip::DEFINITION,
    Scope::DEFINITION,
    Br::DEFINITION,
    End::DEFINITION,
]);

/// Parses a `t.scope` whose entry block takes `%x: i8` and continues with `body`.
pub fn scope(body: &str) -> Module {
    let text = format!("t.scope {{\n^entry(%x: i8):\n{body}\n}}");
    let context = Context::new([&DIALECT]);
    text::parse_with(&context, text, &ParseOptions::new().allow_unregistered(true))
        .unwrap_or_else(|error| panic!("{}", error.render(&context)))
}

/// The operations named in `names`, each using the one before.
pub fn chain(names: &str) -> Module {
    let mut body = String::new();
    let mut last = "%x".to_owned();
    for (index, name) in names.split_whitespace().enumerate() {
        body += &format!("%{index} = t.{name} {last} : i8\n");
        last = format!("%{index}");
    }
    scope(&format!("{body}t.end {last} : i8"))
}

/// The names of the operations in the scope, without their dialect and without `t.end`.
pub fn names(module: &Module) -> String {
    pebble_ir::verify(module).unwrap();
    let ops = module.walk(module.root()).skip(2).filter(|&op| !module.is::<End>(op));
    ops.map(|op| module.name_of(op).split_once('.').unwrap().1).collect::<Vec<_>>().join(" ")
}

/// The pattern `FROM-to-TO`, which declares what it generates.
pub fn rename<From: OpKind, To: OpKind>() -> Pattern {
    let name = format!("{}-to-{}", &From::NAME[2..], &To::NAME[2..]);
    Pattern::new(name, |op: From, rw| {
        let state = OpState::new(To::DEFINITION).operands(rw.operands(op));
        rw.replace_op_with(op, state);
        Ok(())
    })
    .generates([To::NAME])
}

/// A target in which the scope and its terminators are legal, and so are `legal`.
pub fn target(legal: &[&str]) -> ConversionTarget {
    let structure = [Scope::NAME, Br::NAME, End::NAME];
    structure.iter().chain(legal).fold(ConversionTarget::new(), |target, name| target.legal(name))
}

pub fn full(legal: &[&str], patterns: impl Into<Vec<Pattern>>) -> Conversion {
    Conversion::new(Mode::Full, target(legal), patterns.into())
}

/// The patterns tried, as `NAME` when one starts and `ok`, `no` or `undone` when it ends.
pub fn attempts(conversion: &Conversion, module: &mut Module) -> String {
    let mut words = Vec::new();
    let mut listener = |_: &Module, event: Event<'_>| {
        words.push(match event {
            Event::Trying { pattern } => pattern.map_or("fold", Pattern::name).to_owned(),
            Event::Committed => "ok".to_owned(),
            Event::Refused { rolled_back, .. } => {
                if rolled_back { "undone" } else { "no" }.to_owned()
            }
            _ => return,
        });
    };
    let _ = conversion.run_on(module, &[module.root()], Some(&mut listener));
    words.join(" ")
}

/// The errors of a conversion that must fail and leave `module` as it was.
#[track_caller]
pub fn errors(conversion: &Conversion, module: &mut Module) -> String {
    let before = module.to_string();
    let error = conversion.run(module).unwrap_err();
    assert_eq!(module.to_string(), before);
    error.diagnostics(module).iter().map(|error| error.render(module)).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected\n{part}\nin\n{text}");
}
