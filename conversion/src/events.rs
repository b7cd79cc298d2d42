//! The events that the legalizer, the greedy driver and a pipeline send to a listener.

use pebble_ir::{Change, Diagnostic, Module, Op, Value};

use crate::{
    Conversion, ConversionError, Failure, Legality, LiveCast, Pattern, Refusal, ValueList,
};

/// One step of a conversion, or of another pass.
///
/// Events nest. `Entered` and `Left` enclose the attempts on one operation. Each attempt starts
/// with `Trying` and ends with `Committed` or `Refused`. In between come `Returned`, `Rewrote` and
/// the events of the operations that the attempt created or modified.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The conversion begins.
    Started {
        /// The conversion, with its target, patterns and options.
        conversion: &'a Conversion,
        /// The operations that it will visit, in order.
        worklist: &'a [Op],
    },
    /// The legalizer visits an operation. Operations that have already been replaced are skipped.
    Entered {
        /// The operation.
        op: Op,
        /// Its legality under the target.
        legality: Legality,
    },
    /// An attempt on the innermost entered operation begins. A fold is reported only once it is
    /// known to apply, so any change that it made in place is already visible.
    Trying {
        /// The pattern, or `None` for the operation's fold.
        pattern: Option<&'a Pattern>,
    },
    /// The pattern or fold has returned. The driver has not yet checked or undone its edits.
    Returned {
        /// The converted operands that the pattern was given. A fold has none.
        adaptor: &'a [Value],
        /// The edits that it made, in order.
        changes: &'a [Change],
        /// The operations that it replaced or erased, without those nested in them.
        replaced: &'a [Op],
        /// Each value that it replaced, with the replacement values.
        values: &'a [(Value, ValueList)],
        /// The casts that the driver created for this attempt.
        casts: &'a [Op],
        /// Whether it failed to match or misused the rewriter.
        gave_up: bool,
    },
    /// The attempt has edited the IR. The operations that it created or modified are legalized
    /// next.
    Rewrote {
        /// The operations that it created, including the driver's temporary casts.
        created: &'a [Op],
        /// The operations that it changed in place.
        modified: &'a [Op],
        /// The operations that it replaced or erased. They stay in the IR until the conversion
        /// ends.
        replaced: &'a [Op],
    },
    /// The attempt succeeded. It is still undone if an enclosing attempt fails.
    Committed,
    /// The attempt failed, and its edits have been undone.
    Refused {
        /// Why the attempt failed.
        refusal: &'a Refusal,
        /// Whether there was anything to undo.
        rolled_back: bool,
    },
    /// The legalizer has finished with the innermost entered operation.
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
        /// Whether the module was restored to its original state.
        restored: bool,
    },
    /// The conversion has stopped because it needs a rollback, which is disabled. These patterns
    /// were not tried on the innermost entered operation.
    Untried {
        /// The patterns.
        patterns: &'a [&'a Pattern],
    },
    /// The operation of the last `Left` event is one of the failures that the conversion will
    /// report.
    Failed {
        /// The operation.
        op: Op,
        /// Why it failed.
        failure: &'a Failure,
    },
    /// All operations have been visited, and the remaining ones now use the replacement values.
    Connected {
        /// The casts and materializations that were created for this.
        created: &'a [Op],
    },
    /// The conversion is about to finish with an error.
    Reported {
        /// The error.
        error: &'a ConversionError,
    },
    /// A [`Step`](crate::Step) of a pipeline begins. It may run any number of conversions.
    PassStarted {
        /// The name of its pass.
        name: &'a str,
    },
    /// The current step of the pipeline has ended.
    PassFinished {
        /// The errors of the pass. Empty if it succeeded.
        errors: &'a [Diagnostic],
    },
    /// The greedy driver begins. A pass may run it many times, and edit the IR in between.
    GreedyStarted,
    /// The greedy driver visits an operation.
    Visited {
        /// The operation.
        op: Op,
    },
    /// The greedy driver has changed the IR. The change is never rolled back.
    Simplified {
        /// The kind of change.
        by: Simplification<'a>,
        /// Each result of the visited operation that had uses and was replaced, with its
        /// replacement.
        values: &'a [(Value, ValueList)],
    },
}

/// A kind of change that the greedy driver makes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Simplification<'a> {
    /// It folded the visited operation.
    Fold,
    /// It applied a pattern to the visited operation.
    Pattern(&'a Pattern),
    /// It erased the visited operation, which was unused.
    Unused,
    /// It moved the visited constant to the start of its function, or merged it with an equal one.
    Constant,
    /// It moved or merged all constants in the same way.
    Constants,
    /// It removed or merged blocks, or removed dead operations and block arguments.
    Regions,
}

/// Receives each [`Event`], with the module as it is at that moment.
pub trait Listener {
    /// Receives one event.
    fn event(&mut self, module: &Module, event: Event<'_>);
}

impl<F: FnMut(&Module, Event<'_>)> Listener for F {
    fn event(&mut self, module: &Module, event: Event<'_>) {
        self(module, event);
    }
}
