//! A group's view of the rest of its module, while a pass or the verifier runs on it.
//!
//! A symbol of another group appears as a stand-in: a detached operation, built from the symbol's
//! [`Outline`] when it is first looked up.

use std::hash::{BuildHasher, RandomState};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Outline;
use super::outline::UNSEEN_BODY;
use crate::module::Copier;
use crate::renaming::{numbered_name, rename_symbols};
use crate::{Attr, Module, Name, Op, OpName};

/// The other groups of a module.
pub trait OtherGroups: Send + Sync {
    /// The symbol `name`, if another group defines it. This may wait for another thread.
    fn find(&self, name: Name) -> Option<Arc<Outline>>;

    /// Whether [`OtherGroups::find`] would find `name` without waiting.
    fn is_ready(&self, name: Name) -> bool;
}

#[derive(Clone)]
pub(crate) struct Surroundings {
    pub(crate) others: Arc<AssertUnwindSafe<Box<dyn OtherGroups>>>,
    stand_ins: IndexMap<Name, StandIn, FxBuildHasher>,
    unseen_body: OpName,
    /// The names passed to `Module::note_declaration`, even if the declaration was rolled back.
    declared: FxHashSet<Name>,
    /// The stem of each provisional name, in the order in which they were given out.
    provisional: IndexMap<Name, String, FxBuildHasher>,
    pub(crate) misses: Misses,
    /// The properties and attributes that the root started with.
    root: (Vec<Option<Attr>>, Attr),
}

#[derive(Clone)]
struct StandIn {
    op: Op,
    outline: Arc<Outline>,
    /// The number of operations in the stand-in when it was built.
    size: usize,
    /// Whether the stand-in was built under a snapshot, so that a rollback may remove it.
    is_provisional: bool,
}

/// The names whose look-up failed in a [`SymbolTable`](crate::SymbolTable) of a group.
#[derive(Clone, Debug, Default)]
pub(crate) struct Misses(Arc<Mutex<Vec<Name>>>);

impl Misses {
    #[cold]
    pub(crate) fn add(&self, name: Name) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(name);
    }

    pub(crate) fn take(&self) -> Vec<Name> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[doc(hidden)]
impl Module {
    /// Lets this group look up the symbols of `others`, until [`Module::leave_groups`].
    pub fn enter_groups(&mut self, others: Box<dyn OtherGroups>) {
        let others = Arc::new(AssertUnwindSafe(others));
        if let Some(surroundings) = &mut self.surroundings {
            return surroundings.others = others;
        }
        self.surroundings = Some(Box::new(Surroundings {
            others,
            stand_ins: IndexMap::default(),
            unseen_body: self.intern_op_name(UNSEEN_BODY),
            declared: FxHashSet::default(),
            provisional: IndexMap::default(),
            misses: Misses::default(),
            root: (self.stored_properties(self.root()).to_vec(), self.attributes(self.root())),
        }));
    }

    /// The stand-in for the top-level symbol `name`, if another group defines it.
    pub fn symbol_of_other_group(&mut self, name: Name) -> Option<Op> {
        let Surroundings { others, stand_ins, unseen_body, provisional, .. } =
            self.surroundings.as_deref()?;
        let outline = match stand_ins.get(&name) {
            Some(known) if self.is_live(known.op) => return Some(known.op),
            Some(rolled_back) => rolled_back.outline.clone(),
            None if provisional.contains_key(&name) => return None,
            None => others.find(name)?,
        };
        let (count, unseen_body) = (self.op_count(), *unseen_body);
        let op = outline.build(self, None, unseen_body);
        let (size, is_provisional) = (self.op_count() - count, self.has_open_snapshot());
        let stand_in = StandIn { op, outline, size, is_provisional };
        self.surroundings.as_mut()?.stand_ins.insert(name, stand_in);
        Some(op)
    }

    /// Records that the top-level symbol `name` was declared on demand.
    pub fn note_declaration(&mut self, name: Name) {
        if let Some(surroundings) = &mut self.surroundings {
            surroundings.declared.insert(name);
        }
    }

    /// If this module is a group, returns a name for a top-level symbol to have until
    /// [`Module::replace_provisional_names`]. It is random, so that no input can contain it.
    pub fn provisional_name(&mut self, stem: &str) -> Option<Name> {
        self.surroundings.as_ref()?;
        let name = self.name(format!("{stem}.{:x}", RandomState::new().hash_one(())));
        self.surroundings.as_mut()?.provisional.insert(name, stem.to_owned());
        Some(name)
    }

    /// Gives each symbol with a provisional name the name that it would have in the whole module.
    pub fn replace_provisional_names(&mut self) {
        let Some(group) = self.surroundings.as_mut().filter(|it| !it.provisional.is_empty()) else {
            return;
        };
        let (provisional, others) = (std::mem::take(&mut group.provisional), group.others.clone());
        let mut taken: FxHashSet<Name> =
            self.ops(self.body()).filter_map(|op| self.symbol_name(op)).collect();
        let mut names = FxHashMap::default();
        for (old, stem) in provisional {
            if taken.contains(&old) {
                let is_free = |name| !taken.contains(&name) && others.find(name).is_none();
                let new = numbered_name(self, &stem, is_free);
                taken.insert(new);
                names.insert(old, new);
                self.note_declaration(new);
            }
        }
        rename_symbols(self, &names);
    }

    /// Erases the stand-ins, and returns the last of the declarations that were added at the start
    /// of the body. Fails if code reached outside the function it was working on. The error is a
    /// clause for a message to the user, such as "changed the attributes of the module".
    pub fn leave_groups(&mut self) -> Result<Option<Op>, String> {
        let Some(surroundings) = self.surroundings.take() else {
            return Err("replaced the module".to_owned());
        };
        let Surroundings { others, stand_ins, unseen_body, declared, misses, root, .. } =
            *surroundings;
        if let Some(name) = misses.take().into_iter().find(|&name| others.find(name).is_some()) {
            return Err(format!("looked for @{} without `SymbolTable::find`", self.text(name)));
        }
        for (name, stand_in) in stand_ins {
            let is_live = self.is_live(stand_in.op);
            if is_live && stand_in.is_untouched(self) {
                self.erase_op(stand_in.op);
            } else if is_live || !stand_in.is_provisional {
                return Err(format!("changed @{} from another function", self.text(name)));
            }
        }
        if self.op_names().any(|name| name == unseen_body) {
            return Err("copied the body of another function".to_owned());
        }
        if (self.stored_properties(self.root()), self.attributes(self.root())) != (&root.0, root.1)
        {
            return Err("changed the attributes of the module".to_owned());
        }
        if self.ops(self.body()).any(|op| !self.results(op).is_empty()) {
            return Err("defined a value outside every function".to_owned());
        }
        if declared.is_empty() {
            return Ok(None);
        }
        let is_declared = |&op: &Op| self.symbol_name(op).is_some_and(|it| declared.contains(&it));
        Ok(self.ops(self.body()).filter(is_declared).last())
    }

    /// Moves the top-level operations up to and including `last` to a new group. They must be
    /// valid.
    pub fn split_off_front(&mut self, last: Op) -> Module {
        let (mut front, mut copier) = (self.frame(None), Copier::new(self));
        while let Some(op) = self.first_op(self.body()).filter(|_| self.is_live(last)) {
            copier.append(self, op, &mut front);
            self.erase_op(op);
        }
        front
    }
}

impl StandIn {
    fn is_untouched(&self, module: &Module) -> bool {
        self.outline.describes(module, self.op)
            && module.parent_block(self.op).is_none()
            && module.walk(self.op).count() == self.size
    }
}
