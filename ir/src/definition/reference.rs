//! Generates a dialect's reference manual from its definitions.

use super::{
    Absence, Arity, AttrForm, Class, Dialect, Effects, EnumDef, EnumStorage, OpDef, PropertyDef,
    RegionShape, TypeSource, ValueGroup,
};
use crate::Context;
use crate::text::{Format, OpSyntax};

/// If an operation has more properties than this, the optional ones are only listed by name.
const MOST_PROPERTIES_DESCRIBED: usize = 10;

impl Dialect {
    /// Returns the dialect's reference manual in Markdown, under a level-two heading.
    ///
    /// ```
    /// let manual = pebble_ir::builtin::DIALECT.reference();
    /// assert!(manual.contains("### `builtin.module`"));
    /// ```
    ///
    /// # Panics
    /// If one of its assembly formats contradicts its definition.
    pub fn reference(&'static self) -> String {
        let context = Context::new([self]);
        let mut paragraphs = vec![format!("## {}", self.name), self.doc.to_owned()];
        let types = self.types.iter().map(|it| format!("| `!{}` | {} |", it.name, cell(it.doc)));
        let attributes =
            self.attributes.iter().map(|it| format!("| `#{}` | {} |", it.name, cell(it.doc)));
        let enums = self.enums.iter().filter_map(|cases| match cases.storage {
            EnumStorage::Attribute(name) => {
                Some(format!("| `#{name}<...>` | {} |", keywords(cases)))
            }
            EnumStorage::Integer(_) | EnumStorage::Keyword(_) => None,
        });
        paragraphs.push(table("| Type | Description |\n|---|---|", types));
        paragraphs.push(table("| Attribute | Description |\n|---|---|", attributes.chain(enums)));
        let mut ops = self.ops.to_vec();
        ops.sort_by_key(|op| op.name);
        paragraphs.extend(ops.into_iter().flat_map(|op| describe(&context, op)));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n\n") + "\n"
    }
}

fn describe(context: &Context, op: &'static OpDef) -> [String; 9] {
    let doc: Vec<_> = op.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let is_described = |property: &&PropertyDef| {
        op.properties.len() <= MOST_PROPERTIES_DESCRIBED
            || !matches!(property.rule.absence, Absence::Allowed)
    };
    let (described, named): (Vec<_>, Vec<_>) = op.properties.iter().partition(is_described);
    let operands = op.operands.iter().map(|group| value_row("operand", group));
    let results = op.results.iter().map(|group| value_row("result", group));
    let properties = described.iter().map(|property| property_row(context, property));
    let successors = op.successors.iter().map(|it| row(it.name, "successor", it.arity, "a block"));
    let regions = op.regions.iter().map(|group| {
        let blocks = match group.shape {
            RegionShape::Any => "any number of blocks",
            RegionShape::OneBlock => "one block",
            RegionShape::AtMostOneBlock => "at most one block",
        };
        row(group.name, "region", group.arity, blocks)
    });
    let of_class = |class| {
        let members = op.properties.iter().filter(move |it| op.class(it.name) == Some(class));
        members.map(|it| format!("`{}`", it.name))
    };
    let rows = operands.chain(results).chain(properties).chain(successors).chain(regions);
    [
        format!("### `{}`", op.name),
        doc.join("\n").trim().to_owned(),
        syntax(context, op),
        table("| Name | Kind | Accepts |\n|---|---|---|", rows),
        sentence("Further optional properties", named.iter().map(|it| format!("`{}`", it.name))),
        sentence("Descriptive properties", of_class(Class::Descriptive)),
        sentence("Opaque properties", of_class(Class::Opaque)),
        facts(op),
        sentence(
            "Interfaces",
            context
                .interface_names(context.op_name_of(op))
                .into_iter()
                .map(|name| format!("`{name}`")),
        ),
    ]
}

fn syntax(context: &Context, op: &'static OpDef) -> String {
    match (op.syntax, context.op_layout(context.op_name_of(op))) {
        (OpSyntax::Format(text), Some(layout)) => {
            // Compile the format only to detect errors in it.
            Format::of(layout, op, text);
            format!("```text\n{} {}\n```", op.name, one_line(text))
        }
        (OpSyntax::Generic, _) => "It has only the generic form.".to_owned(),
        _ => String::new(),
    }
}

fn value_row(kind: &str, group: &ValueGroup) -> String {
    let summary = group.rule.summary;
    let accepts = match group.rule.source {
        TypeSource::SameAs(other) if summary == super::ANY_TYPE.summary => {
            format!("the type of `{other}`")
        }
        TypeSource::SameAs(other) => format!("{summary}; the type of `{other}`"),
        TypeSource::Derived(other, _) => format!("{summary}; follows from `{other}`"),
        TypeSource::Given | TypeSource::Fixed(_) => summary.to_owned(),
    };
    row(group.name, kind, group.arity, &accepts)
}

fn property_row(context: &Context, &PropertyDef { name, rule }: &PropertyDef) -> String {
    let accepts = match rule.form {
        AttrForm::Enum(
            cases @ EnumDef { storage: EnumStorage::Integer(_) | EnumStorage::Keyword(_), .. },
        ) => keywords(cases),
        AttrForm::Enum(EnumDef { storage: EnumStorage::Attribute(name), .. }) => {
            format!("`#{name}<...>`")
        }
        _ => rule.summary.replace('<', "\\<"),
    };
    match rule.absence {
        Absence::Invalid => row(name, "property", Arity::One, &accepts),
        Absence::Allowed => row(name, "property", Arity::Optional, &accepts),
        Absence::Default(make) => {
            let default = context.show_attr(make(context));
            row(name, "property", Arity::Optional, &format!("{accepts}; by default `{default}`"))
        }
    }
}

fn row(name: &str, kind: &str, arity: Arity, accepts: &str) -> String {
    let kind = match arity {
        Arity::One => kind.to_owned(),
        Arity::Optional => format!("optional {kind}"),
        Arity::Many => format!("any number of {kind}s"),
    };
    format!("| `{name}` | {kind} | {} |", cell(accepts))
}

fn keywords(cases: &EnumDef) -> String {
    let keywords: Vec<_> = cases.cases.iter().map(|case| format!("`{}`", case.0)).collect();
    format!("{} of {}", if cases.separator.is_some() { "any" } else { "one" }, keywords.join(", "))
}

fn facts(op: &OpDef) -> String {
    let effects = match op.effects {
        Effects::None => "has no effects",
        Effects::Reads => "reads memory",
        Effects::Allocates => "allocates memory",
        Effects::OfRegions => "has the effects of its regions",
        Effects::Unknown => "may have any effect",
    };
    let traits = op.traits.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " "));
    let parents =
        (!op.parents.is_empty()).then(|| format!("directly in `{}`", op.parents.join("` or `")));
    let abilities = [
        (op.constant.is_some(), "is a constant"),
        (op.fold.is_some(), "folds"),
        (op.meaning.is_none(), "has no meaning for the interpreter and checker"),
    ];
    let abilities = abilities.into_iter().filter(|it| it.0).map(|it| it.1.to_owned());
    sentence("Traits", traits.chain(parents).chain([effects.to_owned()]).chain(abilities))
}

/// Empty if there are no items.
fn sentence(label: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { String::new() } else { format!("{label}: {}.", items.join(", ")) }
}

/// Empty if there are no rows.
fn table(header: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() { String::new() } else { format!("{header}\n{}", rows.join("\n")) }
}

fn cell(text: &str) -> String {
    one_line(text).replace('|', "\\|")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
