//! The macro that generates an operation's definition, typed view, constructor and accessors.

/// Defines an operation.
///
/// Every section is optional, but the sections must be in the order of the macro's signature. A
/// group is `one`, `optional` or `many`. `attributes` are the properties that `new` takes, and
/// `options` are the properties that are set with [`OpState::with`](crate::OpState::with). The
/// calls at the end are methods of [`OpDef`](crate::OpDef).
///
/// The struct is a `Copy` view of an [`Op`](crate::Op), with an accessor for each name. Its `new`
/// takes the operands, `attributes` and successors, and returns an [`OpState`](crate::OpState).
/// [`Module::edit`](crate::Module::edit) provides a setter for each operand group and property.
///
/// ```
/// use pebble_ir::definition::{Effects, I64Attr, INTEGER, UnitAttr, same_as};
/// use pebble_ir::{Builder, Context, Dialect, Module, OpKind, Type, define_op};
///
/// define_op! {
///     /// Rotates `input` by a constant number of bits.
///     pub struct Rotate = "bits.rotate" {
///         operands { input: one(INTEGER) }
///         results { result: one(same_as("input")) }
///         attributes { amount("amount"): I64Attr }
///         options { left("left"): UnitAttr }
///         .effects(Effects::None)
///         .format("(`left` $left^)? $input `by` $amount attr-dict `:` type($input)")
///     }
/// }
/// static BITS: Dialect = Dialect::new("bits").ops(&[Rotate::DEFINITION]);
///
/// let mut module = Module::new(Context::new([&BITS]));
/// let block = module.create_block(&[Type::I8]);
/// let input = module.arguments(block)[0];
/// let op = Builder::at_end(&mut module, block).create(Rotate::new(input, 3));
/// assert_eq!(module.cast::<Rotate>(op).unwrap().amount(&module), 3);
///
/// let rotate = Rotate::assume(op);
/// module.edit(rotate).amount(5).left(true);
/// assert_eq!((rotate.amount(&module), rotate.left(&module)), (5, true));
/// ```
#[macro_export]
macro_rules! define_op {
    (
        $(#[doc = $doc:expr])*
        $vis:vis struct $op:ident = $name:literal {
            $(operands { $($operand:ident: $operand_arity:ident($operand_rule:expr)),* $(,)? })?
            $(results { $($result:ident: $result_arity:ident($result_rule:expr)),* $(,)? })?
            $(attributes { $($attribute:ident($attribute_name:literal): $attribute_kind:ty),* $(,)? })?
            $(options { $($option:ident($option_name:literal): $option_kind:ty),* $(,)? })?
            $(successors { $($successor:ident: $successor_arity:ident),* $(,)? })?
            $(regions { $($region:ident: $region_arity:ident($region_shape:expr)),* $(,)? })?
            $(.$method:ident($($argument:expr),* $(,)?))*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis struct $op($crate::Op);

        impl From<$op> for $crate::Op {
            #[inline]
            fn from(op: $op) -> $crate::Op {
                op.0
            }
        }

        // Each enum numbers one section's names.
        #[allow(non_camel_case_types, dead_code)]
        const _: () = {
            use $crate::definition as def;
            enum Operands { $($($operand,)*)? }
            enum Results { $($($result,)*)? }
            enum Slots { $($($attribute,)*)? $($($option,)*)? }
            enum Successors { $($($successor,)*)? }
            enum Regions { $($($region,)*)? }

            static OP_DEFINITION: $crate::OpDef = $crate::OpDef::new($name)
                .doc(concat!($($doc, "\n"),*))
                .operands(&[$($(def::ValueGroup {
                    name: stringify!($operand),
                    arity: $crate::__group!(arity $operand_arity),
                    rule: $operand_rule,
                }),*)?])
                .results(&[$($(def::ValueGroup {
                    name: stringify!($result),
                    arity: $crate::__group!(arity $result_arity),
                    rule: $result_rule,
                }),*)?])
                .properties(&[
                    $($(def::PropertyDef::new($attribute_name, <$attribute_kind as def::Property>::RULE),)*)?
                    $($(def::PropertyDef::new($option_name, <$option_kind as def::Property>::RULE),)*)?
                ])
                .successors(&[$($(def::SuccessorDef {
                    name: stringify!($successor),
                    arity: $crate::__group!(arity $successor_arity),
                }),*)?])
                .regions(&[$($(def::RegionDef {
                    name: stringify!($region),
                    arity: $crate::__group!(arity $region_arity),
                    shape: $region_shape,
                }),*)?])
                $(.$method($($argument),*))*;

            impl $crate::OpKind for $op {
                const DEFINITION: &'static $crate::OpDef = &OP_DEFINITION;
                const NAME: &'static str = $name;

                #[inline]
                fn assume(op: $crate::Op) -> $op {
                    $op(op)
                }
            }

            #[doc(hidden)]
            $vis struct __Editor<'a>(&'a mut $crate::Module, $crate::Op);

            impl def::Editable for $op {
                type Editor<'a> = __Editor<'a>;

                #[inline]
                fn editor(self, module: &mut $crate::Module) -> __Editor<'_> {
                    __Editor(module, self.0)
                }
            }

            #[allow(clippy::wrong_self_convention, clippy::should_implement_trait, missing_docs)]
            impl __Editor<'_> {
                $($(
                    #[inline]
                    pub fn $operand(self, group: $crate::__group!(type $operand_arity $crate::Value)) -> Self {
                        self.0.set_operand_group(self.1, Operands::$operand as usize, $crate::__group!(slice $operand_arity group));
                        self
                    }
                )*)?
                $($($crate::__group!(setter $attribute $attribute_kind, Slots::$attribute);)*)?
                $($($crate::__group!(setter $option $option_kind, Slots::$option);)*)?
            }

            impl $op {
                #[doc = concat!("Describes a new `", $name, "`, for a builder to create.")]
                #[allow(clippy::new_ret_no_self, clippy::too_many_arguments, unused_mut)]
                #[inline]
                pub fn new(
                    $($($operand: $crate::__group!(type $operand_arity $crate::Value),)*)?
                    $($($attribute: impl Into<$crate::AttrValue>,)*)?
                    $($($successor: $crate::__group!(type $successor_arity $crate::Block),)*)?
                ) -> $crate::OpState {
                    let mut state = $crate::OpState::new(&OP_DEFINITION);
                    $($(state.add_operand_group($crate::__group!(slice $operand_arity $operand));)*)?
                    $($(state.set_slot(Slots::$attribute as usize, $attribute.into());)*)?
                    $($(state.add_successors($crate::__group!(slice $successor_arity $successor));)*)?
                    state
                }

                /// Returns the underlying operation.
                #[inline]
                pub fn op(self) -> $crate::Op {
                    self.0
                }

                $($(
                    #[doc = concat!("The operand group `", stringify!($operand), "`.")]
                    #[inline]
                    pub fn $operand(self, module: &$crate::Module) -> $crate::__group!(type $operand_arity $crate::Value) {
                        $crate::__group!(read $operand_arity module.operand_group(self.0, Operands::$operand as usize))
                    }
                )*)?

                $($(
                    #[doc = concat!("The result group `", stringify!($result), "`.")]
                    #[inline]
                    pub fn $result(self, module: &$crate::Module) -> $crate::__group!(results $result_arity) {
                        $crate::__group!(read_results $result_arity module.result_group(self.0, Results::$result as usize))
                    }
                )*)?

                $($($crate::__group!(property $attribute $attribute_name $attribute_kind, Slots::$attribute);)*)?
                $($($crate::__group!(property $option $option_name $option_kind, Slots::$option);)*)?

                $($(
                    #[doc = concat!("The successor group `", stringify!($successor), "`.")]
                    #[inline]
                    pub fn $successor(self, module: &$crate::Module) -> $crate::__group!(type $successor_arity $crate::Block) {
                        $crate::__group!(read $successor_arity &module.successors(self.0)[Successors::$successor as usize..])
                    }
                )*)?

                $($(
                    #[doc = concat!("The region group `", stringify!($region), "`.")]
                    #[inline]
                    pub fn $region(self, module: &$crate::Module) -> $crate::__group!(type $region_arity $crate::Region) {
                        $crate::__group!(read $region_arity &module.regions(self.0)[Regions::$region as usize..])
                    }
                )*)?
            }
        };
    };
}

