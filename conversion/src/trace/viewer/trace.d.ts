/** Version 1 of the JSON trace, as `document.rs` writes it. */
export interface Trace {
  format: "pebble-trace";
  version: 1;
  conversions: Conversion[];
}

/** An index into `Conversion.ops`. */
export type OpId = number;

export type Legality =
  "legal" | "recursively legal" | "illegal" | "dynamically illegal" | "unmarked";

export interface Conversion {
  mode: "partial" | "full" | "analysis";
  worklist: OpId[];
  ops: { name: string; at: string | null }[];
  lines: Line[];
  steps: Step[];
  graph: { nodes: GraphNode[]; edges: GraphEdge[] };
  cut_at: number | null;
}

export interface Line {
  indent: number;
  text: string;
  op?: OpId;
  legality?: Legality | "skipped";
}

export type Step = { edit?: { at: number; remove: number; insert: number[] } } & (
  | { event: "started" }
  | { event: "entered"; op: OpId; legality: Legality }
  | { event: "trying"; pattern: string | null; benefit: number | null }
  | { event: "rewrote"; created: OpId[]; modified: OpId[]; replaced: OpId[] }
  | { event: "committed" }
  | { event: "refused"; reason: string; rolled_back: boolean }
  | { event: "left"; legalized: boolean }
  | { event: "cast_remains"; op: OpId; reason: string }
  | { event: "finished"; succeeded: boolean; restored: boolean }
);

export interface GraphNode {
  name: string;
  marking: "legal" | "illegal" | "dynamic" | "unmarked";
  dead_end: boolean;
  on_cycle: boolean;
}

export interface GraphEdge {
  from: string;
  to: string;
  pattern: string;
  benefit: number;
}
