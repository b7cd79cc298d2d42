//! The aliases that MLIR prints: `#map`, `#set`, `#distinct`, `#loc`, `!tuple` and those of dialects.
//!
//! Aliases are found by a dry run of the printer whose text is discarded, so hooks need not know
//! about them. The dry run also numbers the `distinct` attributes in the order of the output.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Printer;
use crate::{Attr, AttrKind, Context, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aliased {
    Type(Type),
    Attr(Attr),
}

/// How a [`Printer`] handles aliases.
pub(super) enum Aliasing<'a> {
    /// Everything is written inline.
    Off,
    Finding(Box<Finder>),
    Using(&'a Aliases),
}

pub(super) struct Aliases {
    /// The aliases, ordered so that each comes after the aliases that it uses.
    names: IndexMap<Aliased, Alias, FxBuildHasher>,
    /// The numbers of the `distinct` attributes, in the order in which they are written.
    distinct: IndexSet<u32, FxBuildHasher>,
}

struct Alias {
    stem: &'static str,
    number: u32,
    is_late: bool,
}

#[derive(Default)]
pub(super) struct Finder {
    seen: IndexMap<Aliased, Seen, FxBuildHasher>,
    /// The index in `seen` of the item being written.
    open: Option<usize>,
    /// Whether an operation's location is being written. Its alias may be defined after the module.
    pub(super) is_late: bool,
    /// The innermost item with an alias that is being written.
    owner: Option<Aliased>,
    /// The number of each `distinct` attribute, with its `owner` when it was first seen.
    distinct: Vec<(u32, Option<Aliased>)>,
    /// Whether the raw text of an unregistered type or attribute has a `distinct` number. If so,
    /// none may be renumbered.
    has_fixed_numbers: bool,
}

struct Seen {
    stem: Option<&'static str>,
    /// Zero if the item neither has nor contains an alias. Otherwise greater than its parts'
    /// depths.
    depth: usize,
    is_late: bool,
    parts: Vec<usize>,
}

impl Aliased {
    fn stem(self, context: &Context) -> Option<&'static str> {
        match self {
            Aliased::Type(ty) => context.type_kind(ty).alias_stem(),
            Aliased::Attr(attr) => context.attr_kind(attr).alias_stem(),
        }
    }
}

impl Finder {
    /// Records a use of `item`. Returns its index, and whether its parts have yet to be visited.
    fn enter(&mut self, item: Aliased, stem: Option<&'static str>) -> (usize, bool) {
        let (entry, is_late) = (self.seen.entry(item), self.is_late);
        let (index, is_new) = (entry.index(), matches!(entry, indexmap::map::Entry::Vacant(_)));
        entry.or_insert(Seen { stem, depth: stem.is_some().into(), is_late, parts: Vec::new() });
        let mut needed_early = if is_late || is_new { Vec::new() } else { vec![index] };
        while let Some(index) = needed_early.pop() {
            if std::mem::take(&mut self.seen[index].is_late) {
                needed_early.extend(&self.seen[index].parts);
            }
        }
        (index, is_new)
    }

    fn note_distinct(&mut self, context: &Context, item: Aliased) {
        let unread = match item {
            Aliased::Attr(attr) => match *context.attr_kind(attr) {
                AttrKind::Distinct(number, _) => return self.distinct.push((number, self.owner)),
                AttrKind::Opaque(_, text, _) => text,
                _ => return,
            },
            Aliased::Type(ty) => match *context.type_kind(ty) {
                TypeKind::Opaque(_, text) => text,
                _ => return,
            },
        };
        self.has_fixed_numbers |= context.text(unread).contains("distinct[");
    }

    fn leave(&mut self, index: usize, outer: Option<usize>) {
        self.open = outer;
        if let (Some(outer), depth @ 1..) = (outer, self.seen[index].depth) {
            let outer = &mut self.seen[outer];
            outer.parts.push(index);
            outer.depth = outer.depth.max(depth + 1);
        }
    }

