//! The registry of pattern sets and passes. A pass that also exists in MLIR has the same options
//! and conversion target as there.

use pebble_conversion::convert_pass::{self, CONVERT, INDEX_WIDTH, ROLLBACK};
use pebble_conversion::{
    CANONICALIZE, CSE, Conversion, ConversionTarget, Mode, Pass, PassDef, PassOptions, PassSetup,
    Pattern, PatternSet, Registry, TypeConverter, function_pass_fn, reconcile_casts,
};
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Diagnostic, Location, OpKind};

use crate::{
    affine_to_scf, arith_expand, arith_to_llvm, casts, cf_to_llvm, func_to_llvm, index_to_llvm,
    llvm_types, math_to_libm, math_to_llvm, memref_to_llvm, pebble_to_llvm, scf_to_cf,
    strided_metadata, ub_to_llvm, vector_to_llvm, vector_to_scf,
};

pub(crate) type Built = Result<Box<dyn Pass>, Diagnostic>;

/// Returns a registry of every dialect, pattern set and pass of `pebble-opt`. Extend it to build
/// your own tool.
///
/// ```
/// use pebble_conversion::{PassSetup, Pipeline};
///
/// let registry = pebble_lowering::registry();
/// let context = registry.context();
/// let text = "builtin.module(convert-scf-to-cf,func.func(convert-arith-to-llvm))";
/// let pipeline = Pipeline::parse(text, &PassSetup::new(&registry, &context)).unwrap();
/// assert_eq!(pipeline.steps().len(), 2);
/// ```
pub fn registry() -> Registry {
    let registry = pebble_dialects::all().into_iter().fold(Registry::default(), Registry::dialect);
    let registry = SETS.into_iter().chain(OTHER_SETS).fold(registry, Registry::patterns);
    let passes = [
        &PASSES,
        affine_to_scf::PASSES,
        index_to_llvm::PASSES,
        math_to_llvm::PASSES,
        math_to_libm::PASSES,
        arith_expand::PASSES,
        memref_to_llvm::PASSES,
        strided_metadata::PASSES,
        vector_to_llvm::PASSES,
        vector_to_scf::PASSES,
        func_to_llvm::PASSES,
        &pebble_conversion::transforms::PASSES,
    ];
    passes.concat().into_iter().fold(registry, Registry::pass)
}

/// Defines `SETS` and `TO_LLVM` from one list of pattern sets. Each set comes with the type
/// converter that it uses when run alone.
macro_rules! conversion_sets {
    ($($name:literal: $patterns:path, $types:expr;)*) => {
        const SETS: [PatternSet; [$($name),*].len()] =
            [$(PatternSet::conversion($name, |bits| $patterns(&$types(bits)))),*];
        /// The same sets, for any converter.
        pub(crate) const TO_LLVM: [fn(&TypeConverter) -> Vec<Pattern>; SETS.len()] = [$($patterns),*];
    };
}

conversion_sets! {
    "pebble-to-llvm": pebble_to_llvm::patterns, llvm_types;
    "arith-to-llvm": arith_to_llvm::patterns, llvm_types;
    "cf-to-llvm": cf_to_llvm::patterns, llvm_types;
    "func-to-llvm": func_to_llvm::patterns, llvm_types;
    "ub-to-llvm": ub_to_llvm::patterns, llvm_types;
    "scf-to-cf": scf_to_cf::patterns, same_types;
    "casts-to-llvm": casts::patterns, llvm_types;
    "affine-to-scf": affine_to_scf::patterns, same_types;
    "index-to-llvm": index_to_llvm::patterns, llvm_types;
    "math-to-llvm": math_to_llvm::patterns, llvm_types;
    "expand-math": math_to_llvm::expansions, llvm_types;
    "memref-to-llvm": memref_to_llvm::patterns, llvm_types;
    "strided-metadata": strided_metadata::patterns, same_types;
    "vector-to-llvm": vector_to_llvm::patterns, llvm_types;
    "expand-vector": vector_to_llvm::expansions, same_types;
    "vector-to-scf": vector_to_scf::patterns, same_types;
}

fn same_types(_index_width: u32) -> TypeConverter {
    TypeConverter::new()
}

/// The pattern sets that are not part of the conversion to `llvm`.
const OTHER_SETS: [PatternSet; 5] = [
    PatternSet::conversion("strided-metadata-queries", |_| strided_metadata::query_patterns()),
    PatternSet::conversion("memref-to-aligned-alloc", |bits| {
        memref_to_llvm::aligned_patterns(&llvm_types(bits))
    }),
    PatternSet::conversion("arith-expand", |_| arith_expand::patterns(&TypeConverter::new())),
    PatternSet::conversion("math-to-libm", |_| math_to_libm::patterns(&TypeConverter::new())),
    PatternSet::canonicalization("canonical-forms", |_| pebble_dialects::canonicalizations()),
];

