//! Builds operations from their definitions. Result types are inferred, and operand segment sizes
//! and regions are filled in.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::definition::{Arity, AttrForm, EnumDef, TypeOrigin, TypeSource};
use crate::{
    Attr, AttrKind, Block, Context, InsertPoint, Location, Module, Name, Op, OpDef, OpName,
    OpParts, Region, Type, Value,
};

/// A property's value as the caller supplies it, before it is interned as an attribute.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum AttrValue {
    /// Not set.
    Absent,
    /// An attribute.
    Attr(Attr),
    /// A case or flags of an enumeration.
    Enum(&'static EnumDef, u32),
    /// A type.
    Type(Type),
    /// A string or a symbol reference, whichever the property takes.
    Name(Name),
    /// An integer of the type the property takes; a one-element array if it takes an array.
    Int(i64),
    /// `true` or `false`. For a `unit` property, whether it is present.
    Bool(bool),
}

macro_rules! attr_value_from {
    ($($variant:ident($ty:ty))*) => {$(
        impl From<$ty> for AttrValue {
            #[inline]
            fn from(value: $ty) -> AttrValue {
                AttrValue::$variant(value)
            }
        }
    )*};
}
attr_value_from!(Attr(Attr) Type(Type) Name(Name) Int(i64) Bool(bool));

impl<T: Into<AttrValue>> From<Option<T>> for AttrValue {
    fn from(value: Option<T>) -> AttrValue {
        value.map_or(AttrValue::Absent, Into::into)
    }
}

impl AttrValue {
    #[inline]
    pub(crate) fn intern(self, context: &Context, form: AttrForm) -> Option<Attr> {
        Some(match (self, form) {
            (AttrValue::Absent, _) | (AttrValue::Bool(false), AttrForm::Unit) => return None,
            (AttrValue::Attr(attr), _) => attr,
            (AttrValue::Enum(definition, value), _) => context.enum_attr(definition, value),
            (AttrValue::Type(ty), _) => context.type_attr(ty),
            (AttrValue::Name(name), AttrForm::Symbol) => context.symbol_attr(name),
            (AttrValue::Name(name), _) => context.intern_attr(AttrKind::String(name, None)),
            (AttrValue::Int(value), AttrForm::Integer(ty)) => context.int_attr(ty, value),
            (AttrValue::Int(value), AttrForm::DenseArray(ty)) => {
                context.dense_array_attr(ty, &[value])
            }
            (AttrValue::Int(value), _) => context.int_attr(Type::I64, value),
            (AttrValue::Bool(true), AttrForm::Unit) => Attr::UNIT,
            (AttrValue::Bool(value), _) => value.into(),
        })
    }
}

/// The description of an operation to create. Each operation kind's `new` function returns one.
#[derive(Clone, Debug)]
#[must_use = "give it to `Builder::create` or `Builder::value`"]
pub struct OpState {
    definition: &'static OpDef,
    operands: SmallVec<[Value; 4]>,
    group_sizes: SmallVec<[u32; 4]>,
    result_types: SmallVec<[Type; 2]>,
    properties: SmallVec<[(usize, AttrValue); 2]>,
    attributes: Attr,
    successors: SmallVec<[Block; 2]>,
    regions: Vec<Region>,
}

impl OpState {
    /// Starts an empty description of an operation with this definition.
    #[inline]
    pub fn new(definition: &'static OpDef) -> OpState {
        OpState {
            definition,
            operands: SmallVec::new(),
            group_sizes: SmallVec::new(),
            result_types: SmallVec::new(),
            properties: SmallVec::new(),
            attributes: Attr::EMPTY_DICTIONARY,
            successors: SmallVec::new(),
            regions: Vec::new(),
        }
    }

    /// Adds the next group of operands.
    #[inline]
    pub fn add_operand_group(&mut self, operands: &[Value]) {
        operands.iter().for_each(|&operand| self.operands.push(operand));
        self.group_sizes.push(operands.len() as u32);
    }

    /// Adds successors.
    #[inline]
    pub fn add_successors(&mut self, successors: &[Block]) {
        successors.iter().for_each(|&successor| self.successors.push(successor));
    }

    /// Sets the property in `slot`.
    #[inline]
    pub fn set_slot(&mut self, slot: usize, value: AttrValue) {
        self.properties.push((slot, value));
    }

    /// Adds each of `operands` as a group of its own.
    #[inline]
    pub fn operands(mut self, operands: &[Value]) -> OpState {
        operands.chunks(1).for_each(|group| self.add_operand_group(group));
        self
    }

    /// Adds a result. If none is added, the result types are inferred from the definition.
    #[inline]
    pub fn result(mut self, ty: Type) -> OpState {
        self.result_types.push(ty);
        self
    }

    /// Adds results.
    #[inline]
    pub fn results(mut self, types: &[Type]) -> OpState {
        self.result_types.extend_from_slice(types);
        self
    }

