//! The verifiers of `memref`, for the constraints that the op definitions cannot declare.

use std::ops::Range;

use pebble_ir::affine::AffineMap;
use pebble_ir::definition::I64ArrayAttr;
use pebble_ir::interfaces::Loop;
use pebble_ir::{Attr, AttrKind, Context, Diagnostic, Module, Op, OpKind, SymbolTables};
use pebble_ir::{Traits, Type, Value};

use super::inference::may_be_equal;
use super::*;

/// The outcome of a verifier. An error is a message that follows the operation's name.
type Verdict = Result<(), String>;

pub(super) fn by<K: OpKind>(
    module: &Module,
    op: Op,
    check: impl FnOnce(&Module, K) -> Verdict,
) -> Result<(), Diagnostic> {
    check(module, K::assume(op)).map_err(|problem| module.op_error(op, problem))
}

fn require(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

fn count(what: &str, expected: usize, given: usize) -> Verdict {
    if expected == given { Ok(()) } else { Err(format!("needs {expected} {what}, not {given}")) }
}

fn types(module: &Module, op: impl Into<Op> + Copy) -> [MemRefType; 2] {
    [module.operand(op, 0), module.result(op, 0)].map(|it| MemRefType::of_value(module, it))
}

fn must_give(cx: &Context, expected: &MemRefType) -> String {
    format!("must give '{}'", cx.show_type(expected.intern(cx)))
}

pub(super) fn allocation(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let ty = MemRefType::of_value(module, module.result(op, 0));
    let symbols = match ty.layout.map(|layout| (layout, module.attr_kind(layout))) {
        Some((_, AttrKind::Strided(strides, offset))) => {
            strides.iter().chain([offset]).filter(|number| number.is_none()).count()
        }
        Some((layout, _)) => module.as_affine_map(layout).map_or(0, AffineMap::symbols),
        None => 0,
    };
    let is_scope = |outer: Op| {
        module.has_traits(outer, Traits::FUNCTION)
            || module.is::<AllocaScope>(outer)
            || module.interface::<Loop>(outer).is_some()
    };
    let has_scope = !module.is::<Alloca>(op) || module.ancestors(op).any(is_scope);
    count("dynamic sizes", ty.dynamic_sizes(), module.operand_group(op, 0).len())
        .and(count("symbols for its layout", symbols, module.operand_group(op, 1).len()))
        .and(require(has_scope, "must be in a function or a 'memref.alloca_scope'"))
        .map_err(|problem| module.op_error(op, problem))
}

pub(super) fn alloca_scope(module: &Module, scope: AllocaScope) -> Verdict {
    let block = module.first_block(scope.region(module));
    require(block.is_some_and(|it| module.arguments(it).is_empty()), "takes no block arguments")?;
    let exit = block.and_then(|it| module.cast::<AllocaScopeReturn>(module.last_op(it)?));
    let exit = exit.ok_or("must end with 'memref.alloca_scope.return'")?;
    let fits = module.operand_types(exit).eq(module.result_types(scope));
    require(fits, "must return values of the types of its results")
}

pub(super) fn global(module: &Module, global: Global) -> Verdict {
    let ty = MemRefType::of(module, global.ty(module)).filter(|ty| ty.dynamic_sizes() == 0);
    let ty = ty.ok_or("must be a memref of static shape")?;
    let Some(value) = global.initial_value(module).filter(|&it| it != Attr::UNIT) else {
        return Ok(());
    };
    let given = elements_type(module, value)
        .ok_or("needs elements or 'uninitialized' as its initial value")?;
    let element = element(module, given).unwrap_or(module.element_type(given));
    if element != ty.element || module.shape(given) != module.shape(global.ty(module)) {
        let given = module.show_type(given);
        return Err(format!(
            "has an initial value of type '{given}', whose shape or element type differs"
        ));
    }
    Ok(())
}

pub(super) fn elements_type(cx: &Context, attr: Attr) -> Option<Type> {
    match *cx.attr_kind(attr) {
        AttrKind::Dense(ty, _) | AttrKind::Sparse(ty, ..) | AttrKind::Resource(ty, _) => Some(ty),
        _ => None,
    }
}

pub(super) fn get_global(
    module: &Module,
    op: Op,
    symbols: &SymbolTables,
) -> Result<(), Diagnostic> {
    by(module, op, |module, get: GetGlobal| {
        let name = module.text(get.name(module));
        let global = symbols.lookup(module, op, get.name(module));
        let global = global.and_then(|it| module.cast::<Global>(it));
        let ty = global
            .ok_or_else(|| format!("names @{name}, which is not a 'memref.global'"))?
            .ty(module);
        if ty != module.type_of(get.result(module)) {
            return Err(format!("must give '{}', the type of @{name}", module.show_type(ty)));
        }
        Ok(())
    })
}

pub(super) fn subscripts(module: &Module, memref: Value, indices: &[Value]) -> Verdict {
    count("subscripts", module.shape(module.type_of(memref)).map_or(0, <[_]>::len), indices.len())
}

pub(super) fn copy(module: &Module, copy: CopyElements) -> Verdict {
    let types = [copy.source(module), copy.target(module)].map(|it| module.type_of(it));
    require(
        element(module, types[0]) == element(module, types[1]),
        "needs memrefs of the same element type",
    )?;
    let [from, to] = types.map(|ty| MemRefType::of(module, ty));
    let fits = from.zip(to).is_none_or(|(from, to)| may_be_equal(&from.sizes, &to.sizes));
    require(fits, "needs memrefs of the same shape")
}

pub(super) fn cast(module: &Module, cast: Cast) -> Verdict {
    let [from, to] = [cast.source(module), cast.result(module)].map(|it| module.type_of(it));
    if !is_castable(module, from, to) {
        return Err(format!(
            "cannot cast '{}' to '{}'",
            module.show_type(from),
            module.show_type(to)
        ));
    }
    Ok(())
}

pub(super) fn strided_metadata(module: &Module, op: ExtractStridedMetadata) -> Verdict {
    let [source, base] = types(module, op);
    count("results", 2 + 2 * source.rank(), module.results(op).len())?;
    let expected = source.reshaped(Vec::new(), None);
    if base == expected { Ok(()) } else { Err(must_give(module, &expected) + " first") }
}

fn mixed_list(what: &str, expected: usize, numbers: &[i64], values: &[Value]) -> Verdict {
    count(what, expected, numbers.len())?;
    let dynamic = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    count(&format!("operands among its {what}"), dynamic, values.len())
}

/// Checks the offsets, sizes and strides of a `memref.subview` or `memref.reinterpret_cast`.
fn window(module: &Module, op: Op, lengths: [usize; 3]) -> Verdict {
    for (index, what) in ["offsets", "sizes", "strides"].into_iter().enumerate() {
        let numbers = module.read_property::<I64ArrayAttr>(op, index);
        mixed_list(what, lengths[index], numbers, module.operand_group(op, 1 + index))?;
        if what != "strides" && numbers.iter().any(|&number| number < 0 && number != DYNAMIC) {
            return Err(format!("cannot have negative {what}"));
        }
    }
    let [from, to] = [module.operand(op, 0), module.result(op, 0)].map(|it| module.type_of(it));
    require(memory_space(module, from) == memory_space(module, to), "must keep the memory space")?;
    require(element(module, from) == element(module, to), "must keep the element type")
}

pub(super) fn subview(module: &Module, op: SubView) -> Verdict {
    let [source, result] = types(module, op);
    window(module, op.op(), [source.rank(); 3])?;
    let window = op.window(module);
    let whole = source.subview(module, &window, |_| true).ok_or("needs a strided source")?;
    let offset = |ty: &MemRefType| ty.strided(module).map(|layout| layout.offset);
    if offset(&whole) != offset(&result) || whole.kept_in(module, &result).is_none() {
        return Err(must_give(module, &whole) + ", or that without some dimensions of size 1");
    }
    match window.out_of_bounds(&source.sizes) {
        Some(index) => Err(format!("runs out of bounds in dimension {index}")),
        None => Ok(()),
    }
}

pub(super) fn reinterpret_cast(module: &Module, op: ReinterpretCast) -> Verdict {
    let result = MemRefType::of_value(module, op.result(module));
    window(module, op.op(), [1, result.rank(), result.rank()])?;
    let Window { offsets, sizes, strides } = op.window(module);
    let layout = result.strided(module).ok_or("must give a strided memref")?;
    let lists = [
        ("offset", offsets, vec![layout.offset]),
        ("sizes", sizes, result.sizes),
        ("strides", strides, layout.strides),
    ];
    for (what, given, stated) in lists {
        if given
            .iter()
            .zip(stated)
            .any(|(given, stated)| stated.is_some() && stated != given.extent())
        {
            return Err(format!("does not have the {what} that its result type states"));
        }
    }
    Ok(())
}

pub(super) fn transpose(module: &Module, op: Transpose) -> Verdict {
    let [source, result] = types(module, op);
    let order = op.order(module);
    count("dimensions in its permutation", source.rank(), order.len())?;
    let expected = source.transposed(module, &order).ok_or("needs a strided source")?;
    let fits = expected.reshaped(result.sizes.clone(), result.layout) == result
        && (&expected.sizes, expected.strided(module)) == (&result.sizes, result.strided(module));
    if fits { Ok(()) } else { Err(must_give(module, &expected)) }
}

pub(super) fn view(module: &Module, op: View) -> Verdict {
    let [source, result] = types(module, op);
    require(source.rank() == 1 && source.element == Type::I8, "needs a 1-D memref of i8")?;
    let are_plain = source.has_identity_layout(module) && result.has_identity_layout(module);
    require(are_plain, "needs memrefs with the identity layout")?;
    require(source.memory_space == result.memory_space, "must keep the memory space")?;
    count("dynamic sizes", result.dynamic_sizes(), op.sizes(module).len())
}

/// Checks that `groups` join the dimensions of `wide` into those of `narrow`.
fn reassociation(groups: &[Range<usize>], narrow: &MemRefType, wide: &MemRefType) -> Verdict {
    count("groups of dimensions", narrow.rank(), groups.len())?;
    let Some(last) = groups.last() else {
        let are_units = wide.sizes.iter().all(|&size| size == Some(1));
        return require(are_units, "can reach rank 0 only from dimensions of size 1");
    };
    count("dimensions in its groups", wide.rank(), last.end)?;
    for (index, group) in groups.iter().enumerate() {
        let part = wide.reshaped(wide.sizes[group.clone()].to_vec(), None);
        let size = narrow.sizes[index];
        if part.element_count() != size || (size.is_none() && part.dynamic_sizes() == 0) {
            return Err(format!(
                "needs the sizes in group {index} to multiply to that of its dimension"
            ));
        }
    }
    Ok(())
}

pub(super) fn collapse_shape(module: &Module, op: CollapseShape) -> Verdict {
    let ([source, result], groups) = (types(module, op), op.groups(module));
    reassociation(&groups, &result, &source)?;
    let expected = source.collapsed(module, &groups).ok_or("joins dimensions that have gaps")?;
    if expected == result { Ok(()) } else { Err(must_give(module, &expected)) }
}

pub(super) fn expand_shape(module: &Module, op: ExpandShape) -> Verdict {
    let ([source, result], groups) = (types(module, op), op.groups(module));
    reassociation(&groups, &source, &result)?;
    let expected =
        source.expanded(module, &result.sizes, &groups).ok_or("needs a strided source")?;
    if expected != result {
        return Err(must_give(module, &expected));
    }
    let numbers = op.static_output_shape(module);
    mixed_list("sizes", result.rank(), numbers, op.output_shape(module))?;
    let agree =
        result.sizes.iter().zip(numbers).all(|(size, &it)| size.is_none_or(|size| size == it));
    require(agree, "does not have the output shape that its result type states")
}