    /// Names the aliases that were found. Returns `None` if none is needed.
    pub(super) fn finish(mut self) -> Option<Aliases> {
        self.seen.retain(|_, seen| seen.stem.is_some());
        self.seen
            .sort_by_key(|item, seen| (seen.depth, matches!(item, Aliased::Attr(_)), seen.stem));
        // Early aliases come first, then the module, then late aliases.
        self.distinct.sort_by_key(|(_, owner)| {
            match owner.and_then(|it| self.seen.get_full(&it)) {
                Some((index, _, seen)) => (if seen.is_late { 2 } else { 0 }, index),
                None => (1, 0),
            }
        });
        let distinct =
            self.distinct.iter().filter(|_| !self.has_fixed_numbers).map(|it| it.0).collect();
        let mut counts = FxHashMap::<&str, u32>::default();
        let numbered = self.seen.into_iter().map(|(item, seen)| {
            let stem = seen.stem.unwrap_or_default();
            let count = counts.entry(stem).or_default();
            (
                item,
                Alias { stem, number: std::mem::replace(count, *count + 1), is_late: seen.is_late },
            )
        });
        let aliases = Aliases { names: numbered.collect(), distinct };
        (!aliases.names.is_empty() || !self.distinct.is_empty()).then_some(aliases)
    }
}

impl Printer<'_> {
    /// Writes the alias of `item`, or records `item` during the search for aliases. Returns false
    /// if the caller must still write `item`.
    #[inline]
    pub(super) fn alias(&mut self, item: Aliased) -> bool {
        !matches!(self.aliasing, Aliasing::Off) && self.find_or_use_alias(item)
    }

    fn find_or_use_alias(&mut self, item: Aliased) -> bool {
        match &mut self.aliasing {
            Aliasing::Off => false,
            Aliasing::Using(aliases) => {
                aliases.names.get(&item).map(|it| self.alias_name(it)).is_some()
            }
            Aliasing::Finding(finder) => {
                let (stem, outer, owner) = (item.stem(self.context), finder.open, finder.owner);
                let (index, is_new) = finder.enter(item, stem);
                if is_new {
                    (finder.open, finder.owner) = (Some(index), stem.map(|_| item).or(owner));
                    finder.note_distinct(self.context, item);
                    self.written_out(item);
                }
                if let Aliasing::Finding(finder) = &mut self.aliasing {
                    finder.leave(index, outer);
                    finder.owner = owner;
                }
                true
            }
        }
    }

    #[inline]
    pub(super) fn is_finding_aliases(&self) -> bool {
        matches!(self.aliasing, Aliasing::Finding(_))
    }

    /// The number to print for the `distinct` attribute that is stored with `number`.
    pub(super) fn distinct_number(&self, number: u32) -> usize {
        let Aliasing::Using(Aliases { distinct, .. }) = self.aliasing else {
            return number as usize;
        };
        // The search skips a few places. An attribute that occurs only there still needs a unique
        // number.
        distinct.get_index_of(&number).unwrap_or(distinct.len() + number as usize)
    }

    fn alias_name(&mut self, alias: &Alias) {
        self.text(alias.stem);
        if alias.number > 0 {
            self.integer(alias.number.into());
        }
    }

    fn written_out(&mut self, item: Aliased) {
        match item {
            Aliased::Type(ty) => self.write_type(ty),
            Aliased::Attr(attr) => _ = self.write_attr(attr),
        }
    }

    /// Writes the alias definitions that go after the module if `late`, or else those that go
    /// before it.
    pub(super) fn alias_definitions(&mut self, late: bool) {
        let Aliasing::Using(aliases) = self.aliasing else { return };
        for (&item, alias) in aliases.names.iter().filter(|(_, alias)| alias.is_late == late) {
            self.alias_name(alias);
            self.text(" = ");
            self.written_out(item);
            self.text("\n");
        }
    }
}