    /// Sets the property called `name`.
    ///
    /// # Panics
    /// If the operation has no such property.
    #[inline]
    pub fn with(mut self, name: &str, value: impl Into<AttrValue>) -> OpState {
        let slot = self.definition.property_slot(name).unwrap_or_else(|| {
            let known: Vec<_> = self.definition.properties.iter().map(|known| known.name).collect();
            panic!("'{}' has no property `{name}`; it has {known:?}", self.definition.name)
        });
        self.set_slot(slot, value.into());
        self
    }

    /// Sets the dictionary of attributes that are not properties.
    #[inline]
    pub fn attributes(mut self, dictionary: Attr) -> OpState {
        self.attributes = dictionary;
        self
    }

    /// Adds a region, which must not have an owner yet. Regions that are not added start empty.
    pub fn region(mut self, region: Region) -> OpState {
        self.regions.push(region);
        self
    }
}

/// Creates operations at an insertion point, with a source location. It dereferences to its
/// [`Module`].
#[derive(Debug)]
pub struct Builder<'a> {
    module: &'a mut Module,
    point: InsertPoint,
    location: Location,
    /// During a conversion, the operations whose erasure is deferred until it ends.
    erasures: Option<Vec<Op>>,
}

impl<'a> Builder<'a> {
    /// Creates a builder that inserts at `point` and gives each operation `location`.
    #[inline]
    pub fn new(module: &'a mut Module, point: InsertPoint, location: Location) -> Builder<'a> {
        Builder { module, point, location, erasures: None }
    }

    /// Creates a builder that inserts at the end of `block`, with an unknown location.
    pub fn at_end(module: &'a mut Module, block: Block) -> Builder<'a> {
        Builder::new(module, InsertPoint::End(block), Location::UNKNOWN)
    }

    /// Creates a builder that inserts just before `op`, with the location of `op`.
    #[inline]
    pub fn before(module: &'a mut Module, op: impl Into<Op>) -> Builder<'a> {
        let op = op.into();
        let location = module.location(op);
        Builder::new(module, InsertPoint::Before(op), location)
    }

    /// The current insertion point.
    #[inline]
    pub fn point(&self) -> InsertPoint {
        self.point
    }

    /// Sets the insertion point.
    #[inline]
    pub fn go_to(&mut self, point: InsertPoint) {
        self.point = point;
    }

    /// Sets the insertion point to the end of `block`.
    #[inline]
    pub fn go_to_end(&mut self, block: Block) {
        self.point = InsertPoint::End(block);
    }

    /// The source location that new operations get.
    #[inline]
    pub fn current_location(&self) -> Location {
        self.location
    }

    /// Sets the source location that new operations get.
    #[inline]
    pub fn use_location(&mut self, location: Location) {
        self.location = location;
    }

    /// Erases `op` and everything nested in it. In a conversion pattern, the erasure is deferred
    /// until the conversion ends, as it is with the rewriter.
    #[inline]
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        if let Some(erasures) = &mut self.erasures {
            return erasures.push(op);
        }
        if self.point == InsertPoint::Before(op) {
            self.point = self.after_op(op);
        }
        self.module.erase_op(op);
    }

    /// The operations whose erasure [`Builder::erase_op`] has deferred. It defers them only after
    /// `defer_erasures` is called.
    #[doc(hidden)]
    #[inline]
    pub fn erasures(&self) -> &[Op] {
        self.erasures.as_deref().unwrap_or_default()
    }

    #[doc(hidden)]
    #[inline]
    pub fn defer_erasures(&mut self) {
        self.erasures = Some(Vec::new());
    }

    crate::__forward_edits!(module);

    /// Creates an operation and returns its result. Panics unless it has exactly one.
    #[inline]
    pub fn value(&mut self, state: OpState) -> Value {
        let op = self.create(state);
        let results = self.module.results(op);
        assert!(
            results.len() == 1,
            "'{}' has {} results: use `create`",
            self.name_of(op),
            results.len()
        );
        results.get(0)
    }

    /// Creates an operation at the insertion point.
    ///
    /// # Panics
    /// If a result's type is neither given nor implied by the definition.
    #[inline]
    pub fn create(&mut self, mut state: OpState) -> Op {
        self.complete_and_create(&mut state)
    }

    fn complete_and_create(&mut self, state: &mut OpState) -> Op {
        let definition = state.definition;
        let name = self.op_name_of(definition);
        let mut properties = SmallVec::new();
        if !definition.properties.is_empty() {
            self.intern_properties(name, state, &mut properties);
        }
        if state.result_types.is_empty() && !definition.results.is_empty() {
            self.infer_results(name, state, &properties);
        }
        for group in definition.regions.iter().skip(state.regions.len()) {
            state.regions.extend((group.arity == Arity::One).then(|| self.module.create_region()));
        }
        let parts = OpParts {
            name,
            location: self.location,
            operands: &state.operands,
            result_types: &state.result_types,
            properties: &properties,
            attributes: state.attributes,
            successors: &state.successors,
            regions: &state.regions,
        };
        self.module.create_op(&parts, Some(self.point))
    }

    #[inline]
    fn intern_properties(
        &self,
        name: OpName,
        state: &OpState,
        properties: &mut SmallVec<[Option<Attr>; 8]>,
    ) {
        let mut set = |slot: usize, value: Option<Attr>| {
            while properties.len() <= slot {
                properties.push(None);
            }
            properties[slot] = value;
        };
        if let Some(slot) = self.op_layout(name).and_then(|layout| layout.segments) {
            let mut sizes = SmallVec::<[i64; 4]>::new();
            state.group_sizes.iter().for_each(|&size| sizes.push(size.into()));
            set(slot, Some(self.dense_array_attr(Type::I32, &sizes)));
        }
        for &(slot, value) in &state.properties {
            set(slot, value.intern(self, state.definition.properties[slot].rule.form));
        }
    }

    fn infer_results(&self, name: OpName, state: &mut OpState, properties: &[Option<Attr>]) {
        let origins = self.op_layout(name).map_or(&[][..], |layout| &layout.result_origins);
        let definition = state.definition;
        for (group, &origin) in definition.results.iter().zip(origins) {
            if group.arity != Arity::One {
                continue;
            }
            let from = origin.and_then(|origin| match origin {
                TypeOrigin::Operand(group) => {
                    let start: u32 = state.group_sizes.get(..group)?.iter().sum();
                    Some(self.type_of(*state.operands.get(start as usize)?))
                }
                TypeOrigin::Result(group) => state.result_types.get(group).copied(),
                TypeOrigin::Property(slot) => self.attr_type((*properties.get(slot)?)?),
            });
            let ty = match group.rule.source {
                TypeSource::Given => None,
                TypeSource::Fixed(make) => Some(make(self)),
                TypeSource::SameAs(_) => from,
                TypeSource::Derived(_, derive) => from.and_then(|ty| derive(self, ty)),
            };
            state.result_types.push(ty.unwrap_or_else(|| {
                panic!(
                    "the type of the result `{}` of '{}' does not follow from what it was given: \
                     check the operands' types, or add `.result(ty)`",
                    group.name, definition.name
                )
            }));
        }
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

/// A [`Builder`], or something that dereferences to one, such as a rewriter.
///
/// A helper that takes `&mut impl Build` can be given arguments that read the same builder, as in
/// `int_constant(rw, rw.type_of(x), 0)`. A helper that takes `&mut Builder` cannot.
pub trait Build<'a> {
    /// The builder itself.
    fn builder(&mut self) -> &mut Builder<'a>;
}

impl<'a> Build<'a> for Builder<'a> {
    #[inline]
    fn builder(&mut self) -> &mut Builder<'a> {
        self
    }
}

impl<'a, T: DerefMut<Target: Build<'a>>> Build<'a> for T {
    #[inline]
    fn builder(&mut self) -> &mut Builder<'a> {
        (**self).builder()
    }
}

