//! LLVM's attributes that promise what a function or a call does not do.

use pebble_ir::meaning::{Core, Promises};
use pebble_ir::{Attr, Context};

use super::annotations;

/// Returns the promise made by the function or call attribute `word`.
pub(super) fn of_keyword(word: &str) -> Option<Promises> {
    Some(match word {
        "willreturn" => Promises::RETURNS,
        "nounwind" => Promises::NO_UNWIND,
        "mustprogress" => Promises::PROGRESS,
        "nosync" => Promises::NO_SYNC,
        "norecurse" => Promises::NO_RECURSE,
        "nocallback" => Promises::NO_CALLBACK,
        "nofree" => Promises::NO_FREE,
        _ => return None,
    })
}

/// Returns the promises that the current function or call makes in its properties and annotations.
pub(super) fn stated(m: &Core<'_>) -> Promises {
    let attr = |name| m.attr(m.op(), name);
    let flags = [("will_return", Promises::RETURNS), ("no_unwind", Promises::NO_UNWIND)];
    let mut all: Promises =
        flags.into_iter().filter(|it| attr(it.0).is_some()).map(|it| it.1).collect();
    if let Some(effects) = attr("memory_effects") {
        match of_memory(m, effects) {
            Some(promises) => all |= promises,
            None => m.opaque("memory_effects", Some(effects)),
        }
    }
    let texts = attr(annotations::ATTRIBUTES).and_then(|it| m.as_array(it)).unwrap_or_default();
    all | texts.iter().filter_map(|&it| of_keyword(&m.text(m.as_string(it)?))).collect()
}

fn of_memory(cx: &Context, effects: Attr) -> Option<Promises> {
    let access = |kind| super::opaque_field(cx, effects, "memory_effects", kind);
    (access("targetMem0") == access("targetMem1")).then_some(())?;
    let kinds = [
        ("argMem", Promises::NO_READ_ARGUMENT, Promises::NO_WRITE_ARGUMENT),
        ("other", Promises::NO_READ_OTHER, Promises::NO_WRITE_OTHER),
        ("errnoMem", Promises::NO_READ_ERRNO, Promises::NO_WRITE_ERRNO),
        ("inaccessibleMem", Promises::NO_READ_HIDDEN, Promises::NO_WRITE_HIDDEN),
        ("targetMem0", Promises::NO_READ_TARGET, Promises::NO_WRITE_TARGET),
    ];
    let promised = |(kind, no_read, no_write): (_, Promises, Promises)| match access(kind)? {
        "none" => Some(no_read | no_write),
        "read" => Some(no_write),
        "write" => Some(no_read),
        "readwrite" => Some(Promises::empty()),
        _ => None,
    };
    kinds.into_iter().map(promised).collect()
}

/// Returns the promises that the attribute `llvm.KEY` makes about an argument. `text` is the
/// attribute's value, if it is a string.
pub(super) fn of_parameter(key: &[u8], text: &str) -> Option<Promises> {
    Some(match key {
        b"readnone" => Promises::NO_ACCESS,
        b"readonly" => Promises::NO_WRITE_ARGUMENT,
        b"writeonly" => Promises::NO_READ_ARGUMENT,
        b"nofree" => Promises::NO_FREE,
        b"nocapture" => Promises::NO_ESCAPE,
        b"ir.captures" => of_captures(text.strip_prefix("captures(")?.strip_suffix(')')?)?,
        _ => return None,
    })
}

/// Parses the list in `captures(...)`, such as `address, ret: address, provenance`, which says what
/// may be captured.
fn of_captures(list: &str) -> Option<Promises> {
    let (elsewhere, returned) = list.split_once("ret:").unwrap_or((list, list));
    let allowed = |list: &str| -> Option<Promises> {
        let words = list.split(',').map(str::trim).filter(|it| !it.is_empty());
        words
            .map(|word| match word {
                "none" => Some(Promises::empty()),
                "address_is_null" => Some(Promises::NO_NULL_TEST),
                "address" => Some(Promises::NO_NULL_TEST | Promises::NO_ADDRESS),
                "provenance" => Some(Promises::NO_CAPTURE),
                _ => None,
            })
            .collect()
    };
    let whole = Promises::NO_ESCAPE - Promises::NO_RETURN_ARGUMENT;
    let (elsewhere, returned) = (allowed(elsewhere)?, allowed(returned)?);
    let mut promises = whole - elsewhere;
    promises.set(Promises::NO_RETURN_ARGUMENT, returned != whole);
    // `Promises` cannot express that only some components of a pointer may be returned.
    let returns_no_more = elsewhere.contains(returned) && !returned.contains(Promises::NO_CAPTURE);
    (returned == whole || returns_no_more).then_some(promises)
}
