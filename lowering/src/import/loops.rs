//! Reads the `llvm.loop.*` properties of a loop, using the exporter's table.

use pebble_ir::Attr;

use super::reader::Reader;
use crate::export::loops::{As, PROPERTIES};

impl Reader<'_> {
    /// The `#llvm.loop_annotation` for `node`, unless it has a property that the dialect lacks.
    pub fn loop_annotation(&mut self, node: Attr) -> Option<Attr> {
        let (mut fields, mut groups) = (Vec::new(), Vec::new());
        // An operand that is not a list is the node's reference to itself.
        for parts in self.operands_of(node)?.iter().filter_map(|&it| self.cx.as_array(it)) {
            let (name, values) = parts.split_first()?;
            match self.text_of(*name)?.strip_prefix("llvm.")? {
                "loop.parallel_accesses" => groups.extend(values),
                // These only guide later transformations, so they are dropped.
                name if name.contains(".followup_") || name == "loop.estimated_trip_count" => {}
                name => fields.push(self.loop_field(name, values)?),
            }
        }
        fields.sort_by_key(|field| field.0);
        let field = |same: &[(&'static str, &str, Attr)]| match same[0] {
            (outer, "", value) => (outer, Some(value)),
            (outer, ..) => {
                let inner: Vec<_> = same.iter().map(|it| (it.1, Some(it.2))).collect();
                let name = format!("loop_{}", outer.replace("AndJam", "_and_jam"));
                (outer, Some(self.record(&name, &inner)))
            }
        };
        let mut fields: Vec<_> = fields.chunk_by(|a, b| a.0 == b.0).map(field).collect();
        if !groups.is_empty() {
            fields.push(("parallelAccesses", Some(self.groups_among(&groups)?)));
        }
        Some(self.record("loop_annotation", &fields))
    }

    /// Converts the loop property `name`. Returns the field of the annotation, the nested field (or
    /// an empty string), and the value.
    fn loop_field(
        &self,
        name: &str,
        values: &[Attr],
    ) -> Option<(&'static str, &'static str, Attr)> {
        let is_on = || Some(!self.cx.as_int(*values.first()?)?.is_zero());
        PROPERTIES.iter().find_map(|&(path, own, form)| {
            let value = match (form, name.strip_prefix(own)?) {
                (As::Unit, "") | (As::Switch, "disable") => Attr::TRUE,
                (As::Switch, "enable") => Attr::FALSE,
                (As::Negated, "") => (!is_on()?).into(),
                (As::Count, "") if path != "isVectorized" => is_on().map(|_| values[0])?,
                (As::Bool | As::Count, "") => is_on()?.into(),
                _ => return None,
            };
            let (outer, inner) = path.split_once('.').unwrap_or((path, ""));
            Some((outer, inner, value))
        })
    }
}
