//! `docs/ops.md` is what the definitions say.

use pebble_opt::ir::builtin;

const PATH: &str = "docs/ops.md";
const HEADER: &str = "# Operations

Every operation, type and attribute that Pebble knows by name. This page is written from their
definitions: after changing one, run `UPDATE_DOCS=1 cargo test --test syntax reference`.
[syntax.md](syntax.md#assembly-formats) explains the assembly formats shown here. A property is
[modelled](checking.md#attributes) unless it is listed as descriptive or opaque.
";

#[test]
fn the_reference_is_current() {
    let dialects: Vec<_> =
        [&builtin::DIALECT].into_iter().chain(pebble_opt::dialects::all()).collect();
    let links: Vec<_> = dialects.iter().map(|it| format!("[{0}](#{0})", it.name)).collect();
    let chapters: Vec<_> = dialects.iter().map(|dialect| dialect.reference()).collect();
    let page = format!("{HEADER}\nDialects: {}.\n\n{}", links.join(", "), chapters.join("\n"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PATH, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PATH).unwrap() == page,
        "{PATH} is stale: run `UPDATE_DOCS=1 cargo test --test syntax reference`"
    );
}

#[test]
fn every_operation_is_documented() {
    let context = crate::context();
    let undocumented = context.op_definitions().iter().filter(|op| op.doc.trim().is_empty());
    assert_eq!(undocumented.map(|op| op.name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_property_has_a_class() {
    let context = crate::context();
    let unstated = context.op_definitions().iter().flat_map(|op| {
        let unstated = op.properties.iter().filter(|property| op.class(property.name).is_none());
        unstated.map(|property| (op.name, property.name))
    });
    assert_eq!(unstated.collect::<Vec<_>>(), []);
}
