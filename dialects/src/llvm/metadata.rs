//! The attributes that stand for LLVM's metadata: loop hints, aliasing, and the flags of a module.
//!
//! Each attribute is a record. It is written `#llvm.name<key = value, ...>`, and stored as a
//! dictionary of the fields that are present. Debug information has no definition here, and is kept
//! as unparsed text.

use pebble_ir::definition::{AttrDef, ParamKind};
use pebble_ir::{Attr, AttrKind, Context, Param};

use super::syntax::records;

/// The kind of value in a field, which determines its syntax.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Any,
    Bool,
    /// `true` or `false`. A `false` field is omitted.
    Flag,
    /// An integer with its type.
    Integer,
    /// An integer without a type.
    Number,
    Text,
    Symbol,
    /// A fused location.
    Location,
    Distinct,
    /// A `distinct` attribute or a string.
    Identity,
    /// A TBAA root or type descriptor.
    TypeNode,
    /// One of these words, stored as a string.
    Keyword(&'static [&'static str]),
    /// A record, whose name may be left out.
    One(&'static AttrDef),
    /// A comma-separated list of records.
    Many(&'static AttrDef),
    /// A comma-separated list of records in braces.
    Braced(&'static AttrDef),
}

pub(super) struct Field {
    pub key: &'static str,
    pub kind: Kind,
    pub is_required: bool,
}

macro_rules! records {
    ($(
        #[doc = $doc:literal]
        $record:ident = $name:literal $(.$method:ident($argument:expr))*
        $(, $style:ident)? { $($key:ident $($mark:ident)?: $kind:expr),* $(,)? }
    )*) => {
        $(
            pub(super) static $record: AttrDef = {
                use Kind::*;
                static FIELDS: &[Field] = &[$(Field {
                    key: stringify!($key),
                    kind: $kind,
                    is_required: !stringify!($($mark)?).is_empty(),
                }),*];
                const IS_KEYED: bool = stringify!($($style)?).is_empty();
                AttrDef::new(concat!("llvm.", $name))
                    .doc($doc)
                    .params(&[("fields", ParamKind::Attr)])
                    $(.$method($argument))*
                    .hooks(
                        |p| records::parse(p, &$record, FIELDS, IS_KEYED),
                        |p, attr| records::print(p, attr, FIELDS, IS_KEYED),
                    )
            };
        )*

        /// All attributes of the dialect.
        pub(super) static ALL: &[&AttrDef] = {
            use super::attributes::{POISON, UNDEF, ZERO};
            &[&ZERO, &UNDEF, &POISON, $(&$record),*]
        };
    };
}

const FOLLOWUP: Kind = Kind::One(&LOOP);

/// The ways in which a module flag can be merged. LLVM numbers them from 1.
pub const FLAG_BEHAVIORS: &[&str] =
    &["error", "warning", "require", "override", "append", "append_unique", "max", "min"];

records! {
    /// Optimization hints for a loop, attached to its back edge.
    LOOP = "loop_annotation".alias("#loop_annotation") {
        disableNonforced: Bool, vectorize: One(&VECTORIZE), interleave: One(&INTERLEAVE),
        unroll: One(&UNROLL), unrollAndJam: One(&UNROLL_AND_JAM), licm: One(&LICM),
        distribute: One(&DISTRIBUTE), pipeline: One(&PIPELINE), peeled: One(&PEELED),
        unswitch: One(&UNSWITCH), mustProgress: Bool, isVectorized: Bool, startLoc: Location,
        endLoc: Location, parallelAccesses: Many(&ACCESS_GROUP),
    }
    /// How to vectorize a loop.
    VECTORIZE = "loop_vectorize".alias("#loop_vectorize") {
        disable: Bool, predicateEnable: Bool, scalableEnable: Bool, width: Integer,
        followupVectorized: FOLLOWUP, followupEpilogue: FOLLOWUP, followupAll: FOLLOWUP,
    }
    /// How many iterations of a loop to interleave.
    INTERLEAVE = "loop_interleave".alias("#loop_interleave") { count required: Integer }
    /// How to unroll a loop.
    UNROLL = "loop_unroll".alias("#loop_unroll") {
        disable: Bool, count: Integer, runtimeDisable: Bool, full: Bool,
        followupUnrolled: FOLLOWUP, followupRemainder: FOLLOWUP, followupAll: FOLLOWUP,
    }
    /// How to unroll a loop and fuse the copies of its inner loop.
    UNROLL_AND_JAM = "loop_unroll_and_jam".alias("#loop_unroll_and_jam") {
        disable: Bool, count: Integer, followupOuter: FOLLOWUP, followupInner: FOLLOWUP,
        followupRemainderOuter: FOLLOWUP, followupRemainderInner: FOLLOWUP, followupAll: FOLLOWUP,
    }
    /// Whether to move invariant code out of a loop.
    LICM = "loop_licm".alias("#loop_licm") { disable: Bool, versioningDisable: Bool }
    /// How to split a loop into several.
    DISTRIBUTE = "loop_distribute".alias("#loop_distribute") {
        disable: Bool, followupCoincident: FOLLOWUP, followupSequential: FOLLOWUP,
        followupFallback: FOLLOWUP, followupAll: FOLLOWUP,
    }
    /// How to overlap the iterations of a loop.
    PIPELINE = "loop_pipeline".alias("#loop_pipeline") { disable: Bool, initiationinterval: Integer }
    /// How many iterations have been peeled from a loop.
    PEELED = "loop_peeled".alias("#loop_peeled") { count: Integer }
    /// Whether to move a condition out of a loop.
    UNSWITCH = "loop_unswitch".alias("#loop_unswitch") { partialDisable: Bool }
    /// A set of accesses that a loop can declare independent between its iterations.
    ACCESS_GROUP = "access_group".alias("#access_group") { id required: Distinct }
    /// A set of alias scopes.
    DOMAIN = "alias_scope_domain".alias("#alias_scope_domain") { id required: Any, description: Text }
    /// A set of memory accesses, which other accesses can promise not to alias.
    ALIAS_SCOPE = "alias_scope".alias("#alias_scope") {
        id required: Identity, domain required: One(&DOMAIN), description: Text,
    }
    /// The root of a type hierarchy for type-based alias analysis (TBAA).
    TBAA_ROOT = "tbaa_root".alias("#tbaa_root") { id: Text }
    /// A TBAA type, described by its parent type or by its fields.
    TBAA_TYPE = "tbaa_type_desc".alias("#tbaa_type_desc") {
        id required: Text, members required: Braced(&TBAA_MEMBER),
    }
    /// A member of a TBAA type: another type and its offset.
    TBAA_MEMBER = "tbaa_member", positional { typeDesc required: TypeNode, offset required: Number }
    /// The TBAA tag of an access: the accessed type, at an offset within a base type.
    TBAA_TAG = "tbaa_tag".alias("#tbaa_tag") {
        base_type required: One(&TBAA_TYPE), access_type required: One(&TBAA_TYPE),
        offset required: Number, constant: Flag,
    }
    /// One setting of a module: how it is merged, its key and its value.
    MODULE_FLAG = "mlir.module_flag".verify(verify_flag), positional {
        behavior required: Keyword(FLAG_BEHAVIORS), key required: Text, value required: Any,
    }
    /// How often one function has called another.
    CALL_COUNT = "cgprofile_entry" { from: Symbol, to: Symbol, count required: Number }
    /// The totals of a profile.
    PROFILE = "profile_summary" {
        format required: Keyword(&["SampleProfile", "InstrProf", "CSInstrProf"]),
        total_count required: Number, max_count required: Number, max_internal_count required: Number,
        max_function_count required: Number, num_counts required: Number, num_functions required: Number,
        is_partial_profile: Number, partial_profile_ratio: Any,
        detailed_summary required: Many(&PROFILE_DETAIL),
    }
    /// The counts of a profile above a given percentile.
    PROFILE_DETAIL = "profile_summary_detailed" {
        cut_off required: Number, min_count required: Number, num_counts required: Number,
    }
}

/// Returns the field `key` of a metadata attribute, such as a loop annotation or an alias scope.
///
/// A keyword is returned as a string, a number as an `i64`, and a list as an array.
pub fn metadata_field(cx: &Context, attr: Attr, key: &str) -> Option<Attr> {
    match cx.attr_kind(attr) {
        AttrKind::Dialect(_, params) => entry(cx, params, key),
        _ => None,
    }
}

fn entry(cx: &Context, params: &[Param], key: &str) -> Option<Attr> {
    let [Param::Attr(fields)] = *params else { return None };
    cx.as_dictionary(fields)?.iter().find(|it| cx.bytes(it.0) == key.as_bytes()).map(|it| it.1)
}

/// Whether `attr` is a `record`.
pub(super) fn is(cx: &Context, attr: Attr, record: &AttrDef) -> bool {
    matches!(cx.attr_kind(attr), AttrKind::Dialect(definition, _) if *definition == record)
}

fn verify_flag(cx: &Context, params: &[Param]) -> Result<(), String> {
    let key = entry(cx, params, "key").and_then(|key| cx.as_string(key));
    let Some((key, value)) = key.zip(entry(cx, params, "value")) else { return Ok(()) };
    let (fits, needed) = match cx.bytes(key) {
        b"CG Profile" => (
            cx.as_array(value).is_some_and(|all| all.iter().all(|&it| is(cx, it, &CALL_COUNT))),
            "an array of #llvm.cgprofile_entry",
        ),
        b"ProfileSummary" => (is(cx, value, &PROFILE), "an #llvm.profile_summary"),
        _ => {
            (cx.as_int(value).is_some() || cx.as_string(value).is_some(), "an integer or a string")
        }
    };
    if fits {
        Ok(())
    } else {
        Err(format!("the flag \"{}\" needs {needed}", cx.text(key).escape_debug()))
    }
}