/// The parts of [`define_op!`] that depend on a group's arity.
#[doc(hidden)]
#[macro_export]
macro_rules! __group {
    (arity one) => { $crate::definition::Arity::One };
    (arity optional) => { $crate::definition::Arity::Optional };
    (arity many) => { $crate::definition::Arity::Many };
    (type one $item:ty) => { $item };
    (type optional $item:ty) => { Option<$item> };
    (type many $item:ty) => { &[$item] };
    (slice one $group:ident) => { &[$group] };
    (slice optional $group:ident) => { $group.as_slice() };
    (slice many $group:ident) => { $group };
    (read one $slice:expr) => { $slice[0] };
    (read optional $slice:expr) => { $slice.first().copied() };
    (read many $slice:expr) => { $slice };
    (results many) => { $crate::Results };
    (results $arity:ident) => { $crate::__group!(type $arity $crate::Value) };
    (read_results one $results:expr) => { $results.get(0) };
    (read_results optional $results:expr) => { $results.iter().next() };
    (read_results many $results:expr) => { $results };
    (setter $accessor:ident $kind:ty, $slot:expr) => {
        pub fn $accessor<'v, __Value: $crate::definition::PropertyValue>(self, value: __Value) -> Self
        where
            $kind: $crate::definition::Property<Value<'v> = __Value>,
        {
            self.0.write_property(self.1, $slot as usize, value);
            self
        }
    };
    (property $accessor:ident $name:literal $kind:ty, $slot:expr) => {
        #[doc = concat!("The property `", $name, "`.")]
        #[inline]
        pub fn $accessor(self, module: &$crate::Module) -> <$kind as $crate::definition::Property>::Value<'_> {
            module.read_property::<$kind>(self.0, $slot as usize)
        }
    };
}
