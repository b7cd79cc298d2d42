//! The attributes that stand for LLVM's metadata: loop hints, aliasing, and the flags of a module.
//!
//! Each is a record, written `#llvm.name<key = value, ...>` and stored as a dictionary of the
//! fields that it has. Debug information has no definition, and passes through as text.

use pebble_ir::definition::{AttrDef, ParamKind};
use pebble_ir::{Attr, AttrKind, Context, Param};

use super::syntax::records;

/// What a field holds, and so how it is written.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Any,
    Bool,
    /// `true` or `false`, where `false` is left out.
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
    /// A root or a type, for alias analysis.
    TypeNode,
    /// One of these words, stored as a string.
    Keyword(&'static [&'static str]),
    /// A record, whose name may be left out.
    One(&'static AttrDef),
    /// Such records with commas between them.
    Many(&'static AttrDef),
    /// The same within braces.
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

/// How a module flag is merged. LLVM numbers them from 1.
pub const FLAG_BEHAVIORS: &[&str] =
    &["error", "warning", "require", "override", "append", "append_unique", "max", "min"];

records! {
    /// Hints for the loop whose back edge has it.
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
    /// A set of accesses that others can declare not to alias.
    ALIAS_SCOPE = "alias_scope".alias("#alias_scope") {
        id required: Identity, domain required: One(&DOMAIN), description: Text,
    }
    /// The root of a language's types, for alias analysis by type.
    TBAA_ROOT = "tbaa_root".alias("#tbaa_root") { id: Text }
    /// A type, by its parent or its fields.
    TBAA_TYPE = "tbaa_type_desc".alias("#tbaa_type_desc") {
        id required: Text, members required: Braced(&TBAA_MEMBER),
    }
    /// A type at an offset within another.
    TBAA_MEMBER = "tbaa_member", positional { typeDesc required: TypeNode, offset required: Number }
    /// The type that an access has, at an offset within a base type.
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
    /// The counts of a profile above a percentile.
    PROFILE_DETAIL = "profile_summary_detailed" {
        cut_off required: Number, min_count required: Number, num_counts required: Number,
    }
}

/// The field `key` of a loop annotation, an alias scope or another attribute for LLVM's metadata.
///
/// A keyword is given as a string, a number as an `i64`, and a list as an array.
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
