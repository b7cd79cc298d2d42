//! Affine expressions, and the maps and sets made of them.
//!
//! They are plain Rust values. [`Context::affine_map_attr`] turns a map into an attribute, and
//! [`Context::as_affine_map`] returns the map of an attribute.
//!
//! ```
//! use pebble_ir::affine::{AffineExpr, AffineMap};
//!
//! let (row, column) = (AffineExpr::Dimension(0), AffineExpr::Dimension(1));
//! let layout = AffineMap::new(2, 0, [(row * 4 + 1) + column + 2]);
//! assert_eq!(layout.to_string(), "(d0, d1) -> (d0 * 4 + d1 + 3)");
//! assert_eq!(layout.strides_and_offset(), Some((vec![Some(4), Some(1)], Some(3))));
//!
//! let context = pebble_ir::Context::new([]);
//! assert_eq!(context.as_affine_map(context.affine_map_attr(&layout)), Some(&layout));
//! ```

mod arithmetic;
mod expr;
mod flatten;
mod map;
mod overflow;
pub(crate) mod spelling;

use std::borrow::Borrow;
use std::sync::OnceLock;

pub use expr::{AffineBinary, AffineExpr, AffineOperator};
pub use map::{AffineMap, AffineSet};
pub use overflow::{Interval, Machine};

use crate::{Attr, AttrKind, Context, Name, text};

/// An interned map or set, with its attribute. The attribute holds the map's text, and the interned
/// text points back to this entry. Each map is therefore formatted or parsed at most once.
pub(crate) struct Known(Structure, OnceLock<Attr>);

#[derive(PartialEq, Eq, Hash)]
enum Structure {
    Map(AffineMap),
    Set(AffineSet),
}

impl Borrow<Structure> for Known {
    fn borrow(&self) -> &Structure {
        &self.0
    }
}

impl Context {
    /// Returns the attribute `affine_map<map>`.
    pub fn affine_map_attr(&self, map: &AffineMap) -> Attr {
        self.affine_attr(Structure::Map(map.clone()))
    }

    /// Returns the attribute `affine_set<set>`.
    pub fn affine_set_attr(&self, set: &AffineSet) -> Attr {
        self.affine_attr(Structure::Set(set.clone()))
    }

    /// Returns the map of an `affine_map<...>` attribute.
    #[inline]
    pub fn as_affine_map(&self, attr: Attr) -> Option<&AffineMap> {
        let &AttrKind::AffineMap(body) = self.attr_kind(attr) else { return None };
        match self.affine_structure("affine_map", body)? {
            Structure::Map(map) => Some(map),
            Structure::Set(_) => None,
        }
    }

    /// Returns the set of an `affine_set<...>` attribute.
    #[inline]
    pub fn as_affine_set(&self, attr: Attr) -> Option<&AffineSet> {
        let &AttrKind::AffineSet(body) = self.attr_kind(attr) else { return None };
        match self.affine_structure("affine_set", body)? {
            Structure::Set(set) => Some(set),
            Structure::Map(_) => None,
        }
    }

    fn affine_attr(&self, structure: Structure) -> Attr {
        let index =
            self.affine.intern_as::<Structure, _>(structure, |it| Known(it, OnceLock::new()));
        let Known(structure, attr) = self.affine.get(index);
        *attr.get_or_init(|| {
            let (text, kind): (_, fn(Name) -> AttrKind) = match structure {
                Structure::Map(map) => (format!("{map:#}"), AttrKind::AffineMap),
                Structure::Set(set) => (format!("{set:#}"), AttrKind::AffineSet),
            };
            let body = self.name(text);
            _ = self.name_entry(body).as_affine.set(index);
            self.intern_attr(kind(body))
        })
    }

    #[inline]
    fn affine_structure(&self, keyword: &str, body: Name) -> Option<&Structure> {
        let index = self.name_entry(body).as_affine.get().copied();
        Some(&self.affine.get(index.or_else(|| self.read_affine(keyword, body))?).0)
    }

    /// Parses text that was interned directly through [`Context::intern_attr`], at its first use.
    #[cold]
    fn read_affine(&self, keyword: &str, body: Name) -> Option<u32> {
        let attr = text::parse_attr(self, &format!("{keyword}<{}>", self.text(body))).ok()?;
        let (AttrKind::AffineMap(normal) | AttrKind::AffineSet(normal)) = *self.attr_kind(attr)
        else {
            return None;
        };
        let index = *self.name_entry(normal).as_affine.get()?;
        Some(*self.name_entry(body).as_affine.get_or_init(|| index))
    }
}
