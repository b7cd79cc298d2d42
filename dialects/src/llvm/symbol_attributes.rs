//! What the attributes of functions and globals mean.
//!
//! A `func.func` may carry those of an `llvm.func`, which lowering passes on, so both are read by name.

use pebble_ir::definition::Property;
use pebble_ir::meaning::{Core, FunctionDefinition, Linking, Promises};
use pebble_ir::{Attr, Context};

use super::attributes::opaque_attr;
use super::{CallingConvention, Linkage, UnnamedAddr, library, parameters};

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

/// The entries of `passthrough` that only steer how code is generated.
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

/// Defines the function that the current op is, under its attributes.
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

    let mut definition = definition;
    (definition.noundef_params, definition.noundef_results) = (&noundef[0], &noundef[1]);
    definition.interface = &interface;
    definition.convention =
        CallingConvention::read(m, attr("CConv")).map_or(0, CallingConvention::bits);
    definition.promises = promises(m);
    definition.prologue = arguments.map(|_| enter as _);
    definition.epilogue = results.map(|_| leave as _);
    if attr("memory_effects").is_some() && !library::declares_mathematics(m) {
        m.opaque("memory_effects", attr("memory_effects"));
    }
    for (name, value) in passthrough(m) {
        match (&*name, value) {
            ("willreturn", None) => definition.promises |= Promises::RETURNS,
            ("nounwind", None) => definition.promises |= Promises::NO_UNWIND,
            ("mustprogress", None) => definition.promises |= Promises::PROGRESS,
            ("noreturn", None) => {
                definition.epilogue = Some(|m| m.undefined("a 'noreturn' function returns"))
            }
            _ if HINTS.contains(&&*name) => {}
            _ => m.opaque(&format!("llvm.{name}"), value),
        }
    }
    if m.first_block(definition.body).is_none() {
        let name = m.symbol_name(m.op()).map(|name| m.text(name)).unwrap_or_default();
        if library::is_known_to_llvm(&name) && !m.is_known_external(&name) {
            m.opaque(&format!("what LLVM knows of @{}", name.escape_debug()), None);
        }
        // Lowering gives such a declaration private linkage and a body, which calls its twin.
        // The twin takes a struct by pointer.
        if attr("llvm.emit_c_interface").is_some() && !m.is::<super::Func>(m.op()) {
            linkage = None;
            let is_scalar = |&ty| m.scalar_width(ty).is_some();
            let is_direct =
                definition.results.len() < 2 && definition.results.iter().all(is_scalar);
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
    m.set_results(parameters::pass_all(m, parameters::named(m, "res_attrs"), m.operands()));
}

/// What the current function or call promises through its own attributes.
pub(super) fn promises(m: &Core<'_>) -> Promises {
    let stated = [("will_return", Promises::RETURNS), ("no_unwind", Promises::NO_UNWIND)];
    stated.into_iter().filter(|(name, _)| m.attr(m.op(), name).is_some()).map(|it| it.1).collect()
}

/// The name and any value of each entry of `passthrough`.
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

/// Says how the current function or global is linked.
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
    // The linker gathers a section, such as the constructors', whatever the linkage of its parts.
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

/// Those of the attributes in `names` that the current op has, as text.
fn shown(m: &Core<'_>, names: &[&str]) -> Vec<String> {
    let show = |name: &&str| Some(format!("{name} = {}", m.show_attr(m.attr(m.op(), name)?)));
    names.iter().filter_map(show).collect()
}
