//! Making one module's text of the texts of its batches.

use indexmap::IndexMap;
use pebble_ir::Name;

/// How the text of a module ends, unless aliases or resources follow it.
const END: &[u8] = b"}\n";

/// The text of a batch, in the parts that go to different places.
pub(super) struct BatchText {
    /// The line that opens the module.
    header: Vec<u8>,
    /// What passes have declared, from the bottom up.
    declarations: Vec<Declaration>,
    /// The lines of its own symbols.
    body: Vec<u8>,
}

struct Declaration {
    stage: usize,
    name: Name,
    line: Vec<u8>,
}

impl BatchText {
    /// Gives nothing if `text` is more than a module, since aliases are numbered through the file.
    pub(super) fn new(mut text: Vec<u8>, declared: &[(usize, Name)]) -> Option<BatchText> {
        text.truncate(text.strip_suffix(END)?.len());
        let mut lines = text.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec);
        let header = lines.next().filter(|line| line.starts_with(b"module"))?;
        let declaration = |(&(stage, name), line)| Declaration { stage, name, line };
        let mut declarations: Vec<_> = declared.iter().rev().zip(lines).map(declaration).collect();
        declarations.reverse();
        // A declaration that opens a region would take more than its line.
        if !text.ends_with(b"\n") || declarations.iter().any(|it| it.line.ends_with(b"{\n")) {
            return None;
        }
        text.drain(..header.len() + declarations.iter().map(|it| it.line.len()).sum::<usize>());
        text.shrink_to_fit();
        Some(BatchText { header, declarations, body: text })
    }
}

/// Gives nothing if there is no batch, or two have declared one name in different ways.
pub(super) fn join(mut batches: Vec<BatchText>) -> Option<Vec<Vec<u8>>> {
    // In the whole module each would be declared once, when first needed, above all earlier ones.
    let mut declarations: Vec<_> =
        batches.iter_mut().flat_map(|it| it.declarations.drain(..)).collect();
    declarations.sort_by_key(|it| it.stage);
    let mut lines = IndexMap::new();
    for Declaration { name, line, .. } in &declarations {
        if *lines.entry(name).or_insert(line) != line {
            return None;
        }
    }
    let mut start = std::mem::take(&mut batches.first_mut()?.header);
    start.extend(lines.into_values().rev().flatten());
    let bodies = batches.into_iter().map(|batch| batch.body);
    Some([start].into_iter().chain(bodies).chain([END.to_vec()]).collect())
}
