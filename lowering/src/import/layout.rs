//! The file's data layout: the alignments that it implies, and whether it agrees with Pebble's.

use std::collections::BTreeMap;

use pebble_dialects::llvm::{self, StructBody, StructType};
use pebble_ir::meaning::Shapes;
use pebble_ir::{Context, Dimension, Type};
use rustc_hash::FxHashMap;

/// LLVM's defaults for whatever a data layout does not specify.
const DEFAULT: &str =
    "p:64:64-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

/// The size, ABI alignment and preferred alignment of a type, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Measures {
    pub size: u64,
    pub align: u64,
    pub preferred: u64,
}

pub(super) struct Layout<'a> {
    cx: &'a Context,
    shapes: Shapes<'a>,
    /// The entries by letter and width, or for pointers by address space.
    entries: BTreeMap<(u8, u64), Measures>,
    measured: FxHashMap<Type, Measures>,
    /// Whether the file specifies a data layout or a target triple.
    pub is_stated: bool,
    /// Whether everything that the file has used so far has the same layout in Pebble.
    pub agrees: bool,
}

impl<'a> Layout<'a> {
    pub fn new(cx: &'a Context) -> Layout<'a> {
        let mut layout = Layout {
            cx,
            shapes: Shapes::new(cx, 64),
            entries: BTreeMap::new(),
            measured: FxHashMap::default(),
            is_stated: false,
            agrees: true,
        };
        layout.state(DEFAULT).expect("the default is a layout");
        layout
    }

    /// Applies the data layout string `text`. On failure, returns the invalid part.
    pub fn state<'t>(&mut self, text: &'t str) -> Result<(), &'t str> {
        text.split_terminator('-').try_for_each(|part| self.state_part(part).ok_or(part))
    }

    fn state_part(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        if !"pifva".contains(letter) {
            self.agrees &= letter != "E" && (!"AGP".contains(letter) || rest == "0");
            return "eEAGPSFmns".contains(letter).then_some(());
        }
        let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u32>().ok() };
        let numbers = rest.trim_start_matches(['e', 'u']).split(':').map(number);
        let numbers: Vec<u64> = numbers.map(|it| it.map(u64::from)).collect::<Option<_>>()?;
        let (key, bits, alignments) = match (letter, &numbers[..]) {
            ("p", [space, bits, alignments @ ..]) => {
                let index_bits = alignments.get(2).unwrap_or(bits);
                self.agrees &= *space != 0 || (*bits, *index_bits) == (64, 64);
                (*space, *bits, alignments)
            }
            (_, [bits, alignments @ ..]) => (*bits, *bits, alignments),
            _ => return None,
        };
        let bytes = |bits: &u64| Some((bits / 8).max(1)).filter(|it| it.is_power_of_two());
        let align = bytes(alignments.first()?)?;
        let preferred = alignments.get(1).map_or(Some(align), bytes)?;
        let measures = Measures { size: bits.div_ceil(8), align, preferred };
        self.entries.insert((letter.as_bytes()[0], key), measures);
        Some(())
    }

    /// Records a use of address `space`. A target may give spaces other than 0 any pointer size and
    /// rules, so Pebble cannot assume that the layouts agree.
    pub fn note_space(&mut self, space: u32) {
        self.agrees &= space == 0 || !self.is_stated;
    }

    /// The alignment that Pebble uses for `ty` when none is specified.
    pub fn own_alignment(&self, ty: Type) -> Option<u64> {
        Some(self.shapes.of(ty)?.align())
    }

    /// Returns the size and alignments of a type that is used in memory. The recursion is bounded
    /// by the nesting limit of types.
    pub fn measure(&mut self, ty: Type) -> Measures {
        if let Some(&known) = self.measured.get(&ty) {
            return known;
        }
        let mut measures = match (llvm::as_array(self.cx, ty), StructType::of(self.cx, ty)) {
            (Some((length, element)), _) => {
                let element = self.measure(element);
                Measures { size: element.size.saturating_mul(length), ..element }
            }
            (_, Some(parts)) => self.structure(ty, parts),
            _ => self.scalar_or_vector(ty),
        };
        measures.size = aligned(measures.size, measures.align);
        self.agrees &= self.shapes.of(ty).is_none_or(|shape| shape.size() == measures.size);
        self.measured.insert(ty, measures);
        measures
    }

    fn structure(&mut self, ty: Type, parts: StructType<'_>) -> Measures {
        let is_packed = matches!(parts.body, StructBody::Fields { packed: true, .. });
        let (shape, least) = (self.shapes.of(ty), self.entries[&(b'a', 0)]);
        let (mut size, mut align) = (0, 1);
        for (&field, index) in parts.fields().iter().zip(0..) {
            let field = self.measure(field);
            if !is_packed {
                (size, align) = (aligned(size, field.align), align.max(field.align));
            }
            let own = shape.as_ref().and_then(|shape| shape.member(index));
            self.agrees &= own.is_none_or(|(_, offset)| offset == size);
            size = size.saturating_add(field.size);
        }
        let preferred = align.max(least.preferred);
        Measures { size, align: if is_packed { 1 } else { align.max(least.align) }, preferred }
    }

    fn scalar_or_vector(&self, ty: Type) -> Measures {
        let cx = self.cx;
        let pointer = |ty| {
            let own = self.entries.get(&(b'p', llvm::address_space(cx, ty)?.into()));
            Some(*own.unwrap_or(&self.entries[&(b'p', 0)]))
        };
        let width =
            |ty| pointer(ty).map_or(cx.scalar_width(ty).map_or(128, u64::from), |it| 8 * it.size);
        let (letter, bits) = match llvm::as_vector(cx, ty) {
            Some((Dimension::Fixed(lanes) | Dimension::Scalable(lanes), element)) => {
                (b'v', width(element).saturating_mul(lanes))
            }
            _ if let Some(measures) = pointer(ty) => return measures,
            _ => (if cx.int_width(ty).is_some() { b'i' } else { b'f' }, width(ty)),
        };
        // An integer type that is not listed uses the next wider entry, or else the widest.
        let entry = match letter {
            b'i' => (self.entries.range((b'i', bits)..(b'j', 0)).next())
                .or_else(|| self.entries.range(..(b'j', 0)).next_back())
                .map(|entry| entry.1),
            _ => self.entries.get(&(letter, bits)),
        };
        let size = bits.div_ceil(8);
        let natural = size.next_power_of_two();
        Measures {
            size,
            ..*entry.unwrap_or(&Measures { size, align: natural, preferred: natural })
        }
    }
}

fn aligned(offset: u64, align: u64) -> u64 {
    offset.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
