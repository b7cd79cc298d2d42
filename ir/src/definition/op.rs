//! The table that defines one operation.

use std::ops::Range;

use super::{
    Absence, AttrForm, AttrRule, FoldFn, Interface, TypeRule, identified_by_address, setters,
};
use crate::meaning::Meaning;
use crate::text::{Directive, OpSyntax, ParseOpFn, PrintOpFn};
use crate::{Attr, Diagnostic, Module, Op, SymbolTables};

/// Everything that is known of one kind of operation. [`define_op!`](crate::define_op) writes it.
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
    /// Its own attributes. A property's slot is its index here.
    pub properties: &'static [PropertyDef],
    /// The groups of successors.
    pub successors: &'static [SuccessorDef],
    /// The groups of regions.
    pub regions: &'static [RegionDef],
    /// Facts that the verifier, printer and passes act on.
    pub traits: Traits,
    /// What it does besides giving results.
    pub effects: Effects,
    /// The operations that may hold it directly; any, if none is listed.
    pub parents: &'static [&'static str],
    /// The dialect whose prefix may be left out directly inside its regions.
    pub default_dialect: &'static str,
    /// How it is written.
    pub syntax: OpSyntax,
    /// What `custom<Name>` may name in its format.
    pub directives: &'static [&'static Directive],
    /// Suggests a printed name for a result, by pushing it to an empty string. A result without a
    /// suggestion joins the named one before it, as in `%sizes:2`.
    pub result_name: Option<fn(&Module, Op, usize, &mut String)>,
    /// Checks what the rest of this table cannot say. The operation has the declared shape.
    pub verify: Option<VerifyFn>,
    /// Checks that run once everything nested in the operation is known to be valid.
    pub verify_regions: Option<VerifyFn>,
    /// Checks the symbols it refers to, once every operation is otherwise known to be valid.
    pub verify_symbols: Option<VerifySymbolsFn>,
    /// The operands that it passes to a successor's arguments.
    pub successor_operands: Option<SuccessorOperandsFn>,
    /// The value of its one result, if the operation is a constant.
    pub constant: Option<fn(&Module, Op) -> Attr>,
    /// Simplifies it without making operations.
    pub fold: Option<FoldFn>,
    /// Functions in which it folds or is rewritten, for the pattern checker.
    pub examples: &'static [&'static str],
    /// What it does.
    pub meaning: Option<Meaning>,
    /// The interfaces that it implements itself. [`Module::interface`] also finds attached ones.
    pub interfaces: &'static [&'static dyn Interface],
    modelled: &'static [&'static str],
    descriptive: &'static [&'static str],
    opaque: &'static [&'static str],
}

type VerifyFn = fn(&Module, Op) -> Result<(), Diagnostic>;
type VerifySymbolsFn = fn(&Module, Op, &SymbolTables) -> Result<(), Diagnostic>;
type SuccessorOperandsFn = fn(&Module, Op, usize) -> Range<usize>;

identified_by_address!(OpDef);

/// Shared by all unregistered operations. Its one slot holds the whole `<{...}>`.
pub(crate) static UNREGISTERED: OpDef =
    OpDef::new("<unregistered>").properties(&[PropertyDef::new(
        "<properties>",
        AttrRule::new("any attribute", |_, _| true).form(AttrForm::Any).absence(Absence::Allowed),
    )]);

