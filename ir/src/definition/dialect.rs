//! A dialect, and the definitions of its types and attributes.

use super::{
    Attachment, EnumDef, Interface, ModuleAttributeFn, OpDef, identified_by_address, setters,
};
use crate::meaning::Meaning;
use crate::meaning::TypeMeaning;
use crate::text::{Parsed, Parser, Printer};
use crate::{Attr, Builder, Context, Param, Scope, Type, Value};

/// Builds an operation that produces the given constant, if the dialect has one.
pub type ConstantFn = fn(&mut Builder<'_>, Attr, Type) -> Option<Value>;

/// A named group of definitions, to be kept in a `static`.
#[non_exhaustive]
pub struct Dialect {
    /// The dialect's name, which is the prefix of the names that it defines.
    pub name: &'static str,
    /// A description of the dialect, for its reference manual.
    pub doc: &'static str,
    /// The operations.
    pub ops: &'static [&'static OpDef],
    /// The types.
    pub types: &'static [&'static TypeDef],
    /// The attributes, other than enumerations.
    pub attributes: &'static [&'static AttrDef],
    /// The enumerations that are stored as dialect attributes.
    pub enums: &'static [&'static EnumDef],
    /// Whether undefined attributes with the dialect's prefix are accepted and kept as text.
    pub opaque_attributes: bool,
    /// Materializes the constants that the dialect's operations fold to.
    pub constant: Option<ConstantFn>,
    /// Verifies and interprets the module attributes that have the dialect's prefix.
    pub module_attribute: Option<ModuleAttributeFn>,
    /// The name prefix of the dialect's annotations, and the meaning of an annotated operation.
    pub annotations: Option<(&'static str, Meaning)>,
    /// The interface implementations that the dialect attaches to operations and types.
    pub attachments: &'static [Attachment],
    /// How much of the module the hooks of the dialect's operations need to access.
    pub scope: Scope,
    /// Whether the result of a syntax hook for one operation may be reused for similar ones.
    pub has_cacheable_syntax: bool,
    /// Whether each check of symbol uses reads only its own operation and the symbols that it looks
    /// up.
    pub has_local_symbol_checks: bool,
}

impl Dialect {
    /// Creates an empty dialect.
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

    /// Declares that the verifiers, folds and other hooks of the dialect's operations stay within
    /// [`Scope::Function`]. A module is divided among threads only if every dialect declares this.
    #[must_use]
    pub const fn function_scoped(mut self) -> Dialect {
        self.scope = Scope::Function;
        self
    }

    /// Declares that each [`verify_symbols`](OpDef::verify_symbols) reads only the types and
    /// attributes of its operation, and the symbols that it looks up. A function can then be
    /// printed and freed before its callees have been through the passes, which saves memory.
    #[must_use]
    pub const fn local_symbol_checks(mut self) -> Dialect {
        self.has_local_symbol_checks = true;
        self
    }

    /// Declares that discardable attributes whose names start with `prefix` are annotations, which
    /// affect the meaning of the dialect's operations. For an annotated operation, `meaning` runs
    /// instead of the operation's own meaning. Annotations that it does not read are opaque.
    #[must_use]
    pub const fn annotations(mut self, prefix: &'static str, meaning: Meaning) -> Dialect {
        self.annotations = Some((prefix, meaning));
        self
    }

    /// Declares that the [syntax hooks](crate::text::OpSyntax::Hooks) of the dialect's operations
    /// depend only on an operation's own text, or on its own types and attributes. Their results
    /// are then reused for lines that differ only in the names of operands and successors.
    #[must_use]
    pub const fn cacheable_syntax(mut self) -> Dialect {
        self.has_cacheable_syntax = true;
        self
    }

    setters! {
        /// Sets the description for the reference manual.
        doc(doc: &'static str) = doc;
        /// Sets the operations.
        ops(ops: &'static [&'static OpDef]) = ops;
        /// Sets the types.
        types(types: &'static [&'static TypeDef]) = types;
        /// Sets the attributes.
        attributes(attributes: &'static [&'static AttrDef]) = attributes;
        /// Sets the enumerations.
        enums(enums: &'static [&'static EnumDef]) = enums;
        /// Sets whether undefined attributes with the dialect's prefix are accepted and kept as
        /// text.
        opaque_attributes(allowed: bool) = allowed;
        /// Sets the function that materializes the constants that the dialect's operations fold to.
        constant(build: ConstantFn) = Some(build);
        /// Sets the function that verifies and interprets module attributes with the dialect's
        /// prefix.
        module_attribute(explain: ModuleAttributeFn) = Some(explain);
        /// Attaches interface implementations to operations and types of this or any other dialect.
        attachments(attachments: &'static [Attachment]) = attachments;
    }
}

