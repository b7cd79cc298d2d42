// Draws the part of the legalization graph that is reachable from some kinds of op, left to right.
// Each kind is a box with a row for each of its patterns, and a pattern's edges start at its row.

import { svg } from "./dom.js";

/** @import { GraphEdge, GraphNode, Run } from "./trace.d.ts" */

/**
 * @typedef {object} Box
 * @property {GraphNode} node
 * @property {GraphEdge[]} edges
 * @property {string[]} patterns The label of each row.
 * @property {number} column
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 */

const LETTER = 8.5;
const HEADING = 40;
/** The height of a legal kind, whose box is one line. */
const LEAF = 22;
const ROW = 19;
const GAP = 28;
/** Back edges need room around the boxes. */
const MARGIN = 14;

/**
 * Places each kind one column to the right of all its predecessors, as far as cycles allow.
 * @param {Run["graph"]} graph
 * @param {string[]} roots The kinds to start from.
 */
export function layOut(graph, roots) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  /** The boxes in topological order, ignoring back edges. @type {Box[]} */
  const sorted = [];
  /** @param {string} name */
  const add = (name) => {
    const node = graph.nodes.find((node) => node.name === name);
    if (!node || boxes.has(name)) return;
    // No pattern is tried on a legal op.
    const edges = graph.edges.filter((edge) => edge.from === name && node.marking !== "legal");
    const box = measure(
      node,
      edges.toSorted((one, other) => other.benefit - one.benefit),
    );
    boxes.set(name, box);
    for (const edge of box.edges) add(edge.to);
    sorted.unshift(box);
  };
  roots.forEach(add);
  for (const [place, box] of sorted.entries()) {
    for (const later of box.edges.map((edge) => boxes.get(edge.to))) {
      if (later && sorted.indexOf(later) > place)
        later.column = Math.max(later.column, box.column + 1);
    }
  }
  let x = 3;
  for (let column = 0; ; column++) {
    const members = [...boxes.values()].filter((box) => box.column === column);
    if (members.length === 0) return boxes;
    let y = MARGIN;
    for (const box of members) {
      Object.assign(box, { x, y });
      y += box.height + (box.height === LEAF ? 4 : 10);
    }
    x += Math.max(...members.map((box) => box.width)) + GAP;
  }
}

/**
 * @param {GraphNode} node
 * @param {GraphEdge[]} edges
 * @returns {Box}
 */
function measure(node, edges) {
  const patterns = [...new Set(edges.map(patternLabel))];
  const isLeaf = node.marking === "legal";
  const smallPrint = [remark(node), ...patterns].map((text) => text.length * 0.8);
  const width = Math.max(node.name.length + (isLeaf ? 2 : 0), ...smallPrint) * LETTER + 10;
  return {
    node,
    edges,
    patterns,
    column: 0,
    x: 0,
    y: 0,
    width,
    height: isLeaf ? LEAF : HEADING + patterns.length * ROW,
  };
}

/** @param {GraphEdge} edge */
function patternLabel({ pattern, benefit }) {
  return `${pattern} (${benefit})`;
}

/** @param {GraphNode} node */
function remark(node) {
  return [node.marking, node.dead_end && "dead end", node.on_cycle && "cycle"]
    .filter(Boolean)
    .join(", ");
}

/**
 * @param {Map<string, Box>} boxes
 * @param {string[]} path The kinds being legalized, the outermost first.
 * @param {(string | null)[]} patterns The pattern being tried on each of `path`.
 */
export function drawGraph(boxes, path, patterns) {
  const all = [...boxes.values()];
  /** @param {GraphEdge} edge */
  const isActive = (edge) =>
    path.some((name, depth) => name === edge.from && patterns[depth] === edge.pattern);
  const edges = all.flatMap((from) =>
    from.edges.map((edge) => drawEdge(edge, from, boxes.get(edge.to) ?? from, isActive(edge))),
  );
  const width = Math.max(...all.map((box) => box.x + box.width)) + MARGIN + 4;
  const height = Math.max(...all.map((box) => box.y + box.height)) + MARGIN;
  const arrow = svg(
    "marker",
    {
      id: "arrow",
      viewBox: "0 0 8 8",
      refX: 8,
      refY: 4,
      markerWidth: 10,
      markerHeight: 10,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    },
    svg("path", { d: "M0,0 L8,4 L0,8 z" }),
  );
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Legalization graph" },
    arrow,
    ...edges,
    ...all.map((box) => drawBox(box, box.node.name === path.at(-1))),
  );
  // The graph grows with its pane but barely shrinks, so that small text is at least 11 px.
  drawing.style.setProperty("--width", `${width}`);
  drawing.style.setProperty("--height", `${height}`);
  return drawing;
}

/**
 * @param {Box} box
 * @param {boolean} isCurrent
 */
function drawBox({ node, patterns, x, y, width, height }, isCurrent) {
  const rows = patterns.flatMap((label, row) => [
    svg("path", { d: `M${x},${y + HEADING + row * ROW} h${width}` }),
    svg("text", { x: x + width / 2, y: y + HEADING + row * ROW + 14, class: "pattern" }, label),
  ]);
  return svg(
    "g",
    {
      class: `node ${node.marking} ${node.dead_end ? "dead-end" : ""} ${isCurrent ? "current" : ""}`,
    },
    svg("rect", { x, y, width, height, rx: node.dead_end ? 0 : 8 }),
    svg("text", { x: x + width / 2, y: y + 16 }, height === LEAF ? `✓ ${node.name}` : node.name),
    height === LEAF
      ? svg("title", {}, "legal")
      : svg("text", { x: x + width / 2, y: y + 33, class: "remark" }, remark(node)),
    ...rows,
  );
}

/**
 * @param {GraphEdge} edge
 * @param {Box} from
 * @param {Box} to
 * @param {boolean} isActive
 */
function drawEdge(edge, from, to, isActive) {
  const x = from.x + from.width;
  const y = from.y + HEADING + (from.patterns.indexOf(patternLabel(edge)) + 0.5) * ROW;
  const [entry, above] = [to.y + Math.min(HEADING, to.height) / 2, to.y - MARGIN * 1.5];
  const onward = `C${x + GAP / 2},${y} ${to.x - GAP / 2},${entry} ${to.x},${entry}`;
  const back = `C${x + 24},${y} ${x + 24},${above} ${x},${to.y - 9} H${to.x + to.width / 2} V${to.y}`;
  return svg("path", {
    d: `M${x},${y} ${to.column > from.column ? onward : back}`,
    class: `edge ${to.node.dead_end ? "dead-end" : ""} ${isActive ? "active" : ""}`,
    "marker-end": "url(#arrow)",
  });
}
