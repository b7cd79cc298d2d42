//! The trace as one page: the viewer, with the JSON inside it.

use std::io::{self, Write};

use super::document::Document;

const STYLE: &str = concat!(include_str!("viewer/viewer.css"), include_str!("viewer/panes.css"));
/// The scripts in dependency order, so that they can be concatenated without their `import` lines.
const MODULES: [&str; 10] = [
    include_str!("viewer/dom.js"),
    include_str!("viewer/frame.js"),
    include_str!("viewer/replay.js"),
    include_str!("viewer/stops.js"),
    include_str!("viewer/captions.js"),
    include_str!("viewer/listing.js"),
    include_str!("viewer/graph.js"),
    include_str!("viewer/panes.js"),
    include_str!("viewer/viewer.js"),
    include_str!("viewer/page.js"),
];

pub(super) fn write(out: &mut impl Write, document: &Document) -> io::Result<()> {
    // Escape `<`, so that text from the input cannot close the script element.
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
{script}</script>
</body>
</html>
"#
    )
}
