//! The table that defines one operation.

use std::ops::Range;

use super::{
    Absence, AttrForm, AttrRule, FoldFn, Interface, TypeRule, identified_by_address, setters,
};
use crate::meaning::Meaning;
use crate::text::{Directive, OpSyntax, ParseOpFn, PrintOpFn};
use crate::{Attr, Diagnostic, Module, Op, SymbolTables};

/// The definition of one kind of operation. [`define_op!`](crate::define_op) generates it.
#[non_exhaustive]
pub struct OpDef {
    /// The full name, such as `arith.addi`.
    pub name: &'static str,
    /// The documentation, as Markdown.
    pub doc: &'static str,
    /// The groups of operands.
    pub operands: &'static [ValueGroup],
    /// The groups of results.
    pub results: &'static [ValueGroup],
    /// The properties, or inherent attributes. A property's slot is its index in this list.
    pub properties: &'static [PropertyDef],
    /// The groups of successors.
    pub successors: &'static [SuccessorDef],
    /// The groups of regions.
    pub regions: &'static [RegionDef],
    /// Facts that the verifier, printer and passes act on.
    pub traits: Traits,
    /// The operation's side effects.
    pub effects: Effects,
    /// The operations that may be its direct parent. An empty list allows any.
    pub parents: &'static [&'static str],
    /// The dialect whose prefix may be omitted directly inside the operation's regions.
    pub default_dialect: &'static str,
    /// The operation's textual syntax.
    pub syntax: OpSyntax,
    /// The directives that `custom<Name>` may refer to in the format.
    pub directives: &'static [&'static Directive],
    /// Suggests a printed name for a result by appending it to an empty string. A result without a
    /// suggestion is grouped with the named result before it, as in `%sizes:2`.
    pub result_name: Option<fn(&Module, Op, usize, &mut String)>,
    /// Verifies what the other fields cannot express. It may assume that the operation has the
    /// declared shape.
    pub verify: Option<VerifyFn>,
    /// Checks that run once everything nested in the operation is known to be valid.
    pub verify_regions: Option<VerifyFn>,
    /// Verifies the operation's symbol references, after all other checks of all operations have
    /// passed.
    pub verify_symbols: Option<VerifySymbolsFn>,
    /// Returns the range of operands that the operation passes to the successor at an index.
    pub successor_operands: Option<SuccessorOperandsFn>,
    /// For a constant operation, returns the value of its single result.
    pub constant: Option<fn(&Module, Op) -> Attr>,
    /// Simplifies the operation without creating new ones.
    pub fold: Option<FoldFn>,
    /// Example functions in which the operation folds or is rewritten, for the pattern checker.
    pub examples: &'static [&'static str],
    /// The operation's formal semantics.
    pub meaning: Option<Meaning>,
    /// The interfaces that the operation implements. [`Module::interface`] also finds attached
    /// ones.
    pub interfaces: &'static [&'static dyn Interface],
    modelled: &'static [&'static str],
    descriptive: &'static [&'static str],
    opaque: &'static [&'static str],
}

type VerifyFn = fn(&Module, Op) -> Result<(), Diagnostic>;
type VerifySymbolsFn = fn(&Module, Op, &SymbolTables) -> Result<(), Diagnostic>;
type SuccessorOperandsFn = fn(&Module, Op, usize) -> Range<usize>;

identified_by_address!(OpDef);

/// The definition shared by all unregistered operations. Its single slot holds the whole `<{...}>`.
pub(crate) static UNREGISTERED: OpDef =
    OpDef::new("<unregistered>").properties(&[PropertyDef::new(
        "<properties>",
        AttrRule::new("any attribute", |_, _| true).form(AttrForm::Any).absence(Absence::Allowed),
    )]);

impl OpDef {
    /// Creates an empty definition, with unknown effects.
    pub const fn new(name: &'static str) -> OpDef {
        OpDef {
            name,
            doc: "",
            operands: &[],
            results: &[],
            properties: &[],
            successors: &[],
            regions: &[],
            traits: Traits::empty(),
            effects: Effects::Unknown,
            parents: &[],
            default_dialect: "",
            syntax: OpSyntax::Generic,
            directives: &[],
            result_name: None,
            verify: None,
            verify_regions: None,
            verify_symbols: None,
            successor_operands: None,
            constant: None,
            fold: None,
            examples: &[],
            meaning: None,
            interfaces: &[],
            modelled: &[],
            descriptive: &[],
            opaque: &[],
        }
    }

