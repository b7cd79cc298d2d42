//! Finds the [`Shape`] of a type.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::{Precision, Shape, Sort};
use crate::interfaces::ValueShape;
use crate::{Context, Dimension, FloatFormat, Type, TypeKind};

/// Wider integers have no meaning, so that no single step of a run takes long.
const WIDEST_INTEGER: u32 = 1 << 16;
const DEEPEST_NESTING: u32 = 200;

/// The shapes of a context's types. It dereferences to that context.
pub struct Shapes<'a> {
    context: &'a Context,
    index_width: u32,
    known: RefCell<FxHashMap<Type, Option<Shape>>>,
    depth: Cell<u32>,
}

impl<'a> Shapes<'a> {
    /// Creates a cache of shapes in which `index` has `index_width` bits.
    pub fn new(context: &'a Context, index_width: u32) -> Shapes<'a> {
        Shapes { context, index_width, known: RefCell::default(), depth: Cell::new(0) }
    }

    /// The shape of `ty`, if it has a meaning.
    pub fn of(&self, ty: Type) -> Option<Shape> {
        let attached = || {
            let attached = self.type_interface::<ValueShape>(ty)?;
            self.once(ty, || (attached.of)(self, ty))
        };
        self.own(ty).or_else(attached).or_else(|| self.of_elements(ty))
    }

    fn own(&self, ty: Type) -> Option<Shape> {
        let bits = |width| (1..=WIDEST_INTEGER).contains(&width).then(|| Sort::Bits(width).into());
        match self.context.type_kind(ty) {
            TypeKind::Integer(width, _) => bits(*width),
            TypeKind::Index => bits(self.index_width),
            TypeKind::Float(format) => Some(Sort::Float(precision(*format)?).into()),
            TypeKind::Function(..) => Some(Sort::Pointer.into()),
            TypeKind::Vector(dimensions, _) if dimensions.len() == 1 => self.of_elements(ty),
            TypeKind::Dialect(definition, params) => {
                let meaning = definition.meaning?;
                self.once(ty, || meaning(self, params))
            }
            _ => None,
        }
    }

    /// Returns the shape of a vector or tensor whose sizes are all static.
    fn of_elements(&self, ty: Type) -> Option<Shape> {
        match self.context.type_kind(ty) {
            TypeKind::Vector(dimensions, element) => {
                let (&last, outer) = dimensions.split_last().unwrap_or((&Dimension::Fixed(1), &[]));
                let len = fixed(last)?.try_into().ok()?;
                nested(outer, Shape::vector(self.of(*element)?.element_sort()?, len))
            }
            TypeKind::Tensor { shape: Some(dimensions), element, encoding: None } => {
                let dimensions =
                    if dimensions.is_empty() { &[Dimension::Fixed(1)] } else { &**dimensions };
                nested(dimensions, self.of(*element)?)
            }
            _ => None,
        }
    }

    /// Calls a dialect's `ask`, and caches the result. The depth is limited, since `ask` may
    /// recurse.
    fn once(&self, ty: Type, ask: impl FnOnce() -> Option<Shape>) -> Option<Shape> {
        if self.depth.get() >= DEEPEST_NESTING {
            return None;
        }
        if let Some(known) = self.known.borrow().get(&ty) {
            return known.clone();
        }
        self.depth.update(|depth| depth + 1);
        let shape = ask();
        self.depth.update(|depth| depth - 1);
        self.known.borrow_mut().insert(ty, shape.clone());
        shape
    }
}

fn fixed(dimension: Dimension) -> Option<u64> {
    if let Dimension::Fixed(len) = dimension { Some(len) } else { None }
}

/// Arrays of `element`, one level for each dimension.
fn nested(dimensions: &[Dimension], element: Shape) -> Option<Shape> {
    (dimensions.len() <= DEEPEST_NESTING as usize).then_some(())?;
    dimensions.iter().try_rfold(element, |inner, &len| Some(Shape::array(inner, fixed(len)?)))
}

fn precision(format: FloatFormat) -> Option<Precision> {
    match format {
        FloatFormat::F16 => Some(Precision::F16),
        FloatFormat::BF16 => Some(Precision::BF16),
        FloatFormat::F32 => Some(Precision::F32),
        FloatFormat::F64 => Some(Precision::F64),
        _ => None,
    }
}

impl Deref for Shapes<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}
