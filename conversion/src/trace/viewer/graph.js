// The part of the legalization graph that starts at one kind of op, drawn from left to right.

import { svg } from "./dom.js";

/** @import { Conversion, GraphEdge, GraphNode } from "./trace.d.ts" */

/** @typedef {{ node: GraphNode, column: number, x: number, y: number, width: number }} Box */

const LETTER = 8.5;
const BOX_HEIGHT = 40;
const ROW = 50;
const GAP = 56;
/** Loops and edges that go back need room around the boxes. */
const MARGIN = 14;

/**
 * @param {Conversion["graph"]} graph
 * @param {string[]} roots The kinds to start from.
 * @param {string[]} path The kinds being legalized, the outermost first.
 * @param {(string | null)[]} patterns The pattern being tried on each of `path`.
 */
export function drawGraph(graph, roots, path, patterns) {
  const boxes = layOut(graph, roots);
  const edges = graph.edges.flatMap((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    const isActive = path.some(
      (name, depth) => name === edge.from && patterns[depth] === edge.pattern,
    );
    return from && to && !isFinal(from.node) ? [drawEdge(edge, from, to, isActive)] : [];
  });
  const all = [...boxes.values()];
  const width = Math.max(0, ...all.map((box) => box.x + box.width)) + 2 * MARGIN;
  const height = Math.max(0, ...all.map((box) => box.y + BOX_HEIGHT)) + MARGIN;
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
  // It shrinks to fit its pane, but not so far that it cannot be read.
  drawing.style.maxWidth = `${width / 15}rem`;
  drawing.style.minWidth = `${width / 24}rem`;
  return drawing;
}

/** No pattern is tried on a legal op. @param {GraphNode} node */
function isFinal(node) {
  return node.marking === "legal";
}

/**
 * Puts each kind one column to the right of all that lead to it, as far as cycles allow.
 * @param {Conversion["graph"]} graph
 * @param {string[]} roots
 */
function layOut(graph, roots) {
  const nodes = new Map(graph.nodes.map((node) => [node.name, node]));
  /** @param {GraphNode} node */
  const next = (node) =>
    isFinal(node) ? [] : graph.edges.filter((edge) => edge.from === node.name);
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  /** Each comes before those that it leads to, unless they are on a cycle. @type {Box[]} */
  const sorted = [];
  /** @param {string} name */
  const add = (name) => {
    const node = nodes.get(name);
    if (!node || boxes.has(name)) return;
    const width = Math.max(name.length, remark(node).length * 0.8) * LETTER + 16;
    const box = { node, column: 0, x: 0, y: 0, width };
    boxes.set(name, box);
    for (const edge of next(node)) add(edge.to);
    sorted.unshift(box);
  };
  roots.forEach(add);
  sorted.forEach((box, place) => {
    for (const later of next(box.node).map((edge) => boxes.get(edge.to))) {
      if (later && sorted.indexOf(later) > place)
        later.column = Math.max(later.column, box.column + 1);
    }
  });
  let x = MARGIN;
  for (let column = 0; ; column++) {
    const members = [...boxes.values()].filter((box) => box.column === column);
    if (members.length === 0) return boxes;
    // Every other column is set lower, so that an edge that skips it passes between its boxes.
    const top = MARGIN + (column % 2) * (ROW / 2);
    for (const [row, box] of members.entries()) Object.assign(box, { x, y: top + row * ROW });
    x += Math.max(...members.map((box) => box.width)) + GAP;
  }
}

/** @param {GraphNode} node */
function remark(node) {
  return [node.marking, node.dead_end && "dead end", node.on_cycle && "cycle"]
    .filter(Boolean)
    .join(", ");
}

/**
 * @param {Box} box
 * @param {boolean} isCurrent
 */
function drawBox({ node, x, y, width }, isCurrent) {
  return svg(
    "g",
    {
      class: `node ${node.marking} ${node.dead_end ? "dead-end" : ""} ${isCurrent ? "current" : ""}`,
    },
    svg("rect", { x, y, width, height: BOX_HEIGHT, rx: node.dead_end ? 0 : 8 }),
    svg("text", { x: x + width / 2, y: y + 17 }, node.name),
    svg("text", { x: x + width / 2, y: y + 33, class: "remark" }, remark(node)),
  );
}

/**
 * @param {GraphEdge} edge
 * @param {Box} from
 * @param {Box} to
 * @param {boolean} isActive
 */
function drawEdge(edge, from, to, isActive) {
  const middle = BOX_HEIGHT / 2;
  const [x1, y1] = [from.x + from.width, from.y + middle];
  let d = `M${x1},${y1} C${x1 + GAP / 2},${y1} ${to.x - GAP / 2},${to.y + middle} ${to.x},${to.y + middle}`;
  if (to.column <= from.column) {
    const [start, end] = [from.x + from.width * 0.7, to.x + to.width * 0.3];
    d = `M${start},${from.y} C${start},${to.y - 18} ${end},${to.y - 18} ${end},${to.y}`;
  }
  return svg(
    "path",
    {
      d,
      class: `edge ${to.node.dead_end ? "dead-end" : ""} ${isActive ? "active" : ""}`,
      "marker-end": "url(#arrow)",
    },
    svg("title", {}, `${edge.pattern} (benefit ${edge.benefit})`),
  );
}
