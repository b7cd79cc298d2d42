//! The trace as one page: the viewer, with the JSON inside it.

use std::io::{self, Write};

use super::document::Document;

const STYLE: &str = include_str!("viewer/viewer.css");
/// Each comes after those that it imports, so that together they need no `import`.
const MODULES: [&str; 5] = [
    include_str!("viewer/dom.js"),
    include_str!("viewer/replay.js"),
    include_str!("viewer/graph.js"),
    include_str!("viewer/panes.js"),
    include_str!("viewer/viewer.js"),
];

pub(super) fn write(out: &mut impl Write, document: &Document) -> io::Result<()> {
    // Without a `<`, no text from the input can end the element that holds it.
    let json = serde_json::to_string(document)?.replace('<', r"\u003c");
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Pebble conversion trace</title>
<style>
{STYLE}</style>
</head>
<body>
<main id="viewer"></main>
<script type="application/json" id="trace">{json}</script>
<script type="module">
{script}
new Viewer(byId("viewer")).show(JSON.parse(byId("trace").textContent));
</script>
</body>
</html>
"#
    )
}
