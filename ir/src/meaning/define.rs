//! How the meaning of a symbol's op defines a function or a global.

use super::calls::by_scalar;
use super::code::{Contents, Contract, Function, Global, Parameter};
use super::{Core, Meaning, Promises, Shape, Sort};
use crate::{Attr, AttrKind, Name, Op, Region, Type};

/// A larger initializer has no meaning, unless it is all zeros.
const MOST_CONSTANT_BYTES: u64 = 1 << 28;

/// A function, for [`Core::define_function`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct FunctionDefinition<'a> {
    /// The body; empty for a declaration.
    pub body: Region,
    /// The types of the parameters.
    pub params: &'a [Type],
    /// The types of the results.
    pub results: &'a [Type],
    /// For each parameter, whether poison there is undefined behavior. Missing entries are false.
    pub noundef_params: &'a [bool],
    /// The same for each result.
    pub noundef_results: &'a [bool],
    /// Whether further arguments are allowed.
    pub variadic: bool,
    /// Runs before the body. It gets the arguments as its operands, and its results replace them.
    pub prologue: Option<Meaning>,
    /// Runs on return. It gets the returned values as its operands, and its results replace them.
    ///
    /// For a function without a body, the prologue and the epilogue run around each call.
    pub epilogue: Option<Meaning>,
    /// The function's promises.
    pub promises: Promises,
    /// The promises about each parameter. Missing entries promise nothing.
    pub promises_of_params: &'a [Promises],
    /// The number of the calling convention. A call with another convention has undefined behavior.
    pub convention: u32,
    /// Everything else that the function and its callers must agree on, as text. If it changes, a
    /// check answers unknown.
    pub interface: &'a str,
    /// The name of the function that this declaration links to, if it differs from the symbol's
    /// name.
    pub linked_as: Option<Name>,
}

impl<'a> FunctionDefinition<'a> {
    /// Describes a function that is not variadic, and allows poison arguments and results.
    pub fn new(body: Region, params: &'a [Type], results: &'a [Type]) -> FunctionDefinition<'a> {
        FunctionDefinition {
            body,
            params,
            results,
            noundef_params: &[],
            noundef_results: &[],
            variadic: false,
            prologue: None,
            epilogue: None,
            promises: Promises::empty(),
            promises_of_params: &[],
            convention: 0,
            interface: "",
            linked_as: None,
        }
    }
}

/// A global, for [`Core::define_global`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct GlobalDefinition {
    /// The type of its contents.
    pub ty: Type,
    /// The initial contents.
    pub initializer: Initializer,
    /// Whether writing to it is undefined behavior.
    pub constant: bool,
    /// Its alignment in bytes, if not that of its type.
    pub align: Option<u64>,
}

impl GlobalDefinition {
    /// Describes a mutable global with its type's alignment.
    pub fn new(ty: Type, initializer: Initializer) -> GlobalDefinition {
        GlobalDefinition { ty, initializer, constant: false, align: None }
    }
}

/// The initial contents of a global.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Initializer {
    /// Zero bytes.
    Zero,
    /// An attribute that [`Core::constant`] understands.
    Constant(Attr),
    /// The value that this region is [left](Core::leave) with.
    Region(Region),
    /// The value that the [externals](super::Externals) give for its name, or else uninitialized
    /// memory.
    External,
    /// Uninitialized memory, which must be written before it is read.
    Uninitialized,
}

/// The definition that the meaning of a symbol's op produced.
pub(super) enum Definition {
    Function(Function, Region, Conditions),
    Global(Global, Shape, Initializer),
}

/// The prologue and the epilogue of a function, each with the function's op.
#[derive(Clone, Copy, Default)]
pub(super) struct Conditions {
    pub prologue: Option<(Op, Meaning)>,
    pub epilogue: Option<(Op, Meaning)>,
    /// Whether the function has a body in the module, which runs them.
    pub has_body: bool,
    pub linked_as: Option<Name>,
}

