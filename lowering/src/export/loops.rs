//! Loop annotations, which become lists of `llvm.loop.*` properties.

use pebble_dialects::llvm::metadata_field;
use pebble_ir::Attr;

use super::metadata::{Node, Text, list_field};
use super::writer::{Writer, emit};

/// How a field becomes a property.
#[derive(Clone, Copy)]
pub(crate) enum As {
    /// The bare name, if the field is true.
    Unit,
    /// `disable` or `enable` after the name.
    Switch,
    Bool,
    Negated,
    Count,
    /// The annotation for a loop that a transformation produces.
    Followup,
}

/// The path to each field, with the name of its property after `llvm.`.
pub(crate) const PROPERTIES: [(&str, &str, As); 36] = [
    ("disableNonforced", "loop.disable_nonforced", As::Unit),
    ("mustProgress", "loop.mustprogress", As::Unit),
    ("isVectorized", "loop.isvectorized", As::Count),
    ("vectorize.disable", "loop.vectorize.enable", As::Negated),
    ("vectorize.predicateEnable", "loop.vectorize.predicate.enable", As::Bool),
    ("vectorize.scalableEnable", "loop.vectorize.scalable.enable", As::Bool),
    ("vectorize.width", "loop.vectorize.width", As::Count),
    ("vectorize.followupVectorized", "loop.vectorize.followup_vectorized", As::Followup),
    ("vectorize.followupEpilogue", "loop.vectorize.followup_epilogue", As::Followup),
    ("vectorize.followupAll", "loop.vectorize.followup_all", As::Followup),
    ("interleave.count", "loop.interleave.count", As::Count),
    ("unroll.disable", "loop.unroll.", As::Switch),
    ("unroll.count", "loop.unroll.count", As::Count),
    ("unroll.runtimeDisable", "loop.unroll.runtime.disable", As::Unit),
    ("unroll.full", "loop.unroll.full", As::Unit),
    ("unroll.followupUnrolled", "loop.unroll.followup_unrolled", As::Followup),
    ("unroll.followupRemainder", "loop.unroll.followup_remainder", As::Followup),
    ("unroll.followupAll", "loop.unroll.followup_all", As::Followup),
    ("unrollAndJam.disable", "loop.unroll_and_jam.", As::Switch),
    ("unrollAndJam.count", "loop.unroll_and_jam.count", As::Count),
    ("unrollAndJam.followupOuter", "loop.unroll_and_jam.followup_outer", As::Followup),
    ("unrollAndJam.followupInner", "loop.unroll_and_jam.followup_inner", As::Followup),
    (
        "unrollAndJam.followupRemainderOuter",
        "loop.unroll_and_jam.followup_remainder_outer",
        As::Followup,
    ),
    (
        "unrollAndJam.followupRemainderInner",
        "loop.unroll_and_jam.followup_remainder_inner",
        As::Followup,
    ),
    ("unrollAndJam.followupAll", "loop.unroll_and_jam.followup_all", As::Followup),
    ("licm.disable", "licm.disable", As::Unit),
    ("licm.versioningDisable", "loop.licm_versioning.disable", As::Unit),
    ("distribute.disable", "loop.distribute.enable", As::Negated),
    ("distribute.followupCoincident", "loop.distribute.followup_coincident", As::Followup),
    ("distribute.followupSequential", "loop.distribute.followup_sequential", As::Followup),
    ("distribute.followupFallback", "loop.distribute.followup_fallback", As::Followup),
    ("distribute.followupAll", "loop.distribute.followup_all", As::Followup),
    ("pipeline.disable", "loop.pipeline.disable", As::Bool),
    ("pipeline.initiationinterval", "loop.pipeline.initiationinterval", As::Count),
    ("peeled.count", "loop.peeled.count", As::Count),
    ("unswitch.partialDisable", "loop.unswitch.partial.disable", As::Unit),
];

impl Writer<'_> {
    /// Returns the loop ID node for `annotation`.
    pub fn loop_id(&mut self, annotation: Attr) -> Node {
        let m = self.m;
        self.node_of(annotation, |w| {
            let mut properties = Vec::new();
            for (path, name, how) in PROPERTIES {
                let field =
                    path.split('.').try_fold(annotation, |it, key| metadata_field(m, it, key));
                properties.extend(field.and_then(|field| w.loop_property(name, how, field)));
            }
            let groups = list_field(m, annotation, "parallelAccesses").iter();
            let groups: Vec<_> = groups.map(|&group| w.access_group(group)).collect();
            if !groups.is_empty() {
                properties.push(w.node(|w| {
                    emit!(w, "!{", Text(b"llvm.loop.parallel_accesses"));
                    groups.iter().for_each(|&group| emit!(w, ", ", group));
                    emit!(w, "}");
                }));
            }
            w.distinct_node(|w, own| w.braced(&[&[own], &properties[..]].concat()))
        })
    }

    fn loop_property(&mut self, name: &str, how: As, field: Attr) -> Option<Node> {
        let is_set = field == Attr::TRUE;
        let rest = match how {
            As::Unit => is_set.then(|| "\"".to_owned())?,
            As::Switch => format!("{}\"", if is_set { "disable" } else { "enable" }),
            As::Bool => format!("\", i1 {is_set}"),
            As::Negated => format!("\", i1 {}", !is_set),
            As::Count => format!("\", i32 {}", self.m.as_int(field)?.resize_unsigned(32)),
            As::Followup => {
                let followup = self.loop_id(field);
                self.capture(|w| emit!(w, "\", ", followup))
            }
        };
        Some(self.node(|w| emit!(w, "!{!\"llvm.", name, &*rest, "}")))
    }
}
