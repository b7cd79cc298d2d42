// What the editors offer: op names in IR; options, and their values, for a pass.

/** @import { Completion, CompletionSource } from "@codemirror/autocomplete" */
/** @import { Vocabulary } from "./protocol.d.ts" */

/**
 * @param {string[]} names
 * @param {string} [detail]
 * @returns {Completion[]}
 */
function offer(names, detail) {
  return names.map((label) => ({ label, detail }));
}

/**
 * @param {Vocabulary} vocabulary
 * @returns {CompletionSource}
 */
export function completeOps({ ops }) {
  const options = offer(ops);
  return (context) => {
    // An op's name begins a line, or follows its results.
    const found = context.matchBefore(/(?:^|=|=>|\{)\s*"?[a-z][\w.]*$/);
    const word = context.matchBefore(/[\w.]*/);
    if (!word || !(found || context.explicit)) return null;
    return { from: word.from, options, validFor: /^[\w.]*$/ };
  };
}

/**
 * @param {Vocabulary} vocabulary
 * @param {() => string} firstPass The pass whose options these are, unless a flag names another.
 * @param {() => string} rules The text of the rules, whose names are patterns too.
 * @returns {CompletionSource}
 */
export function completeOptions(vocabulary, firstPass, rules) {
  return (context) => {
    const before = context.state.sliceDoc(0, context.pos);
    const [word = ""] = before.match(/[\w.-]*$/) ?? [];
    const [, named = firstPass(), rest = before] = before.match(/.*--([\w-]+)=(.*)/) ?? [];
    const [, key] = rest.match(/([\w-]+)=[^\s=]*$/) ?? [];
    const pass = vocabulary.passes.find(({ name }) => name === named);
    const isFlag = word.startsWith("-") || !pass;
    if (word === "" && key === undefined && !context.explicit) return null;
    /** @type {Completion[]} */
    const options = isFlag
      ? vocabulary.passes.map(({ name, summary }) => ({ label: `--${name}`, detail: summary }))
      : key === undefined
        ? pass.options.map(([name, detail]) => ({ label: `${name}=`, detail, type: "option" }))
        : valuesOf(key, vocabulary, rules());
    return { from: context.pos - word.length, options, validFor: /^\w[\w.-]*$/ };
  };
}

/**
 * @param {string} key
 * @param {Vocabulary} vocabulary
 * @param {string} rules
 */
function valuesOf(key, { pattern_sets: sets, patterns, dialects, ops }, rules) {
  const own = [...rules.matchAll(/^\s*rule\s+([\w.-]+)/gm)].flatMap((match) => match[1] ?? []);
  const single = [...new Map(patterns)].map(([label, detail]) => ({ label, detail }));
  const first = (/** @type {Completion[]} */ options) =>
    options.map((it) => ({ ...it, boost: 50 }));
  switch (key) {
    case "mode":
      return offer(["partial", "full", "analysis", "compare"]);
    case "patterns":
      return [...first(offer(sets, "pattern set")), ...single];
    case "without":
    case "benefit":
    case "enable-patterns":
    case "disable-patterns":
      return [...first(offer(own, "rule")), ...single];
    case "legal":
    case "illegal":
    case "dynamic":
    case "recursive":
      return [...first(offer(dialects, "dialect")), ...offer(ops)];
    default:
      return [];
  }
}