    setters! {
        /// Sets the documentation.
        doc(doc: &'static str) = doc;
        /// Sets the operand groups. If two or more vary in length, the operation needs the property
        /// `operandSegmentSizes`, which the builder and parser fill in.
        operands(groups: &'static [ValueGroup]) = groups;
        /// Sets the result groups. At most one may vary in length.
        results(groups: &'static [ValueGroup]) = groups;
        /// Sets the properties, or inherent attributes.
        properties(properties: &'static [PropertyDef]) = properties;
        /// Sets the successor groups. Only the last may vary in length.
        successors(groups: &'static [SuccessorDef]) = groups;
        /// Sets the region groups. Only the last may vary in length.
        regions(groups: &'static [RegionDef]) = groups;
        /// Sets the side effects.
        effects(effects: Effects) = effects;
        /// Sets the operations that may be the direct parent.
        parents(names: &'static [&'static str]) = names;
        /// Sets the dialect whose prefix may be omitted directly inside the operation's regions.
        default_dialect(name: &'static str) = name;
        /// Sets the textual syntax. [`OpDef::format`] is a shorthand for the usual case.
        syntax(syntax: OpSyntax) = syntax;
        /// Sets the directives that `custom<Name>` may refer to in the format.
        directives(directives: &'static [&'static Directive]) = directives;
        /// Sets the function that suggests printed names for the results.
        result_name(suggest: fn(&Module, Op, usize, &mut String)) = Some(suggest);
        /// Sets the verifier of the operation itself.
        verify(check: VerifyFn) = Some(check);
        /// Sets the verifier that runs after the nested operations have been verified.
        verify_regions(check: VerifyFn) = Some(check);
        /// Sets the verifier of the operation's symbol references.
        verify_symbols(check: VerifySymbolsFn) = Some(check);
        /// Sets the function that returns the operands passed to each successor.
        successor_operands(range: SuccessorOperandsFn) = Some(range);
        /// Declares the operation a constant, whose value this function returns.
        constant(value: fn(&Module, Op) -> Attr) = Some(value);
        /// Sets the fold.
        fold(fold: FoldFn) = Some(fold);
        /// Sets example functions in which the operation folds or is rewritten. The pattern checker
        /// needs them if it cannot generate examples from the definition.
        examples(texts: &'static [&'static str]) = texts;
        /// Sets the operation's formal semantics.
        meaning(meaning: Meaning) = Some(meaning);
        /// Sets the [interfaces](crate::interfaces) that the operation implements.
        interfaces(tables: &'static [&'static dyn Interface]) = tables;
        /// Names the attributes that the operation's meaning fully accounts for. See [`Class`].
        modelled(names: &'static [&'static str]) = names;
        /// Names the attributes that do not affect the operation's behavior, such as hints.
        descriptive(names: &'static [&'static str]) = names;
        /// Names the attributes that are not modelled, even if the operation's meaning reads them.
        opaque(names: &'static [&'static str]) = names;
    }

    /// Sets the syntax to an assembly format, as described in [`text`](crate::text).
    #[must_use]
    pub const fn format(self, format: &'static str) -> OpDef {
        self.syntax(OpSyntax::Format(format))
    }

    /// Sets functions that parse and print the text after the name, for syntax that a format cannot
    /// express.
    #[must_use]
    pub const fn hooks(self, parse: ParseOpFn, print: PrintOpFn) -> OpDef {
        self.syntax(OpSyntax::Hooks(parse, print))
    }

    /// Adds traits.
    #[must_use]
    pub const fn traits(mut self, mut traits: &[Traits]) -> OpDef {
        while let [first, rest @ ..] = traits {
            self.traits = self.traits.union(*first);
            traits = rest;
        }
        self
    }

    /// Returns false for the placeholder definition that unregistered operations share.
    #[inline]
    pub fn is_registered(&self) -> bool {
        *self != UNREGISTERED
    }

