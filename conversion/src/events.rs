//! What the legalizer tells a listener.

use pebble_ir::{Module, Op};

use crate::{Conversion, Legality, LiveCast, Pattern, Refusal};

/// One step of a conversion.
///
/// Events nest. `Entered` and `Left` enclose the attempts on one operation. Each attempt opens
/// with `Trying` and closes with `Committed` or `Refused`; between them come `Rewrote` and the
/// operations that the attempt made or changed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The conversion begins.
    Started {
        /// Its target, patterns and options.
        conversion: &'a Conversion,
        /// The operations that it will visit, in order.
        worklist: &'a [Op],
    },
    /// An operation is visited. Those that were replaced meanwhile are not.
    Entered {
        /// The operation.
        op: Op,
        /// What the target says of it.
        legality: Legality,
    },
    /// An attempt on the innermost entered operation begins. A fold is announced only once it is
    /// known to apply, so a change that it made in place is visible already.
    Trying {
        /// The pattern, or nothing for the operation's fold.
        pattern: Option<&'a Pattern>,
    },
    /// The attempt has edited the IR. What it made or changed is legalized next.
    Rewrote {
        /// The operations that it made, stand-in casts included.
        created: &'a [Op],
        /// The operations that it changed in place.
        modified: &'a [Op],
        /// The operations that it replaced or erased. They stay until the conversion ends.
        replaced: &'a [Op],
    },
    /// The attempt succeeded. An attempt around it may still undo it.
    Committed,
    /// The attempt failed, and whatever it did has been undone.
    Refused {
        /// Why.
        refusal: &'a Refusal,
        /// Whether there was anything to undo.
        rolled_back: bool,
    },
    /// The innermost entered operation is done with.
    Left {
        /// Whether it is legal or was converted.
        legalized: bool,
    },
    /// A cast between converted and unconverted code remains.
    CastRemains {
        /// The cast.
        op: Op,
        /// Why it remains.
        cast: &'a LiveCast,
    },
    /// The conversion has ended.
    Finished {
        /// Whether it succeeded.
        succeeded: bool,
        /// Whether the module was put back as it was.
        restored: bool,
    },
}

/// Hears each [`Event`] of a conversion, with the module as it is at that moment.
pub trait Listener {
    /// Hears one event.
    fn event(&mut self, module: &Module, event: Event<'_>);
}

impl<F: FnMut(&Module, Event<'_>)> Listener for F {
    fn event(&mut self, module: &Module, event: Event<'_>) {
        self(module, event);
    }
}
