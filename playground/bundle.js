// Writes the playground as one file: node bundle.js LIBRARY.wasm OUT.html

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const [library, out] = process.argv.slice(2);
if (!library || !out) throw new Error("usage: node bundle.js LIBRARY.wasm OUT.html");

const VIEWER = "../conversion/src/trace/viewer";
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; " +
  "worker-src blob:; connect-src data:; img-src data:";

/** @param {string} file */
function read(file) {
  return readFileSync(path.join(import.meta.dirname, file), "utf8");
}

const { outputFiles, metafile } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["page/main.js"],
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
  write: false,
});

// The licences of the bundled packages ask to go with them.
const folders = Object.keys(metafile.inputs).flatMap(
  (input) => input.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const licences = [...new Set(folders)].map(
  (folder) => `${folder.replace("node_modules/", "")}\n${read(`${folder}/LICENSE`)}`,
);

writeFileSync(
  out,
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>Pebble playground</title>
<style>
${[`${VIEWER}/viewer.css`, `${VIEWER}/panes.css`, "page/playground.css"].map(read).join("")}</style>
</head>
<body>
${read("page/body.html")}
<script type="text/plain" id="worker">
${read("page/worker.js")}</script>
<script type="text/plain" id="library">${gzipSync(readFileSync(library)).toString("base64")}</script>
<script type="module">
${outputFiles[0]?.text}</script>
<script type="text/plain" id="licences">
${licences.join("\n")}</script>
</body>
</html>
`,
);