/// The kind of one parameter of a type or attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParamKind {
    /// A [`Param::Int`].
    Int,
    /// A [`Param::Type`].
    Type,
    /// A [`Param::Attr`].
    Attr,
    /// Any number of [`Param::Type`]s, separated by commas. Only the last parameter may have this
    /// kind.
    Types,
}

/// Verifies the parameters of a type or attribute. An error is a message for the user.
pub type VerifyParamsFn = fn(&Context, &[Param]) -> Result<(), String>;

/// The setters that [`TypeDef`] and [`AttrDef`] share.
macro_rules! parametric_setters {
    ($handle:ty) => {
        setters! {
            /// Sets the description for the reference manual.
            doc(doc: &'static str) = doc;
            /// Sets the name and kind of each parameter. Without a format they are written
            /// `<a, b>`.
            params(params: &'static [(&'static str, ParamKind)]) = params;
            /// Sets the syntax of the parameters: `` `literal` ``s, and each `$name` in order.
            format(format: &'static str) = Some(format);
            /// Sets a check that the parser runs on the parameters.
            verify(check: VerifyParamsFn) = Some(check);
        }

        /// Sets functions that parse and print the text after the name, for syntax that a format
        /// cannot express.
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
    /// A description for the reference manual.
    pub doc: &'static str,
    /// The name and kind of each parameter.
    pub params: &'static [(&'static str, ParamKind)],
    /// The syntax of the parameters.
    pub format: Option<&'static str>,
    /// Verifies the parameters.
    pub verify: Option<VerifyParamsFn>,
    /// Whether values of the type may point into a function's frame, and so must not be returned.
    #[deprecated(note = "ask the interface `ResultRule`")]
    pub is_borrowed: bool,
    /// The shape of the type's values, for the interpreter and the checkers.
    pub meaning: Option<TypeMeaning>,
    /// The interfaces that the type implements, apart from attached ones.
    pub interfaces: &'static [&'static dyn Interface],
    pub(crate) hooks: Option<Hooks<Type>>,
}

#[allow(deprecated)]
impl TypeDef {
    /// Defines a type without parameters or meaning.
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
        /// Sets the shape of the type's values, for the interpreter and the checkers.
        meaning(meaning: TypeMeaning) = Some(meaning);
        /// Sets the [interfaces](crate::interfaces) that the type implements.
        interfaces(tables: &'static [&'static dyn Interface]) = tables;
    }

    /// Declares that values of the type may point into a function's frame, and so must not be
    /// returned.
    #[must_use]
    #[deprecated(note = "implement the interface `ResultRule`")]
    pub const fn borrowed(mut self) -> TypeDef {
        self.is_borrowed = true;
        self
    }
}

/// The definition of a dialect's attribute, to be kept in a `static`. It is built in the same way
/// as a [`TypeDef`].
pub struct AttrDef {
    /// The name without its `#`, such as `ub.poison`.
    pub name: &'static str,
    /// A description for the reference manual.
    pub doc: &'static str,
    /// The name and kind of each parameter.
    pub params: &'static [(&'static str, ParamKind)],
    /// The syntax of the parameters.
    pub format: Option<&'static str>,
    /// Verifies the parameters.
    pub verify: Option<VerifyParamsFn>,
    /// The alias under which the printer writes the attribute, such as `#alias_scope`.
    pub alias: Option<&'static str>,
    pub(crate) hooks: Option<Hooks<Attr>>,
}

impl AttrDef {
    /// Defines an attribute without parameters.
    pub const fn new(name: &'static str) -> AttrDef {
        AttrDef { name, doc: "", params: &[], format: None, verify: None, alias: None, hooks: None }
    }

    setters! {
        /// Makes the printer write the attribute under an alias, such as `#alias_scope`.
        alias(name: &'static str) = Some(name);
    }

    parametric_setters!(Attr);
}

identified_by_address!(Dialect);
identified_by_address!(TypeDef);
identified_by_address!(AttrDef);
