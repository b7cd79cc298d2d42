/** Version 1 of the JSON trace, as `document.rs` writes it. */
export interface Trace {
  format: "pebble-trace";
  version: 1;
  conversions: Run[];
  /** What passes did outside any conversion. Their `mode` is "pass". */
  other_passes: Run[];
  /** Errors that did not come from a pass, such as those of the parser or the verifier. */
  errors: string[];
}

/** An index into `Run.ops`. */
export type OpId = number;

export type Legality =
  "legal" | "recursively legal" | "illegal" | "dynamically illegal" | "unmarked";

/** One conversion, or another pass. */
export interface Run {
  order: number;
  pass: string | null;
  mode: "partial" | "full" | "analysis" | "pass";
  rollback: boolean;
  succeeded: boolean;
  changed: boolean;
  failures: Failure[];
  omitted: number;
  worklist: OpId[];
  ops: { name: string; at: string | null }[];
  lines: Line[];
  steps: Step[];
  graph: { nodes: GraphNode[]; edges: GraphEdge[] };
  cut_at: number | null;
}

export type Conversion = Run;

export interface Failure {
  op: string | null;
  function: string | null;
  at: string | null;
  message: string;
  notes: string[];
  step: number | null;
}

export interface Line {
  indent: number;
  text: string;
  op?: OpId;
  legality?: Legality | "skipped";
  implicit?: OpId[];
}

export interface Edit {
  at: number;
  remove: number;
  insert: number[];
}

export interface Substitution {
  old: string;
  new: string[];
}

export type Step = {
  edit?: Edit;
  jump?: Edit & { created?: OpId[]; replaced?: OpId[] };
  connected?: OpId[];
} & (
  | { event: "started" }
  | { event: "entered"; op: OpId; legality: Legality }
  | { event: "trying"; pattern: string | null; benefit: number | null }
  | Rewrote
  | { event: "committed" }
  | { event: "refused"; reason: string; rolled_back: boolean }
  | { event: "left"; legalized: boolean; untried?: string[] }
  | { event: "cast_remains"; op: OpId; reason: string }
  | Simplified
  | { event: "finished"; succeeded: boolean; restored: boolean }
);

export interface Rewrote {
  event: "rewrote";
  created: OpId[];
  modified: OpId[];
  replaced: OpId[];
  values: Substitution[];
}

/** Only in `Trace.other_passes`. */
export interface Simplified {
  event: "simplified";
  op: OpId | null;
  by: "fold" | "pattern" | "unused" | "constant" | "constants" | "regions" | "pass";
  pattern: string | null;
  values: Substitution[];
}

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