impl OpDef {
    /// An operation with nothing in it and unknown effects.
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
        /// Lists the groups of operands. With two that vary in length, the operation needs the
        /// property `operandSegmentSizes`, which the builder and parser fill in.
        operands(groups: &'static [ValueGroup]) = groups;
        /// Lists the groups of results, of which one may vary in length.
        results(groups: &'static [ValueGroup]) = groups;
        /// Lists its own attributes.
        properties(properties: &'static [PropertyDef]) = properties;
        /// Lists the groups of successors, of which the last may vary in length.
        successors(groups: &'static [SuccessorDef]) = groups;
        /// Lists the groups of regions, of which the last may vary in length.
        regions(groups: &'static [RegionDef]) = groups;
        /// Says what it does besides giving results.
        effects(effects: Effects) = effects;
        /// Lists the operations that may hold it directly.
        parents(names: &'static [&'static str]) = names;
        /// Names the dialect whose prefix may be left out directly inside its regions.
        default_dialect(name: &'static str) = name;
        /// Says how it is written, where [`OpDef::format`] cannot.
        syntax(syntax: OpSyntax) = syntax;
        /// Lists what `custom<Name>` may name in its format.
        directives(directives: &'static [&'static Directive]) = directives;
        /// Suggests printed names for its results.
        result_name(suggest: fn(&Module, Op, usize, &mut String)) = Some(suggest);
        /// Adds a check of the operation itself.
        verify(check: VerifyFn) = Some(check);
        /// Adds a check of what is nested in it.
        verify_regions(check: VerifyFn) = Some(check);
        /// Adds a check of the symbols it refers to.
        verify_symbols(check: VerifySymbolsFn) = Some(check);
        /// Says which operands it passes to each successor.
        successor_operands(range: SuccessorOperandsFn) = Some(range);
        /// Makes it a constant with this value.
        constant(value: fn(&Module, Op) -> Attr) = Some(value);
        /// Says how it folds.
        fold(fold: FoldFn) = Some(fold);
        /// Lists functions in which it folds or is rewritten. The pattern checker needs them where
        /// it cannot make its own from this table.
        examples(texts: &'static [&'static str]) = texts;
        /// Says what it does.
        meaning(meaning: Meaning) = Some(meaning);
        /// Lists the [interfaces](crate::interfaces) that it implements.
        interfaces(tables: &'static [&'static dyn Interface]) = tables;
        /// Names the attributes that its meaning accounts for in full. See [`Class`].
        modelled(names: &'static [&'static str]) = names;
        /// Names the attributes that have no bearing on what it does, such as hints.
        descriptive(names: &'static [&'static str]) = names;
        /// Names the attributes that are not modelled, even if its meaning looks at them.
        opaque(names: &'static [&'static str]) = names;
    }

    /// Says how it is written, in the assembly format of [`text`](crate::text).
    #[must_use]
    pub const fn format(self, format: &'static str) -> OpDef {
        self.syntax(OpSyntax::Format(format))
    }

    /// Reads and writes what follows its name by hand, where a format cannot.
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

    /// Whether this is a real definition, not the stand-in for unregistered operations.
    #[inline]
    pub fn is_registered(&self) -> bool {
        *self != UNREGISTERED
    }

    /// The class that it states for its property or other attribute `name`.
    pub fn class(&self, name: &str) -> Option<Class> {
        // The core itself acts on these.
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

    /// The slot of the property called `name`.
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
    /// Views `op` as this kind without looking. [`Module::cast`] looks.
    fn assume(op: Op) -> Self;
}

/// How a check of refinement treats one of an operation's attributes.
///
/// One with no stated class is modelled if the operation's meaning asks for it, and opaque if not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// The meaning accounts for it.
    Modelled,
    /// It is a name or a hint, which may change freely.
    Descriptive,
    /// It may be carried over unchanged. A check is unknown if it is added, removed or changed.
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
    /// The name of its accessor, and in the assembly format.
    pub name: &'static str,
    /// How many values it has.
    pub arity: Arity,
    /// The types of those values.
    pub rule: TypeRule,
}

/// One of an operation's own attributes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PropertyDef {
    /// The name in generic form, and in the assembly format.
    pub name: &'static str,
    /// What it may hold.
    pub rule: AttrRule,
}

impl PropertyDef {
    /// A property called `name`.
    pub const fn new(name: &'static str, rule: AttrRule) -> PropertyDef {
        PropertyDef { name, rule }
    }
}

/// A named group of successors.
#[derive(Clone, Copy, Debug)]
pub struct SuccessorDef {
    /// The name of its accessor, and in the assembly format.
    pub name: &'static str,
    /// How many blocks it has.
    pub arity: Arity,
}

/// A named group of regions.
#[derive(Clone, Copy, Debug)]
pub struct RegionDef {
    /// The name of its accessor, and in the assembly format.
    pub name: &'static str,
    /// How many regions it has.
    pub arity: Arity,
    /// How many blocks each has.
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

/// What an operation does besides giving results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effects {
    /// Nothing: it can go if unused, and two equal ones are one. It may still have undefined
    /// behavior, so it may not be moved to where it would not have run.
    None,
    /// It reads memory: it can go if unused.
    Reads,
    /// It makes fresh memory: it can go if unused, but two equal ones differ.
    Allocates,
    /// Whatever the operations in its regions do.
    OfRegions,
    /// It may write, print, trap or never end.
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
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 2;
        /// The operations in its one block are looked up by `sym_name`.
        const SYMBOL_TABLE = 1 << 3;
        /// It defines the symbol in its property `sym_name`.
        const SYMBOL = 1 << 4;
        /// In its regions a use may come before its definition.
        const GRAPH_REGIONS = 1 << 5;
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 6;
        /// It is a function: a symbol with a `function_type`, whose one region is its body.
        const FUNCTION = 1 << 7;
        /// It leaves its region, handing its operands to the operation around it. Directly in a
        /// function they must have its result types, unless it has a [check](OpDef::verify) of its own.
        const RETURN_LIKE = 1 << 8;
    }
}
