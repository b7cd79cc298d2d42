//! What the attributes of functions and globals mean.
//!
//! A `func.func` may have the attributes of an `llvm.func`, and the lowering copies them. The
//! attributes are therefore looked up by name, which works for both operations.

use pebble_ir::definition::Property;
use pebble_ir::meaning::{Core, FunctionDefinition, Linking};
use pebble_ir::{Attr, Context};

use super::attributes::opaque_attr;
use super::{CallingConvention, Linkage, UnnamedAddr, annotations, library, parameters, promises};

/// The attributes of a function that [`define_function`] accounts for.
pub(crate) const MODELLED: &[&str] = &[
    "function_type",
    "linkage",
    "arg_attrs",
    "res_attrs",
    "passthrough",
    "CConv",
    "visibility_",
    "unnamed_addr",
    "dso_local",
    "comdat",
    "section",
    "alignment",
    "no_unwind",
    "will_return",
    "target_cpu",
    "target_features",
    "memory_effects",
    "llvm.emit_c_interface",
    "llvm.bareptr",
];

pub(crate) const DESCRIPTIVE: &[&str] = &[
    "no_inline",
    "always_inline",
    "inline_hint",
    "optimize_none",
    "function_entry_count",
    "frame_pointer",
    "uwtable_kind",
    "tune_cpu",
    "prefer_vector_width",
    "vec_type_hint",
    "work_group_size_hint",
];

/// The entries of `passthrough` that only guide code generation.
pub(super) const HINTS: &[&str] = &[
    "alwaysinline",
    "builtin",
    "cold",
    "frame-pointer",
    "hot",
    "inlinehint",
    "min-legal-vector-width",
    "minsize",
    "nobuiltin",
    "noduplicate",
    "noinline",
    "nomerge",
    "nonlazybind",
    "noredzone",
    "no-trapping-math",
    "optnone",
    "optsize",
    "ssp",
    "sspreq",
    "sspstrong",
    "stack-protector-buffer-size",
    "tune-cpu",
    "uwtable",
];

/// The `memory_effects` of a function that touches no memory.
pub fn no_memory_effects(cx: &Context) -> Attr {
    let kinds = ["other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1"];
    opaque_attr(
        cx,
        &format!("memory_effects<{}>", kinds.map(|it| format!("{it} = none")).join(", ")),
    )
}

/// The meaning of the current function op: defines the function, taking its attributes into
/// account.
pub(crate) fn define_function(
    m: &Core<'_>,
    definition: FunctionDefinition<'_>,
    mut linkage: Option<Attr>,
) {
    let attr = |name| m.attr(m.op(), name);
    let [arguments, results] = ["arg_attrs", "res_attrs"].map(|name| parameters::named(m, name));
    let mut interface = parameters::survey(m, arguments, definition.params, "argument");
    interface.extend(parameters::survey(m, results, definition.results, "result"));
    let interface =
        interface.into_iter().map(|it| it.text).chain(shown(m, &["target_cpu", "target_features"]));
    let interface = interface.collect::<Vec<_>>().join(", ");
    let noundef = [arguments, results].map(|all| parameters::noundef(m, all));
    let of_params = parameters::promised(m, arguments);

    let mut definition = definition;
    (definition.noundef_params, definition.noundef_results) = (&noundef[0], &noundef[1]);
    definition.interface = &interface;
    definition.convention =
        CallingConvention::read(m, attr("CConv")).map_or(0, CallingConvention::bits);
    definition.promises |= promises::stated(m);
    definition.promises_of_params = &of_params;
    definition.prologue = arguments.map(|_| enter as _);
    definition.epilogue = arguments.or(results).map(|_| leave as _);
    if let Some(all) = attr(annotations::ATTRIBUTES) {
        for &text in m.as_array(all).unwrap_or(&[all]) {
            if !m.as_string(text).is_some_and(|it| library::is_fact(m, &m.text(it))) {
                m.opaque(annotations::ATTRIBUTES, Some(text));
            }
        }
    }
    for (name, value) in passthrough(m) {
        match (&*name, value) {
            (word, None) if let Some(promise) = promises::of_keyword(word) => {
                definition.promises |= promise
            }
            ("noreturn", None) => {
                definition.epilogue = Some(|m| m.undefined("a 'noreturn' function returns"))
            }
            _ if HINTS.contains(&&*name) || library::is_fact(m, &name) => {}
            _ => m.opaque(&format!("llvm.{name}"), value),
        }
    }
    if m.first_block(definition.body).is_none() {
        let name = m.symbol_name(m.op()).map(|name| m.text(name)).unwrap_or_default();
        if library::is_known_to_llvm(&name) && !m.is_known_external(&name) {
            m.opaque(&format!("what LLVM knows of @{}", name.escape_debug()), None);
        }
        // An external function could observe how a memref is passed and who frees its descriptor,
        // and only the lowering decides those.
        let mut types = definition.params.iter().chain(definition.results);
        if types.any(|&ty| crate::memref::is_memref(m, ty)) && !m.is_known_external(&name) {
            m.opaque(&format!("how @{} takes or returns a memref", name.escape_debug()), None);
        }
        // The lowering gives such a declaration private linkage and a body that calls its
        // `_mlir_ciface_` twin. The twin takes structs and memrefs by pointer.
        if attr("llvm.emit_c_interface").is_some() && !m.is::<super::Func>(m.op()) {
            linkage = None;
            let is_scalar = |&ty| m.scalar_width(ty).is_some();
            let is_direct = definition.results.len() < 2
                && definition.results.iter().all(is_scalar)
                && !definition.params.iter().any(|&ty| crate::memref::is_memref(m, ty));
            let twin = format!("_mlir_ciface_{name}");
            if is_direct && !m.is_known_external(&name) {
                definition.linked_as = Some(m.name(twin));
            } else if !m.is_known_external(&twin) {
                m.opaque("llvm.emit_c_interface", None);
            }
        }
    }
    define_linking(m, linkage);
    m.define_function(definition);
}