const PASSES: [PassDef; 10] = [
    CANONICALIZE,
    CSE,
    PassDef::new(
        "convert-pebble-to-llvm",
        "Lower pebble and every other built-in dialect to llvm, in full",
        |options, setup| {
            let types = llvm_types(convert_pass::index_width(options, setup)?);
            convert_pass::configure(crate::to_llvm(&types), options, setup)
        },
    )
    .options(convert_pass::OPTIONS),
    PassDef::new("convert-to-llvm", "Lower each dialect that maps straight to llvm", all_to_llvm)
        .options(&[
            ("filter-dialects", "Lower only these dialects"),
            ("dynamic", "Accepted as in MLIR; no op here configures its own conversion"),
            ROLLBACK,
            INDEX_WIDTH,
        ]),
    PassDef::new("convert-arith-to-llvm", "Lower arith to llvm", |options, setup| {
        one_to_llvm("arith-to-llvm", options, setup)
    })
    .options(&[INDEX_WIDTH, ROLLBACK]),
    PassDef::new("convert-cf-to-llvm", "Lower cf to llvm", |options, setup| {
        // Unlike its siblings, it leaves other dialects unfolded.
        let target = ConversionTarget::new()
            .otherwise(|module, op| !module.name_of(op).starts_with("cf."))
            .function_scoped();
        partial(target, &[setup.registry.find_patterns("cf-to-llvm")?], options, setup)
    })
    .options(&[INDEX_WIDTH, ROLLBACK]),
    PassDef::new("convert-ub-to-llvm", "Lower ub to llvm", |options, setup| {
        one_to_llvm("ub-to-llvm", options, setup)
    })
    .options(&[INDEX_WIDTH, ROLLBACK]),
    PassDef::new("convert-scf-to-cf", "Lower scf to the branches of cf", scf_to_cf_pass)
        .options(&[ROLLBACK]),
    PassDef::new("reconcile-unrealized-casts", "Remove casts that undo each other", |_, _| {
        Ok(function_pass_fn(|module, run| {
            for &root in &run.roots {
                reconcile_casts(module, root);
            }
            Ok(())
        }))
    }),
    CONVERT,
];

pub(crate) fn one_to_llvm(set: &str, options: &PassOptions, setup: &PassSetup<'_>) -> Built {
    let target = ConversionTarget::new().legal("llvm").legal(UnrealizedCast::NAME);
    partial(target, &[setup.registry.find_patterns(set)?], options, setup)
}

/// Builds `--convert-to-llvm`. It does not lower `pebble`, whose patterns need those of `scf`,
/// which MLIR's pass does not include.
fn all_to_llvm(options: &PassOptions, setup: &PassSetup<'_>) -> Built {
    const DIALECTS: [&str; 8] = ["arith", "cf", "func", "index", "math", "memref", "ub", "vector"];
    let mut dialects = options.list("filter-dialects")?;
    if dialects.is_empty() {
        dialects.extend(DIALECTS);
    }
    let find = |dialect: &&str| {
        setup.registry.find_patterns(&format!("{dialect}-to-llvm")).map_err(|_| {
            let hint = match pebble_ir::suggest(dialect, DIALECTS) {
                Some(close) => format!("did you mean '{close}'?"),
                None => format!("the choices are {}", DIALECTS.join(", ")),
            };
            Diagnostic::error(
                Location::UNKNOWN,
                format!("no dialect '{dialect}' lowers to llvm; {hint}"),
            )
        })
    };
    let sets: Vec<&PatternSet> = dialects.iter().map(find).collect::<Result<_, _>>()?;
    partial(ConversionTarget::new().legal("llvm"), &sets, options, setup)
}

fn scf_to_cf_pass(options: &PassOptions, setup: &PassSetup<'_>) -> Built {
    let structured = [
        "scf.for",
        "scf.if",
        "scf.while",
        "scf.parallel",
        "scf.execute_region",
        "scf.index_switch",
    ];
    let all_else = ConversionTarget::new().otherwise_legal();
    let target = structured.into_iter().fold(all_else, ConversionTarget::illegal);
    partial(target, &[setup.registry.find_patterns("scf-to-cf")?], options, setup)
}

pub(crate) fn partial(
    target: ConversionTarget,
    sets: &[&PatternSet],
    options: &PassOptions,
    setup: &PassSetup<'_>,
) -> Built {
    let index_width = convert_pass::index_width(options, setup)?;
    let patterns = sets.iter().flat_map(|set| (set.build)(index_width)).collect();
    let mut conversion = Conversion::new(Mode::Partial, target, patterns);
    conversion.index_width = index_width;
    conversion.rollback = options.switch(ROLLBACK.0)?.unwrap_or(true);
    Ok(Box::new(conversion))
}