impl<'m> Core<'m> {
    /// Declares that the op defines or declares a function. Its terminators call
    /// [`leave`](Self::leave) to return.
    pub fn define_function(&self, definition: FunctionDefinition<'_>) {
        let parameters = |types: &[Type], noundef: &[bool]| {
            let flags = noundef.iter().copied().chain(std::iter::repeat(false));
            types
                .iter()
                .zip(flags)
                .map(|(&ty, noundef)| Parameter { shape: self.value_shape(ty), noundef })
                .collect()
        };
        let params: Vec<Parameter> = parameters(definition.params, definition.noundef_params);
        let arguments = by_scalar(params.iter().map(|it| &it.shape), definition.promises_of_params);
        let function = Function {
            params,
            results: parameters(definition.results, definition.noundef_results),
            variadic: definition.variadic,
            body: None,
            contract: Contract { whole: definition.promises, arguments },
            convention: definition.convention,
            interface: definition.interface.to_owned(),
            has_conditions: definition.prologue.or(definition.epilogue).is_some(),
        };
        let [prologue, epilogue] =
            [definition.prologue, definition.epilogue].map(|it| Some((self.op(), it?)));
        let conditions = Conditions {
            prologue,
            epilogue,
            has_body: self.first_block(definition.body).is_some(),
            linked_as: definition.linked_as,
        };
        self.definition.replace(Some(Definition::Function(function, definition.body, conditions)));
    }

    /// Declares that the op defines or declares a global.
    pub fn define_global(&self, definition: GlobalDefinition) {
        let shape = self.shape(definition.ty);
        // An integer that is not a whole number of bytes can be loaded only after a store of its
        // width.
        let mut needs_stores = false;
        if shape.scalar_count() <= super::translate::MOST_SCALARS {
            shape.for_each_sort(|sort| needs_stores |= !sort.width().is_multiple_of(8));
        }
        let contents = match definition.initializer {
            _ if needs_stores => Contents::Uninitialized,
            Initializer::Zero => Contents::Bytes(Vec::new()),
            Initializer::Constant(attr) => match self.attr_kind(attr) {
                AttrKind::String(text, _) => Contents::Bytes(self.bytes(*text).to_vec()),
                _ if self.is_all_zero(attr) => Contents::Bytes(Vec::new()),
                _ => {
                    self.packed_bytes(attr, &shape).map_or(Contents::Uninitialized, Contents::Bytes)
                }
            },
            _ => Contents::Uninitialized,
        };
        let align = definition.align.unwrap_or(shape.align()).max(1);
        let global = Global {
            size: shape.size(),
            align,
            constant: definition.constant,
            contents,
            is_declared_only: false,
        };
        self.definition.replace(Some(Definition::Global(global, shape, definition.initializer)));
    }

    /// Returns the bytes of a dense or resource attribute, if its elements are whole bytes and fill
    /// `shape`.
    pub(super) fn packed_bytes(&self, attr: Attr, shape: &Shape) -> Option<Vec<u8>> {
        let width = shape.innermost_sort().filter(|&sort| sort != Sort::Pointer)?.width();
        let is_packed = width.is_multiple_of(8)
            && Some(shape.size()) == shape.scalar_count().checked_mul(u64::from(width / 8));
        (is_packed && width <= 64 && shape.size() <= MOST_CONSTANT_BYTES).then_some(())?;
        let has_width = |ty| self.scalar_width(self.element_type(ty)) == Some(width);
        let bytes = match *self.attr_kind(attr) {
            AttrKind::Resource(ty, key) if has_width(ty) => self.translator.resource(key)?.to_vec(),
            AttrKind::Dense(ty, ref elements) if has_width(ty) => {
                let mut bytes = Vec::new();
                for &element in elements {
                    let bits = match self.attr_kind(element) {
                        AttrKind::Float(_, bits) => *bits as u64,
                        _ => self.as_int(element)?.to_u64()?,
                    };
                    bytes.extend(&bits.to_le_bytes()[..width as usize / 8]);
                }
                bytes.repeat(if elements.len() == 1 { shape.scalar_count() as usize } else { 1 })
            }
            _ => return None,
        };
        (bytes.len() as u64 == shape.size()).then_some(bytes)
    }

    fn is_all_zero(&self, attr: Attr) -> bool {
        match self.attr_kind(self.splat_element(attr)) {
            AttrKind::Integer(_, value) => value.is_zero(),
            AttrKind::Float(_, bits) => *bits == 0,
            _ => false,
        }
    }
}
