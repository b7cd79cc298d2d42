/** The messages between the page and `src/lib.rs`. */

/** All that the user can edit. */
export interface Setup {
  pass: string;
  options: string;
  /** Further passes, as flags. */
  then: string;
  ir: string;
  rules: string;
  call: string;
}

export interface PassFlag {
  name: string;
  options: string;
}

export interface Program {
  ir: string;
  rules: string;
  passes: PassFlag[];
  call: string;
}

/** What the checker says of one rule or function. */
export interface Finding {
  verdict: string;
  text: string;
}

/** A diagnostic at its place. The column counts bytes. */
export interface Mark {
  file: string;
  line: number;
  column: number;
  is_error: boolean;
  message: string;
}

export interface Output {
  kind: "text" | "table" | "errors";
  text: string;
  ending: string | null;
  diagnostics: Mark[];
  flags: string[];
}

export interface Vocabulary {
  passes: { name: string; summary: string; options: [name: string, summary: string][] }[];
  pattern_sets: string[];
  patterns: [name: string, root: string][];
  dialects: string[];
  ops: string[];
}

export type Example = Omit<Setup, "call"> & { title: string };

export interface Jobs {
  examples: { input: null; reply: Example[] };
  vocabulary: { input: null; reply: Vocabulary };
  convert: { input: Program; reply: Output };
  trace: { input: Program; reply: import("../../conversion/src/trace/viewer/trace.d.ts").Trace };
  export: { input: Program; reply: Output };
  interpret: { input: Program; reply: Output };
  validate: { input: Program; reply: Finding[] };
  check_rules: { input: string; reply: Finding[] };
}

/** What `src/exports.rs` exports. */
export interface Library {
  memory: WebAssembly.Memory;
  playground_buffer(length: number): number;
  playground_respond(): number;
}