    /// Returns the class that the definition declares for the property or attribute `name`.
    pub fn class(&self, name: &str) -> Option<Class> {
        // Pebble's core interprets these attributes itself.
        let is_structural = matches!(name, "operandSegmentSizes" | "sym_name" | "sym_visibility");
        let lists = [
            (self.opaque, Class::Opaque),
            (self.modelled, Class::Modelled),
            (self.descriptive, Class::Descriptive),
        ];
        let stated =
            lists.into_iter().find_map(|(names, class)| names.contains(&name).then_some(class));
        stated.or(is_structural.then_some(Class::Modelled))
    }

    /// Returns the slot of the property called `name`.
    #[inline]
    pub fn property_slot(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name)
    }
}

/// A typed view of one kind of operation. [`define_op!`](crate::define_op) implements it.
pub trait OpKind: Copy + Into<Op> + 'static {
    /// The definition.
    const DEFINITION: &'static OpDef;
    /// The full name.
    const NAME: &'static str;
    /// Views `op` as this kind without checking. [`Module::cast`] is the checked version.
    fn assume(op: Op) -> Self;
}

/// How a refinement check treats one of an operation's attributes.
///
/// An attribute without a declared class is modelled if the operation's meaning reads it, and
/// opaque otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// The operation's meaning accounts for the attribute.
    Modelled,
    /// The attribute is a name or a hint, which may change freely.
    Descriptive,
    /// The attribute may be carried over unchanged. If it is added, removed or changed, the verdict
    /// is unknown.
    Opaque,
}

/// How many members a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Many,
}

/// A named group of operands or results.
#[derive(Clone, Copy, Debug)]
pub struct ValueGroup {
    /// The group's name, used for its accessor and in the assembly format.
    pub name: &'static str,
    /// How many values the group has.
    pub arity: Arity,
    /// The types of those values.
    pub rule: TypeRule,
}

/// The definition of a property: an attribute that is inherent to an operation.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PropertyDef {
    /// The name in generic form, and in the assembly format.
    pub name: &'static str,
    /// The attributes that the property accepts.
    pub rule: AttrRule,
}

impl PropertyDef {
    /// Defines a property called `name`.
    pub const fn new(name: &'static str, rule: AttrRule) -> PropertyDef {
        PropertyDef { name, rule }
    }
}

/// A named group of successors.
#[derive(Clone, Copy, Debug)]
pub struct SuccessorDef {
    /// The group's name, used for its accessor and in the assembly format.
    pub name: &'static str,
    /// How many successors the group has.
    pub arity: Arity,
}

/// A named group of regions.
#[derive(Clone, Copy, Debug)]
pub struct RegionDef {
    /// The group's name, used for its accessor and in the assembly format.
    pub name: &'static str,
    /// How many regions the group has.
    pub arity: Arity,
    /// How many blocks each region has.
    pub shape: RegionShape,
}

/// How many blocks a region has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionShape {
    /// Any number.
    Any,
    /// Exactly one.
    OneBlock,
    /// None or one.
    AtMostOneBlock,
}

/// The side effects of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effects {
    /// No side effects. The operation may be erased if unused, and merged with an equal one. It may
    /// still have undefined behavior, so it must not be executed speculatively.
    None,
    /// The operation reads memory. It may be erased if unused.
    Reads,
    /// The operation allocates memory. It may be erased if unused, but not merged with an equal
    /// one.
    Allocates,
    /// The effects of the operations in its regions.
    OfRegions,
    /// The operation may write memory, print, trap or fail to terminate.
    Unknown,
}

bitflags::bitflags! {
    /// Facts about a kind of operation that the verifier, printer and passes act on.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// It ends its block.
        const TERMINATOR = 1;
        /// Its two operands can be swapped. Folding moves a constant to the right.
        const COMMUTATIVE = 1 << 1;
        /// It is isolated from above: its regions use no value defined outside them.
        const ISOLATED = 1 << 2;
        /// It is a symbol table: the operations in its single block are looked up by `sym_name`.
        const SYMBOL_TABLE = 1 << 3;
        /// It defines the symbol in its property `sym_name`.
        const SYMBOL = 1 << 4;
        /// In its regions a use may come before its definition.
        const GRAPH_REGIONS = 1 << 5;
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 6;
        /// It is a function: a symbol with a `function_type`, whose one region is its body.
        const FUNCTION = 1 << 7;
        /// It exits its region, and passes its operands to the parent operation. Directly in a
        /// function, the operands must have the function's result types, unless the operation has
        /// its own [verifier](OpDef::verify).
        const RETURN_LIKE = 1 << 8;
    }
}
