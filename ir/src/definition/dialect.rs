//! A dialect, and the definitions of its types and attributes.

use super::{
    Attachment, EnumDef, Interface, ModuleAttributeFn, OpDef, identified_by_address, setters,
};
use crate::meaning::Meaning;
use crate::meaning::TypeMeaning;
use crate::text::{Parsed, Parser, Printer};
use crate::{Attr, Builder, Context, Param, Scope, Type, Value};

/// Builds the operation that gives a constant, if the dialect has one for it.
pub type ConstantFn = fn(&mut Builder<'_>, Attr, Type) -> Option<Value>;

/// A named group of definitions, to be kept in a `static`.
#[non_exhaustive]
pub struct Dialect {
    /// The prefix of its names.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
    /// Its operations.
    pub ops: &'static [&'static OpDef],
    /// Its types.
    pub types: &'static [&'static TypeDef],
    /// Its attributes, besides enumerations.
    pub attributes: &'static [&'static AttrDef],
    /// Its enumerations that are stored as attributes of their own.
    pub enums: &'static [&'static EnumDef],
    /// Whether attributes with its prefix but no definition pass through as text.
    pub opaque_attributes: bool,
    /// Turns what its operations fold to into an operation.
    pub constant: Option<ConstantFn>,
    /// Checks and explains the attributes of a module that have its prefix.
    pub module_attribute: Option<ModuleAttributeFn>,
    /// How the names of its annotations start, and the meaning of an operation that has one.
    pub annotations: Option<(&'static str, Meaning)>,
    /// The implementations of interfaces that it gives to operations and types.
    pub attachments: &'static [Attachment],
    /// What the hooks of its operations need to see.
    pub scope: Scope,
    /// Whether what its syntax hooks give for one operation may be reused for others.
    pub has_cacheable_syntax: bool,
    /// Whether its checks of symbols read nothing around the operation that they check.
    pub has_local_symbol_checks: bool,
}

impl Dialect {
    /// A dialect with nothing in it.
    pub const fn new(name: &'static str) -> Dialect {
        Dialect {
            name,
            doc: "",
            ops: &[],
            types: &[],
            attributes: &[],
            enums: &[],
            opaque_attributes: false,
            constant: None,
            module_attribute: None,
            annotations: None,
            attachments: &[],
            scope: Scope::Module,
            has_cacheable_syntax: false,
            has_local_symbol_checks: false,
        }
    }

    /// Promises that the verifiers, folds and other hooks of its operations keep within
    /// [`Scope::Function`]. A module is divided among threads only if every dialect says so.
    #[must_use]
    pub const fn function_scoped(mut self) -> Dialect {
        self.scope = Scope::Function;
        self
    }

    /// Promises that each [`verify_symbols`](OpDef::verify_symbols) reads only the types and
    /// attributes of its operation, and the symbols that it looks up. A function can then be printed
    /// and freed before those that it calls have been through the passes, which saves memory.
    #[must_use]
    pub const fn local_symbol_checks(mut self) -> Dialect {
        self.has_local_symbol_checks = true;
        self
    }

    /// Makes the discardable attributes whose names start with `prefix` bear on what its operations mean.
    /// For an operation that has one, `meaning` runs in place of its own. Any that it does not read is opaque.
    #[must_use]
    pub const fn annotations(mut self, prefix: &'static str, meaning: Meaning) -> Dialect {
        self.annotations = Some((prefix, meaning));
        self
    }

    /// Promises that the [syntax hooks](crate::text::OpSyntax::Hooks) of its operations depend on
    /// nothing but an operation's own text, or its own types and attributes. What they give is then
    /// reused for lines that differ only in the names of operands and successors.
    #[must_use]
    pub const fn cacheable_syntax(mut self) -> Dialect {
        self.has_cacheable_syntax = true;
        self
    }

    setters! {
        /// Says what it is for.
        doc(doc: &'static str) = doc;
        /// Lists its operations.
        ops(ops: &'static [&'static OpDef]) = ops;
        /// Lists its types.
        types(types: &'static [&'static TypeDef]) = types;
        /// Lists its attributes.
        attributes(attributes: &'static [&'static AttrDef]) = attributes;
        /// Lists its enumerations.
        enums(enums: &'static [&'static EnumDef]) = enums;
        /// Lets attributes with its prefix but no definition pass through as text.
        opaque_attributes(allowed: bool) = allowed;
        /// Says how to build a constant that one of its operations folds to.
        constant(build: ConstantFn) = Some(build);
        /// Says what the attributes of a module that have its prefix mean.
        module_attribute(explain: ModuleAttributeFn) = Some(explain);
        /// Gives implementations of interfaces to operations and types, its own or another dialect's.
        attachments(attachments: &'static [Attachment]) = attachments;
    }
}

/// What one parameter of a type or attribute holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParamKind {
    /// A [`Param::Int`].
    Int,
    /// A [`Param::Type`].
    Type,
    /// A [`Param::Attr`].
    Attr,
    /// Any number of [`Param::Type`]s, written with commas. Only the last parameter may be this.
    Types,
}

