//! Rules for converting types, and materializations that connect values of the old and new types.

use std::sync::Arc;

use pebble_ir::{Builder, Context, Scope, Type, Value};
use smallvec::{SmallVec, smallvec};

use crate::ValueList;

/// The types that one type is converted to: none, one or several.
pub type TypeList = SmallVec<[Type; 4]>;

/// The result of a rule for a type that it handles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Converted {
    /// A value of the type is converted to one value of each of these types.
    To(TypeList),
    /// The type has no conversion.
    Fails,
}

impl From<Type> for Converted {
    fn from(ty: Type) -> Converted {
        Converted::To(smallvec![ty])
    }
}

impl<const N: usize> From<[Type; N]> for Converted {
    fn from(types: [Type; N]) -> Converted {
        Converted::To(TypeList::from_slice(&types))
    }
}

impl From<Option<Type>> for Converted {
    fn from(ty: Option<Type>) -> Converted {
        ty.map_or(Converted::Fails, Converted::from)
    }
}

type Rule = dyn Fn(&TypeConverter, &Context, Type) -> Option<Converted> + Send + Sync;
/// Takes the inputs, the wanted types, and the type that the value had before the conversion.
type Materializer =
    dyn Fn(&mut Builder<'_>, &[Value], &[Type], Type) -> Option<ValueList> + Send + Sync;

/// The direction of a cast between converted and unconverted code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    /// Back to its old type, for a user that was not converted.
    Source,
    /// To its new types, since its producer was not converted.
    Target,
}

#[derive(Clone)]
struct Rules {
    types: Vec<Arc<Rule>>,
    materializers: Vec<(Direction, Arc<Materializer>)>,
    index_width: u32,
    scope: Scope,
}

/// Maps each type to the types that replace it. Rules are tried from the last added to the first. A
/// type that no rule handles is unchanged. Cloning is cheap.
///
/// ```
/// use pebble_conversion::TypeConverter;
/// use pebble_ir::{Context, Type};
///
/// let halves = TypeConverter::new()
///     .rule(|_, _, ty| (ty == Type::I64).then(|| [Type::I32, Type::I32].into()));
/// let context = Context::new([]);
/// assert_eq!(halves.convert(&context, Type::I64).unwrap()[..], [Type::I32, Type::I32]);
/// assert!(halves.is_legal(&context, Type::I8));
/// ```
#[derive(Clone)]
pub struct TypeConverter(Arc<Rules>);

impl Default for TypeConverter {
    fn default() -> TypeConverter {
        TypeConverter::new()
    }
}

impl TypeConverter {
    /// Creates a converter that leaves every type unchanged.
    pub fn new() -> TypeConverter {
        TypeConverter(Arc::new(Rules {
            types: Vec::new(),
            materializers: Vec::new(),
            index_width: 64,
            scope: Scope::Function,
        }))
    }

    /// Adds a rule, which returns `None` for a type that it does not handle. The rule receives the
    /// whole converter, so that it can convert nested types.
    #[must_use]
    pub fn rule(
        mut self,
        rule: impl Fn(&TypeConverter, &Context, Type) -> Option<Converted> + Send + Sync + 'static,
    ) -> TypeConverter {
        Arc::make_mut(&mut self.0).types.push(Arc::new(rule));
        self
    }

    /// Adds a rule that converts `index` to an integer of `width` bits.
    #[must_use]
    pub fn index_as_int(mut self, width: u32) -> TypeConverter {
        Arc::make_mut(&mut self.0).index_width = width;
        self.rule(move |_, context, ty| (ty == Type::INDEX).then(|| context.int_type(width).into()))
    }

    /// Adds a callback that rebuilds a value of the old type from converted values, for a user that
    /// is not converted. If no callback applies, a `builtin.unrealized_conversion_cast` is used.
    #[must_use]
    pub fn source_materialization(
        self,
        build: impl Fn(&mut Builder<'_>, &[Value], Type) -> Option<Value> + Send + Sync + 'static,
    ) -> TypeConverter {
        let build = move |builder: &mut Builder<'_>, inputs: &[Value], types: &[Type], _| {
            Some(smallvec![build(builder, inputs, *types.first()?)?])
        };
        self.with_materializer(Direction::Source, Arc::new(build))
    }

    /// Adds a callback that builds values of the new types from a value whose producer is not
    /// converted. If no callback applies, a `builtin.unrealized_conversion_cast` is used.
    #[must_use]
    pub fn target_materialization(
        self,
        build: impl Fn(&mut Builder<'_>, &[Value], &[Type]) -> Option<ValueList> + Send + Sync + 'static,
    ) -> TypeConverter {
        self.target_materialization_from(move |builder, inputs, types, _| {
            build(builder, inputs, types)
        })
    }

    /// Like [`TypeConverter::target_materialization`], but `build` also receives the type that the
    /// value had before the conversion.
    ///
    /// This lets it reassemble a block argument that a pattern has split into types other than the
    /// converter's, as a calling convention does. The argument is reassembled when it is first
    /// used.
    #[must_use]
    pub fn target_materialization_from(
        self,
        build: impl Fn(&mut Builder<'_>, &[Value], &[Type], Type) -> Option<ValueList>
        + Send
        + Sync
        + 'static,
    ) -> TypeConverter {
        self.with_materializer(Direction::Target, Arc::new(build))
    }

    fn with_materializer(
        mut self,
        direction: Direction,
        build: Arc<Materializer>,
    ) -> TypeConverter {
        let rules = Arc::make_mut(&mut self.0);
        rules.materializers.push((direction, build));
        rules.scope = Scope::Module;
        self
    }

    /// Declares that the materializations added so far read and modify only the function that they
    /// build in.
    #[must_use]
    pub fn function_scoped(mut self) -> TypeConverter {
        Arc::make_mut(&mut self.0).scope = Scope::Function;
        self
    }

    /// Returns how much of the module the materializations need to access.
    pub fn scope(&self) -> Scope {
        self.0.scope
    }

    /// Returns the bit width of `index`: 64 unless set by [`TypeConverter::index_as_int`].
    pub fn index_width(&self) -> u32 {
        self.0.index_width
    }

    /// Converts `ty`. Returns `None` if it has no conversion.
    pub fn convert(&self, context: &Context, ty: Type) -> Option<TypeList> {
        match self.0.types.iter().rev().find_map(|rule| rule(self, context, ty)) {
            Some(Converted::To(types)) => Some(types),
            Some(Converted::Fails) => None,
            None => Some(smallvec![ty]),
        }
    }

    /// Converts `ty`. Returns `None` unless the result is exactly one type.
    pub fn convert_one(&self, context: &Context, ty: Type) -> Option<Type> {
        self.convert(context, ty).filter(|types| types.len() == 1).map(|types| types[0])
    }

    /// Returns whether `ty` converts to itself.
    pub fn is_legal(&self, context: &Context, ty: Type) -> bool {
        self.convert_one(context, ty) == Some(ty)
    }

    /// Returns the materializers for `direction`, the last added first.
    pub(crate) fn materializers(
        &self,
        direction: Direction,
    ) -> impl Iterator<Item = &Materializer> {
        let all = self.0.materializers.iter().rev();
        all.filter(move |(own, _)| *own == direction).map(|(_, build)| &**build)
    }

    pub(crate) fn is_same(&self, other: &TypeConverter) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for TypeConverter {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("TypeConverter")
            .field("rules", &self.0.types.len())
            .finish_non_exhaustive()
    }
}