fn enter(m: &Core<'_>) {
    m.set_results(parameters::pass_all(m, parameters::named(m, "arg_attrs"), m.operands()));
}

fn leave(m: &Core<'_>) {
    let [on_arguments, on_results] = ["arg_attrs", "res_attrs"].map(|it| parameters::named(m, it));
    let results = parameters::with_returned(m, on_arguments, &m.passed(), m.operands());
    m.set_results(parameters::give_all(m, on_results, results));
}

/// Returns the name and the optional value of each entry of `passthrough`.
fn passthrough(m: &Core<'_>) -> Vec<(String, Option<Attr>)> {
    let text = |attr| m.as_string(attr).map(|name| m.text(name).into_owned());
    let entry = |&entry: &Attr| {
        let parts = match m.as_array(entry) {
            Some(&[key, value]) => text(key).map(|key| (key, Some(value))),
            _ => text(entry).map(|key| (key, None)),
        };
        parts.unwrap_or(("passthrough".to_owned(), Some(entry)))
    };
    let all = m.attr(m.op(), "passthrough");
    all.map_or_else(Vec::new, |all| m.as_array(all).unwrap_or(&[all]).iter().map(entry).collect())
}

/// Records how the current function or global is linked.
pub(super) fn define_linking(m: &Core<'_>, linkage: Option<Attr>) {
    use Linkage::*;
    let kind = Linkage::read(m, linkage).unwrap_or(External);
    let unnamed = UnnamedAddr::read(m, m.attr(m.op(), "unnamed_addr")).unwrap_or(UnnamedAddr::None);
    let mut details = shown(m, &["dso_local", "comdat", "section", "alignment", "constant"]);
    details.extend((kind != External).then(|| format!("{kind:?}")));
    details.extend((unnamed == UnnamedAddr::Global).then(|| "unnamed_addr".to_owned()));
    let visibility = m.attr(m.op(), "visibility_").and_then(|it| m.as_int(it));
    details.extend(visibility.filter(|it| !it.is_zero()).map(|it| format!("visibility {it}")));

    let mut linking = Linking::of(m, m.op());
    linking.is_exported &= !matches!(kind, Internal | Private);
    // The linker collects the symbols of a section, such as the constructors, whatever their
    // linkage.
    linking.is_exported |= m.attr(m.op(), "section").is_some() || kind == Appending;
    linking.is_replaceable = matches!(kind, Linkonce | Weak | Common | Appending);
    linking.may_be_missing = kind == ExternWeak;
    linking.has_identity = unnamed == UnnamedAddr::None;
    linking.details = details.join(", ");
    m.define_linking(linking);
    if kind == AvailableExternally {
        m.opaque("linkage", linkage);
    }
}

/// Returns `name = value` for each attribute in `names` that the current op has.
fn shown(m: &Core<'_>, names: &[&str]) -> Vec<String> {
    let show = |name: &&str| Some(format!("{name} = {}", m.show_attr(m.attr(m.op(), name)?)));
    names.iter().filter_map(show).collect()
}