/// Defines methods that forward the common edits to the module in `$field`. Rust lets the arguments
/// of a `&mut self` method read the receiver only if the call does not go through `DerefMut`.
#[doc(hidden)]
#[macro_export]
macro_rules! __forward_edits {
    ($field:ident) => {
        $crate::__forward_edits! { $field:
            set_operand(op: impl Into<$crate::Op>, index: usize, value: $crate::Value);
            set_operands(op: impl Into<$crate::Op>, operands: &[$crate::Value]);
            set_attr(op: impl Into<$crate::Op>, name: &str, value: Option<$crate::Attr>);
            set_type(value: $crate::Value, ty: $crate::Type);
            replace_all_uses(old: $crate::Value, new: $crate::Value);
            move_op(op: impl Into<$crate::Op>, point: $crate::InsertPoint);
            move_blocks(region: $crate::Region, point: $crate::BlockPoint);
            add_argument(block: $crate::Block, ty: $crate::Type, location: $crate::Location) -> $crate::Value;
            append_block(region: $crate::Region, types: &[$crate::Type]) -> $crate::Block;
            insert_block(point: $crate::BlockPoint, types: &[$crate::Type]) -> $crate::Block;
            split_block(point: $crate::InsertPoint) -> $crate::Block;
        }
    };
    ($field:ident: $($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {$(
        #[doc = concat!("[`Module::", stringify!($name), "`], with arguments that may read `self`.")]
        #[inline]
        pub fn $name(&mut self, $($argument: $ty),*) $(-> $result)? {
            self.$field.$name($($argument),*)
        }
    )*};
}
