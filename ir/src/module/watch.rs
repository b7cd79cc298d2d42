//! Records which attributes a meaning or a pattern reads while it runs.

use std::cell::{Cell, RefCell};

use super::Op;

thread_local! {
    // Separate from the list, so that a read costs only one load when nothing is watching.
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
    static ASKED: RefCell<Vec<(Option<Op>, Asked)>> = const { RefCell::new(Vec::new()) };
}

/// An attribute that was looked up, whether or not the operation has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Asked {
    /// The property in this slot.
    Property(usize),
    /// The attribute with this name, which is not a property.
    Attribute(String),
}

/// Runs `work`, and lists the attributes that it looks up on this thread, each with its operation.
/// The operation is `None` for a direct look-up in a dictionary. An enclosing `watch` also records
/// these look-ups.
pub fn watch<T>(work: impl FnOnce() -> T) -> (T, Vec<(Option<Op>, Asked)>) {
    /// Restores the outer watch, even if `work` panics.
    struct Outer(bool, Vec<(Option<Op>, Asked)>);

    impl Drop for Outer {
        fn drop(&mut self) {
            IS_WATCHING.set(self.0);
            let inner = ASKED.replace(std::mem::take(&mut self.1));
            ASKED.with_borrow_mut(|all| all.extend(inner.into_iter().filter(|_| self.0)));
        }
    }

    let _outer = Outer(IS_WATCHING.replace(true), ASKED.take());
    (work(), ASKED.with_borrow(Vec::clone))
}

#[inline]
pub(crate) fn note(op: Option<Op>, asked: impl FnOnce() -> Asked) {
    #[cold]
    #[inline(never)]
    fn record(op: Option<Op>, asked: impl FnOnce() -> Asked) {
        ASKED.with_borrow_mut(|all| all.push((op, asked())));
    }

    if IS_WATCHING.get() {
        record(op, asked);
    }
}