/// Says what is wrong with the parameters of a type or attribute.
pub type VerifyParamsFn = fn(&Context, &[Param]) -> Result<(), String>;

/// The setters that [`TypeDef`] and [`AttrDef`] share.
macro_rules! parametric_setters {
    ($handle:ty) => {
        setters! {
            /// Says what it is for.
            doc(doc: &'static str) = doc;
            /// Names its parameters. Unless a format says otherwise they are written `<a, b>`.
            params(params: &'static [(&'static str, ParamKind)]) = params;
            /// Says how its parameters are written: `` `literal` ``s, and each `$name` in order.
            format(format: &'static str) = Some(format);
            /// Adds a check that the parser runs on its parameters.
            verify(check: VerifyParamsFn) = Some(check);
        }

        /// Reads and writes what follows its name by hand, where a format cannot.
        #[must_use]
        pub const fn hooks(
            mut self,
            parse: fn(&mut Parser<'_>) -> Parsed<$handle>,
            print: fn(&mut Printer<'_>, $handle),
        ) -> Self {
            self.hooks = Some(Hooks { parse, print });
            self
        }
    };
}

pub(crate) struct Hooks<T> {
    pub(crate) parse: fn(&mut Parser<'_>) -> Parsed<T>,
    pub(crate) print: fn(&mut Printer<'_>, T),
}

/// The definition of a dialect's type, to be kept in a `static`.
///
/// ```
/// use pebble_ir::definition::{ParamKind, TypeDef};
/// use pebble_ir::{Context, Dialect, Param, Type, text};
///
/// static QUEUE: TypeDef = TypeDef::new("flow.queue")
///     .params(&[("depth", ParamKind::Int), ("element", ParamKind::Type)])
///     .format("`<` $depth `x` $element `>`");
/// static FLOW: Dialect = Dialect::new("flow").types(&[&QUEUE]);
///
/// let context = Context::new([&FLOW]);
/// let queue = context.dialect_type(&QUEUE, &[Param::Int(4), Param::Type(Type::I8)]);
/// assert_eq!(context.show_type(queue), "!flow.queue<4 x i8>");
/// assert_eq!(text::parse_type(&context, "!flow.queue<4xi8>"), Ok(queue));
/// ```
pub struct TypeDef {
    /// The name without its `!`, such as `pebble.ref`.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
    /// The name and kind of each parameter.
    pub params: &'static [(&'static str, ParamKind)],
    /// How its parameters are written.
    pub format: Option<&'static str>,
    /// Checks its parameters.
    pub verify: Option<VerifyParamsFn>,
    /// Whether its values may point into a function's frame, so that none may be returned.
    #[deprecated(note = "ask the interface `ResultRule`")]
    pub is_borrowed: bool,
    /// What its values are.
    pub meaning: Option<TypeMeaning>,
    /// The interfaces that it implements itself.
    pub interfaces: &'static [&'static dyn Interface],
    pub(crate) hooks: Option<Hooks<Type>>,
}

#[allow(deprecated)]
impl TypeDef {
    /// A type without parameters or meaning.
    pub const fn new(name: &'static str) -> TypeDef {
        TypeDef {
            name,
            doc: "",
            params: &[],
            format: None,
            verify: None,
            is_borrowed: false,
            meaning: None,
            interfaces: &[],
            hooks: None,
        }
    }

    parametric_setters!(Type);

    setters! {
        /// Says what its values are.
        meaning(meaning: TypeMeaning) = Some(meaning);
        /// Lists the [interfaces](crate::interfaces) that it implements.
        interfaces(tables: &'static [&'static dyn Interface]) = tables;
    }

    /// Says that its values may point into a function's frame, so that none may be returned.
    #[must_use]
    #[deprecated(note = "implement the interface `ResultRule`")]
    pub const fn borrowed(mut self) -> TypeDef {
        self.is_borrowed = true;
        self
    }
}

/// The definition of a dialect's attribute, to be kept in a `static`. It is written as a
/// [`TypeDef`] is.
pub struct AttrDef {
    /// The name without its `#`, such as `ub.poison`.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
    /// The name and kind of each parameter.
    pub params: &'static [(&'static str, ParamKind)],
    /// How its parameters are written.
    pub format: Option<&'static str>,
    /// Checks its parameters.
    pub verify: Option<VerifyParamsFn>,
    /// The alias that the printer makes for it, such as `#alias_scope`.
    pub alias: Option<&'static str>,
    pub(crate) hooks: Option<Hooks<Attr>>,
}

impl AttrDef {
    /// An attribute without parameters.
    pub const fn new(name: &'static str) -> AttrDef {
        AttrDef { name, doc: "", params: &[], format: None, verify: None, alias: None, hooks: None }
    }

    setters! {
        /// Has the printer make an alias for it, such as `#alias_scope`.
        alias(name: &'static str) = Some(name);
    }

    parametric_setters!(Attr);
}

identified_by_address!(Dialect);
identified_by_address!(TypeDef);
identified_by_address!(AttrDef);
